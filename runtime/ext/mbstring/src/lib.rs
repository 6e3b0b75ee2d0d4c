//! PHP's mbstring extension.

mod case;
mod convert;
mod detect;
mod entities;
mod http;
mod kana;
mod layout;
mod mime;
mod regex;
mod search;
mod settings;
mod substring;
mod transfer;

use php2rs::{Extension, Module};

php2rs::modules! {
    case,
    convert,
    detect,
    entities,
    http,
    kana,
    layout,
    mime,
    regex,
    regex::functions,
    regex::scanner,
    search,
    settings,
    substring,
}

pub struct Mbstring;

impl Extension for Mbstring {
    fn name(&self) -> &'static str {
        "mbstring"
    }

    fn request_startup(&self) -> php2rs::Result<()> {
        settings::check_configured()
    }

    fn modules(&self) -> &'static [Module] {
        MODULES
    }
}
