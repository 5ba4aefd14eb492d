//! Uses what 0.2.0 added with every type written out, since cargo-semver-checks does not compare signatures.

mod checking;
mod clusters;

type Outcome = Result<(), Box<dyn std::error::Error>>;

const SHOP: &str = include_str!("../../transcript/inputs/shop.yaml");

fn main() -> Outcome {
    checking::own_rules()?;
    checking::releases()?;
    checking::fixes()?;
    clusters::operate()?;
    clusters::enforce()?;
    clusters::open_stored_annotations()?;
    println!("the program of 0.2.0 works");
    Ok(())
}
