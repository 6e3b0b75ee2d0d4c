//! `count`.

use php2rs::{Array, Here, Result, Value, View, check_stack, complain, literal, php_function, value_error};

php2rs::export! {
    functions: [count, sizeof],
    constants: [COUNT_NORMAL, COUNT_RECURSIVE],
}

const COUNT_NORMAL: i64 = 0;
const COUNT_RECURSIVE: i64 = 1;

#[php_function(alias = "sizeof", shortcut = count_array)]
fn count(#[ty("Countable|array")] value: &Value, #[default(COUNT_NORMAL)] mode: i64) -> Result<i64> {
    match (value.view(), mode) {
        (View::Array(array), COUNT_NORMAL) => Ok(array.len() as i64),
        (View::Array(array), COUNT_RECURSIVE) => count_recursively(array, &mut vec![value.address()]),
        (View::Object(object), COUNT_NORMAL | COUNT_RECURSIVE) => {
            object.class().methods[&literal!("count")].call(object, &mut [])?.to_int()
        }
        _ => Err(value_error!(2, "must be either COUNT_NORMAL or COUNT_RECURSIVE")),
    }
}

#[inline(always)]
fn count_array(arguments: &[Value]) -> Option<Value> {
    let [value] = arguments else { return None };
    Some(value.as_array()?.len().into())
}

fn count_recursively(array: &Array, ancestors: &mut Vec<usize>) -> Result<i64> {
    check_stack(Here)?;
    let mut count = array.len() as i64;
    for value in array.values() {
        match value.as_array() {
            Some(_) if ancestors.contains(&value.address()) => complain!(WARNING, "Recursion detected")?,
            Some(inner) => {
                ancestors.push(value.address());
                count += count_recursively(inner, ancestors)?;
                ancestors.pop();
            }
            None => {}
        }
    }
    Ok(count)
}
