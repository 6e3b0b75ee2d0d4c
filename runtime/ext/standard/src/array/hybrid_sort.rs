//! A quicksort that makes the same comparisons as PHP, in the same order.
//!
//! Loose comparison is no total order, and a callback need not be one either. The result then depends on which pairs
//! are compared, so a library's sort would differ from PHP's, and may panic.

use php2rs::Result;

const INSERTION_LIMIT: usize = 16;

/// Sorts by `follows`, which says whether its first argument belongs after its second.
pub(super) fn sort<T: Copy>(mut items: &mut [T], follows: &mut impl FnMut(T, T) -> Result<bool>) -> Result<()> {
    while items.len() > INSERTION_LIMIT {
        let pivot = partition(items, follows)?;
        let (left, right) = items.split_at_mut(pivot);
        let right = &mut right[1..];
        // Recursing into the smaller side bounds the depth.
        let (smaller, larger) = if left.len() < right.len() { (left, right) } else { (right, left) };
        sort(smaller, follows)?;
        items = larger;
    }
    match items.len() {
        2 if follows(items[0], items[1])? => items.swap(0, 1),
        0..=2 => {}
        len @ 3..=5 => sort_places(items, &[0, 1, 2, 3, 4][..len], follows)?,
        len => (1..len).try_for_each(|index| insert(items, index, follows))?,
    }
    Ok(())
}

/// Orders the items at three or more places among themselves.
fn sort_places<T: Copy>(
    items: &mut [T],
    places: &[usize],
    follows: &mut impl FnMut(T, T) -> Result<bool>,
) -> Result<()> {
    let (a, b, c) = (places[0], places[1], places[2]);
    let sorted = if !follows(items[a], items[b])? {
        2
    } else if follows(items[c], items[b])? {
        items.swap(a, b);
        if follows(items[b], items[c])? {
            items.swap(b, c);
        }
        3
    } else {
        items.swap(a, c);
        3
    };
    for count in sorted..places.len() {
        for pair in places[..=count].windows(2).rev() {
            if !follows(items[pair[0]], items[pair[1]])? {
                break;
            }
            items.swap(pair[0], pair[1]);
        }
    }
    Ok(())
}

/// Moves the item at `index` into the sorted ones before it. From the seventh on, the search takes double steps.
fn insert<T: Copy>(items: &mut [T], index: usize, follows: &mut impl FnMut(T, T) -> Result<bool>) -> Result<()> {
    let (item, mut place) = (items[index], index - 1);
    if !follows(items[place], item)? {
        return Ok(());
    }
    if index < 6 {
        while place > 0 && follows(items[place - 1], item)? {
            place -= 1;
        }
    } else {
        while place > 1 && follows(items[place - 2], item)? {
            place -= 2;
        }
        place -= match place {
            0 => 0,
            1 => usize::from(!follows(item, items[0])?),
            _ => usize::from(follows(items[place - 1], item)?),
        };
    }
    items.copy_within(place..index, place + 1);
    items[place] = item;
    Ok(())
}

/// Splits the items around a median of three or five, and gives where that ends up.
fn partition<T: Copy>(items: &mut [T], follows: &mut impl FnMut(T, T) -> Result<bool>) -> Result<usize> {
    let (middle, last) = (items.len() / 2, items.len() - 1);
    if items.len() >= 1024 {
        sort_places(items, &[0, middle / 2, middle, middle + middle / 2, last], follows)?;
    } else {
        sort_places(items, &[0, middle, last], follows)?;
    }
    items.swap(1, middle);
    let (pivot, mut low, mut high) = (items[1], 2, last);
    while low < high {
        if follows(pivot, items[low])? {
            low += 1;
            continue;
        }
        high -= 1;
        while low < high && follows(items[high], pivot)? {
            high -= 1;
        }
        if low < high {
            items.swap(low, high);
            low += 1;
        }
    }
    items.swap(1, low - 1);
    Ok(low - 1)
}
