//! `RecursiveIteratorIterator`, which walks a tree of iterators.

use std::cell::{Cell, RefCell};

use php2rs::{
    Callee, Literal, Native, Object, OrFalse, Result, Str, Tracer, Value, literal, php_class, throw, value_error,
};

use super::interfaces::RecursiveIterator;
use super::outer::{forward, unconstructed, unwrap_aggregate};
use crate::exceptions::{InvalidArgumentException, UnexpectedValueException};
use crate::support::{overridden, send};

php2rs::export! {
    classes: [RecursiveIteratorIterator],
}

/// What a level does when the walk moves on.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    Advance,
    Examine,
    /// Gives an element that has children.
    ShowParent,
    Descend,
}

#[derive(Default)]
pub(super) struct RecursiveIteratorIterator {
    levels: RefCell<Vec<(Object, Step)>>,
    mode: Cell<i64>,
    pub(super) flags: Cell<i64>,
    max_depth: Cell<Option<usize>>,
    is_iterating: Cell<bool>,
    /// `RecursiveTreeIterator`'s six parts of the prefix, and its postfix.
    pub(super) decorations: RefCell<[Str; 7]>,
}

/// With `catches`, an exception gives `None`.
pub(super) fn forgiving<T>(catches: bool, outcome: Result<T>) -> Result<Option<T>> {
    outcome.map(Some).or_else(|throw| if catches { throw.catch().map(|_| None) } else { Err(throw) })
}

/// Calls a method that does nothing unless a subclass overrides it.
fn notify(this: &Object, key: Literal) -> Result<()> {
    overridden(this.class(), key).map_or(Ok(()), |method| method.call(this, &mut []).map(drop))
}

impl RecursiveIteratorIterator {
    pub(super) fn start(&self, root: Object, mode: i64, flags: i64) -> Result<()> {
        if !root.class().is::<RecursiveIterator>() {
            return Err(throw!(
                InvalidArgumentException,
                "An instance of RecursiveIterator or IteratorAggregate creating it is required"
            ));
        }
        self.levels.replace(vec![(root, Step::Examine)]);
        self.mode.set(mode);
        self.flags.set(flags);
        self.max_depth.set(None);
        self.is_iterating.set(false);
        Ok(())
    }

    pub(super) fn level(&self, depth: usize) -> Option<Object> {
        Some(self.levels.borrow().get(depth)?.0.clone())
    }

    fn top(&self) -> Result<(Object, Step)> {
        self.levels.borrow().last().cloned().ok_or_else(unconstructed)
    }

    fn plan(&self, step: Step) {
        self.levels.borrow_mut().last_mut().into_iter().for_each(|level| level.1 = step);
    }

    fn forgive<T>(&self, outcome: Result<T>) -> Result<Option<T>> {
        forgiving(self.flags.get() & Self::CATCH_GET_CHILD != 0, outcome)
    }

    /// Plans what follows the inner iterator's element, and says whether that element is given now.
    fn examine(&self, this: &Object, inner: &Object) -> Result<bool> {
        self.plan(Step::Advance);
        let has_children = overridden(this.class(), literal!("callhaschildren"))
            .map_or_else(|| send!(inner, "haschildren"), |method| method.call(this, &mut []));
        if self.forgive(has_children)?.is_some_and(|verdict| verdict.is_truthy()) {
            let may_descend = self.max_depth.get().is_none_or(|most| most > self.get_depth());
            match self.mode.get() {
                Self::SELF_FIRST if may_descend => self.plan(Step::ShowParent),
                Self::LEAVES_ONLY | Self::CHILD_FIRST if may_descend => self.plan(Step::Descend),
                Self::LEAVES_ONLY => {}
                _ => return Ok(true),
            }
            return Ok(false);
        }
        Ok(true)
    }

    fn descend(&self, this: &Object, inner: &Object) -> Result<()> {
        let children = overridden(this.class(), literal!("callgetchildren"))
            .map_or_else(|| send!(inner, "getchildren"), |method| method.call(this, &mut []));
        let Some(children) = self.forgive(children)? else {
            self.plan(Step::Advance);
            return Ok(());
        };
        let children =
            children.into_object().filter(|children| children.class().is::<RecursiveIterator>()).ok_or_else(|| {
                throw!(
                    UnexpectedValueException,
                    "Objects returned by RecursiveIterator::getChildren() must implement RecursiveIterator"
                )
            })?;
        self.plan(if self.mode.get() == Self::CHILD_FIRST { Step::ShowParent } else { Step::Advance });
        self.levels.borrow_mut().push((children.clone(), Step::Examine));
        send!(children, "rewind")?;
        self.forgive(notify(this, literal!("beginchildren"))).map(drop)
    }

    /// Leaves the innermost level, unless it is the root.
    fn ascend(&self) -> bool {
        self.get_depth() > 0 && self.levels.borrow_mut().pop().is_some()
    }
}

#[php_class(implements = "OuterIterator", native, tentative)]
impl RecursiveIteratorIterator {
    const LEAVES_ONLY: i64 = 0;
    pub(super) const SELF_FIRST: i64 = 1;
    const CHILD_FIRST: i64 = 2;
    const CATCH_GET_CHILD: i64 = 16;

    fn __construct(
        &self,
        #[ty("Traversable")] iterator: &Object,
        #[default(Self::LEAVES_ONLY)] mode: i64,
        #[default(0)] flags: i64,
    ) -> Result<()> {
        self.start(unwrap_aggregate(iterator)?, mode, flags)
    }

    fn rewind(&self, this: &Object) -> Result<()> {
        while self.ascend() {
            notify(this, literal!("endchildren"))?;
        }
        self.plan(Step::Examine);
        send!(self.top()?.0, "rewind")?;
        if !self.is_iterating.replace(true) {
            notify(this, literal!("beginiteration"))?;
        }
        self.next(this)
    }

    fn valid(&self, this: &Object) -> Result<bool> {
        for inner in (0..=self.get_depth()).rev().filter_map(|depth| self.level(depth)) {
            if send!(inner, "valid")?.is_truthy() {
                return Ok(true);
            }
        }
        if self.is_iterating.replace(false) {
            notify(this, literal!("enditeration"))?;
        }
        Ok(false)
    }

    pub(super) fn key(&self) -> Result<Value> {
        send!(self.top()?.0, "key")
    }

    pub(super) fn current(&self) -> Result<Value> {
        send!(self.top()?.0, "current")
    }

    fn next(&self, this: &Object) -> Result<()> {
        loop {
            let (inner, step) = self.top()?;
            match step {
                Step::Advance => _ = self.forgive(send!(inner, "next"))?,
                Step::Examine => {}
                Step::ShowParent => {
                    self.plan(if self.mode.get() == Self::SELF_FIRST { Step::Descend } else { Step::Advance });
                    return notify(this, literal!("nextelement"));
                }
                Step::Descend => {
                    self.descend(this, &inner)?;
                    continue;
                }
            }
            if send!(inner, "valid")?.is_truthy() {
                if self.examine(this, &inner)? {
                    return self.forgive(notify(this, literal!("nextelement"))).map(drop);
                }
            } else if self.get_depth() > 0 {
                self.forgive(notify(this, literal!("endchildren")))?;
                drop(inner);
                self.ascend();
                php2rs::poll(php2rs::Here)?;
            } else {
                return Ok(());
            }
        }
    }

    pub(super) fn get_depth(&self) -> usize {
        self.levels.borrow().len().saturating_sub(1)
    }

    #[php(returns = "?RecursiveIterator")]
    fn get_sub_iterator(&self, #[default(null)] level: Option<i64>) -> Result<Option<Object>> {
        level.map_or_else(|| self.get_inner_iterator().map(Some), |level| Ok(self.level(level as usize)))
    }

    #[php(returns = "RecursiveIterator")]
    fn get_inner_iterator(&self) -> Result<Object> {
        Ok(self.top()?.0)
    }

    fn begin_iteration(&self) {}

    fn end_iteration(&self) {}

    fn call_has_children(&self) -> Result<bool> {
        self.level(self.get_depth()).map_or(Ok(false), |inner| Ok(send!(inner, "haschildren")?.is_truthy()))
    }

    #[php(returns = "?RecursiveIterator")]
    fn call_get_children(&self) -> Result<Value> {
        send!(self.top()?.0, "getchildren")
    }

    fn begin_children(&self) {}

    fn end_children(&self) {}

    fn next_element(&self) {}

    fn set_max_depth(&self, #[default(-1)] maxDepth: i64) -> Result<()> {
        if maxDepth < -1 {
            return Err(value_error!(1, "must be greater than or equal to -1"));
        }
        self.max_depth.set(maxDepth.min(i32::MAX.into()).try_into().ok());
        Ok(())
    }

    fn get_max_depth(&self) -> OrFalse<usize> {
        OrFalse(self.max_depth.get())
    }
}

impl Native for RecursiveIteratorIterator {
    fn trace(&self, tracer: &mut Tracer) {
        self.levels.borrow().iter().for_each(|(inner, _)| tracer.visit(inner.into()));
    }

    fn clear(&self) {
        self.levels.take();
    }

    fn forward_method(&self, _this: &Object, name: &Str) -> Option<Callee> {
        forward(&self.level(self.get_depth())?, name)
    }
}
