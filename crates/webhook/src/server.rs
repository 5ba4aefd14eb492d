//! Listens on the two ports, and stops without dropping a request.

use std::{
    convert::Infallible,
    net::SocketAddr,
    pin::pin,
    sync::{Arc, atomic::Ordering},
    time::Duration,
};

use anyhow::{Context, Result};
use hyper::{Request, body::Incoming, server::conn::http1, service::service_fn};
use hyper_util::{
    rt::{TokioIo, TokioTimer},
    server::graceful::{GracefulShutdown, Watcher},
};
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::{TcpListener, TcpStream},
    signal::unix::{SignalKind, signal},
    time::{sleep, timeout},
};
use tokio_io_timeout::TimeoutWriter;
use tokio_rustls::TlsAcceptor;

use crate::{
    Arguments, Shared,
    certificate::{Certificate, cryptography},
    log, routes,
};

pub async fn serve(arguments: &Arguments, shared: Arc<Shared>, certificate: Arc<Certificate>) -> Result<()> {
    tokio::spawn(Arc::clone(&certificate).follow(Arc::clone(&shared)));
    let tls = rustls::ServerConfig::builder_with_provider(Arc::new(cryptography()))
        .with_safe_default_protocol_versions()?
        .with_no_client_auth()
        .with_cert_resolver(certificate);
    let tls = TlsAcceptor::from(Arc::new(tls));
    let connections = GracefulShutdown::new();
    let mut drained = pin!(drained(&shared, Duration::from_secs(arguments.drain))?);
    let reviews = bind(arguments.listen).await?;
    let status = bind(arguments.status_listen).await?;
    log(
        "info",
        format_args!("serving https://{} and http://{}", reviews.local_addr()?, status.local_addr()?),
    );
    loop {
        let shared = Arc::clone(&shared);
        let tls = tls.clone();
        let watcher = connections.watcher();
        tokio::select! {
            stream = accept(&reviews) => tokio::spawn(async move {
                match timeout(shared.timeout, tls.accept(stream)).await {
                    Ok(Ok(stream)) => talk(stream, routes::review, shared, watcher).await,
                    Ok(Err(error)) => log("warning", format_args!("a TLS handshake failed: {error}")),
                    Err(_) => log("warning", "a TLS handshake took longer than `--timeout`"),
                }
            }),
            stream = accept(&status) => tokio::spawn(talk(stream, routes::status, shared, watcher)),
            () = &mut drained => break,
        };
    }
    drop((reviews, status));
    log("info", "no longer listening");
    timeout(shared.timeout, connections.shutdown()).await.context("some requests were still open")?;
    log("info", "stopped");
    Ok(())
}

async fn bind(address: SocketAddr) -> Result<TcpListener> {
    TcpListener::bind(address).await.with_context(|| format!("cannot listen on {address}"))
}

async fn accept(listener: &TcpListener) -> TcpStream {
    loop {
        match listener.accept().await.and_then(|(stream, _)| stream.set_nodelay(true).map(|()| stream)) {
            Ok(stream) => return stream,
            Err(error) => log("warning", format_args!("cannot accept a connection: {error}")),
        }
        // Most likely there are no file descriptors left, until some connection ends.
        sleep(Duration::from_millis(100)).await;
    }
}

/// Ends a while after the signal to stop.
fn drained(shared: &Shared, drain: Duration) -> Result<impl Future<Output = ()>> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
        shared.is_stopping.store(true, Ordering::Relaxed);
        log("info", "stopping");
        sleep(drain).await;
    })
}

async fn talk<F: Future<Output = routes::Response> + Send + 'static>(
    stream: impl AsyncRead + AsyncWrite + Unpin + Send + 'static,
    route: fn(Request<Incoming>, Arc<Shared>) -> F,
    shared: Arc<Shared>,
    watcher: Watcher,
) {
    let limit = shared.timeout;
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(limit);
    let service = service_fn(move |request| {
        let response = route(request, Arc::clone(&shared));
        async { Ok::<_, Infallible>(response.await) }
    });
    let mut stream = TimeoutWriter::new(stream);
    stream.set_timeout(Some(limit));
    // hyper has answered what it could. A client that went away or fell silent is nobody's fault.
    _ = watcher.watch(http.serve_connection(TokioIo::new(Box::pin(stream)), service)).await;
}
