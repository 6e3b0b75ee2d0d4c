//! `DateInterval` and its functions.

use std::cmp::Ordering;

use php2rs::iterate::Source;
use php2rs::{
    Access, Array, BuiltinClass, Class, Here, Instance, Iter, Object, OrFalse, Probe, Result, Str, Value, View,
    complain, convert, diagnose, frame, literal, php_function, text, throw,
};

use super::{Content, DateMalformedIntervalStringException, State, stateful_class};
use crate::parse::{free, iso};
use crate::relative::Interval;

php2rs::export! {
    functions: [date_interval_create_from_date_string, date_interval_format],
    classes: [DateInterval],
}

type IntervalState = State<Interval>;

struct Properties(Iter);

impl Source for Properties {
    fn next(&mut self) -> Result<Option<Value>> {
        self.0.next(Here)
    }

    fn key(&mut self) -> Result<Value> {
        self.0.key(Here)
    }
}

impl Interval {
    fn field(&self, name: &[u8]) -> Value {
        match name {
            b"y" => self.span.years.into(),
            b"m" => self.span.months.into(),
            b"d" => self.span.days.into(),
            b"h" => self.span.hours.into(),
            b"i" => self.span.minutes.into(),
            b"s" => self.span.seconds.into(),
            b"f" => (self.span.micros as f64 / 1e6).into(),
            b"invert" => i64::from(self.is_inverted).into(),
            _ => self.total_days.map_or(Value::FALSE, Value::from),
        }
    }

    /// `days` keeps its value.
    fn set_field(&mut self, name: &[u8], value: &Value) -> Result<()> {
        match name {
            b"y" => self.span.years = value.to_int()?,
            b"m" => self.span.months = value.to_int()?,
            b"d" => self.span.days = value.to_int()?,
            b"h" => self.span.hours = value.to_int()?,
            b"i" => self.span.minutes = value.to_int()?,
            b"s" => self.span.seconds = value.to_int()?,
            b"f" => self.span.micros = convert::wrap_to_int(value.to_float()? * 1e6),
            b"invert" => self.is_inverted = value.to_int()? != 0,
            _ => {}
        }
        Ok(())
    }

    /// `context` goes into the message for a malformed phrase.
    fn of_phrase(text: &Str, context: &str) -> std::result::Result<Self, Str> {
        let parsed = free::parse(text);
        if let Some(note) = parsed.notes.errors.first() {
            return Err(text!("Unknown or bad format ({text}) {}{context}: {}", note.place(), note.message));
        } else if context.is_empty() && (parsed.has_date || parsed.times > 0 || parsed.zones > 0) {
            return Err(text!("String '{text}' contains non-relative elements"));
        }
        Ok(Self { span: parsed.relative.unwrap_or_default(), text: Some(text.clone()), ..Self::default() })
    }
}

impl Content for Interval {
    const KEYS: &[&str] = &["y", "m", "d", "h", "i", "s", "f", "invert", "days", "from_string", "date_string"];

    fn describe(&self, fields: &mut Array) -> Result<()> {
        if self.text.is_none() {
            Self::KEYS[..9].iter().for_each(|&name| fields.insert(&Str::from(name), self.field(name.as_bytes())));
        }
        fields.insert(&literal!("from_string"), self.text.is_some());
        self.text.iter().for_each(|text| fields.insert(&literal!("date_string"), text));
        Ok(())
    }

    fn restore(fields: &Array) -> Result<Option<Self>> {
        if let Some(text) = fields.value(&literal!("date_string")).and_then(Value::into_str) {
            return Self::of_phrase(&text, " while unserializing")
                .map(Some)
                .map_err(|message| throw!(Error, "{message}"));
        }
        let scalar = |name: &str| {
            fields.value(&Str::from(name)).filter(|it| !matches!(it.view(), View::Array(_) | View::Object(_)))
        };
        let mut interval = Self::default();
        for &name in &Self::KEYS[..8] {
            let missing = if matches!(name, "f" | "invert") { 0_i64 } else { -1 };
            interval.set_field(name.as_bytes(), &scalar(name).unwrap_or(missing.into()))?;
        }
        interval.total_days = match scalar("days") {
            Some(days) if matches!(days.view(), View::Bool(false)) => None,
            days => Some(days.map_or(Ok(-1), |days| days.to_int())?),
        };
        Ok(Some(interval))
    }

    fn compare(_: Option<Self>, _: Option<Self>) -> Result<Option<Ordering>> {
        diagnose!(WARNING, "Cannot compare DateInterval objects").map(|()| None)
    }

    fn iterate(this: &Object, by_reference: bool) -> Option<Result<Box<dyn Source>>> {
        let is_plain = !by_reference && !this.class().is::<php2rs::classes::Traversable>();
        is_plain
            .then(|| Ok(Box::new(Properties(Iter::new(Here, this.visible_properties(frame::scope())?.into())?)) as _))
    }

    fn has_property(content: Option<&Self>, name: &[u8]) -> bool {
        content.is_some() && matches!(name, b"y" | b"m" | b"d" | b"h" | b"i" | b"s" | b"f" | b"invert" | b"days")
    }

    fn access(this: &Object, name: &Str, access: Access<'_>) -> Result<Value> {
        let mut interval = Self::of(this)?;
        Ok(match access {
            Access::Get(_) | Access::Change => interval.field(name),
            Access::Probe(probe) => (probe == Probe::NotNull || interval.field(name).is_truthy()).into(),
            Access::Set(value) => {
                interval.set_field(name, value)?;
                interval.store(this);
                value.clone()
            }
            Access::Unset => Value::NULL,
        })
    }
}

stateful_class!(DateInterval "DateInterval" (IntervalState = Interval) [] {
    fn __construct(this: &Object, duration: &Str) -> Result<()> {
        let malformed = |problem| throw!(DateMalformedIntervalStringException, "{problem} ({duration})");
        let parts = iso::parse(duration).ok_or_else(|| malformed("Unknown or bad format"))?;
        let interval = parts.interval.or_else(|| Some(parts.start?.until(&parts.end?)));
        interval.map(|interval| interval.store(this)).ok_or_else(|| malformed("Failed to parse interval"))
    }

    #[php(returns = "DateInterval")]
    fn create_from_date_string(datetime: &Str) -> Result<Object> {
        let malformed = |message| throw!(DateMalformedIntervalStringException, "{message}");
        Interval::of_phrase(datetime, "").map_err(malformed)?.into_object(DateInterval::class())
    }

    fn format(this: &Object, format: &Str) -> Result<Str> {
        Ok(Interval::of(this)?.format(format))
    }
});

#[php_function(returns = "DateInterval|false")]
fn date_interval_create_from_date_string(datetime: &Str) -> Result<OrFalse<Object>> {
    match Interval::of_phrase(datetime, "") {
        Ok(interval) => Ok(OrFalse(Some(interval.into_object(DateInterval::class())?))),
        Err(message) => complain!(WARNING, "{message}").map(|()| OrFalse(None)),
    }
}

#[php_function]
fn date_interval_format(object: Instance<'_, DateInterval>, format: &Str) -> Result<Str> {
    Ok(Interval::of(&object)?.format(format))
}
