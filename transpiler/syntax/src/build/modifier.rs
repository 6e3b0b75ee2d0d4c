//! Modifiers, which PHP checks while it parses.

use std::ops::Range;

use super::{Builder, Result};
use crate::Error;
use crate::ast::{Modifiers, Visibility};
use crate::token::TokenKind::{self, *};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Target {
    Class,
    AnonymousClass,
    Constant,
    Property,
    Method,
    Parameter,
    Hook,
}

impl Target {
    fn takes(self, kind: TokenKind) -> bool {
        match self {
            Self::Class => matches!(kind, Abstract | Final | Readonly),
            Self::AnonymousClass => kind == Readonly,
            Self::Constant => matches!(kind, Public | Protected | Private | Final),
            Self::Property => true,
            Self::Method => matches!(kind, Public | Protected | Private | Final | Abstract | Static),
            Self::Parameter => !matches!(kind, Abstract | Static),
            Self::Hook => kind == Final,
        }
    }

    fn noun(self) -> &'static str {
        match self {
            Self::Class => "class",
            Self::AnonymousClass => "anonymous class",
            Self::Constant => "class constant",
            Self::Property => "property",
            Self::Method => "method",
            Self::Parameter => "parameter",
            Self::Hook => "property hook",
        }
    }
}

impl Builder<'_> {
    /// The index after the modifiers that start at `start`.
    pub(super) fn end_of_modifiers(&self, start: usize) -> usize {
        (start..).find(|&index| !self.tokens.kind(index).is_modifier()).unwrap_or(start)
    }

    pub(super) fn modifiers(&self, range: Range<usize>, target: Target) -> Result<Modifiers> {
        let mut modifiers = Modifiers::default();
        for index in range {
            let (kind, at) = (self.tokens.kind(index), self.tokens.at(index));
            let word = kind.spelling().unwrap_or_default();
            if matches!(target, Target::Class | Target::AnonymousClass) {
                self.require(index, Target::Class.takes(kind))?;
            }
            if !target.takes(kind) {
                let article = if target == Target::AnonymousClass { "an" } else { "a" };
                return Err(Error::compile(
                    at,
                    format!("Cannot use the {word} modifier on {article} {}", target.noun()),
                ));
            }
            let set = |flag: &mut bool| std::mem::replace(flag, true).then_some(word);
            let restrict = |slot: &mut Option<Visibility>, to| slot.replace(to).map(|_| "access type");
            let repeated = match kind {
                Public => restrict(&mut modifiers.visibility, Visibility::Public),
                Protected => restrict(&mut modifiers.visibility, Visibility::Protected),
                Private => restrict(&mut modifiers.visibility, Visibility::Private),
                PublicSet => restrict(&mut modifiers.set_visibility, Visibility::Public),
                ProtectedSet => restrict(&mut modifiers.set_visibility, Visibility::Protected),
                PrivateSet => restrict(&mut modifiers.set_visibility, Visibility::Private),
                Static => set(&mut modifiers.is_static),
                Abstract => set(&mut modifiers.is_abstract),
                Final => set(&mut modifiers.is_final),
                _ => set(&mut modifiers.is_readonly),
            };
            if let Some(word) = repeated {
                return Err(Error::compile(at, format!("Multiple {word} modifiers are not allowed")));
            }
            if modifiers.is_abstract && modifiers.is_final {
                return Err(Error::compile(
                    at,
                    format!("Cannot use the final modifier on an abstract {}", target.noun()),
                ));
            }
        }
        Ok(modifiers)
    }
}
