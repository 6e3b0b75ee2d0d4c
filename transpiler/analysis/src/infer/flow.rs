//! The types of one body's variables as control moves through it.

use php2rs_ir::{CaptureMode, Function, FunctionId, LoopId, Passing, VarId, Variable};
use rustc_hash::FxHashMap;

use super::{Key, Summaries};
use crate::{Kinds, Storage, Ty, Usage, Version, World};

/// The variables' types at one point. Code that cannot be reached still gets types, so that it can be emitted.
#[derive(Clone, PartialEq)]
pub(super) struct State {
    pub(super) variables: Vec<Ty>,
    pub(super) is_reachable: bool,
}

impl State {
    pub(super) fn join(&mut self, other: &Self) {
        self.merge(other, Ty::join);
    }

    pub(super) fn merge(&mut self, other: &Self, merge: fn(Ty, Ty) -> Ty) {
        if self.is_reachable == other.is_reachable {
            self.variables
                .iter_mut()
                .zip(&other.variables)
                .filter(|(own, other)| **own != **other)
                .for_each(|(own, other)| *own = merge(*own, *other));
        } else if other.is_reachable {
            self.clone_from(other);
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Jump {
    Break(LoopId),
    Continue(LoopId),
}

pub(super) struct Flow<'a, 'u> {
    pub(super) world: &'a World<'u>,
    pub(super) usage: &'a Usage,
    pub(super) summaries: &'a mut Summaries,
    pub(super) key: Key,
    pub(super) function: &'u Function,
    pub(super) version: Version,
    pub(super) state: State,
    /// All that each variable ever holds, or is seen to hold.
    held: Vec<Ty>,
    /// The states that have jumped to a point that is still ahead.
    pub(super) jumps: FxHashMap<Jump, State>,
    /// The state at each loop's start, kept so that a loop within a loop need not settle afresh.
    pub(super) heads: FxHashMap<LoopId, State>,
    /// For each enclosing `try`, every state that it has passed through.
    pub(super) attempts: Vec<State>,
}

impl<'a, 'u> Flow<'a, 'u> {
    pub(super) fn infer(world: &'a World<'u>, usage: &'a Usage, summaries: &'a mut Summaries, key: Key) -> Version {
        let (function, parameters) = (world.unit.function(key.0), summaries.parameters[&key].clone());
        let initial = |variable: &Variable| {
            if matches!(variable, Variable::Temporary) { Ty::NEVER } else { Kinds::UNDEFINED.into() }
        };
        let version = Version {
            parameters: parameters.clone(),
            returns: Ty::NEVER,
            storage: Vec::new(),
            types: vec![Ty::NEVER; function.expression_count as usize],
            roots: FxHashMap::default(),
            calls: FxHashMap::default(),
            fields: FxHashMap::default(),
        };
        let mut flow = Self {
            world,
            usage,
            summaries,
            key,
            function,
            version,
            state: State { variables: function.variables.iter().map(initial).collect(), is_reachable: true },
            held: vec![Ty::NEVER; function.variables.len()],
            jumps: FxHashMap::default(),
            heads: FxHashMap::default(),
            attempts: Vec::new(),
        };
        parameters.into_iter().zip(0..).for_each(|(ty, index)| flow.set(VarId(index), ty));
        for capture in &function.captures {
            flow.set(capture.inner, if capture.mode == CaptureMode::Implicit { Kinds::all().into() } else { Ty::ANY });
        }
        flow.block(&function.body);
        if function.is_generator {
            flow.version.returns = Ty::object(None);
        } else if function.returns == Passing::ByReference {
            flow.version.returns = Ty::ANY;
        }
        flow.version.storage =
            (0..).map(VarId).take(function.variables.len()).map(|variable| flow.storage(variable)).collect();
        flow.version
    }

    pub(super) fn id(&self) -> FunctionId {
        self.key.0
    }

    pub(super) fn get(&mut self, variable: VarId) -> Ty {
        let own = self.state.variables[variable.index()];
        let ty = match self.usage.is_shared(variable) {
            true if self.usage.is_named[variable.index()] || own.may_be(Kinds::UNDEFINED) => Kinds::all().into(),
            true => Ty::ANY,
            false => own,
        };
        self.held[variable.index()] = self.held[variable.index()].join(ty);
        ty
    }

    pub(super) fn set(&mut self, variable: VarId, ty: Ty) {
        self.held[variable.index()] = self.held[variable.index()].join(ty);
        self.overwrite(variable, ty);
    }

    /// Changes a variable in a way that its storage need not be able to hold, unless something then reads it.
    pub(super) fn overwrite(&mut self, variable: VarId, ty: Ty) {
        self.state.variables[variable.index()] = ty;
        for attempt in &mut self.attempts {
            attempt.variables[variable.index()] = attempt.variables[variable.index()].join(ty);
        }
    }

    pub(super) fn unset(&mut self, variable: VarId) {
        match self.function.variables[variable.index()] {
            Variable::Temporary => {}
            // A backtrace shows that a parameter is gone.
            Variable::Named(_) if variable.index() < self.function.parameters.len() => {
                self.set(variable, Kinds::UNDEFINED.into())
            }
            Variable::Named(_) => self.overwrite(variable, Kinds::UNDEFINED.into()),
        }
    }

    /// Keeps a variable from being unboxed, since the runtime changes it in place.
    pub(super) fn keep_boxed(&mut self, variable: VarId) {
        self.held[variable.index()] = Ty::ANY;
    }

    fn storage(&self, variable: VarId) -> Storage {
        let (index, ty) = (variable.index(), self.held[variable.index()]);
        let is_parameter = index < self.function.parameters.len();
        let unboxed = [
            (Kinds::INT, Storage::Int),
            (Kinds::FLOAT, Storage::Float),
            (Kinds::BOOL, Storage::Bool),
            (Kinds::NUMBER, Storage::Number),
        ];
        match unboxed.into_iter().find(|(kinds, _)| ty.is(*kinds) && !self.usage.is_aliased[index]) {
            _ if self.usage.is_named[index] => Storage::Table,
            Some((_, storage)) => storage,
            None if self.function.is_generator || is_parameter && self.usage.is_changed[index] => Storage::Frame,
            None if self.usage.is_aliased[index] => Storage::Slot,
            None if is_parameter => Storage::Borrowed,
            None => Storage::Value,
        }
    }
}
