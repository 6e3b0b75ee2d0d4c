//! PHP's tokens.

use crate::Error;

/// A range of source bytes, and the line that PHP reports for it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Location {
    pub line: u32,
    pub start: u32,
    pub end: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Token {
    pub kind: TokenKind,
    pub at: Location,
}

impl Token {
    pub fn text(self, source: &[u8]) -> &[u8] {
        &source[self.at.start as usize..self.at.end as usize]
    }
}

macro_rules! token_kinds {
    (
        varying { $($varying:ident $varying_name:ident,)* }
        keywords { $($keyword:ident $keyword_name:ident $word:literal,)* }
        symbols { $($symbol:ident $symbol_name:ident $text:literal,)* }
    ) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum TokenKind {
            /// A token that `token_get_all` gives as a plain string.
            Char(u8),
            /// Stands past the last token. The lexer never gives it.
            End,
            $($varying,)* $($keyword,)* $($symbol,)*
        }

        impl TokenKind {
            /// PHP's constant for this kind, such as `T_ECHO`.
            pub fn name(self) -> Option<&'static str> {
                match self {
                    Self::Char(_) | Self::End => None,
                    $(Self::$varying => Some(stringify!($varying_name)),)*
                    $(Self::$keyword => Some(stringify!($keyword_name)),)*
                    $(Self::$symbol => Some(stringify!($symbol_name)),)*
                }
            }

            /// The usual text of a keyword or a symbol.
            pub fn spelling(self) -> Option<&'static str> {
                match self {
                    $(Self::$keyword => Some($word),)*
                    $(Self::$symbol => Some($text),)*
                    _ => None,
                }
            }

            pub fn is_keyword(self) -> bool {
                matches!(self, $(Self::$keyword)|*)
            }

            pub(crate) fn keyword(word: &[u8]) -> Option<Self> {
                $(if word.len() == $word.len() && word.eq_ignore_ascii_case($word.as_bytes()) {
                    return Some(Self::$keyword);
                })*
                word.eq_ignore_ascii_case(b"die").then_some(Self::Exit)
            }
        }
    };
}

token_kinds! {
    varying {
        Integer T_LNUMBER, Float T_DNUMBER, Identifier T_STRING, FullyQualifiedName T_NAME_FULLY_QUALIFIED,
        RelativeName T_NAME_RELATIVE, QualifiedName T_NAME_QUALIFIED, Variable T_VARIABLE, InlineHtml T_INLINE_HTML,
        StringContent T_ENCAPSED_AND_WHITESPACE, ConstantString T_CONSTANT_ENCAPSED_STRING,
        StringVarname T_STRING_VARNAME, NumString T_NUM_STRING, Comment T_COMMENT, DocComment T_DOC_COMMENT,
        OpenTag T_OPEN_TAG, OpenTagWithEcho T_OPEN_TAG_WITH_ECHO, CloseTag T_CLOSE_TAG, Whitespace T_WHITESPACE,
        StartHeredoc T_START_HEREDOC, EndHeredoc T_END_HEREDOC, BadCharacter T_BAD_CHARACTER,
    }
    keywords {
        Include T_INCLUDE "include", IncludeOnce T_INCLUDE_ONCE "include_once", Require T_REQUIRE "require",
        RequireOnce T_REQUIRE_ONCE "require_once", Eval T_EVAL "eval", Print T_PRINT "print", Yield T_YIELD "yield",
        Instanceof T_INSTANCEOF "instanceof", New T_NEW "new", Clone T_CLONE "clone", Exit T_EXIT "exit", If T_IF "if",
        Elseif T_ELSEIF "elseif", Else T_ELSE "else", Endif T_ENDIF "endif", Echo T_ECHO "echo", Do T_DO "do",
        While T_WHILE "while", Endwhile T_ENDWHILE "endwhile", For T_FOR "for", Endfor T_ENDFOR "endfor",
        Foreach T_FOREACH "foreach", Endforeach T_ENDFOREACH "endforeach", Declare T_DECLARE "declare",
        Enddeclare T_ENDDECLARE "enddeclare", As T_AS "as", Switch T_SWITCH "switch",
        Endswitch T_ENDSWITCH "endswitch", Case T_CASE "case", Default T_DEFAULT "default", Match T_MATCH "match",
        Break T_BREAK "break", Continue T_CONTINUE "continue", Goto T_GOTO "goto", Function T_FUNCTION "function",
        Fn T_FN "fn", Const T_CONST "const", Return T_RETURN "return", Try T_TRY "try", Catch T_CATCH "catch",
        Finally T_FINALLY "finally", Throw T_THROW "throw", Use T_USE "use", Insteadof T_INSTEADOF "insteadof",
        Global T_GLOBAL "global", Static T_STATIC "static", Abstract T_ABSTRACT "abstract", Final T_FINAL "final",
        Private T_PRIVATE "private", Protected T_PROTECTED "protected", Public T_PUBLIC "public",
        Readonly T_READONLY "readonly", Var T_VAR "var", Unset T_UNSET "unset", Isset T_ISSET "isset",
        Empty T_EMPTY "empty", Class T_CLASS "class", Trait T_TRAIT "trait", Interface T_INTERFACE "interface",
        Enum T_ENUM "enum", Extends T_EXTENDS "extends", Implements T_IMPLEMENTS "implements",
        Namespace T_NAMESPACE "namespace", List T_LIST "list", Array T_ARRAY "array", Callable T_CALLABLE "callable",
        LogicalOr T_LOGICAL_OR "or", LogicalXor T_LOGICAL_XOR "xor", LogicalAnd T_LOGICAL_AND "and",
        MagicLine T_LINE "__LINE__", MagicFile T_FILE "__FILE__", MagicDir T_DIR "__DIR__",
        MagicClass T_CLASS_C "__CLASS__", MagicTrait T_TRAIT_C "__TRAIT__", MagicMethod T_METHOD_C "__METHOD__",
        MagicFunction T_FUNC_C "__FUNCTION__", MagicProperty T_PROPERTY_C "__PROPERTY__",
        MagicNamespace T_NS_C "__NAMESPACE__", HaltCompiler T_HALT_COMPILER "__halt_compiler",
    }
    symbols {
        PlusEqual T_PLUS_EQUAL "+=", MinusEqual T_MINUS_EQUAL "-=", MulEqual T_MUL_EQUAL "*=",
        DivEqual T_DIV_EQUAL "/=", ConcatEqual T_CONCAT_EQUAL ".=", ModEqual T_MOD_EQUAL "%=",
        AndEqual T_AND_EQUAL "&=", OrEqual T_OR_EQUAL "|=", XorEqual T_XOR_EQUAL "^=", ShiftLeftEqual T_SL_EQUAL "<<=",
        ShiftRightEqual T_SR_EQUAL ">>=", PowEqual T_POW_EQUAL "**=", CoalesceEqual T_COALESCE_EQUAL "??=",
        BooleanOr T_BOOLEAN_OR "||", BooleanAnd T_BOOLEAN_AND "&&", IsEqual T_IS_EQUAL "==",
        IsNotEqual T_IS_NOT_EQUAL "!=", IsIdentical T_IS_IDENTICAL "===", IsNotIdentical T_IS_NOT_IDENTICAL "!==",
        IsSmallerOrEqual T_IS_SMALLER_OR_EQUAL "<=", IsGreaterOrEqual T_IS_GREATER_OR_EQUAL ">=",
        Spaceship T_SPACESHIP "<=>", ShiftLeft T_SL "<<", ShiftRight T_SR ">>", Inc T_INC "++", Dec T_DEC "--",
        Arrow T_OBJECT_OPERATOR "->", NullsafeArrow T_NULLSAFE_OBJECT_OPERATOR "?->", DoubleArrow T_DOUBLE_ARROW "=>",
        DoubleColon T_DOUBLE_COLON "::", NsSeparator T_NS_SEPARATOR "\\", Ellipsis T_ELLIPSIS "...",
        Coalesce T_COALESCE "??", Pow T_POW "**", Pipe T_PIPE "|>", Attribute T_ATTRIBUTE "#[",
        DollarCurlyOpen T_DOLLAR_OPEN_CURLY_BRACES "${", CurlyOpen T_CURLY_OPEN "{$",
        AmpersandBeforeVariable T_AMPERSAND_FOLLOWED_BY_VAR_OR_VARARG "&",
        Ampersand T_AMPERSAND_NOT_FOLLOWED_BY_VAR_OR_VARARG "&", IntCast T_INT_CAST "(int)",
        DoubleCast T_DOUBLE_CAST "(float)", StringCast T_STRING_CAST "(string)", ArrayCast T_ARRAY_CAST "(array)",
        ObjectCast T_OBJECT_CAST "(object)", BoolCast T_BOOL_CAST "(bool)", UnsetCast T_UNSET_CAST "(unset)",
        VoidCast T_VOID_CAST "(void)", PrivateSet T_PRIVATE_SET "private(set)",
        ProtectedSet T_PROTECTED_SET "protected(set)", PublicSet T_PUBLIC_SET "public(set)",
        YieldFrom T_YIELD_FROM "yield from",
    }
}

impl TokenKind {
    /// Whether the parser never sees it.
    pub fn is_trivia(self) -> bool {
        matches!(self, Self::Whitespace | Self::Comment | Self::DocComment | Self::OpenTag)
    }

    pub(crate) fn is_name(self) -> bool {
        matches!(self, Self::Identifier | Self::QualifiedName | Self::FullyQualifiedName | Self::RelativeName)
    }

    pub(crate) fn is_ampersand(self) -> bool {
        matches!(self, Self::Ampersand | Self::AmpersandBeforeVariable)
    }

    pub(crate) fn is_semicolon(self) -> bool {
        matches!(self, Self::Char(b';') | Self::CloseTag)
    }

    pub(crate) fn is_modifier(self) -> bool {
        use TokenKind::*;
        matches!(
            self,
            Public | Protected | Private | PublicSet | ProtectedSet | PrivateSet | Static | Abstract | Final | Readonly
        )
    }
}

/// The tokens that the parser sees.
pub(crate) struct Tokens<'a> {
    source: &'a [u8],
    list: Vec<Token>,
    doc_comments: Vec<Token>,
    end: Token,
    /// Where a `/*` that is never closed begins.
    pub(crate) open_comment: Option<Location>,
}

impl<'a> Tokens<'a> {
    pub(crate) fn new(source: &'a [u8], mut list: Vec<Token>) -> Self {
        let line = list.last().map_or(1, |last| last.at.line + crate::lex::count_lines(last.text(source)));
        let end =
            Token { kind: TokenKind::End, at: Location { line, start: source.len() as u32, end: source.len() as u32 } };
        let open_comment = list.last().filter(|last| last.kind.is_trivia()).and_then(|last| {
            let inner = last.text(source).strip_prefix(b"/*")?;
            (!inner.ends_with(b"*/")).then_some(last.at)
        });
        let doc_comments = list.iter().copied().filter(|token| token.kind == TokenKind::DocComment).collect();
        list.retain(|token| !token.kind.is_trivia());
        Self { source, list, doc_comments, end, open_comment }
    }

    pub(crate) fn len(&self) -> usize {
        self.list.len()
    }

    pub(crate) fn get(&self, index: usize) -> Token {
        self.list.get(index).copied().unwrap_or(self.end)
    }

    pub(crate) fn kind(&self, index: usize) -> TokenKind {
        self.get(index).kind
    }

    /// The kind of the token `distance` places before `index`.
    pub(crate) fn before(&self, index: usize, distance: usize) -> TokenKind {
        index.checked_sub(distance).map_or(TokenKind::End, |index| self.kind(index))
    }

    pub(crate) fn at(&self, index: usize) -> Location {
        self.get(index).at
    }

    pub(crate) fn text(&self, index: usize) -> &'a [u8] {
        self.get(index).text(self.source)
    }

    pub(crate) fn unexpected(&self, index: usize) -> Error {
        Error::unexpected(self.get(index), self.text(index), crate::expect::expected(self, index))
    }

    /// The last doc comment that starts at or after byte `from` and before token `index`, unless a `}` follows it.
    pub(crate) fn doc_comment(&self, from: u32, index: usize) -> Option<&'a [u8]> {
        let count = self.doc_comments.partition_point(|comment| comment.at.start < self.at(index).start);
        let comment = self.doc_comments[..count].last().filter(|comment| comment.at.start >= from)?;
        let mut between = self.list.iter().take(index).rev().take_while(|token| token.at.start > comment.at.start);
        between
            .all(|token| !matches!(token.kind, TokenKind::Char(b'}') | TokenKind::Namespace))
            .then(|| comment.text(self.source))
    }
}
