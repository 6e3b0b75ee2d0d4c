//! `iptcparse`.

use php2rs::{Array, OrFalse, Str, php_function, text};

php2rs::export! {
    functions: [iptcparse],
}

/// Takes one data set's name and value.
fn data_set<'a>(rest: &mut &'a [u8]) -> Option<(Str, &'a [u8])> {
    let &[0x1c, record, number, high, low] = rest.split_off(..5)? else { return None };
    // The high bit says that a longer length follows.
    let length = if high < 0x80 { &[high, low] } else { rest.split_off(..4)? };
    let length = length.iter().fold(0, |length, &byte| length << 8 | usize::from(byte));
    Some((text!("{record}#{number:03}"), rest.split_off(..length)?))
}

#[php_function]
fn iptcparse(iptc_block: &Str) -> OrFalse<Array> {
    let start = iptc_block.windows(2).position(|pair| matches!(pair, [0x1c, 1 | 2]));
    let (mut rest, mut sets) = (&iptc_block[start.unwrap_or(iptc_block.len())..], Array::new());
    while let Some((name, value)) = data_set(&mut rest) {
        let mut values = sets.entry(&name).take().into_array().unwrap_or_default();
        values.push(value);
        sets.insert(&name, values);
    }
    OrFalse(Some(sets).filter(|sets| !sets.is_empty()))
}
