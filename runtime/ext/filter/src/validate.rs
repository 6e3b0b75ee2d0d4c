//! The filters that accept or refuse a value.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use php2rs::{Result, Str, Value};

use crate::constants::*;
use crate::functions::{Filter, bad_option, builtin};

pub(crate) fn validate(filter: &Filter, text: &Str) -> Result<Option<Value>> {
    let trimmed = str::from_utf8(text).unwrap_or("?").trim_matches([' ', '\t', '\r', '\n', '\x0b']);
    let is_valid = match filter.id {
        FILTER_VALIDATE_INT => return within(filter, int(filter, trimmed), Value::to_int),
        FILTER_VALIDATE_FLOAT => return within(filter, float(filter, trimmed.as_bytes())?, Value::to_float),
        FILTER_VALIDATE_BOOL => {
            let is = |words: &[&str]| words.iter().any(|word| trimmed.eq_ignore_ascii_case(word));
            let is_true = is(&["1", "on", "yes", "true"]);
            return Ok((is_true || is(&["", "0", "off", "no", "false"])).then(|| is_true.into()));
        }
        FILTER_VALIDATE_REGEXP => {
            let pattern = text_option(filter, "regexp").ok_or_else(|| bad_option("regexp", "is missing"))?;
            builtin("preg_match", &mut [pattern.into(), text.into()])?.is_truthy()
        }
        FILTER_VALIDATE_DOMAIN => is_domain(text) && (!filter.has(FILTER_FLAG_HOSTNAME) || is_host_name(text)),
        FILTER_VALIDATE_URL => is_url(filter, text)?,
        FILTER_VALIDATE_EMAIL => str::from_utf8(text).is_ok_and(|text| is_email(filter, text)),
        FILTER_VALIDATE_IP => parse(text).is_some_and(|address| is_allowed(filter, address)),
        _ => is_mac(text, byte_option(filter, "separator")?),
    };
    Ok(is_valid.then(|| text.into()))
}

fn parse<T: std::str::FromStr>(text: &[u8]) -> Option<T> {
    str::from_utf8(text).ok()?.parse().ok()
}

fn text_option(filter: &Filter, name: &str) -> Option<Str> {
    filter.option(name).and_then(Value::into_str)
}

fn byte_option(filter: &Filter, name: &str) -> Result<Option<u8>> {
    text_option(filter, name)
        .map(|text| if let [byte] = *text { Ok(byte) } else { Err(bad_option(name, "must be one character long")) })
        .transpose()
}

fn within<T: PartialOrd + Into<Value>>(
    filter: &Filter,
    number: Option<T>,
    convert: fn(&Value) -> Result<T>,
) -> Result<Option<Value>> {
    let bound = |name| filter.option(name).as_ref().map(convert).transpose();
    let (least, most) = (bound("min_range")?, bound("max_range")?);
    Ok(number
        .filter(|number| least.is_none_or(|least| least <= *number) && most.is_none_or(|most| *number <= most))
        .map(T::into))
}

fn int(filter: &Filter, text: &str) -> Option<i64> {
    let unsigned = |digits: &str, radix| {
        u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+')).map(|it| it as i64)
    };
    match text.as_bytes() {
        b"0" | b"+0" | b"-0" => Some(0),
        [b'0', b'x' | b'X', ..] if filter.has(FILTER_FLAG_ALLOW_HEX) => unsigned(&text[2..], 16),
        [b'0', b'o' | b'O', ..] if filter.has(FILTER_FLAG_ALLOW_OCTAL) => unsigned(&text[2..], 8),
        [b'0', ..] if filter.has(FILTER_FLAG_ALLOW_OCTAL) => unsigned(text, 8),
        [b'1'..=b'9', ..] | [b'+' | b'-', b'1'..=b'9', ..] => text.parse().ok(),
        _ => None,
    }
}

fn float(filter: &Filter, text: &[u8]) -> Result<Option<f64>> {
    let point = byte_option(filter, "decimal")?.unwrap_or(b'.');
    let separators = text_option(filter, "thousand").unwrap_or_else(|| "',.".into());
    if separators.is_empty() {
        return Err(bad_option("thousand", "must not be empty"));
    }
    let (sign, unsigned) = text.split_at(matches!(text, [b'+' | b'-', ..]).into());
    let (whole, rest) = unsigned
        .split_at(unsigned.iter().position(|&byte| byte == point || b"eE".contains(&byte)).unwrap_or(unsigned.len()));
    let groups: Vec<_> =
        whole.split(|byte| filter.has(FILTER_FLAG_ALLOW_THOUSAND) && separators.contains(byte)).collect();
    let is_grouped =
        groups.len() == 1 || (1..=3).contains(&groups[0].len()) && groups[1..].iter().all(|group| group.len() == 3);
    let (dot, rest) = rest.strip_prefix(&[point]).map_or((&b""[..], rest), |rest| (b".", rest));
    let digits = groups.concat();
    if !is_grouped || !digits.iter().all(u8::is_ascii_digit) {
        return Ok(None);
    }
    let is_zero =
        !digits.iter().chain(rest.iter().take_while(|byte| byte.is_ascii_digit())).any(|&digit| digit != b'0');
    Ok(parse(&[sign, &digits, dot, rest].concat())
        .filter(|&float: &f64| float.is_finite() && (float != 0.0 || is_zero)))
}

fn labels(name: &[u8]) -> impl Iterator<Item = &[u8]> {
    name.strip_suffix(b".").unwrap_or(name).split(|&byte| byte == b'.')
}

fn is_domain(name: &[u8]) -> bool {
    name.is_empty()
        || name.len() - usize::from(name.ends_with(b".")) <= 253
            && labels(name).all(|label| (1..=63).contains(&label.len()))
}

fn is_host_name(name: &[u8]) -> bool {
    let is_label = |label: &[u8]| {
        !label.starts_with(b"-")
            && !label.ends_with(b"-")
            && label.iter().all(|&byte| byte.is_ascii_alphanumeric() || byte == b'-')
    };
    !name.is_empty() && is_domain(name) && labels(name).all(is_label)
}

fn is_url(filter: &Filter, text: &Str) -> Result<bool> {
    let Some(parts) = builtin("parse_url", &mut [text.into()])?.into_array() else { return Ok(false) };
    let part = |name: &str| parts.value(&Str::from(name)).and_then(Value::into_str);
    let is_credential = |text: Str| {
        let is_escape =
            |at: usize| text.get(at + 1..at + 3).is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit));
        text.iter().enumerate().all(|(at, byte)| {
            byte.is_ascii_alphanumeric() || b"-._~!$&'()*+,;=:".contains(byte) || *byte == b'%' && is_escape(at)
        })
    };
    let has_host = match (part("scheme"), part("host")) {
        (None, _) => false,
        (Some(scheme), None) => matches!(&*scheme, b"mailto" | b"news" | b"file"),
        (Some(scheme), Some(host)) if matches!(&*scheme.to_ascii_lowercase(), b"http" | b"https") => match &*host {
            [b'[', address @ .., b']'] => parse::<Ipv6Addr>(address).is_some(),
            name => is_host_name(name),
        },
        _ => true,
    };
    Ok(has_host
        && text.iter().copied().all(crate::sanitize::is_url_byte)
        && ["user", "pass"].into_iter().filter_map(part).all(is_credential)
        && [(FILTER_FLAG_PATH_REQUIRED, "path"), (FILTER_FLAG_QUERY_REQUIRED, "query")]
            .into_iter()
            .all(|(flag, name)| !filter.has(flag) || part(name).is_some()))
}

fn is_email(filter: &Filter, text: &str) -> bool {
    let Some((local, domain)) = text.rsplit_once('@') else { return false };
    let is_domain = match domain.as_bytes() {
        [b'[', address @ .., b']'] => address
            .strip_prefix(b"IPv6:")
            .map_or_else(|| parse::<Ipv4Addr>(address).is_some(), |address| parse::<Ipv6Addr>(address).is_some()),
        name => {
            is_host_name(name)
                && domain
                    .rsplit_once('.')
                    .is_some_and(|(_, top)| top.starts_with(|char: char| char.is_ascii_alphabetic()))
        }
    };
    is_domain
        && text.len() <= 254
        && local.chars().count() <= 64
        && is_local_part(local, filter.has(FILTER_FLAG_EMAIL_UNICODE))
}

/// Atoms and quoted strings, between dots.
fn is_local_part(text: &str, allows_unicode: bool) -> bool {
    let is_letter = |char: char| char.is_ascii_alphanumeric() || allows_unicode && char.is_alphanumeric();
    let mut chars = text.chars().peekable();
    loop {
        if chars.next_if_eq(&'"').is_some() {
            loop {
                match chars.next() {
                    Some('"') => break,
                    Some('\\') if chars.next().is_some_and(|char| char.is_ascii()) => {}
                    Some(char) if is_letter(char) || char.is_ascii() && !"\0\t\n\r \\".contains(char) => {}
                    _ => return false,
                }
            }
        } else if std::iter::from_fn(|| chars.next_if(|&char| is_letter(char) || "!#$%&'*+-/=?^_`{|}~".contains(char)))
            .count()
            == 0
        {
            return false;
        }
        match chars.next() {
            Some('.') => {}
            other => return other.is_none(),
        }
    }
}

/// The ranges are those of RFC 6890.
fn is_allowed(filter: &Filter, address: IpAddr) -> bool {
    let (version, is_private, is_reserved, is_special) = match address {
        IpAddr::V4(it) => (
            FILTER_FLAG_IPV4,
            it.is_private(),
            matches!(it.octets(), [0 | 127 | 240..=255, ..] | [169, 254, ..]),
            it.is_documentation() || matches!(it.octets(), [100, 64..=127, ..] | [192, 0, 0, _] | [198, 18 | 19, ..]),
        ),
        IpAddr::V6(it) => (
            FILTER_FLAG_IPV6,
            it.is_unique_local(),
            it.is_unspecified() || it.is_loopback() || it.is_unicast_link_local() || it.to_ipv4_mapped().is_some(),
            matches!(it.segments(), [0x100, 0, 0, 0, ..] | [0x2001, 0..=0x1ff | 0xdb8, ..] | [0x2002, ..]),
        ),
    };
    let refusals = [(is_private, FILTER_FLAG_NO_PRIV_RANGE), (is_reserved, FILTER_FLAG_NO_RES_RANGE), (is_special, 0)];
    (filter.has(version) || !filter.has(FILTER_FLAG_IPV4 | FILTER_FLAG_IPV6))
        && !refusals.iter().any(|&(applies, flag)| applies && filter.has(flag | FILTER_FLAG_GLOBAL_RANGE))
}

fn is_mac(text: &[u8], wanted: Option<u8>) -> bool {
    let (separator, width) = match (text.len(), text.get(2)) {
        (14, _) => (b'.', 4),
        (17, Some(&separator @ (b'-' | b':'))) => (separator, 2),
        _ => return false,
    };
    wanted.is_none_or(|wanted| wanted == separator)
        && text
            .split(|&byte| byte == separator)
            .all(|group| group.len() == width && group.iter().all(u8::is_ascii_hexdigit))
}
