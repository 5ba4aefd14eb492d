# Build it at the repository's root: docker build --file crates/webhook/Dockerfile --tag blanketops-webhook .
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --locked --release --package blanketops-webhook

FROM gcr.io/distroless/cc-debian12:nonroot
COPY --from=build /source/target/release/blanketops-webhook /blanketops-webhook
USER 65532:65532
ENTRYPOINT ["/blanketops-webhook"]
