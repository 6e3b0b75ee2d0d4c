//! IP addresses as text, numbers and bytes.

use std::net::{IpAddr, Ipv4Addr};

use php2rs::{OrFalse, Result, Str, php_function, text, value_error};

php2rs::export! {
    functions: [ip2long, long2ip, inet_pton, inet_ntop],
}

fn parse(ip: &[u8]) -> Result<Option<IpAddr>> {
    if ip.contains(&0) {
        return Err(value_error!(1, "must not contain any null bytes"));
    }
    Ok(str::from_utf8(ip).ok().and_then(|ip| ip.parse().ok()))
}

#[php_function]
fn ip2long(ip: &Str) -> Result<OrFalse<i64>> {
    Ok(OrFalse(if let Some(IpAddr::V4(ip)) = parse(ip)? { Some(ip.to_bits().into()) } else { None }))
}

#[php_function]
fn long2ip(ip: i64) -> Str {
    text!("{}", Ipv4Addr::from_bits(ip as u32))
}

#[php_function]
fn inet_pton(ip: &Str) -> Result<OrFalse<Str>> {
    Ok(OrFalse(parse(ip)?.map(|ip| match ip {
        IpAddr::V4(ip) => Str::new(&ip.octets()),
        IpAddr::V6(ip) => Str::new(&ip.octets()),
    })))
}

#[php_function]
fn inet_ntop(ip: &Str) -> OrFalse<Str> {
    OrFalse(match *ip.as_bytes() {
        [a, b, c, d] => Some(text!("{}", Ipv4Addr::new(a, b, c, d))),
        // The C library spells the old IPv4-compatible addresses with dots too.
        [0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, a, b, c, d] if a != 0 || b != 0 => Some(text!("::{a}.{b}.{c}.{d}")),
        ref bytes => <[u8; 16]>::try_from(bytes).ok().map(|bytes| text!("{}", IpAddr::from(bytes))),
    })
}
