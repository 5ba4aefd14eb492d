//! etcd and kube-apiserver, for one test.

use std::{fs::File, process::Command};

use kube::{Client, Config, config::Kubeconfig};
use serde_json::json;
use testkit::{Ran, Scratch};

use crate::programs::{Running, blanketops, eventually, free_ports, tool};

pub struct Cluster {
    programs: Vec<Running>,
    folder: Scratch,
}

impl Cluster {
    pub fn start() -> Self {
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
        let mut cluster = Self { programs: Vec::new(), folder: Scratch::with(&files) };
        Ran::of(&mut cluster.inside(tool("openssl genrsa -out accounts.key 2048")), "").ending(0);
        let etcd = format!("http://127.0.0.1:{etcd}");
        cluster.run(tool(&format!(
            "etcd --data-dir etcd --listen-client-urls {etcd} --advertise-client-urls {etcd} --listen-peer-urls http://127.0.0.1:{peer}"
        )));
        cluster.run(tool(&format!(
            "kube-apiserver --etcd-servers={etcd} --cert-dir=certificates --secure-port={api} --bind-address=127.0.0.1
            --advertise-address=127.0.0.1 --endpoint-reconciler-type=none --service-account-issuer=https://localhost
            --service-account-key-file=accounts.key --service-account-signing-key-file=accounts.key --token-auth-file=tokens.csv"
        )));
        eventually("ok", || cluster.kubectl("get --raw /readyz", "").out);
        cluster.kubectl("create namespace dev", "").ending(0);
        cluster
    }

    fn inside(&self, mut command: Command) -> Command {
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

    pub fn kubectl(&self, arguments: &str, input: impl AsRef<[u8]>) -> Ran {
        Ran::of(&mut self.inside(tool(&format!("kubectl {arguments}"))), input)
    }

    /// Installs our CRDs as a user would, with kubectl's client-side apply.
    pub fn install(&self, flags: &str) {
        self.apply_crds(&blanketops(&format!("crds {flags}"), "").ending(0).out);
    }

    pub fn apply_crds(&self, crds: &str) {
        assert_eq!(self.kubectl("apply --filename -", crds).ending(0).err, "");
        eventually(0, || self.kubectl("wait --for condition=established crd --all", "").status);
    }

    pub async fn client(&self) -> Client {
        let kubeconfig = Kubeconfig::read_from(self.folder.path("kubeconfig")).unwrap();
        let config = Config::from_custom_kubeconfig(kubeconfig, &Default::default()).await.unwrap();
        Client::try_from(Config::clone(&config)).unwrap()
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
