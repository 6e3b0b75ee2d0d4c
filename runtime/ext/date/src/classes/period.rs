//! `DatePeriod`.

use std::cmp::Ordering;

use php2rs::classes::InternalIterator;
use php2rs::iterate::Source;
use php2rs::{Access, Array, BuiltinClass, Class, Given, Object, Probe, Result, Str, Value, View, diagnose, throw};

use super::date::{DateTime, DateTimeImmutable, DateTimeInterface};
use super::interval::DateInterval;
use super::{Content, DateMalformedPeriodStringException, State, builtin, stateful_class, uninitialized};
use crate::moment::Moment;
use crate::parse::iso;
use crate::relative::Interval;

php2rs::export! {
    classes: [DatePeriod],
}

type PeriodState = State<Period>;

const MOST_RECURRENCES: i64 = i32::MAX as i64 - 7;

#[derive(Clone)]
struct Period {
    /// The class of the dates that it gives.
    class: Class,
    start: Option<Moment>,
    current: Option<Moment>,
    end: Option<Moment>,
    interval: Interval,
    /// With the start and the end, where they are included.
    recurrences: i64,
    includes_start: bool,
    includes_end: bool,
}

impl Period {
    fn new(class: Class, parts: iso::Parts, options: i64, method: &str) -> Result<Self> {
        let recurrences = parts.recurrences.unwrap_or(0);
        if parts.end.is_none() && recurrences < 1 || recurrences >= MOST_RECURRENCES {
            return Err(throw!(
                DateMalformedPeriodStringException,
                "DatePeriod::{method}(): Recurrence count must be greater or equal to 1 and lower than {MOST_RECURRENCES}"
            ));
        }
        let (includes_start, includes_end) =
            (options & DatePeriod::EXCLUDE_START_DATE == 0, options & DatePeriod::INCLUDE_END_DATE != 0);
        let recurrences = recurrences + i64::from(includes_start) + i64::from(includes_end);
        Ok(Self {
            class,
            start: parts.start,
            current: None,
            end: parts.end,
            interval: Interval { text: None, ..parts.interval.unwrap_or_default() },
            recurrences,
            includes_start,
            includes_end,
        })
    }

    fn of_iso(class: Class, text: &Str, options: i64, method: &str) -> Result<Self> {
        let parts = iso::parse(text)
            .ok_or_else(|| throw!(DateMalformedPeriodStringException, "Unknown or bad format ({text})"))?;
        let missing = match &parts {
            iso::Parts { start: None, .. } => "a start date",
            iso::Parts { interval: None, .. } => "an interval",
            iso::Parts { end: None, recurrences: None | Some(0), .. } => "an end date or a recurrence count",
            _ => return Self::new(class, parts, options, method),
        };
        Err(throw!(
            DateMalformedPeriodStringException,
            "DatePeriod::{method}(): ISO interval must contain {missing}, \"{text}\" given"
        ))
    }

    fn date(&self, moment: &Option<Moment>) -> Result<Option<Object>> {
        moment.clone().map(|moment| moment.into_object(self.class)).transpose()
    }

    fn field(&self, name: &[u8]) -> Result<Value> {
        Ok(match name {
            b"start" => self.date(&self.start)?.into(),
            b"current" => self.date(&self.current)?.into(),
            b"end" => self.date(&self.end)?.into(),
            b"interval" => self.interval.clone().into_object(DateInterval::class())?.into(),
            b"recurrences" => self.recurrences.into(),
            b"include_start_date" => self.includes_start.into(),
            _ => self.includes_end.into(),
        })
    }

    fn of_fields(fields: &Array) -> Option<Self> {
        let field = |name: &str| fields.value(&Str::from(name));
        let date = |name| {
            field(name).and_then(|it| if it.is_null() { Some(None) } else { Moment::get(it.as_object()?).map(Some) })
        };
        let flag = |name| if let View::Bool(flag) = field(name)?.view() { Some(flag) } else { None };
        Some(Self {
            class: field("start")?.as_object().map_or_else(DateTime::class, Object::class),
            start: date("start")?,
            current: date("current")?,
            end: date("end")?,
            interval: Interval::get(field("interval")?.as_object()?)?,
            recurrences: field("recurrences")?.as_int().filter(|count| (0..=i32::MAX.into()).contains(count))?,
            includes_start: flag("include_start_date")?,
            includes_end: flag("include_end_date")?,
        })
    }
}

impl Content for Period {
    const KEYS: &[&str] =
        &["start", "current", "end", "interval", "recurrences", "include_start_date", "include_end_date"];

    fn describe(&self, fields: &mut Array) -> Result<()> {
        Self::KEYS
            .iter()
            .try_for_each(|&name| self.field(name.as_bytes()).map(|value| fields.insert(&Str::from(name), value)))
    }

    fn restore(fields: &Array) -> Result<Option<Self>> {
        Ok(Self::of_fields(fields))
    }

    fn compare(one: Option<Self>, other: Option<Self>) -> Result<Option<Ordering>> {
        let key = |it: Self| {
            (
                [it.start, it.end].map(|date| date.map(|date| date.instant())),
                it.interval.format(b"%R%y %m %d %h %i %s %f"),
                it.recurrences,
                it.includes_start,
                it.includes_end,
            )
        };
        Ok((one.map(key) == other.map(key)).then_some(Ordering::Equal))
    }

    fn has_property(_: Option<&Self>, name: &[u8]) -> bool {
        Self::KEYS.iter().any(|key| key.as_bytes() == name)
    }

    fn access(this: &Object, name: &Str, access: Access<'_>) -> Result<Value> {
        match access {
            Access::Get(_) => Self::of(this)?.field(name),
            Access::Probe(probe) => {
                let value = Self::get(this).map_or(Ok(Value::NULL), |period| period.field(name))?;
                Ok(if probe == Probe::NotNull { !value.is_null() } else { value.is_truthy() }.into())
            }
            Access::Set(_) | Access::Change => {
                Err(throw!(Error, "Cannot modify readonly property DatePeriod::${name}"))
            }
            Access::Unset => Err(throw!(Error, "Cannot unset {}::${name}", this.class().name)),
        }
    }

    fn iterate(this: &Object, by_reference: bool) -> Option<Result<Box<dyn Source>>> {
        if by_reference {
            return Some(Err(throw!(Error, "An iterator cannot be used with foreach by reference")));
        }
        // A subclass's own `getIterator` takes over.
        let method = this.class().method(&"getIterator".into()).filter(|method| method.class().is_builtin());
        method.map(|_| Ok(Box::new(Walk { period: this.clone(), index: None }) as Box<dyn Source>))
    }
}

struct Walk {
    period: Object,
    index: Option<i64>,
}

impl Source for Walk {
    fn next(&mut self) -> Result<Option<Value>> {
        let mut period = Period::get(&self.period).ok_or_else(|| uninitialized(DatePeriod::class()))?;
        let step = |date: &Moment| date.plus(&period.interval, 1);
        let (index, current) = match self.index {
            None if period.includes_start => (0, period.start.clone()),
            None => (0, period.start.as_ref().map(step)),
            Some(index) => (index + 1, period.current.as_ref().map(step)),
        };
        let current = current.ok_or_else(|| uninitialized(DatePeriod::class()))?;
        let is_within = match &period.end {
            Some(end) => current.instant() < end.instant() || period.includes_end && current.instant() == end.instant(),
            None => index < period.recurrences,
        };
        let class = builtin(period.class);
        (self.index, period.current) = (Some(index), Some(current.clone()));
        period.store(&self.period);
        is_within.then(|| current.into_object(class).map(Value::from)).transpose()
    }

    fn key(&mut self) -> Result<Value> {
        Ok(self.index.into())
    }
}

fn construct([start, interval, end, options]: [Option<&Value>; 4]) -> Result<Option<Period>> {
    let date = |value: &Value| value.as_object().filter(|it| it.class().is::<DateTimeInterface>()).cloned();
    let number = |value: Option<&Value>| match value.map(Value::view) {
        Some(View::Array(_) | View::Object(_) | View::Resource(_)) => Ok(None),
        _ => value.map_or(Ok(0), Value::to_int).map(Some),
    };
    if let (Some(text), None, Some(options)) = (start.and_then(Value::as_str), end, number(interval)?) {
        diagnose!(
            DEPRECATED,
            "Calling DatePeriod::__construct(string $isostr, int $options = 0) is deprecated, use DatePeriod::createFromISO8601String() instead"
        )?;
        return Period::of_iso(DateTime::class(), text, options, "__construct").map(Some);
    }
    let interval = interval.and_then(Value::as_object).filter(|it| it.class().is::<DateInterval>());
    let (Some(start), Some(interval), Some(end), Some(options)) =
        (start.and_then(date), interval, end, number(options)?)
    else {
        return Ok(None);
    };
    let (last, recurrences) = (date(end), number(Some(end))?);
    if last.is_none() && recurrences.is_none() {
        return Ok(None);
    }
    let moment = |date: &Object| Moment::get(date).ok_or_else(|| uninitialized(DateTimeInterface::class()));
    let parts = iso::Parts {
        start: Some(moment(&start)?),
        end: last.as_ref().map(moment).transpose()?,
        interval: Some(Interval::of(interval)?),
        recurrences,
    };
    Period::new(start.class(), parts, options, "__construct").map(Some)
}

stateful_class!(DatePeriod "DatePeriod" (PeriodState = Period) [implements = "IteratorAggregate"] {
    const EXCLUDE_START_DATE: i64 = 1;
    const INCLUDE_END_DATE: i64 = 2;

    #[php(firm, name = "createFromISO8601String", returns = "static")]
    fn create_from_iso(class: Class, specification: &Str, #[default(0)] options: i64) -> Result<Object> {
        Period::of_iso(DateTimeImmutable::class(), specification, options, "createFromISO8601String")?.into_object(class)
    }

    fn __construct(
        this: &Object,
        #[ty("")] start: &Value,
        #[ty("")] interval: Given<&Value>,
        #[ty("")] end: Given<&Value>,
        #[ty("")] options: Given<&Value>,
    ) -> Result<()> {
        let period = construct([Some(start), interval.0, end.0, options.0])?;
        period.map(|period| period.store(this)).ok_or_else(|| {
            throw!(
                TypeError,
                "DatePeriod::__construct() accepts (DateTimeInterface, DateInterval, int [, int]), or \
                 (DateTimeInterface, DateInterval, DateTime [, int]), or (string [, int]) as arguments"
            )
        })
    }

    #[php(returns = "DateTimeInterface")]
    fn get_start_date(this: &Object) -> Result<Object> {
        let period = Period::of(this)?;
        period.date(&period.start)?.ok_or_else(|| uninitialized(this.class()))
    }

    #[php(returns = "?DateTimeInterface")]
    fn get_end_date(this: &Object) -> Result<Option<Object>> {
        Period::get(this).map_or(Ok(None), |period| period.date(&period.end))
    }

    #[php(returns = "DateInterval")]
    fn get_date_interval(this: &Object) -> Result<Object> {
        Period::of(this)?.interval.into_object(DateInterval::class())
    }

    fn get_recurrences(this: &Object) -> Option<i64> {
        let count = Period::get(this).map(|it| it.recurrences - i64::from(it.includes_start) - i64::from(it.includes_end));
        count.filter(|&count| count != 0)
    }

    #[php(firm, returns = "Iterator")]
    fn get_iterator(this: &Object) -> Result<Object> {
        // A plain period is walked, since a subclass's `getIterator` may have called this one.
        InternalIterator::over(&Period::of(this)?.into_object(DatePeriod::class())?)
    }
});
