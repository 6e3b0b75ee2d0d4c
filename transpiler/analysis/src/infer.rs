//! Infers the types in every body, until what each function returns has settled.

mod call;
mod expression;
mod flow;
mod narrow;
pub(crate) mod place;
mod statement;

use std::collections::BTreeSet;

use php2rs_ir::{FunctionId, FunctionKind, Passing, Unit};
use rustc_hash::FxHashMap;

use crate::{Analysis, CallPlan, Effort, Heat, Kinds, Ty, Usage, Variant, Version, World, heat, silence};
use flow::Flow;

type Key = (FunctionId, Variant);

/// What bodies learn of each other.
#[derive(Default)]
struct Summaries {
    parameters: FxHashMap<Key, Vec<Ty>>,
    returns: FxHashMap<Key, Ty>,
    /// The bodies whose types depend on each result.
    callers: FxHashMap<Key, BTreeSet<Key>>,
    /// The kinds of number that callers are sure to pass to each parameter.
    passed: FxHashMap<(FunctionId, usize), Kinds>,
    /// Every call goes through the binder, which is less for rustc to compile.
    binds_all: bool,
}

pub fn analyse(unit: &Unit, effort: Effort) -> Analysis<'_> {
    let world = World::survey(unit);
    let functions = || (0..).map(FunctionId).take(unit.functions.len());
    let heat = heat::estimate(&world, effort);
    let usages: Vec<_> = functions().map(|id| Usage::of(&world, id, heat[id.index()])).collect();
    let declared = |id: FunctionId| {
        unit.function(id).parameters.iter().map(|parameter| world.parameter_type(id, parameter)).collect::<Vec<_>>()
    };
    let mut summaries = Summaries {
        parameters: functions().map(|id| ((id, Variant::General), declared(id))).collect(),
        binds_all: effort == Effort::Quick,
        ..Summaries::default()
    };
    let mut versions = settle(&world, &usages, &mut summaries);

    let numeric: Vec<_> = functions()
        .filter_map(|id| Some(((id, Variant::Numeric), numeric_parameters(&world, &usages, &summaries, id)?)))
        .collect();
    if !numeric.is_empty() {
        summaries.parameters.extend(numeric);
        summaries.returns.clear();
        versions = settle(&world, &usages, &mut summaries);
    }
    let mut is_target = vec![false; unit.functions.len()];
    for plan in versions.values().flat_map(|version| version.calls.values()) {
        match plan {
            CallPlan::Direct(function, ..) => is_target[function.index()] = true,
            CallPlan::Guessed(guesses) => guesses.iter().for_each(|guess| is_target[guess.method.index()] = true),
            CallPlan::Dynamic | CallPlan::Builtin(_) | CallPlan::Fallback(_) => {}
        }
    }
    let silent = silence::silent_versions(&world, &versions);
    Analysis { unit, world, effort, usages, is_target, silent, versions }
}

fn settle(world: &World<'_>, usages: &[Usage], summaries: &mut Summaries) -> FxHashMap<Key, Version> {
    let mut versions = FxHashMap::default();
    let mut pending: BTreeSet<Key> = summaries.parameters.keys().copied().collect();
    while let Some(key) = pending.pop_last() {
        let mut version = Flow::infer(world, &usages[key.0.index()], summaries, key);
        let known = summaries.returns.get(&key).copied().unwrap_or(Ty::NEVER);
        version.returns = known.widen(version.returns);
        if version.returns != known {
            summaries.returns.insert(key, version.returns);
            pending.extend(summaries.callers.get(&key).into_iter().flatten());
        }
        versions.insert(key, version);
    }
    versions
}

/// The parameters of a second version, for a function that does enough with its numbers to repay one.
fn numeric_parameters(world: &World<'_>, usages: &[Usage], summaries: &Summaries, id: FunctionId) -> Option<Vec<Ty>> {
    let (function, usage, general) =
        (world.unit.function(id), &usages[id.index()], &summaries.parameters[&(id, Variant::General)]);
    let is_recursive =
        summaries.callers.get(&(id, Variant::General)).is_some_and(|callers| callers.contains(&(id, Variant::General)));
    let is_small = function.expression_count <= 40;
    let guess = |(index, ty): (usize, &Ty)| match summaries.passed.get(&(id, index)) {
        Some(kinds)
            if ty.kinds == Kinds::ANY
                && function.parameters[index].passing == Passing::ByValue
                && !usage.is_shared(php2rs_ir::VarId(index as u32)) =>
        {
            Ty::from(if kinds.contains(Kinds::FLOAT) { Kinds::FLOAT } else { Kinds::INT })
        }
        _ => *ty,
    };
    let numeric: Vec<_> = general.iter().enumerate().map(guess).collect();
    (numeric != *general
        && function.kind != FunctionKind::Main
        && usage.heat > Heat::Cold
        && (usage.has_loop || is_recursive || is_small))
        .then_some(numeric)
}
