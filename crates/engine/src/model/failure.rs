//! How a node fails.

use std::{any::Any, fmt, time::Duration};

use crate::model::{budget::Shortfall, error::error_chain, json};

/// What a node returns.
pub type StepResult<T> = Result<T, StepError>;

/// A node's failure: retryable, fatal, or "not before".
///
/// Any [`std::error::Error`] becomes a retryable one through `?`; [`OrFatal`] makes it fatal. A [`BranchError`]
/// is always fatal, since another attempt would be given the same one.
#[derive(Debug, Clone)]
pub struct StepError {
    pub(crate) message: String,
    pub(crate) severity: Severity,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Severity {
    Retryable,
    Fatal,
    Crashed,
    NotBefore(Duration),
    /// Until the shared limit with this key has room.
    Blocked(String),
    OverBudget(Box<Shortfall>),
}

/// Error texts can quote a whole response body; this much is enough to act on.
const MESSAGE_BYTES: usize = 8 * 1024;

impl StepError {
    pub(crate) fn new(message: impl fmt::Display, severity: Severity) -> Self {
        let mut message = json::clean_text(&message.to_string());
        if message.len() > MESSAGE_BYTES {
            message.truncate(message.floor_char_boundary(MESSAGE_BYTES));
            message.push('…');
        }
        Self { message, severity }
    }

    /// Uses up an attempt. The step is tried again after a backoff, if it has attempts left.
    pub fn retryable(message: impl fmt::Display) -> Self {
        Self::new(message, Severity::Retryable)
    }

    /// Fails the step at once.
    pub fn fatal(message: impl fmt::Display) -> Self {
        Self::new(message, Severity::Fatal)
    }

    /// The process that ran the node has died. The step is taken up again at once, and this counts as one of its crashes.
    pub fn crashed(message: impl fmt::Display) -> Self {
        Self::new(message, Severity::Crashed)
    }

    /// Frees the slot and runs the step again after `wait`, without using up an attempt.
    pub fn not_before(wait: Duration, message: impl fmt::Display) -> Self {
        Self::new(message, Severity::NotBefore(wait))
    }

    /// Whether it uses up an attempt, and is no wait for a limit, a budget or a time.
    pub fn is_retryable(&self) -> bool {
        self.severity == Severity::Retryable
    }

    /// Whether the step will not be tried again, whatever attempts it has left.
    pub fn is_fatal(&self) -> bool {
        self.severity == Severity::Fatal
    }
}

impl fmt::Display for StepError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl<E: std::error::Error + 'static> From<E> for StepError {
    fn from(error: E) -> Self {
        let mut causes = std::iter::successors(Some(&error as &dyn std::error::Error), |cause| cause.source());
        if let Some(CarriedStepError(carried)) = causes.find_map(|cause| cause.downcast_ref()) {
            return carried.clone();
        }
        let is_settled = (&error as &dyn Any).is::<BranchError>();
        Self::new(error_chain(&error), if is_settled { Severity::Fatal } else { Severity::Retryable })
    }
}

/// A [`StepError`] as the source of another error. `?` takes it out as it was, so a wait for a budget stays one.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct CarriedStepError(pub StepError);

/// Marks an error as fatal where it arises.
pub trait OrFatal<T> {
    /// Turns the error into one that is not retried.
    fn or_fatal(self) -> StepResult<T>;
}

impl<T, E: std::error::Error> OrFatal<T> for Result<T, E> {
    fn or_fatal(self) -> StepResult<T> {
        self.map_err(|error| StepError::fatal(error_chain(&error)))
    }
}

/// What a join gets from one branch.
pub type BranchResult<R> = Result<R, BranchError>;

/// The last error of a branch that failed for good.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct BranchError {
    /// The error's text.
    pub message: String,
}

impl fmt::Display for BranchError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for BranchError {}
