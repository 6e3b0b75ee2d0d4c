//! Operators. The grammar's precedence is not PHP's, so each run of operators is flattened and climbed again.

use std::iter::Peekable;

use tree_sitter::Node;

use super::{Builder, Result, children, first, last};
use crate::ast::{ArraySyntax, BinaryOp, Expr, ExprKind, Notice, UnaryOp};
use crate::token::TokenKind::{self, *};
use crate::{Error, Location};

/// PHP's levels, from the loosest.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Level {
    Lowest,
    Or,
    Xor,
    And,
    Print,
    Assign,
    Ternary,
    Coalesce,
    BooleanOr,
    BooleanAnd,
    BitOr,
    BitXor,
    BitAnd,
    Equality,
    Comparison,
    Pipe,
    Concat,
    Shift,
    Additive,
    Multiplicative,
    Not,
    InstanceOf,
    Unary,
    Power,
    Clone,
}

#[derive(Clone, Copy)]
enum Piece<'t> {
    Operand(Node<'t>),
    /// A prefix or infix operator's token.
    Operator(usize),
    /// `? then :`, at this token.
    Question(usize, Option<Node<'t>>),
    /// `fn () =>`, whose body follows.
    ArrowFunction(Node<'t>),
}

type Pieces<'t> = Peekable<std::vec::IntoIter<Piece<'t>>>;

impl Piece<'_> {
    fn token(self) -> usize {
        match self {
            Self::Operand(node) | Self::ArrowFunction(node) => first(node),
            Self::Operator(index) | Self::Question(index, _) => index,
        }
    }
}

impl Builder<'_> {
    pub(super) fn expr(&mut self, node: Node) -> Result<Expr> {
        let mut pieces = self.flatten(node)?.into_iter().peekable();
        self.whole(&mut pieces)
    }

    /// An expression whose value is unused, which alone may start with `(void)`.
    pub(super) fn effect(&mut self, node: Node) -> Result<Expr> {
        let mut pieces = self.flatten(node)?.into_iter().peekable();
        if pieces.next_if(|piece| self.tokens.kind(piece.token()) == VoidCast).is_none() {
            return self.whole(&mut pieces);
        }
        self.unary(first(node), UnaryOp::VoidCast, |this| this.whole(&mut pieces))
    }

    fn whole(&mut self, pieces: &mut Pieces) -> Result<Expr> {
        let expr = self.climb(pieces, Level::Lowest)?;
        pieces.next().map_or(Ok(expr), |piece| Err(self.tokens.unexpected(piece.token())))
    }

    /// Lists the operands and operators in source order, without recursion.
    fn flatten<'t>(&self, root: Node<'t>) -> Result<Vec<Piece<'t>>> {
        let mut pieces = Vec::new();
        let mut pending = vec![Piece::Operand(root)];
        while let Some(piece) = pending.pop() {
            let Piece::Operand(node) = piece else {
                pieces.push(piece);
                continue;
            };
            let start = pending.len();
            match node.kind() {
                "conditional_expression" => {
                    let condition = self.field(node, "condition")?;
                    let question = Piece::Question(last(condition) + 1, node.child_by_field_name("body"));
                    pending.extend([
                        Piece::Operand(condition),
                        question,
                        Piece::Operand(self.field(node, "alternative")?),
                    ]);
                }
                "arrow_function" => {
                    pending.extend([Piece::ArrowFunction(node), Piece::Operand(self.field(node, "body")?)])
                }
                "yield_expression" if node.named_child_count() == 0 => pieces.push(piece),
                "clone_expression" if self.is_clone_call(node) => pieces.push(piece),
                "binary_expression"
                | "assignment_expression"
                | "unary_op_expression"
                | "error_suppression_expression"
                | "clone_expression"
                | "print_intrinsic"
                | "throw_expression"
                | "yield_expression"
                | "array_element_initializer"
                | "include_expression"
                | "include_once_expression"
                | "require_expression"
                | "require_once_expression" => {
                    let piece = |child: Node<'t>| {
                        if child.is_named() { Piece::Operand(child) } else { Piece::Operator(first(child)) }
                    };
                    pending.extend(node.children(&mut node.walk()).map(piece));
                }
                _ => pieces.push(piece),
            }
            pending[start..].reverse();
        }
        Ok(pieces)
    }

    /// `clone($a)` is the operator. Any other argument list calls the function.
    fn is_clone_call(&self, node: Node) -> bool {
        node.child_by_field_name("arguments").is_some_and(|list| match children(list)[..] {
            [only] => {
                only.child_by_field_name("name").is_some()
                    || self.tokens.kind(first(only)) == Ellipsis
                    || last(only) + 1 != last(list)
            }
            _ => true,
        })
    }

    /// Takes an operand and every following operator that binds tighter than `floor`.
    fn climb(&mut self, pieces: &mut Pieces, floor: Level) -> Result<Expr> {
        let start = pieces.peek().map_or(0, |piece| piece.token());
        self.nested(start, |this| {
            let mut left = this.prefixed(pieces)?;
            let mut chain_level = None;
            while let Some((piece, (level, op))) = pieces.peek().and_then(|&piece| Some((piece, this.infix(piece)?)))
                && level > floor
            {
                pieces.next();
                let continues = chain_level == Some(level);
                this.require(piece.token(), !(continues && matches!(level, Level::Equality | Level::Comparison)))?;
                chain_level = op.map(|_| level);
                left = match op {
                    // `**` groups from the right.
                    Some(BinaryOp::Power) => chain(left, BinaryOp::Power, this.climb(pieces, Level::Unary)?, false),
                    Some(op) => chain(left, op, this.climb(pieces, level)?, continues),
                    None => this.special_infix(left, piece, pieces)?,
                };
            }
            Ok(left)
        })
    }

    fn infix(&self, piece: Piece) -> Option<(Level, Option<BinaryOp>)> {
        match piece {
            Piece::Question(_, then) => Some((Level::Ternary, then.is_none().then_some(BinaryOp::Elvis))),
            Piece::Operator(index) if self.tokens.kind(index) == Instanceof => Some((Level::InstanceOf, None)),
            Piece::Operator(index) => binary(self.tokens.kind(index)).map(|(level, op)| (level, Some(op))),
            Piece::Operand(_) | Piece::ArrowFunction(_) => None,
        }
    }

    /// `? :` and `instanceof`.
    fn special_infix(&mut self, left: Expr, piece: Piece, pieces: &mut Pieces) -> Result<Expr> {
        let at = left.at;
        let (kind, end) = if let Piece::Question(_, Some(then)) = piece {
            let (then, otherwise) = (Box::new(self.expr(then)?), Box::new(self.climb(pieces, Level::Ternary)?));
            let end = otherwise.at;
            (ExprKind::Ternary { condition: Box::new(left), then, otherwise }, end)
        } else {
            let class = self.operand_node(pieces)?;
            (ExprKind::InstanceOf { value: Box::new(left), class: self.class_ref(class)? }, self.at(class))
        };
        self.deepen(piece.token())?;
        Ok(spanning(kind, at, end))
    }

    fn operand_node<'t>(&self, pieces: &mut Pieces<'t>) -> Result<Node<'t>> {
        match pieces.next() {
            Some(Piece::Operand(node)) => Ok(node),
            other => Err(self.tokens.unexpected(other.map_or(self.tokens.len(), Piece::token))),
        }
    }

    fn prefixed(&mut self, pieces: &mut Pieces) -> Result<Expr> {
        match pieces.next_if(|piece| !matches!(piece, Piece::Operand(_))) {
            Some(Piece::ArrowFunction(node)) => self.arrow_function(node, |this| this.climb(pieces, Level::Lowest)),
            Some(piece) if self.tokens.kind(piece.token()) == Yield => self.yielded(piece.token(), pieces),
            Some(piece) => {
                let index = piece.token();
                let (level, op) = prefix(self.tokens.kind(index)).ok_or_else(|| self.tokens.unexpected(index))?;
                self.has_yield |= op == UnaryOp::YieldFrom;
                self.check_cast(index)?;
                self.unary(index, op, |this| this.climb(pieces, level))
            }
            None => {
                let node = self.operand_node(pieces)?;
                let operand = self.operand(node)?;
                self.assignment(operand, last(node) + 1, pieces)
            }
        }
    }

    fn unary(&mut self, index: usize, op: UnaryOp, operand: impl FnOnce(&mut Self) -> Result<Expr>) -> Result<Expr> {
        let operand = Box::new(operand(self)?);
        let at = Location { start: self.tokens.at(index).start, ..operand.at };
        Ok(Expr { kind: ExprKind::Unary { op, operand }, at, is_parenthesized: false })
    }

    fn check_cast(&mut self, index: usize) -> Result<()> {
        let (Some(canonical), [b'(', inner @ .., b')']) = (self.tokens.kind(index).spelling(), self.tokens.text(index))
        else {
            return Ok(());
        };
        let written = format!("({})", String::from_utf8_lossy(inner).trim().to_ascii_lowercase());
        if written == "(real)" {
            return Err(Error::parse(self.tokens.at(index), "The (real) cast has been removed, use (float) instead"));
        }
        if written != canonical {
            let message = format!("Non-canonical cast {written} is deprecated, use the {canonical} cast instead");
            self.notices.push(Notice { is_deprecation: true, message, line: self.tokens.at(index).line });
        }
        Ok(())
    }

    fn yielded(&mut self, index: usize, pieces: &mut Pieces) -> Result<Expr> {
        self.has_yield = true;
        let (mut key, mut value) = (None, Box::new(self.climb(pieces, Level::Print)?));
        let at = Location { start: self.tokens.at(index).start, ..value.at };
        if pieces.next_if(|piece| self.tokens.kind(piece.token()) == DoubleArrow).is_some() {
            key = Some(std::mem::replace(&mut value, Box::new(self.climb(pieces, Level::Print)?)));
        }
        let end = value.at;
        Ok(spanning(ExprKind::Yield { key, value: Some(value) }, at, end))
    }

    /// An assignment takes the variable before it, whatever operator precedes that: `!$a = 1` is `!($a = 1)`.
    fn assignment(&mut self, target: Expr, index: usize, pieces: &mut Pieces) -> Result<Expr> {
        let kind = self.tokens.kind(index);
        let op = compound(kind);
        let is_list = matches!(target.kind, ExprKind::Array { syntax: ArraySyntax::List, .. });
        if !((kind == Char(b'=') || op.is_some()) && pieces.next().is_some()) {
            self.require(index, !is_list)?;
            return Ok(target);
        }
        let is_reference = op.is_none() && self.tokens.kind(index + 1).is_ampersand();
        self.require(index, is_variable(&target) || (op.is_none() && is_pattern(&target)))?;
        let (at, target) = (target.at, Box::new(target));
        if is_reference {
            self.require(index + 1, !is_pattern(&target))?;
            let node = self.operand_node(pieces)?;
            let source = Box::new(self.variable(node)?);
            return Ok(spanning(ExprKind::AssignReference { target, source }, at, self.at(node)));
        }
        let value = Box::new(self.climb(pieces, Level::Assign)?);
        let end = value.at;
        let kind = match op {
            Some(op) => ExprKind::Update { target, op, value },
            None => ExprKind::Assign { target, value },
        };
        Ok(spanning(kind, at, end))
    }
}

/// What PHP's grammar calls a variable, which takes in calls.
pub(super) fn is_variable(expr: &Expr) -> bool {
    !expr.is_parenthesized && (expr.is_place() || expr.is_call())
}

pub(super) fn is_pattern(expr: &Expr) -> bool {
    !expr.is_parenthesized
        && matches!(expr.kind, ExprKind::Array { syntax: ArraySyntax::Short | ArraySyntax::List, .. })
}

fn spanning(kind: ExprKind, start: Location, end: Location) -> Expr {
    Expr { kind, at: Location { end: end.end, ..start }, is_parenthesized: false }
}

fn chain(mut left: Expr, op: BinaryOp, right: Expr, continues: bool) -> Expr {
    let (start, end) = (left.at, right.at);
    if continues && let ExprKind::Chain { rest, .. } = &mut left.kind {
        rest.push((op, right));
        return spanning(left.kind, start, end);
    }
    spanning(ExprKind::Chain { first: Box::new(left), rest: vec![(op, right)] }, start, end)
}

fn binary(kind: TokenKind) -> Option<(Level, BinaryOp)> {
    Some(match kind {
        LogicalOr => (Level::Or, BinaryOp::Or),
        LogicalXor => (Level::Xor, BinaryOp::Xor),
        LogicalAnd => (Level::And, BinaryOp::And),
        Coalesce => (Level::Coalesce, BinaryOp::Coalesce),
        BooleanOr => (Level::BooleanOr, BinaryOp::Or),
        BooleanAnd => (Level::BooleanAnd, BinaryOp::And),
        Char(b'|') => (Level::BitOr, BinaryOp::BitOr),
        Char(b'^') => (Level::BitXor, BinaryOp::BitXor),
        Ampersand | AmpersandBeforeVariable => (Level::BitAnd, BinaryOp::BitAnd),
        IsEqual => (Level::Equality, BinaryOp::Equal),
        IsNotEqual => (Level::Equality, BinaryOp::NotEqual),
        IsIdentical => (Level::Equality, BinaryOp::Identical),
        IsNotIdentical => (Level::Equality, BinaryOp::NotIdentical),
        Spaceship => (Level::Equality, BinaryOp::Spaceship),
        Char(b'<') => (Level::Comparison, BinaryOp::Less),
        IsSmallerOrEqual => (Level::Comparison, BinaryOp::LessOrEqual),
        Char(b'>') => (Level::Comparison, BinaryOp::Greater),
        IsGreaterOrEqual => (Level::Comparison, BinaryOp::GreaterOrEqual),
        Pipe => (Level::Pipe, BinaryOp::Pipe),
        Char(b'.') => (Level::Concat, BinaryOp::Concat),
        ShiftLeft => (Level::Shift, BinaryOp::ShiftLeft),
        ShiftRight => (Level::Shift, BinaryOp::ShiftRight),
        Char(b'+') => (Level::Additive, BinaryOp::Add),
        Char(b'-') => (Level::Additive, BinaryOp::Subtract),
        Char(b'*') => (Level::Multiplicative, BinaryOp::Multiply),
        Char(b'/') => (Level::Multiplicative, BinaryOp::Divide),
        Char(b'%') => (Level::Multiplicative, BinaryOp::Modulo),
        Pow => (Level::Power, BinaryOp::Power),
        _ => return None,
    })
}

fn compound(kind: TokenKind) -> Option<BinaryOp> {
    Some(match kind {
        PlusEqual => BinaryOp::Add,
        MinusEqual => BinaryOp::Subtract,
        MulEqual => BinaryOp::Multiply,
        DivEqual => BinaryOp::Divide,
        ModEqual => BinaryOp::Modulo,
        PowEqual => BinaryOp::Power,
        ConcatEqual => BinaryOp::Concat,
        AndEqual => BinaryOp::BitAnd,
        OrEqual => BinaryOp::BitOr,
        XorEqual => BinaryOp::BitXor,
        ShiftLeftEqual => BinaryOp::ShiftLeft,
        ShiftRightEqual => BinaryOp::ShiftRight,
        CoalesceEqual => BinaryOp::Coalesce,
        _ => return None,
    })
}

fn prefix(kind: TokenKind) -> Option<(Level, UnaryOp)> {
    Some(match kind {
        Throw => (Level::Lowest, UnaryOp::Throw),
        Include => (Level::Lowest, UnaryOp::Include),
        IncludeOnce => (Level::Lowest, UnaryOp::IncludeOnce),
        Require => (Level::Lowest, UnaryOp::Require),
        RequireOnce => (Level::Lowest, UnaryOp::RequireOnce),
        Print => (Level::Print, UnaryOp::Print),
        YieldFrom => (Level::Print, UnaryOp::YieldFrom),
        Char(b'!') => (Level::Not, UnaryOp::Not),
        Char(b'~') => (Level::Unary, UnaryOp::BitwiseNot),
        Char(b'+') => (Level::Unary, UnaryOp::Plus),
        Char(b'-') => (Level::Unary, UnaryOp::Minus),
        Char(b'@') => (Level::Unary, UnaryOp::Silence),
        IntCast => (Level::Unary, UnaryOp::IntCast),
        DoubleCast => (Level::Unary, UnaryOp::FloatCast),
        StringCast => (Level::Unary, UnaryOp::StringCast),
        BoolCast => (Level::Unary, UnaryOp::BoolCast),
        ArrayCast => (Level::Unary, UnaryOp::ArrayCast),
        ObjectCast => (Level::Unary, UnaryOp::ObjectCast),
        UnsetCast => (Level::Unary, UnaryOp::UnsetCast),
        Clone => (Level::Clone, UnaryOp::Clone),
        _ => return None,
    })
}
