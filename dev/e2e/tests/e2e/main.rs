//! Tests with the real thing, all on loopback. `cargo mage e2e` builds the programs that they start.

mod agreement;
mod cluster;
mod corpus;
mod crds;
mod git_remote;
mod grpc;
mod kustomize;
mod languages;
mod operator;
mod programs;
