//! Starting and ending a session.

use php2rs::{
    Array, Location, OrFalse, Result, Str, Symbols, View, complain, finally, ini, literal, php_function, request_local,
    throw,
};

use crate::settings::{self, since};
use crate::{cookie, format, id, store};

php2rs::export! {
    functions: [
        session_start, session_status, session_write_close, session_commit, session_abort, session_reset, session_unset,
        session_destroy, session_regenerate_id, session_gc,
    ],
    constants: [PHP_SESSION_DISABLED, PHP_SESSION_NONE, PHP_SESSION_ACTIVE],
}

const PHP_SESSION_DISABLED: i64 = 0;
const PHP_SESSION_NONE: i64 = 1;
const PHP_SESSION_ACTIVE: i64 = 2;

#[derive(Default)]
struct State {
    is_active: bool,
    /// Empty until there is one.
    id: Str,
    /// What the store holds, if it is known.
    stored: Option<Str>,
    origin: Option<Location>,
}

request_local! {
    static STATE: State;
}

pub(crate) fn is_active() -> bool {
    STATE.peek(|state| state.is_active) == Some(true)
}

pub(crate) fn id() -> Str {
    STATE.with(|state| state.id.clone())
}

pub(crate) fn choose_id(id: Str) {
    STATE.with(|state| state.id = id);
}

/// Where the session was started.
pub(crate) fn origin() -> Option<Location> {
    STATE.with(|state| state.origin.clone())
}

pub(crate) fn variables() -> Option<Array> {
    Symbols::globals().slot(&literal!("_SESSION")).get().into_array()
}

pub(crate) fn set_variables(variables: Array) -> Result<()> {
    Symbols::globals().slot(&literal!("_SESSION")).reference().set(variables.into()).map(drop)
}

/// Runs a session's last step, and closes it whatever that does.
fn end_with<T>(step: impl FnOnce() -> Result<T>) -> Result<T> {
    let outcome = finally(step(), store::close);
    STATE.with(|state| state.is_active = false);
    outcome
}

pub(crate) fn start() -> Result<bool> {
    let received = cookie::received().filter(|_| id().is_empty());
    STATE.with(|state| {
        state.id = received.clone().unwrap_or(state.id.clone());
        (state.is_active, state.origin) = (true, Some(Location::current()));
    });
    match load(received.as_ref()) {
        Ok(true) => cookie::limit_caching().map(|()| true),
        failure if is_active() => end_with(|| failure).inspect(|_| choose_id(Str::default())),
        failure => failure,
    }
}

/// Opens the store and reads the session. A client that sent the id as `received` needs no cookie.
fn load(received: Option<&Str>) -> Result<bool> {
    if !store::open()? {
        return complain!(WARNING, "Failed to initialize storage module: {}", store::describe()).map(|()| false);
    }
    if id().is_empty() || ini::flag("session.use_strict_mode") && !store::exists(&id())? {
        choose_id(store::create_id()?);
    }
    if received != Some(&id()) {
        cookie::send(&id())?;
    }
    let Some(text) = store::read(&id())? else {
        return complain!(WARNING, "Failed to read session data: {}", store::describe()).map(|()| false);
    };
    let mut lot = [0; 4];
    id::fill_randomly(&mut lot)?;
    if i64::from(u32::from_le_bytes(lot)) % ini::int("session.gc_divisor").max(1) < ini::int("session.gc_probability") {
        store::collect()?;
    }
    STATE.with(|state| state.stored = Some(text.clone()));
    set_variables(Array::new())?;
    format::decode(&text)
}

#[php_function]
fn session_start(#[default([])] options: &Array) -> Result<bool> {
    if is_active() {
        complain!(
            NOTICE,
            "Ignoring session_start() because a session is already active{}",
            since("started", origin())
        )?;
        return Ok(true);
    }
    if ini::flag("session.use_cookies") && !settings::precedes_headers("Session cannot be started")? {
        return Ok(false);
    }
    let mut closes = false;
    for (name, value) in options.iter().map(|(key, value)| (key.to_str(), value)) {
        if !matches!(value.view(), View::Str(_) | View::Int(_) | View::Bool(_)) {
            let kind = value.given_name();
            return Err(throw!(
                TypeError,
                "session_start(): Option \"{name}\" must be of type string|int|bool, {kind} given"
            ));
        } else if name == *"read_and_close" {
            closes = value.to_int()? != 0;
        } else if !settings::set(&name, value.to_str()?)? {
            complain!(WARNING, "Setting option \"{name}\" failed")?;
        }
    }
    Ok(start()? && (!closes || session_abort()?))
}

#[php_function]
fn session_status() -> i64 {
    if is_active() { PHP_SESSION_ACTIVE } else { PHP_SESSION_NONE }
}

/// Variables that cannot be encoded leave the stored ones as they are.
fn save(unchanged: Option<Str>) -> Result<()> {
    let Some(text) = variables().map(|variables| format::encode(&variables)).transpose()?.flatten() else {
        return Ok(());
    };
    let save = if unchanged.as_ref() == Some(&text) { store::touch } else { store::write };
    if save(&id(), &text)? { Ok(()) } else { complain!(WARNING, "Failed to write session data: {}", store::describe()) }
}

#[php_function(alias = "session_commit")]
pub(crate) fn session_write_close() -> Result<bool> {
    if !is_active() {
        return Ok(false);
    }
    let stored = STATE.with(|state| state.stored.take()).filter(|_| ini::flag("session.lazy_write"));
    end_with(|| save(stored)).map(|()| true)
}

#[php_function]
fn session_abort() -> Result<bool> {
    if is_active() { end_with(|| Ok(true)) } else { Ok(false) }
}

#[php_function]
fn session_reset() -> Result<bool> {
    Ok(is_active() && load(Some(&id()))?)
}

#[php_function]
fn session_unset() -> Result<bool> {
    if is_active() { set_variables(Array::new()).map(|()| true) } else { Ok(false) }
}

pub(crate) fn destroy() -> Result<bool> {
    let outcome = end_with(|| store::destroy(&id()));
    choose_id(Str::default());
    if outcome? { Ok(true) } else { complain!(WARNING, "Session object destruction failed").map(|()| false) }
}

#[php_function]
fn session_destroy() -> Result<bool> {
    if is_active() { destroy() } else { complain!(WARNING, "Trying to destroy uninitialized session").map(|()| false) }
}

#[php_function]
fn session_regenerate_id(#[default(false)] delete_old_session: bool) -> Result<bool> {
    if !is_active() {
        complain!(
            WARNING,
            "Session ID cannot be regenerated when there is no active session{}",
            since("started", origin())
        )?;
        return Ok(false);
    } else if !settings::precedes_headers("Session ID cannot be regenerated")? {
        return Ok(false);
    } else if !delete_old_session {
        save(None)?;
    } else if !store::destroy(&id())? {
        return end_with(|| complain!(WARNING, "Session object destruction failed. ID: {}", store::describe()))
            .map(|()| false);
    }
    store::close()?;
    let id = store::open()?.then(store::create_id).transpose()?;
    let Some(id) = id.map(|id| store::read(&id).map(|text| text.and(Some(id)))).transpose()?.flatten() else {
        return end_with(|| Err(throw!(Error, "Failed to create(read) session ID: {}", store::describe())));
    };
    STATE.with(|state| (state.id, state.stored) = (id.clone(), None));
    cookie::send(&id).map(|()| true)
}

#[php_function]
fn session_gc() -> Result<OrFalse<i64>> {
    if !is_active() {
        return complain!(WARNING, "Session cannot be garbage collected when there is no active session")
            .map(|()| OrFalse(None));
    }
    store::collect().map(OrFalse)
}
