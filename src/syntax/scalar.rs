//! What an unquoted YAML scalar means to kubectl, which follows neither YAML 1.1 nor 1.2 exactly.

use std::borrow::Cow;

use super::Data;

const TRUE_WORDS: [&str; 11] = ["true", "True", "TRUE", "yes", "Yes", "YES", "y", "Y", "on", "On", "ON"];
const FALSE_WORDS: [&str; 11] = ["false", "False", "FALSE", "no", "No", "NO", "n", "N", "off", "Off", "OFF"];
const LONGEST_WORD: usize = "false".len();

/// A number as it was written, in JSON or YAML.
#[derive(Clone, Debug)]
pub struct Number<'a>(pub Cow<'a, str>);

#[derive(Debug, PartialEq, Eq)]
pub enum Integer {
    Fits(i64),
    TooLarge,
    Fraction,
}

impl Number<'_> {
    pub fn integer(&self) -> Integer {
        if let Some(integer) = parse_integer(&self.0) {
            return integer.try_into().map_or(Integer::TooLarge, Integer::Fits);
        }
        match parse_float(&self.0) {
            Some(float) if float.fract() != 0.0 => Integer::Fraction,
            Some(float) if float.abs() < i64::MAX as f64 => Integer::Fits(float as i64),
            _ => Integer::TooLarge,
        }
    }

    pub fn is_written_as_integer(&self) -> bool {
        parse_integer(&self.0).is_some()
    }

    /// The number in JSON's syntax: as written, where that is JSON already.
    pub fn json(&self) -> Cow<'_, str> {
        if super::json::number_length(self.0.as_bytes()) == Some(self.0.len()) {
            return Cow::Borrowed(&self.0);
        }
        let integer = parse_integer(&self.0).map(|integer| integer.to_string());
        integer
            .or_else(|| Some(serde_json::Number::from_f64(parse_float(&self.0)?)?.to_string()))
            .unwrap_or_default()
            .into()
    }
}

/// Whether the text would still be a string without quotes.
#[inline]
pub fn reads_as_text(text: &str) -> bool {
    let is_long_word = text.len() > LONGEST_WORD && text.as_bytes()[0].is_ascii_alphabetic();
    is_long_word || matches!(resolve(text.into()), Some(Data::Text(_)))
}

/// Returns nothing for `.inf` and `.nan`, which JSON cannot hold.
pub fn resolve(text: Cow<'_, str>) -> Option<Data<'_>> {
    let word = |words: &[&'static str]| words.iter().copied().find(|word| *word == text);
    Some(match text.as_bytes().first() {
        None => Data::Null,
        Some(b'0'..=b'9' | b'+' | b'-' | b'.') => {
            if parse_integer(&text).is_some() || parse_float(&text).is_some() {
                Data::Number(Number(text))
            } else if is_non_finite(&text) {
                return None;
            } else {
                Data::Text(text)
            }
        }
        _ if text.len() > LONGEST_WORD => Data::Text(text),
        _ if matches!(&*text, "~" | "null" | "Null" | "NULL") => Data::Null,
        _ if let Some(word) = word(&TRUE_WORDS) => Data::Bool(true, word),
        _ if let Some(word) = word(&FALSE_WORDS) => Data::Bool(false, word),
        _ => Data::Text(text),
    })
}

fn is_non_finite(text: &str) -> bool {
    matches!(text.strip_prefix(['+', '-']).unwrap_or(text), ".inf" | ".Inf" | ".INF")
        || matches!(text, ".nan" | ".NaN" | ".NAN")
}

fn without_underscores(text: &str) -> Cow<'_, str> {
    if text.contains('_') { text.replace('_', "").into() } else { text.into() }
}

fn parse_integer(text: &str) -> Option<i128> {
    let text = without_underscores(text);
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(&text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', ..] => (8, unsigned),
        _ => (10, unsigned),
    };
    let magnitude = i128::from(u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?);
    Some(if text.starts_with('-') { -magnitude } else { magnitude })
}

fn parse_float(text: &str) -> Option<f64> {
    // After a leading dot, Go allows an underscore only between digits.
    let between_digits = |(at, _)| {
        [at - 1, at + 1].iter().all(|&i: &usize| text.as_bytes().get(i).is_some_and(u8::is_ascii_digit))
    };
    if text.starts_with('.') && !text.match_indices('_').all(between_digits) {
        return None;
    }
    let text = without_underscores(text);
    let is_decimal = text.bytes().all(|c| matches!(c, b'0'..=b'9' | b'+' | b'-' | b'.' | b'e' | b'E'));
    text.parse().ok().filter(|float: &f64| is_decimal && float.is_finite())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::Node;

    /// The right-hand sides are what kubectl 1.34 makes of the left.
    #[test]
    fn plain_scalars_mean_what_they_mean_to_kubectl() {
        let cases = "yes=true on=true n=false Off=false TRUE=true Null=null ~=null 0123=83 089=89.0 0x1F90=8080 \
            -0x1F=-31 0b11=3 0o17=15 +12=12 1_000=1000 1_=1 1.=1.0 .5=0.5 .5_0=0.5 1e3=1e3 553640e6=553640e6";
        for (text, json) in cases.split(' ').filter_map(|case| case.split_once('=')) {
            assert_eq!(Node::from(resolve(text.into()).unwrap()).to_json(), json, "{text}");
        }
        for text in "1:20 1234e567 tRue nULL 2001-01-01 _1 ._5 1e 0x - +inf 0x+1 v1.4 1.4.0".split(' ') {
            assert!(reads_as_text(text), "{text}");
        }
    }

    #[test]
    fn a_whole_float_is_an_integer() {
        let integer = |text: &str| Number(text.into()).integer();
        assert_eq!([integer("8080.0"), integer("1e3")], [Integer::Fits(8080), Integer::Fits(1000)]);
        assert_eq!(integer("1.5"), Integer::Fraction);
        assert_eq!(
            [integer("9223372036854775808"), integer("1e400")],
            [Integer::TooLarge, Integer::TooLarge]
        );
    }
}
