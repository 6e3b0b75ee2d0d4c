//! The checksums and digests that need no hash extension.

use ::md5::{Digest, Md5};
use ::sha1::Sha1;
use php2rs::{OrFalse, Result, Str, StrBuf, php_function};

use crate::file::{PathArg, each_chunk};

php2rs::export! {
    functions: [crc32, md5, md5_file, sha1, sha1_file],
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

#[php_function]
fn md5_file(filename: PathArg<'_>, #[default(false)] binary: bool) -> Result<OrFalse<Str>> {
    digest_file::<Md5>(&filename, binary)
}

#[php_function]
fn sha1_file(filename: PathArg<'_>, #[default(false)] binary: bool) -> Result<OrFalse<Str>> {
    digest_file::<Sha1>(&filename, binary)
}

fn digest_file<D: Digest>(filename: &Str, binary: bool) -> Result<OrFalse<Str>> {
    let mut digest = D::new();
    let is_read = each_chunk(filename, None, |chunk| digest.update(chunk))?;
    Ok(OrFalse(is_read.then(|| spell(&digest.finalize(), binary))))
}

fn spell(digest: &[u8], binary: bool) -> Str {
    if binary { digest.into() } else { StrBuf::hexadecimal(digest).finish() }
}
