//! Compressing and expanding piece by piece.

use std::cell::{Cell, OnceCell, RefCell, RefMut};
use std::ffi::c_int;

use php2rs::{
    Array, BuiltinClass, Here, Instance, Native, Object, OrFalse, Result, Str, StrBuf, Value, View, complain,
    php_class, php_function, throw, type_error, value_error,
};
use php2rs_ext_standard::constants;

use crate::engine::{self, Engine, Tuning, Z_BUF_ERROR, Z_NEED_DICT, Z_OK, Z_STREAM_END};
use crate::functions::{ENCODINGS, ZLIB_ENCODING_RAW, is_encoding};

constants! {
    functions: [deflate_init, deflate_add, inflate_init, inflate_add, inflate_get_status, inflate_get_read_len],
    classes: [DeflateContext, InflateContext],
    ;
    ZLIB_NO_FLUSH = 0, ZLIB_PARTIAL_FLUSH = 1, ZLIB_SYNC_FLUSH = 2, ZLIB_FULL_FLUSH = 3, ZLIB_BLOCK = 5, ZLIB_FINISH = 4, ZLIB_FILTERED = 1, ZLIB_HUFFMAN_ONLY = 2,
    ZLIB_RLE = 3, ZLIB_FIXED = 4, ZLIB_DEFAULT_STRATEGY = 0, ZLIB_OK = 0, ZLIB_STREAM_END = 1, ZLIB_NEED_DICT = 2, ZLIB_ERRNO = -1, ZLIB_STREAM_ERROR = -2,
    ZLIB_DATA_ERROR = -3, ZLIB_MEM_ERROR = -4, ZLIB_BUF_ERROR = -5, ZLIB_VERSION_ERROR = -6,
}

#[derive(Default)]
struct Context {
    engine: OnceCell<RefCell<Engine>>,
    dictionary: RefCell<Vec<u8>>,
    status: Cell<c_int>,
}

impl Native for Context {}

impl Context {
    fn create<C: BuiltinClass>(engine: Option<Engine>, dictionary: Vec<u8>) -> Result<OrFalse<Object>> {
        let object = C::class().instantiate(Here)?;
        let Some((engine, context)) = engine.zip(object.native::<Self>()) else {
            return complain!(WARNING, "Failed allocating zlib context").map(|()| OrFalse(None));
        };
        _ = context.engine.set(engine.into());
        context.dictionary.replace(dictionary);
        Ok(OrFalse(Some(object)))
    }

    fn of(object: &Object) -> Result<(&Self, RefMut<'_, Engine>)> {
        let parts = object.native::<Self>().and_then(|context| Some((context, context.engine.get()?.borrow_mut())));
        parts.ok_or_else(|| value_error!(1, "must be an initialized context"))
    }
}

struct DeflateContext;

#[php_class(final, native = Context, sealed, not_serializable, refuses_new = "Cannot directly construct DeflateContext, use deflate_init() instead")]
impl DeflateContext {}

struct InflateContext;

#[php_class(final, native = Context, sealed, not_serializable, refuses_new = "Cannot directly construct InflateContext, use inflate_init() instead")]
impl InflateContext {}

/// The entries of an array, or the properties of an object.
pub(crate) fn table(options: &Value) -> Option<Array> {
    options.as_array().cloned().or_else(|| Some(options.as_object()?.mangled_properties()))
}

pub(crate) fn number(options: &Array, name: &str) -> Result<Option<i64>> {
    options.value(&Str::from(name)).map(|value| value.to_int()).transpose()
}

fn dictionary(options: &Array) -> Result<Vec<u8>> {
    let Some(given) = options.value(&Str::from("dictionary")) else { return Ok(Vec::new()) };
    let words = match given.view() {
        View::Str(bytes) => return Ok(bytes.to_vec()),
        View::Array(words) => words,
        _ => {
            return Err(type_error!(
                2,
                "must be of type zero-terminated string or array, {} given",
                given.given_name()
            ));
        }
    };
    let mut bytes = Vec::new();
    for word in words.values() {
        match word.to_str()? {
            word if word.is_empty() => return Err(value_error!(2, "must not contain empty strings")),
            word if word.contains(&0) => return Err(value_error!(2, "must not contain strings with null bytes")),
            word => bytes.extend(word.iter().chain(&[0])),
        }
    }
    Ok(bytes)
}

/// zlib's one number for a header and a window's size.
fn window_bits(encoding: i64, window: i64) -> i64 {
    encoding - encoding.signum() * (15 - window)
}

fn flush(mode: i64) -> Result<c_int> {
    match mode {
        0..=5 => Ok(mode as c_int),
        _ => Err(value_error!(
            3,
            "must be one of ZLIB_NO_FLUSH, ZLIB_PARTIAL_FLUSH, ZLIB_SYNC_FLUSH, ZLIB_FULL_FLUSH, ZLIB_BLOCK, or ZLIB_FINISH"
        )),
    }
}

#[php_function(returns = "DeflateContext|false")]
fn deflate_init(
    encoding: i64,
    #[ty("object|array")]
    #[default([])]
    options: &Value,
) -> Result<OrFalse<Object>> {
    let options = table(options).unwrap_or_default();
    let within = |name, default, low, high| match number(&options, name)?.unwrap_or(default) {
        value if (low..=high).contains(&value) => Ok(value),
        _ if name == "strategy" => Err(throw!(
            ValueError,
            "deflate_init(): \"strategy\" option must be one of ZLIB_FILTERED, ZLIB_HUFFMAN_ONLY, ZLIB_RLE, ZLIB_FIXED, or ZLIB_DEFAULT_STRATEGY"
        )),
        _ => Err(throw!(ValueError, "deflate_init(): \"{name}\" option must be between {low} and {high}")),
    };
    let (level, memory, window) =
        (within("level", -1, -1, 9)?, within("memory", 8, 1, 9)?, within("window", 15, 8, 15)?);
    let (strategy, dictionary) = (within("strategy", 0, 0, ZLIB_FIXED)?, dictionary(&options)?);
    if !is_encoding(encoding) {
        return Err(value_error!(1, "{ENCODINGS}"));
    }
    let mut engine = Engine::deflater(Tuning { level, window: window_bits(encoding, window), memory, strategy });
    if let Some(engine) = engine.as_mut().filter(|_| !dictionary.is_empty()) {
        engine.set_dictionary(&dictionary);
    }
    Context::create::<DeflateContext>(engine, Vec::new())
}

#[php_function(returns = "string|false")]
fn deflate_add(
    context: Instance<'_, DeflateContext>,
    data: &Str,
    #[default(ZLIB_SYNC_FLUSH)] flush_mode: i64,
) -> Result<StrBuf> {
    let (flush, (_, mut engine)) = (flush(flush_mode)?, Context::of(&context)?);
    if data.is_empty() && flush_mode != ZLIB_FINISH {
        return Ok(StrBuf::new());
    }
    let out = engine.compress(data, flush)?;
    if flush_mode == ZLIB_FINISH {
        engine.reset();
    }
    Ok(out)
}

#[php_function(returns = "InflateContext|false")]
fn inflate_init(
    encoding: i64,
    #[ty("object|array")]
    #[default([])]
    options: &Value,
) -> Result<OrFalse<Object>> {
    let options = table(options).unwrap_or_default();
    let window = number(&options, "window")?.unwrap_or(15);
    if !(8..=15).contains(&window) {
        return Err(throw!(ValueError, "zlib window size (logarithm) ({window}) must be within 8..15"));
    }
    let dictionary = dictionary(&options)?;
    if !is_encoding(encoding) {
        return Err(throw!(
            ValueError,
            "Encoding mode must be ZLIB_ENCODING_RAW, ZLIB_ENCODING_GZIP or ZLIB_ENCODING_DEFLATE"
        ));
    }
    let mut engine = Engine::inflater(window_bits(encoding, window));
    // Raw data has no header to ask for its dictionary.
    if let Some(engine) = engine.as_mut().filter(|_| encoding == ZLIB_ENCODING_RAW && !dictionary.is_empty()) {
        engine.set_dictionary(&dictionary);
    }
    Context::create::<InflateContext>(engine, dictionary)
}

#[php_function]
fn inflate_add(
    context: Instance<'_, InflateContext>,
    data: &Str,
    #[default(ZLIB_SYNC_FLUSH)] flush_mode: i64,
) -> Result<OrFalse<StrBuf>> {
    let (flush, (context, mut engine)) = (flush(flush_mode)?, Context::of(&context)?);
    if context.status.get() == Z_STREAM_END {
        context.status.set(Z_OK);
        engine.reset();
    }
    let (mut input, mut out) = (data.as_bytes(), StrBuf::new());
    if input.is_empty() && flush_mode != ZLIB_FINISH {
        return Ok(OrFalse(Some(out)));
    }
    let complaint = loop {
        context.status.set(engine.run(&mut input, &mut out, flush, usize::MAX)?);
        match context.status.get() {
            Z_OK if !input.is_empty() => {}
            Z_OK | Z_STREAM_END | Z_BUF_ERROR => return Ok(OrFalse(Some(out))),
            Z_NEED_DICT if context.dictionary.borrow().is_empty() => {
                break "Inflating this data requires a preset dictionary, please specify it in the options array of inflate_init()";
            }
            Z_NEED_DICT if engine.set_dictionary(&context.dictionary.borrow()) => {}
            Z_NEED_DICT => break "Dictionary does not match expected dictionary (incorrect adler32 hash)",
            status => break engine::describe(status),
        }
    };
    // An error handler may use the context.
    drop(engine);
    complain!(WARNING, "{complaint}").map(|()| OrFalse(None))
}

#[php_function]
fn inflate_get_status(context: Instance<'_, InflateContext>) -> Result<i64> {
    Ok(Context::of(&context)?.0.status.get().into())
}

#[php_function]
fn inflate_get_read_len(context: Instance<'_, InflateContext>) -> Result<i64> {
    Ok(Context::of(&context)?.1.total_in())
}
