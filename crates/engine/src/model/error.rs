//! Why the engine refused or failed a request.

/// An error of the [`Engine`](crate::Engine) or a [`Client`](crate::Client).
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A value is not acceptable. Nothing was changed.
    #[error("{field}: {message}")]
    #[non_exhaustive]
    Invalid {
        /// The path of the value, such as `input.keywords[0]`.
        field: String,
        /// What is wrong, and what to give instead.
        message: String,
    },
    /// A value is past one of the [`Limits`](crate::Limits).
    #[error("{what} is {size} bytes, over the limit of {limit}; make it smaller or raise `limits.{setting}`")]
    #[non_exhaustive]
    TooLarge {
        /// The value that was measured.
        what: String,
        /// Its size as JSON.
        size: usize,
        /// The most that is allowed.
        limit: usize,
        /// The field of `Limits` that sets it.
        setting: &'static str,
    },
    /// The tenant has no such run, gate, step or artifact.
    #[error("{0}")]
    NotFound(String),
    /// The caller is not among those who may do this.
    #[error("{0}")]
    Forbidden(String),
    /// The request contradicts one that was accepted earlier.
    #[error("{0}")]
    Conflict(String),
    /// A workflow's graph is wrong.
    #[error("workflow `{workflow}` is refused: {fault}")]
    #[non_exhaustive]
    Graph {
        /// The workflow's name.
        workflow: String,
        /// What is wrong, and how to mend it.
        fault: String,
    },
    /// No connection to the database could be made.
    #[error("{0}")]
    Connect(String),
    /// The database's schema could not be brought to what this build needs.
    #[error("{0}")]
    Schema(String),
    /// A query failed.
    #[error("database error: {0}")]
    Database(sqlx::Error),
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        Self::Database(error)
    }
}

impl Error {
    /// Refuses the value at `field`. Checks of inputs and decisions return this.
    pub fn invalid(field: impl Into<String>, message: impl Into<String>) -> Self {
        Self::Invalid { field: field.into(), message: message.into() }
    }

    /// The same refusal, of a value that is inside `outer`.
    pub fn within(self, outer: &str) -> Self {
        match self {
            Self::Invalid { field, message } => Self::Invalid { field: format!("{outer}.{field}"), message },
            Self::TooLarge { what, size, limit, setting } => {
                Self::TooLarge { what: format!("{outer}.{what}"), size, limit, setting }
            }
            other => other,
        }
    }

    /// The same refusal, with the `from` that its field begins with replaced by `to`.
    pub(crate) fn moved(self, from: &str, to: &str) -> Self {
        match self {
            Self::Invalid { field, message } if field.starts_with(from) => {
                Self::invalid(field.replacen(from, to, 1), message)
            }
            other => other,
        }
    }

    /// Whether the same request may succeed later: the database was away, busy or in a deadlock.
    pub fn is_transient(&self) -> bool {
        match self {
            Self::Connect(_) => true,
            Self::Database(sqlx::Error::Database(error)) => error.code().is_some_and(|code| {
                // Connection, rollback, resources, shutdown; idle in a transaction, a read-only standby.
                ["08", "40", "53", "57P", "25P03", "25006"].iter().any(|class| code.starts_with(class))
            }),
            Self::Database(error) => matches!(
                error,
                sqlx::Error::Io(_) | sqlx::Error::Tls(_) | sqlx::Error::Protocol(_) | sqlx::Error::PoolTimedOut
            ),
            _ => false,
        }
    }
}

/// An error and its causes on one line, without the causes that it already quotes.
#[doc(hidden)]
pub fn error_chain(error: &dyn std::error::Error) -> String {
    let mut text = error.to_string();
    for cause in std::iter::successors(error.source(), |cause| cause.source()) {
        let cause = cause.to_string();
        if !text.contains(&cause) {
            text = format!("{text}: {cause}");
        }
    }
    text
}

/// The candidate that `typed` most likely misspells, if any is near enough.
#[doc(hidden)]
pub fn closest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    candidates
        .into_iter()
        .map(|candidate| (strsim::jaro_winkler(typed, candidate), candidate))
        .filter(|(likeness, _)| *likeness > 0.8)
        .max_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, candidate)| candidate)
}
