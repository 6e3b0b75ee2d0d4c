//! Calls whose target is proved or guessed. Arguments that do not fit as they are go through the runtime's binder.

use php2rs_analysis::{CallPlan, Guess, Kinds, Receiver, Ty, Variant, builtins};
use php2rs_ir::{Callee, ClassName, Expr, ExprKind, FunctionId, Initializer, Parameter, Passing, Type, TypeAtom};
use proc_macro2::{Ident, Span, TokenStream};
use quote::quote;

use super::Body;
use super::call::{arguments_of, referable};
use super::operand::is_simple;
use super::signature::parameter_forms;
use crate::code::{Code, Form};
use crate::pool::number;

impl<'a> Body<'_, 'a> {
    /// The arguments, of which those that `takes_reference` picks are references.
    fn arguments(&mut self, call: &'a Expr, takes_reference: impl Fn(usize) -> bool) -> Vec<Code> {
        let arguments = arguments_of(call);
        let mut codes = Vec::new();
        for (index, argument) in arguments.iter().enumerate() {
            let later = || {
                arguments
                    .iter()
                    .enumerate()
                    .skip(index + 1)
                    .map(|(index, later)| (takes_reference(index), &later.value))
            };
            let is_referred_to = |variable| {
                later().any(|(is_reference, later)| is_reference && super::operand::mentions(later, variable))
            };
            codes.push(match referable(&argument.value).filter(|_| takes_reference(index)) {
                Some(place) => {
                    let reference = self.place_reference(place, call.line);
                    Code::new(Form::Value, quote!(Value::from(#reference)))
                }
                None if argument.value.as_variable().is_some_and(is_referred_to) => self.expr(&argument.value).owned(),
                None => self.early(&argument.value, later().map(|(_, later)| later)),
            });
        }
        codes
    }

    pub(super) fn direct_arguments(&mut self, call: &'a Expr, function: FunctionId) -> Vec<Code> {
        let parameters = &self.world.unit.function(function).parameters;
        self.arguments(call, |index| parameters[index].passing == Passing::ByReference)
    }

    pub(super) fn call_builtin(&mut self, call: &'a Expr, function: &builtins::Function) -> Code {
        let arguments = self.arguments(call, |index| function.takes_reference(index));
        let (name, arguments): (Ident, _) = (
            syn::parse_str(function.name).unwrap_or_else(|_| Ident::new_raw(function.name, Span::call_site())),
            arguments.iter().map(Code::arg),
        );
        self.module.builtins[self.world.unit.file_index(self.id)].insert(name.clone());
        let is_tiny =
            function.is_quiet && function.name.starts_with("is_") || matches!(function.name, "strlen" | "count");
        let (function, site) = match (&call.kind, self.version.plan(call)) {
            (ExprKind::Call(written), CallPlan::Fallback(_)) if let Callee::Function(written) = &written.callee => {
                let (function, site) =
                    (self.pick(quote!(fallback), "fallback"), self.module.pool.function_site(written));
                (quote!(#function::<builtin::#name, _>), quote!(&#site,))
            }
            _ if self.is_compact && !is_tiny => (quote!(compact::builtin::<builtin::#name, _>), quote!()),
            _ => (quote!(builtin::#name::call), quote!()),
        };
        self.operation(Form::Value, function, call.line, quote!(#site [#(#arguments),*]))
    }

    /// The object before `->`, evaluated in `before`.
    fn object(&mut self, call: &'a Expr, object: &'a Expr, before: &mut TokenStream) -> Code {
        let passed = arguments_of(call).iter().map(|argument| &argument.value);
        let is_passed = object.as_variable().is_some_and(|variable| self.changes(call, variable));
        let object = if is_passed { self.expr(object).owned() } else { self.early(object, passed) };
        self.fix(object, before)
    }

    pub(super) fn call_directly(
        &mut self,
        call: &'a Expr,
        callee: &'a Callee,
        target: (FunctionId, Variant),
        receiver: Receiver,
    ) -> Code {
        let mut before = TokenStream::new();
        let context = match (receiver, callee) {
            (Receiver::Object, Callee::Method { object, name }) => Some(match self.object(call, object, &mut before) {
                object if object.form == Form::Object => object,
                object => {
                    let (object, name) = (object.borrowed(), self.expr(name));
                    self.operation(Form::Other, quote!(receiver), call.line, quote!(#object, #name))
                }
            }),
            (Receiver::This, _) => Some(self.this(call.line)),
            (Receiver::Forwarded, _) => Some(self.class(&ClassName::Static, call.line)),
            (Receiver::Class(_), Callee::Static { class, .. }) => Some(self.class(class, call.line)),
            _ => None,
        };
        let context = context.map(|context| self.fix(context, &mut before).tokens);
        let arguments = self.direct_arguments(call, target.0);
        self.enter_directly(call, target, context, arguments, before)
    }

    /// The test that `value`, which is known to be a `ty`, passes a declared type as it is. `None` needs no test.
    pub(super) fn type_test(
        &mut self,
        value: &Code,
        ty: Ty,
        declared: Option<&Type>,
        function: FunctionId,
    ) -> Option<TokenStream> {
        if self.world.satisfies(ty, self.world.scope(function), declared) {
            return None;
        }
        let (kinds, boxed) = (Kinds::accepted_by(declared) & ty.kinds, value.boxed());
        let mut tests =
            Vec::from_iter((!kinds.is_empty()).then(|| Self::mask(kinds)).map(|mask| quote!(#mask.has(#boxed.tag()))));
        for atom in declared.iter().flat_map(|declared| &declared.0).filter(|_| ty.may_be(Kinds::OBJECT)) {
            let name: &[u8] = match atom {
                TypeAtom::Classes(names)
                    if names.len() == 1
                        && !names[0].eq_ignore_ascii_case(b"self")
                        && !names[0].eq_ignore_ascii_case(b"parent") =>
                {
                    &names[0]
                }
                TypeAtom::Callable => b"Closure",
                TypeAtom::Iterable => b"Traversable",
                _ => continue,
            };
            tests.push(self.named_instance_test(value, name));
        }
        Some(if tests.is_empty() { quote!(false) } else { quote!((#(#tests)||*)) })
    }

    /// An integer as the float that a declared type turns it into.
    pub(super) fn widened(code: &Code, ty: Ty, declared: Option<&Type>) -> Option<Code> {
        let accepted = Kinds::accepted_by(declared);
        (ty.is(Kinds::NUMBER) && code.form.is_number() && accepted & Kinds::NUMBER == Kinds::FLOAT)
            .then(|| Code::new(Form::Float, code.to_float()))
    }

    /// Calls `target` with `arguments`, after `before`.
    pub(super) fn enter_directly(
        &mut self,
        call: &Expr,
        (id, variant): (FunctionId, Variant),
        context: Option<TokenStream>,
        arguments: Vec<Code>,
        mut before: TokenStream,
    ) -> Code {
        self.calls_directly = true;
        let (analysis, function) = (self.module.analysis, self.world.unit.function(id));
        let version = analysis.version(id, variant).unwrap_or_else(|| analysis.general(id));
        let arguments: Vec<_> = arguments.into_iter().map(|argument| self.fix(argument, &mut before)).collect();
        let (mut tests, mut passed) = (Vec::new(), Vec::new());
        for (index, (parameter, form)) in
            function.parameters.iter().zip(parameter_forms(analysis.usage(id), version)).enumerate()
        {
            let Some((code, argument)) = arguments.get(index).zip(arguments_of(call).get(index)) else {
                passed.push(self.default(parameter).to_known(form));
                continue;
            };
            let (ty, declared) = (self.version.ty(&argument.value), parameter.ty.as_ref());
            let widened = Self::widened(code, ty, declared).filter(|_| parameter.passing == Passing::ByValue);
            tests.extend(match parameter.passing {
                Passing::ByReference => {
                    self.type_test(&Code::new(Form::Value, quote!(#code.get())), Ty::ANY, declared, id)
                }
                Passing::ByValue => self.type_test(code, ty, declared, id).filter(|_| widened.is_none()),
            });
            passed.push(widened.as_ref().unwrap_or(code).to_known(form));
        }
        let (name, mut at) = (&self.module.functions[&(id, variant)], self.at(call.line));
        let omitted = Some(function.parameters.len() - arguments.len()).filter(|&count| count > 0).map(number);
        at.extend(omitted.map(|count| quote!(.omitting(#count))));
        let first = context.iter();
        let entry = quote!(#name(#(#first,)* #(#passed),*));
        let entry = if self.is_silent && self.is_lazy { entry } else { quote!(at!(#at, #entry)) };
        let direct = Code::new(Form::returning(version.returns), self.tried(entry));
        if tests.is_empty() {
            return direct.after(before);
        }
        let (decl, context, values) =
            (self.module.function_reference(id), context.unwrap_or(quote!(())), arguments.iter().map(Code::value));
        let bound =
            self.operation(Form::Value, quote!(rebind), call.line, quote!(#decl, #context, &mut [#(#values),*]));
        let form = if Form::returning(analysis.general(id).returns) == direct.form { direct.form } else { Form::Value };
        let (direct, bound) = (direct.to(form), bound.to(form));
        Code::new(form, quote!((if #(#tests)&&* { #direct } else { #bound }))).after(before)
    }

    fn default(&mut self, parameter: &Parameter) -> Code {
        match &parameter.default {
            Some(Initializer::Literal(literal)) => self.literal(literal),
            _ => Code::new(Form::Value, quote!(Value::from(Array::new()))),
        }
    }

    pub(super) fn call_guessed(&mut self, call: &'a Expr, callee: &'a Callee, guesses: &[Guess]) -> Code {
        let Callee::Method { object, name } = callee else { unreachable!("only methods are guessed") };
        let (mut before, name) = (TokenStream::new(), name.as_string().unwrap_or_default());
        let object = self.object(call, object, &mut before);
        let (this, borrowed) = (self.names.lower(b"known"), object.borrowed());
        let member = |guess: &Guess| {
            let mut families = guess.classes.iter().map(|&span| self.module.family(span));
            let first = families.next();
            quote!(#first.member(#borrowed) #(.or(#families.member(#borrowed)))*)
        };
        let (members, (site, scope)): (Vec<_>, _) =
            (guesses.iter().map(member).collect(), self.method_site(name, false));
        let lookup = self.operation(Form::Other, quote!(#site.get), call.line, quote!(#scope, #borrowed));
        // A missing method is reported before the arguments are evaluated.
        if !arguments_of(call)
            .iter()
            .all(|argument| is_simple(&argument.value) && !self.version.ty(&argument.value).may_be(Kinds::NULL))
        {
            before.extend(quote!(if #(#members.is_none())&&* { #lookup; }));
        }
        let arguments: Vec<_> =
            self.arguments(call, |_| false).into_iter().map(|argument| self.fix(argument, &mut before)).collect();
        let form = Form::passing(self.version.ty(call));
        let arm = |(guess, member): (&Guess, &TokenStream)| {
            let result = self
                .enter_directly(
                    call,
                    (guess.method, Variant::General),
                    Some(quote!(#this)),
                    arguments.clone(),
                    TokenStream::new(),
                )
                .to(form);
            quote!(if let Some(#this) = #member { #result } else)
        };
        let (arms, values): (Vec<_>, _) =
            (guesses.iter().zip(&members).map(arm).collect(), arguments.iter().map(Code::value));
        let is_discarded = matches!(&call.kind, ExprKind::Call(call) if call.is_discarded);
        let object = object.arg();
        let other = self
            .operation(
                Form::Value,
                quote!(call_method),
                call.line,
                quote!((&#site, #scope), #object, #is_discarded, &mut [#(#values),*]),
            )
            .to(form);
        Code::new(form, quote!((#(#arms)* { #other }))).after(before)
    }
}
