//! Compiles a proto that imports the contract's. The contract is no build dependency, so it is compiled only once.

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=proto");
    let contract_protos = std::env::var("DEP_BLANKETOPS_CONTRACT_PROTO_DIR")?;
    let descriptors = protox::compile(["audit.proto"], ["proto", &contract_protos])?;
    prost_build::Config::new()
        .extern_path(".blanketops", "::blanketops_contract")
        .compile_fds(descriptors)?;
    Ok(())
}
