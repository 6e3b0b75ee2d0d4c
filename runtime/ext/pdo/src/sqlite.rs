//! A safe layer over SQLite's connections and statements. Each is used by the one thread that made it.

pub(crate) mod callback;

use std::cell::Cell;
use std::ffi::{CStr, CString, c_char, c_int};
use std::ptr::{self, NonNull};
use std::rc::Rc;

use libsqlite3_sys as ffi;
use php2rs::{Str, Throw, Value};

pub(crate) enum Failure {
    Sqlite {
        code: i64,
        message: Str,
    },
    /// A callback threw.
    Thrown(Throw),
}

impl From<Throw> for Failure {
    fn from(throw: Throw) -> Self {
        Self::Thrown(throw)
    }
}

impl Failure {
    fn misuse(message: &str) -> Self {
        Self::Sqlite { code: ffi::SQLITE_MISUSE.into(), message: message.into() }
    }
}

type Outcome<T> = Result<T, Failure>;

/// A value in one of SQLite's storage classes.
pub(crate) enum Datum {
    Null,
    Integer(i64),
    Text(Str),
    Blob(Str),
}

/// # Safety
/// `text` is null or a C string.
unsafe fn copy(text: *const c_char) -> Option<Str> {
    // SAFETY: The caller vouches for it.
    (!text.is_null()).then(|| Str::new(unsafe { CStr::from_ptr(text) }.to_bytes()))
}

/// # Safety
/// `start` is null or has `size` bytes.
unsafe fn bytes<'a>(start: *const std::ffi::c_void, size: c_int) -> &'a [u8] {
    // SAFETY: The caller vouches for it.
    if start.is_null() { b"" } else { unsafe { std::slice::from_raw_parts(start.cast(), size as usize) } }
}

/// # Safety
/// `value` is one that SQLite has just given out.
unsafe fn to_php(value: *mut ffi::sqlite3_value) -> Value {
    // SAFETY: The caller vouches for it, and the bytes are copied before any other call.
    unsafe {
        match ffi::sqlite3_value_type(value) {
            ffi::SQLITE_NULL => Value::NULL,
            ffi::SQLITE_INTEGER => ffi::sqlite3_value_int64(value).into(),
            ffi::SQLITE_FLOAT => ffi::sqlite3_value_double(value).into(),
            ffi::SQLITE_TEXT => bytes(ffi::sqlite3_value_text(value).cast(), ffi::sqlite3_value_bytes(value)).into(),
            _ => bytes(ffi::sqlite3_value_blob(value), ffi::sqlite3_value_bytes(value)).into(),
        }
    }
}

fn c_string(text: &[u8]) -> Outcome<CString> {
    CString::new(text).map_err(|_| Failure::misuse("the text contains a null byte"))
}

pub(crate) fn version() -> Str {
    // SAFETY: It gives a static string.
    unsafe { copy(ffi::sqlite3_libversion()) }.unwrap_or_default()
}

pub(crate) struct Database(*mut ffi::sqlite3);

impl Database {
    pub(crate) fn open(path: &[u8], flags: i64) -> Outcome<Rc<Self>> {
        let (path, mut database) = (c_string(path)?, Self(ptr::null_mut()));
        let flags = flags as c_int | ffi::SQLITE_OPEN_URI | ffi::SQLITE_OPEN_NOMUTEX;
        // SAFETY: The path is a C string. A failure leaves a handle or null, both of which `check` and `drop` take.
        let code = unsafe { ffi::sqlite3_open_v2(path.as_ptr(), &mut database.0, flags, ptr::null()) };
        database.check(code)?;
        // The bundled build turns them on, unlike SQLite's default and PHP's.
        database.execute(b"PRAGMA foreign_keys = OFF").map(|()| Rc::new(database))
    }

    fn check(&self, code: c_int) -> Outcome<()> {
        callback::take_thrown()?;
        if matches!(code, ffi::SQLITE_OK | ffi::SQLITE_ROW | ffi::SQLITE_DONE) {
            return Ok(());
        }
        // SAFETY: The handle is open or null, and the message is copied at once.
        let message = unsafe { copy(ffi::sqlite3_errmsg(self.0)) }.unwrap_or_default();
        Err(Failure::Sqlite { code: code.into(), message })
    }

    /// Runs every statement in `sql`.
    pub(crate) fn execute(&self, sql: &[u8]) -> Outcome<()> {
        let sql = c_string(sql)?;
        // SAFETY: The handle is open, and the text is a C string.
        self.check(unsafe { ffi::sqlite3_exec(self.0, sql.as_ptr(), None, ptr::null_mut(), ptr::null_mut()) })
    }

    /// Compiles the first statement in `sql`.
    pub(crate) fn prepare(self: &Rc<Self>, sql: &[u8]) -> Outcome<Statement> {
        let (mut handle, size) =
            (ptr::null_mut(), sql.len().try_into().map_err(|_| Failure::misuse("the statement is too long"))?);
        // SAFETY: The handle is open, and the text has that size.
        self.check(unsafe {
            ffi::sqlite3_prepare_v2(self.0, sql.as_ptr().cast(), size, &mut handle, ptr::null_mut())
        })?;
        Ok(Statement { handle: NonNull::new(handle), database: self.clone(), is_running: Cell::new(false) })
    }

    pub(crate) fn changes(&self) -> i64 {
        // SAFETY: The handle is open.
        unsafe { ffi::sqlite3_changes(self.0) }.into()
    }

    pub(crate) fn last_row_id(&self) -> i64 {
        // SAFETY: The handle is open.
        unsafe { ffi::sqlite3_last_insert_rowid(self.0) }
    }

    pub(crate) fn is_in_transaction(&self) -> bool {
        // SAFETY: The handle is open.
        unsafe { ffi::sqlite3_get_autocommit(self.0) == 0 }
    }

    /// How long to wait for another connection's lock.
    pub(crate) fn set_timeout(&self, seconds: i64) {
        // SAFETY: The handle is open.
        unsafe { ffi::sqlite3_busy_timeout(self.0, seconds.saturating_mul(1000).clamp(0, c_int::MAX.into()) as c_int) };
    }

    pub(crate) fn set_extended_codes(&self, are_on: bool) {
        // SAFETY: The handle is open.
        unsafe { ffi::sqlite3_extended_result_codes(self.0, are_on.into()) };
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        // SAFETY: The handle is open or null, and each statement holds the database, so none is left.
        unsafe { ffi::sqlite3_close(self.0) };
    }
}

pub(crate) struct Statement {
    /// Text with no statement in it has none.
    handle: Option<NonNull<ffi::sqlite3_stmt>>,
    database: Rc<Database>,
    /// SQLite does not let a callback touch the statement that runs it.
    is_running: Cell<bool>,
}

impl Statement {
    /// SQLite's functions take null as a statement with no columns or parameters.
    fn pointer(&self) -> *mut ffi::sqlite3_stmt {
        self.handle.map_or(ptr::null_mut(), NonNull::as_ptr)
    }

    fn idle(&self) -> Outcome<*mut ffi::sqlite3_stmt> {
        if self.is_running.get() {
            Err(Failure::misuse("the statement is already running"))
        } else {
            Ok(self.pointer())
        }
    }

    /// Says whether there is another row. The last step, and one that fails, release the statement's locks.
    pub(crate) fn step(&self) -> Outcome<bool> {
        let Some(handle) = NonNull::new(self.idle()?) else { return Ok(false) };
        self.is_running.set(true);
        // SAFETY: The statement is prepared and not running.
        let code = unsafe { ffi::sqlite3_step(handle.as_ptr()) };
        self.is_running.set(false);
        let outcome = self.database.check(code).map(|()| code == ffi::SQLITE_ROW);
        if !matches!(outcome, Ok(true)) {
            self.reset()?;
        }
        outcome
    }

    pub(crate) fn reset(&self) -> Outcome<()> {
        let handle = self.idle()?;
        // SAFETY: The statement is not running. The code repeats that of the last step.
        callback::silenced(|| unsafe { ffi::sqlite3_reset(handle) });
        Ok(())
    }

    /// 0 for a name that the statement lacks.
    pub(crate) fn position(&self, name: &[u8]) -> Outcome<i64> {
        let name = c_string(name)?;
        // SAFETY: The name is a C string.
        Ok(unsafe { ffi::sqlite3_bind_parameter_index(self.pointer(), name.as_ptr()) }.into())
    }

    /// `position` counts from 1.
    pub(crate) fn bind(&self, position: i64, datum: &Datum) -> Outcome<()> {
        let (handle, position, copied) = (self.idle()?, position.try_into().unwrap_or(0), ffi::SQLITE_TRANSIENT());
        // SAFETY: SQLite checks the position, and copies the bytes.
        self.database.check(unsafe {
            match datum {
                Datum::Null => ffi::sqlite3_bind_null(handle, position),
                Datum::Integer(int) => ffi::sqlite3_bind_int64(handle, position, *int),
                Datum::Text(text) => ffi::sqlite3_bind_text64(
                    handle,
                    position,
                    text.as_ptr().cast(),
                    text.len() as u64,
                    copied,
                    ffi::SQLITE_UTF8 as u8,
                ),
                Datum::Blob(blob) => {
                    ffi::sqlite3_bind_blob64(handle, position, blob.as_ptr().cast(), blob.len() as u64, copied)
                }
            }
        })
    }

    pub(crate) fn width(&self) -> usize {
        // SAFETY: The statement is prepared or null.
        unsafe { ffi::sqlite3_column_count(self.pointer()) as usize }
    }

    pub(crate) fn is_read_only(&self) -> bool {
        // SAFETY: The statement is prepared or null.
        unsafe { ffi::sqlite3_stmt_readonly(self.pointer()) != 0 }
    }

    pub(crate) fn name(&self, column: usize) -> Str {
        // SAFETY: SQLite checks the column, and the name is copied at once.
        unsafe { copy(ffi::sqlite3_column_name(self.pointer(), column as c_int)) }.unwrap_or_default()
    }

    /// The declared type and the table of a column that is no expression.
    pub(crate) fn source(&self, column: usize) -> [Option<Str>; 2] {
        // SAFETY: SQLite checks the column, and each name is copied at once.
        [ffi::sqlite3_column_decltype, ffi::sqlite3_column_table_name]
            .map(|get| unsafe { copy(get(self.pointer(), column as c_int)) })
    }

    /// A value of the current row, or null if there is none.
    pub(crate) fn value(&self, column: usize) -> Value {
        // SAFETY: SQLite checks the column and the row, and the connection has no mutex that the value would need.
        unsafe { to_php(ffi::sqlite3_column_value(self.pointer(), column as c_int)) }
    }
}

impl Drop for Statement {
    fn drop(&mut self) {
        // SAFETY: A step borrows the statement, so none is under way.
        callback::silenced(|| unsafe { ffi::sqlite3_finalize(self.pointer()) });
    }
}
