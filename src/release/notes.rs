//! A release's facts in words, for `explain` and the manual.

use super::{
    Release, spellings,
    table::{Evidence, Form},
};
use crate::{
    diagnostic::{FieldPath, Rule},
    model::resource::Kind,
};

/// One way in which a release departs from the contract.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ReleaseNote {
    /// The kinds that it is about.
    pub kinds: &'static [Kind],
    /// The field, as the manifest spells it.
    pub path: FieldPath,
    /// The rule that reports it. A note without one says that the release spells this field otherwise.
    pub rule: Option<Rule>,
    /// Its own name, if it is a pitfall.
    pub pitfall: Option<&'static str>,
    /// The other spelling, for such a note.
    pub spelled: Option<FieldPath>,
    /// What happens, and what to write instead, in whole sentences.
    pub text: String,
    /// Whether the release's resolver was run on it. Otherwise it was only read in the platform's source.
    pub was_run: bool,
}

impl Release {
    /// Returns all that is known of this release: its spellings, and then what it refuses, ignores or does badly.
    pub fn notes(self) -> Vec<ReleaseNote> {
        let own = Kind::ALL
            .iter()
            .flat_map(|&kind| spellings::of(kind))
            .filter(|spelling| self.reads_other(spelling));
        let spelled = own.map(|spelling| {
            let form = match spelling.form {
                Form::Same => String::new(),
                Form::NameAndKey(key) => format!(", with this `name` and the `key` `{key}`"),
                Form::TypedRef => {
                    ", whose `ref` is a mapping with one of `branch`, `tag` and `commit`".to_owned()
                }
            };
            ReleaseNote {
                kinds: std::slice::from_ref(&spelling.kind),
                path: FieldPath::in_contract(spelling.contract),
                rule: None,
                pitfall: None,
                spelled: Some(FieldPath::in_contract(spelling.other)),
                text: format!("`{}` is spelled `{}`{form}.", spelling.contract, spelling.other),
                was_run: true,
            }
        });
        let facts = self.facts().map(|fact| ReleaseNote {
            kinds: fact.kinds,
            path: fact.at.path(),
            rule: Some(fact.rule),
            pitfall: fact.pitfall,
            spelled: None,
            text: format!("{} {}", sentence(fact.outcome), sentence(fact.instead)),
            was_run: fact.evidence == Evidence::Run,
        });
        spelled.chain(facts).collect()
    }
}

fn sentence(clause: &str) -> String {
    let mut text = clause.replace('{', "<").replace('}', ">") + ".";
    text[..1].make_ascii_uppercase();
    text
}
