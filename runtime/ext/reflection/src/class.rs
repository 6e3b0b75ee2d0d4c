//! `ReflectionClass` and `ReflectionObject`.

use php2rs::classes::{Closure, Traversable};
use php2rs::{
    Array, BuiltinClass, Callee, Class, ClassKind, Flags, Given, Here, Key, LazyKind, Literal, NamedRest, Object,
    OrFalse, Property, Result, Str, Tracer, TraitRule, Typing, Value, diagnose, literal, php_class, text, throw,
};

use crate::attribute::{Annotated, Target};
use crate::constant::{self, ReflectionClassConstant};
use crate::enumeration::ReflectionEnum;
use crate::extension::Loaded;
use crate::function::Function;
use crate::property::{self, Member, ReflectionProperty};
use crate::reflector::{
    Held, Subject, doc_comment, keyed, line_in, load, passes, refuse, refuse_with_code, split_member, split_name,
};
use crate::{describe, lazy};

php2rs::export! {
    classes: [ReflectionClass, ReflectionObject],
}

#[derive(Clone)]
pub(crate) struct Reflected {
    pub(crate) class: Class,
    pub(crate) object: Option<Object>,
}

impl Subject for Reflected {
    fn labels(&self) -> [Option<Str>; 2] {
        [Some(self.class.name.to_str()), None]
    }

    fn trace(&self, tracer: &mut Tracer) {
        self.object.iter().for_each(|object| tracer.visit(object.into()));
    }
}

impl Reflected {
    pub(crate) fn dynamic_properties(&self) -> Array {
        self.object.as_ref().and_then(|object| object.behind_proxies().dynamic_properties()).unwrap_or_default()
    }

    pub(crate) fn has_dynamic(&self, name: &Str) -> bool {
        self.dynamic_properties().get(Key::Str(name)).is_some()
    }

    pub(crate) fn methods(&self) -> Result<Vec<Function>> {
        let mut methods: Vec<_> =
            self.class.methods.values().map(|method| Function::method(method, self.class)).collect();
        if self.class == Closure::class() {
            methods.push(Function::find_method(self.class, self.object.as_ref(), &literal!("__invoke"))?);
        }
        Ok(methods)
    }
}

pub(crate) fn reflect(class: Class) -> Result<Object> {
    let reflected = Reflected { class, object: None };
    if class.kind() == ClassKind::Enum {
        reflected.wrap::<ReflectionEnum>()
    } else {
        reflected.wrap::<ReflectionClass>()
    }
}

pub(crate) fn class(this: &Object) -> Result<Class> {
    Ok(Reflected::of(this)?.class)
}

/// The class that a reflector holds or a string names.
fn named_or_reflected(value: &Value, noun: &str) -> Result<Class> {
    value.as_object().map_or_else(|| load(&value.to_str()?, noun, 0), class)
}

pub(crate) fn is_abstract(class: Class) -> bool {
    class.decl.flags.contains(Flags::ABSTRACT)
        || class.methods.values().any(|method| method.flags.contains(Flags::ABSTRACT))
}

fn is_concrete(class: Class) -> bool {
    class.kind() == ClassKind::Class && !class.decl.flags.contains(Flags::ABSTRACT)
}

fn static_property(class: Class, name: &Str) -> Option<&'static Property> {
    property::find(class, name).filter(|property| property.flags.contains(Flags::STATIC))
}

fn by_name(classes: &[Class]) -> Result<Array> {
    keyed(classes.iter().map(|class| (class.name, reflect(*class))))
}

pub(crate) struct ReflectionClass;

#[php_class(implements = "Reflector", native = Held::<Reflected>, not_serializable, tentative)]
impl ReflectionClass {
    const IS_IMPLICIT_ABSTRACT: i64 = 16;
    const IS_EXPLICIT_ABSTRACT: i64 = 64;
    const IS_FINAL: i64 = 32;
    const IS_READONLY: i64 = 65536;
    pub(crate) const SKIP_INITIALIZATION_ON_SERIALIZE: i64 = 8;
    pub(crate) const SKIP_DESTRUCTOR: i64 = 16;
    property!(public name: "string");

    #[php(private, firm)]
    fn __clone(_this: &Object) {}

    pub(crate) fn __construct(this: &Object, #[ty("object|string")] objectOrClass: &Value) -> Result<()> {
        let class = objectOrClass.as_object().map(Object::class);
        Reflected { class: class.map_or_else(|| load(&objectOrClass.to_str()?, "Class", -1), Ok)?, object: None }
            .store(this);
        Ok(())
    }

    #[php(firm)]
    fn __to_string(this: &Object) -> Result<Str> {
        describe::render(|out| out.class(&Reflected::of(this)?))
    }

    fn get_name(this: &Object) -> Result<Literal> {
        Ok(class(this)?.name)
    }

    fn is_internal(this: &Object) -> Result<bool> {
        Ok(class(this)?.is_builtin())
    }

    fn is_user_defined(this: &Object) -> Result<bool> {
        Ok(!class(this)?.is_builtin())
    }

    fn is_anonymous(this: &Object) -> Result<bool> {
        Ok(class(this)?.decl.flags.contains(Flags::ANONYMOUS))
    }

    fn is_instantiable(this: &Object) -> Result<bool> {
        let class = class(this)?;
        Ok(is_concrete(class) && class.magic.construct.is_none_or(|method| method.flags.contains(Flags::PUBLIC)))
    }

    fn is_cloneable(this: &Object) -> Result<bool> {
        let class = class(this)?;
        match class.magic.clone {
            _ if !is_concrete(class) => Ok(false),
            Some(method) => Ok(method.flags.contains(Flags::PUBLIC)),
            None if class.decl.refuses_new.is_some() => Ok(class == Closure::class()),
            None if class.lineage().all(|class| class.decl.native.is_none()) => Ok(true),
            None => {
                let blank = || class.instantiate(Here).inspect(Object::skip_destructor);
                let (original, copy) = (blank()?, blank()?);
                let copied = original.any_native().and_then(|native| native.copy_to(&copy));
                Ok(copied.map(|outcome| outcome.map_err(|throw| throw.take())).is_some())
            }
        }
    }

    fn get_file_name(this: &Object) -> Result<OrFalse<Literal>> {
        Ok(OrFalse(class(this)?.decl.file.map(|file| file.path())))
    }

    fn get_start_line(this: &Object) -> Result<OrFalse<i64>> {
        class(this).map(|class| line_in(class.decl.file, class.decl.line))
    }

    fn get_end_line(this: &Object) -> Result<OrFalse<i64>> {
        class(this).map(|class| line_in(class.decl.file, class.decl.end_line))
    }

    fn get_doc_comment(this: &Object) -> Result<OrFalse<Literal>> {
        Ok(doc_comment(class(this)?.decl.annotations))
    }

    #[php(returns = "?ReflectionMethod")]
    fn get_constructor(this: &Object) -> Result<Option<Object>> {
        let class = class(this)?;
        class.magic.construct.map(|method| Function::method(method, class).reflect()).transpose()
    }

    fn has_method(this: &Object, name: &Str) -> Result<bool> {
        let class = class(this)?;
        Ok(class.method(name).is_some() || class == Closure::class() && name.eq_ignore_ascii_case(b"__invoke"))
    }

    #[php(returns = "ReflectionMethod")]
    fn get_method(this: &Object, name: &Str) -> Result<Object> {
        let Reflected { class, object } = Reflected::of(this)?;
        Function::find_method(class, object.as_ref(), name)?.reflect()
    }

    fn get_methods(this: &Object, #[default(null)] filter: Option<i64>) -> Result<Array> {
        let is_listed = |method: &Function| {
            passes(filter, method.flags()) && (!method.flags().contains(Flags::PRIVATE) || method.scope() == method.via)
        };
        Reflected::of(this)?.methods()?.into_iter().filter(is_listed).map(Function::reflect).collect()
    }

    fn has_property(this: &Object, name: &Str) -> Result<bool> {
        Reflected::of(this)
            .map(|reflected| property::find(reflected.class, name).is_some() || reflected.has_dynamic(name))
    }

    #[php(returns = "ReflectionProperty")]
    fn get_property(this: &Object, name: &Str) -> Result<Object> {
        let reflected = Reflected::of(this)?;
        let member = match split_member(name).filter(|_| !reflected.has_dynamic(name)) {
            None => Member::find(&reflected, name)?,
            Some((base, name)) => match load(&base, "Class", -1)? {
                class if reflected.class.is_a(class) => Member::find(&Reflected { class, object: None }, &name)?,
                other => {
                    let (other, own) = (other.name, reflected.class.name);
                    let message =
                        text!("Fully qualified property name {other}::${name} does not specify a base class of {own}");
                    return Err(refuse_with_code(message, -1));
                }
            },
        };
        member.wrap::<ReflectionProperty>()
    }

    fn get_properties(this: &Object, #[default(null)] filter: Option<i64>) -> Result<Array> {
        let reflected = Reflected::of(this)?;
        let (via, dynamic) = (reflected.class, reflected.dynamic_properties());
        (property::all(via).into_iter().map(|property| Member::declared(property, via)))
            .chain(dynamic.keys().map(|key| Member { name: key.to_str(), declared: None, via }))
            .filter(|member| passes(filter, member.flags()))
            .map(Member::wrap::<ReflectionProperty>)
            .collect()
    }

    fn has_constant(this: &Object, name: &Str) -> Result<bool> {
        Ok(class(this)?.constants.contains_key(name))
    }

    fn get_constants(this: &Object, #[default(null)] filter: Option<i64>) -> Result<Array> {
        let class = class(this)?;
        let listed = class.constants.values().filter(|constant| passes(filter, constant.decl.flags));
        keyed(listed.map(|constant| (constant.decl.name, constant.value())))
    }

    fn get_reflection_constants(this: &Object, #[default(null)] filter: Option<i64>) -> Result<Array> {
        let class = class(this)?;
        let listed = class.constants.values().filter(|constant| passes(filter, constant.decl.flags));
        listed.map(|constant| constant.wrap::<ReflectionClassConstant>()).collect()
    }

    fn get_constant(this: &Object, name: &Str) -> Result<Value> {
        let class = class(this)?;
        constant::evaluate_all(class)?;
        let Some(constant) = class.constants.get(name) else {
            diagnose!(
                DEPRECATED,
                "ReflectionClass::getConstant() for a non-existent constant is deprecated, use \
                 ReflectionClass::hasConstant() to check if the constant exists"
            )?;
            return Ok(Value::FALSE);
        };
        constant.value()
    }

    #[php(returns = "ReflectionClassConstant|false")]
    fn get_reflection_constant(this: &Object, name: &Str) -> Result<OrFalse<Object>> {
        class(this)?
            .constants
            .get(name)
            .map(|constant| constant.wrap::<ReflectionClassConstant>())
            .transpose()
            .map(OrFalse)
    }

    fn get_interfaces(this: &Object) -> Result<Array> {
        by_name(&class(this)?.interfaces)
    }

    fn get_interface_names(this: &Object) -> Result<Array> {
        Ok(class(this)?.interfaces.iter().map(|interface| interface.name).collect())
    }

    fn is_interface(this: &Object) -> Result<bool> {
        Ok(class(this)?.kind() == ClassKind::Interface)
    }

    fn get_traits(this: &Object) -> Result<Array> {
        by_name(&class(this)?.traits)
    }

    fn get_trait_names(this: &Object) -> Result<Array> {
        Ok(class(this)?.decl.traits.iter().map(|site| site.name).collect())
    }

    fn get_trait_aliases(this: &Object) -> Result<Array> {
        let class = class(this)?;
        keyed(class.decl.trait_rules.iter().filter_map(|rule| {
            let TraitRule::Alias { from, method, alias: Some(alias), .. } = rule else { return None };
            let providing = || class.traits.iter().find(|used| used.method(method).is_some()).map(|used| used.name);
            Some((*alias, Ok(text!("{}::{method}", from.map(|site| site.name).or_else(providing)?))))
        }))
    }

    fn is_trait(this: &Object) -> Result<bool> {
        Ok(class(this)?.kind() == ClassKind::Trait)
    }

    #[php(firm)]
    fn is_enum(this: &Object) -> Result<bool> {
        Ok(class(this)?.kind() == ClassKind::Enum)
    }

    fn is_abstract(this: &Object) -> Result<bool> {
        class(this).map(is_abstract)
    }

    fn is_final(this: &Object) -> Result<bool> {
        class(this).map(|class| {
            class.decl.flags.contains(Flags::FINAL) || class.kind() == ClassKind::Enum && !class.is_builtin()
        })
    }

    #[php(firm)]
    fn is_read_only(this: &Object) -> Result<bool> {
        Ok(class(this)?.decl.flags.contains(Flags::READONLY))
    }

    fn get_modifiers(this: &Object) -> Result<i64> {
        Ok((i64::from(class(this)?.decl.flags.contains(Flags::ABSTRACT)) * Self::IS_EXPLICIT_ABSTRACT)
            | (i64::from(Self::is_final(this)?) * Self::IS_FINAL)
            | (i64::from(Self::is_read_only(this)?) * Self::IS_READONLY))
    }

    fn is_instance(this: &Object, object: &Object) -> Result<bool> {
        Ok(object.class().is_a(class(this)?))
    }

    fn new_instance(this: &Object, args: NamedRest<'_>) -> Result<Object> {
        let class = class(this)?;
        let object = class.instantiate(Here)?;
        let outcome = match (class.decl.refuses_new, class.magic.construct) {
            (Some(message), _) => Err(throw!(Error, "{message}")),
            (_, Some(method)) if method.flags.contains(Flags::PUBLIC) => Callee::bound(method, &object).apply(args),
            (_, Some(_)) => Err(refuse!("Access to non-public constructor of class {}", class.name)),
            _ if args.is_empty() => Ok(Value::NULL),
            _ => Err(refuse!(
                "Class {} does not have a constructor, so you cannot pass any constructor arguments",
                class.name
            )),
        };
        object.constructed(outcome)
    }

    fn new_instance_without_constructor(this: &Object) -> Result<Object> {
        let class = class(this)?;
        if class.decl.native.is_some() && class.decl.flags.contains(Flags::FINAL) {
            return Err(refuse!(
                "Class {} is an internal class marked as final that cannot be instantiated without invoking its \
                 constructor",
                class.name
            ));
        }
        class.instantiate(Here)
    }

    fn new_instance_args(this: &Object, #[default([])] args: &Array) -> Result<Option<Object>> {
        Self::new_instance(this, args).map(Some)
    }

    #[php(firm)]
    fn new_lazy_ghost(
        this: &Object,
        #[ty("callable")] initializer: &Value,
        #[default(0)] options: i64,
    ) -> Result<Object> {
        class(this)?.instantiate_lazily(lazy::initializer(LazyKind::Ghost, initializer, options, 0)?)
    }

    #[php(firm)]
    fn new_lazy_proxy(this: &Object, #[ty("callable")] factory: &Value, #[default(0)] options: i64) -> Result<Object> {
        class(this)?.instantiate_lazily(lazy::initializer(LazyKind::Proxy, factory, options, 0)?)
    }

    #[php(firm)]
    fn reset_as_lazy_ghost(
        this: &Object,
        object: &Object,
        #[ty("callable")] initializer: &Value,
        #[default(0)] options: i64,
    ) -> Result<()> {
        lazy::reset(this, LazyKind::Ghost, object, initializer, options)
    }

    #[php(firm)]
    fn reset_as_lazy_proxy(
        this: &Object,
        object: &Object,
        #[ty("callable")] factory: &Value,
        #[default(0)] options: i64,
    ) -> Result<()> {
        lazy::reset(this, LazyKind::Proxy, object, factory, options)
    }

    #[php(firm)]
    fn initialize_lazy_object(this: &Object, object: &Object) -> Result<Object> {
        lazy::check_instance(class(this)?, object)?.realised()
    }

    #[php(firm)]
    fn is_uninitialized_lazy_object(this: &Object, object: &Object) -> Result<bool> {
        Ok(lazy::check_instance(class(this)?, object)?.behind_proxies().is_lazy())
    }

    #[php(firm)]
    fn mark_lazy_object_as_initialized(this: &Object, object: &Object) -> Result<Object> {
        lazy::check_instance(class(this)?, object)?.mark_initialised().map(|()| object.behind_proxies())
    }

    #[php(firm, returns = "?callable")]
    fn get_lazy_initializer(this: &Object, object: &Object) -> Result<Value> {
        Ok(lazy::check_instance(class(this)?, object)?.lazy_initializer().map(|initializer| initializer.given).into())
    }

    #[php(returns = "ReflectionClass|false")]
    fn get_parent_class(this: &Object) -> Result<OrFalse<Object>> {
        class(this)?.parent.map(reflect).transpose().map(OrFalse)
    }

    fn is_subclass_of(this: &Object, #[ty("ReflectionClass|string")] class: &Value) -> Result<bool> {
        let (other, own) = (named_or_reflected(class, "Class")?, self::class(this)?);
        Ok(own != other && own.is_a(other))
    }

    fn get_static_properties(this: &Object) -> Result<Array> {
        let (class, mut values) = (class(this)?, Array::new());
        constant::evaluate_all(class)?;
        for property in property::all(class).into_iter().filter(|property| property.flags.contains(Flags::STATIC)) {
            if let Some(value) = property::static_value(property)? {
                values.insert(&property.name, value);
            }
        }
        Ok(values)
    }

    fn get_static_property_value(this: &Object, name: &Str, default: Given<&Value>) -> Result<Value> {
        let class = class(this)?;
        constant::evaluate_all(class)?;
        let property = static_property(class, name);
        property.map_or(Ok(None), property::static_value)?.or(default.0.cloned()).ok_or_else(|| match property {
            Some(property) => throw!(Error, "Typed property {property} must not be accessed before initialization"),
            None => refuse!("Property {}::${name} does not exist", class.name),
        })
    }

    fn set_static_property_value(this: &Object, name: &Str, value: &Value) -> Result<()> {
        let class = class(this)?;
        let property = static_property(class, name)
            .ok_or_else(|| refuse!("Class {} does not have a property named {name}", class.name))?;
        property.static_slot()?.assign(property.coerce(value.clone(), Typing::Weak)?).map(drop)
    }

    fn get_default_properties(this: &Object) -> Result<Array> {
        let mut properties = property::all(class(this)?);
        properties.retain(|property| property::has_default(property));
        properties.sort_by_key(|property| !property.flags.contains(Flags::STATIC));
        keyed(properties.into_iter().map(|property| (property.name, property.initial_value())))
    }

    #[php(alias = "isIterateable")]
    fn is_iterable(this: &Object) -> Result<bool> {
        class(this).map(|class| is_concrete(class) && class.is::<Traversable>())
    }

    fn implements_interface(this: &Object, #[ty("ReflectionClass|string")] interface: &Value) -> Result<bool> {
        match named_or_reflected(interface, "Interface")? {
            interface if interface.kind() == ClassKind::Interface => Ok(class(this)?.is_a(interface)),
            other => Err(refuse!("{} is not an interface", other.name)),
        }
    }

    #[php(returns = "?ReflectionExtension")]
    fn get_extension(this: &Object) -> Result<Option<Object>> {
        Loaded::of_class(class(this)?).map(Loaded::reflect).transpose()
    }

    fn get_extension_name(this: &Object) -> Result<OrFalse<&'static str>> {
        Ok(OrFalse(Loaded::of_class(class(this)?).map(Loaded::name)))
    }

    fn in_namespace(this: &Object) -> Result<bool> {
        Ok(!Self::get_namespace_name(this)?.is_empty())
    }

    fn get_namespace_name(this: &Object) -> Result<Str> {
        Ok(split_name(&class(this)?.name).0)
    }

    fn get_short_name(this: &Object) -> Result<Str> {
        Ok(split_name(&class(this)?.name).1)
    }

    #[php(firm)]
    fn get_attributes(this: &Object, #[default(null)] name: Option<&Str>, #[default(0)] flags: i64) -> Result<Array> {
        let class = class(this)?;
        Annotated::member(class.decl.annotations, Target::Class, class).list(name, flags)
    }
}

struct ReflectionObject;

#[php_class(extends = "ReflectionClass")]
impl ReflectionObject {
    fn __construct(this: &Object, object: &Object) {
        Reflected { class: object.class(), object: Some(object.clone()) }.store(this);
    }
}
