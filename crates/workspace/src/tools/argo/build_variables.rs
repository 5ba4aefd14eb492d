//! The `ARGOCD_APP_*` variables, which Argo CD replaces in some settings of a source and never in manifests.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::{application, source::Source};
use crate::tools::Object;

/// The commit that will be synced does not exist yet. This has its form, and is the same in both states of a plan.
const REVISION: &str = "abcdef0123456789abcdef0123456789abcdef01";
static VARIABLE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"\$(?:\$|\{(\w+)\}|(\w+))").expect("a valid pattern"));

/// An unknown name is empty, and `$$` is a dollar sign.
pub fn replaced(text: &str, application: &Object, source: &Source) -> String {
    let result = VARIABLE.replace_all(text, |found: &Captures<'_>| {
        let Some(name) = found.get(1).or(found.get(2)) else { return "$".to_owned() };
        let spec: application::Spec = application.spec();
        match name.as_str().strip_prefix("ARGOCD_APP_").unwrap_or_default() {
            "NAME" => application.name(),
            "NAMESPACE" => &spec.destination.namespace,
            "PROJECT_NAME" => &spec.project,
            "REVISION" => REVISION,
            "REVISION_SHORT" => &REVISION[..7],
            "REVISION_SHORT_8" => &REVISION[..8],
            "SOURCE_PATH" => source.path.as_deref().unwrap_or_default(),
            "SOURCE_REPO_URL" => &source.repo_url,
            "SOURCE_TARGET_REVISION" => &source.target_revision,
            _ => "",
        }
        .to_owned()
    });
    result.into_owned()
}
