//! The top level of a file: namespaces, `declare` and what PHP hoists.

use php2rs_syntax::ast::{self, StmtKind as Ast};

use super::{Lowerer, Result, is_any, show};
use crate::{Bytes, Hoisted, NoticeLevel, Stmt, Ticks};

#[derive(Default)]
pub(super) struct Layout {
    style: Option<Style>,
    is_in_braces: bool,
    /// What has come before the current statement.
    preamble: Preamble,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Style {
    Braces,
    Semicolon,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Preamble {
    #[default]
    Declares,
    EmptyStatements,
    Code,
}

impl Lowerer {
    pub(super) fn file_statements(&mut self, statements: &[ast::Stmt], out: &mut Vec<Stmt>) -> Result<()> {
        self.guarded(statements, out, |this, statement, out| {
            let seen = match statement.kind {
                Ast::Declare { .. } | Ast::Namespace { .. } => Preamble::Declares,
                Ast::Empty => Preamble::EmptyStatements,
                _ => Preamble::Code,
            };
            this.layout.preamble = this.layout.preamble.max(seen);
            this.top_statement(statement, out)
        })
    }

    fn top_statement(&mut self, statement: &ast::Stmt, out: &mut Vec<Stmt>) -> Result<()> {
        self.at = statement.at;
        match &statement.kind {
            Ast::Empty | Ast::Namespace { .. } | Ast::HaltCompiler => return self.statement(statement, out),
            Ast::Block(statements) => self.guarded(statements, out, Self::top_statement)?,
            Ast::Function(function) => {
                let id = self.named_function(function)?;
                self.hoisted.push(Hoisted::Function(id));
            }
            Ast::Class(class) => {
                let id = self.declare_class(class, out)?;
                if is_hoistable(class) {
                    self.hoisted.push(Hoisted::Class(id));
                }
            }
            _ => self.statement(statement, out)?,
        }
        if self.options.ticks == Ticks::Php5
            && matches!(statement.kind, Ast::Block(_) | Ast::Function(_) | Ast::Class(_))
        {
            self.tick(out);
        }
        let is_outside = self.layout.style == Some(Style::Braces) && !self.layout.is_in_braces;
        refuse_if!(
            self,
            is_outside && !matches!(statement.kind, Ast::Block(_)),
            "No code may exist outside of namespace {{}}"
        );
        Ok(())
    }

    pub(super) fn namespace(
        &mut self,
        name: Option<&Bytes>,
        body: Option<&[ast::Stmt]>,
        out: &mut Vec<Stmt>,
    ) -> Result<()> {
        let style = if body.is_some() { Style::Braces } else { Style::Semicolon };
        let earlier = self.layout.style.replace(style);
        let is_mixed = earlier.is_some_and(|earlier| earlier != style);
        refuse_if!(
            self,
            is_mixed,
            "Cannot mix bracketed namespace declarations with unbracketed namespace declarations"
        );
        refuse_if!(self, self.layout.is_in_braces, "Namespace declarations cannot be nested");
        refuse_if!(
            self,
            earlier.is_none() && self.layout.preamble == Preamble::Code,
            "Namespace declaration statement has to be the very first statement or after any declare call in the script"
        );
        let name = name.cloned().unwrap_or_default();
        refuse_if!(self, is_any(&name, &["namespace"]), "Cannot use '{}' as namespace name", show(&name));
        self.layout.preamble = Preamble::Code;
        self.names.enter(name);
        if let Some(body) = body {
            self.layout.is_in_braces = true;
            self.guarded(body, out, Self::top_statement)?;
            self.layout.is_in_braces = false;
            self.names.enter(Bytes::default());
        }
        Ok(())
    }

    pub(super) fn declare(
        &mut self,
        directives: &[ast::Element],
        body: Option<&ast::Stmt>,
        out: &mut Vec<Stmt>,
    ) -> Result<()> {
        let outer_interval = self.tick_interval;
        for directive in directives {
            self.directive(directive, body.is_some())?;
        }
        let Some(body) = body else {
            self.tick(out);
            return Ok(());
        };
        let preamble = std::mem::replace(&mut self.layout.preamble, Preamble::Code);
        // A `declare` and its braces count as one statement under PHP 5's rule.
        match &body.kind {
            Ast::Block(statements) => self.block(statements, out)?,
            _ => self.block(std::slice::from_ref(body), out)?,
        }
        if self.options.ticks == Ticks::Modern {
            self.tick_interval = outer_interval;
        }
        self.tick(out);
        (self.tick_interval, self.layout.preamble) = (outer_interval, preamble);
        Ok(())
    }

    fn directive(&mut self, directive: &ast::Element, has_body: bool) -> Result<()> {
        let name = directive.name.to_ascii_lowercase();
        let is_first = self.layout.preamble == Preamble::Declares;
        refuse_if!(self, directive.value.is_none() && name == b"encoding", "Encoding must be a literal");
        let Some(value) = &directive.value else {
            return Err(self.error(format!("declare({}) value must be a literal", show(&directive.name))));
        };
        match name.as_slice() {
            b"ticks" => {
                self.tick_interval = match &value.kind {
                    ast::ExprKind::Int(interval) => *interval as u32,
                    ast::ExprKind::Float(interval) => *interval as u32,
                    ast::ExprKind::String(interval) => show(interval).trim().parse().unwrap_or(0),
                    _ => 0,
                };
            }
            b"encoding" => {
                let message = "declare(encoding=...) ignored because Zend multibyte feature is turned off by settings";
                self.notice(NoticeLevel::CompileWarning, message);
                refuse_if!(
                    self,
                    !is_first,
                    "Encoding declaration pragma must be the very first statement in the script"
                );
            }
            b"strict_types" => {
                refuse_if!(self, !is_first, "strict_types declaration must be the very first statement in the script");
                refuse_if!(self, has_body, "strict_types declaration must not use block mode");
                refuse_if!(
                    self,
                    !matches!(value.kind, ast::ExprKind::Int(0 | 1)),
                    "strict_types declaration must have 0 or 1 as its value"
                );
                self.strict_types |= matches!(value.kind, ast::ExprKind::Int(1));
            }
            _ => self.notice(NoticeLevel::CompileWarning, format!("Unsupported declare '{}'", show(&directive.name))),
        }
        Ok(())
    }
}

/// PHP declares no class early that uses a trait or has an interface, even one that `enum` or `__toString` implies.
fn is_hoistable(class: &ast::Class) -> bool {
    let needs_linking = |member: &ast::Member| match member {
        ast::Member::Traits { .. } => true,
        ast::Member::Method(method) => class.kind != ast::ClassKind::Trait && is_any(&method.name, &["__toString"]),
        _ => false,
    };
    class.kind != ast::ClassKind::Enum && class.interfaces.is_empty() && !class.members.iter().any(needs_linking)
}
