//! `RecursiveTreeIterator`, which draws the branches of a tree.

use php2rs::{BuiltinClass, Object, Result, Str, StrBuf, Value, php_class, text, value_error};

use super::caching::{CachingIterator, RecursiveCachingIterator};
use super::outer::{unconstructed, unwrap_aggregate};
use super::recursive::RecursiveIteratorIterator;
use crate::support::send;

php2rs::export! {
    classes: [RecursiveTreeIterator],
}

const POSTFIX: i64 = 6;

fn walk_of(this: &Object) -> &RecursiveIteratorIterator {
    this.native().expect("the parent class has this state")
}

fn decoration(this: &Object, part: i64) -> Str {
    walk_of(this).decorations.borrow()[part as usize].clone()
}

fn decorated(this: &Object, entry: &Str) -> Result<Value> {
    Ok(text!("{}{entry}{}", RecursiveTreeIterator::get_prefix(this)?.finish(), decoration(this, POSTFIX)).into())
}

struct RecursiveTreeIterator;

impl RecursiveTreeIterator {
    /// Reflection spells the inherited default with this class.
    const SELF_FIRST: i64 = RecursiveIteratorIterator::SELF_FIRST;
}

#[php_class(extends = "RecursiveIteratorIterator", tentative)]
impl RecursiveTreeIterator {
    const BYPASS_CURRENT: i64 = 4;
    const BYPASS_KEY: i64 = 8;
    const PREFIX_LEFT: i64 = 0;
    const PREFIX_MID_HAS_NEXT: i64 = 1;
    const PREFIX_MID_LAST: i64 = 2;
    const PREFIX_END_HAS_NEXT: i64 = 3;
    const PREFIX_END_LAST: i64 = 4;
    const PREFIX_RIGHT: i64 = 5;

    fn __construct(
        this: &Object,
        #[ty("RecursiveIterator|IteratorAggregate")]
        #[unchecked]
        iterator: &Value,
        #[default(Self::BYPASS_KEY)] flags: i64,
        #[default(CachingIterator::CATCH_GET_CHILD)] cachingIteratorFlags: i64,
        #[default(Self::SELF_FIRST)] mode: i64,
    ) -> Result<()> {
        let iterator = iterator
            .as_object()
            .ok_or_else(|| php2rs::type_error!(1, "must be of type object, {} given", iterator.given_name()))?;
        let root = RecursiveCachingIterator::class()
            .construct(&mut [unwrap_aggregate(iterator)?.into(), cachingIteratorFlags.into()])?;
        walk_of(this).decorations.replace(["", "| ", "  ", "|-", "\\-", "", ""].map(Str::from));
        walk_of(this).start(root, mode, flags)
    }

    fn key(this: &Object) -> Result<Value> {
        let key = walk_of(this).key()?;
        if walk_of(this).flags.get() & Self::BYPASS_KEY != 0 { Ok(key) } else { decorated(this, &key.to_str()?) }
    }

    fn current(this: &Object) -> Result<Value> {
        if walk_of(this).flags.get() & Self::BYPASS_CURRENT != 0 {
            walk_of(this).current()
        } else {
            decorated(this, &Self::get_entry(this)?)
        }
    }

    fn get_prefix(this: &Object) -> Result<StrBuf> {
        let (mut prefix, last) = (StrBuf::new(), walk_of(this).get_depth());
        prefix.push(&decoration(this, Self::PREFIX_LEFT));
        for depth in 0..=last {
            let level = walk_of(this).level(depth).ok_or_else(unconstructed)?;
            let has_next = level.class().is::<CachingIterator>() && send!(level, "hasnext")?.is_truthy();
            prefix.push(&decoration(
                this,
                match (depth == last, has_next) {
                    (false, true) => Self::PREFIX_MID_HAS_NEXT,
                    (false, false) => Self::PREFIX_MID_LAST,
                    (true, true) => Self::PREFIX_END_HAS_NEXT,
                    (true, false) => Self::PREFIX_END_LAST,
                },
            ));
        }
        prefix.push(&decoration(this, Self::PREFIX_RIGHT));
        Ok(prefix)
    }

    fn set_postfix(this: &Object, postfix: &Str) {
        walk_of(this).decorations.borrow_mut()[POSTFIX as usize] = postfix.clone();
    }

    fn set_prefix_part(this: &Object, part: i64, value: &Str) -> Result<()> {
        if !(Self::PREFIX_LEFT..=Self::PREFIX_RIGHT).contains(&part) {
            return Err(value_error!(1, "must be a RecursiveTreeIterator::PREFIX_* constant"));
        }
        walk_of(this).decorations.borrow_mut()[part as usize] = value.clone();
        Ok(())
    }

    fn get_entry(this: &Object) -> Result<Str> {
        let entry = walk_of(this).current()?;
        if entry.as_array().is_some() { Ok("Array".into()) } else { entry.to_str() }
    }

    fn get_postfix(this: &Object) -> Result<Str> {
        walk_of(this).level(0).map(|_| decoration(this, POSTFIX)).ok_or_else(unconstructed)
    }
}
