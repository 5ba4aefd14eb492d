//! Checks the files that it is given with the contract's rules and two of its own, and prints SARIF.

use std::{env, fs, io, process::ExitCode};

use anyhow::{Context, Result};
use blanketops_contract::{
    Severity,
    check::{Checker, CustomRule, Findings, Role},
    common::v1::EnvironmentType,
    delivery::{Catalog, ResourceId},
    environments::v1::{Environment, ServiceUnit},
    manifest::Source,
    networks::v1::Route,
};

fn main() -> Result<ExitCode> {
    let tls = CustomRule::for_each("tls-everywhere", "A Route serves without TLS.", needs_tls)?;
    let replicas = CustomRule::across(
        "production-replicas",
        "A unit in production has one replica.",
        needs_two_replicas,
    )?;
    let checker = Checker::new().rule(tls.severity(Severity::Warning)).rule(replicas);

    let mut inputs = Vec::new();
    for path in env::args().skip(1) {
        let bytes = fs::read(&path).with_context(|| format!("cannot read {path}"))?;
        inputs.push(checker.read(path, Source::from_bytes(bytes), Role::Named));
    }
    let report = checker.report(&inputs);
    report.write_sarif(io::stdout().lock())?;
    Ok(if report.summary.errors == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn needs_tls(route: &Route, findings: &mut Findings) {
    if !route.contract().tls_enabled() {
        let violation = findings.report("spec.contract.tlsEnabled", "the Route serves plain HTTP");
        violation.help = Some("remove this line".into());
    }
}

fn needs_two_replicas(unit: &ServiceUnit, catalog: &Catalog, findings: &mut Findings) {
    for id in catalog.environments_of(&ResourceId::of(unit)) {
        let Some(environment) = catalog.get::<Environment>(&id) else { continue };
        if environment.contract().environment_type() == EnvironmentType::Production
            && unit.contract().size() < 2
        {
            findings.report("spec.contract.size", format!("{id} is in production, and needs two replicas"));
        }
    }
}
