//! Where sessions are kept: in files, or by the program's callbacks.

use std::rc::Rc;

use php2rs::{Callable, Here, Result, Str, Value, View, ini, request_local, throw};

use crate::settings::get;
use crate::{files, id};

pub(crate) struct Callbacks {
    pub(crate) open: Callable,
    pub(crate) close: Callable,
    pub(crate) read: Callable,
    pub(crate) write: Callable,
    pub(crate) destroy: Callable,
    pub(crate) collect: Callable,
    pub(crate) create_id: Option<Callable>,
    pub(crate) validate_id: Option<Callable>,
    pub(crate) touch: Option<Callable>,
}

request_local! {
    static USER: Option<Rc<Callbacks>>;
}

pub(crate) fn set_user(callbacks: Callbacks) {
    USER.with(|user| user.replace(Rc::new(callbacks)));
}

pub(crate) fn has_user() -> bool {
    USER.with(|user| user.is_some())
}

fn user() -> Option<Rc<Callbacks>> {
    USER.with(|user| user.clone()).filter(|_| get("session.save_handler") == *"user")
}

fn ask(callback: &Callable, arguments: &mut [Value]) -> Result<bool> {
    let answer = callback.call(Here, arguments)?;
    match answer.view() {
        View::Bool(answer) => Ok(answer),
        _ => Err(throw!(
            TypeError,
            "Session callback must have a return value of type bool, {} returned",
            answer.given_name()
        )),
    }
}

/// `files (path: /tmp)`, for messages.
pub(crate) fn describe() -> Str {
    php2rs::text!("{} (path: {})", get("session.save_handler"), get("session.save_path"))
}

pub(crate) fn open() -> Result<bool> {
    let path = get("session.save_path");
    match user() {
        Some(user) => ask(&user.open, &mut [path.into(), get("session.name").into()]),
        None if get("session.save_handler") != *"files" => Ok(false),
        None => {
            files::open(&path);
            Ok(true)
        }
    }
}

pub(crate) fn close() -> Result<()> {
    let outcome = user().map_or(Ok(true), |user| ask(&user.close, &mut []));
    files::close();
    outcome.map(drop)
}

pub(crate) fn read(id: &Str) -> Result<Option<Str>> {
    user().map_or_else(|| files::read(id), |user| Ok(user.read.call(Here, &mut [id.into()])?.into_str()))
}

pub(crate) fn write(id: &Str, text: &Str) -> Result<bool> {
    user().map_or_else(|| files::write(id, text), |user| ask(&user.write, &mut [id.into(), text.into()]))
}

/// Keeps a session that has not changed from expiring.
pub(crate) fn touch(id: &Str, text: &Str) -> Result<bool> {
    user().map_or_else(
        || files::touch(id),
        |user| ask(user.touch.as_ref().unwrap_or(&user.write), &mut [id.into(), text.into()]),
    )
}

pub(crate) fn destroy(id: &Str) -> Result<bool> {
    user().map_or_else(|| Ok(files::destroy(id)), |user| ask(&user.destroy, &mut [id.into()]))
}

pub(crate) fn collect() -> Result<Option<i64>> {
    let lifetime = ini::int("session.gc_maxlifetime");
    let Some(user) = user() else { return Ok(files::collect(lifetime)) };
    let answer = user.collect.call(Here, &mut [lifetime.into()])?;
    Ok(answer.as_int().or(answer.is_truthy().then_some(1)))
}

pub(crate) fn create_id() -> Result<Str> {
    let Some(create) = user().and_then(|user| user.create_id.clone()) else { return id::create() };
    create.call(Here, &mut [])?.into_str().ok_or_else(|| throw!(Error, "Session id must be a string"))
}

pub(crate) fn exists(id: &Str) -> Result<bool> {
    match user().map(|user| user.validate_id.clone()) {
        Some(Some(validate)) => ask(&validate, &mut [id.into()]),
        Some(None) => Ok(read(id)?.is_some_and(|text| !text.is_empty())),
        None => Ok(files::exists(id)),
    }
}
