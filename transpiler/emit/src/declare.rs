//! Declarations as the runtime's data.

use php2rs_ir::{
    Annotations, Bytes, ClassId, ClassKind, EnumBacking, Expr, ExprKind, FunctionId, FunctionKind, Hoisted,
    Initializer, Literal, Modifiers, Parameter, Passing, Property, Stmt, StmtKind, TraitRule, Type, TypeAtom, Unit,
    VarId, Variable, Visibility,
};
use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote};

use crate::code::Code;
use crate::module::Module;
use crate::pool::number;
use crate::{body, constant_array};

/// `name: value,`, unless the default will do.
fn field(name: &str, value: Option<impl ToTokens>) -> TokenStream {
    let name = format_ident!("{name}");
    value.map(|value| quote!(#name: #value,)).unwrap_or_default()
}

fn some(name: &str, value: Option<impl ToTokens>) -> TokenStream {
    field(name, value.map(|value| quote!(Some(#value))))
}

fn list(name: &str, items: impl IntoIterator<Item = impl ToTokens>) -> TokenStream {
    let items: Vec<_> = items.into_iter().collect();
    field(name, (!items.is_empty()).then(|| quote!(&[#(#items),*])))
}

fn flags(flags: impl IntoIterator<Item = (bool, &'static str)>) -> TokenStream {
    let flags = flags.into_iter().filter(|(is_set, _)| *is_set).map(|(_, flag)| format_ident!("{flag}"));
    quote!(flags: flags!(#(#flags)*),)
}

fn visibility(visibility: Visibility) -> &'static str {
    ["PUBLIC", "PROTECTED", "PRIVATE"][visibility as usize]
}

/// The visibility comes first.
fn modifiers(modifiers: Modifiers) -> impl Iterator<Item = (bool, &'static str)> {
    let narrowed = modifiers.set_visibility.filter(|&set| set > modifiers.visibility || set == Visibility::Private);
    [
        (true, visibility(modifiers.visibility)),
        (narrowed == Some(Visibility::Protected), "PROTECTED_SET"),
        (narrowed == Some(Visibility::Private), "PRIVATE_SET"),
        (modifiers.is_static, "STATIC"),
        (modifiers.is_abstract, "ABSTRACT"),
        (modifiers.is_final, "FINAL"),
        (modifiers.is_readonly, "READONLY"),
    ]
    .into_iter()
}

/// A body that is data for an entry of the runtime's, since rustc would take far longer over it as code.
pub(crate) enum AsData {
    Array(Vec<u8>),
    Declarations(Vec<ClassId>),
}

impl AsData {
    pub(crate) fn of(unit: &Unit, id: FunctionId) -> Option<Self> {
        let function = unit.function(id);
        match (function.kind, function.sole_result().map(|result| &result.kind)) {
            (FunctionKind::Initializer, Some(ExprKind::Array(items))) => constant_array::encode(items).map(Self::Array),
            (FunctionKind::Main, _) => {
                let (last, others) = function.body.split_last()?;
                let is_plain =
                    matches!(&last.kind, StmtKind::Return(Some(Expr { kind: ExprKind::Literal(Literal::Int(1)), .. })));
                let class = |stmt: &Stmt| match stmt.kind {
                    StmtKind::DeclareClass(class) if unit.file_of(id).hoisted.contains(&Hoisted::Class(class)) => {
                        Some(class)
                    }
                    _ => None,
                };
                others.iter().map(class).collect::<Option<_>>().filter(|_| is_plain).map(Self::Declarations)
            }
            _ => None,
        }
    }
}

impl Module<'_> {
    fn entry(&mut self, id: FunctionId) -> TokenStream {
        match AsData::of(self.analysis.unit, id) {
            Some(AsData::Array(bytes)) => {
                let once = self.pool.array(&bytes);
                quote!(entry: Once::entry, code: Some(&#once),)
            }
            Some(AsData::Declarations(classes)) => {
                let classes = classes.iter().map(|class| &self.class_decls[class.index()]);
                quote!(entry: script::Declarations::entry, code: Some(&script::Declarations(&[#(&#classes),*])),)
            }
            None => {
                field("entry", (!self.analysis.unit.function(id).modifiers.is_abstract).then(|| body::entry(self, id)))
            }
        }
    }

    pub(crate) fn declare_function(&mut self, id: FunctionId) -> TokenStream {
        let (function, usage) = (self.analysis.unit.function(id), self.analysis.usage(id));
        let (kind, enclosing) = match function.kind {
            FunctionKind::Main => (Some(quote!(FunctionKind::Main)), None),
            _ if self.analysis.unit.is_block_body(id) => (Some(quote!(FunctionKind::Main)), None),
            FunctionKind::Function | FunctionKind::Method => (None, None),
            FunctionKind::Closure { enclosing } => {
                (Some(quote!(FunctionKind::Closure)), Some(self.function_reference(enclosing)))
            }
            FunctionKind::Initializer => (Some(quote!(FunctionKind::Initializer)), None),
        };
        let variables: Vec<VarId> =
            function.captures.iter().map(|capture| capture.inner).chain(function.statics.iter().copied()).collect();
        let variables = variables.iter().filter_map(|variable| match &function.variables[variable.index()] {
            Variable::Named(name) => Some(name),
            Variable::Temporary => None,
        });
        let class = function
            .class
            .filter(|_| function.kind == FunctionKind::Method)
            .map(|class| self.class_sites[class.index()].clone());
        let fields = [
            field("name", (!function.name.is_empty()).then(|| self.pool.literal(&function.name))),
            flags(modifiers(function.modifiers).chain([
                (function.returns == Passing::ByReference, "BY_REFERENCE"),
                (function.parameters.last().is_some_and(|last| last.is_variadic), "VARIADIC"),
                (function.is_simple(), "SIMPLE"),
                (function.is_generator, "GENERATOR"),
                (function.is_generator && usage.has_finally, "HAS_FINALLY"),
                (enclosing.is_some() && usage.uses_this, "USES_THIS"),
            ])),
            field("kind", kind),
            some("class", class.map(|site| quote!(&#site))),
            some("enclosing", enclosing),
            list("parameters", function.parameters.iter().map(|parameter| self.parameter(parameter))),
            field("return_type", function.return_type.as_ref().map(|ty| self.type_decl(ty))),
            list("variables", variables.map(|name| self.pool.literal(name))),
            list("static_defaults", function.static_defaults.iter().map(|default| self.initializer(default))),
            field("captures", (!function.captures.is_empty()).then(|| number(function.captures.len()))),
            some("returned_property", function.returned_property().map(|name| self.pool.literal(name))),
            self.entry(id),
            self.annotations(&function.annotations),
        ];
        let (name, line, end_line) =
            (&self.function_decls[id.index()], number(function.line), number(function.end_line));
        let file = number(self.analysis.unit.file_index(id));
        quote!(static #name: FunctionDecl = FunctionDecl { #(#fields)* file: Some(&FILES[#file]), line: #line, end_line: #end_line, ..FunctionDecl::DEFAULT };)
    }

    pub(crate) fn function_reference(&self, id: FunctionId) -> TokenStream {
        let decl = &self.function_decls[id.index()];
        quote!(&#decl)
    }

    fn parameter(&mut self, parameter: &Parameter) -> TokenStream {
        let (name, line) = (self.pool.literal(&parameter.name), number(parameter.line));
        let own = [
            (parameter.passing == Passing::ByReference, "BY_REFERENCE"),
            (parameter.is_variadic, "VARIADIC"),
            (parameter.is_promoted, "PROMOTED"),
        ];
        let fields = [
            if own.iter().any(|(is_set, _)| *is_set) { flags(own) } else { quote!() },
            field("ty", parameter.ty.as_ref().map(|ty| self.type_decl(ty))),
            some("default", parameter.default.as_ref().map(|default| self.initializer(default))),
            self.annotations(&parameter.annotations),
        ];
        quote!(ParameterDecl { name: #name, #(#fields)* line: #line, ..ParameterDecl::DEFAULT })
    }

    fn type_decl(&mut self, ty: &Type) -> TokenStream {
        let (mut builtin, mut classes) = (Vec::new(), Vec::new());
        for atom in &ty.0 {
            match atom {
                TypeAtom::Classes(names) => {
                    let sites = names.iter().map(|name| self.pool.class_site(name));
                    classes.push(quote!([#(#sites)*]));
                }
                _ => builtin.push(format_ident!("{}", format!("{atom:?}").to_uppercase())),
            }
        }
        if classes.is_empty() { quote!(ty!(#(#builtin)*)) } else { quote!(ty!(#(#builtin)*; #(#classes)*)) }
    }

    fn initializer(&mut self, initializer: &Initializer) -> TokenStream {
        let (variant, value) = match initializer {
            Initializer::Literal(Literal::Null) => return quote!(Initializer::Null),
            Initializer::EmptyArray => return quote!(Initializer::EmptyArray),
            Initializer::Literal(Literal::Bool(flag)) => (quote!(Bool), quote!(#flag)),
            Initializer::Literal(Literal::Int(int)) => (quote!(Int), Code::int_literal(*int).tokens),
            Initializer::Literal(Literal::Float(float)) => (quote!(Float), Code::float_literal(*float).tokens),
            Initializer::Literal(Literal::String(bytes)) => (quote!(Str), self.pool.literal(bytes).into_token_stream()),
            Initializer::Code { function, text } => {
                let (function, text) = (self.function_reference(*function), self.pool.literal(text));
                (quote!(Code), quote!(#function, #text))
            }
        };
        quote!(Initializer::#variant(#value))
    }

    fn annotations(&mut self, annotations: &Annotations) -> TokenStream {
        let is_empty = annotations.doc_comment.is_none() && annotations.attributes.is_empty();
        field("annotations", (!is_empty).then(|| self.annotations_value(annotations)))
    }

    /// A constant `&Annotations`.
    pub(crate) fn annotations_value(&mut self, annotations: &Annotations) -> TokenStream {
        let attribute = |attribute: &php2rs_ir::Attribute| {
            let (name, line) = (self.pool.literal(&attribute.name), number(attribute.line));
            let arguments = attribute.arguments.iter().map(|(name, value)| {
                let (name, value) = (self.optional_literal(name.as_ref()), self.initializer(value));
                quote!((#name, #value))
            });
            quote!(AttributeDecl { name: #name, arguments: &[#(#arguments),*], line: #line })
        };
        let attributes: Vec<_> = annotations.attributes.iter().map(attribute).collect();
        let doc_comment = self.optional_literal(annotations.doc_comment.as_ref());
        quote!(&Annotations { doc_comment: #doc_comment, attributes: &[#(#attributes),*] })
    }

    pub(crate) fn optional_literal(&mut self, text: Option<&Bytes>) -> TokenStream {
        text.map(|text| self.pool.literal(text)).map_or(quote!(None), |literal| quote!(Some(#literal)))
    }

    pub(crate) fn site_reference(&mut self, name: &[u8]) -> TokenStream {
        let site = self.pool.class_site(name);
        quote!(&#site)
    }

    pub(crate) fn declare_class(&mut self, id: ClassId) -> TokenStream {
        let class = self.analysis.unit.class(id);
        let (kind, backing) = match class.kind {
            ClassKind::Class => (None, None),
            ClassKind::Interface => (Some(quote!(Interface)), None),
            ClassKind::Trait => (Some(quote!(Trait)), None),
            ClassKind::Enum(EnumBacking::None) => (Some(quote!(Enum)), None),
            ClassKind::Enum(EnumBacking::Int) => (Some(quote!(Enum)), Some(quote!(ty!(INT)))),
            ClassKind::Enum(EnumBacking::String) => (Some(quote!(Enum)), Some(quote!(ty!(STRING)))),
        };
        let constant = |module: &mut Self, constant: &php2rs_ir::ClassConstant| {
            let (name, line) = (module.pool.literal(&constant.name), number(constant.line));
            let fields = [
                flags(modifiers(constant.modifiers).chain([(constant.is_case, "CASE")])),
                field("ty", constant.ty.as_ref().map(|ty| module.type_decl(ty))),
                field("value", constant.value.as_ref().map(|value| module.initializer(value))),
                module.annotations(&constant.annotations),
            ];
            quote!(ConstantDecl { name: #name, #(#fields)* line: #line, ..ConstantDecl::DEFAULT })
        };
        let fields = [
            field("kind", kind.map(|kind| quote!(ClassKind::#kind))),
            flags(modifiers(class.modifiers).skip(1).chain([(class.is_anonymous, "ANONYMOUS")])),
            field("backing", backing),
            some("parent", class.parent.as_ref().map(|name| self.site_reference(name))),
            list("interfaces", class.interfaces.iter().map(|name| self.site_reference(name))),
            list("traits", class.traits.iter().map(|name| self.site_reference(name))),
            list("trait_rules", class.trait_rules.iter().map(|rule| self.trait_rule(rule))),
            list("constants", class.constants.iter().map(|declared| constant(self, declared))),
            list("properties", class.properties.iter().map(|property| self.property(property))),
            list("methods", class.methods.iter().map(|&method| self.function_reference(method))),
            some(
                "layout",
                self.analysis.world.family(id).map(|family| number(family.first)).map(|index| quote!(&LAYOUTS[#index])),
            ),
            self.annotations(&class.annotations),
        ];
        let (name, site, line, end_line) =
            (&self.class_decls[id.index()], &self.class_sites[id.index()], number(class.line), number(class.end_line));
        let file = number(self.analysis.unit.class_file_index(id));
        quote!(static #name: ClassDecl = ClassDecl { #(#fields)* file: Some(&FILES[#file]), line: #line, end_line: #end_line, ..ClassDecl::new(&#site) };)
    }

    fn property(&mut self, property: &Property) -> TokenStream {
        let (name, line) = (self.pool.literal(&property.name), number(property.line));
        let fields = [
            flags(
                modifiers(property.modifiers)
                    .chain([(property.is_promoted, "PROMOTED"), (property.is_virtual, "VIRTUAL")]),
            ),
            field("ty", property.ty.as_ref().map(|ty| self.type_decl(ty))),
            some("default", property.default.as_ref().map(|default| self.initializer(default))),
            some("get", property.get.map(|hook| self.function_reference(hook))),
            some("set", property.set.map(|hook| self.function_reference(hook))),
            self.annotations(&property.annotations),
        ];
        quote!(PropertyDecl { name: #name, #(#fields)* line: #line, ..PropertyDecl::DEFAULT })
    }

    fn trait_rule(&mut self, rule: &TraitRule) -> TokenStream {
        match rule {
            TraitRule::InsteadOf { from, method, excluded } => {
                let (from, method) = (self.site_reference(from), self.pool.literal(method));
                let excluded = excluded.iter().map(|name| self.site_reference(name));
                quote!(TraitRule::InsteadOf { from: #from, method: #method, excluded: &[#(#excluded),*] })
            }
            TraitRule::Alias { from, method, alias, visibility: changed, is_final } => {
                let from = from
                    .as_ref()
                    .map(|name| self.site_reference(name))
                    .map_or(quote!(None), |site| quote!(Some(#site)));
                let (method, alias) = (self.pool.literal(method), self.optional_literal(alias.as_ref()));
                let flags =
                    flags(changed.map(|changed| (true, visibility(changed))).into_iter().chain([(*is_final, "FINAL")]));
                quote!(TraitRule::Alias { from: #from, method: #method, alias: #alias, #flags })
            }
        }
    }
}
