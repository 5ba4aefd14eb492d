//! One corpus through the command, Go and JavaScript.

use std::{
    collections::{BTreeMap, BTreeSet},
    process::Command,
};

use blanketops_contract::{Rule, Scope, Version, manifest};
use serde_json::{Value, json};
use testkit::{Ran, Scratch, Seeded};

use crate::{
    corpus,
    programs::{built, node_project},
};

const MUTATIONS: usize = 10_000;

/// Each violation as its severity, rule and path.
type Found = Vec<String>;

/// Resources with every field of the metadata and the status too.
fn full_resources() -> Vec<Value> {
    testkit::resource_types().iter().map(|name| manifest::to_value(&testkit::full(name)).unwrap()).collect()
}

/// Values at the edges of the formats and bounds that `corpus::near` does not reach.
fn more_edges() -> Vec<Value> {
    let texts = "0000-01-01T00:00:00Z|0001-01-01T00:00:00+01:00|9999-12-31T23:59:59-01:00|2024-02-29T23:59:59.1234567891Z\
        |2562047h|2562048h|1.h|1e3s|9fceb0|9fceb02|a.b/c|A.b/c|a/b/c|a/|required, syntax|unknown-field,nonsense|orphan|v1|Event";
    let numbers = [json!(65535), json!(1e3), json!(1e30), json!(i64::MAX), json!(u64::MAX), json!(i32::MIN)];
    let long = [62, 128, 129, 255].map(|length| Value::from("a".repeat(length)));
    texts.split('|').map(Value::from).chain(numbers).chain(long).collect()
}

fn mutate(data: &mut Value, values: &[Value], dice: &mut Seeded) {
    let mut pointers = Vec::new();
    corpus::pointers(data, String::new(), &mut pointers);
    pointers.retain(|pointer| {
        !matches!(&**pointer, "" | "/apiVersion" | "/kind") && data.pointer(pointer).is_some()
    });
    if pointers.is_empty() {
        return;
    }
    let pointer = dice.pick(&pointers);
    let old = data.pointer(pointer).unwrap().clone();
    let new = match (dice.below(6), &old) {
        (0, _) => return corpus::remove(data, pointer),
        (1 | 2, Value::Object(entries)) if !entries.is_empty() => {
            let mut entries = entries.clone();
            let key = entries.keys().nth(dice.below(entries.len())).unwrap().clone();
            let shortened: String = key.chars().skip(1).collect();
            let slips = [
                key.to_uppercase(),
                format!("{key}s"),
                shortened,
                "blanketops.dev/ignore".to_owned(),
                "a b\n".to_owned(),
            ];
            let value = entries.remove(&key).unwrap();
            entries.insert(dice.pick(&slips).clone(), value);
            entries.into()
        }
        (1 | 2, Value::String(_) | Value::Number(_) | Value::Bool(_)) => {
            dice.pick(&corpus::near(&old)).clone()
        }
        (3, _) => data.pointer(dice.pick(&pointers).as_str()).unwrap().clone(),
        _ => dice.pick(values).clone(),
    };
    *data.pointer_mut(pointer).unwrap() = new;
}

fn whole_corpus() -> Vec<Value> {
    let mut all: Vec<Value> =
        corpus::cases(Version::V1alpha1, true).into_iter().map(|case| case.data).collect();
    let mut seeds = full_resources();
    seeds.extend(Version::ALL.iter().flat_map(|&version| corpus::seeds(version)));
    let states = testkit::read("tests/fixtures/forbidden-states.yaml");
    let states = manifest::Source::new(&states);
    for document in states.documents().filter(|document| document.resource().is_some()) {
        let mut data = document.to_value().unwrap();
        corpus::remove(&mut data, "/expect");
        all.push(data);
    }
    all.extend(seeds.iter().cloned());

    let plain = all[0].clone();
    let owner = json!({"apiVersion": "v1", "kind": "Pod", "name": "a", "uid": "1", "controller": true});
    let metadata = [
        json!({"name": "a", "annotations": {"a": "a".repeat(262_143)}}),
        json!({"name": "a", "annotations": {"a": "a".repeat(262_144)}}),
        json!({"annotations": {"blanketops.dev/ignore": "required, syntax,, nonsense"}}),
        json!({"name": "a", "ownerReferences": [owner, owner]}),
    ];
    let names = [
        json!("environments.blanketops.dev/v2"),
        json!("networks.blanketops.dev/v1"),
        json!("Biuld"),
        json!(1),
        json!(""),
    ];
    let changes = metadata.into_iter().map(|value| ("metadata", value));
    for (key, value) in
        changes.chain(names.iter().flat_map(|name| [("apiVersion", name.clone()), ("kind", name.clone())]))
    {
        let mut changed = plain.clone();
        changed[key] = value;
        all.push(changed);
    }

    let values = [corpus::of_each_type(), more_edges()].concat();
    let dice = &mut Seeded(25);
    for _ in 0..MUTATIONS {
        let mut data = dice.pick(&seeds).clone();
        (0..=dice.below(3)).for_each(|_| mutate(&mut data, &values, dice));
        all.push(data);
    }
    all
}

fn shown<'v>(violations: impl Iterator<Item = &'v Value>) -> Found {
    let text = |violation: &'v Value, key| violation[key].as_str().unwrap_or_default();
    let mut found: Found =
        violations.map(|found| ["severity", "rule", "path"].map(|key| text(found, key)).join(" ")).collect();
    found.sort();
    found
}

/// Each resource is a file of its own, so that no limit on a report cuts another's findings.
fn by_the_command(lines: &[String]) -> Vec<Found> {
    let between: Vec<_> =
        Rule::ALL.iter().filter(|rule| rule.scope() == Scope::Set).map(|rule| rule.name()).collect();
    let folder = Scratch::empty();
    for (index, line) in lines.iter().enumerate() {
        folder.write(&format!("{index}.json"), line);
    }
    let arguments = format!("check --platform none --no-render --format json --ignore {}", between.join(","));
    let report = Ran::of(&mut folder.command(built("blanketops"), &arguments), "").ending(1).json();
    let mut by_file: BTreeMap<&str, Vec<&Value>> = BTreeMap::new();
    for diagnostic in report["diagnostics"].as_array().unwrap() {
        by_file.entry(diagnostic["file"].as_str().unwrap()).or_default().push(diagnostic);
    }
    (0..lines.len())
        .map(|index| shown(by_file.remove(&*format!("{index}.json")).into_iter().flatten()))
        .collect()
}

fn by_program(mut program: Command, lines: &[String]) -> Vec<Found> {
    let answers = Ran::of(&mut program, lines.join("\n")).ending(0).out;
    answers
        .lines()
        .map(|line| shown(line.parse::<Value>().unwrap().as_array().into_iter().flatten()))
        .collect()
}

#[track_caller]
fn assert_same(name: &str, theirs: &[Found], expected: &[Found], lines: &[String]) {
    assert_eq!(theirs.len(), lines.len());
    let mut differing: Vec<_> = (0..lines.len()).filter(|&index| theirs[index] != expected[index]).collect();
    differing.sort_by_key(|&index| lines[index].len());
    let show = |&index: &usize| {
        format!("{:.700}\n  command: {:?}\n  {name}: {:?}\n", lines[index], expected[index], theirs[index])
    };
    let shortest: String = differing.iter().take(8).map(show).collect();
    assert!(differing.is_empty(), "{} of {} differ in {name}:\n{shortest}", differing.len(), lines.len());
}

#[test]
fn the_command_go_and_javascript_find_the_same() {
    let mut lines: Vec<String> = whole_corpus().iter().map(Value::to_string).collect();
    // To the command, a `${VARIABLE}` in a file stands for a value that is not known yet.
    lines.retain(|line| !line.contains("${"));
    // No parsed value has these, so they are for Go alone.
    let parsed = lines.len();
    lines.push(lines[0].replacen(r#""name":"#, r#""name":1,"labels":{"a":"b","a":"c"},"name":"#, 1));
    lines.push(format!("\u{feff}{}", lines[0]));
    let expected = by_the_command(&lines);

    let rules: BTreeSet<&str> =
        expected.iter().flatten().filter_map(|found| found.split(' ').nth(1)).collect();
    let is_missed = |rule: &&Rule| rule.scope() == Scope::Resource && !rules.contains(rule.name());
    assert_eq!(Rule::ALL.iter().filter(is_missed).collect::<Vec<_>>(), [] as [&Rule; 0]);
    eprintln!(
        "{} resources, {} of them clean",
        lines.len(),
        expected.iter().filter(|found| found.is_empty()).count()
    );

    let folder = Scratch::empty();
    assert_same(
        "Go",
        &by_program(Command::new(testkit::go_program("judge", &folder)), &lines),
        &expected,
        &lines,
    );
    let project = node_project();
    let lines = &lines[..parsed];
    assert_same("JavaScript", &by_program(project.command("node judge.mjs"), lines), &expected, lines);
}
