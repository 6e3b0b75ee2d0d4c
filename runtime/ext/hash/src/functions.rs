//! Hashing a whole string.

use php2rs::{Array, Result, Str, php_function};
use subtle::ConstantTimeEq;

use crate::algorithm::{ALGORITHMS, Algorithm, spell};

php2rs::export! {
    functions: [hash, hash_algos, hash_hmac_algos, hash_equals],
}

#[php_function]
fn hash(algo: &Str, data: &Str, #[default(false)] binary: bool, #[default([])] options: &Array) -> Result<Str> {
    Ok(spell(&(Algorithm::require(algo)?.start)(options)?.finish(data), binary))
}

#[php_function]
fn hash_algos() -> Array {
    ALGORITHMS.iter().map(|algorithm| algorithm.name).collect()
}

#[php_function]
fn hash_hmac_algos() -> Array {
    ALGORITHMS.iter().filter(|algorithm| algorithm.block_size.is_some()).map(|algorithm| algorithm.name).collect()
}

#[php_function]
fn hash_equals(
    #[sensitive]
    #[uncoerced]
    known_string: &Str,
    #[sensitive]
    #[uncoerced]
    user_string: &Str,
) -> bool {
    known_string.ct_eq(user_string).into()
}
