//! Names in code that are resolved once for each request, and the compiler's predictions about classes.

use std::cell::UnsafeCell;
use std::mem::ManuallyDrop;
use std::ptr;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use crate::{
    Arg, At, Class, ClassData, FunctionDecl, Literal, Object, Result, Value, at, class, functions, heap, local,
};

thread_local! {
    /// Entry 0 stays empty, for sites that have no number yet.
    static POINTERS: UnsafeCell<ManuallyDrop<Vec<*const ()>>> = const { UnsafeCell::new(ManuallyDrop::new(Vec::new())) };
}

crate::request_local! {
    static KEPT: Kept;
}

/// What the sites of this request point at.
#[derive(Default)]
struct Kept {
    numbers: Vec<u32>,
    #[expect(clippy::vec_box, reason = "sites point into the boxes")]
    values: Vec<Box<Value>>,
}

impl Drop for Kept {
    fn drop(&mut self) {
        with_pointers(|pointers| self.numbers.iter().for_each(|&number| pointers[number as usize] = ptr::null()));
    }
}

#[inline(always)]
fn with_pointers<R>(action: impl FnOnce(&mut Vec<*const ()>) -> R) -> R {
    // SAFETY: No action here reaches the table again.
    local::with(&POINTERS, |pointers| action(unsafe { &mut *pointers.get() }))
}

/// A place in each thread's table, numbered on first use.
struct Site(AtomicU32);

impl Site {
    const fn new() -> Self {
        Self(AtomicU32::new(0))
    }

    /// # Safety
    /// `T` is what `set` was given for this site.
    #[inline(always)]
    unsafe fn get<T>(&self) -> Option<&'static T> {
        let pointer = with_pointers(|pointers| pointers.get(self.0.load(Relaxed) as usize).copied())?;
        // SAFETY: What ends with the request is cleared from the table before it is freed.
        unsafe { pointer.cast::<T>().as_ref() }
    }

    fn keep(&self, value: Value) -> *const Value {
        let kept: *const Value = KEPT.with(|kept| &raw const **kept.values.push_mut(Box::new(value)));
        self.set(kept);
        kept
    }

    /// Points the site at `target` until the request ends.
    fn set<T>(&self, target: *const T) {
        let number = self.set_for_good(target);
        KEPT.with(|kept| kept.numbers.push(number));
    }

    /// Points the site at `target` on this thread, and gives the site's number.
    fn set_for_good<T>(&self, target: *const T) -> u32 {
        static NEXT: AtomicU32 = AtomicU32::new(1);
        if self.0.load(Relaxed) == 0 {
            // Whichever thread numbers the site first wins.
            let _ = self.0.compare_exchange(0, NEXT.fetch_add(1, Relaxed), Relaxed, Relaxed);
        }
        let number = self.0.load(Relaxed);
        with_pointers(|pointers| {
            pointers.resize(pointers.len().max(number as usize + 1), ptr::null());
            pointers[number as usize] = target.cast();
        });
        number
    }
}

/// A class's name in code.
pub struct ClassSite {
    pub name: Literal,
    site: Site,
}

impl ClassSite {
    pub const fn new(name: Literal) -> Self {
        Self { name, site: Site::new() }
    }

    /// The class, if this request has looked it up here.
    #[inline(always)]
    pub fn cached(&self) -> Option<Class> {
        // SAFETY: `remember` is the only writer.
        unsafe { self.site.get::<ClassData>() }.map(Class::from)
    }

    fn remember(&self, class: Class) -> Class {
        self.site.set::<ClassData>(&*class);
        class
    }

    /// The class, which is autoloaded if need be.
    #[inline(always)]
    pub fn get(&self, at: impl At) -> Result<Class> {
        match self.cached() {
            Some(class) => Ok(class),
            None => at!(at, self.load()),
        }
    }

    #[cold]
    #[inline(never)]
    fn load(&self) -> Result<Class> {
        Ok(self.remember(class::require(&self.name)?))
    }

    /// The class, if it is declared.
    #[inline(always)]
    pub fn loaded(&self) -> Option<Class> {
        self.cached().or_else(|| self.find())
    }

    #[cold]
    #[inline(never)]
    fn find(&self) -> Option<Class> {
        class::find(&self.name).map(|class| self.remember(class))
    }

    /// Like [`ClassSite::loaded`], for a type, which may say `self` or `parent`.
    #[inline]
    pub fn loaded_in(&self, scope: Option<Class>) -> Option<Class> {
        self.cached().or_else(|| match &**self.name {
            name if name.eq_ignore_ascii_case(b"self") => scope,
            name if name.eq_ignore_ascii_case(b"parent") => scope?.parent,
            _ => self.find(),
        })
    }
}

/// A function's name in code.
pub struct FunctionSite {
    name: Literal,
    /// The global name that an unqualified one in a namespace falls back to.
    fallback: Option<Literal>,
    /// The builtin that an earlier request found.
    builtin: OnceLock<&'static FunctionDecl>,
    site: Site,
}

impl FunctionSite {
    pub const fn new(name: Literal, fallback: Option<Literal>) -> Self {
        Self { name, fallback, builtin: OnceLock::new(), site: Site::new() }
    }

    /// The function, if this request has looked it up here.
    #[inline(always)]
    pub fn known(&self) -> Option<&'static FunctionDecl> {
        // SAFETY: `load` is the only writer.
        unsafe { self.site.get() }
    }

    #[inline(always)]
    pub fn get(&self, at: impl At) -> Result<&'static FunctionDecl> {
        match self.known() {
            Some(function) => Ok(function),
            None => at!(at, self.load()),
        }
    }

    #[cold]
    #[inline(never)]
    fn load(&self) -> Result<&'static FunctionDecl> {
        let function = match self.builtin.get() {
            Some(&builtin) if !functions::hides_any_builtin() => builtin,
            _ => functions::find(&self.name)
                .or_else(|| functions::find(self.fallback.as_ref()?))
                .ok_or_else(|| functions::undefined(&self.name))?,
        };
        if function.is_builtin() {
            self.builtin.get_or_init(|| function);
        }
        self.site.set(function);
        Ok(function)
    }
}

/// An expression whose value cannot change within a request.
pub struct Once {
    source: Source,
    site: Site,
}

enum Source {
    Array(&'static [u8]),
    Constant(&'static ClassSite, Literal),
}

impl Once {
    /// An array of literals, as [`crate::array_literal::decode`] takes it.
    pub const fn array(bytes: &'static [u8]) -> Self {
        Self { source: Source::Array(bytes), site: Site::new() }
    }

    /// A class's constant, for the code of one scope.
    pub const fn constant(class: &'static ClassSite, name: Literal) -> Self {
        Self { source: Source::Constant(class, name), site: Site::new() }
    }

    /// The entry of a constant expression that is no more than the `Once` in its [`FunctionDecl::code`].
    pub fn entry(callee: &crate::Callee, _: &mut [Value]) -> Result<Value> {
        let once = callee.decl.code.and_then(|code| (code as &dyn std::any::Any).downcast_ref::<Self>());
        once.map_or(Ok(Value::NULL), |once| once.get(crate::Here).map(Value::from))
    }

    /// The value, which must not be kept past the end of the request.
    #[inline(always)]
    pub fn get(&self, at: impl At) -> Result<Arg<'_>> {
        // SAFETY: `load` is the only writer.
        match unsafe { self.site.get::<Value>() } {
            Some(value) => Ok(value.into()),
            None => at!(at, self.load()).map(Arg::from),
        }
    }

    #[cold]
    #[inline(never)]
    fn load(&self) -> Result<&Value> {
        let value = match self.source {
            // It holds nothing of this request's, and a change copies it, so the thread's later requests share it.
            Source::Array(bytes) => {
                let array = Box::leak(Box::new(heap::uncounted(|| crate::array_literal::decode(bytes))));
                self.site.set_for_good::<Value>(array);
                return Ok(array);
            }
            Source::Constant(class, name) => class.get(crate::Here)?.constant(&name)?,
        };
        let kept = self.site.keep(value);
        // SAFETY: The box lives until the request ends.
        Ok(unsafe { &*kept })
    }
}

/// A value that code computes once in a request by itself.
pub struct Memo(Site);

impl Memo {
    pub const fn new() -> Self {
        Self(Site::new())
    }

    #[inline(always)]
    pub fn get(&self) -> Option<Value> {
        // SAFETY: `set` is the only writer.
        unsafe { self.0.get::<Value>() }.cloned()
    }

    pub fn set(&self, value: Value) {
        self.0.keep(value);
    }
}

impl Default for Memo {
    fn default() -> Self {
        Self::new()
    }
}

/// The shape that the compiler expects a class to have. A program keeps its layouts in one array, each class before
/// its descendants, so that a class with all of them is a range of addresses.
pub struct Layout {
    /// How many places before this one the parent's layout is, or 0 if the parent is builtin or absent.
    pub parent_distance: usize,
    /// The name of the property in each slot.
    pub slots: &'static [Literal],
}

impl Layout {
    /// Whether `parent` is the layout that this one expects to extend.
    pub(crate) fn extends(&self, parent: Option<&Layout>) -> bool {
        let expected = ptr::from_ref(self).wrapping_sub(self.parent_distance);
        parent.map_or(self.parent_distance == 0, |parent| ptr::eq(parent, expected))
    }
}

/// A class and its predicted descendants.
#[derive(Clone, Copy)]
pub struct Family(pub &'static [Layout]);

impl Family {
    /// The `count` layouts from `first` on.
    pub const fn new(layouts: &'static [Layout], first: usize, count: usize) -> Self {
        Self(layouts.split_at(first).1.split_at(count).0)
    }

    #[inline(always)]
    fn holds(self, layout: Option<&Layout>) -> bool {
        let (address, first) = (layout.map_or(0, |layout| ptr::from_ref(layout).addr()), self.0.as_ptr().addr());
        if self.0.len() == 1 { address == first } else { address.wrapping_sub(first) < size_of_val(self.0) }
    }

    /// Whether objects of `class` have the slots of one of these layouts, with the same rules.
    #[inline(always)]
    pub fn shapes(self, class: Class) -> bool {
        self.holds(class.shape)
    }

    /// Whether `class` is exactly one of these, and so has the methods that the compiler saw.
    #[inline(always)]
    pub fn includes(self, class: Class) -> bool {
        self.holds(class.layout)
    }

    /// The object, if its class is exactly one of these.
    #[inline(always)]
    pub fn member(self, value: &Value) -> Option<&Object> {
        value.as_object().filter(|object| self.includes(object.class()))
    }
}

impl Value {
    /// `instanceof`.
    #[inline(always)]
    pub fn is_instance(&self, site: &'static ClassSite) -> bool {
        self.as_object().is_some_and(|object| object.class().answers_to(site))
    }

    /// `instanceof`, for a class that has been looked up.
    #[inline(always)]
    pub fn is_a(&self, class: impl Into<Option<Class>>) -> bool {
        self.as_object().zip(class.into()).is_some_and(|(object, class)| object.class().is_a(class))
    }

    /// `instanceof`, for a class whose predicted descendants are `family`.
    #[inline(always)]
    pub fn is_in(&self, family: Family, site: &'static ClassSite) -> bool {
        #[cold]
        #[inline(never)]
        fn is_unforeseen(class: Class, site: &'static ClassSite) -> bool {
            class.answers_to(site)
        }
        let class = self.as_object().map(Object::class);
        class.is_some_and(|class| family.includes(class) || class.layout.is_none() && is_unforeseen(class, site))
    }
}
