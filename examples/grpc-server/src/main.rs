//! Serves `ContractService` on loopback, with reflection.
//!
//! The one argument is the port, 50051 by default. With 0 the system picks one.

use std::{net::Ipv4Addr, time::SystemTime};

use blanketops_contract::{FILE_DESCRIPTOR_SET, grpc::Contract};
use tonic::transport::{Server, server::TcpIncoming};

#[tokio::main]
async fn main() -> anyhow::Result<()> {
    let port = std::env::args().nth(1).map_or(Ok(50051), |port| port.parse())?;
    let incoming = TcpIncoming::bind((Ipv4Addr::LOCALHOST, port).into())?;
    println!("http://{}", incoming.local_addr()?);

    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(FILE_DESCRIPTOR_SET)
    };
    Server::builder()
        .add_service(Contract::new(SystemTime::now).into_service())
        .add_service(reflection().build_v1()?)
        .add_service(reflection().build_v1alpha()?)
        .serve_with_incoming(incoming)
        .await?;
    Ok(())
}
