//! Builds a class's tables from its declaration and its ancestry. [`super::verify`] checks the result.

use std::cell::Cell;

use super::table::refuse;
use super::{ClassData, Constant, Magic, Method, Owner, Property, traits};
use crate::value::object;
use crate::{
    BuiltinClass, Class, ClassDecl, ClassKind, ConstantDecl, Flags, FunctionDecl, Literal, NameTable, PropertyDecl,
    RequestCell, Result, Slot, Str, classes, literal, lowercase, text,
};

/// The classes that a declaration names, as one request resolved them.
#[derive(Clone, PartialEq)]
pub(super) struct Ancestry {
    pub(super) parent: Option<Class>,
    pub(super) interfaces: Vec<Class>,
    pub(super) traits: Vec<Class>,
}

/// A method that the class has by its own declaration or from a trait.
#[derive(Clone, Copy)]
pub(super) struct OwnMethod {
    pub(super) decl: &'static FunctionDecl,
    pub(super) name: Literal,
    pub(super) flags: Flags,
}

/// What a class has before inheritance.
pub(super) struct Members {
    /// By lower-case name.
    pub(super) methods: NameTable<OwnMethod, Literal>,
    pub(super) properties: NameTable<&'static PropertyDecl, Literal>,
    pub(super) constants: NameTable<&'static ConstantDecl, Literal>,
}

pub(super) fn method_key(name: Literal) -> Literal {
    if name.iter().any(u8::is_ascii_uppercase) { Literal::intern(&lowercase(&name)) } else { name }
}

fn leak<T>(member: T) -> &'static T {
    Box::leak(Box::new(member))
}

pub(super) fn link(decl: &'static ClassDecl, ancestry: &Ancestry) -> Result<Class> {
    check_ancestry(decl, ancestry)?;
    let parent = ancestry.parent;
    let (implied_properties, implied_methods) = classes::enumeration::implied_members(decl);
    if let Some(implied) =
        implied_methods.iter().find(|it| decl.methods.iter().any(|own| own.name.eq_ignore_ascii_case(&it.name)))
    {
        return Err(refuse(
            decl,
            decl.line,
            text!("Cannot redeclare {}::{}()", decl.site.name, method_key(implied.name)),
        ));
    }
    let own_method =
        |decl: &&'static FunctionDecl| (method_key(decl.name), OwnMethod { decl, name: decl.name, flags: decl.flags });
    let mut members = Members {
        methods: decl.methods.iter().chain(implied_methods).map(own_method).collect(),
        properties: implied_properties
            .iter()
            .chain(decl.properties)
            .map(|property| (property.name, property))
            .collect(),
        constants: decl.constants.iter().map(|constant| (constant.name, constant)).collect(),
    };
    traits::import(decl, ancestry, &mut members)?;

    let interfaces = all_interfaces(decl, ancestry, &members);
    let (properties, slots) = link_properties(decl, &members, parent, &interfaces);
    let methods = link_methods(&members, parent, &interfaces);
    let native = decl.native.or(parent.and_then(|parent| parent.native));
    let has_hooks = properties.values().any(|property| property.owner.is_pending() && property.is_hooked());
    let layout = decl.layout.filter(|layout| {
        layout.extends(parent.and_then(|parent| parent.layout))
            && layout.slots.iter().eq(slots.iter().map(|property| &property.name))
    });

    let class = Class::from(leak(ClassData {
        name: decl.site.name,
        decl,
        parent,
        ancestors: parent.map(|parent| parent.ancestors.iter().copied().chain([parent]).collect()).unwrap_or_default(),
        constants: link_constants(&members, parent, &interfaces),
        is_throwable: interfaces.iter().any(|interface| std::ptr::eq(interface.decl, classes::Throwable::DECL)),
        interfaces,
        traits: ancestry.traits.clone(),
        magic: find_magic(&methods),
        layout,
        // An unforeseen subclass keeps its parent's fast paths unless it adds a hook. A redeclaration only widens access.
        shape: layout.or(parent.and_then(|parent| parent.shape).filter(|_| !has_hooks)),
        size: object::size(slots.len(), native),
        native,
        slots,
        properties,
        methods,
        template: RequestCell::new(),
        statics: RequestCell::new(),
        backing: Default::default(),
        known_methods: Default::default(),
        known_properties: Default::default(),
        known_names: Default::default(),
        known_by_name: Default::default(),
        known_statics: Default::default(),
        known_constants: Default::default(),
    }));
    let hooks = class.properties.values().flat_map(|property| [property.get, property.set]).flatten();
    let owners = (class.methods.values().copied().chain(hooks).map(|method| &method.owner))
        .chain(class.properties.values().map(|property| &property.owner))
        .chain(class.constants.values().map(|constant| &constant.owner));
    owners.for_each(|owner| _ = owner.0.get_or_init(|| class));
    Ok(class)
}

fn check_ancestry(decl: &ClassDecl, ancestry: &Ancestry) -> Result<()> {
    let name = decl.site.name;
    let fail = |message: Str| Err(refuse(decl, decl.line, message));
    if let Some(parent) = ancestry.parent {
        let is_readonly = decl.flags.contains(Flags::READONLY);
        if parent.kind() != ClassKind::Class {
            return fail(text!("Class {name} cannot extend {} {}", parent.kind().keyword(), parent.name));
        } else if parent.decl.flags.contains(Flags::FINAL) {
            return fail(text!("Class {name} cannot extend final class {}", parent.name));
        } else if is_readonly != parent.decl.flags.contains(Flags::READONLY) {
            let (child, other) = if is_readonly { ("Readonly", "non-readonly") } else { ("Non-readonly", "readonly") };
            return fail(text!("{child} class {name} cannot extend {other} class {}", parent.name));
        }
    }
    if let Some(other) = ancestry.traits.iter().find(|class| class.kind() != ClassKind::Trait) {
        return Err(crate::throw!(Error, "{name} cannot use {} - it is not a trait", other.name));
    }
    for (index, interface) in ancestry.interfaces.iter().enumerate() {
        if interface.kind() != ClassKind::Interface {
            return fail(text!("{name} cannot implement {} - it is not an interface", interface.name));
        } else if ancestry.interfaces[..index].contains(interface)
            || implied_by_enum(decl).any(|implied| implied == *interface)
        {
            let kind = decl.kind.title();
            return fail(text!("{kind} {name} cannot implement previously implemented interface {}", interface.name));
        }
    }
    Ok(())
}

fn implied_by_enum(decl: &ClassDecl) -> impl Iterator<Item = Class> {
    (decl.kind == ClassKind::Enum)
        .then(classes::UnitEnum::class)
        .into_iter()
        .chain(decl.backing.is_declared().then(classes::BackedEnum::class))
}

fn all_interfaces(decl: &ClassDecl, ancestry: &Ancestry, members: &Members) -> Vec<Class> {
    let mut direct = ancestry.interfaces.clone();
    let is_stringable_itself = std::ptr::eq(decl, classes::Stringable::DECL);
    if members.methods.contains_key(&literal!("__tostring")) && decl.kind != ClassKind::Trait && !is_stringable_itself {
        direct.insert(if decl.file.is_none() { 0 } else { direct.len() }, classes::Stringable::class());
    }
    direct.extend(implied_by_enum(decl));
    let mut all = ancestry.parent.map(|parent| parent.interfaces.clone()).unwrap_or_default();
    // Reflection shows PHP's order, in which a list is mostly inherited backwards.
    let inherited = |interface: &Class| interface.interfaces.iter().rev().copied().collect::<Vec<_>>();
    if decl.file.is_none() {
        all.reverse();
        all.splice(..0, direct.first().copied().filter(|first| *first == classes::Stringable::class()));
        all.extend(direct.iter().flat_map(|interface| [*interface].into_iter().chain(inherited(interface))));
    } else if direct.is_empty() {
        all.reverse();
    } else {
        all.extend(direct.iter().copied().chain(direct.iter().flat_map(inherited)));
    }
    (0..all.len()).filter(|&index| !all[..index].contains(&all[index])).map(|index| all[index]).collect()
}

fn link_properties(
    class: &ClassDecl,
    members: &Members,
    parent: Option<Class>,
    interfaces: &[Class],
) -> (NameTable<&'static Property, Literal>, Vec<&'static Property>) {
    let mut table = parent.map(|parent| parent.properties.clone()).unwrap_or_default();
    let mut slots = parent.map(|parent| parent.slots.clone()).unwrap_or_default();
    for (&name, &decl) in &members.properties {
        let hidden = table.get(&name).copied();
        let redeclared = hidden.filter(|old| !old.flags.contains(Flags::PRIVATE));
        let needs_slot = !decl.flags.intersects(Flags::STATIC | Flags::VIRTUAL) && class.kind != ClassKind::Interface;
        let slot = redeclared.and_then(|old| old.slot).or(needs_slot.then_some(slots.len()));
        let hook = |own: Option<&'static FunctionDecl>, inherited: Option<&'static Method>| match own {
            Some(decl) => Some(new_method(OwnMethod { decl, name: decl.name, flags: decl.flags }, None, false)),
            // A stored property satisfies an abstract hook by itself.
            None => inherited.filter(|hook| slot.is_none() || !hook.flags.contains(Flags::ABSTRACT)),
        };
        let property = leak(Property {
            decl,
            name,
            flags: if slot.is_some() { decl.flags - Flags::VIRTUAL } else { decl.flags },
            slot,
            get: hook(decl.get, redeclared.and_then(|old| old.get)),
            set: hook(decl.set, redeclared.and_then(|old| old.set)),
            prototype: redeclared.map(|old| old.prototype.unwrap_or(old)),
            hides_private: hidden.is_some_and(|old| old.flags.contains(Flags::PRIVATE) || old.hides_private),
            owner: Owner::default(),
            mangled_name: Default::default(),
            value: Slot::undefined(),
        });
        table.insert(name, property);
        match slot {
            Some(slot) if slot < slots.len() => slots[slot] = property,
            Some(_) => slots.push(property),
            None => {}
        }
    }
    for (&name, &property) in interfaces.iter().flat_map(|interface| &interface.properties) {
        table.entry(name).or_insert(property);
    }
    (table, slots)
}

fn new_method(own: OwnMethod, prototype: Option<&'static Method>, hides_private: bool) -> &'static Method {
    let OwnMethod { decl, name, flags } = own;
    leak(Method { decl, name, flags, prototype, hides_private, owner: Owner::default() })
}

fn link_methods(members: &Members, parent: Option<Class>, interfaces: &[Class]) -> NameTable<&'static Method, Literal> {
    let mut table = NameTable::default();
    for (&key, &own) in &members.methods {
        let hidden = parent.and_then(|parent| parent.methods.get(&key).copied());
        let overridden = (hidden.filter(|old| !old.flags.contains(Flags::PRIVATE)))
            .or_else(|| interfaces.iter().find_map(|interface| interface.methods.get(&key).copied()));
        let prototype = (overridden.map(|old| old.prototype.unwrap_or(old)))
            .filter(|old| *key != *"__construct" || old.flags.contains(Flags::ABSTRACT));
        let hides_private = hidden.is_some_and(|old| old.flags.contains(Flags::PRIVATE) || old.hides_private);
        table.insert(key, new_method(own, prototype, hides_private));
    }
    for (&key, &method) in parent.iter().chain(interfaces).flat_map(|class| &class.methods) {
        table.entry(key).or_insert(method);
    }
    table
}

fn link_constants(
    members: &Members,
    parent: Option<Class>,
    interfaces: &[Class],
) -> NameTable<&'static Constant, Literal> {
    let constant = |decl| {
        leak(Constant {
            decl,
            owner: Owner::default(),
            value: RequestCell::new(),
            is_evaluating: Cell::new(false),
            is_warning: Cell::new(false),
        })
    };
    let mut table: NameTable<_, _> = members.constants.iter().map(|(&name, &decl)| (name, constant(decl))).collect();
    for (&name, &inherited) in parent.iter().chain(interfaces).flat_map(|class| &class.constants) {
        if !inherited.decl.flags.contains(Flags::PRIVATE) {
            table.entry(name).or_insert(inherited);
        }
    }
    table
}

fn find_magic(methods: &NameTable<&'static Method, Literal>) -> Magic {
    let find = |key: Literal| methods.get(&key).copied();
    Magic {
        construct: find(literal!("__construct")),
        destruct: find(literal!("__destruct")),
        clone: find(literal!("__clone")),
        get: find(literal!("__get")),
        set: find(literal!("__set")),
        isset: find(literal!("__isset")),
        unset: find(literal!("__unset")),
        call: find(literal!("__call")),
        call_static: find(literal!("__callstatic")),
        invoke: find(literal!("__invoke")),
        to_string: find(literal!("__tostring")),
    }
}
