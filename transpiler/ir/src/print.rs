//! Prints the IR for people, in a notation near PHP's. Temporaries are `%n`, and `N|` starts a statement of line N.

mod expression;

use crate::lower::describe;
use crate::{
    Class, Function, FunctionId, FunctionKind, Hoisted, Initializer, Modifiers, Passing, Stmt, StmtKind, Subject, Type,
    Unit, VarId, Variable,
};

pub fn print(unit: &Unit) -> String {
    php2rs_syntax::with_deep_stack(|| {
        let mut printer = Printer { function: unit.function(unit.files[0].main), depth: 0, text: String::new() };
        printer.unit(unit);
        printer.text
    })
}

struct Printer<'a> {
    function: &'a Function,
    depth: usize,
    text: String,
}

fn show(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

fn join<T>(items: impl IntoIterator<Item = T>, separator: &str, print: impl FnMut(T) -> String) -> String {
    items.into_iter().map(print).collect::<Vec<_>>().join(separator)
}

fn word(value: impl std::fmt::Debug) -> String {
    format!("{value:?}").to_lowercase()
}

fn typed(ty: &Option<Type>) -> String {
    ty.as_ref().map(|ty| format!(": {}", describe(ty))).unwrap_or_default()
}

fn initialized(value: &Option<Initializer>) -> String {
    match value {
        None => String::new(),
        Some(Initializer::Literal(literal)) => format!(" = {}", expression::literal(literal)),
        Some(Initializer::EmptyArray) => " = []".to_owned(),
        Some(Initializer::Code { function, .. }) => format!(" = f{}", function.0),
    }
}

fn flags(modifiers: Modifiers) -> String {
    let flags = [
        (modifiers.is_abstract, "abstract "),
        (modifiers.is_final, "final "),
        (modifiers.is_static, "static "),
        (modifiers.is_readonly, "readonly "),
    ];
    flags.into_iter().filter_map(|(is_set, word)| is_set.then_some(word)).collect()
}

fn member_modifiers(modifiers: Modifiers) -> String {
    let set = modifiers.set_visibility.map(|set| format!("{}(set) ", word(set))).unwrap_or_default();
    format!("{} {set}{}", word(modifiers.visibility), flags(modifiers))
}

fn ampersand(passing: Passing) -> &'static str {
    if passing == Passing::ByReference { "&" } else { "" }
}

impl<'a> Printer<'a> {
    fn unit(&mut self, unit: &'a Unit) {
        let file = &unit.files[0];
        if file.strict_types {
            self.text += "strict_types\n";
        }
        for notice in &file.notices {
            let closure = notice.closure.map(|closure| format!("f{}", closure.0)).unwrap_or_default();
            self.text += &format!("{:?} on line {}: {closure}{}\n", notice.level, notice.line, show(&notice.message));
        }
        if !file.hoisted.is_empty() {
            let hoisted = join(&file.hoisted, ", ", |hoisted| match hoisted {
                Hoisted::Function(id) => format!("f{}", id.0),
                Hoisted::Class(id) => format!("c{}", id.0),
            });
            self.text += &format!("hoisted {hoisted}\n");
        }
        unit.classes.iter().enumerate().for_each(|(index, class)| self.class(index, class));
        unit.functions.iter().enumerate().for_each(|(index, function)| self.function(index, function));
    }

    fn class(&mut self, index: usize, class: &Class) {
        let mut text = format!("c{index}: {}{} {}", flags(class.modifiers), word(class.kind), show(&class.name));
        for (relation, names) in
            [("extends", class.parent.as_slice()), ("implements", &class.interfaces), ("uses", &class.traits)]
        {
            if !names.is_empty() {
                text += &format!(" {relation} {}", join(names, ", ", |name| show(name)));
            }
        }
        for constant in &class.constants {
            let (modifiers, noun) =
                (member_modifiers(constant.modifiers), if constant.is_case { "case" } else { "const" });
            text += &format!(
                "\n      {modifiers}{noun} {}{}{}",
                show(&constant.name),
                typed(&constant.ty),
                initialized(&constant.value)
            );
        }
        for property in &class.properties {
            let (modifiers, noun) =
                (member_modifiers(property.modifiers), if property.is_virtual { "virtual " } else { "" });
            text += &format!(
                "\n      {modifiers}{noun}${}{}{}",
                show(&property.name),
                typed(&property.ty),
                initialized(&property.default)
            );
            text.extend(
                [("get", property.get), ("set", property.set)]
                    .iter()
                    .filter_map(|(hook, id)| Some(format!(" {hook} f{}", (*id)?.0))),
            );
        }
        text.extend(class.methods.iter().map(|FunctionId(id)| format!("\n      method f{id}")));
        self.text += &(text + "\n");
    }

    fn function(&mut self, index: usize, function: &'a Function) {
        self.function = function;
        let kind = match function.kind {
            FunctionKind::Method => format!("{}method", member_modifiers(function.modifiers)),
            FunctionKind::Closure { .. } => format!("{}closure", flags(function.modifiers)),
            kind => word(kind),
        };
        let parameters = join(&function.parameters, ", ", |it| {
            let dots = if it.is_variadic { "..." } else { "" };
            format!("{}{dots}${}{}{}", ampersand(it.passing), show(&it.name), typed(&it.ty), initialized(&it.default))
        });
        let name = format!(" {}{}", ampersand(function.returns), show(&function.name));
        self.text += &format!("f{index}: {kind}{}({parameters}){}", name.trim_end(), typed(&function.return_type));
        if !function.captures.is_empty() {
            self.text += &format!(
                " captures {}",
                join(&function.captures, ", ", |it| format!("{} {}", word(it.mode), self.variable(it.inner)))
            );
        }
        self.text += if function.is_generator { " generator\n" } else { "\n" };
        self.statements(&function.body);
    }

    fn variable(&self, id: VarId) -> String {
        match &self.function.variables[id.index()] {
            Variable::Named(name) => format!("${}", show(name)),
            Variable::Temporary => format!("%{}", id.0),
        }
    }

    fn line(&mut self, number: impl std::fmt::Display, text: &str) {
        self.text += &format!("{number:>4}| {}{text}\n", "  ".repeat(self.depth));
    }

    fn block(&mut self, number: impl std::fmt::Display, header: &str, body: &[Stmt]) {
        self.line(number, header);
        self.depth += 1;
        self.statements(body);
        self.depth -= 1;
    }

    fn clause(&mut self, header: &str, body: &[Stmt]) {
        if !body.is_empty() {
            self.block("", header, body);
        }
    }

    fn statements(&mut self, statements: &[Stmt]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    fn statement(&mut self, Stmt { kind, line }: &Stmt) {
        let text = match kind {
            StmtKind::Expr(value) => self.bare(value),
            StmtKind::Echo(value) => format!("echo {}", self.bare(value)),
            StmtKind::Unset(place) => format!("unset {}", self.place(place)),
            StmtKind::If { arms, otherwise } => {
                for (index, (condition, body)) in arms.iter().enumerate() {
                    self.block(
                        condition.line,
                        &format!("{} {}", if index == 0 { "if" } else { "elseif" }, self.bare(condition)),
                        body,
                    );
                }
                return self.clause("else", otherwise);
            }
            StmtKind::While { id, condition, step, body } => {
                let header =
                    condition.as_ref().map_or("loop".to_owned(), |condition| format!("while {}", self.bare(condition)));
                self.block(line, &format!("L{}: {header}", id.0), body);
                return self.clause("step", step);
            }
            StmtKind::DoWhile { id, body, condition } => {
                self.block(line, &format!("L{}: do", id.0), body);
                return self.line(condition.line, &format!("while {}", self.bare(condition)));
            }
            StmtKind::Foreach(foreach) => {
                let (subject, mark) = match &foreach.subject {
                    Subject::ByValue(subject) => (self.bare(subject), ""),
                    Subject::ByReference(subject) => (self.place(subject), "&"),
                };
                let key = foreach.key.as_ref().map(|key| format!("{} => ", self.place(key))).unwrap_or_default();
                let header =
                    format!("L{}: foreach {subject} as {key}{mark}{}", foreach.id.0, self.place(&foreach.value));
                return self.block(line, &header, &foreach.body);
            }
            StmtKind::Switch { id, cases } => {
                self.line(line, &format!("L{}: switch", id.0));
                for case in cases {
                    let header = case
                        .condition
                        .as_ref()
                        .map_or("default".to_owned(), |condition| format!("case {}", self.bare(condition)));
                    self.block("", &header, &case.body);
                }
                return;
            }
            StmtKind::Break(id) => format!("break L{}", id.0),
            StmtKind::Continue(id) => format!("continue L{}", id.0),
            StmtKind::Return(None) => "return".to_owned(),
            StmtKind::Return(Some(value)) => format!("return {}", self.bare(value)),
            StmtKind::ReturnReference(reference) => format!("return {}", self.reference(reference)),
            StmtKind::Try { body, catches, finally } => {
                self.block(line, "try", body);
                for catch in catches {
                    let variable =
                        catch.variable.map(|variable| format!(" {}", self.variable(variable))).unwrap_or_default();
                    self.block(
                        catch.line,
                        &format!("catch {}{variable}", join(&catch.classes, "|", |it| self.class_name(it))),
                        &catch.body,
                    );
                }
                return finally.iter().for_each(|finally| self.block("", "finally", finally));
            }
            StmtKind::BindStatic { index, value } => {
                let value = value.as_ref().map(|value| format!(" = {}", self.bare(value))).unwrap_or_default();
                format!("static {}{value}", self.variable(self.function.statics[*index as usize]))
            }
            StmtKind::DeclareFunction(id) => format!("declare f{}", id.0),
            StmtKind::DeclareClass(id) => format!("declare c{}", id.0),
            StmtKind::DeclareConstant { name, value, .. } => format!("const {} = {}", show(name), self.bare(value)),
            StmtKind::Tick { interval } => format!("tick {interval}"),
            StmtKind::Unwrap(variable) => format!("unwrap {}", self.variable(*variable)),
        };
        self.line(line, &text);
    }
}
