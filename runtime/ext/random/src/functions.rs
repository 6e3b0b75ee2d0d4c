//! The functions on the request's generator, and on the system's.

use php2rs::{Given, Result, StrBuf, diagnose, heap, php_function, request_local, throw, value_error};

use crate::Generator;
use crate::generator::System;
use crate::mersenne::Twister;

php2rs::export! {
    functions: [lcg_value, mt_srand, srand, rand, mt_rand, mt_getrandmax, getrandmax, random_bytes, random_int],
    constants: [MT_RAND_MT19937],
    deprecated: [MT_RAND_PHP = "since 8.3, as it uses a biased non-standard variant of Mt19937"],
}

pub(crate) const MT_RAND_MT19937: i64 = 0;
pub(crate) const MT_RAND_PHP: i64 = 1;

request_local! {
    static TWISTER: Option<Box<Twister>>;
}

/// The generator that `mt_srand` seeds.
pub struct Global;

#[inline]
fn with_twister<R>(action: impl Fn(&mut Twister) -> R) -> Result<R> {
    loop {
        match TWISTER.with(|twister| twister.as_deref_mut().map(&action)) {
            Some(result) => return Ok(result),
            None => mt_srand(None, MT_RAND_MT19937)?,
        }
    }
}

impl Generator for Global {
    #[inline]
    fn draw(&mut self) -> Result<(u64, usize)> {
        with_twister(Twister::draw)?
    }
}

#[php_function(since = "8.4", deprecated = "use \\Random\\Randomizer::getFloat() instead")]
fn lcg_value() -> Result<f64> {
    Ok((System.word(4)? as f64 + 0.5) / 4_294_967_296.0)
}

pub(crate) fn seeded(seed: Option<i64>, mode: i64) -> Result<Twister> {
    if mode == MT_RAND_PHP {
        diagnose!(DEPRECATED, "The MT_RAND_PHP variant of Mt19937 is deprecated")?;
    }
    Twister::new(seed, mode == MT_RAND_PHP)
}

#[php_function(alias = "srand")]
fn mt_srand(#[default(null)] seed: Option<i64>, #[default(MT_RAND_MT19937)] mode: i64) -> Result<()> {
    let seeded = Box::new(seeded(seed, mode)?);
    TWISTER.with(|twister| *twister = Some(seeded));
    Ok(())
}

#[inline]
fn draw_within(min: Given<i64>, max: Given<i64>, name: &str, within: impl Fn(i64, i64) -> Result<i64>) -> Result<i64> {
    match (min.0, max.0) {
        (None, None) => with_twister(|twister| (twister.bits() >> 1).into()),
        (Some(min), Some(max)) => within(min, max),
        _ => Err(throw!(ArgumentCountError, "{name}() expects exactly 2 arguments, 1 given")),
    }
}

#[php_function]
#[inline]
fn rand(min: Given<i64>, max: Given<i64>) -> Result<i64> {
    draw_within(min, max, "rand", |min, max| with_twister(|twister| twister.integer(min.min(max), max.max(min)))?)
}

#[php_function]
#[inline]
fn mt_rand(min: Given<i64>, max: Given<i64>) -> Result<i64> {
    draw_within(min, max, "mt_rand", |min, max| {
        check_order(min, max)?;
        with_twister(|twister| twister.integer(min, max))?
    })
}

#[inline]
pub(crate) fn check_order(min: i64, max: i64) -> Result<()> {
    if max < min { Err(value_error!(2, "must be greater than or equal to argument #1 ($min)")) } else { Ok(()) }
}

#[php_function(alias = "getrandmax")]
fn mt_getrandmax() -> i64 {
    i32::MAX.into()
}

/// Zeroes to fill in, for the length in argument `number`.
pub(crate) fn blank(length: i64, number: usize) -> Result<StrBuf> {
    let length = usize::try_from(length)
        .ok()
        .filter(|&length| length > 0)
        .ok_or_else(|| value_error!(number, "must be greater than 0"))?;
    heap::reserve(length)?;
    let mut bytes = StrBuf::with_capacity(length);
    bytes.push_repeated(0, length);
    Ok(bytes)
}

#[php_function]
fn random_bytes(length: i64) -> Result<StrBuf> {
    let mut bytes = blank(length, 1)?;
    System::fill(&mut bytes)?;
    Ok(bytes)
}

#[php_function]
fn random_int(min: i64, max: i64) -> Result<i64> {
    if min > max {
        return Err(value_error!(1, "must be less than or equal to argument #2 ($max)"));
    }
    System.between(min, max)
}
