//! Serializing an `ArrayObject` or an `ArrayIterator`.

use php2rs::{Array, Result, Str, StrBuf, Value, class, classes, throw};
use php2rs_ext_standard::serialize::{Reader, load_properties, reading, writing};

use super::classes::USER_FLAGS;
use super::state::{Storage, This};
use crate::exceptions::{InvalidArgumentException, UnexpectedValueException};
use crate::support::{members, read};

/// Says in the stored flags that the object wraps itself.
const OWN_PROPERTIES: i64 = 1 << 24;

impl This<'_> {
    fn stored_flags(self) -> i64 {
        self.state.flags.get() | if self.stored().is_null() { OWN_PROPERTIES } else { 0 }
    }

    pub(super) fn to_parts(self) -> Array {
        let iterator =
            self.state.iterator_class.get().map(|class| class.name).filter(|name| **name != *"ArrayIterator");
        Array::list([self.stored_flags().into(), self.stored(), members(self.object).into(), iterator.into()])
    }

    fn restore(self, flags: i64, storage: &Value) -> Result<()> {
        self.state.flags.set(flags & USER_FLAGS);
        if flags & OWN_PROPERTIES != 0 {
            self.state.storage.replace(Storage::OwnProperties);
            return Ok(());
        } else if storage.as_array().is_none() && storage.as_object().is_none() {
            return Err(throw!(InvalidArgumentException, "Passed variable is not an array or object"));
        }
        self.wrap(storage, true)
    }

    pub(super) fn load_parts(self, data: &Array) -> Result<()> {
        let iterator = data.value(3).unwrap_or_default();
        let (Some(flags), Some(storage), Some(members), true) = (
            data.value(0).and_then(|flags| flags.as_int()),
            data.value(1),
            data.value(2).and_then(Value::into_array),
            iterator.is_null() || iterator.as_str().is_some(),
        ) else {
            return Err(throw!(UnexpectedValueException, "Incomplete or ill-typed serialization data"));
        };
        self.restore(flags, &storage)?;
        load_properties(self.object, &members)?;
        let Some(name) = iterator.as_str() else { return Ok(()) };
        let reason = match class::load(name)? {
            Some(class) if class.is::<super::classes::ArrayIterator>() => {
                self.state.iterator_class.set(Some(class));
                return Ok(());
            }
            Some(class) if class.is::<classes::Iterator>() => "this class is not derived from ArrayIterator",
            Some(_) => "this class does not implement the Iterator interface",
            None => "no such class exists",
        };
        Err(throw!(InvalidArgumentException, "Cannot deserialize ArrayObject with iterator class '{name}'; {reason}"))
    }

    pub(super) fn to_text(self) -> Result<StrBuf> {
        writing(|writer| {
            writer.out.push(b"x:");
            writer.value(&self.stored_flags().into())?;
            if !self.stored().is_null() {
                writer.value(&self.stored())?;
                writer.out.push_byte(b';');
            }
            writer.out.push(b"m:");
            writer.value(&self.object.mangled_properties().into())
        })
    }

    pub(super) fn load_text(self, data: &Str) -> Result<()> {
        self.check_not_sorting()?;
        reading(data, |reader| match data.is_empty() || self.read_text(reader)? {
            true => Ok(()),
            false => {
                Err(throw!(UnexpectedValueException, "Error at offset {} of {} bytes", reader.offset(), data.len()))
            }
        })
    }

    fn read_text(self, reader: &mut Reader<'_>) -> Result<bool> {
        let flags = if reader.skip(b"x:") { read(reader, |flags| flags.as_int())? } else { None };
        let Some(flags) = flags else { return Ok(false) };
        if flags & OWN_PROPERTIES != 0 {
            self.restore(flags, &Value::NULL)?;
        } else {
            let is_container = matches!(reader.rest(), [b'a' | b'O' | b'C' | b'r', ..]);
            let Some(storage) = (if is_container { read(reader, Some)? } else { None }) else { return Ok(false) };
            self.restore(flags, &storage)?;
            if !reader.skip(b";") {
                return Ok(false);
            }
        }
        let members = if reader.skip(b"m:") { read(reader, Value::into_array)? } else { None };
        members.map_or(Ok(false), |members| load_properties(self.object, &members).map(|()| true))
    }
}
