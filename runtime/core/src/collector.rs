//! The cycle collector, by trial deletion.
//!
//! Every cycle passes through an object or a reference, and both are registered. So a release does no bookkeeping: a
//! collection counts the holders that lie within the heap, and whatever has more than those is held from outside.

use std::cell::Cell;

use rustc_hash::FxHashMap;

use crate::value::object::OBJECTS;
use crate::value::reference::REFERENCES;
use crate::{Arg, Array, Object, Ref, Result, Value, View, error, ini, interrupt, release, request_local};

/// How far the registries grow before the first collection.
const MIN_GROWTH: isize = 10_001;

thread_local! {
    static ALLOWANCE: Cell<isize> = const { Cell::new(MIN_GROWTH) };
}

/// What `gc_status` tells.
#[derive(Clone, Copy, Default)]
pub struct Status {
    pub runs: usize,
    pub collected: usize,
    pub is_running: bool,
}

request_local! {
    static STATUS: Status;
}

pub fn status() -> Status {
    STATUS.with(|status| *status)
}

pub(crate) fn count_growth() {
    ALLOWANCE.set(ALLOWANCE.get() - 1);
    if ALLOWANCE.get() == 0 {
        interrupt::request();
    }
}

pub(crate) fn is_due() -> bool {
    ALLOWANCE.get() <= 0
}

pub(crate) fn collect_automatically() -> Result<()> {
    ALLOWANCE.set(MIN_GROWTH);
    if ini::flag("zend.enable_gc") { collect().map(drop) } else { Ok(()) }
}

/// Frees what only cycles hold, and counts the objects and arrays among it.
pub fn collect() -> Result<usize> {
    if STATUS.with(|status| std::mem::replace(&mut status.is_running, true)) {
        return Ok(0);
    }
    let mut garbage = find_garbage();
    let mut outcome = Ok(());
    if garbage.objects.iter().any(Object::awaits_destructor) {
        // A destructor may bring objects back, so the search is repeated.
        for object in std::mem::take(&mut garbage).objects {
            outcome = error::finally(outcome, || object.destruct());
        }
        garbage = find_garbage();
    }
    let mut count = 0;
    if !garbage.objects.iter().any(Object::awaits_destructor) {
        count = garbage.objects.len() + garbage.arrays;
        garbage.objects.iter().for_each(Object::clear);
        garbage.references.iter().for_each(|reference| _ = reference.slot().replace(Value::NULL));
    }
    drop(garbage);
    STATUS.with(|status| {
        *status = Status { runs: status.runs + 1, collected: status.collected + count, is_running: false }
    });
    error::finally(outcome, release::run_destructors).map(|()| count)
}

/// Breaks the cycles that a finished request left.
pub(crate) fn clear_all() {
    Object::all().for_each(|object| {
        object.skip_destructor();
        object.clear();
    });
    references().for_each(|reference| _ = reference.slot().replace(Value::NULL));
}

pub(crate) fn restart() {
    ALLOWANCE.set(MIN_GROWTH);
    OBJECTS.with(|objects| objects.restart());
    REFERENCES.with(|references| references.restart());
}

fn references() -> impl Iterator<Item = Ref> {
    (1..=REFERENCES.with(|references| references.last())).filter_map(Ref::by_number)
}

#[derive(Default)]
struct Garbage {
    objects: Vec<Object>,
    references: Vec<Ref>,
    arrays: usize,
}

/// The tally of what has been found to be alive.
const ALIVE: u32 = u32::MAX;

/// Visits the values that something holds.
#[derive(Default)]
pub struct Tracer {
    is_marking: bool,
    /// How many holders lie within the heap, by id and by number.
    objects: Vec<u32>,
    references: Vec<u32>,
    /// The arrays that have several holders, and how many of those have not been met.
    shared: FxHashMap<usize, (Array, u32)>,
    pending: Vec<Value>,
    /// Values in live weak maps, which are alive once their keys are.
    conditional: FxHashMap<u32, Vec<Value>>,
    arrays: usize,
    visits: usize,
}

impl Tracer {
    /// Notes one holder of `value`. A holder must be shown once at most.
    pub fn visit(&mut self, value: Arg<'_>) {
        self.visits += 1;
        let tally = match value.view() {
            View::Object(object) => &mut self.objects[object.id() as usize],
            View::Ref(reference) => &mut self.references[reference.number() as usize],
            View::Array(array) if !array.is_empty() => return self.visit_array(value, array),
            _ => return,
        };
        if !self.is_marking {
            *tally += 1;
        } else if std::mem::replace(tally, ALIVE) != ALIVE {
            self.pending.push(value.into());
        }
    }

    /// Like [`Tracer::visit`], for a value that is held only as long as the object with this id lives.
    pub(crate) fn visit_while_alive(&mut self, id: u32, value: &Value) {
        if !self.is_marking || self.objects[id as usize] == ALIVE {
            self.visit(value.into());
        } else {
            self.conditional.entry(id).or_default().push(value.clone());
        }
    }

    fn visit_array(&mut self, value: Arg<'_>, array: &Array) {
        match (value.holders(), self.shared.get_mut(&value.address())) {
            (_, Some((_, unmet))) if !self.is_marking => return *unmet -= 1,
            (_, Some((_, ALIVE))) => return,
            (_, Some((_, unmet))) => *unmet = ALIVE,
            (1, None) => {}
            (holders, None) => _ = self.shared.insert(value.address(), (array.clone(), holders - 1)),
        }
        self.arrays += 1;
        self.pending.push(value.into());
    }

    /// Visits what `value` holds, and what that leads to.
    fn scan(&mut self, value: Value) {
        self.pending.push(value);
        self.drain();
    }

    fn drain(&mut self) {
        while let Some(value) = self.pending.pop() {
            match value.view() {
                View::Object(object) => {
                    object.trace(self);
                    self.conditional.remove(&object.id()).iter().flatten().for_each(|value| self.visit(value.into()));
                }
                View::Ref(reference) => reference.slot().trace(self),
                View::Array(array) => array.entries().for_each(|(_, element)| self.visit(element.into())),
                _ => {}
            }
        }
    }
}

fn find_garbage() -> Garbage {
    let mut tracer = Tracer {
        objects: vec![0; OBJECTS.with(|objects| objects.last()) as usize + 1],
        references: vec![0; REFERENCES.with(|references| references.last()) as usize + 1],
        ..Tracer::default()
    };
    let nodes = || Object::all().map(Value::from).chain(references().map(Value::from));
    nodes().for_each(|node| tracer.scan(node));
    let all_arrays = std::mem::take(&mut tracer.arrays);

    tracer.is_marking = true;
    let held: Vec<Array> =
        tracer.shared.values().filter(|(_, unmet)| *unmet > 0).map(|(array, _)| array.clone()).collect();

    let mut roots = Vec::new();
    for node in nodes() {
        let inside = match node.view() {
            View::Object(object) => tracer.objects[object.id() as usize],
            View::Ref(reference) => tracer.references[reference.number() as usize],
            _ => continue,
        };
        // `node` is a holder too.
        if node.holders() - 1 > inside {
            roots.push(node);
        }
    }
    // Marking adds holders, so it starts only once all have been counted.
    held.iter().for_each(|array| tracer.visit(array.into()));
    for root in roots {
        tracer.visit((&root).into());
        tracer.drain();
    }
    tracer.drain();
    tracer.conditional.clear();
    // Waiting for growth in proportion to the work keeps the total cost linear.
    ALLOWANCE.set(MIN_GROWTH.max(tracer.visits as isize / 2));
    Garbage {
        objects: Object::all().filter(|object| tracer.objects[object.id() as usize] != ALIVE).collect(),
        references: references().filter(|reference| tracer.references[reference.number() as usize] != ALIVE).collect(),
        arrays: all_arrays.saturating_sub(tracer.arrays),
    }
}
