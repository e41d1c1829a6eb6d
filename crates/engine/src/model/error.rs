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
                // And the timeouts that a host may set, of a lock and of a statement.
                ["08", "40", "53", "57P", "25P03", "25006", LOCK_TIMEOUT, STATEMENT_TIMEOUT]
                    .iter()
                    .any(|class| code.starts_with(class))
            }),
            Self::Database(error) => matches!(
                error,
                sqlx::Error::Io(_) | sqlx::Error::Tls(_) | sqlx::Error::Protocol(_) | sqlx::Error::PoolTimedOut
            ),
            _ => false,
        }
    }

    /// Whether the database was there, and the request took too long for it or for us.
    pub fn is_timeout(&self) -> bool {
        self.is_lock_timeout()
            || self.has_code(STATEMENT_TIMEOUT)
            || matches!(self, Self::Database(sqlx::Error::Io(error)) if error.get_ref().is_some_and(|cause| cause.is::<TooSlow>()))
    }

    /// Whether it gave up waiting for a lock.
    pub fn is_lock_timeout(&self) -> bool {
        self.has_code(LOCK_TIMEOUT)
    }

    /// Whether the database undid the request, since it met another's change.
    pub(crate) fn is_overtaken(&self) -> bool {
        self.has_code("40001")
    }

    pub(crate) fn is_deadlock(&self) -> bool {
        self.has_code("40P01")
    }

    /// Why the database takes no writes though it answers, with the remedy.
    pub fn refusal_to_write(&self) -> Option<&'static str> {
        let reasons = [
            ("53100", "the database's disk is full; free some space or enlarge it, and all goes on by itself"),
            ("25006", "the database is read-only; point DATABASE_URL at the primary, or let it take writes again"),
        ];
        reasons.into_iter().find(|(code, _)| self.has_code(code)).map(|(_, reason)| reason)
    }

    fn has_code(&self, code: &str) -> bool {
        matches!(self, Self::Database(sqlx::Error::Database(error)) if error.code().is_some_and(|found| found == code))
    }
}

const LOCK_TIMEOUT: &str = "55P03";
const STATEMENT_TIMEOUT: &str = "57014";

/// A request that we gave up on, though the database answers others.
#[derive(Debug, thiserror::Error)]
#[error("the request took longer than {0} s")]
pub(crate) struct TooSlow(pub u64);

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
