//! Keeps the compiler's tables of builtins current. `PHP2RS_BLESS=1` rewrites them.

use std::{env, fs};

use php2rs::{Class, Flags, FunctionDecl, TypeDecl, TypeMask, View, class, extension, lifecycle};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../transpiler/analysis/src");

#[test]
fn the_compilers_table_is_current() {
    lifecycle::module_startup(php2rs::EXTENSIONS, Vec::new());
    let mut rows = Vec::new();
    for module in extension::modules() {
        rows.extend(
            module.functions.iter().map(|function| format!("function\t{}\t{}", function.name, signature(function))),
        );
        for decl in module.classes {
            rows.push(describe_class(class::find(&decl.site.name).expect("a builtin class links")));
            let methods = decl
                .methods
                .iter()
                .filter(|method| method.parameters.iter().any(|parameter| parameter.is_by_reference()));
            rows.extend(methods.map(|method| format!("method\t{}\t{}", method.name, signature(method))));
        }
        for constant in module.constants.iter().filter(|constant| constant.is_fixed) {
            match (constant.value)().expect("a fixed constant has a value").view() {
                View::Int(int) => rows.push(format!("int\t{}\t{int}", constant.name)),
                View::Float(float) => rows.push(format!("float\t{}\t{float:?}", constant.name)),
                View::Str(_) => rows.push(format!("string\t{}", constant.name)),
                _ => {}
            }
        }
    }
    check("builtins.tsv", rows);
}

/// Each function's extension and `callable` parameters, and each class's extension and whether it can be thrown.
#[test]
fn the_table_of_owners_is_current() {
    lifecycle::module_startup(php2rs::EXTENSIONS, Vec::new());
    let extensions = php2rs::EXTENSIONS.iter().map(|extension| (extension.name(), extension.modules()));
    let mut rows = Vec::new();
    for (owner, modules) in extensions.chain([("", extension::LANGUAGE)]) {
        for function in modules.iter().flat_map(|module| module.functions) {
            let callables =
                function.parameters.iter().enumerate().filter(|it| it.1.ty.mask.contains(TypeMask::CALLABLE));
            let callables: Vec<_> = callables.map(|(index, _)| index.to_string()).collect();
            let detail = if callables.is_empty() { "-".into() } else { callables.join(",") };
            rows.push(format!("function\t{}\t{owner}\t{detail}", function.name));
        }
        for decl in modules.iter().flat_map(|module| module.classes) {
            let class = class::find(&decl.site.name).expect("a builtin class links");
            let detail = if class.is::<php2rs::classes::Throwable>() { "throwable" } else { "-" };
            rows.push(format!("class\t{}\t{owner}\t{detail}", class.name));
        }
    }
    check("owners.tsv", rows);
}

fn check(name: &str, mut rows: Vec<String>) {
    rows.sort();
    rows.dedup();
    let (path, table) = (format!("{FOLDER}/{name}"), rows.join("\n") + "\n");
    if env::var_os("PHP2RS_BLESS").is_some() {
        fs::write(&path, &table).expect("the table can be written");
    }
    assert!(fs::read_to_string(path).is_ok_and(|stored| stored == table), "run this test with PHP2RS_BLESS=1");
}

/// The return type, a letter for how each parameter is passed, and what a call may do.
fn signature(function: &FunctionDecl) -> String {
    let passing = |flags: Flags| match (flags.contains(Flags::BY_REFERENCE), flags.contains(Flags::PREFERS_REFERENCE)) {
        (false, _) => 'v',
        (true, false) => 'r',
        (true, true) => 'p',
    };
    let parameters: String = function.parameters.iter().map(|parameter| passing(parameter.flags)).collect();
    let variadic = if function.flags.contains(Flags::VARIADIC) { "..." } else { "" };
    let effect = match function.flags.contains(Flags::QUIET) {
        _ if !function.annotations.attributes.is_empty() => "annotated",
        true => "quiet",
        false => "any",
    };
    format!("{}\t{parameters}{variadic}\t{effect}", kinds(function.return_type))
}

/// The kinds of value that a type allows, as bits by their tags.
fn kinds(ty: TypeDecl) -> u32 {
    let mut mask = ty.mask;
    if !ty.classes.is_empty() || mask.contains(TypeMask::STATIC) {
        mask |= TypeMask::OBJECT;
    }
    if mask.contains(TypeMask::VOID) {
        mask |= TypeMask::NULL;
    }
    if mask.intersects(TypeMask::CALLABLE | TypeMask::ITERABLE) {
        mask |= TypeMask::STRING | TypeMask::ARRAY | TypeMask::OBJECT;
    }
    (mask & TypeMask::MIXED).bits()
}

fn describe_class(class: Class) -> String {
    let slots: Vec<_> = class.slots.iter().map(|property| property.name.to_string()).collect();
    format!("class\t{}\t{}", class.name, slots.join(","))
}
