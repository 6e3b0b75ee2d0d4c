//! Respells the tokens as text that tree-sitter's grammar reads correctly.
//!
//! Token `n` stands on row `n`, so a node's rows are its tokens, and all text is later read from those. Names and
//! literals become placeholders, and what the grammar lacks is hidden or spelled as something of the same shape.

use crate::token::TokenKind::{self, *};
use crate::token::Tokens;
use crate::{Error, MAX_NESTING, heredoc};

pub(crate) struct Mask {
    pub(crate) text: String,
    /// A fault in the brackets, at which the text ends. An earlier syntax error takes precedence.
    pub(crate) fault: Option<Error>,
    /// How many tokens the text covers.
    pub(crate) rows: usize,
}

pub(crate) fn mask(tokens: &Tokens) -> Mask {
    let mut masker = Masker {
        tokens,
        rows: Vec::with_capacity(tokens.len()),
        open: Vec::new(),
        closed: None,
        promoted: Vec::new(),
        class_depths: Vec::new(),
        contents: Vec::new(),
    };
    let fault = masker.run().err();
    masker.promoted.sort_unstable();
    let mut text = String::with_capacity(masker.rows.len() * 4);
    for (index, row) in masker.rows.iter().enumerate() {
        if masker.promoted.binary_search(&index).is_ok() {
            text.push_str("public ");
        }
        text.push_str(row);
        text.push('\n');
    }
    Mask { text, fault, rows: masker.rows.len() }
}

struct Masker<'a> {
    tokens: &'a Tokens<'a>,
    rows: Vec<&'static str>,
    open: Vec<Bracket>,
    /// The opening token of the bracket that closed last.
    closed: Option<usize>,
    /// Parameters with hooks, which the grammar takes only after a modifier.
    promoted: Vec<usize>,
    /// The bracket depths of the classes whose bodies have yet to open.
    class_depths: Vec<usize>,
    /// The literal parts of the strings that are open.
    contents: Vec<usize>,
}

struct Bracket {
    index: usize,
    role: Role,
    closing: &'static str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Plain,
    /// The body of a class, an interface, a trait or an enum.
    Members,
    /// The same, between a method's `function` and its body.
    Signature,
    Hooks,
    /// An array or a `list()`.
    Elements,
    /// A parameter list, with the first token of its latest parameter.
    Parameters(usize),
    /// An interpolated string, spelled as an array of the expressions that it has in braces.
    Text,
    /// Trait rules or `declare` directives, which are read from the tokens alone.
    Hidden,
}

impl Masker<'_> {
    fn run(&mut self) -> Result<(), Error> {
        while self.rows.len() < self.tokens.len() {
            let index = self.rows.len();
            let row = self.spell(index)?;
            self.rows.push(row);
            if self.tokens.before(index, 3) == HaltCompiler {
                if self.open.iter().any(|bracket| !self.opens_namespace(bracket.index)) {
                    let message = "__HALT_COMPILER() can only be used from the outermost scope";
                    return Err(Error::compile(self.tokens.at(index), message));
                }
                break;
            }
        }
        if let Some(at) = self.tokens.open_comment {
            return Err(Error::parse(at, format!("Unterminated comment starting line {}", at.line)));
        }
        let end = self.rows.len();
        match self.open.iter().rfind(|bracket| bracket.role != Role::Text) {
            Some(bracket) => Err(Error::parse(self.tokens.at(end), self.unclosed(bracket.index, end))),
            None => Ok(()),
        }
    }

    fn opens_namespace(&self, brace: usize) -> bool {
        self.rows[..brace].iter().rev().take(2).any(|row| *row == "namespace")
    }

    fn role(&self) -> Role {
        self.open.last().map_or(Role::Plain, |bracket| bracket.role)
    }

    fn spell(&mut self, index: usize) -> Result<&'static str, Error> {
        let kind = self.tokens.kind(index);
        let role = self.role();
        match kind {
            CurlyOpen | DollarCurlyOpen if role == Role::Text => self.open(index, Role::Plain, "(", "),"),
            _ if role == Role::Text => self.text(index),
            Char(b')' | b']' | b'}') => self.close(index),
            // The grammar would take the `array` that masks a string for a name here.
            Char(b'"')
                if matches!(self.tokens.before(index, 1), Arrow | NullsafeArrow | DoubleColon | New | Function) =>
            {
                Err(self.tokens.unexpected(index))
            }
            Char(b'"' | b'`') | StartHeredoc if role != Role::Hidden => self.open(index, Role::Text, "array(", ")"),
            Char(b'(' | b'[' | b'{') | Attribute | CurlyOpen | DollarCurlyOpen if role == Role::Hidden => {
                self.open(index, role, "", "")
            }
            _ if role == Role::Hidden => Ok(""),
            Char(b'(') => self.parenthesis(index),
            Char(b'[') if self.expects_operand(index) => self.open(index, Role::Elements, "array(", ")"),
            Char(b'[') => self.open(index, Role::Elements, "[", "]"),
            Char(b'{') => self.brace(index),
            Attribute => self.open(index, Role::Plain, "#[", "]"),
            // PHP counts no lines in a single-quoted string that never ends.
            BadCharacter | StringContent => Err(Error { at: self.tokens.at(index), ..self.tokens.unexpected(index) }),
            NsSeparator if !self.tokens.before(index, 1).is_name() => Err(self.tokens.unexpected(index)),
            _ if kind.is_keyword() || kind.is_modifier() => Ok(self.keyword(index)),
            _ => Ok(self.other(index)),
        }
    }

    fn open(
        &mut self,
        index: usize,
        role: Role,
        opening: &'static str,
        closing: &'static str,
    ) -> Result<&'static str, Error> {
        if self.open.len() >= MAX_NESTING as usize {
            return Err(Error::too_deep(self.tokens.at(index)));
        }
        self.open.push(Bracket { index, role, closing });
        Ok(opening)
    }

    fn close(&mut self, index: usize) -> Result<&'static str, Error> {
        let (at, closing) = (self.tokens.at(index), char::from(self.tokens.text(index)[0]));
        let bracket = self.open.pop().ok_or_else(|| Error::parse(at, format!("Unmatched '{closing}'")))?;
        if !matches!((self.opening(bracket.index), closing), ('(', ')') | ('[', ']') | ('{', '}')) {
            return Err(Error::parse(
                at,
                format!("{} does not match '{closing}'", self.unclosed(bracket.index, index)),
            ));
        }
        if self.tokens.kind(bracket.index) == Attribute {
            self.start_parameter(index + 1);
        }
        self.closed = Some(bracket.index);
        // The grammar wants a clause after `try`, whose absence PHP reports only when it compiles.
        if bracket.index > 0
            && self.rows[bracket.index - 1] == "try"
            && !matches!(self.tokens.kind(index + 1), Catch | Finally)
        {
            return Ok("}finally{}");
        }
        Ok(bracket.closing)
    }

    fn opening(&self, index: usize) -> char {
        self.tokens.text(index).last().map_or(' ', |&byte| char::from(byte))
    }

    fn unclosed(&self, opening: usize, found: usize) -> String {
        let line = self.tokens.at(opening).line;
        let place = if line == self.tokens.at(found).line { String::new() } else { format!(" on line {line}") };
        format!("Unclosed '{}'{place}", self.opening(opening))
    }

    fn text(&mut self, index: usize) -> Result<&'static str, Error> {
        let closing = match self.open.last().map(|bracket| self.tokens.kind(bracket.index)) {
            Some(StartHeredoc) => Some(EndHeredoc),
            quote => quote,
        };
        let kind = self.tokens.kind(index);
        self.contents.extend((kind == StringContent).then_some(index));
        let Some(bracket) = self.open.pop_if(|_| closing == Some(kind)) else { return Ok("") };
        let contents = self.contents.split_off(self.contents.partition_point(|&content| content < bracket.index));
        if kind == EndHeredoc {
            heredoc::check(self.tokens, bracket.index, &contents, index)?;
        }
        Ok(bracket.closing)
    }

    fn parenthesis(&mut self, index: usize) -> Result<&'static str, Error> {
        let is_function = |distance| matches!(self.tokens.before(index, distance), Function | Fn);
        let is_parameters =
            is_function(1) || is_function(2) || (is_function(3) && self.tokens.before(index, 2).is_ampersand());
        let is_member = self.tokens.before(index, 2) == DoubleColon;
        match self.rows.last().copied() {
            Some("declare") => self.open(index, Role::Hidden, "(ticks=1", ")"),
            Some("array") if !is_parameters => self.open(index, Role::Elements, "(", ")"),
            _ if is_parameters && !is_member => self.open(index, Role::Parameters(index + 1), "(", ")"),
            _ => self.open(index, Role::Plain, "(", ")"),
        }
    }

    fn brace(&mut self, index: usize) -> Result<&'static str, Error> {
        if let Role::Parameters(start) = self.role() {
            self.promoted.push(start);
        }
        let is_listed = |index: &usize| {
            matches!(self.tokens.kind(*index), Char(b',') | Static) || self.tokens.kind(*index).is_name()
        };
        let is_trait_rules = (0..index).rfind(|index| !is_listed(index)).is_some_and(|start| self.rows[start] == "use");
        let role = match self.class_depths.pop_if(|depth| *depth == self.open.len()) {
            Some(_) => Role::Members,
            None if is_trait_rules => Role::Hidden,
            None if matches!(self.role(), Role::Members | Role::Parameters(_)) => Role::Hooks,
            None => Role::Plain,
        };
        self.change_role(Role::Signature, Role::Members);
        self.open(index, role, "{", "}")
    }

    fn change_role(&mut self, from: Role, to: Role) {
        if let Some(bracket) = self.open.last_mut().filter(|bracket| bracket.role == from) {
            bracket.role = to;
        }
    }

    fn start_parameter(&mut self, index: usize) {
        if let Some(Bracket { role: Role::Parameters(start), .. }) = self.open.last_mut() {
            *start = index;
        }
    }

    /// Whether a `[` here surely starts an array. Spelled as `array(`, it spares the grammar a guess at a pattern.
    fn expects_operand(&self, index: usize) -> bool {
        matches!(self.tokens.before(index, 1), Char(b'(' | b'[' | b',' | b'=' | b';' | b'{') | DoubleArrow | As)
            && self.rows.last() != Some(&"n")
    }

    fn keyword(&mut self, index: usize) -> &'static str {
        let (kind, next) = (self.tokens.kind(index), self.tokens.kind(index + 1));
        match kind {
            _ if self.is_bare_case(index) => "n=1",
            _ if self.is_in_backing_type(index) => "",
            _ if self.is_used_as_name(index) => "n",
            // The grammar's enums take no properties and its classes no cases, but PHP refuses those only later.
            Class | Interface | Trait | Enum => {
                self.class_depths.push(self.open.len());
                if kind == Interface {
                    "interface"
                } else if kind == Trait {
                    "trait"
                } else {
                    "class"
                }
            }
            Case if self.role() == Role::Members => "const",
            Function => {
                self.change_role(Role::Members, Role::Signature);
                "function"
            }
            _ if kind.is_modifier() && self.modifies_hook(index) => "",
            Static if next == Ampersand => "n",
            Static if matches!(next, Function | Fn | DoubleColon) || self.tokens.before(index, 1) == New => "static",
            _ if kind.is_modifier() && matches!(self.role(), Role::Parameters(_)) => "public",
            PublicSet | ProtectedSet | PrivateSet => "public",
            // As `elseif`, a chain of `else if` stays flat.
            Else if next == If && !self.opens_colon_block(index + 2) => "elseif",
            If if self.tokens.before(index, 1) == Else && self.rows.last() == Some(&"elseif") => "",
            List => "array",
            LogicalAnd | LogicalOr | LogicalXor => "*",
            Exit | Isset | Empty | Eval | HaltCompiler => "n",
            _ => kind.spelling().filter(|word| !word.starts_with("__")).unwrap_or("n"),
        }
    }

    /// Keywords may name members and arguments.
    fn is_used_as_name(&self, index: usize) -> bool {
        let next = self.tokens.kind(index + 1);
        match (self.tokens.before(index, 1), next) {
            (DoubleColon, _) | (_, Char(b'=')) | (Char(b'(' | b','), Char(b':')) => true,
            (Function, Char(b'(')) => self.rows.last() == Some(&"function"),
            (Ampersand, Char(b'(')) if self.tokens.before(index, 2) == Function => true,
            (Namespace, Char(b'{' | b';')) => self.rows.last() == Some(&"namespace"),
            // `readonly()` is a call, unless the parentheses start a type such as `(A&B)|C`.
            (_, Char(b'(')) if self.tokens.kind(index) == Readonly => {
                !(self.tokens.kind(index + 2).is_name() && self.tokens.kind(index + 3) == Ampersand)
            }
            _ => false,
        }
    }

    fn is_bare_case(&self, index: usize) -> bool {
        self.role() == Role::Members
            && self.tokens.before(index, 1) == Case
            && self.tokens.kind(index + 1).is_semicolon()
    }

    fn modifies_hook(&self, index: usize) -> bool {
        let previous = self.tokens.before(index, 1);
        self.role() == Role::Hooks
            && (matches!(previous, Char(b'{' | b'}' | b';' | b']')) || previous.is_modifier())
            && !matches!(self.tokens.kind(index + 1), DoubleColon | Function | Fn | Variable)
    }

    /// Whether a `:` follows the parentheses that open at `index`.
    fn opens_colon_block(&self, index: usize) -> bool {
        let mut depth = 0;
        let close = (index..self.tokens.len()).find(|&index| {
            depth +=
                i32::from(self.tokens.kind(index) == Char(b'(')) - i32::from(self.tokens.kind(index) == Char(b')'));
            depth <= 0
        });
        close.is_some_and(|close| self.tokens.kind(close + 1) == Char(b':'))
    }

    fn other(&mut self, index: usize) -> &'static str {
        let (kind, previous, next) =
            (self.tokens.kind(index), self.tokens.before(index, 1), self.tokens.kind(index + 1));
        match kind {
            _ if self.is_in_backing_type(index) => "",
            Identifier if self.is_bare_case(index) => "n=1",
            _ if kind.is_name() && next == NsSeparator => "n\\",
            _ if kind.is_name() => "n",
            NsSeparator if previous.is_name() && next == Char(b'{') => "",
            Variable | StringVarname => "$v",
            Integer | Float => "1",
            ConstantString => "''",
            InlineHtml => "echo 1;",
            OpenTagWithEcho => "echo",
            CloseTag | Char(b';') if self.starts_cases(index) => "",
            CloseTag | Char(b';') => {
                self.change_role(Role::Signature, Role::Members);
                ";"
            }
            Char(b',') if previous == Default && next == DoubleArrow && self.rows.last() == Some(&"default") => "",
            Char(b',') if self.role() == Role::Elements && matches!(previous, Char(b'(' | b'[' | b',')) => "1,",
            Char(b',') => {
                self.start_parameter(index + 1);
                ","
            }
            Ellipsis if next == Variable && matches!(self.role(), Role::Parameters(_)) => "",
            // Precedence is rebuilt from the tokens, so one operator stands for all that have no other use.
            Char(b'=') if matches!(previous, Char(b']' | b')')) => "*",
            Ampersand | AmpersandBeforeVariable if previous == Char(b'=') || self.rows.last() == Some(&"as") => "",
            IntCast | DoubleCast | StringCast | BoolCast | ArrayCast | ObjectCast | UnsetCast | VoidCast => "@",
            Char(b'!' | b'~' | b'@') => "@",
            Char(byte) => character(byte),
            Ampersand | AmpersandBeforeVariable if previous == Yield => "*",
            Arrow | NullsafeArrow => "->",
            Ampersand
            | AmpersandBeforeVariable
            | DoubleArrow
            | DoubleColon
            | Ellipsis
            | Inc
            | Dec
            | NsSeparator
            | YieldFrom => kind.spelling().unwrap_or_default(),
            _ => "*",
        }
    }

    /// An enum is spelled as a class, which has no such type.
    fn is_in_backing_type(&self, index: usize) -> bool {
        let is_type =
            |kind: TokenKind| kind.is_name() || matches!(kind, Char(b'|' | b'?') | Ampersand | Array | Callable);
        let colon = (index.saturating_sub(8)..=index).rfind(|&index| !is_type(self.tokens.kind(index)));
        colon.is_some_and(|colon| self.tokens.kind(colon) == Char(b':') && self.tokens.before(colon, 2) == Enum)
    }

    /// One `;` may precede the first `case`.
    fn starts_cases(&self, index: usize) -> bool {
        matches!(self.tokens.before(index, 1), Char(b'{' | b':'))
            && self.tokens.before(index, 2) == Char(b')')
            && self.closed.is_some_and(|opening| opening > 0 && self.rows[opening - 1] == "switch")
    }
}

fn character(byte: u8) -> &'static str {
    const KEPT: &str = ":=+-|?$";
    KEPT.find(char::from(byte)).map_or("*", |at| &KEPT[at..=at])
}
