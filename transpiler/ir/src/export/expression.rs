//! Expressions, with the parentheses that PHP's priorities call for.

use php2rs_syntax::ast::{
    Argument, Arguments, BinaryOp, Callee, ClassRef, Expr, ExprKind, Item, ItemMode, Magic, MatchArm, NameKind,
    SymbolKind, UnaryOp,
};

use super::Writer;

const LIST: u16 = 20;
const ITEM: u16 = 80;
const ASSIGN: u16 = 90;
const POSTFIX: u16 = 260;

/// The spelling and priority, and the priorities that the left and right operands need.
fn binary(op: BinaryOp) -> (&'static str, u16, u16, u16) {
    let left = |text, level| (text, level, level, level + 1);
    let right = |text, level| (text, level, level + 1, level);
    let neither = |text, level| (text, level, level + 1, level + 1);
    match op {
        BinaryOp::Add => left("+", 200),
        BinaryOp::Subtract => left("-", 200),
        BinaryOp::Multiply => left("*", 210),
        BinaryOp::Divide => left("/", 210),
        BinaryOp::Modulo => left("%", 210),
        BinaryOp::Power => right("**", 250),
        BinaryOp::Concat => left(".", 185),
        BinaryOp::BitAnd => left("&", 160),
        BinaryOp::BitOr => left("|", 140),
        BinaryOp::BitXor => left("^", 150),
        BinaryOp::ShiftLeft => left("<<", 190),
        BinaryOp::ShiftRight => left(">>", 190),
        BinaryOp::Equal => neither("==", 170),
        BinaryOp::NotEqual => neither("!=", 170),
        BinaryOp::Identical => neither("===", 170),
        BinaryOp::NotIdentical => neither("!==", 170),
        BinaryOp::Less => neither("<", 180),
        BinaryOp::LessOrEqual => neither("<=", 180),
        BinaryOp::Greater => neither(">", 180),
        BinaryOp::GreaterOrEqual => neither(">=", 180),
        BinaryOp::Spaceship => neither("<=>", 180),
        BinaryOp::And => left("&&", 130),
        BinaryOp::Or => left("||", 120),
        BinaryOp::Xor => left("xor", 40),
        BinaryOp::Coalesce => right("??", 110),
        BinaryOp::Elvis => left("?:", 100),
        BinaryOp::Pipe => left("|>", 183),
    }
}

/// What goes before and after the operand, and the priority. Those that end in `)` need no more parentheses.
fn unary(op: UnaryOp) -> (&'static str, &'static str, u16) {
    match op {
        UnaryOp::Not => ("!", "", 240),
        UnaryOp::BitwiseNot => ("~", "", 240),
        UnaryOp::Plus => ("+", "", 240),
        UnaryOp::Minus => ("-", "", 240),
        UnaryOp::Silence => ("@", "", 240),
        UnaryOp::PreIncrement => ("++", "", 240),
        UnaryOp::PreDecrement => ("--", "", 240),
        UnaryOp::PostIncrement => ("", "++", 240),
        UnaryOp::PostDecrement => ("", "--", 240),
        UnaryOp::IntCast => ("(int)", "", 240),
        UnaryOp::FloatCast => ("(float)", "", 240),
        UnaryOp::StringCast => ("(string)", "", 240),
        UnaryOp::BoolCast => ("(bool)", "", 240),
        UnaryOp::ArrayCast => ("(array)", "", 240),
        UnaryOp::ObjectCast => ("(object)", "", 240),
        UnaryOp::UnsetCast => ("(unset)", "", 240),
        UnaryOp::VoidCast => ("(void)", "", 240),
        UnaryOp::Print => ("print ", "", 60),
        UnaryOp::Throw => ("throw ", "", u16::MAX),
        UnaryOp::YieldFrom => ("yield from ", "", 85),
        UnaryOp::Clone => ("\\clone(", ")", u16::MAX),
        UnaryOp::Empty => ("empty(", ")", u16::MAX),
        UnaryOp::Eval => ("eval(", ")", u16::MAX),
        UnaryOp::Include => ("include(", ")", u16::MAX),
        UnaryOp::IncludeOnce => ("include_once(", ")", u16::MAX),
        UnaryOp::Require => ("require(", ")", u16::MAX),
        UnaryOp::RequireOnce => ("require_once(", ")", u16::MAX),
    }
}

fn priority(expr: &Expr) -> u16 {
    match &expr.kind {
        ExprKind::Assign { .. } | ExprKind::AssignReference { .. } | ExprKind::Update { .. } => ASSIGN,
        ExprKind::Unary { op, .. } => unary(*op).2,
        ExprKind::Chain { rest, .. } => rest.last().map_or(u16::MAX, |(op, _)| binary(*op).1),
        ExprKind::Ternary { .. } => 100,
        ExprKind::Yield { .. } => 70,
        _ => u16::MAX,
    }
}

fn continues_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || byte >= 0x7f
}

impl Writer<'_> {
    pub(super) fn expr(&mut self, expr: &Expr, needed: u16) -> &mut Self {
        let is_grouped = priority(expr) < needed;
        self.put_if(is_grouped, "(").bare(expr).put_if(is_grouped, ")")
    }

    pub(super) fn value(&mut self, expr: &Expr) -> &mut Self {
        self.expr(expr, 0)
    }

    pub(super) fn values(&mut self, exprs: &[Expr]) -> &mut Self {
        self.list(exprs, ", ", |this, expr| this.expr(expr, LIST))
    }

    fn bare(&mut self, expr: &Expr) -> &mut Self {
        match &expr.kind {
            ExprKind::Int(value) => self.put(value.to_string()),
            ExprKind::Float(value) => self.put(float(*value)),
            ExprKind::String(text) => self
                .put("'")
                .list(text.iter(), "", |this, &byte| this.put_if(matches!(byte, b'\'' | b'\\'), "\\").put([byte]))
                .put("'"),
            ExprKind::Interpolated(_) => self.put("\"").quoted(expr, b'"').put("\""),
            ExprKind::Shell(command) => self.put("`").quoted(command, b'`').put("`"),
            ExprKind::DollarBraces(inner) => self.value(inner),
            ExprKind::Array { items, .. } => {
                self.put("[").list(items, ", ", |this, item| this.list(item, "", Self::item)).put("]")
            }
            ExprKind::Constant(name) => match self.resolve {
                Some(_) if crate::lower::is_any(&name.text, &["true", "false", "null"]) => {
                    self.put(name.text.to_ascii_lowercase())
                }
                Some(resolve) => self.put(resolve(SymbolKind::Constant, name)),
                None => self.name(name),
            },
            ExprKind::Magic(Magic::Directory) => self.put("__DIR__"),
            ExprKind::Magic(magic) => self.put(format!("__{magic:?}__").to_uppercase()),
            ExprKind::Variable(name) => self.put("$").put(name),
            ExprKind::VariableVariable(name) => self.put("$").member(name),
            ExprKind::Index { base, index } => {
                self.expr(base, POSTFIX).put("[").list(index.as_deref(), "", Self::value).put("]")
            }
            ExprKind::Property { object, name, is_nullsafe } => {
                self.value(object).put_if(*is_nullsafe, "?").put("->").member(name)
            }
            ExprKind::StaticProperty { class, name } => self.class_ref(class).put("::$").member(name),
            ExprKind::ClassConstant { class, name } => match &name.kind {
                ExprKind::String(name) => self.class_ref(class).put("::").put(name),
                _ => self.class_ref(class).put("::{").value(name).put("}"),
            },
            ExprKind::NameOfClass(class) => self.class_ref(class).put("::class"),
            ExprKind::Call { callee, arguments } => self.callee(callee).arguments(arguments),
            ExprKind::New { class: ClassRef::Anonymous(class), arguments } => self.anonymous_class(class, arguments),
            ExprKind::New { class, arguments } => self.put("new ").class_ref(class).arguments(arguments),
            ExprKind::Assign { target, value } => self.value(target).put(" = ").expr(value, ASSIGN),
            ExprKind::AssignReference { target, source } => self.value(target).put(" =& ").expr(source, ASSIGN),
            ExprKind::Update { target, op, value } => {
                self.value(target).put(format!(" {}= ", binary(*op).0)).expr(value, ASSIGN)
            }
            ExprKind::Unary { op, operand } => {
                let (before, after, level) = unary(*op);
                self.put(before).expr(operand, level.wrapping_add(1)).put(after)
            }
            ExprKind::Chain { first, rest } => {
                self.expr(first, rest.first().map_or(0, |(op, _)| binary(*op).2));
                self.list(rest, "", |this, (op, operand)| {
                    this.put(format!(" {} ", binary(*op).0)).expr(operand, binary(*op).3)
                })
            }
            ExprKind::InstanceOf { value, class } => self.value(value).put(" instanceof ").class_ref(class),
            ExprKind::Ternary { condition, then, otherwise } => {
                self.expr(condition, 100).put(" ? ").expr(then, 101).put(" : ").expr(otherwise, 101)
            }
            ExprKind::Match { subject, arms } => {
                self.put("match (").value(subject).put(")").braces(|this| this.list(arms, "", Self::arm))
            }
            ExprKind::Closure(function) => {
                let is_grouped = expr.is_parenthesized && matches!(function.body, php2rs_syntax::ast::Body::Arrow(_));
                self.put_if(is_grouped, "(").closure(function).put_if(is_grouped, ")")
            }
            ExprKind::Isset(operands) => {
                self.list(operands, " && ", |this, operand| this.put("isset(").value(operand).put(")"))
            }
            ExprKind::Yield { key, value } => {
                self.put("yield ").list([key, value].into_iter().flatten(), " => ", |this, part| this.expr(part, 70))
            }
        }
    }

    pub(super) fn item(&mut self, item: &Item) -> &mut Self {
        self.list(&item.key, "", |this, key| this.expr(key, ITEM).put(" => "));
        self.put_if(item.mode == ItemMode::Reference, "&")
            .put_if(item.mode == ItemMode::Spread, "...")
            .expr(&item.value, ITEM)
    }

    fn arm(&mut self, arm: &MatchArm) -> &mut Self {
        self.indent()
            .put_if(arm.conditions.is_empty(), "default")
            .values(&arm.conditions)
            .put(" => ")
            .value(&arm.result)
            .put(",\n")
    }

    /// The name after `$`, `->` or `::`.
    fn member(&mut self, name: &Expr) -> &mut Self {
        match &name.kind {
            ExprKind::String(text)
                if text.first().is_some_and(|it| !it.is_ascii_digit()) && text.iter().all(|&it| continues_name(it)) =>
            {
                self.put(text)
            }
            ExprKind::String(text) => self.put("{").put(text).put("}"),
            ExprKind::Variable(_) | ExprKind::VariableVariable(_) => self.value(name),
            _ => self.put("{").value(name).put("}"),
        }
    }

    fn class_ref(&mut self, class: &ClassRef) -> &mut Self {
        match (class, self.resolve) {
            (ClassRef::Name(name), Some(resolve)) if !crate::lower::is_any(&name.text, &["self", "parent"]) => {
                let resolved = resolve(SymbolKind::Class, name);
                let is_new = self.text.ends_with(b"new ");
                self.put_if(is_new || name.kind == NameKind::FullyQualified || resolved != name.text, "\\")
                    .put(resolved)
            }
            (ClassRef::Name(name), _) => self.name(name),
            (ClassRef::Value(value), _) => self.value(value),
            (ClassRef::Anonymous(_), _) => self,
        }
    }

    fn callee(&mut self, callee: &Callee) -> &mut Self {
        match callee {
            Callee::Name(name) => self.name(name),
            Callee::Value(value) => {
                let is_closure = matches!(&value.kind, ExprKind::Closure(function) if matches!(function.body, php2rs_syntax::ast::Body::Block(_)));
                self.put_if(is_closure, "(").value(value).put_if(is_closure, ")")
            }
            Callee::Method { object, name, is_nullsafe } => {
                self.value(object).put_if(*is_nullsafe, "?").put("->").member(name)
            }
            Callee::Static { class, name } => self.class_ref(class).put("::").member(name),
        }
    }

    pub(super) fn arguments(&mut self, arguments: &Arguments) -> &mut Self {
        match arguments {
            Arguments::List(list) => self.put("(").list(list, ", ", Self::argument).put(")"),
            Arguments::Placeholder => self.put("(...)"),
        }
    }

    pub(super) fn argument(&mut self, argument: &Argument) -> &mut Self {
        self.list(&argument.name, "", |this, name| this.put(name).put(": "))
            .put_if(argument.is_spread, "...")
            .expr(&argument.value, LIST)
    }

    /// The inside of double quotes or backticks.
    fn quoted(&mut self, string: &Expr, quote: u8) -> &mut Self {
        let parts = match &string.kind {
            ExprKind::Interpolated(parts) => parts,
            _ => std::slice::from_ref(string),
        };
        self.list(parts.iter().enumerate(), "", |this, (index, mut part)| {
            if let ExprKind::DollarBraces(inner) = &part.kind {
                part = inner;
            }
            let next = parts
                .get(index + 1)
                .and_then(|next| if let ExprKind::String(text) = &next.kind { text.first() } else { None });
            match &part.kind {
                ExprKind::String(text) => this.list(text.iter(), "", |this, &byte| this.escaped(byte, quote)),
                ExprKind::Variable(_) if !next.is_some_and(|&byte| continues_name(byte) || byte == b'[') => {
                    this.value(part)
                }
                _ => this.put("{").value(part).put("}"),
            }
        })
    }

    fn escaped(&mut self, byte: u8, quote: u8) -> &mut Self {
        match byte {
            b'\n' => self.put("\\n"),
            b'\r' => self.put("\\r"),
            b'\t' => self.put("\\t"),
            0x0b => self.put("\\v"),
            0x0c => self.put("\\f"),
            0x1b => self.put("\\e"),
            ..b' ' => self.put(format!("\\{byte:03o}")),
            _ => self.put_if(byte == quote || matches!(byte, b'$' | b'\\'), "\\").put([byte]),
        }
    }
}

/// With PHP's default `precision` of 14 digits.
fn float(value: f64) -> String {
    let rounded: f64 = format!("{value:.13e}").parse().unwrap_or(value);
    if value == 0.0 || (1e-4..1e14).contains(&rounded) {
        return format!("{rounded:?}");
    }
    match format!("{rounded:e}").split_once('e') {
        Some((digits, exponent)) => {
            format!(
                "{digits}{}E{}{exponent}",
                if digits.len() == 1 { ".0" } else { "" },
                if rounded > 1.0 { "+" } else { "" }
            )
        }
        None => "INF".to_owned(),
    }
}
