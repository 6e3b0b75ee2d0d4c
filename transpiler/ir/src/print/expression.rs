//! Prints expressions, with every inner operation in parentheses.

use super::{Printer, join, show, word};
use crate::{
    Argument, ArgumentKind, ArrayItem, BinaryOp, Binding, Callee, ClassName, CompareOp, Direction, Expr, ExprKind,
    Fixity, GlobalName, Literal, Place, Reference, Root, Step,
};

pub(super) fn literal(literal: &Literal) -> String {
    match literal {
        Literal::Null => "null".to_owned(),
        Literal::Bool(value) => value.to_string(),
        Literal::Int(value) => value.to_string(),
        Literal::Float(value) => format!("{value:?}"),
        Literal::String(bytes) => {
            str::from_utf8(bytes).map_or_else(|_| format!("\"{}\"", bytes.escape_ascii()), |text| format!("{text:?}"))
        }
    }
}

/// `[App\]strlen` falls back to `strlen`.
fn global(name: &GlobalName) -> String {
    match &name.fallback {
        Some(short) => format!("[{}]{}", show(&name.name[..name.name.len() - short.len()]), show(short)),
        None => show(&name.name),
    }
}

fn arithmetic(op: BinaryOp) -> &'static str {
    match op {
        BinaryOp::Add => "+",
        BinaryOp::Subtract => "-",
        BinaryOp::Multiply => "*",
        BinaryOp::Divide => "/",
        BinaryOp::Modulo => "%",
        BinaryOp::Power => "**",
        BinaryOp::Concat => ".",
        BinaryOp::BitAnd => "&",
        BinaryOp::BitOr => "|",
        BinaryOp::BitXor => "^",
        BinaryOp::ShiftLeft => "<<",
        BinaryOp::ShiftRight => ">>",
    }
}

fn comparison(op: CompareOp) -> &'static str {
    match op {
        CompareOp::Equal => "==",
        CompareOp::Identical => "===",
        CompareOp::Less => "<",
        CompareOp::LessOrEqual => "<=",
        CompareOp::Greater => ">",
        CompareOp::GreaterOrEqual => ">=",
        CompareOp::Spaceship => "<=>",
    }
}

impl Printer<'_> {
    fn operand(&self, expr: &Expr) -> String {
        use ExprKind::*;
        match expr.kind {
            Assign { .. }
            | AssignReference { .. }
            | Update { .. }
            | Binary { .. }
            | Compare { .. }
            | Concat(_)
            | InstanceOf { .. }
            | And(_)
            | Or(_)
            | Coalesce(_)
            | Conditional { .. }
            | New { .. } => format!("({})", self.bare(expr)),
            _ => self.bare(expr),
        }
    }

    pub(super) fn bare(&self, expr: &Expr) -> String {
        let applied = |name: &str, value: &Expr| format!("{name}({})", self.bare(value));
        let chain = |parts: &[Expr], separator| join(parts, separator, |part| self.operand(part));
        match &expr.kind {
            ExprKind::Literal(value) => literal(value),
            ExprKind::Array(items) => format!("[{}]", join(items, ", ", |item| self.item(item))),
            ExprKind::File => "__FILE__".to_owned(),
            ExprKind::Directory => "__DIR__".to_owned(),
            ExprKind::ScopeName => "__CLASS__".to_owned(),
            ExprKind::ClosureName => "__FUNCTION__".to_owned(),
            ExprKind::Constant(name) => global(name),
            ExprKind::ClassConstant { class, name } => format!("{}::{}", self.class_name(class), self.member(name)),
            ExprKind::NameOfClass(class) => format!("{}::class", self.class_name(class)),
            ExprKind::Globals => "$GLOBALS".to_owned(),
            ExprKind::Read(place) => self.place(place),
            ExprKind::ReadQuietly(place) => format!("quiet({})", self.place(place)),
            ExprKind::Isset(place) => format!("isset({})", self.place(place)),
            ExprKind::IsFilled(place) => format!("filled({})", self.place(place)),
            ExprKind::ListElement { source, key } => format!("element({}, {})", self.variable(*source), self.bare(key)),
            ExprKind::Assign { target, value } => format!("{} = {}", self.place(target), self.bare(value)),
            ExprKind::AssignReference { target, source } => {
                format!("{} = {}", self.place(target), self.reference(source))
            }
            ExprKind::Update { target, op, value } => {
                format!("{} {}= {}", self.place(target), arithmetic(*op), self.bare(value))
            }
            ExprKind::Increment { target, direction, result } => {
                let (sign, target) = (if *direction == Direction::Up { "++" } else { "--" }, self.place(target));
                if *result == Fixity::Prefix { format!("{sign}{target}") } else { format!("{target}{sign}") }
            }
            ExprKind::Binary { op, left, right } => {
                format!("{} {} {}", self.operand(left), arithmetic(*op), self.operand(right))
            }
            ExprKind::Compare { op, left, right } => {
                format!("{} {} {}", self.operand(left), comparison(*op), self.operand(right))
            }
            ExprKind::Concat(parts) => chain(parts, " . "),
            ExprKind::Interpolate(parts) => format!("interpolate({})", chain(parts, ", ")),
            ExprKind::Not(value) => format!("!{}", self.operand(value)),
            ExprKind::BitwiseNot(value) => format!("~{}", self.operand(value)),
            ExprKind::Cast { to, value } => applied(&word(to), value),
            ExprKind::InstanceOf { value, class } => {
                format!("{} instanceof {}", self.operand(value), self.class_name(class))
            }
            ExprKind::And(parts) => chain(parts, " && "),
            ExprKind::Or(parts) => chain(parts, " || "),
            ExprKind::Coalesce(parts) => chain(parts, " ?? "),
            ExprKind::Conditional { arms, otherwise } => {
                join(arms, "", |(test, result)| format!("{} ? {} : ", self.operand(test), self.operand(result)))
                    + &self.operand(otherwise)
            }
            ExprKind::UnhandledMatch(subject) => applied("unhandled", subject),
            ExprKind::Let { bindings, effects, result } => {
                let bindings = join(bindings, "", |(variable, binding)| match binding {
                    Binding::Value(value) => format!("let {} = {}; ", self.variable(*variable), self.bare(value)),
                    Binding::Reference(source) => {
                        format!("let {} = {}; ", self.variable(*variable), self.reference(source))
                    }
                });
                format!("{{ {bindings}{}{} }}", join(effects, "", |effect| self.bare(effect) + "; "), self.bare(result))
            }
            ExprKind::NullsafeChain(value) => applied("nullsafe", value),
            ExprKind::NullsafeGuard(value) => format!("{}?", self.operand(value)),
            ExprKind::Silence(value) => format!("@{}", self.operand(value)),
            ExprKind::AssertionsEnabled => "assertions_enabled".to_owned(),
            ExprKind::Call(call) => format!("{}({})", self.callee(&call.callee), self.arguments(&call.arguments)),
            ExprKind::New { class, arguments } => {
                format!("new {}({})", self.class_name(class), self.arguments(arguments))
            }
            ExprKind::Clone(value) => applied("clone", value),
            ExprKind::Closure(id) => format!("closure(f{})", id.0),
            ExprKind::ClosureOf(callee) => format!("{}(...)", self.callee(callee)),
            ExprKind::Throw(value) => applied("throw", value),
            ExprKind::Print(value) => applied("print", value),
            ExprKind::Yield { key, value } => {
                format!("yield({}{})", self.key(key.as_deref()), join(value, "", |value| self.bare(value)))
            }
            ExprKind::YieldReference { key, value } => {
                format!("yield({}{})", self.key(key.as_deref()), self.reference(value))
            }
            ExprKind::YieldFrom(value) => applied("yield_from", value),
            ExprKind::Include { kind, path } => applied(&word(kind).replace("once", "_once"), path),
            ExprKind::Eval(code) => applied("eval", code),
        }
    }

    fn key(&self, key: Option<&Expr>) -> String {
        join(key, "", |key| self.operand(key) + " => ")
    }

    fn item(&self, item: &ArrayItem) -> String {
        match item {
            ArrayItem::Value { key, value } => self.key(key.as_ref()) + &self.bare(value),
            ArrayItem::Reference { key, place } => format!("{}&{}", self.key(key.as_ref()), self.place(place)),
            ArrayItem::Spread(value) => format!("...{}", self.operand(value)),
        }
    }

    fn member(&self, name: &Expr) -> String {
        name.as_string().map_or_else(|| format!("{{{}}}", self.bare(name)), show)
    }

    pub(super) fn place(&self, place: &Place) -> String {
        let root = match &place.root {
            Root::Variable(id) => self.variable(*id),
            Root::This => "$this".to_owned(),
            Root::Named(name) => format!("${{{}}}", self.bare(name)),
            Root::Global(name) => format!("$GLOBALS[{}]", self.bare(name)),
            Root::StaticProperty { class, name } => format!("{}::${}", self.class_name(class), self.member(name)),
            Root::Value(value) => self.operand(value),
        };
        root + &join(&place.steps, "", |step| match step {
            Step::Index(index) => format!("[{}]", self.bare(index)),
            Step::Append => "[]".to_owned(),
            Step::Property(name) => format!("->{}", self.member(name)),
        })
    }

    pub(super) fn reference(&self, reference: &Reference) -> String {
        match reference {
            Reference::Place(place) => format!("&{}", self.place(place)),
            Reference::Value(value) => format!("&{}", self.operand(value)),
        }
    }

    pub(super) fn class_name(&self, class: &ClassName) -> String {
        match class {
            ClassName::Named(name) => show(name),
            ClassName::Scope => "self".to_owned(),
            ClassName::Parent => "parent".to_owned(),
            ClassName::Static => "static".to_owned(),
            ClassName::Value(value) => format!("({})", self.bare(value)),
            ClassName::Anonymous(id) => format!("c{}", id.0),
        }
    }

    fn callee(&self, callee: &Callee) -> String {
        match callee {
            Callee::Function(name) => global(name),
            Callee::Value(value) => format!("({})", self.bare(value)),
            Callee::Method { object, name } => format!("{}->{}", self.operand(object), self.member(name)),
            Callee::Static { class, name } => format!("{}::{}", self.class_name(class), self.member(name)),
            Callee::ParentHook { property, hook } => format!("parent::${}::{}", show(property), word(hook)),
        }
    }

    fn arguments(&self, arguments: &[Argument]) -> String {
        join(arguments, ", ", |argument| match &argument.kind {
            ArgumentKind::Positional => self.bare(&argument.value),
            ArgumentKind::Named(name) => format!("{}: {}", show(name), self.bare(&argument.value)),
            ArgumentKind::Spread => format!("...{}", self.operand(&argument.value)),
        })
    }
}
