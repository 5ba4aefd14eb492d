//! The functions and operators that a rule may use.

use super::types::Type;
use crate::diagnostic::text::closest;

/// The names, the lists of arguments that each takes, and its result. A method begins with a dot, and its receiver is
/// its first argument. A result of `=` is the type of the first argument.
const SIGNATURES: &[(&str, &str, &str)] = &[
    ("!_", "bool", "bool"),
    ("-_", "int | double", "="),
    ("_==_ _!=_", "T T", "bool"),
    ("_<_ _<=_ _>_ _>=_", "bool bool | string string | duration duration | timestamp timestamp", "bool"),
    ("_<_ _<=_ _>_ _>=_", "int int | int uint | int double | uint int | uint uint | uint double", "bool"),
    ("_<_ _<=_ _>_ _>=_", "double int | double uint | double double", "bool"),
    ("_+_ _-_ _*_ _/_", "int int | uint uint | double double", "="),
    ("_%_", "int int | uint uint", "="),
    ("_+_", "string string | list<T> list<T>", "="),
    ("_+_ _-_", "duration duration | timestamp duration", "="),
    ("_+_", "duration timestamp", "timestamp"),
    ("_-_", "timestamp timestamp", "duration"),
    ("@in", "T list<T> | dyn map<dyn>", "bool"),
    ("size .size", "string | list<T> | map<T>", "int"),
    ("int", "int | uint | double | string | timestamp | duration", "int"),
    ("uint", "int | uint | double | string", "uint"),
    ("double", "int | uint | double | string", "double"),
    ("string", "string | bool | int | uint | double | duration", "string"),
    ("bool", "bool | string", "bool"),
    ("duration", "string | duration", "duration"),
    ("timestamp", "string | int | timestamp", "timestamp"),
    ("dyn", "T", "dyn"),
    ("type", "T", "type"),
    (".getHours .getMinutes .getSeconds", "duration | timestamp", "int"),
    (".contains .startsWith .endsWith .matches matches", "string string", "bool"),
    (".find", "string string", "string"),
    (".findAll .split", "string string | string string int", "list<string>"),
    (".lowerAscii .upperAscii .trim strings.quote", "string", "string"),
    (".charAt .substring", "string int", "string"),
    (".substring", "string int int", "string"),
    (".replace", "string string string | string string string int", "string"),
    (".format", "string list<dyn>", "string"),
    (".indexOf .lastIndexOf", "string string | string string int | list<T> T", "int"),
    (".join", "list<string> | list<string> string", "string"),
    (
        ".isSorted",
        "list<int> | list<uint> | list<double> | list<string> | list<bool> | list<duration> | list<timestamp>",
        "bool",
    ),
    (".min .max .sum", "list<int>", "int"),
    (".min .max .sum", "list<uint>", "uint"),
    (".min .max .sum", "list<double>", "double"),
    (".min .max", "list<bool>", "bool"),
    (".min .max", "list<timestamp>", "timestamp"),
    (".min .max", "list<string>", "string"),
    (".min .max .sum", "list<duration>", "duration"),
    (".first .last", "list<T>", "optional<T>"),
    ("sets.contains sets.intersects sets.equivalent", "list<T> list<T>", "bool"),
    ("optional.of optional.ofNonZeroValue", "T", "optional<T>"),
    ("optional.none", "", "optional<T>"),
    ("optional.unwrap .unwrapOpt", "list<optional<T>>", "list<T>"),
    (".hasValue", "optional<T>", "bool"),
    (".value", "optional<T>", "T"),
    (".or", "optional<T> optional<T>", "optional<T>"),
    (".orValue", "optional<T> T", "T"),
    ("isSemver isQuantity isURL isIP isCIDR", "string", "bool"),
    ("isSemver", "string bool", "bool"),
    ("semver", "string | string bool", "semver"),
    ("quantity", "string", "quantity"),
    ("url", "string", "url"),
    ("cidr", "string", "cidr"),
    (".isLessThan .isGreaterThan", "semver semver | quantity quantity", "bool"),
    (".compareTo", "semver semver | quantity quantity", "int"),
    (".major .minor .patch", "semver", "int"),
    (".getScheme .getHost .getHostname .getPort", "url", "string"),
    (".containsIP", "cidr string", "bool"),
];

/// Returns the function's name without a dot, and the type of its result.
pub fn resolve(name: &str, arguments: &[Type]) -> Result<(&'static str, Type), String> {
    let mut known = None;
    let mut results = Vec::new();
    let has_open_type = arguments.iter().any(Type::is_open);
    for (names, lists, result) in SIGNATURES {
        let Some(own) = names.split(' ').find(|own| *own == name) else { continue };
        known = Some(own.trim_start_matches('.'));
        for list in lists.split(" | ") {
            let wanted: Vec<_> = list.split_whitespace().map(Type::of).collect();
            let mut parameter = Type::Open;
            if wanted.len() == arguments.len()
                && wanted.iter().zip(arguments).all(|(wanted, given)| wanted.takes(given, &mut parameter))
            {
                if parameter == Type::Open && !has_open_type && arguments.iter().any(Type::has_dyn) {
                    parameter = Type::Dyn;
                }
                results
                    .push(if *result == "=" { wanted[0].clone() } else { Type::of(result) }.with(&parameter));
            }
        }
    }
    let shown = name.trim_matches(['.', '_', '@']);
    let Some(known) = known else {
        let names = SIGNATURES
            .iter()
            .flat_map(|(names, ..)| names.split(' '))
            .map(|name| name.trim_start_matches('.'));
        let hint = match closest(shown, names) {
            Some(likely) if likely != shown => format!(": did you mean `{likely}`?"),
            _ => String::new(),
        };
        let what = if name.starts_with('.') { "method" } else { "function" };
        return Err(format!("`{shown}` is no {what} that a rule may use{hint}"));
    };
    match &results[..] {
        [] => {
            let given: Vec<_> = arguments.iter().map(ToString::to_string).collect();
            Err(format!("`{shown}` does not take ({})", given.join(", ")))
        }
        [first, others @ ..] if others.iter().all(|other| other == first) => Ok((known, first.clone())),
        // The server settles the entries of `[]` by the first signature that takes them.
        [first, ..] if has_open_type && name.starts_with('.') => Ok((known, first.clone())),
        _ => Ok((known, Type::Dyn)),
    }
}
