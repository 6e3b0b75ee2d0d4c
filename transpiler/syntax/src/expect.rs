//! The `expecting ...` that PHP adds to a syntax error, for the places where a few tokens of context settle it.

use crate::token::TokenKind::{self, *};
use crate::token::Tokens;

/// What PHP says should stand at token `index`, which it refuses.
pub(crate) fn expected(tokens: &Tokens, index: usize) -> Option<&'static str> {
    let context = Context::of(tokens, index);
    let (previous, found) = (tokens.before(index, 1), tokens.kind(index));
    if found == End && previous == StringContent && tokens.before(index, 2) == StartHeredoc {
        return Some(r#"variable or heredoc end or "${" or "{$""#);
    }
    if matches!(tokens.before(index, 2), DoubleColon | Arrow | NullsafeArrow) {
        return context.after_operand();
    }
    match previous {
        Arrow | NullsafeArrow => Some(r#"identifier or variable or "{" or "$""#),
        Char(b'$') => Some(r#"variable or "{" or "$""#),
        Class | Interface | Trait if tokens.before(index, 2) != New => Some("identifier"),
        _ if context.opening() == Some(Char(b'{')) && context.before_bracket(1) == NsSeparator => context.in_group(),
        Goto | Const if context.start + 1 == index && context.is_in_block() && !context.is_in_class() => {
            Some("identifier")
        }
        Function if context.is_in_class() => None,
        Function | Fn if context.lead() != Use => Some(r#""(""#),
        // Among arguments, any keyword may be a label.
        _ if previous.is_keyword() && context.starts_argument() => Some(r#"":""#),
        If | Elseif | While | For | Foreach | Switch | Match | Catch | Declare | Isset | Empty | Unset | List
        | Eval => Some(r#""(""#),
        New => Some(r#""class""#),
        DoubleColon if tokens.before(index, 3) == New => Some(r#"variable or "$""#),
        Try | Finally => Some(r#""{""#),
        _ if context.is_in_parameters() => context.in_parameter(),
        _ if context.is_in_class() && context.start == index => Some(r#""function""#),
        _ if context.is_in_class() && previous.is_modifier() => Some("variable"),
        Char(b',') if context.is_in_class() && context.has(Variable) => Some("variable"),
        Abstract | Final | Readonly if context.is_in_block() => {
            Some(r#""abstract" or "final" or "readonly" or "class""#)
        }
        _ if context.start == index && context.bracket.is_none() && found != End && !found.is_name() => {
            Some("end of file")
        }
        Identifier if context.follows_function_name() => Some(r#""(""#),
        Char(b')') if context.closed_owner == List => Some(r#""=""#),
        Char(b')') if context.closed_owner == Fn => Some(r#""=>""#),
        Char(b')') if context.closed_owner == Function && !context.is_in_class() => Some(r#""{""#),
        Char(b'(') if context.bracket.is_some_and(|open| tokens.before(open, 1) == Array) => Some(r#"")""#),
        Char(b'[') => Some(r#""]""#),
        Char(b',') if context.is_in_list() => context.closing(),
        _ if ends_operand(previous) => context.after_operand(),
        _ => None,
    }
}

fn ends_operand(kind: TokenKind) -> bool {
    kind.is_name() || matches!(kind, Variable | Integer | Float | ConstantString | Char(b')' | b']'))
}

fn is_opening(kind: TokenKind) -> bool {
    matches!(kind, Char(b'(' | b'[' | b'{') | Attribute | CurlyOpen | DollarCurlyOpen)
}

/// Where a token stands.
struct Context<'a> {
    tokens: &'a Tokens<'a>,
    /// The innermost open bracket.
    bracket: Option<usize>,
    /// The first token of the statement, or of what the bracket holds.
    start: usize,
    index: usize,
    /// The `start` of what holds the bracket.
    outer_start: usize,
    /// What precedes the bracket that closed last.
    closed_owner: TokenKind,
}

impl<'a> Context<'a> {
    fn of(tokens: &'a Tokens<'a>, index: usize) -> Self {
        let (mut open, mut start, mut closed_owner) = (Vec::new(), 0, End);
        for at in 0..index {
            match tokens.kind(at) {
                kind if is_opening(kind) => open.push((at, std::mem::replace(&mut start, at + 1))),
                closing @ Char(b')' | b']' | b'}') => {
                    let Some((opening, outer)) = open.pop() else { continue };
                    closed_owner = tokens.before(opening, 1);
                    let is_block = closing == Char(b'}') && tokens.kind(opening) == Char(b'{');
                    start = if is_block || tokens.kind(opening) == Attribute { at + 1 } else { outer };
                }
                Char(b';') | CloseTag | InlineHtml => start = at + 1,
                _ => {}
            }
        }
        let (bracket, outer_start) = open.pop().unzip();
        Self { tokens, bracket, start, index, closed_owner, outer_start: outer_start.unwrap_or(0) }
    }

    fn lead(&self) -> TokenKind {
        self.tokens.kind(self.start)
    }

    fn opening(&self) -> Option<TokenKind> {
        self.bracket.map(|bracket| self.tokens.kind(bracket))
    }

    fn before_bracket(&self, distance: usize) -> TokenKind {
        self.bracket.map_or(End, |bracket| self.tokens.before(bracket, distance))
    }

    fn has(&self, kind: TokenKind) -> bool {
        (self.start..self.index).any(|at| self.tokens.kind(at) == kind)
    }

    fn declares_class(&self, mut range: std::ops::Range<usize>) -> bool {
        range.any(|at| {
            matches!(self.tokens.kind(at), Class | Interface | Trait | Enum) && self.tokens.before(at, 1) != DoubleColon
        })
    }

    fn is_in_block(&self) -> bool {
        matches!(self.opening(), Some(Char(b'{')) | None)
    }

    fn starts_argument(&self) -> bool {
        self.opening() == Some(Char(b'('))
            && ends_operand(self.before_bracket(1))
            && !self.is_in_parameters()
            && matches!(self.tokens.before(self.index, 2), Char(b'(' | b','))
    }

    fn follows_function_name(&self) -> bool {
        let distance = 2 + usize::from(self.tokens.before(self.index, 2).is_ampersand());
        self.tokens.before(self.index, distance) == Function && self.lead() != Use
    }

    /// Within the braces of `use A\{B, C}`.
    fn in_group(&self) -> Option<&'static str> {
        Some(match self.tokens.kind(self.outer_start + 1) {
            _ if self.start < self.index => r#""}""#,
            Function | Const => "identifier or namespaced name",
            _ => r#"identifier or namespaced name or "function" or "const""#,
        })
    }

    fn is_in_class(&self) -> bool {
        self.opening() == Some(Char(b'{')) && self.declares_class(self.outer_start..self.bracket.unwrap_or(0))
    }

    fn is_in_parameters(&self) -> bool {
        let is_function = |distance| matches!(self.before_bracket(distance), Function | Fn);
        self.opening() == Some(Char(b'('))
            && (is_function(1) || is_function(2) || (is_function(3) && self.before_bracket(2).is_ampersand()))
    }

    /// Whether the bracket holds arguments or array elements.
    fn is_in_list(&self) -> bool {
        let owner = self.before_bracket(1);
        match self.opening() {
            Some(Char(b'(')) => ends_operand(owner) || matches!(owner, Array | List | Isset),
            opening => opening == Some(Char(b'[')),
        }
    }

    fn closing(&self) -> Option<&'static str> {
        Some(if self.opening()? == Char(b'[') { r#""]""# } else { r#"")""# })
    }

    fn in_parameter(&self) -> Option<&'static str> {
        let mut parameter = (self.start..self.index).rev().map(|at| self.tokens.kind(at));
        match parameter.find(|kind| matches!(kind, Char(b',') | Variable)) {
            Some(Variable) => self.closing().filter(|_| ends_operand(self.tokens.before(self.index, 1))),
            _ => Some("variable"),
        }
    }

    fn after_operand(&self) -> Option<&'static str> {
        match self.lead() {
            _ if self.is_in_list() || self.before_bracket(1) == Catch => self.closing(),
            _ if self.opening() == Some(CurlyOpen) || self.before_bracket(1) == Unset => {
                Some(r#""->" or "?->" or "[""#)
            }
            _ if !self.is_in_block() => None,
            _ if self.has(Const) && !self.has(Char(b'=')) && !self.has(Use) => {
                (!self.is_in_class()).then_some(r#""=""#)
            }
            Echo | OpenTagWithEcho | Global | Const => Some(r#""," or ";""#),
            Return | Break | Continue | Goto | Unset => Some(r#"";""#),
            _ if self.is_in_class() && self.has(Function) => Some(r#"";" or "{""#),
            _ if self.is_in_class() && (self.has(Variable) || self.has(Char(b'='))) && !self.has(Case) => {
                Some(r#""," or ";""#)
            }
            Use => None,
            _ if self.is_in_class() => (!self.has(Const) && !self.has(Case)).then_some("variable"),
            Function | Catch | Namespace => Some(r#""{""#),
            _ => self.declares_class(self.start..self.index).then_some(r#""{""#),
        }
    }
}
