//! PHP's checks of a linked class as a whole.

use super::table::refuse;
use crate::{
    Annotations, BuiltinClass, Class, ClassKind, Flags, Level, Location, Result, Str, Throw, classes, diagnostic,
    literal, text,
};

const BARRED_FROM_ENUMS: [&str; 14] = [
    "__construct",
    "__destruct",
    "__clone",
    "__get",
    "__set",
    "__unset",
    "__isset",
    "__toString",
    "__debugInfo",
    "__serialize",
    "__unserialize",
    "__sleep",
    "__wakeup",
    "__set_state",
];

pub(super) fn check(class: Class) -> Result<()> {
    check_builtin_interfaces(class)?;
    warn_of_deprecations(class)?;
    check_completeness(class)?;
    if class.kind() == ClassKind::Enum {
        check_enum(class)?;
    }
    check_properties(class)?;
    if class.kind() != ClassKind::Trait {
        check_overrides(class)?;
    }
    Ok(())
}

fn fail(class: Class, message: Str) -> Throw {
    refuse(class.decl, class.decl.line, message)
}

fn check_enum(class: Class) -> Result<()> {
    let name = class.name;
    let message = if class.traits.iter().any(|source| !source.properties.is_empty()) {
        text!("Enum {name} cannot include properties")
    } else if let Some(method) = BARRED_FROM_ENUMS.iter().find(|&&method| class.method(&method.into()).is_some()) {
        text!("Enum {name} cannot include magic method {method}")
    } else if class.is::<classes::Serializable>() {
        text!("Enum {name} cannot implement the Serializable interface")
    } else {
        return Ok(());
    };
    Err(fail(class, message))
}

fn check_properties(class: Class) -> Result<()> {
    let mut imported = class.traits.iter().flat_map(|source| source.properties.values());
    if let Some(property) =
        imported.find(|it| class.decl.flags.contains(Flags::READONLY) && !it.flags.contains(Flags::READONLY))
    {
        return Err(fail(
            class,
            text!("Readonly class {} cannot use trait with a non-readonly property {property}", class.name),
        ));
    }
    match class.properties.values().find(|it| it.flags.contains(Flags::VIRTUAL) && it.decl.default.is_some()) {
        Some(property) => {
            Err(fail(class, text!("Cannot specify default value for virtual hooked property {property}")))
        }
        None => Ok(()),
    }
}

fn check_overrides(class: Class) -> Result<()> {
    let claims = |annotations: &Annotations| annotations.attribute("Override").is_some();
    let bases = || class.parent.iter().chain(&class.interfaces);
    let refuse = |member: Str, noun: &str, location| {
        let message = text!("{member} has #[\\Override] attribute, but no matching parent {noun} exists");
        Err(diagnostic::fatal_at(Level::COMPILE_ERROR, message, location))
    };
    let refuse_method = |method: &crate::Method| {
        refuse(text!("{}::{}()", class.name, method.name), "method", Location::of(method.decl.file, method.decl.line))
    };
    for (key, method) in class.methods.iter().filter(|(_, it)| it.class() == class && claims(it.decl.annotations)) {
        let is_required = |source: &Class| {
            source
                .methods
                .get(key)
                .is_some_and(|it| it.flags.contains(Flags::ABSTRACT) && !std::ptr::eq(it.decl, method.decl))
        };
        if method.prototype.is_none() && !class.traits.iter().any(is_required) {
            return refuse_method(method);
        }
    }
    for (name, property) in class.properties.iter().filter(|(_, it)| it.class() == class) {
        let inherited =
            || bases().filter_map(|base| base.properties.get(name)).filter(|it| !it.flags.contains(Flags::PRIVATE));
        if claims(property.decl.annotations) && inherited().next().is_none() {
            return refuse(text!("{property}"), "property", Location::of(class.decl.file, class.decl.line));
        }
        for (index, hook) in [property.get, property.set].into_iter().enumerate() {
            if let Some(hook) = hook.filter(|hook| hook.class() == class && claims(hook.decl.annotations))
                && !inherited().any(|old| old.slot.is_some() || [old.get, old.set][index].is_some())
            {
                return refuse_method(hook);
            }
        }
    }
    Ok(())
}

pub(super) fn warn_of_deprecations(class: Class) -> Result<()> {
    for source in &class.traits {
        source
            .decl
            .annotations
            .warn_if_deprecated(false, Some(*source), || text!("Trait {} used by {}", source.name, class.name))?;
    }
    let is_modern =
        [literal!("__serialize"), literal!("__unserialize")].iter().all(|key| class.methods.contains_key(key));
    if class.kind() == ClassKind::Interface
        || class.decl.flags.contains(Flags::ABSTRACT)
        || is_modern
        || !class.is::<classes::Serializable>()
    {
        return Ok(());
    }
    let message = text!(
        "{} implements the Serializable interface, which is deprecated. Implement __serialize() and __unserialize() instead (or in addition, if support for old PHP versions is necessary)",
        class.name
    );
    diagnostic::raise_at(Level::DEPRECATED, message, Location::of(class.decl.file, class.decl.line))
}

fn check_builtin_interfaces(class: Class) -> Result<()> {
    if class.interfaces.is_empty() || class.kind() == ClassKind::Interface {
        return Ok(());
    }
    let (kind, name) = (class.kind().title(), class.name);
    let (is_iterator, is_aggregate) = (class.is::<classes::Iterator>(), class.is::<classes::IteratorAggregate>());
    let is_abstract = class.decl.flags.contains(Flags::ABSTRACT);
    let message = if is_iterator && is_aggregate {
        text!("{kind} {name} cannot implement both Iterator and IteratorAggregate")
    } else if class.is::<classes::Traversable>() && !is_iterator && !is_aggregate && !is_abstract {
        let message =
            text!("{kind} {name} must implement interface Traversable as part of either Iterator or IteratorAggregate");
        return Err(diagnostic::fatal_at(Level::CORE_ERROR, message, Location { file: "Unknown".into(), line: 0 }));
    } else if class.is::<classes::Throwable>() && !class.is::<classes::Exception>() && !class.is::<classes::Error>() {
        let advice = if class.kind() == ClassKind::Enum { "" } else { ", extend Exception or Error instead" };
        text!("{kind} {name} cannot implement interface Throwable{advice}")
    } else if let Some(interface) = [classes::BackedEnum::class(), classes::UnitEnum::class()]
        .into_iter()
        .find(|&interface| class.is_a(interface) && class.kind() != ClassKind::Enum)
    {
        text!("Non-enum class {name} cannot implement interface {}", interface.name)
    } else if class.is::<classes::BackedEnum>() && !class.decl.backing.is_declared() {
        text!("Non-backed enum {name} cannot implement interface BackedEnum")
    } else {
        return Ok(());
    };
    Err(fail(class, message))
}

fn check_completeness(class: Class) -> Result<()> {
    if matches!(class.kind(), ClassKind::Interface | ClassKind::Trait) || class.decl.flags.contains(Flags::ABSTRACT) {
        return Ok(());
    }
    let hooks = class.properties.values().flat_map(|property| [property.get, property.set]).flatten();
    let missing: Vec<_> = (class.methods.values().copied().chain(hooks))
        .filter(|method| method.flags.contains(Flags::ABSTRACT))
        .map(|method| format!("{}::{}", method.class().name, method.name))
        .collect();
    let (count, plural) = (missing.len(), if missing.len() == 1 { "" } else { "s" });
    let list = missing[..count.min(3)].join(", ") + if count > 3 { ", ..." } else { "" };
    let (kind, name) = (class.kind().title(), class.name);
    match count {
        0 => Ok(()),
        _ if class.kind() == ClassKind::Enum || class.decl.flags.contains(Flags::ANONYMOUS) => {
            Err(fail(class, text!("{kind} {name} must implement {count} abstract method{plural} ({list})")))
        }
        _ => Err(fail(
            class,
            text!(
                "{kind} {name} contains {count} abstract method{plural} and must therefore be declared abstract or implement the remaining method{plural} ({list})"
            ),
        )),
    }
}
