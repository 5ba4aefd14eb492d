//! Draws a manifest field by field from the tables, and then mends the invariants that it breaks.

use proptest::{collection::vec, option, prelude::*, sample::select, strategy::BoxedStrategy};

use crate::{
    diagnostic::{FieldPath, Step},
    manifest::Document,
    model::{
        reflect::{Field, Format, MessageTable, Shape, Type},
        resource::{AnyResource, ContractKind, Kind, Version},
    },
    syntax::{Data, KeyValue, Node},
    validation::{Validate, Validator},
};

type Drawn = BoxedStrategy<Node<'static>>;

/// Returns a strategy for valid resources of one type. It varies the name, the labels and every field of the
/// contract, sets no status, and shrinks toward the required fields alone.
///
/// ```
/// use blanketops_contract::{Validate, networks::v1::Route, testing};
///
/// proptest::proptest!(|(route in testing::valid::<Route>())| assert!(route.validate().is_ok()));
/// ```
pub fn valid<K: ContractKind>() -> impl Strategy<Value = K> {
    valid_resource(K::KIND, K::VERSION)
        .prop_filter_map("it is of that type", |resource| K::try_from(resource).ok())
}

/// Like [`valid`], for a kind and version that are known only at run time.
///
/// ```
/// use blanketops_contract::{Kind, Version, testing::valid_resource};
///
/// proptest::proptest!(|(any in valid_resource(Kind::Route, Version::V1))| assert_eq!(any.kind(), Kind::Route));
/// ```
pub fn valid_resource(kind: Kind, version: Version) -> impl Strategy<Value = AnyResource> {
    let of_type = kind.in_version(version);
    let spec = of_type.table.field("spec").and_then(Field::message).expect("every kind has a spec");
    let labels = vec((text(Some(Format::LabelKey)), text(Some(Format::LabelValue))), 0..3);
    (text(Some(Format::Name)), labels, message(spec)).prop_filter_map(
        "its invariants can be mended",
        move |(name, labels, spec)| {
            let labels: std::collections::BTreeMap<_, _> = labels.into_iter().collect();
            let labels: Vec<_> =
                labels.into_iter().map(|(key, value)| KeyValue::new(key, Node::text(value))).collect();
            mended(Node::map([
                KeyValue::new("apiVersion", Node::text(of_type.api_version)),
                KeyValue::new("kind", Node::text(kind.name())),
                KeyValue::new(
                    "metadata",
                    Node::map([
                        KeyValue::new("name", Node::text(name)),
                        KeyValue::new("labels", Node::map(labels)),
                    ]),
                ),
                KeyValue::new("spec", spec),
            ]))
        },
    )
}

/// Removes each field at fault. For one that is missing, it removes the mapping around it, if that is optional.
fn mended(mut manifest: Node<'static>) -> Option<AnyResource> {
    const CONTRACT_DEPTH: usize = 2;
    loop {
        let resource = Document::from_tree(Ok(manifest.clone())).resource()?.clone();
        let Err(errors) = resource.validate() else { return Some(resource) };
        let FieldPath(path) = &errors[0].path;
        let fields = (CONTRACT_DEPTH + 1..=path.len())
            .rev()
            .filter(|&length| matches!(path[length - 1], Step::Field(_)));
        fields.into_iter().find_map(|length| manifest.take(&path[..length]))?;
    }
}

fn message(table: &'static MessageTable) -> Drawn {
    let entry = |field: &'static Field| {
        let entry = values(field, table).prop_map(|value| KeyValue::new(field.key, value));
        // Those with an invariant are needed more often than not.
        if field.required { entry.prop_map(Some).boxed() } else { option::weighted(0.7, entry).boxed() }
    };
    let entries: Vec<_> = table.fields.iter().map(entry).collect();
    entries.prop_map(|entries| Node::map(entries.into_iter().flatten().collect::<Vec<_>>())).boxed()
}

fn values(field: &'static Field, parent: &MessageTable) -> Drawn {
    let one = value(field, parent);
    if field.shape == Shape::Single {
        return one;
    }
    let list = vec(one, 1..4).prop_map(|mut items| {
        let mut seen = std::collections::HashSet::new();
        items.retain(|item| !field.unique || seen.insert(item.to_json()));
        Data::List(items.into()).into()
    });
    list.boxed()
}

fn value(field: &'static Field, parent: &MessageTable) -> Drawn {
    let one_of = |texts: Vec<String>| select(texts).prop_map(Node::text).boxed();
    let words = |texts: &str| one_of(texts.split(' ').map(str::to_owned).collect());
    if let Some(runtimes) = Validator::new().runtimes_of(parent).filter(|_| field.key == "runtime") {
        return one_of(runtimes.map(str::to_owned).collect());
    }
    match field.element {
        Type::Message(table) => message(table),
        Type::Text | Type::Json(_) => text(field.format).prop_map(Node::text).boxed(),
        Type::Bool => any::<bool>().prop_map(|flag| Data::boolean(flag).into()).boxed(),
        Type::Int32 | Type::Int64 => {
            let (min, max) = field.range();
            prop_oneof![min..=max.min(min + 9), min..=max].prop_map(Node::number).boxed()
        }
        Type::Enum(table) => one_of(table.spellings().map(str::to_owned).collect()),
        Type::Timestamp => words("2026-03-01T10:00:00Z 1969-12-31T23:59:59.5Z 9999-12-31T23:59:59Z"),
        Type::Duration => words("1m 1h30m 720h 1ns"),
    }
}

/// Each expression draws a part of what its format takes, in lengths that a person would write.
fn text(format: Option<Format>) -> BoxedStrategy<String> {
    let regex = match format {
        None => "[a-z]{1,8}|no|1[.]10|[ -~é😀]{1,20}",
        Some(Format::GitUrl) => {
            "(git@git[.]example[.]com:|https://git[.]example[.]com/)[a-z]{1,8}/[a-z]{1,8}([.]git)?"
        }
        Some(Format::Url) => "https://[a-z]{1,8}[.]example[.]com(:8200)?(/[a-z]{1,8})?",
        Some(Format::Image) => {
            "(registry[.]example[.]com/)?[a-z]{1,8}(:[a-z0-9]{1,6})?(@sha256:[0-9a-f]{64})?"
        }
        Some(Format::Host) => "([*][.])?[a-z]{1,8}[.]example[.]com",
        Some(Format::HttpPath) => "/([a-z]{1,8}/?)?",
        Some(Format::RepoPath) => "[.]|([.]/)?[a-z]{1,8}(/[a-z]{1,8})?",
        Some(Format::GitRef) => "(refs/(heads|tags)/)?[a-z0-9]{1,8}|[0-9a-f]{40}",
        Some(Format::Email) => "[a-z]{1,8}@example[.]com",
        Some(Format::Repository) => "[a-z]{1,8}/[a-z]{1,8}",
        Some(Format::Commit) => "[0-9a-f]{7,40}",
        Some(Format::LabelKey) => "(example[.]com/)?[a-z]{1,8}",
        Some(_) => "[a-z0-9]([-a-z0-9]{0,10}[a-z0-9])?",
    };
    regex.boxed()
}
