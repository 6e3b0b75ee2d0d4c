//! The classes that a request has declared, and finding them by name.

use std::cell::{Cell, RefCell};
use std::ptr;

use rustc_hash::FxHashMap;

use super::link::{self, Ancestry};
use super::variance::Unresolved;
use super::verify;
use crate::{
    Callable, Class, ClassDecl, ClassKind, ClassSite, Here, Level, Location, NameTable, Result, Str, Throw, Value,
    View, diagnostic, extension, lowercase, request_local, text, throw,
};

request_local! {
    /// By lower-case name.
    static DECLARED: NameTable<Class>;
    /// What `spl_autoload_register` was given, and the callables.
    pub static AUTOLOADERS: Vec<(Value, Callable)>;
    static AUTOLOADING: Vec<Str>;
/// The declarations whose ancestors are being loaded.
static WAITING: Vec<&'static ClassDecl>;
}

thread_local! {
    static HAS_ALIASES: Cell<bool> = const { Cell::new(false) };
    /// Every way that each declaration was linked on this thread. A request reuses the one with its ancestry.
    static LINKED: RefCell<FxHashMap<*const ClassDecl, Vec<(Ancestry, Class)>>> = RefCell::default();
}

fn key(name: &Str) -> Str {
    crate::recent::folded(&name.slice(usize::from(name.starts_with(b"\\"))..))
}

/// The class with this name, if it is builtin or declared already.
pub fn find(name: &Str) -> Option<Class> {
    find_by_key(&key(name))
}

fn find_by_key(key: &Str) -> Option<Class> {
    DECLARED.with(|declared| declared.get(key).copied()).or_else(|| extension::class(key).map(link_builtin))
}

/// The class with this name, after giving the autoloaders their turn.
pub fn load(name: &Str) -> Result<Option<Class>> {
    let key = key(name);
    let known = find_by_key(&key);
    if known.is_some() || AUTOLOADERS.with(|loaders| loaders.is_empty()) {
        return Ok(known);
    }
    let name = name.slice(usize::from(name.starts_with(b"\\"))..);
    let is_name = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'\\' | 0x80..);
    if name.is_empty() || !name.iter().all(is_name) || AUTOLOADING.with(|names| names.contains(&key)) {
        return Ok(None);
    }
    AUTOLOADING.with(|names| names.push(key));
    // A loader may register more loaders, so the list is read afresh each time.
    let found = (0..)
        .map_while(|index| AUTOLOADERS.with(|loaders| loaders.get(index).map(|(_, loader)| loader.clone())))
        .find_map(|loader| loader.call(Here, &mut [(&name).into()]).map(|_| find(&name)).transpose());
    AUTOLOADING.with(Vec::pop);
    found.transpose()
}

/// Like [`load`], where `self`, `parent` and `static` mean what they do in the running code.
pub fn load_in_scope(name: &Str) -> Result<Option<Class>> {
    match &*if name.len() > 6 { Str::default() } else { lowercase(name) } {
        b"self" => require_scope(crate::frame::scope(), "self").map(Some),
        b"static" => require_scope(crate::frame::with_user(|frame| frame.called()), "static").map(Some),
        b"parent" => parent_of(crate::frame::scope()).map(Some),
        _ => load(name),
    }
}

/// The class with this name, or PHP's error.
pub fn require(name: &Str) -> Result<Class> {
    require_kind(name, ClassKind::Class)
}

fn require_kind(name: &Str, kind: ClassKind) -> Result<Class> {
    load(name)?.ok_or_else(|| throw!(Error, "{} \"{name}\" not found", kind.title()))
}

/// The class that an object has or a string names, as in `new $class`.
pub fn of_value(value: &Value) -> Result<Class> {
    match value.view() {
        View::Object(object) => Ok(object.class()),
        View::Str(name) => require(name),
        _ => Err(throw!(Error, "Class name must be a valid object or a string")),
    }
}

/// Like [`of_value`], for `instanceof`, which loads nothing.
pub fn named_by(value: &Value) -> Result<Option<Class>> {
    value.as_str().map_or_else(|| of_value(value).map(Some), |name| Ok(find(name)))
}

/// The class that `keyword`, which is `self` or `static`, names.
#[inline]
pub fn require_scope(class: Option<Class>, keyword: &str) -> Result<Class> {
    class.ok_or_else(|| throw!(Error, "Cannot access \"{keyword}\" when no class scope is active"))
}

/// The class that `parent` names in `scope`.
#[inline]
pub fn parent_of(scope: Option<Class>) -> Result<Class> {
    let parent = require_scope(scope, "parent")?.parent;
    parent.ok_or_else(|| throw!(Error, "Cannot access \"parent\" when current class scope has no parent"))
}

/// `self::class` or `static::class`.
pub fn name_of(class: Option<Class>, keyword: &str) -> Result<Str> {
    class.map(|class| class.name.to_str()).ok_or_else(|| {
        let is_global = crate::frame::with_top(|frame| Some(frame.decl().kind)) == Some(crate::FunctionKind::Main);
        throw!(
            Error,
            "Cannot use \"{keyword}\" {}",
            if is_global { "in the global scope" } else { "when no class scope is active" }
        )
    })
}

/// `parent::class`.
pub fn name_of_parent(scope: Option<Class>) -> Result<Str> {
    name_of(scope, "parent")?;
    let parent = scope.and_then(|scope| scope.parent).map(|parent| parent.name.to_str());
    parent.ok_or_else(|| throw!(Error, "Cannot use \"parent\" when current class scope has no parent"))
}

/// The classes that the program has declared, with their lower-case names, aliases included.
pub fn declared() -> Vec<(Str, Class)> {
    DECLARED.with(|declared| declared.iter().map(|(name, class)| (name.clone(), *class)).collect())
}

/// Whether this thread has ever given a class another name.
#[inline(always)]
pub(super) fn has_aliases() -> bool {
    HAS_ALIASES.get()
}

/// Gives `class` another name, unless that is taken.
pub fn alias(name: &Str, class: Class) -> bool {
    HAS_ALIASES.set(true);
    find(name).is_none() && DECLARED.with(|declared| declared.insert(key(name), class)).is_none()
}

fn linked(decl: &'static ClassDecl, matches: impl Fn(&Ancestry) -> bool) -> Option<Class> {
    LINKED.with_borrow(|linked| {
        linked.get(&ptr::from_ref(decl))?.iter().find(|(known, _)| matches(known)).map(|way| way.1)
    })
}

fn link_once(decl: &'static ClassDecl, ancestry: Ancestry) -> Result<Class> {
    if let Some(class) = linked(decl, |known| *known == ancestry) {
        return Ok(class);
    }
    let class = link::link(decl, &ancestry)?;
    LINKED.with_borrow_mut(|linked| linked.entry(decl).or_default().push((ancestry, class)));
    Ok(class)
}

pub(super) fn link_builtin(decl: &'static ClassDecl) -> Class {
    linked(decl, |_| true)
        .or_else(|| resolve_ancestry(decl).and_then(|ancestry| link_once(decl, ancestry)).ok())
        .unwrap_or_else(|| panic!("the builtin class {} does not link", decl.site.name))
}

fn resolve_ancestry(decl: &ClassDecl) -> Result<Ancestry> {
    let resolve = |sites: &[&ClassSite], kind| -> Result<Vec<Class>> {
        sites.iter().map(|site| site.loaded().map_or_else(|| require_kind(&site.name, kind), Ok)).collect()
    };
    Ok(Ancestry {
        parent: resolve(decl.parent.as_slice(), ClassKind::Class)?.pop(),
        traits: resolve(decl.traits, ClassKind::Trait)?,
        interfaces: resolve(decl.interfaces, ClassKind::Interface)?,
    })
}

/// A fatal error about a line of a class's declaration.
pub(super) fn refuse(decl: &ClassDecl, line: u32, message: Str) -> Throw {
    diagnostic::fatal_at(Level::COMPILE_ERROR, message, Location::of(decl.file, line))
}

pub(super) fn waiting(name: &Str) -> Option<&'static ClassDecl> {
    WAITING
        .with(|waiting| waiting.iter().copied().find(|decl| decl.site.name.eq_ignore_ascii_case(name)))
        .filter(|_| find(name).is_none())
}

fn check_name_is_free(decl: &ClassDecl) -> Result<()> {
    let Some(existing) = find(&decl.site.name) else { return Ok(()) };
    let (kind, name) = (existing.kind().keyword(), existing.name);
    let origin =
        existing.decl.file.map(|file| text!(" (previously declared in {}:{})", file.path(), existing.decl.line));
    Err(refuse(decl, decl.line, text!("Cannot redeclare {kind} {name}{}", origin.unwrap_or_default())))
}

fn enter(decl: &'static ClassDecl, unresolved: Unresolved) -> Result<Option<Class>> {
    check_name_is_free(decl)?;
    WAITING.with(|waiting| waiting.push(decl));
    let ancestry = resolve_ancestry(decl);
    WAITING.with(Vec::pop);
    let ancestry = ancestry?;
    check_name_is_free(decl)?;
    let class = link_once(decl, ancestry)?;
    // The checks may meet the class's own name in a signature, so it is declared first.
    let key = key(&class.name);
    DECLARED.with(|declared| declared.insert(key.clone(), class));
    let verdict = verify::verify(class, unresolved);
    if !matches!(verdict, Ok(true)) {
        DECLARED.with(|declared| declared.shift_remove(&key));
    }
    Ok(verdict?.then_some(class))
}

/// Runs a class's declaration.
pub fn declare(decl: &'static ClassDecl) -> Result<()> {
    enter(decl, Unresolved::Load).map(drop)
}

/// Declares a class before its file runs, if all that it needs exists by then.
pub fn declare_early(decl: &'static ClassDecl) -> Result<()> {
    let mut needed = decl.parent.iter().chain(decl.interfaces).chain(decl.traits);
    // A name that is taken is an error only if the statement is reached, as after `if (class_exists(...)) return;`.
    if find(&decl.site.name).is_none() && needed.all(|site| site.loaded().is_some()) {
        enter(decl, Unresolved::GiveUp).map(drop)
    } else {
        Ok(())
    }
}

/// Runs the declaration of an anonymous class, or of one that may have been declared early.
pub fn declare_once(decl: &'static ClassDecl) -> Result<Class> {
    if let Some(class) = decl.site.loaded().filter(|class| ptr::eq(class.decl, decl)) {
        return Ok(class);
    }
    declare(decl)?;
    decl.site.get(Here)
}
