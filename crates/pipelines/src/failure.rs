//! How a command ends.

use crate::documents::ReadError;

/// The process's exit code.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Exit {
    /// All went well.
    Done = 0,
    /// Something other than the input was at fault.
    Failed = 1,
    /// The usage or the input was.
    BadInput = 2,
    /// The run waits for a person or a signal.
    Parked = 3,
    /// A backtest finds the change worse.
    Worse = 4,
    /// A backtest cannot tell.
    CannotTell = 5,
    /// Ctrl-C or SIGTERM.
    Interrupted = 130,
}

/// One message that names the cause and the remedy.
#[derive(Debug)]
pub struct Failure {
    /// The exit code.
    pub exit: Exit,
    /// The message.
    pub message: String,
}

impl Failure {
    /// A failure with exit code 1.
    pub fn failed(message: impl ToString) -> Self {
        Self { exit: Exit::Failed, message: message.to_string() }
    }

    /// A failure with exit code 2.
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
            tidegate_models::Error::Engine(error) => error.into(),
            _ => Self::failed(error),
        }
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
