//! Shuffling and sampling, from the generator that `mt_srand` seeds.

use php2rs::{Array, Ref, Result, Str, Value, php_function};
use php2rs_ext_random::{Global, sampling};

php2rs::export! {
    functions: [shuffle, str_shuffle, array_rand],
}

#[php_function(returns = "true")]
fn shuffle(#[ty("array")] array: &Ref) -> Result<bool> {
    super::edit_array(array, |array| sampling::shuffle_array(&mut Global, array)).map(|()| true)
}

#[php_function]
fn str_shuffle(string: &Str) -> Result<Str> {
    let mut shuffled = string.clone();
    sampling::shuffle(&mut Global, shuffled.edit(0))?;
    Ok(shuffled)
}

#[php_function(returns = "array|string|int")]
fn array_rand(array: &Array, #[default(1)] num: i64) -> Result<Value> {
    if num == 1 {
        sampling::pick_key(&mut Global, array)
    } else {
        sampling::pick_keys(&mut Global, array, num).map(Value::from)
    }
}
