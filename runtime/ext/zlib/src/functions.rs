//! Compressing and expanding whole strings.

use php2rs::{OrFalse, Result, Str, StrBuf, complain, php_function, value_error};

use crate::engine::{self, Engine, Tuning, Z_BUF_ERROR, Z_DATA_ERROR, Z_FINISH, Z_NO_FLUSH, Z_OK, Z_STREAM_END};

php2rs::export! {
    functions: [zlib_encode, zlib_decode, gzdeflate, gzencode, gzcompress, gzinflate, gzdecode, gzuncompress],
    constants: [FORCE_GZIP, FORCE_DEFLATE, ZLIB_ENCODING_RAW, ZLIB_ENCODING_GZIP, ZLIB_ENCODING_DEFLATE],
    computed: [ZLIB_VERSION = || Ok(engine::version().into()), ZLIB_VERNUM = || Ok(version_number().into())],
}

const FORCE_GZIP: i64 = ZLIB_ENCODING_GZIP;
const FORCE_DEFLATE: i64 = ZLIB_ENCODING_DEFLATE;
pub(crate) const ZLIB_ENCODING_RAW: i64 = -15;
pub(crate) const ZLIB_ENCODING_GZIP: i64 = 31;
pub(crate) const ZLIB_ENCODING_DEFLATE: i64 = 15;

/// The window with which zlib takes either header.
const ANY_HEADER: i64 = 47;

fn version_number() -> i64 {
    engine::version().split('.').zip([12, 8, 4, 0]).map(|(part, shift)| part.parse().unwrap_or(0i64) << shift).sum()
}

pub(crate) fn is_encoding(encoding: i64) -> bool {
    matches!(encoding, ZLIB_ENCODING_RAW | ZLIB_ENCODING_GZIP | ZLIB_ENCODING_DEFLATE)
}

pub(crate) const ENCODINGS: &str = "must be one of ZLIB_ENCODING_RAW, ZLIB_ENCODING_GZIP, or ZLIB_ENCODING_DEFLATE";

/// The level and the encoding come with the numbers of their arguments.
fn encode(data: &[u8], level: (usize, i64), encoding: (usize, i64)) -> Result<OrFalse<StrBuf>> {
    if !(-1..=9).contains(&level.1) {
        return Err(value_error!(level.0, "must be between -1 and 9"));
    }
    if !is_encoding(encoding.1) {
        return Err(value_error!(encoding.0, "{ENCODINGS}"));
    }
    Engine::deflater(Tuning::new(level.1, encoding.1))
        .map(|mut engine| engine.compress(data, Z_FINISH))
        .transpose()
        .map(OrFalse)
}

/// Tries each of the `windows` until the data fits one.
fn decode(data: &[u8], max_length: i64, windows: &[i64]) -> Result<OrFalse<StrBuf>> {
    let limit = usize::try_from(max_length).map_err(|_| value_error!(2, "must be greater than or equal to 0"))?;
    for mut engine in windows.iter().filter_map(|&window| Engine::inflater(window)) {
        let mut out = StrBuf::new();
        match engine.run(&mut &*data, &mut out, Z_NO_FLUSH, if limit == 0 { usize::MAX } else { limit })? {
            Z_STREAM_END => return Ok(OrFalse(Some(out))),
            Z_OK | Z_BUF_ERROR | Z_DATA_ERROR => {}
            status => return complain!(WARNING, "{}", engine::describe(status)).map(|()| OrFalse(None)),
        }
    }
    complain!(WARNING, "{}", engine::describe(Z_DATA_ERROR)).map(|()| OrFalse(None))
}

#[php_function]
fn zlib_encode(data: &Str, encoding: i64, #[default(-1)] level: i64) -> Result<OrFalse<StrBuf>> {
    encode(data, (3, level), (2, encoding))
}

#[php_function]
fn zlib_decode(data: &Str, #[default(0)] max_length: i64) -> Result<OrFalse<StrBuf>> {
    decode(data, max_length, &[ANY_HEADER, ZLIB_ENCODING_RAW])
}

#[php_function]
fn gzdeflate(
    data: &Str,
    #[default(-1)] level: i64,
    #[default(ZLIB_ENCODING_RAW)] encoding: i64,
) -> Result<OrFalse<StrBuf>> {
    encode(data, (2, level), (3, encoding))
}

#[php_function]
fn gzencode(
    data: &Str,
    #[default(-1)] level: i64,
    #[default(ZLIB_ENCODING_GZIP)] encoding: i64,
) -> Result<OrFalse<StrBuf>> {
    encode(data, (2, level), (3, encoding))
}

#[php_function]
fn gzcompress(
    data: &Str,
    #[default(-1)] level: i64,
    #[default(ZLIB_ENCODING_DEFLATE)] encoding: i64,
) -> Result<OrFalse<StrBuf>> {
    encode(data, (2, level), (3, encoding))
}

#[php_function]
fn gzinflate(data: &Str, #[default(0)] max_length: i64) -> Result<OrFalse<StrBuf>> {
    decode(data, max_length, &[ZLIB_ENCODING_RAW])
}

#[php_function]
fn gzdecode(data: &Str, #[default(0)] max_length: i64) -> Result<OrFalse<StrBuf>> {
    decode(data, max_length, &[ZLIB_ENCODING_GZIP])
}

#[php_function]
fn gzuncompress(data: &Str, #[default(0)] max_length: i64) -> Result<OrFalse<StrBuf>> {
    decode(data, max_length, &[ZLIB_ENCODING_DEFLATE])
}
