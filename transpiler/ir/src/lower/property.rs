//! Properties and their hooks.

use php2rs_syntax::ast::{self, ClassKind as Kind};

use super::attribute::{Target, has_attribute, is_validated};
use super::class::{MemberKey, modifiers};
use super::constant::Objects;
use super::function::FunctionScope;
use super::types::describe;
use super::{Lowerer, Result, is_any, show};
use crate::{
    Annotations, Bytes, FunctionKind, Hook, Initializer, Literal, Modifiers, Property, Type, TypeAtom, Visibility,
};

pub(super) fn hook_named(name: &[u8]) -> Option<Hook> {
    [Hook::Get, Hook::Set].into_iter().find(|&hook| is_any(name, &[hook_word(hook)]))
}

pub(super) fn hook_word(hook: Hook) -> &'static str {
    match hook {
        Hook::Get => "get",
        Hook::Set => "set",
    }
}

pub(super) fn is_unstorable(ty: &Type) -> bool {
    ty.0.iter().any(|atom| matches!(atom, TypeAtom::Void | TypeAtom::Never | TypeAtom::Callable))
}

impl Lowerer {
    pub(super) fn declared_property(
        &mut self,
        group: &ast::Group,
        element: &ast::Element,
        hooks: Option<&[ast::Function]>,
    ) -> Result<()> {
        self.at = group.ty.as_ref().map_or(group.elements[0].at, |ty| ty.alternatives[0][0].at);
        let (written, kind) = (modifiers(group.modifiers), self.scope().kind);
        let class = self.scope_name();
        refuse_if!(self, kind == Kind::Enum, "Enum {class} cannot include properties");
        refuse_if!(
            self,
            written.is_final && written.visibility == Visibility::Private,
            "Property cannot be both final and private"
        );
        if kind == Kind::Interface {
            refuse_if!(self, written.is_final, "Property in interface cannot be final");
            refuse_if!(
                self,
                written.visibility != Visibility::Public,
                "Property in interface cannot be protected or private"
            );
            refuse_if!(
                self,
                written.is_abstract,
                "Property in interface cannot be explicitly abstract. All interface members are implicitly abstract"
            );
            refuse_if!(self, hooks.is_none(), "Interfaces may only include hooked properties");
        }
        refuse_if!(self, written.is_abstract && hooks.is_none(), "Only hooked properties may be declared abstract");
        let ty = self.optional_type(group.ty.as_ref())?;
        let mut property = self.property(&element.name, written, ty)?;
        let name = format!("{class}::${}", show(&element.name));
        self.function.property = Some(element.name.clone());
        if let Some(value) = &element.value {
            let mut default = self.initializer(value, Objects::Refused)?;
            if let Some((given, declared)) = default.fit(property.ty.as_ref()) {
                let nullable = Type(property.ty.iter().flat_map(|ty| ty.0.clone()).chain([TypeAtom::Null]).collect());
                refuse_if!(
                    self,
                    default.is_null() && (declared.contains('|') || !declared.contains('&')),
                    "Default value for property of type {declared} may not be null. Use the nullable type {} to allow null default value",
                    describe(&nullable)
                );
                let given = match default.initializer {
                    Initializer::Literal(Literal::Bool(value)) => value.to_string(),
                    _ => given.to_owned(),
                };
                return Err(
                    self.error(format!("Cannot use {given} as default value for property {name} of type {declared}"))
                );
            }
            refuse_if!(self, property.modifiers.is_readonly, "Readonly property {name} cannot have default value");
            property.default = Some(default.initializer);
        }
        refuse_if!(
            self,
            property.modifiers.is_readonly && written.is_static,
            "Static property {name} cannot be readonly"
        );
        property.annotations = self.annotations(&group.attributes, &element.doc_comment, Target::Property)?;
        self.function.property = None;
        self.finish_property(Property { line: element.at.line, ..property }, hooks)
    }

    pub(super) fn promote(&mut self, parameter: &ast::Parameter, ty: Option<Type>) -> Result<()> {
        let is_constructor =
            self.function.kind == FunctionKind::Method && is_any(&self.function.name, &["__construct"]);
        refuse_if!(self, !is_constructor, "Cannot declare promoted property outside a constructor");
        refuse_if!(
            self,
            self.function.modifiers.is_abstract,
            "Cannot declare promoted property in an abstract constructor"
        );
        refuse_if!(self, parameter.is_variadic, "Cannot declare variadic promoted property");
        let property = self.property(&parameter.name, modifiers(parameter.modifiers), ty)?;
        let annotations = self.annotations(&parameter.attributes, &parameter.doc_comment, Target::PromotedProperty)?;
        self.finish_property(Property { is_promoted: true, annotations, ..property }, parameter.hooks.as_deref())
    }

    /// Claims the name, and adds the modifiers that are implied.
    fn property(&mut self, short: &Bytes, mut modifiers: Modifiers, ty: Option<Type>) -> Result<Property> {
        let name = format!("{}::${}", self.scope_name(), show(short));
        if let Some(ty) = ty.as_ref().filter(|ty| is_unstorable(ty)) {
            return Err(self.error(format!("Property {name} cannot have type {}", describe(ty))));
        }
        refuse_if!(self, !self.scope().members.insert(MemberKey::Property(short.clone())), "Cannot redeclare {name}");
        modifiers.is_readonly |= self.scope().modifiers.is_readonly;
        modifiers.is_abstract |= self.scope().kind == Kind::Interface;
        refuse_if!(self, modifiers.is_readonly && ty.is_none(), "Readonly property {name} must have type");
        if let Some(set) = modifiers.set_visibility {
            refuse_if!(self, ty.is_none(), "Property with asymmetric visibility {name} must have type");
            refuse_if!(
                self,
                set < modifiers.visibility,
                "Visibility of property {name} must not be weaker than set visibility"
            );
            modifiers.set_visibility = (set != modifiers.visibility).then_some(set);
            modifiers.is_final |= modifiers.set_visibility == Some(Visibility::Private);
        } else if modifiers.is_readonly && modifiers.visibility == Visibility::Public {
            modifiers.set_visibility = Some(Visibility::Protected);
        }
        Ok(Property {
            name: short.clone(),
            modifiers,
            ty,
            default: None,
            is_promoted: false,
            is_virtual: false,
            get: None,
            set: None,
            line: self.at.line,
            annotations: Annotations::default(),
        })
    }

    fn finish_property(&mut self, mut property: Property, hooks: Option<&[ast::Function]>) -> Result<()> {
        if let Some(hooks) = hooks {
            refuse_if!(self, property.modifiers.is_readonly, "Hooked properties cannot be readonly");
            refuse_if!(self, hooks.is_empty(), "Property hook list must not be empty");
            property.is_virtual = true;
            hooks.iter().try_for_each(|hook| self.hook(&mut property, hook))?;
            self.at.line = hooks.last().map_or(self.at.line, |hook| hook.end_line);
            self.check_hooked(&property, hooks)?;
        }
        self.scope().properties.push(property);
        Ok(())
    }

    fn hook(&mut self, property: &mut Property, source: &ast::Function) -> Result<()> {
        self.at = source.at;
        let name = format!("{}::${}", self.scope_name(), show(&property.name));
        let modifiers = self.hook_modifiers(property.modifiers, source)?;
        let Some(hook) = hook_named(&source.name) else {
            return Err(self.error(format!(
                "Unknown hook \"{}\" for property {name}, expected \"get\" or \"set\"",
                show(&source.name)
            )));
        };
        match (hook, source.parameters.as_deref()) {
            (_, None) => {}
            (Hook::Get, Some(_)) => {
                return Err(self.error(format!("get hook of property {name} must not have a parameter list")));
            }
            (Hook::Set, Some([value])) => {
                let parameter = format!("${} of set hook {name}", show(&value.name));
                refuse_if!(self, value.is_reference, "Parameter {parameter} must not be pass-by-reference");
                refuse_if!(self, value.is_variadic, "Parameter {parameter} must not be variadic");
                refuse_if!(self, value.default.is_some(), "Parameter {parameter} must not have a default value");
                let is_compatible = value.ty.is_some() == property.ty.is_some();
                refuse_if!(
                    self,
                    !is_compatible,
                    "Type of parameter ${} of hook {name}::set must be compatible with property type",
                    show(&value.name)
                );
            }
            (Hook::Set, Some(_)) => {
                return Err(self.error(format!("set hook of property {name} must accept exactly one parameters")));
            }
        }
        let scope = FunctionScope {
            kind: FunctionKind::Method,
            name: [b"$", &*property.name, b"::", hook_word(hook).as_bytes()].concat().into(),
            modifiers,
            return_type: if hook == Hook::Get { property.ty.clone() } else { Some(Type(vec![TypeAtom::Void])) },
            property: Some(property.name.clone()),
            hook: Some((property.name.clone(), hook)),
            value_type: property.ty.clone(),
            ..FunctionScope::default()
        };
        let (scope, function) = self.function(source, scope)?;
        self.at = source.at;
        let is_misplaced = has_attribute(&function.annotations, "NoDiscard") && is_validated(&function.annotations);
        refuse_if!(self, is_misplaced, "#[\\NoDiscard] is not supported for property hooks");
        let slot = if hook == Hook::Get { &mut property.get } else { &mut property.set };
        refuse_if!(self, slot.replace(scope.id).is_some(), "Cannot redeclare property hook \"{}\"", show(&source.name));
        property.is_virtual &= !scope.uses_backing_value;
        self.functions[scope.id.index()] = Some(function);
        Ok(())
    }

    fn hook_modifiers(&mut self, property: Modifiers, hook: &ast::Function) -> Result<Modifiers> {
        let (has_body, is_final) = (!matches!(hook.body, ast::Body::None), hook.modifiers.is_final);
        let is_abstract = self.scope().kind == Kind::Interface || (property.is_abstract && !has_body);
        let is_private = property.visibility == Visibility::Private;
        refuse_if!(self, property.is_static, "Cannot declare hooks for static property");
        refuse_if!(self, is_final && is_private, "Property hook cannot be both final and private");
        refuse_if!(self, is_abstract && has_body, "Abstract property hook cannot have body");
        refuse_if!(self, is_abstract && is_private, "Property hook cannot be both abstract and private");
        refuse_if!(self, is_abstract && is_final, "Property hook cannot be both abstract and final");
        refuse_if!(self, !is_abstract && !has_body, "Non-abstract property hook must have a body");
        Ok(Modifiers { visibility: property.visibility, is_abstract, is_final, ..Modifiers::default() })
    }

    /// A parent may give the property a backing value or more hooks, so the linker checks classes that have one.
    fn check_hooked(&mut self, property: &Property, hooks: &[ast::Function]) -> Result<()> {
        if self.scope().parent.is_some() {
            return Ok(());
        }
        let (class, short) = (self.scope_name(), show(&property.name));
        let (has_get, has_set) = (property.get.is_some(), property.set.is_some());
        refuse_if!(
            self,
            property.is_virtual && property.default.is_some(),
            "Cannot specify default value for virtual hooked property {class}::${short}"
        );
        let gets_reference =
            hooks.iter().any(|hook| hook.returns_reference && hook_named(&hook.name) == Some(Hook::Get));
        refuse_if!(
            self,
            !property.is_virtual && has_set && gets_reference,
            "Get hook of backed property {class}::{short} with set hook may not return by reference"
        );
        let is_complete = hooks.iter().all(|hook| !matches!(hook.body, ast::Body::None));
        refuse_if!(
            self,
            property.modifiers.is_abstract && is_complete,
            "Abstract property {class}::${short} must specify at least one abstract hook"
        );
        refuse_if!(
            self,
            property.is_virtual && property.modifiers.set_visibility.is_some() && has_get != has_set,
            "{}-only virtual property {class}::${short} must not specify asymmetric visibility",
            if has_get { "Read" } else { "Write" }
        );
        Ok(())
    }
}
