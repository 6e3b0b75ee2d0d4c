//! Host names and network interfaces.

use std::net::IpAddr;

use nix::net::if_::InterfaceFlags;
use nix::sys::socket::{SockaddrLike, SockaddrStorage};
use php2rs::{Array, OrFalse, Result, Str, complain, literal, php_function, text};

use crate::file::PathArg;

php2rs::export! {
    functions: [gethostbyname, gethostbynamel, gethostbyaddr, net_get_interfaces],
}

/// A host's IPv4 addresses.
fn addresses(name: &[u8]) -> Result<Vec<Str>> {
    if name.len() > 255 {
        return complain!(WARNING, "Host name cannot be longer than 255 characters").map(|()| Vec::new());
    }
    let found = dns_lookup::lookup_host(&String::from_utf8_lossy(name)).into_iter().flatten();
    Ok(found.filter(IpAddr::is_ipv4).map(|address| text!("{address}")).collect())
}

#[php_function]
fn gethostbyname(hostname: PathArg<'_>) -> Result<Str> {
    Ok(addresses(&hostname)?.first().unwrap_or(&hostname).clone())
}

#[php_function]
fn gethostbynamel(hostname: PathArg<'_>) -> Result<OrFalse<Array>> {
    Ok(OrFalse(Some(addresses(&hostname)?.into_iter().collect::<Array>()).filter(|found| !found.is_empty())))
}

#[php_function]
fn gethostbyaddr(ip: PathArg<'_>) -> Result<OrFalse<Str>> {
    match String::from_utf8_lossy(&ip).parse() {
        Ok(address) => Ok(OrFalse(Some(
            dns_lookup::lookup_addr(&address).map_or_else(|_| ip.0.clone(), |name| name.as_bytes().into()),
        ))),
        Err(_) => complain!(WARNING, "Address is not a valid IPv4 or IPv6 address").map(|()| OrFalse(None)),
    }
}

fn spell(address: SockaddrStorage) -> Option<Str> {
    address
        .as_sockaddr_in()
        .map(|address| text!("{}", address.ip()))
        .or_else(|| Some(text!("{}", address.as_sockaddr_in6()?.ip())))
}

#[php_function]
fn net_get_interfaces() -> Result<OrFalse<Array>> {
    let Some(entries) = crate::file::or_warn(nix::ifaddrs::getifaddrs())? else { return Ok(OrFalse(None)) };
    let mut interfaces = Array::new();
    for entry in entries {
        let mut fields = Array::record([(literal!("flags"), i64::from(entry.flags.bits()).into())]);
        entry
            .address
            .and_then(|address| address.family())
            .into_iter()
            .for_each(|family| fields.insert_new(literal!("family"), family as i64));
        let addresses = [
            (literal!("address"), entry.address),
            (literal!("netmask"), entry.netmask),
            (literal!("broadcast"), entry.broadcast),
            (literal!("ptp"), entry.destination),
        ];
        addresses
            .into_iter()
            .filter_map(|(name, address)| Some((name, spell(address?)?)))
            .for_each(|(name, address)| fields.insert_new(name, address));
        let name = Str::new(entry.interface_name.as_bytes());
        let known =
            interfaces.value(&name).and_then(|known| known.as_array()?.value(&literal!("unicast"))?.into_array());
        let mut unicast = known.unwrap_or_default();
        unicast.push(fields);
        interfaces.insert(
            &name,
            Array::record([
                (literal!("unicast"), unicast.into()),
                (literal!("up"), entry.flags.contains(InterfaceFlags::IFF_UP).into()),
            ]),
        );
    }
    Ok(OrFalse(Some(interfaces)))
}
