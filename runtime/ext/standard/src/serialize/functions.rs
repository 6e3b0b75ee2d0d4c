//! `serialize` and `unserialize`.

use php2rs::ini::Setting;
use php2rs::{Array, Result, Str, StrBuf, Value, View, complain, literal, lowercase, php_function, throw};

use super::incomplete::IncompleteClass;
use super::read::Limits;
use super::{reading, writing};

php2rs::export! {
    functions: [serialize, unserialize],
    classes: [IncompleteClass],
    settings: [Setting::unset("unserialize_callback_func"), Setting::new("unserialize_max_depth", "4096")],
}

#[php_function]
fn serialize(value: &Value) -> Result<StrBuf> {
    writing(|writer| writer.value(value))
}

#[php_function]
fn unserialize(data: &Str, #[default([])] options: &Array) -> Result<Value> {
    reading(data, |reader| {
        let outer = reader.limits().clone();
        apply_options(options, reader.limits())?;
        let outcome = reader.value();
        *reader.limits() = outer;
        let (value, offset, size) = (outcome?, reader.offset(), data.len());
        match value {
            None => complain!(WARNING, "Error at offset {offset} of {size} bytes")?,
            Some(_) if offset < size => complain!(WARNING, "Extra data starting at offset {offset} of {size} bytes")?,
            Some(_) => {}
        }
        Ok(value.unwrap_or(Value::FALSE))
    })
    .map(Value::dereferenced)
}

fn apply_options(options: &Array, limits: &mut Limits) -> Result<()> {
    if let Some(allowed) = options.value(&literal!("allowed_classes")) {
        let name = |name: Value| match name.view() {
            View::Str(_) | View::Object(_) => match name.to_str()? {
                name if super::read_object::is_class_name(&name) => Ok(lowercase(&name)),
                name => {
                    let shown = php2rs::Text(name.split(|&byte| byte == 0).next().unwrap_or_default());
                    Err(throw!(
                        ValueError,
                        "unserialize(): Option \"allowed_classes\" must be an array of class names, \"{shown}\" given"
                    ))
                }
            },
            _ => Err(throw!(
                TypeError,
                "unserialize(): Option \"allowed_classes\" must be an array of class names, {} given",
                name.given_name()
            )),
        };
        limits.allowed_classes = match allowed.view() {
            View::Bool(all) => (!all).then(Vec::new),
            View::Array(names) => Some(names.values().map(name).collect::<Result<_>>()?),
            _ => {
                return Err(throw!(
                    TypeError,
                    "unserialize(): Option \"allowed_classes\" must be of type array|bool, {} given",
                    allowed.given_name()
                ));
            }
        };
    }
    if let Some(depth) = options.value(&literal!("max_depth")) {
        let depth = depth.as_int().ok_or_else(|| {
            throw!(TypeError, "unserialize(): Option \"max_depth\" must be of type int, {} given", depth.given_name())
        })?;
        if depth < 0 {
            return Err(throw!(ValueError, "unserialize(): Option \"max_depth\" must be greater than 0"));
        }
        (limits.max_depth, limits.depth) = (Some(depth), 0);
    }
    Ok(())
}
