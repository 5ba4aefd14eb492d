//! An operator for Environments and Deployments. It runs on the platform's CRDs and on ours.

mod deployments;
mod environments;
mod workloads;

use std::sync::Arc;

use blanketops_contract::kube::{LiveCatalog, UpdateError};

struct Context {
    client: kube::Client,
    catalog: LiveCatalog,
}

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error(transparent)]
    Cluster(#[from] kube::Error),
    #[error(transparent)]
    Status(#[from] UpdateError),
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let client = kube::Client::try_default().await?;
    let catalog = LiveCatalog::start(&client);
    // Until every kind has been listed, a resource that exists could be taken for missing.
    catalog.ready().await?;
    let context = Arc::new(Context { client, catalog });
    tokio::join!(environments::run(Arc::clone(&context)), deployments::run(context));
    Ok(())
}
