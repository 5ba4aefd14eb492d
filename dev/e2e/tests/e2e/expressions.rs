//! A team's rule is true, false or failing as on the API server, or else it is declined.

use blanketops_contract::{
    Kind, Version,
    check::{CelRule, Checker, CustomRule, Expression, Role},
    manifest::Source,
    schema::{PolicyAction, PolicyOptions, admission_policies},
};
use serde_json::{Value, json};

use crate::{
    cel_dice,
    cluster::{Cluster, send},
    policies::enforce,
};

const BATCH: usize = 8;
/// What the manual, the examples and the tests have.
const OWN: [&str; 5] = [
    "object.spec.contract.size >= 2 // for rollouts",
    "object.metadata.?labels.?team.hasValue()",
    "object.spec.contract.?image.orValue('') == '' && !has(object.status)",
    "has(object.spec.contract.stackType) && object.spec.contract.type in ['static', 'build']",
    "object.spec.contract.image.startsWith('registry.example.com/') && !object.spec.contract.image.endsWith(':latest')",
];

fn unit() -> Value {
    json!({
        "apiVersion": "environments.blanketops.dev/v1alpha1", "kind": "ServiceUnit",
        "metadata": {"name": "web", "labels": {"team": "a"}, "finalizers": ["example.com/a", "example.com/b"]},
        "spec": {"contract": {"type": "static", "image": "registry.example.com/web:1", "containerPort": 80, "size": 2, "stackType": ""}},
    })
}

fn by_check(rule: &CustomRule) -> &'static str {
    let checker = Checker::new().default_namespace("dev").rule(rule.clone());
    let text = unit().to_string();
    let inputs = [checker.read("unit", Source::new(&text), Role::Named)];
    match checker.report(&inputs).entries.iter().find(|entry| entry.violation.rule_name() == rule.name()) {
        None => "true",
        Some(entry) if entry.violation.message == "BROKEN" => "false",
        Some(_) => "error",
    }
}

/// Whether the server takes a policy that has the expression where a team's rule would stand.
async fn is_taken_by_the_server(client: &kube::Client, any_policy: &Value, text: &str) -> bool {
    let mut policy = any_policy.clone();
    policy["metadata"]["name"] = "probe".into();
    policy["spec"]["validations"] =
        json!([{"expression": format!("[object].all(object, false || ({text}))")}]);
    let url = "/apis/admissionregistration.k8s.io/v1/validatingadmissionpolicies?dryRun=All";
    send(client, "POST", url, &policy).await.is_ok()
}

#[tokio::test]
async fn each_is_equal_or_declined() {
    let count = std::env::var("EXPRESSIONS").map_or(2000, |count| count.parse().unwrap());
    let generated = (0..count).map(cel_dice::condition);
    let mut rules = Vec::new();
    let mut declined = Vec::new();
    for (number, text) in OWN.map(str::to_owned).into_iter().chain(generated).enumerate() {
        match Expression::for_kinds(&text, &[Kind::ServiceUnit]) {
            Ok(expression) => {
                let mut rule = CelRule::new(expression, "BROKEN");
                rule.kinds = vec![Kind::ServiceUnit];
                rules.push((text, CustomRule::from_cel(&format!("r{number}"), rule).unwrap()));
            }
            Err(why) if number < OWN.len() => panic!("{text}: {why}"),
            Err(why) => declined.push((text, why)),
        }
    }
    assert!(rules.len() as u64 > count / 2, "only {} are taken", rules.len());

    let cluster = Cluster::start();
    cluster.install_like_the_platform(&[Version::V1alpha1]);
    let client = cluster.client().await;
    let mut wrong = Vec::new();
    let mut counts = std::collections::BTreeMap::<_, usize>::new();
    let checker = rules.iter().fold(Checker::new(), |checker, (_, rule)| checker.rule(rule.clone()));
    let mut objects =
        admission_policies(&PolicyOptions::new().checker(checker).action(PolicyAction::Warn)).objects;
    objects.retain(|object| object["metadata"]["name"].as_str().unwrap().contains("-rule-"));
    // The server cuts its warnings short once they are many, so a request meets only the batch that it is named after.
    for (number, (pair, (text, _))) in objects.chunks_mut(2).zip(&rules).enumerate() {
        pair[1]["spec"]["matchResources"] = json!({"resourceRules": [
            {"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["*"], "resources": ["*"], "resourceNames": [format!("b{}", number / BATCH)]},
        ]});
        for (object, plural) in
            pair.iter().zip(["validatingadmissionpolicies", "validatingadmissionpolicybindings"])
        {
            let answer =
                send(&client, "POST", &format!("/apis/admissionregistration.k8s.io/v1/{plural}"), object)
                    .await;
            wrong.extend(answer.err().map(|refusal| format!("{text} is refused: {refusal:.400}")));
        }
    }
    let mut valid_but_declined = Vec::new();
    for (text, why) in declined {
        if is_taken_by_the_server(&client, &objects[0], &text).await {
            valid_but_declined.push(format!("{text}: {why}"));
        }
    }
    enforce(&cluster, "--no-config --action audit");
    for (batch, rules) in rules.chunks(BATCH).enumerate() {
        let mut unit = unit();
        unit["metadata"]["name"] = format!("b{batch}").into();
        let warnings =
            cluster.kubectl("create --dry-run=server --filename -", unit.to_string()).ending(0).err;
        for (text, rule) in rules {
            let by_server =
                match warnings.lines().find(|line| line.contains(&format!("-rule-{}'", rule.name()))) {
                    None => "true",
                    Some(line) if line.contains(": BROKEN") => "false",
                    Some(_) => "error",
                };
            *counts.entry(by_server).or_default() += 1;
            if by_server != by_check(rule) {
                wrong.push(format!("{text} is {by_server} there, and {} here", by_check(rule)));
            }
        }
    }
    println!("of {count} generated expressions, {} are taken: {counts:?}", rules.len() - OWN.len());
    let valid = rules.len() - OWN.len() + valid_but_declined.len();
    println!(
        "{} of {valid} valid ones are declined:\n{}",
        valid_but_declined.len(),
        valid_but_declined.join("\n")
    );
    assert!(wrong.is_empty(), "{} differ:\n{}", wrong.len(), wrong.join("\n"));
    assert!(valid_but_declined.len() * 20 <= valid);
    assert!(counts.len() == 3 && counts.values().all(|&count| count > 50), "{counts:?}");
}
