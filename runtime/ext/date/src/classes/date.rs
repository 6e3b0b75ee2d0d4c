//! `DateTime` and `DateTimeImmutable`.

use std::cmp::Ordering;

use php2rs::{
    Array, BuiltinClass, Class, Instance, Num, Object, OrFalse, Result, Str, Text, Throw, Value, literal, php_class,
    request_local, text, throw, value_error,
};

use super::interval::DateInterval;
use super::time_zone::DateTimeZone;
use super::{
    Content, DateInvalidOperationException, DateMalformedStringException, DateObjectError, DateRangeError, State,
    stateful_class,
};
use crate::civil::{Civil, MICROS, iso_day};
use crate::moment::Moment;
use crate::parse::{Note, Notes, Parsed, by_format, free};
use crate::relative::Interval;
use crate::zone::Zone;

php2rs::export! {
    classes: [DateTimeInterface, DateTime, DateTimeImmutable],
}

pub(crate) type ZoneArgument<'a> = Option<Instance<'a, DateTimeZone>>;
type DateState = State<Moment>;

request_local! {
    static LAST_NOTES: Notes;
}

impl Content for Moment {
    const KEYS: &[&str] = &["date", "timezone_type", "timezone"];

    fn describe(&self, fields: &mut Array) -> Result<()> {
        fields.insert(&literal!("date"), self.format(b"x-m-d H:i:s.u"));
        self.zone.describe(fields)
    }

    fn restore(fields: &Array) -> Result<Option<Self>> {
        let text = |name| fields.value(&name).and_then(Value::into_str);
        let kind = fields.value(&literal!("timezone_type")).and_then(|kind| kind.as_int());
        Ok(match (text(literal!("date")), kind, text(literal!("timezone"))) {
            (Some(date), Some(1 | 2), Some(zone)) => settle(free::parse(&text!("{date} {zone}")), None).ok(),
            (Some(date), Some(3), Some(zone)) => {
                Zone::region(&zone).and_then(|zone| settle(free::parse(&date), Some(zone)).ok())
            }
            _ => None,
        })
    }

    fn compare(one: Option<Self>, other: Option<Self>) -> Result<Option<Ordering>> {
        let incomplete =
            || throw!(DateObjectError, "Trying to compare an incomplete DateTime or DateTimeImmutable object");
        one.zip(other).map(|(one, other)| Some(one.instant().cmp(&other.instant()))).ok_or_else(incomplete)
    }
}

/// Keeps the notes for `getLastErrors`, and gives the first error.
fn record(parsed: &mut Parsed) -> std::result::Result<(), Note> {
    let first = parsed.notes.errors.first().copied();
    LAST_NOTES.with(|notes| *notes = std::mem::take(&mut parsed.notes));
    first.map_or(Ok(()), Err)
}

fn settle(mut parsed: Parsed, zone: Option<Zone>) -> std::result::Result<Moment, Note> {
    record(&mut parsed)?;
    let named = parsed.zone.clone().filter(|zone| zone.kind() == 3);
    Ok(parsed.resolve(&Moment::now(zone.or(named).unwrap_or_else(Zone::current))))
}

pub(crate) fn read(text: &[u8], zone: ZoneArgument<'_>) -> Result<std::result::Result<Moment, Note>> {
    let parsed = if matches!(text, b"" | b"now") { Parsed::default() } else { free::parse(text) };
    Ok(settle(parsed, zone.map(|zone| Zone::of(&zone)).transpose()?))
}

pub(crate) fn read_by_format(
    class: Class,
    format: &Str,
    text: &Str,
    zone: ZoneArgument<'_>,
) -> Result<OrFalse<Object>> {
    if text.contains(&0) {
        return Err(value_error!(2, "must not contain any null bytes"));
    }
    let moment = settle(by_format::parse(format, text), zone.map(|zone| Zone::of(&zone)).transpose()?);
    moment.ok().map(|moment| moment.into_object(class)).transpose().map(OrFalse)
}

pub(crate) fn last_errors() -> OrFalse<Array> {
    let (notes, mut report) = (LAST_NOTES.with(|notes| notes.clone()), Array::new());
    notes.add_to(&mut report);
    OrFalse((!notes.errors.is_empty() || !notes.warnings.is_empty()).then_some(report))
}

pub(crate) fn failure(text: &[u8], note: Note) -> Str {
    let shown = text.split(|&byte| byte == 0).next().unwrap_or_default();
    text!("Failed to parse time string ({}) {}: {}", Text(shown), note.place(), note.message)
}

pub(crate) const SPECIAL_SUBTRACTION: &str =
    "Only non-special relative time specifications are supported for subtraction";

/// The changes that methods and functions share.
impl Moment {
    pub(crate) fn modified(&self, modifier: &[u8]) -> std::result::Result<Self, Note> {
        let mut parsed = free::parse_modifier(modifier);
        record(&mut parsed).map(|()| parsed.modify(self))
    }

    pub(crate) fn minus(&self, interval: &Interval) -> Option<Self> {
        (!interval.span.has_anchor()).then(|| self.plus(interval, -1))
    }

    pub(crate) fn in_zone(&self, zone: Zone) -> Self {
        Self::new(self.timestamp, self.micro, zone)
    }

    pub(crate) fn with_time(&self, hour: i64, minute: i64, second: i64, micro: i64) -> Self {
        self.with_civil(Civil { hour, minute, second, ..self.civil() }, micro)
    }

    pub(crate) fn with_date(&self, year: i64, month: i64, day: i64) -> Self {
        self.with_civil(Civil { year, month, day, ..self.civil() }, self.micro)
    }
}

pub(crate) fn difference(from: &Object, to: &Object, is_absolute: bool) -> Result<Object> {
    let mut interval = Moment::of(from)?.until(&Moment::of(to)?);
    interval.is_inverted &= !is_absolute;
    interval.into_object(DateInterval::class())
}

pub(crate) fn in_place(this: &Object, change: impl FnOnce(Moment) -> Result<Moment>) -> Result<Object> {
    change(Moment::of(this)?)?.store(this);
    Ok(this.clone())
}

fn in_copy(this: &Object, change: impl FnOnce(Moment) -> Result<Moment>) -> Result<Object> {
    let changed = change(Moment::of(this)?)?;
    this.duplicate().inspect(|copy| changed.store(copy))
}

fn of_timestamp(timestamp: Num) -> Result<Moment> {
    let float = timestamp.to_float();
    match timestamp.as_int() {
        Some(seconds) => Ok(Moment::new(seconds, 0, Zone::Offset(0))),
        None if php2rs::convert::fits_int(float) => {
            Ok(Moment::new(float as i64, (float.fract() * 1e6).round() as i64, Zone::Offset(0)))
        }
        None => {
            let given = php2rs::convert::float_to_str(float, 6);
            Err(Throw::argument::<DateRangeError>(
                1,
                text!("must be a finite number between {} and {}.999999, {given} given", i64::MIN, i64::MAX),
            ))
        }
    }
}

pub(crate) struct DateTimeInterface;

#[php_class(interface, tentative)]
impl DateTimeInterface {
    pub(crate) const ATOM: &str = "Y-m-d\\TH:i:sP";
    pub(crate) const COOKIE: &str = "l, d-M-Y H:i:s T";
    pub(crate) const ISO8601: &str = "Y-m-d\\TH:i:sO";
    pub(crate) const ISO8601_EXPANDED: &str = "X-m-d\\TH:i:sP";
    pub(crate) const RFC822: &str = "D, d M y H:i:s O";
    pub(crate) const RFC850: &str = "l, d-M-y H:i:s T";
    pub(crate) const RFC1036: &str = "D, d M y H:i:s O";
    pub(crate) const RFC1123: &str = "D, d M Y H:i:s O";
    #[php(since = "8.5", deprecated = "as this format ignores the associated timezone and always uses GMT")]
    pub(crate) const RFC7231: &str = "D, d M Y H:i:s \\G\\M\\T";
    pub(crate) const RFC2822: &str = "D, d M Y H:i:s O";
    pub(crate) const RFC3339: &str = "Y-m-d\\TH:i:sP";
    pub(crate) const RFC3339_EXTENDED: &str = "Y-m-d\\TH:i:s.vP";
    pub(crate) const RSS: &str = "D, d M Y H:i:s O";
    pub(crate) const W3C: &str = "Y-m-d\\TH:i:sP";

    fn format(this: &Object, format: &Str) -> Str;
    #[php(returns = "DateTimeZone|false")]
    fn get_timezone(this: &Object) -> Object;
    fn get_offset(this: &Object) -> i64;
    fn get_timestamp(this: &Object) -> i64;
    #[php(firm)]
    fn get_microsecond(this: &Object) -> i64;
    #[php(returns = "DateInterval")]
    fn diff(this: &Object, targetObject: Instance<'_, DateTimeInterface>, #[default(false)] absolute: bool) -> Object;
    #[php(
        since = "8.5",
        deprecated = "this method is obsolete, as serialization hooks are provided by __unserialize() and __serialize()"
    )]
    fn __wakeup(this: &Object);
    #[php(firm)]
    fn __serialize(this: &Object) -> Array;
    #[php(firm)]
    fn __unserialize(this: &Object, data: &Array);
}

/// `$apply` says where a change goes, and `$keep` whether its result must be used.
macro_rules! date_class {
    ($class:ident $name:tt $or_false:tt, $apply:ident, $from_other:ident($other:ident) $(, $keep:ident)?) => {
        stateful_class!($class $name (DateState = Moment) [implements = "DateTimeInterface"] {
            fn __construct(this: &Object, #[default("now")] datetime: &Str, #[default(null)] timezone: ZoneArgument<'_>) -> Result<()> {
                let moment = read(datetime, timezone)?.map_err(|note| throw!(DateMalformedStringException, "{}", failure(datetime, note)));
                moment.map(|moment| moment.store(this))
            }

            #[php(returns = "static")]
            fn $from_other(class: Class, object: Instance<'_, $other>) -> Result<Object> {
                Moment::of(&object)?.into_object(class)
            }

            #[php(firm, returns = $name)]
            fn create_from_interface(class: Class, object: Instance<'_, DateTimeInterface>) -> Result<Object> {
                Moment::of(&object)?.into_object(class)
            }

            #[php(returns = $or_false)]
            fn create_from_format(class: Class, format: &Str, datetime: &Str, #[default(null)] timezone: ZoneArgument<'_>) -> Result<OrFalse<Object>> {
                read_by_format(class, format, datetime, timezone)
            }

            #[php(returns = "static")]
            fn create_from_timestamp(class: Class, timestamp: Num) -> Result<Object> {
                of_timestamp(timestamp)?.into_object(class)
            }

            fn get_last_errors() -> OrFalse<Array> {
                last_errors()
            }

            fn format(this: &Object, format: &Str) -> Result<Str> {
                Ok(Moment::of(this)?.format(format))
            }

            #[php(returns = $name $(, $keep = "as DateTimeImmutable::modify() does not modify the object itself")?)]
            fn modify(this: &Object, modifier: &Str) -> Result<Object> {
                let malformed = |note| throw!(DateMalformedStringException, "{}::modify(): {}", $name, failure(modifier, note));
                $apply(this, |it| it.modified(modifier).map_err(malformed))
            }

            #[php(returns = $name $(, $keep = "as DateTimeImmutable::add() does not modify the object itself")?)]
            fn add(this: &Object, interval: Instance<'_, DateInterval>) -> Result<Object> {
                $apply(this, |it| Ok(it.plus(&Interval::of(&interval)?, 1)))
            }

            #[php(returns = $name $(, $keep = "as DateTimeImmutable::sub() does not modify the object itself")?)]
            fn sub(this: &Object, interval: Instance<'_, DateInterval>) -> Result<Object> {
                let invalid = || throw!(DateInvalidOperationException, "{}::sub(): {SPECIAL_SUBTRACTION}", $name);
                $apply(this, |it| it.minus(&Interval::of(&interval)?).ok_or_else(invalid))
            }

            #[php(returns = "DateTimeZone|false")]
            fn get_timezone(this: &Object) -> Result<Object> {
                Moment::of(this)?.zone.into_object(DateTimeZone::class())
            }

            #[php(returns = $name $(, $keep = "as DateTimeImmutable::setTimezone() does not modify the object itself")?)]
            fn set_timezone(this: &Object, timezone: Instance<'_, DateTimeZone>) -> Result<Object> {
                $apply(this, |it| Ok(it.in_zone(Zone::of(&timezone)?)))
            }

            fn get_offset(this: &Object) -> Result<i64> {
                Ok(Moment::of(this)?.shift.offset.into())
            }

            #[php(firm)]
            fn get_microsecond(this: &Object) -> Result<i64> {
                Ok(Moment::of(this)?.micro)
            }

            #[php(returns = $name $(, $keep = "as DateTimeImmutable::setTime() does not modify the object itself")?)]
            fn set_time(this: &Object, hour: i64, minute: i64, #[default(0)] second: i64, #[default(0)] microsecond: i64) -> Result<Object> {
                $apply(this, |it| Ok(it.with_time(hour, minute, second, microsecond)))
            }

            #[php(returns = $name $(, $keep = "as DateTimeImmutable::setDate() does not modify the object itself")?)]
            fn set_date(this: &Object, year: i64, month: i64, day: i64) -> Result<Object> {
                $apply(this, |it| Ok(it.with_date(year, month, day)))
            }

            #[php(name = "setISODate", returns = $name $(, $keep = "as DateTimeImmutable::setISODate() does not modify the object itself")?)]
            fn set_iso_date(this: &Object, year: i64, week: i64, #[default(1)] dayOfWeek: i64) -> Result<Object> {
                $apply(this, |it| Ok(it.with_date(year, 1, iso_day(year, week, dayOfWeek))))
            }

            #[php(returns = $name $(, $keep = "as DateTimeImmutable::setTimestamp() does not modify the object itself")?)]
            fn set_timestamp(this: &Object, timestamp: i64) -> Result<Object> {
                $apply(this, |it| Ok(Moment::new(timestamp, 0, it.zone)))
            }

            #[php(firm, returns = "static" $(, $keep = "as DateTimeImmutable::setMicrosecond() does not modify the object itself")?)]
            fn set_microsecond(this: &Object, microsecond: i64) -> Result<Object> {
                if !(0..MICROS).contains(&microsecond) {
                    return Err(Throw::argument::<DateRangeError>(1, text!("must be between 0 and 999999, {microsecond} given")));
                }
                $apply(this, |it| Ok(Moment { micro: microsecond, ..it }))
            }

            fn get_timestamp(this: &Object) -> Result<i64> {
                Ok(Moment::of(this)?.timestamp)
            }

            #[php(returns = "DateInterval")]
            fn diff(this: &Object, targetObject: Instance<'_, DateTimeInterface>, #[default(false)] absolute: bool) -> Result<Object> {
                difference(this, &targetObject, absolute)
            }
        });
    };
}

date_class!(DateTime "DateTime" "DateTime|false", in_place, create_from_immutable(DateTimeImmutable));
date_class!(DateTimeImmutable "DateTimeImmutable" "DateTimeImmutable|false", in_copy, create_from_mutable(DateTime), no_discard);
