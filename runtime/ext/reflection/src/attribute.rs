//! `ReflectionAttribute`.

use std::cell::RefCell;
use std::collections::BTreeMap;

use php2rs::{
    Annotations, Array, AttributeDecl, Callee, Class, File, Flags, Frame, FunctionDecl, FunctionKind, Here, Literal,
    Object, Result, Str, Value, class, frame, php_class, throw, value_error,
};

use crate::describe;
use crate::reflector::{Held, Subject, refuse};

php2rs::export! {
    classes: [ReflectionAttribute],
}

/// In the order of the bits of `Attribute::TARGET_*`.
#[derive(Clone, Copy)]
pub(crate) enum Target {
    Class,
    Function,
    Method,
    Property,
    ClassConstant,
    Parameter,
    Constant,
}

const TARGETS: [&str; 7] = ["class", "function", "method", "property", "class constant", "parameter", "constant"];
const IS_REPEATABLE: i64 = 1 << TARGETS.len();

/// Something that has attributes.
#[derive(Clone, Copy)]
pub(crate) struct Annotated {
    pub(crate) annotations: &'static Annotations,
    pub(crate) target: Target,
    pub(crate) scope: Option<Class>,
    pub(crate) file: Option<&'static File>,
}

impl Annotated {
    pub(crate) fn member(annotations: &'static Annotations, target: Target, class: Class) -> Self {
        Self { annotations, target, scope: Some(class), file: class.decl.file }
    }

    pub(crate) fn list(self, name: Option<&Str>, flags: i64) -> Result<Array> {
        if flags & !ReflectionAttribute::IS_INSTANCEOF != 0 {
            return Err(value_error!(2, "must be a valid attribute filter flag"));
        }
        let base = name.filter(|_| flags != 0).map(class::require).transpose()?;
        let mut list = Array::new();
        for decl in self.annotations.attributes {
            let is_listed = match (base, name) {
                (Some(base), _) => class::load(&decl.name)?.is_some_and(|class| class.is_a(base)),
                (_, Some(name)) => decl.name.eq_ignore_ascii_case(name.strip_prefix(b"\\").unwrap_or(name)),
                _ => true,
            };
            if is_listed {
                list.push(Attribute { decl, owner: self }.wrap::<ReflectionAttribute>()?);
            }
        }
        Ok(list)
    }
}

#[derive(Clone)]
struct Attribute {
    decl: &'static AttributeDecl,
    owner: Annotated,
}

impl Subject for Attribute {
    fn labels(&self) -> [Option<Str>; 2] {
        [Some(self.decl.name.to_str()), None]
    }
}

impl Attribute {
    fn is_repeated(&self) -> bool {
        let all = self.owner.annotations.attributes;
        all.iter().filter(|other| other.name.eq_ignore_ascii_case(&self.decl.name)).count() > 1
    }

    /// Checks the use against the flags in the class's own `#[Attribute]`.
    fn check(&self, class: Class) -> Result<()> {
        let marker = (class.decl.annotations.attribute("Attribute"))
            .ok_or_else(|| throw!(Error, "Attempting to use non-attribute class \"{}\" as attribute", class.name))?;
        let flags = marker.arguments.first().map(|(_, flags)| flags.evaluate(Some(class))).transpose()?;
        let flags = flags.map_or(Ok(IS_REPEATABLE - 1), |flags| {
            let given = flags.given_name();
            let mistyped =
                || throw!(Error, "Attribute::__construct(): Argument #1 ($flags) must be of type int, {given} given");
            flags.as_int().ok_or_else(mistyped)
        })?;
        let (name, target) = (self.decl.name, self.owner.target as usize);
        if !(0..2 * IS_REPEATABLE).contains(&flags) {
            Err(throw!(Error, "Invalid attribute flags specified"))
        } else if flags >> target & 1 == 0 {
            let allowed: Vec<_> =
                (0..TARGETS.len()).filter(|bit| flags >> bit & 1 == 1).map(|bit| TARGETS[bit]).collect();
            let (target, allowed) = (TARGETS[target], allowed.join(", "));
            Err(throw!(Error, "Attribute \"{name}\" cannot target {target} (allowed targets: {allowed})"))
        } else if flags & IS_REPEATABLE == 0 && self.is_repeated() {
            Err(throw!(Error, "Attribute \"{name}\" must not be repeated"))
        } else {
            Ok(())
        }
    }

    fn arguments(&self) -> Result<Array> {
        let mut arguments = Array::new();
        for (name, value) in self.decl.arguments {
            let value = value.evaluate(self.owner.scope)?;
            match name {
                Some(name) => arguments.insert(name, value),
                None => arguments.push(value),
            }
        }
        Ok(arguments)
    }

    /// Calls from where the attribute is written, for the backtrace and for `strict_types`.
    fn call(&self, constructor: &Callee, arguments: &Array) -> Result<Value> {
        thread_local! {
            static CALLERS: RefCell<BTreeMap<Option<*const File>, &'static FunctionDecl>> = RefCell::default();
        }
        let file = self.owner.file;
        let leak =
            || &*Box::leak(Box::new(FunctionDecl { kind: FunctionKind::Initializer, file, ..FunctionDecl::DEFAULT }));
        let caller =
            CALLERS.with_borrow_mut(|callers| *callers.entry(file.map(std::ptr::from_ref)).or_insert_with(leak));
        let none: &[Value] = &[];
        let caller = Frame::new(caller, (), none);
        caller.set_line(self.decl.line);
        frame!(caller);
        constructor.apply(arguments)
    }
}

struct ReflectionAttribute;

#[php_class(implements = "Reflector", native = Held::<Attribute>, not_serializable)]
impl ReflectionAttribute {
    const IS_INSTANCEOF: i64 = 2;
    property!(public name: "string");

    fn get_name(this: &Object) -> Result<Literal> {
        Ok(Attribute::of(this)?.decl.name)
    }

    fn get_target(this: &Object) -> Result<i64> {
        Ok(1 << Attribute::of(this)?.owner.target as usize)
    }

    fn is_repeated(this: &Object) -> Result<bool> {
        Ok(Attribute::of(this)?.is_repeated())
    }

    fn get_arguments(this: &Object) -> Result<Array> {
        Attribute::of(this)?.arguments()
    }

    fn new_instance(this: &Object) -> Result<Object> {
        let attribute = Attribute::of(this)?;
        let name = attribute.decl.name;
        let class = class::load(&name)?.ok_or_else(|| throw!(Error, "Attribute class \"{name}\" not found"))?;
        attribute.check(class)?;
        let (arguments, name) = (attribute.arguments()?, class.name);
        let object = class.instantiate(Here)?;
        let outcome = match class.magic.construct {
            Some(method) if method.flags.contains(Flags::PUBLIC) => {
                attribute.call(&Callee::bound(method, &object), &arguments)
            }
            Some(method) => Err(throw!(
                Error,
                "Call to {} {}::__construct() from global scope",
                method.flags.visibility(),
                method.class().name
            )),
            None if arguments.is_empty() => Ok(Value::NULL),
            None => Err(throw!(Error, "Attribute class {name} does not have a constructor, cannot pass arguments")),
        };
        object.constructed(outcome)
    }

    fn __to_string(this: &Object) -> Result<Str> {
        describe::render(|out| out.attribute(Attribute::of(this)?.decl))
    }

    #[php(private)]
    fn __clone(_this: &Object) -> Result<()> {
        Err(refuse!("Cannot clone object using __clone()"))
    }

    #[php(private)]
    fn __construct(_this: &Object) -> Result<()> {
        Err(refuse!("Cannot directly instantiate ReflectionAttribute"))
    }
}
