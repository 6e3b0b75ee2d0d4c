//! `ReflectionExtension`.

use php2rs::{
    Array, Callee, Class, Here, Module, Object, Result, Str, Value, constants, extension, ini, literal, output,
    php_class, text,
};

use crate::function::Function;
use crate::reflector::{Held, Subject, keyed, refuse};
use crate::{class, describe};

php2rs::export! {
    classes: [ReflectionExtension, ReflectionZendExtension],
}

/// An extension, by its place among the loaded ones.
#[derive(Clone, Copy)]
pub(crate) struct Loaded(pub(crate) usize);

impl Subject for Loaded {
    fn labels(&self) -> [Option<Str>; 2] {
        [Some(self.name().into()), None]
    }
}

impl Loaded {
    fn all() -> impl Iterator<Item = Self> {
        (0..extension::loaded().len()).map(Self)
    }

    pub(crate) fn find(test: impl Fn(&Module) -> bool) -> Option<Self> {
        Self::all().find(|loaded| loaded.modules().any(&test))
    }

    pub(crate) fn of_class(class: Class) -> Option<Self> {
        let declares = |module: &Module| module.classes.iter().any(|decl| std::ptr::eq(*decl, class.decl));
        class.is_builtin().then(|| Self::find(declares)).flatten()
    }

    pub(crate) fn name(self) -> &'static str {
        extension::loaded()[self.0].name()
    }

    /// Every extension has PHP's version.
    pub(crate) fn version() -> Result<Str> {
        constants::get(&literal!("PHP_VERSION"), None)?.to_str()
    }

    pub(crate) fn modules(self) -> impl Iterator<Item = &'static Module> {
        let language = if self.name() == "Core" { extension::LANGUAGE } else { &[] };
        language.iter().chain(extension::loaded()[self.0].modules())
    }

    pub(crate) fn functions(self) -> impl Iterator<Item = Function> {
        self.modules().flat_map(|module| module.functions).map(|decl| Function::plain(Callee::function(decl)))
    }

    pub(crate) fn classes(self) -> Result<Vec<Class>> {
        self.modules().flat_map(|module| module.classes).map(|decl| decl.site.get(Here)).collect()
    }

    pub(crate) fn constants(self) -> Result<Array> {
        let mut values = Array::new();
        for constant in self.modules().flat_map(|module| module.constants) {
            let name = Str::from(constant.name);
            values.insert(&name, constants::value_of(constant)?);
        }
        Ok(values)
    }

    pub(crate) fn reflect(self) -> Result<Object> {
        self.wrap::<ReflectionExtension>()
    }
}

struct ReflectionExtension;

#[php_class(implements = "Reflector", native = Held::<Loaded>, not_serializable, tentative)]
impl ReflectionExtension {
    property!(public name: "string");

    #[php(private, firm)]
    fn __clone(_this: &Object) {}

    fn __construct(this: &Object, name: &Str) -> Result<()> {
        let found = Loaded::all().find(|loaded| name.eq_ignore_ascii_case(loaded.name().as_bytes()));
        found.map(|loaded| loaded.store(this)).ok_or_else(|| refuse!("Extension \"{name}\" does not exist"))
    }

    #[php(firm)]
    fn __to_string(this: &Object) -> Result<Str> {
        describe::render(|out| out.extension(Loaded::of(this)?))
    }

    fn get_name(this: &Object) -> Result<&'static str> {
        Ok(Loaded::of(this)?.name())
    }

    fn get_version(_this: &Object) -> Result<Option<Str>> {
        Loaded::version().map(Some)
    }

    fn get_functions(this: &Object) -> Result<Array> {
        keyed(Loaded::of(this)?.functions().map(|function| (function.decl().name, function.reflect())))
    }

    fn get_constants(this: &Object) -> Result<Array> {
        Loaded::of(this)?.constants()
    }

    #[php(name = "getINIEntries")]
    fn get_ini_entries(this: &Object) -> Result<Array> {
        let mut entries = Array::new();
        for setting in Loaded::of(this)?.modules().flat_map(|module| module.settings) {
            entries.insert(&Str::from(setting.name), Value::from(ini::get(setting.name)));
        }
        Ok(entries)
    }

    fn get_classes(this: &Object) -> Result<Array> {
        keyed(Loaded::of(this)?.classes()?.into_iter().map(|class| (class.name, class::reflect(class))))
    }

    fn get_class_names(this: &Object) -> Result<Array> {
        Ok(Loaded::of(this)?.classes()?.iter().map(|class| class.name).collect())
    }

    /// Extensions are linked into the program, so none waits for another to load.
    fn get_dependencies(_this: &Object) -> Array {
        Array::new()
    }

    fn info(this: &Object) -> Result<()> {
        output::write(&text!("\n{0}\n\n{0} => enabled\n", Loaded::of(this)?.name()))
    }

    fn is_persistent(_this: &Object) -> bool {
        true
    }

    fn is_temporary(_this: &Object) -> bool {
        false
    }
}

/// No Zend extension is ever loaded, so nothing can be reflected.
#[derive(Clone)]
enum ZendExtension {}

impl Subject for ZendExtension {}

struct ReflectionZendExtension;

#[php_class(implements = "Reflector", native = Held::<ZendExtension>, not_serializable, tentative)]
impl ReflectionZendExtension {
    property!(public name: "string");

    #[php(private, firm)]
    fn __clone(_this: &Object) {}

    fn __construct(_this: &Object, name: &Str) -> Result<()> {
        Err(refuse!("Zend Extension \"{name}\" does not exist"))
    }

    #[php(firm)]
    fn __to_string(this: &Object) -> Result<Str> {
        Self::get_name(this)
    }

    #[php(alias = "getVersion", alias = "getAuthor", alias = "getURL", alias = "getCopyright")]
    fn get_name(this: &Object) -> Result<Str> {
        ZendExtension::of(this).map(|none| match none {})
    }
}
