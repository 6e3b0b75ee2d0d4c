//! PHP's session extension. The id travels in a cookie, never in a URL.

mod cookie;
mod files;
mod format;
mod handler;
mod id;
mod session;
mod settings;
mod store;

use php2rs::{Extension, Module, Result, ini};

php2rs::modules!(cookie, format, handler, id, session, settings);

pub struct Session;

impl Extension for Session {
    fn name(&self) -> &'static str {
        "session"
    }

    fn modules(&self) -> &'static [Module] {
        MODULES
    }

    fn request_startup(&self) -> Result<()> {
        if ini::configured("session.auto_start").is_some() && ini::flag("session.auto_start") {
            // The cookies are not there before this.
            php2rs_ext_standard::http::on_begin(|| session::start().map(drop));
        }
        Ok(())
    }

    fn request_shutdown(&self) -> Result<()> {
        session::session_write_close().map(drop)
    }
}
