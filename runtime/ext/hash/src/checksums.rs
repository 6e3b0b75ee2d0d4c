//! The algorithms that are not cryptographic.

use crc::{Crc, Table};
use php2rs::{Array, Result, Value, complain, literal, throw};
use xxhash_rust::xxh3::{Xxh3, xxh3_64_with_secret, xxh3_128_with_secret};
use xxhash_rust::{xxh32::Xxh32, xxh64::Xxh64};

use crate::algorithm::{Output, State, adapt};

type Started = Result<Box<dyn State>>;

fn output<const N: usize>(bytes: [u8; N]) -> Output {
    Output::from_slice(&bytes)
}

pub(crate) fn adler32(_: &Array) -> Started {
    adapt(adler2::Adler32::new(), adler2::Adler32::write_slice, |sum: adler2::Adler32| {
        output(sum.checksum().to_be_bytes())
    })
}

pub(crate) fn crc32(_: &Array) -> Started {
    static BZIP2: Crc<u32, Table<16>> = Crc::<u32, Table<16>>::new(&crc::CRC_32_BZIP2);
    adapt(
        BZIP2.digest(),
        |sum: &mut crc::Digest<u32, Table<16>>, data| sum.update(data),
        |sum| output(sum.finalize().to_le_bytes()),
    )
}

pub(crate) fn crc32b(_: &Array) -> Started {
    adapt(crc32fast::Hasher::new(), crc32fast::Hasher::update, |sum| output(sum.finalize().to_be_bytes()))
}

pub(crate) fn crc32c(_: &Array) -> Started {
    static ISCSI: Crc<u32, Table<16>> = Crc::<u32, Table<16>>::new(&crc::CRC_32_ISCSI);
    adapt(
        ISCSI.digest(),
        |sum: &mut crc::Digest<u32, Table<16>>, data| sum.update(data),
        |sum| output(sum.finalize().to_be_bytes()),
    )
}

/// The 32-bit form is the low half of the same arithmetic.
fn fnv<const PRIME: u64, const XORS_FIRST: bool>(sum: &mut u64, data: &[u8]) {
    let step = |sum: u64, byte: u64| {
        if XORS_FIRST { (sum ^ byte).wrapping_mul(PRIME) } else { sum.wrapping_mul(PRIME) ^ byte }
    };
    *sum = data.iter().copied().map(u64::from).fold(*sum, step);
}

pub(crate) fn fnv32<const XORS_FIRST: bool>(_: &Array) -> Started {
    adapt(0x811c_9dc5, fnv::<0x0100_0193, XORS_FIRST>, |sum| output((sum as u32).to_be_bytes()))
}

pub(crate) fn fnv64<const XORS_FIRST: bool>(_: &Array) -> Started {
    adapt(0xcbf2_9ce4_8422_2325, fnv::<0x0100_0000_01b3, XORS_FIRST>, |sum| output(sum.to_be_bytes()))
}

pub(crate) fn joaat(_: &Array) -> Started {
    fn mix(sum: u32, up: u32, down: u32) -> u32 {
        let sum = sum.wrapping_add(sum << up);
        sum ^ sum >> down
    }
    adapt(
        0,
        |sum, data| *sum = data.iter().fold(*sum, |sum: u32, &byte| mix(sum.wrapping_add(byte.into()), 10, 6)),
        |sum| output(mix(sum, 3, 11).wrapping_mul(1 + (1 << 15)).to_be_bytes()),
    )
}

fn seed(options: &Array, effect: &str) -> Result<Option<u64>> {
    let Some(seed) = options.value(&literal!("seed")) else { return Ok(None) };
    if seed.as_int().is_none() {
        complain!(DEPRECATED, "Passing a seed of a type other than int is deprecated because it is {effect}")?;
    }
    Ok(seed.as_int().map(|seed| seed as u64))
}

fn seed_or_zero(options: &Array) -> Result<u64> {
    seed(options, "the same as setting the seed to 0").map(Option::unwrap_or_default)
}

/// For a library function that takes all of the data at once.
fn buffered<K: Clone + 'static>(key: K, finish: fn((Vec<u8>, K)) -> Output) -> Started {
    adapt((Vec::new(), key), |(buffer, _), data| buffer.extend_from_slice(data), finish)
}

pub(crate) fn murmur3a(options: &Array) -> Started {
    buffered(seed_or_zero(options)? as u32, |(data, seed)| {
        output(murmur3::murmur3_32(&mut &data[..], seed).unwrap_or_default().to_be_bytes())
    })
}

/// PHP writes each word of the result big-endian, the lowest word first.
fn words<const SIZE: usize>(sum: std::io::Result<u128>) -> Output {
    let mut bytes = output(sum.unwrap_or_default().to_le_bytes());
    bytes.chunks_mut(SIZE).for_each(<[u8]>::reverse);
    bytes
}

pub(crate) fn murmur3c(options: &Array) -> Started {
    buffered(seed_or_zero(options)? as u32, |(data, seed)| words::<4>(murmur3::murmur3_x86_128(&mut &data[..], seed)))
}

pub(crate) fn murmur3f(options: &Array) -> Started {
    buffered(seed_or_zero(options)? as u32, |(data, seed)| words::<8>(murmur3::murmur3_x64_128(&mut &data[..], seed)))
}

pub(crate) fn xxh32(options: &Array) -> Started {
    adapt(Xxh32::new(seed_or_zero(options)? as u32), Xxh32::update, |sum| output(sum.digest().to_be_bytes()))
}

pub(crate) fn xxh64(options: &Array) -> Started {
    adapt(Xxh64::new(seed_or_zero(options)?), Xxh64::update, |sum| output(sum.digest().to_be_bytes()))
}

pub(crate) fn xxh3(options: &Array) -> Started {
    match secret("xxh3", options)? {
        Some(secret) => buffered(secret, |(data, secret)| output(xxh3_64_with_secret(&data, &secret).to_be_bytes())),
        None => seeded_xxh3(options, |sum| output(sum.digest().to_be_bytes())),
    }
}

pub(crate) fn xxh128(options: &Array) -> Started {
    match secret("xxh128", options)? {
        Some(secret) => buffered(secret, |(data, secret)| output(xxh3_128_with_secret(&data, &secret).to_be_bytes())),
        None => seeded_xxh3(options, |sum| output(sum.digest128().to_be_bytes())),
    }
}

fn seeded_xxh3(options: &Array, finish: fn(Xxh3) -> Output) -> Started {
    adapt(Xxh3::with_seed(seed(options, "ignored")?.unwrap_or(0)), Xxh3::update, finish)
}

fn secret(name: &str, options: &Array) -> Result<Option<Vec<u8>>> {
    const SIZES: std::ops::RangeInclusive<usize> = 136..=256;
    let Some(secret) = options.value(&literal!("secret")) else { return Ok(None) };
    if options.get(&literal!("seed")).is_some() {
        return Err(throw!(Error, "{name}: Only one of seed or secret is to be passed for initialization"));
    } else if Value::as_str(&secret).is_none() {
        complain!(
            DEPRECATED,
            "Passing a secret of a type other than string is deprecated because it implicitly converts to a string, \
             potentially hiding bugs"
        )?;
    }
    let (secret, (least, most)) = (secret.to_str()?, SIZES.into_inner());
    if secret.len() < least {
        return Err(throw!(Error, "{name}: Secret length must be >= {least} bytes, {} bytes passed", secret.len()));
    } else if secret.len() > most {
        complain!(WARNING, "{name}: Secret content exceeding {most} bytes discarded")?;
    }
    Ok(Some(secret[..secret.len().min(most)].to_vec()))
}
