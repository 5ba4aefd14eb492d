//! What `/metrics` shows. No label takes its value from a request, so their number is bounded.

use std::time::Duration;

use prometheus_client::{
    encoding::text::encode,
    metrics::{
        counter::Counter,
        family::Family,
        histogram::{Histogram, exponential_buckets},
    },
    registry::Registry,
};

type Labels<const N: usize> = [(&'static str, &'static str); N];

pub struct Metrics {
    registry: Registry,
    requests: Family<Labels<2>, Counter>,
    seconds: Family<Labels<1>, Histogram, fn() -> Histogram>,
    reloads: Family<Labels<1>, Counter>,
}

impl Metrics {
    pub fn new() -> Self {
        let mut metrics = Self {
            registry: Registry::with_prefix("blanketops_webhook"),
            requests: Family::default(),
            seconds: Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.0005, 4.0, 9))),
            reloads: Family::default(),
        };
        let Self { registry, requests, seconds, reloads } = &mut metrics;
        registry.register("requests", "The requests that were answered", requests.clone());
        registry.register(
            "request_duration_seconds",
            "The time from a request's head to its answer",
            seconds.clone(),
        );
        registry.register("certificate_reloads", "The changes of the certificate's files", reloads.clone());
        metrics
    }

    pub fn count_request(&self, path: &'static str, outcome: &'static str, took: Duration) {
        self.requests.get_or_create(&[("path", path), ("outcome", outcome)]).inc();
        self.seconds.get_or_create(&[("path", path)]).observe(took.as_secs_f64());
    }

    pub fn count_reload(&self, outcome: &'static str) {
        self.reloads.get_or_create(&[("outcome", outcome)]).inc();
    }

    pub fn text(&self) -> String {
        let mut text = String::new();
        // Writing to a string does not fail.
        _ = encode(&mut text, &self.registry);
        text
    }
}
