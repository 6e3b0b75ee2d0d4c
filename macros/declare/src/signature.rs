//! A Rust signature as a PHP one.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::ext::IdentExt;
use syn::{Error, FnArg, LitStr, Pat, Result, ReturnType, Type};

use crate::options::{Options, take_attribute};
use crate::php;

pub(crate) struct Signature {
    /// What a method takes before its PHP parameters.
    pub(crate) receivers: Vec<Receiver>,
    parameters: Vec<Parameter>,
    result: TokenStream,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Receiver {
    State,
    This,
    Class,
}

#[derive(Clone, Copy, PartialEq)]
enum Arity {
    One,
    /// `Given<T>`, which sees whether the argument was passed.
    Given,
    Rest,
    NamedRest,
}

struct Parameter {
    name: String,
    arity: Arity,
    /// The type whose `Param` gives the PHP type.
    rust: TokenStream,
    ty: Option<TokenStream>,
    flags: TokenStream,
    default: Option<TokenStream>,
    is_sensitive: bool,
}

fn last_name(ty: &Type) -> String {
    match ty {
        Type::Path(path) => path.path.segments.last().map(|segment| segment.ident.to_string()).unwrap_or_default(),
        _ => String::new(),
    }
}

impl Signature {
    /// Reads the signature of a function, or of a method of `class`, and removes the attributes that it used.
    pub(crate) fn take(signature: &mut syn::Signature, class: Option<&str>) -> Result<Self> {
        let (mut receivers, mut parameters) = (Vec::new(), Vec::new());
        for input in &mut signature.inputs {
            let FnArg::Typed(input) = input else {
                receivers.push(Receiver::State);
                continue;
            };
            let Pat::Ident(name) = &*input.pat else {
                return Err(Error::new_spanned(&input.pat, "a PHP parameter needs a plain name"));
            };
            let (name, ty) = (name.ident.unraw().to_string().trim_start_matches('_').to_owned(), &input.ty);
            let arity = match last_name(ty).as_str() {
                _ if class.is_some() && name == "this" => {
                    receivers.push(Receiver::This);
                    continue;
                }
                "Class" if class.is_some() => {
                    receivers.push(Receiver::Class);
                    continue;
                }
                "Given" => Arity::Given,
                "Rest" => Arity::Rest,
                "NamedRest" => Arity::NamedRest,
                _ => Arity::One,
            };
            let is_variadic = matches!(arity, Arity::Rest | Arity::NamedRest);
            let rust = if is_variadic { quote!(&php2rs::Value) } else { quote!(#ty) };
            let mut take = |name| take_attribute(&mut input.attrs, name);
            let flags = [
                take("by_ref")?.map(|_| quote!(BY_REFERENCE)),
                take("prefer_ref")?.map(|_| quote!(BY_REFERENCE PREFERS_REFERENCE)),
                take("unchecked")?.map(|_| quote!(UNCHECKED)),
                take("uncoerced")?.map(|_| quote!(UNCOERCED)),
                is_variadic.then(|| quote!(VARIADIC)),
            ];
            let default = take("default")?.map(syn::parse2).transpose()?.map(|value| php::initializer(&value, class));
            parameters.push(Parameter {
                name,
                arity,
                is_sensitive: take("sensitive")?.is_some(),
                ty: take("ty")?.map(syn::parse2::<LitStr>).transpose()?.map(|text| php::type_decl(&text)),
                flags: quote!(<#rust as php2rs::Param>::FLAGS.union(php2rs::flags!(#(#flags)*))),
                default: default.or((arity == Arity::Given).then(|| quote!(php2rs::Initializer::Unknown))),
                rust,
            });
        }
        let result = match &signature.output {
            ReturnType::Default => quote!(()),
            ReturnType::Type(_, ty) => quote!(#ty),
        };
        Ok(Self { receivers, parameters, result })
    }

    /// Whether the function cannot fail, as a constant expression.
    pub(crate) fn is_quiet(&self) -> TokenStream {
        let (result, parameters) = (&self.result, self.parameters.iter().map(|parameter| &parameter.rust));
        quote!(!(<#result as php2rs::Return>::FALLIBLE #(|| <#parameters as php2rs::Param>::FALLIBLE)*))
    }

    /// The fields of the `FunctionDecl` that the signature and the shared options give.
    pub(crate) fn fields(&self, name: &str, options: &Options, flags: TokenStream) -> Result<TokenStream> {
        let parameters = self.parameters.iter().map(|Parameter { name, rust, ty, flags, default, is_sensitive, .. }| {
            let annotations = is_sensitive.then(|| {
                let attribute = quote!(php2rs::AttributeDecl { name: php2rs::literal!("SensitiveParameter"), arguments: &[], line: 0 });
                quote!(annotations: &php2rs::Annotations { doc_comment: None, attributes: &[#attribute] },)
            });
            let ty = ty.clone().unwrap_or_else(|| quote!(<#rust as php2rs::Param>::TYPE));
            let default = default.as_ref().map_or(quote!(None), |default| quote!(Some(#default)));
            quote!(php2rs::ParameterDecl { name: php2rs::literal!(#name), flags: #flags, ty: #ty, default: #default, #annotations ..php2rs::ParameterDecl::DEFAULT })
        });
        let result = &self.result;
        let return_type = match options.text("returns")? {
            Some(text) => php::type_decl(&text),
            None if matches!(name, "__construct" | "__destruct") => quote!(php2rs::TypeDecl::NONE),
            None => quote!(<#result as php2rs::Return>::TYPE),
        };
        let variadic = match self.parameters.last().map(|last| last.arity) {
            Some(Arity::Rest) => quote!(VARIADIC),
            Some(Arity::NamedRest) => quote!(VARIADIC TAKES_NAMED),
            _ => quote!(),
        };
        let (annotations, is_quiet) = (options.annotations()?, self.is_quiet());
        let passing = self.parameters.iter().map(|parameter| &parameter.flags);
        let simple =
            options.attributes()?.is_empty().then(|| quote!(.simple_for(php2rs::flags!() #(.union(#passing))*)));
        Ok(quote! {
            name: php2rs::literal!(#name),
            kind: php2rs::FunctionKind::Builtin,
            flags: (if #is_quiet { php2rs::flags!(QUIET #variadic #flags) } else { php2rs::flags!(#variadic #flags) }) #simple,
            entry: php2rs::call::enter_builtin,
            parameters: &[#(#parameters),*],
            return_type: #return_type,
            annotations: #annotations,
        })
    }

    /// Whether `arguments` can be passed on with no binding.
    pub(crate) fn accepts(&self) -> TokenStream {
        let least =
            self.parameters.iter().rposition(|parameter| parameter.arity == Arity::One && parameter.default.is_none());
        let (least, mut most) = (least.map_or(0, |last| last + 1), self.parameters.len());
        let mut checks = Vec::new();
        for (index, Parameter { arity, rust, ty, flags, .. }) in self.parameters.iter().enumerate() {
            let mask = ty
                .as_ref()
                .map_or_else(|| quote!(<#rust as php2rs::Param>::UNCHECKED), |ty| quote!(const { #ty }.mask));
            let fits = quote!(|argument| php2rs::call::fits(#mask, #flags, argument));
            checks.push(match arity {
                Arity::One | Arity::Given => quote!(arguments.get(#index).is_none_or(#fits)),
                Arity::Rest => {
                    most = usize::MAX;
                    quote!(arguments.iter().skip(#index).all(#fits))
                }
                Arity::NamedRest => return quote!(false),
            });
        }
        quote!((#least..=#most).contains(&arguments.len()) #(&& #checks)*)
    }

    /// Calls `function` with `receivers` and the bound `arguments`.
    pub(crate) fn invoke(&self, function: TokenStream, receivers: &[TokenStream]) -> TokenStream {
        let mut defaults = Vec::new();
        let arguments: Vec<_> = (self.parameters.iter().enumerate())
            .map(|(index, parameter)| {
                let default = format_ident!("default_{index}");
                let value = match (parameter.arity, &parameter.default) {
                    (Arity::Rest, _) => return quote!(arguments.get(#index..).unwrap_or_default()),
                    (Arity::NamedRest, _) | (Arity::One, None) => return quote!(php2rs::Param::extract(&arguments[#index], #index)?),
                    (Arity::Given, _) => quote!(php2rs::Value::UNDEF),
                    (Arity::One, Some(initializer)) => quote!(const { #initializer }.literal().unwrap_or_default()),
                };
                defaults.push(quote!(let #default = std::mem::ManuallyDrop::new(#value);));
                quote!(php2rs::Param::extract(arguments.get(#index).filter(|given| !given.is_undef()).unwrap_or(&#default), #index)?)
            })
            .collect();
        quote! {
            #(#defaults)*
            php2rs::Return::into_php(#function(#(#receivers,)* #(#arguments),*))
        }
    }
}
