//! What stays the same of a finding while other things change around it.

use std::path::Path;

use blanketops_contract::{Rule, Scope, check::Place, text::redact_credentials};
use sha2::{Digest, Sha256};

use super::file::Severity;
use crate::{
    data::{kind_of, name_of, namespace_of},
    findings::{Finding, Workspace},
};

pub struct Fingerprint<'w> {
    pub file: &'w Path,
    /// As its own file names it, so that it is the same in every overlay.
    pub resource: String,
    /// As it was rendered, which is how version 1 of the baseline names it.
    pub rendered_resource: String,
    pub rule: String,
    /// Without the indexes of lists.
    pub path: String,
    pub severity: Severity,
    pub digest: Option<String>,
}

impl<'w> Fingerprint<'w> {
    /// Returns `None` for a finding that no baseline may hold: one about a change, and one that hides others for good.
    pub fn of(finding: &Finding<'_, 'w>, workspace: &'w Workspace) -> Option<Self> {
        let entry = &*finding.entry;
        let violation = &entry.violation;
        let scope = violation.rule.scope();
        let is_about_a_repository =
            scope == Scope::Repository && (violation.path.is_empty() || violation.is_error());
        let is_about_a_change = scope == Scope::Update
            || matches!(violation.rule, Rule::DestructiveChange | Rule::DeletesRepository);
        if entry.hides_others() || is_about_a_repository || is_about_a_change {
            return None;
        }
        let subject = entry.subject.as_ref()?;
        let name = subject.name.as_deref().unwrap_or_default();
        let rendered_resource = named(&subject.kind, subject.namespace.as_deref(), name);
        let mut fingerprint = Self {
            file: finding.file,
            resource: rendered_resource.clone(),
            rendered_resource,
            rule: violation.rule_name().to_owned(),
            path: without_indexes(&violation.path.to_string()),
            severity: if violation.is_error() { Severity::Error } else { Severity::Warning },
            digest: distinguishing_text(finding).map(|text| digest(&text)),
        };
        let Some(id) = finding.document else { return Some(fingerprint) };
        let default_namespace = finding.project.settings.namespace();
        fingerprint.resource = named(&subject.kind, Some(default_namespace), name);
        if let Some(origin) = workspace.repository.origin(id) {
            let written = origin.data();
            let namespace =
                Some(namespace_of(written)).filter(|own| !own.is_empty()).unwrap_or(default_namespace);
            fingerprint.resource = named(kind_of(written), Some(namespace), name_of(written));
            // Each overlay's prefix is blamed for the name that it gives.
            if violation.path == "metadata.name" && violation.rule.scope() != Scope::Resource {
                fingerprint.file = &origin.file.path;
            }
        }
        Some(fingerprint)
    }
}

fn named(kind: &str, namespace: Option<&str>, name: &str) -> String {
    format!("{kind} {}{name}", namespace.map(|namespace| format!("{namespace}/")).unwrap_or_default())
}

fn without_indexes(path: &str) -> String {
    let mut parts = path.split('[');
    let mut result = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let rest = part.trim_start_matches(|c: char| c.is_ascii_digit());
        result.extend(["[", if rest.starts_with(']') { rest } else { part }]);
    }
    result
}

/// The value at fault, unless the finding is about a key. A team's rule has its own message instead.
fn distinguishing_text(finding: &Finding<'_, '_>) -> Option<String> {
    let violation = &finding.entry.violation;
    if violation.rule == Rule::Custom {
        return Some(violation.message.clone());
    }
    if finding.entry.explains_others() {
        return Some("a field is missing for it".to_owned());
    }
    let marked = |place: &Place<'_>| {
        place.input.text()[place.location.bytes.clone()].trim_matches(['"', '\'']).to_owned()
    };
    let value = marked(&finding.checked);
    let is_key = violation.path.is_empty()
        || violation.path.to_string().split(['.', '[', ']']).any(|key| key == value);
    if is_key || violation.path == "metadata.name" || violation.rule == Rule::Required {
        return None;
    }
    // An overlay's prefix or suffix is no part of a reference's mistake.
    let written = marked(&finding.entry.place);
    Some(if !written.is_empty() && value.contains(&written) { written } else { value })
}

/// A password is masked first, so that the digest gives no way to guess it. A random token cannot be guessed anyway.
fn digest(text: &str) -> String {
    Sha256::digest(redact_credentials(text).as_bytes())[..6]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}
