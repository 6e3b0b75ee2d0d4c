//! Concatenation.

use php2rs_analysis::Kinds;
use php2rs_ir::{Expr, ExprKind, Line};
use proc_macro2::TokenStream;
use quote::quote;

use super::Body;
use super::operand::is_simple;
use crate::code::{Code, Form};

/// A longer chain is joined in parts, since rustc is slow on one huge expression.
const MAX_PIECES: usize = 32;

impl<'a> Body<'_, 'a> {
    pub(super) fn piece(&self, code: &Code, line: Line) -> TokenStream {
        match code.form {
            Form::Literal => quote!(Piece::Borrowed(&#code)),
            Form::Int => quote!(Piece::Int(#code)),
            _ => self.operation(Form::Other, quote!(piece), line, code.borrowed()).tokens,
        }
    }

    /// The pieces of a string, each converted in its turn. Any other expression is one piece.
    pub(super) fn pieces(&mut self, expr: &'a Expr, before: &mut TokenStream) -> Vec<TokenStream> {
        let (parts, paired) = match &expr.kind {
            ExprKind::Concat(parts) => (&parts[..], parts.len().min(2)),
            ExprKind::Interpolate(parts) => (&parts[..], 0),
            _ => (std::slice::from_ref(expr), 0),
        };
        // The first two operands of `.` are both evaluated before either is converted.
        let pair: Vec<_> = parts[..paired].iter().collect();
        let converts_loudly =
            paired == 2 && self.version.ty(pair[0]).may_be(Kinds::ARRAY | Kinds::OBJECT) && !is_simple(pair[1]);
        let mut codes = self.operands(&pair, converts_loudly, before).into_iter();
        let mut pieces = Vec::new();
        for (index, part) in parts.iter().enumerate() {
            let code = codes.next().unwrap_or_else(|| self.expr(part));
            let later = &parts[(index + 1).max(paired)..parts.len().min(index + MAX_PIECES + 1)];
            let is_changed =
                part.as_variable().is_some_and(|variable| later.iter().any(|other| self.changes(other, variable)));
            pieces.push(self.piece(&if is_changed { code.owned() } else { code }, expr.line));
            if pieces.len() == MAX_PIECES && index + 1 < parts.len() {
                let joined = self.names.lower(b"joined");
                before.extend(quote!(let #joined = concat(&[#(#pieces),*]);));
                pieces = vec![quote!(Piece::Owned(#joined))];
            }
        }
        pieces
    }

    /// The parts of a string as `Arg`s. Each is converted in its turn only if a later one could tell.
    fn parts(&mut self, expr: &Expr, parts: &'a [Expr], before: &mut TokenStream) -> Vec<TokenStream> {
        let paired = if matches!(expr.kind, ExprKind::Concat(_)) { parts.len().min(2) } else { 0 };
        let is_inert = |part: &Expr| match (&part.kind, part.as_variable()) {
            (ExprKind::Read(place), Some(variable)) => {
                !self.usage.is_shared(variable) && !self.version.root(place).may_be(Kinds::UNDEFINED)
            }
            _ => is_simple(part),
        };
        let last_active = parts.iter().rposition(|part| !is_inert(part)).unwrap_or(0);
        let is_loud = |this: &Self, index: usize| {
            last_active >= (index + 1).max(paired)
                && this.version.ty(&parts[index]).may_be(Kinds::ARRAY | Kinds::OBJECT | Kinds::FLOAT)
        };
        let pair: Vec<_> = parts[..paired].iter().collect();
        let mut codes =
            self.operands(&pair, paired == 2 && is_loud(self, 0) && !is_simple(pair[1]), before).into_iter();
        let convert = |(index, part): (usize, &'a Expr)| {
            let code = codes.next().unwrap_or_else(|| self.expr(part));
            let later = &parts[(index + 1).max(paired)..];
            match part.as_variable().is_some_and(|variable| later.iter().any(|other| self.changes(other, variable))) {
                _ if is_loud(self, index) => {
                    self.operation(Form::Value, quote!(compact::part), expr.line, code.value()).arg()
                }
                true => code.owned().arg(),
                false => code.arg(),
            }
        };
        parts.iter().enumerate().map(convert).collect()
    }

    pub(super) fn concatenate(&mut self, expr: &'a Expr) -> Code {
        let mut before = TokenStream::new();
        if let ExprKind::Concat(parts) | ExprKind::Interpolate(parts) = &expr.kind
            && self.is_compact
            && parts.len() <= MAX_PIECES
        {
            let parts = self.parts(expr, parts, &mut before);
            return self.operation(Form::Value, quote!(compact::join), expr.line, quote!(&[#(#parts),*])).after(before);
        }
        let pieces = self.pieces(expr, &mut before);
        Code::new(Form::Value, quote!(Value::from(concat(&[#(#pieces),*])))).after(before)
    }
}
