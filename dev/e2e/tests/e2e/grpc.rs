//! The example server, through `buf curl` and its reflection.

use std::{
    io::{BufRead, BufReader},
    process::{Command, Stdio},
};

use blanketops_contract::{AnyResource, manifest};
use serde_json::{Value, json};
use testkit::{Ran, shop, whole_shop};

use crate::programs::{Running, built, tool};

fn typed(text: &str) -> Value {
    let any = |resource: AnyResource| {
        let mut any = json!(resource.to_proto_json().unwrap().parse::<Value>().unwrap());
        any["@type"] = format!("type.googleapis.com/{}", resource.type_name()).into();
        any
    };
    json!({"typed": manifest::all_from_str::<AnyResource>(text).unwrap().into_iter().map(any).collect::<Value>()})
}

#[test]
fn each_method_answers_good_and_bad_input() {
    let mut server =
        Running::start(Command::new(built("example-grpc-server")).arg("0").stdout(Stdio::piped()));
    let address = BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let call = |method: &str, request: Value| {
        let mut curl = tool("buf curl --protocol grpc --http2-prior-knowledge --data @-");
        Ran::of(
            curl.arg(format!("{address}/blanketops.contract.v1alpha1.ContractService/{method}")),
            request.to_string(),
        )
    };

    let wrong = whole_shop().replace("size: 2", "size: 0");
    assert_eq!(
        call("Validate", json!({"resources": {"manifest": whole_shop()}, "complete": true})).ending(0).json(),
        json!({"valid": true})
    );
    for resources in [json!({"manifest": wrong}), typed(&wrong)] {
        assert_eq!(
            call("Validate", json!({"resources": resources})).ending(0).json()["violations"][0]["path"],
            "spec.contract.size"
        );
    }
    let converted =
        call("Convert", json!({"resources": typed(&shop("route", &[])), "version": "v1"})).ending(0).json();
    assert_eq!(converted["resources"], typed(&shop("route", &[("v1alpha1", "v1")])));
    let resolved = call("Resolve", json!({"resources": {"manifest": whole_shop()}})).ending(0).json();
    assert_eq!(
        (&resolved["status"]["phase"], &resolved["secrets"]["store"]),
        (&json!("ENVIRONMENT_PHASE_PENDING"), &json!("blanketops-environments-aws"))
    );

    let alpha_only = shop("deployment", &[]) + "    gitOwner: a\n";
    for (method, request, says) in [
        ("Validate", json!({}), "exactly one of"),
        (
            "Convert",
            json!({"resources": {"manifest": alpha_only}, "version": "v1"}),
            "spec.contract.gitOwner",
        ),
        ("Resolve", json!({"resources": {"manifest": "a: ["}}), "not valid YAML"),
    ] {
        let refused = call(method, request);
        assert!(
            ["invalid_argument", "google.rpc.BadRequest", says]
                .iter()
                .all(|words| refused.err.contains(words)),
            "{refused:?}"
        );
    }
    let too_large = call("Validate", json!({"resources": {"manifest": "#".repeat(5 << 20)}}));
    assert!(too_large.err.contains("out_of_range"), "{too_large:?}");
}
