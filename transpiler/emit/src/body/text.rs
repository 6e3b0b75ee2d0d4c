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

    pub(super) fn concatenate(&mut self, expr: &'a Expr) -> Code {
        let mut before = TokenStream::new();
        let pieces = self.pieces(expr, &mut before);
        Code::new(Form::Value, quote!(Value::from(concat(&[#(#pieces),*])))).after(before)
    }
}
