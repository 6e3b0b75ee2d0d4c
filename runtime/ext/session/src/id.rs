//! Session ids.

use php2rs::{OrFalse, Result, Str, complain, ini, php_function, text, throw};

use crate::{session, settings};

php2rs::export! {
    functions: [session_id, session_create_id],
}

const ALPHABET: &[u8; 64] = b"0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ,-";

pub(crate) fn is_valid(id: &[u8]) -> bool {
    (1..=256).contains(&id.len()) && id.iter().all(|byte| ALPHABET.contains(byte))
}

pub(crate) fn fill_randomly(bytes: &mut [u8]) -> Result<()> {
    getrandom::fill(bytes).map_err(|error| throw!(Error, "Failed to create session ID: {error}"))
}

pub(crate) fn create() -> Result<Str> {
    let mask = (1 << ini::int("session.sid_bits_per_character").clamp(4, 6)) - 1;
    let mut id = vec![0; ini::int("session.sid_length").clamp(22, 256) as usize];
    fill_randomly(&mut id)?;
    id.iter_mut().for_each(|byte| *byte = ALPHABET[usize::from(*byte) & mask]);
    Ok(Str::new(&id))
}

#[php_function]
fn session_id(#[default(null)] id: Option<&Str>) -> Result<OrFalse<Str>> {
    let before = session::id();
    if let Some(id) = id {
        if (session::is_active() || ini::flag("session.use_cookies")) && !settings::may_change("Session ID")? {
            return Ok(OrFalse(None));
        }
        session::choose_id(id.clone());
    }
    Ok(OrFalse(Some(before)))
}

#[php_function]
fn session_create_id(#[default("")] prefix: &Str) -> Result<OrFalse<Str>> {
    if !prefix.is_empty() && !is_valid(prefix) {
        complain!(
            WARNING,
            "Prefix cannot contain special characters. Only the A-Z, a-z, 0-9, \"-\", and \",\" characters are allowed"
        )?;
        return Ok(OrFalse(None));
    }
    Ok(OrFalse(Some(text!("{prefix}{}", create()?))))
}
