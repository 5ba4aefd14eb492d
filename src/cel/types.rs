//! The types that an API server gives to expressions before it takes a policy.

use std::fmt;

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    /// Known only when it is evaluated, as all of `object` is.
    Dyn,
    /// That of the entries of `[]`, which becomes whatever it meets.
    Open,
    /// One without parts, such as `int`.
    Named(&'static str),
    List(Box<Type>),
    /// Its keys and its values.
    Map(Box<Type>, Box<Type>),
    Optional(Box<Type>),
    /// In a signature, any one type.
    Parameter,
}

pub const BOOL: Type = Type::Named("bool");
pub const INT: Type = Type::Named("int");
pub const STRING: Type = Type::Named("string");

impl Type {
    /// Reads a type of a signature, such as `list<T>`.
    pub fn of(text: &'static str) -> Self {
        let inner = |prefix| Some(Box::new(Self::of(text.strip_prefix(prefix)?.strip_suffix('>')?)));
        match text {
            "T" => Self::Parameter,
            "dyn" => Self::Dyn,
            _ if let Some(entry) = inner("list<") => Self::List(entry),
            _ if let Some(value) = inner("map<") => Self::Map(Self::Dyn.into(), value),
            _ if let Some(value) = inner("optional<") => Self::Optional(value),
            _ => Self::Named(text),
        }
    }

    /// The more general of two types, if one may stand for the other.
    pub fn joined(&self, other: &Self) -> Option<Self> {
        Some(match (self, other) {
            (Self::Open, only) | (only, Self::Open) => only.clone(),
            (Self::Dyn, _) | (_, Self::Dyn) => Self::Dyn,
            (Self::List(a), Self::List(b)) => Self::List(a.joined(b)?.into()),
            (Self::Map(key, a), Self::Map(other, b)) => {
                Self::Map(key.joined(other)?.into(), a.joined(b)?.into())
            }
            (Self::Optional(a), Self::Optional(b)) => Self::Optional(a.joined(b)?.into()),
            (a, b) if a == b => a.clone(),
            _ => return None,
        })
    }

    /// Whether an argument fits this type of a signature. `parameter` is what its `T` stands for so far.
    pub fn takes(&self, argument: &Self, parameter: &mut Self) -> bool {
        match (self, argument) {
            (Self::Parameter, _) => parameter.joined(argument).map(|joined| *parameter = joined).is_some(),
            (Self::Dyn, _) | (_, Self::Dyn | Self::Open) => true,
            (Self::List(wanted), Self::List(given))
            | (Self::Map(_, wanted), Self::Map(_, given))
            | (Self::Optional(wanted), Self::Optional(given)) => wanted.takes(given, parameter),
            _ => self == argument,
        }
    }

    pub fn with(&self, parameter: &Self) -> Self {
        match self {
            Self::Parameter => parameter.clone(),
            Self::List(inner) => Self::List(inner.with(parameter).into()),
            Self::Map(key, inner) => Self::Map(key.clone(), inner.with(parameter).into()),
            Self::Optional(inner) => Self::Optional(inner.with(parameter).into()),
            _ => self.clone(),
        }
    }

    pub fn has_dyn(&self) -> bool {
        match self {
            Self::List(inner) | Self::Map(_, inner) | Self::Optional(inner) => inner.has_dyn(),
            _ => *self == Self::Dyn,
        }
    }

    pub fn may_be_list(&self) -> bool {
        matches!(self, Self::List(_) | Self::Dyn | Self::Open)
    }

    pub fn is_open(&self) -> bool {
        match self {
            Self::List(inner) | Self::Map(_, inner) | Self::Optional(inner) => inner.is_open(),
            _ => *self == Self::Open,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Dyn | Self::Open | Self::Parameter => f.write_str("dyn"),
            Self::Named(name) => f.write_str(name),
            Self::List(entry) => write!(f, "list<{entry}>"),
            Self::Map(key, value) => write!(f, "map<{key}, {value}>"),
            Self::Optional(value) => write!(f, "optional<{value}>"),
        }
    }
}
