//! The engine classes.

use std::cell::{Cell, RefCell};

use php2rs::{Array, Key, Native, Object, Result, Str, Throw, Value, literal, php_class, text, throw, value_error};

use crate::Generator;
use crate::functions::{MT_RAND_MT19937, MT_RAND_PHP, seeded};
use crate::generator::{BrokenRandomEngineError, System};
use crate::mersenne::{Twister, WORDS};

php2rs::export! {
    classes: [Mt19937, Pcg, Xoshiro, Secure],
}

/// Any `Random\Engine`, as a generator.
pub(crate) struct AnyEngine(pub(crate) Object);

impl Generator for AnyEngine {
    fn draw(&mut self) -> Result<(u64, usize)> {
        if let Some(engine) = self.0.native::<Xoshiro>() {
            return Ok((engine.bits(), 8));
        } else if let Some(engine) = self.0.native::<Pcg>() {
            return Ok((engine.bits(), 8));
        } else if let Some(engine) = self.0.native::<Mt19937>() {
            return engine.0.borrow_mut().draw();
        } else if self.0.native::<Secure>().is_some() {
            return System.draw();
        }
        let bytes = self.0.class().methods[&literal!("generate")].call(&self.0, &mut [])?.to_str()?;
        if bytes.is_empty() {
            return Err(throw!(BrokenRandomEngineError, "A random engine must return a non-empty string"));
        }
        Ok((little_endian(&bytes[..bytes.len().min(8)]), bytes.len().min(8)))
    }
}

fn little_endian(bytes: &[u8]) -> u64 {
    bytes.iter().rfold(0, |word, &byte| word << 8 | u64::from(byte))
}

/// A word's bytes in hexadecimal, lowest first.
fn encode(word: u64, bytes: usize) -> Value {
    text!("{:016x}", word.swap_bytes()).slice(..2 * bytes).into()
}

fn decode(state: &Array, index: usize, bytes: usize) -> Option<u64> {
    let digits = state
        .value(index as i64)?
        .into_str()
        .filter(|digits| digits.len() == 2 * bytes && digits.iter().all(u8::is_ascii_hexdigit))?;
    Some(u64::from_str_radix(str::from_utf8(&digits).ok()?, 16).ok()?.swap_bytes() >> (64 - 8 * bytes))
}

pub(crate) fn invalid_data(this: &Object) -> Throw {
    throw!(Exception, "Invalid serialization data for {} object", this.class().name)
}

fn serialized(state: Array) -> Array {
    Array::list([Array::new().into(), state.into()])
}

fn restore(this: &Object, data: &Array, count: usize, load: impl FnOnce(&Array) -> Option<()>) -> Result<()> {
    let part =
        |index: i64, count| data.value(index)?.into_array().filter(|part| part.len() == count && data.len() == 2);
    part(0, 0).and(part(1, count)).and_then(|state| load(&state)).ok_or_else(|| invalid_data(this))
}

fn shown(state: Array) -> Array {
    let mut info = Array::new();
    info.insert(Key::Str(&literal!("__states")), state);
    info
}

macro_rules! cloneable {
    ($($engine:ty),*) => {$(
        impl Native for $engine {
            fn copy_to(&self, clone: &Object) -> Option<Result<()>> {
                clone.native::<Self>()?.0.swap(&self.0.clone());
                Some(Ok(()))
            }
        }
    )*};
}

cloneable!(Mt19937, Pcg, Xoshiro);

#[derive(Default)]
pub(crate) struct Mt19937(pub(crate) RefCell<Twister>);

impl Mt19937 {
    fn state(&self) -> Array {
        let twister = self.0.borrow();
        let words = twister.words.iter().map(|&word| encode(word.into(), 4));
        words.chain([twister.next.into(), i64::from(twister.is_legacy).into()]).collect()
    }
}

#[php_class(name = "Random\\Engine\\Mt19937", implements = "Random\\Engine", final, sealed, native)]
impl Mt19937 {
    fn __construct(&self, #[default(null)] seed: Option<i64>, #[default(MT_RAND_MT19937)] mode: i64) -> Result<()> {
        if !matches!(mode, MT_RAND_MT19937 | MT_RAND_PHP) {
            return Err(value_error!(2, "must be either MT_RAND_MT19937 or MT_RAND_PHP"));
        }
        self.0.replace(seeded(seed, mode)?);
        Ok(())
    }

    fn generate(&self) -> Str {
        Str::new(&self.0.borrow_mut().bits().to_le_bytes())
    }

    fn __serialize(&self) -> Array {
        serialized(self.state())
    }

    fn __unserialize(&self, this: &Object, data: &Array) -> Result<()> {
        restore(this, data, WORDS + 2, |state| {
            let words: Vec<u32> =
                (0..WORDS).map(|index| Some(decode(state, index, 4)? as u32)).collect::<Option<_>>()?;
            let int = |index: usize, most: usize| {
                usize::try_from(state.value(index as i64)?.as_int()?).ok().filter(|&int| int <= most)
            };
            self.0.replace(Twister {
                words: words.try_into().ok()?,
                next: int(WORDS, WORDS)?,
                is_legacy: int(WORDS + 1, 1)? == 1,
            });
            Some(())
        })
    }

    fn __debug_info(&self) -> Array {
        shown(self.state())
    }
}

/// A string seed of `N` bytes, or random ones.
fn seed_bytes<const N: usize>(seed: &Value) -> Result<[u8; N]> {
    let mut bytes = [0; N];
    match seed.as_str() {
        Some(seed) => {
            seed.as_bytes().try_into().map_err(|_| value_error!(1, "must be a {N} byte ({} bit) string", 8 * N))
        }
        None => System::fill(&mut bytes).map(|()| bytes),
    }
}

/// The high and the low half of the state.
#[derive(Default)]
struct Pcg(Cell<[u64; 2]>);

impl Pcg {
    const MULTIPLIER: u128 = 2_549_297_995_355_413_924 << 64 | 4_865_540_595_714_422_341;
    const INCREMENT: u128 = 6_364_136_223_846_793_005 << 64 | 1_442_695_040_888_963_407;

    fn step(&self, multiplier: u128, increment: u128) {
        let [high, low] = self.0.get();
        let state = (u128::from(high) << 64 | u128::from(low)).wrapping_mul(multiplier).wrapping_add(increment);
        self.0.set([(state >> 64) as u64, state as u64]);
    }

    fn bits(&self) -> u64 {
        self.step(Self::MULTIPLIER, Self::INCREMENT);
        let [high, low] = self.0.get();
        (high ^ low).rotate_right((high >> 58) as u32)
    }

    fn state(&self) -> Array {
        Array::list(self.0.get().map(|half| encode(half, 8)))
    }
}

#[php_class(name = "Random\\Engine\\PcgOneseq128XslRr64", implements = "Random\\Engine", final, sealed, native)]
impl Pcg {
    fn __construct(
        &self,
        #[ty("string|int|null")]
        #[default(null)]
        seed: &Value,
    ) -> Result<()> {
        let seed = match seed.as_int() {
            Some(int) => u128::from(int as u64),
            None => u128::from_le_bytes(seed_bytes(seed)?).rotate_left(64),
        };
        self.step(0, Self::INCREMENT.wrapping_add(seed));
        self.bits();
        Ok(())
    }

    fn generate(&self) -> Str {
        Str::new(&self.bits().to_le_bytes())
    }

    fn jump(&self, advance: i64) -> Result<()> {
        if advance < 0 {
            return Err(value_error!(1, "must be greater than or equal to 0"));
        }
        // A step composed with itself is a step, so each bit of the distance takes one.
        let (mut multiplier, mut increment) = (Self::MULTIPLIER, Self::INCREMENT);
        for bit in 0..63 {
            if advance >> bit & 1 == 1 {
                self.step(multiplier, increment);
            }
            (multiplier, increment) =
                (multiplier.wrapping_mul(multiplier), multiplier.wrapping_add(1).wrapping_mul(increment));
        }
        Ok(())
    }

    fn __serialize(&self) -> Array {
        serialized(self.state())
    }

    fn __unserialize(&self, this: &Object, data: &Array) -> Result<()> {
        restore(this, data, 2, |state| {
            decode(state, 0, 8).zip(decode(state, 1, 8)).map(|halves| self.0.set(halves.into()))
        })
    }

    fn __debug_info(&self) -> Array {
        shown(self.state())
    }
}

#[derive(Default)]
struct Xoshiro(Cell<[u64; 4]>);

impl Xoshiro {
    fn bits(&self) -> u64 {
        let [a, b, c, d] = self.0.get();
        self.0.set([a ^ d ^ b, b ^ c ^ a, c ^ a ^ b << 17, (d ^ b).rotate_left(45)]);
        b.wrapping_mul(5).rotate_left(7).wrapping_mul(9)
    }

    fn leap(&self, polynomial: [u64; 4]) {
        let mut sum = [0; 4];
        for bit in 0..256 {
            if polynomial[bit / 64] >> (bit % 64) & 1 == 1 {
                sum.iter_mut().zip(self.0.get()).for_each(|(sum, word)| *sum ^= word);
            }
            self.bits();
        }
        self.0.set(sum);
    }

    fn state(&self) -> Array {
        Array::list(self.0.get().map(|word| encode(word, 8)))
    }
}

fn split_mix(seed: u64, step: u64) -> u64 {
    let word = seed.wrapping_add(step.wrapping_mul(0x9e37_79b9_7f4a_7c15));
    let word = (word ^ word >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let word = (word ^ word >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    word ^ word >> 31
}

#[php_class(name = "Random\\Engine\\Xoshiro256StarStar", implements = "Random\\Engine", final, sealed, native)]
impl Xoshiro {
    fn __construct(
        &self,
        #[ty("string|int|null")]
        #[default(null)]
        seed: &Value,
    ) -> Result<()> {
        let words = match seed.as_int() {
            Some(int) => [1, 2, 3, 4].map(|step| split_mix(int as u64, step)),
            None => seed_bytes::<32>(seed)
                .map(|bytes| [0, 8, 16, 24].map(|start| little_endian(&bytes[start..start + 8])))?,
        };
        if words == [0; 4] {
            return Err(value_error!(1, "must not consist entirely of NUL bytes"));
        }
        self.0.set(words);
        Ok(())
    }

    fn generate(&self) -> Str {
        Str::new(&self.bits().to_le_bytes())
    }

    fn jump(&self) {
        self.leap([0x180e_c6d3_3cfd_0aba, 0xd5a6_1266_f0c9_392c, 0xa958_2618_e03f_c9aa, 0x39ab_dc45_29b1_661c]);
    }

    fn jump_long(&self) {
        self.leap([0x76e1_5d3e_fefd_cbbf, 0xc500_4e44_1c52_2fb3, 0x7771_0069_854e_e241, 0x3910_9bb0_2acb_e635]);
    }

    fn __serialize(&self) -> Array {
        serialized(self.state())
    }

    fn __unserialize(&self, this: &Object, data: &Array) -> Result<()> {
        restore(this, data, 4, |state| {
            let words = [decode(state, 0, 8)?, decode(state, 1, 8)?, decode(state, 2, 8)?, decode(state, 3, 8)?];
            (words != [0; 4]).then(|| self.0.set(words))
        })
    }

    fn __debug_info(&self) -> Array {
        shown(self.state())
    }
}

#[derive(Default)]
pub(crate) struct Secure;

impl Native for Secure {}

#[php_class(
    name = "Random\\Engine\\Secure",
    implements = "Random\\CryptoSafeEngine",
    final,
    sealed,
    not_serializable,
    native
)]
impl Secure {
    fn generate(&self) -> Result<Str> {
        Ok(Str::new(&System.word(8)?.to_le_bytes()))
    }
}
