//! Changing a place, with every diagnostic and magic method.
//!
//! PHP code may run between any two steps, so a [`Cursor`] holds no pointer: it finds its cell again each time.

use smallvec::SmallVec;

use super::general_read::{BAD_KEY, array_key, offset_call, offset_get, warn_undefined_key};
use super::{Step, string_offset};
use crate::ops::{self, BinaryOp};
use crate::property::{Home, Intent};
use crate::{
    Arg, Array, Key, Object, Property, Ref, Result, Slot, Str, Tag, Throw, TypeMask, Value, diagnose, frame, literal,
    throw,
};

pub(super) enum Change<'a> {
    Assign(Value),
    Update(BinaryOp, Arg<'a>),
    Increment(i64),
    PostIncrement(i64),
    Reference,
    Bind(Ref),
    Unset,
}

impl Change<'_> {
    fn intent(&self) -> Intent {
        match self {
            Self::Assign(_) | Self::Bind(_) => Intent::Assign,
            Self::Update(..) | Self::Increment(_) | Self::PostIncrement(_) => Intent::Update,
            Self::Reference => Intent::Reference,
            Self::Unset => Intent::Unset,
        }
    }

    /// Reads, changes and writes back. It gives the expression's value.
    fn modify(&self, old: Value, store: impl FnOnce(Value) -> Result<Value>) -> Result<Value> {
        match *self {
            Self::Update(op, operand) => store(ops::apply(op, &old, &operand)?),
            Self::Increment(delta) => store(ops::stepped(&old, delta)?),
            Self::PostIncrement(delta) => store(ops::stepped(&old, delta)?).map(|_| old),
            _ => Ok(old),
        }
    }
}

enum Base<'a> {
    Root(&'a Slot),
    Declared(Object, &'static Property, usize),
    /// The first key names the property.
    Dynamic(Object),
    /// What an overloaded read gave.
    Temporary(Slot),
}

struct Cursor<'a> {
    base: Base<'a>,
    keys: SmallVec<[Value; 4]>,
}

#[cold]
#[inline(never)]
pub(super) fn write(root: &Slot, steps: &[Step<'_>], change: Change<'_>) -> Result<Value> {
    let mut cursor = Cursor::new(Base::Root(root));
    let Some((last, path)) = steps.split_last() else { return cursor.finish(change) };
    let intent = change.intent();
    let on_the_way = if matches!(intent, Intent::Update | Intent::Unset) { intent } else { Intent::Descend };
    for (step, next) in path.iter().zip(&steps[1..]) {
        if let (Tag::Str, Step::Index(_) | Step::Append) = (cursor.tag(), step) {
            let kind = if matches!(next, Step::Property(_)) { "an object" } else { "an array" };
            return Err(string_offset::refuse(step, &format!("Cannot use string offset as {kind}")));
        }
        if !cursor.descend(step, on_the_way)? {
            return Ok(Value::NULL);
        }
    }
    match (last, cursor.tag()) {
        (Step::Property(name), Tag::Object) => return write_property(cursor, &name.to_str()?, change),
        (Step::Property(_), _) if intent == Intent::Unset => return Ok(Value::NULL),
        (Step::Property(name), _) => {
            let verb = match change {
                Change::Assign(_) | Change::Update(..) => "assign",
                Change::Increment(_) | Change::PostIncrement(_) => "increment/decrement",
                _ => "modify",
            };
            return Err(not_an_object(verb, name, &cursor.get()));
        }
        (_, Tag::Str) => return write_string(&cursor, last, change),
        (_, Tag::Object) => {
            if let Some(outcome) = cursor.get().as_object().and_then(|object| write_offset(object, last, &change)) {
                return outcome;
            }
        }
        (Step::Index(key), Tag::Array) if intent == Intent::Unset => {
            let key = array_key(key, "Cannot unset offset of type {} on array")?;
            cursor.with_plain(|array| array.as_array_mut()?.remove(Key::exact(&key)));
            return Ok(Value::NULL);
        }
        _ => {}
    }
    let is_overloaded = cursor.tag() == Tag::Object;
    if !cursor.descend(last, intent)? {
        return Ok(Value::NULL);
    } else if is_overloaded && matches!(change, Change::Bind(_)) {
        return Err(throw!(Error, "Cannot assign by reference to an array dimension of an object"));
    }
    cursor.finish(change)
}

fn not_an_object(verb: &str, name: &Value, container: &Value) -> Throw {
    let name = name.to_str();
    name.map_or_else(
        |throw| throw,
        |name| throw!(Error, "Attempt to {verb} property \"{name}\" on {}", container.given_name()),
    )
}

fn write_property(mut cursor: Cursor<'_>, name: &Str, change: Change<'_>) -> Result<Value> {
    let (Some(object), scope) = (cursor.get().into_object(), frame::scope()) else { return Ok(Value::NULL) };
    match change {
        Change::Assign(value) => object.set(name, value, scope),
        Change::Bind(reference) => object.bind(name, reference, scope).map(|()| Value::NULL),
        Change::Unset => object.unset(name, scope).map(|()| Value::NULL),
        _ => {
            let object = object.holder(name, scope)?;
            match object.home(name, scope, change.intent())? {
                Home::Overloaded if change.intent() == Intent::Update => {
                    change.modify(object.get(name, scope)?, |new| object.set(name, new, scope))
                }
                home => {
                    cursor.enter(object, name, home, change.intent())?;
                    cursor.finish(change)
                }
            }
        }
    }
}

/// The changes that `ArrayAccess` has methods for.
fn write_offset(object: &Object, step: &Step<'_>, change: &Change<'_>) -> Option<Result<Value>> {
    let key = if let Step::Index(key) = step { key.get() } else { Value::NULL };
    let set =
        |value: Value| offset_call(object, literal!("offsetset"), &mut [key.clone(), value.clone()]).map(|_| value);
    match change {
        Change::Assign(value) => Some(set(value.clone())),
        Change::Update(..) => Some(offset_get(object, &key).and_then(|old| change.modify(old.dereferenced(), set))),
        Change::Unset => Some(offset_call(object, literal!("offsetunset"), &mut [key.clone()])),
        _ => None,
    }
}

fn write_string(cursor: &Cursor<'_>, step: &Step<'_>, change: Change<'_>) -> Result<Value> {
    let refusal = match (step, change) {
        (Step::Index(key), Change::Assign(value)) => {
            let len = cursor.with_plain(|string| string.as_str().map_or(0, |string| string.len()));
            let Some((offset, byte)) = string_offset::prepare_write(len, key, &value)? else { return Ok(Value::NULL) };
            cursor.with_plain(|string| string.as_str_mut().map(|string| string_offset::write(string, offset, byte)));
            return Ok(Str::byte(byte).into());
        }
        (_, Change::Unset) => return Err(throw!(Error, "Cannot unset string offsets")),
        (_, Change::Update(..)) => "Cannot use assign-op operators with string offsets",
        (_, Change::Increment(_) | Change::PostIncrement(_)) => "Cannot increment/decrement string offsets",
        _ => "Cannot create references to/from string offsets",
    };
    Err(string_offset::refuse(step, refusal))
}

impl<'a> Cursor<'a> {
    fn new(base: Base<'a>) -> Self {
        Self { base, keys: SmallVec::new() }
    }

    /// Lends the cell, which may hold a reference. If PHP code took its array away, a scratch cell stands in.
    fn with<R>(&self, action: impl FnOnce(&mut Value) -> R) -> R {
        fn walk<R>(cell: &mut Value, keys: &[Value], action: impl FnOnce(&mut Value) -> R) -> R {
            let Some((key, rest)) = keys.split_first() else { return action(cell) };
            if let Some(reference) = cell.as_reference().cloned() {
                return reference.slot().with(|cell| walk(cell, keys, action));
            }
            match cell.as_array_mut() {
                Some(array) => walk(array.entry(Key::exact(key)), rest, action),
                None => action(&mut Value::default()),
            }
        }
        let slot = match &self.base {
            Base::Root(slot) => slot,
            Base::Temporary(slot) => slot,
            Base::Declared(object, _, slot) => &object.slots()[*slot],
            Base::Dynamic(object) => &object.ensure_extra().properties,
        };
        slot.with(|cell| walk(cell, &self.keys, action))
    }

    fn bound(&self) -> Option<Ref> {
        self.with(|cell| cell.as_reference().cloned())
    }

    /// Lends the value, through any reference.
    fn with_plain<R>(&self, action: impl FnOnce(&mut Value) -> R) -> R {
        match self.bound() {
            Some(reference) => reference.slot().with(action),
            None => self.with(action),
        }
    }

    fn tag(&self) -> Tag {
        self.with_plain(|value| value.tag())
    }

    fn get(&self) -> Value {
        self.with_plain(|value| value.get())
    }

    /// The typed property that is the cell itself.
    fn property(&self) -> Option<&'static Property> {
        match self.base {
            Base::Declared(_, property, _) if self.keys.is_empty() && property.decl.ty.is_declared() => Some(property),
            _ => None,
        }
    }

    /// A property whose type keeps the cell from holding any of `mask`, and how messages introduce it.
    fn objector(&self, mask: TypeMask) -> Option<(&'static Property, &'static str)> {
        let (sources, holder) = match self.bound() {
            Some(reference) => (reference.sources(), reference.holder("a reference held by ")),
            None => (self.property().into_iter().collect(), ""),
        };
        sources.into_iter().find(|property| !property.decl.ty.mask.intersects(mask)).map(|property| (property, holder))
    }

    fn assign(&self, value: Value) -> Result<Value> {
        if let Some(reference) = self.bound() {
            return reference.set(value);
        }
        let value = self.property().map_or(Ok(value.clone()), |property| property.coerce(value, frame::typing()))?;
        self.with(|cell| *cell = value.clone());
        Ok(value)
    }

    fn finish(&self, change: Change<'_>) -> Result<Value> {
        match change {
            Change::Assign(value) => return self.assign(value),
            Change::Reference => {
                return Ok(match (&self.base, self.property()) {
                    (Base::Declared(object, _, slot), Some(property)) => property.reference(&object.slots()[*slot]),
                    _ => self.with(Value::make_reference),
                }
                .into());
            }
            Change::Bind(reference) => return Ok(self.with(|cell| std::mem::replace(cell, reference.into()))),
            Change::Unset => return Ok(self.with(Value::take)),
            Change::Update(BinaryOp::Add, operand) if self.tag() == Tag::Array && operand.tag() == Tag::Array => {
                self.with_plain(|sum| {
                    sum.as_array_mut().zip(operand.as_array()).map(|(sum, more)| ops::union(sum, more))
                });
                return Ok(self.get());
            }
            Change::Update(BinaryOp::Concat, operand) if self.tag() == Tag::Str => {
                let more = operand.to_str()?;
                self.with_plain(|text| text.as_str_mut().map(|text| text.edit(more.len()).push(&more)));
                return Ok(self.get());
            }
            Change::Increment(delta) | Change::PostIncrement(delta) => self.check_overflow(delta)?,
            Change::Update(..) => {}
        }
        change.modify(self.get(), |new| self.assign(new))
    }

    fn check_overflow(&self, delta: i64) -> Result<()> {
        let overflows = self.get().as_int().is_some_and(|int| int.checked_add(delta).is_none());
        let Some((property, holder)) = overflows.then(|| self.objector(TypeMask::FLOAT)).flatten() else {
            return Ok(());
        };
        let (verb, bound) = if delta > 0 { ("increment", "maximal") } else { ("decrement", "minimal") };
        Err(throw!(
            TypeError,
            "Cannot {verb} {holder}property {property} of type {} past its {bound} value",
            property.decl.ty
        ))
    }

    fn enter(&mut self, object: Object, name: &Str, home: Home, intent: Intent) -> Result<()> {
        let is_dynamic = matches!(home, Home::Dynamic);
        *self = Self::new(match home {
            Home::Declared(property, slot) => Base::Declared(object, property, slot),
            Home::Dynamic => Base::Dynamic(object),
            Home::Overloaded => Base::Temporary(Slot::new(object.fetch_for_change(name, frame::scope(), intent)?)),
        });
        self.keys.extend(is_dynamic.then(|| name.into()));
        Ok(())
    }

    /// Takes one step. It gives `false` if there is nothing there to unset.
    fn descend(&mut self, step: &Step<'_>, intent: Intent) -> Result<bool> {
        let key = match step {
            Step::Index(key) => Some(key),
            Step::Append => None,
            Step::Property(name) => {
                match self.get().into_object() {
                    Some(object) => {
                        let name = name.to_str()?;
                        let object = object.holder(&name, frame::scope())?;
                        let home = object.home(&name, frame::scope(), intent)?;
                        self.enter(object, &name, home, intent)?;
                    }
                    None if intent == Intent::Unset => return Ok(false),
                    None => return Err(not_an_object("modify", name, &self.get())),
                }
                return Ok(true);
            }
        };
        match self.tag() {
            Tag::Array => {}
            Tag::Object => {
                return self.descend_overloaded(&key.map(|key| key.get()).unwrap_or_default()).map(|()| true);
            }
            tag @ (Tag::Undef | Tag::Null | Tag::False) => {
                if intent != Intent::Unset {
                    self.make_array()?;
                }
                if tag == Tag::False {
                    diagnose!(DEPRECATED, "Automatic conversion of false to array is deprecated")?;
                }
                if intent == Intent::Unset {
                    return Ok(false);
                }
            }
            _ if intent == Intent::Unset => return Err(throw!(Error, "Cannot unset offset in a non-array variable")),
            _ => return Err(throw!(Error, "Cannot use a scalar value as an array")),
        }
        let key = match key {
            Some(key) => array_key(key, BAD_KEY)?,
            None => self.with_plain(|array| array.as_array().map_or(0, Array::next_index)).into(),
        };
        let exists =
            self.with_plain(|array| array.as_array().is_some_and(|array| array.get(Key::exact(&key)).is_some()));
        match (step, exists, intent) {
            (Step::Append, true, _) => return Err(crate::array_literal::next_index_taken()),
            (Step::Index(_), false, Intent::Update) => warn_undefined_key(Key::exact(&key))?,
            (_, false, Intent::Unset) => return Ok(false),
            _ => {}
        }
        self.keys.push(key);
        Ok(true)
    }

    fn make_array(&self) -> Result<()> {
        if let Some((property, holder)) = self.objector(TypeMask::ARRAY | TypeMask::ITERABLE) {
            let ty = property.decl.ty;
            return Err(throw!(
                TypeError,
                "Cannot auto-initialize an array inside {holder}property {property} of type {ty}"
            ));
        }
        self.with_plain(|value| *value = Array::new().into());
        Ok(())
    }

    fn descend_overloaded(&mut self, key: &Value) -> Result<()> {
        let Some(object) = self.get().into_object() else { return Ok(()) };
        let element = match object.any_native().and_then(|native| native.element_for_change(&object, key)) {
            Some(reference) => reference?.into(),
            None => offset_get(&object, key)?,
        };
        if !matches!(element.tag(), Tag::Ref | Tag::Object) {
            diagnose!(NOTICE, "Indirect modification of overloaded element of {} has no effect", object.class().name)?;
        }
        *self = Self::new(Base::Temporary(Slot::new(element)));
        Ok(())
    }
}
