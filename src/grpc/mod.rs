//! `ContractService`, which gives other languages the hand-written rules.
//!
//! Pass the service to your tonic server's `add_service`, and
//! [`FILE_DESCRIPTOR_SET`](crate::FILE_DESCRIPTOR_SET) to its reflection.
//!
//! ```
//! use blanketops_contract::grpc::Contract;
//!
//! let service = Contract::new(std::time::SystemTime::now).max_request_bytes(1 << 20).into_service();
//! ```

mod convert;
mod request;
mod resolve;
mod service;
mod validate;

pub use service::Contract;

/// The service's messages, client and server.
#[allow(missing_docs, clippy::all, clippy::missing_errors_doc)]
pub mod v1alpha1 {
    include!(concat!(env!("OUT_DIR"), "/blanketops.contract.v1alpha1.rs"));
}
