//! `InternalIterator`, which the `getIterator` of a builtin class gives.

use std::cell::Cell;

use crate::iterate::{Source, source_of};
use crate::{BuiltinClass, Native, Object, Result, Slot, Value, php_class};

#[derive(Default)]
pub struct InternalIterator {
    subject: Slot,
    source: Cell<Option<Box<dyn Source>>>,
    key: Slot,
    /// Undefined past the end.
    value: Slot,
}

impl InternalIterator {
    /// An iterator over an object that has its own [`Native::iterate`].
    pub fn over(subject: &Object) -> Result<Object> {
        let iterator = Object::allocate(Self::class(), &[]);
        if let Some(state) = iterator.native::<Self>() {
            state.subject.replace(subject.into());
            state.rewind()?;
        }
        Ok(iterator)
    }
}

#[php_class(final, native, sealed, not_serializable, implements = "Iterator")]
impl InternalIterator {
    #[php(private)]
    fn __construct(_this: &Object) {}

    fn current(&self) -> Value {
        self.value.get()
    }

    fn key(&self) -> Value {
        self.key.get()
    }

    fn next(&self) -> Result<()> {
        self.key.unset();
        self.value.unset();
        let Some(mut source) = self.source.take() else { return Ok(()) };
        if let Some(value) = source.next()? {
            self.value.replace(value);
            self.key.replace(source.key()?);
            self.source.set(Some(source));
        }
        Ok(())
    }

    fn valid(&self) -> bool {
        !self.value.is_undef()
    }

    fn rewind(&self) -> Result<()> {
        self.source.set(self.subject.get().as_object().map(|subject| source_of(subject, false)).transpose()?);
        self.next()
    }
}

impl Native for InternalIterator {}
