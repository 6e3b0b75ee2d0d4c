//! Whether one type or signature may stand in for another.

use std::cell::RefCell;
use std::rc::Rc;

use super::Method;
use crate::{
    BuiltinClass, Class, ClassSite, Flags, Initializer, Literal, Result, Str, StrBuf, TypeDecl, TypeMask, Value,
    classes, convert, text,
};

/// What to do about a class that a check needs and that is not declared.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unresolved {
    Load,
    GiveUp,
}

/// A type, with the class that its `self` means.
pub(super) type Scoped = (TypeDecl, Class);

pub(super) struct Subtyping {
    /// The class that is being checked.
    pub(super) class: Class,
    /// The waiting classes whose ancestry is being followed, which a faulty program may make circular.
    pub(super) following: Vec<Literal>,
    pub(super) unresolved: Unresolved,
    /// The first class that could not be found. A "no" then means "unknown".
    pub(super) missing: Option<Literal>,
    pub(super) consulted: Consulted,
}

/// The names that the checks of a class have looked up, with what each meant. `None` is no declared class.
pub(super) type Consulted = Rc<RefCell<Vec<(Literal, Option<Class>)>>>;

fn name_in(site: &ClassSite, scope: Class) -> Literal {
    match &**site.name {
        name if name.eq_ignore_ascii_case(b"self") => scope.name,
        name if name.eq_ignore_ascii_case(b"parent") => scope.parent.map_or(site.name, |parent| parent.name),
        _ => site.name,
    }
}

fn any<T>(items: impl IntoIterator<Item = T>, mut test: impl FnMut(T) -> Result<bool>) -> Result<bool> {
    for item in items {
        if test(item)? {
            return Ok(true);
        }
    }
    Ok(false)
}

fn all<T>(items: impl IntoIterator<Item = T>, mut test: impl FnMut(T) -> Result<bool>) -> Result<bool> {
    Ok(!any(items, |item| Ok(!test(item)?))?)
}

impl Subtyping {
    fn waiting(&self, name: Literal) -> Option<&'static crate::ClassDecl> {
        super::table::waiting(&name).inspect(|_| self.consulted.borrow_mut().push((name, None)))
    }

    pub(super) fn resolve(&mut self, name: Literal) -> Result<Option<Class>> {
        let class = match self.unresolved {
            Unresolved::Load => super::load(&name).or_else(|throw| {
                let exception = Value::from(throw.catch()?).to_str()?;
                Err(crate::fatal!(
                    "During inheritance of {}, while autoloading {name}: Uncaught {exception}",
                    self.class.name
                ))
            })?,
            Unresolved::GiveUp => super::find(&name),
        };
        self.consulted.borrow_mut().push((name, class));
        self.missing = self.missing.or(class.is_none().then_some(name));
        Ok(class)
    }

    fn extends(&mut self, child: Literal, parent: Literal) -> Result<bool> {
        if child.eq_ignore_ascii_case(&parent) {
            return Ok(true);
        }
        // A class that waits for its parent to load is known by its declaration alone.
        if let Some(decl) = self.waiting(child) {
            if self.following.contains(&decl.site.name) {
                return Ok(false);
            }
            self.following.push(decl.site.name);
            let verdict = any(decl.parent.iter().chain(decl.interfaces), |site| self.extends(site.name, parent));
            self.following.pop();
            return verdict;
        } else if self.waiting(parent).is_some() {
            return self.resolve(child).map(|_| false);
        }
        Ok(self.resolve(child)?.zip(self.resolve(parent)?).is_some_and(|(child, parent)| child.is_a(parent)))
    }

    /// Whether an object that is all of `names` has the type `wide`.
    fn object_fits(&mut self, names: &[Literal], (wide, scope): Scoped) -> Result<bool> {
        if wide.mask.contains(TypeMask::OBJECT)
            && any(names, |&name| Ok(self.waiting(name).is_some() || self.resolve(name)?.is_some()))?
        {
            return Ok(true);
        }
        let builtin = [(TypeMask::ITERABLE, classes::Traversable::SITE), (TypeMask::CALLABLE, classes::Closure::SITE)];
        let implied =
            builtin.iter().filter(|(mask, _)| wide.mask.contains(*mask)).map(|(_, site)| std::slice::from_ref(site));
        any(wide.classes.iter().copied().chain(implied), |parts| {
            all(parts, |part| any(names, |&name| self.extends(name, name_in(part, scope))))
        })
    }

    pub(super) fn is_subtype(&mut self, (narrow, scope): Scoped, wide: Scoped) -> Result<bool> {
        if narrow.mask == TypeMask::NEVER || wide.0.mask.contains(TypeMask::MIXED) && narrow.mask != TypeMask::VOID {
            return Ok(true);
        }
        let with_array = |mask: TypeMask| if mask.contains(TypeMask::ITERABLE) { mask | TypeMask::ARRAY } else { mask };
        let added = with_array(narrow.mask) - with_array(wide.0.mask) - TypeMask::UNDECLARED;
        let as_classes = [(TypeMask::STATIC, scope.name), (TypeMask::ITERABLE, classes::Traversable::SITE.name)];
        let is_final_self = |names: &[Literal]| {
            wide.0.mask.contains(TypeMask::STATIC) && scope.decl.flags.contains(Flags::FINAL) && names == [scope.name]
        };
        let alternatives = (narrow.classes.iter().map(|parts| parts.iter().map(|part| name_in(part, scope)).collect()))
            .chain(as_classes.into_iter().filter(|(mask, _)| added.contains(*mask)).map(|(_, name)| vec![name]));
        Ok((added - TypeMask::STATIC - TypeMask::ITERABLE).is_empty()
            && all(alternatives, |names: Vec<Literal>| Ok(is_final_self(&names) || self.object_fits(&names, wide)?))?)
    }

    /// Whether `child` takes every call that `parent` takes. Each comes with the class that its `self` means.
    pub(super) fn accepts_calls(&mut self, child: (&Method, Class), parent: (&Method, Class)) -> Result<bool> {
        let (new, old) = (child.0.decl, parent.0.decl);
        let loses = |flag| old.flags.contains(flag) && !new.flags.contains(flag);
        if new.required() > old.required() || loses(Flags::BY_REFERENCE) || loses(Flags::VARIADIC) {
            return Ok(false);
        }
        all(0..new.parameters.len().max(old.parameters.len()), |index| {
            Ok(match (new.parameter_for(index), old.parameter_for(index)) {
                (_, None) => true,
                (None, Some(_)) => false,
                (Some(new), Some(old)) => {
                    new.is_by_reference() == old.is_by_reference()
                        && self.is_subtype((old.ty, parent.1), (new.ty, child.1))?
                }
            })
        })
    }

    pub(super) fn returns_subtype(&mut self, child: (&Method, Class), parent: (&Method, Class)) -> Result<bool> {
        let (new, old) = (child.0.decl.return_type, parent.0.decl.return_type);
        Ok(!old.is_declared() || new.is_declared() && self.is_subtype((new, child.1), (old, parent.1))?)
    }
}

/// A method as PHP's compatibility errors spell it.
pub(super) fn signature((method, scope): (&Method, Class)) -> Str {
    let (decl, scope) = (method.decl, crate::TypeScope { scope: Some(scope), called: None });
    let mut text = StrBuf::new();
    text.push(if decl.flags.contains(Flags::BY_REFERENCE) { b"& " } else { b"" });
    write!(text, "{}::{}(", method.class().name, method.name);
    for (index, parameter) in decl.parameters.iter().enumerate() {
        text.push(if index > 0 { b", " } else { b"" });
        if parameter.ty.is_declared() {
            write!(text, "{} ", parameter.ty.spell(scope));
        }
        text.push(if parameter.is_by_reference() { b"&" } else { b"" });
        text.push(if parameter.flags.contains(Flags::VARIADIC) { b"..." } else { b"" });
        write!(text, "${}", parameter.name);
        if let Some(default) = parameter.default {
            write!(text, " = {}", spell_default(default));
        }
    }
    text.push_byte(b')');
    if decl.return_type.is_declared() {
        write!(text, ": {}", decl.return_type.spell(scope));
    }
    text.finish()
}

fn spell_default(default: Initializer) -> Str {
    let is_name = |text: &[u8]| text.iter().all(|byte| byte.is_ascii_alphanumeric() || b"_\\:".contains(byte));
    match default {
        Initializer::Str(string) if string.len() > 10 => text!("'{}...'", string.slice(..10)),
        Initializer::Str(string) => text!("'{}'", *string),
        Initializer::Float(float) => convert::float_to_str(float, 14),
        Initializer::Int(int) => Str::from_int(int),
        Initializer::Null | Initializer::Bool(_) => {
            default.literal().as_ref().map(Value::given_name).unwrap_or_default()
        }
        Initializer::EmptyArray => "[]".into(),
        Initializer::Named(_, text) => text.into(),
        Initializer::Unknown => "<default>".into(),
        Initializer::Code(_, text) if is_name(&text) => text.slice(usize::from(text.starts_with(b"\\"))..),
        Initializer::Code(_, text) => if text.starts_with(b"[") { "[...]" } else { "<expression>" }.into(),
    }
}
