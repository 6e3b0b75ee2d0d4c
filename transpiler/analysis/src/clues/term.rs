//! The strings that an expression may give, as far as they can be told without running it.

use php2rs_ir::{
    ArrayItem, BinaryOp, Binding, Bytes, Callee, ClassName, Expr, ExprKind, Function, Initializer, Literal, Node,
    StmtKind, Subject, Unit, VarId, walk,
};
use rustc_hash::FxHashMap;

#[derive(Clone, Debug)]
pub enum Term {
    Text(Bytes),
    Constant(Bytes),
    Concat(Vec<Term>),
    /// `dirname`.
    Folder(Box<Term>),
    Choice(Vec<Term>),
    Unknown,
}

/// One string that a term may give.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spelling {
    pub text: Vec<u8>,
    /// Otherwise something unknown follows `text`.
    pub is_whole: bool,
}

/// Each value that the program gives each constant.
pub type Constants = FxHashMap<Bytes, Vec<Term>>;

/// Variables and constants are followed this far, which also ends a cycle among them.
const MAX_DEPTH: u32 = 6;
const MAX_CHOICES: usize = 256;

impl Term {
    pub fn spellings(&self, constants: &Constants) -> Vec<Spelling> {
        self.spell(constants, 0)
    }

    fn spell(&self, constants: &Constants, depth: u32) -> Vec<Spelling> {
        let unknown = || vec![Spelling { text: Vec::new(), is_whole: false }];
        let any = |terms: &[Self], depth| -> Vec<_> {
            terms.iter().flat_map(|term| term.spell(constants, depth)).take(MAX_CHOICES).collect()
        };
        match self {
            Self::Text(text) => vec![Spelling { text: text.to_vec(), is_whole: true }],
            Self::Unknown => unknown(),
            Self::Choice(terms) => any(terms, depth),
            Self::Constant(name) => {
                constants.get(name).filter(|_| depth < MAX_DEPTH).map_or_else(unknown, |terms| any(terms, depth + 1))
            }
            Self::Folder(path) => {
                let folder = |Spelling { text, is_whole }| Spelling {
                    text: if is_whole { folder_of(&text).to_vec() } else { Vec::new() },
                    is_whole,
                };
                path.spell(constants, depth).into_iter().map(folder).collect()
            }
            Self::Concat(parts) => parts.iter().fold(Self::Text([].into()).spell(constants, depth), |starts, part| {
                let ends = part.spell(constants, depth);
                let continued = |start: Spelling| match start.is_whole {
                    true => ends
                        .iter()
                        .map(|end| Spelling { text: [&start.text[..], &end.text].concat(), ..*end })
                        .collect(),
                    false => vec![start],
                };
                starts.into_iter().flat_map(continued).take(MAX_CHOICES).collect()
            }),
        }
    }

    /// The known runs of text in it, of which those after something unknown count too.
    pub fn fragments(&self, constants: &Constants) -> Vec<Vec<u8>> {
        let Self::Concat(parts) = self else {
            return self.spellings(constants).into_iter().map(|it| it.text).collect();
        };
        let runs = parts.split(|part| matches!(part, Self::Unknown)).map(|run| Self::Concat(run.to_vec()));
        runs.flat_map(|run| run.spellings(constants)).map(|spelling| spelling.text).collect()
    }
}

fn folder_of(path: &[u8]) -> &[u8] {
    let path = path.strip_suffix(b"/").unwrap_or(path);
    path.iter().rposition(|&byte| byte == b'/').map_or(b".", |slash| &path[..slash.max(1)])
}

/// Makes terms of one body's expressions.
pub(super) struct Reader<'u> {
    unit: &'u Unit,
    path: &'u [u8],
    function: &'u Function,
    /// Whatever each variable is given anywhere in the body. `None` is a value that no expression shows.
    values: FxHashMap<VarId, Vec<Option<&'u Expr>>>,
}

impl<'u> Reader<'u> {
    pub(super) fn new(unit: &'u Unit, path: &'u [u8], function: &'u Function) -> Self {
        let mut values: FxHashMap<VarId, Vec<_>> = FxHashMap::default();
        let mut note = |variable: Option<VarId>, value| variable.map(|it| values.entry(it).or_default().push(value));
        (0..function.parameters.len() as u32).for_each(|index| _ = note(Some(VarId(index)), None));
        let mut loops = Vec::new();
        walk(&function.body, &mut |node| match node {
            Node::Expr(Expr { kind: ExprKind::Assign { target, value }, .. }) => {
                _ = note(target.as_variable(), Some(&**value))
            }
            Node::Expr(Expr { kind: ExprKind::Update { target, op: BinaryOp::Concat, .. }, .. }) => {
                _ = note(target.as_variable(), None)
            }
            Node::Expr(Expr { kind: ExprKind::Let { bindings, .. }, .. }) => {
                for (variable, binding) in bindings {
                    note(Some(*variable), if let Binding::Value(value) = binding { Some(value) } else { None });
                }
            }
            Node::Stmt(php2rs_ir::Stmt { kind: StmtKind::Foreach(foreach), .. }) => {
                if let (Some(variable), Subject::ByValue(subject)) = (foreach.value.as_variable(), &foreach.subject) {
                    loops.push((variable, subject));
                }
            }
            _ => {}
        });
        for (variable, subject) in loops {
            let arrays =
                subject.as_variable().and_then(|list| values.get(&list).cloned()).unwrap_or(vec![Some(subject)]);
            let elements = arrays.into_iter().flat_map(|array| match array.map(|array| &array.kind) {
                Some(ExprKind::Array(items)) => items
                    .iter()
                    .map(|item| if let ArrayItem::Value { value, .. } = item { Some(value) } else { None })
                    .collect(),
                _ => vec![None],
            });
            values.entry(variable).or_default().extend(elements);
        }
        Self { unit, path, function, values }
    }

    pub(super) fn initializer(unit: &'u Unit, path: &'u [u8], value: &Initializer) -> Term {
        match value {
            Initializer::Literal(Literal::String(text)) => Term::Text(text.clone()),
            Initializer::Code { function, .. } => {
                let function = unit.function(*function);
                function.sole_result().map_or(Term::Unknown, |value| Self::new(unit, path, function).term(value))
            }
            Initializer::Literal(_) | Initializer::EmptyArray => Term::Unknown,
        }
    }

    pub(super) fn starts_from_file(expr: &Expr) -> bool {
        match &expr.kind {
            ExprKind::File | ExprKind::Directory => true,
            ExprKind::Concat(parts) | ExprKind::Interpolate(parts) => parts.first().is_some_and(Self::starts_from_file),
            ExprKind::Call(call) => {
                matches!(&call.callee, Callee::Function(name) if matches!(&*name.global(), b"dirname" | b"realpath"))
                    && call.arguments.first().is_some_and(|argument| Self::starts_from_file(&argument.value))
            }
            _ => false,
        }
    }

    pub(super) fn term(&self, expr: &Expr) -> Term {
        self.read(expr, &mut Vec::new())
    }

    /// `open` holds the variables that are being followed.
    fn read(&self, expr: &Expr, open: &mut Vec<VarId>) -> Term {
        match &expr.kind {
            ExprKind::Literal(Literal::String(text)) => Term::Text(text.clone()),
            ExprKind::File => Term::Text(self.path.into()),
            ExprKind::Directory => Term::Text(folder_of(self.path).into()),
            ExprKind::Constant(name) => match &**name.fallback.as_ref().unwrap_or(&name.name) {
                b"DIRECTORY_SEPARATOR" => Term::Text((*b"/").into()),
                b"PATH_SEPARATOR" => Term::Text((*b":").into()),
                _ => Term::Choice(name.fallback.iter().chain([&name.name]).cloned().map(Term::Constant).collect()),
            },
            ExprKind::ClassConstant { class, name } => {
                let class = match class {
                    ClassName::Named(class) => Some(class),
                    ClassName::Scope | ClassName::Static => self.function.class.map(|id| &self.unit.class(id).name),
                    ClassName::Parent | ClassName::Value(_) | ClassName::Anonymous(_) => None,
                };
                let qualified =
                    |(class, name): (&Bytes, &[u8])| Term::Constant([class, &b"::"[..], name].concat().into());
                class.zip(name.as_string()).map_or(Term::Unknown, qualified)
            }
            ExprKind::Concat(parts) | ExprKind::Interpolate(parts) => {
                Term::Concat(parts.iter().map(|part| self.read(part, open)).collect())
            }
            ExprKind::Coalesce(parts) => Term::Choice(parts.iter().map(|part| self.read(part, open)).collect()),
            ExprKind::Conditional { arms, otherwise } => {
                let results = arms.iter().map(|(_, result)| result).chain([&**otherwise]);
                Term::Choice(results.map(|result| self.read(result, open)).collect())
            }
            ExprKind::Assign { value, .. } | ExprKind::Let { result: value, .. } | ExprKind::Silence(value) => {
                self.read(value, open)
            }
            ExprKind::Read(place) | ExprKind::ReadQuietly(place) => {
                let variable =
                    place.as_variable().filter(|it| !open.contains(it) && open.len() < MAX_DEPTH as usize / 2);
                let Some((variable, values)) = variable.and_then(|it| Some((it, self.values.get(&it)?))) else {
                    return Term::Unknown;
                };
                open.push(variable);
                let choices = values.iter().take(32).map(|value| value.map_or(Term::Unknown, |it| self.read(it, open)));
                let choice = Term::Choice(choices.collect());
                open.pop();
                choice
            }
            ExprKind::Call(call) => {
                let Callee::Function(name) = &call.callee else { return Term::Unknown };
                let arguments: Vec<_> = call.arguments.iter().map(|argument| &argument.value).collect();
                match (&*name.global(), &arguments[..]) {
                    (b"realpath" | b"stream_resolve_include_path", [path]) => self.read(path, open),
                    (b"dirname", [path]) => Term::Folder(self.read(path, open).into()),
                    (b"dirname", [path, Expr { kind: ExprKind::Literal(Literal::Int(levels @ 1..64)), .. }]) => {
                        (0..*levels).fold(self.read(path, open), |path, _| Term::Folder(path.into()))
                    }
                    (b"implode" | b"join", [glue, Expr { kind: ExprKind::Array(items), .. }]) => {
                        let glue = self.read(glue, open);
                        let parts = items.iter().flat_map(|item| match item {
                            ArrayItem::Value { value, .. } => [glue.clone(), self.read(value, open)],
                            ArrayItem::Reference { .. } | ArrayItem::Spread(_) => [glue.clone(), Term::Unknown],
                        });
                        Term::Concat(parts.skip(1).collect())
                    }
                    _ => Term::Unknown,
                }
            }
            _ => Term::Unknown,
        }
    }
}
