//! What a text is worth parsing for, by the words that it has.

use std::io::Read;

use memchr::memmem;

/// Helm itself unpacks no larger chart.
const MAX_ARCHIVE_BYTES: u64 = 100 << 20;

#[derive(Clone, Copy, Default)]
pub struct Words {
    /// It may hold a resource of ours, even one whose group is misspelled.
    pub ours: bool,
    /// It may hold an object that tells Flux or Argo CD what to deliver.
    pub delivery: bool,
}

impl Words {
    /// Those of a file that is too large to look at. Taking it for ours gives it its `limit` error.
    pub const UNKNOWN: Self = Self { ours: true, delivery: false };

    pub fn of(text: &str) -> Self {
        Self::of_bytes(text.as_bytes())
    }

    /// Those of a packed chart, as far as it can be unpacked.
    pub fn of_archive(packed: &[u8]) -> Self {
        let mut unpacked = Vec::new();
        _ = flate2::read::GzDecoder::new(packed).take(MAX_ARCHIVE_BYTES).read_to_end(&mut unpacked);
        Self::of_bytes(&unpacked)
    }

    fn of_bytes(bytes: &[u8]) -> Self {
        let has = |word: &str| memmem::find(bytes, word.as_bytes()).is_some();
        Self {
            ours: has("blanketops") || has("ServiceUnit"),
            delivery: (has("toolkit.fluxcd.io") && (has("Kustomization") || has("HelmRelease")))
                || (has("argoproj.io/v1alpha1") && has("Application")),
        }
    }
}
