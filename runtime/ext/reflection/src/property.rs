//! `ReflectionProperty`.

use php2rs::{
    Array, Class, Flags, Given, Instance, Key, Literal, Lookup, Method, Object, OrFalse, Property, Result, Slot, Str,
    Typing, Value, diagnose, literal, php_class, throw, ty, type_error,
};

use crate::attribute::{Annotated, Target};
use crate::class::{self, Reflected};
use crate::function::Function;
use crate::reflector::{Held, Subject, class_of, keyed, modifiers, refuse};
use crate::{describe, lazy, types};

php2rs::export! {
    classes: [ReflectionProperty, PropertyHookType],
}

fn belongs(property: &Property, class: Class) -> bool {
    !property.flags.contains(Flags::PRIVATE) || property.class() == class
}

pub(crate) fn find(class: Class, name: &Str) -> Option<&'static Property> {
    class.properties.get(name).copied().filter(|property| belongs(property, class))
}

/// The class's own properties come first, and then each ancestor's.
pub(crate) fn all(class: Class) -> Vec<&'static Property> {
    let mut listed: Vec<_> = class.properties.values().copied().filter(|property| belongs(property, class)).collect();
    listed.sort_by_key(|property| {
        let owner = property.class();
        let position = owner.decl.properties.iter().position(|decl| std::ptr::eq(decl, property.decl));
        (class.lineage().position(|ancestor| ancestor == owner).unwrap_or(usize::MAX), position.unwrap_or(usize::MAX))
    });
    listed
}

pub(crate) fn has_default(property: &Property) -> bool {
    let is_implied = !property.decl.ty.is_declared() && !property.flags.intersects(Flags::PROMOTED | Flags::VIRTUAL);
    property.decl.default.is_some() || is_implied
}

fn initialised(slot: &Slot) -> Option<Value> {
    let is_undef =
        slot.raw().as_reference().map_or(slot.is_undef(), |reference| reference.edit(|value| value.is_undef()));
    (!is_undef).then(|| slot.get())
}

pub(crate) fn static_value(property: &'static Property) -> Result<Option<Value>> {
    property.static_slot().map(initialised)
}

/// A declared or a dynamic property.
#[derive(Clone)]
pub(crate) struct Member {
    pub(crate) name: Str,
    pub(crate) declared: Option<&'static Property>,
    pub(crate) via: Class,
}

impl Subject for Member {
    fn labels(&self) -> [Option<Str>; 2] {
        [Some(self.name.clone()), Some(self.class().name.to_str())]
    }
}

impl Member {
    pub(crate) fn declared(property: &'static Property, via: Class) -> Self {
        Self { name: property.name.to_str(), declared: Some(property), via }
    }

    pub(crate) fn find(owner: &Reflected, name: &Str) -> Result<Self> {
        match find(owner.class, name) {
            None if !owner.has_dynamic(name) => Err(refuse!("Property {}::${name} does not exist", owner.class.name)),
            declared => Ok(Self { name: name.clone(), declared, via: owner.class }),
        }
    }

    fn class(&self) -> Class {
        self.declared.map_or(self.via, Property::class)
    }

    pub(crate) fn flags(&self) -> Flags {
        self.declared.map_or(Flags::PUBLIC, |property| property.flags)
    }

    fn as_static(&self) -> Option<&'static Property> {
        self.declared.filter(|property| property.flags.contains(Flags::STATIC))
    }

    fn check<'a>(&self, object: Option<&'a Object>) -> Result<&'a Object> {
        match object {
            Some(object) if object.class().is_a(self.class()) => Ok(object),
            Some(_) => Err(refuse!("Given object is not an instance of the class this property was declared in")),
            None => Err(type_error!(1, "must be provided for instance properties")),
        }
    }

    /// The declaration that applies in `object`, which may override this one.
    pub(crate) fn effective(&self, object: &Object) -> Option<&'static Property> {
        match object.class().lookup_property(&self.name, Some(self.via)) {
            Lookup::Declared(property) => Some(property),
            Lookup::Dynamic => find(object.class(), &self.name).filter(|found| found.flags.contains(Flags::STATIC)),
            Lookup::Hidden(_) => None,
        }
    }

    /// The property and its slot, if hooks stand in front of it.
    fn behind_hooks<'a>(&self, object: &'a Object, method: &str, verb: &str) -> Result<Option<(&Property, &'a Slot)>> {
        if self.effective(object).or(self.declared).is_some_and(|property| property.flags.contains(Flags::STATIC)) {
            return Err(refuse!("May not use {method} on static properties"));
        }
        let Some(property) = self.effective(self.check(Some(object))?).filter(|found| found.is_hooked()) else {
            return Ok(None);
        };
        let is_virtual = || throw!(Error, "Must not {verb} virtual property {}::${}", object.class().name, self.name);
        Ok(Some((property, &object.slots()[property.slot.ok_or_else(is_virtual)?])))
    }

    pub(crate) fn hooks(&self) -> impl Iterator<Item = (Literal, &'static Method)> + use<> {
        let hooks = self.declared.map(|property| [(literal!("get"), property.get), (literal!("set"), property.set)]);
        hooks.into_iter().flatten().filter_map(|(name, hook)| Some((name, hook?)))
    }

    fn hook(&self, kind: &Object) -> Option<&'static Method> {
        self.hooks().find(|(name, _)| kind.slots()[1].get().as_str() == Some(name)).map(|(_, hook)| hook)
    }
}

fn has(this: &Object, flag: Flags) -> Result<bool> {
    Ok(Member::of(this)?.flags().contains(flag))
}

fn reflect_hook(hook: &'static Method) -> Result<Object> {
    Function::method(hook, hook.class()).reflect()
}

struct PropertyHookType;

#[php_class(enum)]
impl PropertyHookType {
    case!(Get = "get");
    case!(Set = "set");
}

pub(crate) struct ReflectionProperty;

#[php_class(implements = "Reflector", native = Held::<Member>, not_serializable)]
impl ReflectionProperty {
    const IS_STATIC: i64 = 16;
    const IS_READONLY: i64 = 128;
    const IS_PUBLIC: i64 = 1;
    const IS_PROTECTED: i64 = 2;
    const IS_PRIVATE: i64 = 4;
    const IS_ABSTRACT: i64 = 64;
    const IS_PROTECTED_SET: i64 = 2048;
    const IS_PRIVATE_SET: i64 = 4096;
    const IS_VIRTUAL: i64 = 512;
    const IS_FINAL: i64 = 32;
    property!(public name: "string");
    property!(public class: "string");

    #[php(private)]
    fn __clone(_this: &Object) {}

    fn __construct(this: &Object, #[ty("object|string")] class: &Value, property: &Str) -> Result<()> {
        let owner = Reflected { class: class_of(class)?, object: class.as_object().cloned() };
        Member::find(&owner, property).map(|member| member.store(this))
    }

    fn __to_string(this: &Object) -> Result<Str> {
        describe::render(|out| out.property(&Member::of(this)?))
    }

    #[php(tentative)]
    fn get_name(this: &Object) -> Result<Str> {
        Ok(Member::of(this)?.name)
    }

    fn get_mangled_name(this: &Object) -> Result<Str> {
        Member::of(this).map(|member| member.declared.map_or(member.name, Property::mangled_name))
    }

    #[php(tentative)]
    fn get_value(this: &Object, #[default(null)] object: Option<&Object>) -> Result<Value> {
        let member = Member::of(this)?;
        match member.as_static() {
            Some(property) => static_value(property)?.ok_or_else(|| {
                throw!(Error, "Typed static property {property} must not be accessed before initialization")
            }),
            None => member.check(object)?.get(&member.name, Some(member.via)),
        }
    }

    #[php(tentative)]
    fn set_value(this: &Object, objectOrValue: &Value, value: Given<&Value>) -> Result<()> {
        let member = Member::of(this)?;
        let Some(property) = member.as_static() else {
            let value = value.0.ok_or_else(|| {
                throw!(ArgumentCountError, "ReflectionProperty::setValue() expects exactly 2 arguments, 1 given")
            })?;
            let object = (objectOrValue.as_object())
                .ok_or_else(|| type_error!(1, "must be of type object, {} given", objectOrValue.given_name()))?;
            return object.set(&member.name, value.clone(), Some(member.class())).map(drop);
        };
        if value.0.is_none() {
            diagnose!(DEPRECATED, "Calling ReflectionProperty::setValue() with a single argument is deprecated")?;
        } else if !objectOrValue.is_null() && objectOrValue.as_object().is_none() {
            diagnose!(
                DEPRECATED,
                "Calling ReflectionProperty::setValue() with a 1st argument which is not null or an object is deprecated"
            )?;
        }
        let value = property.coerce(value.0.unwrap_or(objectOrValue).clone(), Typing::Weak)?;
        property.static_slot()?.assign(value).map(drop)
    }

    fn get_raw_value(this: &Object, object: &Object) -> Result<Value> {
        let member = Member::of(this)?;
        match member.behind_hooks(object, "getRawValue", "read from")? {
            Some((property, slot)) => initialised(slot)
                .ok_or_else(|| throw!(Error, "Typed property {property} must not be accessed before initialization")),
            None => object.get(&member.name, Some(member.via)),
        }
    }

    fn set_raw_value(this: &Object, object: &Object, value: &Value) -> Result<()> {
        let member = Member::of(this)?;
        match member.behind_hooks(object, "setRawValue", "write to")? {
            Some((property, slot)) => slot.assign(property.coerce(value.clone(), Typing::Weak)?).map(drop),
            None => object.set(&member.name, value.clone(), Some(member.class())).map(drop),
        }
    }

    #[php(firm)]
    fn set_raw_value_without_lazy_initialization(this: &Object, object: &Object, value: &Value) -> Result<()> {
        lazy::settle(&Member::of(this)?, "setRawValueWithoutLazyInitialization", object, Some(value.clone()))
    }

    #[php(firm)]
    fn skip_lazy_initialization(this: &Object, object: &Object) -> Result<()> {
        lazy::settle(&Member::of(this)?, "skipLazyInitialization", object, None)
    }

    #[php(firm)]
    fn is_lazy(this: &Object, object: &Object) -> Result<bool> {
        let (member, object) =
            (Member::of(this)?, lazy::check_instance(Member::of(this)?.via, object)?.behind_proxies());
        Ok(member.effective(&object).and_then(|property| property.slot).is_some_and(|slot| object.is_lazy_slot(slot)))
    }

    #[php(tentative)]
    fn is_initialized(this: &Object, #[default(null)] object: Option<&Object>) -> Result<bool> {
        let member = Member::of(this)?;
        if let Some(property) = member.as_static() {
            return Ok(static_value(property)?.is_some());
        }
        let object = member.check(object)?;
        Ok(match member.effective(object) {
            Some(property) => property.slot.is_none_or(|slot| !object.slots()[slot].is_undef()),
            None => object.dynamic_properties().is_some_and(|dynamic| dynamic.get(Key::Str(&member.name)).is_some()),
        })
    }

    #[php(tentative)]
    fn is_public(this: &Object) -> Result<bool> {
        has(this, Flags::PUBLIC)
    }

    #[php(tentative)]
    fn is_private(this: &Object) -> Result<bool> {
        has(this, Flags::PRIVATE)
    }

    #[php(tentative)]
    fn is_protected(this: &Object) -> Result<bool> {
        has(this, Flags::PROTECTED)
    }

    fn is_private_set(this: &Object) -> Result<bool> {
        has(this, Flags::PRIVATE_SET)
    }

    fn is_protected_set(this: &Object) -> Result<bool> {
        has(this, Flags::PROTECTED_SET)
    }

    #[php(tentative)]
    fn is_static(this: &Object) -> Result<bool> {
        has(this, Flags::STATIC)
    }

    fn is_read_only(this: &Object) -> Result<bool> {
        has(this, Flags::READONLY)
    }

    #[php(tentative)]
    fn is_default(this: &Object) -> Result<bool> {
        Ok(Member::of(this)?.declared.is_some())
    }

    fn is_dynamic(this: &Object) -> Result<bool> {
        Ok(Member::of(this)?.declared.is_none())
    }

    fn is_abstract(this: &Object) -> Result<bool> {
        has(this, Flags::ABSTRACT)
    }

    fn is_virtual(this: &Object) -> Result<bool> {
        has(this, Flags::VIRTUAL)
    }

    fn is_promoted(this: &Object) -> Result<bool> {
        has(this, Flags::PROMOTED)
    }

    #[php(tentative)]
    fn get_modifiers(this: &Object) -> Result<i64> {
        Ok(modifiers(Member::of(this)?.flags()))
    }

    #[php(tentative, returns = "ReflectionClass")]
    fn get_declaring_class(this: &Object) -> Result<Object> {
        class::reflect(Member::of(this)?.class())
    }

    #[php(tentative)]
    fn get_doc_comment(this: &Object) -> Result<OrFalse<Literal>> {
        Ok(OrFalse(Member::of(this)?.declared.and_then(|property| property.decl.annotations.doc_comment)))
    }

    #[php(tentative, since = "8.5", deprecated = "as it has no effect since PHP 8.1")]
    fn set_accessible(_this: &Object, _accessible: bool) {}

    #[php(tentative, returns = "?ReflectionType")]
    fn get_type(this: &Object) -> Result<Option<Object>> {
        Member::of(this)?.declared.map_or(Ok(None), |property| types::reflect(property.decl.ty))
    }

    #[php(returns = "?ReflectionType")]
    fn get_settable_type(this: &Object) -> Result<Option<Object>> {
        let Some(property) = Member::of(this)?.declared else { return Ok(None) };
        types::reflect(match property.set.and_then(|hook| hook.decl.parameters.first()) {
            Some(parameter) => parameter.ty,
            None if property.flags.contains(Flags::VIRTUAL) => ty!(NEVER),
            None => property.decl.ty,
        })
    }

    #[php(tentative)]
    fn has_type(this: &Object) -> Result<bool> {
        Ok(Member::of(this)?.declared.is_some_and(|property| property.decl.ty.is_declared()))
    }

    fn has_default_value(this: &Object) -> Result<bool> {
        Ok(Member::of(this)?.declared.is_some_and(has_default))
    }

    #[php(tentative)]
    fn get_default_value(this: &Object) -> Result<Value> {
        let Some(property) = Member::of(this)?.declared.filter(|property| has_default(property)) else {
            diagnose!(
                DEPRECATED,
                "ReflectionProperty::getDefaultValue() for a property without a default value is deprecated, use \
                 ReflectionProperty::hasDefaultValue() to check if the default value exists"
            )?;
            return Ok(Value::NULL);
        };
        property.initial_value()
    }

    fn get_attributes(this: &Object, #[default(null)] name: Option<&Str>, #[default(0)] flags: i64) -> Result<Array> {
        Member::of(this)?.declared.map_or(Ok(Array::new()), |property| {
            Annotated::member(property.decl.annotations, Target::Property, property.class()).list(name, flags)
        })
    }

    fn has_hooks(this: &Object) -> Result<bool> {
        Ok(Member::of(this)?.hooks().next().is_some())
    }

    fn get_hooks(this: &Object) -> Result<Array> {
        keyed(Member::of(this)?.hooks().map(|(name, hook)| (name, reflect_hook(hook))))
    }

    fn has_hook(this: &Object, r#type: Instance<'_, PropertyHookType>) -> Result<bool> {
        Ok(Member::of(this)?.hook(&r#type).is_some())
    }

    #[php(returns = "?ReflectionMethod")]
    fn get_hook(this: &Object, r#type: Instance<'_, PropertyHookType>) -> Result<Option<Object>> {
        Member::of(this)?.hook(&r#type).map(reflect_hook).transpose()
    }

    fn is_final(this: &Object) -> Result<bool> {
        has(this, Flags::FINAL)
    }
}
