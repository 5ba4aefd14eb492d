//! The rules name fields, values and messages in strings, which the compiler cannot check.

use std::collections::BTreeSet;

use blanketops_contract::Kind;
use prost_reflect::{FieldDescriptor, MessageDescriptor};
use testkit::{descriptors, rule};

use crate::support::sources;

/// Where the rules are. The files left out write or read other tools' schemas, or have a test of their own.
const SCANNED: [&str; 4] = ["validation/", "delivery/", "strata/overview.rs", "check/judge.rs"];
const NOT_SCANNED: [&str; 4] =
    ["delivery/serialize.rs", "delivery/external_secret.rs", "delivery/effects.rs", "delivery/footprint.rs"];

/// The single words in those files that are not the protos': conditions, Secrets' keys, and values of free strings.
const OTHER_WORDS: &str = "
    Error Missing missing health resource problems Stored
    Opaque dockerconfigjson hookurl known_hosts of store secret ssh_privatekey ssh_publickey token
    Event foregroundDeletion orphan v1
    blanketops cel grpc localhost knative kubernetes kustomization strata true";

fn field_at(message: &MessageDescriptor, path: &str) -> Option<FieldDescriptor> {
    let (key, rest) = path.split_once('.').map_or((path, None), |(key, rest)| (key, Some(rest)));
    let is_strata = message.full_name().starts_with("strata.");
    let field =
        message.fields().find(|field| key == if is_strata { field.name() } else { field.json_name() })?;
    match rest {
        Some(rest) => field_at(field.kind().as_message()?, rest),
        None => Some(field),
    }
}

/// No rule is about the gRPC service's messages, which only a feature adds.
fn messages() -> impl Iterator<Item = MessageDescriptor> {
    let is_foreign = |name: &str| name.starts_with("google.") || name.starts_with("blanketops.contract.");
    descriptors().all_messages().filter(move |message| !is_foreign(message.full_name()))
}

fn spellings() -> BTreeSet<String> {
    let mut spellings = BTreeSet::new();
    for value in descriptors().all_enums().flat_map(|values| values.values().collect::<Vec<_>>()) {
        let options = value.options();
        spellings
            .extend(options.extensions().filter_map(|(_, spelling)| spelling.as_str().map(str::to_owned)));
    }
    spellings
}

/// The string literals of a line that are one word, or words joined by dots.
fn words(line: &str) -> impl Iterator<Item = &str> {
    let is_word = |text: &&str| {
        text.starts_with(char::is_alphabetic) && text.chars().all(|c| c.is_alphanumeric() || "._".contains(c))
    };
    line.split('"').skip(1).step_by(2).filter(is_word)
}

/// A kind's own message and all below it.
fn messages_of(kind: Kind) -> Vec<MessageDescriptor> {
    let mut found: Vec<_> = messages().filter(|message| message.name() == kind.name()).collect();
    let mut visited = 0;
    while let Some(message) = found.get(visited).cloned() {
        found.extend(message.fields().filter_map(|field| field.kind().as_message().cloned()));
        visited += 1;
    }
    found
}

/// Splits a file's words into those that name something and the others.
///
/// In an arm that matches some kinds, a path must be one of theirs. Elsewhere it must be one of the file's format.
fn resolve(path: &str, code: &str) -> (usize, BTreeSet<String>) {
    let spellings = spellings();
    let is_for_the_file =
        |message: &MessageDescriptor| message.full_name().starts_with("strata.") == path.contains("strata");
    let of_the_file: Vec<_> = messages().filter(is_for_the_file).collect();
    let mut arm: Option<(usize, Vec<MessageDescriptor>)> = None;
    let mut resolved = 0;
    let mut others = BTreeSet::new();
    for line in code.lines().filter(|line| !line.trim().is_empty()) {
        let indentation = line.len() - line.trim_start().len();
        arm.take_if(|(start, _)| indentation <= *start);
        if let Some((pattern, _)) = line.split_once("=>") {
            let kinds = pattern
                .split(|c: char| !c.is_alphanumeric() && c != ':')
                .filter_map(|word| word.strip_prefix("Kind::"));
            let theirs: Vec<_> = kinds.filter_map(|name| name.parse().ok()).flat_map(messages_of).collect();
            if !theirs.is_empty() {
                arm = Some((indentation, theirs));
            }
        }
        let candidates = arm.as_ref().map_or(&of_the_file, |(_, theirs)| theirs);
        for word in words(line) {
            let is_a_path = candidates.iter().any(|message| field_at(message, word).is_some());
            if is_a_path || spellings.contains(word) || messages().any(|message| message.name() == word) {
                resolved += 1;
            } else {
                others.insert(word.to_owned());
            }
        }
    }
    (resolved, others)
}

#[test]
fn every_word_in_a_rule_is_a_path_a_spelling_or_a_message() {
    let mut resolved = 0;
    let mut others = BTreeSet::new();
    for (path, code) in sources("src") {
        if SCANNED.iter().any(|start| path.starts_with(start))
            && !NOT_SCANNED.iter().any(|start| path.starts_with(start))
        {
            let (count, mut rest) = resolve(&path, &code);
            resolved += count;
            others.append(&mut rest);
        }
    }
    assert!(resolved > 200, "{resolved}");
    assert_eq!(others, OTHER_WORDS.split_whitespace().map(str::to_owned).collect());
}

#[test]
fn a_field_of_another_kind_or_format_does_not_resolve() {
    let code = "Kind::Route => {\n    at(\"host\");\n    at(\"containerPort\");\n}\nat(\"size\");\nat(\"deployed_by\");";
    assert_eq!(
        resolve("delivery/a.rs", code),
        (2, ["containerPort", "deployed_by"].map(str::to_owned).into())
    );
}

#[test]
fn every_option_names_something_that_exists() {
    let text = |field: &FieldDescriptor, name| rule(field, name)?.as_str().map(str::to_owned);
    let mut count = 0;
    for message in messages() {
        for field in message.fields() {
            if let Some(kind) = text(&field, "references") {
                assert!(kind.parse::<Kind>().is_ok(), "{}", field.full_name());
                // A set looks for references only at the top of a contract.
                assert!(message.name().ends_with("Contract"), "{}", field.full_name());
                count += 1;
            }
            if let Some(place) = text(&field, "replaced_by") {
                assert!(field_at(&message, &place).is_some(), "{}", field.full_name());
                count += 1;
            }
        }
    }
    assert!(count > 40, "{count}");
}
