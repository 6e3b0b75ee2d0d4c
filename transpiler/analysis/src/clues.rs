//! What one file says of the other files, classes and functions that its program needs.

mod term;

use php2rs_ir::{
    ArrayItem, Bytes, Callee, ClassName, Expr, ExprKind, Function, FunctionKind, GlobalName, Line, Literal, Node,
    StmtKind, Type, TypeAtom, Unit, walk,
};
use rustc_hash::FxHashSet;
use term::Reader;
pub use term::{Constants, Spelling, Term};

#[derive(Default)]
pub struct Clues {
    pub includes: Vec<(Line, Term)>,
    pub evals: Vec<Line>,
    /// The paths that start from `__DIR__` or `__FILE__`, outside includes.
    pub named_paths: Vec<(Line, Term)>,
    /// What `set_include_path` may be given.
    pub include_paths: Vec<Term>,
    /// The constants that may hold a path. A class's is `Class::NAME`.
    pub constants: Vec<(Bytes, Term)>,
    /// The string literals that are short enough to be a name or a path, in order and each once.
    pub strings: Vec<Bytes>,
    pub declared_classes: Vec<Bytes>,
    pub declared_functions: Vec<Bytes>,
    /// The classes that code cannot run without.
    pub used_classes: Vec<(Line, Bytes)>,
    /// The classes that types, `instanceof`, `catch` and attributes name, which need not exist.
    pub tested_classes: Vec<Bytes>,
    pub calls: Vec<(Line, GlobalName)>,
    /// A measure of the time that compiling it takes.
    pub weight: usize,
    /// The line of a body that is too large for rustc. Its whole file is interpreted.
    pub oversized: Option<Line>,
}

/// rustc's memory grows with the square of a function's size. It took 3.8 GB for 30,000 expressions.
const MAX_EXPRESSIONS: usize = 10_000;

const MAX_STRING: usize = 512;

/// `path` is where the file lies now.
pub fn gather(unit: &Unit, path: &[u8]) -> Clues {
    let mut clues = Clues::default();
    for class in &unit.classes {
        clues.declared_classes.extend((!class.is_anonymous).then(|| class.name.clone()));
        let ancestors = class.parent.iter().chain(&class.interfaces).chain(&class.traits);
        clues.used_classes.extend(ancestors.map(|name| (class.line, name.clone())));
        clues.tested_classes.extend(class.annotations.attributes.iter().map(|attribute| attribute.name.clone()));
        class.properties.iter().for_each(|property| clues.note_type(property.ty.as_ref()));
        let defaults = class.properties.iter().map(|property| &property.default);
        for value in defaults.chain(class.constants.iter().map(|constant| &constant.value)).flatten() {
            if let php2rs_ir::Initializer::Literal(Literal::String(text)) = value {
                clues.strings.push(text.clone());
            }
        }
        for constant in &class.constants {
            let term = constant.value.as_ref().map(|value| Reader::initializer(unit, path, value));
            clues.note_constant(&[&class.name, &b"::"[..], &constant.name].concat(), term);
        }
        clues.weight += 4 * (1 + class.properties.len() + class.constants.len());
    }
    unit.functions.iter().for_each(|function| clues.note_function(&Reader::new(unit, path, function), function));
    let mut seen = FxHashSet::default();
    clues.strings.retain(|text| text.len() <= MAX_STRING && seen.insert(text.clone()));
    clues
}

/// An array of literals is data, and counts as one expression.
fn is_oversized(function: &Function) -> bool {
    fn is_data(expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::Array(items) => items
                .iter()
                .all(|item| matches!(item, ArrayItem::Value { key, value } if key.iter().chain([value]).all(is_data))),
            kind => matches!(kind, ExprKind::Literal(_)),
        }
    }
    let (mut all, mut data) = (0, 0);
    walk(&function.body, &mut |node| {
        let Node::Expr(expr) = node else { return };
        all += 1;
        if let ExprKind::Array(items) = &expr.kind
            && is_data(expr)
        {
            data += items.len() + items.iter().filter(|it| matches!(it, ArrayItem::Value { key: Some(_), .. })).count();
        }
    });
    all - data >= MAX_EXPRESSIONS
}

impl Clues {
    fn note_type(&mut self, ty: Option<&Type>) {
        for atom in ty.iter().flat_map(|ty| &ty.0) {
            if let TypeAtom::Classes(names) = atom {
                self.tested_classes.extend_from_slice(names);
            }
        }
    }

    fn note_constant(&mut self, name: &[u8], term: Option<Term>) {
        self.constants.extend(term.filter(|term| !matches!(term, Term::Unknown)).map(|term| (name.into(), term)));
    }

    fn note_function(&mut self, reader: &Reader<'_>, function: &Function) {
        self.declared_functions.extend((function.kind == FunctionKind::Function).then(|| function.name.clone()));
        function.parameters.iter().for_each(|parameter| self.note_type(parameter.ty.as_ref()));
        self.note_type(function.return_type.as_ref());
        self.tested_classes.extend(function.annotations.attributes.iter().map(|attribute| attribute.name.clone()));
        self.weight += 8;
        self.oversized = self.oversized.or(is_oversized(function).then_some(function.line));
        // The parts of a path are not paths of their own.
        let mut is_spent = vec![false; function.expression_count as usize];
        let mut line = function.line;
        walk(&function.body, &mut |node| match node {
            Node::Stmt(stmt) => {
                line = stmt.line;
                if let StmtKind::DeclareConstant { name, value, .. } = &stmt.kind {
                    self.note_constant(name, Some(reader.term(value)));
                }
            }
            Node::Class(ClassName::Named(name)) => self.tested_classes.push(name.clone()),
            Node::Place(php2rs_ir::Place { root: php2rs_ir::Root::StaticProperty { class, .. }, .. }, _) => {
                self.note_use(line, class)
            }
            Node::Class(_) | Node::Place(..) => {}
            Node::Expr(expr) => {
                self.note_expr(reader, expr);
                let is_path = !is_spent[expr.id.index()] && Reader::starts_from_file(expr);
                self.named_paths.extend(is_path.then(|| (expr.line, reader.term(expr))));
                if is_path || matches!(expr.kind, ExprKind::Include { .. }) {
                    php2rs_ir::walk_expr(expr, &mut |part| {
                        if let Node::Expr(part) = part {
                            is_spent[part.id.index()] = true;
                        }
                    });
                }
            }
        });
    }

    fn note_use(&mut self, line: Line, class: &ClassName) {
        if let ClassName::Named(name) = class {
            self.used_classes.push((line, name.clone()));
        }
    }

    fn note_expr(&mut self, reader: &Reader<'_>, expr: &Expr) {
        self.weight += usize::from(!matches!(expr.kind, ExprKind::Literal(_) | ExprKind::Array(_)));
        match &expr.kind {
            ExprKind::Literal(Literal::String(text)) => self.strings.push(text.clone()),
            ExprKind::Include { path, .. } => self.includes.push((expr.line, reader.term(path))),
            ExprKind::Eval(_) => self.evals.push(expr.line),
            ExprKind::New { class, .. } | ExprKind::ClassConstant { class, .. } => self.note_use(expr.line, class),
            ExprKind::Call(call) => match &call.callee {
                Callee::Static { class, .. } => self.note_use(expr.line, class),
                Callee::Function(name) => {
                    self.calls.push((expr.line, name.clone()));
                    let arguments: Vec<_> = call.arguments.iter().map(|argument| &argument.value).collect();
                    match (&*name.global(), &arguments[..]) {
                        (b"define", [name, value, ..]) => {
                            name.as_string().inspect(|name| self.note_constant(name, Some(reader.term(value))));
                        }
                        (b"set_include_path", [value]) => self.include_paths.push(reader.term(value)),
                        (b"ini_set", [name, value]) if name.as_string() == Some(b"include_path") => {
                            self.include_paths.push(reader.term(value))
                        }
                        _ => {}
                    }
                }
                Callee::Value(_) | Callee::Method { .. } | Callee::ParentHook { .. } => {}
            },
            _ => {}
        }
    }
}
