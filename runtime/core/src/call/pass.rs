//! Calls whose arguments need no code of their own, so that passing them and calling is one operation.

use std::mem::ManuallyDrop;

use super::Callee;
use super::enter::{self, Buffer};
use crate::place::{self, PropertySite};
use crate::{Array, Class, Flags, Here, Literal, Method, Object, Once, Result, Slot, Value, interrupt};

#[derive(Clone, Copy)]
pub enum Pass<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Text(Literal),
    EmptyArray,
    Constant(&'static Once),
    Object(&'a Object),
    Value(&'a Value),
    /// It is passed by reference if the parameter takes one, and so is a property.
    Variable(&'a Slot),
    Property(&'a Object, &'static PropertySite),
}

impl Pass<'_> {
    #[inline(always)]
    fn value(&self) -> Result<Value> {
        #[inline(never)]
        fn read(object: &Object, site: &'static PropertySite) -> Result<Value> {
            place::read(Here, object, site)
        }
        Ok(match *self {
            Self::Null => Value::NULL,
            Self::Bool(flag) => flag.into(),
            Self::Int(int) => int.into(),
            Self::Text(text) => text.into(),
            Self::EmptyArray => Array::new().into(),
            Self::Constant(once) => once.get(Here)?.into(),
            Self::Object(object) => object.into(),
            Self::Value(value) => value.clone(),
            Self::Variable(variable) => variable.get(),
            Self::Property(object, site) => place::peek(&object, site).map_or_else(|| read(object, site), Ok)?,
        })
    }
}

impl Callee {
    /// Calls with at most as many arguments as a [`Buffer`] holds. The result may be a reference.
    #[inline(always)]
    pub fn call_passing(&self, passed: &[Pass<'_>]) -> Result<Value> {
        if !self.decl.flags.contains(Flags::SIMPLE) || self.magic_name.is_some() {
            return self.call_passing_any(passed);
        }
        let (mut arguments, mut parameters, mut all_fit) = (Buffer::new(), self.decl.parameters.iter(), true);
        for source in passed {
            let value = source.value()?;
            if parameters.next().is_some_and(|parameter| !enter::is_known_to_fit(self, parameter, &value)) {
                std::hint::cold_path();
                all_fit = false;
            }
            arguments.push(value);
        }
        match all_fit && !interrupt::is_due() {
            true if passed.len() == self.decl.parameters.len() => (self.decl.entry)(self, &mut arguments),
            true => enter::pad(self, &mut arguments),
            false => enter::adapt(self, &mut arguments),
        }
    }

    /// [`Callee::call_passing`] out of line, and for any callee.
    #[inline(never)]
    pub fn call_passing_any(&self, passed: &[Pass<'_>]) -> Result<Value> {
        let mut arguments = Buffer::new();
        for (index, source) in passed.iter().enumerate() {
            arguments.push(match *source {
                Pass::Variable(variable) if self.takes_reference(index) => variable.reference().into(),
                Pass::Property(object, site) if self.takes_reference(index) => {
                    place::reference(Here, object, site)?.into()
                }
                _ => source.value()?,
            });
        }
        self.call_as_written(Here, &mut arguments, 0)
    }
}

/// A method that is about to be called. It holds nothing but its object, which makes it cheaper to drop than a [`Callee`].
pub struct Lent(ManuallyDrop<Callee>);

impl Lent {
    #[inline(always)]
    pub fn new(method: &'static Method, this: Option<Object>, called: Class) -> Self {
        Self(ManuallyDrop::new(Callee { this, ..Callee::unbound(method, called) }))
    }
}

impl std::ops::Deref for Lent {
    type Target = Callee;

    #[inline(always)]
    fn deref(&self) -> &Callee {
        &self.0
    }
}

impl From<Lent> for Callee {
    #[inline(always)]
    fn from(mut lent: Lent) -> Self {
        Self { this: lent.0.this.take(), variables: None, magic_name: None, ..*lent.0 }
    }
}

impl Drop for Lent {
    #[inline(always)]
    fn drop(&mut self) {
        self.0.this = None;
    }
}
