//! Functions and classes.

use php2rs_syntax::ast::{
    Arguments, Attribute, Body, Class, Function, Group, Member, Modifiers, Parameter, TraitRule, Type, Visibility,
};

use super::Writer;

fn word(value: impl std::fmt::Debug) -> String {
    format!("{value:?}").to_lowercase()
}

impl Writer<'_> {
    pub(super) fn closure(&mut self, function: &Function) -> &mut Self {
        let keyword = if matches!(function.body, Body::Arrow(_)) { "fn" } else { "function " };
        self.inline_attributes(&function.attributes).modifiers(function.modifiers, None);
        self.put(keyword).put_if(function.returns_reference, "&").signature(function)
    }

    pub(super) fn method(&mut self, function: &Function, is_member: bool) -> &mut Self {
        self.attribute_lines(&function.attributes)
            .modifiers(function.modifiers, is_member.then_some(Visibility::Public));
        self.put("function ").put_if(function.returns_reference, "&").put(&function.name).signature(function).put("\n")
    }

    /// Everything after the name.
    fn signature(&mut self, function: &Function) -> &mut Self {
        self.list(&function.parameters, "", |this, list| this.put("(").list(list, ", ", Self::parameter).put(")"));
        if !function.uses.is_empty() {
            self.put(" use(")
                .list(&function.uses, ", ", |this, used| this.put_if(used.is_reference, "&").put("$").put(&used.name))
                .put(")");
        }
        self.optional(": ", function.return_type.as_ref(), Self::declared_type);
        match &function.body {
            Body::None => self.put(";"),
            Body::Block(statements) => self.block(statements),
            Body::Arrow(value) => self.put(" => ").value(value),
        }
    }

    fn parameter(&mut self, parameter: &Parameter) -> &mut Self {
        self.inline_attributes(&parameter.attributes)
            .modifiers(parameter.modifiers, None)
            .leading_type(parameter.ty.as_ref());
        self.put_if(parameter.is_reference, "&").put_if(parameter.is_variadic, "...").put("$").put(&parameter.name);
        self.optional(" = ", parameter.default.as_ref(), Self::value).list(parameter.hooks.as_deref(), "", Self::hooks)
    }

    fn hooks(&mut self, hooks: &[Function]) -> &mut Self {
        self.braces(|this| {
            this.list(hooks, "", |this, hook| {
                this.indent()
                    .attribute_lines(&hook.attributes)
                    .modifiers(hook.modifiers, None)
                    .put_if(hook.returns_reference, "&");
                this.put(&hook.name).signature(hook).put_if(matches!(hook.body, Body::Arrow(_)), ";").put("\n")
            })
        })
    }

    fn declared_type(&mut self, ty: &Type) -> &mut Self {
        self.put_if(ty.is_nullable, "?").list(&ty.alternatives, "|", |this, names| this.names(names, "&"))
    }

    fn leading_type(&mut self, ty: Option<&Type>) -> &mut Self {
        self.list(ty, "", |this, ty| this.declared_type(ty).put(" "))
    }

    fn modifiers(&mut self, modifiers: Modifiers, default: Option<Visibility>) -> &mut Self {
        self.list(modifiers.visibility.or(default), "", |this, visibility| this.put(word(visibility)).put(" "));
        self.list(modifiers.set_visibility, "", |this, visibility| this.put(word(visibility)).put("(set) "));
        self.put_if(modifiers.is_static, "static ").put_if(modifiers.is_abstract, "abstract ");
        self.put_if(modifiers.is_final, "final ").put_if(modifiers.is_readonly, "readonly ")
    }

    fn inline_attributes(&mut self, attributes: &[Attribute]) -> &mut Self {
        self.attributes(attributes, " ")
    }

    fn attribute_lines(&mut self, attributes: &[Attribute]) -> &mut Self {
        self.attributes(attributes, &format!("\n{}", "    ".repeat(self.depth)))
    }

    fn attributes(&mut self, attributes: &[Attribute], after: &str) -> &mut Self {
        self.list(attributes.chunk_by(|_, next| !next.starts_group), "", |this, group| {
            this.put("#[")
                .list(group, ", ", |this, it| this.name(&it.name).list(&it.arguments, "", Self::arguments))
                .put("]")
                .put(after)
        })
    }

    pub(super) fn class(&mut self, class: &Class) -> &mut Self {
        self.attribute_lines(&class.attributes).modifiers(class.modifiers, None).put(word(class.kind));
        self.optional(" ", class.name.as_ref(), Self::put)
            .optional(": ", class.backing_type.as_ref(), Self::declared_type)
            .class_body(class)
    }

    pub(super) fn anonymous_class(&mut self, class: &Class, arguments: &Arguments) -> &mut Self {
        self.put("new ").inline_attributes(&class.attributes).modifiers(class.modifiers, None).put("class");
        if !matches!(arguments, Arguments::List(list) if list.is_empty()) {
            self.arguments(arguments);
        }
        self.class_body(class)
    }

    fn class_body(&mut self, class: &Class) -> &mut Self {
        self.optional(" extends ", class.parent.as_ref(), Self::name);
        self.put_if(!class.interfaces.is_empty(), " implements ").names(&class.interfaces, ", ");
        self.braces(|this| this.list(&class.members, "", |this, member| this.indent().class_member(member).put("\n")))
    }

    fn class_member(&mut self, member: &Member) -> &mut Self {
        match member {
            Member::Constants(group) => self.group(group, "const ", "").put(";"),
            Member::Properties { group, hooks } => {
                self.group(group, "", "$").list(hooks.as_deref(), "", Self::hooks).put_if(hooks.is_none(), ";")
            }
            Member::Case { attributes, element } => {
                self.attribute_lines(attributes).put("case ").element(element).put(";")
            }
            Member::Method(method) => self.method(method, true),
            Member::Traits { names, rules } if rules.is_empty() => self.put("use ").names(names, ", ").put(";"),
            Member::Traits { names, rules } => self
                .put("use ")
                .names(names, ", ")
                .braces(|this| this.list(rules, "", |this, rule| this.indent().trait_rule(rule).put(";\n"))),
        }
    }

    fn group(&mut self, group: &Group, keyword: &str, sigil: &str) -> &mut Self {
        let has_modifier = group.modifiers != Modifiers::default() && keyword.is_empty();
        self.attribute_lines(&group.attributes)
            .modifiers(group.modifiers, (!has_modifier).then_some(Visibility::Public));
        self.put(keyword)
            .leading_type(group.ty.as_ref())
            .list(&group.elements, ", ", |this, element| this.put(sigil).element(element))
    }

    fn trait_rule(&mut self, rule: &TraitRule) -> &mut Self {
        match rule {
            TraitRule::InsteadOf { from, method, excluded } => {
                self.name(from).put("::").put(method).put(" insteadof ").names(excluded, ", ")
            }
            TraitRule::Alias { from, method, modifiers, alias } => {
                self.list(from, "", |this, from| this.name(from).put("::")).put(method);
                // PHP leaves out `final`.
                self.put_if(modifiers.visibility.is_some() || alias.is_some(), " as");
                self.optional(" ", modifiers.visibility.map(word), Self::put).optional(" ", alias.as_ref(), Self::put)
            }
        }
    }
}
