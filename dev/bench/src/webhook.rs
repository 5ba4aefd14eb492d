//! The webhook's latency and memory, on loopback.

use std::{path::Path, time::Instant};

use anyhow::{Context, Result, ensure};
use blanketops_contract::manifest::Source;
use serde_json::{Value, json};
use testkit::webhook::{Webhook, review_of};

use crate::{cost::peak_megabytes, row};

const CONNECTIONS: usize = 32;

pub fn measure(binary: &Path) -> Result<()> {
    let webhook = Webhook::start(binary, "", "--platform none");
    let shop = testkit::whole_shop();
    let reviews: Vec<_> = Source::new(&shop)
        .documents()
        .map(|document| Ok(review_of(&document.to_value()?)))
        .collect::<Result<_>>()?;
    let (bare, _) = load(&webhook, "/nothing", &[String::new()], 20_000)?;
    let (_, early) = load(&webhook, "/validate", &reviews, 10_000)?;
    let (times, late) = load(&webhook, "/validate", &reviews, 100_000)?;
    for (name, percent) in [("median", 50), ("99th percentile", 99)] {
        let [ours, bare] = [&times, &bare].map(|times| times[times.len() * percent / 100]);
        let measure = format!("The webhook's {name} at {CONNECTIONS} connections ÷ that of an empty request");
        row(&measure, ours / bare, None, &format!("{ours:.2} ms ÷ {bare:.2} ms"));
    }
    let measure = "The webhook's memory after 100,000 more reviews ÷ after the first 10,000";
    row(measure, late / early, Some(1.1), &format!("{late:.1} MB ÷ {early:.1} MB"));
    large_updates(binary)
}

/// Small mappings take the most memory for their size.
fn large_updates(binary: &Path) -> Result<()> {
    let webhook = Webhook::start(binary, "", "");
    let mut build =
        Source::new(&testkit::shop("build", &[])).documents().next().context("no Build")?.to_value()?;
    build["spec"]["contract"]["params"] = vec![json!({"name": "a"}); 180_000].into();
    let mut review: Value = review_of(&build).parse()?;
    review["request"]["operation"] = "UPDATE".into();
    review["request"]["oldObject"] = build;
    let body = review.to_string();
    let post = || {
        webhook
            .connect()
            .and_then(|mut connection| connection.post("/validate", &body))
            .is_ok_and(|(status, _)| status == 200)
    };
    for _ in 0..3 {
        let answers =
            std::thread::scope(|scope| [(); 8].map(|()| scope.spawn(post)).map(|client| client.join()));
        ensure!(answers.iter().all(|answer| matches!(answer, Ok(true))), "an update got no answer");
    }
    let mebibytes = peak_megabytes(webhook.process.id())? * 1e3 / 1024.0;
    row(
        "The webhook's peak memory under eight updates at once, each with 180,000 list entries, MiB",
        mebibytes,
        Some(300.0),
        "three rounds",
    );
    Ok(())
}

/// Returns each request's milliseconds in rising order, and the server's peak megabytes so far.
fn load(webhook: &Webhook, path: &str, bodies: &[String], count: usize) -> Result<(Vec<f64>, f64)> {
    let client = || -> Result<Vec<f64>> {
        let mut connection = webhook.connect()?;
        let time = |body: &String| {
            let started = Instant::now();
            let (status, answer) = connection.post(path, body)?;
            ensure!(
                if body.is_empty() { status == 404 } else { answer.contains(r#""allowed":true"#) },
                "{answer}"
            );
            Ok(started.elapsed().as_secs_f64() * 1e3)
        };
        bodies.iter().cycle().take(count / CONNECTIONS).map(time).collect()
    };
    let of_clients = std::thread::scope(|scope| {
        [(); CONNECTIONS].map(|()| scope.spawn(client)).map(|client| client.join())
    });
    let mut times = Vec::new();
    for of_client in of_clients {
        times.extend(of_client.ok().context("a client has panicked")??);
    }
    times.sort_by(f64::total_cmp);
    Ok((times, peak_megabytes(webhook.process.id())?))
}
