//! Says what is about to be downloaded.

use std::path::Path;

use crate::pins::CHANNEL;

pub(crate) fn announce(sizes: impl Iterator<Item = u64>, prefix: &Path) {
    let megabytes = sizes.sum::<u64>() / 1_000_000;
    eprintln!("Installing Postgres and pgvector from {CHANNEL} ({megabytes} MB, once) in {}", prefix.display());
}
