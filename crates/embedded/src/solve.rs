//! Finds the packages for a platform that has no pinned list, from the channel's index.

use std::path::Path;

use rattler_conda_types::{Channel, MatchSpec, PackageName, ParseStrictness, RepoDataRecord, Subdir};
use rattler_repodata_gateway::{
    fetch::{FetchRepoDataOptions, fetch_repo_data},
    sparse::{PackageFormatSelection, SparseRepoData},
};
use rattler_solve::{SolverImpl, SolverTask, resolvo::Solver};
use rattler_virtual_packages::{VirtualPackage, VirtualPackageOverrides};

use crate::error::{AtPath, Error};

/// The packages of `wanted`, as names and exact versions, and all that they need on this machine.
/// Each has the checksum that the index gives for it.
pub(crate) async fn solve(
    channel: Channel,
    wanted: Vec<(String, String)>,
    http: reqwest::Client,
    scratch: &Path,
) -> Result<Vec<RepoDataRecord>, Error> {
    let platform = Subdir::current().ok_or_else(|| Error::Unsupported("conda-forge has nothing for it".to_owned()))?;
    eprintln!("Looking up Postgres and pgvector for {platform} in the index of conda-forge (once)");
    // The index is hundreds of megabytes, and is not needed again.
    let folder = tempfile::tempdir_in(scratch).at(scratch)?;
    let mut indexes = Vec::new();
    for subdir in [platform, Subdir::NoArch] {
        let (url, options) = (channel.platform_url(subdir), FetchRepoDataOptions::default());
        let fetched = fetch_repo_data(url, http.clone().into(), folder.path().to_owned(), options, None).await;
        let file = fetched.map_err(Error::install)?.repo_data_json_path;
        indexes.push(SparseRepoData::from_file(channel.clone(), subdir.as_str(), &file, None).at(&file)?);
    }
    tokio::task::spawn_blocking(move || choose(&indexes, &wanted)).await.map_err(Error::install)?
}

fn choose(indexes: &[SparseRepoData], wanted: &[(String, String)]) -> Result<Vec<RepoDataRecord>, Error> {
    let names = wanted.iter().map(|(name, _)| PackageName::new_unchecked(name));
    let candidates = SparseRepoData::load_records_recursive(indexes, names, None, PackageFormatSelection::PreferConda)
        .map_err(Error::install)?;
    let spec = |(name, version): &(String, String)| {
        MatchSpec::from_str(&format!("{name} =={version}"), ParseStrictness::Strict).map_err(Error::install)
    };
    let machine = VirtualPackage::detect(&VirtualPackageOverrides::default(), None).map_err(Error::install)?;
    let task = SolverTask {
        specs: wanted.iter().map(spec).collect::<Result<_, _>>()?,
        virtual_packages: machine.into_iter().map(Into::into).collect(),
        ..SolverTask::from_iter(&candidates)
    };
    let solution = Solver.solve(task).map_err(|error| Error::Unsupported(error.to_string().trim_end().to_owned()))?;
    Ok(solution.records)
}
