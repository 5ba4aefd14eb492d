//! Runs tonic on the gRPC service, whose messages refer to the types that are generated already.

use prost_types::FileDescriptorSet;

pub fn generate(mut set: FileDescriptorSet) -> crate::Result {
    set.file.retain(|file| {
        !file.service.is_empty() || file.name().ends_with("/environments/v1/environment.proto")
    });
    let mut types = tonic_prost_build::Config::new();
    types.enable_type_names().type_name_domain(["."], "type.googleapis.com");
    tonic_prost_build::configure()
        .build_transport(false)
        .emit_rerun_if_changed(false)
        .extern_path(".google.protobuf.Timestamp", "crate::Timestamp")
        .extern_path(".blanketops.common", "crate::common")
        .extern_path(".blanketops.environments", "crate::environments")
        .enum_attribute(".blanketops.contract", "#[non_exhaustive]")
        .compile_fds_with_config(set, types)?;
    Ok(())
}
