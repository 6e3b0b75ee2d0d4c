//! Comma-separated values in streams.

use php2rs::{Array, Given, OrFalse, Result, Str, php_function, value_error};

use super::Dialect;
use crate::stream::Handle;

php2rs::export! {
    functions: [fgetcsv, fputcsv],
}

#[php_function]
fn fgetcsv(
    stream: Handle,
    #[default(null)] length: Option<i64>,
    #[default(",")] separator: &Str,
    #[default("\"")] enclosure: &Str,
    #[default("\\")] escape: Given<&Str>,
) -> Result<OrFalse<Array>> {
    let dialect = Dialect::new(3, separator, enclosure, escape.0)?;
    if length.is_some_and(|length| !(0..i64::MAX).contains(&length)) {
        return Err(value_error!(2, "must be between 0 and {}", i64::MAX - 1));
    }
    let line = stream.line(length.filter(|&length| length > 0).map(|length| length as usize))?;
    line.map(|line| dialect.parse(line, || stream.line(None))).transpose().map(OrFalse)
}

#[php_function]
fn fputcsv(
    stream: Handle,
    fields: &Array,
    #[default(",")] separator: &Str,
    #[default("\"")] enclosure: &Str,
    #[default("\\")] escape: Given<&Str>,
    #[default("\n")] eol: &Str,
) -> Result<OrFalse<usize>> {
    stream.write(&Dialect::new(3, separator, enclosure, escape.0)?.format(fields, eol)?).map(OrFalse)
}
