//! What an expression evaluates to, and what that may cost.

use std::{cmp::Ordering, rc::Rc};

use serde_json::{Map, Value as Json};

use super::kubernetes::{Network, Url};

/// An API server's limit for one expression, in units that are about the same as its.
const BUDGET: usize = 1_000_000;
/// How many bytes of a text cost one unit.
const BYTES_PER_UNIT: usize = 10;

#[derive(Clone)]
pub enum Value<'d> {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Double(f64),
    Text(Rc<str>),
    List(Rc<[Value<'d>]>),
    /// One that an expression has made. Its keys may be numbers too.
    Map(Rc<[(Value<'d>, Value<'d>)]>),
    /// A mapping of a resource. Only what is read of it is converted, so a large Environment costs nothing.
    Data(&'d Map<String, Json>),
    Optional(Option<Rc<Value<'d>>>),
    /// In nanoseconds.
    Duration(i64),
    /// In nanoseconds since 1970.
    Timestamp(i128),
    Type(&'static str),
    Semver(Rc<semver::Version>),
    /// In billionths.
    Quantity(i128),
    Url(Rc<Url>),
    Cidr(Network),
}

/// Why there is no value. It quotes nothing of a resource, which may be a secret.
pub type Outcome<T> = Result<T, String>;

#[derive(Default)]
pub struct Budget {
    spent: usize,
}

impl Budget {
    pub fn spend(&mut self, units: usize) -> Outcome<()> {
        self.spent = self.spent.saturating_add(units);
        if self.is_spent() { Err("it takes more steps than an API server allows".to_owned()) } else { Ok(()) }
    }

    pub fn spend_on_text(&mut self, bytes: usize) -> Outcome<()> {
        self.spend(bytes / BYTES_PER_UNIT)
    }

    pub fn is_spent(&self) -> bool {
        self.spent > BUDGET
    }
}

impl<'d> Value<'d> {
    /// Kubernetes makes every whole number an `int`.
    pub fn of(data: &'d Json, budget: &mut Budget) -> Outcome<Self> {
        Ok(match data {
            Json::Null => Self::Null,
            Json::Bool(flag) => Self::Bool(*flag),
            Json::Number(number) => {
                number.as_i64().map_or_else(|| Self::Double(number.as_f64().unwrap_or(f64::NAN)), Self::Int)
            }
            Json::String(text) => Self::text(text, budget)?,
            Json::Array(items) => {
                budget.spend(items.len() / BYTES_PER_UNIT)?;
                Self::List(items.iter().map(|item| Self::of(item, budget)).collect::<Outcome<_>>()?)
            }
            Json::Object(entries) => Self::Data(entries),
        })
    }

    pub fn text(text: &str, budget: &mut Budget) -> Outcome<Self> {
        budget.spend_on_text(text.len())?;
        Ok(Self::Text(text.into()))
    }

    pub fn optional(value: Option<Self>) -> Self {
        Self::Optional(value.map(Rc::new))
    }

    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Null => "null_type",
            Self::Bool(_) => "bool",
            Self::Int(_) => "int",
            Self::Uint(_) => "uint",
            Self::Double(_) => "double",
            Self::Text(_) => "string",
            Self::List(_) => "list",
            Self::Map(_) | Self::Data(_) => "map",
            Self::Optional(_) => "optional",
            Self::Duration(_) => "duration",
            Self::Timestamp(_) => "timestamp",
            Self::Type(_) => "type",
            Self::Semver(_) => "semver",
            Self::Quantity(_) => "quantity",
            Self::Url(_) => "url",
            Self::Cidr(_) => "cidr",
        }
    }

    /// The name that the server prints for a type.
    pub fn full_type_name(name: &str) -> &str {
        match name {
            "duration" => "google.protobuf.Duration",
            "timestamp" => "google.protobuf.Timestamp",
            "optional" => "optional_type",
            "semver" => "kubernetes.Semver",
            "quantity" => "kubernetes.Quantity",
            "url" => "kubernetes.URL",
            "cidr" => "net.CIDR",
            _ => name,
        }
    }

    /// Whether it is what a variable of its type starts as, in Go.
    pub fn is_zero(&self) -> bool {
        const YEAR_ONE: i128 = -62_135_596_800_000_000_000;
        match self {
            Self::Null
            | Self::Bool(false)
            | Self::Int(0)
            | Self::Uint(0)
            | Self::Duration(0)
            | Self::Timestamp(YEAR_ONE) => true,
            Self::Double(number) => *number == 0.0,
            Self::Text(text) => text.is_empty(),
            Self::List(entries) => entries.is_empty(),
            _ => self.map_size() == Some(0),
        }
    }

    /// How many entries it has, if it is a map.
    pub fn map_size(&self) -> Option<usize> {
        match self {
            Self::Map(entries) => Some(entries.len()),
            Self::Data(entries) => Some(entries.len()),
            _ => None,
        }
    }

    pub fn keys(&self, budget: &mut Budget) -> Outcome<Vec<Self>> {
        budget.spend(self.map_size().unwrap_or(0) / BYTES_PER_UNIT)?;
        match self {
            Self::Map(entries) => Ok(entries.iter().map(|(key, _)| key.clone()).collect()),
            Self::Data(entries) => entries.keys().map(|key| Self::text(key, budget)).collect(),
            other => Err(format!("a value of type {} is neither a list nor a map", other.type_name())),
        }
    }

    pub fn under(&self, key: &Self, budget: &mut Budget) -> Outcome<Option<Self>> {
        match (self, key) {
            (Self::Map(entries), _) => {
                let position = key.position_among(entries.iter().map(|(key, _)| key), budget)?;
                Ok(position.map(|position| entries[position].1.clone()))
            }
            (Self::Data(entries), Self::Text(key)) => {
                entries.get(&**key).map(|value| Self::of(value, budget)).transpose()
            }
            _ => Ok(None),
        }
    }

    /// Values of different types are never equal, but for numbers.
    pub fn equals(&self, other: &Self, budget: &mut Budget) -> Outcome<bool> {
        budget.spend(1)?;
        match (self, other) {
            (Self::Null, Self::Null) | (Self::Optional(None), Self::Optional(None)) => Ok(true),
            (Self::Optional(Some(a)), Self::Optional(Some(b))) => a.equals(b, budget),
            (Self::Text(a), Self::Text(b)) => budget.spend_on_text(a.len().min(b.len())).map(|()| a == b),
            (Self::Type(a), Self::Type(b)) => Ok(a == b),
            (Self::Semver(a), Self::Semver(b)) => Ok(a.cmp_precedence(b).is_eq()),
            (Self::Quantity(a), Self::Quantity(b)) => Ok(a == b),
            (Self::Url(a), Self::Url(b)) => Ok(a == b),
            (Self::Cidr(a), Self::Cidr(b)) => Ok(a == b),
            (Self::List(a), Self::List(b)) if a.len() == b.len() => {
                for (a, b) in a.iter().zip(b.iter()) {
                    if !a.equals(b, budget)? {
                        return Ok(false);
                    }
                }
                Ok(true)
            }
            _ if self.map_size().is_some() && self.map_size() == other.map_size() => {
                for key in self.keys(budget)? {
                    match self.under(&key, budget)?.zip(other.under(&key, budget)?) {
                        Some((a, b)) if a.equals(&b, budget)? => {}
                        _ => return Ok(false),
                    }
                }
                Ok(true)
            }
            _ => Ok(self.order(other) == Some(Ordering::Equal)),
        }
    }

    pub fn order(&self, other: &Self) -> Option<Ordering> {
        match (self, other) {
            (Self::Bool(a), Self::Bool(b)) => Some(a.cmp(b)),
            (Self::Text(a), Self::Text(b)) => Some(a.cmp(b)),
            (Self::Duration(a), Self::Duration(b)) => Some(a.cmp(b)),
            (Self::Timestamp(a), Self::Timestamp(b)) => Some(a.cmp(b)),
            (Self::Double(a), Self::Double(b)) => a.partial_cmp(b),
            (Self::Double(a), whole) => a.partial_cmp(&(whole.whole()? as f64)),
            (whole, Self::Double(b)) => (whole.whole()? as f64).partial_cmp(b),
            (a, b) => Some(a.whole()?.cmp(&b.whole()?)),
        }
    }

    pub fn whole(&self) -> Option<i128> {
        match *self {
            Self::Int(number) => Some(number.into()),
            Self::Uint(number) => Some(number.into()),
            _ => None,
        }
    }

    /// The position of the first of some entries that equals it.
    pub fn position_among<'e>(
        &self,
        entries: impl Iterator<Item = &'e Self>,
        budget: &mut Budget,
    ) -> Outcome<Option<usize>>
    where
        'd: 'e,
    {
        for (position, entry) in entries.enumerate() {
            if self.equals(entry, budget)? {
                return Ok(Some(position));
            }
        }
        Ok(None)
    }
}
