//! Hashing files and streams.

use php2rs::{Array, Instance, OrFalse, Result, Str, php_function};
use php2rs_ext_standard::file::{PathArg, each_chunk};
use php2rs_ext_standard::stream::Handle;
use php2rs_ext_standard::stream::context::{self, ContextArg};

use crate::algorithm::{Algorithm, State, spell};
use crate::context::HashContext;
use crate::keyed::Hmac;

php2rs::export! {
    functions: [hash_file, hash_hmac_file, hash_update_file, hash_update_stream],
}

fn digest(state: &mut dyn State, path: &Str, binary: bool) -> Result<OrFalse<Str>> {
    let is_read = each_chunk(path, Some(&context::default()), |chunk| state.update(chunk))?;
    Ok(OrFalse(is_read.then(|| spell(&state.finish(&[]), binary))))
}

#[php_function]
fn hash_file(
    algo: &Str,
    filename: PathArg<'_>,
    #[default(false)] binary: bool,
    #[default([])] options: &Array,
) -> Result<OrFalse<Str>> {
    digest(&mut *(Algorithm::require(algo)?.start)(options)?, &filename, binary)
}

#[php_function]
fn hash_hmac_file(
    algo: &Str,
    filename: PathArg<'_>,
    #[sensitive] key: &Str,
    #[default(false)] binary: bool,
) -> Result<OrFalse<Str>> {
    digest(&mut Hmac::new(algo, key)?, &filename, binary)
}

#[php_function]
fn hash_update_file(
    context: Instance<'_, HashContext>,
    filename: PathArg<'_>,
    #[default(null)] stream_context: ContextArg,
) -> Result<bool> {
    // A wrapper's code may use the context, so it is not borrowed meanwhile.
    let mut state = context.state().open()?.duplicate();
    let is_read = each_chunk(&filename, Some(&stream_context.0), |chunk| state.update(chunk))?;
    *context.state().open()? = state;
    Ok(is_read)
}

#[php_function]
fn hash_update_stream(context: Instance<'_, HashContext>, stream: Handle, #[default(-1)] length: i64) -> Result<usize> {
    context.state().open()?;
    let mut count = 0;
    stream.pump(length.try_into().ok(), |chunk| {
        context.state().open()?.update(chunk);
        count += chunk.len();
        Ok(true)
    })?;
    Ok(count)
}
