//! `token_get_all` and `token_name`.

use php2rs::classes::{CompileError, ParseError, exception};
use php2rs::{Array, BuiltinClass, Location, Result, Str, Throw, Value, heap, php_function, value_error};
use php2rs_syntax::{ErrorKind, Start, Token, TokenKind};

use crate::ids::{TOKEN_PARSE, id_of, name_of};

php2rs::export! {
    functions: [token_get_all, token_name],
}

#[php_function]
fn token_get_all(code: &Str, #[default(0)] flags: i64) -> Result<Array> {
    let entry = |token: Token| match token.kind {
        TokenKind::Char(_) => Value::from(text_of(code, token)),
        kind => Array::list([id_of(kind).into(), text_of(code, token).into(), i64::from(token.at.line).into()]).into(),
    };
    Ok(tokens(code, flags)?.into_iter().map(entry).collect())
}

#[php_function]
fn token_name(id: i64) -> &'static str {
    name_of(id).unwrap_or("UNKNOWN")
}

pub(crate) fn text_of(code: &Str, token: Token) -> Str {
    code.slice(token.at.start as usize..token.at.end as usize)
}

pub(crate) fn tokens(code: &Str, flags: i64) -> Result<Vec<Token>> {
    if u32::try_from(code.len()).is_err() {
        return Err(value_error!(1, "must be shorter than 4 GB"));
    }
    heap::reserve(code.len())?;
    let mut tokens = php2rs_syntax::tokenize(code);
    if flags & TOKEN_PARSE != 0 {
        if let Err(error) = php2rs_syntax::parse(code, Start::File) {
            let class = if error.kind == ErrorKind::Parse { ParseError::class() } else { CompileError::class() };
            let thrown = exception::create(class, error.message.as_str().into())?;
            exception::relocate(&thrown, Location { file: Str::default(), line: error.at.line });
            return Err(Throw::from(thrown));
        }
        demote_keywords(&mut tokens);
    }
    Ok(tokens)
}

/// In valid code, turns each keyword that serves as a name into an identifier.
fn demote_keywords(tokens: &mut [Token]) {
    use TokenKind::*;
    let seen: Vec<_> = (0..tokens.len()).filter(|&at| !tokens[at].kind.is_trivia()).collect();
    let mut in_constants = false;
    for (place, &at) in seen.iter().enumerate() {
        let near =
            |by: isize| place.checked_add_signed(by).and_then(|it| seen.get(it)).map_or(End, |&it| tokens[it].kind);
        let (before, kind, after) = (near(-1), near(0), near(1));
        in_constants = kind == Const || in_constants && kind != Char(b';');
        let is_name = match (before, after) {
            (DoubleColon | Function | Namespace, _) | (Char(b'(' | b','), Char(b':')) => true,
            (Ampersand, Char(b'(')) => near(-2) == Function,
            (Case, Char(b'=' | b';')) | (Char(b'{' | b';'), As) => true,
            (As, Char(b';')) => !matches!(kind, Public | Protected | Private),
            (Public | Protected | Private, Char(b';')) => true,
            (_, Char(b'=')) => in_constants,
            _ => false,
        };
        if is_name && kind.is_keyword() {
            tokens[at].kind = Identifier;
        }
    }
}
