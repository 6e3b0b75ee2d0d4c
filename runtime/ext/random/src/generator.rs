//! Sources of random bits, and uniform integers from them.

use php2rs::{Result, Str, Throw, php_class, throw};

php2rs::export! {
    classes: [Engine, CryptoSafeEngine, RandomError, BrokenRandomEngineError, RandomException],
}

pub(crate) struct Engine;

#[php_class(name = "Random\\Engine", interface)]
impl Engine {
    fn generate(this: &Object) -> Str;
}

struct CryptoSafeEngine;

#[php_class(name = "Random\\CryptoSafeEngine", interface, implements = "Random\\Engine")]
impl CryptoSafeEngine {}

struct RandomError;

#[php_class(name = "Random\\RandomError", extends = "Error", sealed)]
impl RandomError {}

pub(crate) struct BrokenRandomEngineError;

#[php_class(name = "Random\\BrokenRandomEngineError", extends = "Random\\RandomError", sealed)]
impl BrokenRandomEngineError {}

struct RandomException;

#[php_class(name = "Random\\RandomException", extends = "Exception", sealed)]
impl RandomException {}

/// How many unusable draws in a row show that an engine is broken.
pub(crate) const ATTEMPTS: usize = 50;

pub(crate) fn gave_up() -> Throw {
    throw!(BrokenRandomEngineError, "Failed to generate an acceptable random number in {ATTEMPTS} attempts")
}

pub trait Generator {
    /// Some bits, and how many bytes they fill.
    fn draw(&mut self) -> Result<(u64, usize)>;

    /// Draws until `bytes` bytes are filled, which is 4 or 8.
    #[inline]
    fn word(&mut self, bytes: usize) -> Result<u64> {
        let (mut word, mut filled) = (0, 0);
        while filled < bytes {
            let (bits, size) = self.draw()?;
            (word, filled) = (word | bits << (8 * filled), filled + size);
        }
        Ok(word & u64::MAX >> (64 - 8 * bytes))
    }

    /// A uniform number from 0 to `most`, from words of `bytes` bytes.
    #[inline]
    fn up_to(&mut self, most: u64, bytes: usize) -> Result<u64> {
        let top = u64::MAX >> (64 - 8 * bytes);
        if most & most.wrapping_add(1) == 0 {
            return Ok(self.word(bytes)? & most);
        }
        let count = most + 1;
        for _ in 0..=ATTEMPTS {
            // Words from the last, partial run of `count` would favour small results.
            let word = self.word(bytes)?;
            if word < top - count || word < top - top % count {
                return Ok(word % count);
            }
        }
        Err(gave_up())
    }

    #[inline]
    fn between(&mut self, min: i64, max: i64) -> Result<i64> {
        let span = max.abs_diff(min);
        let offset = if span > u32::MAX.into() { self.up_to(span, 8) } else { self.up_to(span, 4) };
        Ok(min.wrapping_add_unsigned(offset?))
    }
}

/// The operating system's generator.
pub struct System;

impl System {
    pub(crate) fn fill(bytes: &mut [u8]) -> Result<()> {
        getrandom::fill(bytes)
            .map_err(|error| throw!(RandomException, "Could not gather sufficient random data: {error}"))
    }
}

impl Generator for System {
    fn draw(&mut self) -> Result<(u64, usize)> {
        let mut bytes = [0; 8];
        Self::fill(&mut bytes)?;
        Ok((u64::from_le_bytes(bytes), 8))
    }
}
