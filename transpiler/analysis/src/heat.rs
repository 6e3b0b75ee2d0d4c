//! Which code is worth inlining the runtime into.
//!
//! rustc takes much longer over an inlined operation than over a call of it. So the code that is likely to run
//! most often is inlined, up to a budget. The estimate goes by names alone, and a wrong one costs only time.

use php2rs_ir::{Callee, ClassName, Expr, ExprKind, FunctionId, FunctionKind, Node, Stmt, StmtKind, walk, walk_expr};

use crate::World;

#[derive(Clone, Copy, Debug, Hash, PartialEq, Eq)]
pub enum Effort {
    /// As little for rustc to do as can be.
    Quick,
    Full,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Heat {
    Cold,
    /// Only its loops are inlined.
    Loops,
    Hot,
}

/// How many rounds a loop is taken to have.
const ROUNDS: f64 = 8.0;
/// The expressions that an entry script may have inlined whatever its size.
const BASE_BUDGET: usize = 4000;
/// Beyond those, one in this many may be.
const SHARE: usize = 16;
/// How far one function's nested loops may pass the budget.
const MAX_OVERDRAFT: usize = 500;

#[derive(Default)]
struct Shape {
    /// The expressions outside loops and within them.
    sizes: [usize; 2],
    /// How often those within loops run for each call, in all.
    looped_runs: f64,
    calls: Vec<Call>,
}

struct Call {
    target: FunctionId,
    /// How often it is made for each call of the function that holds it.
    times: f64,
    /// How many functions it may reach.
    rivals: f64,
}

pub(crate) fn estimate(world: &World<'_>, effort: Effort) -> Vec<Heat> {
    let functions = &world.unit.functions;
    let mut heat = vec![Heat::Cold; functions.len()];
    if effort == Effort::Quick {
        return heat;
    }
    let shapes: Vec<_> = (0..).map(FunctionId).take(functions.len()).map(|id| shape(world, id)).collect();
    let mut offers = Vec::new();
    for (index, (shape, [frequency, most])) in shapes.iter().zip(frequencies(world, &shapes)).enumerate() {
        offers.extend((most >= ROUNDS).then_some((frequency, index, Heat::Hot)));
        offers.extend(
            (shape.sizes[1] > 0 && most > 0.0)
                .then(|| (frequency * shape.looped_runs / shape.sizes[1] as f64, index, Heat::Loops)),
        );
    }
    offers.sort_by(|left, right| right.0.total_cmp(&left.0));
    let total: usize = shapes.iter().flat_map(|shape| shape.sizes).sum();
    let mut budget = total / SHARE + if world.unit.has_entry { BASE_BUDGET } else { 0 };
    for (_, index, wanted) in offers {
        let [outside, within] = shapes[index].sizes;
        let cost = |heat| [0, within, within + outside][heat as usize];
        // A library's main loop is often larger than the whole budget, and is still worth it.
        let is_nested = shapes[index].looped_runs >= within as f64 * ROUNDS * ROUNDS / 2.0;
        let allowance = if wanted == Heat::Loops && is_nested && budget > 0 { budget + MAX_OVERDRAFT } else { budget };
        if let Some(more) = cost(wanted).checked_sub(cost(heat[index])).filter(|&more| more <= allowance) {
            (budget, heat[index]) = (budget.saturating_sub(more), wanted);
        }
    }
    heat
}

/// How often each function is likely to run, and how often if it takes every call that may reach it.
fn frequencies(world: &World<'_>, shapes: &[Shape]) -> Vec<[f64; 2]> {
    let mut is_called = vec![false; shapes.len()];
    shapes.iter().flat_map(|shape| &shape.calls).for_each(|call| is_called[call.target.index()] = true);
    // What nothing calls by name is a callback, a magic method or a library's interface.
    let repeats = world.is_open || shapes.iter().any(|shape| shape.sizes[1] > 0);
    let own = |(function, is_called): (&php2rs_ir::Function, bool)| match function.kind {
        FunctionKind::Main | FunctionKind::Initializer => 1.0,
        _ if is_called => f64::from(u8::from(!world.unit.has_entry)),
        _ if repeats && world.unit.has_entry => ROUNDS,
        _ => 1.0,
    };
    let own: Vec<_> = world.unit.functions.iter().zip(is_called).map(|function| [own(function); 2]).collect();
    // Recursion has no limit, so the rounds are counted.
    (0..8).fold(own.clone(), |before, _| {
        let mut after = own.clone();
        for (shape, [likely, most]) in shapes.iter().zip(before) {
            for call in &shape.calls {
                after[call.target.index()][0] += likely * call.times / call.rivals;
                after[call.target.index()][1] += most * call.times;
            }
        }
        after
    })
}

fn shape(world: &World<'_>, id: FunctionId) -> Shape {
    let function = world.unit.function(id);
    // How often each expression runs for one call.
    let mut runs = vec![1.0_f64; function.expression_count as usize];
    let mut scale = |node: Node<'_>, factor: f64| {
        if let Node::Expr(expr) = node {
            runs[expr.id.index()] = (runs[expr.id.index()] * factor).min(ROUNDS.powi(4));
        }
    };
    walk(&function.body, &mut |node| match node {
        Node::Stmt(
            stmt @ Stmt { kind: StmtKind::While { .. } | StmtKind::DoWhile { .. } | StmtKind::Foreach(_), .. },
        ) => walk(std::slice::from_ref(stmt), &mut |inner| scale(inner, ROUNDS)),
        Node::Expr(Expr { kind: ExprKind::Throw(thrown), .. }) => walk_expr(thrown, &mut |inner| scale(inner, 0.0)),
        _ => {}
    });
    let mut shape = Shape::default();
    walk(&function.body, &mut |node| {
        let Node::Expr(expr) = node else { return };
        let times = runs[expr.id.index()];
        if times > 0.0 && !matches!(expr.kind, ExprKind::Literal(_)) {
            shape.sizes[usize::from(times > 1.0)] += 1;
            shape.looped_runs += if times > 1.0 { times } else { 0.0 };
        }
        let targets = targets(world, id, expr);
        let is_closure = matches!(expr.kind, ExprKind::Closure(_));
        let times = |target| times * if is_closure || target == id && targets.len() == 1 { ROUNDS } else { 1.0 };
        shape.calls.extend(targets.iter().map(|&target| Call {
            target,
            times: times(target),
            rivals: targets.len() as f64,
        }));
    });
    shape
}

/// The functions that an expression may run.
fn targets(world: &World<'_>, caller: FunctionId, expr: &Expr) -> Vec<FunctionId> {
    match &expr.kind {
        ExprKind::Closure(closure) => vec![*closure],
        ExprKind::New { class, .. } => {
            let constructors = world.namesakes(true, b"__construct").iter().copied();
            let is_meant = |&constructor: &FunctionId| {
                let owner = world.unit.function(constructor).class;
                match (class, world.resolve(caller, class)) {
                    (_, Some(class)) => world.method_of(class, b"__construct") == Some(Some(constructor)),
                    (ClassName::Named(name), _) => owner.is_some_and(|owner| world.unit.class(owner).name == *name),
                    _ => owner == world.unit.function(caller).class,
                }
            };
            constructors.filter(is_meant).collect()
        }
        ExprKind::Call(call) => match &call.callee {
            Callee::Function(name) => [world.namesakes(false, &name.name), world.namesakes(false, &name.global())]
                .into_iter()
                .find(|found| !found.is_empty())
                .unwrap_or_default()
                .to_vec(),
            Callee::Method { name, .. } | Callee::Static { name, .. } => {
                name.as_string().map(|name| world.namesakes(true, name).to_vec()).unwrap_or_default()
            }
            Callee::Value(_) | Callee::ParentHook { .. } => Vec::new(),
        },
        _ => Vec::new(),
    }
}
