//! The functions that Kubernetes adds for versions, quantities, URLs and addresses.

use std::{net::IpAddr, sync::LazyLock};

use regex::Regex;

use super::value::{
    Budget, Outcome,
    Value::{self, Bool, Cidr, Int, Quantity, Semver, Text},
};

#[derive(PartialEq)]
pub struct Url {
    text: String,
    scheme: String,
    /// With the brackets of an IPv6 address, and the port.
    host: String,
}

#[derive(Clone, Copy, PartialEq)]
pub struct Network {
    address: IpAddr,
    prefix: u32,
}

/// Gives nothing if it has no such function for these values.
pub fn apply<'d>(name: &str, arguments: &[Value<'d>], _: &mut Budget) -> Outcome<Option<Value<'d>>> {
    let malformed = || format!("a text is not what `{name}` takes");
    let order = match arguments {
        [Semver(a), Semver(b)] => Some(a.cmp_precedence(b)),
        [Quantity(a), Quantity(b)] => Some(a.cmp(b)),
        _ => None,
    };
    Ok(Some(match (name, arguments) {
        ("isSemver", [Text(text)]) => Bool(version(text, false).is_some()),
        ("isSemver", [Text(text), Bool(is_loose)]) => Bool(version(text, *is_loose).is_some()),
        ("isQuantity", [Text(text)]) => Bool(quantity(text).is_some()),
        ("isURL", [Text(text)]) => Bool(Url::parse(text).is_some()),
        ("isIP", [Text(text)]) => Bool(address(text).is_some()),
        ("isCIDR", [Text(text)]) => Bool(Network::parse(text).is_some()),
        ("semver", [Text(text)]) => Semver(version(text, false).ok_or_else(malformed)?.into()),
        ("semver", [Text(text), Bool(is_loose)]) => {
            Semver(version(text, *is_loose).ok_or_else(malformed)?.into())
        }
        ("quantity", [Text(text)]) => Quantity(quantity(text).ok_or_else(malformed)?),
        ("url", [Text(text)]) => Value::Url(Url::parse(text).ok_or_else(malformed)?.into()),
        ("cidr", [Text(text)]) => Cidr(Network::parse(text).ok_or_else(malformed)?),
        ("isLessThan", _) if let Some(order) = order => Bool(order.is_lt()),
        ("isGreaterThan", _) if let Some(order) = order => Bool(order.is_gt()),
        ("compareTo", _) if let Some(order) = order => Int(order as i64),
        ("major", [Semver(version)]) => Int(version.major as i64),
        ("minor", [Semver(version)]) => Int(version.minor as i64),
        ("patch", [Semver(version)]) => Int(version.patch as i64),
        ("getScheme", [Value::Url(url)]) => Text(url.scheme.as_str().into()),
        ("getHost", [Value::Url(url)]) => Text(url.host.as_str().into()),
        ("getHostname", [Value::Url(url)]) => Text(url.name_and_port().0.trim_matches(['[', ']']).into()),
        ("getPort", [Value::Url(url)]) => Text(url.name_and_port().1.into()),
        ("containsIP", [Cidr(network), Text(text)]) => {
            Bool(network.contains(address(text).ok_or_else(malformed)?))
        }
        _ => return Ok(None),
    }))
}

/// A loose version may begin with `v`, have leading zeros, and lack its minor and patch numbers.
fn version(text: &str, is_loose: bool) -> Option<semver::Version> {
    if !is_loose {
        return text.parse().ok();
    }
    let without_zeros = |part: &str| match part.trim_start_matches('0') {
        _ if part.len() <= 1 => part.to_owned(),
        rest if rest.starts_with(|c: char| c.is_ascii_digit()) => rest.to_owned(),
        rest => format!("0{rest}"),
    };
    let mut parts: Vec<_> =
        text.strip_prefix('v').unwrap_or(text).splitn(3, '.').map(without_zeros).collect();
    // A short version with a suffix, such as `1.2-rc`, becomes one that does not parse.
    parts.resize(3, "0".to_owned());
    parts.join(".").parse().ok()
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

/// In billionths, rounded away from zero. What is larger than that can count is as large as can be.
fn quantity(text: &str) -> Option<i128> {
    static QUANTITY: LazyLock<Regex> = LazyLock::new(|| {
        pattern(r"^([-+]?)([0-9]*)\.?([0-9]*)([KMGTPE]i|[numkMGTPE]?|[eE][-+]?[0-9]{1,9})$")
    });
    let (_, [sign, whole, fraction, suffix]) =
        QUANTITY.captures(text).filter(|_| !text.is_empty())?.extract();
    let fraction = &fraction[..fraction.len().min(18)];
    let digits = format!("0{whole}{fraction}").parse().unwrap_or(i128::MAX);
    let step =
        |letters: &str| suffix.chars().next().and_then(|letter| letters.find(letter)).map(|step| step as i32);
    let (digits, exponent) = match suffix.len() {
        0 => (digits, 0),
        1 => (digits, 3 * (step("num kMGTPE")? - 3)),
        _ if suffix.ends_with('i') => (digits.saturating_mul(1 << (10 * step(" KMGTPE")?)), 0),
        _ => (digits, suffix[1..].parse().ok()?),
    };
    let shift = exponent + 9 - fraction.len() as i32;
    let power = 10_i128.saturating_pow(shift.unsigned_abs());
    let size = if shift >= 0 {
        digits.saturating_mul(power)
    } else {
        digits / power + i128::from(digits % power != 0)
    };
    Some(if sign == "-" { -size } else { size })
}

impl Url {
    /// As Go's `ParseRequestURI` does: an absolute URL, or a path that begins with a slash.
    fn parse(text: &str) -> Option<Self> {
        static URL: LazyLock<Regex> = LazyLock::new(|| {
            let escape = "%[0-9a-fA-F]{2}";
            let user = format!(r"(?:[-A-Za-z0-9._:~!$&'()*+,;=@]|{escape})*@");
            let letter = r#"[-A-Za-z0-9._~!$&'()*+,;=<>"\x{80}-\x{10FFFF}]"#;
            let host = format!(r"\[[0-9a-fA-F:.]+\](?::[0-9]*)?|(?:{letter}|:)*:[0-9]*|{letter}*");
            let path = format!("(?:[^%?]|{escape})*");
            let after_scheme = format!(
                r"//(?:{user})?(?<host>{host})(?:/{path})?|/(?:(?:[^/%?]|{escape}){path})?|(?:[^/?][^?]*)?"
            );
            pattern(&format!(
                r"^(?:\*|(?:(?<scheme>[A-Za-z][-+.A-Za-z0-9]*):(?:{after_scheme})|/{path})(?:\?.*)?)$"
            ))
        });
        let parts = URL.captures(text).filter(|_| !text.contains(|c: char| c.is_ascii_control()))?;
        let part = |name| parts.name(name).map_or("", |part| part.as_str());
        let host = match text.strip_prefix("//").filter(|rest| !rest.starts_with('/')) {
            Some(rest) => rest.split(['/', '?', '#']).next()?.rsplit('@').next()?,
            None => part("host"),
        };
        Some(Self {
            text: text.to_owned(),
            scheme: part("scheme").to_ascii_lowercase(),
            host: host.to_owned(),
        })
    }

    fn name_and_port(&self) -> (&str, &str) {
        let split = self.host.rsplit_once(':').filter(|(_, port)| port.bytes().all(|c| c.is_ascii_digit()));
        split.unwrap_or((&self.host, ""))
    }
}

fn address(text: &str) -> Option<IpAddr> {
    text.parse().ok().filter(|address: &IpAddr| address.to_canonical() == *address)
}

/// An address from its first bit on, and how many bits it has.
fn bits(address: IpAddr) -> (u128, u32) {
    match address {
        IpAddr::V4(address) => (u128::from(address.to_bits()) << 96, 32),
        IpAddr::V6(address) => (address.to_bits(), 128),
    }
}

impl Network {
    fn parse(text: &str) -> Option<Self> {
        let (written, digits) = text.split_once('/')?;
        let address = address(written)?;
        let prefix = digits
            .parse()
            .ok()
            .filter(|prefix: &u32| prefix.to_string() == digits && *prefix <= bits(address).1)?;
        Some(Self { address, prefix })
    }

    fn contains(self, address: IpAddr) -> bool {
        let (own, own_width) = bits(self.address);
        let (other, width) = bits(address);
        own_width == width && (own ^ other).leading_zeros() >= self.prefix
    }
}
