//! `password_hash` and its relatives.

use argon2::password_hash::{PasswordHash, PasswordHasher, PasswordVerifier, SaltString};
use argon2::{Argon2, Params, Version};
use base64::Engine;
use php2rs::{Array, Literal, Result, Str, Value, View, complain, literal, php_function, throw, value_error};
use subtle::ConstantTimeEq;

use super::bcrypt;

php2rs::export! {
    functions: [password_hash, password_verify, password_needs_rehash, password_get_info, password_algos],
    constants: [
        PASSWORD_DEFAULT, PASSWORD_BCRYPT, PASSWORD_BCRYPT_DEFAULT_COST, PASSWORD_ARGON2I, PASSWORD_ARGON2ID,
        PASSWORD_ARGON2_DEFAULT_MEMORY_COST, PASSWORD_ARGON2_DEFAULT_TIME_COST, PASSWORD_ARGON2_DEFAULT_THREADS,
        PASSWORD_ARGON2_PROVIDER,
    ],
}

const PASSWORD_DEFAULT: &str = PASSWORD_BCRYPT;
const PASSWORD_BCRYPT: &str = "2y";
const PASSWORD_BCRYPT_DEFAULT_COST: i64 = 12;
const PASSWORD_ARGON2I: &str = "argon2i";
const PASSWORD_ARGON2ID: &str = "argon2id";
const PASSWORD_ARGON2_DEFAULT_MEMORY_COST: i64 = 65536;
const PASSWORD_ARGON2_DEFAULT_TIME_COST: i64 = 4;
const PASSWORD_ARGON2_DEFAULT_THREADS: i64 = 1;
const PASSWORD_ARGON2_PROVIDER: &str = "standard";

#[derive(Clone, Copy, PartialEq)]
enum Algorithm {
    Bcrypt,
    Argon(argon2::Algorithm),
}

const ALGORITHMS: [(&str, Algorithm); 3] = [
    (PASSWORD_BCRYPT, Algorithm::Bcrypt),
    (PASSWORD_ARGON2I, Algorithm::Argon(argon2::Algorithm::Argon2i)),
    (PASSWORD_ARGON2ID, Algorithm::Argon(argon2::Algorithm::Argon2id)),
];

impl Algorithm {
    /// The algorithms had the numbers from 1 before they had names.
    fn chosen(algo: &Value) -> Option<Self> {
        let found = match algo.view() {
            View::Str(name) => ALGORITHMS.iter().find(|(known, _)| name == *known),
            View::Int(number) => ALGORITHMS.get((number as usize).saturating_sub(1)),
            _ => ALGORITHMS.first(),
        };
        found.map(|(_, algorithm)| *algorithm)
    }

    /// The names of the options, with their defaults.
    fn options(self) -> Vec<(Literal, i64)> {
        match self {
            Self::Bcrypt => vec![(literal!("cost"), PASSWORD_BCRYPT_DEFAULT_COST)],
            Self::Argon(_) => vec![
                (literal!("memory_cost"), PASSWORD_ARGON2_DEFAULT_MEMORY_COST),
                (literal!("time_cost"), PASSWORD_ARGON2_DEFAULT_TIME_COST),
                (literal!("threads"), PASSWORD_ARGON2_DEFAULT_THREADS),
            ],
        }
    }

    fn costs(self, given: &Array) -> Result<Vec<i64>> {
        self.options()
            .iter()
            .map(|(name, default)| given.value(name).map_or(Ok(*default), |cost| cost.to_int()))
            .collect()
    }
}

/// A hash's algorithm, with its name, and its costs.
fn inspect(hash: &[u8]) -> Option<(&'static str, Algorithm, Vec<i64>)> {
    let mut fields = str::from_utf8(hash).ok()?.strip_prefix('$')?.split('$');
    let name = fields.next()?;
    let (name, algorithm) = ALGORITHMS.into_iter().find(|(known, _)| *known == name)?;
    let costs = fields.find(|field| !field.starts_with("v="))?.split(',');
    let costs: Option<Vec<i64>> = costs.map(|cost| cost.rsplit('=').next()?.parse().ok()).collect();
    Some((name, algorithm, costs?)).filter(|_| algorithm != Algorithm::Bcrypt || hash.len() == 60)
}

#[php_function]
fn password_hash(
    #[sensitive] password: &Str,
    #[ty("string|int|null")] algo: &Value,
    #[default([])] options: &Array,
) -> Result<Str> {
    let algorithm =
        Algorithm::chosen(algo).ok_or_else(|| value_error!(2, "must be a valid password hashing algorithm"))?;
    let costs = algorithm.costs(options)?;
    if options.get(&literal!("salt")).is_some() {
        complain!(
            WARNING,
            "The \"salt\" option has been ignored, since providing a custom salt is no longer supported"
        )?;
    }
    let hash = match algorithm {
        Algorithm::Bcrypt => hash_bcrypt(password, costs[0])?,
        Algorithm::Argon(variant) => hash_argon(password, variant, &costs)?,
    };
    hash.map(|hash| Str::new(&hash)).ok_or_else(|| throw!(Error, "Password hashing failed for unknown reason"))
}

fn hash_bcrypt(password: &[u8], cost: i64) -> Result<Option<Vec<u8>>> {
    if password.contains(&0) {
        return Err(throw!(ValueError, "Bcrypt password must not contain null character"));
    } else if !(4..=31).contains(&cost) {
        return Err(throw!(ValueError, "Invalid bcrypt cost parameter specified: {cost}"));
    }
    let setting = format!("$2y${cost:02}${}", bcrypt::BASE64.encode(new_salt()?));
    Ok(bcrypt::encrypt(password, setting.as_bytes()))
}

fn new_salt() -> Result<[u8; 16]> {
    let mut salt = [0; 16];
    getrandom::fill(&mut salt).map(|()| salt).map_err(|_| throw!(ValueError, "Unable to generate salt"))
}

fn hash_argon(password: &[u8], variant: argon2::Algorithm, costs: &[i64]) -> Result<Option<Vec<u8>>> {
    let cost = |index: usize, range: std::ops::RangeInclusive<u32>, complaint: &str| {
        costs[index]
            .try_into()
            .ok()
            .filter(|cost| range.contains(cost))
            .ok_or_else(|| throw!(ValueError, "{complaint}"))
    };
    let memory = cost(0, Params::MIN_M_COST..=Params::MAX_M_COST, "Memory cost is outside of allowed memory range")?;
    let time = cost(1, Params::MIN_T_COST..=Params::MAX_T_COST, "Time cost is outside of allowed time range")?;
    let threads = cost(2, Params::MIN_P_COST..=Params::MAX_P_COST, "Invalid number of threads")?;
    let params =
        Params::new(memory, time, threads, None).map_err(|_| throw!(ValueError, "Memory cost is too small"))?;
    let Ok(salt) = SaltString::encode_b64(&new_salt()?) else { return Ok(None) };
    Ok(Argon2::new(variant, Version::V0x13, params)
        .hash_password(password, &salt)
        .ok()
        .map(|hash| hash.to_string().into_bytes()))
}

#[php_function]
fn password_verify(#[sensitive] password: &Str, hash: &Str) -> bool {
    if !hash.starts_with(b"$argon2i") {
        return super::crypt::encrypt(password, hash).is_some_and(|computed| computed.ct_eq(hash).into());
    }
    let parsed = str::from_utf8(hash).ok().and_then(|hash| PasswordHash::new(hash).ok());
    // A hash that names no version has the first.
    let versioned =
        parsed.map(|parsed| PasswordHash { version: parsed.version.or(Some(Version::V0x10.into())), ..parsed });
    versioned.is_some_and(|hash| Argon2::default().verify_password(password, &hash).is_ok())
}

#[php_function]
fn password_needs_rehash(
    hash: &Str,
    #[ty("string|int|null")] algo: &Value,
    #[default([])] options: &Array,
) -> Result<bool> {
    let Some(wanted) = Algorithm::chosen(algo) else { return Ok(false) };
    match inspect(hash) {
        Some((_, algorithm, costs)) if algorithm == wanted => Ok(costs != wanted.costs(options)?),
        _ => Ok(true),
    }
}

#[php_function]
fn password_get_info(hash: &Str) -> Array {
    let (found, mut options) = (inspect(hash), Array::new());
    if let Some((_, algorithm, costs)) = &found {
        algorithm.options().into_iter().zip(costs).for_each(|((name, _), &cost)| options.insert_new(name, cost));
    }
    let algo = found.map(|(name, ..)| name);
    let title = if algo == Some(PASSWORD_BCRYPT) { "bcrypt" } else { algo.unwrap_or("unknown") };
    Array::record([
        (literal!("algo"), algo.into()),
        (literal!("algoName"), title.into()),
        (literal!("options"), options.into()),
    ])
}

#[php_function]
fn password_algos() -> Array {
    ALGORITHMS.iter().map(|(name, _)| *name).collect()
}
