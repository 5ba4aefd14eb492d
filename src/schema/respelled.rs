//! Moves the fields of a description to where a release reads them.

use super::Description;
use crate::{
    model::resource::Kind,
    release::{
        Releases,
        table::{Form, Spelling},
    },
};

pub fn apply(whole: &mut Description, kind: Kind, releases: Releases) {
    let contract = entry(entry(whole, "spec"), "contract");
    for Spelling { contract: own, other, form, .. } in releases.spellings_to_write(kind) {
        let Some(mut field) = take(contract, own) else { continue };
        reshape(&mut field, form);
        let mut keys: Vec<_> = other.split('.').collect();
        field.name = keys.pop().unwrap_or_default();
        let mut parent = &mut *contract;
        for key in keys {
            parent = entry(parent, key);
        }
        parent.fields.push(field);
    }
}

/// Removes the field at a dotted path, and each parent that then has no field left.
fn take(parent: &mut Description, path: &str) -> Option<Description> {
    let (key, rest) = path.split_once('.').unwrap_or((path, ""));
    let position = parent.fields.iter().position(|field| field.name == key)?;
    if rest.is_empty() {
        return Some(parent.fields.remove(position));
    }
    let taken = take(&mut parent.fields[position], rest);
    if parent.fields[position].fields.is_empty() {
        parent.fields.remove(position);
    }
    taken
}

/// The field with a key, which is added as a mapping if it is missing.
fn entry<'d>(parent: &'d mut Description, name: &'static str) -> &'d mut Description {
    let position = parent.fields.iter().position(|field| field.name == name).unwrap_or_else(|| {
        parent.fields.push(Description { name, type_name: "object".to_owned(), ..Description::default() });
        parent.fields.len() - 1
    });
    &mut parent.fields[position]
}

fn reshape(field: &mut Description, form: &Form) {
    let text = |name| Description { name, type_name: "string".to_owned(), ..Description::default() };
    match *form {
        Form::Same => {}
        Form::NameAndKey(key) => {
            let values = vec![(key, "The key that the contract implies.")];
            field.fields.push(Description { required: true, values, ..text("key") });
        }
        Form::TypedRef => {
            let reference = entry(field, "ref");
            "object".clone_into(&mut reference.type_name);
            reference.facts.clear();
            reference.fields = ["branch", "tag", "commit"].map(text).into();
        }
    }
}
