//! Reading values. `None` says that the text is malformed, and leaves the offset that the warning reports.

use php2rs::{Array, Here, Key, Object, Ref, Result, Str, Value, check_stack, complain, ini, literal, request_local};
use rustc_hash::FxHashSet;

#[derive(Clone, Default)]
pub(super) struct Limits {
    /// In lower case. `None` allows all.
    pub(super) allowed_classes: Option<Vec<Str>>,
    /// `None` leaves it to the ini setting, which is read on first use.
    pub(super) max_depth: Option<i64>,
    pub(super) depth: i64,
}

/// What a `Serializable::unserialize` shares with the call that it is part of.
#[derive(Default)]
pub(super) struct Session {
    /// By number from 1: the objects, and the references that `R:` will point to. The rest are undefined.
    pub(super) values: Vec<Value>,
    /// The numbers that follow an `R:` anywhere in the text.
    targets: FxHashSet<usize>,
    /// The objects whose `__unserialize`, or else `__wakeup`, runs once everything is read.
    pub(super) waiting: Vec<(Object, Option<Array>)>,
    pub(super) limits: Limits,
}

request_local! {
    pub(super) static LENT: Option<Session>;
}

pub struct Reader<'a> {
    pub(super) text: &'a [u8],
    pub(super) offset: usize,
    pub(super) session: Session,
    /// Records repeat their keys, which then share one string and its hash.
    recent_keys: [Str; 16],
}

pub fn reading<R>(text: &[u8], action: impl FnOnce(&mut Reader<'_>) -> Result<R>) -> Result<R> {
    let lent = LENT.with(Option::take);
    let is_nested = lent.is_some();
    let mut reader = Reader { text, offset: 0, session: lent.unwrap_or_default(), recent_keys: Default::default() };
    reader.session.values.reserve((text.len() / 8).min(1024));
    for at in memchr::memchr_iter(b'R', text) {
        reader.session.targets.extend(text[at..].strip_prefix(b"R:").and_then(|mut rest| length(&mut rest, b";")));
    }
    let mut outcome = action(&mut reader);
    if is_nested {
        LENT.with(|lent| *lent = Some(reader.session));
        return outcome;
    }
    for (object, data) in reader.session.waiting {
        outcome = outcome.and_then(|result| {
            let name = if data.is_some() { literal!("__unserialize") } else { literal!("__wakeup") };
            object.class().methods[&name].call(&object, data.map(Value::from).as_mut_slice()).map(|_| result)
        });
        if outcome.is_err() {
            object.skip_destructor();
        }
    }
    outcome
}

/// Takes digits and then `end`. A number that is too large saturates.
#[inline(always)]
fn digits(text: &mut &[u8], end: &[u8]) -> Option<u64> {
    let (mut rest, mut number) = (*text, 0_u64);
    while let [digit @ b'0'..=b'9', tail @ ..] = rest {
        (rest, number) = (tail, number.saturating_mul(10).saturating_add((digit - b'0').into()));
    }
    *text = rest.strip_prefix(end).filter(|_| rest.len() < text.len())?;
    Some(number)
}

#[inline(always)]
pub(super) fn length(text: &mut &[u8], end: &[u8]) -> Option<usize> {
    digits(text, end).map(|number| number as usize)
}

impl<'a> Reader<'a> {
    pub fn offset(&self) -> usize {
        self.offset
    }

    pub fn rest(&self) -> &'a [u8] {
        self.text.get(self.offset..).unwrap_or_default()
    }

    /// Skips as much of `expected` as comes next, and says whether that was all of it.
    #[inline(always)]
    pub fn skip(&mut self, expected: &[u8]) -> bool {
        if self.rest().starts_with(expected) {
            self.offset += expected.len();
            return true;
        }
        let matched = self.rest().iter().zip(expected).take_while(|(found, expected)| found == expected).count();
        self.offset += matched;
        false
    }

    pub(super) fn limits(&mut self) -> &mut Limits {
        &mut self.session.limits
    }

    #[inline]
    pub(super) fn resume_at(&mut self, rest: &[u8]) {
        self.offset = self.text.len() - rest.len();
    }

    /// The next value, which may be a reference.
    pub fn value(&mut self) -> Result<Option<Value>> {
        if let [b'R', b':', ..] = self.rest() {
            return Ok(self.pointer().filter(|target| target.as_reference().is_some()));
        }
        let number = self.session.values.len() + 1;
        let reference =
            (!self.session.targets.is_empty() && self.session.targets.contains(&number)).then(|| Ref::new(Value::NULL));
        self.session.values.push(reference.as_ref().map_or(Value::UNDEF, Value::from));
        let value = match self.rest() {
            [b'a', b':', ..] => self.array()?,
            [b'O' | b'C', b':', ..] => self.object(number)?,
            [b'E', b':', ..] => self.case()?.inspect(|case| self.record(number, case)),
            [b'r', b':', ..] => {
                let object = self.pointer().map(Value::dereferenced).filter(|target| target.as_object().is_some());
                object.inspect(|object| self.record(number, object))
            }
            _ => self.scalar()?,
        };
        match (value, reference) {
            (Some(value), Some(reference)) => reference.set(value).map(|_| Some(reference.into())),
            (None, _) => {
                self.session.values[number - 1..].fill(Value::UNDEF);
                Ok(None)
            }
            (value, None) => Ok(value),
        }
    }

    /// Lets pointers find an object, even from within it.
    pub(super) fn record(&mut self, number: usize, object: &Value) {
        match &mut self.session.values[number - 1] {
            slot if slot.is_undef() => *slot = object.clone(),
            slot => _ = slot.as_reference().inspect(|reference| reference.edit(|value| *value = object.clone())),
        }
    }

    fn pointer(&mut self) -> Option<Value> {
        let mut rest = &self.rest()[2..];
        let number = length(&mut rest, b";")?;
        self.resume_at(rest);
        self.session.values.get(number.checked_sub(1)?).cloned()
    }

    #[inline(always)]
    fn scalar(&mut self) -> Result<Option<Value>> {
        let (value, rest) = match self.rest() {
            [b'i', b':', rest @ ..] => return self.integer(rest),
            [b's', b':', ..] => return Ok(self.quoted(b"\";").map(Value::from)),
            [b'N', b';', rest @ ..] => (Value::NULL, rest),
            [b'b', b':', flag @ (b'0' | b'1'), b';', rest @ ..] => ((*flag == b'1').into(), rest),
            [b'd', b':', rest @ ..] => {
                match memchr::memchr(b';', rest).and_then(|end| Some((float(&rest[..end])?, end))) {
                    Some((float, end)) => (float.into(), &rest[end + 1..]),
                    None => return Ok(None),
                }
            }
            [b'S', b':', ..] => {
                let Some(text) = self.escaped() else { return Ok(None) };
                return complain!(DEPRECATED, "Unserializing the 'S' format is deprecated")
                    .map(|()| Some(Str::new(&text).into()));
            }
            [b'}', ..] => return complain!(WARNING, "Unexpected end of serialized data").map(|()| None),
            _ => return Ok(None),
        };
        self.resume_at(rest);
        Ok(Some(value))
    }

    #[inline(always)]
    fn integer(&mut self, text: &[u8]) -> Result<Option<Value>> {
        let (sign, mut rest) = match text {
            [b'-', rest @ ..] => (-1, rest),
            [b'+', rest @ ..] | rest => (1, rest),
        };
        let Some(size) = digits(&mut rest, b";") else { return Ok(None) };
        self.resume_at(rest);
        let saturated =
            || complain!(WARNING, "Numerical result out of range").map(|()| if sign < 0 { i64::MIN } else { i64::MAX });
        Ok(Some(i64::try_from(sign * i128::from(size)).or_else(|_| saturated())?.into()))
    }

    /// The text in `x:length:"text`, which `end` must follow.
    #[inline(always)]
    pub(super) fn quoted(&mut self, end: &[u8]) -> Option<&'a [u8]> {
        let mut rest = &self.rest()[2..];
        let size = length(&mut rest, b":\"")?;
        self.offset += 2;
        let (text, rest) = rest.split_at_checked(size)?;
        self.resume_at(rest);
        self.skip(end).then_some(text)
    }

    fn escaped(&mut self) -> Option<Vec<u8>> {
        let (mut rest, mut text) = (&self.rest()[2..], Vec::new());
        let size = length(&mut rest, b":\"")?;
        if size > rest.len() {
            self.offset += 2;
            return None;
        }
        for _ in 0..size {
            let hex = |byte: &u8| char::from(*byte).to_digit(16);
            text.push(match *rest.split_off_first()? {
                b'\\' => (16 * hex(rest.split_off_first()?)? + hex(rest.split_off_first()?)?) as u8,
                byte => byte,
            });
        }
        self.resume_at(rest);
        self.skip(b"\";").then_some(text)
    }

    fn array(&mut self) -> Result<Option<Value>> {
        let mut rest = &self.rest()[2..];
        let Some(count) = length(&mut rest, b":{") else { return Ok(None) };
        self.resume_at(rest);
        Ok(self.elements(count)?.map(Value::from))
    }

    pub(super) fn elements(&mut self, count: usize) -> Result<Option<Array>> {
        if count > self.rest().len() {
            return Ok(None);
        }
        // The count is the input's claim, so it reserves only so much.
        let room = count.min(1024);
        let mut array =
            if self.rest().starts_with(b"i:0;") { Array::with_capacity(room) } else { Array::with_hash_capacity(room) };
        let is_whole = self.pairs(count, |reader, key| Ok(reader.value()?.map(|value| array.insert(key, value))))?;
        Ok(is_whole.map(|()| array))
    }

    #[inline(always)]
    fn shared_key(&mut self, text: &[u8]) -> Str {
        let ends =
            text.first().zip(text.last()).map_or(0, |(&first, &last)| usize::from(first) * 3 + usize::from(last));
        let known = &mut self.recent_keys[(ends + text.len()) % 16];
        if **known != *text {
            *known = Str::new(text);
        }
        known.clone()
    }

    /// Reads `count` keys, with `store` reading the value of each, and then the closing brace.
    #[inline]
    pub(super) fn pairs(
        &mut self,
        count: usize,
        mut store: impl FnMut(&mut Self, Key<'_>) -> Result<Option<()>>,
    ) -> Result<Option<()>> {
        let limits = self.limits();
        let most = *limits.max_depth.get_or_insert_with(|| ini::int("unserialize_max_depth"));
        if count > 0 && most > 0 && limits.depth >= most {
            return complain!(
                WARNING,
                "Maximum depth of {most} exceeded. The depth limit can be changed using the max_depth unserialize() option or the unserialize_max_depth ini setting"
            )
            .map(|()| None);
        }
        check_stack(Here)?;
        limits.depth += 1;
        for _ in 0..count {
            let key = match self.rest() {
                [b's', b':', ..] => self.quoted(b"\";").map(|text| self.shared_key(text).into()),
                [b'a' | b'r' | b'R', ..] => self.value().map(|_| None)?,
                _ => self.scalar()?,
            };
            let Some(key) = key.as_ref().and_then(Key::plain) else { return Ok(None) };
            let Some(()) = store(self, key)? else { return Ok(None) };
        }
        self.limits().depth -= 1;
        Ok(self.skip(b"}").then_some(()))
    }
}

fn float(text: &[u8]) -> Option<f64> {
    match text {
        b"NAN" => Some(f64::NAN),
        b"INF" => Some(f64::INFINITY),
        b"-INF" => Some(f64::NEG_INFINITY),
        // Rust's syntax for a float is PHP's, apart from the words.
        [.., b'0'..=b'9' | b'.'] => str::from_utf8(text).ok()?.parse().ok(),
        _ => None,
    }
}
