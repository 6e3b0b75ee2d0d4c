//! PHP's checks of a class against what it inherits.

use std::cell::RefCell;
use std::ptr;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::table::refuse;
use super::variance::{Consulted, Subtyping, Unresolved, signature};
use super::{Constant, Method, Property};
use crate::{Class, ClassKind, Flags, Level, Literal, Location, Result, Str, Throw, diagnostic, text};

struct Verifier {
    class: Class,
    unresolved: Unresolved,
    /// A check needed a class that is not declared yet.
    gave_up: bool,
    deprecations: Vec<(Str, Location)>,
    consulted: Consulted,
}

/// A class has passed its checks, and does again in any request in which these names mean these classes.
struct Proof {
    consulted: Vec<(Literal, Class)>,
    /// Each message, with its file and line.
    deprecations: Vec<(Literal, Literal, u32)>,
}

thread_local! {
    static PROOFS: RefCell<FxHashMap<*const crate::ClassData, Rc<Proof>>> = RefCell::default();
}

/// Checks `class`. It gives `false` if it had to give up.
pub(super) fn verify(class: Class, unresolved: Unresolved) -> Result<bool> {
    let mut verifier =
        Verifier { class, unresolved, gave_up: false, deprecations: Vec::new(), consulted: Rc::default() };
    if let Some(proof) = PROOFS.with_borrow(|proofs| proofs.get(&ptr::from_ref(&*class)).cloned())
        && verifier.confirms(&proof)?
    {
        super::well_formed::warn_of_deprecations(class)?;
        for &(message, file, line) in &proof.deprecations {
            diagnostic::raise_at(Level::DEPRECATED, message.to_str(), Location { file: file.to_str(), line })?;
        }
        return Ok(true);
    }
    let inherited = class.parent.map_or(0, |parent| parent.interfaces.len());
    for &base in class.parent.iter().chain(&class.interfaces[inherited..]) {
        verifier.check_against(base)?;
    }
    for (key, required) in class.traits.iter().flat_map(|source| &source.methods) {
        if let Some(method) = class.methods.get(key).filter(|_| required.flags.contains(Flags::ABSTRACT)) {
            verifier.check_method(method, required)?;
        }
    }
    class
        .properties
        .values()
        .filter(|property| property.class() == class)
        .try_for_each(|property| verifier.check_setter(property))?;
    if verifier.gave_up {
        return Ok(false);
    }
    super::well_formed::check(class)?;
    if let Some(proof) = verifier.proof() {
        PROOFS.with_borrow_mut(|proofs| proofs.insert(ptr::from_ref(&*class), Rc::new(proof)));
    }
    for (message, location) in verifier.deprecations {
        diagnostic::raise_at(Level::DEPRECATED, message, location)?;
    }
    Ok(true)
}

fn is_narrower(child: Flags, parent: Flags) -> bool {
    (child & Flags::VISIBILITY).bits() > (parent & Flags::VISIBILITY).bits()
}

fn required_access(member: Str, parent: Flags, declarer: Class, noun: &str) -> Str {
    let leeway = if parent.contains(Flags::PUBLIC) { "" } else { " or weaker" };
    text!("Access level to {member} must be {} (as in {noun} {}){leeway}", parent.visibility(), declarer.name)
}

impl Verifier {
    fn refuse(&self, message: Str) -> Throw {
        refuse(self.class.decl, self.class.decl.line, message)
    }

    fn subtyping(&self) -> Subtyping {
        Subtyping {
            class: self.class,
            following: Vec::new(),
            unresolved: self.unresolved,
            missing: None,
            consulted: self.consulted.clone(),
        }
    }

    fn proof(&self) -> Option<Proof> {
        let consulted =
            self.consulted.take().into_iter().map(|(name, class)| Some((name, class?))).collect::<Option<_>>()?;
        let keep = |(message, at): &(Str, Location)| (Literal::intern(message), Literal::intern(&at.file), at.line);
        Some(Proof { consulted, deprecations: self.deprecations.iter().map(keep).collect() })
    }

    /// Loads the classes that the checks would, in their order.
    fn confirms(&self, proof: &Proof) -> Result<bool> {
        for &(name, class) in &proof.consulted {
            if super::table::waiting(&name).is_some() || self.subtyping().resolve(name)? != Some(class) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether a failed check is final, and not just short of a class that may come later.
    fn is_final(&mut self, subtyping: &Subtyping) -> bool {
        let is_open = subtyping.missing.is_some() && self.unresolved == Unresolved::GiveUp;
        self.gave_up |= is_open;
        !is_open
    }

    fn check_against(&mut self, base: Class) -> Result<()> {
        let class = self.class;
        for (name, old) in &base.properties {
            if let Some(new) = class.properties.get(name).filter(|_| !old.flags.contains(Flags::PRIVATE)) {
                self.check_property(new, old)?;
            }
        }
        for (name, old) in &base.constants {
            if let Some(new) = class.constants.get(name).filter(|_| !old.decl.flags.contains(Flags::PRIVATE)) {
                self.check_constant(new, old)?;
            }
        }
        for (key, old) in &base.methods {
            class.methods.get(key).map_or(Ok(()), |new| self.check_method(new, old))?;
        }
        Ok(())
    }

    fn check_property(&mut self, new: &Property, old: &Property) -> Result<()> {
        if ptr::eq(new, old) {
            return Ok(());
        }
        let differs = |flag| new.flags.contains(flag) != old.flags.contains(flag);
        let pick = |property: &Property, flag, yes, no| if property.flags.contains(flag) { yes } else { no };
        let is_read_only = old.flags.contains(Flags::VIRTUAL) && old.set.is_none();
        let is_write_only = old.flags.contains(Flags::VIRTUAL) && old.get.is_none();
        if old.flags.intersects(Flags::FINAL | Flags::PRIVATE_SET) {
            return Err(self.refuse(text!("Cannot override final property {old}")));
        } else if differs(Flags::STATIC) {
            let [was, is] = [old, new].map(|property| pick(property, Flags::STATIC, "static", "non static"));
            return Err(self.refuse(text!("Cannot redeclare {was} {old} as {is} {new}")));
        } else if differs(Flags::READONLY) && !old.flags.contains(Flags::VIRTUAL) {
            let [was, is] = [old, new].map(|property| pick(property, Flags::READONLY, "readonly", "non-readonly"));
            return Err(self.refuse(text!("Cannot redeclare {was} property {old} as {is} {new}")));
        } else if is_narrower(new.set_visibility(), old.set_visibility())
            && is_narrower(new.set_visibility(), old.flags)
            && !is_read_only
        {
            let (level, leeway) = pick(old, Flags::PROTECTED_SET, "protected(set)| or weaker", "omitted|")
                .split_once('|')
                .unwrap_or_default();
            return Err(self.refuse(text!(
                "Set access level of {new} must be {level} (as in class {}){leeway}",
                old.class().name
            )));
        } else if is_narrower(new.flags, old.flags) {
            return Err(self.refuse(required_access(text!("{new}"), old.flags, old.class(), "class")));
        }
        for (new, old) in [new.get.zip(old.get), new.set.zip(old.set)].into_iter().flatten() {
            if !ptr::eq(new, old) && old.flags.contains(Flags::FINAL) {
                return Err(self.refuse(text!(
                    "Cannot override final property hook {}::{}()",
                    old.class().name,
                    old.name
                )));
            } else if !ptr::eq(new, old) {
                self.check_signature(new, old)?;
            }
        }
        if let Some(value) = old.set.filter(|_| new.set.is_none()).and_then(|set| set.decl.parameters.first())
            && let mut subtyping = self.subtyping()
            && new.decl.ty.is_declared()
            && old.decl.ty.is_declared()
            && subtyping.is_subtype((old.decl.ty, old.class()), (new.decl.ty, new.class()))?
            && !subtyping.is_subtype((value.ty, old.class()), (new.decl.ty, new.class()))?
            && self.is_final(&subtyping)
        {
            let (kind, declarer) = (old.class().kind().keyword(), old.class().name);
            return Err(
                self.refuse(text!("Set type of {new} must be supertype of {} (as in {kind} {declarer})", value.ty))
            );
        }
        let (child, parent) = ((new.decl.ty, new.class()), (old.decl.ty, old.class()));
        let mut subtyping = self.subtyping();
        if !parent.0.is_declared() && child.0.is_declared() {
            let declarer = old.class().name;
            return Err(
                self.refuse(text!("Type of {new} must be omitted to match the parent definition in class {declarer}"))
            );
        }
        let fits = parent.0.is_declared() == child.0.is_declared()
            && (is_write_only || subtyping.is_subtype(child, parent)?)
            && (is_read_only || subtyping.is_subtype(parent, child)?);
        if !fits && self.is_final(&subtyping) {
            let relation = if is_read_only {
                "subtype of "
            } else if is_write_only {
                "supertype of "
            } else {
                ""
            };
            return Err(self.refuse(text!(
                "Type of {new} must be {relation}{} (as in class {})",
                parent.0,
                old.class().name
            )));
        }
        Ok(())
    }

    fn check_setter(&mut self, property: &Property) -> Result<()> {
        let Some(value) = property.decl.set.and_then(|set| set.parameters.first()) else { return Ok(()) };
        let mut subtyping = self.subtyping();
        if subtyping.is_subtype((property.decl.ty, self.class), (value.ty, self.class))? || !self.is_final(&subtyping) {
            return Ok(());
        }
        Err(self.refuse(text!(
            "Type of parameter ${} of hook {property}::set must be compatible with property type",
            value.name
        )))
    }

    fn check_constant(&mut self, new: &Constant, old: &Constant) -> Result<()> {
        let (name, class, declarer) = (old.decl.name, new.class().name, old.class().name);
        let mut subtyping = self.subtyping();
        let message = if ptr::eq(new, old) {
            return Ok(());
        } else if is_narrower(new.decl.flags, old.decl.flags) {
            required_access(text!("{class}::{name}"), old.decl.flags, old.class(), old.class().kind().keyword())
        } else if old.decl.flags.contains(Flags::FINAL) {
            text!("{class}::{name} cannot override final constant {declarer}::{name}")
        } else if !new.class().is_a(old.class()) {
            let (kind, heir) = (self.class.kind().title(), self.class.name);
            text!("{kind} {heir} inherits both {class}::{name} and {declarer}::{name}, which is ambiguous")
        } else if old.decl.ty.is_declared()
            && !(new.decl.ty.is_declared()
                && subtyping.is_subtype((new.decl.ty, new.class()), (old.decl.ty, old.class()))?)
            && self.is_final(&subtyping)
        {
            text!("Type of {class}::{name} must be compatible with {declarer}::{name} of type {}", old.decl.ty)
        } else {
            return Ok(());
        };
        Err(self.refuse(message))
    }

    fn check_method(&mut self, new: &Method, old: &Method) -> Result<()> {
        let is_constructor = old.name.eq_ignore_ascii_case(b"__construct");
        let is_from_trait = old.class().kind() == ClassKind::Trait;
        if ptr::eq(new.decl, old.decl) || old.flags.contains(Flags::PRIVATE) && !is_constructor && !is_from_trait {
            return Ok(());
        }
        let location = Location::of(new.decl.file, new.decl.line);
        let fail = |message| Err(diagnostic::fatal_at(Level::COMPILE_ERROR, message, location.clone()));
        let (overridden, class) = (text!("{}::{}()", old.class().name, new.name), new.class().name);
        if old.flags.contains(Flags::FINAL) {
            return fail(text!("Cannot override final method {overridden}"));
        } else if (new.flags ^ old.flags).contains(Flags::STATIC) {
            let (was, is) =
                if new.flags.contains(Flags::STATIC) { ("non static", "static") } else { ("static", "non static") };
            return fail(text!("Cannot make {was} method {overridden} {is} in class {class}"));
        } else if (new.flags - old.flags).contains(Flags::ABSTRACT) {
            return fail(text!("Cannot make non abstract method {overridden} abstract in class {class}"));
        }
        // Only an abstract constructor binds its overriders.
        let old =
            if is_constructor && !old.flags.contains(Flags::ABSTRACT) { old.prototype.unwrap_or(old) } else { old };
        if is_constructor && !old.flags.contains(Flags::ABSTRACT) {
            return Ok(());
        } else if is_narrower(new.flags, old.flags) && !is_from_trait {
            return fail(required_access(text!("{class}::{}()", new.name), old.flags, old.class(), "class"));
        }

        self.check_signature(new, old)
    }

    fn check_signature(&mut self, new: &Method, old: &Method) -> Result<()> {
        let location = Location::of(new.decl.file, new.decl.line);
        let is_from_trait = old.class().kind() == ClassKind::Trait;
        let (child, parent) = ((new, new.class()), (old, if is_from_trait { self.class } else { old.class() }));
        let mut subtyping = self.subtyping();
        let accepts_calls = subtyping.accepts_calls(child, parent)?;
        if accepts_calls && subtyping.returns_subtype(child, parent)? || !self.is_final(&subtyping) {
            return Ok(());
        }
        let (is, was) = (signature(child), signature(parent));
        let mut fail = |message| {
            self.deprecations
                .drain(..)
                .try_for_each(|(message, location)| diagnostic::raise_at(Level::DEPRECATED, message, location))?;
            Err(diagnostic::fatal_at(Level::COMPILE_ERROR, message, location.clone()))
        };
        if let Some(missing) = subtyping.missing {
            return fail(text!(
                "Could not check compatibility between {is} and {was}, because class {missing} is not available"
            ));
        } else if !accepts_calls || !old.flags.contains(Flags::TENTATIVE) {
            return fail(text!("Declaration of {is} must be compatible with {was}"));
        } else if new.decl.annotations.attribute("ReturnTypeWillChange").is_none() && !new.decl.is_builtin() {
            let message = text!(
                "Return type of {is} should either be compatible with {was}, or the #[\\ReturnTypeWillChange] attribute should be used to temporarily suppress the notice"
            );
            self.deprecations.push((message, location));
        }
        Ok(())
    }
}
