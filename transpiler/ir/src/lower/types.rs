//! Declared types.

use php2rs_syntax::ast::{self, NameKind, SymbolKind};

use super::names::{is_reserved, scope_word};
use super::{Lowerer, Result, is_any, show};
use crate::{Bytes, ClassName, NoticeLevel, Type, TypeAtom};

/// In the order in which PHP prints them.
const BUILTINS: [(&str, TypeAtom); 15] = [
    ("mixed", TypeAtom::Mixed),
    ("static", TypeAtom::Static),
    ("callable", TypeAtom::Callable),
    ("object", TypeAtom::Object),
    ("array", TypeAtom::Array),
    ("iterable", TypeAtom::Iterable),
    ("string", TypeAtom::String),
    ("int", TypeAtom::Int),
    ("float", TypeAtom::Float),
    ("bool", TypeAtom::Bool),
    ("false", TypeAtom::False),
    ("true", TypeAtom::True),
    ("void", TypeAtom::Void),
    ("never", TypeAtom::Never),
    ("null", TypeAtom::Null),
];

pub(super) fn allows_null(ty: &Type) -> bool {
    ty.0.iter().any(|atom| matches!(atom, TypeAtom::Null | TypeAtom::Mixed))
}

/// `iterable` as the `Traversable|array` that it stands for.
pub(super) fn expand(atoms: &[TypeAtom]) -> Vec<TypeAtom> {
    let parts = |atom: &TypeAtom| match atom {
        TypeAtom::Iterable => vec![TypeAtom::Classes(vec![b"Traversable".as_slice().into()]), TypeAtom::Array],
        _ => vec![atom.clone()],
    };
    atoms.iter().flat_map(parts).collect()
}

/// The type as PHP's messages spell it.
pub(crate) fn describe(ty: &Type) -> String {
    let atoms = expand(&ty.0);
    let classes = atoms.iter().filter_map(|atom| match atom {
        TypeAtom::Classes(names) if names.len() > 1 && atoms.len() > 1 => Some(format!("({})", intersection(names))),
        TypeAtom::Classes(names) => Some(intersection(names)),
        _ => None,
    });
    let builtins = BUILTINS.iter().filter(|(_, atom)| atoms.contains(atom)).map(|(word, _)| (*word).to_owned());
    match &classes.chain(builtins).collect::<Vec<_>>()[..] {
        [only, null] if null == "null" && !only.starts_with('(') => format!("?{only}"),
        words => words.join("|"),
    }
}

fn intersection(names: &[Bytes]) -> String {
    show(&names.join(b"&".as_slice())).into_owned()
}

fn is_within(names: &[Bytes], others: &[Bytes]) -> bool {
    names.iter().all(|name| others.iter().any(|other| other.eq_ignore_ascii_case(name)))
}

impl Lowerer {
    pub(super) fn optional_type(&mut self, ty: Option<&ast::Type>) -> Result<Option<Type>> {
        ty.map(|ty| self.declared_type(ty)).transpose()
    }

    fn declared_type(&mut self, source: &ast::Type) -> Result<Type> {
        let mut atoms = Vec::new();
        for names in &source.alternatives {
            let atom = match &names[..] {
                [name] => self.atom(name)?,
                _ => self.intersection(names)?,
            };
            refuse_if!(
                self,
                atom == TypeAtom::Mixed && source.alternatives.len() > 1,
                "Type mixed can only be used as a standalone type"
            );
            for (new, old) in expand(std::slice::from_ref(&atom))
                .iter()
                .rev()
                .flat_map(|new| expand(&atoms).into_iter().map(move |old| (new, old)))
            {
                self.check_distinct(new, &old)?;
            }
            atoms.push(atom);
        }
        let mut ty = Type(atoms);
        let is_redundant = ty.0.contains(&TypeAtom::Object)
            && ty.0.iter().any(|atom| matches!(atom, TypeAtom::Classes(_) | TypeAtom::Static));
        refuse_if!(
            self,
            is_redundant,
            "Type {} contains both object and a class type, which is redundant",
            describe(&ty)
        );
        if source.is_nullable {
            refuse_if!(
                self,
                ty.0 == [TypeAtom::Mixed],
                "Type mixed cannot be marked as nullable since mixed already includes null"
            );
            refuse_if!(self, ty.0 == [TypeAtom::Null], "null cannot be marked as nullable");
            ty.0.push(TypeAtom::Null);
        }
        refuse_if!(
            self,
            ty.0.len() > 1 && ty.0.contains(&TypeAtom::Void),
            "Void can only be used as a standalone type"
        );
        refuse_if!(
            self,
            ty.0.len() > 1 && ty.0.contains(&TypeAtom::Never),
            "never can only be used as a standalone type"
        );
        Ok(ty)
    }

    fn check_distinct(&self, new: &TypeAtom, old: &TypeAtom) -> Result<()> {
        use TypeAtom::{Bool, Classes, False, True};
        let duplicate =
            |atom: &TypeAtom| format!("Duplicate type {} is redundant", describe(&Type(vec![atom.clone()])));
        let narrower = |narrow, wide| {
            format!(
                "Type {} is redundant as it is more restrictive than type {}",
                intersection(narrow),
                intersection(wide)
            )
        };
        Err(self.error(match (new, old) {
            (Classes(names), Classes(others)) => match (is_within(names, others), is_within(others, names)) {
                (true, true) if names.len() == 1 => duplicate(new),
                (true, true) => format!("Type {} is redundant with type {}", intersection(names), intersection(others)),
                (true, false) => narrower(others, names),
                (false, true) => narrower(names, others),
                (false, false) => return Ok(()),
            },
            (True, False) | (False, True) => "Type contains both true and false, bool must be used instead".to_owned(),
            (Bool, part @ (True | False)) | (part @ (True | False), Bool) => duplicate(part),
            _ if new == old => duplicate(new),
            _ => return Ok(()),
        }))
    }

    fn intersection(&mut self, names: &[ast::Name]) -> Result<TypeAtom> {
        let mut classes = Vec::new();
        for name in names {
            match self.atom(name)? {
                TypeAtom::Classes(class) if scope_word(name).is_none() || self.is_scope_known() => {
                    refuse_if!(
                        self,
                        is_within(&class, &classes),
                        "Duplicate type {} is redundant",
                        intersection(&class)
                    );
                    classes.extend(class);
                }
                atom => {
                    return Err(self.error(format!(
                        "Type {} cannot be part of an intersection type",
                        describe(&Type(vec![atom]))
                    )));
                }
            }
        }
        Ok(TypeAtom::Classes(classes))
    }

    fn atom(&mut self, name: &ast::Name) -> Result<TypeAtom> {
        if let Some(class) = scope_word(name) {
            self.check_scope(&class)?;
            return Ok(match class {
                ClassName::Static => TypeAtom::Static,
                _ => TypeAtom::Classes(vec![
                    self.known_name(&class).unwrap_or_else(|| name.text.to_ascii_lowercase().into()),
                ]),
            });
        }
        let is_bare = name.kind == NameKind::Unqualified;
        let is_keyword = is_any(&name.text, &["array", "callable", "static"]);
        if let Some((word, atom)) =
            BUILTINS.iter().find(|(word, _)| is_any(&name.text, &[word]) && (is_bare || !is_keyword))
        {
            refuse_if!(self, !is_bare, "Type declaration '{word}' must be unqualified");
            return Ok(atom.clone());
        }
        let class = self.resolve_class(name)?;
        refuse_if!(self, is_reserved(&class), "Cannot use \"{}\" as a type name as it is reserved", show(&class));
        if is_bare && self.names.import(SymbolKind::Class, &name.text).is_none() {
            self.warn_if_confusable(&name.text, &class);
        }
        Ok(TypeAtom::Classes(vec![class]))
    }

    fn warn_if_confusable(&mut self, written: &[u8], class: &[u8]) {
        let meant = |word| format!("will be interpreted as a class name. Did you mean \"{word}\"?");
        let problem = match written {
            b"boolean" => meant("bool"),
            b"integer" => meant("int"),
            b"double" => meant("float"),
            b"resource" => "is not a supported builtin type and will be interpreted as a class name.".to_owned(),
            _ => return,
        };
        let import = if self.names.namespace.is_empty() { "" } else { " or import the class with \"use\"" };
        let message =
            format!("\"{}\" {problem} Write \"\\{}\"{import} to suppress this warning", show(written), show(class));
        self.notice(NoticeLevel::CompileWarning, message);
    }
}
