//! `PDOStatement`.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use php2rs::classes::InternalIterator;
use php2rs::iterate::Source;
use php2rs::{
    Array, Class, Handle, Here, Native, Object, OrFalse, Ref, Rest, Result, Str, Tracer, Value, View, literal,
    php_class, throw, value_error,
};

use crate::binding::{Binding, Target};
use crate::connection::{Attributes, PDO};
use crate::driver::Sqlite;
use crate::error::{State, Status};
use crate::fetch::{self, Mode};
use crate::sqlite::{Failure, Statement};

php2rs::export! {
    classes: [PDOStatement],
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Cursor {
    #[default]
    Closed,
    /// Executing has stepped to a row that is not fetched yet.
    Ahead,
    Open,
}

#[derive(Default)]
pub(crate) struct PDOStatement {
    prepared: RefCell<Option<(Handle<PDO>, Rc<Statement>)>>,
    cursor: Cell<Cursor>,
    names: RefCell<Rc<[Str]>>,
    changes: Cell<i64>,
    mode: RefCell<Mode>,
    parameters: RefCell<Vec<Binding>>,
    columns: RefCell<Vec<Binding>>,
    status: Status,
}

impl Native for PDOStatement {
    fn trace(&self, tracer: &mut Tracer) {
        self.prepared.borrow().iter().for_each(|(connection, _)| tracer.visit(connection.object().into()));
        let mode = self.mode.borrow();
        tracer.visit((&mode.subject).into());
        tracer.visit((&mode.arguments).into());
        self.parameters.borrow().iter().chain(&*self.columns.borrow()).for_each(|it| tracer.visit((&it.value).into()));
    }

    fn clear(&self) {
        drop((self.prepared.take(), self.mode.take(), self.parameters.take(), self.columns.take()));
    }

    fn iterate(&self, this: &Object, by_reference: bool) -> Option<Result<Box<dyn Source>>> {
        if by_reference {
            return Some(Err(throw!(Error, "An iterator cannot be used with foreach by reference")));
        }
        Some(Ok(Box::new(Rows { statement: Handle::new(this.clone())?, count: 0 })))
    }
}

struct Rows {
    statement: Handle<PDOStatement>,
    count: i64,
}

impl Source for Rows {
    fn next(&mut self) -> Result<Option<Value>> {
        self.count += 1;
        self.statement.next(&self.statement.mode(PDO::FETCH_DEFAULT, &[])?)
    }

    fn key(&mut self) -> Result<Value> {
        Ok((self.count - 1).into())
    }
}

fn rebind(bindings: &RefCell<Vec<Binding>>, binding: Binding) -> bool {
    bindings.borrow_mut().retain(|earlier| earlier.target != binding.target);
    bindings.borrow_mut().push(binding);
    true
}

impl PDOStatement {
    pub(crate) fn create(
        class: Class,
        arguments: &Array,
        connection: &Object,
        query: &Str,
        compiled: Statement,
    ) -> Result<Object> {
        let object = class.instantiate(Here)?;
        object.set(&literal!("queryString"), query.into(), None)?;
        if let Some((own, connection)) = object.native::<Self>().zip(Handle::<PDO>::new(connection.clone())) {
            own.mode.replace(Mode::plain(connection.attributes.get().fetch_mode));
            own.prepared.replace(Some((connection, Rc::new(compiled))));
        }
        fetch::construct(&object, arguments).map(|()| object)
    }

    fn prepared(&self) -> Result<(Handle<PDO>, Rc<Statement>)> {
        self.prepared.borrow().clone().ok_or_else(|| throw!(Error, "PDOStatement object is uninitialized"))
    }

    fn attributes(&self) -> Result<Attributes> {
        Ok(self.prepared()?.0.attributes.get())
    }

    fn mode(&self, bits: i64, arguments: &[Value]) -> Result<Mode> {
        let current = self.mode.borrow().clone();
        Mode::new(bits, arguments, current)
    }

    pub(crate) fn run(&self) -> std::result::Result<(), Failure> {
        let ((connection, statement), parameters) = (self.prepared()?, self.parameters.borrow().clone());
        statement.reset()?;
        self.cursor.set(Cursor::Closed);
        parameters.iter().try_for_each(|parameter| parameter.pass_to(&statement))?;
        if statement.step()? {
            self.cursor.set(Cursor::Ahead);
        } else {
            self.changes.set(connection.database()?.changes());
        }
        let name = |column| match connection.attributes.get().case {
            PDO::CASE_LOWER => php2rs::lowercase(&statement.name(column)),
            PDO::CASE_UPPER => Str::new(&statement.name(column).to_ascii_uppercase()),
            _ => statement.name(column),
        };
        self.names.replace((0..statement.width()).map(name).collect());
        Ok(())
    }

    /// Moves to the next row, and puts its values in `row`.
    fn advance(&self, mode: &Mode, row: &mut Vec<Value>) -> Result<Option<Rc<[Str]>>> {
        let (connection, statement) = self.prepared()?;
        let (attributes, names) = (connection.attributes.get(), self.names.borrow().clone());
        match self.cursor.replace(Cursor::Closed) {
            Cursor::Ahead => {}
            Cursor::Open if self.status.note(attributes.error_mode, statement.step())? == Some(true) => {}
            _ => return Ok(None),
        }
        self.cursor.set(Cursor::Open);
        if let Some(objection) = mode.objection(names.len()) {
            return self.status.refuse(attributes.error_mode, State::GENERAL, objection).map(|()| None);
        }
        row.clear();
        for value in (0..names.len()).map(|column| statement.value(column)) {
            row.push(match value.view() {
                View::Null if attributes.nulls == PDO::NULL_TO_STRING => "".into(),
                View::Str(text) if text.is_empty() && attributes.nulls == PDO::NULL_EMPTY_STRING => Value::NULL,
                View::Int(_) | View::Float(_) if attributes.stringifies => value.to_str()?.into(),
                _ => value,
            });
        }
        let columns = self.columns.borrow().clone();
        columns.iter().try_for_each(|column| column.fill_from(&names, row)).map(|()| Some(names))
    }

    fn next(&self, mode: &Mode) -> Result<Option<Value>> {
        let mut row = Vec::new();
        self.advance(mode, &mut row)?.map(|names| mode.shape(&names, &mut row, 0)).transpose()
    }
}

#[php_class(implements = "IteratorAggregate", native, tentative, not_serializable)]
#[expect(non_snake_case, reason = "the parameters' names are PHP's")]
impl PDOStatement {
    property!(public queryString: "string");

    fn bind_column(
        &self,
        #[ty("string|int")] column: &Value,
        var: &Ref,
        #[default(PDO::PARAM_STR)] r#type: i64,
        #[default(0)] _maxLength: i64,
        #[default(null)] _driverOptions: &Value,
    ) -> Result<bool> {
        Ok(rebind(&self.columns, Binding { target: Target::given(column)?, value: var.into(), kind: r#type }))
    }

    fn bind_param(
        &self,
        #[ty("string|int")] param: &Value,
        var: &Ref,
        #[default(PDO::PARAM_STR)] r#type: i64,
        #[default(0)] _maxLength: i64,
        #[default(null)] _driverOptions: &Value,
    ) -> Result<bool> {
        self.bind_value(param, &var.into(), r#type)
    }

    fn bind_value(
        &self,
        #[ty("string|int")] param: &Value,
        value: &Value,
        #[default(PDO::PARAM_STR)] r#type: i64,
    ) -> Result<bool> {
        Ok(rebind(
            &self.parameters,
            Binding { target: Target::given(param)?.with_colon(), value: value.clone(), kind: r#type },
        ))
    }

    fn execute(&self, #[default(null)] params: Option<&Array>) -> Result<bool> {
        if let Some(params) = params {
            let bindings = params.iter().map(|(key, value)| {
                let target = key
                    .as_int()
                    .map_or_else(|| Target::Name(key.to_str()), |index| Target::Position(index.saturating_add(1)));
                Binding { target: target.with_colon(), value, kind: PDO::PARAM_STR }
            });
            self.parameters.replace(bindings.collect());
        }
        Ok(self.status.note(self.attributes()?.error_mode, self.run())?.is_some())
    }

    fn close_cursor(&self) -> Result<bool> {
        self.cursor.set(Cursor::Closed);
        Ok(self.status.note(self.attributes()?.error_mode, self.prepared()?.1.reset())?.is_some())
    }

    fn column_count(&self) -> usize {
        self.names.borrow().len()
    }

    fn row_count(&self) -> i64 {
        self.changes.get()
    }

    fn error_code(&self) -> Option<Str> {
        self.status.code()
    }

    fn error_info(&self) -> Array {
        self.status.info()
    }

    /// SQLite's cursors go forward only.
    fn fetch(
        &self,
        #[default(PDO::FETCH_DEFAULT)] mode: i64,
        #[default(PDO::FETCH_ORI_NEXT)] _cursorOrientation: i64,
        #[default(0)] _cursorOffset: i64,
    ) -> Result<Value> {
        Ok(self.next(&self.mode(mode, &[])?)?.unwrap_or(Value::FALSE))
    }

    fn fetch_all(&self, #[default(PDO::FETCH_DEFAULT)] mode: i64, args: Rest<'_>) -> Result<Array> {
        let (mode, mut row, mut all) = (self.mode(mode, args)?, Vec::new(), Array::new());
        while let Some(names) = self.advance(&mode, &mut row)? {
            if mode.kind() == PDO::FETCH_KEY_PAIR {
                all.insert(&row[0].to_str()?, row[1].take());
            } else if mode.has(PDO::FETCH_UNIQUE) {
                all.insert(&row[0].to_str()?, mode.shape(&names, &mut row, 1)?);
            } else if mode.has(PDO::FETCH_GROUP) {
                let (key, member) = (row[0].to_str()?, mode.shape(&names, &mut row, 1)?);
                match all.get_mut(&key).and_then(Value::as_array_mut) {
                    Some(group) => group.push(member),
                    None => all.insert(&key, Array::list([member])),
                }
            } else {
                all.push(mode.shape(&names, &mut row, 0)?);
            }
            php2rs::poll(Here)?;
        }
        Ok(all)
    }

    fn fetch_column(&self, #[default(0)] column: i64) -> Result<Value> {
        if column < 0 {
            return Err(throw!(ValueError, "Column index must be greater than or equal to 0"));
        }
        Ok(self.next(&self.mode(PDO::FETCH_COLUMN, &[column.into()])?)?.unwrap_or(Value::FALSE))
    }

    fn fetch_object(
        &self,
        #[default("stdClass")] class: Option<&Str>,
        #[default([])] constructorArgs: &Array,
    ) -> Result<OrFalse<Object>> {
        let mode = self.mode(PDO::FETCH_CLASS, &[class.into(), constructorArgs.into()])?;
        Ok(OrFalse(self.next(&mode)?.and_then(Value::into_object)))
    }

    #[php(returns = "true")]
    pub(crate) fn set_fetch_mode(&self, mode: i64, args: Rest<'_>) -> Result<bool> {
        self.mode.replace(Mode::new(mode, args, Mode::plain(self.attributes()?.fetch_mode))?);
        Ok(true)
    }

    fn get_column_meta(&self, column: i64) -> Result<OrFalse<Array>> {
        let column = usize::try_from(column).map_err(|_| value_error!(1, "must be greater than or equal to 0"))?;
        let (statement, Some(name)) = (self.prepared()?.1, self.names.borrow().get(column).cloned()) else {
            return Ok(OrFalse(None));
        };
        let (native, kind) = match statement.value(column).view() {
            View::Null => ("null", PDO::PARAM_NULL),
            View::Int(_) => ("integer", PDO::PARAM_INT),
            View::Float(_) => ("double", PDO::PARAM_STR),
            _ => ("string", PDO::PARAM_STR),
        };
        let [declared, table] = statement.source(column);
        let entries: [(&str, Value); 8] = [
            ("native_type", native.into()),
            ("pdo_type", kind.into()),
            ("sqlite:decl_type", declared.into()),
            ("table", table.into()),
            ("flags", Array::new().into()),
            ("name", name.into()),
            ("len", (-1_i64).into()),
            ("precision", 0_i64.into()),
        ];
        let mut meta = Array::new();
        entries
            .into_iter()
            .filter(|(_, value)| !value.is_null())
            .for_each(|(key, value)| meta.insert(&Str::from(key), value));
        Ok(OrFalse(Some(meta)))
    }

    fn get_attribute(&self, name: i64) -> Result<Value> {
        if name == Sqlite::ATTR_READONLY_STATEMENT {
            return Ok(self.prepared()?.1.is_read_only().into());
        }
        let refusal = "This driver doesn't support getting that attribute";
        self.status.refuse(self.attributes()?.error_mode, State::UNSUPPORTED, refusal).map(|()| Value::FALSE)
    }

    fn next_rowset(&self) -> Result<bool> {
        let refusal = "driver does not support multiple rowsets";
        self.status.refuse(self.attributes()?.error_mode, State::UNSUPPORTED, refusal).map(|()| false)
    }

    #[php(firm, returns = "Iterator")]
    fn get_iterator(this: &Object) -> Result<Object> {
        InternalIterator::over(this)
    }
}
