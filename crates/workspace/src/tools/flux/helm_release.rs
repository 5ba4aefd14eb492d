//! Flux's HelmRelease, which installs a chart of a source with values and post-renderers.

use std::path::Path;

use serde::Deserialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::{ConfigMap, Reference, source};
use crate::{
    data::typed,
    discover::Project,
    files::Location,
    render::Document,
    tools::{
        ChartTest, ClusterId, Extent, Known, Leaving, Loss, Object, Obstacle, Outcome, OwnerKind,
        RENDER_IT_YOURSELF, Recipe, Resolution, Skip, Unknown, Unresolved,
        helm::{GIVE_STAND_INS, Install, Packing, Release, Values},
        kustomize::Layer,
        mentions_owner,
    },
};

/// Helm takes no longer name for a release.
const MAX_NAME_BYTES: usize = 53;

pub struct HelmRelease;

#[derive(Default, Deserialize)]
struct Spec {
    /// Flux makes a HelmChart of this.
    chart: ChartTemplate,
    /// A HelmChart or another source that is a chart, in place of `chart`.
    chart_ref: Option<Reference>,
    release_name: Option<String>,
    target_namespace: String,
    /// Where Helm keeps its record of the release.
    storage_namespace: String,
    /// These are merged in their order, and `values` after them.
    values_from: Vec<ValuesReference>,
    values: Value,
    post_renderers: Vec<PostRenderer>,
}

#[derive(Default, Deserialize)]
struct ChartTemplate {
    spec: ChartSpec,
}

#[derive(Clone, Default, Deserialize)]
struct ChartSpec {
    /// In a GitRepository, this is the chart's path.
    chart: String,
    source_ref: Reference,
    /// These take the place of the chart's `values.yaml`. Their paths begin at the top of the source.
    values_files: Vec<String>,
    ignore_missing_values_files: bool,
    /// Under `ChartVersion`, which is the default, a chart in git is packed anew only when its version changes.
    reconcile_strategy: String,
}

#[derive(Default, Deserialize)]
struct ValuesReference {
    kind: String,
    name: String,
    values_key: Option<String>,
    /// With this key, in the syntax of `--set`, the text is one value and no YAML.
    target_path: Option<String>,
    optional: bool,
}

#[derive(Default, Deserialize)]
struct PostRenderer {
    kustomize: PostRendererSettings,
}

#[derive(Default, Deserialize)]
struct PostRendererSettings {
    patches: Vec<Value>,
    images: Vec<Value>,
}

impl OwnerKind for HelmRelease {
    fn group_and_kind(&self) -> (&'static str, &'static str) {
        ("helm.toolkit.fluxcd.io", "HelmRelease")
    }

    fn resolve(&self, owner: &Object, known: &Known<'_>) -> Resolution {
        let spec: Spec = owner.spec();
        let (chart, location) = spec.chart(owner, known)?;
        let checkout = source::checkout(&chart.source_ref, owner, &chart.chart, known)?;
        if checkout.loader.files.is_file(&checkout.path(&chart.chart)) {
            let cause = format!("the chart `{}` is packed", chart.chart);
            let is_ours = checkout.load(&checkout.path(&chart.chart)).is_some_and(|file| file.mentions_ours);
            let extent = if is_ours { Extent::Unseen } else { Extent::Nothing };
            return Err(
                Unknown::from(Skip::new(cause, RENDER_IT_YOURSELF, location.key("/chart"), extent)).into()
            );
        }
        let mut root = checkout.root_at(&chart.chart, location.key("/chart"), |folder| {
            Install::recipe_for(folder, &chart.chart, &checkout)
        })?;
        let Recipe::Helm(Install { release, .. }) = &mut root.recipe else { return Ok(vec![root.into()]) };

        let namespaces = [&spec.target_namespace, owner.namespace()];
        release.namespace = namespaces.into_iter().find(|namespace| !namespace.is_empty()).map(str::to_owned);
        release.name = Some(spec.release_name(owner));
        release.post_renderers = spec.post_renderers(owner);
        release.replaces_own_values = !chart.values_files.is_empty();
        for (index, written) in chart.values_files.iter().enumerate() {
            let listed = location.key(&format!("/valuesFiles/{index}"));
            match Values::in_file(&checkout.path(written), written, &checkout) {
                Ok(values) => release.values.push(values),
                Err(_) if chart.ignore_missing_values_files => {}
                Err(cause) => root.obstacle = Some((Obstacle::Broken(cause), listed)),
            }
        }
        let waits_for_a_version = chart.reconcile_strategy != "Revision"
            && spec.chart_ref.as_ref().is_none_or(|own| own.kind == "HelmChart");
        release.packing = waits_for_a_version.then(|| Packing {
            settings: json!([chart.chart, chart.source_ref.kind, chart.source_ref.name, chart.values_files]),
            values_files: release.values.len(),
        });
        spec.values_from.iter().try_for_each(|reference| reference.add_to(release, owner, known))?;
        if release.unseen_values.is_some() {
            add_stand_ins(release, &root.folder, known);
        }
        if let Some(holder) = &release.unseen_values {
            let cause = format!("{holder} has values, and is not in this repository");
            root.lacks = Some(Skip::new(
                cause,
                GIVE_STAND_INS,
                owner.location.key("/spec/valuesFrom"),
                Extent::Nothing,
            ));
        }
        if spec.values.is_object() {
            release.values.push(Values::inline(&spec.values, owner.location.key("/spec/values")));
        }
        // A value with a `targetPath` beats all the others, wherever it is listed.
        release.values.sort_by_key(|values| matches!(values, Values::Single { .. }));
        Ok(vec![root.into()])
    }

    fn destination(&self, owner: &Object, home: &ClusterId) -> ClusterId {
        super::destination(owner, home)
    }

    fn amend(&self, owner: &Object, resource: &mut Document) {
        super::add_common_metadata(owner, resource);
    }

    fn setting_for(&self, owner: &Object, pointer: &str) -> Option<String> {
        super::common_metadata_for(owner, pointer)
    }

    /// Helm deletes what leaves a release even if another owner has taken it.
    fn outcome(&self, owner: &Object, resource: &Value, loss: Loss<'_>) -> Outcome {
        let is_its_end =
            matches!(loss, Loss::OwnerIsDeleted | Loss::LeavesTheOutput(Leaving { is_last_run: true, .. }));
        Outcome::deletes_unless([
            (
                resource["metadata"]["annotations"]["helm.sh/resource-policy"] == "keep",
                "keeps what has `resource-policy: keep`",
            ),
            (is_its_end && owner.data["spec"]["suspend"] == true, "was suspended"),
        ])
    }

    fn safeguard(&self) -> Option<&'static str> {
        Some("a new version of the chart with the annotation `helm.sh/resource-policy: keep`")
    }

    fn why_it_reinstalls(&self, owner: [&Object; 2], recipe: [&Recipe; 2]) -> Option<&'static str> {
        let [old, new] = owner.map(|object| {
            let spec: Spec = object.spec();
            let or_own = |namespace: &str| {
                if namespace.is_empty() { object.namespace() } else { namespace }.to_owned()
            };
            [or_own(&spec.target_namespace), or_own(&spec.storage_namespace), spec.release_name(object)]
        });
        let settings = ["target namespace", "storage namespace", "release name"];
        let changed = settings.into_iter().zip(old.iter().zip(&new)).find(|(_, (old, new))| old != new);

        let [old, new] = recipe.map(|recipe| recipe.install().map(|install| install.name_and_version().0));
        let updates_in_place = owner
            .iter()
            .all(|object| object.data["spec"]["upgrade"]["chartNameChangeStrategy"] == "InPlaceUpdate");
        let is_renamed = old.zip(new).is_some_and(|(old, new)| old != new) && !updates_in_place;
        changed.map(|(setting, _)| setting).or(is_renamed.then_some("chart name"))
    }

    /// Most HelmReleases install a chart of a registry.
    fn may_deliver_ours(&self, written: &Value, project: &Project, is_unrelated: ChartTest<'_>) -> bool {
        let Spec { chart: ChartTemplate { spec: chart }, chart_ref, values, values_from, .. } =
            typed(&written["spec"]);
        let source = chart_ref.unwrap_or(chart.source_ref);
        let mut listed = project.settings.file.source.iter();
        let may_be_here = ["GitRepository", "ExternalArtifact", "HelmChart"].contains(&&*source.kind)
            || listed.any(|entry| entry.name.as_ref().is_none_or(|name| *name == source.name));
        // A chart that prints its values delivers whatever those have.
        let may_get_objects = !values_from.is_empty() || mentions_owner(values.to_string().as_bytes());
        may_be_here && (may_get_objects || !Path::new(&chart.chart).file_name().is_some_and(is_unrelated))
    }

    fn is_known_by_its_file(&self) -> bool {
        true
    }
}

impl Spec {
    /// The `spec` of its HelmChart, and where that is written.
    fn chart(&self, owner: &Object, known: &Known<'_>) -> Result<(ChartSpec, Location), Unresolved> {
        let Some(reference) = &self.chart_ref else {
            return Ok((self.chart.spec.clone(), owner.location.key("/spec/chart/spec")));
        };
        if reference.kind != "HelmChart" {
            let spec = ChartSpec { source_ref: reference.clone(), ..ChartSpec::default() };
            return Ok((spec, owner.location.key("/spec/chartRef")));
        }
        let namespace = reference.namespace.as_deref().unwrap_or(owner.namespace());
        let foreign = || Unknown::Foreign(format!("it comes from the HelmChart `{}`", reference.name));
        let chart = known.input("HelmChart", &reference.name, namespace)?.ok_or_else(foreign)?;
        let mut spec: ChartSpec = chart.spec();
        spec.source_ref.namespace = Some(namespace.to_owned());
        Ok((spec, chart.location.key("/spec")))
    }

    /// The default is `<targetNamespace>-<name>`. If that is too long, Flux cuts it and ends it with a hash.
    fn release_name(&self, owner: &Object) -> String {
        let name = match (&self.release_name, &*self.target_namespace) {
            (Some(name), _) => return name.clone(),
            (None, "") => owner.name().to_owned(),
            (None, namespace) => format!("{namespace}-{}", owner.name()),
        };
        let hash: String = Sha256::digest(&name)[..6].iter().map(|byte| format!("{byte:02x}")).collect();
        if name.len() <= MAX_NAME_BYTES {
            name
        } else {
            format!("{}-{hash}", &name[..name.floor_char_boundary(40)])
        }
    }

    /// A patch of a post-renderer has no `path`, so it reads no file.
    fn post_renderers(&self, owner: &Object) -> Vec<Layer> {
        let layers = self.post_renderers.iter().enumerate().map(|(index, PostRenderer { kustomize })| {
            let inline = |entry: &Value| json!({"patch": entry["patch"], "target": entry["target"]});
            let patches = kustomize.patches.iter().map(inline);
            let settings = json!({"images": kustomize.images, "patches": patches.collect::<Value>()});
            let location = owner.location.key(&format!("/spec/postRenderers/{index}/kustomize"));
            Layer::of_settings(&settings, location)
        });
        layers.collect()
    }
}

impl ValuesReference {
    fn add_to(&self, release: &mut Release, owner: &Object, known: &Known<'_>) -> Result<(), Unresolved> {
        let key = self.values_key.as_deref().unwrap_or("values.yaml");
        let holder =
            (self.kind == "ConfigMap").then(|| known.input(&self.kind, &self.name, owner.namespace()));
        let holder = holder.transpose()?.flatten();
        let written = holder.and_then(|holder| typed::<ConfigMap>(&holder.data).data.remove(key));
        let (Some(holder), Some(Value::String(text))) = (holder, written) else {
            if self.kind == "Secret" || !self.optional {
                release.unseen_values = Some(format!("the {} `{}`", self.kind, self.name));
            }
            return Ok(());
        };
        let location = holder.location.key(&format!("/data/{key}"));
        // Quotes around a single value make it a string.
        let unquoted =
            ['\'', '"'].into_iter().find_map(|quote| text.strip_prefix(quote)?.strip_suffix(quote));
        let value = unquoted.unwrap_or(&text).to_owned();
        release.values.push(match self.target_path.clone() {
            Some(key) => Values::Single { key, value, is_string: unquoted.is_some(), location },
            // If kustomize has generated the ConfigMap from a file, findings belong in that file.
            None if let Some(file) = holder.made_from.iter().find(|file| file.text() == text) => {
                Values::File(file.clone())
            }
            None => Values::Inline { text, location },
        });
        Ok(())
    }
}

/// The values of a `[[chart]]` in the settings stand in for those that are not in the repository.
fn add_stand_ins(release: &mut Release, folder: &Path, known: &Known<'_>) {
    let allows = |own: &Option<String>, actual: &Option<String>| own.is_none() || own == actual;
    let is_meant =
        |entry: &Release| allows(&entry.name, &release.name) && allows(&entry.namespace, &release.namespace);
    let entries = Release::in_settings(folder, &known.projects.of_or_default(folder), known.loader);
    if let Some(entry) = entries.into_iter().find(is_meant) {
        release.values.extend(entry.values);
        release.unseen_values = None;
        release.is_in_settings = true;
    }
}
