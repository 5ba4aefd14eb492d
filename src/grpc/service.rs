use std::time::SystemTime;

use tonic::{Request, Response, Status};

use super::{
    convert, resolve,
    v1alpha1::{
        ConvertRequest, ConvertResponse, ResolveRequest, ResolveResponse, ValidateRequest, ValidateResponse,
        contract_service_server::{ContractService, ContractServiceServer},
    },
    validate,
};
use crate::{check::Checker, validation::Validator};

/// The implementation of `ContractService`. It needs a tokio runtime.
///
/// ```
/// let service = blanketops_contract::grpc::Contract::new(std::time::SystemTime::now).into_service();
/// ```
#[derive(Clone, Debug)]
pub struct Contract {
    clock: fn() -> SystemTime,
    checker: Checker,
    max_request_bytes: usize,
}

impl Contract {
    /// Makes the service. It asks the clock when a `Resolve` request gives no time.
    pub fn new(clock: fn() -> SystemTime) -> Self {
        Self { clock, checker: Checker::new(), max_request_bytes: 4 << 20 }
    }

    /// Sets the validator for the requests that name no runtimes, or no release of the platform.
    #[must_use]
    pub fn validator(self, validator: Validator) -> Self {
        Self { checker: self.checker.validator(validator), ..self }
    }

    /// Sets the validator, the silenced rules and the rules of your own all at once.
    ///
    /// Each request still says whether its set is complete, and what its namespace is.
    #[must_use]
    pub fn checker(self, checker: Checker) -> Self {
        Self { checker, ..self }
    }

    /// Sets the size above which a request is refused unread, with `OUT_OF_RANGE`. The default is 4 MiB.
    #[must_use]
    pub fn max_request_bytes(self, max_request_bytes: usize) -> Self {
        Self { max_request_bytes, ..self }
    }

    /// Returns the service to mount, with its size limit.
    pub fn into_service(self) -> ContractServiceServer<Self> {
        let limit = self.max_request_bytes;
        ContractServiceServer::new(self).max_decoding_message_size(limit)
    }
}

#[tonic::async_trait]
impl ContractService for Contract {
    async fn validate(
        &self,
        request: Request<ValidateRequest>,
    ) -> Result<Response<ValidateResponse>, Status> {
        let checker = self.checker.clone();
        off_the_runtime(move || validate::answer(request.into_inner(), checker)).await
    }

    async fn convert(&self, request: Request<ConvertRequest>) -> Result<Response<ConvertResponse>, Status> {
        off_the_runtime(move || convert::answer(request.into_inner())).await
    }

    async fn resolve(&self, request: Request<ResolveRequest>) -> Result<Response<ResolveResponse>, Status> {
        let now = (self.clock)().into();
        let validator = self.checker.validator.clone();
        off_the_runtime(move || resolve::answer(request.into_inner(), validator, now)).await
    }
}

/// A large request takes long enough to hold up the server's other work.
async fn off_the_runtime<T: Send + 'static>(
    work: impl FnOnce() -> Result<T, Status> + Send + 'static,
) -> Result<Response<T>, Status> {
    tokio::task::spawn_blocking(work)
        .await
        .map_err(|error| Status::internal(error.to_string()))?
        .map(Response::new)
}
