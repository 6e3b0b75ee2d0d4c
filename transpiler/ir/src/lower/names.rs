//! Resolves names against the namespace and its imports.

use std::collections::{HashMap, HashSet};

use php2rs_syntax::ast::{self, NameKind, SymbolKind};

use super::{Lowerer, Result, is_any, show};
use crate::{Bytes, ClassName, ExprKind, FunctionKind, GlobalName, Literal, NoticeLevel};

const SCOPE_WORDS: &[&str] = &["self", "parent", "static"];

const TYPE_WORDS: &[&str] = &[
    "bool", "false", "float", "int", "null", "string", "true", "void", "never", "iterable", "object", "mixed", "array",
    "callable",
];

#[derive(Default)]
pub(super) struct Names {
    pub(super) namespace: Bytes,
    /// The last namespace that had a name, with a trailing `\`.
    pub(super) last_prefix: Bytes,
    imports: HashMap<Key, Bytes>,
    declared: HashSet<Key>,
}

#[derive(PartialEq, Eq, Hash)]
struct Key(SymbolKind, Vec<u8>);

impl Key {
    /// Only the last part of a constant's name is case-sensitive.
    fn new(kind: SymbolKind, name: &[u8]) -> Self {
        let mut folded = name.to_vec();
        let exact = if kind == SymbolKind::Constant { last_part(name).len() } else { 0 };
        folded[..name.len() - exact].make_ascii_lowercase();
        Self(kind, folded)
    }
}

impl Names {
    pub(super) fn enter(&mut self, namespace: Bytes) {
        if !namespace.is_empty() {
            self.last_prefix = [&namespace, b"\\".as_slice()].concat().into();
        }
        self.namespace = namespace;
        self.imports.clear();
        self.declared.clear();
    }

    pub(super) fn qualify(&self, name: &[u8]) -> Bytes {
        if self.namespace.is_empty() { name.into() } else { [&self.namespace, b"\\".as_slice(), name].concat().into() }
    }

    pub(super) fn import(&self, kind: SymbolKind, alias: &[u8]) -> Option<&Bytes> {
        self.imports.get(&Key::new(kind, alias))
    }

    pub(super) fn resolve(&self, kind: SymbolKind, name: &ast::Name) -> GlobalName {
        let exact = |name| GlobalName { name, fallback: None };
        match name.kind {
            NameKind::FullyQualified => exact(name.text.clone()),
            NameKind::Relative => exact(self.qualify(&name.text)),
            NameKind::Qualified => {
                let (first, rest) = name.text.split_at(name.text.iter().position(|&byte| byte == b'\\').unwrap_or(0));
                exact(
                    self.import(SymbolKind::Class, first)
                        .map_or_else(|| self.qualify(&name.text), |it| [it, rest].concat().into()),
                )
            }
            NameKind::Unqualified => self.import(kind, &name.text).cloned().map(exact).unwrap_or_else(|| GlobalName {
                name: self.qualify(&name.text),
                fallback: (!self.namespace.is_empty()).then(|| name.text.clone()),
            }),
        }
    }
}

pub(super) fn last_part(name: &[u8]) -> &[u8] {
    name.rsplit(|&byte| byte == b'\\').next().unwrap_or(name)
}

pub(super) fn is_reserved(name: &[u8]) -> bool {
    is_any(last_part(name), SCOPE_WORDS) || is_any(last_part(name), TYPE_WORDS)
}

/// `self`, `parent` or `static`.
pub(super) fn scope_word(name: &ast::Name) -> Option<ClassName> {
    let index =
        SCOPE_WORDS.iter().position(|word| name.kind == NameKind::Unqualified && is_any(&name.text, &[word]))?;
    [ClassName::Scope, ClassName::Parent, ClassName::Static].into_iter().nth(index)
}

impl Lowerer {
    pub(super) fn import(&mut self, import: &ast::Import) -> Result<()> {
        let alias = import.alias.as_deref().unwrap_or(last_part(&import.name));
        let (name, shown) = (show(&import.name), show(alias));
        if import.alias.is_none() && *alias == *import.name && self.names.namespace.is_empty() {
            self.notice(
                NoticeLevel::Warning,
                format!("The use statement with non-compound name '{name}' has no effect"),
            );
        }
        let word = match import.kind {
            SymbolKind::Class => "",
            SymbolKind::Function => " function",
            SymbolKind::Constant => " const",
        };
        let is_special = import.kind == SymbolKind::Class && is_reserved(alias);
        refuse_if!(self, is_special, "Cannot use {name} as {shown} because '{shown}' is a special class name");
        let local = self.names.qualify(alias);
        let is_declared =
            self.names.declared.contains(&Key::new(import.kind, &local)) && !local.eq_ignore_ascii_case(&import.name);
        let is_imported = self.names.imports.insert(Key::new(import.kind, alias), import.name.clone()).is_some();
        refuse_if!(
            self,
            is_declared || is_imported,
            "Cannot use{word} {name} as {shown} because the name is already in use"
        );
        Ok(())
    }

    /// The full name of a symbol that this file declares.
    pub(super) fn declare_name(&mut self, kind: SymbolKind, short: &[u8]) -> Result<Bytes> {
        let name = self.names.qualify(short);
        if self.names.import(kind, short).is_some_and(|import| Key::new(kind, import) != Key::new(kind, &name)) {
            let name = show(&name);
            return Err(self.error(match kind {
                SymbolKind::Class => format!("Cannot redeclare class {name} (previously declared as local import)"),
                SymbolKind::Function => {
                    format!("Cannot redeclare function {name}() (previously declared as local import)")
                }
                SymbolKind::Constant => format!("Cannot declare const {name} because the name is already in use"),
            }));
        }
        self.names.declared.insert(Key::new(kind, &name));
        Ok(name)
    }

    pub(super) fn resolve_class(&self, name: &ast::Name) -> Result<Bytes> {
        if is_any(&name.text, SCOPE_WORDS) {
            refuse_if!(
                self,
                name.kind == NameKind::FullyQualified,
                "'\\{}' is an invalid class name",
                show(&name.text)
            );
            refuse_if!(
                self,
                name.kind == NameKind::Relative,
                "'namespace\\{}' is an invalid class name",
                show(&name.text)
            );
            return Ok(name.text.clone());
        }
        Ok(self.names.resolve(SymbolKind::Class, name).name)
    }

    /// A name in a declaration, where `self` and its like have no meaning.
    pub(super) fn declared_class(&self, name: &ast::Name, role: &str) -> Result<Bytes> {
        refuse_if!(
            self,
            scope_word(name).is_some(),
            "Cannot use \"{}\" as {role} name, as it is reserved",
            show(&name.text)
        );
        self.resolve_class(name)
    }

    pub(super) fn class_ref(&mut self, class: &ast::ClassRef) -> Result<ClassName> {
        match class {
            ast::ClassRef::Name(name) => self.class_name(name),
            ast::ClassRef::Anonymous(class) => self.class(class).map(ClassName::Anonymous),
            ast::ClassRef::Value(value) => {
                let value = self.link(value)?;
                match value.kind {
                    ExprKind::Literal(Literal::String(text)) => {
                        let kind =
                            if is_any(&text, SCOPE_WORDS) { NameKind::Unqualified } else { NameKind::FullyQualified };
                        self.class_name(&ast::Name {
                            text: text.strip_prefix(b"\\").unwrap_or(&text).into(),
                            kind,
                            at: self.at,
                        })
                    }
                    _ if super::constant::literal_type(&value).is_some() => Err(self.error("Illegal class name")),
                    _ => Ok(ClassName::Value(Box::new(value))),
                }
            }
        }
    }

    pub(super) fn class_name(&self, name: &ast::Name) -> Result<ClassName> {
        let Some(class) = scope_word(name) else { return self.resolve_class(name).map(ClassName::Named) };
        if !self.body.is_constant {
            self.check_scope(&class)?;
        }
        Ok(class)
    }

    pub(super) fn check_scope(&self, class: &ClassName) -> Result<()> {
        let word = match class {
            ClassName::Scope => "self",
            ClassName::Parent => "parent",
            ClassName::Static => "static",
            _ => return Ok(()),
        };
        if self.is_scope_known() {
            refuse_if!(self, self.class.is_none(), "Cannot use \"{word}\" when no class scope is active");
            let is_orphan = word == "parent" && self.class.as_ref().is_some_and(|class| class.parent.is_none());
            refuse_if!(self, is_orphan, "Cannot use \"parent\" when current class scope has no parent");
        }
        Ok(())
    }

    /// A closure may be bound, a trait used, and a file included, in any class.
    pub(super) fn is_scope_known(&self) -> bool {
        match (&self.class, self.function.kind) {
            (_, FunctionKind::Closure { .. }) => false,
            (Some(class), _) => class.kind != ast::ClassKind::Trait,
            (None, kind) => kind != FunctionKind::Main,
        }
    }

    /// The name, if it is known before the program runs.
    pub(super) fn known_name(&self, class: &ClassName) -> Option<Bytes> {
        let scope = self.class.as_ref().filter(|_| self.is_scope_known());
        match class {
            ClassName::Named(name) => Some(name.clone()),
            ClassName::Scope => scope.filter(|scope| !scope.is_anonymous).map(|scope| scope.name.clone()),
            ClassName::Parent => scope?.parent.clone(),
            ClassName::Static | ClassName::Value(_) | ClassName::Anonymous(_) => None,
        }
    }
}
