//! What the analysis hands on.

use php2rs_ir::{ClassId, Expr, ExprId, FunctionId, Place, Unit};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Effort, Field, Span, Ty, Usage, World, builtins};

pub struct Analysis<'u> {
    pub unit: &'u Unit,
    pub world: World<'u>,
    pub effort: Effort,
    pub(crate) usages: Vec<Usage>,
    /// By function: a call goes straight to it.
    pub(crate) is_target: Vec<bool>,
    pub(crate) silent: FxHashSet<(FunctionId, Variant)>,
    pub(crate) versions: FxHashMap<(FunctionId, Variant), Version>,
}

impl Analysis<'_> {
    pub fn usage(&self, function: FunctionId) -> &Usage {
        &self.usages[function.index()]
    }

    pub fn has_direct_callers(&self, function: FunctionId) -> bool {
        self.is_target[function.index()]
    }

    /// Whether it can neither warn nor throw, and calls only what is silent too.
    pub fn is_silent(&self, function: FunctionId, variant: Variant) -> bool {
        self.silent.contains(&(function, variant))
    }

    /// Every function has a general version.
    pub fn version(&self, function: FunctionId, variant: Variant) -> Option<&Version> {
        self.versions.get(&(function, variant))
    }

    pub fn general(&self, function: FunctionId) -> &Version {
        &self.versions[&(function, Variant::General)]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Variant {
    General,
    /// Takes as numbers the untyped parameters that callers pass numbers to.
    Numeric,
}

/// One body, for one set of parameter types.
pub struct Version {
    pub parameters: Vec<Ty>,
    pub returns: Ty,
    /// By variable.
    pub storage: Vec<Storage>,
    pub(crate) types: Vec<Ty>,
    /// By the address of the place.
    pub(crate) roots: FxHashMap<usize, Ty>,
    pub(crate) calls: FxHashMap<ExprId, CallPlan>,
    pub(crate) fields: FxHashMap<ExprId, Field>,
}

impl Version {
    pub fn ty(&self, expr: &Expr) -> Ty {
        self.types[expr.id.index()]
    }

    /// The type of the variable that a place starts from, before any write. It may be undefined.
    pub fn root(&self, place: &Place) -> Ty {
        self.roots.get(&std::ptr::from_ref(place).addr()).copied().unwrap_or(Ty::ANY)
    }

    /// How to make a call or a `new`.
    pub fn plan(&self, call: &Expr) -> &CallPlan {
        self.calls.get(&call.id).unwrap_or(&CallPlan::Dynamic)
    }

    /// The slot that is expected for the property that `name` names.
    pub fn field(&self, name: &Expr) -> Option<&Field> {
        self.fields.get(&name.id)
    }
}

/// Where a variable lives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Int,
    Float,
    Bool,
    /// An integer or a float.
    Number,
    /// Never a reference.
    Value,
    /// A parameter that the body never changes.
    Borrowed,
    /// It may be bound to a reference.
    Slot,
    /// Among the frame's arguments, or in a generator's frame.
    Frame,
    /// It can be reached by name.
    Table,
}

impl Storage {
    pub fn is_unboxed(self) -> bool {
        matches!(self, Self::Int | Self::Float | Self::Bool | Self::Number)
    }
}

pub enum CallPlan {
    Dynamic,
    Builtin(&'static builtins::Function),
    /// A builtin, unless code that is loaded at run time gives the caller's namespace a function of that name.
    Fallback(&'static builtins::Function),
    /// The target is proved.
    Direct(FunctionId, Variant, Receiver),
    /// Methods to try first, by the object's class.
    Guessed(Vec<Guess>),
}

/// What a direct call gives the function as `$this` or as `static`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Receiver {
    None,
    /// The object before `->`, or the new one.
    Object,
    /// The caller's `$this`.
    This,
    Class(ClassId),
    /// The caller's `static`.
    Forwarded,
}

pub struct Guess {
    pub classes: Vec<Span>,
    pub method: FunctionId,
}
