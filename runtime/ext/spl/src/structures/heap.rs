//! `SplHeap` and `SplPriorityQueue`. Equal elements leave in the order that PHP gives them.

use std::cell::{Cell, RefCell};
use std::cmp::Ordering;

use php2rs::{Array, Native, Object, Result, Throw, Tracer, Value, heap, literal, ops, php_class, throw};
use php2rs_ext_standard::serialize::load_properties;

use crate::exceptions::RuntimeException;
use crate::support::{debug_info, members, overridden};

php2rs::export! {
    classes: [SplHeap, SplMinHeap, SplMaxHeap, SplPriorityQueue],
}

#[derive(Clone)]
struct Node {
    priority: Value,
    /// Undefined in an `SplHeap`, whose elements are their own priorities.
    data: Value,
}

#[derive(Default)]
struct Heap {
    nodes: RefCell<Vec<Node>>,
    is_corrupted: Cell<bool>,
    is_changing: Cell<bool>,
    /// What a queue gives for a node, where 0 stands for the data.
    extract_flags: Cell<i64>,
}

fn heap_of(this: &Object) -> &Heap {
    this.native().expect("only these classes have these methods")
}

/// Says whether the first node belongs above the second.
type Above<'a> = &'a dyn Fn(usize, usize) -> Result<Ordering>;

impl Heap {
    fn check_intact(&self) -> Result<()> {
        if self.is_corrupted.get() {
            Err(throw!(RuntimeException, "Heap is corrupted, heap properties are no longer ensured."))
        } else {
            Ok(())
        }
    }

    fn check_idle(&self) -> Result<()> {
        self.check_intact()?;
        if self.is_changing.get() {
            Err(throw!(RuntimeException, "Heap cannot be changed when it is already being modified."))
        } else {
            Ok(())
        }
    }

    /// Restores the order with `sift`. A comparison that throws leaves the heap corrupted.
    #[inline]
    fn reorder(&self, this: &Object, sift: impl FnOnce(Above<'_>) -> Result<()>) -> Result<()> {
        let (method, is_reversed) = (overridden(this.class(), literal!("compare")), this.class().is::<SplMinHeap>());
        self.is_changing.set(true);
        // Nothing borrows the nodes mutably while `is_changing` is set.
        let outcome = sift(&|left, right| {
            let nodes = self.nodes.borrow();
            let (left, right) = (&nodes[left].priority, &nodes[right].priority);
            match method {
                Some(method) => Ok(method.call(this, &mut [left.clone(), right.clone()])?.to_int()?.cmp(&0)),
                None if is_reversed => ops::compare(right, left),
                None => ops::compare(left, right),
            }
        });
        self.is_changing.set(false);
        outcome.inspect_err(|_| self.is_corrupted.set(true))
    }

    fn insert(&self, this: &Object, node: Node) -> Result<bool> {
        self.check_idle()?;
        let mut place = self.nodes.borrow().len();
        if place.is_power_of_two() {
            heap::reserve(2 * place * size_of::<Node>())?;
        }
        self.nodes.borrow_mut().push(node);
        self.reorder(this, |compare| {
            while place > 0 && compare((place - 1) / 2, place)?.is_lt() {
                self.nodes.borrow_mut().swap((place - 1) / 2, place);
                place = (place - 1) / 2;
            }
            Ok(())
        })?;
        Ok(true)
    }

    fn remove_top(&self, this: &Object) -> Result<Option<Value>> {
        self.check_idle()?;
        let Some(last) = self.nodes.borrow().len().checked_sub(1) else { return Ok(None) };
        // The last node stays where it is until its place is found, and the old top sinks to make room.
        let mut place = 0;
        let outcome = self.reorder(this, |compare| {
            while place < last / 2 {
                let child = 2 * place + 1;
                let child = child + usize::from(compare(child + 1, child)?.is_gt());
                if child == last || compare(last, child)?.is_ge() {
                    break;
                }
                self.nodes.borrow_mut().swap(place, child);
                place = child;
            }
            Ok(())
        });
        let top = self.nodes.borrow_mut().swap_remove(place);
        outcome.map(|()| Some(self.present(top, self.flags())))
    }

    fn flags(&self) -> i64 {
        self.extract_flags.get().max(SplPriorityQueue::EXTR_DATA)
    }

    fn present(&self, Node { priority, data }: Node, flags: i64) -> Value {
        match flags {
            _ if data.is_undef() => priority,
            SplPriorityQueue::EXTR_DATA => data,
            SplPriorityQueue::EXTR_PRIORITY => priority,
            _ => Array::record([(literal!("data"), data), (literal!("priority"), priority)]).into(),
        }
    }

    fn peek(&self) -> Option<Value> {
        Some(self.present(self.nodes.borrow().first()?.clone(), self.flags()))
    }

    fn to_list(&self) -> Value {
        self.nodes
            .borrow()
            .iter()
            .map(|node| self.present(node.clone(), SplPriorityQueue::EXTR_BOTH))
            .collect::<Array>()
            .into()
    }

    fn restore(&self, this: &Object, data: &Array) -> Result<()> {
        self.check_idle()?;
        let invalid = || -> Throw { throw!(Exception, "Invalid serialization data for {} object", this.class().name) };
        let part =
            |index: i64| data.value(index).and_then(Value::into_array).filter(|_| data.len() == 2).ok_or_else(invalid);
        let (state, is_queue) = (part(1)?, this.class().is::<SplPriorityQueue>());
        load_properties(this, &part(0)?)?;
        let flags = state.value(&literal!("flags")).and_then(|flags| flags.as_int());
        self.extract_flags
            .set(flags.filter(|flags| if is_queue { flags & 3 != 0 } else { *flags == 0 }).ok_or_else(invalid)? & 3);
        for element in state.value(&literal!("heap_elements")).and_then(Value::into_array).ok_or_else(invalid)?.values()
        {
            let field = |name| {
                element
                    .as_array()
                    .filter(|fields| fields.len() == 2)
                    .and_then(|fields| fields.value(&name))
                    .ok_or_else(invalid)
            };
            let node = match is_queue {
                true => Node { priority: field(literal!("priority"))?, data: field(literal!("data"))? },
                false => Node { priority: element, data: Value::UNDEF },
            };
            self.insert(this, node)?;
        }
        Ok(())
    }
}

impl Native for Heap {
    fn trace(&self, tracer: &mut Tracer) {
        self.nodes
            .borrow()
            .iter()
            .flat_map(|node| [&node.priority, &node.data])
            .for_each(|value| tracer.visit(value.into()));
    }

    fn clear(&self) {
        self.nodes.take();
    }

    fn copy_to(&self, clone: &Object) -> Option<Result<()>> {
        let copy = heap_of(clone);
        copy.nodes.replace(self.nodes.borrow().clone());
        copy.is_corrupted.set(self.is_corrupted.get());
        copy.extract_flags.set(self.extract_flags.get());
        Some(Ok(()))
    }
}

/// Declares a class with its own members before those that both have.
macro_rules! heap_class {
    ($name:ident $(: $modifier:ident)?, flags = $flags:expr, { $($own:tt)* }) => {
        struct $name;

        #[php_class($($modifier,)? implements = "Countable, Iterator", native = Heap, tentative)]
        impl $name {
            $($own)*

            fn extract(this: &Object) -> Result<Value> {
                heap_of(this).remove_top(this)?.ok_or_else(|| throw!(RuntimeException, "Can't extract from an empty heap"))
            }

            fn top(this: &Object) -> Result<Value> {
                heap_of(this).check_intact()?;
                heap_of(this).peek().ok_or_else(|| throw!(RuntimeException, "Can't peek at an empty heap"))
            }

            fn count(this: &Object) -> usize {
                heap_of(this).nodes.borrow().len()
            }

            fn is_empty(this: &Object) -> bool {
                Self::count(this) == 0
            }

            fn rewind(_this: &Object) {}

            fn current(this: &Object) -> Value {
                heap_of(this).peek().into()
            }

            fn key(this: &Object) -> i64 {
                Self::count(this) as i64 - 1
            }

            fn next(this: &Object) -> Result<()> {
                heap_of(this).remove_top(this).map(drop)
            }

            fn valid(this: &Object) -> bool {
                !Self::is_empty(this)
            }

            #[php(returns = "true")]
            fn recover_from_corruption(this: &Object) -> bool {
                heap_of(this).is_corrupted.set(false);
                true
            }

            fn is_corrupted(this: &Object) -> bool {
                heap_of(this).is_corrupted.get()
            }

            fn __debug_info(this: &Object) -> Array {
                let heap = heap_of(this);
                let state = [("flags", $flags(heap).into()), ("isCorrupted", heap.is_corrupted.get().into()), ("heap", heap.to_list())];
                debug_info(this, stringify!($name), state)
            }

            fn __serialize(this: &Object) -> Result<Array> {
                let heap = heap_of(this);
                heap.check_intact()?;
                if heap.is_changing.get() {
                    return Err(throw!(RuntimeException, "Cannot serialize heap while it is being modified."));
                }
                let state = Array::record([(literal!("flags"), $flags(heap).into()), (literal!("heap_elements"), heap.to_list())]);
                Ok(Array::list([members(this).into(), state.into()]))
            }

            fn __unserialize(this: &Object, data: &Array) -> Result<()> {
                heap_of(this).restore(this, data)
            }
        }
    };
}

fn no_flags(_: &Heap) -> i64 {
    0
}

heap_class!(SplHeap: abstract, flags = no_flags, {
    #[php(returns = "true")]
    fn insert(this: &Object, value: &Value) -> Result<bool> {
        heap_of(this).insert(this, Node { priority: value.clone(), data: Value::UNDEF })
    }

    #[php(protected)]
    fn compare(this: &Object, value1: &Value, value2: &Value) -> i64;
});

heap_class!(SplPriorityQueue, flags = Heap::flags, {
    const EXTR_BOTH: i64 = 3;
    const EXTR_PRIORITY: i64 = 2;
    const EXTR_DATA: i64 = 1;

    fn compare(_this: &Object, priority1: &Value, priority2: &Value) -> Result<i64> {
        Ok(ops::compare(priority1, priority2)? as i64)
    }

    #[php(returns = "true")]
    fn insert(this: &Object, value: &Value, priority: &Value) -> Result<bool> {
        heap_of(this).insert(this, Node { priority: priority.clone(), data: value.clone() })
    }

    fn set_extract_flags(this: &Object, flags: i64) -> Result<i64> {
        if flags & Self::EXTR_BOTH == 0 {
            return Err(throw!(RuntimeException, "Must specify at least one extract flag"));
        }
        heap_of(this).extract_flags.set(flags & Self::EXTR_BOTH);
        Ok(flags & Self::EXTR_BOTH)
    }

    fn get_extract_flags(this: &Object) -> i64 {
        heap_of(this).flags()
    }
});

struct SplMinHeap;

#[php_class(extends = "SplHeap", tentative)]
impl SplMinHeap {
    #[php(protected)]
    fn compare(_this: &Object, value1: &Value, value2: &Value) -> Result<i64> {
        Ok(ops::compare(value2, value1)? as i64)
    }
}

struct SplMaxHeap;

#[php_class(extends = "SplHeap", tentative)]
impl SplMaxHeap {
    #[php(protected)]
    fn compare(_this: &Object, value1: &Value, value2: &Value) -> Result<i64> {
        Ok(ops::compare(value1, value2)? as i64)
    }
}
