//! Query strings.

use php2rs::ini::{self, Setting};
use php2rs::{
    Array, ClassKind, Here, Key, Ref, Result, Str, StrBuf, Value, View, check_stack, diagnose, frame, php_function,
    throw, type_error,
};

use super::encode::{rawurlencode, urldecode, urlencode};
use crate::string::byte_set::is_space;
use crate::string::search::until_nul;

php2rs::export! {
    functions: [http_build_query, parse_str],
    constants: [PHP_QUERY_RFC1738, PHP_QUERY_RFC3986],
    settings: [
        Setting::new("arg_separator.output", "&").on_change(|separator| Ok(!separator.is_empty())),
        Setting::new("arg_separator.input", "&").system(),
        Setting::new("max_input_vars", "1000").system(),
        Setting::new("max_input_nesting_level", "64").system(),
    ],
}

const PHP_QUERY_RFC1738: i64 = 1;
const PHP_QUERY_RFC3986: i64 = 2;

#[php_function]
fn http_build_query(
    #[ty("object|array")] data: &Value,
    #[default("")] numeric_prefix: &Str,
    #[default(null)] arg_separator: Option<&Str>,
    #[default(PHP_QUERY_RFC1738)] encoding_type: i64,
) -> Result<StrBuf> {
    if let Some(case) = data.as_object().filter(|object| object.class().kind() == ClassKind::Enum) {
        return Err(type_error!(1, "must not be an enum, {} given", case.class().name));
    }
    let mut builder = Builder {
        out: StrBuf::new(),
        name: StrBuf::new(),
        numeric_prefix,
        separator: arg_separator.cloned().or_else(|| ini::get("arg_separator.output")).unwrap_or_default(),
        encode: if encoding_type == PHP_QUERY_RFC3986 { rawurlencode } else { urlencode },
        ancestors: Vec::new(),
    };
    builder.value(data).map(|()| builder.out)
}

struct Builder<'a> {
    out: StrBuf,
    /// The encoded name of the value at hand.
    name: StrBuf,
    numeric_prefix: &'a [u8],
    separator: Str,
    encode: fn(&Str) -> Str,
    ancestors: Vec<usize>,
}

impl Builder<'_> {
    fn value(&mut self, value: &Value) -> Result<()> {
        let text = match value.view() {
            View::Array(array) => return self.members(array, value.address()),
            View::Object(object) if object.class().kind() != ClassKind::Enum => {
                let scope = frame::with_user(|frame| frame.scope());
                return self.members(&object.visible_properties(scope)?, value.address());
            }
            View::Object(case) => {
                let unbacked =
                    || throw!(ValueError, "Unbacked enum {} cannot be converted to a string", case.class().name);
                return self.value(&case.slots().get(1).ok_or_else(unbacked)?.get());
            }
            View::Bool(flag) => Str::from_int(flag.into()),
            View::Int(_) | View::Float(_) | View::Str(_) => value.to_str()?,
            _ => return Ok(()),
        };
        if !self.out.is_empty() {
            self.out.push(&self.separator);
        }
        [&self.name, &b"="[..], &(self.encode)(&text)].into_iter().for_each(|part| self.out.push(part));
        Ok(())
    }

    fn members(&mut self, members: &Array, address: usize) -> Result<()> {
        if self.ancestors.contains(&address) {
            return Ok(());
        }
        check_stack(Here)?;
        let (is_nested, length) = (!self.ancestors.is_empty(), self.name.len());
        self.ancestors.push(address);
        for (key, value) in members.iter() {
            self.name.push(if is_nested {
                b"%5B"
            } else if key.as_int().is_some() {
                self.numeric_prefix
            } else {
                b""
            });
            self.name.push(&(self.encode)(&key.to_str()));
            self.name.push(if is_nested { b"%5D" } else { b"" });
            self.value(&value)?;
            php2rs::poll(Here)?;
            self.name.truncate(length);
        }
        self.ancestors.pop();
        Ok(())
    }
}

#[php_function]
fn parse_str(string: &Str, result: &Ref) -> Result<()> {
    let (mut variables, mut complaints) = (Array::new(), Vec::new());
    let excess = parse(string, &mut variables, &mut complaints);
    complaints.iter().try_for_each(|complaint| php2rs::complain!(WARNING, "{complaint}"))?;
    excess.map_or(Ok(()), |complaint| diagnose!(WARNING, "{complaint}"))?;
    result.set(variables.into()).map(drop)
}

/// Adds a query string's variables, and gives the complaint if there are too many.
pub(crate) fn parse(query: &[u8], variables: &mut Array, complaints: &mut Vec<Str>) -> Option<Str> {
    let separators = ini::get("arg_separator.input").unwrap_or_default();
    let (most, deepest) = (ini::int("max_input_vars"), ini::int("max_input_nesting_level") as usize);
    let mut pairs = until_nul(query).split(|byte| separators.contains(byte)).filter(|pair| !pair.is_empty());
    complaints.extend(
        pairs.by_ref().take(most.max(0) as usize).filter_map(|pair| register_encoded(variables, pair, deepest)),
    );
    pairs.next().map(|_| too_many(most))
}

pub(crate) fn too_many(most: i64) -> Str {
    php2rs::text!("Input variables exceeded {most}. To increase the limit change max_input_vars in php.ini.")
}

/// Stores a pair such as `a%5B%5D=b+c`.
pub(crate) fn register_encoded(variables: &mut Array, pair: &[u8], deepest: usize) -> Option<Str> {
    let mut sides = pair.splitn(2, |&byte| byte == b'=').map(|side| urldecode(&side.into()));
    let (name, value) = (sides.next().unwrap_or_default(), sides.next().unwrap_or_default());
    register(variables, until_nul(&name), value.into(), deepest, Repeated::LastWins)
}

/// What becomes of a name without brackets that occurs twice.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Repeated {
    LastWins,
    FirstStays,
}

/// Stores `value` under a name such as `a[b][]`. A name that nests past `deepest` removes its variable, and
/// gives a complaint unless the page would show it.
pub(crate) fn register(
    variables: &mut Array,
    name: &[u8],
    value: Value,
    deepest: usize,
    repeated: Repeated,
) -> Option<Str> {
    let name = &name[name.iter().take_while(|&&byte| byte == b' ').count()..];
    let open = memchr::memchr(b'[', name).unwrap_or(name.len());
    if open == 0 {
        return None;
    }
    let (root, mut rest) = name.split_at(if name[open..].contains(&b']') { open } else { name.len() });
    let root: Vec<u8> = root.iter().map(|&byte| if b" .[".contains(&byte) { b'_' } else { byte }).collect();
    // Browsers vouch for cookies with these prefixes, so no other name may turn into one.
    if [&b"__Host-"[..], b"__Secure-"].iter().any(|prefix| root.starts_with(prefix) && !name.starts_with(prefix)) {
        return None;
    }
    let (root, mut keys) = (Str::new(&root), Vec::new());
    while let (Some(b'['), Some(close)) = (rest.first(), memchr::memchr(b']', rest)) {
        keys.push(
            Some(&rest[1..close]).filter(|key| key.len() > 1 || !key.iter().all(|&byte| is_space(byte))).map(Str::new),
        );
        rest = &rest[close + 1..];
    }
    if keys.len() > deepest {
        variables.remove(&root);
        return (!ini::flag("display_errors")).then(|| {
            php2rs::text!(
                "Input variable nesting level exceeded {deepest}. To increase the limit change \
                 max_input_nesting_level in php.ini."
            )
        });
    }
    if repeated == Repeated::FirstStays && keys.is_empty() && variables.get(&root).is_some() {
        return None;
    }
    let slot = keys.iter().try_fold(variables.entry(&root), |slot, key| {
        if slot.as_array().is_none() {
            *slot = Array::new().into();
        }
        let array = slot.as_array_mut()?;
        if let Some(key) = key { Some(array.entry(Key::from(key))) } else { array.append() }
    });
    if let Some(slot) = slot {
        *slot = value;
    }
    None
}
