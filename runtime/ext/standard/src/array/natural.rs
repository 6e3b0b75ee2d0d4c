//! Natural order, in which "img2" comes before "img10".

use std::cmp::Ordering;

pub(crate) fn compare(left: &[u8], right: &[u8], ignores_case: bool) -> Ordering {
    let (mut left, mut right) = (without_leading_zeros(left), without_leading_zeros(right));
    while !left.is_empty() && !right.is_empty() {
        (left, right) = (left.trim_ascii_start(), right.trim_ascii_start());
        let (first, second) = (leading_digits(left), leading_digits(right));
        if !first.is_empty() && !second.is_empty() {
            // Digits that start with a zero compare as a fraction does.
            let by_length =
                if first[0] == b'0' || second[0] == b'0' { Ordering::Equal } else { first.len().cmp(&second.len()) };
            let order = by_length.then(first.cmp(second));
            (left, right) = (&left[first.len()..], &right[second.len()..]);
            if order.is_ne() || left.is_empty() || right.is_empty() {
                return order.then(left.len().cmp(&right.len()));
            }
        }
        let next = |text: &mut &[u8]| {
            text.split_off_first().map_or(0, |&byte| if ignores_case { byte.to_ascii_uppercase() } else { byte })
        };
        match next(&mut left).cmp(&next(&mut right)) {
            Ordering::Equal => {}
            order => return order,
        }
    }
    left.len().cmp(&right.len())
}

fn without_leading_zeros(mut text: &[u8]) -> &[u8] {
    while let [b'0', b'0'..=b'9', ..] = text {
        text = &text[1..];
    }
    text
}

fn leading_digits(text: &[u8]) -> &[u8] {
    &text[..text.iter().take_while(|byte| byte.is_ascii_digit()).count()]
}
