//! The values and variables that are bound to a statement's parameters and columns.

use php2rs::{Callable, Here, Ref, Result, Str, Value, View, text, value_error};

use crate::connection::PDO;
use crate::sqlite::{Datum, Failure, Statement};

#[derive(Clone, PartialEq, Eq)]
pub(crate) enum Target {
    /// Counted from 1.
    Position(i64),
    Name(Str),
}

impl Target {
    /// A method's first argument.
    pub(crate) fn given(argument: &Value) -> Result<Self> {
        match argument.view() {
            View::Str(name) if name.is_empty() => Err(value_error!(1, "must not be empty")),
            View::Str(name) => Ok(Self::Name(name.clone())),
            View::Int(position @ 1..) => Ok(Self::Position(position)),
            _ => Err(value_error!(1, "must be greater than or equal to 1")),
        }
    }

    /// A parameter's colon is optional.
    pub(crate) fn with_colon(self) -> Self {
        match self {
            Self::Name(name) if !name.starts_with(b":") => Self::Name(text!(":{name}")),
            target => target,
        }
    }
}

#[derive(Clone)]
pub(crate) struct Binding {
    pub(crate) target: Target,
    /// A value or a reference.
    pub(crate) value: Value,
    /// One of `PDO::PARAM_*`, with its flags.
    pub(crate) kind: i64,
}

impl Binding {
    fn kind(&self) -> i64 {
        self.kind & !(PDO::PARAM_INPUT_OUTPUT | PDO::PARAM_STR_NATL | PDO::PARAM_STR_CHAR)
    }

    /// Gives the statement the parameter's present value.
    pub(crate) fn pass_to(&self, statement: &Statement) -> std::result::Result<(), Failure> {
        let position = match &self.target {
            Target::Position(position) => *position,
            Target::Name(name) => statement.position(name)?,
        };
        let value = self.value.get();
        let datum = match (self.kind(), value.view()) {
            (PDO::PARAM_NULL, _) | (_, View::Null) => Datum::Null,
            (PDO::PARAM_INT | PDO::PARAM_BOOL, _) => Datum::Integer(value.to_int()?),
            (PDO::PARAM_LOB, View::Resource(_)) => Datum::Blob(
                Callable::of_value(Here, &"stream_get_contents".into())?.call(Here, &mut [value])?.to_str()?,
            ),
            (PDO::PARAM_LOB, _) => Datum::Blob(value.to_str()?),
            _ => Datum::Text(value.to_str()?),
        };
        statement.bind(position, &datum)
    }

    /// Writes its column of `row` to the variable.
    pub(crate) fn fill_from(&self, names: &[Str], row: &[Value]) -> Result<()> {
        let column = match &self.target {
            Target::Position(position) => Some(*position as usize - 1),
            Target::Name(name) => names.iter().position(|own| own == name),
        };
        let Some((value, variable)): Option<(&Value, &Ref)> =
            column.and_then(|it| row.get(it)).zip(self.value.as_reference())
        else {
            return Ok(());
        };
        let converted = match self.kind() {
            _ if value.is_null() => Value::NULL,
            PDO::PARAM_NULL => Value::NULL,
            PDO::PARAM_INT => value.to_int()?.into(),
            PDO::PARAM_BOOL => value.is_truthy().into(),
            PDO::PARAM_LOB => stream_of(value.to_str()?)?,
            _ => value.to_str()?.into(),
        };
        variable.set(converted).map(drop)
    }
}

fn stream_of(bytes: Str) -> Result<Value> {
    let call = |name: &str, arguments: &mut [Value]| Callable::of_value(Here, &name.into())?.call(Here, arguments);
    let stream = call("fopen", &mut ["php://memory".into(), "w+b".into()])?;
    call("fwrite", &mut [stream.clone(), bytes.into()])?;
    call("rewind", &mut [stream.clone()]).map(|_| stream)
}
