//! The core's declarations for the IR's, each made on first use and kept for good.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use php2rs::{
    Annotations, AttributeDecl, ClassDecl, ClassKind, ClassSite, ConstantDecl, File, Flags, FunctionDecl, FunctionKind,
    Initializer, Literal, ParameterDecl, PropertyDecl, TraitRule, TypeDecl, TypeMask, text, ty,
};
use php2rs_ir::{self as ir, ClassId, FunctionId, TypeAtom};

use crate::code::Code;
use crate::{flatten, machine};

pub(crate) fn leak<T>(value: T) -> &'static T {
    Box::leak(Box::new(value))
}

pub(crate) fn list<T, U>(items: impl IntoIterator<Item = T>, convert: impl FnMut(T) -> U) -> &'static [U] {
    Box::leak(items.into_iter().map(convert).collect())
}

pub(crate) fn class_site(name: &[u8]) -> &'static ClassSite {
    leak(ClassSite::new(Literal::intern(name)))
}

pub(crate) struct Unit {
    pub(crate) ir: ir::Unit,
    pub(crate) file: &'static File,
    functions: Vec<OnceLock<&'static FunctionDecl>>,
    classes: Vec<OnceLock<&'static ClassDecl>>,
    sites: Vec<&'static ClassSite>,
}

/// What [`FunctionDecl::code`] holds. A function that is never called is never flattened.
pub(crate) struct Function {
    unit: &'static Unit,
    id: FunctionId,
    code: OnceLock<Code>,
}

impl Function {
    #[inline]
    pub(crate) fn code(decl: &'static FunctionDecl) -> &'static Code {
        let function: &Self =
            decl.code.and_then(|code| (code as &dyn std::any::Any).downcast_ref()).expect("this crate declared it");
        function.code.get_or_init(|| flatten::flatten(function.unit, function.unit.ir.function(function.id)))
    }
}

impl Unit {
    pub(crate) fn new(ir: ir::Unit, path: Literal) -> &'static Self {
        static ANONYMOUS: AtomicU32 = AtomicU32::new(0);
        let site = |class: &ir::Class| match class.is_anonymous {
            true => {
                let number = ANONYMOUS.fetch_add(1, Relaxed);
                class_site(&text!("{}\0{path}:{}${number:x}", php2rs::Text(&class.name), class.line))
            }
            false => class_site(&class.name),
        };
        leak(Self {
            file: leak(File::new(path, ir.files[0].strict_types)),
            functions: vec![OnceLock::new(); ir.functions.len()],
            classes: vec![OnceLock::new(); ir.classes.len()],
            sites: ir.classes.iter().map(site).collect(),
            ir,
        })
    }

    pub(crate) fn function(&'static self, id: FunctionId) -> &'static FunctionDecl {
        self.functions[id.index()].get_or_init(|| leak(self.declare_function(id)))
    }

    pub(crate) fn class(&'static self, id: ClassId) -> &'static ClassDecl {
        self.classes[id.index()].get_or_init(|| leak(self.declare_class(id)))
    }

    fn declare_function(&'static self, id: FunctionId) -> FunctionDecl {
        let function = self.ir.function(id);
        let (kind, enclosing) = match function.kind {
            ir::FunctionKind::Main => (FunctionKind::Main, None),
            ir::FunctionKind::Function | ir::FunctionKind::Method => (FunctionKind::Function, None),
            ir::FunctionKind::Closure { enclosing } => (FunctionKind::Closure, Some(self.function(enclosing))),
            ir::FunctionKind::Initializer => (FunctionKind::Initializer, None),
        };
        let variables = function.captures.iter().map(|capture| &capture.inner).chain(&function.statics);
        FunctionDecl {
            name: Literal::intern(&function.name),
            kind,
            flags: function_flags(function),
            class: function.class.filter(|_| kind == FunctionKind::Function).map(|class| self.sites[class.index()]),
            enclosing,
            parameters: list(&function.parameters, |parameter| self.parameter(parameter)),
            return_type: type_decl(function.return_type.as_ref()),
            variables: list(variables, |id| variable_name(&function.variables[id.index()]).unwrap_or(Literal::EMPTY)),
            captures: function.captures.len(),
            static_defaults: list(&function.static_defaults, |default| self.initializer(default)),
            returned_property: function.returned_property().map(Literal::intern),
            entry: match function {
                _ if function.modifiers.is_abstract => php2rs::call::abstract_entry,
                _ if function.is_generator => machine::enter_generator,
                _ => machine::enter,
            },
            code: Some(leak(Function { unit: self, id, code: OnceLock::new() })),
            file: Some(self.file),
            line: function.line,
            end_line: function.end_line,
            annotations: self.annotations(&function.annotations),
            ..FunctionDecl::DEFAULT
        }
    }

    fn parameter(&'static self, parameter: &ir::Parameter) -> ParameterDecl {
        ParameterDecl {
            name: Literal::intern(&parameter.name),
            flags: when(parameter.passing == ir::Passing::ByReference, Flags::BY_REFERENCE)
                | when(parameter.is_variadic, Flags::VARIADIC)
                | when(parameter.is_promoted, Flags::PROMOTED),
            ty: type_decl(parameter.ty.as_ref()),
            default: parameter.default.as_ref().map(|default| self.initializer(default)),
            line: parameter.line,
            annotations: self.annotations(&parameter.annotations),
        }
    }

    fn initializer(&'static self, initializer: &ir::Initializer) -> Initializer {
        match initializer {
            ir::Initializer::Literal(ir::Literal::Null) => Initializer::Null,
            ir::Initializer::Literal(ir::Literal::Bool(flag)) => Initializer::Bool(*flag),
            ir::Initializer::Literal(ir::Literal::Int(int)) => Initializer::Int(*int),
            ir::Initializer::Literal(ir::Literal::Float(float)) => Initializer::Float(*float),
            ir::Initializer::Literal(ir::Literal::String(bytes)) => Initializer::Str(Literal::intern(bytes)),
            ir::Initializer::EmptyArray => Initializer::EmptyArray,
            ir::Initializer::Code { function, text } => {
                Initializer::Code(self.function(*function), Literal::intern(text))
            }
        }
    }

    pub(crate) fn annotations(&'static self, annotations: &ir::Annotations) -> &'static Annotations {
        if annotations.doc_comment.is_none() && annotations.attributes.is_empty() {
            return &Annotations::NONE;
        }
        let attributes = list(&annotations.attributes, |attribute| AttributeDecl {
            name: Literal::intern(&attribute.name),
            arguments: list(&attribute.arguments, |(name, value)| {
                (name.as_deref().map(Literal::intern), self.initializer(value))
            }),
            line: attribute.line,
        });
        leak(Annotations { doc_comment: annotations.doc_comment.as_deref().map(Literal::intern), attributes })
    }

    fn declare_class(&'static self, id: ClassId) -> ClassDecl {
        let class = self.ir.class(id);
        let (kind, backing) = match class.kind {
            ir::ClassKind::Class => (ClassKind::Class, TypeDecl::NONE),
            ir::ClassKind::Interface => (ClassKind::Interface, TypeDecl::NONE),
            ir::ClassKind::Trait => (ClassKind::Trait, TypeDecl::NONE),
            ir::ClassKind::Enum(ir::EnumBacking::None) => (ClassKind::Enum, TypeDecl::NONE),
            ir::ClassKind::Enum(ir::EnumBacking::Int) => (ClassKind::Enum, ty!(INT)),
            ir::ClassKind::Enum(ir::EnumBacking::String) => (ClassKind::Enum, ty!(STRING)),
        };
        ClassDecl {
            kind,
            backing,
            flags: (modifiers(class.modifiers) - Flags::VISIBILITY) | when(class.is_anonymous, Flags::ANONYMOUS),
            parent: class.parent.as_deref().map(class_site),
            interfaces: class_sites(&class.interfaces),
            traits: class_sites(&class.traits),
            trait_rules: list(&class.trait_rules, trait_rule),
            constants: list(&class.constants, |constant| self.constant(constant)),
            properties: list(&class.properties, |property| self.property(property)),
            methods: list(&class.methods, |&method| self.function(method)),
            file: Some(self.file),
            line: class.line,
            end_line: class.end_line,
            annotations: self.annotations(&class.annotations),
            ..ClassDecl::new(self.sites[id.index()])
        }
    }

    fn constant(&'static self, constant: &ir::ClassConstant) -> ConstantDecl {
        ConstantDecl {
            name: Literal::intern(&constant.name),
            flags: modifiers(constant.modifiers) | when(constant.is_case, Flags::CASE),
            ty: type_decl(constant.ty.as_ref()),
            value: constant.value.as_ref().map_or(Initializer::Null, |value| self.initializer(value)),
            line: constant.line,
            annotations: self.annotations(&constant.annotations),
        }
    }

    fn property(&'static self, property: &ir::Property) -> PropertyDecl {
        PropertyDecl {
            name: Literal::intern(&property.name),
            flags: modifiers(property.modifiers)
                | when(property.is_promoted, Flags::PROMOTED)
                | when(property.is_virtual, Flags::VIRTUAL),
            ty: type_decl(property.ty.as_ref()),
            default: property.default.as_ref().map(|default| self.initializer(default)),
            get: property.get.map(|hook| self.function(hook)),
            set: property.set.map(|hook| self.function(hook)),
            line: property.line,
            annotations: self.annotations(&property.annotations),
        }
    }
}

pub(crate) fn variable_name(variable: &ir::Variable) -> Option<Literal> {
    match variable {
        ir::Variable::Named(name) => Some(Literal::intern(name)),
        ir::Variable::Temporary => None,
    }
}

fn class_sites(names: &[ir::Bytes]) -> &'static [&'static ClassSite] {
    list(names, |name| class_site(name))
}

fn when(condition: bool, flag: Flags) -> Flags {
    if condition { flag } else { Flags::empty() }
}

fn visibility(visibility: ir::Visibility) -> Flags {
    match visibility {
        ir::Visibility::Public => Flags::PUBLIC,
        ir::Visibility::Protected => Flags::PROTECTED,
        ir::Visibility::Private => Flags::PRIVATE,
    }
}

fn modifiers(modifiers: ir::Modifiers) -> Flags {
    let narrowed = modifiers.set_visibility.filter(|&set| set > modifiers.visibility || set == ir::Visibility::Private);
    visibility(modifiers.visibility)
        | when(narrowed == Some(ir::Visibility::Protected), Flags::PROTECTED_SET)
        | when(narrowed == Some(ir::Visibility::Private), Flags::PRIVATE_SET)
        | when(modifiers.is_static, Flags::STATIC)
        | when(modifiers.is_abstract, Flags::ABSTRACT)
        | when(modifiers.is_final, Flags::FINAL)
        | when(modifiers.is_readonly, Flags::READONLY)
}

fn function_flags(function: &ir::Function) -> Flags {
    let mut flags = modifiers(function.modifiers)
        | when(function.returns == ir::Passing::ByReference, Flags::BY_REFERENCE)
        | when(function.parameters.last().is_some_and(|last| last.is_variadic), Flags::VARIADIC)
        | when(function.is_simple(), Flags::SIMPLE)
        | when(function.is_generator, Flags::GENERATOR);
    let is_closure = matches!(function.kind, ir::FunctionKind::Closure { .. });
    if is_closure || function.is_generator {
        ir::walk(&function.body, &mut |node| match node {
            ir::Node::Stmt(ir::Stmt { kind: ir::StmtKind::Try { finally: Some(_), .. }, .. }) => {
                flags |= when(function.is_generator, Flags::HAS_FINALLY);
            }
            ir::Node::Place(ir::Place { root: ir::Root::This, .. }, _) => flags |= when(is_closure, Flags::USES_THIS),
            _ => {}
        });
    }
    flags
}

fn trait_rule(rule: &ir::TraitRule) -> TraitRule {
    match rule {
        ir::TraitRule::InsteadOf { from, method, excluded } => TraitRule::InsteadOf {
            from: class_site(from),
            method: Literal::intern(method),
            excluded: class_sites(excluded),
        },
        ir::TraitRule::Alias { from, method, alias, visibility: changed, is_final } => TraitRule::Alias {
            from: from.as_deref().map(class_site),
            method: Literal::intern(method),
            alias: alias.as_deref().map(Literal::intern),
            flags: changed.map_or(Flags::empty(), visibility) | when(*is_final, Flags::FINAL),
        },
    }
}

pub(crate) fn type_decl(ty: Option<&ir::Type>) -> TypeDecl {
    let Some(ir::Type(atoms)) = ty else { return TypeDecl::NONE };
    let mut classes = Vec::new();
    let mask = atoms.iter().map(|atom| match atom {
        TypeAtom::Null => TypeMask::NULL,
        TypeAtom::False => TypeMask::FALSE,
        TypeAtom::True => TypeMask::TRUE,
        TypeAtom::Bool => TypeMask::BOOL,
        TypeAtom::Int => TypeMask::INT,
        TypeAtom::Float => TypeMask::FLOAT,
        TypeAtom::String => TypeMask::STRING,
        TypeAtom::Array => TypeMask::ARRAY,
        TypeAtom::Object => TypeMask::OBJECT,
        TypeAtom::Callable => TypeMask::CALLABLE,
        TypeAtom::Iterable => TypeMask::ITERABLE,
        TypeAtom::Mixed => TypeMask::MIXED,
        TypeAtom::Void => TypeMask::VOID,
        TypeAtom::Never => TypeMask::NEVER,
        TypeAtom::Static => TypeMask::STATIC,
        TypeAtom::Classes(names) => {
            classes.push(class_sites(names));
            TypeMask::empty()
        }
    });
    TypeDecl { mask: mask.collect(), classes: classes.leak() }
}
