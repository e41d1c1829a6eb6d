use std::{io, path::Path, path::PathBuf};

/// Why the embedded Postgres could not be installed, started or stopped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// This machine cannot run it.
    #[error("the embedded Postgres cannot run here: {0}. Set DATABASE_URL to a Postgres 15 or later with pgvector")]
    Unsupported(String),
    /// Its packages could not be fetched or unpacked.
    #[error(
        "cannot install Postgres from conda-forge: {0}. Check the network, any proxy and the free disk space, \
         then run the command again; or set DATABASE_URL to a Postgres of your own"
    )]
    Install(String),
    /// A folder or file could not be used.
    #[error("cannot use {}: {cause}. Check its permissions, or set TIDEGATE_HOME or XDG_CACHE_HOME to another folder", path.display())]
    #[non_exhaustive]
    File {
        /// The folder or file.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// The server did not do what was asked.
    #[error("the embedded Postgres in {} failed: {cause}\nMend that and run the command again, or set DATABASE_URL", data.display())]
    #[non_exhaustive]
    Server {
        /// Its data folder.
        data: PathBuf,
        /// Its own words.
        cause: String,
    },
}

impl Error {
    pub(crate) fn install(error: impl std::error::Error) -> Self {
        Self::Install(Self::describe(error))
    }

    /// The outermost error names the package and the innermost the cause; those between repeat them.
    pub(crate) fn describe(error: impl std::error::Error) -> String {
        let root_cause = std::iter::successors(error.source(), |cause| cause.source()).last();
        root_cause.map_or(error.to_string(), |cause| format!("{error}: {cause}"))
    }
}

/// Names the path in an I/O error.
pub(crate) trait AtPath<T> {
    fn at(self, path: &Path) -> Result<T, Error>;
}

impl<T> AtPath<T> for io::Result<T> {
    fn at(self, path: &Path) -> Result<T, Error> {
        self.map_err(|cause| Error::File { path: path.to_owned(), cause })
    }
}
