//! From a request to its response.

use std::{
    sync::{Arc, atomic::Ordering},
    time::Instant,
};

use http_body_util::{BodyExt, Full, LengthLimitError, Limited};
use hyper::{
    Method, Request, StatusCode,
    body::{Body, Bytes, Incoming},
    header::{CONTENT_TYPE, HeaderValue},
};

use crate::{
    Shared, log,
    reviews::{self, Answer, Malformed},
};

pub type Response = hyper::Response<Full<Bytes>>;
type Reviewer = fn(&[u8], &Shared) -> Result<Answer, Malformed>;

/// Judging takes many times a body's size in memory, so the requests above this size take turns.
const LARGE_BYTES: u64 = 256 << 10;
/// An API server takes objects of up to 3 MiB, and a review has two.
const MAX_VALIDATION_BYTES: usize = 7 << 20;

struct Refusal(StatusCode, String);

/// Serves the port that the API server calls.
pub async fn review(request: Request<Incoming>, shared: Arc<Shared>) -> Response {
    let (path, reviewer): (_, Reviewer) = match request.uri().path() {
        "/validate" => ("/validate", reviews::validate),
        "/convert" => ("/convert", reviews::convert),
        _ => return text(StatusCode::NOT_FOUND, "the paths are /validate and /convert"),
    };
    let started = Instant::now();
    let answer = tokio::time::timeout(shared.timeout, answer(request, reviewer, Arc::clone(&shared))).await;
    let too_slow =
        |_| Err(Refusal(StatusCode::REQUEST_TIMEOUT, "the request took longer than `--timeout`".to_owned()));
    let (outcome, response) = match answer.unwrap_or_else(too_slow) {
        Ok(Answer { outcome, body }) => (outcome, respond(StatusCode::OK, "application/json", body)),
        Err(Refusal(status, why)) => {
            log("warning", format_args!("{path}: {status}: {why}"));
            (if status.is_client_error() { "malformed" } else { "failed" }, text(status, &why))
        }
    };
    shared.metrics.count_request(path, outcome, started.elapsed());
    response
}

async fn answer(
    request: Request<Incoming>,
    reviewer: Reviewer,
    shared: Arc<Shared>,
) -> Result<Answer, Refusal> {
    let too_large = || {
        Refusal(
            StatusCode::PAYLOAD_TOO_LARGE,
            "the body is larger than `--body-limit`, or than any review".to_owned(),
        )
    };
    if request.method() != Method::POST {
        return Err(Refusal(StatusCode::METHOD_NOT_ALLOWED, "a review is sent with POST".to_owned()));
    }
    let limit = if request.uri().path() == "/validate" {
        shared.body_limit.min(MAX_VALIDATION_BYTES)
    } else {
        shared.body_limit
    };
    let size = request.body().size_hint();
    if size.lower() > limit as u64 {
        return Err(too_large());
    }
    let is_large = size.upper().is_none_or(|bytes| bytes > LARGE_BYTES);
    let turn = if is_large { Arc::clone(&shared.turn_of_the_large).acquire_owned().await.ok() } else { None };
    let body = Limited::new(request.into_body(), limit).collect().await.map_err(|error| {
        let cut_short = Refusal(StatusCode::BAD_REQUEST, "the body was cut short".to_owned());
        if error.is::<LengthLimitError>() { too_large() } else { cut_short }
    })?;
    // A long list must not keep the probes waiting.
    let judge = move || {
        // The work goes on if the request times out, and so must keep the turn.
        let _turn = turn;
        reviewer(&body.to_bytes(), &shared)
    };
    match tokio::task::spawn_blocking(judge).await {
        Ok(answer) => answer.map_err(|Malformed(why)| Refusal(StatusCode::BAD_REQUEST, why)),
        Err(_) => Err(Refusal(StatusCode::INTERNAL_SERVER_ERROR, "the review failed".to_owned())),
    }
}

/// Serves the port that the kubelet and Prometheus call.
pub async fn status(request: Request<Incoming>, shared: Arc<Shared>) -> Response {
    const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";
    match request.uri().path() {
        "/readyz" if shared.is_stopping.load(Ordering::Relaxed) => {
            text(StatusCode::SERVICE_UNAVAILABLE, "stopping")
        }
        "/healthz" | "/readyz" => text(StatusCode::OK, "ok"),
        "/metrics" => respond(StatusCode::OK, OPEN_METRICS, shared.metrics.text().into()),
        _ => text(StatusCode::NOT_FOUND, "the paths are /healthz, /readyz and /metrics"),
    }
}

fn text(status: StatusCode, line: &str) -> Response {
    respond(status, "text/plain; charset=utf-8", format!("{line}\n").into())
}

fn respond(status: StatusCode, content_type: &'static str, body: Vec<u8>) -> Response {
    let mut response = Response::new(body.into());
    *response.status_mut() = status;
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    response
}
