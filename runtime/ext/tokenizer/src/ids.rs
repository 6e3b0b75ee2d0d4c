//! The numbers of PHP's tokens.

use php2rs_syntax::TokenKind;

macro_rules! ids {
    ($($kind:ident $name:ident $id:literal,)*) => {
        $(pub(crate) const $name: i64 = $id;)*

        php2rs::export! {
            constants: [$($name,)* T_PAAMAYIM_NEKUDOTAYIM, TOKEN_PARSE],
        }

        pub(crate) fn id_of(kind: TokenKind) -> i64 {
            match kind {
                TokenKind::Char(byte) => byte.into(),
                TokenKind::End => 0,
                $(TokenKind::$kind => $id,)*
            }
        }

        pub(crate) fn name_of(id: i64) -> Option<&'static str> {
            match id {
                $($id => Some(stringify!($name)),)*
                _ => None,
            }
        }
    };
}

const T_PAAMAYIM_NEKUDOTAYIM: i64 = T_DOUBLE_COLON;
pub(crate) const TOKEN_PARSE: i64 = 1;

ids! {
    Integer T_LNUMBER 260, Float T_DNUMBER 261, Identifier T_STRING 262, FullyQualifiedName T_NAME_FULLY_QUALIFIED 263,
    RelativeName T_NAME_RELATIVE 264, QualifiedName T_NAME_QUALIFIED 265, Variable T_VARIABLE 266,
    InlineHtml T_INLINE_HTML 267, StringContent T_ENCAPSED_AND_WHITESPACE 268,
    ConstantString T_CONSTANT_ENCAPSED_STRING 269, StringVarname T_STRING_VARNAME 270, NumString T_NUM_STRING 271,
    Include T_INCLUDE 272, IncludeOnce T_INCLUDE_ONCE 273, Eval T_EVAL 274, Require T_REQUIRE 275,
    RequireOnce T_REQUIRE_ONCE 276, LogicalOr T_LOGICAL_OR 277, LogicalXor T_LOGICAL_XOR 278,
    LogicalAnd T_LOGICAL_AND 279, Print T_PRINT 280, Yield T_YIELD 281, YieldFrom T_YIELD_FROM 282,
    Instanceof T_INSTANCEOF 283, New T_NEW 284, Clone T_CLONE 285, Exit T_EXIT 286, If T_IF 287, Elseif T_ELSEIF 288,
    Else T_ELSE 289, Endif T_ENDIF 290, Echo T_ECHO 291, Do T_DO 292, While T_WHILE 293, Endwhile T_ENDWHILE 294,
    For T_FOR 295, Endfor T_ENDFOR 296, Foreach T_FOREACH 297, Endforeach T_ENDFOREACH 298, Declare T_DECLARE 299,
    Enddeclare T_ENDDECLARE 300, As T_AS 301, Switch T_SWITCH 302, Endswitch T_ENDSWITCH 303, Case T_CASE 304,
    Default T_DEFAULT 305, Match T_MATCH 306, Break T_BREAK 307, Continue T_CONTINUE 308, Goto T_GOTO 309,
    Function T_FUNCTION 310, Fn T_FN 311, Const T_CONST 312, Return T_RETURN 313, Try T_TRY 314, Catch T_CATCH 315,
    Finally T_FINALLY 316, Throw T_THROW 317, Use T_USE 318, Insteadof T_INSTEADOF 319, Global T_GLOBAL 320,
    Static T_STATIC 321, Abstract T_ABSTRACT 322, Final T_FINAL 323, Private T_PRIVATE 324, Protected T_PROTECTED 325,
    Public T_PUBLIC 326, PrivateSet T_PRIVATE_SET 327, ProtectedSet T_PROTECTED_SET 328, PublicSet T_PUBLIC_SET 329,
    Readonly T_READONLY 330, Var T_VAR 331, Unset T_UNSET 332, Isset T_ISSET 333, Empty T_EMPTY 334,
    HaltCompiler T_HALT_COMPILER 335, Class T_CLASS 336, Trait T_TRAIT 337, Interface T_INTERFACE 338, Enum T_ENUM 339,
    Extends T_EXTENDS 340, Implements T_IMPLEMENTS 341, Namespace T_NAMESPACE 342, List T_LIST 343, Array T_ARRAY 344,
    Callable T_CALLABLE 345, MagicLine T_LINE 346, MagicFile T_FILE 347, MagicDir T_DIR 348, MagicClass T_CLASS_C 349,
    MagicTrait T_TRAIT_C 350, MagicMethod T_METHOD_C 351, MagicFunction T_FUNC_C 352, MagicProperty T_PROPERTY_C 353,
    MagicNamespace T_NS_C 354, Attribute T_ATTRIBUTE 355, PlusEqual T_PLUS_EQUAL 356, MinusEqual T_MINUS_EQUAL 357,
    MulEqual T_MUL_EQUAL 358, DivEqual T_DIV_EQUAL 359, ConcatEqual T_CONCAT_EQUAL 360, ModEqual T_MOD_EQUAL 361,
    AndEqual T_AND_EQUAL 362, OrEqual T_OR_EQUAL 363, XorEqual T_XOR_EQUAL 364, ShiftLeftEqual T_SL_EQUAL 365,
    ShiftRightEqual T_SR_EQUAL 366, CoalesceEqual T_COALESCE_EQUAL 367, BooleanOr T_BOOLEAN_OR 368,
    BooleanAnd T_BOOLEAN_AND 369, IsEqual T_IS_EQUAL 370, IsNotEqual T_IS_NOT_EQUAL 371,
    IsIdentical T_IS_IDENTICAL 372, IsNotIdentical T_IS_NOT_IDENTICAL 373, IsSmallerOrEqual T_IS_SMALLER_OR_EQUAL 374,
    IsGreaterOrEqual T_IS_GREATER_OR_EQUAL 375, Spaceship T_SPACESHIP 376, ShiftLeft T_SL 377, ShiftRight T_SR 378,
    Inc T_INC 379, Dec T_DEC 380, IntCast T_INT_CAST 381, DoubleCast T_DOUBLE_CAST 382, StringCast T_STRING_CAST 383,
    ArrayCast T_ARRAY_CAST 384, ObjectCast T_OBJECT_CAST 385, BoolCast T_BOOL_CAST 386, UnsetCast T_UNSET_CAST 387,
    VoidCast T_VOID_CAST 388, Arrow T_OBJECT_OPERATOR 389, NullsafeArrow T_NULLSAFE_OBJECT_OPERATOR 390,
    DoubleArrow T_DOUBLE_ARROW 391, Comment T_COMMENT 392, DocComment T_DOC_COMMENT 393, OpenTag T_OPEN_TAG 394,
    OpenTagWithEcho T_OPEN_TAG_WITH_ECHO 395, CloseTag T_CLOSE_TAG 396, Whitespace T_WHITESPACE 397,
    StartHeredoc T_START_HEREDOC 398, EndHeredoc T_END_HEREDOC 399, DollarCurlyOpen T_DOLLAR_OPEN_CURLY_BRACES 400,
    CurlyOpen T_CURLY_OPEN 401, DoubleColon T_DOUBLE_COLON 402, NsSeparator T_NS_SEPARATOR 403,
    Ellipsis T_ELLIPSIS 404, Coalesce T_COALESCE 405, Pow T_POW 406, PowEqual T_POW_EQUAL 407, Pipe T_PIPE 408,
    AmpersandBeforeVariable T_AMPERSAND_FOLLOWED_BY_VAR_OR_VARARG 409,
    Ampersand T_AMPERSAND_NOT_FOLLOWED_BY_VAR_OR_VARARG 410, BadCharacter T_BAD_CHARACTER 411,
}
