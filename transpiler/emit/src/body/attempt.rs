//! `try`, and the jumps that a `finally` block holds up. A `try` is a labelled block that gives a `Result`.

use php2rs_ir::{Catch, Line, LoopId, Stmt};
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::Lifetime;

use super::Body;
use crate::code::{Code, Form};
use crate::pool::number;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Exit {
    Break(LoopId),
    Continue(LoopId),
}

/// A `try` with a `finally`, while its body and its catches are written.
pub(super) struct Finalizer {
    label: Lifetime,
    /// How many loops enclose it.
    depth: usize,
    /// The variable that holds the number of the jump that waits.
    jump: Ident,
    exits: Vec<Exit>,
    /// The variable that holds the value to return, and whether it is used.
    returned: (Ident, bool),
}

impl<'a> Body<'_, 'a> {
    pub(super) fn exit(&mut self, exit: Exit) -> TokenStream {
        let (Exit::Break(id) | Exit::Continue(id)) = exit;
        let depth = self.loops.iter().rposition(|enclosing| enclosing.id == id).expect("a jump is within its loop");
        if let Some(Finalizer { label, jump, exits, .. }) =
            self.finalizers.last_mut().filter(|finalizer| finalizer.depth > depth)
        {
            exits.push(exit);
            let number = number(exits.len());
            return quote!(#jump = #number; break #label Ok(()););
        }
        match (exit, &mut self.loops[depth]) {
            (Exit::Break(_), super::Loop { label, .. }) => quote!(break #label;),
            (Exit::Continue(_), super::Loop { label, next: None, .. }) => quote!(continue #label;),
            (Exit::Continue(_), super::Loop { next: Some((next, is_used)), .. }) => {
                *is_used = true;
                quote!(break #next;)
            }
        }
    }

    /// Returns `value`, which has the function's own form.
    pub(super) fn exit_with(&mut self, value: TokenStream) -> TokenStream {
        let Some(Finalizer { label, returned: (returned, is_used), .. }) = self.finalizers.last_mut() else {
            return quote!(return Ok(#value););
        };
        *is_used = true;
        quote!(#returned = Some(#value); break #label Ok(());)
    }

    /// A block that gives the `Result` of what `write` writes.
    fn guarded(&mut self, label: Lifetime, write: impl FnOnce(&mut Self) -> TokenStream) -> TokenStream {
        self.handlers.push(label.clone());
        let code = write(self);
        self.handlers.pop();
        quote!(#label: { #code Ok(()) })
    }

    pub(super) fn attempt(
        &mut self,
        body: &'a [Stmt],
        catches: &'a [Catch],
        finally: Option<&'a [Stmt]>,
        line: Line,
    ) -> TokenStream {
        let Some(finally) = finally else { return self.catching(body, catches, line) };
        let (label, jump, returned) = (self.label("try"), self.names.lower(b"jump"), self.names.lower(b"returned"));
        let finalizer = Finalizer {
            label: label.clone(),
            depth: self.loops.len(),
            jump: jump.clone(),
            exits: Vec::new(),
            returned: (returned.clone(), false),
        };
        self.finalizers.push(finalizer);
        let tried = self.guarded(label, |this| this.catching(body, catches, line));
        let Finalizer { exits, returned: (_, returns), .. } = self.finalizers.pop().expect("it was pushed above");

        let (outcome, waiting, label) =
            (self.names.lower(b"outcome"), self.names.lower(b"waiting"), self.label("finally"));
        let suspend = self.operation(Form::Other, quote!(Waiting::hold), line, quote!(#outcome));
        let (cleanup, resume) = (
            self.guarded(label, |this| [this.settle(line), this.block(finally)].into_iter().collect()),
            self.tried(quote!(#waiting.resume(#outcome))),
        );
        let declare = [
            (!exits.is_empty()).then(|| quote!(let mut #jump = 0;)),
            returns.then(|| quote!(let mut #returned = None;)),
        ];
        let mut jumps = TokenStream::new();
        for (exit, index) in exits.into_iter().zip(1..) {
            let (exit, index) = (self.exit(exit), number(index));
            jumps.extend(quote!(if #jump == #index { #exit }));
        }
        let leave = returns
            .then(|| self.exit_with(quote!(#returned)))
            .map(|leave| quote!(if let Some(#returned) = #returned { #leave }));
        quote!({
            #(#declare)*
            let #outcome: Result<()> = #tried;
            let #waiting = #suspend;
            let #outcome: Result<()> = #cleanup;
            #resume;
            #jumps
            #leave
        })
    }

    fn catching(&mut self, body: &'a [Stmt], catches: &'a [Catch], line: Line) -> TokenStream {
        if catches.is_empty() {
            return self.block(body);
        }
        let (label, outcome, exception) =
            (self.label("try"), self.names.lower(b"outcome"), self.names.lower(b"exception"));
        let tried = self.guarded(label, |this| this.block(body));
        let (caught, thrown) = (
            self.operation(Form::Value, quote!(catch_exception), line, quote!(#outcome)),
            Code::new(Form::Value, &exception),
        );
        let arm = |catch: &'a Catch| {
            let tests: Vec<_> =
                catch.classes.iter().map(|class| self.instance_test(&thrown, class, catch.line)).collect();
            let keep =
                catch.variable.map_or(quote!(drop(#exception);), |variable| self.store(variable, &thrown, catch.line));
            let (settle, body) = (self.settle(catch.line), self.block(&catch.body));
            quote!(if #(#tests)||* { #keep #settle #body } else)
        };
        let (arms, rethrow): (Vec<_>, _) =
            (catches.iter().map(arm).collect(), self.tried(quote!(raise(Throw::value(#exception)))));
        quote! {
            let #outcome: Result<()> = #tried;
            if let Err(#outcome) = #outcome {
                let #exception = #caught;
                #(#arms)* { #rethrow; }
            }
        }
    }
}
