//! How a call fails, and what should come of it.

use std::time::Duration;

use tidegate_engine::StepError;

const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(24 * 3600);

#[derive(Debug, Clone)]
pub(crate) struct Failure {
    pub message: String,
    /// What becomes of the step if no other model answers.
    pub remedy: Remedy,
    /// Whether the fault is this model's, so that the next may do better.
    pub falls_back: bool,
    pub cause: Option<Cause>,
}

/// What the gateway can do something about.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Cause {
    OutOfRoom,
    NoSuchModel,
    Refused(Feature),
}

/// A part of a request that some endpoints refuse, and that a call can do without.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Feature {
    Temperature,
    Effort,
    Schemas,
    /// The one with this hash.
    Schema(u64),
    JsonMode,
    StrictTools,
    SystemRole,
    CacheMarks,
    UsageOption,
    /// The name that the cap on an answer is first sent under.
    CapName,
}

impl std::fmt::Display for Feature {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(match self {
            Self::Temperature => "a temperature",
            Self::Effort => "an effort",
            Self::Schemas => "JSON Schemas",
            Self::Schema(_) => "this JSON Schema",
            Self::JsonMode => "JSON mode",
            Self::StrictTools => "strict tools",
            Self::SystemRole => "a system message",
            Self::CacheMarks => "marks for its cache",
            Self::UsageOption => "`stream_options`",
            Self::CapName => "this name for the cap on its answer",
        })
    }
}

/// In order of hope: of several models' failures, the step takes the first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Remedy {
    Wait(Duration),
    Retry,
    None,
}

impl Failure {
    /// The model is away or overloaded.
    pub fn outage(message: String) -> Self {
        Self { message, remedy: Remedy::Retry, falls_back: true, cause: None }
    }

    /// The model answered, but not usably. Another try may.
    pub fn bad_answer(message: String) -> Self {
        Self { message, remedy: Remedy::Retry, falls_back: false, cause: None }
    }

    /// The model cannot be used until somebody acts.
    pub fn unusable(message: String) -> Self {
        Self { message, remedy: Remedy::None, falls_back: true, cause: None }
    }

    pub fn fatal(message: String) -> Self {
        Self { message, remedy: Remedy::None, falls_back: false, cause: None }
    }

    pub fn wait(time: Duration, message: String) -> Self {
        Self { message, remedy: Remedy::Wait(time.min(LONGEST_RETRY_AFTER)), falls_back: true, cause: None }
    }

    pub fn because(self, cause: Cause) -> Self {
        Self { cause: Some(cause), ..self }
    }

    /// The end of a step whose whole chain failed.
    pub fn of_all(failures: &[Self]) -> StepError {
        let message = failures.iter().map(|failure| failure.message.as_str()).collect::<Vec<_>>().join(". Then ");
        match failures.iter().map(|failure| failure.remedy).min().unwrap_or(Remedy::None) {
            Remedy::Wait(time) => StepError::not_before(time, message),
            Remedy::Retry => StepError::retryable(message),
            Remedy::None => StepError::fatal(message),
        }
    }
}
