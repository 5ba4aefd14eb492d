//! Encodes a message of its own that holds one of the contract's, and decodes it again.

use blanketops_contract::{common::v1::DeploymentPhase, environments::v1::Deployment};
use prost::Message;

include!(concat!(env!("OUT_DIR"), "/audit.v1.rs"));

fn main() -> Result<(), prost::DecodeError> {
    let deployment = Deployment::new("shop", Default::default());
    let sent =
        Rollout { actor: "ci".into(), deployment: Some(deployment), outcome: DeploymentPhase::Ready.into() };
    let received = Rollout::decode(&*sent.encode_to_vec())?;
    let name = received.deployment.as_ref().map_or("nothing", |deployment| &deployment.metadata().name);
    println!("{} rolled out {name}: {}", received.actor, received.outcome());
    Ok(())
}
