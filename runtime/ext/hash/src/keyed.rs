//! HMAC, and the key derivations that build on it. They take any [`State`], which a generic library cannot.

use php2rs::{Array, Result, Str, StrBuf, heap, php_function, value_error};

use crate::algorithm::{Algorithm, Output, State, spell};

php2rs::export! {
    functions: [hash_hmac, hash_pbkdf2, hash_hkdf],
}

pub(crate) struct Hmac {
    inner: Box<dyn State>,
    outer: Box<dyn State>,
}

impl Hmac {
    pub(crate) fn new(name: &[u8], key: &[u8]) -> Result<Self> {
        let (start, block_size) = Algorithm::find(name)
            .and_then(|algorithm| Some((algorithm.start, algorithm.block_size?())))
            .ok_or_else(|| value_error!(1, "must be a valid cryptographic hashing algorithm"))?;
        let blank = start(&Array::new())?;
        let mut key = if key.len() > block_size { blank.finish(key) } else { key.into() };
        key.resize(block_size, 0);
        let padded = |pad: u8| {
            let mut state = blank.duplicate();
            state.update(&key.iter().map(|byte| byte ^ pad).collect::<Output>());
            state
        };
        Ok(Self { inner: padded(0x36), outer: padded(0x5c) })
    }
}

impl State for Hmac {
    fn update(&mut self, data: &[u8]) {
        self.inner.update(data);
    }

    fn finish(&self, last: &[u8]) -> Output {
        self.outer.finish(&self.inner.finish(last))
    }

    fn duplicate(&self) -> Box<dyn State> {
        Box::new(Self { inner: self.inner.duplicate(), outer: self.outer.duplicate() })
    }
}

#[php_function]
fn hash_hmac(algo: &Str, data: &Str, #[sensitive] key: &Str, #[default(false)] binary: bool) -> Result<Str> {
    Ok(spell(&Hmac::new(algo, key)?.finish(data), binary))
}

#[php_function]
fn hash_pbkdf2(
    algo: &Str,
    #[sensitive] password: &Str,
    salt: &Str,
    iterations: i64,
    #[default(0)] length: i64,
    #[default(false)] binary: bool,
    #[default([])] _options: &Array,
) -> Result<StrBuf> {
    let hmac = Hmac::new(algo, password)?;
    if iterations <= 0 {
        return Err(value_error!(4, "must be greater than 0"));
    }
    let length = usize::try_from(length).map_err(|_| value_error!(5, "must be greater than or equal to 0"))?;
    heap::reserve(length)?;
    let mut key = StrBuf::new();
    for number in 1u32.. {
        let mut link = hmac.finish(&[salt.as_bytes(), &number.to_be_bytes()].concat());
        let mut block = link.clone();
        for _ in 1..iterations {
            link = hmac.finish(&link);
            block.iter_mut().zip(&link).for_each(|(byte, other)| *byte ^= other);
        }
        key.push(&spell(&block, binary));
        if key.len() >= length {
            break;
        }
    }
    key.truncate(if length == 0 { key.len() } else { length });
    Ok(key)
}

#[php_function]
fn hash_hkdf(
    algo: &Str,
    #[sensitive] key: &Str,
    #[default(0)] length: i64,
    #[default("")] info: &Str,
    #[default("")] salt: &Str,
) -> Result<StrBuf> {
    let extracted = Hmac::new(algo, salt)?.finish(key);
    let length = match length {
        _ if key.is_empty() => return Err(value_error!(2, "must not be empty")),
        ..=-1 => return Err(value_error!(3, "must be greater than or equal to 0")),
        0 => extracted.len(),
        _ if length as usize > extracted.len() * 255 => {
            return Err(value_error!(3, "must be less than or equal to {}", extracted.len() * 255));
        }
        _ => length as usize,
    };
    let (hmac, mut block, mut derived) = (Hmac::new(algo, &extracted)?, Output::new(), StrBuf::new());
    for number in 1..=length.div_ceil(extracted.len()) {
        block = hmac.finish(&[&block, info.as_bytes(), &[number as u8]].concat());
        derived.push(&block);
    }
    derived.truncate(length);
    Ok(derived)
}
