//! Which kind a node of a sketch belongs to, and where it is in a resource of that kind.

use blanketops_contract::{Kind, Version};

use super::sketch::{ENTRY, NodeId, Sketch};

pub struct Subject<'t> {
    pub kind: Kind,
    pub version: Version,
    pub namespace: &'t str,
    pub spot: Spot<'t>,
}

pub enum Spot<'t> {
    /// The keys that lead to the node. A list's entry has the key [`ENTRY`].
    Field(Vec<&'t str>),
    /// The node is the `path` or the `from` of a JSON patch.
    Pointer,
}

impl<'t> Subject<'t> {
    /// The outermost resource or patch counts, as an owner reference has an `apiVersion` and a `kind` too.
    ///
    /// `patched` is the kind that a kustomization's `target` gives the whole file.
    pub fn of(sketch: &Sketch<'t>, node: NodeId, patched: Option<Kind>) -> Option<Self> {
        let way = sketch.way_to(node);
        way.iter().enumerate().find_map(|(depth, &top)| {
            let api_version = sketch.text(top, &["apiVersion"]);
            let (group, version) = api_version.split_once('/').unwrap_or((api_version, ""));
            let written = sketch.text(top, &["kind"]).parse::<Kind>().ok();
            let written = written.filter(|kind| group == kind.group() || (top == 0 && group.is_empty()));
            let targeted = if top == 0 { patched } else { target_of(sketch, top) };
            let kind = written.or(targeted.filter(|kind| group.is_empty() || group == kind.group()))?;
            Some(Self {
                kind,
                version: version.parse().unwrap_or(Version::V1alpha1),
                namespace: sketch.text(top, &["metadata", "namespace"]),
                spot: spot_of(sketch, &way[depth + 1..])?,
            })
        })
    }
}

/// The kind that stands beside an inline patch. Without a group, `Deployment` and `GitRepository` are other tools' kinds.
fn target_of(sketch: &Sketch<'_>, patch: NodeId) -> Option<Kind> {
    let entry = Some(sketch.node(patch)).filter(|node| node.key == "patch")?.parent;
    let kind: Kind = sketch.text(entry, &["target", "kind"]).parse().ok()?;
    let group = sketch.text(entry, &["target", "group"]);
    let is_shared = matches!(kind, Kind::Deployment | Kind::GitRepository);
    (group == kind.group() || (group.is_empty() && !is_shared)).then_some(kind)
}

fn spot_of<'t>(sketch: &Sketch<'t>, below: &[NodeId]) -> Option<Spot<'t>> {
    let keys: Vec<_> = below.iter().map(|&id| sketch.node(id).key).collect();
    match keys[..] {
        [ENTRY, "path" | "from"] => Some(Spot::Pointer),
        [ENTRY, "value", ref inner @ ..] => {
            let tokens = sketch.text(below[0], &["path"]).split('/').skip(1);
            let outer = tokens.map(|token| if token.parse::<usize>().is_ok() { ENTRY } else { token });
            Some(Spot::Field(outer.chain(inner.iter().copied()).collect()))
        }
        [ENTRY, ..] => None,
        _ => Some(Spot::Field(keys)),
    }
}
