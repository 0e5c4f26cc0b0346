//! IP addresses and CIDR ranges.

use std::net::IpAddr;

pub use ipnet::IpNet as Cidr;

use crate::language::Value::{self, Bool, Int, Ip, String as Text};
use crate::language::{Error, Outcome, fail, kept};

pub const SIGNATURES: &str = "ip(string)IP isIP(string)bool .ip.isCanonical(string)bool IP.family()int IP.isUnspecified()bool \
    IP.isLoopback()bool IP.isLinkLocalMulticast()bool IP.isLinkLocalUnicast()bool IP.isGlobalUnicast()bool cidr(string)CIDR \
    isCIDR(string)bool CIDR.containsIP(IP)bool CIDR.containsIP(string)bool CIDR.containsCIDR(CIDR)bool \
    CIDR.containsCIDR(string)bool CIDR.ip()IP CIDR.masked()CIDR CIDR.prefixLength()int";

/// Kubernetes refuses an IPv4 address that is written as IPv6.
fn address(text: &str) -> Result<IpAddr, Error> {
    let address = text.parse::<IpAddr>().ok().filter(|address| address.to_canonical() == *address);
    address.map_or_else(|| fail(format!("{text:?} is not an IP address, such as 10.0.0.1 or 2001:db8::1")), Ok)
}

/// The crate's own parser would take leading zeros.
fn range(text: &str) -> Result<Cidr, Error> {
    let read = |(first, bits): (&str, &str)| {
        Cidr::new(address(first).ok()?, bits.parse().ok().filter(|length: &u8| length.to_string() == bits)?).ok()
    };
    text.split_once('/').and_then(read).map_or_else(|| fail(format!("{text:?} is not a CIDR, such as 10.0.0.0/8")), Ok)
}

fn is_link_local_unicast(address: &IpAddr) -> bool {
    match address {
        IpAddr::V4(address) => address.is_link_local(),
        IpAddr::V6(address) => address.is_unicast_link_local(),
    }
}

pub fn call<'a>(name: &str, arguments: &[Value<'a>]) -> Outcome<'a> {
    Ok(match (name, arguments) {
        ("ip", [Text(text)]) => Ip(kept(address(text)?)),
        ("isIP", [Text(text)]) => Bool(address(text).is_ok()),
        ("ip.isCanonical", [Text(text)]) => Bool(address(text)?.to_string() == *text),
        ("family", [Ip(address)]) => Int(if address.is_ipv4() { 4 } else { 6 }),
        ("isUnspecified", [Ip(address)]) => Bool(address.is_unspecified()),
        ("isLoopback", [Ip(address)]) => Bool(address.is_loopback()),
        ("isLinkLocalMulticast", [Ip(IpAddr::V4(address))]) => Bool(matches!(address.octets(), [224, 0, 0, _])),
        ("isLinkLocalMulticast", [Ip(IpAddr::V6(address))]) => Bool(address.segments()[0] & 0xff0f == 0xff02),
        ("isLinkLocalUnicast", [Ip(address)]) => Bool(is_link_local_unicast(address)),
        ("isGlobalUnicast", [Ip(address)]) => {
            let is_for_many = address.is_multicast() || **address == IpAddr::from([255; 4]);
            Bool(!(is_for_many || address.is_unspecified() || address.is_loopback() || is_link_local_unicast(address)))
        }
        ("cidr", [Text(text)]) => Value::Cidr(kept(range(text)?)),
        ("isCIDR", [Text(text)]) => Bool(range(text).is_ok()),
        ("containsIP", [Value::Cidr(outer), Ip(address)]) => Bool(outer.contains(*address)),
        ("containsIP", [Value::Cidr(outer), Text(text)]) => Bool(outer.contains(&address(text)?)),
        ("containsCIDR", [Value::Cidr(outer), Value::Cidr(inner)]) => Bool(outer.contains(*inner)),
        ("containsCIDR", [Value::Cidr(outer), Text(text)]) => Bool(outer.contains(&range(text)?)),
        ("ip", [Value::Cidr(range)]) => Ip(kept(range.addr())),
        ("masked", [Value::Cidr(range)]) => Value::Cidr(kept(range.trunc())),
        ("prefixLength", [Value::Cidr(range)]) => Int(range.prefix_len().into()),
        _ => return Err(Error::NoOverload),
    })
}
