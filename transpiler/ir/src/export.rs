//! Spells the syntax tree as PHP does in the message of a failed `assert` and in reflection.

mod declaration;
mod expression;
mod statement;

use php2rs_syntax::ast::{self, NameKind, SymbolKind};

use crate::Bytes;

type Resolve<'a> = &'a dyn Fn(SymbolKind, &ast::Name) -> Bytes;

/// The description of an `assert` that has this as its only argument.
pub(crate) fn assertion(argument: &ast::Argument) -> Vec<u8> {
    let mut writer = Writer { text: b"assert(".to_vec(), depth: 0, resolve: None };
    writer.argument(argument);
    writer.put(")");
    writer.text
}

/// A constant expression, which PHP shows with its names resolved.
pub(crate) fn constant(expr: &ast::Expr, resolve: Resolve) -> Vec<u8> {
    let mut writer = Writer { text: Vec::new(), depth: 0, resolve: Some(resolve) };
    writer.expr(expr, 0);
    writer.text
}

struct Writer<'a> {
    text: Vec<u8>,
    depth: usize,
    resolve: Option<Resolve<'a>>,
}

impl Writer<'_> {
    fn put(&mut self, text: impl AsRef<[u8]>) -> &mut Self {
        self.text.extend_from_slice(text.as_ref());
        self
    }

    fn put_if(&mut self, condition: bool, text: &str) -> &mut Self {
        self.put(if condition { text } else { "" })
    }

    fn indent(&mut self) -> &mut Self {
        self.put("    ".repeat(self.depth))
    }

    fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        separator: &str,
        mut write: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for (index, item) in items.into_iter().enumerate() {
            write(self.put_if(index > 0, separator), item);
        }
        self
    }

    fn optional<T>(
        &mut self,
        prefix: &str,
        item: Option<T>,
        write: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        self.put_if(item.is_some(), prefix).list(item, "", write)
    }

    /// ` {`, the indented lines that `write` gives, and `}`.
    fn braces(&mut self, write: impl FnOnce(&mut Self) -> &mut Self) -> &mut Self {
        self.put(" {\n").depth += 1;
        write(self).depth -= 1;
        self.indent().put("}")
    }

    fn name(&mut self, name: &ast::Name) -> &mut Self {
        self.put_if(name.kind == NameKind::FullyQualified, "\\")
            .put_if(name.kind == NameKind::Relative, "namespace\\")
            .put(&name.text)
    }

    fn names(&mut self, names: &[ast::Name], separator: &str) -> &mut Self {
        self.list(names, separator, Self::name)
    }
}
