//! What every enum has without declaring it.

use std::cell::Cell;

use crate::{
    Array, BuiltinClass, Class, ClassDecl, ClassKind, Flags, FunctionDecl, Key, Literal, Object, PropertyDecl,
    RequestCell, Result, Tag, TypeDecl, Value, flags, frame, literal, php_class, text, throw, ty, type_error,
};

pub struct UnitEnum;

#[php_class(interface)]
impl UnitEnum {
    fn cases() -> Array;
}

pub struct BackedEnum;

#[php_class(interface, implements = "UnitEnum")]
impl BackedEnum {
    #[php(returns = "static")]
    fn from(#[ty("string|int")] value: &Value) -> Object;
    #[php(returns = "?static")]
    fn try_from(#[ty("string|int")] value: &Value) -> Option<Object>;
}

/// Holds the methods that enums get. It is no class of its own.
struct Implied;

#[php_class]
impl Implied {
    fn cases(class: Class) -> Result<Array> {
        cases(class).collect()
    }

    #[php(name = "from", returns = "static")]
    fn require(class: Class, #[ty("string|int")] value: &Value) -> Result<Value> {
        let (value, case) = find_case(class, value)?;
        let shown = || value.as_str().map_or_else(|| text!("{}", value.int()), |string| text!("\"{string}\""));
        case.ok_or_else(|| throw!(ValueError, "{} is not a valid backing value for enum {}", shown(), class.name))
    }

    #[php(name = "tryFrom", returns = "?static")]
    fn find(class: Class, #[ty("string|int")] value: &Value) -> Result<Option<Value>> {
        Ok(find_case(class, value)?.1)
    }
}

fn cases(class: Class) -> impl Iterator<Item = Result<Value>> {
    let constants = (0..class.constants.len()).map(move |index| class.constants[index]);
    constants.filter(|constant| constant.decl.flags.contains(Flags::CASE)).map(|constant| constant.value())
}

/// `value` as the backing type, and the case that has it.
fn find_case(class: Class, value: &Value) -> Result<(Value, Option<Value>)> {
    let (ty, typing) = (class.decl.backing, frame::with_top(|frame| Some(frame.parent()?.typing())));
    let wanted = (ty.coerce(value, typing.unwrap_or(crate::Typing::Weak), class.into())?)
        .ok_or_else(|| type_error!(1, "must be of type {ty}, {} given", value.given_name()))?;
    class.check_backing()?;
    let index = class.backing.indexes.peek(|indexes| indexes.value(Key::exact(&wanted))).flatten();
    Ok((wanted, index.map(|index| class.constants[index.int() as usize].value()).transpose()?))
}

/// A backed enum's values.
#[derive(Default)]
pub(crate) struct Backing {
    /// Where each value's case is among the constants.
    indexes: RequestCell<Array>,
    /// One case's value may be made from another case.
    is_building: Cell<bool>,
}

impl Class {
    /// Checks that the cases' values are distinct and have the enum's type.
    pub(crate) fn check_backing(self) -> Result<()> {
        let backing = &self.data().backing;
        if !self.decl.backing.is_declared()
            || backing.indexes.peek(|_| ()).is_some()
            || backing.is_building.replace(true)
        {
            return Ok(());
        }
        let indexes = self.index_cases();
        backing.is_building.set(false);
        indexes.map(|indexes| backing.indexes.set(indexes))
    }

    fn index_cases(self) -> Result<Array> {
        let (ty, mut indexes) = (self.decl.backing, Array::new());
        for (index, case) in self.constants.values().enumerate().filter(|(_, it)| it.decl.flags.contains(Flags::CASE)) {
            let value = case.decl.value.evaluate(Some(self))?;
            if !ty.mask.has(value.tag()) {
                return Err(throw!(
                    TypeError,
                    "Enum case type {} does not match enum backing type {ty}",
                    value.type_name()
                ));
            } else if let Some(earlier) = indexes.value(Key::exact(&value)) {
                let earlier = self.constants[earlier.int() as usize].decl.name;
                return Err(throw!(
                    Error,
                    "Duplicate value in enum {} for cases {earlier} and {}",
                    self.name,
                    case.decl.name
                ));
            }
            indexes.insert(Key::exact(&value), index);
        }
        Ok(indexes)
    }
}

const fn property(name: Literal, ty: TypeDecl) -> PropertyDecl {
    PropertyDecl { name, ty, flags: flags!(PUBLIC READONLY PROTECTED_SET), ..PropertyDecl::DEFAULT }
}

pub(crate) fn implied_members(decl: &ClassDecl) -> (&'static [PropertyDecl], &'static [&'static FunctionDecl]) {
    static INT: [PropertyDecl; 2] = [property(literal!("name"), ty!(STRING)), property(literal!("value"), ty!(INT))];
    static STRING: [PropertyDecl; 2] =
        [property(literal!("name"), ty!(STRING)), property(literal!("value"), ty!(STRING))];
    match decl.kind {
        ClassKind::Enum if !decl.backing.is_declared() => (&INT[..1], &Implied::DECL.methods[..1]),
        ClassKind::Enum => (if decl.backing.mask.has(Tag::Int) { &INT } else { &STRING }, Implied::DECL.methods),
        ClassKind::Class | ClassKind::Interface | ClassKind::Trait => (&[], &[]),
    }
}

pub(crate) fn new_case(class: Class, name: Literal, value: Value) -> Object {
    Object::allocate(class, &[name.into(), value][..class.slots.len()])
}
