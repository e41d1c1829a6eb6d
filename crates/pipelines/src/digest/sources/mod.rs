//! Where items come from.

pub(super) mod canonical;
pub(super) mod feed;
mod identity;
mod imap;
pub(super) mod mailbox;
mod newsletter;

use serde::{Deserialize, Serialize};
use tidegate_sources::fetch::{failure, shown};
use url::Url;

use super::contract::Gap;
use crate::text::sha256;

pub(super) const FEED: &str = "rss";
pub(super) const MAIL: &str = "gmail";

#[derive(Debug, Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Source {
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
