use std::{fmt, str::FromStr, time::SystemTime};

use super::{NANOS_PER_SECOND, ParseTimeError};

/// A moment in the years 1 to 9999. `Display` and `FromStr` use RFC 3339.
///
/// ```
/// let time: blanketops_contract::Timestamp = "2026-03-01T10:00:00+02:00".parse()?;
/// assert_eq!(time.to_string(), "2026-03-01T08:00:00Z");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, prost::Message)]
pub struct Timestamp {
    /// Seconds since 1970-01-01T00:00:00Z.
    #[prost(int64, tag = "1")]
    pub seconds: i64,
    /// The nanoseconds past `seconds`.
    #[prost(int32, tag = "2")]
    pub nanos: i32,
}

impl Timestamp {
    /// What the text looks like, for the schemas.
    pub(crate) const PATTERN: &str = "^[0-9]{4}-(0[1-9]|1[0-2])-(0[1-9]|[12][0-9]|3[01])\
        T([01][0-9]|2[0-3]):[0-5][0-9]:[0-5][0-9]([.][0-9]+)?(Z|[-+]([01][0-9]|2[0-3]):[0-5][0-9])$";
    pub(crate) const DESCRIPTION: &str = "write an RFC 3339 date and time, such as `2026-03-01T10:00:00Z`";

    pub(crate) fn is_valid(self) -> bool {
        (-62_135_596_800..=253_402_300_799).contains(&self.seconds)
            && (0..NANOS_PER_SECOND).contains(&self.nanos)
    }

    /// Takes what Kubernetes takes. prost-types alone would take a bare date, a space or a leap second.
    pub(crate) fn parse(text: &str) -> Option<Self> {
        let digits_as = |text: &str, shape: &str| {
            text.len() == shape.len()
                && text
                    .bytes()
                    .zip(shape.bytes())
                    .all(|(c, s)| if s == b'0' { c.is_ascii_digit() } else { c == s })
        };
        let (clock, rest) = text.split_at_checked(19)?;
        let (fraction, zone) = rest.split_at(rest.find(['Z', '+', '-'])?);
        let digits = if fraction.is_empty() { "0" } else { fraction.strip_prefix('.')? };
        let well_formed = digits_as(clock, "0000-00-00T00:00:00")
            && &clock[17..] < "60"
            && text.len() <= super::MAX_LENGTH
            && !digits.is_empty()
            && digits.bytes().all(|c| c.is_ascii_digit())
            && (zone == "Z" || (!zone.starts_with('Z') && digits_as(&zone[1..], "00:00")));
        if !well_formed {
            return None;
        }
        let offset = match zone.len() {
            1 => 0,
            _ => {
                let (hours, minutes): (i64, i64) = (zone[1..3].parse().ok()?, zone[4..].parse().ok()?);
                let sign = if zone.starts_with('-') { -1 } else { 1 };
                (hours < 24 && minutes < 60).then_some(sign * (hours * 3600 + minutes * 60))?
            }
        };
        let number = |at: usize| clock[at..at + 2].parse().ok();
        let year = clock[..4].parse().ok()?;
        let month = number(5)?;
        let day = number(8)?;
        let local =
            prost_types::Timestamp::date_time(year, month, day, number(11)?, number(14)?, number(17)?)
                .ok()?;
        let nanos = digits.bytes().chain([b'0'; 9]).take(9).fold(0, |sum, c| sum * 10 + i32::from(c - b'0'));
        Some(Self { seconds: local.seconds - offset, nanos }).filter(|time| time.is_valid())
    }
}

impl From<SystemTime> for Timestamp {
    fn from(time: SystemTime) -> Self {
        let prost_types::Timestamp { seconds, nanos } = time.into();
        Self { seconds, nanos }
    }
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        prost_types::Timestamp { seconds: self.seconds, nanos: self.nanos }.fmt(f)
    }
}

impl FromStr for Timestamp {
    type Err = ParseTimeError;

    fn from_str(text: &str) -> Result<Self, ParseTimeError> {
        let error =
            || ParseTimeError { text: text.to_owned(), what: "timestamp", advice: Self::DESCRIPTION.into() };
        Self::parse(text).ok_or_else(error)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_rfc_3339_and_writes_utc() {
        for (text, written) in [
            ("2024-02-29T23:59:59Z", "2024-02-29T23:59:59Z"),
            ("2024-01-01T00:30:00.25+01:00", "2023-12-31T23:30:00.250Z"),
            ("2024-01-01T00:00:00.1234567891-00:30", "2024-01-01T00:30:00.123456789Z"),
            ("0001-01-01T00:00:00Z", "0001-01-01T00:00:00Z"),
        ] {
            assert_eq!(Timestamp::parse(text).map(|time| time.to_string()).as_deref(), Some(written));
        }
    }

    #[test]
    fn refuses_what_kubernetes_refuses() {
        for text in [
            "2024-01-01",
            "2024-01-01 00:00:00Z",
            "2023-02-29T00:00:00Z",
            "2024-01-01T00:00:00",
            "2024-01-01T00:00:60Z",
            "2024-01-01T24:00:00Z",
            "2024-01-01T00:00:00.Z",
            "2024-01-01T00:00:00+24:00",
            "2024-01-01T00:00:00Z01:00",
            "0000-01-01T00:00:00Z",
            "2024-01-01T00:00:0é",
        ] {
            assert_eq!(Timestamp::parse(text), None, "{text}");
        }
    }
}
