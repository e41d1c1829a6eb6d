//! Installs on a platform that has no pins. A build for one that has them leaves the solver out, unless it is asked for.

use std::path::Path;

use rattler_conda_types::Channel;

use crate::error::Error;

/// Installs `wanted`, which are names and exact versions, and all that they need on this machine.
#[cfg(any(feature = "solver", not(all(target_os = "linux", target_arch = "x86_64"))))]
pub(crate) async fn install(
    channel: Channel,
    wanted: Vec<(String, String)>,
    http: reqwest::Client,
    prefix: &Path,
) -> Result<(), Error> {
    let explain = |error| match error {
        tidegate_solver::Error::Unsupported(why) => Error::Unsupported(why),
        tidegate_solver::Error::Failed(cause) => Error::install(&*cause),
    };
    let scratch = prefix.parent().unwrap_or(prefix);
    let records = tidegate_solver::solve(channel, wanted, http.clone(), scratch).await.map_err(explain)?;
    crate::notice::announce(records.iter().filter_map(|record| record.package_record.size), prefix);
    tidegate_solver::install(records, http, prefix).await.map_err(explain)
}

#[cfg(not(any(feature = "solver", not(all(target_os = "linux", target_arch = "x86_64")))))]
pub(crate) async fn install(_: Channel, _: Vec<(String, String)>, _: reqwest::Client, _: &Path) -> Result<(), Error> {
    let why =
        "this build has no solver; unset TIDEGATE_SOLVE_POSTGRES, or build with `--features tidegate-embedded/solver`";
    Err(Error::Unsupported(why.to_owned()))
}
