//! Writes the tree as YAML.

use serde::{Serialize, Serializer, ser::Error};

use super::{Data, Node};

impl Node<'_> {
    pub fn yaml_of(value: &serde_json::Value) -> Result<String, String> {
        Node::from_value(value).map_err(|fault| fault.message)?.to_yaml()
    }

    pub fn to_yaml(&self) -> Result<String, String> {
        serde_saphyr::to_string(self).map_err(|error| error.to_string())
    }
}

impl Serialize for Node<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.data {
            Data::Null => serializer.serialize_unit(),
            Data::Bool(flag, _) => serializer.serialize_bool(*flag),
            Data::Number(number) => {
                let json = number.json();
                match (json.parse::<i128>(), json.parse::<f64>()) {
                    (Ok(integer), _) => serializer.serialize_i128(integer),
                    (_, Ok(float)) if float.is_finite() && json.contains(['.', 'e', 'E']) => {
                        serializer.serialize_f64(float)
                    }
                    _ => Err(S::Error::custom(format!(
                        "the number {} is too large for YAML",
                        crate::diagnostic::text::quoted(&json)
                    ))),
                }
            }
            Data::Text(text) => serializer.serialize_str(text),
            Data::List(items) => serializer.collect_seq(items.iter()),
            Data::Map(entries) => {
                serializer.collect_map(entries.iter().map(|entry| (&entry.key, &entry.value)))
            }
        }
    }
}
