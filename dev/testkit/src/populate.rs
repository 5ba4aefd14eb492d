//! Fills messages from their descriptors, so that a new field is tested without a word here.

use std::sync::LazyLock;

use blanketops_contract::{AnyResource, FILE_DESCRIPTOR_SET, Kind as ResourceKind, Version};
use prost::Message;
use prost_reflect::{
    DescriptorPool, DynamicMessage, FieldDescriptor, Kind, MapKey, MessageDescriptor, Value,
};

use crate::Sample;

/// The choices that decide a value. Without rolls, every field is set.
#[derive(Clone, Debug, Default)]
pub struct Dice {
    /// Used in turn, and again from the start.
    pub rolls: Vec<u32>,
    /// The strings for fields without a format.
    pub texts: Vec<String>,
    turn: usize,
}

impl Dice {
    /// Makes dice that roll these numbers and use these strings.
    pub fn new(rolls: Vec<u32>, texts: Vec<String>) -> Self {
        Self { rolls, texts, turn: 0 }
    }

    fn roll(&mut self) -> Option<usize> {
        self.turn += 1;
        self.rolls.get(self.turn.checked_rem(self.rolls.len())?).map(|&roll| roll as usize)
    }

    /// The choice at `place`, unless there are rolls.
    fn pick<T: Clone>(&mut self, choices: &[T], place: usize) -> T {
        choices[self.roll().unwrap_or(place) % choices.len()].clone()
    }
}

/// The contract's descriptors.
pub fn descriptors() -> &'static DescriptorPool {
    static POOL: LazyLock<DescriptorPool> =
        LazyLock::new(|| DescriptorPool::decode(FILE_DESCRIPTOR_SET).expect("valid descriptors"));
    &POOL
}

/// The protobuf name of each kind in each version.
pub fn resource_types() -> Vec<String> {
    let name = |kind: ResourceKind, version| {
        format!("blanketops.{}.{version}.{kind}", kind.group().split('.').next().unwrap_or_default())
    };
    ResourceKind::ALL
        .iter()
        .flat_map(|&kind| Version::ALL.iter().map(move |version| name(kind, version)))
        .collect()
}

/// A resource with every field set. Each field is valid, though some exclude each other.
pub fn full(type_name: &str) -> AnyResource {
    AnyResource::from_protobuf(type_name, &populate(type_name, &mut Dice::default()))
        .expect("a resource's type")
}

/// A full value of each kind in each version, and of both strata shapes.
pub fn full_samples() -> Vec<Sample> {
    let strata = ["DocumentedManifest", "WrittenManifest"].map(|name| format!("strata.manifest.v1.{name}"));
    let sample = |name: String| {
        Sample::read(&name, "binpb", &populate(&name, &mut Dice::default())).expect("a known type")
    };
    resource_types().into_iter().chain(strata).map(sample).collect()
}

/// The protobuf bytes of a message whose every field keeps its own rules.
pub fn populate(type_name: &str, dice: &mut Dice) -> Vec<u8> {
    message(&descriptors().get_message_by_name(type_name).expect("a known type"), dice).encode_to_vec()
}

fn message(descriptor: &MessageDescriptor, dice: &mut Dice) -> DynamicMessage {
    let mut message = DynamicMessage::new(descriptor.clone());
    for field in descriptor.fields() {
        if rule(&field, "required").is_none()
            && field.name() != "name"
            && dice.roll().is_some_and(|roll| roll % 3 == 0)
        {
            continue;
        }
        let places = 0..dice.pick(&[2, 1], 0);
        let value = match field.kind() {
            Kind::Message(entry) if field.is_map() => {
                let key = |place: usize| MapKey::String(["example.com/tier", "app"][place % 2].to_owned());
                Value::Map(
                    places
                        .map(|place| {
                            (key(place), value(&field, &entry.map_entry_value_field().kind(), place, dice))
                        })
                        .collect(),
                )
            }
            kind if field.is_list() => {
                Value::List(places.map(|place| value(&field, &kind, place, dice)).collect())
            }
            kind => value(&field, &kind, 0, dice),
        };
        message.set_field(&field, value);
    }
    message
}

fn value(field: &FieldDescriptor, kind: &Kind, place: usize, dice: &mut Dice) -> Value {
    let bound = |name| rule(field, name).and_then(|bound| bound.as_i64());
    let time = |descriptor: &MessageDescriptor, (seconds, nanos)| {
        let mut time = DynamicMessage::new(descriptor.clone());
        time.set_field_by_name("seconds", Value::I64(seconds));
        time.set_field_by_name("nanos", Value::I32(nanos));
        Value::Message(time)
    };
    match kind {
        Kind::String => Value::String(text(field, place, dice)),
        Kind::Bool => Value::Bool(dice.pick(&[false, true], place)),
        Kind::Int32 => Value::I32(
            dice.pick(&[bound("min").unwrap_or(0), bound("max").unwrap_or(i32::MAX.into())], place) as i32,
        ),
        Kind::Int64 => Value::I64(dice.pick(&[9_007_199_254_740_993, 0, i64::MAX], place)),
        Kind::Enum(values) => Value::EnumNumber(
            dice.pick(&values.values().skip(1).map(|value| value.number()).collect::<Vec<_>>(), place),
        ),
        Kind::Message(inner) if inner.name() == "Timestamp" => time(
            inner,
            dice.pick(
                &[(1_772_359_200, 250_000_000), (0, 0), (-62_135_596_800, 1), (253_402_300_799, 999_999_999)],
                place,
            ),
        ),
        Kind::Message(inner) if inner.name() == "Duration" => {
            time(inner, dice.pick(&[(5400, 500_000_000), (0, 1), (9_000_000_000, 0)], place))
        }
        Kind::Message(inner) => {
            let mut entry = message(inner, dice);
            if rule(field, "unique").is_some() {
                entry.set_field_by_name("name", Value::String(format!("unit-{place}")));
            }
            Value::Message(entry)
        }
        other => panic!("{}: no sample for {other:?}", field.full_name()),
    }
}

fn text(field: &FieldDescriptor, place: usize, dice: &mut Dice) -> String {
    let formats = descriptors().get_enum_by_name("blanketops.common.v1.Format").expect("the options");
    let format = rule(field, "format").and_then(|format| formats.get_value(format.as_enum_number()?));
    let digest = format!("sha256:{}", "5d41".repeat(16));
    let choices: &[&str] = match format.as_ref().map(|format| format.name().trim_start_matches("FORMAT_")) {
        _ if rule(field, "json").is_some() => {
            &[r#"{"z":[1,2.5,null,true],"a":{"big":9007199254740993}}"#, "{}"]
        }
        _ if rule(field, "unique").is_some() => return format!("unit-{place}"),
        None if field.name() == "runtime" => &["kubernetes.io/container-runtime"],
        None if dice.texts.is_empty() => return format!("{} é: #{place}", field.name().replace('_', " ")),
        None => return dice.pick(&dice.texts.clone(), place),
        Some("GIT_URL") => &["git@git.example.com:example-org/shop.git", "https://git.example.com/shop"],
        Some("URL") => &["https://example.com/a?b=c#d"],
        Some("IMAGE") => &["registry.example.com:5000/shop:1.4", "nginx"],
        Some("HOST") => &["shop.example.com", "*.example.com"],
        Some("HTTP_PATH" | "REPO_PATH") => &["/overlays/dev", "/"],
        Some("EMAIL") => &["platform@example.com"],
        Some("REPOSITORY") => &["example-org/shop"],
        Some("LABEL_KEY") => &["example.com/clean-up", "orphan"],
        Some("COMMIT") => &["553640e6", "1234567"],
        Some("FULL_COMMIT") => &[&digest[7..47]],
        Some("SHA256") => &[&digest],
        Some("ISO_TIME") => &["2026-03-01T10:00:00.250000+00:00", "20260301T1000Z"],
        Some("WRITTEN_NAME") => &["shop", "no"],
        // These fit every other format, and all but the first mean something else to YAML when unquoted.
        Some(_) => &["shop", "no", "1e3", "0123", "null", "0x1f", "y"],
    };
    dice.pick(choices, place).to_owned()
}

/// One of the field's rules, if its proto sets it.
pub fn rule(field: &FieldDescriptor, name: &str) -> Option<Value> {
    let options = field.options();
    let (_, rules) = options.extensions().find(|(extension, _)| extension.name() == "field")?;
    let rules = rules.as_message().filter(|rules| rules.has_field_by_name(name))?;
    Some(rules.get_field_by_name(name)?.into_owned())
}
