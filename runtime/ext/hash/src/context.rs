//! Hashing piece by piece.

use std::cell::{Cell, RefCell, RefMut};

use php2rs::{
    Array, BuiltinClass, Here, Instance, Native, Object, Result, Str, Value, literal, php_class, php_function, throw,
    type_error, value_error,
};

use crate::algorithm::{Algorithm, State, spell};
use crate::keyed::Hmac;

php2rs::export! {
    functions: [hash_init, hash_update, hash_final, hash_copy],
    classes: [HashContext],
    constants: [HASH_HMAC],
}

const HASH_HMAC: i64 = 1;

/// PHP's number for the layout of a serialized state.
const LAYOUT: i64 = 2;

fn refuse_keyed() -> php2rs::Throw {
    throw!(Exception, "HashContext with HASH_HMAC option cannot be serialized")
}

#[derive(Default)]
pub(crate) struct HashContext {
    name: Cell<&'static str>,
    is_keyed: Cell<bool>,
    /// `hash_final` takes it.
    state: RefCell<Option<Box<dyn State>>>,
}

impl HashContext {
    pub(crate) fn open(&self) -> Result<RefMut<'_, Box<dyn State>>> {
        let state = RefMut::filter_map(self.state.borrow_mut(), Option::as_mut).ok();
        state.ok_or_else(|| type_error!(1, "must be a valid, non-finalized HashContext"))
    }

    fn fill(object: &Object, name: &'static str, is_keyed: bool, state: Box<dyn State>) {
        if let Some(context) = object.native::<Self>() {
            context.name.set(name);
            context.is_keyed.set(is_keyed);
            context.state.replace(Some(state));
        }
    }
}

impl Native for HashContext {
    fn copy_to(&self, clone: &Object) -> Option<Result<()>> {
        let copied = self
            .state
            .borrow()
            .as_ref()
            .map(|state| Self::fill(clone, self.name.get(), self.is_keyed.get(), state.duplicate()));
        Some(copied.ok_or_else(|| throw!(ValueError, "Cannot clone a finalized HashContext")))
    }
}

#[php_class(final, native)]
impl HashContext {
    #[php(private)]
    fn __construct(_this: &Object) -> Result<()> {
        Err(throw!(Exception, "Illegal call to private/final constructor"))
    }

    fn __serialize(&self) -> Result<Array> {
        if self.is_keyed.get() {
            return Err(refuse_keyed());
        }
        let name = self.name.get();
        let fields = self.state.borrow().as_ref().and_then(|state| state.save());
        let fields =
            fields.ok_or_else(|| throw!(Exception, "HashContext for algorithm \"{name}\" cannot be serialized"))?;
        Ok(Array::list([name.into(), 0_i64.into(), fields.into(), LAYOUT.into(), Array::new().into()]))
    }

    fn __unserialize(&self, data: &Array) -> Result<()> {
        const MALFORMED: &str = "Incomplete or ill-formed serialization data";
        if !self.name.get().is_empty() {
            return Err(throw!(Exception, "HashContext::__unserialize called on initialized object"));
        }
        let [name, flags, fields, layout, members] =
            [0, 1, 2, 3, 4].map(|index| data.value(index).unwrap_or(Value::UNDEF));
        let (Some(name), Some(flags), Some(layout), Some(_)) =
            (name.as_str(), flags.as_int(), layout.as_int(), members.as_array())
        else {
            return Err(throw!(Exception, "{MALFORMED}"));
        };
        if flags & HASH_HMAC != 0 {
            return Err(refuse_keyed());
        }
        let algorithm = Algorithm::find(name).ok_or_else(|| throw!(Exception, "Unknown hash algorithm"))?;
        let (name, mut state) = (algorithm.name, (algorithm.start)(&Array::new())?);
        if state.save().is_none() {
            return Err(throw!(Exception, "Hash algorithm \"{name}\" cannot be unserialized"));
        }
        let fields = fields.as_array().filter(|_| layout == LAYOUT).map(|fields| fields.values().collect::<Vec<_>>());
        fields
            .and_then(|fields| state.load(&fields))
            .ok_or_else(|| throw!(Exception, "{MALFORMED} (\"{name}\" code -1)"))?;
        self.name.set(name);
        self.state.replace(Some(state));
        Ok(())
    }

    fn __debug_info(&self) -> Array {
        Array::record([(literal!("algo"), self.name.get().into())])
    }
}

#[php_function(returns = "HashContext")]
fn hash_init(
    algo: &Str,
    #[default(0)] flags: i64,
    #[sensitive]
    #[default("")]
    key: &Str,
    #[default([])] options: &Array,
) -> Result<Object> {
    let algorithm = Algorithm::require(algo)?;
    let state = if flags & HASH_HMAC == 0 {
        (algorithm.start)(options)?
    } else if algorithm.block_size.is_none() {
        return Err(value_error!(1, "must be a cryptographic hashing algorithm if HMAC is requested"));
    } else if key.is_empty() {
        return Err(value_error!(3, "must not be empty when HMAC is requested"));
    } else {
        Box::new(Hmac::new(algo, key)?)
    };
    HashContext::class()
        .instantiate(Here)
        .inspect(|context| HashContext::fill(context, algorithm.name, flags & HASH_HMAC != 0, state))
}

#[php_function(returns = "true")]
fn hash_update(context: Instance<'_, HashContext>, data: &Str) -> Result<bool> {
    context.state().open()?.update(data);
    Ok(true)
}

#[php_function]
fn hash_final(context: Instance<'_, HashContext>, #[default(false)] binary: bool) -> Result<Str> {
    let digest = context.state().open()?.finish(&[]);
    context.state().state.take();
    Ok(spell(&digest, binary))
}

#[php_function(returns = "HashContext")]
fn hash_copy(context: Instance<'_, HashContext>) -> Result<Object> {
    context.state().open()?;
    context.duplicate()
}
