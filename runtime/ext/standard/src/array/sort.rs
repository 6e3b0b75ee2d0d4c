//! The sorting functions.

use php2rs::{
    Array, Callable, Ref, Rest, Result, Tag, Value, View, iterate, php_function, throw, type_error, value_error,
};

use super::order::Direction::{self, Ascending, Descending};
use super::order::{Item, Part, Rule, sort_by_callback};
use super::{add_renumbered, edit_array, hybrid_sort, shaped_like};

php2rs::export! {
    functions: [sort, rsort, usort, asort, arsort, uasort, ksort, krsort, uksort, natsort, natcasesort, array_multisort],
    constants: [
        SORT_ASC, SORT_DESC, SORT_REGULAR, SORT_NUMERIC, SORT_STRING, SORT_LOCALE_STRING, SORT_NATURAL,
        SORT_FLAG_CASE,
    ],
}

pub(super) const SORT_ASC: i64 = 4;
pub(super) const SORT_DESC: i64 = 3;
pub(super) const SORT_REGULAR: i64 = 0;
pub(super) const SORT_NUMERIC: i64 = 1;
pub(super) const SORT_STRING: i64 = 2;
pub(super) const SORT_LOCALE_STRING: i64 = 5;
pub(super) const SORT_NATURAL: i64 = 6;
pub(super) const SORT_FLAG_CASE: i64 = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Keys {
    Renumber,
    Keep,
}

/// Sorts a copy, so that PHP code that runs meanwhile sees the array as it was.
fn rearrange(variable: &Ref, part: Part, keys: Keys, sort: impl FnOnce(&mut [Item<'_>]) -> Result<()>) -> Result<bool> {
    let array = variable.get().to_array()?;
    if array.is_empty() {
        return Ok(true);
    }
    let mut items = part.of(&array);
    sort(&mut items)?;
    let mut sorted = if keys == Keys::Renumber {
        items.iter().map(|&(value, _)| value).collect()
    } else if items.is_sorted_by_key(|&(_, position)| position) {
        array.clone()
    } else {
        let mut sorted = Array::with_hash_capacity(items.len());
        items
            .iter()
            .filter_map(|&(_, position)| array.entry_at(position))
            .for_each(|(key, value)| sorted.insert(key, value));
        sorted.raise_next_index(array.next_index());
        sorted
    };
    sorted.set_cursor(0);
    iterate::carry_walks(&array, &mut sorted, |passed| passed);
    variable.edit(|value| *value = sorted.into());
    Ok(true)
}

fn sort_list(variable: &Ref, flags: i64, direction: Direction) -> Result<bool> {
    let rule = Rule::of(flags);
    if rule == Rule::Loose && edit_array(variable, |array| sort_integers(array, direction)).is_some() {
        return Ok(true);
    }
    rearrange(variable, Part::Values, Keys::Renumber, |items| rule.sort(items, direction))
}

/// Equal integers cannot be told apart, so they need no positions.
fn sort_integers(array: &mut Array, direction: Direction) -> Option<()> {
    let list = array
        .as_list()
        .filter(|list| array.next_index() == list.len() as i64 && list.iter().all(|value| value.tag() == Tag::Int))?;
    let flip = if direction == Ascending { 0 } else { -1 };
    let mut integers: Vec<i64> = list.iter().map(|value| value.int() ^ flip).collect();
    integers.sort_unstable();
    array.as_list_mut()?.iter_mut().zip(integers).for_each(|(slot, int)| *slot = (int ^ flip).into());
    array.set_cursor(0);
    Some(())
}

#[php_function(returns = "true")]
fn sort(#[ty("array")] array: &Ref, #[default(SORT_REGULAR)] flags: i64) -> Result<bool> {
    sort_list(array, flags, Ascending)
}

#[php_function(returns = "true")]
fn rsort(#[ty("array")] array: &Ref, #[default(SORT_REGULAR)] flags: i64) -> Result<bool> {
    sort_list(array, flags, Descending)
}

#[php_function(returns = "true")]
fn usort(#[ty("array")] array: &Ref, callback: Callable) -> Result<bool> {
    rearrange(array, Part::Values, Keys::Renumber, |items| sort_by_callback(items, &callback))
}

#[php_function(returns = "true")]
fn asort(#[ty("array")] array: &Ref, #[default(SORT_REGULAR)] flags: i64) -> Result<bool> {
    rearrange(array, Part::Values, Keys::Keep, |items| Rule::of(flags).sort(items, Ascending))
}

#[php_function(returns = "true")]
fn arsort(#[ty("array")] array: &Ref, #[default(SORT_REGULAR)] flags: i64) -> Result<bool> {
    rearrange(array, Part::Values, Keys::Keep, |items| Rule::of(flags).sort(items, Descending))
}

#[php_function(returns = "true")]
fn uasort(#[ty("array")] array: &Ref, callback: Callable) -> Result<bool> {
    rearrange(array, Part::Values, Keys::Keep, |items| sort_by_callback(items, &callback))
}

#[php_function(returns = "true")]
fn ksort(#[ty("array")] array: &Ref, #[default(SORT_REGULAR)] flags: i64) -> Result<bool> {
    rearrange(array, Part::Keys, Keys::Keep, |items| Rule::of(flags).sort(items, Ascending))
}

#[php_function(returns = "true")]
fn krsort(#[ty("array")] array: &Ref, #[default(SORT_REGULAR)] flags: i64) -> Result<bool> {
    rearrange(array, Part::Keys, Keys::Keep, |items| Rule::of(flags).sort(items, Descending))
}

#[php_function(returns = "true")]
fn uksort(#[ty("array")] array: &Ref, callback: Callable) -> Result<bool> {
    rearrange(array, Part::Keys, Keys::Keep, |items| sort_by_callback(items, &callback))
}

#[php_function(returns = "true")]
fn natsort(#[ty("array")] array: &Ref) -> Result<bool> {
    asort(array, SORT_NATURAL)
}

#[php_function(returns = "true")]
fn natcasesort(#[ty("array")] array: &Ref) -> Result<bool> {
    asort(array, SORT_NATURAL | SORT_FLAG_CASE)
}

/// One of `array_multisort`'s arrays, with the flags that follow it.
struct Column<'a> {
    argument: &'a Value,
    array: Array,
    direction: Option<Direction>,
    rule: Option<Rule>,
}

fn columns<'a>(arguments: impl Iterator<Item = &'a Value>) -> Result<Vec<Column<'a>>> {
    let mut columns: Vec<Column<'_>> = Vec::new();
    for (argument, number) in arguments.zip(1..) {
        let is_repeated = match (argument.get().view(), columns.last_mut()) {
            (View::Array(array), _) => {
                columns.push(Column { argument, array: array.clone(), direction: None, rule: None });
                false
            }
            (View::Int(flags), column) => match flags & !SORT_FLAG_CASE {
                SORT_ASC | SORT_DESC => column.is_none_or(|column| {
                    column.direction.replace(if flags == SORT_DESC { Descending } else { Ascending }).is_some()
                }),
                SORT_REGULAR | SORT_NUMERIC | SORT_STRING | SORT_NATURAL | SORT_LOCALE_STRING => {
                    column.is_none_or(|column| column.rule.replace(Rule::of(flags)).is_some())
                }
                _ => return Err(value_error!(number, "must be a valid sort flag")),
            },
            _ => return Err(type_error!(number, "must be an array or a sort flag")),
        };
        if is_repeated {
            return Err(type_error!(number, "must be an array or a sort flag that has not already been specified"));
        }
    }
    Ok(columns)
}

#[php_function(returns = "true")]
fn array_multisort(
    #[ty("")]
    #[prefer_ref]
    array: &Value,
    #[ty("")]
    #[prefer_ref]
    rest: Rest<'_>,
) -> Result<bool> {
    let columns = columns(std::iter::once(array).chain(rest))?;
    let cells: Vec<Vec<_>> = columns.iter().map(|column| column.array.entries().collect()).collect();
    if cells.iter().any(|column| column.len() != cells[0].len()) {
        return Err(throw!(ValueError, "Array sizes are inconsistent"));
    }
    let mut rows: Vec<usize> = (0..cells[0].len()).collect();
    hybrid_sort::sort(&mut rows, &mut |left: usize, right: usize| {
        for (column, cells) in columns.iter().zip(&cells) {
            let order = column.rule.unwrap_or(Rule::Loose).compare(cells[left].1, cells[right].1)?;
            if order.is_ne() {
                return Ok(column.direction.unwrap_or(Ascending).apply(order).is_gt());
            }
        }
        Ok(left > right)
    })?;
    for (column, cells) in columns.iter().zip(&cells).filter(|_| !rows.is_empty()) {
        let mut sorted = shaped_like(&column.array, rows.len());
        rows.iter().for_each(|&row| add_renumbered(&mut sorted, cells[row].0, cells[row].1.clone()));
        sorted.raise_next_index(rows.len() as i64);
        column.argument.as_reference().inspect(|variable| edit_array(variable, |array| *array = sorted));
    }
    Ok(true)
}
