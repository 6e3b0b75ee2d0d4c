//! Choosing a filter, and applying it to values, arrays and the request's input.

use php2rs::{
    Array, Callable, Here, Key, OrFalse, Result, Str, Value, check_stack, complain, literal, php_class, php_function,
    symbols, throw, type_error, value_error,
};

use crate::constants::*;
use crate::{sanitize, validate};

php2rs::export! {
    functions: [filter_has_var, filter_input, filter_var, filter_input_array, filter_var_array, filter_list, filter_id],
    classes: [FilterException, FilterFailedException],
}

struct FilterException;

#[php_class(name = "Filter\\FilterException", extends = "Exception")]
impl FilterException {}

struct FilterFailedException;

#[php_class(name = "Filter\\FilterFailedException", extends = "Filter\\FilterException")]
impl FilterFailedException {}

#[rustfmt::skip]
const FILTERS: [(&str, i64); 21] = [
    ("int", FILTER_VALIDATE_INT), ("boolean", FILTER_VALIDATE_BOOL), ("float", FILTER_VALIDATE_FLOAT),
    ("validate_regexp", FILTER_VALIDATE_REGEXP), ("validate_domain", FILTER_VALIDATE_DOMAIN),
    ("validate_url", FILTER_VALIDATE_URL), ("validate_email", FILTER_VALIDATE_EMAIL),
    ("validate_ip", FILTER_VALIDATE_IP), ("validate_mac", FILTER_VALIDATE_MAC), ("string", FILTER_SANITIZE_STRING),
    ("stripped", FILTER_SANITIZE_STRIPPED), ("encoded", FILTER_SANITIZE_ENCODED),
    ("special_chars", FILTER_SANITIZE_SPECIAL_CHARS), ("full_special_chars", FILTER_SANITIZE_FULL_SPECIAL_CHARS),
    ("unsafe_raw", FILTER_UNSAFE_RAW), ("email", FILTER_SANITIZE_EMAIL), ("url", FILTER_SANITIZE_URL),
    ("number_int", FILTER_SANITIZE_NUMBER_INT), ("number_float", FILTER_SANITIZE_NUMBER_FLOAT),
    ("add_slashes", FILTER_SANITIZE_ADD_SLASHES), ("callback", FILTER_CALLBACK),
];

pub(crate) struct Filter {
    pub(crate) id: i64,
    flags: i64,
    options: Option<Value>,
}

/// Calls a builtin of another extension, whose rules a filter follows.
pub(crate) fn builtin(name: &str, arguments: &mut [Value]) -> Result<Value> {
    Callable::of_value(Here, &name.into())?.call(Here, arguments)
}

fn running() -> Str {
    php2rs::frame::with_top(|frame| Some(frame.decl().name.to_str())).unwrap_or_default()
}

pub(crate) fn bad_option(name: &str, complaint: &str) -> php2rs::Throw {
    throw!(ValueError, "{}(): \"{name}\" option {complaint}", running())
}

fn name_of(id: i64) -> Option<&'static str> {
    FILTERS.iter().find(|filter| filter.1 == id).map(|filter| filter.0)
}

fn is_known(id: i64) -> Result<bool> {
    name_of(id).map_or_else(|| complain!(WARNING, "Unknown filter with ID {id}").map(|()| false), |_| Ok(true))
}

impl Filter {
    /// `options` is argument `number`, or a part of it.
    fn new(id: i64, options: &Value, number: usize) -> Result<Self> {
        let field = |name| options.as_array().and_then(|options| options.value(&name));
        let id = field(literal!("filter")).map_or(Ok(id), |id| id.to_int())?;
        let flags = if options.as_array().is_some() { field(literal!("flags")) } else { Some(options.clone()) };
        let (mut flags, options) = (flags.map_or(Ok(0), |flags| flags.to_int())?, field(literal!("options")));
        if id == FILTER_CALLBACK && options.is_some() {
            flags = 0;
        } else if flags & (FILTER_REQUIRE_ARRAY | FILTER_FORCE_ARRAY) == 0 {
            flags |= FILTER_REQUIRE_SCALAR;
        }
        if flags & FILTER_NULL_ON_FAILURE != 0 && flags & FILTER_THROW_ON_FAILURE != 0 {
            return Err(value_error!(number, "cannot use both FILTER_NULL_ON_FAILURE and FILTER_THROW_ON_FAILURE"));
        }
        Ok(Self { id, flags, options })
    }

    pub(crate) fn has(&self, flags: i64) -> bool {
        self.flags & flags != 0
    }

    pub(crate) fn option(&self, name: &str) -> Option<Value> {
        self.options.as_ref()?.as_array()?.value(&Str::from(name))
    }

    fn fail(&self, reason: std::fmt::Arguments<'_>) -> Result<Value> {
        if self.has(FILTER_THROW_ON_FAILURE) {
            return Err(throw!(FilterFailedException, "filter validation failed: {reason}"));
        }
        Ok(if self.has(FILTER_NULL_ON_FAILURE) { Value::NULL } else { Value::FALSE })
    }

    fn apply(&self, value: &Value) -> Result<Value> {
        match value.as_array() {
            Some(_) if self.has(FILTER_REQUIRE_SCALAR) => self.fail(format_args!("not a scalar value (got an array)")),
            None if self.has(FILTER_REQUIRE_ARRAY) => {
                self.fail(format_args!("not an array (got {})", value.type_name()))
            }
            None if self.has(FILTER_FORCE_ARRAY) => Ok(Array::list([self.scalar(value)?]).into()),
            _ => self.deeply(value, &mut Vec::new()),
        }
    }

    fn deeply(&self, value: &Value, open: &mut Vec<usize>) -> Result<Value> {
        let Some(array) = value.as_array() else { return self.scalar(value) };
        check_stack(Here)?;
        let mut filtered = array.clone();
        if !open.contains(&value.address()) {
            open.push(value.address());
            for (key, element) in array.iter() {
                filtered.insert(key, self.deeply(&element, open)?);
            }
            open.pop();
        }
        Ok(filtered.into())
    }

    fn scalar(&self, value: &Value) -> Result<Value> {
        let result =
            match value.as_object().map(|object| object.class()).filter(|class| class.magic.to_string.is_none()) {
                Some(class) => self.fail(format_args!("object of type {} has no __toString() method", class.name))?,
                None => self.text(value.to_str()?)?,
            };
        let has_failed = if self.has(FILTER_NULL_ON_FAILURE) {
            result.is_null()
        } else {
            matches!(result.view(), php2rs::View::Bool(false))
        };
        Ok(has_failed.then(|| self.option("default")).flatten().unwrap_or(result))
    }

    fn text(&self, text: Str) -> Result<Value> {
        match (self.id, name_of(self.id)) {
            (FILTER_CALLBACK, _) => match Callable::resolve(self.options.as_ref().unwrap_or(&Value::NULL))? {
                Ok(callback) => callback.call(Here, &mut [text.into()]),
                Err(_) => Err(throw!(TypeError, "{}(): Option must be a valid callback", running())),
            },
            (..FILTER_SANITIZE_STRING, Some(name)) => validate::validate(self, &text)?
                .map_or_else(|| self.fail(format_args!("filter {name} not satisfied by '{text}'")), Ok),
            _ => sanitize::sanitize(self, text),
        }
    }
}

fn input(kind: i64) -> Result<Option<Array>> {
    let name = match kind {
        INPUT_POST => "_POST",
        INPUT_GET => "_GET",
        INPUT_COOKIE => "_COOKIE",
        INPUT_ENV => "_ENV",
        INPUT_SERVER => "_SERVER",
        _ => return Err(value_error!(1, "must be an INPUT_* constant")),
    };
    Ok(symbols::initial_superglobal(&name.into()).and_then(Value::into_array).filter(|input| !input.is_empty()))
}

#[php_function]
fn filter_has_var(input_type: i64, var_name: &Str) -> Result<bool> {
    Ok(input(input_type)?.is_some_and(|input| input.get(var_name).is_some()))
}

#[php_function]
fn filter_input(
    r#type: i64,
    var_name: &Str,
    #[default(FILTER_DEFAULT)] filter: i64,
    #[ty("array|int")]
    #[default(0)]
    options: &Value,
) -> Result<Value> {
    if !is_known(filter)? {
        return Ok(Value::FALSE);
    }
    let filter = Filter::new(filter, options, 4)?;
    match input(r#type)?.and_then(|input| input.value(var_name)) {
        Some(value) => filter.apply(&value),
        None if filter.has(FILTER_THROW_ON_FAILURE) => {
            Err(throw!(FilterFailedException, "input value '{var_name}' not found"))
        }
        // The flag swaps the results for a missing and an invalid value.
        None => Ok(filter.option("default").unwrap_or(if filter.has(FILTER_NULL_ON_FAILURE) {
            Value::FALSE
        } else {
            Value::NULL
        })),
    }
}

#[php_function]
fn filter_var(
    value: &Value,
    #[default(FILTER_DEFAULT)] filter: i64,
    #[ty("array|int")]
    #[default(0)]
    options: &Value,
) -> Result<Value> {
    if is_known(filter)? { Filter::new(filter, options, 3)?.apply(value) } else { Ok(Value::FALSE) }
}

#[php_function(returns = "array|false|null")]
fn filter_input_array(
    r#type: i64,
    #[ty("array|int")]
    #[default(FILTER_DEFAULT)]
    options: &Value,
    #[default(true)] add_empty: bool,
) -> Result<Value> {
    if !options.as_int().map_or(Ok(true), is_known)? {
        return Ok(Value::FALSE);
    }
    input(r#type)?.map_or(Ok(Value::NULL), |input| filter_each(&input, options, add_empty))
}

#[php_function(returns = "array|false|null")]
fn filter_var_array(
    array: &Array,
    #[ty("array|int")]
    #[default(FILTER_DEFAULT)]
    options: &Value,
    #[default(true)] add_empty: bool,
) -> Result<Value> {
    if options.as_int().map_or(Ok(true), is_known)? { filter_each(array, options, add_empty) } else { Ok(Value::FALSE) }
}

fn filter_each(array: &Array, options: &Value, adds_missing: bool) -> Result<Value> {
    let Some(definitions) = options.as_array() else {
        return Filter::new(options.int(), &FILTER_REQUIRE_ARRAY.into(), 2)?.apply(&array.into());
    };
    let mut results = Array::new();
    for (key, definition) in definitions.iter() {
        match (key, array.value(key)) {
            (Key::Int(_), _) => return Err(type_error!(2, "must contain only string keys")),
            (Key::Str(name), _) if name.is_empty() => return Err(value_error!(2, "cannot contain empty keys")),
            (_, None) if adds_missing => results.insert(key, Value::NULL),
            (_, None) => {}
            (_, Some(value)) if definition.as_array().is_some() => {
                results.insert(key, Filter::new(FILTER_DEFAULT, &definition, 2)?.apply(&value)?)
            }
            (_, Some(value)) => {
                let id = definition.to_int()?;
                is_known(id)?;
                results.insert(key, Filter::new(id, &0_i64.into(), 2)?.apply(&value)?);
            }
        }
    }
    Ok(results.into())
}

#[php_function]
fn filter_list() -> Array {
    FILTERS.iter().map(|filter| filter.0).collect()
}

#[php_function]
fn filter_id(name: &Str) -> OrFalse<i64> {
    OrFalse(
        FILTERS
            .iter()
            .find(|filter| *name == *filter.0 || *name == *"bool" && filter.1 == FILTER_VALIDATE_BOOL)
            .map(|filter| filter.1),
    )
}
