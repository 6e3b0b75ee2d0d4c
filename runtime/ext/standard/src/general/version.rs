//! `version_compare`.

use std::cmp::Ordering;

use php2rs::{Result, Str, Value, convert, php_function, value_error};

php2rs::export! {
    functions: [version_compare],
}

/// Where numbers stand among the words that a version may have.
const NUMBER: i8 = 4;
const WORDS: [(&str, i8); 7] = [("dev", 0), ("a", 1), ("b", 2), ("RC", 3), ("rc", 3), ("#", NUMBER), ("p", 5)];

/// The runs of digits and of letters. A version that ends in a separator has an empty last part.
fn parts(version: &[u8]) -> impl Iterator<Item = &[u8]> {
    let kind = |byte: &u8| (byte.is_ascii_digit(), byte.is_ascii_alphabetic());
    let runs = version.chunk_by(move |left, right| kind(left) == kind(right)).enumerate();
    let runs = runs.filter(|&(index, run)| index == 0 || run[0].is_ascii_alphanumeric()).map(|(_, run)| run);
    runs.chain((version.len() > 1 && !version[version.len() - 1].is_ascii_alphanumeric()).then_some(&[][..]))
}

fn is_number(part: &[u8]) -> bool {
    part.first().is_some_and(u8::is_ascii_digit)
}

fn rank(part: &[u8]) -> i8 {
    if is_number(part) {
        NUMBER
    } else {
        WORDS.iter().find(|(word, _)| part.starts_with(word.as_bytes())).map_or(-1, |&(_, rank)| rank)
    }
}

fn compare(left: &[u8], right: &[u8]) -> Ordering {
    if left.is_empty() || right.is_empty() {
        return left.len().cmp(&right.len());
    }
    let against_nothing = |part| if is_number(part) { Ordering::Greater } else { rank(part).cmp(&NUMBER) };
    let (mut left, mut right) = (parts(left), parts(right));
    loop {
        let order = match (left.next(), right.next()) {
            (None, None) => return Ordering::Equal,
            (Some(left), Some(right)) if is_number(left) && is_number(right) => {
                convert::str_to_int(left).cmp(&convert::str_to_int(right))
            }
            (Some([]), Some([])) => Ordering::Less,
            (Some(left), Some(right)) => rank(left).cmp(&rank(right)),
            (Some(left), None) => against_nothing(left),
            (None, Some(right)) => against_nothing(right).reverse(),
        };
        if order.is_ne() {
            return order;
        }
    }
}

#[php_function(returns = "int|bool")]
fn version_compare(version1: &Str, version2: &Str, #[default(null)] operator: Option<&Str>) -> Result<Value> {
    let order = compare(version1, version2);
    let Some(operator) = operator else { return Ok((order as i64).into()) };
    Ok(Value::from(match operator.as_bytes() {
        b"<" | b"lt" => order.is_lt(),
        b"<=" | b"le" => order.is_le(),
        b">" | b"gt" => order.is_gt(),
        b">=" | b"ge" => order.is_ge(),
        b"==" | b"=" | b"eq" => order.is_eq(),
        b"!=" | b"<>" | b"ne" => order.is_ne(),
        _ => return Err(value_error!(3, "must be a valid comparison operator")),
    }))
}
