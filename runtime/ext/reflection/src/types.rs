//! `ReflectionType` and its three kinds.

use php2rs::{Array, Object, Result, Str, TypeDecl, TypeMask, php_class, text};

use crate::reflector::{Held, Subject};

php2rs::export! {
    classes: [ReflectionType, ReflectionNamedType, ReflectionUnionType, ReflectionIntersectionType],
}

#[derive(Clone)]
enum Type {
    Declared(TypeDecl),
    /// One alternative of a union or one part of an intersection.
    Part {
        name: Str,
        is_builtin: bool,
    },
}

impl Subject for Type {}

/// Reflection keeps `iterable` whole unless it is in a union.
fn is_iterable(ty: TypeDecl) -> bool {
    ty.classes.is_empty() && ty.mask - TypeMask::NULL == TypeMask::ITERABLE
}

pub(crate) fn reflect(ty: TypeDecl) -> Result<Option<Object>> {
    if !ty.is_declared() {
        return Ok(None);
    }
    let rest = ty.mask - TypeMask::NULL;
    let wrap = match ty.classes {
        [] if rest.bits().count_ones() <= 1 || rest == TypeMask::BOOL || ty.mask == TypeMask::MIXED => {
            Type::wrap::<ReflectionNamedType>
        }
        [[_]] if rest.is_empty() => Type::wrap::<ReflectionNamedType>,
        [_] if ty.mask.is_empty() => Type::wrap::<ReflectionIntersectionType>,
        _ => Type::wrap::<ReflectionUnionType>,
    };
    wrap(Type::Declared(ty)).map(Some)
}

fn part(name: Str, is_builtin: bool) -> Result<Object> {
    Type::Part { name, is_builtin }.wrap::<ReflectionNamedType>()
}

fn declared(this: &Object) -> Result<TypeDecl> {
    Type::of(this).map(|ty| if let Type::Declared(ty) = ty { ty } else { TypeDecl::NONE })
}

struct ReflectionType;

#[php_class(abstract, implements = "Stringable", native = Held::<Type>, not_serializable)]
impl ReflectionType {
    #[php(private)]
    fn __clone(_this: &Object) {}

    #[php(tentative)]
    fn allows_null(this: &Object) -> Result<bool> {
        Ok(match Type::of(this)? {
            Type::Declared(ty) => ty.mask.contains(TypeMask::NULL),
            Type::Part { name, is_builtin } => is_builtin && name == *"null",
        })
    }

    fn __to_string(this: &Object) -> Result<Str> {
        Ok(match Type::of(this)? {
            Type::Declared(ty) if is_iterable(ty) => {
                if ty.mask.contains(TypeMask::NULL) { "?iterable" } else { "iterable" }.into()
            }
            Type::Declared(ty) => text!("{ty}"),
            Type::Part { name, .. } => name,
        })
    }
}

struct ReflectionNamedType;

#[php_class(extends = "ReflectionType", tentative)]
impl ReflectionNamedType {
    fn get_name(this: &Object) -> Result<Str> {
        if let Type::Declared(TypeDecl { classes: [[class]], .. }) = Type::of(this)? {
            return Ok(class.name.to_str());
        }
        ReflectionType::__to_string(this).map(|name| name.slice(usize::from(name.starts_with(b"?"))..))
    }

    fn is_builtin(this: &Object) -> Result<bool> {
        Ok(match Type::of(this)? {
            Type::Declared(ty) => ty.classes.is_empty() && !ty.mask.contains(TypeMask::STATIC),
            Type::Part { is_builtin, .. } => is_builtin,
        })
    }
}

struct ReflectionUnionType;

#[php_class(extends = "ReflectionType")]
impl ReflectionUnionType {
    fn get_types(this: &Object) -> Result<Array> {
        let ty = declared(this)?;
        let classes = ty.classes.chunks(1).map(|classes| reflect(TypeDecl { mask: TypeMask::empty(), classes }));
        let others = TypeDecl { classes: &[], ..ty }.alternatives().into_iter();
        let others = others.map(|name| part(name.as_str().into(), name != "static" && name != "Traversable").map(Some));
        classes.chain(others).collect()
    }
}

struct ReflectionIntersectionType;

#[php_class(extends = "ReflectionType")]
impl ReflectionIntersectionType {
    fn get_types(this: &Object) -> Result<Array> {
        declared(this)?.classes.iter().copied().flatten().map(|class| part(class.name.to_str(), false)).collect()
    }
}
