//! What is proved about a value.

use php2rs_ir::{BinaryOp, ClassId, Literal};

use crate::Range;

bitflags::bitflags! {
    /// The bits are those of the runtime's tags.
    #[derive(Clone, Copy, Debug, PartialEq, Eq)]
    pub struct Kinds: u16 {
        const UNDEFINED = 1;
        const NULL = 2;
        const FALSE = 4;
        const TRUE = 8;
        const INT = 16;
        const FLOAT = 32;
        const STRING = 64;
        const ARRAY = 128;
        const OBJECT = 256;
        const RESOURCE = 512;

        const BOOL = 4 | 8;
        const NUMBER = 16 | 32;
        const COUNTED = 64 | 128 | 256 | 512;
        const ANY = 1022;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ty {
    pub kinds: Kinds,
    /// Holds if the value is an integer.
    pub range: Range,
    /// If the value is an object, it is an instance of this class or interface.
    pub class: Option<ClassId>,
}

impl From<Kinds> for Ty {
    fn from(kinds: Kinds) -> Self {
        Self { kinds, ..Self::ANY }
    }
}

impl From<Range> for Ty {
    fn from(range: Range) -> Self {
        Self { kinds: Kinds::INT, range, class: None }
    }
}

impl From<&Literal> for Ty {
    fn from(literal: &Literal) -> Self {
        match *literal {
            Literal::Null => Kinds::NULL.into(),
            Literal::Bool(_) => Kinds::BOOL.into(),
            Literal::Int(int) => Range::new(int, int).into(),
            Literal::Float(_) => Kinds::FLOAT.into(),
            Literal::String(_) => Kinds::STRING.into(),
        }
    }
}

impl Ty {
    pub const ANY: Self = Self { kinds: Kinds::ANY, range: Range::ALL, class: None };
    /// No value ever arrives.
    pub const NEVER: Self = Self { kinds: Kinds::empty(), ..Self::ANY };

    pub(crate) fn object(class: Option<ClassId>) -> Self {
        Self { class, ..Kinds::OBJECT.into() }
    }

    /// Whether there is a value, and it is always one of `kinds`.
    pub fn is(self, kinds: Kinds) -> bool {
        !self.kinds.is_empty() && kinds.contains(self.kinds)
    }

    pub fn may_be(self, kinds: Kinds) -> bool {
        self.kinds.intersects(kinds)
    }

    pub(crate) fn only(self, kinds: Kinds) -> Self {
        Self::NEVER.join(Self { kinds: self.kinds & kinds, ..self })
    }

    /// What reading a variable of this type gives.
    pub fn defined(self) -> Self {
        if self.may_be(Kinds::UNDEFINED) { self.only(Kinds::ANY).join(Kinds::NULL.into()) } else { self }
    }

    pub(crate) fn join(self, other: Self) -> Self {
        let having = |kind: Kinds| [self, other].into_iter().filter(move |ty| ty.may_be(kind));
        Self {
            kinds: self.kinds | other.kinds,
            range: having(Kinds::INT).map(|ty| ty.range).reduce(Range::join).unwrap_or(Range::ALL),
            class: having(Kinds::OBJECT)
                .map(|ty| ty.class)
                .reduce(|left, right| left.filter(|_| left == right))
                .flatten(),
        }
    }

    /// A join that cannot be repeated for long.
    pub(crate) fn widen(self, other: Self) -> Self {
        let joined = self.join(other);
        if self.may_be(Kinds::INT) { Self { range: self.range.widen(joined.range), ..joined } } else { joined }
    }

    /// The integers that this may be as an operand.
    fn as_ints(self) -> Range {
        if (Kinds::INT | Kinds::ARRAY | Kinds::OBJECT).contains(self.kinds) { self.range } else { Range::ALL }
    }

    /// The result of a binary operator. `overloads` says that an object may have operators of its own.
    pub fn apply(self, op: BinaryOp, other: Self, overloads: bool) -> Self {
        let both = |kinds: Kinds| self.may_be(kinds) && other.may_be(kinds);
        let is_float = self.is(Kinds::FLOAT) || other.is(Kinds::FLOAT);
        let ints = self.as_ints().apply(op, other.as_ints());
        let result: Self = match op {
            _ if self.kinds.is_empty() || other.kinds.is_empty() => return Self::NEVER,
            BinaryOp::Concat => return Kinds::STRING.into(),
            BinaryOp::Add | BinaryOp::Subtract | BinaryOp::Multiply | BinaryOp::Divide | BinaryOp::Power => {
                match ints {
                    _ if is_float => Kinds::FLOAT.into(),
                    Some(range) if self.is(Kinds::INT) && other.is(Kinds::INT) => range.into(),
                    Some(range) => Self { range, ..Kinds::NUMBER.into() },
                    None => Kinds::NUMBER.into(),
                }
            }
            _ => ints.unwrap_or(Range::ALL).into(),
        };
        let other_kinds = [
            (Kinds::ARRAY, op == BinaryOp::Add && both(Kinds::ARRAY)),
            (Kinds::STRING, matches!(op, BinaryOp::BitAnd | BinaryOp::BitOr | BinaryOp::BitXor) && both(Kinds::STRING)),
            (Kinds::OBJECT, overloads && (self.kinds | other.kinds).contains(Kinds::OBJECT)),
        ];
        other_kinds
            .into_iter()
            .filter(|(_, is_possible)| *is_possible)
            .fold(result, |result, (kinds, _)| result.join(kinds.into()))
    }
}
