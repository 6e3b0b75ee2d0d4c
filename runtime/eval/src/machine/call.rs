//! Making calls.

use php2rs::call::{self, Buffer, Gathered};
use php2rs::{Arguments, Callable, Here, Object, Result, Value, poll};

use super::{Held, Machine};
use crate::code::{Call, Callee, ClassOperand, Operand, Selector};

/// A call whose arguments are being evaluated.
pub(super) struct Pending {
    pub(super) callable: Callable,
    /// The object that `new` made.
    instance: Unconstructed,
    gathered: Option<Box<Gathered>>,
}

/// An object that never reached its constructor is never destructed.
struct Unconstructed(Option<Object>);

impl Drop for Unconstructed {
    fn drop(&mut self) {
        self.0.as_ref().inspect(|object| object.skip_destructor());
    }
}

impl Pending {
    #[inline(always)]
    fn index(&self, selector: Selector) -> Result<usize> {
        match selector {
            Selector::Position(index) => Ok(index),
            Selector::Name(name) => Arguments::new(&self.callable).index_of(&name),
        }
    }
}

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn prepare(&mut self, callee: &Callee) -> Result<()> {
        let forwards =
            |class: &ClassOperand| matches!(class, ClassOperand::Scope | ClassOperand::Parent | ClassOperand::Static);
        let mut instance = None;
        let callable = match callee {
            Callee::Function(site) => Callable::Direct(php2rs::Callee::function(site.get(Here)?)),
            Callee::Value(value) => Callable::of_value(Here, &self.load_any(value)?)?,
            Callee::Method(object, site) => Callable::Direct(site.get(Here, self.callee.scope, &self.load(object)?)?),
            Callee::NamedMethod(object, name) => {
                Callable::Direct(call::method_named(&self.load_any(object)?, &self.load_any(name)?)?)
            }
            Callee::Static(class, site) => {
                Callable::Direct(site.get_static(self.callee.scope, self.class(class)?, forwards(class))?)
            }
            Callee::NamedStatic(class, name) => {
                Callable::Direct(call::static_method_named(self.class(class)?, &self.load_any(name)?, forwards(class))?)
            }
            Callee::ParentHook { property, is_set } => Callable::Direct(call::parent_hook(*property, *is_set)?),
            Callee::Constructor(class) => {
                Callable::Direct(instance.insert(self.class(class)?.instantiate(Here)?).constructor()?)
            }
        };
        self.stack.push(Held::Call(Pending { callable, instance: Unconstructed(instance), gathered: None }));
        Ok(())
    }

    #[inline(always)]
    pub(super) fn pending(&self) -> &Pending {
        let Some(Held::Call(pending)) = self.stack.last() else { unreachable!("an argument's callee is on top") };
        pending
    }

    #[inline(always)]
    pub(super) fn take_pending(&mut self) -> Pending {
        let Some(Held::Call(pending)) = self.stack.pop() else { unreachable!("a call's callee is on top") };
        pending
    }

    #[inline]
    pub(super) fn takes_reference(&self, selector: Selector) -> Result<bool> {
        Ok(self.pending().callable.takes_reference(self.pending().index(selector)?))
    }

    #[inline]
    pub(super) fn pass_value(&self, selector: Selector, value: Value) -> Result<Value> {
        self.pending().callable.pass_value(Here, self.pending().index(selector)?, value)
    }

    #[inline]
    pub(super) fn pass_result(&self, selector: Selector, value: Value) -> Result<Value> {
        self.pending().callable.pass_result(Here, self.pending().index(selector)?, value)
    }

    pub(super) fn gather(&mut self, add: impl FnOnce(&mut Arguments<'_>) -> Result<()>) -> Result<()> {
        let Some(Held::Call(pending)) = self.stack.last_mut() else { unreachable!("an argument's callee is on top") };
        let gathered = pending.gathered.get_or_insert_default();
        let mut arguments = Arguments::resume(&pending.callable, std::mem::take(gathered));
        add(&mut arguments)?;
        **gathered = arguments.pause();
        Ok(())
    }

    #[inline(always)]
    fn argument(&self, callee: &php2rs::Callee, index: usize, operand: &Operand) -> Result<Value> {
        match *operand {
            Operand::Variable(variable) if callee.takes_reference(index) => Ok(self.slot(variable).reference().into()),
            Operand::Temporary(_) | Operand::Variable(_) => self.load(operand),
            _ => callee.pass_value(Here, index, self.load(operand)?),
        }
    }

    #[inline(never)]
    fn call_generally(&self, call: &Call, callee: &php2rs::Callee, gathered: Option<Box<Gathered>>) -> Result<Value> {
        let mut arguments = Arguments::resume(callee, gathered.map(|gathered| *gathered).unwrap_or_default());
        for (index, operand) in call.arguments.iter().enumerate() {
            arguments.push(self.argument(callee, index, operand)?);
        }
        warn_if_discarded(call, callee)?;
        if call.sees_variables { self.symbols().lend(|| arguments.call(Here)) } else { arguments.call(Here) }
    }

    #[inline(never)]
    pub(super) fn call(&mut self, call: &Call) -> Result<Value> {
        let result = {
            let Pending { callable, mut instance, gathered } = self.take_pending();
            if !self.table.is_empty() && callable.decl.name.starts_with(b"func_get_arg") {
                self.mirror_parameters();
            }
            let callee = &*callable;
            let mut arguments = Buffer::new();
            let outcome = match gathered {
                None if call.arguments.len() <= arguments.capacity() && !call.sees_variables => {
                    for (index, operand) in call.arguments.iter().enumerate() {
                        arguments.push(self.argument(callee, index, operand)?);
                    }
                    warn_if_discarded(call, callee)?;
                    callee.call_buffered(&mut arguments)
                }
                gathered => self.call_generally(call, callee, gathered),
            };
            match instance.0.take() {
                Some(instance) => instance.constructed(outcome)?.into(),
                None if call.keeps_reference => outcome?,
                None => outcome?.dereferenced(),
            }
        };
        // A destructor of the arguments may throw, and the result is then never assigned.
        poll(Here).map(|()| result)
    }
}

#[inline(always)]
fn warn_if_discarded(call: &Call, callee: &php2rs::Callee) -> Result<()> {
    if call.is_discarded { callee.warn_if_discarded(Here) } else { Ok(()) }
}
