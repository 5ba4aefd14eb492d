# `cargo mage generate` runs this, and refuses plugins of other versions:
# protoc-gen-go v1.28.1, and the protoc-gen-es of dev/package.json.
version: v2
managed:
  enabled: true
  override:
    - file_option: go_package_prefix
      value: blanketops.invalid/contract/gen/go
plugins:
  - local: protoc-gen-go
    out: gen/go
    opt: paths=source_relative
  - local: protoc-gen-es
    out: gen/ts
    opt: [target=ts, import_extension=js]
