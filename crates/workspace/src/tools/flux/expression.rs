//! Flux's `${NAME}`, in each of the forms that its controller takes.

use regex::Regex;

/// How deep one expression may lie in the arguments of another.
const MAX_DEPTH: usize = 16;

/// Why a text cannot be substituted at all.
#[derive(Debug, PartialEq)]
pub enum Failure {
    /// The expression that begins at this byte is not one that Flux can parse.
    Malformed(usize),
    /// The budget is used up.
    TooLarge,
}

type Expanded = Result<String, Failure>;

/// Substitutes texts, within one budget.
pub struct Expander<'e> {
    pub value_of: &'e dyn Fn(&str) -> Option<&'e str>,
    /// Whether all that is not a defined variable stays as it is written.
    pub is_lenient: bool,
    /// How many more bytes of values may be looked at.
    pub budget: usize,
    /// The variables that have been used, in their order.
    pub defined: Vec<String>,
    /// The variables that have no value and no default. Their expressions stay as they are written.
    pub undefined: Vec<String>,
    /// The variables that have no value, and for which a default has been used.
    pub defaulted: Vec<String>,
}

/// What follows the name in an expression.
enum Form {
    Plain,
    Length,
    Case { is_upper: bool, is_all: bool },
    Default,
    Substring,
    Trim { is_prefix: bool, is_longest: bool },
    Replace(Occurrence),
}

enum Occurrence {
    First,
    All,
    AtStart,
    AtEnd,
}

/// Longer signs come before those that they begin with. Flux treats `:?` and `:+` as it does `:=`.
const SIGNS: [(&str, Form); 18] = [
    ("^^", Form::Case { is_upper: true, is_all: true }),
    ("^", Form::Case { is_upper: true, is_all: false }),
    (",,", Form::Case { is_upper: false, is_all: true }),
    (",", Form::Case { is_upper: false, is_all: false }),
    (":=", Form::Default),
    (":-", Form::Default),
    (":?", Form::Default),
    (":+", Form::Default),
    ("=", Form::Default),
    (":", Form::Substring),
    ("##", Form::Trim { is_prefix: true, is_longest: true }),
    ("#", Form::Trim { is_prefix: true, is_longest: false }),
    ("%%", Form::Trim { is_prefix: false, is_longest: true }),
    ("%", Form::Trim { is_prefix: false, is_longest: false }),
    ("//", Form::Replace(Occurrence::All)),
    ("/#", Form::Replace(Occurrence::AtStart)),
    ("/%", Form::Replace(Occurrence::AtEnd)),
    ("/", Form::Replace(Occurrence::First)),
];

impl<'e> Expander<'e> {
    pub fn new(value_of: &'e dyn Fn(&str) -> Option<&'e str>, is_lenient: bool, budget: usize) -> Self {
        Self {
            value_of,
            is_lenient,
            budget,
            defined: Vec::new(),
            undefined: Vec::new(),
            defaulted: Vec::new(),
        }
    }

    pub fn expand(&mut self, text: &str) -> Expanded {
        let mut result = String::new();
        let mut rest = text;
        while let Some(start) = rest.find('$') {
            result += &rest[..start];
            rest = &rest[start..];
            if let Some(after) = rest.strip_prefix("$$") {
                result += if self.is_lenient { "$$" } else { "$" };
                rest = after;
                continue;
            }
            let expression = rest;
            if expression.starts_with("${") {
                match self.expression(&mut rest, 0) {
                    Ok(value) => {
                        result += &value;
                        continue;
                    }
                    Err(Failure::Malformed(_)) if self.is_lenient => {
                        self.spend(expression.len() - rest.len())?
                    }
                    Err(Failure::Malformed(_)) => {
                        return Err(Failure::Malformed(text.len() - expression.len()));
                    }
                    Err(Failure::TooLarge) => return Err(Failure::TooLarge),
                }
            }
            result += "$";
            rest = &expression[1..];
        }
        Ok(result + rest)
    }

    /// Takes the expression that `rest` begins with, and returns its value.
    fn expression(&mut self, rest: &mut &str, depth: usize) -> Expanded {
        let whole = *rest;
        *rest = &rest[2..];
        let is_length = take(rest, "#");
        let (name, after) =
            rest.split_at(rest.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(rest.len()));
        *rest = after;
        if name.is_empty() || depth > MAX_DEPTH {
            return Err(Failure::Malformed(0));
        }
        let signs = &SIGNS;
        let form = match is_length {
            true => &Form::Length,
            false => signs.iter().find(|(sign, _)| take(rest, sign)).map_or(&Form::Plain, |(_, form)| form),
        };
        let arguments = self.arguments(form, rest, depth)?;
        let lacks_a_glob = matches!(form, Form::Trim { .. }) && arguments[0].is_empty();
        if lacks_a_glob || !take(rest, "}") {
            return Err(Failure::Malformed(0));
        }

        let Some(value) = (self.value_of)(name) else {
            if matches!(form, Form::Default) && !self.is_lenient {
                self.defaulted.push(name.to_owned());
                return Ok(arguments.concat());
            }
            self.undefined.push(name.to_owned());
            return Ok(whole[..whole.len() - rest.len()].to_owned());
        };
        self.defined.push(name.to_owned());
        self.spend(value.len())?;
        if let (Form::Replace(Occurrence::All), [old, new]) = (form, &arguments[..]) {
            self.spend(value.matches(old.as_str()).count().saturating_mul(new.len()))?;
        }
        apply(form, value, &arguments).ok_or(Failure::Malformed(0))
    }

    fn arguments(&mut self, form: &Form, rest: &mut &str, depth: usize) -> Result<Vec<String>, Failure> {
        let mut arguments = Vec::new();
        match form {
            Form::Plain | Form::Length | Form::Case { .. } => {}
            Form::Default | Form::Trim { .. } => arguments.push(self.argument(rest, &['}'], form, depth)?),
            Form::Substring => {
                arguments.push(self.argument(rest, &[':', '}'], form, depth)?);
                if take(rest, ":") {
                    arguments.push(self.argument(rest, &['}'], form, depth)?);
                }
            }
            Form::Replace(_) => {
                arguments.push(self.argument(rest, &['/'], form, depth)?);
                *rest = &rest[1..];
                arguments.push(self.argument(rest, &['}'], form, depth)?);
            }
        }
        Ok(arguments)
    }

    /// Takes the text before the first of these ends.
    fn argument(&mut self, rest: &mut &str, ends: &[char], form: &Form, depth: usize) -> Expanded {
        let has_escapes = matches!(form, Form::Replace(_));
        let mut argument = String::new();
        loop {
            if rest.starts_with("${") {
                argument += &self.expression(rest, depth + 1)?;
                continue;
            }
            if rest.starts_with(ends) {
                return Ok(argument);
            }
            if has_escapes && ["\\/", "\\\\", "$$"].iter().any(|escape| rest.starts_with(escape)) {
                *rest = &rest[1..];
            }
            let next = rest.chars().next().ok_or(Failure::Malformed(0))?;
            argument.push(next);
            *rest = &rest[next.len_utf8()..];
        }
    }

    fn spend(&mut self, bytes: usize) -> Result<(), Failure> {
        self.budget = self.budget.checked_sub(bytes).ok_or(Failure::TooLarge)?;
        Ok(())
    }
}

fn take(rest: &mut &str, start: &str) -> bool {
    rest.strip_prefix(start).inspect(|after| *rest = after).is_some()
}

fn apply(form: &Form, value: &str, arguments: &[String]) -> Option<String> {
    let first = arguments.first().map_or("", String::as_str);
    let second = arguments.get(1).map_or("", String::as_str);
    Some(match form {
        Form::Default if value.is_empty() => first.to_owned(),
        Form::Plain | Form::Default => value.to_owned(),
        Form::Length => value.len().to_string(),
        Form::Case { is_upper, is_all } => {
            let end = if *is_all { value.len() } else { value.ceil_char_boundary(1) };
            let (changed, kept) = value.split_at(end);
            changed.chars().map(|c| in_case(c, *is_upper)).collect::<String>() + kept
        }
        Form::Substring => substring(value, arguments)?,
        Form::Trim { is_prefix: true, is_longest } => without_prefix(value, first, *is_longest),
        Form::Trim { is_prefix: false, is_longest } => {
            let reversed = |text: &str| text.chars().rev().collect::<String>();
            // Flux reverses the glob letter by letter, so a class such as `[0-9]` matches nothing here.
            reversed(&without_prefix(&reversed(value), &reversed(first), *is_longest))
        }
        Form::Replace(Occurrence::First) => value.replacen(first, second, 1),
        Form::Replace(Occurrence::All) => value.replace(first, second),
        Form::Replace(Occurrence::AtStart | Occurrence::AtEnd) if second.is_empty() => value.to_owned(),
        Form::Replace(Occurrence::AtStart) => {
            value.strip_prefix(first).map_or_else(|| value.to_owned(), |rest| format!("{second}{rest}"))
        }
        Form::Replace(Occurrence::AtEnd) => {
            value.strip_suffix(first).map_or_else(|| value.to_owned(), |rest| format!("{rest}{second}"))
        }
    })
}

/// Flux counts bytes, and leaves the value whole if an argument is no number.
fn substring(value: &str, arguments: &[String]) -> Option<String> {
    if arguments.iter().any(String::is_empty) {
        return None;
    }
    let Ok(numbers) = arguments.iter().map(|text| text.parse()).collect::<Result<Vec<isize>, _>>() else {
        return Some(value.to_owned());
    };
    let start = usize::try_from(numbers[0]).unwrap_or_else(|_| value.len().saturating_add_signed(numbers[0]));
    let length = match numbers.get(1) {
        Some(&from_end) if from_end < 0 => value.len().saturating_add_signed(from_end).saturating_sub(start),
        length => length.map_or(usize::MAX, |length| length.unsigned_abs()),
    };
    let bytes: Vec<_> = value.bytes().skip(start).take(length).collect();
    Some(String::from_utf8_lossy(&bytes).into_owned())
}

/// Go changes the case of each letter by itself, so `ß` stays as it is.
fn in_case(letter: char, is_upper: bool) -> char {
    let changed: Vec<_> =
        if is_upper { letter.to_uppercase().collect() } else { letter.to_lowercase().collect() };
    if let [only] = changed[..] { only } else { letter }
}

/// The regular expression that means the same as a glob, if that is valid.
fn as_pattern(glob: &str) -> Option<String> {
    let mut pattern = String::new();
    let mut characters = glob.chars();
    while let Some(character) = characters.next() {
        pattern += &match character {
            '*' => ".*".to_owned(),
            '?' => ".".to_owned(),
            '[' => {
                let (class, rest) = characters.as_str().split_once(']')?;
                characters = rest.chars();
                format!("[{class}]")
            }
            '\\' => regex::escape(&characters.next()?.to_string()),
            _ => regex::escape(&character.to_string()),
        };
    }
    Some(pattern)
}

/// A glob that is not valid matches nothing. The shortest prefix is never empty.
fn without_prefix(value: &str, glob: &str, is_longest: bool) -> String {
    let glob = if !glob.is_empty() && glob.chars().all(|c| c == '*') { "?*" } else { glob };
    let flags = if is_longest { "s" } else { "sU" };
    let prefix = as_pattern(glob).and_then(|pattern| Regex::new(&format!("(?{flags})^{pattern}")).ok());
    let end = prefix.and_then(|prefix| prefix.find(value)).map_or(0, |found| found.end());
    value[end..].to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn expanded(text: &str, is_lenient: bool) -> Expanded {
        let variables = [("TAG", "v2.10.4"), ("REF", "team/fix/login"), ("EMPTY", ""), ("CITY", "örebro")];
        let value_of = |name: &str| variables.iter().find(|(own, _)| *own == name).map(|(_, value)| *value);
        Expander::new(&value_of, is_lenient, 1000).expand(text)
    }

    #[test]
    fn each_form_has_its_value() {
        for (text, value) in [
            ("${TAG} $TAG $${TAG} $", "v2.10.4 $TAG ${TAG} $"),
            ("${#CITY} ${CITY^} ${CITY^^} ${TAG,,}", "7 Örebro ÖREBRO v2.10.4"),
            ("${TAG:1} ${TAG:3:2} ${TAG:40} ${TAG:x}", "2.10.4 10  v2.10.4"),
            ("${NONE:=a} ${EMPTY:-b} ${NONE:+c} ${TAG:+d} ${NONE=${NONE:=e}f}", "a b c v2.10.4 ef"),
            (
                "${REF#*/} ${REF##*/} ${REF%/*} ${REF%%/*} ${TAG%.[0-9]}",
                "fix/login login team/fix team v2.10.4",
            ),
            (
                r"${REF/\//-} ${REF//\//-} ${TAG/#v/} ${TAG/%4/5}",
                "team-fix/login team-fix-login v2.10.4 v2.10.5",
            ),
            ("${NONE} ${NONE^^}", "${NONE} ${NONE^^}"),
        ] {
            assert_eq!(expanded(text, false).as_deref(), Ok(value));
        }
    }

    #[test]
    fn what_flux_cannot_parse_is_malformed() {
        let deep = "${A:=".repeat(100) + &"}".repeat(100);
        for text in ["${}", "${TAG", "${TAG-x}", "${a.b}", "${TAG/v}", "${TAG:}", "${TAG#}", &deep] {
            assert_eq!(expanded(&format!("ab{text}"), false), Err(Failure::Malformed(2)), "{text}");
        }
    }

    #[test]
    fn a_lenient_one_touches_only_what_is_defined() {
        assert_eq!(
            expanded("${TAG} ${NONE:=a} $$ ${a.b}", true).as_deref(),
            Ok("v2.10.4 ${NONE:=a} $$ ${a.b}")
        );
    }

    #[test]
    fn growth_uses_up_the_budget() {
        assert_eq!(expanded(&"${#TAG}".repeat(200), false), Err(Failure::TooLarge));
        assert_eq!(expanded(&format!("${{TAG//./{}}}", "a".repeat(600)), false), Err(Failure::TooLarge));
    }
}
