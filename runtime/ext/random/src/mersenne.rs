//! The Mersenne Twister, with the faulty variant that `MT_RAND_PHP` selects.

use php2rs::Result;

use crate::Generator;
use crate::generator::System;

pub(crate) const WORDS: usize = 624;

#[derive(Clone)]
pub(crate) struct Twister {
    pub(crate) words: [u32; WORDS],
    pub(crate) next: usize,
    pub(crate) is_legacy: bool,
}

impl Default for Twister {
    fn default() -> Self {
        Self { words: [0; WORDS], next: 0, is_legacy: false }
    }
}

impl Twister {
    pub(crate) fn new(seed: Option<i64>, is_legacy: bool) -> Result<Self> {
        let mut word = seed.map_or_else(|| System.word(4), |seed| Ok(seed as u64))? as u32;
        let words = std::array::from_fn(|index| {
            let following = (word ^ word >> 30).wrapping_mul(1_812_433_253).wrapping_add(index as u32 + 1);
            std::mem::replace(&mut word, following)
        });
        let mut twister = Self { words, next: 0, is_legacy };
        twister.twist();
        Ok(twister)
    }

    #[inline(never)]
    fn twist(&mut self) {
        let Self { words, is_legacy, .. } = self;
        let mut mix = |index: usize, after: usize, far: usize| {
            let odd = if *is_legacy { words[index] } else { words[after] } & 1;
            words[index] = words[far]
                ^ (words[index] & 1 << 31 | words[after] & !(1 << 31)) >> 1
                ^ odd.wrapping_neg() & 0x9908_b0df;
        };
        (0..227).for_each(|index| mix(index, index + 1, index + 397));
        (227..WORDS - 1).for_each(|index| mix(index, index + 1, index - 227));
        mix(WORDS - 1, 0, 396);
        self.next = 0;
    }

    #[inline]
    pub(crate) fn bits(&mut self) -> u32 {
        if self.next >= WORDS {
            self.twist();
        }
        let mut word = self.words[self.next];
        self.next += 1;
        word ^= word >> 11;
        word ^= word << 7 & 0x9d2c_5680;
        word ^= word << 15 & 0xefc6_0000;
        word ^ word >> 18
    }

    /// Stretches 31 bits over the range, which is biased.
    #[inline]
    pub(crate) fn scaled(&mut self, min: i64, max: i64) -> i64 {
        let fraction = f64::from(self.bits() >> 1) / 2_147_483_648.0;
        min.wrapping_add_unsigned(((max as f64 - min as f64 + 1.0) * fraction) as u64)
    }

    /// What `mt_rand($min, $max)` gives.
    #[inline]
    pub(crate) fn integer(&mut self, min: i64, max: i64) -> Result<i64> {
        if self.is_legacy { Ok(self.scaled(min, max)) } else { self.between(min, max) }
    }
}

impl Generator for Twister {
    #[inline]
    fn draw(&mut self) -> Result<(u64, usize)> {
        Ok((self.bits().into(), 4))
    }
}
