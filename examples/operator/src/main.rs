//! An operator for Environments and Deployments.
//!
//! It needs the CRDs of `blanketops crds`: the platform's own prune `status.phase`.

mod deployments;
mod environments;
mod workloads;

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error(transparent)]
    Cluster(#[from] kube::Error),
    #[error(transparent)]
    Status(#[from] blanketops_contract::manifest::WriteError),
}

#[tokio::main]
async fn main() -> Result<(), kube::Error> {
    let client = kube::Client::try_default().await?;
    tokio::join!(environments::run(client.clone()), deployments::run(client));
    Ok(())
}
