//! How a Rust function's signature becomes a PHP one. `#[php_function]` and `#[php_class]` expand to these traits.

use std::marker::PhantomData;
use std::ops::Deref;

use crate::{
    Arg, Array, At, BuiltinClass, Callable, Callee, Flags, Frame, FunctionDecl, Here, Literal, Native, Num, Object,
    Ref, Resource, Result, Str, StrBuf, Tag, TypeDecl, TypeMask, Value, at, extension, flags, frame, functions, ty,
    type_error,
};

/// A `#[php_function]`, which generated code calls directly.
pub trait Builtin {
    const DECL: &'static FunctionDecl;
    const NAME: &'static str;
    /// It cannot warn, throw or call, and so needs no frame.
    const QUIET: bool;
    const HAS_PARAMETERS: bool;
    const HAS_SHORTCUT: bool = false;
    /// Its name, if a direct call may be only a few instructions, and so does not test `disable_functions`.
    const INLINED: Option<&'static str> =
        if Self::HAS_SHORTCUT || Self::QUIET && Self::HAS_PARAMETERS { Some(Self::NAME) } else { None };

    /// Whether the arguments need no binding or conversion.
    fn accepts(arguments: &[Value]) -> bool;

    fn invoke(arguments: &[Value]) -> Result<Value>;

    /// The result for the common arguments that need no frame.
    #[inline(always)]
    fn shortcut(_arguments: &[Value]) -> Option<Value> {
        None
    }

    #[inline(always)]
    fn call<const N: usize>(at: impl At, arguments: [Arg<'_>; N]) -> Result<Value> {
        if let Some(result) = Self::shortcut(Arg::as_values(&arguments)) {
            return Ok(result);
        }
        // The copies keep the caller's operands in registers on the path that needs no frame.
        match Self::accepts(Arg::as_values(&arguments)) && (Self::INLINED.is_some() || !extension::has_disabled()) {
            true if Self::QUIET => Self::invoke(Arg::as_values(&arguments)),
            true => at!(at, {
                let framed = { arguments };
                frame!(Frame::new(Self::DECL, (), &framed[..]).as_passed());
                Self::invoke(Arg::as_values(&arguments))
            }),
            false => at!(at, bind(Self::DECL, &{ arguments })),
        }
    }
}

#[cold]
#[inline(never)]
fn bind(decl: &'static FunctionDecl, arguments: &[Arg<'_>]) -> Result<Value> {
    if extension::is_disabled(&decl.name) {
        return Err(functions::undefined(&decl.name));
    }
    Callee::function(decl).call(Here, &mut Arg::as_values(arguments).to_vec())
}

/// Whether a parameter with these `flags`, which takes the types in `mask` unchecked, takes `value` as it is.
#[inline(always)]
pub fn fits(mask: TypeMask, flags: Flags, value: &Value) -> bool {
    match value.as_reference() {
        Some(reference) => flags.contains(Flags::BY_REFERENCE) && mask.has(reference.slot().tag()),
        None => !flags.contains(Flags::BY_REFERENCE) && (flags.contains(Flags::UNCHECKED) || mask.has(value.tag())),
    }
}

/// The Rust type of a builtin's parameter.
pub trait Param<'a>: Sized {
    const TYPE: TypeDecl;
    /// The types that `extract` takes with no conversion.
    const UNCHECKED: TypeMask = Self::TYPE.mask;
    const FLAGS: Flags = Flags::empty();
    const FALLIBLE: bool = false;

    /// Takes argument `index`, which has been bound.
    fn extract(value: &'a Value, index: usize) -> Result<Self>;
}

#[cold]
fn unbound() -> ! {
    panic!("a builtin's argument was not bound to its type")
}

macro_rules! params {
    ($($ty:ty: $($part:ident)* => |$value:ident| $extract:expr;)*) => {$(
        impl<'a> Param<'a> for $ty {
            const TYPE: TypeDecl = ty!($($part)*);

            #[inline(always)]
            fn extract($value: &'a Value, _: usize) -> Result<Self> {
                Ok($extract)
            }
        }
    )*};
}

params! {
    bool: BOOL => |value| value.bool();
    i64: INT => |value| value.int();
    Num: INT FLOAT => |value| value.num();
    &'a Str: STRING => |value| value.as_str().unwrap_or_else(|| unbound());
    &'a Array: ARRAY => |value| value.as_array().unwrap_or_else(|| unbound());
    &'a Object: OBJECT => |value| value.as_object().unwrap_or_else(|| unbound());
    &'a Value: MIXED => |value| value;
}

impl Param<'_> for f64 {
    const TYPE: TypeDecl = ty!(FLOAT);
    const UNCHECKED: TypeMask = crate::mask!(INT FLOAT);

    #[inline(always)]
    fn extract(value: &Value, _: usize) -> Result<Self> {
        Ok(value.num().to_float())
    }
}

impl<'a> Param<'a> for &'a Ref {
    const TYPE: TypeDecl = TypeDecl::NONE;
    const FLAGS: Flags = flags!(BY_REFERENCE);

    #[inline(always)]
    fn extract(value: &'a Value, _: usize) -> Result<Self> {
        Ok(value.as_reference().unwrap_or_else(|| unbound()))
    }
}

impl<'a> Param<'a> for &'a Resource {
    const TYPE: TypeDecl = TypeDecl::NONE;
    const FALLIBLE: bool = true;

    #[inline]
    fn extract(value: &'a Value, index: usize) -> Result<Self> {
        value
            .as_resource()
            .ok_or_else(|| type_error!(index + 1, "must be of type resource, {} given", value.given_name()))
    }
}

impl Param<'_> for Callable {
    const TYPE: TypeDecl = ty!(CALLABLE);
    const UNCHECKED: TypeMask = TypeMask::MIXED;
    const FALLIBLE: bool = true;

    fn extract(value: &Value, index: usize) -> Result<Self> {
        Self::resolve(value)?.map_err(|reason| {
            let is_nullable = frame::with_top(|frame| frame.decl().parameter_for(index))
                .is_some_and(|parameter| parameter.ty.is_declared() && parameter.ty.mask.has(Tag::Null));
            type_error!(index + 1, "must be a valid callback{}, {reason}", if is_nullable { " or null" } else { "" })
        })
    }
}

/// A nullable parameter.
impl<'a, T: Param<'a>> Param<'a> for Option<T> {
    const TYPE: TypeDecl = T::TYPE.with(TypeMask::NULL);
    const UNCHECKED: TypeMask = T::UNCHECKED.union(TypeMask::NULL);
    const FLAGS: Flags = T::FLAGS;
    const FALLIBLE: bool = T::FALLIBLE;

    #[inline(always)]
    fn extract(value: &'a Value, index: usize) -> Result<Self> {
        if value.is_null() { Ok(None) } else { T::extract(value, index).map(Some) }
    }
}

/// An optional parameter that has no default value.
pub struct Given<T>(pub Option<T>);

impl<'a, T: Param<'a>> Param<'a> for Given<T> {
    const TYPE: TypeDecl = T::TYPE;
    const UNCHECKED: TypeMask = T::UNCHECKED;
    const FLAGS: Flags = T::FLAGS;
    const FALLIBLE: bool = T::FALLIBLE;

    #[inline(always)]
    fn extract(value: &'a Value, index: usize) -> Result<Self> {
        (!value.is_undef()).then(|| T::extract(value, index)).transpose().map(Self)
    }
}

/// An object of the builtin class or interface `C`.
pub struct Instance<'a, C>(&'a Object, PhantomData<C>);

impl<'a, C: Native> Instance<'a, C> {
    pub fn state(&self) -> &'a C {
        self.0.native().unwrap_or_else(|| unbound())
    }
}

impl<C> Deref for Instance<'_, C> {
    type Target = Object;

    fn deref(&self) -> &Object {
        self.0
    }
}

impl<'a, C: BuiltinClass> Param<'a> for Instance<'a, C> {
    const TYPE: TypeDecl = C::TYPE;

    #[inline(always)]
    fn extract(value: &'a Value, index: usize) -> Result<Self> {
        <&Object>::extract(value, index).map(|object| Self(object, PhantomData))
    }
}

/// A variadic parameter.
pub type Rest<'a> = &'a [Value];

/// A variadic parameter that takes named arguments too, which are its string keys.
pub type NamedRest<'a> = &'a Array;

/// The Rust type of a builtin's result.
pub trait Return {
    const TYPE: TypeDecl;
    const FALLIBLE: bool = false;

    fn into_php(self) -> Result<Value>;
}

macro_rules! returns {
    ($($ty:ty: $($part:ident)*;)*) => {$(
        impl Return for $ty {
            const TYPE: TypeDecl = ty!($($part)*);

            #[inline(always)]
            fn into_php(self) -> Result<Value> {
                Ok(self.into())
            }
        }
    )*};
}

returns! {
    (): VOID;
    bool: BOOL;
    i64: INT;
    usize: INT;
    f64: FLOAT;
    Num: INT FLOAT;
    Str: STRING;
    StrBuf: STRING;
    Literal: STRING;
    &str: STRING;
    Array: ARRAY;
    Object: OBJECT;
    Resource: MIXED UNDECLARED;
    Value: MIXED;
}

impl<T: Return> Return for Result<T> {
    const TYPE: TypeDecl = T::TYPE;
    const FALLIBLE: bool = true;

    #[inline(always)]
    fn into_php(self) -> Result<Value> {
        self?.into_php()
    }
}

impl<T: Return> Return for Option<T> {
    const TYPE: TypeDecl = T::TYPE.with(TypeMask::NULL);

    #[inline(always)]
    fn into_php(self) -> Result<Value> {
        self.map_or(Ok(Value::NULL), T::into_php)
    }
}

/// `T|false`.
pub struct OrFalse<T>(pub Option<T>);

impl<T: Return> Return for OrFalse<T> {
    const TYPE: TypeDecl = T::TYPE.with(TypeMask::FALSE);

    #[inline(always)]
    fn into_php(self) -> Result<Value> {
        self.0.map_or(Ok(Value::FALSE), T::into_php)
    }
}

/// `never`.
pub enum Never {}

impl Return for Never {
    const TYPE: TypeDecl = ty!(NEVER);

    fn into_php(self) -> Result<Value> {
        match self {}
    }
}
