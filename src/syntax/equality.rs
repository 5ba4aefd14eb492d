//! Whether two trees hold the same data.

use std::collections::HashMap;

use super::{Data, Node, Number};

impl Node<'_> {
    /// Compares as JSON: key order and the spelling of numbers do not count.
    pub fn same_data(&self, other: &Node<'_>) -> bool {
        match (&self.data, &other.data) {
            (Data::Null, Data::Null) => true,
            (Data::Bool(a, _), Data::Bool(b, _)) => a == b,
            (Data::Number(a), Data::Number(b)) => same_number(a, b),
            (Data::Text(a), Data::Text(b)) => a == b,
            (Data::List(a), Data::List(b)) => {
                a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| a.same_data(b))
            }
            (Data::Map(_), Data::Map(_)) => {
                let (ours, theirs) = (self.by_key(), other.by_key());
                ours.len() == theirs.len()
                    && ours.iter().all(|(key, a)| theirs.get(key).is_some_and(|b| a.same_data(b)))
            }
            _ => false,
        }
    }

    fn by_key(&self) -> HashMap<&str, &Self> {
        self.entries().iter().map(|entry| (&*entry.key, &entry.value)).collect()
    }
}

/// Integers are compared digit by digit, as a float would round the large ones together.
fn same_number(a: &Number<'_>, b: &Number<'_>) -> bool {
    let (a, b) = (a.json(), b.json());
    let float = |text: &str| text.parse::<f64>().ok().filter(|float| float.is_finite());
    let has_fraction = [&a, &b].iter().any(|text| text.contains(['.', 'e', 'E']));
    a == b || (has_fraction && float(&a).is_some() && float(&a) == float(&b))
}
