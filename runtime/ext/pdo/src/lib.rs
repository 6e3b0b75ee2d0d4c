//! PDO, with SQLite as its one driver.

mod binding;
mod connection;
mod driver;
mod error;
mod fetch;
#[expect(unsafe_code, reason = "it calls SQLite")]
mod sqlite;
mod statement;
mod store;

use php2rs::{Extension, Module};

php2rs::modules!(connection, driver, error, statement);

pub struct Pdo;

impl Extension for Pdo {
    fn name(&self) -> &'static str {
        "PDO"
    }

    fn modules(&self) -> &'static [Module] {
        MODULES
    }

    fn post_deactivate(&self) {
        store::release(store::Ended::Request);
    }

    fn module_shutdown(&self) {
        store::release(store::Ended::Module);
    }
}

/// The name by which programs ask for the driver.
pub struct PdoSqlite;

impl Extension for PdoSqlite {
    fn name(&self) -> &'static str {
        "pdo_sqlite"
    }
}
