use tidegate_engine::{CarriedStepError, StepError, sqlx};

/// Why a model or a collection could not be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A setting is wrong.
    #[error("{0}")]
    Config(String),
    /// A model's file could not be fetched.
    #[error("cannot download {file} of the model {model}: {cause}. {remedy}")]
    #[non_exhaustive]
    Download {
        /// The model's name on the hub.
        model: String,
        /// The file.
        file: String,
        /// What went wrong.
        cause: String,
        /// What to do about it.
        remedy: &'static str,
        /// Whether another try may succeed.
        is_transient: bool,
    },
    /// A model's files could not be loaded or run.
    #[error("cannot run the model {model}: {cause}")]
    #[non_exhaustive]
    Model {
        /// The model's name or folder.
        model: String,
        /// What went wrong.
        cause: String,
    },
    /// An embeddings endpoint failed, or a budget does not cover the call. The error says what becomes of a step.
    #[error("{0}")]
    Provider(#[source] CarriedStepError),
    /// A prompt could not be pulled from its hub.
    #[error("{0}")]
    Hub(String),
    /// The database cannot hold a collection, or not these vectors.
    #[error("{0}")]
    Collection(String),
    /// The database has no tables for collections.
    #[error(
        "the database cannot hold a collection without pgvector 0.8 or later; `tidegate doctor` says how to get it"
    )]
    NoCollections,
    /// The database failed.
    #[error(transparent)]
    Engine(#[from] tidegate_engine::Error),
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        // All of this crate's SQL is about collections, whose tables are made only where there is pgvector.
        let is_undefined_table =
            error.as_database_error().is_some_and(|error| error.code().as_deref() == Some("42P01"));
        if is_undefined_table { Self::NoCollections } else { Self::Engine(error.into()) }
    }
}

impl Error {
    /// The failure of a step that met this error: fatal if time alone cannot mend it.
    pub fn in_step(self) -> StepError {
        match self {
            Self::Provider(error) => error.0,
            Self::Download { is_transient: true, .. } | Self::Hub(_) | Self::Engine(_) => StepError::retryable(self),
            Self::Download { .. }
            | Self::Config(_)
            | Self::Model { .. }
            | Self::Collection(_)
            | Self::NoCollections => StepError::fatal(self),
        }
    }
}

/// What the local models and the tokenizer return; [`Error::Model`] carries its text.
pub(crate) type Fault = Box<dyn std::error::Error + Send + Sync>;
