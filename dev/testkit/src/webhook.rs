//! A webhook on loopback with certificates of its own, and a client for it.

use std::{
    fs::{self, File},
    io::{self, BufRead, BufReader, Read, Write},
    net::{SocketAddr, TcpStream},
    path::Path,
    process::Child,
    sync::Arc,
    time::Duration,
};

use rustls::{
    ClientConfig, ClientConnection, RootCertStore, StreamOwned,
    pki_types::{CertificateDer, pem::PemObject},
};
use serde_json::{Value, json};

use crate::{Ran, Scratch, tool};

/// A running webhook, which ends when this is dropped.
pub struct Webhook {
    /// Its process.
    pub process: Child,
    /// It has `ca.crt`, `tls.crt`, `tls.key` and `log`.
    pub folder: Scratch,
    /// Where it takes reviews.
    pub address: SocketAddr,
    /// Where it has its probes and metrics.
    pub status_address: SocketAddr,
    trust: Arc<ClientConfig>,
}

/// A connection that stays open between requests.
pub struct Connection<S>(pub BufReader<S>);

/// A stream with TLS.
pub type Tls = StreamOwned<ClientConnection, TcpStream>;

fn openssl(folder: &Scratch, arguments: &str) {
    let mut command = tool("openssl").unwrap_or_else(|missing| panic!("{missing}"));
    command.args("req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2".split(' '));
    Ran::of(command.args(arguments.split_whitespace()).current_dir(folder.path("")), "").ending(0);
}

/// Writes a new key and then its certificate, so that for a moment the files are no pair.
pub fn issue_certificate(folder: &Scratch) {
    openssl(
        folder,
        "-CA ca.crt -CAkey ca.key -subj /CN=webhook -addext subjectAltName=IP:127.0.0.1
         -addext basicConstraints=CA:FALSE -keyout tls.key -out tls.crt",
    );
}

impl Webhook {
    /// Starts the program with these settings and further flags, and waits until it listens.
    pub fn start(program: &Path, settings: &str, flags: &str) -> Self {
        let folder = Scratch::with(&[("settings.toml", settings)]);
        openssl(&folder, "-subj /CN=authority -keyout ca.key -out ca.crt");
        issue_certificate(&folder);
        let own = "--tls-cert=tls.crt --tls-key=tls.key --config=settings.toml --listen=127.0.0.1:0 --status-listen=127.0.0.1:0";
        let log = File::create(folder.path("log")).expect("a writable folder");
        let mut process =
            folder.command(program, &format!("{own} {flags}")).stderr(log).spawn().expect("a built webhook");
        let (address, status_address) = loop {
            let log = fs::read_to_string(folder.path("log")).unwrap_or_default();
            if let Some(addresses) = addresses_in(&log) {
                break addresses;
            }
            assert!(matches!(process.try_wait(), Ok(None)), "the webhook has ended: {log}");
            std::thread::sleep(Duration::from_millis(20));
        };
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(CertificateDer::from_pem_file(folder.path("ca.crt")));
        #[expect(deprecated, reason = "the webhook uses ring too")]
        let mut trust = ClientConfig::builder_with_provider(rustls::crypto::ring::default_provider().into())
            .with_safe_default_protocol_versions()
            .expect("ring has them")
            .with_root_certificates(roots)
            .with_no_client_auth();
        // A resumed session would not show the server's present certificate.
        trust.resumption = rustls::client::Resumption::disabled();
        Self { process, folder, address, status_address, trust: Arc::new(trust) }
    }

    /// Connects to the port for reviews.
    pub fn connect(&self) -> io::Result<Connection<Tls>> {
        let session = ClientConnection::new(Arc::clone(&self.trust), self.address.ip().into())
            .map_err(io::Error::other)?;
        let stream = TcpStream::connect(self.address)?;
        stream.set_nodelay(true)?;
        Ok(Connection(BufReader::new(StreamOwned::new(session, stream))))
    }

    /// Returns the status and the body of a page on the other port.
    pub fn get(&self, path: &str) -> io::Result<(u16, String)> {
        let mut connection = Connection(BufReader::new(TcpStream::connect(self.status_address)?));
        connection.send(&format!("GET {path} HTTP/1.1\r\nhost: webhook\r\n\r\n"))
    }

    /// Returns what it has logged.
    pub fn log(&self) -> String {
        crate::read(self.folder.path("log"))
    }
}

fn addresses_in(log: &str) -> Option<(SocketAddr, SocketAddr)> {
    let (line, _) = log.split_once("serving https://")?.1.split_once('\n')?;
    let (reviews, status) = line.split_once(" and http://")?;
    Some((reviews.parse().ok()?, status.parse().ok()?))
}

impl Drop for Webhook {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

impl<S: Read + Write> Connection<S> {
    /// Posts a body, and returns the response's status and body.
    pub fn post(&mut self, path: &str, body: &str) -> io::Result<(u16, String)> {
        self.send(&format!(
            "POST {path} HTTP/1.1\r\nhost: webhook\r\ncontent-length: {}\r\n\r\n{body}",
            body.len()
        ))
    }

    /// Sends any text, and returns the response's status and body.
    pub fn send(&mut self, request: &str) -> io::Result<(u16, String)> {
        self.0.get_mut().write_all(request.as_bytes())?;
        let mut head = String::new();
        while !head.ends_with("\r\n\r\n") && self.0.read_line(&mut head)? > 0 {}
        let number_after = |mark| head.split_once(mark)?.1.split_whitespace().next()?.parse::<u64>().ok();
        let status = number_after("HTTP/1.1 ").ok_or(io::ErrorKind::UnexpectedEof)?;
        let mut body = String::new();
        (&mut self.0).take(number_after("content-length: ").unwrap_or(0)).read_to_string(&mut body)?;
        Ok((status as u16, body))
    }
}

/// The AdmissionReview for creating an object.
pub fn review_of(object: &Value) -> String {
    let (group, version) =
        object["apiVersion"].as_str().and_then(|text| text.split_once('/')).unwrap_or_default();
    let request = json!({
        "uid": "1", "operation": "CREATE", "userInfo": {}, "namespace": "dev", "name": object["metadata"]["name"], "object": object,
        "kind": {"group": group, "version": version, "kind": object["kind"]},
        "resource": {"group": group, "version": version, "resource": "any"},
    });
    json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request}).to_string()
}
