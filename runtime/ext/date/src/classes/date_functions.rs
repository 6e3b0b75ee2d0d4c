//! The functions that mirror `DateTime`'s methods.

#![allow(non_snake_case, reason = "the parameters have PHP's names")]

use php2rs::{Array, BuiltinClass, Class, Instance, Object, OrFalse, Result, Str, complain, php_function};

use super::Content;
use super::date::{
    DateTime, DateTimeImmutable, DateTimeInterface, SPECIAL_SUBTRACTION, ZoneArgument, difference, failure, in_place,
    last_errors, read, read_by_format,
};
use super::interval::DateInterval;
use super::time_zone::DateTimeZone;
use crate::civil::iso_day;
use crate::moment::Moment;
use crate::relative::Interval;
use crate::zone::Zone;

php2rs::export! {
    functions: [
        date_create, date_create_immutable, date_create_from_format, date_create_immutable_from_format,
        date_get_last_errors, date_format, date_modify, date_add, date_sub, date_timezone_get, date_timezone_set,
        date_offset_get, date_diff, date_time_set, date_date_set, date_isodate_set, date_timestamp_set,
        date_timestamp_get,
    ],
}

type Mutable<'a> = Instance<'a, DateTime>;
pub(crate) type AnyDate<'a> = Instance<'a, DateTimeInterface>;

fn create(class: Class, text: &Str, zone: ZoneArgument<'_>) -> Result<OrFalse<Object>> {
    read(text, zone)?.ok().map(|moment| moment.into_object(class)).transpose().map(OrFalse)
}

#[php_function(returns = "DateTime|false")]
fn date_create(
    #[default("now")] datetime: &Str,
    #[default(null)] timezone: ZoneArgument<'_>,
) -> Result<OrFalse<Object>> {
    create(DateTime::class(), datetime, timezone)
}

#[php_function(returns = "DateTimeImmutable|false")]
fn date_create_immutable(
    #[default("now")] datetime: &Str,
    #[default(null)] timezone: ZoneArgument<'_>,
) -> Result<OrFalse<Object>> {
    create(DateTimeImmutable::class(), datetime, timezone)
}

#[php_function(returns = "DateTime|false")]
fn date_create_from_format(
    format: &Str,
    datetime: &Str,
    #[default(null)] timezone: ZoneArgument<'_>,
) -> Result<OrFalse<Object>> {
    read_by_format(DateTime::class(), format, datetime, timezone)
}

#[php_function(returns = "DateTimeImmutable|false")]
fn date_create_immutable_from_format(
    format: &Str,
    datetime: &Str,
    #[default(null)] timezone: ZoneArgument<'_>,
) -> Result<OrFalse<Object>> {
    read_by_format(DateTimeImmutable::class(), format, datetime, timezone)
}

#[php_function]
fn date_get_last_errors() -> OrFalse<Array> {
    last_errors()
}

#[php_function]
fn date_format(object: AnyDate<'_>, format: &Str) -> Result<Str> {
    Ok(Moment::of(&object)?.format(format))
}

#[php_function(returns = "DateTime|false")]
fn date_modify(object: Mutable<'_>, modifier: &Str) -> Result<OrFalse<Object>> {
    match Moment::of(&object)?.modified(modifier) {
        Ok(moment) => in_place(&object, |_| Ok(moment)).map(|object| OrFalse(Some(object))),
        Err(note) => complain!(WARNING, "{}", failure(modifier, note)).map(|()| OrFalse(None)),
    }
}

#[php_function(returns = "DateTime")]
fn date_add(object: Mutable<'_>, interval: Instance<'_, DateInterval>) -> Result<Object> {
    in_place(&object, |it| Ok(it.plus(&Interval::of(&interval)?, 1)))
}

#[php_function(returns = "DateTime")]
fn date_sub(object: Mutable<'_>, interval: Instance<'_, DateInterval>) -> Result<Object> {
    in_place(&object, |it| {
        it.minus(&Interval::of(&interval)?).map_or_else(|| complain!(WARNING, "{SPECIAL_SUBTRACTION}").map(|()| it), Ok)
    })
}

#[php_function(returns = "DateTimeZone|false")]
fn date_timezone_get(object: AnyDate<'_>) -> Result<Object> {
    Moment::of(&object)?.zone.into_object(DateTimeZone::class())
}

#[php_function(returns = "DateTime")]
fn date_timezone_set(object: Mutable<'_>, timezone: Instance<'_, DateTimeZone>) -> Result<Object> {
    in_place(&object, |it| Ok(it.in_zone(Zone::of(&timezone)?)))
}

#[php_function]
fn date_offset_get(object: AnyDate<'_>) -> Result<i64> {
    Ok(Moment::of(&object)?.shift.offset.into())
}

#[php_function(returns = "DateInterval")]
fn date_diff(baseObject: AnyDate<'_>, targetObject: AnyDate<'_>, #[default(false)] absolute: bool) -> Result<Object> {
    difference(&baseObject, &targetObject, absolute)
}

#[php_function(returns = "DateTime")]
fn date_time_set(
    object: Mutable<'_>,
    hour: i64,
    minute: i64,
    #[default(0)] second: i64,
    #[default(0)] microsecond: i64,
) -> Result<Object> {
    in_place(&object, |it| Ok(it.with_time(hour, minute, second, microsecond)))
}

#[php_function(returns = "DateTime")]
fn date_date_set(object: Mutable<'_>, year: i64, month: i64, day: i64) -> Result<Object> {
    in_place(&object, |it| Ok(it.with_date(year, month, day)))
}

#[php_function(returns = "DateTime")]
fn date_isodate_set(object: Mutable<'_>, year: i64, week: i64, #[default(1)] dayOfWeek: i64) -> Result<Object> {
    in_place(&object, |it| Ok(it.with_date(year, 1, iso_day(year, week, dayOfWeek))))
}

#[php_function(returns = "DateTime")]
fn date_timestamp_set(object: Mutable<'_>, timestamp: i64) -> Result<Object> {
    in_place(&object, |it| Ok(Moment::new(timestamp, 0, it.zone)))
}

#[php_function]
fn date_timestamp_get(object: AnyDate<'_>) -> Result<i64> {
    Ok(Moment::of(&object)?.timestamp)
}
