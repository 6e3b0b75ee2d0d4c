//! Measuring and comparing strings.

use php2rs::{Str, php_function};

php2rs::export! {
    functions: [strlen],
}

#[php_function]
#[inline]
fn strlen(string: &Str) -> usize {
    string.len()
}
