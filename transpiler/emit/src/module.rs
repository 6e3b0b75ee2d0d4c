//! One program as a Rust module: its functions, then its declarations as data, then what they share.

use std::collections::BTreeSet;
use std::rc::Rc;

use php2rs_analysis::{Analysis, Span, Variant, analyse};
use php2rs_ir::{
    ClassId, Diagnostic, DiagnosticKind, ForeachRef, FunctionId, FunctionKind, Hoisted, Notice, NoticeLevel, Ticks,
};
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::pool::{Pool, number, unqualified};
use crate::{Program, body};

pub(crate) struct Module<'a> {
    pub(crate) analysis: &'a Analysis<'a>,
    pub(crate) pool: Pool,
    pub(crate) functions: FxHashMap<(FunctionId, Variant), Ident>,
    pub(crate) function_names: Rc<FxHashSet<String>>,
    /// By function.
    pub(crate) function_decls: Vec<Ident>,
    /// By class.
    pub(crate) class_decls: Vec<Ident>,
    pub(crate) class_sites: Vec<Ident>,
    /// Those that are called directly.
    pub(crate) builtins: BTreeSet<Ident>,
}

pub(crate) fn emit(program: &Program) -> TokenStream {
    let (pool, contents, start) = match &program.source {
        Ok(unit) => {
            let analysis = analyse(unit);
            let mut module = Module::new(&analysis, &program.path);
            let contents = module.contents();
            let (ticks, unwraps) =
                (program.options.ticks == Ticks::Php5, program.options.foreach_ref == ForeachRef::Unwrap);
            (module.pool, contents, analysis.world.is_open.then(|| quote!(php2rs::eval::install(#ticks, #unwraps);)))
        }
        Err(error) => {
            let mut pool = Pool::default();
            let contents = refusal(&mut pool, error);
            (pool, contents, None)
        }
    };
    let (path, strict_types) =
        (crate::pool::bytes_literal(&program.path), program.source.as_ref().is_ok_and(|unit| unit.strict_types));
    let (name, shared) = (&program.name, pool.items);
    let ini = program.ini.iter().map(|(name, value)| quote!((#name, #value)));
    quote! {
        #contents
        static FILE: File = File::new(literal!(#path), #strict_types);
        pub const PROGRAM: Program = Program { name: #name, ini: &[#(#ini),*], run: || { #start SCRIPT.run() } };
        #shared
    }
}

fn notice(pool: &mut Pool, level: TokenStream, message: &[u8], line: u32, closure: Option<&Ident>) -> TokenStream {
    let (message, line, closure) =
        (pool.literal(message), number(line), closure.map_or(quote!(None), |closure| quote!(Some(&#closure))));
    quote!(Notice { level: Level::#level, message: #message, line: #line, closure: #closure })
}

fn notices(pool: &mut Pool, notices: &[Notice], function_decls: &[Ident]) -> Vec<TokenStream> {
    let convert = |Notice { level, message, line, closure }: &Notice| {
        let level = match level {
            NoticeLevel::Warning => quote!(WARNING),
            NoticeLevel::CompileWarning => quote!(COMPILE_WARNING),
            NoticeLevel::Deprecated => quote!(DEPRECATED),
        };
        notice(pool, level, message, *line, closure.and_then(|closure| function_decls.get(closure.index())))
    };
    notices.iter().map(convert).collect()
}

fn refusal(pool: &mut Pool, error: &Diagnostic) -> TokenStream {
    let level = match error.kind {
        DiagnosticKind::Parse => quote!(PARSE),
        _ if error.is_thrown => quote!(COMPILE_ERROR.union(Level::PARSE)),
        _ => quote!(COMPILE_ERROR),
    };
    let (before, fatal) =
        (notices(pool, &error.notices, &[]), notice(pool, level, error.message.as_bytes(), error.line, None));
    quote!(static SCRIPT: Script = Script { file: &FILE, notices: &[#(#before,)* #fatal], hoisted: &[], main: None };)
}

impl<'a> Module<'a> {
    pub(crate) fn new(analysis: &'a Analysis<'a>, path: &[u8]) -> Self {
        let (unit, mut pool) = (analysis.unit, Pool::default());
        let (mut functions, mut function_decls) = (FxHashMap::default(), Vec::new());
        for (function, id) in unit.functions.iter().zip((0..).map(FunctionId)) {
            let name = match (function.kind, function.class) {
                (FunctionKind::Main, _) => b"script".to_vec(),
                (FunctionKind::Method, Some(class)) => {
                    [unqualified(&unit.class(class).name), b" ", &function.name].concat()
                }
                (FunctionKind::Function | FunctionKind::Method, _) => unqualified(&function.name).to_vec(),
                (FunctionKind::Closure { .. }, _) => format!("closure at {}", function.line).into_bytes(),
                (FunctionKind::Initializer, _) => format!("initializer at {}", function.line).into_bytes(),
            };
            function_decls.push(pool.names.upper(&name, "_FN"));
            functions.insert((id, Variant::General), pool.names.lower(&name));
            if analysis.version(id, Variant::Numeric).is_some() {
                functions.insert((id, Variant::Numeric), pool.names.lower(&[&name[..], b" numeric"].concat()));
            }
        }
        let class_decls =
            unit.classes.iter().map(|class| pool.names.upper(unqualified(&class.name), "_DECL")).collect();
        let mut anonymous = 0..;
        let site = |class: &php2rs_ir::Class| match class.is_anonymous.then(|| anonymous.next()).flatten() {
            Some(number) => pool.class_site(
                &[&class.name, &b"\0"[..], path, format!(":{}${number:x}", class.line).as_bytes()].concat(),
            ),
            None => pool.class_site(&class.name),
        };
        let class_sites = unit.classes.iter().map(site).collect();
        Self {
            analysis,
            function_names: pool.names.snapshot(),
            pool,
            functions,
            function_decls,
            class_decls,
            class_sites,
            builtins: BTreeSet::new(),
        }
    }

    pub(crate) fn contents(&mut self) -> TokenStream {
        let unit = self.analysis.unit;
        let mut order: Vec<_> = (0..).map(FunctionId).take(unit.functions.len()).collect();
        order.sort_by_key(|&id| (id == unit.main, unit.function(id).line));
        let mut contents = TokenStream::new();
        for &id in order.iter().filter(|&&id| !unit.function(id).modifiers.is_abstract) {
            for variant in [Variant::General, Variant::Numeric] {
                contents
                    .extend(self.analysis.version(id, variant).map(|version| body::emit(self, id, variant, version)));
            }
        }
        order.iter().for_each(|&id| contents.extend(self.declare_function(id)));
        (0..).map(ClassId).take(unit.classes.len()).for_each(|id| contents.extend(self.declare_class(id)));
        contents.extend(self.layouts());

        let notices = notices(&mut self.pool, &unit.notices, &self.function_decls);
        let hoisted = unit.hoisted.iter().map(|hoisted| {
            let (kind, decl) = match hoisted {
                Hoisted::Function(id) => (quote!(Function), &self.function_decls[id.index()]),
                Hoisted::Class(id) => (quote!(Class), &self.class_decls[id.index()]),
            };
            quote!(Hoisted::#kind(&#decl))
        });
        let builtins = self.builtins.iter();
        let inlined = (builtins.len() > 0).then(|| quote!(Hoisted::Inlined(&[#(builtin::#builtins::INLINED),*])));
        let hoisted = inlined.into_iter().chain(hoisted);
        let main = &self.function_decls[unit.main.index()];
        quote! {
            #contents
            static SCRIPT: Script = Script { file: &FILE, notices: &[#(#notices),*], hoisted: &[#(#hoisted),*], main: Some(&#main) };
        }
    }

    fn layouts(&mut self) -> TokenStream {
        let layout = |(_, slots, parent_distance): (ClassId, &[&[u8]], usize)| {
            let (parent_distance, slots) = (number(parent_distance), slots.iter().map(|name| self.pool.literal(name)));
            quote!(Layout { parent_distance: #parent_distance, slots: &[#(#slots),*] })
        };
        let layouts: Vec<_> = self.analysis.world.layouts().map(layout).collect();
        let count = number(layouts.len());
        if layouts.is_empty() { quote!() } else { quote!(static LAYOUTS: [Layout; #count] = [#(#layouts),*];) }
    }

    pub(crate) fn family(&mut self, span: Span) -> Ident {
        let name = &self.analysis.unit.class(self.analysis.world.class_at(span.first)).name;
        let (first, count) = (number(span.first), number(span.count));
        self.pool.item(
            quote!(const),
            unqualified(name),
            "_FAMILY",
            quote!(Family),
            quote!(Family::new(&LAYOUTS, #first, #count)),
        )
    }

    /// `value instanceof name`, where `value` has the methods of a `Value`.
    pub(crate) fn instance_test(&mut self, value: &TokenStream, name: &[u8]) -> TokenStream {
        let (site, world) = (self.pool.class_site(name), &self.analysis.world);
        match world.class(name).and_then(|class| world.family(class)).map(|span| self.family(span)) {
            Some(family) => quote!(#value.is_in(#family, &#site)),
            None => quote!(#value.is_instance(&#site)),
        }
    }
}
