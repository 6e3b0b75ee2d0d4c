//! `ReflectionClassConstant` and `ReflectionConstant`.

use php2rs::constants::{self, Defined};
use php2rs::extension::BuiltinConstant;
use php2rs::{
    Annotations, Array, Class, Constant, Flags, Literal, Object, OrFalse, Result, Str, Value, php_class, text,
};

use crate::attribute::{Annotated, Target};
use crate::extension::Loaded;
use crate::reflector::{Held, Subject, class_of, doc_comment, is_deprecated, modifiers, refuse, split_name};
use crate::{class, describe, types};

php2rs::export! {
    classes: [ReflectionClassConstant, ReflectionConstant],
}

impl Subject for &'static Constant {
    fn labels(&self) -> [Option<Str>; 2] {
        [Some(self.decl.name.to_str()), Some(self.class().name.to_str())]
    }
}

pub(crate) fn constant(this: &Object) -> Result<&'static Constant> {
    Subject::of(this)
}

pub(crate) fn evaluate_all(class: Class) -> Result<()> {
    class.constants.values().try_for_each(|constant| constant.value().map(drop))
}

pub(crate) struct ReflectionClassConstant;

#[php_class(implements = "Reflector", native = Held::<&'static Constant>, not_serializable)]
impl ReflectionClassConstant {
    const IS_PUBLIC: i64 = 1;
    const IS_PROTECTED: i64 = 2;
    const IS_PRIVATE: i64 = 4;
    const IS_FINAL: i64 = 32;
    property!(public name: "string");
    property!(public class: "string");

    #[php(private)]
    fn __clone(_this: &Object) {}

    pub(crate) fn __construct(this: &Object, #[ty("object|string")] class: &Value, constant: &Str) -> Result<()> {
        let class = class_of(class)?;
        let found = class.constants.get(constant).map(|found| found.store(this));
        found.ok_or_else(|| refuse!("Constant {}::{constant} does not exist", class.name))
    }

    fn __to_string(this: &Object) -> Result<Str> {
        Self::get_name(this)?;
        describe::render(|out| out.constant(constant(this)?))
    }

    #[php(tentative)]
    fn get_name(this: &Object) -> Result<Str> {
        constant(this)?;
        this.get(&php2rs::literal!("name"), None)?.to_str()
    }

    #[php(tentative)]
    fn get_value(this: &Object) -> Result<Value> {
        constant(this)?.value()
    }

    #[php(tentative)]
    fn is_public(this: &Object) -> Result<bool> {
        Ok(constant(this)?.decl.flags.contains(Flags::PUBLIC))
    }

    #[php(tentative)]
    fn is_private(this: &Object) -> Result<bool> {
        Ok(constant(this)?.decl.flags.contains(Flags::PRIVATE))
    }

    #[php(tentative)]
    fn is_protected(this: &Object) -> Result<bool> {
        Ok(constant(this)?.decl.flags.contains(Flags::PROTECTED))
    }

    fn is_final(this: &Object) -> Result<bool> {
        Ok(constant(this)?.decl.flags.contains(Flags::FINAL))
    }

    #[php(tentative)]
    fn get_modifiers(this: &Object) -> Result<i64> {
        Ok(modifiers(constant(this)?.decl.flags))
    }

    #[php(tentative, returns = "ReflectionClass")]
    fn get_declaring_class(this: &Object) -> Result<Object> {
        class::reflect(constant(this)?.class())
    }

    #[php(tentative)]
    fn get_doc_comment(this: &Object) -> Result<OrFalse<Literal>> {
        Ok(doc_comment(constant(this)?.decl.annotations))
    }

    fn get_attributes(this: &Object, #[default(null)] name: Option<&Str>, #[default(0)] flags: i64) -> Result<Array> {
        let constant = constant(this)?;
        Annotated::member(constant.decl.annotations, Target::ClassConstant, constant.class()).list(name, flags)
    }

    fn is_enum_case(this: &Object) -> Result<bool> {
        Ok(constant(this)?.decl.flags.contains(Flags::CASE))
    }

    fn is_deprecated(this: &Object) -> Result<bool> {
        Ok(is_deprecated(constant(this)?.decl.annotations))
    }

    fn has_type(this: &Object) -> Result<bool> {
        Ok(constant(this)?.decl.ty.is_declared())
    }

    #[php(returns = "?ReflectionType")]
    fn get_type(this: &Object) -> Result<Option<Object>> {
        types::reflect(constant(this)?.decl.ty)
    }
}

impl Subject for Defined {
    fn labels(&self) -> [Option<Str>; 2] {
        [Some(self.name.clone()), None]
    }
}

fn extension(constant: &Defined) -> Option<Loaded> {
    Loaded::find(|module| module.constants.iter().any(|builtin| constant.name == *builtin.name))
}

fn is_obsolete(constant: &Defined) -> bool {
    is_deprecated(constant.annotations) || builtin(&constant.name).is_some_and(|builtin| builtin.deprecation.is_some())
}

fn builtin(name: &Str) -> Option<&'static BuiltinConstant> {
    php2rs::extension::modules().flat_map(|module| module.constants).find(|builtin| name == builtin.name)
}

struct ReflectionConstant;

#[php_class(implements = "Reflector", native = Held::<Defined>, not_serializable, sealed)]
impl ReflectionConstant {
    property!(public name: "string");

    fn __construct(this: &Object, name: &Str) -> Result<()> {
        let constant = match constants::find_defined(name) {
            Some(constant) => constant,
            None => {
                let name = name.slice(usize::from(name.starts_with(b"\\"))..);
                let value = builtin(&name)
                    .map_or_else(|| constants::find(&name), |builtin| constants::value_of(builtin).map(Some))?;
                let value = value.ok_or_else(|| refuse!("Constant \"{name}\" does not exist"))?;
                Defined { name, value, annotations: &Annotations::NONE, file: None }
            }
        };
        constant.store(this);
        this.slots()[0].replace(name.into());
        Ok(())
    }

    fn get_name(this: &Object) -> Result<Str> {
        Ok(Defined::of(this)?.name)
    }

    fn get_namespace_name(this: &Object) -> Result<Str> {
        Ok(split_name(&Defined::of(this)?.name).0)
    }

    fn get_short_name(this: &Object) -> Result<Str> {
        Ok(split_name(&Defined::of(this)?.name).1)
    }

    fn get_value(this: &Object) -> Result<Value> {
        Ok(Defined::of(this)?.value)
    }

    fn is_deprecated(this: &Object) -> Result<bool> {
        Ok(is_obsolete(&Defined::of(this)?))
    }

    fn get_file_name(this: &Object) -> Result<OrFalse<Literal>> {
        Ok(OrFalse(Defined::of(this)?.file.map(|file| file.path())))
    }

    #[php(returns = "?ReflectionExtension")]
    fn get_extension(this: &Object) -> Result<Option<Object>> {
        extension(&Defined::of(this)?).map(Loaded::reflect).transpose()
    }

    fn get_extension_name(this: &Object) -> Result<OrFalse<&'static str>> {
        Ok(OrFalse(extension(&Defined::of(this)?).map(Loaded::name)))
    }

    fn __to_string(this: &Object) -> Result<Str> {
        let constant = Defined::of(this)?;
        let note = match (constant.file, is_obsolete(&constant)) {
            (None, true) => "<persistent, deprecated> ",
            (None, false) => "<persistent> ",
            (Some(_), true) => "<deprecated> ",
            (Some(_), false) => "",
        };
        Ok(text!("{}\n", describe::global_constant(note, &constant.name, &constant.value)?))
    }

    fn get_attributes(this: &Object, #[default(null)] name: Option<&Str>, #[default(0)] flags: i64) -> Result<Array> {
        let Defined { annotations, file, .. } = Defined::of(this)?;
        Annotated { annotations, target: Target::Constant, scope: None, file }.list(name, flags)
    }
}
