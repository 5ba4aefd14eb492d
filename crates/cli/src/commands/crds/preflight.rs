//! `crds --preflight`: which objects of an export the CRDs would harm.

use std::{io::Write, path::Path};

use anyhow::{Result, anyhow, bail, ensure};
use blanketops_contract::{
    Kind, Rule,
    schema::{CrdOptions, HazardKind, preflight},
    text::printable,
};

use blanketops_contract_workspace::files;

use crate::output::{self, Exit};

pub fn run(export: &Path, options: &CrdOptions) -> Result<Exit> {
    let source = files::load(export)?;
    let name = files::name(export);
    let hazards_of = preflight(options);
    let mut objects = 0;
    let mut harmed = 0;
    let mut lines = Vec::new();
    let mut kinds = Vec::new();
    for document in source.documents() {
        let is_unparsed =
            |rule| matches!(rule, Rule::Syntax | Rule::Encoding | Rule::Limit | Rule::DuplicateKey);
        if let Some(problem) = document.problems().iter().find(|problem| is_unparsed(problem.violation.rule))
        {
            bail!("{name}: {problem}");
        }
        let object = document.to_value().map_err(|error| anyhow!("{name}: {error}"))?;
        let Some(hazards) = hazards_of(&object) else { continue };
        let [kind, namespace, own_name] = ["/kind", "/metadata/namespace", "/metadata/name"]
            .map(|pointer| printable(object.pointer(pointer).and_then(|text| text.as_str()).unwrap_or("?")));
        lines.extend(hazards.iter().map(|hazard| format!("{kind} {namespace}/{own_name} {hazard}")));
        kinds.extend(hazards.iter().map(|hazard| hazard.kind));
        objects += 1;
        harmed += usize::from(!hazards.is_empty());
    }
    // The platform's CRDs have no category, and `deployments` alone means those of apps/v1.
    let all = Kind::ALL
        .iter()
        .map(|kind| format!("{}.{}", kind.plural(), kind.group()))
        .collect::<Vec<_>>()
        .join(",");
    ensure!(
        objects > 0,
        "{name} holds no BlanketOps resource: export them with `kubectl get {all} -A -o yaml`"
    );

    lines.push(format!("{harmed} of {objects} stored objects would be harmed"));
    output::print(|out| lines.iter().try_for_each(|line| writeln!(out, "{line}")))?;
    if kinds.iter().any(|&kind| kind != HazardKind::NotServed) {
        output::note(
            "help",
            "mend these values before you install the CRDs, with `kubectl edit PLURAL.GROUP NAME -n NAMESPACE`. \
             For a value in the status, add `--subresource status`. Delete no resource and no CRD",
        );
    }
    if kinds.contains(&HazardKind::NotServed) {
        output::note(
            "help",
            "`--all-versions` serves every version, and `--api-version` chooses another one",
        );
    }
    Ok(Exit::errors_if(harmed > 0))
}
