//! The checksums and digests that need no hash extension.

use ::md5::{Digest, Md5};
use ::sha1::Sha1;
use php2rs::{Str, StrBuf, php_function};

php2rs::export! {
    functions: [crc32, md5, sha1],
}

#[php_function]
fn crc32(string: &Str) -> i64 {
    crc32fast::hash(string).into()
}

#[php_function]
fn md5(string: &Str, #[default(false)] binary: bool) -> Str {
    spell(&Md5::digest(string.as_bytes()), binary)
}

#[php_function]
fn sha1(string: &Str, #[default(false)] binary: bool) -> Str {
    spell(&Sha1::digest(string.as_bytes()), binary)
}

fn spell(digest: &[u8], binary: bool) -> Str {
    if binary { digest.into() } else { StrBuf::hexadecimal(digest).finish() }
}
