//! The locale. Only C and its UTF-8 form exist, and no string function tells them apart.

use php2rs::{Array, OrFalse, Rest, Result, Str, Value, complain, literal, php_function, request_local, type_error};

php2rs::export! {
    functions: [setlocale, localeconv, strcoll],
    constants: [CHAR_MAX, LC_CTYPE, LC_NUMERIC, LC_TIME, LC_COLLATE, LC_MONETARY, LC_MESSAGES, LC_ALL],
}

const CHAR_MAX: i64 = 127;
const LC_CTYPE: i64 = 0;
const LC_NUMERIC: i64 = 1;
const LC_TIME: i64 = 2;
const LC_COLLATE: i64 = 3;
const LC_MONETARY: i64 = 4;
const LC_MESSAGES: i64 = 5;
const LC_ALL: i64 = 6;

/// In the order of their numbers, which skip `LC_ALL`.
const CATEGORIES: [&str; 12] = [
    "LC_CTYPE",
    "LC_NUMERIC",
    "LC_TIME",
    "LC_COLLATE",
    "LC_MONETARY",
    "LC_MESSAGES",
    "LC_PAPER",
    "LC_NAME",
    "LC_ADDRESS",
    "LC_TELEPHONE",
    "LC_MEASUREMENT",
    "LC_IDENTIFICATION",
];

#[derive(Clone, Copy)]
struct Locale([&'static str; CATEGORIES.len()]);

impl Default for Locale {
    fn default() -> Self {
        Self(std::array::from_fn(|category| if category == 0 { "C.UTF-8" } else { "C" }))
    }
}

request_local! {
    static CURRENT: Locale;
}

/// The locale that `name` gives one category.
fn resolve(name: &str, category: &str) -> Option<&'static str> {
    match name {
        "" => {
            let mut settings = ["LC_ALL", category, "LANG"].into_iter().filter_map(|name| std::env::var(name).ok());
            settings.find(|name| !name.is_empty()).map_or(Some("C"), |name| resolve(&name, category))
        }
        "C" | "POSIX" => Some("C"),
        _ => ["C.UTF-8", "C.utf8"].into_iter().find(|known| *known == name).or_else(|| {
            let own = name.split(';').find_map(|part| part.strip_prefix(category)?.strip_prefix('='))?;
            resolve(own, category)
        }),
    }
}

fn choose(category: i64, name: &[u8]) -> Option<Str> {
    let chosen = match category {
        LC_ALL => 0..CATEGORIES.len(),
        0..LC_ALL => category as usize..category as usize + 1,
        7..=12 => category as usize - 1..category as usize,
        _ => return None,
    };
    let mut locale = CURRENT.with(|current| *current);
    for index in chosen.clone().filter(|_| name != b"0") {
        locale.0[index] = resolve(str::from_utf8(name).ok()?, CATEGORIES[index])?;
    }
    CURRENT.with(|current| *current = locale);
    let names = &locale.0[chosen];
    let each = || {
        CATEGORIES.iter().zip(names).map(|(category, name)| format!("{category}={name}")).collect::<Vec<_>>().join(";")
    };
    Some(if names.iter().all(|name| *name == names[0]) { names[0].into() } else { each().as_str().into() })
}

#[php_function]
fn setlocale(category: i64, #[ty("")] locales: &Value, #[ty("")] rest: Rest<'_>) -> Result<OrFalse<Str>> {
    for (index, argument) in [locales].into_iter().chain(rest).enumerate() {
        if argument.as_object().is_some_and(|object| object.class().magic.to_string.is_none())
            || argument.as_resource().is_some()
        {
            return Err(type_error!(index + 2, "must be of type array|string|null, {} given", argument.given_name()));
        }
        for name in argument.as_array().map_or_else(|| vec![argument.clone()], |names| names.values().collect()) {
            let name = name.to_str()?;
            if name.len() >= 255 {
                complain!(WARNING, "Specified locale name is too long")?;
            } else if let Some(chosen) = choose(category, &name) {
                return Ok(OrFalse(Some(chosen)));
            }
        }
    }
    Ok(OrFalse(None))
}

#[php_function]
fn localeconv() -> Array {
    let mut conventions = Array::record([(literal!("decimal_point"), ".".into())]);
    let groups: [(&str, Value); 3] = [
        (
            "thousands_sep int_curr_symbol currency_symbol mon_decimal_point mon_thousands_sep positive_sign negative_sign",
            "".into(),
        ),
        (
            "int_frac_digits frac_digits p_cs_precedes p_sep_by_space n_cs_precedes n_sep_by_space p_sign_posn n_sign_posn",
            CHAR_MAX.into(),
        ),
        ("grouping mon_grouping", Array::new().into()),
    ];
    for (names, value) in groups {
        names.split(' ').for_each(|name| conventions.insert(&Str::from(name), value.clone()));
    }
    conventions
}

#[php_function]
fn strcoll(string1: &Str, string2: &Str) -> i64 {
    let mut pairs = string1.iter().chain(&[0]).zip(string2.iter().chain(&[0]));
    pairs
        .find(|&(left, right)| left != right || *left == 0)
        .map_or(0, |(&left, &right)| i64::from(left) - i64::from(right))
}
