//! The two rules on a commit that is written out here.

use std::io;

use blanketops_contract::{
    Rule, Violation,
    check::{Checker, Role},
    manifest::Source,
};

use super::target::{Commit, FetchError, Target, TreeEntry};

/// A commit with one kustomization, at this path.
struct OneKustomization(&'static str);

impl Commit for OneKustomization {
    fn open(&mut self, path: &str) -> io::Result<TreeEntry> {
        Ok(match self.0.strip_prefix(path) {
            Some("") => TreeEntry::File(b"resources: []".to_vec()),
            Some(rest) => TreeEntry::Folder(vec![rest[1..].to_owned()]),
            None => TreeEntry::Missing,
        })
    }
}

fn verdict(text: Vec<u8>, has_release: bool, mut commit: OneKustomization) -> Option<Violation> {
    let checker = Checker::new();
    let input = checker.read("input", Source::from_bytes(text), Role::Named);
    let target = Target::of(&checker.resources(&input, |_| true).next().unwrap(), has_release).unwrap();
    match target.git_ref() {
        None | Some("main") => target.judge(&mut commit),
        Some(_) => Some(target.unreachable(&FetchError::NoSuchRef)),
    }
}

#[test]
fn each_example_breaks_its_rule_and_then_none() {
    for rule in [Rule::UnreachableRepository, Rule::InvalidManifests] {
        let judge = |text| verdict(text, false, OneKustomization("overlays/dev/kustomization.yaml"));
        assert_eq!(
            testkit::example(rule).map(judge).map(|found| found.map(|found| found.rule)),
            [Some(rule), None]
        );
    }
}

#[test]
fn the_folder_that_the_controller_makes_need_not_exist() {
    for (has_release, path, is_wrong) in
        [(true, "./overlays/dev", false), (true, "other", true), (false, "overlays/dev", true)]
    {
        let text = format!(
            "apiVersion: environments.blanketops.dev/v1alpha1\nkind: Deployment
metadata: {{name: a, labels: {{environments.blanketops.dev/type: dev}}}}
spec: {{contract: {{reconciliationStrategy: kustomize, manifestsRepo: {{url: 'https://example.com/a.git', path: {path}}}}}}}"
        );
        assert_eq!(
            verdict(text.into(), has_release, OneKustomization("elsewhere")).is_some(),
            is_wrong,
            "{path}"
        );
    }
}
