//! `PDO`.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use php2rs::{
    Array, BuiltinClass, Callable, Class, Here, Native, Object, OrFalse, Rest, Result, Str, Tracer, Value, View, class,
    php_class, php_function, text, throw, type_error, value_error,
};

use crate::driver::Sqlite;
use crate::error::{self, PDOException, State, Status};
use crate::sqlite::callback::Callbacks;
use crate::sqlite::{self, Database, Failure};
use crate::statement::PDOStatement;
use crate::store;

php2rs::export! {
    functions: [pdo_drivers],
    classes: [PDO],
}

#[php_function]
fn pdo_drivers() -> Array {
    Array::list(["sqlite".into()])
}

#[derive(Clone, Copy)]
pub(crate) struct Attributes {
    pub(crate) error_mode: i64,
    pub(crate) case: i64,
    pub(crate) nulls: i64,
    pub(crate) stringifies: bool,
    pub(crate) fetch_mode: i64,
    transaction_mode: i64,
    is_persistent: bool,
}

impl Default for Attributes {
    fn default() -> Self {
        Self {
            error_mode: PDO::ERRMODE_EXCEPTION,
            case: PDO::CASE_NATURAL,
            nulls: PDO::NULL_NATURAL,
            stringifies: false,
            fetch_mode: PDO::FETCH_BOTH,
            transaction_mode: Sqlite::TRANSACTION_MODE_DEFERRED,
            is_persistent: false,
        }
    }
}

#[derive(Default)]
#[expect(clippy::upper_case_acronyms, reason = "the name is PHP's")]
pub(crate) struct PDO {
    database: RefCell<Option<Rc<Database>>>,
    pub(crate) attributes: Cell<Attributes>,
    /// A class's name and its constructor's arguments, or nothing.
    statement_class: RefCell<Array>,
    callbacks: RefCell<Vec<Callbacks>>,
    status: Status,
}

impl Native for PDO {
    fn trace(&self, tracer: &mut Tracer) {
        tracer.visit((&*self.statement_class.borrow()).into());
        self.callbacks
            .borrow()
            .iter()
            .flat_map(|callbacks| callbacks.iter())
            .for_each(|callback| callback.trace(tracer));
    }

    fn clear(&self) {
        drop((self.statement_class.take(), self.callbacks.take(), self.database.take()));
    }
}

impl PDO {
    pub(crate) fn database(&self) -> Result<Rc<Database>> {
        self.database.borrow().clone().ok_or_else(|| throw!(Error, "PDO object is uninitialized"))
    }

    fn note<T>(&self, outcome: std::result::Result<T, Failure>) -> Result<Option<T>> {
        self.status.note(self.attributes.get().error_mode, outcome)
    }

    /// Keeps the callbacks that `define` gives to SQLite.
    pub(crate) fn define(
        &self,
        callbacks: Callbacks,
        define: impl FnOnce(&Database, &Callbacks) -> std::result::Result<(), Failure>,
    ) -> Result<bool> {
        let is_defined = define(&*self.database()?, &callbacks).is_ok();
        self.callbacks.borrow_mut().push(callbacks);
        Ok(is_defined)
    }

    fn end_transaction(&self, sql: &[u8]) -> Result<bool> {
        if !self.in_transaction()? {
            return Err(throw!(PDOException, "There is no active transaction"));
        }
        Ok(self.note(self.database()?.execute(sql))?.is_some())
    }
}

/// The class and the arguments in a value of `ATTR_STATEMENT_CLASS`.
fn statement_class(attribute: &Array) -> Result<(Class, Array)> {
    let Some(name) = attribute.value(0) else { return Ok((PDOStatement::class(), Array::new())) };
    let class = class::load(&name.to_str()?)?
        .ok_or_else(|| type_error!(2, "PDO::ATTR_STATEMENT_CLASS class must be a valid class"))?;
    if !class.is::<PDOStatement>() {
        return Err(type_error!(2, "PDO::ATTR_STATEMENT_CLASS class must be derived from PDOStatement"));
    }
    Ok((class, attribute.value(1).and_then(Value::into_array).unwrap_or_default()))
}

fn filled(sql: &Str) -> Result<&Str> {
    if sql.is_empty() { Err(value_error!(1, "must not be empty")) } else { Ok(sql) }
}

#[php_class(native, tentative, not_serializable)]
impl PDO {
    pub(crate) const PARAM_NULL: i64 = 0;
    pub(crate) const PARAM_BOOL: i64 = 5;
    pub(crate) const PARAM_INT: i64 = 1;
    pub(crate) const PARAM_STR: i64 = 2;
    pub(crate) const PARAM_LOB: i64 = 3;
    pub(crate) const PARAM_STMT: i64 = 4;
    pub(crate) const PARAM_INPUT_OUTPUT: i64 = 1 << 31;
    pub(crate) const PARAM_STR_NATL: i64 = 1 << 30;
    pub(crate) const PARAM_STR_CHAR: i64 = 1 << 29;
    pub(crate) const FETCH_DEFAULT: i64 = 0;
    pub(crate) const FETCH_LAZY: i64 = 1;
    pub(crate) const FETCH_ASSOC: i64 = 2;
    pub(crate) const FETCH_NUM: i64 = 3;
    pub(crate) const FETCH_BOTH: i64 = 4;
    pub(crate) const FETCH_OBJ: i64 = 5;
    pub(crate) const FETCH_BOUND: i64 = 6;
    pub(crate) const FETCH_COLUMN: i64 = 7;
    pub(crate) const FETCH_CLASS: i64 = 8;
    pub(crate) const FETCH_INTO: i64 = 9;
    pub(crate) const FETCH_FUNC: i64 = 10;
    pub(crate) const FETCH_GROUP: i64 = 32;
    pub(crate) const FETCH_UNIQUE: i64 = 64;
    pub(crate) const FETCH_KEY_PAIR: i64 = 12;
    pub(crate) const FETCH_CLASSTYPE: i64 = 128;
    pub(crate) const FETCH_PROPS_LATE: i64 = 256;
    pub(crate) const FETCH_NAMED: i64 = 11;
    pub(crate) const ATTR_AUTOCOMMIT: i64 = 0;
    pub(crate) const ATTR_PREFETCH: i64 = 1;
    pub(crate) const ATTR_TIMEOUT: i64 = 2;
    pub(crate) const ATTR_ERRMODE: i64 = 3;
    pub(crate) const ATTR_SERVER_VERSION: i64 = 4;
    pub(crate) const ATTR_CLIENT_VERSION: i64 = 5;
    pub(crate) const ATTR_SERVER_INFO: i64 = 6;
    pub(crate) const ATTR_CONNECTION_STATUS: i64 = 7;
    pub(crate) const ATTR_CASE: i64 = 8;
    pub(crate) const ATTR_CURSOR_NAME: i64 = 9;
    pub(crate) const ATTR_CURSOR: i64 = 10;
    pub(crate) const ATTR_ORACLE_NULLS: i64 = 11;
    pub(crate) const ATTR_PERSISTENT: i64 = 12;
    pub(crate) const ATTR_STATEMENT_CLASS: i64 = 13;
    pub(crate) const ATTR_FETCH_TABLE_NAMES: i64 = 14;
    pub(crate) const ATTR_FETCH_CATALOG_NAMES: i64 = 15;
    pub(crate) const ATTR_DRIVER_NAME: i64 = 16;
    pub(crate) const ATTR_STRINGIFY_FETCHES: i64 = 17;
    pub(crate) const ATTR_MAX_COLUMN_LEN: i64 = 18;
    pub(crate) const ATTR_EMULATE_PREPARES: i64 = 20;
    pub(crate) const ATTR_DEFAULT_FETCH_MODE: i64 = 19;
    pub(crate) const ATTR_DEFAULT_STR_PARAM: i64 = 21;
    pub(crate) const ERRMODE_SILENT: i64 = 0;
    pub(crate) const ERRMODE_WARNING: i64 = 1;
    pub(crate) const ERRMODE_EXCEPTION: i64 = 2;
    pub(crate) const CASE_NATURAL: i64 = 0;
    pub(crate) const CASE_LOWER: i64 = 2;
    pub(crate) const CASE_UPPER: i64 = 1;
    pub(crate) const NULL_NATURAL: i64 = 0;
    pub(crate) const NULL_EMPTY_STRING: i64 = 1;
    pub(crate) const NULL_TO_STRING: i64 = 2;
    pub(crate) const FETCH_ORI_NEXT: i64 = 0;
    pub(crate) const FETCH_ORI_PRIOR: i64 = 1;
    pub(crate) const FETCH_ORI_FIRST: i64 = 2;
    pub(crate) const FETCH_ORI_LAST: i64 = 3;
    pub(crate) const FETCH_ORI_ABS: i64 = 4;
    pub(crate) const FETCH_ORI_REL: i64 = 5;
    pub(crate) const CURSOR_FWDONLY: i64 = 0;
    pub(crate) const CURSOR_SCROLL: i64 = 1;
    const ERR_NONE: &str = "00000";
    #[php(since = "8.5", deprecated = "use Pdo\\Sqlite::DETERMINISTIC instead")]
    const SQLITE_DETERMINISTIC: i64 = Sqlite::DETERMINISTIC;
    #[php(since = "8.5", deprecated = "use Pdo\\Sqlite::ATTR_OPEN_FLAGS instead")]
    const SQLITE_ATTR_OPEN_FLAGS: i64 = Sqlite::ATTR_OPEN_FLAGS;
    #[php(since = "8.5", deprecated = "use Pdo\\Sqlite::OPEN_READONLY instead")]
    const SQLITE_OPEN_READONLY: i64 = Sqlite::OPEN_READONLY;
    #[php(since = "8.5", deprecated = "use Pdo\\Sqlite::OPEN_READWRITE instead")]
    const SQLITE_OPEN_READWRITE: i64 = Sqlite::OPEN_READWRITE;
    #[php(since = "8.5", deprecated = "use Pdo\\Sqlite::OPEN_CREATE instead")]
    const SQLITE_OPEN_CREATE: i64 = Sqlite::OPEN_CREATE;
    #[php(since = "8.5", deprecated = "use Pdo\\Sqlite::ATTR_READONLY_STATEMENT instead")]
    const SQLITE_ATTR_READONLY_STATEMENT: i64 = Sqlite::ATTR_READONLY_STATEMENT;
    #[php(since = "8.5", deprecated = "use Pdo\\Sqlite::ATTR_EXTENDED_RESULT_CODES instead")]
    const SQLITE_ATTR_EXTENDED_RESULT_CODES: i64 = Sqlite::ATTR_EXTENDED_RESULT_CODES;

    fn __construct(
        &self,
        dsn: &Str,
        #[default(null)] _username: Option<&Str>,
        #[sensitive]
        #[default(null)]
        _password: Option<&Str>,
        #[default(null)] options: Option<&Array>,
    ) -> Result<()> {
        let path = match dsn.strip_prefix(b"sqlite:") {
            Some(path) => path,
            None if dsn.contains(&b':') => return Err(throw!(PDOException, "could not find driver")),
            None => return Err(php2rs::Throw::argument::<PDOException>(1, "must be a valid data source name")),
        };
        let option = |key: i64| options.and_then(|options| options.value(key));
        let flags = option(Sqlite::ATTR_OPEN_FLAGS)
            .map_or(Ok(Sqlite::OPEN_READWRITE | Sqlite::OPEN_CREATE), |it| it.to_int())?;
        let persistence =
            option(Self::ATTR_PERSISTENT).filter(Value::is_truthy).map(|name| name.to_str()).transpose()?;
        let opened = match &persistence {
            Some(name) => store::find([&dsn[..], b"\0", name].concat(), || Database::open(path, flags)),
            None => Database::open(path, flags),
        };
        let database = opened.map_err(|failure| match failure {
            Failure::Sqlite { code, message } => {
                let text = text!("SQLSTATE[HY000] [{code}] {message}");
                error::exception(text, code.into(), Array::list(["HY000".into(), code.into(), message.into()]))
            }
            Failure::Thrown(throw) => throw,
        })?;
        database.set_timeout(60);
        self.database.replace(Some(database));
        self.attributes.set(Attributes { is_persistent: persistence.is_some(), ..Attributes::default() });
        let mut attributes =
            options.into_iter().flat_map(Array::iter).filter_map(|(key, value)| Some((key.as_int()?, value)));
        attributes.try_for_each(|(attribute, value)| self.set_attribute(attribute, &value).map(drop))
    }

    #[php(firm, returns = "static")]
    fn connect(
        class: Class,
        dsn: &Str,
        #[default(null)] username: Option<&Str>,
        #[sensitive]
        #[default(null)]
        password: Option<&Str>,
        #[default(null)] options: Option<&Array>,
    ) -> Result<Object> {
        let object = if class == Self::class() { Sqlite::class() } else { class }.instantiate(Here)?;
        object.native::<Self>().map_or(Ok(()), |own| own.__construct(dsn, username, password, options)).map(|()| object)
    }

    fn begin_transaction(&self) -> Result<bool> {
        if self.in_transaction()? {
            return Err(throw!(PDOException, "There is already an active transaction"));
        }
        let sql: &[u8] = match self.attributes.get().transaction_mode {
            Sqlite::TRANSACTION_MODE_IMMEDIATE => b"BEGIN IMMEDIATE",
            Sqlite::TRANSACTION_MODE_EXCLUSIVE => b"BEGIN EXCLUSIVE",
            _ => b"BEGIN",
        };
        Ok(self.note(self.database()?.execute(sql))?.is_some())
    }

    fn commit(&self) -> Result<bool> {
        self.end_transaction(b"COMMIT")
    }

    fn roll_back(&self) -> Result<bool> {
        self.end_transaction(b"ROLLBACK")
    }

    fn in_transaction(&self) -> Result<bool> {
        Ok(self.database()?.is_in_transaction())
    }

    fn error_code(&self) -> Option<Str> {
        self.status.code()
    }

    fn error_info(&self) -> Array {
        self.status.info()
    }

    fn exec(&self, statement: &Str) -> Result<OrFalse<i64>> {
        let database = self.database()?;
        Ok(OrFalse(self.note(database.execute(filled(statement)?))?.map(|()| database.changes())))
    }

    fn last_insert_id(&self, #[default(null)] _name: Option<&Str>) -> Result<OrFalse<Str>> {
        Ok(OrFalse(Some(Str::from_int(self.database()?.last_row_id()))))
    }

    #[php(returns = "PDOStatement|false")]
    fn prepare(&self, this: &Object, query: &Str, #[default([])] options: &Array) -> Result<OrFalse<Object>> {
        let own = options.value(Self::ATTR_STATEMENT_CLASS).and_then(Value::into_array);
        let (class, arguments) = statement_class(&own.unwrap_or_else(|| self.statement_class.borrow().clone()))?;
        let Some(compiled) = self.note(self.database()?.prepare(filled(query)?))? else { return Ok(OrFalse(None)) };
        PDOStatement::create(class, &arguments, this, query, compiled).map(Some).map(OrFalse)
    }

    #[php(returns = "PDOStatement|false")]
    #[expect(non_snake_case, reason = "the names are PHP's")]
    fn query(
        &self,
        this: &Object,
        query: &Str,
        #[default(null)] fetchMode: Option<i64>,
        fetchModeArgs: Rest<'_>,
    ) -> Result<OrFalse<Object>> {
        let object = self.prepare(this, query, &Array::new())?.0;
        let Some(statement) = object.as_ref().and_then(Object::native::<PDOStatement>) else {
            return Ok(OrFalse(None));
        };
        fetchMode.map(|mode| statement.set_fetch_mode(mode, fetchModeArgs)).transpose()?;
        let outcome = statement.run();
        Ok(OrFalse(self.note(outcome)?.and(object)))
    }

    fn quote(&self, string: &Str, #[default(PDO::PARAM_STR)] _type: i64) -> Result<OrFalse<Str>> {
        self.database()?;
        if !string.contains(&0) {
            let doubled = Vec::from_iter(string.split(|&byte| byte == b'\'')).join(&b"''"[..]);
            return Ok(OrFalse(Some(Str::new(&[b"'", &doubled[..], b"'"].concat()))));
        }
        const COMPLAINT: &str = "SQLite PDO::quote does not support null bytes";
        match self.attributes.get().error_mode {
            Self::ERRMODE_EXCEPTION => Err(throw!(PDOException, "{COMPLAINT}")),
            Self::ERRMODE_WARNING => php2rs::complain!(WARNING, "{COMPLAINT}").map(|()| OrFalse(None)),
            _ => Ok(OrFalse(None)),
        }
    }

    fn get_attribute(&self, attribute: i64) -> Result<Value> {
        let own = self.database().map(|_| self.attributes.get())?;
        Ok(match attribute {
            Self::ATTR_ERRMODE => own.error_mode.into(),
            Self::ATTR_CASE => own.case.into(),
            Self::ATTR_ORACLE_NULLS => own.nulls.into(),
            Self::ATTR_STRINGIFY_FETCHES => own.stringifies.into(),
            Self::ATTR_DEFAULT_FETCH_MODE => own.fetch_mode.into(),
            Self::ATTR_PERSISTENT => own.is_persistent.into(),
            Self::ATTR_DRIVER_NAME => "sqlite".into(),
            Self::ATTR_SERVER_VERSION | Self::ATTR_CLIENT_VERSION => sqlite::version().into(),
            Self::ATTR_STATEMENT_CLASS => match self.statement_class.borrow().clone() {
                unset if unset.is_empty() => Array::list(["PDOStatement".into()]).into(),
                class => class.into(),
            },
            Sqlite::ATTR_TRANSACTION_MODE => own.transaction_mode.into(),
            _ => {
                self.status.refuse(own.error_mode, State::UNSUPPORTED, "driver does not support that attribute")?;
                Value::FALSE
            }
        })
    }

    fn set_attribute(&self, attribute: i64, value: &Value) -> Result<bool> {
        let (database, mut own) = (self.database()?, self.attributes.get());
        let one_of_three = |complaint: &str| match value.to_int()? {
            choice @ 0..=2 => Ok(choice),
            _ => Err(value_error!(2, "{complaint}")),
        };
        match (attribute, value.view()) {
            (Self::ATTR_ERRMODE, _) => {
                own.error_mode = one_of_three("Error mode must be one of the PDO::ERRMODE_* constants")?
            }
            (Self::ATTR_CASE, _) => {
                own.case = one_of_three("Case folding mode must be one of the PDO::CASE_* constants")?
            }
            (Self::ATTR_ORACLE_NULLS, _) => own.nulls = value.to_int()?,
            (Self::ATTR_STRINGIFY_FETCHES, _) => own.stringifies = value.is_truthy(),
            (Self::ATTR_DEFAULT_FETCH_MODE, _) => own.fetch_mode = value.to_int()?,
            (Self::ATTR_TIMEOUT, _) => database.set_timeout(value.to_int()?),
            (Self::ATTR_STATEMENT_CLASS, View::Array(class)) => {
                _ = statement_class(class).map(|_| self.statement_class.replace(class.clone()))?
            }
            (Sqlite::ATTR_EXTENDED_RESULT_CODES, _) => database.set_extended_codes(value.is_truthy()),
            (Sqlite::ATTR_TRANSACTION_MODE, View::Int(mode @ 0..=2)) => own.transaction_mode = mode,
            _ => return Ok(false),
        }
        self.attributes.set(own);
        Ok(true)
    }

    fn get_available_drivers() -> Array {
        pdo_drivers()
    }

    #[php(since = "8.5", deprecated = "use Pdo\\Sqlite::createFunction() instead")]
    fn sqlite_create_function(
        this: &Object,
        function_name: &Str,
        callback: Callable,
        #[default(-1)] num_args: i64,
        #[default(0)] flags: i64,
    ) -> Result<bool> {
        Sqlite::create_function(this, function_name, callback, num_args, flags)
    }

    #[php(since = "8.5", deprecated = "use Pdo\\Sqlite::createAggregate() instead")]
    fn sqlite_create_aggregate(
        this: &Object,
        name: &Str,
        step: Callable,
        finalize: Callable,
        #[default(-1)] num_args: i64,
    ) -> Result<bool> {
        Sqlite::create_aggregate(this, name, step, finalize, num_args)
    }

    #[php(since = "8.5", deprecated = "use Pdo\\Sqlite::createCollation() instead")]
    fn sqlite_create_collation(this: &Object, name: &Str, callback: Callable) -> Result<bool> {
        Sqlite::create_collation(this, name, callback)
    }
}
