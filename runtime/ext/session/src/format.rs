//! The text that a session is stored as.

use php2rs::{Array, OrFalse, Result, Str, StrBuf, complain, php_function};
use php2rs_ext_standard::serialize::{Reader, reading, writing};

use crate::{session, settings};

php2rs::export! {
    functions: [session_encode, session_decode],
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Format {
    /// `name|value`
    Delimited,
    /// A byte for the name's length, the name and the value.
    Counted,
    /// One serialized array.
    Whole,
}

impl Format {
    pub(crate) fn named(name: &[u8]) -> Option<Self> {
        match name {
            b"php" => Some(Self::Delimited),
            b"php_binary" => Some(Self::Counted),
            b"php_serialize" => Some(Self::Whole),
            _ => None,
        }
    }

    fn current() -> Self {
        Self::named(&settings::get("session.serialize_handler")).unwrap_or(Self::Delimited)
    }

    fn name(self, reader: &mut Reader<'_>) -> Option<Str> {
        let rest = reader.rest();
        let (name, passed) = if self == Self::Counted {
            let end = 1 + usize::from(*rest.first()?);
            (rest.get(1..end)?, end)
        } else {
            let bar = rest.iter().position(|&byte| byte == b'|')?;
            (&rest[..bar], bar + 1)
        };
        reader.skip(&rest[..passed]).then(|| Str::new(name))
    }
}

/// Gives `None`, after a warning, for variables that the format cannot hold.
pub(crate) fn encode(variables: &Array) -> Result<Option<Str>> {
    let (format, mut is_whole) = (Format::current(), true);
    let text = writing(|writer| {
        if format == Format::Whole {
            return writer.value(&variables.into());
        }
        for (key, value) in variables.entries() {
            let name = key.to_str();
            if key.as_int().is_some() {
                complain!(WARNING, "Skipping numeric key {name}")?;
                continue;
            }
            if if format == Format::Counted { name.len() > 127 } else { name.contains(&b'|') } {
                is_whole = false;
                return complain!(WARNING, "Failed to write session data. Data contains invalid key \"{name}\"");
            }
            let parts: [&[u8]; 2] =
                if format == Format::Counted { [&[name.len() as u8], &name] } else { [&name, b"|"] };
            parts.iter().for_each(|part| writer.out.push(part));
            writer.value(value)?;
        }
        Ok(())
    })?;
    Ok(is_whole.then(|| StrBuf::finish(text)))
}

/// Adds the text's variables to `$_SESSION`. A text that is malformed destroys the session.
pub(crate) fn decode(text: &Str) -> Result<bool> {
    let (format, mut variables) = (Format::current(), session::variables().unwrap_or_default());
    let decoded = reading(text, |reader| {
        if format == Format::Whole && !text.is_empty() {
            return Ok(reader.value()?.and_then(|value| value.dereferenced().into_array()));
        }
        while !reader.rest().is_empty() {
            let Some(name) = format.name(reader) else { return Ok(None) };
            let Some(value) = reader.value()? else { return Ok(None) };
            *variables.entry(&name) = value;
        }
        Ok(Some(variables))
    })?;
    let is_decoded = decoded.is_some();
    session::set_variables(decoded.unwrap_or_default())?;
    if !is_decoded {
        session::destroy()?;
        complain!(WARNING, "Failed to decode session object. Session has been destroyed")?;
    }
    Ok(is_decoded)
}

#[php_function]
fn session_encode() -> Result<OrFalse<Str>> {
    let Some(variables) = session::variables() else {
        return complain!(WARNING, "Cannot encode non-existent session").map(|()| OrFalse(None));
    };
    Ok(OrFalse(encode(&variables)?.filter(|text| !text.is_empty())))
}

#[php_function]
fn session_decode(data: &Str) -> Result<bool> {
    if !session::is_active() {
        return complain!(WARNING, "Session data cannot be decoded when there is no active session").map(|()| false);
    }
    decode(data)
}
