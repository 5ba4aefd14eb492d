//! Compiles the `[[rule]]` entries.

use anyhow::Result;
use blanketops_contract::{
    Severity,
    check::{CelRule, CustomRule, Expression},
};
use toml::Spanned;

use super::{Settings, file};

pub fn compile(settings: &Settings) -> Result<Vec<CustomRule>> {
    settings.file.rule.iter().map(|written| compile_one(written, settings)).collect()
}

fn compile_one(written: &file::Rule, settings: &Settings) -> Result<CustomRule> {
    let name = &written.name;
    let kinds = written.kinds.iter().map(|kind| settings.parse(kind)).collect::<Result<Vec<_>>>()?;
    let expression = |text: &Spanned<String>| {
        let parsed = Expression::for_kinds(text.get_ref(), &kinds);
        parsed.map_err(|error| settings.mistake(text.span(), format_args!("in the rule `{name}`, {error}")))
    };
    if written.kinds.is_empty() {
        return Err(settings.mistake(name.span(), format_args!("the rule `{name}` lists no `kinds`")));
    }
    let mut rule = CelRule::new(expression(&written.require)?, &written.message);
    rule.when = written.when.as_ref().map(expression).transpose()?;
    rule.kinds = kinds;
    rule.path = written.path.as_ref().map(|path| settings.parse(path)).transpose()?.unwrap_or_default();
    rule.help.clone_from(&written.help);

    let rule =
        CustomRule::from_cel(name.get_ref(), rule).map_err(|error| settings.mistake(name.span(), error))?;
    Ok(if written.severity == Some(file::Severity::Warning) {
        rule.severity(Severity::Warning)
    } else {
        rule
    })
}
