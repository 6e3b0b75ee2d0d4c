//! PHP code within a Rust program: a file whose top-level code is a function of the variables that Rust binds.

use crate::{
    Annotations, Bytes, Callee, Diagnostic, Expr, ExprKind, Function, FunctionId, FunctionKind, Node, Options,
    Parameter, Passing, Root, Start, StmtKind, Subject, Type, TypeAtom, Unit, lower, walk,
};

/// A variable that Rust gives a block.
pub struct Bound {
    pub name: Bytes,
    pub passing: Passing,
    /// The type of its value, where the Rust source shows that.
    pub ty: Option<TypeAtom>,
}

impl Bound {
    /// Whether a block can have a variable of its own with this name.
    pub fn allows(name: &[u8]) -> bool {
        !matches!(name, b"this" | b"GLOBALS") && !lower::is_superglobal(name)
    }
}

pub struct Block {
    pub unit: Unit,
    /// The body for each set of argument types. The last is the unit's `main`, which takes any that Rust can pass.
    pub versions: Vec<FunctionId>,
    /// The top-level code has a `return` with a value.
    pub has_result: bool,
}

/// Up to this many numbers get a version for every mix of integers and floats. Each version costs rustc time.
const MAX_MIXED: usize = 2;

pub fn compile_block(source: &[u8], start: Start, bound: &[Bound]) -> Result<Block, Diagnostic> {
    let file = php2rs_syntax::parse(source, start)?;
    php2rs_syntax::with_deep_stack(move || {
        let mut unit = Unit { has_entry: true, has_company: true, ..Unit::default() };
        lower::lower(&mut unit, &file, Options { start, ..Options::default() }, Some(bound))?;
        let main = &mut unit.functions[0];
        main.kind = FunctionKind::Function;
        main.parameters = bound.iter().map(parameter).collect();

        let mut has_result = false;
        walk(&main.body, &mut |node| {
            has_result |= matches!(node, Node::Stmt(stmt) if matches!(stmt.kind, StmtKind::Return(Some(_))));
        });
        let copies = numeric_copies(main);
        let versions =
            (unit.functions.len() as u32..).map(FunctionId).take(copies.len()).chain([FunctionId(0)]).collect();
        unit.functions.extend(copies);
        Ok(Block { unit, versions, has_result })
    })
}

fn parameter(variable: &Bound) -> Parameter {
    Parameter {
        name: variable.name.clone(),
        ty: variable.ty.clone().map(|atom| Type(vec![atom])),
        passing: variable.passing,
        default: None,
        is_variadic: false,
        is_promoted: false,
        line: 1,
        annotations: Annotations::default(),
    }
}

/// A macro cannot see Rust's types, so a body with a loop is copied for the numbers that it may be given.
fn numeric_copies(main: &Function) -> Vec<Function> {
    let numbers = possible_numbers(main);
    // Each copy would have static variables of its own.
    if numbers.is_empty() || main.names_variables || !main.statics.is_empty() {
        return Vec::new();
    }
    let copy = |is_float: &dyn Fn(usize) -> bool| {
        let mut copy = main.clone();
        for (position, &index) in numbers.iter().enumerate() {
            let atom = if is_float(position) { TypeAtom::Float } else { TypeAtom::Int };
            copy.parameters[index].ty = Some(Type(vec![atom]));
        }
        copy
    };
    match numbers.len() {
        count @ ..=MAX_MIXED => (0..1 << count).map(|mix| copy(&|position| mix >> position & 1 == 1)).collect(),
        _ => vec![copy(&|_| false), copy(&|_| true)],
    }
}

/// The untyped parameters of a body with a loop that it never indexes, iterates or calls.
fn possible_numbers(main: &Function) -> Vec<usize> {
    let (mut others, mut has_loop) = (Vec::new(), false);
    walk(&main.body, &mut |node| match node {
        Node::Stmt(stmt) => {
            has_loop |= matches!(stmt.kind, StmtKind::While { .. } | StmtKind::DoWhile { .. } | StmtKind::Foreach(_));
            if let StmtKind::Foreach(foreach) = &stmt.kind
                && let Subject::ByValue(subject) = &foreach.subject
            {
                others.extend(subject.as_variable());
            }
        }
        Node::Place(place, _) => {
            if let (Root::Variable(variable), [_, ..]) = (&place.root, &place.steps[..]) {
                others.push(*variable);
            }
        }
        Node::Expr(Expr { kind: ExprKind::Call(call), .. }) => match &call.callee {
            Callee::Value(value) => others.extend(value.as_variable()),
            Callee::Method { object, .. } => others.extend(object.as_variable()),
            _ => {}
        },
        Node::Expr(_) | Node::Class(_) => {}
    });
    let is_possible = |&index: &usize| {
        let parameter = &main.parameters[index];
        let is_other = others.iter().any(|other| other.index() == index);
        has_loop && parameter.ty.is_none() && parameter.passing == Passing::ByValue && !is_other
    };
    (0..main.parameters.len()).filter(is_possible).collect()
}
