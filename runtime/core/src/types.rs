//! Declared types: testing values against them, coercing, and spelling them.

use std::fmt;

use crate::convert::{self, Numeric};
use crate::{Callable, Class, ClassSite, Result, Tag, Value, View, classes};

bitflags::bitflags! {
    /// The builtin parts of a type. A [`Tag`]'s bit is `1 << tag`.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct TypeMask: u32 {
        const NULL = 1 << Tag::Null as u32;
        const FALSE = 1 << Tag::False as u32;
        const TRUE = 1 << Tag::True as u32;
        const INT = 1 << Tag::Int as u32;
        const FLOAT = 1 << Tag::Float as u32;
        const STRING = 1 << Tag::Str as u32;
        const ARRAY = 1 << Tag::Array as u32;
        const OBJECT = 1 << Tag::Object as u32;
        const RESOURCE = 1 << Tag::Resource as u32;
        const CALLABLE = 1 << 12;
        const ITERABLE = 1 << 13;
        const VOID = 1 << 14;
        const NEVER = 1 << 15;
        const STATIC = 1 << 16;
        /// No type was written.
        const UNDECLARED = 1 << 17;

        const BOOL = Self::FALSE.bits() | Self::TRUE.bits();
        const MIXED = (Self::RESOURCE.bits() << 1) - Self::NULL.bits();
    }
}

/// `mask!(INT NULL)`, usable in a static.
#[macro_export]
macro_rules! mask {
    ($($part:ident)*) => {
        $crate::TypeMask::from_bits_retain(0 $(| $crate::TypeMask::$part.bits())*)
    };
}

/// `ty!(INT NULL)` or `ty!(NULL; [A] [B C])`, which is `A|(B&C)|null` for three [`ClassSite`]s.
#[macro_export]
macro_rules! ty {
    ($($part:ident)* $(; $([$($class:ident)+])+)?) => {
        $crate::TypeDecl { mask: $crate::mask!($($part)*), classes: &[$($(&[$(&$class),+]),+)?] }
    };
}

impl TypeMask {
    #[inline(always)]
    pub const fn has(self, tag: Tag) -> bool {
        self.bits() >> tag as u32 & 1 == 1
    }
}

#[derive(Clone, Copy)]
pub struct TypeDecl {
    pub mask: TypeMask,
    /// Alternatives, each of which is one class or an intersection.
    pub classes: &'static [&'static [&'static ClassSite]],
}

/// Whether scalars convert to fit a declared type.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Typing {
    Weak,
    Strict,
}

/// What `self` and `static` mean in a type.
#[derive(Clone, Copy, Default)]
pub struct TypeScope {
    pub scope: Option<Class>,
    pub called: Option<Class>,
}

impl From<Class> for TypeScope {
    fn from(class: Class) -> Self {
        Self { scope: Some(class), called: Some(class) }
    }
}

impl TypeDecl {
    pub const NONE: Self = ty!(MIXED UNDECLARED);

    #[inline(always)]
    pub const fn is_declared(&self) -> bool {
        !self.mask.contains(TypeMask::UNDECLARED)
    }

    pub const fn with(self, mask: TypeMask) -> Self {
        Self { mask: self.mask.union(mask), classes: self.classes }
    }

    /// Whether `value` has this type as it stands.
    #[inline]
    pub fn accepts(&self, value: &Value, scope: TypeScope) -> Result<bool> {
        Ok(self.mask.has(value.tag()) || self.accepts_by_class(value, scope) || self.accepts_callable(value)?)
    }

    /// Whether `value` is an object that the type's one class is known to cover. It makes no call.
    #[inline(always)]
    pub(crate) fn has_admitted(&self, value: &Value) -> bool {
        match (value.as_object(), self.classes) {
            (Some(object), [[site]]) => object.class().is_known_as(*site, None),
            _ => false,
        }
    }

    #[inline]
    pub(crate) fn accepts_by_class(&self, value: &Value, scope: TypeScope) -> bool {
        let Some(class) = value.as_object().map(|object| object.class()) else {
            return self.mask.contains(TypeMask::ITERABLE) && value.tag() == Tag::Array;
        };
        self.admits(class, scope)
    }

    /// Whether one of the classes in the type covers the objects of `class`.
    #[inline]
    pub(crate) fn admits(&self, class: Class, scope: TypeScope) -> bool {
        let is_a = |site: &&'static ClassSite| {
            let may_be_keyword = site.name.len() <= "parent".len();
            class.answers_to(site)
                || may_be_keyword && site.loaded_in(scope.scope).is_some_and(|target| class.is_a(target))
        };
        self.classes.iter().any(|parts| parts.iter().all(is_a))
            || self.mask.contains(TypeMask::STATIC) && scope.called.is_some_and(|called| class.is_a(called))
            || self.mask.contains(TypeMask::ITERABLE) && class.is::<classes::Traversable>()
            || self.mask.contains(TypeMask::CALLABLE) && class == <classes::Closure as crate::BuiltinClass>::class()
    }

    fn accepts_callable(&self, value: &Value) -> Result<bool> {
        Ok(self.mask.contains(TypeMask::CALLABLE) && Callable::resolve(value)?.is_ok())
    }

    /// `value` as this type, converted if `typing` allows, or `None` if it does not fit.
    pub fn coerce(&self, value: &Value, typing: Typing, scope: TypeScope) -> Result<Option<Value>> {
        if self.accepts(value, scope)? {
            return Ok(Some(value.clone()));
        }
        match value.view() {
            View::Int(int) if self.mask.has(Tag::Float) => Ok(Some((int as f64).into())),
            _ if typing == Typing::Strict => Ok(None),
            View::Bool(_) | View::Int(_) | View::Float(_) | View::Str(_) => self.convert_scalar(value),
            View::Object(object) if self.mask.has(Tag::Str) && object.class().magic.to_string.is_some() => {
                Ok(Some(value.to_str()?.into()))
            }
            _ => Ok(None),
        }
    }

    /// Tries `int`, `float`, `string` and `bool`, in that order.
    pub(crate) fn convert_scalar(&self, value: &Value) -> Result<Option<Value>> {
        let number = match value.view() {
            View::Str(string) => match convert::parse_numeric(string) {
                Numeric::Whole(number) => Some(number),
                Numeric::Leading(_) | Numeric::None => None,
            },
            _ => Some(value.as_num().unwrap_or_else(|| i64::from(value.bool()).into())),
        };
        match number {
            Some(number) if self.mask.has(Tag::Int) && number.is_int() => return Ok(Some(number.into())),
            Some(number) if self.mask.has(Tag::Float) => return Ok(Some(number.to_float().into())),
            Some(number) if self.mask.has(Tag::Int) && convert::fits_int(number.to_float()) => {
                return Ok(Some(convert::operand_to_int(value, number)?.into()));
            }
            _ => {}
        }
        if self.mask.has(Tag::Str) {
            return Ok(Some(value.to_str()?.into()));
        }
        Ok(if self.mask.contains(TypeMask::BOOL) { Some(value.to_bool()?.into()) } else { None })
    }

    /// The type for a message, with the classes that `self`, `parent` and `static` mean.
    pub fn spell(&self, TypeScope { scope, called }: TypeScope) -> crate::Str {
        let (written, mut spelled) = (crate::text!("{self}"), crate::StrBuf::new());
        for part in written.split_inclusive(|byte| b"?|&()".contains(byte)) {
            let (word, rest) =
                part.split_at(part.len() - usize::from(part.last().is_some_and(|last| b"?|&()".contains(last))));
            let class = match &*word.to_ascii_lowercase() {
                b"self" => scope,
                b"parent" => scope.and_then(|scope| scope.parent),
                b"static" => called,
                _ => None,
            };
            match class {
                Some(class) => write!(spelled, "{}", class.name),
                None => spelled.push(word),
            }
            spelled.push(rest);
        }
        spelled.finish()
    }

    /// The alternatives as PHP spells and orders them.
    pub fn alternatives(&self) -> Vec<String> {
        if self.mask.contains(TypeMask::MIXED) {
            return vec!["mixed".into()];
        }
        let is_alone = self.classes.len() == 1 && self.mask.is_empty();
        let mut parts: Vec<String> = Vec::new();
        for classes in self.classes {
            let names = classes.iter().map(|site| site.name.to_string()).collect::<Vec<_>>().join("&");
            parts.push(if classes.len() > 1 && !is_alone { format!("({names})") } else { names });
        }
        let mut rest = self.mask;
        if rest.contains(TypeMask::ITERABLE) {
            parts.push("Traversable".into());
            rest |= TypeMask::ARRAY;
        }
        for (mask, name) in [
            (TypeMask::STATIC, "static"),
            (TypeMask::CALLABLE, "callable"),
            (TypeMask::OBJECT, "object"),
            (TypeMask::ARRAY, "array"),
            (TypeMask::STRING, "string"),
            (TypeMask::INT, "int"),
            (TypeMask::FLOAT, "float"),
            (TypeMask::BOOL, "bool"),
            (TypeMask::FALSE, "false"),
            (TypeMask::TRUE, "true"),
            (TypeMask::VOID, "void"),
            (TypeMask::NEVER, "never"),
            (TypeMask::NULL, "null"),
        ] {
            if rest.contains(mask) {
                parts.push(name.into());
                rest -= mask;
            }
        }
        parts
    }
}

impl fmt::Display for TypeDecl {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let text = match &self.alternatives()[..] {
            [only, null] if null == "null" && !only.contains('&') => format!("?{only}"),
            parts => parts.join("|"),
        };
        // One character at a time, so that escaped bytes are restored.
        text.chars().try_for_each(|c| fmt::Write::write_char(out, c))
    }
}
