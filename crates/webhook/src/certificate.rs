//! The server's certificate, which follows its files.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, PoisonError, RwLock},
    time::Duration,
};

use anyhow::{Context, Result, anyhow};
use rustls::{
    crypto::{CryptoProvider, ring},
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    server::{ClientHello, ResolvesServerCert},
    sign::CertifiedKey,
};

use crate::{Shared, log};

/// The kubelet swaps a Secret's files by a link, which a watch on the files would miss.
const POLL: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub struct Certificate {
    chain: PathBuf,
    key: PathBuf,
    current: RwLock<Arc<CertifiedKey>>,
}

impl Certificate {
    pub fn load(chain: PathBuf, key: PathBuf) -> Result<Self> {
        Ok(Self { current: RwLock::new(Arc::new(read(&chain, &key)?)), chain, key })
    }

    fn current(&self) -> Arc<CertifiedKey> {
        Arc::clone(&self.current.read().unwrap_or_else(PoisonError::into_inner))
    }

    /// Keeps the last good pair while the files are missing, half written, or not yet a pair.
    pub async fn follow(self: Arc<Self>, shared: Arc<Shared>) {
        let mut is_failing = false;
        loop {
            tokio::time::sleep(POLL).await;
            let found = read(&self.chain, &self.key);
            let was_failing = std::mem::replace(&mut is_failing, found.is_err());
            match found {
                Ok(pair) if pair.cert != self.current().cert => {
                    *self.current.write().unwrap_or_else(PoisonError::into_inner) = Arc::new(pair);
                    shared.metrics.count_reload("loaded");
                    log("info", "loaded a new certificate");
                }
                Err(error) if !was_failing => {
                    shared.metrics.count_reload("failed");
                    log("warning", format_args!("keeping the certificate in use: {error:#}"));
                }
                _ => {}
            }
        }
    }
}

#[expect(deprecated, reason = "ring lacks only the post-quantum key exchange, and needs no CMake to build")]
pub fn cryptography() -> CryptoProvider {
    ring::default_provider()
}

fn read(chain: &Path, key: &Path) -> Result<CertifiedKey> {
    let bytes = |path: &Path| std::fs::read(path).with_context(|| format!("cannot read {}", path.display()));
    // The parser's own errors quote lines of the file.
    let not_pem = |path: &Path, what| anyhow!("{} holds no {what} in PEM", path.display());
    let certificates = CertificateDer::pem_slice_iter(&bytes(chain)?).collect::<Result<Vec<_>, _>>();
    let certificates =
        certificates.ok().filter(|all| !all.is_empty()).ok_or_else(|| not_pem(chain, "certificate"))?;
    let private = PrivateKeyDer::from_pem_slice(&bytes(key)?).map_err(|_| not_pem(key, "private key"))?;
    CertifiedKey::from_der(certificates, private, &cryptography())
        .with_context(|| format!("{} is not the key of {}", key.display(), chain.display()))
}

impl ResolvesServerCert for Certificate {
    fn resolve(&self, _: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        Some(self.current())
    }
}
