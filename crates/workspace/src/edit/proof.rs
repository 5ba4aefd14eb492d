//! Whether a proposed state is no worse than today's, and renders what today's does but for the intended change.

use std::{
    cell::OnceCell,
    collections::{BTreeMap, BTreeSet, HashMap},
};

use anyhow::Result;
use blanketops_contract::{Rule, check::Subject, manifest::Source};
use serde_json::Value;

use crate::{
    data::{data_of, kind_of, leaves, name_of, namespace_of},
    findings::{Finding, Workspace},
    render::Document,
    repository::{DocumentId, Root, RootId},
    tools::owner_kind,
};

/// For a rendered resource, the other meanings that the edit is allowed to give its fields.
pub type Intentions = HashMap<DocumentId, Vec<Value>>;

/// One way in which a proposal would do harm.
pub struct Harm {
    pub what: String,
    pub about: About,
}

pub enum About {
    Root(RootId),
    Document(DocumentId),
    /// A resource, as [`subject_name`] has it.
    Subject(String),
}

/// The findings that no edit may add. For each set, resource and rule, it has their number and one of their messages.
#[derive(Default)]
pub struct Faults {
    found: BTreeMap<(Option<String>, String, String), (usize, String)>,
    /// A rule whose warnings count too.
    also: Option<Rule>,
}

pub struct Proof<'w> {
    today: &'w Workspace,
    /// It is `None` for an edit that makes something readable, and may bring to light the errors that lay behind it.
    faults: Option<Faults>,
    /// The faults under the release that the settings name, if `--platform` names another.
    faults_for_own_release: OnceCell<Faults>,
    /// For each resource that is renamed, what it was called.
    former_names: HashMap<String, String>,
}

impl Faults {
    pub fn of(workspace: &Workspace, also: Option<Rule>) -> Self {
        let mut faults = Self { also, ..Self::default() };
        workspace.report_keeping(Vec::new(), &mut |finding| {
            faults.add(&finding);
            false
        });
        faults
    }

    pub fn add(&mut self, finding: &Finding<'_, '_>) {
        let violation = &finding.entry.violation;
        if violation.is_error() || self.also == Some(violation.rule) {
            let set = finding.set.and_then(|set| set.name().map(str::to_owned));
            let key = (set, subject_name(finding.entry.subject.as_deref()), violation.rule_name().to_owned());
            let fault = self.found.entry(key).or_default();
            *fault = (fault.0 + 1, format!("`{}`: {}", violation.rule_name(), violation.message));
        }
    }
}

impl<'w> Proof<'w> {
    /// `faults` are today's.
    pub fn new(today: &'w Workspace, faults: Option<Faults>) -> Self {
        Self { today, faults, faults_for_own_release: OnceCell::new(), former_names: HashMap::new() }
    }

    /// A renamed resource may keep its faults, and no reference may be left behind, even if that is only a warning.
    pub fn of_renaming(today: &'w Workspace, former_names: HashMap<String, String>) -> Self {
        Self { former_names, ..Self::new(today, Some(Faults::of(today, Some(Rule::MissingReference)))) }
    }

    pub fn harms(&self, proposed: &Workspace, intentions: &Intentions) -> Result<Vec<Harm>> {
        let mut harms = Vec::new();
        let by_name: HashMap<_, _> =
            proposed.repository.roots.iter().map(|root| ((&root.folder, &root.name), root)).collect();
        for (id, root) in
            self.today.repository.roots.iter().enumerate().filter(|(_, root)| root.is_rendered())
        {
            match by_name.get(&(&root.folder, &root.name)).filter(|after| after.is_rendered()) {
                Some(after) => harms.extend(differences(id, root, after, intentions)),
                None => harms.push(Harm::to_root(id, root, "no longer build")),
            }
        }
        let Some(before) = self.faults.as_ref().filter(|_| harms.is_empty()) else { return Ok(harms) };
        let harms = self.new_faults(before, Faults::of(proposed, before.also));
        if !harms.is_empty() || proposed.projects().iter().all(|own| !own.settings.has_overridden_platform())
        {
            return Ok(harms);
        }
        let before = match self.faults_for_own_release.get() {
            Some(known) => known,
            None => {
                let found = faults_for_own_release(self.today)?;
                self.faults_for_own_release.get_or_init(|| found)
            }
        };
        let mut harms = self.new_faults(before, faults_for_own_release(proposed)?);
        for harm in &mut harms {
            harm.what += ". The settings name that release. To keep both spellings, pass `--platform` for it too, and to leave it, change the settings first";
        }
        Ok(harms)
    }

    fn new_faults(&self, before: &Faults, after: Faults) -> Vec<Harm> {
        let mut harms = Vec::new();
        for ((set, subject, rule), (count, finding)) in after.found {
            let former = self.former_names.get(&subject).unwrap_or(&subject).clone();
            if before.found.get(&(set, former, rule)).is_none_or(|(earlier, _)| *earlier < count) {
                harms.push(Harm {
                    what: format!("{subject} would get {finding}"),
                    about: About::Subject(subject),
                });
            }
        }
        harms
    }
}

/// The faults of the same files without `--platform`. A field that the settings' own release would ignore is one too.
fn faults_for_own_release(workspace: &Workspace) -> Result<Faults> {
    let mut request = workspace.request().clone();
    request.flags.platform = Default::default();
    request.flags.wants_only_errors = false;
    Ok(Faults::of(&workspace.reopen_as(request, workspace.files.clone())?, Some(Rule::PlatformIgnores)))
}

pub fn subject_name(subject: Option<&Subject>) -> String {
    let Some(Subject { kind, namespace, name, .. }) = subject else { return "a document".to_owned() };
    let namespace = namespace.as_ref().map(|namespace| format!("{namespace}/")).unwrap_or_default();
    format!("{kind} {namespace}{}", name.as_deref().unwrap_or_default())
}

/// What a resource says, however it is spelled. Any other document says its data.
pub fn meaning(data: &Value) -> Value {
    let text = data.to_string();
    let source = Source::new(&text);
    source.documents().next().and_then(|document| document.meaning()).unwrap_or_else(|| data.clone())
}

fn differences(id: RootId, before: &Root, after: &Root, intentions: &Intentions) -> Vec<Harm> {
    let old_texts: BTreeSet<_> = before.documents().iter().map(Document::text).collect();
    let new_texts: BTreeSet<_> = after.documents().iter().map(Document::text).collect();
    let identity = |data: &Value| [kind_of(data), namespace_of(data), name_of(data)].map(str::to_owned);
    // What a change to an object of Flux or Argo CD does shows in the roots that it delivers.
    let is_compared = |meaning: &Value| owner_kind(meaning).is_none();
    let changed = new_texts.difference(&old_texts).map(|text| meaning(&data_of(text))).filter(is_compared);
    let mut unpaired: BTreeMap<_, _> = changed.map(|meaning| (identity(&meaning), meaning)).collect();

    let mut harms = Vec::new();
    for (index, rendered) in
        before.documents().iter().enumerate().filter(|(_, rendered)| !new_texts.contains(rendered.text()))
    {
        let document_id = DocumentId { root: id, index };
        let old = meaning(&data_of(rendered.text()));
        if !is_compared(&old) {
            continue;
        }
        let allowed: Vec<_> = intentions.get(&document_id).into_iter().flatten().chain([&old]).collect();
        let resource = format!("{} {}", kind_of(&old), name_of(&old));
        let what = match allowed.iter().find_map(|meaning| unpaired.remove(&identity(meaning))) {
            Some(new) => unintended_field(&allowed, &new)
                .map(|field| format!("`{field}` of {resource} would change in `{}`", before.name)),
            None => Some(format!("{resource} would be gone from `{}`", before.name)),
        };
        harms.extend(what.map(|what| Harm { what, about: About::Document(document_id) }));
    }
    if harms.is_empty() && !unpaired.is_empty() {
        harms.push(Harm::to_root(id, before, "get another resource"));
    }
    harms
}

/// A field that has changed in a way that no allowed meaning has.
fn unintended_field(allowed: &[&Value], new: &Value) -> Option<String> {
    let mut pointers = allowed.iter().copied().chain([new]).flat_map(leaves).map(|(pointer, _)| pointer);
    let unintended = pointers
        .find(|pointer| allowed.iter().all(|meaning| meaning.pointer(pointer) != new.pointer(pointer)))?;
    Some(blanketops_contract::FieldPath::from_pointer(&unintended).to_string())
}

impl Harm {
    fn to_root(id: RootId, root: &Root, outcome: &str) -> Self {
        Self { what: format!("`{}` would {outcome}", root.name), about: About::Root(id) }
    }

    /// Says what would happen, and names the patches, targets and replacements that have one of these words.
    pub fn explained(&self, words: &[&str], workspace: &Workspace) -> String {
        let (About::Root(root) | About::Document(DocumentId { root, .. })) = self.about else {
            return self.what.clone();
        };
        let Some(build) = workspace.repository.roots[root].recipe.build() else { return self.what.clone() };
        let mut suspects = Vec::new();
        for listed in build.patches() {
            let version = listed.patch.target.as_ref().map_or("", |target| target.version());
            if !version.is_empty() && words.iter().any(|word| word.starts_with("v1")) {
                suspects.push((true, "the target", listed.target_location()));
            }
            for (document, data) in listed.documents().enumerate() {
                let has_word = words.iter().any(|word| data.to_string().contains(word));
                suspects.push((has_word, "the patch", listed.location_of(document, "", true)));
            }
        }
        for (location, replacement) in build.layers.iter().flat_map(|layer| &layer.replacements) {
            let has_word = words.iter().any(|word| replacement.to_string().contains(word));
            suspects.push((has_word, "the replacement", location.clone()));
        }
        if suspects.iter().any(|(has_word, ..)| *has_word) {
            suspects.retain(|(has_word, ..)| *has_word);
        }
        let described =
            suspects.iter().map(|(_, what, at)| format!("{what} at {}", workspace.repository.place(at)));
        let named: Vec<_> = described.take(5).collect();
        if named.is_empty() {
            self.what.clone()
        } else {
            format!("{}. In the way: {}", self.what, named.join(", "))
        }
    }
}
