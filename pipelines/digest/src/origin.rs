//! A feed or a mailbox, and the job of reading it.

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tidegate_pipelines::text::sha256;
use tidegate_sources::fetch::shown;
use url::Url;

pub(crate) const FEED: &str = "rss";
pub(crate) const MAIL: &str = "gmail";

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Source {
    Feed(Url),
    /// By its name in the config.
    Mailbox(String),
}

impl Source {
    pub fn key(&self) -> String {
        match self {
            Self::Feed(url) => sha256(url.as_str()),
            Self::Mailbox(name) => sha256(&format!("mailbox:{name}")),
        }
    }

    pub fn id(&self) -> String {
        match self {
            Self::Feed(url) => shown(url),
            Self::Mailbox(name) => name.clone(),
        }
    }

    /// The gap that this source leaves, from the last error of its job.
    pub fn gap(&self, error: &str) -> Gap {
        let is_kind = |kind: &str| kind.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
        let (kind, message) =
            error.split_once(": ").filter(|(kind, _)| is_kind(kind)).unwrap_or(("internal_error", error));
        Gap {
            source_type: if matches!(self, Self::Feed(_)) { FEED } else { MAIL }.to_owned(),
            source_id: self.id(),
            error_type: kind.to_owned(),
            error_message: message.to_owned(),
            title: None,
            url: None,
            timestamp: chrono::Utc::now(),
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Collection {
    pub source: Source,
    pub since: DateTime<Utc>,
    pub run_date: DateTime<Utc>,
    /// Where the window ends, if the input says.
    pub until: Option<DateTime<Utc>>,
}

/// A source or an item that the digest lacks.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Gap {
    pub source_type: String,
    pub source_id: String,
    pub error_type: String,
    pub error_message: String,
    /// The title of the item that is lacking.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// Its address.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub url: Option<String>,
    pub timestamp: DateTime<Utc>,
}
