//! A PHP body as a Rust function.

mod array;
mod assignment;
mod attempt;
mod call;
mod class;
mod compact;
mod direct;
mod expression;
mod guess;
mod operand;
mod operator;
mod place;
mod release;
mod signature;
mod statement;
mod test;
mod text;
mod variable;

use php2rs_analysis::{Heat, Usage, Variant, Version, World};
use php2rs_ir::{Function, FunctionId, FunctionKind, Line, LoopId};
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use signature::Context;
pub(crate) use signature::entry;
use syn::Lifetime;

use crate::code::{Code, Form};
use crate::module::Module;
use crate::names::Names;
use crate::pool::number;

/// A body with more expressions than this pushes its frame on entry, which takes less code than a push at each call.
const MAX_LAZY_SIZE: u32 = 80;

struct Body<'m, 'a> {
    module: &'m mut Module<'a>,
    world: &'a World<'a>,
    id: FunctionId,
    function: &'a Function,
    usage: &'a Usage,
    version: &'a Version,
    context: Context,
    /// The frame is pushed only around calls and slow paths.
    is_lazy: bool,
    /// Nothing that it calls can take a backtrace.
    is_silent: bool,
    /// The operations that are being written are called, not inlined.
    is_compact: bool,
    /// The function is its own entry for dynamic calls, and has no other.
    is_entry: bool,
    calls_directly: bool,
    names: Names,
    /// By variable.
    variables: Vec<Ident>,
    labels: usize,
    /// Where a throw goes, innermost last. With none it leaves the function.
    handlers: Vec<Lifetime>,
    finalizers: Vec<attempt::Finalizer>,
    loops: Vec<Loop>,
    /// The enclosing `?->` chains.
    chains: Vec<Lifetime>,
}

struct Loop {
    id: LoopId,
    label: Lifetime,
    /// The block that `continue` leaves, where more follows the body. It says whether that is used.
    next: Option<(Lifetime, bool)>,
}

pub(crate) fn emit<'a>(module: &mut Module<'a>, id: FunctionId, variant: Variant, version: &'a Version) -> TokenStream {
    let analysis = module.analysis;
    let (function, usage) = (analysis.unit.function(id), analysis.usage(id));
    let mut names = Names::within(module.function_names.clone());
    let variables = function
        .variables
        .iter()
        .map(|variable| names.lower(variable::name(variable).unwrap_or(b"temporary")))
        .collect();
    let is_lazy = usage.heat == Heat::Hot
        && function.expression_count <= MAX_LAZY_SIZE
        && !(usage.has_loop || function.is_generator || function.kind == FunctionKind::Main)
        && !usage.is_changed[..function.parameters.len()].contains(&true);
    let (world, context) = (&analysis.world, Context::of(&analysis.world, id));
    let (handlers, finalizers, loops, chains) = Default::default();
    Body {
        module,
        world,
        id,
        function,
        usage,
        version,
        context,
        is_lazy,
        is_silent: analysis.is_silent(id, variant),
        is_compact: usage.heat != Heat::Hot,
        is_entry: signature::is_entry(analysis, id),
        calls_directly: false,
        names,
        variables,
        labels: 0,
        handlers,
        finalizers,
        loops,
        chains,
    }
    .function(variant)
}

impl Body<'_, '_> {
    /// Where an operation on `line` is.
    fn at(&self, line: Line) -> TokenStream {
        let line = number(line);
        if self.is_lazy { quote!(frame.line(#line)) } else { quote!(line(#line)) }
    }

    /// The out-of-line operation `compact` where that is wanted, and otherwise `inline`.
    fn pick(&self, inline: TokenStream, compact: &str) -> TokenStream {
        let compact = quote::format_ident!("{compact}");
        if self.is_compact { quote!(compact::#compact) } else { inline }
    }

    /// Writes code that runs more or less often than that around it.
    fn with_compactness<T>(&mut self, is_compact: bool, write: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.is_compact, is_compact);
        let written = write(self);
        self.is_compact = outer;
        written
    }

    /// The value of `result`, or else the jump to the handler.
    fn tried(&self, result: TokenStream) -> TokenStream {
        match self.handlers.last() {
            Some(handler) => quote!(attempt!(#handler, #result)),
            None => quote!(#result?),
        }
    }

    /// Calls a runtime function that takes the location first.
    fn operation(&self, form: Form, function: TokenStream, line: Line, operands: TokenStream) -> Code {
        let at = self.at(line);
        Code::new(form, self.tried(quote!(#function(#at, #operands))))
    }

    /// Evaluates `operands`, and then the `Result` that `operate` makes of them, with the frames at `line`.
    fn located<const N: usize>(
        &mut self,
        form: Form,
        line: Line,
        operands: [Code; N],
        operate: impl FnOnce([Code; N]) -> TokenStream,
    ) -> Code {
        let mut before = TokenStream::new();
        let operation = operate(operands.map(|operand| self.fix(operand, &mut before)));
        let at = self.at(line);
        Code::new(form, self.tried(quote!(at!(#at, #operation)))).after(before)
    }

    /// Evaluates `code` in `before`, unless it is a name or a literal.
    fn fix(&mut self, code: Code, before: &mut TokenStream) -> Code {
        if code.is_plain() { code } else { self.bind(code, before) }
    }

    /// Copies `code` to a new name in `before`.
    fn bind(&mut self, code: Code, before: &mut TokenStream) -> Code {
        if code.constant.is_some() || code.form == Form::Literal {
            return code;
        }
        let (name, code) = (self.names.lower(b"t"), code.owned());
        before.extend(quote!(let #name = #code;));
        Code::new(code.form, name)
    }

    fn label(&mut self, stem: &str) -> Lifetime {
        self.labels += 1;
        Lifetime::new(&format!("'{stem}_{}", self.labels), proc_macro2::Span::call_site())
    }
}
