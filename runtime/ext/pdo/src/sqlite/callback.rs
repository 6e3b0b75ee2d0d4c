//! SQL functions, aggregates and collations that run PHP code.

use std::cell::Cell;
use std::ffi::{c_int, c_void};
use std::rc::{Rc, Weak};

use libsqlite3_sys as ffi;
use php2rs::{Callable, Here, Result, Throw, Value, View, throw};

use super::{Database, Outcome, bytes, c_string, to_php};

thread_local! {
    /// What a callback threw, until SQLite has returned.
    static THROWN: Cell<Option<Throw>> = const { Cell::new(None) };
    static IS_SILENCED: Cell<bool> = const { Cell::new(false) };
}

pub(super) fn take_thrown() -> Result<()> {
    THROWN.take().map_or(Ok(()), Err)
}

/// Runs an action that discards unfinished aggregates. It may be a `Drop`, in which no PHP code may run.
pub(super) fn silenced<R>(action: impl FnOnce() -> R) -> R {
    let before = IS_SILENCED.replace(true);
    let result = action();
    IS_SILENCED.set(before);
    result
}

/// The callback, or an aggregate's two. The `PDO` object owns them, since a persistent connection outlasts its request.
pub(crate) type Callbacks = Rc<[Callable]>;
type Held = Weak<[Callable]>;

fn hold(callbacks: &Callbacks) -> *mut c_void {
    Box::into_raw(Box::<Held>::new(Rc::downgrade(callbacks))).cast()
}

unsafe extern "C" fn release(held: *mut c_void) {
    // SAFETY: `hold` made it, and SQLite releases it once.
    drop(unsafe { Box::from_raw(held.cast::<Held>()) });
}

/// Runs `action` with the callbacks, unless one has thrown already.
///
/// # Safety
/// `held` comes from `hold`, and is not released.
unsafe fn attempt<T>(held: *mut c_void, action: impl FnOnce(&[Callable]) -> Result<T>) -> Option<T> {
    // SAFETY: The caller vouches for it.
    let callbacks = unsafe { &*held.cast::<Held>() }.upgrade();
    if IS_SILENCED.get() {
        return None;
    }
    let gone = || throw!(Error, "The PDO object that registered this SQL callback has been destroyed");
    let outcome = take_thrown().and_then(|()| action(&callbacks.ok_or_else(gone)?));
    outcome.map_err(|throw| THROWN.set(Some(throw))).ok()
}

fn storable(value: Value) -> Result<Value> {
    if value.is_null() || value.as_num().is_some() { Ok(value) } else { value.to_str().map(Value::from) }
}

/// # Safety
/// `context` is that of the running function.
unsafe fn give(context: *mut ffi::sqlite3_context, result: Option<Value>) {
    // SAFETY: The caller vouches for the context, and SQLite copies the text.
    unsafe {
        match result.as_ref().map(Value::view) {
            None => ffi::sqlite3_result_error_code(context, ffi::SQLITE_ABORT),
            Some(View::Int(int)) => ffi::sqlite3_result_int64(context, int),
            Some(View::Float(float)) => ffi::sqlite3_result_double(context, float),
            Some(View::Str(text)) => {
                let (copied, encoding) = (ffi::SQLITE_TRANSIENT(), ffi::SQLITE_UTF8 as u8);
                ffi::sqlite3_result_text64(context, text.as_ptr().cast(), text.len() as u64, copied, encoding);
            }
            Some(_) => ffi::sqlite3_result_null(context),
        }
    }
}

/// # Safety
/// They are the running function's arguments.
unsafe fn arguments(count: c_int, values: *mut *mut ffi::sqlite3_value) -> impl Iterator<Item = Value> {
    // SAFETY: The caller vouches for them.
    (0..count as usize).map(move |index| unsafe { to_php(*values.add(index)) })
}

unsafe extern "C" fn function(context: *mut ffi::sqlite3_context, count: c_int, values: *mut *mut ffi::sqlite3_value) {
    // SAFETY: SQLite passes a running function's context and arguments, and its data comes from `hold`.
    unsafe {
        let mut values = Vec::from_iter(arguments(count, values));
        give(context, attempt(ffi::sqlite3_user_data(context), |own| storable(own[0].call(Here, &mut values)?)));
    }
}

/// What an aggregate has made so far, and from how many rows.
type Progress = Option<Box<(Value, i64)>>;

/// # Safety
/// `context` is that of the running aggregate, and the result ends with that call.
unsafe fn progress<'a>(context: *mut ffi::sqlite3_context) -> Option<&'a mut Progress> {
    // SAFETY: SQLite gives aligned memory that starts as zeros, which is `None`.
    unsafe { ffi::sqlite3_aggregate_context(context, size_of::<Progress>() as c_int).cast::<Progress>().as_mut() }
}

unsafe extern "C" fn step(context: *mut ffi::sqlite3_context, count: c_int, values: *mut *mut ffi::sqlite3_value) {
    // SAFETY: As in `function`.
    unsafe {
        let Some(progress) = progress(context) else { return give(context, None) };
        let (made, rows) = *progress.take().unwrap_or_else(|| Box::new((Value::NULL, 0)));
        let mut values = Vec::from_iter([made, (rows + 1).into()].into_iter().chain(arguments(count, values)));
        match attempt(ffi::sqlite3_user_data(context), |own| own[0].call(Here, &mut values)) {
            Some(made) => *progress = Some(Box::new((made, rows + 1))),
            None => give(context, None),
        }
    }
}

unsafe extern "C" fn finish(context: *mut ffi::sqlite3_context) {
    // SAFETY: As in `function`.
    unsafe {
        let (made, rows) = progress(context).and_then(Option::take).map_or((Value::NULL, 0), |progress| *progress);
        let call = |own: &[Callable]| storable(own[1].call(Here, &mut [made, rows.into()])?);
        give(context, attempt(ffi::sqlite3_user_data(context), call));
    }
}

unsafe extern "C" fn compare(
    held: *mut c_void,
    left_size: c_int,
    left: *const c_void,
    right_size: c_int,
    right: *const c_void,
) -> c_int {
    // SAFETY: SQLite passes two texts with their sizes, and the data that `hold` made.
    unsafe {
        let mut sides = [bytes(left, left_size).into(), bytes(right, right_size).into()];
        attempt(held, |own| own[0].call(Here, &mut sides)?.to_int()).map_or(0, |order| order.signum() as c_int)
    }
}

impl Database {
    /// One callback makes a function, and two make an aggregate.
    pub(crate) fn define_function(&self, name: &[u8], callbacks: &Callbacks, arity: i64, flags: i64) -> Outcome<()> {
        let (name, flags) = (c_string(name)?, ffi::SQLITE_UTF8 | flags as c_int & ffi::SQLITE_DETERMINISTIC);
        let (function, step, finish) = match callbacks.len() {
            1 => (Some(function as _), None, None),
            _ => (None, Some(step as _), Some(finish as _)),
        };
        // SAFETY: The handle is open. SQLite releases the data even if this fails.
        self.check(unsafe {
            ffi::sqlite3_create_function_v2(
                self.0,
                name.as_ptr(),
                arity as c_int,
                flags,
                hold(callbacks),
                function,
                step,
                finish,
                Some(release),
            )
        })
    }

    pub(crate) fn define_collation(&self, name: &[u8], callbacks: &Callbacks) -> Outcome<()> {
        let (name, held) = (c_string(name)?, hold(callbacks));
        // SAFETY: The handle is open. SQLite takes over the data only if this succeeds.
        unsafe {
            let code = ffi::sqlite3_create_collation_v2(
                self.0,
                name.as_ptr(),
                ffi::SQLITE_UTF8,
                held,
                Some(compare),
                Some(release),
            );
            self.check(code).inspect_err(|_| release(held))
        }
    }
}
