//! Finding and reading places.

use php2rs_analysis::{FieldAccess, Kinds, Storage, Ty, operands, written_variable};
use php2rs_ir::{ClassName, Expr, ExprKind, Line, Place, Root, Step, TypeAtom};
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};

use super::Body;
use super::operand::{is_simple, mentions};
use crate::code::{Code, Form};
use crate::pool::{number, unqualified};

/// What is done to a place.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    Read,
    /// A read that reports nothing missing.
    Probe,
    Assign,
    Update,
    Reference,
    Unset,
}

/// A place whose operands have been evaluated, or will be in the right order.
pub(super) struct Located {
    pub(super) before: TokenStream,
    /// The root and the path, as the first operands of the runtime's operations.
    operands: TokenStream,
    pub(super) value: Option<Code>,
}

/// The runtime's tuples go up to this many steps.
pub(super) const MAX_TUPLE: usize = 4;

impl<'a> Body<'_, 'a> {
    pub(super) fn locate(
        &mut self,
        place: &'a Place,
        purpose: Purpose,
        value: Option<&'a Expr>,
        line: Line,
    ) -> Located {
        self.locate_with(place, purpose, value, false, line)
    }

    /// With `is_staged`, the operands are evaluated in [`Located::before`] whether or not the place needs that.
    pub(super) fn locate_with(
        &mut self,
        place: &'a Place,
        purpose: Purpose,
        value: Option<&'a Expr>,
        is_staged: bool,
        line: Line,
    ) -> Located {
        let is_write = !matches!(purpose, Purpose::Read | Purpose::Probe);
        let is_unset_quietly = matches!(
            (&place.root, &place.steps[..]),
            (_, []) | (Root::Global(_), _) | (Root::Variable(_), [Step::Property(_)])
        );
        let warns =
            matches!(purpose, Purpose::Read | Purpose::Update) || purpose == Purpose::Unset && !is_unset_quietly;
        let mut exprs: Vec<_> = operands(place).into_iter().chain(value).collect();
        let borrowed = written_variable(place).filter(|&variable| is_write && self.storage(variable) == Storage::Value);
        let is_staged = is_staged
            || match place.root {
                Root::Variable(variable) => {
                    let conflicts =
                        |expr: &&Expr| self.changes(expr, variable) || borrowed.is_some() && mentions(expr, variable);
                    warns && self.version.root(place).may_be(Kinds::UNDEFINED) || exprs.iter().any(conflicts)
                }
                Root::This | Root::Value(_) => false,
                Root::Named(_) | Root::Global(_) | Root::StaticProperty { .. } => true,
            };
        let mut before = TokenStream::new();
        // A write goes through the reference that a call returns.
        let result = match &place.root {
            Root::Value(_) if is_write => {
                let (name, result) = (self.names.lower(b"t"), self.result(exprs.remove(0)).value());
                before.extend(quote!(let mut #name = #result;));
                Some(name)
            }
            _ => None,
        };
        let mut codes = self.operands(&exprs, is_staged, &mut before);
        for (code, _) in
            codes.iter_mut().zip(&exprs).filter(|(_, expr)| borrowed.is_some() && expr.as_variable() == borrowed)
        {
            *code = self.bind(code.clone(), &mut before);
        }
        let assigned = value.filter(|_| purpose == Purpose::Assign).map(|value| self.version.ty(value));
        let value = value.and_then(|_| codes.pop());
        let mut codes = codes.into_iter();
        let root = match (&place.root, result) {
            (_, Some(result)) => quote!(&mut #result),
            (Root::Variable(variable), _) => {
                if warns {
                    before.extend(self.check_defined(*variable, self.version.root(place), line));
                }
                let local = self.local(*variable);
                if borrowed.is_some() { quote!(&mut #local) } else { self.read_root(*variable) }
            }
            (Root::This, _) if purpose == Purpose::Probe && place.steps.is_empty() => self.this_quietly().arg(),
            (Root::This, _) => self.this(line).tokens,
            (Root::Value(_), _) => codes
                .next()
                .map(|root| if matches!(root.form, Form::Value | Form::Variable) { root.operand() } else { root.arg() })
                .unwrap_or_default(),
            (Root::Named(_) | Root::Global(_), _) => {
                self.named_root(place, purpose, warns, &mut codes, &mut before, line)
            }
            (Root::StaticProperty { .. }, _) => self.static_root(place, purpose, &mut codes, &mut before, line),
        };
        let path = self.path(&place.steps, codes, assigned);
        Located { before, operands: quote!(#root, #path), value }
    }

    /// Converts the next operand to a string in `before`.
    fn next_name(&mut self, codes: &mut impl Iterator<Item = Code>, before: &mut TokenStream, line: Line) -> Code {
        match codes.next() {
            Some(name) if name.form == Form::Literal => name,
            name => {
                let converted = self.operation(
                    Form::Other,
                    quote!(convert::to_str),
                    line,
                    name.map(|name| name.operand()).unwrap_or_default(),
                );
                self.bind(converted, before)
            }
        }
    }

    fn named_root(
        &mut self,
        place: &Place,
        purpose: Purpose,
        warns: bool,
        codes: &mut impl Iterator<Item = Code>,
        before: &mut TokenStream,
        line: Line,
    ) -> TokenStream {
        let (name, is_global) = (self.next_name(codes, before, line), matches!(place.root, Root::Global(_)));
        let slot = self.located(Form::Other, line, [], |[]| match (purpose, place.steps.is_empty()) {
            _ if is_global => quote!(Ok::<_, Throw>(Symbols::globals().slot(&#name))),
            (Purpose::Read | Purpose::Probe, _) => quote!(Ok::<_, Throw>(symbols.slot_to_read(&#name))),
            (Purpose::Unset, true) => quote!(Ok::<_, Throw>(symbols.slot_to_unset(&#name))),
            (_, true) => quote!(symbols.slot_to_write(&#name)),
            (_, false) => quote!(Ok::<_, Throw>(symbols.slot_to_enter(&#name))),
        });
        let slot = self.bind(slot, before);
        if warns {
            let warn = if is_global { quote!(symbols::warn_undefined_global) } else { quote!(place::warn_undefined) };
            let warning = self.located(Form::Null, line, [], |[]| quote!(#warn(&#name)));
            before.extend(quote!(if #slot.is_undef() { #warning; }));
        }
        quote!(&*#slot)
    }

    /// The class and the name of a static property, evaluated in `before`.
    pub(super) fn static_operands(
        &mut self,
        place: &'a Place,
        codes: &mut impl Iterator<Item = Code>,
        before: &mut TokenStream,
        line: Line,
    ) -> (Code, Code) {
        let class = match &place.root {
            Root::StaticProperty { class, .. } if !matches!(class, ClassName::Value(_)) => {
                Some(self.class(class, line))
            }
            _ => codes.next().map(|value| self.class_of(value, line)),
        };
        let class = class.unwrap_or_else(|| Code::new(Form::Other, quote!()));
        (self.fix(class, before), self.next_name(codes, before, line))
    }

    fn static_root(
        &mut self,
        place: &'a Place,
        purpose: Purpose,
        codes: &mut impl Iterator<Item = Code>,
        before: &mut TokenStream,
        line: Line,
    ) -> TokenStream {
        let (class, name) = self.static_operands(place, codes, before, line);
        let Root::StaticProperty { name: written, .. } = &place.root else { unreachable!("the root is static") };
        let site = written.as_string().map(|name| self.member_site(name));
        let intent = match purpose {
            Purpose::Probe if let Some((site, scope)) = &site => {
                return self
                    .located(Form::Value, line, [], |[]| quote!(#class.static_quietly_at(&#site, #scope)))
                    .operand();
            }
            Purpose::Probe => {
                return self
                    .located(Form::Value, line, [], |[]| quote!(#class.static_property_quietly(&#name)))
                    .operand();
            }
            Purpose::Read => quote!(None),
            _ if !place.steps.is_empty() => quote!(Some(Intent::Descend)),
            Purpose::Assign => quote!(Some(Intent::Assign)),
            Purpose::Update => quote!(Some(Intent::Update)),
            Purpose::Reference => quote!(Some(Intent::Reference)),
            Purpose::Unset => quote!(Some(Intent::Unset)),
        };
        match site {
            Some((site, scope)) if self.is_compact => {
                self.operation(Form::Other, quote!(compact::static_at), line, quote!(#class, &#site, #scope, #intent))
            }
            Some((site, scope)) => {
                self.operation(Form::Other, quote!(#class.static_at), line, quote!(&#site, #scope, #intent))
            }
            None => self.operation(Form::Other, quote!(#class.static_property), line, quote!(&#name, #intent)),
        }
        .tokens
    }

    /// `assigned` is the type of what the last step is given.
    pub(super) fn path(
        &mut self,
        steps: &[Step],
        mut codes: impl Iterator<Item = Code>,
        assigned: Option<Ty>,
    ) -> TokenStream {
        let is_long = steps.len() > MAX_TUPLE;
        let mut path = Vec::new();
        for (index, step) in steps.iter().enumerate() {
            let code = if matches!(step, Step::Append) { None } else { codes.next() };
            let argument = code.as_ref().map(Code::arg);
            path.push(match (step, code) {
                (Step::Append, _) | (_, None) => {
                    if is_long {
                        quote!(Step::Append)
                    } else {
                        quote!(Append)
                    }
                }
                (Step::Index(_), _) if is_long => quote!(Step::Index(#argument)),
                (Step::Property(_), _) if is_long => quote!(Step::Property(#argument)),
                (Step::Index(_), Some(key))
                    if matches!(key.form, Form::Null | Form::Bool | Form::Float | Form::Object) =>
                {
                    key.arg()
                }
                (Step::Index(_), Some(key)) if self.is_compact && matches!(key.form, Form::Arg | Form::Num) => {
                    key.borrowed()
                }
                (Step::Index(_), Some(key)) => key.operand(),
                (Step::Property(name), Some(code)) => self
                    .field(name, assigned.filter(|_| index + 1 == steps.len()))
                    .unwrap_or_else(|| self.unknown_property(name, &code)),
            });
        }
        match &path[..] {
            [only] => only.clone(),
            _ if is_long => quote!(&[#(#path),*][..]),
            _ => quote!((#(#path),*)),
        }
    }

    /// The step for a property that has no predicted slot.
    fn unknown_property(&mut self, name: &Expr, code: &Code) -> TokenStream {
        match (name.as_string().map(|name| self.member_site(name)), self.free_scope()) {
            (Some((site, _)), None) => quote!(&#site),
            (Some((site, _)), Some(scope)) => quote!(#site.step(#scope)),
            (None, _) => {
                let name = code.operand();
                quote!(named(#name))
            }
        }
    }

    fn field(&mut self, name: &Expr, assigned: Option<Ty>) -> Option<TokenStream> {
        let (field, name) = (self.version.field(name).filter(|_| !self.is_compact)?, name.as_string()?);
        let (literal, family, slot) =
            (self.module.pool.literal(name), self.module.family(field.family), number(field.slot));
        let mask = Self::mask(Kinds::accepted_by(field.ty.as_ref()));
        let access = match field.access {
            FieldAccess::Read => quote!(),
            FieldAccess::Initialise => quote!(.initialisable(#mask)),
            FieldAccess::Write => quote!(.writable(#mask)),
        };
        let hint = [unqualified(&self.world.unit.class(field.class).name), b" ", name].concat();
        let constant = self.module.pool.item(
            quote!(const),
            &hint,
            "",
            quote!(Field),
            quote!(Field::new(#literal, #family, #slot) #access),
        );
        let names_class = field.ty.iter().flat_map(|ty| &ty.0).any(|atom| matches!(atom, TypeAtom::Classes(_)));
        let is_instance = |ty: Ty| {
            ty.may_be(Kinds::OBJECT)
                && self.world.satisfies(Ty { kinds: Kinds::OBJECT, ..ty }, Some(field.class), field.ty.as_ref())
        };
        let is_checked = names_class && field.access != FieldAccess::Read && assigned.is_some_and(is_instance);
        Some(if is_checked { quote!(#constant.checked()) } else { constant.into_token_stream() })
    }

    /// Applies one of the runtime's operations, which takes `extra` after the place.
    pub(super) fn apply(
        &self,
        form: Form,
        function: TokenStream,
        located: Located,
        extra: TokenStream,
        line: Line,
    ) -> Code {
        let operands = located.operands;
        self.operation(form, function, line, quote!(#operands, #extra)).after(located.before)
    }

    /// The call whose result a read gives to the operation, which releases it.
    pub(super) fn consumed_root(&self, place: &'a Place) -> Option<&'a Expr> {
        let Root::Value(root) = &place.root else { return None };
        let is_plain = self.is_compact
            && matches!(root.kind, ExprKind::Call(_))
            && operands(place).into_iter().skip(1).all(is_simple);
        Some(&**root).filter(|_| is_plain && !place.steps.is_empty())
    }

    pub(super) fn read(&mut self, place: &'a Place, purpose: Purpose, line: Line) -> Code {
        match (&place.root, purpose) {
            _ if !place.steps.is_empty() => {}
            (Root::Variable(variable), Purpose::Read) => return self.load(*variable, self.version.root(place), line),
            (Root::Variable(variable), _) => return self.load_quietly(*variable, self.version.root(place)).owned(),
            (Root::This, Purpose::Read) => return self.this(line),
            (Root::Value(value), _) => return self.expr(value).owned(),
            _ => {}
        }
        if place.steps.iter().any(|step| matches!(step, Step::Append)) {
            return self.operation(Form::Value, self.pick(quote!(read), "read"), line, quote!(Arg::NULL, Append));
        }
        if let Some(root) = self.consumed_root(place).filter(|_| purpose == Purpose::Read) {
            let root = self.expr(root).value();
            let keys: Vec<_> = operands(place).into_iter().skip(1).map(|key| self.expr(key)).collect();
            let path = self.path(&place.steps, keys.into_iter(), None);
            return self.operation(Form::Value, quote!(compact::read_from), line, quote!(#root, #path));
        }
        let located = self.locate(place, purpose, None, line);
        self.apply(
            Form::Value,
            if purpose == Purpose::Read {
                self.pick(quote!(read), "read")
            } else {
                self.pick(quote!(place::read_quietly), "read_quietly")
            },
            located,
            quote!(),
            line,
        )
    }

    /// `isset` or `place::is_filled`.
    pub(super) fn probe(&mut self, place: &'a Place, function: TokenStream, line: Line) -> Code {
        let located = self.locate(place, Purpose::Probe, None, line);
        self.apply(Form::Bool, function, located, quote!(), line)
    }
}
