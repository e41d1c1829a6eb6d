//! Says what is about to be downloaded.

use std::path::Path;

use rattler_conda_types::RepoDataRecord;

pub(crate) const CHANNEL: &str = "conda-forge";

pub(crate) fn announce(records: &[RepoDataRecord], prefix: &Path) {
    let megabytes = records.iter().filter_map(|record| record.package_record.size).sum::<u64>() / 1_000_000;
    eprintln!("Installing Postgres and pgvector from {CHANNEL} ({megabytes} MB, once) in {}", prefix.display());
}
