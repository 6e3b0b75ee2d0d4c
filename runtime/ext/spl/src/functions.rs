//! SPL's functions on classes, objects and iterators.

use php2rs::classes::Traversable;
use php2rs::{
    Array, Callable, Class, Here, Instance, Key, Object, OrFalse, Result, Str, Value, View, class, complain, iterate,
    php_function, throw, type_error,
};

php2rs::export! {
    functions: [
        class_implements, class_parents, class_uses, spl_classes, spl_object_hash, spl_object_id, iterator_apply,
        iterator_count, iterator_to_array,
    ],
}

fn by_name(names: impl Iterator<Item = php2rs::Literal>) -> Array {
    let mut array = Array::new();
    names.for_each(|name| array.insert(&name, name));
    array
}

fn relatives(subject: &Value, autoload: bool, list: fn(Class) -> Vec<Class>) -> Result<OrFalse<Array>> {
    let class = match subject.view() {
        View::Object(object) => Some(object.class()),
        View::Str(name) => {
            let class = if autoload { class::load(name)? } else { class::find(name) };
            if class.is_none() {
                complain!(
                    WARNING,
                    "Class {name} does not exist{}",
                    if autoload { " and could not be loaded" } else { "" }
                )?;
            }
            class
        }
        _ => return Err(type_error!(1, "must be of type object|string, {} given", subject.given_name())),
    };
    Ok(OrFalse(class.map(|class| by_name(list(class).iter().map(|relative| relative.name)))))
}

#[php_function]
fn class_implements(#[ty("")] object_or_class: &Value, #[default(true)] autoload: bool) -> Result<OrFalse<Array>> {
    relatives(object_or_class, autoload, |class| class.interfaces.clone())
}

#[php_function]
fn class_parents(#[ty("")] object_or_class: &Value, #[default(true)] autoload: bool) -> Result<OrFalse<Array>> {
    relatives(object_or_class, autoload, |class| class.lineage().skip(1).collect())
}

#[php_function]
fn class_uses(#[ty("")] object_or_class: &Value, #[default(true)] autoload: bool) -> Result<OrFalse<Array>> {
    relatives(object_or_class, autoload, |class| class.traits.clone())
}

#[php_function]
fn spl_classes() -> Array {
    let mut names: Vec<_> =
        crate::MODULES.iter().flat_map(|module| module.classes).map(|decl| decl.site.name).collect();
    names.sort_by(|left, right| left.as_bytes().cmp(right));
    by_name(names.into_iter())
}

#[php_function]
pub(crate) fn spl_object_hash(object: &Object) -> Str {
    php2rs::StrBuf::hexadecimal(&(u128::from(object.id()) << 64).to_be_bytes()).finish()
}

#[php_function]
#[inline]
fn spl_object_id(object: &Object) -> i64 {
    object.id().into()
}

#[php_function]
fn iterator_apply(
    iterator: Instance<'_, Traversable>,
    callback: Callable,
    #[default(null)] args: Option<&Array>,
) -> Result<usize> {
    let (mut source, mut count) = (iterate::source_of(&iterator, false)?, 0);
    while source.step()? {
        count += 1;
        let mut arguments: Vec<_> =
            args.iter().flat_map(|args| args.entries()).map(|(_, value)| value.clone()).collect();
        if !callback.call(Here, &mut arguments)?.is_truthy() {
            break;
        }
    }
    Ok(count)
}

#[php_function]
fn iterator_count(#[ty("Traversable|array")] iterator: &Value) -> Result<usize> {
    let Some(object) = iterator.as_object() else { return Ok(iterator.to_array()?.len()) };
    let (mut source, mut count) = (iterate::source_of(object, false)?, 0);
    while source.step()? {
        count += 1;
    }
    Ok(count)
}

#[php_function]
fn iterator_to_array(
    #[ty("Traversable|array")] iterator: &Value,
    #[default(true)] preserve_keys: bool,
) -> Result<Array> {
    let Some(object) = iterator.as_object() else {
        let array = iterator.to_array()?;
        return Ok(if preserve_keys {
            array
        } else {
            array.entries().map(|(_, value)| value.copy_element()).collect()
        });
    };
    if let Some(elements) = crate::array_object::state::walked_array(object) {
        if !preserve_keys || elements.as_list().is_some() {
            return Ok(elements.list_of(|_, value| value.copy_element()));
        }
        let mut array = Array::with_hash_capacity(elements.len());
        elements.entries().for_each(|(key, value)| array.add(key, value.copy_element()));
        return Ok(array);
    }
    let (mut source, mut array) = (iterate::source_of(object, false)?, Array::new());
    while let Some(value) = source.next()? {
        if preserve_keys {
            array.insert(Key::exact(&array_key(&source.key()?)?), value.copy_element())
        } else {
            array.push(value.copy_element())
        }
    }
    Ok(array)
}

/// An iterator's key as an array's.
pub(crate) fn array_key(key: &Value) -> Result<Value> {
    key.to_key()?.ok_or_else(|| throw!(TypeError, "Cannot access offset of type {} on array", key.type_name()))
}
