//! `parse_url`, which is far more lenient than any standard.

use memchr::{memchr, memchr2, memchr3, memrchr};
use php2rs::{Array, Literal, Result, Str, Value, literal, php_function, value_error};

use crate::string::escape::{escape_bytes, leading_digits};

php2rs::export! {
    functions: [parse_url],
    constants: [
        PHP_URL_SCHEME, PHP_URL_HOST, PHP_URL_PORT, PHP_URL_USER, PHP_URL_PASS, PHP_URL_PATH, PHP_URL_QUERY,
        PHP_URL_FRAGMENT,
    ],
}

const PHP_URL_SCHEME: i64 = 0;
const PHP_URL_HOST: i64 = 1;
const PHP_URL_PORT: i64 = 2;
const PHP_URL_USER: i64 = 3;
const PHP_URL_PASS: i64 = 4;
const PHP_URL_PATH: i64 = 5;
const PHP_URL_QUERY: i64 = 6;
const PHP_URL_FRAGMENT: i64 = 7;

const KEYS: [Literal; 8] = [
    literal!("scheme"),
    literal!("host"),
    literal!("port"),
    literal!("user"),
    literal!("pass"),
    literal!("path"),
    literal!("query"),
    literal!("fragment"),
];

#[php_function(returns = "array|string|int|false|null")]
fn parse_url(url: &Str, #[default(-1)] component: i64) -> Result<Value> {
    let mut parts = Url::default();
    if parts.read(url).is_none() {
        return Ok(Value::FALSE);
    }
    let part = |component: i64| match component {
        PHP_URL_PORT => parts.port.map(|port| i64::from(port).into()),
        _ => parts.texts[component as usize].map(|text| {
            Value::from(escape_bytes(&text.into(), |byte| byte.is_ascii_control(), |_, out| out.push_byte(b'_')))
        }),
    };
    match component {
        PHP_URL_SCHEME..=PHP_URL_FRAGMENT => Ok(part(component).into()),
        ..=-1 => {
            let mut array = Array::with_hash_capacity(KEYS.len());
            (0..).zip(KEYS).for_each(|(component, key)| _ = part(component).map(|part| array.insert_new(key, part)));
            Ok(array.into())
        }
        _ => Err(value_error!(2, "must be a valid URL component identifier, {component} given")),
    }
}

#[derive(Default)]
struct Url<'a> {
    /// By component number.
    texts: [Option<&'a [u8]>; KEYS.len()],
    port: Option<u16>,
}

impl<'a> Url<'a> {
    fn set(&mut self, component: i64, text: &'a [u8]) {
        self.texts[component as usize] = Some(text);
    }

    fn read(&mut self, url: &'a [u8]) -> Option<()> {
        let Some(colon) = memchr(b':', url) else { return self.relative(url) };
        let (scheme, rest) = (&url[..colon], &url[colon + 1..]);
        let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
        let ends_port = matches!(rest.get(digits), None | Some(b'/'));
        let is_scheme = scheme.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+.-".contains(byte));
        if !is_scheme && (rest.is_empty() || memchr2(b'?', b'#', scheme).is_some()) {
            return self.relative(url);
        } else if !is_scheme || scheme.is_empty() || (1..6).contains(&digits) && ends_port {
            return match digits {
                1..6 if ends_port => {
                    self.port = Some(port(&rest[..digits])?);
                    self.authority(url.strip_prefix(b"//").unwrap_or(url))
                }
                _ if rest.is_empty() => None,
                _ => self.relative(url),
            };
        }
        self.set(PHP_URL_SCHEME, scheme);
        match rest {
            [] => Some(()),
            // A drive letter comes without the slash before it.
            [b'/', b'/', b'/', _, b':', ..] if scheme.eq_ignore_ascii_case(b"file") => self.path(&rest[3..]),
            [b'/', b'/', b'/', ..] if scheme.eq_ignore_ascii_case(b"file") => self.path(&rest[2..]),
            _ => self.relative(rest),
        }
    }

    fn relative(&mut self, url: &'a [u8]) -> Option<()> {
        match url.strip_prefix(b"//") {
            Some(rest) => self.authority(rest),
            None => self.path(url),
        }
    }

    fn authority(&mut self, url: &'a [u8]) -> Option<()> {
        let (mut host, rest) = url.split_at(memchr3(b'/', b'?', b'#', url).unwrap_or(url.len()));
        if let Some(at) = memrchr(b'@', host) {
            let credentials = host[..at].splitn(2, |&byte| byte == b':');
            credentials.zip([PHP_URL_USER, PHP_URL_PASS]).for_each(|(text, component)| self.set(component, text));
            host = &host[at + 1..];
        }
        if let Some(colon) = memrchr(b':', host).filter(|_| !matches!(host, [b'[', .., b']'])) {
            if self.port.is_none_or(|port| port == 0) && colon + 1 < host.len() {
                self.port = Some(port(&host[colon + 1..])?);
            }
            host = &host[..colon];
        }
        self.set(PHP_URL_HOST, Some(host).filter(|host| !host.is_empty())?);
        if rest.is_empty() { Some(()) } else { self.path(rest) }
    }

    fn path(&mut self, whole: &'a [u8]) -> Option<()> {
        let mut path = whole;
        for (mark, component) in [(b'#', PHP_URL_FRAGMENT), (b'?', PHP_URL_QUERY)] {
            if let Some(at) = memchr(mark, path) {
                self.set(component, &path[at + 1..]);
                path = &path[..at];
            }
        }
        self.texts[PHP_URL_PATH as usize] = Some(path).filter(|path| !path.is_empty() || whole.is_empty());
        Some(())
    }
}

/// Whatever follows the digits is ignored.
fn port(text: &[u8]) -> Option<u16> {
    let signed = text.trim_ascii_start();
    let (port, digits) = leading_digits(signed.strip_prefix(b"+").unwrap_or(signed), 10, 5);
    port.try_into().ok().filter(|_| digits > 0 && text.len() <= 5)
}
