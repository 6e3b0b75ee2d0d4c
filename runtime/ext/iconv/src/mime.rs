//! Mail headers.

use php2rs::{Array, OrFalse, Result, Str, Value, literal, php_function};
use php2rs_encoding::mime::{Scheme, read_word, take_word};

use crate::convert::{Converter, Fault, Outcome, or_internal, report};

php2rs::export! {
    functions: [iconv_mime_encode, iconv_mime_decode, iconv_mime_decode_headers],
    constants: [ICONV_MIME_DECODE_STRICT, ICONV_MIME_DECODE_CONTINUE_ON_ERROR],
}

const ICONV_MIME_DECODE_STRICT: i64 = 1;
const ICONV_MIME_DECODE_CONTINUE_ON_ERROR: i64 = 2;

#[php_function]
fn iconv_mime_encode(field_name: &Str, field_value: &Str, #[default([])] options: &Array) -> Result<OrFalse<Str>> {
    let text = |name| options.value(&name).and_then(Value::into_str);
    let scheme = text(literal!("scheme")).and_then(|name| Scheme::named(&name)).unwrap_or(Scheme::Base64);
    let [from, to] =
        [literal!("input-charset"), literal!("output-charset")].map(|name| or_internal(text(name).as_ref()));
    let line = options.value(&literal!("line-length")).map_or(Ok(76), |it| it.to_int())?.max(0) as usize;
    let newline = options.value(&literal!("line-break-chars")).map_or(Ok("\r\n".into()), |it| it.to_str())?;
    report(Converter::new(&from, &to).and_then(|converter| {
        let points = converter.decode(field_value)?;
        converter.encode(&points)?;
        let mut header = [if field_name.is_ascii() { field_name } else { &[][..] }, b": "].concat();
        let (mut rest, mut room) = (&points[..], line.saturating_sub(header.len()));
        loop {
            if rest.len() < points.len() || room < to.len() + 12 {
                header.extend([&newline[..], b" "].concat());
                room = line.saturating_sub(1);
            }
            let is_plain = |byte: u8| byte.is_ascii_graphic() && !b"=?_".contains(&byte);
            // PHP keeps room in each Base64 word for a sequence that ends a shift.
            let usable = if scheme == Scheme::Base64 { room.saturating_sub(4) } else { room };
            header.extend(take_word(&mut rest, usable, |part| {
                scheme.word(&to, &converter.encode(part).unwrap_or_default(), is_plain)
            }));
            if rest.is_empty() {
                return Ok(Some(Str::new(&header)));
            }
        }
    }))
}

/// Decodes one header, and moves `text` past it.
fn decode(text: &mut &[u8], mode: i64, to: &[u8]) -> Outcome<Vec<u8>> {
    let plain = Converter::new(b"ASCII", to)?;
    let (is_strict, continues) =
        (mode & ICONV_MIME_DECODE_STRICT != 0, mode & ICONV_MIME_DECODE_CONTINUE_ON_ERROR != 0);
    let (mut decoded, mut follows_word) = (Vec::new(), false);
    while !text.is_empty() {
        let blank = text.iter().take_while(|byte| b" \t".contains(byte)).count();
        let newline = [&b"\r\n"[..], b"\n"].into_iter().find(|it| text[blank..].starts_with(it)).map_or(0, <[u8]>::len);
        if blank + newline > 0 {
            let (space, rest) = text.split_at(blank + newline);
            let indent = rest.iter().take_while(|byte| b" \t".contains(byte)).count();
            *text = &rest[indent..];
            if newline > 0 && indent == 0 {
                break;
            } else if !(follows_word && text.starts_with(b"=?")) {
                decoded.extend(plain.convert(if newline > 0 { b" " } else { space })?);
            }
            continue;
        }
        let mut length = 1 + text[1..].iter().take_while(|byte| !b"= \t\r\n".contains(byte)).count();
        follows_word = false;
        if text.starts_with(b"=?") {
            let word = read_word(text).ok_or(Fault::Malformed).and_then(|word| {
                length = word.length;
                let is_joined = is_strict && text.get(length).is_some_and(|byte| !byte.is_ascii_whitespace());
                let unknown = |_| Fault::Unknown { from: "???".into(), to: to.into() };
                (!is_joined)
                    .then(|| Converter::new(word.charset, to).map_err(unknown)?.convert(&word.bytes))
                    .transpose()
            });
            match word {
                Ok(Some(bytes)) => {
                    decoded.extend(bytes);
                    follows_word = true;
                }
                Err(fault) if !continues => return Err(fault),
                _ => {}
            }
        }
        if !follows_word {
            let kept: Vec<_> = text[..length].iter().copied().filter(|byte| byte.is_ascii() || !continues).collect();
            decoded.extend(plain.convert(&kept)?);
        }
        *text = &text[length..];
    }
    Ok(decoded)
}

#[php_function]
fn iconv_mime_decode(
    string: &Str,
    #[default(0)] mode: i64,
    #[default(null)] encoding: Option<&Str>,
) -> Result<OrFalse<Str>> {
    report(decode(&mut &string[..], mode, &or_internal(encoding)).map(|text| Some(Str::new(&text))))
}

#[php_function]
fn iconv_mime_decode_headers(
    headers: &Str,
    #[default(0)] mode: i64,
    #[default(null)] encoding: Option<&Str>,
) -> Result<OrFalse<Array>> {
    let (mut rest, mut fields, to) = (&headers[..], Array::new(), or_internal(encoding));
    loop {
        let line = match decode(&mut rest, mode, &to) {
            Ok(line) if !line.is_empty() => line,
            outcome => return report(outcome.map(|_| Some(fields))),
        };
        let Some(colon) = memchr::memchr(b':', &line) else { continue };
        let (name, value) = (Str::new(&line[..colon]), Value::from(line[colon + 1..].trim_ascii_start()));
        match fields.get_mut(&name) {
            None => fields.insert(&name, value),
            Some(known) => match known.as_array_mut() {
                Some(list) => list.push(value),
                None => *known = Array::list([known.take(), value]).into(),
            },
        }
    }
}
