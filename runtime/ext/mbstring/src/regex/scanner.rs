//! The `mb_ereg_search` functions, which step through one subject.

use std::rc::Rc;

use php2rs::{Array, OrFalse, Result, Str, Value, complain, php_function, request_local, throw, value_error};

use super::{Found, Regex, Subject, encoding, options_of};

php2rs::export! {
    functions: [
        mb_ereg_search_init, mb_ereg_search, mb_ereg_search_pos, mb_ereg_search_regs, mb_ereg_search_getregs,
        mb_ereg_search_getpos, mb_ereg_search_setpos,
    ],
}

#[derive(Default)]
struct Scanner {
    /// The inner `None` is a text that is not valid.
    subject: Option<Option<Subject>>,
    length: usize,
    regex: Option<Rc<Regex>>,
    position: usize,
    found: Option<Found>,
}

request_local! {
    static SCANNER: Scanner;
}

/// Takes up the pattern, if there is one, and says whether that went well.
fn choose(pattern: Option<&Str>, options: Option<&Str>) -> Result<bool> {
    let options = options_of(options)?;
    SCANNER.with(|scanner| scanner.found = None);
    let Some(pattern) = pattern else { return Ok(true) };
    let regex = Regex::get(pattern, options)?;
    Ok(SCANNER.with(|scanner| {
        scanner.regex = regex;
        scanner.regex.is_some()
    }))
}

#[php_function]
fn mb_ereg_search_init(
    string: &Str,
    #[default(null)] pattern: Option<&Str>,
    #[default(null)] options: Option<&Str>,
) -> Result<bool> {
    if pattern.is_some_and(|pattern| pattern.is_empty()) {
        return Err(value_error!(2, "must not be empty"));
    } else if !choose(pattern, options)? {
        return Ok(false);
    }
    let subject = Subject::new(string, encoding());
    let is_valid = subject.is_some();
    SCANNER.with(|scanner| {
        scanner.position = if is_valid { 0 } else { string.len() };
        (scanner.subject, scanner.length) = (Some(subject), string.len());
    });
    Ok(is_valid)
}

/// Moves to the next match, and says whether there is one.
fn advance(pattern: Option<&Str>, options: Option<&Str>) -> Result<bool> {
    if !choose(pattern, options)? {
        return Ok(false);
    }
    let outcome = SCANNER.with(|scanner| {
        let (regex, subject) = (scanner.regex.as_ref().ok_or("pattern")?, scanner.subject.as_ref().ok_or("string")?);
        Ok(subject.as_ref().map_or(Ok(None), |subject| regex.find(subject, scanner.position)))
    });
    match outcome.map_err(|missing: &str| throw!(Error, "No {missing} was provided"))? {
        Ok(found) => Ok(SCANNER.with(|scanner| {
            scanner.position = found.as_ref().map_or(scanner.length, |found| found.whole().end);
            scanner.found = found;
            scanner.found.is_some()
        })),
        Err(reason) => complain!(WARNING, "mbregex search failure in mbregex_search(): {reason}").map(|()| false),
    }
}

fn groups() -> Option<Array> {
    SCANNER.with(|scanner| {
        let text = &scanner.subject.as_ref()?.as_ref()?.own;
        Some(scanner.regex.as_ref()?.groups(scanner.found.as_ref()?, text, |it| it.map_or(Value::FALSE, Value::from)))
    })
}

#[php_function]
fn mb_ereg_search(#[default(null)] pattern: Option<&Str>, #[default(null)] options: Option<&Str>) -> Result<bool> {
    advance(pattern, options)
}

#[php_function]
fn mb_ereg_search_pos(
    #[default(null)] pattern: Option<&Str>,
    #[default(null)] options: Option<&Str>,
) -> Result<OrFalse<Array>> {
    advance(pattern, options)?;
    let whole = SCANNER.with(|scanner| scanner.found.as_ref().map(Found::whole));
    Ok(OrFalse(whole.map(|whole| Array::list([whole.start.into(), whole.len().into()]))))
}

#[php_function]
fn mb_ereg_search_regs(
    #[default(null)] pattern: Option<&Str>,
    #[default(null)] options: Option<&Str>,
) -> Result<OrFalse<Array>> {
    advance(pattern, options).map(|_| OrFalse(groups()))
}

#[php_function]
fn mb_ereg_search_getregs() -> OrFalse<Array> {
    OrFalse(groups())
}

#[php_function]
fn mb_ereg_search_getpos() -> usize {
    SCANNER.with(|scanner| scanner.position)
}

#[php_function]
fn mb_ereg_search_setpos(offset: i64) -> Result<bool> {
    let moved = SCANNER.with(|scanner| {
        let position = usize::try_from(if offset < 0 { offset + scanner.length as i64 } else { offset }).ok();
        position.filter(|&it| scanner.subject.is_none() || it <= scanner.length).map(|it| scanner.position = it)
    });
    moved.map(|()| true).ok_or_else(|| value_error!(1, "is out of range"))
}
