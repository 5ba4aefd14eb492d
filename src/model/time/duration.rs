use std::{fmt, str::FromStr};

use super::{NANOS_PER_SECOND, ParseTimeError};

const SECOND: i128 = NANOS_PER_SECOND as i128;
const HOUR: i128 = 3600 * SECOND;
const UNITS: [(&str, i128); 8] = [
    ("ns", 1),
    ("us", 1_000),
    ("µs", 1_000),
    ("μs", 1_000),
    ("ms", 1_000_000),
    ("s", SECOND),
    ("m", 60 * SECOND),
    ("h", HOUR),
];
/// Units that people write and Go lacks.
const CALENDAR_UNITS: [(&str, i128); 2] = [("d", 24 * HOUR), ("w", 7 * 24 * HOUR)];

/// A length of time. `Display` and `FromStr` use Go's spelling, as manifests do; serde uses proto JSON's.
///
/// ```
/// let duration: blanketops_contract::Duration = "1.5h".parse()?;
/// assert_eq!((duration.seconds, duration.to_string().as_str()), (5400, "1h30m"));
/// assert_eq!(duration.try_into(), Ok(std::time::Duration::from_secs(5400)));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, prost::Message)]
pub struct Duration {
    /// The whole seconds.
    #[prost(int64, tag = "1")]
    pub seconds: i64,
    /// The nanoseconds beyond `seconds`, with the same sign.
    #[prost(int32, tag = "2")]
    pub nanos: i32,
}

impl Duration {
    /// What the text of a duration that is not negative looks like, for the schemas.
    pub(crate) const PATTERN: &str = "^[+]?(([0-9]+([.][0-9]*)?|[.][0-9]+)(ns|us|µs|μs|ms|s|m|h))+$";
    pub(crate) const DESCRIPTION: &str =
        "write numbers with the units h, m, s or ms, such as `90s` or `1h30m`";

    /// Whether the two fields agree, and Go can hold their sum.
    pub(crate) fn is_valid(self) -> bool {
        Self::from_nanos(self.total_nanos()) == Some(self)
    }

    fn total_nanos(self) -> i128 {
        i128::from(self.seconds) * SECOND + i128::from(self.nanos)
    }

    fn from_nanos(total: i128) -> Option<Self> {
        i64::try_from(total).ok()?;
        Some(Self { seconds: (total / SECOND).try_into().ok()?, nanos: (total % SECOND).try_into().ok()? })
    }

    /// Reads days and weeks too.
    pub(crate) fn with_calendar_units(text: &str) -> Option<Self> {
        Self::parse(text, &CALENDAR_UNITS)
    }

    fn parse(text: &str, more_units: &[(&str, i128)]) -> Option<Self> {
        let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
        if text.len() > super::MAX_LENGTH {
            return None;
        }
        if rest == "0" {
            return Some(Self::default());
        }
        let in_number = |c: char| c.is_ascii_digit() || c == '.';
        let mut total: i128 = 0;
        loop {
            let (number, tail) = rest.split_at(rest.find(|c| !in_number(c))?);
            let (unit, tail) = tail.split_at(tail.find(in_number).unwrap_or(tail.len()));
            let (_, nanos) = UNITS.iter().chain(more_units).find(|(name, _)| *name == unit)?;
            total = total.checked_add(scale(number, *nanos)?)?;
            rest = tail;
            if rest.is_empty() {
                return Self::from_nanos(if text.starts_with('-') { -total } else { total });
            }
        }
    }
}

fn scale(number: &str, unit: i128) -> Option<i128> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if (whole.is_empty() && fraction.is_empty()) || fraction.contains('.') {
        return None;
    }
    let value = |digits: &str| if digits.is_empty() { Some(0) } else { digits.parse::<i128>().ok() };
    let fraction = &fraction[..fraction.len().min(18)];
    value(whole)?.checked_mul(unit)?.checked_add(value(fraction)? * unit / 10_i128.pow(fraction.len() as u32))
}

impl From<std::time::Duration> for Duration {
    fn from(duration: std::time::Duration) -> Self {
        Self {
            seconds: duration.as_secs().try_into().unwrap_or(i64::MAX),
            nanos: duration.subsec_nanos() as i32,
        }
    }
}

impl fmt::Display for Duration {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let total = self.total_nanos().abs();
        if self.total_nanos() < 0 {
            f.write_str("-")?;
        }
        for (count, unit) in [(total / HOUR, 'h'), (total / (60 * SECOND) % 60, 'm')] {
            if count > 0 {
                write!(f, "{count}{unit}")?;
            }
        }
        match (total / SECOND % 60, total % SECOND) {
            (0, 0) if total > 0 => Ok(()),
            (seconds, 0) => write!(f, "{seconds}s"),
            (seconds, nanos) => write!(f, "{seconds}.{}s", format!("{nanos:09}").trim_end_matches('0')),
        }
    }
}

impl FromStr for Duration {
    type Err = ParseTimeError;

    fn from_str(text: &str) -> Result<Self, ParseTimeError> {
        Self::parse(text, &[]).ok_or_else(|| {
            let advice = match Self::with_calendar_units(text) {
                Some(in_hours) => format!("the largest unit is the hour: write `{in_hours}`"),
                None => format!("{}, up to 292 years", Self::DESCRIPTION),
            };
            ParseTimeError { text: text.to_owned(), what: "duration", advice }
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_go_durations_and_writes_hours_minutes_and_seconds() {
        for (text, written) in [
            ("90s", "1m30s"),
            ("1.5h", "1h30m"),
            ("720h", "720h"),
            ("1h5s", "1h5s"),
            ("+.5s250ms", "0.75s"),
            ("1µs", "0.000001s"),
            ("-1m", "-1m"),
            ("0", "0s"),
        ] {
            assert_eq!(text.parse::<Duration>().map(|duration| duration.to_string()).as_deref(), Ok(written));
        }
    }

    #[test]
    fn refuses_the_rest() {
        for text in ["", "5", "h", "1h5", "1 h", "1..5h", ".h", "1H", "2562048h", "9".repeat(60).as_str()] {
            assert!(text.parse::<Duration>().is_err(), "{text}");
        }
        assert!("30d".parse::<Duration>().unwrap_err().to_string().ends_with("write `720h`"));
    }
}
