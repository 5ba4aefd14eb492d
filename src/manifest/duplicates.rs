//! Finds keys that a mapping has twice, and keeps the last value, as kubectl does.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use crate::{
    diagnostic::{Listing, Mark, Rule, Trail, Violation, text::quoted},
    model::reflect::{MessageTable, Shape},
    syntax::{Data, KeyValue, Node},
};

/// Up to this many keys are compared pair by pair, which beats hashing them.
const FEW: usize = 16;

pub fn remove(tree: &mut Node<'_>, table: Option<&MessageTable>, problems: &mut Listing) {
    if has_any(tree) {
        remove_below(tree, table, Shape::Single, &Trail::Root, problems);
    }
}

pub fn first_at_top(tree: &Node<'_>) -> Option<Violation> {
    let entries = tree.entries();
    repeats(entries).first().map(|&(first, again)| {
        problem(&entries[first], &entries[again], &Trail::Root.written(&entries[again].key))
    })
}

pub fn has_any(node: &Node<'_>) -> bool {
    match &node.data {
        Data::List(items) => items.iter().any(has_any),
        Data::Map(entries) => {
            let is_repeat = |(index, entry): (usize, &KeyValue<'_>)| {
                entries[..index].iter().any(|other| other.key == entry.key)
            };
            let here = if entries.len() <= FEW {
                entries.iter().enumerate().any(is_repeat)
            } else {
                !repeats(entries).is_empty()
            };
            here || entries.iter().any(|entry| has_any(&entry.value))
        }
        _ => false,
    }
}

/// The index of each repeated key, after that of the entry which it overwrites.
fn repeats(entries: &[KeyValue<'_>]) -> Vec<(usize, usize)> {
    let mut places = HashMap::new();
    entries
        .iter()
        .enumerate()
        .filter_map(|(index, entry)| Some((places.insert(&*entry.key, index)?, index)))
        .collect()
}

fn remove_below(
    node: &mut Node<'_>,
    table: Option<&MessageTable>,
    shape: Shape,
    trail: &Trail<'_>,
    problems: &mut Listing,
) {
    if let Data::List(items) = &mut node.data {
        for (index, item) in Arc::make_mut(items).iter_mut().enumerate() {
            remove_below(item, table, Shape::Single, &trail.index(index), problems);
        }
    }
    node.edit_entries(|entries| {
        let step = |key| if shape == Shape::Map { trail.key(key) } else { trail.written(key) };
        let repeats = repeats(entries);
        for &(first, again) in &repeats {
            problems.add(Rule::DuplicateKey, || {
                problem(&entries[first], &entries[again], &step(&entries[again].key))
            });
        }
        let overwritten: HashSet<usize> = repeats.into_iter().map(|(first, _)| first).collect();
        let mut indexes = 0..;
        entries.retain(|_| indexes.next().is_some_and(|index| !overwritten.contains(&index)));

        for KeyValue { key, value, .. } in entries {
            if shape == Shape::Map {
                remove_below(value, table, Shape::Single, &trail.key(key), problems);
            } else {
                let field = table.and_then(|table| table.field(key));
                let shape = field.map_or(Shape::Single, |field| field.shape);
                remove_below(
                    value,
                    field.and_then(|field| field.message()),
                    shape,
                    &trail.written(key),
                    problems,
                );
            }
        }
    });
}

fn problem(first: &KeyValue<'_>, again: &KeyValue<'_>, trail: &Trail<'_>) -> Violation {
    let help = match trail {
        Trail::Written(Trail::Root, _) => "remove one, or put a `---` line between two resources",
        _ => "remove one: only the last counts",
    };
    let violation = Violation::new(
        Rule::DuplicateKey,
        trail.to_path(),
        format!("the key {} is written twice", quoted(&again.key)),
    );
    Violation {
        mark: Mark::Text { span: again.key_span, earlier: Some(first.key_span) },
        ..violation.with_help(help)
    }
}
