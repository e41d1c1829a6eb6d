//! The server's address. It listens only on a socket inside its data folder, which only its owner can enter.

use std::{
    fs::{self, DirBuilder},
    io,
    os::unix::fs::{DirBuilderExt, MetadataExt, symlink},
    path::{Path, PathBuf},
};

use nix::unistd::Uid;
use sha2::{Digest, Sha256};

use crate::error::{AtPath, Error};

/// A socket's whole path must fit in about 100 bytes, and its file name takes 14.
const LONGEST_FOLDER: usize = 85;

/// The URL of `database` on the server in `data`.
pub(crate) fn url(data: &Path, user: &str, database: &str) -> Result<String, Error> {
    // The port only names the socket; it is stated so that PGPORT cannot change it.
    Ok(format!("postgres://{user}@localhost:5432/{database}?host={}&sslmode=disable", folder(data)?.display()))
}

pub(crate) fn path(data: &Path) -> Result<PathBuf, Error> {
    Ok(folder(data)?.join(".s.PGSQL.5432"))
}

fn folder(data: &Path) -> Result<PathBuf, Error> {
    let is_plain = |path: &str| path.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/._-".contains(&byte));
    match data.to_str() {
        Some(path) if path.len() <= LONGEST_FOLDER && is_plain(path) => Ok(data.to_owned()),
        _ => short_link(data),
    }
}

/// A short, plain path that leads to `data`, in a folder that nobody else can write.
fn short_link(data: &Path) -> Result<PathBuf, Error> {
    let uid = Uid::effective().as_raw();
    let folder = PathBuf::from(format!("/tmp/tidegate-{uid}"));
    unless_it_exists(DirBuilder::new().mode(0o700).create(&folder)).at(&folder)?;
    let found = fs::symlink_metadata(&folder).at(&folder)?;
    if !found.is_dir() || found.uid() != uid || found.mode() & 0o077 != 0 {
        return Err(io::Error::other("it is not a private folder of this user")).at(&folder);
    }
    let link = folder.join(hex::encode(&Sha256::digest(data.as_os_str().as_encoded_bytes())[..12]));
    unless_it_exists(symlink(data, &link)).at(&link)?;
    Ok(link)
}

fn unless_it_exists(created: io::Result<()>) -> io::Result<()> {
    created.or_else(|error| if error.kind() == io::ErrorKind::AlreadyExists { Ok(()) } else { Err(error) })
}
