//! Methods, and the signatures that magic ones must have.

use php2rs_syntax::ast::{self, ClassKind as Kind};

use super::attribute::has_attribute;
use super::class::{MemberKey, modifiers};
use super::function::FunctionScope;
use super::types::{describe, expand};
use super::{Lowerer, Result, is_any, show};
use crate::TypeAtom::{Array, Bool, Null, Object, String as Text, Void};
use crate::{Function, FunctionId, FunctionKind, Modifiers, NoticeLevel, Passing, Type, TypeAtom, Visibility};

/// A magic method's name, the type of each parameter (`Mixed` for any), and the types that it may return.
type Signature = (&'static str, Option<&'static [TypeAtom]>, &'static [TypeAtom]);

const ANY: TypeAtom = TypeAtom::Mixed;

const MAGIC: [Signature; 17] = [
    ("__construct", None, &[]),
    ("__destruct", Some(&[]), &[]),
    ("__clone", Some(&[]), &[Void]),
    ("__get", Some(&[Text]), &[ANY]),
    ("__set", Some(&[Text, ANY]), &[Void]),
    ("__unset", Some(&[Text]), &[Void]),
    ("__isset", Some(&[Text]), &[Bool]),
    ("__call", Some(&[Text, Array]), &[ANY]),
    ("__callStatic", Some(&[Text, Array]), &[ANY]),
    ("__toString", Some(&[]), &[Text]),
    ("__debugInfo", Some(&[]), &[Array, Null]),
    ("__serialize", Some(&[]), &[Array]),
    ("__unserialize", Some(&[Array]), &[Void]),
    ("__set_state", Some(&[Array]), &[Object]),
    ("__invoke", None, &[ANY]),
    ("__sleep", Some(&[]), &[Array]),
    ("__wakeup", Some(&[]), &[Void]),
];

impl Lowerer {
    pub(super) fn method(&mut self, source: &ast::Function) -> Result<FunctionId> {
        self.at = source.at;
        let modifiers = self.method_modifiers(source)?;
        let name = format!("{}::{}", self.scope_name(), show(&source.name));
        let is_new = self.scope().members.insert(MemberKey::Method(source.name.to_ascii_lowercase()));
        refuse_if!(self, !is_new, "Cannot redeclare {name}()");
        let return_type = is_any(&source.name, &["__toString"]).then(|| Type(vec![Text]));
        let scope = FunctionScope {
            kind: FunctionKind::Method,
            name: source.name.clone(),
            modifiers,
            return_type,
            ..FunctionScope::default()
        };
        let (scope, function) = self.function(source, scope)?;
        self.at = source.at;
        if let Some(signature) = MAGIC.iter().find(|(word, ..)| is_any(&source.name, &[word])) {
            self.check_magic(&name, &function, signature)?;
        }
        self.functions[scope.id.index()] = Some(function);
        Ok(scope.id)
    }

    fn method_modifiers(&mut self, source: &ast::Function) -> Result<Modifiers> {
        let (written, class, method) = (modifiers(source.modifiers), self.scope_name(), show(&source.name));
        let (kind, is_anonymous, is_in_abstract) =
            (self.scope().kind, self.scope().is_anonymous, self.scope().modifiers.is_abstract);
        let is_private = written.visibility == Visibility::Private;
        if is_private && written.is_final && !is_any(&source.name, &["__construct"]) {
            self.notice(
                NoticeLevel::CompileWarning,
                "Private methods cannot be final as they are never overridden by other classes",
            );
        }
        if kind == Kind::Interface {
            refuse_if!(
                self,
                written.visibility != Visibility::Public,
                "Access type for interface method {class}::{method}() must be public"
            );
            refuse_if!(self, written.is_final, "Interface method {class}::{method}() must not be final");
            refuse_if!(self, written.is_abstract, "Interface method {class}::{method}() must not be abstract");
        } else if written.is_abstract && kind != Kind::Trait && !is_in_abstract {
            refuse_if!(self, is_anonymous, "Anonymous class method {method}() must not be abstract");
            refuse_if!(self, kind == Kind::Enum, "Enum method {class}::{method}() must not be abstract");
            return Err(self.error(format!(
                "Class {class} declares abstract method {method}() and must therefore be declared abstract"
            )));
        }
        let (is_abstract, has_body) =
            (written.is_abstract || kind == Kind::Interface, !matches!(source.body, ast::Body::None));
        let noun = if kind == Kind::Interface { "Interface" } else { "Abstract" };
        refuse_if!(
            self,
            is_abstract && is_private && kind != Kind::Trait,
            "{noun} function {class}::{method}() cannot be declared private"
        );
        refuse_if!(self, is_abstract && has_body, "{noun} function {class}::{method}() cannot contain body");
        refuse_if!(self, !is_abstract && !has_body, "Non-abstract method {class}::{method}() must contain body");
        Ok(Modifiers { is_abstract, ..written })
    }

    fn check_magic(&mut self, name: &str, method: &Function, &(word, parameters, returns): &Signature) -> Result<()> {
        let declared: Vec<_> = method.parameters.iter().filter(|parameter| !parameter.is_variadic).collect();
        if let Some(count) = parameters.map(<[_]>::len) {
            refuse_if!(self, count == 0 && !declared.is_empty(), "Method {name}() cannot take arguments");
            refuse_if!(
                self,
                count != declared.len(),
                "Method {name}() must take exactly {count} argument{}",
                if count == 1 { "" } else { "s" }
            );
            refuse_if!(
                self,
                declared.iter().any(|it| it.passing == Passing::ByReference),
                "Method {name}() cannot take arguments by reference"
            );
        }
        let is_static = matches!(word, "__callStatic" | "__set_state");
        refuse_if!(
            self,
            is_static != method.modifiers.is_static,
            "Method {name}() {} be static",
            if is_static { "must" } else { "cannot" }
        );
        if method.modifiers.visibility != Visibility::Public
            && !matches!(word, "__construct" | "__destruct" | "__clone")
        {
            self.notice(NoticeLevel::Warning, format!("The magic method {name}() must have public visibility"));
        }
        for (number, (parameter, atom)) in (1..).zip(declared.iter().zip(parameters.unwrap_or_default())) {
            let is_admitted =
                |ty: &Type| *atom == ANY || expand(&ty.0).iter().any(|declared| declared == atom || *declared == ANY);
            refuse_if!(
                self,
                !parameter.ty.as_ref().is_none_or(is_admitted),
                "{name}(): Parameter #{number} (${}) must be of type {} when declared",
                show(&parameter.name),
                describe(&Type(vec![atom.clone()]))
            );
        }
        if let Some(ty) = &method.return_type {
            refuse_if!(self, returns.is_empty(), "Method {name}() cannot declare a return type");
            let is_allowed = |atom: &TypeAtom| match atom {
                TypeAtom::Never => true,
                TypeAtom::True | TypeAtom::False => returns.contains(&Bool),
                TypeAtom::Classes(_) | TypeAtom::Static => returns.contains(&Object),
                _ => returns.contains(atom),
            };
            let is_valid = returns == [ANY] || ty.0.iter().all(is_allowed);
            refuse_if!(
                self,
                !is_valid,
                "{name}(): Return type must be {} when declared",
                describe(&Type(returns.to_vec()))
            );
        }
        let returns_nothing = returns.is_empty() || returns == [Void];
        refuse_if!(
            self,
            returns_nothing && has_attribute(&method.annotations, "NoDiscard"),
            "Method {name} cannot be #[\\NoDiscard]"
        );
        Ok(())
    }
}
