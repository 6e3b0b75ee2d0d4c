//! The arguments of a call that has names or `...`.

use smallvec::SmallVec;

use super::{Callee, bind};
use crate::{Array, At, Flags, Here, Iter, Key, Ref, Result, Str, Tag, Value, at, classes, diagnose, throw};

pub struct Arguments<'a> {
    callee: &'a Callee,
    values: SmallVec<[Value; 6]>,
    /// The named arguments that match no parameter.
    named: Array,
    pub(super) has_names: bool,
}

/// The arguments so far, for a caller that cannot keep the callee borrowed.
#[derive(Default)]
pub struct Gathered(SmallVec<[Value; 6]>, Array, bool);

impl<'a> Arguments<'a> {
    pub fn resume(callee: &'a Callee, Gathered(values, named, has_names): Gathered) -> Self {
        Self { callee, values, named, has_names }
    }

    pub fn pause(self) -> Gathered {
        Gathered(self.values, self.named, self.has_names)
    }

    #[inline]
    pub fn new(callee: &'a Callee) -> Self {
        Self { callee, values: SmallVec::new(), named: Array::new(), has_names: false }
    }

    pub fn push(&mut self, value: Value) {
        self.values.push(value);
    }

    /// The index of the parameter that takes the argument `name`. One that a variadic takes has the variadic's.
    pub fn index_of(&self, name: &Str) -> Result<usize> {
        let decl = self.callee.decl;
        if self.callee.magic_name.is_some() {
            return Ok(usize::MAX);
        }
        let fixed = decl.fixed_parameters();
        (fixed.iter().position(|parameter| *parameter.name == *name))
            .or(decl.flags.contains(Flags::VARIADIC).then_some(fixed.len()))
            .ok_or_else(|| throw!(Error, "Unknown named parameter ${name}"))
    }

    pub fn name(&mut self, name: &Str, value: Value) -> Result<()> {
        let index = self.index_of(name)?;
        self.has_names = true;
        let previous = if index >= self.callee.decl.fixed_parameters().len() {
            let previous = self.named.get(Key::Str(name)).cloned();
            self.named.insert(Key::Str(name), value);
            previous
        } else {
            self.values.resize(self.values.len().max(index + 1), Value::UNDEF);
            Some(std::mem::replace(&mut self.values[index], value)).filter(|previous| !previous.is_undef())
        };
        previous.map_or(Ok(()), |_| Err(throw!(Error, "Named parameter ${name} overwrites previous argument")))
    }

    fn index_for(&self, key: Key<'_>) -> Result<usize> {
        match key {
            Key::Str(name) => self.index_of(name),
            Key::Int(_) => Ok(self.values.len()),
        }
    }

    pub(super) fn unpacked(&mut self, key: Key<'_>, value: Value) -> Result<()> {
        match key {
            Key::Str(name) => return self.name(name, value),
            Key::Int(_) if self.has_names => {
                return Err(throw!(Error, "Cannot use positional argument after named argument during unpacking"));
            }
            Key::Int(_) => self.push(value),
        }
        Ok(())
    }

    /// Whether a variable after `...` should be passed to [`Arguments::spread`] as a reference.
    pub fn spreads_references(&self) -> bool {
        self.callee.decl.parameters.iter().any(|parameter| parameter.is_by_reference())
    }

    /// `...$source`. By-reference parameters bind to the elements of an array that is given as a reference.
    pub fn spread(&mut self, source: Value) -> Result<()> {
        if let Some(list) = source.as_array().and_then(Array::as_list)
            && !(self.has_names || self.spreads_references())
        {
            self.values.extend(list.iter().map(Value::get));
            return Ok(());
        }
        let plain = source.get();
        if plain.as_object().is_some_and(|object| object.class().is::<classes::Traversable>()) {
            return self.spread_traversable(plain);
        }
        let refuse =
            || throw!(TypeError, "Only arrays and Traversables can be unpacked, {} given", source.given_name());
        let array = plain.into_array().ok_or_else(refuse)?;
        for (key, value) in array.entries() {
            let mut value = value.clone();
            if self.callee.takes_reference(self.index_for(key)?) && value.tag() != Tag::Ref {
                let in_place =
                    |variable: &Ref| variable.edit(|array| Some(array.as_array_mut()?.entry(key).make_reference()));
                value = source.as_reference().and_then(in_place).unwrap_or_else(|| value.make_reference()).into();
            }
            self.unpacked(key, value)?;
        }
        Ok(())
    }

    fn spread_traversable(&mut self, source: Value) -> Result<()> {
        let mut iter = Iter::new(Here, source)?;
        while let Some(mut value) = iter.next(Here)? {
            let key = iter.key(Here)?;
            let key = Key::plain(&key)
                .ok_or_else(|| throw!(Error, "Keys must be of type int|string during argument unpacking"))?;
            let index = self.index_for(key)?;
            if self.callee.needs_reference(index) {
                let (number, name) = (index + 1, self.callee.describe());
                diagnose!(
                    WARNING,
                    "Cannot pass by-reference argument {number} of {name}() by unpacking a Traversable, passing by-value instead"
                )?;
                value.make_reference();
            }
            self.unpacked(key, value)?;
        }
        Ok(())
    }

    /// Makes the call. The result may be a reference.
    #[inline]
    pub fn call(mut self, at: impl At) -> Result<Value> {
        if !self.has_names {
            return self.callee.call_for_reference(at, &mut self.values);
        }
        at!(at, bind::call_with_names(self.callee, &mut self.values, std::mem::take(&mut self.named)))
    }
}
