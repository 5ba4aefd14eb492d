# One module for each promise in docs/versions.md. `cargo mage breaking` runs the
# check against each release in compat/ and only reports what it finds in the kinds' v1alpha1.
version: v2
lint:
  use: [STANDARD, COMMENTS]
modules:
  - path: proto
    includes:
      - proto/blanketops/common/v1
      - proto/blanketops/environments/v1
      - proto/blanketops/events/v1
      - proto/blanketops/networks/v1
      - proto/blanketops/sources/v1
      - proto/strata
    breaking:
      use: [FILE]
  - path: proto
    includes:
      - proto/blanketops/environments/v1beta1
      - proto/blanketops/events/v1beta1
      - proto/blanketops/networks/v1beta1
      - proto/blanketops/sources/v1beta1
    breaking:
      use: [WIRE_JSON]
  - path: proto
    includes:
      - proto/blanketops/contract/v1alpha1
      - proto/blanketops/environments/v1alpha1
      - proto/blanketops/events/v1alpha1
      - proto/blanketops/networks/v1alpha1
      - proto/blanketops/sources/v1alpha1
    breaking:
      use: [FILE]
