//! Files as a Rust module: its functions, then its declarations as data, then what they share.

use std::collections::BTreeSet;
use std::rc::Rc;

use php2rs_analysis::{Analysis, Effort, Span, Variant, analyse};
use php2rs_ir::{ClassId, Diagnostic, DiagnosticKind, FunctionId, FunctionKind, Hoisted, Notice, NoticeLevel, Unit};
use proc_macro2::{Ident, TokenStream};
use quote::quote;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::body;
use crate::declare::AsData;
use crate::pool::{Pool, bytes_literal, number, unqualified};

/// What a path begins with if it starts from the executable's folder.
pub const BESIDE_EXECUTABLE: &[u8] = b"@exe/";

/// Files that are compiled together.
#[derive(Default)]
pub struct Part {
    pub unit: Unit,
    /// What `__FILE__` gives in each of the unit's files.
    pub paths: Vec<Vec<u8>>,
    /// The files that PHP refuses, which report their error when they are run.
    pub refused: Vec<(Vec<u8>, Diagnostic)>,
    /// The paths and sources of the files that are left to the interpreter. They follow the refused ones.
    pub interpreted: Vec<(Vec<u8>, Vec<u8>)>,
}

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
    /// Those that are called directly, by file.
    pub(crate) builtins: Vec<BTreeSet<Ident>>,
}

/// The module's items, and whether its code may load other code.
pub(crate) fn emit(part: &Part, effort: Effort) -> (TokenStream, bool) {
    let analysis = analyse(&part.unit, effort);
    let mut module = Module::new(&analysis, &part.paths);
    let (contents, shared) = (module.contents(&part.paths, &part.refused, &part.interpreted), module.pool.items);
    (quote!(use php2rs::generated::*; #contents #shared), analysis.world.is_open)
}

fn file(path: &[u8], strict_types: bool) -> TokenStream {
    let make = if path.starts_with(BESIDE_EXECUTABLE) { quote!(beside_executable) } else { quote!(new) };
    let path = bytes_literal(path.strip_prefix(BESIDE_EXECUTABLE).unwrap_or(path));
    quote!(File::#make(literal!(#path), #strict_types))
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

fn refusal(pool: &mut Pool, index: usize, error: &Diagnostic) -> TokenStream {
    let level = match error.kind {
        DiagnosticKind::Parse => quote!(PARSE),
        _ if error.is_thrown => quote!(COMPILE_ERROR.union(Level::PARSE)),
        _ => quote!(COMPILE_ERROR),
    };
    let (before, fatal) =
        (notices(pool, &error.notices, &[]), notice(pool, level, error.message.as_bytes(), error.line, None));
    let index = number(index);
    quote!(Script { file: &FILES[#index], notices: &[#(#before,)* #fatal], hoisted: &[], main: None })
}

fn interpretation(index: usize, source: &[u8]) -> TokenStream {
    let (index, source) = (number(index), proc_macro2::Literal::byte_string(source));
    quote!({
        static MAIN: FunctionDecl = FunctionDecl {
            kind: FunctionKind::Main,
            entry: |_, _| php2rs::eval::run_file(&FILES[#index].path(), #source),
            ..FunctionDecl::DEFAULT
        };
        Script { file: &FILES[#index], notices: &[], hoisted: &[], main: Some(&MAIN) }
    })
}

impl<'a> Module<'a> {
    pub(crate) fn new(analysis: &'a Analysis<'a>, paths: &[Vec<u8>]) -> Self {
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
        let site = |(class, id): (&php2rs_ir::Class, u32)| match class.is_anonymous.then(|| anonymous.next()).flatten()
        {
            Some(number) => {
                let path = &paths[unit.class_file_index(ClassId(id))];
                pool.class_site(
                    &[&class.name, &b"\0"[..], path, format!(":{}${number:x}", class.line).as_bytes()].concat(),
                )
            }
            None => pool.class_site(&class.name),
        };
        let class_sites = unit.classes.iter().zip(0..).map(site).collect();
        Self {
            analysis,
            function_names: pool.names.snapshot(),
            pool,
            functions,
            function_decls,
            class_decls,
            class_sites,
            builtins: vec![BTreeSet::new(); unit.files.len()],
        }
    }

    /// The items, short of the pool's. `SCRIPTS` has the unit's files and then the `refused` ones.
    pub(crate) fn contents(
        &mut self,
        paths: &[Vec<u8>],
        refused: &[(Vec<u8>, Diagnostic)],
        interpreted: &[(Vec<u8>, Vec<u8>)],
    ) -> TokenStream {
        let unit = self.analysis.unit;
        let mut order: Vec<_> = (0..).map(FunctionId).take(unit.functions.len()).collect();
        order.sort_by_key(|&id| (unit.file_index(id), id == unit.file_of(id).main, unit.function(id).line));
        let mut contents = TokenStream::new();
        for &id in
            order.iter().filter(|&&id| !unit.function(id).modifiers.is_abstract && AsData::of(unit, id).is_none())
        {
            for variant in [Variant::General, Variant::Numeric] {
                contents
                    .extend(self.analysis.version(id, variant).map(|version| body::emit(self, id, variant, version)));
            }
        }
        order.iter().for_each(|&id| contents.extend(self.declare_function(id)));
        (0..).map(ClassId).take(unit.classes.len()).for_each(|id| contents.extend(self.declare_class(id)));
        contents.extend(self.layouts());

        let mut scripts: Vec<_> = (0..unit.files.len()).map(|index| self.script(index)).collect();
        scripts
            .extend(refused.iter().zip(paths.len()..).map(|((_, error), index)| refusal(&mut self.pool, index, error)));
        scripts
            .extend(interpreted.iter().zip(scripts.len()..).map(|((_, source), index)| interpretation(index, source)));
        let others = refused.iter().map(|(path, _)| path).chain(interpreted.iter().map(|(path, _)| path));
        let files = paths.iter().zip(&unit.files).map(|(path, own)| file(path, own.strict_types));
        let (files, count) = (files.chain(others.map(|path| file(path, false))), number(scripts.len()));
        quote! {
            #contents
            pub static SCRIPTS: [Script; #count] = [#(#scripts),*];
            static FILES: [File; #count] = [#(#files),*];
        }
    }

    fn script(&mut self, index: usize) -> TokenStream {
        let file = &self.analysis.unit.files[index];
        let notices = notices(&mut self.pool, &file.notices, &self.function_decls);
        let hoisted = file.hoisted.iter().map(|hoisted| {
            let (kind, decl) = match hoisted {
                Hoisted::Function(id) => (quote!(Function), &self.function_decls[id.index()]),
                Hoisted::Class(id) => (quote!(Class), &self.class_decls[id.index()]),
            };
            quote!(Hoisted::#kind(&#decl))
        });
        let builtins = self.builtins[index].iter();
        let inlined = (builtins.len() > 0).then(|| quote!(Hoisted::Inlined(&[#(builtin::#builtins::INLINED),*])));
        let (hoisted, main, index) =
            (inlined.into_iter().chain(hoisted), &self.function_decls[file.main.index()], number(index));
        quote!(Script { file: &FILES[#index], notices: &[#(#notices),*], hoisted: &[#(#hoisted),*], main: Some(&#main) })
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
