//! Variables that can be reached by name: the globals, and the locals of code that uses `$$x`, `compact` or `include`.

use std::cell::RefCell;
use std::ops::{Deref, DerefMut};
use std::rc::Rc;

use crate::{Array, Literal, NameTable, Result, Slot, Str, Value, diagnose, frame, request_local, throw};

/// A table of variables. A name keeps its slot for good, so code looks each up once.
#[derive(Clone, Default)]
pub struct Symbols(Rc<RefCell<NameTable<Rc<Slot>>>>);

/// Gives the first value of a global such as `$_SERVER`.
pub type Superglobals = fn(&Str) -> Option<Value>;

request_local! {
    static GLOBALS: Symbols;
    static SUPERGLOBALS: Option<Superglobals>;
    static LENT: Option<Symbols>;
}

/// Has this request build its superglobals, each on first use, with `build`.
pub fn provide_superglobals(build: Superglobals) {
    SUPERGLOBALS.with(|superglobals| *superglobals = Some(build));
}

/// A superglobal as the request started with it, whatever the program has done to the variable.
pub fn initial_superglobal(name: &Str) -> Option<Value> {
    SUPERGLOBALS.with(|build| *build)?(name)
}

/// Drops the superglobals that the request has built.
pub(crate) fn release_superglobals() {
    const NAMES: [&[u8]; 7] = [b"_GET", b"_POST", b"_COOKIE", b"_FILES", b"_SERVER", b"_ENV", b"_REQUEST"];
    SUPERGLOBALS.with(Option::take);
    let Some(globals) = GLOBALS.peek(Symbols::clone) else { return };
    globals.slots().iter().filter(|(name, _)| NAMES.contains(&&**name)).for_each(|(_, slot)| slot.unset());
}

impl Symbols {
    pub fn globals() -> Self {
        GLOBALS.with(|globals| globals.clone())
    }

    fn is_global(&self) -> bool {
        GLOBALS.with(|globals| Rc::ptr_eq(&globals.0, &self.0))
    }

    /// The variable's slot, which is added as undefined if need be.
    pub fn slot(&self, name: &Str) -> Rc<Slot> {
        if let Some(slot) = self.0.borrow().get(name) {
            return slot.clone();
        }
        let build = SUPERGLOBALS.with(|build| *build).filter(|_| name.starts_with(b"_") && self.is_global());
        let slot = Rc::new(Slot::new(build.and_then(|build| build(name)).unwrap_or(Value::UNDEF)));
        self.0.borrow_mut().insert(name.clone(), slot.clone());
        slot
    }

    /// The slot for `$$name` to write to.
    pub fn slot_to_write(&self, name: &Str) -> Result<Rc<Slot>> {
        if *name == *"this" { Err(throw!(Error, "Cannot re-assign $this")) } else { Ok(self.slot(name)) }
    }

    /// The slot for a write to something within `$$name`.
    pub fn slot_to_enter(&self, name: &Str) -> Rc<Slot> {
        if *name == *"this" { self.slot_to_read(name) } else { self.slot(name) }
    }

    /// The slot for `unset($$name)`.
    pub fn slot_to_unset(&self, name: &Str) -> Rc<Slot> {
        self.0.borrow().get(name).cloned().unwrap_or_default()
    }

    /// The table of the top-level code that is starting: the includer's, or else the globals.
    pub fn of_script() -> Self {
        LENT.with(Option::take).unwrap_or_else(Self::globals)
    }

    /// The slot for `$$name` to read, which is not added to the table.
    pub fn slot_to_read(&self, name: &Str) -> Rc<Slot> {
        match frame::with_user(|frame| frame.this()).filter(|_| *name == *"this") {
            Some(this) => Rc::new(Slot::new(this.into())),
            None if name.starts_with(b"_") => self.slot(name),
            None => self.0.borrow().get(name).cloned().unwrap_or_default(),
        }
    }

    /// Fixes the order of these variables in the table.
    pub fn reserve(&self, names: &[Literal]) {
        names.iter().for_each(|name| _ = self.slot(name));
    }

    pub fn slots(&self) -> Vec<(Str, Rc<Slot>)> {
        self.0.borrow().iter().map(|(name, slot)| (name.clone(), slot.clone())).collect()
    }

    /// The defined variables, as `get_defined_vars` and `$GLOBALS` give them.
    pub fn to_array(&self) -> Array {
        if self.is_global() {
            // PHP makes it at start, after `$_FILES`. Here it waits for its first use.
            let [server, files] = [crate::literal!("_SERVER"), crate::literal!("_FILES")];
            self.slot(&server);
            let mut table = self.0.borrow_mut();
            if let Some((from, before)) =
                table.get_index_of(&*server).zip(table.get_index_of(&*files)).filter(|(from, before)| from > before)
            {
                table.move_index(from, before + 1);
            }
        }
        let mut variables = Array::new();
        for (name, slot) in self.slots().iter().filter(|(_, slot)| !slot.is_undef()) {
            variables.insert(name, slot.with(|value| value.copy_element()));
        }
        variables
    }

    /// Runs a call that may be of `compact`, `extract` or `get_defined_vars`, which then see this table.
    pub fn lend<R>(&self, call: impl FnOnce() -> R) -> R {
        LENT.with(|lent| *lent = Some(self.clone()));
        let result = call();
        LENT.with(Option::take);
        result
    }

    /// The table of the code that called the running builtin by name.
    pub fn of_caller() -> Result<Self> {
        LENT.with(Option::take).ok_or_else(|| {
            let name = frame::with_top(|frame| Some(crate::call::describe(frame))).unwrap_or_default();
            throw!(Error, "Cannot call {name}() dynamically")
        })
    }
}

#[cold]
pub fn warn_undefined_global(name: &Str) -> Result<()> {
    diagnose!(WARNING, "Undefined global variable ${name}")
}

/// A variable of the entry script that nothing reaches by name. It moves to the globals when the script ends, so that
/// it is destroyed when they are.
pub struct TopLevel<T: Into<Value> + Default> {
    name: Literal,
    contents: T,
}

impl<T: Into<Value> + Default> TopLevel<T> {
    #[inline(always)]
    pub fn new(name: Literal, contents: T) -> Self {
        Self { name, contents }
    }
}

impl<T: Into<Value> + Default> Deref for TopLevel<T> {
    type Target = T;

    #[inline(always)]
    fn deref(&self) -> &T {
        &self.contents
    }
}

impl<T: Into<Value> + Default> DerefMut for TopLevel<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.contents
    }
}

impl<T: Into<Value> + Default> Drop for TopLevel<T> {
    #[inline(always)]
    fn drop(&mut self) {
        #[inline(never)]
        fn keep(name: Literal, value: Value) {
            Symbols::globals().slot(&name).replace(value);
        }
        keep(self.name, std::mem::take(&mut self.contents).into());
    }
}

impl From<Slot> for Value {
    #[inline(always)]
    fn from(slot: Slot) -> Self {
        slot.into_inner()
    }
}
