//! The webhook as a server: before an API server, before bad clients, and while it changes or stops.

use std::{
    io::{Read, Write},
    net::TcpStream,
    sync::atomic::{AtomicBool, Ordering},
};

use blanketops_contract::{Version, manifest::Source};
use serde_json::{Value, json};
use testkit::{
    Ran, shop,
    webhook::{Webhook, issue_certificate, review_of},
};

use crate::{
    cluster::Cluster,
    programs::{blanketops, built, eventually, tool},
};

pub fn start(settings: &str, flags: &str) -> Webhook {
    Webhook::start(&built("blanketops-webhook"), settings, flags)
}

fn review(kind: &str, edits: &[(&str, &str)]) -> String {
    review_of(&Source::new(&shop(kind, edits)).documents().next().unwrap().to_value().unwrap())
}

pub fn install(cluster: &Cluster, webhook: &Webhook) {
    // No kubelet and no cert-manager runs here, so the Service gives way to the webhook on loopback.
    let rendered = Ran::of(&mut tool("kustomize build crates/webhook/deploy"), "").ending(0).out;
    let crd = blanketops(
        &format!(
            "crds --all-versions --webhook-url https://a --webhook-ca {}",
            webhook.folder.path("ca.crt").display()
        ),
        "",
    )
    .out;
    let first = |text: &str| Source::new(text).documents().next().unwrap().to_value().unwrap();
    let authority = first(&crd)["spec"]["conversion"]["webhook"]["clientConfig"]["caBundle"].take();
    let converting = first(&blanketops("crds --all-versions", "").out);
    for document in Source::new(&rendered).documents() {
        let mut object = document.to_value().unwrap();
        if let Some(config) = object.pointer_mut("/webhooks/0/clientConfig") {
            config["service"]["path"] = "/convert".into();
            assert_eq!(*config, converting["spec"]["conversion"]["webhook"]["clientConfig"]);
            *config = json!({"url": format!("https://{}/validate", webhook.address), "caBundle": authority});
            assert_eq!(object["metadata"]["annotations"], converting["metadata"]["annotations"]);
        }
        if object["apiVersion"] != "cert-manager.io/v1" {
            assert_eq!(cluster.kubectl("apply --filename -", object.to_string()).ending(0).err, "");
        }
    }
}

#[test]
fn the_shipped_manifests_validate_through_the_engine_with_the_settings() {
    let rule = |name, require| {
        format!("[[rule]]\nname = '{name}'\nkinds = ['ServiceUnit']\nrequire = '{require}'\nmessage = 'no'\n")
    };
    let webhook =
        start(&(rule("few", "object.spec.contract.size < 9") + &rule("composed", "environment != null")), "");
    assert!(webhook.log().contains("the rule `composed` is left out"));
    let cluster = Cluster::start();
    cluster.install_like_the_platform(&[Version::V1alpha1]);
    let wrong = |name| shop("route", &[("shop-route", name), ("tlsEnabled", "tlsEnable")]);
    cluster.kubectl("create --filename -", wrong("old")).ending(0);

    install(&cluster, &webhook);
    let create = |text: String| cluster.kubectl("create --dry-run=server --filename -", text);
    eventually(true, || create(wrong("new")).err.contains("spec.contract.tlsEnable"));
    assert!(create(shop("serviceunit", &[("size: 2", "size: 9")])).ending(1).err.contains("no [few]"));
    create(testkit::whole_shop()).ending(0);
    assert!(cluster.kubectl("label route old a=b", "").ending(0).err.contains("Warning"));
    cluster.kubectl("delete route old", "").ending(0);
}

#[test]
fn a_malformed_request_gets_a_4xx_and_harms_nothing() {
    let webhook = start("", "--body-limit 1 --timeout 2");
    let send = |text: &str| webhook.connect().unwrap().send(text).unwrap().0;
    let post = |path, body: &str| webhook.connect().unwrap().post(path, body).unwrap();
    let conversion = |desired, objects| {
        json!({"request": {"uid": "1", "desiredAPIVersion": desired, "objects": objects}}).to_string()
    };
    for body in [
        "",
        "{",
        "{}",
        "[]",
        "null",
        r#"{"request":"hunter2"}"#,
        &"[".repeat(100_000),
        &conversion("a/v9", json!([])),
        &conversion("a/v1", json!([1])),
    ] {
        assert_eq!([post("/validate", body).0, post("/convert", body).0], [400; 2], "{body:.50}");
    }
    assert_eq!(post("/other", "{}").0, 404);
    assert_eq!(send("GET /validate HTTP/1.1\r\n\r\n"), 405);
    assert_eq!(send("POST /validate HTTP/1.1\r\ncontent-length: 2000000\r\n\r\n"), 413);
    assert_eq!(
        send(&format!(
            "POST /validate HTTP/1.1\r\ntransfer-encoding: chunked\r\n\r\n100001\r\n{}",
            " ".repeat(0x100001)
        )),
        413
    );
    assert_eq!(send("POST /validate HTTP/1.1\r\ncontent-length: 9\r\n\r\n{"), 408);
    assert_eq!(send("\u{1}\r\n\r\n"), 400);
    for start in ["", "GET / HTTP/1.1\r\n\r\n"] {
        let mut without_tls = TcpStream::connect(webhook.address).unwrap();
        without_tls.write_all(start.as_bytes()).unwrap();
        // This returns only when the server hangs up.
        _ = without_tls.read_to_end(&mut Vec::new());
    }

    let (status, answer) = post(
        "/validate",
        &review("build", &[("git@git.example.com:", "https://me:hunter2@git.example.com/")]),
    );
    assert_eq!((status, &answer.parse::<Value>().unwrap()["response"]["allowed"]), (200, &json!(false)));
    assert!(
        webhook.log().contains("refused Build dev/shop-build")
            && !(webhook.log() + &answer).contains("hunter2")
    );
    let metrics = webhook.get("/metrics").unwrap().1;
    for line in [r#"{path="/validate",outcome="refused"} 1"#, r#"{path="/convert",outcome="malformed"} 9"#] {
        assert!(metrics.contains(&format!("blanketops_webhook_requests_total{line}")), "{metrics}");
    }
}

#[test]
fn a_certificate_is_replaced_under_load_without_a_failed_request() {
    let webhook = start("", "");
    let body = review("route", &[]);
    let is_done = AtomicBool::new(false);
    let served = || {
        let mut connection = webhook.connect().unwrap();
        assert_eq!(connection.post("/validate", &body).unwrap().0, 200);
        connection.0.get_ref().conn.peer_certificates().unwrap()[0].to_vec()
    };
    let mut lasting = webhook.connect().unwrap();
    assert_eq!(lasting.post("/validate", &body).unwrap().0, 200);
    let requests: usize = std::thread::scope(|scope| {
        let load = || std::iter::repeat_with(served).take_while(|_| !is_done.load(Ordering::Relaxed)).count();
        let clients = [(); 4].map(|()| scope.spawn(load));
        let changes = scope.spawn(|| {
            webhook.folder.write("tls.crt", "half writ");
            eventually(true, || webhook.log().contains("keeping the certificate in use"));
            for _ in 0..2 {
                let old = served();
                issue_certificate(&webhook.folder);
                eventually(true, || served() != old);
            }
        });
        let outcome = changes.join();
        is_done.store(true, Ordering::Relaxed);
        outcome.unwrap();
        clients.map(|client| client.join().unwrap()).iter().sum()
    });
    println!("{requests} requests, each on a new connection");
    assert!(requests > 0 && lasting.post("/validate", &body).unwrap().0 == 200);
}

#[test]
fn it_stops_being_ready_and_then_finishes_what_it_has_begun() {
    let mut webhook = start("", "--drain 3");
    let body = review("route", &[]);
    assert_eq!(webhook.get("/readyz").unwrap().0, 200);
    let mut begun = webhook.connect().unwrap();
    let head =
        format!("POST /validate HTTP/1.1\r\nexpect: 100-continue\r\ncontent-length: {}\r\n\r\n", body.len());
    assert_eq!(begun.send(&head).unwrap().0, 100);

    Ran::of(tool("bash -c").arg(format!("kill {}", webhook.process.id())), "").ending(0);
    eventually(503, || webhook.get("/readyz").unwrap().0);
    assert_eq!(webhook.get("/healthz").unwrap().0, 200);
    eventually(true, || webhook.log().contains("no longer listening"));
    assert_eq!(begun.send(&body).unwrap().0, 200);
    assert!(webhook.process.wait().unwrap().success());
}

#[test]
fn the_shipped_manifests_follow_an_overlay_into_its_namespace() {
    let folder = testkit::Scratch::copy_of(&testkit::root().join("crates/webhook/deploy"));
    let overlay = testkit::Scratch::empty();
    for file in testkit::files_under(&folder.path("")) {
        overlay.write(&format!("base/{file}"), std::fs::read(folder.path(&file)).unwrap());
    }
    overlay.write("kustomization.yaml", "namespace: policy\nresources: [base]");
    let rendered = Ran::of(tool("kustomize build").arg(overlay.path("")), "").ending(0).out;
    assert!(
        rendered.contains("- blanketops-webhook.policy.svc")
            && rendered.contains("from: policy/blanketops-webhook")
    );
    assert!(!rendered.contains("namespace: blanketops-webhook"), "{rendered}");
}

#[test]
fn a_client_that_does_not_read_is_dropped_and_an_absurd_timeout_is_refused() {
    let webhook = start("", "--timeout 1");
    let object = json!({"apiVersion": "a/v1", "kind": "A", "text": "a".repeat(1 << 20)});
    let body = json!({"request": {"uid": "1", "desiredAPIVersion": "a/v1", "objects": vec![object; 12]}})
        .to_string();
    let mut connection = webhook.connect().unwrap();
    let stream = connection.0.get_mut();
    write!(stream, "POST /convert HTTP/1.1\r\ncontent-length: {}\r\n\r\n{body}", body.len()).unwrap();
    // Writing fails once the server has hung up.
    eventually(true, || stream.sock.write_all(b" ").is_err());

    let mut absurd = std::process::Command::new(built("blanketops-webhook"));
    let ran = Ran::of(absurd.args(["--tls-cert=a", "--tls-key=a", "--timeout=18446744073709551615"]), "");
    assert!(ran.ending(2).err.contains("1..=600"));
}

#[test]
fn another_version_is_judged_with_what_its_annotation_holds() {
    let webhook = start("platform = '0.8'", "");
    let answer = |owner: &str| {
        let text = testkit::read("examples/shop/deployment.yaml") + &format!("    gitOwner: {owner}\n");
        let stored = Source::new(&text).documents().next().unwrap().to_value().unwrap();
        let stable = blanketops_contract::kube::convert_stored(stored, Version::V1);
        assert!(stable["spec"]["contract"]["gitOwner"].is_null());
        webhook.connect().unwrap().post("/validate", &review_of(&stable)).unwrap().1
    };
    assert!(answer("example-org").contains(r#""allowed":true"#), "{}", answer("example-org"));
    assert!(answer("[]").contains(r#""allowed":false"#), "{}", answer("[]"));
}
