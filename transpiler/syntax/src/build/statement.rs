//! Statements.

use tree_sitter::Node;

use super::operator::{is_pattern, is_variable};
use super::{Builder, Result, children, first, last};
use crate::ast::{
    Case, Catch, Element, Expr, ExprKind, Foreach, IfArm, Import, Item, ItemMode, Stmt, StmtKind, SymbolKind,
};
use crate::token::TokenKind::{self, Char};

/// An `elseif` or an `else`, before it has found its `if`.
enum Clause {
    Arm(IfArm),
    Else(Stmt),
}

impl Builder<'_> {
    pub(super) fn top_statements(&mut self, parent: Node) -> Result<Vec<Stmt>> {
        self.each(children(parent), |this, node| {
            let kind = match node.kind() {
                "namespace_definition" => this.nested(first(node), |this| this.namespace(node))?,
                "namespace_use_declaration" => this.imports(node)?,
                "const_declaration" => this.constants(node)?,
                _ if this.tokens.kind(first(node)) == TokenKind::HaltCompiler => {
                    this.expect(first(node) + 1, Char(b'('))?;
                    this.halt_offset = Some(this.at(node).end);
                    StmtKind::HaltCompiler
                }
                _ => return this.statement(node),
            };
            Ok(Stmt { kind, at: this.at(node) })
        })
    }

    pub(super) fn statements(&mut self, parent: Node) -> Result<Vec<Stmt>> {
        self.each(children(parent), Self::statement)
    }

    fn statement(&mut self, node: Node) -> Result<Stmt> {
        Ok(Stmt { kind: self.nested(first(node), |this| this.statement_kind(node))?, at: self.at(node) })
    }

    fn statement_kind(&mut self, node: Node) -> Result<StmtKind> {
        let start = first(node);
        Ok(match node.kind() {
            "empty_statement" => StmtKind::Empty,
            "compound_statement" => StmtKind::Block(self.statements(node)?),
            "expression_statement" => StmtKind::Expr(self.effect(self.child(node, 0)?)?),
            "echo_statement" if self.tokens.kind(start) == TokenKind::InlineHtml => {
                StmtKind::Echo(vec![self.token_expr(start, ExprKind::String(self.tokens.text(start).into()))])
            }
            "echo_statement" => StmtKind::Echo(self.each(sequence(node.named_child(0)), Self::expr)?),
            "unset_statement" => StmtKind::Unset(self.each(children(node), Self::variable)?),
            "global_declaration" => StmtKind::Global(self.each(children(node), Self::expr)?),
            "function_static_declaration" => StmtKind::Static(self.each(children(node), Self::static_variable)?),
            "if_statement" => self.conditional(node)?,
            "while_statement" => StmtKind::While { condition: self.condition(node)?, body: Box::new(self.body(node)?) },
            "do_statement" => StmtKind::DoWhile { body: Box::new(self.body(node)?), condition: self.condition(node)? },
            "for_statement" => self.for_loop(node)?,
            "foreach_statement" => self.foreach(node)?,
            "switch_statement" => StmtKind::Switch {
                subject: self.condition(node)?,
                cases: self.each(children(self.field(node, "body")?), Self::case)?,
            },
            "break_statement" => StmtKind::Break(self.optional_expr(node.named_child(0))?),
            "continue_statement" => StmtKind::Continue(self.optional_expr(node.named_child(0))?),
            "return_statement" => StmtKind::Return(self.optional_expr(node.named_child(0))?),
            "goto_statement" => StmtKind::Goto(self.identifier(start + 1)?),
            "named_label_statement" => {
                self.require(start + 1, self.tokens.kind(start) != TokenKind::Exit)?;
                StmtKind::Label(self.identifier(start)?)
            }
            "try_statement" => self.attempt(node)?,
            "declare_statement" => self.declare(node)?,
            "function_definition" => StmtKind::Function(Box::new(self.function(node)?)),
            "class_declaration" | "interface_declaration" | "trait_declaration" | "enum_declaration" => {
                StmtKind::Class(Box::new(self.class(node)?))
            }
            _ => return Err(self.tokens.unexpected(start)),
        })
    }

    /// What follows the `=` of a declaration, where no `&` may stand.
    pub(super) fn initial_value(&mut self, node: Option<Node>) -> Result<Option<Expr>> {
        node.map_or(Ok(()), |node| self.expect(first(node) - 1, Char(b'=')))?;
        self.optional_expr(node)
    }

    fn optional_expr(&mut self, node: Option<Node>) -> Result<Option<Expr>> {
        node.map(|node| self.expr(node)).transpose()
    }

    fn static_variable(&mut self, node: Node) -> Result<Element> {
        let (name, value) = (self.variable_name(first(node))?, self.initial_value(node.named_child(1))?);
        Ok(Element { name, value, doc_comment: None, at: self.at(node) })
    }

    fn body(&mut self, parent: Node) -> Result<Stmt> {
        match parent.child_by_field_name("body") {
            Some(node) => self.controlled(node),
            None => Ok(Stmt { kind: StmtKind::Empty, at: self.tokens.at(last(parent)) }),
        }
    }

    /// The body of an `if` or a loop, which cannot be a declaration.
    fn controlled(&mut self, node: Node) -> Result<Stmt> {
        let kind = match node.kind() {
            "colon_block" => StmtKind::Sequence(self.statements(node)?),
            "compound_statement" => StmtKind::Block(self.statements(node)?),
            _ => self.statement(node)?.kind,
        };
        self.require(first(node) + 1, !matches!(kind, StmtKind::Function(_)))?;
        self.require(first(node), !matches!(kind, StmtKind::Class(_)))?;
        Ok(Stmt { kind, at: self.at(node) })
    }

    /// The body of a `for` or a `declare`, whose statements the grammar does not group.
    fn trailing_body(&mut self, parent: Node) -> Result<Stmt> {
        let parts: Vec<_> = parent.children(&mut parent.walk()).skip_while(|part| part.kind() != ")").skip(1).collect();
        let kind = match parts[..] {
            [node] if node.is_named() => return self.controlled(node),
            [_] => StmtKind::Empty,
            _ => StmtKind::Sequence(self.each(parts.into_iter().filter(Node::is_named), Self::statement)?),
        };
        Ok(Stmt { kind, at: self.at(parent) })
    }

    /// The grammar may give a clause to an outer `if`, so each goes to the innermost one that can take it.
    fn conditional(&mut self, node: Node) -> Result<StmtKind> {
        let arm = IfArm { condition: self.condition(node)?, body: self.body(node)?, is_nested: false };
        let (mut arms, mut otherwise) = (vec![arm], None);
        for part in node.children_by_field_name("alternative", &mut node.walk()) {
            let clause = if part.kind() == "else_clause" {
                Clause::Else(self.body(part)?)
            } else {
                let is_nested = self.tokens.kind(first(part)) == TokenKind::Else;
                Clause::Arm(IfArm { condition: self.condition(part)?, body: self.body(part)?, is_nested })
            };
            self.require(first(part), attach_to_if(&mut arms, &mut otherwise, clause).is_none())?;
        }
        Ok(StmtKind::If { arms, otherwise })
    }

    fn for_loop(&mut self, node: Node) -> Result<StmtKind> {
        let part = |name| sequence(node.child_by_field_name(name));
        let start = self.each(part("initialize"), Self::effect)?;
        let mut leading = part("condition");
        let condition = leading.pop();
        let mut conditions = self.each(leading, Self::effect)?;
        conditions.extend(self.optional_expr(condition)?);
        let step = self.each(part("update"), Self::effect)?;
        Ok(StmtKind::For { start, conditions, step, body: Box::new(self.trailing_body(node)?) })
    }

    fn foreach(&mut self, node: Node) -> Result<StmtKind> {
        let subject = self.expr(self.child(node, 0)?)?;
        let target_node = self.child(node, 1)?;
        let mut parts = if target_node.kind() == "pair" { children(target_node) } else { vec![target_node] };
        let value = parts.split_off(parts.len().saturating_sub(1));
        let key = parts.first().map(|&key| self.item(&[key])).transpose()?.map(|key| key.value);
        let mut target = Item { key, ..self.item(&value)? };
        if target.key.is_none() && self.tokens.before(first(target_node), 1).is_ampersand() {
            self.require(last(target_node) + 1, is_variable(&target.value))?;
            target.mode = ItemMode::Reference;
        }
        let is_key_reference = target.key.is_some() && self.tokens.before(first(target_node), 1).is_ampersand();
        let is_valid = target.key.iter().chain([&target.value]).all(|expr| is_variable(expr) || is_pattern(expr));
        self.require(last(target_node) + 1, is_valid)?;
        Ok(StmtKind::Foreach(Box::new(Foreach { subject, target, is_key_reference, body: self.body(node)? })))
    }

    fn case(&mut self, node: Node) -> Result<Case> {
        let value = node.child_by_field_name("value");
        let ends_in_semicolon = self.tokens.kind(value.map_or(first(node), last) + 1).is_semicolon();
        let statements = children(node).into_iter().skip(usize::from(value.is_some()));
        Ok(Case {
            value: self.optional_expr(value)?,
            ends_in_semicolon,
            body: self.each(statements, Self::statement)?,
            at: self.at(node),
        })
    }

    fn attempt(&mut self, node: Node) -> Result<StmtKind> {
        let body = self.statements(self.field(node, "body")?)?;
        let (mut catches, mut finally) = (Vec::new(), None);
        for clause in children(node).into_iter().skip(1) {
            self.require(first(clause), finally.is_none())?;
            let block = self.field(clause, "body")?;
            match clause.child_by_field_name("type") {
                Some(types) => catches.push(Catch {
                    classes: self.each(children(types), |this, name| this.class_name(first(name)))?,
                    variable: clause
                        .child_by_field_name("name")
                        .map(|name| self.variable_name(first(name)))
                        .transpose()?,
                    body: self.statements(block)?,
                    at: self.at(types),
                }),
                None if self.tokens.kind(first(clause)) == TokenKind::Finally => {
                    finally = Some(self.statements(block)?);
                }
                None => {}
            }
        }
        Ok(StmtKind::Try { body, catches, finally })
    }

    fn declare(&mut self, node: Node) -> Result<StmtKind> {
        let mut directives = Vec::new();
        let mut index = first(node) + 1;
        while self.tokens.kind(index) != Char(b')') {
            let (name, at) = (self.identifier(index + 1)?, self.tokens.at(index + 1));
            self.expect(index + 2, Char(b'='))?;
            let start = index + 3;
            index = self.end_of_directive(start);
            self.require(index, index > start)?;
            let literal = (index == start + 1).then(|| self.literal(start).ok()).flatten();
            directives.push(Element {
                name,
                value: literal.map(|kind| self.token_expr(start, kind)),
                doc_comment: None,
                at,
            });
        }
        let body = Some(self.trailing_body(node)?).filter(|body| !matches!(body.kind, StmtKind::Empty));
        Ok(StmtKind::Declare { directives, body: body.map(Box::new) })
    }

    fn end_of_directive(&self, start: usize) -> usize {
        let mut depth = 0;
        let end = (start..self.tokens.len()).find(|&index| {
            let kind = self.tokens.kind(index);
            depth += i32::from(matches!(kind, Char(b'(' | b'['))) - i32::from(matches!(kind, Char(b')' | b']')));
            depth < 0 || (depth == 0 && kind == Char(b','))
        });
        end.unwrap_or(self.tokens.len())
    }

    fn namespace(&mut self, node: Node) -> Result<StmtKind> {
        let name = node.child_by_field_name("name").map(first).map(|index| match self.tokens.kind(index) {
            TokenKind::QualifiedName => Ok(self.tokens.text(index).into()),
            _ => self.member_name(index),
        });
        let body = node.child_by_field_name("body");
        Ok(StmtKind::Namespace {
            name: name.transpose()?,
            body: body.map(|body| self.top_statements(body)).transpose()?,
        })
    }

    fn imports(&mut self, node: Node) -> Result<StmtKind> {
        let symbol_kind = |index| match self.tokens.kind(index) {
            TokenKind::Function => Some(SymbolKind::Function),
            TokenKind::Const => Some(SymbolKind::Constant),
            _ => None,
        };
        let common = symbol_kind(first(node) + 1);
        let start = first(node) + 1 + usize::from(common.is_some());
        let group = node.child_by_field_name("body");
        let prefix = if group.is_some() { [&*self.name(start)?.text, b"\\"].concat() } else { Vec::new() };
        let mut imports = Vec::new();
        for clause in children(group.unwrap_or(node)) {
            let mut index = first(clause).max(start);
            let own = symbol_kind(index).filter(|_| group.is_some() && common.is_none());
            index += usize::from(own.is_some());
            let is_absolute = self.tokens.kind(index) == TokenKind::FullyQualifiedName;
            self.require(
                index,
                self.tokens.kind(index) != TokenKind::RelativeName && !(is_absolute && group.is_some()),
            )?;
            imports.push(Import {
                kind: own.or(common).unwrap_or(SymbolKind::Class),
                name: [&prefix, &*self.name(index)?.text].concat().into(),
                alias: (last(clause) > index).then(|| self.identifier(last(clause))).transpose()?,
                at: self.at(clause),
            });
        }
        Ok(StmtKind::Use(imports))
    }

    fn constants(&mut self, node: Node) -> Result<StmtKind> {
        let start = self.after_attributes(node);
        self.expect(start, TokenKind::Const)?;
        self.require(start + 2, node.child_by_field_name("type").is_none())?;
        let attributes = self.attributes(node)?;
        let elements = children(node).into_iter().filter(|part| part.kind() == "const_element");
        let constants = self.each(elements, |this, element| this.element(element, this.identifier(first(element))?))?;
        Ok(StmtKind::Const { attributes, constants })
    }
}

/// The expressions of a comma list, which the grammar nests.
fn sequence(mut rest: Option<Node>) -> Vec<Node> {
    let mut nodes = Vec::new();
    while let Some(pair) = rest.filter(|node| node.kind() == "sequence_expression") {
        nodes.extend(pair.named_child(0));
        rest = pair.named_child(1);
    }
    nodes.extend(rest);
    nodes
}

/// Gives the clause back if neither this `if` nor one at its end can take it.
fn attach_to_if(arms: &mut Vec<IfArm>, otherwise: &mut Option<Box<Stmt>>, clause: Clause) -> Option<Clause> {
    if let Some(otherwise) = otherwise {
        return attach(otherwise, clause);
    }
    match attach(&mut arms.last_mut()?.body, clause)? {
        Clause::Arm(arm) => arms.push(arm),
        Clause::Else(body) => *otherwise = Some(Box::new(body)),
    }
    None
}

fn attach(statement: &mut Stmt, clause: Clause) -> Option<Clause> {
    match &mut statement.kind {
        StmtKind::If { arms, otherwise } if !matches!(arms[0].body.kind, StmtKind::Sequence(_)) => {
            attach_to_if(arms, otherwise, clause)
        }
        StmtKind::While { body, .. } | StmtKind::For { body, .. } | StmtKind::Declare { body: Some(body), .. } => {
            attach(body, clause)
        }
        StmtKind::Foreach(foreach) => attach(&mut foreach.body, clause),
        _ => Some(clause),
    }
}
