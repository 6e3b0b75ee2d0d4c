//! What the program's declarations say, before any body is looked into.

mod constants;
mod hierarchy;
mod methods;
mod properties;
mod references;
mod types;

pub use constants::KnownConstant;
pub use hierarchy::Span;
use php2rs_ir::{
    Annotations, Callee, ClassId, ClassKind, ClassName, Expr, ExprKind, Function, FunctionId, FunctionKind, GlobalName,
    Hoisted, Literal, Node, Passing, Root, StmtKind, Unit, walk,
};
pub use properties::{Field, FieldAccess};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::builtins::{self, TABLE};

pub struct World<'u> {
    pub unit: &'u Unit,
    /// Code that the compiler has not seen may be loaded.
    pub is_open: bool,
    /// Releasing a value may run PHP code.
    pub has_destructors: bool,
    /// An object may have arithmetic operators.
    pub has_overloads: bool,
    /// The functions that exist before the first statement of their file, by that file and lower-case name.
    functions: FxHashMap<(usize, Vec<u8>), FunctionId>,
    /// Every function and method, by lower-case name.
    namesakes: FxHashMap<(bool, Vec<u8>), Vec<FunctionId>>,
    /// The globals that functions name. `None` says that any may be reached.
    named_globals: Option<FxHashSet<&'u [u8]>>,
    /// The values that the program gives each constant, where they are literals.
    constants: FxHashMap<&'u [u8], Vec<Option<&'u Literal>>>,
    defines_any_constant: bool,
    /// The classes that are sure to be what their names mean, by lower-case name.
    classes: FxHashMap<Vec<u8>, ClassId>,
    /// The classes whose slots are predicted, each before its descendants.
    layouts: Vec<hierarchy::Layout<'u>>,
    layout_of: FxHashMap<ClassId, usize>,
}

/// Builtins that act when an object is freed, or that load code.
const WATCHING_CLASSES: &[&[u8]] = &[b"fiber", b"splfileobject"];
const WATCHING_FUNCTIONS: &[&[u8]] =
    &[b"stream_wrapper_register", b"stream_register_wrapper", b"stream_filter_register"];

impl<'u> World<'u> {
    pub(crate) fn survey(unit: &'u Unit) -> Self {
        let mut world = Self {
            unit,
            is_open: unit.has_company || unit.files.len() > 1,
            has_destructors: false,
            has_overloads: false,
            functions: FxHashMap::default(),
            namesakes: FxHashMap::default(),
            named_globals: Some([&b"argv"[..], b"argc"].into_iter().collect()),
            constants: FxHashMap::default(),
            defines_any_constant: false,
            classes: FxHashMap::default(),
            layouts: Vec::new(),
            layout_of: FxHashMap::default(),
        };
        for (function, id) in unit.functions.iter().zip((0..).map(FunctionId)) {
            let (is_method, key) = (function.kind == FunctionKind::Method, function.name.to_ascii_lowercase());
            world.has_destructors |= is_method && key == b"__destruct";
            // No call can name a hook.
            if !key.starts_with(b"$") {
                world.namesakes.entry((is_method, key)).or_default().push(id);
            }
            walk(&function.body, &mut |node| world.note(function, node));
        }
        for hoisted in unit.files.iter().flat_map(|file| &file.hoisted) {
            if let Hoisted::Function(id) = *hoisted {
                world.functions.insert((unit.file_index(id), unit.function(id).name.to_ascii_lowercase()), id);
            }
        }
        if world.is_open {
            (world.has_destructors, world.has_overloads, world.defines_any_constant, world.named_globals) =
                (true, true, true, None);
        }
        world.has_overloads &= TABLE.classes.contains_key(&b"bcmath\\number"[..]);
        world.predict_classes();
        world
    }

    fn note(&mut self, function: &Function, node: Node<'u>) {
        match node {
            Node::Stmt(stmt) => match &stmt.kind {
                StmtKind::Try { finally: Some(_), .. } => self.has_destructors |= function.is_generator,
                StmtKind::DeclareConstant { name, value, .. } => self.note_constant(name, Some(value)),
                _ => {}
            },
            Node::Place(place, _) => match (&place.root, &mut self.named_globals) {
                (Root::Global(name), Some(names)) if name.as_string().is_some() => names.extend(name.as_string()),
                (Root::Global(_), _) => self.named_globals = None,
                _ => {}
            },
            Node::Class(ClassName::Named(name)) => {
                self.has_destructors |= WATCHING_CLASSES.iter().any(|class| class.eq_ignore_ascii_case(name));
                self.has_overloads |= name.eq_ignore_ascii_case(b"bcmath\\number");
            }
            Node::Class(_) => {}
            Node::Expr(expr) => self.note_expr(expr),
        }
    }

    fn note_expr(&mut self, expr: &'u Expr) {
        match &expr.kind {
            ExprKind::Include { .. } | ExprKind::Eval(_) => self.is_open = true,
            ExprKind::Globals => self.named_globals = None,
            ExprKind::Literal(Literal::String(text)) => {
                self.is_open |= text.eq_ignore_ascii_case(b"spl_autoload");
                self.defines_any_constant |= text.eq_ignore_ascii_case(b"define");
                self.has_overloads |= text.windows(13).any(|part| part.eq_ignore_ascii_case(b"bcmath\\number"));
            }
            ExprKind::ClosureOf(callee) => {
                self.defines_any_constant |= matches!(&**callee, Callee::Function(name) if name.global() == b"define");
            }
            ExprKind::Call(call) => {
                let Callee::Function(name) = &call.callee else { return };
                let argument = |index: usize| call.arguments.get(index).map(|argument| &argument.value);
                match (&name.global()[..], argument(0).map(|first| (&first.kind, first.as_string()))) {
                    (b"define", Some((_, Some(name)))) => self.note_constant(name, argument(1)),
                    (b"define", _) => self.defines_any_constant = true,
                    (b"spl_autoload", _)
                    | (b"spl_autoload_register", None | Some((ExprKind::Literal(Literal::Null), _))) => {
                        self.is_open = true
                    }
                    (b"unserialize", _) => self.has_overloads = true,
                    (name, _) => self.has_destructors |= WATCHING_FUNCTIONS.contains(&name),
                }
            }
            _ => {}
        }
    }

    fn note_constant(&mut self, name: &'u [u8], value: Option<&'u Expr>) {
        let literal =
            value.and_then(|value| if let ExprKind::Literal(literal) = &value.kind { Some(literal) } else { None });
        self.constants.entry(name).or_default().push(literal);
    }

    pub(crate) fn names_global(&self, name: &[u8]) -> bool {
        self.named_globals.as_ref().is_none_or(|names| names.contains(name))
    }

    pub(crate) fn namesakes(&self, is_method: bool, name: &[u8]) -> &[FunctionId] {
        self.namesakes.get(&(is_method, name.to_ascii_lowercase())).map_or(&[], Vec::as_slice)
    }

    /// Whether the program may give the caller's namespace the function that an unqualified name means first.
    fn is_claimed(&self, name: &GlobalName) -> bool {
        let is_elsewhere = self.unit.unsettled_functions.iter().any(|other| other.eq_ignore_ascii_case(&name.name));
        name.fallback.is_some() && (is_elsewhere || !self.namesakes(false, &name.name).is_empty())
    }

    /// The builtin that a call reaches unless code that the compiler has not seen hides it.
    pub fn fallback(&self, name: &GlobalName) -> Option<&'static builtins::Function> {
        let key = name.global();
        let is_settled = !self.is_claimed(name) && !self.unit.unsettled_functions.iter().any(|other| **other == key);
        TABLE.functions.get(&key).filter(|_| is_settled && !self.functions.contains_key(&(0, key.clone())))
    }

    pub fn builtin(&self, name: &GlobalName) -> Option<&'static builtins::Function> {
        self.fallback(name).filter(|_| name.fallback.is_none() || !self.is_open)
    }

    /// The function that a call in the body `caller` is sure to reach: one of its own file's, or of the entry's.
    pub fn function(&self, caller: FunctionId, name: &GlobalName) -> Option<FunctionId> {
        let files = [Some(self.unit.file_index(caller)), self.unit.has_entry.then_some(0)];
        let find =
            |key: Vec<u8>| files.iter().flatten().find_map(|&file| self.functions.get(&(file, key.clone())).copied());
        find(name.name.to_ascii_lowercase())
            .or_else(|| find(name.global()).filter(|_| !self.is_open && !self.is_claimed(name)))
    }

    /// Whether this is top-level code that may run with another body's variables, `$this` and scope.
    pub fn may_be_included(&self, id: FunctionId) -> bool {
        self.is_open && self.unit.function(id).kind == FunctionKind::Main
    }

    /// Whether the function's body takes `$this`, `self` and `static` from whoever calls it.
    pub fn needs_callee(&self, id: FunctionId) -> bool {
        let function = self.unit.function(id);
        let is_in_trait = function.class.is_some_and(|class| self.unit.class(class).kind == ClassKind::Trait);
        function.is_generator
            || is_in_trait
            || self.may_be_included(id)
            || matches!(function.kind, FunctionKind::Closure { .. } | FunctionKind::Initializer)
    }

    /// The class that `self` is sure to name in a body.
    pub fn scope(&self, id: FunctionId) -> Option<ClassId> {
        let function = self.unit.function(id);
        function
            .class
            .filter(|&class| function.kind == FunctionKind::Method && self.unit.class(class).kind != ClassKind::Trait)
    }

    /// Whether a body may run in any class's scope.
    fn has_free_scope(&self, id: FunctionId) -> bool {
        let is_global = matches!(self.unit.function(id).kind, FunctionKind::Main | FunctionKind::Function);
        self.scope(id).is_none() && (!is_global || self.may_be_included(id))
    }

    /// Whether a call with `count` positional arguments needs nothing of the runtime's binder, if their types fit.
    pub(crate) fn is_callable_directly(&self, id: FunctionId, count: usize) -> bool {
        let function = self.unit.function(id);
        let has_literal_default = |parameter: &php2rs_ir::Parameter| {
            parameter.passing == Passing::ByValue
                && !matches!(parameter.default, None | Some(php2rs_ir::Initializer::Code { .. }))
        };
        !self.needs_callee(id)
            && !function.modifiers.is_abstract
            && function.returns == Passing::ByValue
            && !reports_use(&function.annotations)
            && !function.parameters.iter().any(|parameter| parameter.is_variadic)
            && function
                .parameters
                .get(count..)
                .is_some_and(|rest| rest.len() < 256 && rest.iter().all(has_literal_default))
    }
}

/// Whether using the declaration may raise a diagnostic.
fn reports_use(annotations: &Annotations) -> bool {
    annotations.attributes.iter().any(|attribute| {
        [&b"deprecated"[..], b"nodiscard"].iter().any(|name| attribute.name.eq_ignore_ascii_case(name))
    })
}
