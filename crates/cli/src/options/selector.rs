//! A label selector, written as for kubectl.

use anyhow::{Context, Result, bail};
use blanketops_contract::{Validate, networks::v1::Route};
use regex::Regex;
use serde_json::{Value, json};

/// Returns Kubernetes' `LabelSelector`.
pub fn label_selector(text: &str) -> Result<Value> {
    let requirement = Regex::new(
        r"(?x) ^\s* (?: ! \s* (?<absent>[^\s,=!()]+) | (?<key>[^\s,=!()]+)
            (?: \s* (?<sign>==?|!=) \s* (?<value>[^\s,=!()]*) | \s+ (?<word>in|notin) \s* \( (?<values>[^()]+) \) )? )
          \s* (?:,|$)",
    )?;
    let mut requirements = Vec::new();
    let mut rest = text;
    while !rest.is_empty() || requirements.is_empty() {
        let found =
            requirement.captures(rest).context("write it as in `team=shop,stage in (dev,test),!legacy`")?;
        let part = |name| found.name(name).map(|part| part.as_str());
        let operator = match part("sign").or(part("word")) {
            Some("!=" | "notin") => "NotIn",
            Some(_) => "In",
            None if part("absent").is_some() => "DoesNotExist",
            None => "Exists",
        };
        let key = part("key").or(part("absent")).unwrap_or_default();
        let values: Vec<_> =
            part("value").or(part("values")).iter().flat_map(|list| list.split(',')).map(str::trim).collect();
        values.iter().chain([&""]).try_for_each(|value| check_label(key, value))?;
        requirements.push(json!({"key": key, "operator": operator, "values": values}));
        rest = &rest[found[0].len()..];
    }
    Ok(json!({"matchExpressions": requirements}))
}

/// Asks the library, so that a selector takes what a manifest's labels do.
fn check_label(key: &str, value: &str) -> Result<()> {
    let mut probe = Route::default();
    probe.metadata_mut().labels.insert(key.to_owned(), value.to_owned());
    match probe.violations().into_iter().find(|found| found.path.to_pointer().starts_with("/metadata/labels"))
    {
        Some(violation) => bail!("{}", violation.message),
        None => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_of_kubectl_is_read_and_nothing_else() {
        let selector = label_selector("a=b, c != d,e.io/f in (g, h),i notin (j),k,!l").unwrap();
        let shown = selector["matchExpressions"].as_array().unwrap().iter();
        let shown: Vec<_> =
            shown.map(|one| format!("{} {} {}", one["key"], one["operator"], one["values"])).collect();
        assert_eq!(
            shown.join("; ").replace('"', ""),
            "a In [b]; c NotIn [d]; e.io/f In [g,h]; i NotIn [j]; k Exists []; l DoesNotExist []"
        );
        for wrong in ["", "a b", "a in ()", "a=b=c", "a=-b", "a/b/c", ",a"] {
            assert!(label_selector(wrong).is_err(), "{wrong}");
        }
    }
}
