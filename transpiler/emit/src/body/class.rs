//! Class names, `$this`, and constants.

use php2rs_analysis::KnownConstant;
use php2rs_ir::{ClassName, Expr, FunctionKind, GlobalName, Line};
use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::Body;
use super::signature::Context;
use crate::code::{Code, Form};
use crate::pool::unqualified;

impl<'a> Body<'_, 'a> {
    /// Whether the body has `this`. A closure that uses `$this` can never be unbound from it.
    pub(super) fn has_this(&self) -> bool {
        let owner = match self.function.kind {
            FunctionKind::Closure { enclosing } if !self.function.modifiers.is_static => {
                self.world.unit.function(enclosing)
            }
            _ => self.function,
        };
        let is_bound = owner.kind == FunctionKind::Method && !owner.modifiers.is_static;
        self.context == Context::This || is_bound && self.usage.uses_this
    }

    pub(super) fn this(&self, line: Line) -> Code {
        match self.context {
            _ if self.has_this() => Code::new(Form::Object, quote!(this)),
            Context::This | Context::Callee => {
                self.operation(Form::Object, quote!(this_of), line, quote!(callee.this.as_ref()))
            }
            Context::None | Context::Class => self.operation(Form::Object, quote!(this_of), line, quote!(None)),
        }
    }

    /// `$this`, or `null` where there is none.
    pub(super) fn this_quietly(&self) -> Code {
        match self.context {
            Context::This => Code::new(Form::Object, quote!(this)),
            Context::Callee => Code::new(Form::Arg, quote!(callee.this.as_ref().map_or(Arg::NULL, arg))),
            Context::None | Context::Class => Code::new(Form::Null, quote!(())),
        }
    }

    /// The `Option<Class>` that `self` names.
    pub(super) fn scope(&self) -> TokenStream {
        match (self.context, self.world.scope(self.id).map(|class| &self.module.class_sites[class.index()])) {
            (Context::Callee, _) => quote!(callee.scope),
            (_, Some(site)) => quote!(#site.loaded()),
            (_, None) => quote!(None::<Class>),
        }
    }

    /// The scope, in a body where it can vary.
    pub(super) fn free_scope(&self) -> Option<TokenStream> {
        (self.context == Context::Callee && self.world.scope(self.id).is_none()).then(|| quote!(callee.scope))
    }

    /// The site for a property or a constant, and the scope to give it.
    pub(super) fn member_site(&mut self, name: &[u8]) -> (Ident, TokenStream) {
        let own = self.world.scope(self.id).map(|class| &self.module.class_sites[class.index()]);
        (
            self.module.pool.property_site(name, own, self.free_scope().is_some()),
            self.free_scope().unwrap_or(quote!(None)),
        )
    }

    fn load_class(&self, site: &Ident, line: Line) -> Code {
        match self.is_compact {
            true => self.operation(Form::Other, quote!(compact::class), line, quote!(&#site)),
            false => self.operation(Form::Other, quote!(#site.get), line, quote!()),
        }
    }

    pub(super) fn once(&self, once: &Ident, line: Line) -> Code {
        match self.is_compact {
            true => self.operation(Form::Arg, quote!(compact::once), line, quote!(&#once)),
            false => self.operation(Form::Arg, quote!(#once.get), line, quote!()),
        }
    }

    /// `value instanceof name`, where `value` has the methods of a `Value`.
    pub(super) fn named_instance_test(&mut self, value: &Code, name: &[u8]) -> TokenStream {
        if !self.is_compact {
            return self.module.instance_test(&value.boxed(), name);
        }
        let (value, site) =
            (if value.slot.is_some() { value.input() } else { value.arg() }, self.module.pool.class_site(name));
        quote!(compact::is_instance(#value, &#site))
    }

    /// The `Option<Class>` that `static` names.
    fn called(&self) -> TokenStream {
        match self.context {
            Context::This => quote!(Some(this.class())),
            Context::Class => quote!(Some(class)),
            Context::Callee => quote!(callee.called),
            Context::None => quote!(None),
        }
    }

    /// Something that is a `compact::ClassName`, and is loaded when the operation runs.
    pub(super) fn class_name(&mut self, class: &'a ClassName, line: Line) -> TokenStream {
        match (class, self.world.scope(self.id).map(|scope| self.module.class_sites[scope.index()].clone())) {
            (ClassName::Named(name), _) => {
                let site = self.module.pool.class_site(name);
                quote!(&#site)
            }
            (ClassName::Scope, Some(site)) => quote!(&#site),
            (ClassName::Parent, Some(site)) => quote!(compact::ParentOf(&#site)),
            _ => self.class(class, line).tokens,
        }
    }

    pub(super) fn class(&mut self, class: &'a ClassName, line: Line) -> Code {
        let (scope, called) = (self.scope(), self.called());
        let lookup = match (class, self.context, self.world.scope(self.id)) {
            (ClassName::Named(name), ..) => {
                let site = self.module.pool.class_site(name);
                return self.load_class(&site, line);
            }
            (ClassName::Scope, _, Some(scope)) => {
                return self.load_class(&self.module.class_sites[scope.index()], line);
            }
            (ClassName::Static, Context::This, _) => return Code::new(Form::Other, quote!(this.class())),
            (ClassName::Static, Context::Class, _) => return Code::new(Form::Other, quote!(class)),
            (ClassName::Value(value), ..) => {
                let value = self.expr(value);
                return self.class_of(value, line);
            }
            (ClassName::Scope, ..) => quote!(class::require_scope(#scope, "self")),
            (ClassName::Static, ..) => quote!(class::require_scope(#called, "static")),
            (ClassName::Parent, ..) => quote!(class::parent_of(#scope)),
            (ClassName::Anonymous(id), ..) => {
                let decl = &self.module.class_decls[id.index()];
                quote!(class::declare_once(&#decl))
            }
        };
        self.located(Form::Other, line, [], |[]| lookup)
    }

    pub(super) fn class_of(&mut self, value: Code, line: Line) -> Code {
        self.located(Form::Other, line, [value], |[value]| {
            let value = value.borrowed();
            quote!(class::of_value(#value))
        })
    }

    pub(super) fn name_of_class(&mut self, class: &'a ClassName, line: Line) -> Code {
        let (scope, called) = (self.scope(), self.called());
        let name = match class {
            ClassName::Value(value) => {
                let value = self.expr(value);
                self.located(Form::Other, line, [value], |[value]| {
                    let value = value.boxed();
                    quote!(#value.class_name())
                })
            }
            ClassName::Scope => self.located(Form::Other, line, [], |[]| quote!(class::name_of(#scope, "self"))),
            ClassName::Static => self.located(Form::Other, line, [], |[]| quote!(class::name_of(#called, "static"))),
            ClassName::Parent => self.located(Form::Other, line, [], |[]| quote!(class::name_of_parent(#scope))),
            ClassName::Named(_) | ClassName::Anonymous(_) => {
                let class = self.class(class, line);
                Code::new(Form::Other, quote!(#class.name))
            }
        };
        Code::new(Form::Value, quote!(Value::from(#name)))
    }

    /// `value instanceof class`, where `value` has been evaluated.
    pub(super) fn instance_test(&mut self, value: &Code, class: &'a ClassName, line: Line) -> Code {
        let class = match class {
            ClassName::Named(name) => return Code::new(Form::Bool, self.named_instance_test(value, name)),
            ClassName::Value(name) => {
                let name = self.expr(name);
                self.located(Form::Other, line, [name], |[name]| {
                    let name = name.borrowed();
                    quote!(class::named_by(#name))
                })
            }
            _ => self.class(class, line),
        };
        let value = value.boxed();
        Code::new(Form::Bool, quote!(#value.is_a(#class)))
    }

    pub(super) fn constant(&mut self, name: &GlobalName, line: Line) -> Code {
        if let KnownConstant::Literal(literal) = self.world.constant(name) {
            return self.literal(literal);
        }
        let (literal, fallback) =
            (self.module.pool.literal(&name.name), self.module.optional_literal(name.fallback.as_ref()));
        let value = quote!(ConstantSite::new(#literal, #fallback));
        let site =
            self.module.pool.item(quote!(static), unqualified(&name.name), "_CONSTANT", quote!(ConstantSite), value);
        match self.is_compact {
            true => self.operation(Form::Value, quote!(compact::constant), line, quote!(&#site)),
            false => self.operation(Form::Value, quote!(#site.get), line, quote!()),
        }
    }

    /// The site of a class constant that is the same each time that this body names it.
    pub(super) fn constant_site(&mut self, class: &ClassName, name: &Expr) -> Option<Ident> {
        let name = name.as_string().filter(|name| self.world.is_constant_stable(self.id, name))?;
        let site = match (self.world.class_constant(self.id, class, name), class) {
            (KnownConstant::Typed(_), ClassName::Named(class)) => self.module.pool.class_site(class),
            (KnownConstant::Typed(_), ClassName::Scope) => {
                self.module.class_sites[self.world.scope(self.id)?.index()].clone()
            }
            _ => return None,
        };
        Some(self.module.pool.class_constant(&site, name, self.function.class))
    }

    pub(super) fn class_constant(&mut self, class: &'a ClassName, name: &'a Expr, line: Line) -> Code {
        let known = name.as_string().map(|text| (text, self.world.class_constant(self.id, class, text)));
        match (known, self.constant_site(class, name)) {
            (Some((_, KnownConstant::Literal(literal))), _) => self.literal(literal),
            (_, Some(once)) => self.once(&once, line),
            (Some((text, _)), _) if !text.eq_ignore_ascii_case(b"class") => {
                let (class, (site, scope)) = (self.class(class, line), self.member_site(text));
                self.located(Form::Value, line, [class], |[class]| quote!(#class.constant_at(&#site, #scope)))
            }
            _ => {
                let operands = [self.class(class, line), self.expr(name)];
                self.located(Form::Value, line, operands, |[class, name]| {
                    let name = name.borrowed();
                    quote!(#class.constant_named(#name))
                })
            }
        }
    }
}
