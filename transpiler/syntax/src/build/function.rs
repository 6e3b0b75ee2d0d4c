//! Functions, closures, hooks, parameters, types and attributes.

use std::ops::Range;

use tree_sitter::Node;

use super::modifier::Target;
use super::{Builder, Result, child_of_kind, children, first, last};
use crate::Location;
use crate::ast::{Attribute, Body, Bytes, ClosureUse, Expr, ExprKind, Function, Name, NameKind, Parameter, Type};
use crate::token::TokenKind::{self, Char};

impl Builder<'_> {
    pub(super) fn function(&mut self, node: Node) -> Result<Function> {
        let index = first(self.field(node, "name")?);
        let name = if self.tokens.kind(index) == TokenKind::Readonly {
            self.member_name(index)
        } else {
            self.identifier(index)
        };
        self.callable(node, name?, Target::Method, |this| this.block_body(node))
    }

    pub(super) fn method(&mut self, node: Node) -> Result<Function> {
        let name = self.member_name(first(self.field(node, "name")?))?;
        self.callable(node, name, Target::Method, |this| this.block_body(node))
    }

    pub(super) fn closure(&mut self, node: Node) -> Result<Expr> {
        self.callable(node, Bytes::default(), Target::Method, |this| this.block_body(node)).map(closure_expr)
    }

    pub(super) fn arrow_function(&mut self, node: Node, body: impl FnOnce(&mut Self) -> Result<Expr>) -> Result<Expr> {
        self.callable(node, Bytes::default(), Target::Method, |this| Ok(Body::Arrow(Box::new(body(this)?))))
            .map(closure_expr)
    }

    pub(super) fn hooks(&mut self, parent: Node) -> Result<Option<Vec<Function>>> {
        let hook = |this: &mut Self, node| {
            let name = child_of_kind(node, "name").map_or(first(node), first);
            this.callable(node, this.identifier(name)?, Target::Hook, |this| this.block_body(node))
        };
        child_of_kind(parent, "property_hook_list").map(|list| self.each(children(list), hook)).transpose()
    }

    fn block_body(&mut self, node: Node) -> Result<Body> {
        Ok(match node.child_by_field_name("body") {
            Some(body) if body.kind() == "compound_statement" => Body::Block(self.statements(body)?),
            Some(body) => Body::Arrow(Box::new(self.expr(body)?)),
            None => Body::None,
        })
    }

    fn callable(
        &mut self,
        node: Node,
        name: Bytes,
        target: Target,
        body: impl FnOnce(&mut Self) -> Result<Body>,
    ) -> Result<Function> {
        let attributes = self.attributes(node)?;
        let mut start = self.after_attributes(node);
        // The mask hides a hook's modifiers, so its node starts after them.
        while target == Target::Hook && self.tokens.before(start, 1).is_modifier() {
            start -= 1;
        }
        let keyword = self.end_of_modifiers(start);
        self.require(keyword, self.tokens.kind(keyword) != TokenKind::Var)?;
        let list = node.child_by_field_name("parameters");
        let doc_comment = self.doc_comment(list.map_or(keyword, first));
        let outer_has_yield = std::mem::take(&mut self.has_yield);
        let uses = child_of_kind(node, "anonymous_function_use_clause").map(children).unwrap_or_default();
        Ok(Function {
            name,
            attributes,
            modifiers: self.modifiers(start..keyword, target)?,
            returns_reference: self.tokens.kind(keyword + usize::from(target != Target::Hook)).is_ampersand(),
            parameters: list.map(|list| self.parameters(list)).transpose()?,
            uses: self.each(uses, Self::closure_use)?,
            return_type: self.type_field(node, "return_type")?,
            body: body(self)?,
            is_generator: std::mem::replace(&mut self.has_yield, outer_has_yield),
            doc_comment,
            at: Location { end: self.tokens.at(list.map_or(keyword, last)).end, ..self.tokens.at(keyword) },
            end_line: self.tokens.at(last(node)).line,
        })
    }

    fn closure_use(&mut self, node: Node) -> Result<ClosureUse> {
        self.require(first(node) + 2, last(node) <= first(node) + 1)?;
        Ok(ClosureUse {
            name: self.variable_name(last(node))?,
            is_reference: node.kind() == "by_ref",
            at: self.at(node),
        })
    }

    fn parameters(&mut self, list: Node) -> Result<Vec<Parameter>> {
        self.require(first(list) + 1, self.tokens.kind(first(list) + 1) != Char(b','))?;
        self.each(children(list), Self::parameter)
    }

    fn parameter(&mut self, node: Node) -> Result<Parameter> {
        let start = self.after_attributes(node);
        let type_start = self.end_of_modifiers(start);
        let variable = last(self.field(node, "name")?);
        let is_variadic = self.tokens.before(variable, 1) == TokenKind::Ellipsis;
        Ok(Parameter {
            attributes: self.attributes(node)?,
            modifiers: self.modifiers(start..type_start, Target::Parameter)?,
            ty: self.type_field(node, "type")?,
            name: self.variable_name(variable)?,
            is_reference: self.tokens.before(variable, 1 + usize::from(is_variadic)).is_ampersand(),
            is_variadic,
            doc_comment: self.doc_comment(variable + 1),
            default: self.initial_value(node.child_by_field_name("default_value"))?,
            hooks: self.hooks(node)?,
            at: Location { line: self.tokens.at(type_start).line, ..self.at(node) },
        })
    }

    pub(super) fn type_field(&self, node: Node, name: &str) -> Result<Option<Type>> {
        let Some(range) = node.child_by_field_name(name).map(|node| first(node)..last(node) + 1) else {
            return Ok(None);
        };
        let takes_static = name == "return_type" || node.kind() == "const_declaration";
        range
            .clone()
            .try_for_each(|index| self.require(index, takes_static || self.tokens.kind(index) != TokenKind::Static))?;
        self.declared_type(range).map(Some)
    }

    pub(super) fn declared_type(&self, range: Range<usize>) -> Result<Type> {
        let mut index = range.start;
        let is_nullable = self.take(&mut index, Char(b'?'));
        let mut alternatives = Vec::new();
        loop {
            let is_grouped = !is_nullable && self.take(&mut index, Char(b'('));
            let mut names = vec![self.type_name(&mut index)?];
            let may_intersect = is_grouped || (!is_nullable && alternatives.is_empty());
            while may_intersect && index < range.end && self.take(&mut index, TokenKind::Ampersand) {
                names.push(self.type_name(&mut index)?);
            }
            self.require(index, !is_grouped || (names.len() > 1 && self.take(&mut index, Char(b')'))))?;
            let is_complete = is_nullable || (names.len() > 1 && !is_grouped);
            alternatives.push(names);
            if is_complete || !self.take(&mut index, Char(b'|')) {
                self.require(index, index == range.end && !(is_grouped && alternatives.len() == 1))?;
                return Ok(Type { alternatives, is_nullable });
            }
        }
    }

    /// Steps over the token at `index` if it is of this kind.
    pub(super) fn take(&self, index: &mut usize, kind: TokenKind) -> bool {
        let is_there = self.tokens.kind(*index) == kind;
        *index += usize::from(is_there);
        is_there
    }

    fn type_name(&self, index: &mut usize) -> Result<Name> {
        *index += 1;
        match self.tokens.kind(*index - 1) {
            TokenKind::Array | TokenKind::Callable => Ok(self.word(*index - 1, NameKind::Unqualified)),
            _ => self.class_name(*index - 1),
        }
    }

    pub(super) fn after_attributes(&self, node: Node) -> usize {
        node.child_by_field_name("attributes").map_or(first(node), |list| last(list) + 1)
    }

    pub(super) fn attributes(&mut self, node: Node) -> Result<Vec<Attribute>> {
        let groups = node.child_by_field_name("attributes").map(children).unwrap_or_default();
        self.each(groups.into_iter().flat_map(children), |this, attribute| {
            Ok(Attribute {
                name: this.class_name(first(attribute))?,
                arguments: attribute.child_by_field_name("parameters").map(|list| this.arguments(list)).transpose()?,
                starts_group: this.tokens.before(first(attribute), 1) == TokenKind::Attribute,
            })
        })
    }
}

fn closure_expr(function: Function) -> Expr {
    Expr { at: function.at, kind: ExprKind::Closure(Box::new(function)), is_parenthesized: false }
}
