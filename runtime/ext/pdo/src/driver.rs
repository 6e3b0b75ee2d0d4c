//! `Pdo\Sqlite`.

use php2rs::{Callable, Object, Result, Str, php_class, throw};

use crate::connection::PDO;

php2rs::export! {
    classes: [Sqlite],
}

pub(crate) struct Sqlite;

fn connection(this: &Object) -> Result<&PDO> {
    this.native().ok_or_else(|| throw!(Error, "PDO object is uninitialized"))
}

#[php_class(name = "Pdo\\Sqlite", extends = "PDO", not_serializable)]
impl Sqlite {
    pub(crate) const DETERMINISTIC: i64 = 2048;
    pub(crate) const OPEN_READONLY: i64 = 1;
    pub(crate) const OPEN_READWRITE: i64 = 2;
    pub(crate) const OPEN_CREATE: i64 = 4;
    pub(crate) const ATTR_OPEN_FLAGS: i64 = 1000;
    pub(crate) const ATTR_READONLY_STATEMENT: i64 = 1001;
    pub(crate) const ATTR_EXTENDED_RESULT_CODES: i64 = 1002;
    pub(crate) const ATTR_TRANSACTION_MODE: i64 = 1005;
    pub(crate) const TRANSACTION_MODE_DEFERRED: i64 = 0;
    pub(crate) const TRANSACTION_MODE_IMMEDIATE: i64 = 1;
    pub(crate) const TRANSACTION_MODE_EXCLUSIVE: i64 = 2;

    #[expect(non_snake_case, reason = "the names are PHP's")]
    pub(crate) fn create_aggregate(
        this: &Object,
        name: &Str,
        step: Callable,
        finalize: Callable,
        #[default(-1)] numArgs: i64,
    ) -> Result<bool> {
        connection(this)?
            .define([step, finalize].into(), |database, own| database.define_function(name, own, numArgs, 0))
    }

    pub(crate) fn create_collation(this: &Object, name: &Str, callback: Callable) -> Result<bool> {
        connection(this)?.define([callback].into(), |database, own| database.define_collation(name, own))
    }

    pub(crate) fn create_function(
        this: &Object,
        function_name: &Str,
        callback: Callable,
        #[default(-1)] num_args: i64,
        #[default(0)] flags: i64,
    ) -> Result<bool> {
        connection(this)?
            .define([callback].into(), |database, own| database.define_function(function_name, own, num_args, flags))
    }
}
