//! The functions that a request has declared, and finding them by name.

use crate::recent::Recent;
use crate::{
    FunctionDecl, Level, Location, NameTable, Result, Str, Throw, diagnostic, extension, lowercase, request_local,
    text, throw,
};

request_local! {
    /// By lower-case name.
    static DECLARED: NameTable<&'static FunctionDecl>;
    static HIDES_BUILTIN: bool;
    /// Names as they were written, with their keys and the builtins that they mean.
    static RECENT: Recent<(Str, Option<&'static FunctionDecl>)>;
}

pub fn find(name: &Str) -> Option<&'static FunctionDecl> {
    let (key, builtin) = RECENT.with(|recent| {
        recent.get(name, |name| {
            let key = lowercase(&name.slice(usize::from(name.starts_with(b"\\"))..));
            (key.clone(), extension::function(&key))
        })
    });
    builtin.or_else(|| DECLARED.with(|declared| declared.get(&key).copied()))
}

#[cold]
pub fn undefined(name: &Str) -> Throw {
    throw!(Error, "Call to undefined function {name}()")
}

pub fn declare(decl: &'static FunctionDecl) -> Result<()> {
    if let Some(existing) = find(&decl.name) {
        let origin = existing.file.map(|file| text!(" (previously declared in {}:{})", file.path(), existing.line));
        let message = text!("Cannot redeclare function {}(){}", decl.name, origin.unwrap_or_default());
        return Err(diagnostic::fatal_at(Level::COMPILE_ERROR, message, Location::of(decl.file, decl.line)));
    }
    let key = lowercase(&decl.name);
    if memchr::memrchr(b'\\', &key).is_some_and(|slash| extension::function(&key[slash + 1..]).is_some()) {
        HIDES_BUILTIN.with(|hides| *hides = true);
    }
    DECLARED.with(|declared| declared.insert(key, decl));
    Ok(())
}

/// Whether this request has given some namespace a function with a builtin's name.
pub(crate) fn hides_any_builtin() -> bool {
    HIDES_BUILTIN.peek(|hides| *hides) == Some(true)
}

/// The functions that the program has declared.
pub fn declared() -> Vec<&'static FunctionDecl> {
    DECLARED.with(|declared| declared.values().copied().collect())
}
