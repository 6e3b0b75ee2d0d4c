//! Operands: everything in an expression that is not an operator.

use tree_sitter::Node;

use super::operator::is_variable;
use super::{Builder, Result, child_of_kind, children, first, last};
use crate::Location;
use crate::ast::{
    Argument, Arguments, ArraySyntax, Callee, ClassRef, Expr, ExprKind, Item, ItemMode, Magic, MatchArm, NameKind,
    UnaryOp,
};
use crate::token::TokenKind::*;

impl Builder<'_> {
    pub(super) fn token_expr(&self, index: usize, kind: ExprKind) -> Expr {
        Expr { kind, at: self.tokens.at(index), is_parenthesized: false }
    }

    pub(super) fn variable(&mut self, node: Node) -> Result<Expr> {
        let expr = self.expr(node)?;
        self.require(last(node) + 1, is_variable(&expr))?;
        Ok(expr)
    }

    fn boxed(&mut self, node: Node) -> Result<Box<Expr>> {
        self.expr(node).map(Box::new)
    }

    /// What stands before `[`, `->`, `::` or `(`.
    fn base(&mut self, node: Node) -> Result<Box<Expr>> {
        self.require(last(node) + 1, !matches!(self.tokens.kind(last(node)), EndHeredoc | Char(b'`') | Exit))?;
        self.boxed(node)
    }

    pub(super) fn operand(&mut self, node: Node) -> Result<Expr> {
        let start = first(node);
        let kind = match node.kind() {
            "variable_name" => ExprKind::Variable(self.variable_name(start)?),
            "integer" | "string" => self.literal(start)?,
            "name" => self.constant(start)?,
            "parenthesized_expression" => {
                return Ok(Expr { is_parenthesized: true, ..self.expr(self.child(node, 0)?)? });
            }
            // The operand of `clone($a)`.
            "arguments" => {
                return Ok(Expr { is_parenthesized: true, ..self.expr(self.child(self.child(node, 0)?, 0)?)? });
            }
            "dynamic_variable_name" => ExprKind::VariableVariable(self.boxed(self.child(node, 0)?)?),
            "array_creation_expression" => self.array(node)?,
            "subscript_expression" => ExprKind::Index {
                base: self.base(self.child(node, 0)?)?,
                index: node.named_child(1).map(|index| self.boxed(index)).transpose()?,
            },
            "member_access_expression" | "member_call_expression" => self.member(node)?,
            "scoped_property_access_expression" => self.static_property(node)?,
            "class_constant_access_expression" => self.class_constant(node)?,
            "scoped_call_expression" => {
                let class = self.class_ref(self.field(node, "scope")?)?;
                let callee = Callee::Static { class, name: self.selector(self.field(node, "name")?)? };
                ExprKind::Call { callee, arguments: self.arguments(self.field(node, "arguments")?)? }
            }
            "function_call_expression" => self.call(node)?,
            "clone_expression" => {
                let callee = Callee::Name(self.word(start, NameKind::FullyQualified));
                ExprKind::Call { callee, arguments: self.arguments(self.field(node, "arguments")?)? }
            }
            "object_creation_expression" => self.creation(node)?,
            "update_expression" => self.increment(node)?,
            "match_expression" => self.matching(node)?,
            "anonymous_function" => return self.closure(node),
            "yield_expression" => {
                self.has_yield = true;
                ExprKind::Yield { key: None, value: None }
            }
            _ => return Err(self.tokens.unexpected(start)),
        };
        Ok(Expr { at: Location { line: self.line(node, &kind), ..self.at(node) }, kind, is_parenthesized: false })
    }

    fn line(&self, node: Node, kind: &ExprKind) -> u32 {
        let opening = self.tokens.at(first(node)).line;
        match kind {
            ExprKind::Array { items, .. } => match items.first() {
                Some(Some(item)) => item.value.at.line,
                _ => self.tokens.at(last(node)).line,
            },
            ExprKind::New { class: ClassRef::Name(name), .. } => name.at.line,
            ExprKind::Interpolated(parts) => parts.first().map_or(opening, |part| part.at.line),
            // A heredoc's text starts below its marker.
            ExprKind::String(_) if self.tokens.kind(first(node)) == StartHeredoc => opening + 1,
            ExprKind::Call { callee: Callee::Value(_), .. } => {
                node.child_by_field_name("arguments").map_or(opening, |list| self.tokens.at(first(list)).line)
            }
            ExprKind::Index { base, .. } | ExprKind::Property { object: base, .. } => base.at.line,
            _ => opening,
        }
    }

    fn constant(&self, index: usize) -> Result<ExprKind> {
        Ok(ExprKind::Magic(match self.tokens.kind(index) {
            MagicLine => Magic::Line,
            MagicFile => Magic::File,
            MagicDir => Magic::Directory,
            MagicClass => Magic::Class,
            MagicTrait => Magic::Trait,
            MagicMethod => Magic::Method,
            MagicFunction => Magic::Function,
            MagicProperty => Magic::Property,
            MagicNamespace => Magic::Namespace,
            Exit => {
                let callee = Callee::Name(self.word(index, NameKind::FullyQualified));
                return Ok(ExprKind::Call { callee, arguments: Arguments::List(Vec::new()) });
            }
            Isset | Empty | Eval | Array | List | Unset | Static | HaltCompiler => {
                return Err(self.tokens.unexpected(index + 1));
            }
            _ => return self.name(index).map(ExprKind::Constant),
        }))
    }

    fn array(&mut self, node: Node) -> Result<ExprKind> {
        let syntax = match self.tokens.kind(first(node)) {
            Char(b'[') => ArraySyntax::Short,
            Array => ArraySyntax::Long,
            List => ArraySyntax::List,
            _ => return self.interpolated(node),
        };
        let items = self.each(children(node), |this, item| {
            if this.tokens.kind(first(item)) == Char(b',') { Ok(None) } else { this.item(&children(item)).map(Some) }
        })?;
        Ok(ExprKind::Array { items, syntax })
    }

    /// A value, or a key and a value.
    pub(super) fn item(&mut self, nodes: &[Node]) -> Result<Item> {
        let Some((&value, key)) = nodes.split_last() else { return Err(self.tokens.unexpected(self.tokens.len())) };
        let key = key.first().map(|&key| self.expr(key)).transpose()?;
        let (value, mode) = match value.kind() {
            "by_ref" => (self.variable(self.child(value, 0)?)?, ItemMode::Reference),
            "variadic_unpacking" => (self.expr(self.child(value, 0)?)?, ItemMode::Spread),
            // Only here may a `list()` stand without its `=`.
            "array_creation_expression" => (self.nested(first(value), |this| this.operand(value))?, ItemMode::Value),
            _ => (self.expr(value)?, ItemMode::Value),
        };
        Ok(Item { key, value, mode })
    }

    /// The name after `->` or `::`, as a string or an expression.
    fn selector(&mut self, node: Node) -> Result<Box<Expr>> {
        let index = first(node);
        if node.kind() == "name" && self.tokens.before(index, 1) != Char(b'{') {
            return Ok(Box::new(self.token_expr(index, ExprKind::String(self.member_name(index)?))));
        }
        self.boxed(node)
    }

    fn member(&mut self, node: Node) -> Result<ExprKind> {
        let object = self.field(node, "object")?;
        let is_nullsafe = self.tokens.kind(last(object) + 1) == NullsafeArrow;
        let (object, name) = (self.base(object)?, self.selector(self.field(node, "name")?)?);
        Ok(match node.child_by_field_name("arguments") {
            Some(list) => ExprKind::Call {
                callee: Callee::Method { object, name, is_nullsafe },
                arguments: self.arguments(list)?,
            },
            None => ExprKind::Property { object, name, is_nullsafe },
        })
    }

    pub(super) fn class_ref(&mut self, node: Node) -> Result<ClassRef> {
        match node.kind() {
            "name" | "relative_scope" => self.class_name(first(node)).map(ClassRef::Name),
            _ => self.base(node).map(ClassRef::Value),
        }
    }

    fn static_property(&mut self, node: Node) -> Result<ExprKind> {
        let class = self.class_ref(self.field(node, "scope")?)?;
        let name = self.expr(self.field(node, "name")?)?;
        let name = match name.kind {
            ExprKind::Variable(text) => Box::new(Expr { kind: ExprKind::String(text), ..name }),
            ExprKind::VariableVariable(name) => name,
            _ => Box::new(name),
        };
        Ok(ExprKind::StaticProperty { class, name })
    }

    fn class_constant(&mut self, node: Node) -> Result<ExprKind> {
        let (class, name) = (self.class_ref(self.child(node, 0)?)?, self.child(node, 1)?);
        Ok(match self.tokens.kind(last(node)) {
            Class => ExprKind::NameOfClass(class),
            // The grammar wraps the expression in braces as a name.
            Char(b'}') => ExprKind::ClassConstant { class, name: self.boxed(name.named_child(0).unwrap_or(name))? },
            _ => ExprKind::ClassConstant { class, name: self.selector(name)? },
        })
    }

    fn call(&mut self, node: Node) -> Result<ExprKind> {
        let (function, list) = (self.field(node, "function")?, self.field(node, "arguments")?);
        let index = first(function);
        let callee = match self.tokens.kind(index) {
            _ if function.kind() != "name" => Callee::Value(self.base(function)?),
            Isset | Empty | Eval => return self.construct(index, list),
            Exit => Callee::Name(self.word(index, NameKind::FullyQualified)),
            Readonly => Callee::Name(self.word(index, NameKind::Unqualified)),
            _ => Callee::Name(self.name(index)?),
        };
        Ok(ExprKind::Call { callee, arguments: self.arguments(list)? })
    }

    /// `isset`, `empty` and `eval`, which the grammar reads as calls.
    fn construct(&mut self, keyword: usize, list: Node) -> Result<ExprKind> {
        let nodes = children(list);
        let start = *nodes.first().ok_or_else(|| self.tokens.unexpected(last(list)))?;
        let mut operands = self.each(nodes, |this, argument| {
            this.require(first(argument) + 1, argument.named_child_count() == 1)?;
            this.expr(this.child(argument, 0)?)
        })?;
        let op = match self.tokens.kind(keyword) {
            Empty => UnaryOp::Empty,
            Eval => UnaryOp::Eval,
            _ => return Ok(ExprKind::Isset(operands)),
        };
        self.expect(last(start) + 1, Char(b')'))?;
        Ok(ExprKind::Unary { op, operand: Box::new(operands.swap_remove(0)) })
    }

    pub(super) fn arguments(&mut self, list: Node) -> Result<Arguments> {
        if self.tokens.kind(first(list) + 1) == Ellipsis && last(list) == first(list) + 2 {
            return Ok(Arguments::Placeholder);
        }
        self.each(children(list), Self::argument).map(Arguments::List)
    }

    fn argument(&mut self, node: Node) -> Result<Argument> {
        let (name, value) = match children(node)[..] {
            [value] => (None, value),
            [name, value] if name.kind() == "name" => (Some(self.member_name(first(name))?), value),
            [.., ampersand, _] => return Err(self.tokens.unexpected(first(ampersand))),
            _ => return Err(self.tokens.unexpected(last(node) + 1)),
        };
        let is_spread = name.is_none() && value.kind() == "variadic_unpacking";
        Ok(Argument { name, is_spread, value: self.expr(if is_spread { self.child(value, 0)? } else { value })? })
    }

    fn creation(&mut self, node: Node) -> Result<ExprKind> {
        let class = self.child(node, 0)?;
        let is_anonymous = class.kind() == "anonymous_class";
        let list = if is_anonymous { child_of_kind(class, "arguments") } else { node.named_child(1) };
        let arguments = list.map_or(Ok(Arguments::List(Vec::new())), |list| self.arguments(list))?;
        let class =
            if is_anonymous { ClassRef::Anonymous(Box::new(self.class(class)?)) } else { self.class_ref(class)? };
        Ok(ExprKind::New { class, arguments })
    }

    fn increment(&mut self, node: Node) -> Result<ExprKind> {
        let op = match (self.tokens.kind(first(node)), self.tokens.kind(last(node))) {
            (Inc, _) => UnaryOp::PreIncrement,
            (Dec, _) => UnaryOp::PreDecrement,
            (_, Inc) => UnaryOp::PostIncrement,
            _ => UnaryOp::PostDecrement,
        };
        Ok(ExprKind::Unary { op, operand: Box::new(self.variable(self.field(node, "argument")?)?) })
    }

    fn matching(&mut self, node: Node) -> Result<ExprKind> {
        let subject = Box::new(self.condition(node)?);
        let arms = self.each(children(self.field(node, "body")?), |this, arm| {
            let conditions = arm.child_by_field_name("conditional_expressions").map(children).unwrap_or_default();
            Ok(MatchArm {
                conditions: this.each(conditions, Self::expr)?,
                result: this.expr(this.field(arm, "return_expression")?)?,
            })
        })?;
        Ok(ExprKind::Match { subject, arms })
    }

    /// The expression within the parentheses of an `if`, a loop, a `switch` or a `match`.
    pub(super) fn condition(&mut self, node: Node) -> Result<Expr> {
        self.expr(self.child(self.field(node, "condition")?, 0)?)
    }
}
