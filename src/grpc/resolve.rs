use crate::{
    delivery::{ResourceSet, SecretsPlan},
    manifest::Reader,
    model::{
        convert::convert_lossy,
        generated::environments::{v1, v1alpha1::Environment},
        resource::AnyResource,
        time::Timestamp,
    },
};
use tonic::Status;

use super::{
    request::{self, Given, MANIFEST, bad_request},
    v1alpha1::{self as api, ResolveRequest, ResolveResponse},
};

pub fn answer(request: ResolveRequest, servers_time: Timestamp) -> Result<ResolveResponse, Status> {
    let now = request.now.unwrap_or(servers_time);
    if !now.is_valid() {
        return Err(bad_request([("now", "it is not in the years 1 to 9999".to_owned())]));
    }
    let mut set = ResourceSet::with_default_namespace(request::default_namespace(&request.namespace)?);
    let resources: Vec<AnyResource> = match request::given(request.resources)? {
        Given::Typed(resources) => resources,
        Given::Manifest(text) => match Reader::new().tolerate_unknown_fields(true).read_all(&text) {
            Ok(reading) => reading.value,
            Err(error) => {
                return Err(bad_request(error.iter().map(|problem| (MANIFEST, problem.to_string()))));
            }
        },
    };
    set.extend(&resources);
    let environments: Vec<Environment> = resources.iter().filter_map(|resource| resource.to().ok()).collect();
    let [environment] = &environments[..] else {
        return Err(bad_request([(
            "resources",
            format!("there must be one Environment, and there are {}", environments.len()),
        )]));
    };

    let composition = set.compose(environment);
    let previous = convert_lossy::<v1::Environment>(environment).ok().and_then(|(stable, _)| stable.status);
    let members = composition.members().iter().map(|member| api::Member {
        resource: Some(member.id().into()),
        health: member.health().to_string(),
        exists: member.exists(),
    });
    Ok(ResolveResponse {
        status: Some(composition.status(previous.as_ref(), now)),
        members: members.collect(),
        secrets: Some(plan(composition.secrets())),
    })
}

fn plan(plan: SecretsPlan) -> api::SecretsPlan {
    let keys = plan.keys.into_iter().map(|key| api::RemoteKey {
        path: key.path.to_owned(),
        remote_name: key.remote_name,
        required: key.required,
        consumers: key.consumers.iter().map(Into::into).collect(),
    });
    api::SecretsPlan {
        store: plan.store,
        keys: keys.collect(),
        external_secrets: plan.external_secrets.iter().map(|secret| secret.manifest.to_string()).collect(),
        derived_secrets: plan.derived_secrets.into_iter().map(|secret| secret.name).collect(),
    }
}
