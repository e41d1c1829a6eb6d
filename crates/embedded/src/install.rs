//! Fetches the packages, once for each user.

use std::{
    fs::{self, Permissions},
    os::unix::fs::{MetadataExt, PermissionsExt},
    path::{Path, PathBuf},
    time::Duration,
};

use sha2::{Digest, Sha256};

use crate::{
    account::is_root,
    error::{AtPath, Error},
    lock,
    notice::announce,
    pinned,
    pins::{PINS, channel, pins},
    solved,
};

/// Written last: an installation without it was interrupted.
const COMPLETE: &str = ".complete";

const WANTED: [&str; 2] = ["postgresql", "pgvector"];
/// Set, it makes this platform do as one without pins does.
const FORCE_SOLVING: &str = "TIDEGATE_SOLVE_POSTGRES";

fn is_pinned() -> bool {
    cfg!(all(target_os = "linux", target_arch = "x86_64")) && std::env::var_os(FORCE_SOLVING).is_none()
}

/// The folder of Postgres's programs, installing them first if need be.
pub(crate) async fn programs() -> Result<PathBuf, Error> {
    let cache = cache_folder()?;
    let origin = if is_pinned() { "" } else { "solved-" };
    let prefix = cache.join(format!("postgres-{origin}{}", hex::encode(&Sha256::digest(PINS)[..6])));
    if !prefix.join(COMPLETE).exists() {
        fs::create_dir_all(&cache).at(&cache)?;
        let _turn = lock::exclusive(&cache.join("install.lock")).await?;
        if !prefix.join(COMPLETE).exists() {
            let _ = fs::remove_dir_all(&prefix);
            if let Err(error) = install(&prefix).await {
                let _ = fs::remove_dir_all(&prefix);
                return Err(error);
            }
            if is_root() {
                open_to_all(&cache)?;
            }
            fs::write(prefix.join(COMPLETE), "").at(&prefix)?;
        }
    }
    Ok(prefix.join("bin"))
}

/// The user's cache; but root's is the system's when an unprivileged server could not read root's own.
fn cache_folder() -> Result<PathBuf, Error> {
    let is_open = |folder: &Path| {
        folder.is_dir() && folder.ancestors().all(|up| up.metadata().is_ok_and(|found| found.mode() & 0o001 != 0))
    };
    match dirs::cache_dir() {
        Some(cache) if !is_root() || is_open(&cache) => Ok(cache.join("tidegate")),
        _ if is_root() => Ok(PathBuf::from("/var/cache/tidegate")),
        _ => {
            Err(Error::Unsupported("this user has no cache folder; neither HOME nor XDG_CACHE_HOME is set".to_owned()))
        }
    }
}

async fn install(prefix: &Path) -> Result<(), Error> {
    let http = reqwest::Client::builder()
        .no_gzip()
        .connect_timeout(Duration::from_secs(20))
        .read_timeout(Duration::from_secs(120))
        .build()
        .map_err(Error::install)?;
    let pins = pins()?;
    if is_pinned() {
        announce(pins.iter().map(|pin| pin.size), prefix);
        return pinned::install(pins, http, prefix).await;
    }
    let wanted = pins.iter().filter(|pin| WANTED.contains(&pin.name));
    solved::install(channel(), wanted.map(|pin| (pin.name.into(), pin.version.into())).collect(), http, prefix).await
}

/// Lets the unprivileged server read what root installed, whatever root's umask.
fn open_to_all(folder: &Path) -> Result<(), Error> {
    for entry in walkdir::WalkDir::new(folder).into_iter().flatten().filter(|entry| !entry.path_is_symlink()) {
        let is_executable = entry.path().metadata().at(entry.path())?.mode() & 0o100 != 0;
        fs::set_permissions(entry.path(), Permissions::from_mode(if is_executable { 0o755 } else { 0o644 }))
            .at(entry.path())?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_pin_has_a_checksum_and_an_address_in_the_channel() {
        let pins = pins().unwrap();
        assert!(WANTED.iter().all(|wanted| pins.iter().any(|pin| pin.name == *wanted)));
        for pin in &pins {
            let url = reqwest::Url::parse(&pin.url).unwrap();
            assert_eq!((hex::decode(pin.sha256).unwrap().len(), url.scheme()), (32, "https"));
            assert!(url.path().starts_with("/conda-forge/"), "{url}");
        }
    }
}
