//! `PhpToken`.

use php2rs::{
    Array, BuiltinClass, Class, Here, Literal, Object, Result, Str, Value, View, literal, php_class, type_error,
};

use crate::functions::{text_of, tokens};
use crate::ids::{T_COMMENT, T_DOC_COMMENT, T_OPEN_TAG, T_WHITESPACE, id_of, name_of};

php2rs::export! {
    classes: [PhpToken],
}

struct PhpToken;

/// Reads a slot, and leaves the error for an unset one to the general path.
fn field(this: &Object, slot: usize, name: Literal) -> Result<Value> {
    this.slots()[slot].get().present().map_or_else(|| this.get(&name, Some(PhpToken::class())), Ok)
}

fn id(this: &Object) -> Result<i64> {
    field(this, 0, literal!("id"))?.to_int()
}

fn text(this: &Object) -> Result<Str> {
    field(this, 1, literal!("text"))?.to_str()
}

/// `None` says that `kind` is neither a number nor a text.
fn matches(this: &Object, kind: &Value) -> Result<Option<bool>> {
    Ok(match kind.view() {
        View::Int(kind) => Some(id(this)? == kind),
        View::Str(kind) => Some(text(this)? == *kind),
        _ => None,
    })
}

fn fill(this: &Object, id: i64, text: Str, line: i64, pos: i64) {
    for (slot, value) in this.slots().iter().zip([id.into(), text.into(), line.into(), pos.into()]) {
        slot.replace(value);
    }
}

#[php_class(implements = "Stringable")]
impl PhpToken {
    property!(public id: "int");
    property!(public text: "string");
    property!(public line: "int");
    property!(public pos: "int");

    fn tokenize(class: Class, code: &Str, #[default(0)] flags: i64) -> Result<Array> {
        let tokens = tokens(code, flags)?;
        if tokens.is_empty() {
            class.instantiate(Here)?.skip_destructor();
        }
        let mut list = Array::with_capacity(tokens.len());
        for token in tokens {
            let object = class.instantiate(Here)?;
            fill(&object, id_of(token.kind), text_of(code, token), token.at.line.into(), token.at.start.into());
            list.push(object);
        }
        Ok(list)
    }

    #[php(final)]
    fn __construct(this: &Object, id: i64, text: &Str, #[default(-1)] line: i64, #[default(-1)] pos: i64) {
        fill(this, id, text.clone(), line, pos);
    }

    fn is(this: &Object, #[ty("")] kind: &Value) -> Result<bool> {
        let Some(kinds) = kind.as_array() else {
            return matches(this, kind)?
                .ok_or_else(|| type_error!(1, "must be of type string|int|array, {} given", kind.given_name()));
        };
        for kind in kinds.values() {
            if matches(this, &kind)?.ok_or_else(|| {
                type_error!(1, "must only have elements of type string|int, {} given", kind.given_name())
            })? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn is_ignorable(this: &Object) -> Result<bool> {
        Ok(matches!(id(this)?, T_WHITESPACE | T_COMMENT | T_DOC_COMMENT | T_OPEN_TAG))
    }

    fn get_token_name(this: &Object) -> Result<Option<Str>> {
        let id = id(this)?;
        Ok(if id < 256 { Some(Str::byte(id as u8)) } else { name_of(id).map(Str::from) })
    }

    fn __to_string(this: &Object) -> Result<Str> {
        text(this)
    }
}
