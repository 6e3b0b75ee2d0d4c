//! Shuffling, and picking keys.

use php2rs::{Array, Result, Value, iterate, value_error};

use crate::Generator;
use crate::generator::{ATTEMPTS, gave_up};

fn below(generator: &mut impl Generator, count: usize) -> Result<usize> {
    Ok(generator.between(0, count as i64 - 1)? as usize)
}

pub fn shuffle<T>(generator: &mut impl Generator, items: &mut [T]) -> Result<()> {
    (1..items.len()).rev().try_for_each(|last| below(generator, last + 1).map(|other| items.swap(last, other)))
}

/// Makes `array` a list of its values in random order.
pub fn shuffle_array(generator: &mut impl Generator, array: &mut Array) -> Result<()> {
    if !array.is_empty() && (array.as_list().is_none() || array.next_index() != array.len() as i64) {
        let mut list = array.entries().map(|(_, value)| value).collect();
        iterate::carry_walks(array, &mut list, |passed| passed);
        *array = list;
    }
    array.set_cursor(0);
    shuffle(generator, array.as_list_mut().unwrap_or_default())
}

/// Draws until `accept` takes the number.
fn retry<R>(generator: &mut impl Generator, count: usize, mut accept: impl FnMut(usize) -> Option<R>) -> Result<R> {
    for _ in 0..=ATTEMPTS {
        if let Some(result) = accept(below(generator, count)?) {
            return Ok(result);
        }
    }
    Err(gave_up())
}

pub fn pick_key(generator: &mut impl Generator, array: &Array) -> Result<Value> {
    if array.is_empty() {
        return Err(value_error!(1, "must not be empty"));
    } else if 2 * array.len() < array.end() {
        return Ok(array.keys().nth(below(generator, array.len())?).into());
    }
    retry(generator, array.end(), |position| array.entry_at(position).map(|(key, _)| key.into()))
}

/// `count` distinct keys, in the array's order.
pub fn pick_keys(generator: &mut impl Generator, array: &Array, count: i64) -> Result<Array> {
    if count == 1 || array.is_empty() {
        return Ok(Array::list([pick_key(generator, array)?]));
    } else if !(1..=array.len() as i64).contains(&count) {
        return Err(value_error!(2, "must be between 1 and the number of elements in argument #1 ($array)"));
    }
    // Marking the smaller side keeps collisions rare.
    let marks_unwanted = count as usize > array.len() / 2;
    let mut marks = vec![false; array.len()];
    for _ in 0..if marks_unwanted { array.len() - count as usize } else { count as usize } {
        retry(generator, array.len(), |index| (!std::mem::replace(&mut marks[index], true)).then_some(()))?;
    }
    Ok(array.keys().zip(marks).filter(|&(_, is_marked)| is_marked != marks_unwanted).map(|(key, _)| key).collect())
}
