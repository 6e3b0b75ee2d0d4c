//! `#[php_class]`.

use proc_macro2::{Group, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::{Attribute, Error, Expr, Ident, ImplItem, ImplItemConst, ItemImpl, LitStr, Result, Token, TraitItemFn, Type};

use crate::options::Options;
use crate::php;
use crate::signature::{Receiver, Signature};

const CLASS_FLAGS: &[&str] = &["final", "abstract", "readonly", "sealed", "not_serializable"];
const CLASS_OPTIONS: &[&str] =
    &["name", "extends", "implements", "interface", "enum", "native", "refuses_new", "tentative", "attribute"];
const METHOD_FLAGS: &[&str] = &["final", "protected", "private", "by_reference"];
const METHOD_OPTIONS: &[&str] =
    &["no_discard", "name", "alias", "returns", "tentative", "firm", "deprecated", "since", "attribute"];

struct Class {
    ty: Type,
    name: String,
    options: Options,
    methods: Vec<TokenStream>,
    constants: Vec<TokenStream>,
    properties: Vec<TokenStream>,
    /// It is an enum whose cases have strings.
    is_backed: bool,
}

pub(crate) fn expand(options: TokenStream, item: TokenStream) -> Result<TokenStream> {
    let options = Options::parse(options, &[CLASS_FLAGS, CLASS_OPTIONS].concat())?;
    let mut block: ItemImpl = syn::parse2(item)?;
    let ty = (*block.self_ty).clone();
    let name = options.text("name")?.map_or_else(|| ty.to_token_stream().to_string(), |name| name.value());
    let mut class = Class {
        ty,
        name,
        options,
        methods: Vec::new(),
        constants: Vec::new(),
        properties: Vec::new(),
        is_backed: false,
    };
    for mut item in std::mem::take(&mut block.items) {
        match &mut item {
            ImplItem::Fn(method) => class.method(&mut method.attrs, &mut method.sig, true)?,
            ImplItem::Const(constant) => class.constant(constant)?,
            ImplItem::Macro(line) if line.mac.path.is_ident("property") => {
                class.properties.push(line.mac.parse_body_with(property)?)
            }
            ImplItem::Macro(line) if line.mac.path.is_ident("case") => {
                class.is_backed |= line.mac.tokens.clone().into_iter().count() > 1;
                class.constants.push(line.mac.parse_body_with(case)?)
            }
            ImplItem::Verbatim(tokens) => {
                let mut method: TraitItemFn = syn::parse2(tokens.clone())?;
                class.method(&mut method.attrs, &mut method.sig, false)?;
            }
            other => return Err(Error::new_spanned(other, "expected a method, a constant, `property!` or `case!`")),
        }
        if matches!(item, ImplItem::Fn(_) | ImplItem::Const(_)) {
            block.items.push(item);
        }
    }
    let declaration = class.declaration()?;
    Ok(quote! {
        #[allow(non_snake_case, clippy::too_many_arguments, clippy::wrong_self_convention, reason = "the names are PHP's")]
        #block
        #declaration
    })
}

impl Class {
    fn method(&mut self, attributes: &mut Vec<Attribute>, rust: &mut syn::Signature, has_body: bool) -> Result<()> {
        let options = Options::take(attributes, &[METHOD_FLAGS, METHOD_OPTIONS].concat())?;
        let signature = Signature::take(rust, Some(&self.name))?;
        let (ty, ident) = (&self.ty, &rust.ident);
        let is_tentative = options.has("tentative") || self.options.has("tentative") && !options.has("firm");
        let implied = [
            (!options.has("protected") && !options.has("private")).then(|| quote!(PUBLIC)),
            signature.receivers.iter().all(|receiver| *receiver == Receiver::Class).then(|| quote!(STATIC)),
            (!has_body).then(|| quote!(ABSTRACT)),
            is_tentative.then(|| quote!(TENTATIVE)),
        ];
        let receivers: Vec<_> = (signature.receivers.iter())
            .map(|receiver| match receiver {
                Receiver::State => quote!(callee.state::<#ty>()?),
                Receiver::This => quote!(callee.object()?),
                Receiver::Class => quote!(php2rs::class::require_scope(callee.called, "static")?),
            })
            .collect();
        let invoke = signature.invoke(quote!(<#ty>::#ident), &receivers);
        let entry = has_body.then(|| quote!(builtin_entry: |callee, arguments| { #invoke },));
        let name = options.text("name")?.map_or_else(|| camel_case(&ident.unraw().to_string()), |name| name.value());
        for name in [name].into_iter().chain(options.texts("alias")?.iter().map(LitStr::value)) {
            let flags = options.flags(METHOD_FLAGS);
            let fields = signature.fields(&name, &options, quote!(#(#flags)* #(#implied)*))?;
            self.methods.push(quote!(&php2rs::FunctionDecl { #fields #entry class: Some(&CLASS_SITE), ..php2rs::FunctionDecl::DEFAULT }));
        }
        Ok(())
    }

    fn constant(&mut self, constant: &mut ImplItemConst) -> Result<()> {
        let annotations = Options::take(&mut constant.attrs, &["deprecated", "since"])?.annotations()?;
        let (ident, name) = (&constant.ident, constant.ident.to_string());
        let (mask, value) = match constant.ty.to_token_stream().to_string().as_str() {
            "i64" => (quote!(INT), quote!(Int(Self::#ident))),
            "f64" => (quote!(FLOAT), quote!(Float(Self::#ident))),
            _ => (quote!(STRING), quote!(Str(php2rs::literal!(Self::#ident)))),
        };
        self.constants.push(quote!(php2rs::ConstantDecl {
            name: php2rs::literal!(#name),
            ty: php2rs::ty!(#mask),
            value: php2rs::Initializer::#value,
            annotations: #annotations,
            ..php2rs::ConstantDecl::DEFAULT
        }));
        Ok(())
    }

    fn declaration(&self) -> Result<TokenStream> {
        let Self { ty, name, options, methods, constants, properties, is_backed } = self;
        let backing = is_backed.then(|| quote!(backing: php2rs::ty!(STRING),));
        let some = |value: Option<TokenStream>| value.map_or(quote!(None), |value| quote!(Some(#value)));
        let parent = some(options.text("extends")?.map(|name| php::site(&name.value())));
        let interfaces = options.text("implements")?.map(|names| names.value()).unwrap_or_default();
        let interfaces = interfaces.split([',', ' ']).filter(|name| !name.is_empty()).map(php::site);
        let state = options.expr("native").map_or(quote!(#ty), ToTokens::to_token_stream);
        let native = some(options.has("native").then(|| quote!(&php2rs::NativeType::of::<#state>())));
        let refuses_new = some(options.text("refuses_new")?.map(|message| quote!(#message)));
        let kind = [("interface", "Interface"), ("enum", "Enum")].iter().find(|(option, _)| options.has(option));
        let kind = format_ident!("{}", kind.map_or("Class", |(_, kind)| kind));
        let (flags, annotations) = (options.flags(CLASS_FLAGS), options.annotations()?);
        let declaration = quote!(php2rs::ClassDecl {
            kind: php2rs::ClassKind::#kind,
            flags: php2rs::flags!(#(#flags)*),
            parent: #parent,
            interfaces: &[#(#interfaces),*],
            constants: &[#(#constants),*],
            properties: &[#(#properties),*],
            methods: &[#(#methods),*],
            native: #native,
            #backing
            refuses_new: #refuses_new,
            annotations: #annotations,
            ..php2rs::ClassDecl::new(&CLASS_SITE)
        });
        let declaration = replace_self(declaration, &ty.to_token_stream());
        Ok(quote! {
            #[allow(unused_variables, reason = "a method may have no parameter")]
            const _: () = {
                static CLASS_SITE: php2rs::ClassSite = php2rs::ClassSite::new(php2rs::literal!(#name));
                static DECL: php2rs::ClassDecl = #declaration;

                impl php2rs::BuiltinClass for #ty {
                    const DECL: &'static php2rs::ClassDecl = &DECL;
                    const SITE: &'static php2rs::ClassSite = &CLASS_SITE;
                    const TYPE: php2rs::TypeDecl = php2rs::ty!(; [CLASS_SITE]);
                }
            };
        })
    }
}

/// A static has no `Self`.
fn replace_self(tokens: TokenStream, ty: &TokenStream) -> TokenStream {
    let replace = |token| match token {
        TokenTree::Ident(ident) if ident == "Self" => ty.clone(),
        TokenTree::Group(group) => Group::new(group.delimiter(), replace_self(group.stream(), ty)).into_token_stream(),
        other => other.into(),
    };
    tokens.into_iter().map(replace).collect()
}

/// `property!(protected readonly name: "type" = default)`.
fn property(input: ParseStream<'_>) -> Result<TokenStream> {
    let mut words = vec![Ident::parse_any(input)?];
    while input.peek(Ident::peek_any) {
        words.push(Ident::parse_any(input)?);
    }
    let name = words.pop().map(|name| name.to_string());
    let flags = words.iter().map(|word| format_ident!("{}", word.to_string().to_uppercase()));
    let ty = input.parse::<Option<Token![:]>>()?.map(|_| input.parse::<LitStr>()).transpose()?;
    let ty = ty.map_or(quote!(php2rs::TypeDecl::NONE), |ty| php::type_decl(&ty));
    let default = input.parse::<Option<Token![=]>>()?.map(|_| input.parse::<Expr>()).transpose()?;
    let default =
        default.map(|value| php::initializer(&value, None)).map_or(quote!(None), |value| quote!(Some(#value)));
    Ok(quote!(php2rs::PropertyDecl {
        name: php2rs::literal!(#name),
        flags: php2rs::flags!(#(#flags)*),
        ty: #ty,
        default: #default,
        ..php2rs::PropertyDecl::DEFAULT
    }))
}

/// `case!(Name)` or `case!(Name = "value")`.
fn case(input: ParseStream<'_>) -> Result<TokenStream> {
    let name = input.parse::<Ident>()?.to_string();
    let value = input.parse::<Option<Token![=]>>()?.map(|_| input.parse::<LitStr>()).transpose()?;
    let value = value.map(|value| quote!(value: php2rs::Initializer::Str(php2rs::literal!(#value)),));
    Ok(quote!(php2rs::ConstantDecl {
        name: php2rs::literal!(#name),
        flags: php2rs::flags!(PUBLIC CASE),
        #value
        ..php2rs::ConstantDecl::DEFAULT
    }))
}

fn camel_case(name: &str) -> String {
    let words = name.trim_start_matches('_');
    let mut camel = name[..name.len() - words.len()].to_owned();
    for (index, word) in words.split('_').enumerate() {
        camel.extend(
            word.chars()
                .enumerate()
                .map(|(at, letter)| if index > 0 && at == 0 { letter.to_ascii_uppercase() } else { letter }),
        );
    }
    camel
}
