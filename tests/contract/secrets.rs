use blanketops_contract::delivery::{ResourceSet, SecretsPlan};
use testkit::shop;

use crate::support::{app, resources};

fn plan(changed: &[(&str, String)]) -> SecretsPlan {
    ResourceSet::from_iter(resources(&app(changed))).environments().next().unwrap().secrets()
}

#[test]
fn the_provider_decides_the_store_and_the_names() {
    for (store, name, private_key) in [
        ("{provider: vault}", "blanketops-environments-vault", "/blanketops/git/ssh-privatekey"),
        ("{provider: gcp}", "blanketops-environments-gcp", "blanketops_git_ssh-privatekey"),
        ("{provider: azure, storeName: ours}", "ours", "blanketops--git--ssh-privatekey"),
        ("null", "blanketops-environments-fake", "/blanketops/git/ssh-privatekey"),
    ] {
        let plan = plan(&[(
            "environment",
            shop("environment", &[("\n        provider: aws", &format!(" {store}"))]),
        )]);
        assert_eq!((&*plan.store, &*plan.keys[0].remote_name), (name, private_key));
        let git = plan.external_secrets.iter().find(|secret| secret.name == "shop-git").unwrap();
        assert_eq!(git.manifest["spec"]["data"][0]["remoteRef"]["key"], private_key);
        assert_eq!(plan.missing(|name| name == private_key).count(), 5);
    }
}

#[test]
fn external_secrets_of_the_shop() {
    let yaml: Vec<_> = plan(&[]).external_secrets.iter().map(|secret| secret.to_yaml().unwrap()).collect();
    insta::assert_snapshot!(yaml.join("---\n"));
}

#[test]
fn the_short_webhook_form_has_the_key_secret() {
    let long_form = "webhook:\n      secretRef:\n        name: shop-webhook\n        key: hmac";
    let plan = plan(&[("githubevent", shop("githubevent", &[(long_form, "webhookSecretRef: hook")]))]);
    let hook = plan.external_secrets.iter().find(|secret| secret.name == "hook").unwrap();
    assert_eq!(hook.manifest["spec"]["data"][0]["secretKey"], "secret");
}
