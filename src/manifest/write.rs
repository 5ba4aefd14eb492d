//! Turns a message into the tree, guided by its table.

use crate::{
    diagnostic::{FieldPath, Trail},
    model::{
        reflect::{Field, Reflect, Type, Value},
        resource::{AsResource, Parts},
    },
    syntax::{Data, KeyValue, Node, Number, Parsed, json},
};

/// A value that a manifest cannot spell, such as an enum number that this release does not know.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct WriteError(pub(crate) String);

/// Writes a resource as a YAML manifest, without a leading `---`. No default is added.
///
/// ```
/// use blanketops_contract::{manifest, networks::v1::Route};
///
/// let route = Route::new("shop", Default::default());
/// assert!(manifest::to_yaml(&route)?.starts_with("apiVersion: networks.blanketops.dev/v1\nkind: Route\n"));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// Fails for a value that a manifest cannot spell, such as an enum number that this release does not know.
pub fn to_yaml(resource: &impl AsResource) -> Result<String, WriteError> {
    tree(resource)?.to_yaml().map_err(WriteError)
}

/// Writes a resource as an indented JSON manifest.
///
/// ```
/// use blanketops_contract::{manifest, networks::v1::Route};
///
/// let route = Route::new("shop", Default::default());
/// assert!(manifest::to_json(&route)?.contains(r#""kind": "Route""#));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// Fails for a value that a manifest cannot spell, such as an enum number that this release does not know.
pub fn to_json(resource: &impl AsResource) -> Result<String, WriteError> {
    Ok(tree(resource)?.to_json_pretty())
}

/// Returns a resource as the JSON data that the API server takes.
///
/// ```
/// use blanketops_contract::{manifest, networks::v1::Route};
///
/// let route = Route::new("shop", Default::default());
/// assert_eq!(manifest::to_value(&route)?["apiVersion"], "networks.blanketops.dev/v1");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// Fails for a value that a manifest cannot spell, such as an enum number that this release does not know.
pub fn to_value(resource: &impl AsResource) -> Result<serde_json::Value, WriteError> {
    tree(resource)?.to_value().map_err(|error| WriteError(error.to_string()))
}

pub(super) fn tree(resource: &impl AsResource) -> Result<Node<'_>, WriteError> {
    let parts = resource.parts();
    if let Some(problem) = parts.problems.first() {
        return Err(WriteError(format!(
            "the typed value lacks {}: write the object's own JSON instead",
            problem.path
        )));
    }
    encode(parts.message, Some((parts.of_type.api_version, parts.of_type.kind.name())))
}

/// The manifest that a cluster has or would get for a resource, valid or not.
pub fn as_sent(parts: Parts<'_>) -> Parsed<Node<'_>> {
    let api_version = parts.of_type.api_version;
    let kind = parts.of_type.kind.name();
    let mut tree = match parts.stored {
        Some(data) => Node::from_value(data)?,
        None => spelled_anyhow(Value::Message(parts.message), None),
    };
    for (key, name) in [("apiVersion", api_version), ("kind", kind)] {
        tree.put(&FieldPath::dotted(key).0, Node::text(name));
    }
    Ok(tree)
}

/// A value that a manifest cannot spell becomes a text that its field does not take.
pub(super) fn spelled_anyhow<'a>(value: Value<'a>, field: Option<&Field>) -> Node<'a> {
    match (value, field) {
        (_, Some(field)) if let Ok(node) = encode_value(value, field, &Trail::Root) => node,
        (Value::Message(message), _) => {
            let fields = message
                .table()
                .fields
                .iter()
                .filter(|field| message.get(field).is_set() || field.always_written);
            Node::map(
                fields
                    .map(|field| KeyValue::new(field.key, spelled_anyhow(message.get(field), Some(field))))
                    .collect::<Vec<_>>(),
            )
        }
        (Value::List(_), _) => {
            Data::List(value.items().map(|item| spelled_anyhow(item, field)).collect()).into()
        }
        (Value::Enum(number), _) => Node::text(number.to_string()),
        _ => Node::text("not a value"),
    }
}

/// Encodes a message, after an `apiVersion` and `kind` if it is a whole manifest.
pub fn encode<'a>(
    message: &'a dyn Reflect,
    type_name: Option<(&'a str, &'a str)>,
) -> Result<Node<'a>, WriteError> {
    let head =
        type_name.into_iter().flat_map(|(api_version, kind)| [("apiVersion", api_version), ("kind", kind)]);
    mapping(message, head.map(|(key, text)| KeyValue::new(key, Node::text(text))).collect(), &Trail::Root)
}

fn mapping<'a>(
    message: &'a dyn Reflect,
    mut entries: Vec<KeyValue<'a>>,
    trail: &Trail<'_>,
) -> Result<Node<'a>, WriteError> {
    for field in message.table().fields {
        let value = message.get(field);
        if value.is_set() || field.always_written {
            entries.push(KeyValue::new(field.key, encode_value(value, field, &trail.field(field.key))?));
        }
    }
    Ok(Node::map(entries))
}

pub fn encode_value<'a>(value: Value<'a>, field: &Field, trail: &Trail<'_>) -> Result<Node<'a>, WriteError> {
    let refuse = |why: &str| WriteError(format!("{}: {why}", trail.to_path()));
    Ok(match (value, field.element) {
        (Value::Text(text), Type::Json(_)) => json::parse(text).map_err(|fault| refuse(&fault.message))?,
        (Value::Unset, _) => Node::text(""),
        (Value::Text(text), _) => Node::text(text),
        (Value::Bool(flag), _) => Data::boolean(flag).into(),
        (Value::Integer(integer), _) => Data::Number(Number(integer.to_string().into())).into(),
        (Value::Enum(number), Type::Enum(table)) if let Some(spelling) = table.spelling(number) => {
            Node::text(spelling)
        }
        (Value::Enum(number), _) => {
            return Err(refuse(&format!("this release has no spelling for the value {number}")));
        }
        (Value::Timestamp(time), _) if time.is_valid() => Node::text(time.to_string()),
        (Value::Duration(duration), _) if duration.is_valid() => Node::text(duration.to_string()),
        (Value::Timestamp(_) | Value::Duration(_), _) => return Err(refuse("the time is out of range")),
        (Value::Message(message), _) => mapping(message, Vec::new(), trail)?,
        (Value::List(_), _) => {
            let items =
                value.items().enumerate().map(|(index, item)| encode_value(item, field, &trail.index(index)));
            Data::List(items.collect::<Result<_, _>>()?).into()
        }
        (Value::Map(map), _) => {
            let mut entries = Vec::new();
            map.each(&mut |key, item| {
                entries.push(encode_value(item, field, &trail.key(key)).map(|item| KeyValue::new(key, item)))
            });
            Data::Map(entries.into_iter().collect::<Result<_, _>>()?).into()
        }
    })
}
