//! Finds packages in a channel's index and installs them, for a platform that has no pinned list.
//!
//! It is a crate of its own so that a platform with pins need not build it; its API is no promise.

use std::path::Path;

use rattler::install::{IndicatifReporter, Installer, LinkOptions};
use rattler_conda_types::{Channel, MatchSpec, PackageName, ParseStrictness, RepoDataRecord, Subdir};
use rattler_repodata_gateway::{
    fetch::{FetchRepoDataOptions, fetch_repo_data},
    sparse::{PackageFormatSelection, SparseRepoData},
};
use rattler_solve::{SolverImpl, SolverTask, resolvo::Solver};
use rattler_virtual_packages::{VirtualPackage, VirtualPackageOverrides};

/// Why nothing was installed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The channel has nothing that fits this machine.
    #[error("{0}")]
    Unsupported(String),
    /// Something could not be fetched, read or written.
    #[error(transparent)]
    Failed(Box<dyn std::error::Error + Send + Sync>),
}

fn failed(cause: impl std::error::Error + Send + Sync + 'static) -> Error {
    Error::Failed(cause.into())
}

/// The packages of `wanted`, as names and exact versions, and all that they need on this machine.
/// Each has the checksum that the index gives for it.
pub async fn solve(
    channel: Channel,
    wanted: Vec<(String, String)>,
    http: reqwest::Client,
    scratch: &Path,
) -> Result<Vec<RepoDataRecord>, Error> {
    let platform = Subdir::current().ok_or_else(|| Error::Unsupported("conda-forge has nothing for it".to_owned()))?;
    eprintln!("Looking up Postgres and pgvector for {platform} in the index of conda-forge (once)");
    // The index is hundreds of megabytes, and is not needed again.
    let folder = tempfile::tempdir_in(scratch).map_err(failed)?;
    let mut indexes = Vec::new();
    for subdir in [platform, Subdir::NoArch] {
        let (url, options) = (channel.platform_url(subdir), FetchRepoDataOptions::default());
        let fetched = fetch_repo_data(url, http.clone().into(), folder.path().to_owned(), options, None).await;
        let file = fetched.map_err(failed)?.repo_data_json_path;
        indexes.push(SparseRepoData::from_file(channel.clone(), subdir.as_str(), &file, None).map_err(failed)?);
    }
    tokio::task::spawn_blocking(move || choose(&indexes, &wanted)).await.map_err(failed)?
}

fn choose(indexes: &[SparseRepoData], wanted: &[(String, String)]) -> Result<Vec<RepoDataRecord>, Error> {
    let names = wanted.iter().map(|(name, _)| PackageName::new_unchecked(name));
    let candidates = SparseRepoData::load_records_recursive(indexes, names, None, PackageFormatSelection::PreferConda)
        .map_err(failed)?;
    let spec = |(name, version): &(String, String)| {
        MatchSpec::from_str(&format!("{name} =={version}"), ParseStrictness::Strict).map_err(failed)
    };
    let machine = VirtualPackage::detect(&VirtualPackageOverrides::default(), None).map_err(failed)?;
    let task = SolverTask {
        specs: wanted.iter().map(spec).collect::<Result<_, _>>()?,
        virtual_packages: machine.into_iter().map(Into::into).collect(),
        ..SolverTask::from_iter(&candidates)
    };
    let solution = Solver.solve(task).map_err(|error| Error::Unsupported(error.to_string().trim_end().to_owned()))?;
    Ok(solution.records)
}

/// Installs `records` in the folder `prefix`, checking each download against its checksum.
pub async fn install(records: Vec<RepoDataRecord>, http: reqwest::Client, prefix: &Path) -> Result<(), Error> {
    // Copies, not links: the server then needs nothing of the package cache, which root's server cannot read.
    let copies = LinkOptions { allow_hard_links: Some(false), ..LinkOptions::default() };
    let installer = Installer::new().with_download_client(http).with_link_options(copies);
    let progress = IndicatifReporter::builder().clear_when_done(true).finish();
    let installed = installer.with_execute_link_scripts(false).with_reporter(progress).install(prefix, records).await;
    installed.map(drop).map_err(failed)
}
