//! The program's own save handlers.

use php2rs::{
    Array, Callable, Callee, Given, Here, Object, OrFalse, Result, Str, Value, php_class, php_function, throw,
    type_error,
};

use crate::store::{self, Callbacks};
use crate::{files, id, session, settings};

php2rs::export! {
    functions: [session_set_save_handler, session_register_shutdown],
    classes: [SessionHandlerInterface, SessionIdInterface, SessionUpdateTimestampHandlerInterface, SessionHandler],
}

struct SessionHandlerInterface;

#[php_class(interface, tentative)]
impl SessionHandlerInterface {
    fn open(this: &Object, path: &Str, name: &Str) -> bool;
    fn close(this: &Object) -> bool;
    fn read(this: &Object, id: &Str) -> OrFalse<Str>;
    fn write(this: &Object, id: &Str, data: &Str) -> bool;
    fn destroy(this: &Object, id: &Str) -> bool;
    fn gc(this: &Object, max_lifetime: i64) -> OrFalse<i64>;
}

struct SessionIdInterface;

#[php_class(interface, tentative)]
impl SessionIdInterface {
    #[php(name = "create_sid")]
    fn create_sid(this: &Object) -> Str;
}

struct SessionUpdateTimestampHandlerInterface;

#[php_class(interface, tentative)]
impl SessionUpdateTimestampHandlerInterface {
    fn validate_id(this: &Object, id: &Str) -> bool;
    fn update_timestamp(this: &Object, id: &Str, data: &Str) -> bool;
}

/// The `files` handler, for a class to extend.
struct SessionHandler;

fn check_active() -> Result<()> {
    if session::is_active() { Ok(()) } else { Err(throw!(Error, "Session is not active")) }
}

#[php_class(implements = "SessionHandlerInterface, SessionIdInterface", tentative)]
impl SessionHandler {
    fn open(_this: &Object, path: &Str, _name: &Str) -> Result<bool> {
        check_active()?;
        files::open(path);
        Ok(true)
    }

    fn close(_this: &Object) -> Result<bool> {
        check_active()?;
        files::close();
        Ok(true)
    }

    fn read(_this: &Object, id: &Str) -> Result<OrFalse<Str>> {
        check_active().and_then(|()| files::read(id)).map(OrFalse)
    }

    fn write(_this: &Object, id: &Str, data: &Str) -> Result<bool> {
        check_active().and_then(|()| files::write(id, data))
    }

    fn destroy(_this: &Object, id: &Str) -> Result<bool> {
        check_active().map(|()| files::destroy(id))
    }

    fn gc(_this: &Object, max_lifetime: i64) -> Result<OrFalse<i64>> {
        check_active().map(|()| OrFalse(files::collect(max_lifetime)))
    }

    #[php(name = "create_sid")]
    fn create_sid(_this: &Object) -> Result<Str> {
        check_active().and_then(|()| id::create())
    }
}

fn methods_of(handler: &Value) -> Result<Callbacks> {
    let refusal = || type_error!(1, "must be of type SessionHandlerInterface, {} given", handler.given_name());
    let object =
        handler.as_object().filter(|object| object.class().is::<SessionHandlerInterface>()).ok_or_else(refusal)?;
    let method = |name: &str| Some(Callable::from(Callee::bound(object.class().method(&name.into())?, object)));
    let required = |name| method(name).ok_or_else(refusal);
    Ok(Callbacks {
        open: required("open")?,
        close: required("close")?,
        read: required("read")?,
        write: required("write")?,
        destroy: required("destroy")?,
        collect: required("gc")?,
        create_id: method("create_sid"),
        validate_id: method("validateid"),
        touch: method("updatetimestamp"),
    })
}

fn at_shutdown(function: &str) -> Result<()> {
    php2rs::lifecycle::register_shutdown_function(Callable::of_value(Here, &function.into())?, Array::new());
    Ok(())
}

#[php_function]
#[expect(clippy::too_many_arguments, reason = "the signature is PHP's")]
fn session_set_save_handler(
    #[ty("")] open: &Value,
    #[ty("")] close: Given<&Value>,
    read: Given<Callable>,
    write: Given<Callable>,
    destroy: Given<Callable>,
    gc: Given<Callable>,
    #[default(null)] create_sid: Option<Callable>,
    #[default(null)] validate_sid: Option<Callable>,
    #[default(null)] update_timestamp: Option<Callable>,
) -> Result<bool> {
    let (callbacks, closes_early) = match (close.0, read.0, write.0, destroy.0, gc.0) {
        (closes_early, None, ..) => (methods_of(open)?, closes_early.is_none_or(Value::is_truthy)),
        (Some(close), Some(read), Some(write), Some(destroy), Some(collect)) => {
            php2rs::complain!(
                DEPRECATED,
                "Providing individual callbacks instead of an object implementing SessionHandlerInterface is deprecated"
            )?;
            let (open, close) = (Callable::of_value(Here, open)?, Callable::of_value(Here, close)?);
            let (create_id, validate_id, touch) = (create_sid, validate_sid, update_timestamp);
            (Callbacks { open, close, read, write, destroy, collect, create_id, validate_id, touch }, false)
        }
        _ => return Err(throw!(ArgumentCountError, "Wrong parameter count for session_set_save_handler()")),
    };
    if !settings::may_change("Session save handler")? {
        return Ok(false);
    }
    store::set_user(callbacks);
    if closes_early {
        at_shutdown("session_register_shutdown")?;
    }
    settings::set("save_handler", "user".into())
}

/// The session is then written after the other shutdown functions, and before its handler is destroyed.
#[php_function]
fn session_register_shutdown() -> Result<()> {
    at_shutdown("session_write_close")
}
