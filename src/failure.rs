//! How a command ends.

use tidegate_pipelines::documents::ReadError;

/// The process's exit code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    Done = 0,
    Failed = 1,
    BadInput = 2,
    Parked = 3,
    Interrupted = 130,
}

/// One message that names the cause and the remedy.
#[derive(Debug)]
pub struct Failure {
    pub exit: Exit,
    pub message: String,
}

impl Failure {
    pub fn failed(message: impl ToString) -> Self {
        Self { exit: Exit::Failed, message: message.to_string() }
    }

    pub fn bad_input(message: impl ToString) -> Self {
        Self { exit: Exit::BadInput, message: message.to_string() }
    }
}

impl From<tidegate_engine::Error> for Failure {
    fn from(error: tidegate_engine::Error) -> Self {
        use tidegate_engine::Error::{Conflict, Invalid, NotFound, TooLarge};
        match error {
            Invalid { .. } | TooLarge { .. } | NotFound(_) | Conflict(_) => Self::bad_input(error),
            _ => Self::failed(error),
        }
    }
}

impl From<tidegate_engine::sqlx::Error> for Failure {
    fn from(error: tidegate_engine::sqlx::Error) -> Self {
        tidegate_engine::Error::from(error).into()
    }
}

impl From<tidegate_models::Error> for Failure {
    fn from(error: tidegate_models::Error) -> Self {
        match error {
            tidegate_models::Error::Config(_) => Self::bad_input(error),
            tidegate_models::Error::Engine(invalid @ tidegate_engine::Error::Invalid { .. }) => invalid.into(),
            _ => Self::failed(error),
        }
    }
}

impl From<tidegate_embedded::Error> for Failure {
    fn from(error: tidegate_embedded::Error) -> Self {
        Self::failed(error)
    }
}

impl From<ReadError> for Failure {
    fn from(error: ReadError) -> Self {
        match error {
            ReadError::Fetch(_) => Self::failed(error),
            _ => Self::bad_input(error),
        }
    }
}
