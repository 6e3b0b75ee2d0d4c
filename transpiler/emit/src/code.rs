//! A Rust expression, with the form in which it holds a PHP value.

use php2rs_analysis::{Kinds, Ty};
use proc_macro2::{Literal, TokenStream, TokenTree};
use quote::{ToTokens, quote};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// `()`.
    Null,
    Bool,
    Int,
    Float,
    Num,
    Literal,
    /// `&Object`.
    Object,
    Arg,
    /// An owned `Value`.
    Value,
    /// A `Value` that stays where it is.
    Variable,
    /// Not an expression: it can only be discarded.
    Statements,
    /// No PHP value.
    Other,
}

impl Form {
    /// The form in which a function takes or returns a `ty`.
    pub(crate) fn passing(ty: Ty) -> Self {
        let scalars = [(Kinds::INT, Self::Int), (Kinds::FLOAT, Self::Float), (Kinds::BOOL, Self::Bool)];
        scalars.into_iter().find(|(kinds, _)| ty.is(*kinds)).map_or(Self::Value, |(_, form)| form)
    }

    pub(crate) fn returning(ty: Ty) -> Self {
        if ty.is(Kinds::NULL) { Self::Null } else { Self::passing(ty) }
    }

    pub(crate) fn rust_type(self) -> TokenStream {
        match self {
            Self::Null => quote!(()),
            Self::Bool => quote!(bool),
            Self::Int => quote!(i64),
            Self::Float => quote!(f64),
            Self::Num => quote!(Num),
            Self::Arg => quote!(Arg<'_>),
            Self::Literal | Self::Object | Self::Value | Self::Variable | Self::Statements | Self::Other => {
                quote!(Value)
            }
        }
    }

    pub(crate) fn is_number(self) -> bool {
        matches!(self, Self::Int | Self::Float | Self::Num)
    }
}

/// The tokens can stand before a `.` as they are.
#[derive(Clone)]
pub(crate) struct Code {
    pub(crate) tokens: TokenStream,
    pub(crate) form: Form,
    pub(crate) constant: Option<i64>,
    /// The slot that it does nothing but copy.
    pub(crate) slot: Option<TokenStream>,
}

impl ToTokens for Code {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        self.tokens.to_tokens(tokens);
    }
}

impl Code {
    pub(crate) fn new(form: Form, tokens: impl ToTokens) -> Self {
        Self { tokens: tokens.into_token_stream(), form, constant: None, slot: None }
    }

    pub(crate) fn int_literal(int: i64) -> Self {
        let digits = syn::LitInt::new(&format!("{}_i64", int.unsigned_abs()), proc_macro2::Span::call_site());
        let tokens = if int < 0 { quote!((-#digits)) } else { quote!(#digits) };
        Self { tokens, form: Form::Int, constant: Some(int), slot: None }
    }

    pub(crate) fn float_literal(float: f64) -> Self {
        let magnitude = match float.abs() {
            magnitude if magnitude.is_nan() => quote!(f64::NAN),
            f64::INFINITY => quote!(f64::INFINITY),
            magnitude => {
                syn::LitFloat::new(&format!("{magnitude:?}_f64"), proc_macro2::Span::call_site()).into_token_stream()
            }
        };
        Self::new(Form::Float, if float.is_sign_negative() { quote!((-#magnitude)) } else { magnitude })
    }

    /// Statements whose value is never used.
    pub(crate) fn statements(statements: TokenStream) -> Self {
        Self::new(Form::Statements, statements)
    }

    /// Runs `statements` first. What it borrows must outlive them.
    pub(crate) fn after(self, statements: TokenStream) -> Self {
        if statements.is_empty() { self } else { Self::new(self.form, quote!(({ #statements #self }))) }
    }

    /// Whether it is a name or a literal, which may be repeated.
    pub(crate) fn is_plain(&self) -> bool {
        let mut tokens = self.tokens.clone().into_iter();
        self.constant.is_some()
            || self.form == Form::Variable
            || matches!((tokens.next(), tokens.next()), (Some(TokenTree::Ident(_) | TokenTree::Literal(_)), None))
    }

    /// Unboxes what is proved to be a scalar.
    pub(crate) fn narrow(self, ty: Ty) -> Self {
        match Form::passing(ty) {
            _ if matches!(self.form, Form::Int | Form::Float | Form::Bool | Form::Other) => self,
            Form::Value if ty.is(Kinds::NUMBER) => Self::new(Form::Num, self.to(Form::Num)),
            Form::Value => self,
            form => Self::new(form, self.to(form)),
        }
    }

    /// The same value in another form, which the analysis has proved that it can take.
    pub(crate) fn to(&self, form: Form) -> TokenStream {
        match (self.form, form) {
            (own, wanted) if own == wanted => self.tokens.clone(),
            (_, Form::Null) => {
                let statement = self.discard();
                quote!({ #statement })
            }
            (Form::Num, Form::Int) => quote!(#self.int()),
            (Form::Num, Form::Float) => quote!(#self.to_float()),
            (Form::Int | Form::Float, Form::Num) => quote!(Num::from(#self)),
            (_, Form::Int | Form::Float | Form::Bool | Form::Num) => {
                let (boxed, unbox) = (self.boxed(), quote::format_ident!("{}", format!("{form:?}").to_lowercase()));
                quote!(#boxed.#unbox())
            }
            (_, Form::Arg) => self.arg(),
            _ => self.value(),
        }
    }

    /// Like [`Code::to`], where Rust already knows the type.
    pub(crate) fn to_known(&self, form: Form) -> TokenStream {
        match self.constant.filter(|int| form == Form::Int && *int >= 0) {
            Some(int) => Literal::i64_unsuffixed(int).into_token_stream(),
            None => self.to(form),
        }
    }

    pub(crate) fn value(&self) -> TokenStream {
        match self.form {
            Form::Value | Form::Other => self.tokens.clone(),
            Form::Variable => quote!(#self.clone()),
            Form::Null if self.tokens.to_string() == "()" => quote!(Value::NULL),
            _ => quote!(Value::from(#self)),
        }
    }

    /// A copy that borrows nothing that may change.
    pub(crate) fn owned(self) -> Self {
        if matches!(self.form, Form::Variable | Form::Arg) { Self::new(Form::Value, self.value()) } else { self }
    }

    /// Something that is `Into<Arg>`.
    pub(crate) fn operand(&self) -> TokenStream {
        if matches!(self.form, Form::Value | Form::Variable) { quote!(&#self) } else { self.tokens.clone() }
    }

    /// Something that is a `compact::Input`. A slot is read when the operation runs.
    pub(crate) fn input(&self) -> TokenStream {
        match self.form {
            Form::Value => self.slot.as_ref().unwrap_or(&self.tokens).clone(),
            Form::Variable | Form::Object | Form::Literal | Form::Int => self.operand(),
            _ => self.arg(),
        }
    }

    pub(crate) fn arg(&self) -> TokenStream {
        let operand = self.operand();
        if self.form == Form::Arg { operand } else { quote!(arg(#operand)) }
    }

    /// A `&Value`, where Rust knows that it needs one.
    pub(crate) fn borrowed(&self) -> TokenStream {
        let boxed = self.boxed();
        if matches!(self.form, Form::Value | Form::Variable) { quote!(&#boxed) } else { quote!(&*#boxed) }
    }

    /// Something that has the methods of a `Value`.
    pub(crate) fn boxed(&self) -> TokenStream {
        if matches!(self.form, Form::Value | Form::Variable) { self.tokens.clone() } else { self.arg() }
    }

    /// A number as an `f64`.
    pub(crate) fn to_float(&self) -> TokenStream {
        match (self.form, self.constant) {
            (_, Some(int)) => Self::float_literal(int as f64).tokens,
            (Form::Int, _) => quote!((#self as f64)),
            _ => self.to(Form::Float),
        }
    }

    /// A statement that evaluates it and drops the result.
    pub(crate) fn discard(&self) -> TokenStream {
        match self.form {
            Form::Statements => self.tokens.clone(),
            _ if self.is_plain() => quote!(),
            _ => quote!(#self;),
        }
    }
}
