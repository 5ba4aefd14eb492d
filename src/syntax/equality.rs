//! Whether two trees hold the same data, and where they differ.

use std::{collections::HashMap, sync::Arc};

use super::{Data, Node, Number};
use crate::diagnostic::Difference;

impl Node<'_> {
    /// Compares as JSON: key order and the spelling of numbers do not count.
    pub fn same_data(&self, other: &Node<'_>) -> bool {
        match (&self.data, &other.data) {
            (Data::Null, Data::Null) => true,
            (Data::List(a), Data::List(b)) if Arc::ptr_eq(a, b) => true,
            (Data::Map(a), Data::Map(b)) if Arc::ptr_eq(a, b) => true,
            (Data::Bool(a, _), Data::Bool(b, _)) => a == b,
            (Data::Number(a), Data::Number(b)) => same_number(a, b),
            (Data::Text(a), Data::Text(b)) => a == b,
            (Data::List(a), Data::List(b)) => {
                a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| a.same_data(b))
            }
            (Data::Map(_), Data::Map(_)) => {
                let ours = self.by_key();
                let theirs = other.by_key();
                ours.len() == theirs.len()
                    && ours.iter().all(|(key, a)| theirs.get(key).is_some_and(|b| a.same_data(b)))
            }
            _ => false,
        }
    }

    /// Adds the smallest changes that lead from this tree to a new one.
    pub fn differences(&self, new: &Node<'_>, found: &mut Vec<Difference>) {
        let has_same_keys =
            || self.entries().iter().map(|entry| &entry.key).eq(new.entries().iter().map(|entry| &entry.key));
        match (&self.data, &new.data) {
            (Data::List(a), Data::List(b)) if Arc::ptr_eq(a, b) => {}
            (Data::Map(a), Data::Map(b)) if Arc::ptr_eq(a, b) => {}
            (Data::List(a), Data::List(b)) if a.len() == b.len() => {
                a.iter().zip(b.iter()).for_each(|(a, b)| a.differences(b, found));
            }
            (Data::Map(a), Data::Map(b)) if has_same_keys() => {
                a.iter().zip(b.iter()).for_each(|(a, b)| a.value.differences(&b.value, found));
            }
            (Data::Map(a), Data::Map(b))
                if let (ours, theirs) = (self.by_key(), new.by_key())
                    && theirs.len() == b.len() =>
            {
                for entry in a.iter() {
                    match theirs.get(&*entry.key) {
                        Some(kept) => entry.value.differences(kept, found),
                        None => {
                            found.push(Difference { at: entry.value.span, gained_key: None, value: None })
                        }
                    }
                }
                found.extend(b.iter().filter(|entry| !ours.contains_key(&*entry.key)).map(|entry| {
                    Difference {
                        at: self.span,
                        gained_key: Some(entry.key.as_ref().into()),
                        value: Some(entry.value.to_json().into()),
                    }
                }));
            }
            _ if !self.is_map() && self.same_data(new) => {}
            _ => {
                found.push(Difference { at: self.span, gained_key: None, value: Some(new.to_json().into()) })
            }
        }
    }

    fn by_key(&self) -> HashMap<&str, &Self> {
        self.entries().iter().map(|entry| (&*entry.key, &entry.value)).collect()
    }
}

/// Integers are compared digit by digit, as a float would round the large ones together.
fn same_number(a: &Number<'_>, b: &Number<'_>) -> bool {
    let a = a.json();
    let b = b.json();
    let float = |text: &str| text.parse::<f64>().ok().filter(|float| float.is_finite());
    let has_fraction = [&a, &b].iter().any(|text| text.contains(['.', 'e', 'E']));
    a == b || (has_fraction && float(&a).is_some() && float(&a) == float(&b))
}
