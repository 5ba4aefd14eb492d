//! Wherever a wrong resource stands in a repository, the check has a finding.

use serde_json::{Value, json};
use testkit::{Scratch, Seeded};

use crate::{programs::git, repository::run};

const URL: &str = "https://git.example.com/example-org/fleet.git";

fn unit(name: &str, size: i32) -> Value {
    json!({
        "apiVersion": "environments.blanketops.dev/v1alpha1", "kind": "ServiceUnit", "metadata": {"name": name, "namespace": "dev"},
        "spec": {"contract": {"type": "static", "image": "web:1", "containerPort": 80, "size": size}},
    })
}

fn object(api_version: &str, kind: &str, name: &str, spec: Value) -> Value {
    json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name, "namespace": "flux-system"}, "spec": spec})
}

struct Repository {
    folder: Scratch,
    dice: Seeded,
    count: usize,
    /// How the wrong resource has been wrapped so far.
    story: Vec<&'static str>,
}

impl Repository {
    fn name(&mut self) -> String {
        self.count += 1;
        format!("n{}", self.count)
    }

    /// Puts a document into a new folder, and returns that.
    fn folder_with(&mut self, document: &Value) -> String {
        let name = self.name();
        self.folder.write(&format!("{name}/all.yaml"), format!("{}\n---\n{document}", unit(&name, 1)));
        if self.dice.one_in(2) {
            self.folder.write(&format!("{name}/kustomization.yaml"), "resources: [all.yaml]");
        }
        name
    }

    /// A chart that prints each of its `resources`, or ignores them.
    fn chart(&mut self) -> String {
        let name = self.name();
        self.folder.write(&format!("{name}/Chart.yaml"), "{apiVersion: v2, name: raw, version: 1.0.0}");
        let printing = "{{ range .Values.resources }}\n---\n{{ toYaml . }}\n{{ end }}";
        let template = if self.dice.one_in(4) { unit(&name, 1).to_string() } else { printing.to_owned() };
        self.folder.write(&format!("{name}/templates/all.yaml"), template);
        name
    }

    /// Leaves the document of a folder only in a tag, or else names a tag that the clone lacks.
    fn pin(&mut self, path: &str) -> String {
        let tag = self.name();
        if !self.dice.one_in(3) {
            git(&self.folder.path(""), "add .");
            git(&self.folder.path(""), "commit --allow-empty --message a");
            git(&self.folder.path(""), &format!("tag {tag}"));
            self.folder.write(&format!("{path}/all.yaml"), unit(path, 1).to_string());
        }
        tag
    }

    /// Returns an object that delivers a document, or holds it.
    fn wrapped(&mut self, inner: &Value) -> Value {
        let name = self.name();
        let own = json!({"kind": "GitRepository", "name": "flux-system"});
        let flux = |spec| object("kustomize.toolkit.fluxcd.io/v1", "Kustomization", &name, spec);
        let release = |spec| object("helm.toolkit.fluxcd.io/v2", "HelmRelease", &name, spec);
        let argo = |source| object("argoproj.io/v1alpha1", "Application", &name, json!({"source": source}));
        let set = |generator, source| {
            let template =
                json!({"metadata": {"name": format!("{name}-{{{{n}}}}")}, "spec": {"source": source}});
            object(
                "argoproj.io/v1alpha1",
                "ApplicationSet",
                &name,
                json!({"generators": [generator], "template": template}),
            )
        };
        let values = json!({"resources": [inner]});
        let ways = [
            "flux",
            "foreign flux",
            "pinned flux",
            "release",
            "foreign release",
            "argo",
            "pinned argo",
            "text",
            "set",
            "unknown set",
            "resource set",
            "work",
        ];
        let way = *self.dice.pick(&ways);
        self.story.push(way);
        match way {
            "flux" => flux(json!({"path": self.folder_with(inner), "sourceRef": own})),
            "foreign flux" => flux(
                json!({"path": self.folder_with(inner), "sourceRef": {"kind": "OCIRepository", "name": "other"}}),
            ),
            "pinned flux" => {
                let path = self.folder_with(inner);
                let source = object(
                    "source.toolkit.fluxcd.io/v1",
                    "GitRepository",
                    &name,
                    json!({"url": URL, "ref": {"tag": self.pin(&path)}}),
                );
                self.folder.write(&format!("prod/{name}.yaml"), source.to_string());
                flux(json!({"path": path, "sourceRef": {"kind": "GitRepository", "name": name}}))
            }
            "release" => release(
                json!({"chart": {"spec": {"chart": self.chart(), "sourceRef": own}}, "values": values}),
            ),
            "foreign release" => {
                release(json!({"chartRef": {"kind": "OCIRepository", "name": "raw"}, "values": values}))
            }
            "argo" => argo(json!({"repoURL": URL, "path": self.folder_with(inner)})),
            "pinned argo" => {
                let path = self.folder_with(inner);
                argo(json!({"repoURL": URL, "targetRevision": self.pin(&path), "path": path}))
            }
            "text" => {
                argo(json!({"repoURL": URL, "path": self.chart(), "helm": {"values": values.to_string()}}))
            }
            "set" => set(
                json!({"list": {"elements": [{"n": "a"}]}}),
                json!({"repoURL": URL, "path": self.folder_with(inner)}),
            ),
            "unknown set" => {
                set(json!({"pullRequest": {}}), json!({"repoURL": URL, "path": self.folder_with(inner)}))
            }
            "resource set" => object("fluxcd.controlplane.io/v1", "ResourceSet", &name, values),
            _ => object(
                "work.example.com/v1",
                "ManifestWork",
                &name,
                json!({"workload": {"manifests": [inner]}}),
            ),
        }
    }
}

/// Returns the findings of a repository whose innermost resource has this size.
fn findings(seed: u64, size: i32) -> (Vec<Value>, Vec<&'static str>) {
    let mut repository = Repository {
        folder: Scratch::with(&[("blanketops.toml", "platform = 'none'")]),
        dice: Seeded(seed),
        count: 0,
        story: Vec::new(),
    };
    git(&repository.folder.path(""), "init");
    git(&repository.folder.path(""), &format!("remote add origin {URL}"));
    repository.folder.write("prod/flux-system/gotk-sync.yaml", "");
    repository.folder.write("prod/unit.yaml", unit("other", 1).to_string());
    let mut document = unit("api", size);
    for _ in 0..repository.dice.below(4) {
        document = repository.wrapped(&document);
    }
    let path = *repository.dice.pick(&[
        "prod/top.yaml",
        "prod/top.yaml",
        "prod/top.yaml",
        "loose/top.json",
        "helmfile.yaml.gotmpl",
    ]);
    repository.story.push(path);
    repository.folder.write(path, document.to_string());
    let report = run(&repository.folder, "check --format json").json();
    (report["diagnostics"].as_array().unwrap().clone(), repository.story)
}

#[test]
fn a_wrong_resource_gets_a_finding_wherever_it_stands() {
    let mut silent = Vec::new();
    let mut clean_passes = 0;
    for seed in 0..200 {
        let (found, story) = findings(seed, 0);
        // Either the mistake is found, or the report says what it has not covered.
        let is_said = |finding: &Value| {
            ["out-of-range", "render-skipped", "undelivered"].iter().any(|rule| finding["rule"] == *rule)
        };
        silent.extend((!found.iter().any(is_said)).then(|| format!("seed {seed}: {story:?} {found:?}")));
        clean_passes += usize::from(seed < 50 && findings(seed, 1).0.is_empty());
    }
    assert!(silent.is_empty(), "{}", silent.join("\n"));
    assert!(
        clean_passes >= 10,
        "only {clean_passes} of 50 pass with a right resource, so a finding says little"
    );
}
