//! A folder as a destination.

use std::{
    fs,
    io::{self, Write},
    os::unix::fs::PermissionsExt,
    path::{Path, PathBuf},
};

use tidegate_engine::Error;

use super::{files::Layout, parcel::Parcel};

pub(super) struct Folder(PathBuf);

impl Folder {
    pub fn new(folder: &str) -> Result<Self, Error> {
        std::path::absolute(folder.trim()).map(Self).map_err(|_| Error::invalid("folder", "is blank; give a path"))
    }

    /// Returns the path of the first file.
    pub async fn put(&self, layout: &Layout, parcel: &Parcel<'_>) -> Result<String, String> {
        let refused = |error: io::Error| format!("cannot write to {}: {error}; check `folder`", self.0.display());
        let exists = |path: String| async move { tokio::fs::try_exists(self.0.join(path)).await.map_err(refused) };
        let files = layout.files(parcel, exists).await?;
        let files = Vec::from_iter(files.into_iter().map(|(path, content)| (self.0.join(path), content.to_vec())));
        let address = files.first().map_or(&self.0, |(path, _)| path).display().to_string();
        let write = move || files.iter().try_for_each(|(path, content)| write_whole(path, content));
        tokio::task::spawn_blocking(write).await.map_err(io::Error::other).flatten().map_err(refused)?;
        Ok(address)
    }
}

/// Writes a file that appears whole or not at all, and makes its folder.
pub fn write_whole(path: &Path, content: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut file = tempfile::Builder::new().permissions(fs::Permissions::from_mode(0o666)).tempfile_in(folder)?;
    file.write_all(content)?;
    file.as_file().sync_all()?;
    file.persist(path).map(drop).map_err(|error| error.error)
}
