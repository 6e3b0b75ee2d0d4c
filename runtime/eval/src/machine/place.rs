//! Reading and changing places.

use php2rs::ops::BinaryOp;
use php2rs::place::{self, Path, PropertySite, Sited};
use php2rs::{Fetch, Here, Intent, Probe, Result, Slot, Symbols, Tag, Value, convert, symbols};
use smallvec::SmallVec;

use super::Machine;
use crate::code::{Change, Operand, Place, Register, Root, Step};

impl Change {
    fn intent(&self) -> Intent {
        match self {
            Self::Assign(_) | Self::Bind(_) => Intent::Assign,
            Self::Update(..) | Self::Increment(_) | Self::PostIncrement(_) => Intent::Update,
            Self::Reference => Intent::Reference,
            Self::Unset => Intent::Unset,
        }
    }
}

#[inline(always)]
fn read(container: impl place::Root, path: impl Path, fetch: Fetch) -> Result<Value> {
    if fetch == Fetch::Loud { place::read(Here, container, path) } else { place::read_quietly(Here, container, path) }
}

#[inline(always)]
fn test(container: &Value, path: impl Path, probe: Probe) -> Result<bool> {
    match probe {
        Probe::NotNull => place::isset(Here, container, path),
        Probe::Truthy => place::is_filled(Here, container, path),
    }
}

/// Makes `change`, whose operand is `value`. It gives the expression's value unless that goes to no register.
#[inline(always)]
fn apply(slot: &Slot, path: impl Path, change: &Change, value: Value, to: Register) -> Result<Value> {
    let nothing = |()| Value::NULL;
    match *change {
        Change::Assign(_) => place::assign_and_get(Here, slot, path, value),
        Change::Update(BinaryOp::Concat, _)
            if to == Register::DISCARD && matches!(value.tag(), Tag::Str | Tag::Int) =>
        {
            place::append(Here, slot, path, &[convert::piece(Here, &value)?]).map(nothing)
        }
        Change::Update(op, _) => place::update(Here, slot, path, op, &value),
        Change::Increment(delta) => place::increment(Here, slot, path, delta),
        Change::PostIncrement(delta) => place::post_increment(Here, slot, path, delta),
        Change::Reference => place::reference(Here, slot, path).map(Value::from),
        Change::Bind(_) => place::bind_result(slot, path, value),
        Change::Unset => place::unset(Here, slot, path).map(nothing),
    }
}

impl Machine<'_> {
    #[inline(never)]
    pub(super) fn index(&self, container: &Operand, key: &Operand, fetch: Fetch) -> Result<Value> {
        match *container {
            Operand::Variable(variable) | Operand::Quiet(variable) if !self.slot(variable).is_undef() => {
                read(self.slot(variable), &self.load(key)?, fetch)
            }
            _ => read(&self.load(container)?, &self.load(key)?, fetch),
        }
    }

    #[inline(always)]
    fn sited(&self, site: &'static PropertySite) -> Sited {
        site.step(self.callee.scope)
    }

    #[inline(never)]
    pub(super) fn field(&self, object: &Operand, site: &'static PropertySite, fetch: Fetch) -> Result<Value> {
        match object {
            Operand::This => read(self.callee.object()?, self.sited(site), fetch),
            _ => read(&self.load(object)?, self.sited(site), fetch),
        }
    }

    #[inline(always)]
    pub(super) fn step(&self, variable: Register, delta: i64) -> Result<()> {
        match self.slot(variable) {
            slot if slot.is_undef() => self.change_variable(variable, &Change::Increment(delta), Register::DISCARD),
            slot => place::increment(Here, slot, (), delta),
        }
        .map(drop)
    }

    #[inline(never)]
    pub(super) fn property(&self, object: &Operand, name: &Operand, fetch: Fetch) -> Result<Value> {
        read(&self.load(object)?, place::named(&self.load(name)?), fetch)
    }

    #[inline(never)]
    pub(super) fn probe(&self, container: &Operand, step: Option<&Step>, probe: Probe) -> Result<bool> {
        let container = self.load(container)?;
        if let Some(Step::Field(site, _)) = step {
            return test(&container, self.sited(site), probe);
        }
        let key = step.map(|step| self.key(step)).transpose()?.unwrap_or_default();
        let step = step.map(|step| step.with(&key));
        test(&container, step.as_slice(), probe)
    }

    #[inline(always)]
    fn key(&self, step: &Step) -> Result<Value> {
        match step {
            Step::Index(key) | Step::Property(key) => self.load(key),
            Step::Append | Step::Field(..) => Ok(Value::NULL),
        }
    }

    #[inline(never)]
    pub(super) fn read_root(&self, root: &Root, fetch: Fetch) -> Result<Value> {
        let is_missing = |slot: &Slot| slot.is_undef() && fetch == Fetch::Loud;
        match root {
            Root::Variable(_) | Root::Value(_) => unreachable!("these are operands"),
            Root::Named(name) => {
                let name = self.load_any(name)?.to_str()?;
                let slot = self.symbols().slot_to_read(&name);
                if is_missing(&slot) { place::warn_undefined(&name).map(|()| Value::NULL) } else { Ok(slot.get()) }
            }
            Root::Global(name) => {
                let name = self.load_any(name)?.to_str()?;
                let slot = Symbols::globals().slot(&name);
                if is_missing(&slot) {
                    symbols::warn_undefined_global(&name).map(|()| Value::NULL)
                } else {
                    Ok(slot.get())
                }
            }
            Root::StaticProperty(class, name) => {
                let (class, name) = (self.class(class)?, self.load_any(name)?.to_str()?);
                match fetch {
                    Fetch::Loud => Ok(class.static_property(Here, &name, None)?.get()),
                    Fetch::Quiet => class.static_property_quietly(&name),
                }
            }
        }
    }

    #[inline(always)]
    fn operand_of(&self, change: &Change) -> Result<Value> {
        match change {
            Change::Assign(value) | Change::Update(_, value) | Change::Bind(value) => self.load(value),
            Change::Increment(_) | Change::PostIncrement(_) | Change::Reference | Change::Unset => Ok(Value::NULL),
        }
    }

    #[inline]
    pub(super) fn change_variable(&self, variable: Register, change: &Change, to: Register) -> Result<Value> {
        let (slot, value) = (self.slot(variable), self.operand_of(change)?);
        if slot.is_undef() && change.intent() == Intent::Update {
            place::warn_undefined(&self.name(variable))?;
        }
        apply(slot, (), change, value, to)
    }

    #[inline(never)]
    pub(super) fn change(&self, Place { root, steps }: &Place, change: &Change, to: Register) -> Result<Value> {
        let intent = change.intent();
        let is_unset_quietly =
            matches!((root, &steps[..]), (_, []) | (Root::Variable(_), [Step::Field(..) | Step::Property(_)]));
        let reads_root = intent == Intent::Update || intent == Intent::Unset && !is_unset_quietly;
        let (shared, own);
        let slot: &Slot = match root {
            Root::Variable(variable) => {
                if reads_root && self.slot(*variable).is_undef() {
                    place::warn_undefined(&self.name(*variable))?;
                }
                self.slot(*variable)
            }
            Root::Value(value) => {
                own = Slot::new(self.load(value)?);
                &own
            }
            Root::Named(name) => {
                let name = self.load_any(name)?.to_str()?;
                shared = match intent {
                    Intent::Unset if steps.is_empty() => self.symbols().slot_to_unset(&name),
                    _ if steps.is_empty() || name != *"this" => self.symbols().slot_to_write(&name)?,
                    _ => self.symbols().slot_to_read(&name),
                };
                if reads_root && shared.is_undef() {
                    place::warn_undefined(&name)?;
                }
                &shared
            }
            Root::Global(name) => {
                let name = self.load_any(name)?.to_str()?;
                shared = Symbols::globals().slot(&name);
                if intent == Intent::Update && shared.is_undef() {
                    symbols::warn_undefined_global(&name)?;
                }
                &shared
            }
            Root::StaticProperty(class, name) => {
                let (class, name) = (self.class(class)?, self.load_any(name)?.to_str()?);
                match (change, steps.is_empty()) {
                    (Change::Unset, true) => return class.unset_static_property(&name).map(|()| Value::NULL),
                    (Change::Bind(source), true) => {
                        let reference = place::expect_reference(self.load_any(source)?, place::NOT_ASSIGNABLE)?;
                        return class
                            .bind_static_property(&name, reference.clone())
                            .and_then(|()| php2rs::poll(Here))
                            .map(|()| reference.get());
                    }
                    (_, true) => class.static_property(Here, &name, Some(intent))?,
                    (_, false) => class.static_property(Here, &name, Some(Intent::Descend))?,
                }
            }
        };
        // The common shapes get walks of their own.
        match &steps[..] {
            [Step::Index(key)] => return apply_along(slot, &self.load(key)?, change, self.operand_of(change)?, to),
            [Step::Append] => return apply_along(slot, place::Append, change, self.operand_of(change)?, to),
            [Step::Field(site, _)] => return apply_along(slot, self.sited(site), change, self.operand_of(change)?, to),
            [Step::Field(site, _), Step::Index(key)] => {
                return apply_along(slot, (self.sited(site), &self.load(key)?), change, self.operand_of(change)?, to);
            }
            [Step::Field(site, _), Step::Append] => {
                return apply_along(slot, (self.sited(site), place::Append), change, self.operand_of(change)?, to);
            }
            _ => {}
        }
        let mut keys = SmallVec::<[Value; 4]>::new();
        for step in steps {
            keys.push(self.key(step)?);
        }
        let path: SmallVec<[_; 4]> = steps.iter().zip(&keys).map(|(step, key)| step.with(key)).collect();
        apply_along(slot, &path[..], change, self.operand_of(change)?, to)
    }
}

#[inline(never)]
fn apply_along(slot: &Slot, path: impl Path, change: &Change, value: Value, to: Register) -> Result<Value> {
    apply(slot, path, change, value, to)
}

impl Step {
    #[inline(always)]
    fn with<'a>(&self, key: &'a Value) -> place::Step<'a> {
        match self {
            Self::Index(_) => place::Step::Index(key.into()),
            Self::Append => place::Step::Append,
            Self::Field(_, name) => place::Step::Property((*name).into()),
            Self::Property(_) => place::Step::Property(key.into()),
        }
    }
}
