//! `crypt`.

use php2rs::{Str, php_function};

use crate::string::search::until_nul;

php2rs::export! {
    functions: [crypt],
    constants: [CRYPT_SALT_LENGTH, CRYPT_STD_DES, CRYPT_EXT_DES, CRYPT_MD5, CRYPT_BLOWFISH, CRYPT_SHA256, CRYPT_SHA512],
}

const CRYPT_SALT_LENGTH: i64 = 123;
const CRYPT_STD_DES: i64 = 1;
const CRYPT_EXT_DES: i64 = 1;
const CRYPT_MD5: i64 = 1;
const CRYPT_BLOWFISH: i64 = 1;
const CRYPT_SHA256: i64 = 1;
const CRYPT_SHA512: i64 = 1;

#[php_function]
fn crypt(#[sensitive] string: &Str, salt: &Str) -> Str {
    // A failure never equals the salt, so that comparing the two cannot succeed.
    encrypt(string, salt).as_deref().unwrap_or(if salt.starts_with(b"*0") { "*1" } else { "*0" }).into()
}

pub(super) fn encrypt(password: &[u8], salt: &[u8]) -> Option<String> {
    let salt = str::from_utf8(until_nul(salt)).ok().filter(|salt| salt.is_ascii())?;
    let rounds =
        salt.strip_prefix("$5$rounds=").or(salt.strip_prefix("$6$rounds=")).and_then(|rest| rest.split_once('$'));
    let is_valid = match salt.as_bytes() {
        [b'$', b'2', b'a' | b'b' | b'y', b'$', b'0'..=b'3', b'0'..=b'9', b'$', ..] => salt.len() >= 29,
        [b'$', b'1' | b'5' | b'6', b'$', ..] => rounds
            .is_none_or(|(rounds, _)| rounds.parse().is_ok_and(|rounds: u32| (1000..1_000_000_000).contains(&rounds))),
        [b'$', ..] => false,
        _ => salt.len() >= 2,
    };
    is_valid.then(|| pwhash::unix::crypt(until_nul(password), salt).ok()).flatten()
}
