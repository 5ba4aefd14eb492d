//! etcd and kube-apiserver, for one test.

use std::{fs::File, process::Command};

use blanketops_contract::{Kind, Version};
use kube::{Client, Config, config::Kubeconfig};
use serde_json::{Value, json};
use testkit::{Ran, Scratch};

use crate::{
    platform_crds,
    programs::{Running, blanketops, eventually, free_ports, tool},
};

pub struct Cluster {
    programs: Vec<Running>,
    folder: Scratch,
    etcd: String,
    api_server: String,
}

impl Cluster {
    pub fn start() -> Self {
        Self::with_server("kube-apiserver")
    }

    /// Starts the oldest Kubernetes that the manual names.
    pub fn start_oldest() -> Self {
        Self::with_server("kube-apiserver-1.30")
    }

    fn with_server(program: &str) -> Self {
        let [etcd, peer, api] = free_ports();
        let kubeconfig = json!({
            "apiVersion": "v1", "kind": "Config", "current-context": "test",
            "clusters": [{"name": "test", "cluster": {"server": format!("https://127.0.0.1:{api}"), "insecure-skip-tls-verify": true}}],
            "users": [{"name": "test", "user": {"token": "test"}}],
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test", "namespace": "dev"}}],
        });
        let files = [
            ("kubeconfig", kubeconfig.to_string()),
            ("tokens.csv", "test,test,1,system:masters\n".to_owned()),
        ];
        let etcd = format!("http://127.0.0.1:{etcd}");
        let api_server = format!(
            "{program} --etcd-servers={etcd} --cert-dir=certificates --secure-port={api} --bind-address=127.0.0.1
            --advertise-address=127.0.0.1 --endpoint-reconciler-type=none --service-account-issuer=https://localhost
            --service-account-key-file=accounts.key --service-account-signing-key-file=accounts.key --token-auth-file=tokens.csv
            --authorization-mode=RBAC"
        );
        let mut cluster =
            Self { programs: Vec::new(), folder: Scratch::with(&files), etcd: etcd.clone(), api_server };
        Ran::of(&mut cluster.inside(tool("openssl genrsa -out accounts.key 2048")), "").ending(0);
        cluster.run(tool(&format!(
            "etcd --data-dir etcd --listen-client-urls {etcd} --advertise-client-urls {etcd} --listen-peer-urls http://127.0.0.1:{peer}"
        )));
        cluster.run(tool(&cluster.api_server));
        eventually("ok", || cluster.kubectl("get --raw /readyz", "").out);
        cluster.kubectl("create namespace dev", "").ending(0);
        cluster
    }

    /// Kills the API server, calls `meanwhile`, and starts it again.
    pub fn restart(&mut self, meanwhile: impl FnOnce(&Self)) {
        _ = self.programs[1].0.kill();
        _ = self.programs[1].0.wait();
        meanwhile(self);
        self.run(tool(&self.api_server));
        self.programs.swap_remove(1);
        eventually("ok", || self.kubectl("get --raw /readyz", "").out);
    }

    /// Deletes an object behind the API server's back, so that no watch hears of it.
    pub fn delete_from_etcd(&self, key: &str) {
        let delete = tool(&format!("etcdctl --endpoints {} del /registry/{key}", self.etcd));
        assert_eq!(Ran::of(&mut self.inside(delete), "").ending(0).out, "1\n");
    }

    pub fn inside(&self, mut command: Command) -> Command {
        command
            .current_dir(self.folder.path(""))
            .env("KUBECONFIG", self.folder.path("kubeconfig"))
            .env("KUBECACHEDIR", self.folder.path("cache"));
        command.env("NO_PROXY", "127.0.0.1").env_remove("HTTPS_PROXY").env_remove("https_proxy");
        command
    }

    /// Runs a program against the cluster until the test ends.
    pub fn run(&mut self, command: Command) {
        let log = File::create(self.folder.path(&format!("{}.log", self.programs.len()))).unwrap();
        self.programs.push(Running::start(self.inside(command).stdout(log.try_clone().unwrap()).stderr(log)));
    }

    /// What the program that was started last has printed.
    pub fn last_log(&self) -> String {
        std::fs::read_to_string(self.folder.path(&format!("{}.log", self.programs.len() - 1))).unwrap()
    }

    pub fn kubectl(&self, arguments: &str, input: impl AsRef<[u8]>) -> Ran {
        Ran::of(&mut self.inside(tool(&format!("kubectl {arguments}"))), input)
    }

    pub fn shell(&self, script: &str) -> Ran {
        Ran::of(self.inside(tool("bash -euo pipefail -c")).arg(script), "")
    }

    /// The keys and values in etcd at and under a key, or of all our groups.
    pub fn stored(&self, key: &str) -> String {
        let groups =
            ["environments", "events", "networks", "sources"].map(|group| format!("{group}.blanketops.dev"));
        let keys = if key.is_empty() { groups.into() } else { vec![key.to_owned()] };
        let get = |key| tool(&format!("etcdctl --endpoints {} get --prefix /registry/{key}", self.etcd));
        keys.into_iter().map(|key| Ran::of(&mut self.inside(get(key)), "").ending(0).out).collect()
    }

    /// Runs `kubectl edit`, with a script for sed as the editor.
    pub fn edit(&self, arguments: &str, script: &str) {
        self.folder.write("edit.sed", script);
        let mut edit = self.inside(tool(&format!("kubectl edit {arguments}")));
        Ran::of(edit.env("KUBE_EDITOR", "sed -i -f edit.sed"), "").ending(0);
    }

    /// Installs our CRDs as a user would, with kubectl's client-side apply.
    pub fn install(&self, flags: &str) {
        self.apply_crds(&blanketops(&format!("crds {flags}"), "").ending(0).out);
    }

    /// Installs CRDs that say what the platform's do: any contract, and a status of `conditions` and `contract`.
    pub fn install_the_platforms(&self) {
        self.apply_crds(&platform_crds::all(&[Version::V1alpha1], &platform_crds::status()));
    }

    /// Installs CRDs like the platform's, but for these versions and with any status.
    pub fn install_like_the_platform(&self, versions: &[Version]) {
        self.apply_crds(&platform_crds::all(versions, &platform_crds::any_object()));
    }

    pub fn apply_crds(&self, crds: &str) {
        assert_eq!(self.kubectl("apply --filename -", crds).ending(0).err, "");
        eventually(0, || self.kubectl("wait --for condition=established crd --all", "").status);
    }

    pub async fn client(&self) -> Client {
        Client::try_from(self.config().await).unwrap()
    }

    /// A client that acts as another user, who has only the rights that a test gives it.
    pub async fn client_as(&self, user: &str, groups: &[&str]) -> Client {
        let mut config = self.config().await;
        config.auth_info.impersonate = Some(user.to_owned());
        config.auth_info.impersonate_groups = Some(groups.iter().map(ToString::to_string).collect());
        Client::try_from(config).unwrap()
    }

    async fn config(&self) -> Config {
        let kubeconfig = Kubeconfig::read_from(self.folder.path("kubeconfig")).unwrap();
        Config::from_custom_kubeconfig(kubeconfig, &Default::default()).await.unwrap()
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        for index in (0..self.programs.len()).filter(|_| std::thread::panicking()) {
            let log = std::fs::read_to_string(self.folder.path(&format!("{index}.log"))).unwrap_or_default();
            eprintln!(
                "program {index} ended its log with:\n{}",
                &log[log.ceil_char_boundary(log.len().saturating_sub(1000))..]
            );
        }
    }
}

/// The nine kinds for `kubectl get`.
pub fn all_kinds() -> String {
    Kind::ALL.iter().map(|kind| format!("{}.{}", kind.plural(), kind.group())).collect::<Vec<_>>().join(",")
}

/// The URL of the collection that an object belongs in.
pub fn collection_of(object: &Value) -> String {
    let kind: Kind = object["kind"].as_str().unwrap().parse().unwrap();
    format!("/apis/{}/namespaces/dev/{}", object["apiVersion"].as_str().unwrap(), kind.plural())
}

/// Returns the server's answer, or the message of its refusal. The methods `MERGE` and `APPLY` are those patches.
pub async fn send(client: &Client, method: &str, url: &str, body: &Value) -> Result<Value, String> {
    let (method, content_type) = match method {
        "MERGE" => ("PATCH", "merge-patch+json"),
        "APPLY" => ("PATCH", "apply-patch+yaml"),
        _ => (method, "json"),
    };
    let request = http::Request::builder().method(method).uri(url);
    let request = request.header("content-type", format!("application/{content_type}"));
    match client.request_text(request.body(body.to_string().into_bytes()).unwrap()).await {
        Ok(text) => Ok(text.parse().unwrap()),
        Err(kube::Error::Api(status)) => Err(format!("{}: {}", status.code, status.message)),
        Err(other) => Err(format!("no answer: {other}")),
    }
}

/// Why the server would not create an object.
pub async fn dry_run(client: &Client, object: &Value) -> Option<String> {
    let url = format!("{}?dryRun=All&fieldValidation=Strict", collection_of(object));
    let refusal = send(client, "POST", &url, object).await.err()?;
    assert!(["400", "403", "422"].iter().any(|code| refusal.starts_with(code)), "{refusal:.500}");
    Some(refusal)
}
