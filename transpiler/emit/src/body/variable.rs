//! Plain variables, each in the storage that the analysis gave it.

use php2rs_analysis::{Kinds, Storage, Ty};
use php2rs_ir::{FunctionKind, Line, VarId, Variable};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::Body;
use crate::code::{Code, Form};
use crate::pool::number;

pub(super) fn name(variable: &Variable) -> Option<&[u8]> {
    match variable {
        Variable::Named(name) => Some(name),
        Variable::Temporary => None,
    }
}

impl<'a> Body<'_, 'a> {
    pub(super) fn storage(&self, variable: VarId) -> Storage {
        self.version.storage[variable.index()]
    }

    /// The form of the Rust variable, which for a slot is no PHP value.
    pub(super) fn form(&self, variable: VarId) -> Form {
        match self.storage(variable) {
            Storage::Int => Form::Int,
            Storage::Float => Form::Float,
            Storage::Bool => Form::Bool,
            Storage::Number => Form::Num,
            Storage::Value => Form::Variable,
            Storage::Borrowed => Form::Arg,
            Storage::Slot | Storage::Frame | Storage::Table => Form::Other,
        }
    }

    /// The name of a variable of the entry script.
    pub(super) fn global_name(&self, variable: VarId) -> Option<&'a [u8]> {
        name(&self.function.variables[variable.index()]).filter(|_| self.function.kind == FunctionKind::Main)
    }

    pub(super) fn name_literal(&mut self, variable: VarId) -> Ident {
        self.module.pool.literal(name(&self.function.variables[variable.index()]).unwrap_or_default())
    }

    /// The Rust variable.
    pub(super) fn local(&self, variable: VarId) -> Code {
        let name = &self.variables[variable.index()];
        let is_behind_pointer = self.storage(variable) == Storage::Value && self.global_name(variable).is_some();
        Code::new(self.form(variable), if is_behind_pointer { quote!((*#name)) } else { quote!(#name) })
    }

    /// The variable as the root of a place that is only read.
    pub(super) fn read_root(&self, variable: VarId) -> TokenStream {
        match self.local(variable) {
            local if matches!(local.form, Form::Variable | Form::Other) => local.operand(),
            local => local.arg(),
        }
    }

    pub(super) fn check_defined(&mut self, variable: VarId, ty: Ty, line: Line) -> TokenStream {
        if !ty.may_be(Kinds::UNDEFINED) {
            return quote!();
        }
        let (root, name) = (self.read_root(variable), self.name_literal(variable));
        self.operation(Form::Null, quote!(check_defined), line, quote!(#root, #name)).discard()
    }

    /// Reads a variable, with a warning if it is undefined.
    pub(super) fn load(&mut self, variable: VarId, ty: Ty, line: Line) -> Code {
        match self.local(variable) {
            local if local.form == Form::Variable && ty.may_be(Kinds::UNDEFINED) => {
                let name = self.name_literal(variable);
                self.operation(Form::Arg, quote!(defined), line, quote!(&#local, #name))
            }
            _ => self.load_quietly(variable, ty).after(self.check_defined(variable, ty, line)),
        }
        .narrow(ty.defined())
    }

    pub(super) fn load_quietly(&self, variable: VarId, ty: Ty) -> Code {
        match self.local(variable) {
            local if local.form == Form::Other && self.is_compact => {
                Code { slot: Some(local.tokens.clone()), ..Code::new(Form::Value, quote!(compact::get(#local))) }
            }
            local if local.form == Form::Other && !self.usage.is_shared(variable) && !ty.may_be(Kinds::UNDEFINED) => {
                Code::new(Form::Value, quote!(#local.raw()))
            }
            local if local.form == Form::Other || ty.may_be(Kinds::UNDEFINED) => {
                Code::new(Form::Value, quote!(#local.get()))
            }
            local => local,
        }
    }

    /// Replaces what a variable holds, even if that is a reference.
    pub(super) fn overwrite(&self, variable: VarId, value: &Code) -> TokenStream {
        let local = self.local(variable);
        if local.form == Form::Other {
            let value = value.value();
            return quote!(#local.replace(#value););
        }
        let (value, index) = (
            value.to_known(if local.form == Form::Variable { Form::Value } else { local.form }),
            number(variable.index()),
        );
        // Backtraces show a parameter as it is now.
        let mirror = (variable.index() < self.function.parameters.len())
            .then(|| quote!(arguments[#index].replace(#local.into());));
        quote!(#local = #value; #mirror)
    }

    /// Assigns to a variable.
    pub(super) fn store(&self, variable: VarId, value: &Code, line: Line) -> TokenStream {
        if !self.usage.is_shared(variable) {
            return self.overwrite(variable, value);
        }
        let (local, value) = (self.local(variable), value.value());
        self.operation(Form::Null, self.pick(quote!(assign), "assign"), line, quote!(#local, (), #value)).discard()
    }

    pub(super) fn unset(&self, variable: VarId) -> TokenStream {
        if self.storage(variable).is_unboxed() {
            quote!()
        } else {
            self.overwrite(variable, &Code::new(Form::Value, quote!(Value::UNDEF)))
        }
    }
}
