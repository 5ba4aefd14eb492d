//! Uses the API of 0.1.0 with every type written out, since cargo-semver-checks does not compare signatures.

mod adapters;
mod checking;
mod delivering;
mod resources;

type Outcome = Result<(), Box<dyn std::error::Error>>;

const SHOP: &str = include_str!("../../transcript/inputs/shop.yaml");

fn main() -> Outcome {
    resources::build_and_validate()?;
    resources::read_and_write()?;
    resources::convert_and_encode()?;
    checking::check()?;
    checking::describe()?;
    delivering::compose()?;
    delivering::adopt_and_fetch()?;
    adapters::kube()?;
    adapters::grpc()?;
    adapters::strata()?;
    println!("the program of 0.1.0 works");
    Ok(())
}
