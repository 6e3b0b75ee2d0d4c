//! Builds the typed tree from tree-sitter's nodes and the tokens, and refuses what only the grammar accepts.

mod class;
mod expression;
mod function;
mod literal;
mod modifier;
mod operator;
mod statement;
mod string;

pub(crate) use literal::integer;
use tree_sitter::Node;

use crate::ast::{Bytes, File, Name, NameKind, Notice};
use crate::token::{TokenKind, Tokens};
use crate::{Error, Location, MAX_NESTING};

type Result<T> = std::result::Result<T, Error>;

pub(crate) fn build(tokens: &Tokens, root: Node) -> Result<File> {
    let mut builder =
        Builder { tokens, depth: 0, has_yield: false, doc_comments_from: 0, notices: Vec::new(), halt_offset: None };
    let statements = builder.top_statements(root)?;
    Ok(File { statements, notices: builder.notices, halt_offset: builder.halt_offset, end: tokens.at(tokens.len()) })
}

struct Builder<'a> {
    tokens: &'a Tokens<'a>,
    depth: u32,
    /// Whether the innermost function has had a `yield`.
    has_yield: bool,
    /// Doc comments before this byte belong to earlier declarations.
    doc_comments_from: u32,
    notices: Vec<Notice>,
    halt_offset: Option<u32>,
}

/// The index of a node's first token.
fn first(node: Node) -> usize {
    node.start_position().row
}

/// The index of a node's last token.
fn last(node: Node) -> usize {
    node.end_position().row
}

fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).collect()
}

fn child_of_kind<'t>(node: Node<'t>, kind: &str) -> Option<Node<'t>> {
    node.named_children(&mut node.walk()).find(|child| child.kind() == kind)
}

impl Builder<'_> {
    fn field<'t>(&self, node: Node<'t>, name: &str) -> Result<Node<'t>> {
        node.child_by_field_name(name).ok_or_else(|| self.tokens.unexpected(last(node)))
    }

    fn child<'t>(&self, node: Node<'t>, index: u32) -> Result<Node<'t>> {
        node.named_child(index).ok_or_else(|| self.tokens.unexpected(last(node)))
    }

    fn each<'t, T>(
        &mut self,
        nodes: impl IntoIterator<Item = Node<'t>>,
        mut build: impl FnMut(&mut Self, Node<'t>) -> Result<T>,
    ) -> Result<Vec<T>> {
        nodes.into_iter().map(|node| build(self, node)).collect()
    }

    fn at(&self, node: Node) -> Location {
        Location { end: self.tokens.at(last(node)).end, ..self.tokens.at(first(node)) }
    }

    fn require(&self, index: usize, is_valid: bool) -> Result<()> {
        if is_valid { Ok(()) } else { Err(self.tokens.unexpected(index)) }
    }

    fn expect(&self, index: usize, kind: TokenKind) -> Result<()> {
        self.require(index, self.tokens.kind(index) == kind)
    }

    /// Counts one level of nesting, until the enclosing [`Self::nested`] ends.
    fn deepen(&mut self, index: usize) -> Result<()> {
        self.depth += 1;
        if self.depth > MAX_NESTING { Err(Error::too_deep(self.tokens.at(index))) } else { Ok(()) }
    }

    fn nested<T>(&mut self, index: usize, build: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let depth = self.depth;
        self.deepen(index)?;
        let built = build(self);
        self.depth = depth;
        built
    }

    fn name(&self, index: usize) -> Result<Name> {
        let (kind, prefix) = match self.tokens.kind(index) {
            TokenKind::Identifier => (NameKind::Unqualified, ""),
            TokenKind::QualifiedName => (NameKind::Qualified, ""),
            TokenKind::FullyQualifiedName => (NameKind::FullyQualified, "\\"),
            TokenKind::RelativeName => (NameKind::Relative, "namespace\\"),
            _ => return Err(self.tokens.unexpected(index)),
        };
        Ok(Name { text: self.tokens.text(index)[prefix.len()..].into(), kind, at: self.tokens.at(index) })
    }

    /// A keyword that stands as a name.
    fn word(&self, index: usize, kind: NameKind) -> Name {
        let text = self.tokens.kind(index).spelling().unwrap_or_default();
        Name { text: text.as_bytes().into(), kind, at: self.tokens.at(index) }
    }

    fn class_name(&self, index: usize) -> Result<Name> {
        if self.tokens.kind(index) == TokenKind::Static {
            Ok(self.word(index, NameKind::Unqualified))
        } else {
            self.name(index)
        }
    }

    fn identifier(&self, index: usize) -> Result<Bytes> {
        self.expect(index, TokenKind::Identifier)?;
        Ok(self.tokens.text(index).into())
    }

    /// An identifier, or a keyword that is used as one.
    fn member_name(&self, index: usize) -> Result<Bytes> {
        match self.tokens.kind(index) {
            TokenKind::OpenTagWithEcho => {
                Err(Error::parse(self.tokens.at(index), "Cannot use \"<?=\" as an identifier"))
            }
            kind if kind.is_keyword() && kind != TokenKind::HaltCompiler => Ok(self.tokens.text(index).into()),
            _ => self.identifier(index),
        }
    }

    fn variable_name(&self, index: usize) -> Result<Bytes> {
        match self.tokens.kind(index) {
            TokenKind::Variable => Ok(self.tokens.text(index)[1..].into()),
            TokenKind::StringVarname => Ok(self.tokens.text(index).into()),
            _ => Err(self.tokens.unexpected(index + 1)),
        }
    }

    /// Takes the doc comment that is pending at this token.
    fn doc_comment(&mut self, index: usize) -> Option<Bytes> {
        let comment = self.tokens.doc_comment(self.doc_comments_from, index);
        self.doc_comments_from = self.doc_comments_from.max(self.tokens.at(index).start);
        comment.map(Bytes::from)
    }
}
