//! `crypt`.

use md5::{Digest, Md5};
use php2rs::{Str, php_function};
use sha_crypt::{Sha256Params, Sha512Params, sha256_crypt_b64, sha512_crypt_b64};

use super::{bcrypt, des};
use crate::string::escape::leading_digits;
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
    encrypt(string, salt).as_deref().unwrap_or(if salt.starts_with(b"*0") { b"*1" } else { b"*0" }).into()
}

pub(super) const DIGITS: &[u8; 64] = b"./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";

pub(super) fn encrypt(password: &[u8], setting: &[u8]) -> Option<Vec<u8>> {
    let (password, setting) = (until_nul(password), until_nul(setting));
    match setting {
        [b'$', b'1', b'$', rest @ ..] => Some(with_md5(password, salt(rest, 8))),
        [b'$', b'5' | b'6', b'$', ..] => with_sha(password, setting),
        [b'$', ..] => bcrypt::encrypt(password, setting),
        _ => des::encrypt(password, setting),
    }
}

fn salt(text: &[u8], most: usize) -> &[u8] {
    &text[..memchr::memchr(b'$', text).unwrap_or(text.len()).min(most)]
}

fn with_sha(password: &[u8], setting: &[u8]) -> Option<Vec<u8>> {
    let (mut prefix, mut rest, mut rounds) = (setting[..3].to_vec(), &setting[3..], sha_crypt::ROUNDS_DEFAULT);
    if let Some(number) = rest.strip_prefix(b"rounds=")
        && let (given, digits) = leading_digits(number, 10, usize::MAX)
        && let Some(after) = number[digits..].strip_prefix(b"$")
    {
        (rounds, rest) = (given as usize, after);
        prefix.extend(format!("rounds={rounds}$").bytes());
    }
    let salt = salt(rest, 16);
    let digest = match setting[1] {
        b'5' => sha256_crypt_b64(password, salt, &Sha256Params::new(rounds).ok()?),
        _ => sha512_crypt_b64(password, salt, &Sha512Params::new(rounds).ok()?),
    };
    Some([&prefix, salt, b"$", digest.ok()?.as_bytes()].concat())
}

fn with_md5(password: &[u8], salt: &[u8]) -> Vec<u8> {
    let mut seed = [password, b"$1$", salt].concat();
    seed.extend(Md5::digest([password, salt, password].concat()).iter().cycle().take(password.len()));
    let bits = usize::BITS - password.len().leading_zeros();
    seed.extend((0..bits).map(|bit| if password.len() >> bit & 1 == 1 { 0 } else { password[0] }));
    let digest = (0..1000).fold(Md5::digest(seed), |digest, round| {
        let (first, last) = if round % 2 == 1 { (password, &digest[..]) } else { (&digest[..], password) };
        let parts = [first, if round % 3 == 0 { b"" } else { salt }, if round % 7 == 0 { b"" } else { password }, last];
        parts.into_iter().fold(Md5::new(), Md5::chain_update).finalize()
    });
    let mut hash = [b"$1$", salt, b"$"].concat();
    for group in [0, 6, 12, 1, 7, 13, 2, 8, 14, 3, 9, 15, 4, 10, 5, 11].chunks(3) {
        let bits = group.iter().fold(0, |bits, &index| bits << 8 | usize::from(digest[index]));
        hash.extend((0..=group.len()).map(|place| DIGITS[bits >> (6 * place) & 63]));
    }
    hash
}
