//! How a function is entered: its Rust signature, its frame, and the entry for dynamic calls.

use php2rs_analysis::{Analysis, Heat, Kinds, Storage, Ty, Usage, Variant, Version, World};
use php2rs_ir::{FunctionId, FunctionKind, VarId};
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::Body;
use crate::code::{Code, Form};
use crate::module::Module;
use crate::pool::number;

/// A body with at most this many expressions is offered for inlining.
const MAX_INLINE_SIZE: u32 = 24;

/// What a function takes before its parameters.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Context {
    None,
    This,
    Class,
    Callee,
}

impl Context {
    pub(super) fn of(world: &World<'_>, id: FunctionId) -> Self {
        match world.unit.function(id) {
            _ if world.needs_callee(id) => Self::Callee,
            function if function.kind != FunctionKind::Method => Self::None,
            function if function.modifiers.is_static => Self::Class,
            _ => Self::This,
        }
    }

    fn of_callee(self) -> Option<TokenStream> {
        match self {
            Self::None => None,
            Self::This => Some(quote!(callee.object()?)),
            Self::Class => Some(quote!(class::require_scope(callee.called, "static")?)),
            Self::Callee => Some(quote!(callee)),
        }
    }

    fn name(self) -> Option<TokenStream> {
        match self {
            Self::None => None,
            Self::This => Some(quote!(this)),
            Self::Class => Some(quote!(class)),
            Self::Callee => Some(quote!(callee)),
        }
    }
}

/// The forms in which a function takes its parameters. It owns those that it changes, and borrows the rest.
pub(super) fn parameter_forms(usage: &Usage, version: &Version) -> Vec<Form> {
    let form = |(&ty, &is_changed): (&Ty, &bool)| match Form::passing(ty) {
        Form::Value if !is_changed => Form::Arg,
        form => form,
    };
    version.parameters.iter().zip(&usage.is_changed).map(form).collect()
}

/// Whether a function takes what `FunctionDecl::entry` does, which saves rustc a second function.
pub(super) fn is_entry(analysis: &Analysis<'_>, id: FunctionId) -> bool {
    let function = analysis.unit.function(id);
    let is_script = function.kind == FunctionKind::Main && !analysis.world.may_be_included(id);
    !(analysis.has_direct_callers(id) || function.is_generator || is_script)
        && analysis.usage(id).heat != Heat::Hot
        && analysis.version(id, Variant::Numeric).is_none()
}

/// The value for `FunctionDecl::entry`.
pub(crate) fn entry(module: &Module<'_>, id: FunctionId) -> TokenStream {
    let (analysis, name) = (module.analysis, &module.functions[&(id, Variant::General)]);
    let (function, version) = (analysis.unit.function(id), analysis.general(id));
    if is_entry(analysis, id) {
        return quote!(#name);
    } else if function.is_generator {
        let count = number(function.variables.len());
        return quote!(|callee, arguments| Ok(Generator::start(callee, frame_slots(arguments, #count), #name).into()));
    }
    let context = Context::of(&analysis.world, id).of_callee().map(|context| quote!(#context,));
    let names: Vec<_> = (1..=function.parameters.len()).map(|number| format_ident!("_{number}")).collect();
    let arguments =
        names.iter().zip(parameter_forms(analysis.usage(id), version)).map(|(name, form)| unpacked(name, form));
    let result = Code::new(Form::returning(version.returns), quote!(#name(#context #(#arguments),*)?)).value();
    let unpack = (!names.is_empty()).then(|| quote!(let [#(#names),*] = bound(arguments);));
    quote!(|callee, arguments| { #unpack Ok(#result) })
}

/// A parameter, from the `&mut Value` that the binder gave for it.
fn unpacked(name: &Ident, form: Form) -> TokenStream {
    if form == Form::Value { quote!(#name.take()) } else { Code::new(Form::Variable, quote!((*#name))).to(form) }
}

impl Body<'_, '_> {
    pub(super) fn function(mut self, variant: Variant) -> TokenStream {
        let name = self.module.functions[&(self.id, variant)].clone();
        let forward = (variant == Variant::General).then(|| self.forward_numbers()).flatten();
        let (locals, frame) = (self.declare_locals(), self.enter());
        let body = self.block(&self.function.body);
        // The binder checks the stack for every other call.
        let check = self
            .calls_directly
            .then(|| self.operation(Form::Null, quote!(check_stack), self.function.line, quote!()).discard());
        if self.is_entry {
            let context = self.context.name().zip(self.context.of_callee()).filter(|_| self.context != Context::Callee);
            let context = context.map(|(name, value)| quote!(let #name = #value;));
            let (parameters, names) = (self.parameters(), &self.variables[..self.function.parameters.len()]);
            let values = names.iter().zip(parameters).map(|(name, parameter)| unpacked(name, parameter.form));
            let unpack = (!names.is_empty() && !self.holds_parameters())
                .then(|| quote!(let [#(#names),*] = bound(arguments); #(let #names = #values;)*));
            return quote!(fn #name(callee: &Callee, arguments: &mut [Value]) -> Result<Value> { #context #unpack #locals #frame #body });
        }
        if self.function.is_generator {
            return quote!(async fn #name(co: Rc<Body>) -> Result<Value> { let callee = co.callee(); #locals #frame #check #body });
        }
        let context = match self.context {
            Context::None => quote!(),
            Context::This => quote!(this: &Object,),
            Context::Class => quote!(class: Class,),
            Context::Callee => quote!(callee: &Callee,),
        };
        let parameters = self.parameters().into_iter().map(|parameter| {
            let ty = parameter.form.rust_type();
            quote!(#parameter: #ty)
        });
        let returns = Form::returning(self.version.returns).rust_type();
        let inline = (self.function.expression_count <= MAX_INLINE_SIZE && self.is_lazy).then(|| quote!(#[inline]));
        quote!(#inline fn #name(#context #(#parameters),*) -> Result<#returns> { #forward #locals #frame #check #body })
    }

    /// The parameters as they arrive.
    fn parameters(&self) -> Vec<Code> {
        let arrival = |(index, form): (usize, Form)| match self.function.is_generator {
            true => {
                let index = number(index);
                Code::new(Form::Value, quote!(arguments[#index].raw()))
            }
            false => Code::new(form, &self.variables[index]),
        };
        parameter_forms(self.usage, self.version).into_iter().enumerate().map(arrival).collect()
    }

    /// Hands the call to the numeric version if the arguments fit it.
    fn forward_numbers(&self) -> Option<TokenStream> {
        let numeric = self.module.analysis.version(self.id, Variant::Numeric)?;
        let (mut tests, mut arguments) = (Vec::new(), Vec::from_iter(self.context.name()));
        for (parameter, form) in self.parameters().into_iter().zip(parameter_forms(self.usage, numeric)) {
            if form != parameter.form {
                let tag = format_ident!("{form:?}");
                tests.push(quote!(#parameter.tag() == Tag::#tag));
            }
            arguments.push(parameter.to(form));
        }
        let name = &self.module.functions[&(self.id, Variant::Numeric)];
        let result = Code::new(Form::returning(numeric.returns), quote!(#name(#(#arguments),*)?))
            .to(Form::returning(self.version.returns));
        Some(quote!(if #(#tests)&&* { return Ok(#result); }))
    }

    /// Whether the frame has slots for the parameters, and does not merely borrow them.
    fn holds_parameters(&self) -> bool {
        self.function.is_generator || self.usage.is_changed[..self.function.parameters.len()].contains(&true)
    }

    /// Makes the frame, and moves the parameters to where they live.
    fn enter(&mut self) -> TokenStream {
        let (decl, context, parameters) =
            (self.module.function_reference(self.id), self.context.name().unwrap_or(quote!(())), self.parameters());
        let context = if self.is_entry { quote!(callee) } else { context };
        let (are_held, count) = (self.holds_parameters(), number(parameters.len()));
        let (borrowed, owned) = (parameters.iter().map(Code::arg), parameters.iter().map(Code::value));
        let mut code = match (self.is_lazy, are_held) {
            _ if self.function.is_generator => quote!(),
            (true, _) => quote!(let frame = Lazy::new(#decl, #context, [#(#borrowed),*]);),
            (false, false) if parameters.is_empty() => quote!(frame!(#decl, #context, NO_ARGUMENTS);),
            (false, false) => quote!(let arguments = [#(#borrowed),*]; frame!(#decl, #context, &arguments[..]);),
            // With no other variable to come after them, the caller may release the parameters.
            (false, true)
                if self.is_entry && self.version.storage[parameters.len()..].iter().all(|it| it.is_unboxed()) =>
            {
                quote!(let arguments = bound_slots::<#count>(arguments); frame!(#decl, #context, &arguments[..]);)
            }
            (false, true) if self.is_entry => quote! {
                let parameters = compact::Parameters::new(arguments);
                let arguments = parameters.slots::<#count>();
                frame!(#decl, #context, &arguments[..]);
            },
            (false, true) => quote!(let arguments = [#(Slot::new(#owned)),*]; frame!(#decl, #context, &arguments[..]);),
        };
        for (index, parameter) in parameters.into_iter().enumerate() {
            let (variable, name, position) = (VarId(index as u32), self.variables[index].clone(), number(index));
            let held = Code::new(Form::Value, quote!(arguments[#position].raw()));
            let is_in_place = are_held && (parameter.form == Form::Value || self.is_entry);
            let parameter = if is_in_place { held } else { parameter };
            code.extend(match self.storage(variable) {
                Storage::Borrowed if is_in_place => {
                    let held = self.names.lower(b"held");
                    quote!(let #held = #parameter; let #name = arg(&#held);)
                }
                Storage::Borrowed => quote!(),
                Storage::Frame => quote!(let #name = &arguments[#position];),
                Storage::Table => {
                    let (slot, value) = (self.table_slot(variable), parameter.value());
                    quote!(let #name = { let slot = #slot; slot.replace(#value); slot }; let #name = &*#name;)
                }
                _ if !self.usage.is_changed[index] && self.form(variable) == parameter.form => quote!(),
                _ => {
                    let value = parameter.to(self.form(variable));
                    quote!(let mut #name = #value;)
                }
            });
        }
        for (index, capture) in self.function.captures.iter().enumerate() {
            let index = number(index);
            code.extend(self.overwrite(capture.inner, &Code::new(Form::Value, quote!(callee.captured(#index).raw()))));
        }
        code
    }

    /// Declares the variables that are not parameters. Rust drops the last first, and PHP the first.
    fn declare_locals(&mut self) -> TokenStream {
        let is_main = self.function.kind == FunctionKind::Main;
        let variables = || (0..self.function.variables.len() as u32).map(VarId);
        let is_shared = |variable: &VarId| {
            is_main && !self.storage(*variable).is_unboxed() || self.storage(*variable) == Storage::Table
        };
        let ordered: Vec<_> = variables()
            .filter(is_shared)
            .filter_map(|variable| super::variable::name(&self.function.variables[variable.index()]))
            .collect();
        let ordered: Vec<_> = ordered.into_iter().map(|name| self.module.pool.literal(name)).collect();
        let reserve = (!ordered.is_empty()).then(|| quote!(symbols.reserve(&[#(#ordered),*]);));
        let mut code = match (is_main, self.function.names_variables) {
            (true, _) if self.world.may_be_included(self.id) => quote!(let symbols = Symbols::of_script(); #reserve),
            (true, _) => quote!(let symbols = Symbols::globals(); #reserve),
            (false, true) => quote!(let symbols = Symbols::default(); #reserve),
            (false, false) => quote!(),
        };
        if self.context == Context::Callee && self.has_this() {
            code.extend(quote!(let this = callee.object()?;));
        }
        if self.function.is_generator {
            code.extend(quote!(let arguments = co.variables();));
        }
        for variable in (self.function.parameters.len() as u32..self.function.variables.len() as u32).rev().map(VarId) {
            let (name, position) = (self.variables[variable.index()].clone(), number(variable.index()));
            let global = self.global_name(variable).map(|name| self.module.pool.literal(name));
            code.extend(match (self.storage(variable), global) {
                (Storage::Int, _) => quote!(let mut #name: i64 = 0;),
                (Storage::Float, _) => quote!(let mut #name: f64 = 0.0;),
                (Storage::Bool, _) => quote!(let mut #name = false;),
                (Storage::Number, _) => quote!(let mut #name = Num::ZERO;),
                (Storage::Value | Storage::Borrowed, None) => quote!(let mut #name = Value::UNDEF;),
                (Storage::Value | Storage::Borrowed, Some(global)) => {
                    quote!(let #name = &mut *TopLevel::new(#global, Value::UNDEF);)
                }
                (Storage::Slot, None) => quote!(let #name = &Slot::undefined();),
                (Storage::Slot, Some(global)) => quote!(let #name = &*TopLevel::new(#global, Slot::undefined());),
                (Storage::Frame, _) => quote!(let #name = &arguments[#position];),
                (Storage::Table, _) => {
                    let slot = self.table_slot(variable);
                    quote!(let #name = &*#slot;)
                }
            });
        }
        code
    }

    fn table_slot(&mut self, variable: VarId) -> TokenStream {
        let name = self.name_literal(variable);
        quote!(symbols.slot(&#name))
    }

    /// The mask of the kinds that a declared type takes whatever the value is.
    pub(super) fn mask(kinds: Kinds) -> TokenStream {
        let names = kinds.iter_names().map(|(name, _)| format_ident!("{name}"));
        if kinds == Kinds::ANY { quote!(TypeMask::MIXED) } else { quote!(mask!(#(#names)*)) }
    }
}
