//! SPL's interfaces, and the iterator that has nothing to walk.

use php2rs::{Never, Result, php_class, throw};

use crate::exceptions::BadMethodCallException;

php2rs::export! {
    classes: [RecursiveIterator, OuterIterator, SeekableIterator, SplObserver, SplSubject, EmptyIterator],
}

pub(crate) struct RecursiveIterator;

#[php_class(interface, implements = "Iterator", tentative)]
impl RecursiveIterator {
    fn has_children(this: &Object) -> bool;
    #[php(returns = "?RecursiveIterator")]
    fn get_children(this: &Object);
}

struct OuterIterator;

#[php_class(interface, implements = "Iterator", tentative)]
impl OuterIterator {
    #[php(returns = "?Iterator")]
    fn get_inner_iterator(this: &Object);
}

pub(crate) struct SeekableIterator;

#[php_class(interface, implements = "Iterator", tentative)]
impl SeekableIterator {
    fn seek(this: &Object, offset: i64);
}

struct SplObserver;

#[php_class(interface, tentative)]
impl SplObserver {
    fn update(this: &Object, #[ty("SplSubject")] subject: &php2rs::Object);
}

struct SplSubject;

#[php_class(interface, tentative)]
impl SplSubject {
    fn attach(this: &Object, #[ty("SplObserver")] observer: &php2rs::Object);
    fn detach(this: &Object, #[ty("SplObserver")] observer: &php2rs::Object);
    fn notify(this: &Object);
}

struct EmptyIterator;

#[php_class(implements = "Iterator", tentative)]
impl EmptyIterator {
    fn current(_this: &php2rs::Object) -> Result<Never> {
        Err(throw!(BadMethodCallException, "Accessing the value of an EmptyIterator"))
    }

    fn next(_this: &php2rs::Object) {}

    fn key(_this: &php2rs::Object) -> Result<Never> {
        Err(throw!(BadMethodCallException, "Accessing the key of an EmptyIterator"))
    }

    #[php(returns = "false")]
    fn valid(_this: &php2rs::Object) -> bool {
        false
    }

    fn rewind(_this: &php2rs::Object) {}
}
