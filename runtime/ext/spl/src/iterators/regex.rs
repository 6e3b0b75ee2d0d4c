//! The iterators that filter by a regular expression.

use std::cell::Cell;

use php2rs::classes::Iterator;
use php2rs::diagnostic::{ERROR_HANDLERS, LAST, Silence};
use php2rs::{Instance, Object, Ref, Result, Str, Text, Value, frame, literal, php_class, throw, value_error};

use super::filter::{inner_has_children, wrap_children};
use super::interfaces::RecursiveIterator;
use super::outer::{Outer, Role, unconstructed};
use crate::exceptions::InvalidArgumentException;
use crate::support::call_function;

php2rs::export! {
    classes: [RegexIterator, RecursiveRegexIterator],
}

pub(super) struct Pattern {
    text: Str,
    mode: Cell<i64>,
    flags: Cell<i64>,
    preg_flags: Cell<i64>,
}

fn pattern_of(this: &Object) -> Result<&Pattern> {
    if let Role::Regex(pattern) = Outer::of(this)?.role() { Ok(pattern) } else { Err(unconstructed()) }
}

fn checked_mode(mode: i64, argument: usize) -> Result<i64> {
    Some(mode).filter(|mode| (RegexIterator::MATCH..=RegexIterator::REPLACE).contains(mode)).ok_or_else(|| {
        value_error!(
            argument,
            "must be RegexIterator::MATCH, RegexIterator::GET_MATCH, RegexIterator::ALL_MATCHES, RegexIterator::SPLIT, or RegexIterator::REPLACE"
        )
    })
}

/// Turns the warning that a faulty pattern gives into the constructor's exception.
fn check_compiles(text: &Str) -> Result<()> {
    let (handler, last) = (ERROR_HANDLERS.with(|handlers| handlers.current.take()), LAST.with(Option::take));
    let silence = Silence::begin();
    let outcome = call_function(literal!("preg_match"), &mut [text.into(), "".into()]);
    drop(silence);
    ERROR_HANDLERS.with(|handlers| handlers.current = handler);
    let Some(warning) = LAST.with(|warning| std::mem::replace(warning, last)) else { return outcome.map(drop) };
    let name = frame::with_top(|frame| Some(php2rs::call::describe(frame))).unwrap_or_default();
    Err(throw!(
        InvalidArgumentException,
        "{name}{}",
        Text(warning.message.strip_prefix(b"preg_match").unwrap_or(&warning.message))
    ))
}

fn construct(this: &Object, inner: &Object, text: &Str, mode: i64, flags: i64, preg_flags: i64) -> Result<()> {
    let pattern = Pattern {
        text: text.clone(),
        mode: checked_mode(mode, 3)?.into(),
        flags: flags.into(),
        preg_flags: preg_flags.into(),
    };
    check_compiles(text)?;
    Outer::construct(this, Some(inner), Role::Regex(pattern))
}

struct RegexIterator;

#[php_class(extends = "FilterIterator", tentative)]
impl RegexIterator {
    const USE_KEY: i64 = 1;
    const INVERT_MATCH: i64 = 2;
    const MATCH: i64 = 0;
    const GET_MATCH: i64 = 1;
    const ALL_MATCHES: i64 = 2;
    const SPLIT: i64 = 3;
    const REPLACE: i64 = 4;
    property!(public replacement: "?string" = null);

    fn __construct(
        this: &Object,
        iterator: Instance<'_, Iterator>,
        pattern: &Str,
        #[default(Self::MATCH)] mode: i64,
        #[default(0)] flags: i64,
        #[default(0)] pregFlags: i64,
    ) -> Result<()> {
        construct(this, &iterator, pattern, mode, flags, pregFlags)
    }

    fn accept(this: &Object) -> Result<bool> {
        let (outer, pattern) = (Outer::of(this)?, pattern_of(this)?);
        let source = if pattern.flags.get() & Self::USE_KEY != 0 { &outer.key } else { &outer.current };
        if outer.current.is_undef() || source.get().as_array().is_some() {
            return Ok(false);
        }
        let (text, subject, flags) =
            (Value::from(&pattern.text), Value::from(source.get().to_str()?), Value::from(pattern.preg_flags.get()));
        let output = Ref::new(Value::NULL);
        let is_accepted = match pattern.mode.get() {
            Self::MATCH => call_function(literal!("preg_match"), &mut [text, subject])?.is_truthy(),
            Self::SPLIT => {
                outer
                    .current
                    .replace(call_function(literal!("preg_split"), &mut [text, subject, (-1_i64).into(), flags])?);
                outer.current.get().as_array().is_some_and(|parts| parts.len() > 1)
            }
            Self::REPLACE => {
                let replacement = this.get(&literal!("replacement"), None)?.to_str()?.into();
                source.replace(call_function(
                    literal!("preg_replace"),
                    &mut [text, replacement, subject, (-1_i64).into(), (&output).into()],
                )?);
                output.get().is_truthy()
            }
            mode => {
                let function =
                    if mode == Self::GET_MATCH { literal!("preg_match") } else { literal!("preg_match_all") };
                let count = call_function(function, &mut [text, subject, (&output).into(), flags])?;
                outer.current.replace(output.get());
                count.is_truthy()
            }
        };
        Ok(is_accepted != (pattern.flags.get() & Self::INVERT_MATCH != 0))
    }

    fn get_mode(this: &Object) -> Result<i64> {
        Ok(pattern_of(this)?.mode.get())
    }

    fn set_mode(this: &Object, mode: i64) -> Result<()> {
        let mode = checked_mode(mode, 1)?;
        pattern_of(this).map(|pattern| pattern.mode.set(mode))
    }

    fn get_flags(this: &Object) -> Result<i64> {
        Ok(pattern_of(this)?.flags.get())
    }

    fn set_flags(this: &Object, flags: i64) -> Result<()> {
        pattern_of(this).map(|pattern| pattern.flags.set(flags))
    }

    fn get_regex(this: &Object) -> Result<Str> {
        Ok(pattern_of(this)?.text.clone())
    }

    fn get_preg_flags(this: &Object) -> Result<i64> {
        Ok(pattern_of(this)?.preg_flags.get())
    }

    fn set_preg_flags(this: &Object, pregFlags: i64) -> Result<()> {
        pattern_of(this).map(|pattern| pattern.preg_flags.set(pregFlags))
    }
}

struct RecursiveRegexIterator;

impl RecursiveRegexIterator {
    /// Reflection spells the inherited default with this class.
    const MATCH: i64 = RegexIterator::MATCH;
}

#[php_class(extends = "RegexIterator", implements = "RecursiveIterator", tentative)]
impl RecursiveRegexIterator {
    fn __construct(
        this: &Object,
        iterator: Instance<'_, RecursiveIterator>,
        pattern: &Str,
        #[default(Self::MATCH)] mode: i64,
        #[default(0)] flags: i64,
        #[default(0)] pregFlags: i64,
    ) -> Result<()> {
        construct(this, &iterator, pattern, mode, flags, pregFlags)
    }

    fn accept(this: &Object) -> Result<bool> {
        Outer::of(this)?
            .current
            .get()
            .as_array()
            .map_or_else(|| RegexIterator::accept(this), |children| Ok(!children.is_empty()))
    }

    fn has_children(this: &Object) -> Result<bool> {
        inner_has_children(this)
    }

    #[php(returns = "RecursiveRegexIterator")]
    fn get_children(this: &Object) -> Result<Object> {
        let Pattern { text, mode, flags, preg_flags } = pattern_of(this)?;
        wrap_children(this, &[text.into(), mode.get().into(), flags.get().into(), preg_flags.get().into()])
    }
}
