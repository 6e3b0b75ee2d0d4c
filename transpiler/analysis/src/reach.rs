//! Which extensions' functions and classes a program can reach.
//!
//! Constants, settings and hooks are always linked, so only names of functions and classes matter here.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use php2rs_ir::{
    Argument, ArgumentKind, Callee, ClassName, Expr, ExprKind, FunctionKind, Literal, Node, Type, TypeAtom, Unit, walk,
};
use rustc_hash::FxHashMap;

use crate::builtins;

#[derive(Debug, PartialEq, Eq)]
pub enum Reach {
    /// It may look up a name that is not in its text.
    All,
    Only(Vec<&'static str>),
}

/// The extensions whose every look-up by name is accounted for here, and the others that each one uses by name.
const UNDERSTOOD: &[(&str, &[&str])] = &[
    ("Core", &[]),
    ("SPL", &["standard"]),
    ("bcmath", &[]),
    ("ctype", &[]),
    ("date", &[]),
    ("hash", &["standard"]),
    ("iconv", &["standard"]),
    ("intl", &[]),
    ("json", &[]),
    ("mbstring", &["pcre", "standard"]),
    ("pcntl", &["standard"]),
    ("pcre", &[]),
    ("posix", &["standard"]),
    ("random", &[]),
    ("standard", &["random"]),
    ("tokenizer", &[]),
    ("zlib", &["standard"]),
];

/// Functions that take the name of a function or a class in a parameter that is not declared `callable`.
const TAKE_NAMES: &str = "class_alias class_exists class_implements class_parents class_uses constant defined \
    enum_exists function_exists get_class_methods get_class_vars get_parent_class interface_exists is_a is_callable \
    is_subclass_of method_exists ob_start pcntl_signal property_exists stream_filter_register stream_register_wrapper \
    stream_wrapper_register trait_exists";

/// The starts of the names of functions that list builtins, or take names from data, settings or variadic arguments.
const OPEN_ENDED: &str = "array_diff_u array_intersect_u array_udiff array_uintersect assert get_declared_ \
    get_defined_functions get_extension_funcs preg_replace_callback_array spl_autoload spl_classes unserialize";

/// `Closure`'s methods that take a name.
const METHODS: &str = "bind bindto fromcallable";

struct Owner {
    extension: &'static str,
    /// A function's `callable` parameters.
    callables: Vec<usize>,
    /// A class whose methods take names.
    is_open_ended: bool,
}

/// By whether it is a class, and its lower-case name. The runtime's `signatures` test keeps the table current.
static OWNERS: LazyLock<FxHashMap<(bool, Vec<u8>), Owner>> = LazyLock::new(|| {
    let read = |row: &'static str| {
        let [kind, name, extension, detail] = *row.split('\t').collect::<Vec<_>>() else { return None };
        let callables = detail.split(',').filter_map(|index| index.parse().ok()).collect();
        let is_open_ended = kind == "class" && (name == "Fiber" || extension == "SPL" && detail != "throwable");
        Some(((kind == "class", name.to_ascii_lowercase().into_bytes()), Owner { extension, callables, is_open_ended }))
    };
    include_str!("owners.tsv").lines().filter_map(read).collect()
});

pub fn reach(unit: &Unit) -> Reach {
    let mut survey = Survey { is_open: unit.has_company || unit.files.len() > 1, extensions: BTreeSet::new() };
    for class in &unit.classes {
        let ancestors = class.parent.iter().chain(&class.interfaces).chain(&class.traits);
        ancestors.chain([&class.name]).for_each(|name| survey.class(name));
        class.properties.iter().for_each(|property| survey.ty(&property.ty));
        class.constants.iter().for_each(|constant| survey.ty(&constant.ty));
    }
    for function in &unit.functions {
        if function.kind == FunctionKind::Function {
            survey.function(&function.name, Some(&[]));
        }
        function.parameters.iter().for_each(|parameter| survey.ty(&parameter.ty));
        survey.ty(&function.return_type);
        walk(&function.body, &mut |node| survey.node(node));
    }
    if survey.is_open { Reach::All } else { Reach::Only(survey.extensions.into_iter().collect()) }
}

struct Survey {
    is_open: bool,
    extensions: BTreeSet<&'static str>,
}

impl Survey {
    fn node(&mut self, node: Node<'_>) {
        match node {
            Node::Class(ClassName::Named(name)) => self.class(name),
            Node::Class(ClassName::Value(_)) => self.is_open = true,
            Node::Expr(expr) => match &expr.kind {
                ExprKind::Include { .. } | ExprKind::Eval(_) => self.is_open = true,
                ExprKind::Call(call) => self.call(&call.callee, Some(&call.arguments)),
                ExprKind::ClosureOf(callee) => self.call(callee, None),
                _ => {}
            },
            Node::Class(_) | Node::Stmt(_) | Node::Place(..) => {}
        }
    }

    fn call(&mut self, callee: &Callee, arguments: Option<&[Argument]>) {
        match callee {
            Callee::Function(name) => self.function(&name.global(), arguments),
            Callee::Value(value) => self.name_in(value),
            Callee::Method { name, .. } | Callee::Static { name, .. } => {
                self.is_open |= name.as_string().is_none_or(|name| lists(METHODS, &name.to_ascii_lowercase()));
            }
            Callee::ParentHook { .. } => {}
        }
    }

    /// `arguments` are unknown where the function becomes a value.
    fn function(&mut self, name: &[u8], arguments: Option<&[Argument]>) {
        let key = name.to_ascii_lowercase();
        let Some(owner) = self.owner(false, &key) else { return };
        self.is_open |= OPEN_ENDED.split(' ').any(|start| key.starts_with(start.as_bytes()));
        let takes_names = lists(TAKE_NAMES, &key);
        match arguments.filter(|all| all.iter().all(|argument| matches!(argument.kind, ArgumentKind::Positional))) {
            Some(arguments) => (arguments.iter().enumerate())
                .filter(|(index, _)| takes_names || owner.callables.contains(index))
                .for_each(|(_, argument)| self.name_in(&argument.value)),
            None => self.is_open |= takes_names || !owner.callables.is_empty(),
        }
    }

    /// A value that may be taken for a callable or a class.
    fn name_in(&mut self, value: &Expr) {
        match &value.kind {
            ExprKind::Literal(Literal::String(name)) if !name.contains(&b':') => {
                let name = name.strip_prefix(b"\\").unwrap_or(name);
                self.function(name, None);
                self.class(name);
            }
            ExprKind::Literal(Literal::String(_)) => self.is_open = true,
            ExprKind::Literal(_) | ExprKind::Closure(_) | ExprKind::ClosureOf(_) => {}
            _ => self.is_open = true,
        }
    }

    fn ty(&mut self, ty: &Option<Type>) {
        for atom in ty.iter().flat_map(|ty| &ty.0) {
            match atom {
                TypeAtom::Callable => self.is_open = true,
                TypeAtom::Classes(names) => names.iter().for_each(|name| self.class(name)),
                _ => {}
            }
        }
    }

    fn class(&mut self, name: &[u8]) {
        self.is_open |= self.owner(true, &name.to_ascii_lowercase()).is_some_and(|owner| owner.is_open_ended);
    }

    /// Finds a builtin, and links its extension.
    fn owner(&mut self, is_class: bool, key: &[u8]) -> Option<&'static Owner> {
        let owner = OWNERS.get(&(is_class, key.to_vec()));
        match owner {
            Some(Owner { extension: "", .. }) => {}
            Some(owner) => self.link(owner.extension),
            None => self.is_open |= if is_class { builtins::has_class(key) } else { builtins::has_function(key) },
        }
        owner
    }

    fn link(&mut self, extension: &'static str) {
        match UNDERSTOOD.iter().find(|(known, _)| *known == extension) {
            Some((_, needs)) if self.extensions.insert(extension) => needs.iter().for_each(|need| self.link(need)),
            Some(_) => {}
            None => self.is_open = true,
        }
    }
}

fn lists(names: &str, key: &[u8]) -> bool {
    names.split(' ').any(|name| name.as_bytes() == key)
}
