//! Linked classes and their members.

mod constant;
mod instance;
mod link;
mod recall;
mod statics;
mod table;
mod traits;
mod variance;
mod verify;
mod well_formed;

use std::cell::{Cell, OnceCell};
use std::ops::Deref;
use std::ptr;

pub(crate) use recall::Asker;
use recall::Recall;
pub use table::{
    AUTOLOADERS, alias, declare, declare_early, declare_once, declared, find, load, load_in_scope, name_of,
    name_of_parent, named_by, of_value, parent_of, require, require_scope,
};

use crate::{
    Callee, ClassDecl, ClassKind, ClassSite, ConstantDecl, Flags, FunctionDecl, Here, Layout, Literal, NameTable,
    NativeType, Object, PropertyDecl, RequestCell, Result, Slot, Str, Value,
};

/// A class, interface, trait or enum. A thread links each once, and later requests reuse it.
#[derive(Clone, Copy)]
pub struct Class(&'static ClassData);

pub struct ClassData {
    pub name: Literal,
    pub decl: &'static ClassDecl,
    pub parent: Option<Class>,
    /// The ancestors from the root down, so that `instanceof` tests one entry.
    ancestors: Vec<Class>,
    /// All of them, the inherited ones too.
    pub interfaces: Vec<Class>,
    pub traits: Vec<Class>,
    /// The property in each of an object's slots.
    pub slots: Vec<&'static Property>,
    /// Inherited private properties are here too, unless a descendant reuses the name.
    pub properties: NameTable<&'static Property, Literal>,
    /// By lower-case name.
    pub methods: NameTable<&'static Method, Literal>,
    pub constants: NameTable<&'static Constant, Literal>,
    pub magic: Magic,
    /// The compiler's prediction for this very class, once confirmed.
    pub(crate) layout: Option<&'static Layout>,
    /// The nearest confirmed layout whose property rules still hold here.
    pub(crate) shape: Option<&'static Layout>,
    pub(crate) native: Option<&'static NativeType>,
    pub(crate) size: usize,
    /// A new object records where it was made.
    is_throwable: bool,
    /// The slots of a new object. A class that cannot be instantiated never has them.
    template: RequestCell<Box<[Value]>>,
    statics: RequestCell<statics::Initialised>,
    pub(crate) backing: crate::classes::enumeration::Backing,
    pub(crate) known_methods: Recall<crate::call::KnownMethod>,
    pub(crate) known_properties: Recall<crate::place::Whereabouts>,
    known_names: Recall<bool>,
    known_by_name: Recall<&'static Property>,
    known_statics: Recall<&'static Property>,
    known_constants: Recall<&'static Constant>,
}

/// The methods that PHP calls by itself.
#[derive(Clone, Copy, Default)]
pub struct Magic {
    pub construct: Option<&'static Method>,
    pub destruct: Option<&'static Method>,
    pub clone: Option<&'static Method>,
    pub get: Option<&'static Method>,
    pub set: Option<&'static Method>,
    pub isset: Option<&'static Method>,
    pub unset: Option<&'static Method>,
    pub call: Option<&'static Method>,
    pub call_static: Option<&'static Method>,
    pub invoke: Option<&'static Method>,
    pub to_string: Option<&'static Method>,
}

/// What the `#[php_class]` types have.
pub trait BuiltinClass {
    const DECL: &'static ClassDecl;
    const SITE: &'static ClassSite;
    const TYPE: crate::TypeDecl;

    #[inline]
    fn class() -> Class {
        Self::SITE.loaded().unwrap_or_else(|| table::link_builtin(Self::DECL))
    }
}

impl From<&'static ClassData> for Class {
    #[inline(always)]
    fn from(data: &'static ClassData) -> Self {
        Self(data)
    }
}

impl Deref for Class {
    type Target = ClassData;

    #[inline(always)]
    fn deref(&self) -> &ClassData {
        self.0
    }
}

impl PartialEq for Class {
    #[inline(always)]
    fn eq(&self, other: &Self) -> bool {
        ptr::eq(self.0, other.0)
    }
}

impl Eq for Class {}

impl Class {
    pub(crate) fn data(self) -> &'static ClassData {
        self.0
    }

    #[inline(always)]
    pub fn kind(self) -> ClassKind {
        self.decl.kind
    }

    pub fn is_builtin(self) -> bool {
        self.decl.file.is_none()
    }

    /// Whether this is `other`, extends it or implements it.
    #[inline]
    pub fn is_a(self, other: Self) -> bool {
        self == other
            || match other.kind() {
                ClassKind::Interface => self.interfaces.contains(&other),
                _ => self.ancestors.get(other.ancestors.len()) == Some(&other),
            }
    }

    /// Whether `site` names this class, an ancestor or an interface. That loads nothing.
    #[inline]
    pub fn answers_to(self, site: &'static ClassSite) -> bool {
        match self.known_names.glance(Asker::new(site, None)) {
            Some(is_named) if is_named || !table::has_aliases() => is_named,
            _ => self.learn_name(site),
        }
    }

    /// Whether a class's name or a type has been found to cover this class, as far as one look tells.
    #[inline(always)]
    pub(crate) fn is_known_as<T>(self, name_or_type: &'static T, scope: Option<Self>) -> bool {
        self.known_names.glance(Asker::new(name_or_type, scope)) == Some(true)
    }

    /// Notes that a parameter's type covers this class. What an alias names may differ in the next request.
    pub(crate) fn learn_type(self, ty: &'static crate::TypeDecl, scope: Option<Self>) {
        if !table::has_aliases() {
            self.known_names.search(Asker::new(ty, scope), || Some(true));
        }
    }

    #[inline(never)]
    fn learn_name(self, site: &'static ClassSite) -> bool {
        let is_named = |class: Self| class.name.eq_ignore_ascii_case(&site.name);
        let learn = || Some(self.lineage().chain(self.interfaces.iter().copied()).any(is_named));
        self.known_names.search(Asker::new(site, None), learn) == Some(true)
            || table::has_aliases() && site.loaded().is_some_and(|class| self.is_a(class))
    }

    #[inline]
    pub fn is<C: BuiltinClass>(self) -> bool {
        self.is_a(C::class())
    }

    /// This class and its ancestors, nearest first.
    pub fn lineage(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |class| class.parent)
    }

    /// The entry of [`ClassData::properties`] for a name that is made at run time.
    #[inline(always)]
    pub(crate) fn property_named(self, name: &Str) -> Option<&'static Property> {
        let find = || self.properties.get(name).copied();
        let known = self.known_by_name.search(Asker::named(name, None), find)?;
        if known.name.equals_inline(name) { Some(known) } else { find() }
    }

    /// The method with this name in any case, whatever its visibility.
    pub fn method(self, name: &Str) -> Option<&'static Method> {
        self.methods.get(name).or_else(|| self.methods.get(&crate::recent::folded(name))).copied()
    }

    /// Whether code in `scope` may use a member with `flags` that this class declares, and that `root` first declared.
    fn admits(self, flags: Flags, root: Self, scope: Option<Self>) -> bool {
        flags.contains(Flags::PUBLIC)
            || scope.is_some_and(|scope| {
                scope == self || flags.contains(Flags::PROTECTED) && (scope.is_a(root) || root.is_a(scope))
            })
    }
}

/// `scope Foo` or `global scope`, as PHP's messages end.
pub(crate) fn describe_scope(scope: Option<Class>) -> Str {
    scope.map_or_else(|| "global scope".into(), |scope| crate::text!("scope {}", scope.name))
}

/// The class that declares a member. It is set once that class exists.
#[derive(Default)]
struct Owner(OnceCell<Class>);

impl Owner {
    #[inline(always)]
    fn get(&self) -> Class {
        *self.0.get().expect("a member is used only once its class is linked")
    }

    fn is_pending(&self) -> bool {
        self.0.get().is_none()
    }
}

pub struct Method {
    pub decl: &'static FunctionDecl,
    /// A trait's method may have another name and other flags than its declaration.
    pub name: Literal,
    pub flags: Flags,
    /// The furthest method that this one overrides or implements.
    pub prototype: Option<&'static Method>,
    /// An ancestor has a private method of this name, which its own code still calls.
    hides_private: bool,
    owner: Owner,
}

impl Method {
    /// The class that declares it, or that uses its trait.
    #[inline(always)]
    pub fn class(&self) -> Class {
        self.owner.get()
    }

    #[inline]
    pub fn is_visible_from(&self, scope: Option<Class>) -> bool {
        self.class().admits(self.flags, self.prototype.unwrap_or(self).class(), scope)
    }

    /// Whether every scope finds this same method.
    #[inline(always)]
    pub(crate) fn is_plainly_public(&self) -> bool {
        self.flags.contains(Flags::PUBLIC) && !self.hides_private
    }

    /// Calls the method, whatever its visibility.
    #[inline]
    pub fn call(&'static self, this: &Object, arguments: &mut [Value]) -> Result<Value> {
        Callee::bound(self, this).call(Here, arguments)
    }
}

pub struct Property {
    pub decl: &'static PropertyDecl,
    pub name: Literal,
    pub flags: Flags,
    /// Static and virtual properties have none.
    pub slot: Option<usize>,
    pub get: Option<&'static Method>,
    pub set: Option<&'static Method>,
    /// The furthest property that this one redeclares.
    pub prototype: Option<&'static Property>,
    /// An ancestor has a private property of this name, which its own code still uses.
    pub(crate) hides_private: bool,
    owner: Owner,
    pub(crate) mangled_name: OnceCell<Literal>,
    /// A static property's value. A typed one is always a reference, which enforces the type.
    value: Slot,
}

impl Property {
    #[inline(always)]
    pub fn class(&self) -> Class {
        self.owner.get()
    }

    #[inline]
    pub fn is_visible_from(&self, scope: Option<Class>) -> bool {
        self.admits(self.flags, scope)
    }

    /// Whether `private(set)` and `protected(set)` let `scope` write.
    pub fn is_settable_from(&self, scope: Option<Class>) -> bool {
        self.admits(self.set_visibility(), scope)
    }

    pub(crate) fn set_visibility(&self) -> Flags {
        match self.flags & Flags::SET_VISIBILITY {
            Flags::PRIVATE_SET => Flags::PRIVATE,
            Flags::PROTECTED_SET => Flags::PROTECTED,
            _ => Flags::PUBLIC,
        }
    }

    #[inline]
    fn admits(&self, visibility: Flags, scope: Option<Class>) -> bool {
        self.class().admits(visibility, self.prototype.unwrap_or(self).class(), scope)
    }

    #[inline(always)]
    pub fn is_hooked(&self) -> bool {
        self.get.is_some() || self.set.is_some()
    }

    /// Drops what this property held, so that a reference no longer has to satisfy its type.
    pub(crate) fn release(&'static self, value: Value) {
        value.as_reference().inspect(|reference| reference.remove_source(self));
    }
}

/// `Foo::$bar`.
impl std::fmt::Display for Property {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}::${}", self.class().name, self.name)
    }
}

/// A class constant or an enum case.
pub struct Constant {
    pub decl: &'static ConstantDecl,
    owner: Owner,
    value: RequestCell<Value>,
    is_evaluating: Cell<bool>,
    is_warning: Cell<bool>,
}

impl Constant {
    pub fn class(&self) -> Class {
        self.owner.get()
    }
}
