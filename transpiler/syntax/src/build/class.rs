//! Classes, interfaces, traits, enums and their members.

use tree_sitter::Node;

use super::modifier::Target;
use super::{Builder, Result, child_of_kind, children, first, last};
use crate::Location;
use crate::ast::{Bytes, Class, ClassKind, Element, Group, Member, Name, TraitRule};
use crate::token::TokenKind::{self, Char};

impl Builder<'_> {
    pub(super) fn class(&mut self, node: Node) -> Result<Class> {
        let attributes = self.attributes(node)?;
        let start = self.after_attributes(node);
        let keyword = self.end_of_modifiers(start);
        let kind = match self.tokens.kind(keyword) {
            TokenKind::Class => ClassKind::Class,
            TokenKind::Interface => ClassKind::Interface,
            TokenKind::Trait => ClassKind::Trait,
            TokenKind::Enum => ClassKind::Enum,
            _ => return Err(self.tokens.unexpected(keyword)),
        };
        let name = node.child_by_field_name("name").map(|name| self.identifier(first(name))).transpose()?;
        let modifiers =
            self.modifiers(start..keyword, if name.is_some() { Target::Class } else { Target::AnonymousClass })?;
        let (base, clause) = (child_of_kind(node, "base_clause"), child_of_kind(node, "class_interface_clause"));
        let (mut extended, implemented) = (self.names(base)?, self.names(clause)?);
        let (parent, interfaces) = if kind == ClassKind::Interface {
            (None, extended)
        } else {
            self.require(base.map_or(0, first) + 2, extended.len() <= 1)?;
            (extended.pop(), implemented)
        };
        self.require(base.map_or(0, first), kind != ClassKind::Enum || base.is_none())?;
        self.require(keyword, kind != ClassKind::Enum || (start == keyword && name.is_some()))?;
        let body = self.field(node, "body")?;
        let is_backed = kind == ClassKind::Enum && self.tokens.kind(keyword + 2) == Char(b':');
        Ok(Class {
            backing_type: is_backed
                .then(|| self.declared_type(keyword + 3..first(clause.unwrap_or(body))))
                .transpose()?,
            doc_comment: self.doc_comment(first(body)),
            members: self.each(children(body), Self::class_member)?,
            at: Location { end: self.tokens.at(keyword + usize::from(name.is_some())).end, ..self.tokens.at(keyword) },
            end_line: self.tokens.at(last(node)).line,
            name,
            kind,
            attributes,
            modifiers,
            parent,
            interfaces,
        })
    }

    fn names(&mut self, parent: Option<Node>) -> Result<Vec<Name>> {
        let nodes = parent.map(children).unwrap_or_default().into_iter().filter(|node| node.kind() == "name");
        self.each(nodes, |this, name| this.class_name(first(name)))
    }

    fn class_member(&mut self, node: Node) -> Result<Member> {
        Ok(match node.kind() {
            "method_declaration" => Member::Method(self.method(node)?),
            "property_declaration" => {
                let group = self.group(node, Target::Property)?;
                let list = child_of_kind(node, "property_hook_list");
                self.require(list.map_or(0, first), list.is_none() || group.elements.len() == 1)?;
                Member::Properties { group, hooks: self.hooks(node)? }
            }
            "use_declaration" => Member::Traits { names: self.names(Some(node))?, rules: self.trait_rules(node)? },
            _ if self.tokens.kind(self.after_attributes(node)) == TokenKind::Case => self.enum_case(node)?,
            _ => Member::Constants(self.group(node, Target::Constant)?),
        })
    }

    /// The mask spells a case as a constant.
    fn enum_case(&mut self, node: Node) -> Result<Member> {
        let (attributes, index) = (self.attributes(node)?, self.after_attributes(node) + 1);
        let part = child_of_kind(node, "const_element").unwrap_or(node);
        self.require(index + 1, first(part) == index)?;
        self.require(last(part) + 1, last(part) + 1 == last(node))?;
        let doc_comment = self.doc_comment(index);
        let value = self.initial_value(part.named_child(1).filter(|value| first(*value) > index))?;
        Ok(Member::Case {
            attributes,
            element: Element { name: self.member_name(index)?, value, doc_comment, at: self.at(part) },
        })
    }

    fn group(&mut self, node: Node, target: Target) -> Result<Group> {
        let start = self.after_attributes(node);
        let end = self.end_of_modifiers(start);
        let is_var = |index| self.tokens.kind(index) == TokenKind::Var;
        self.require(end, !is_var(end) || (end == start && target == Target::Property))?;
        self.require(end + 1, !is_var(end) || !(is_var(end + 1) || self.tokens.kind(end + 1).is_modifier()))?;
        let parts =
            children(node).into_iter().filter(|part| matches!(part.kind(), "const_element" | "property_element"));
        Ok(Group {
            attributes: self.attributes(node)?,
            modifiers: self.modifiers(start..end, target)?,
            ty: self.type_field(node, "type")?,
            elements: self.each(parts, |this, part| {
                let name = if target == Target::Property {
                    this.variable_name(first(part))
                } else {
                    this.member_name(first(part))
                };
                this.element(part, name?)
            })?,
        })
    }

    pub(super) fn element(&mut self, node: Node, name: Bytes) -> Result<Element> {
        let value = self.initial_value(node.named_child(1))?;
        Ok(Element { name, value, doc_comment: self.doc_comment(last(node) + 1), at: self.at(node) })
    }

    /// The grammar lacks several forms of these, so they are read from the tokens.
    fn trait_rules(&mut self, node: Node) -> Result<Vec<TraitRule>> {
        let Some(list) = child_of_kind(node, "use_list") else { return Ok(Vec::new()) };
        let mut rules = Vec::new();
        let mut index = first(list) + 1;
        while index < last(list) {
            rules.push(self.trait_rule(&mut index)?);
            self.require(index, self.tokens.kind(index).is_semicolon())?;
            index += 1;
        }
        Ok(rules)
    }

    fn trait_rule(&self, index: &mut usize) -> Result<TraitRule> {
        let from =
            (self.tokens.kind(*index + 1) == TokenKind::DoubleColon).then(|| self.class_name(*index)).transpose()?;
        *index += if from.is_some() { 3 } else { 1 };
        let method = self.member_name(*index - 1)?;
        if let Some(from) = from.clone().filter(|_| self.take(index, TokenKind::Insteadof)) {
            let mut excluded = Vec::new();
            while excluded.is_empty() || self.take(index, Char(b',')) {
                excluded.push(self.class_name(*index)?);
                *index += 1;
            }
            return Ok(TraitRule::InsteadOf { from, method, excluded });
        }
        self.require(*index, self.take(index, TokenKind::As))?;
        let has_modifier = self.tokens.kind(*index).is_modifier();
        let modifiers = self.modifiers(*index..*index + usize::from(has_modifier), Target::Method)?;
        *index += usize::from(has_modifier);
        let has_alias = !(has_modifier && self.tokens.kind(*index).is_semicolon());
        let alias = has_alias.then(|| self.member_name(*index)).transpose()?;
        *index += usize::from(has_alias);
        Ok(TraitRule::Alias { from, method, modifiers, alias })
    }
}
