//! `getopt`.

use php2rs::{Array, OrFalse, Ref, Result, Str, Value, literal, php_function, symbols};

php2rs::export! {
    functions: [getopt],
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Takes {
    Nothing,
    Required,
    Optional,
}

/// What the colons at the start of `text` ask for.
fn takes(text: &[u8]) -> Takes {
    match text {
        [b':', b':', ..] => Takes::Optional,
        [b':', ..] => Takes::Required,
        _ => Takes::Nothing,
    }
}

fn record(found: &mut Array, name: &[u8], value: Option<&[u8]>) {
    let (slot, value) = (found.entry(&Str::new(name)), value.map_or(Value::FALSE, Value::from));
    if slot.is_null() {
        *slot = value;
    } else if let Some(values) = slot.as_array_mut() {
        values.push(value);
    } else {
        *slot = Array::list([slot.take(), value]).into();
    }
}

fn strings(array: &Array) -> Result<Vec<Str>> {
    array.values().map(|value| value.to_str()).collect()
}

#[php_function]
fn getopt(
    short_options: &Str,
    #[default([])] long_options: &Array,
    #[default(null)] rest_index: Option<&Ref>,
) -> Result<OrFalse<Array>> {
    let listed = symbols::initial_superglobal(&literal!("_SERVER"))
        .and_then(|server| server.as_array()?.value(&literal!("argv")));
    let Some(arguments) = listed.and_then(Value::into_array) else { return Ok(OrFalse(None)) };
    let (arguments, long_options, mut found) = (strings(&arguments)?, strings(long_options)?, Array::new());
    let mut rest = arguments.iter().skip(1).map(Str::as_bytes).peekable();
    while let Some(argument) = rest.next_if(|argument| argument.len() > 1 && argument[0] == b'-') {
        let mut take = |name: &[u8], takes: Takes, attached: Option<&[u8]>| match (takes, attached) {
            (Takes::Nothing, _) => record(&mut found, name, None),
            (Takes::Required, None) => _ = rest.next().inspect(|value| record(&mut found, name, Some(value))),
            _ => record(&mut found, name, attached),
        };
        match argument.strip_prefix(b"--") {
            Some([]) => break,
            Some(long) => {
                let (name, value) =
                    memchr::memchr(b'=', long).map_or((long, None), |at| (&long[..at], Some(&long[at + 1..])));
                let mut suffixes = long_options.iter().filter_map(|option| option.strip_prefix(name));
                suffixes
                    .find(|suffix| matches!(*suffix, b"" | b":" | b"::"))
                    .inspect(|suffix| take(name, takes(suffix), value));
            }
            None => {
                for (at, letter) in
                    argument.iter().enumerate().skip(1).filter(|(_, letter)| letter.is_ascii_alphanumeric())
                {
                    let Some(kind) = memchr::memchr(*letter, short_options).map(|at| takes(&short_options[at + 1..]))
                    else {
                        continue;
                    };
                    let attached = Some(&argument[at + 1..]).filter(|text| !text.is_empty());
                    take(&[*letter], kind, attached.map(|text| text.strip_prefix(b"=").unwrap_or(text)));
                    if kind != Takes::Nothing {
                        break;
                    }
                }
            }
        }
    }
    rest_index.map(|index| index.set((arguments.len().max(1) - rest.count()).into())).transpose()?;
    Ok(OrFalse(Some(found)))
}
