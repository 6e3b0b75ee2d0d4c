//! Converting text that comes in pieces: the filters `convert.iconv.*`, and `ob_iconv_handler`.

use std::rc::Rc;

use php2rs::{Level, Result, Str, Value, php_function, request_local, text};
use php2rs_encoding::Encoder;
use php2rs_ext_standard::stream::filter::{self, Filter, Flush};

use crate::convert::{Converter, Outcome, configured, report};

pub(crate) fn install() {
    filter::install("convert.iconv.*", create);
    php2rs_ext_standard::install_output_handler(<ob_iconv_handler as php2rs::Builtin>::DECL);
}

struct Conversion {
    converter: Converter,
    /// Input that cannot be decoded yet.
    pending: Vec<u8>,
    encoder: Option<Encoder>,
}

impl Conversion {
    fn new(from: &[u8], to: &[u8]) -> Outcome<Self> {
        Ok(Self { converter: Converter::new(from, to)?, pending: Vec::new(), encoder: None })
    }

    fn feed(&mut self, bytes: &[u8], is_last: bool) -> Outcome<Vec<u8>> {
        self.pending.extend(bytes);
        let end = if is_last { self.pending.len() } else { self.converter.from.settled_length(&self.pending) };
        let points = self.converter.decode(self.pending.drain(..end).as_slice())?;
        if !points.is_empty() {
            let encoder = self.encoder.get_or_insert_with(|| self.converter.encoder(points.len()));
            self.converter.encode_into(encoder, &points)?;
        }
        let output =
            if is_last { self.encoder.take().map(Encoder::finish) } else { self.encoder.as_mut().map(Encoder::take) };
        Ok(output.unwrap_or_default())
    }
}

fn create(name: &Str, _: Option<&Value>) -> Result<Option<Rc<dyn Filter>>> {
    let names = &name[b"convert.iconv.".len()..];
    let Some(middle) = names.iter().position(|byte| b"/.".contains(byte)) else { return Ok(None) };
    let (from, to) = (Str::new(&names[..middle]), Str::new(&names[middle + 1..]));
    Ok(Conversion::new(&from, &to).ok().map(|mut conversion| {
        filter::Converter::filter(Level::WARNING, move |bytes: &[u8], flush, output: &mut Vec<u8>| {
            let converted = conversion.feed(bytes, flush == Flush::Close);
            converted
                .map(|bytes| output.extend(bytes))
                .map_err(|_| text!("iconv stream filter (\"{from}\"=>\"{to}\"): invalid multibyte sequence"))
        })
    }))
}

request_local! {
    static OUTPUT: Option<Conversion>;
}

/// An output handler's `$status` for the last piece.
const FINAL: i64 = 8;

#[php_function(returns = "string|false")]
fn ob_iconv_handler(data: &Str, status: i64) -> Result<Value> {
    let start = || Conversion::new(&configured("internal_encoding"), &configured("output_encoding"));
    let converted = OUTPUT.with(Option::take).map_or_else(start, Ok).and_then(|mut conversion| {
        let bytes = conversion.feed(data, status & FINAL != 0)?;
        OUTPUT.with(|output| *output = (status & FINAL == 0).then_some(conversion));
        Ok(Some(Str::new(&bytes)))
    });
    Ok(report(converted)?.0.map_or(Value::FALSE, Value::from))
}
