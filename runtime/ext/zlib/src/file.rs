//! The functions of a gzip file.

use php2rs::{Array, OrFalse, Resource, Result, Str, php_function};
use php2rs_ext_standard::file::handle::SEEK_SET;
use php2rs_ext_standard::file::{PathArg, split_lines};
use php2rs_ext_standard::stream::wrapper::Request;
use php2rs_ext_standard::stream::{Handle, Stream};

php2rs::export! {
    functions: [gzopen, gzfile, readgzfile, gzwrite, gzputs, gzrewind, gzclose, gzeof, gzgetc, gzpassthru, gzseek, gztell, gzread, gzgets],
}

fn open(path: &Str, mode: impl Into<Str>, use_include_path: bool) -> Result<Option<Handle>> {
    Ok(crate::transport::open(path, &Request::new(mode, use_include_path, None), true)?.map(Stream::register))
}

#[php_function]
fn gzopen(filename: PathArg<'_>, mode: &Str, #[default(false)] use_include_path: bool) -> Result<OrFalse<Resource>> {
    Ok(OrFalse(open(&filename, mode.clone(), use_include_path)?.map(|stream| stream.resource)))
}

#[php_function]
fn gzfile(filename: PathArg<'_>, #[default(false)] use_include_path: bool) -> Result<OrFalse<Array>> {
    let text = open(&filename, "rb", use_include_path)?
        .map(|stream| stream.closing(|stream| stream.read_all(None)))
        .transpose()?;
    Ok(OrFalse(text.map(|text| split_lines(&text, 0))))
}

#[php_function]
fn readgzfile(filename: PathArg<'_>, #[default(false)] use_include_path: bool) -> Result<OrFalse<i64>> {
    open(&filename, "rb", use_include_path)?
        .map(|stream| stream.closing(|stream| stream.fpassthru()))
        .transpose()
        .map(OrFalse)
}

#[php_function(alias = "gzputs")]
fn gzwrite(stream: Handle, data: &Str, #[default(null)] length: Option<i64>) -> Result<OrFalse<usize>> {
    stream.fwrite(data, length)
}

#[php_function]
fn gzrewind(stream: Handle) -> Result<bool> {
    stream.seek(0, SEEK_SET)
}

#[php_function]
fn gzclose(stream: Handle) -> Result<bool> {
    stream.fclose()
}

#[php_function]
fn gzeof(stream: Handle) -> Result<bool> {
    stream.is_at_end()
}

#[php_function]
fn gzgetc(stream: Handle) -> Result<OrFalse<Str>> {
    stream.fgetc()
}

#[php_function]
fn gzpassthru(stream: Handle) -> Result<i64> {
    stream.fpassthru()
}

#[php_function]
fn gzseek(stream: Handle, offset: i64, #[default(SEEK_SET)] whence: i64) -> Result<i64> {
    Ok(i64::from(stream.seek(offset, whence)?) - 1)
}

#[php_function]
fn gztell(stream: Handle) -> OrFalse<i64> {
    OrFalse(stream.position())
}

#[php_function]
fn gzread(stream: Handle, length: i64) -> Result<OrFalse<Str>> {
    stream.fread(2, length)
}

#[php_function]
fn gzgets(stream: Handle, #[default(null)] length: Option<i64>) -> Result<OrFalse<Str>> {
    stream.fgets(2, length)
}
