//! Settings of `digest`.

use std::collections::BTreeMap;

use secrecy::SecretString;
use serde::Deserialize;
use tidegate_engine::{DEFAULT_TENANT, Error};
use tidegate_pipelines::{GateConfig, settings::Section};
use url::Url;

use crate::rules::{check_days, check_taste, check_topics, feed_url};

const TOPICS: [&str; 10] = [
    "LLMs",
    "AI Agents",
    "AI Safety",
    "MLOps",
    "Computer Vision",
    "NLP",
    "Open Source",
    "Products",
    "Research",
    "Industry",
];

/// What a digest is made from and held to, where its input does not say.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DigestConfig {
    /// The feeds of a run that names no source.
    pub feeds: Vec<String>,
    /// The one tenant whose runs may read those.
    pub tenant: String,
    /// Mailboxes by name. A run that names no source reads all of its tenant's.
    pub mailboxes: BTreeMap<String, MailboxConfig>,
    /// How many days a digest covers.
    pub backfill_days: u32,
    /// What items are sorted under.
    pub topics: Vec<String>,
    /// Whether stories that fit no topic are kept.
    pub keep_off_topic: bool,
    /// What the reader cares about most.
    pub interests: Vec<String>,
    /// The most stories that a digest holds.
    pub max_items: Option<usize>,
    /// The language to write in.
    pub language: Option<String>,
    /// How many items are summarised at once, across all workers.
    pub summaries_at_once: u32,
    /// Whether items are embedded. Without that, only equal addresses merge, and `news` is not filled.
    pub embeddings: bool,
    /// The cosine similarity from which two sources' items are one story.
    pub merge_threshold: f64,
    /// Whether the page that a teaser links to is fetched and summarised.
    pub follow_links: bool,
    /// Who gets each digest by mail.
    pub recipients: Vec<String>,
    /// Whether a person approves every digest first, whatever its input says.
    pub review: bool,
    /// What holds at that gate.
    pub gates: GateConfig,
    /// Where the server is, which is no setting of this section.
    #[serde(skip)]
    pub public_url: String,
}

impl Default for DigestConfig {
    fn default() -> Self {
        Self {
            feeds: Vec::new(),
            tenant: DEFAULT_TENANT.to_owned(),
            mailboxes: BTreeMap::new(),
            backfill_days: 7,
            topics: TOPICS.map(str::to_owned).into(),
            keep_off_topic: false,
            interests: Vec::new(),
            max_items: None,
            language: None,
            summaries_at_once: 5,
            embeddings: true,
            merge_threshold: 0.8,
            follow_links: true,
            recipients: Vec::new(),
            review: false,
            gates: GateConfig::default(),
            public_url: String::new(),
        }
    }
}

/// One folder of one IMAP account.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct MailboxConfig {
    /// The server.
    pub host: String,
    /// Its port. On 993 it speaks TLS at once, and on any other after STARTTLS.
    pub port: u16,
    /// Whether TLS is used; by default, unless the server is this machine and the port is not 993.
    pub tls: Option<bool>,
    /// The login.
    pub user: String,
    /// Its password; for Gmail, an app password.
    pub password: Option<SecretString>,
    /// An OAuth access token, for XOAUTH2.
    pub access_token: Option<SecretString>,
    /// An OAuth refresh token, from which each run gets an access token.
    pub refresh_token: Option<SecretString>,
    /// The OAuth client that the refresh token was given to.
    pub client_id: String,
    /// Its secret.
    pub client_secret: Option<SecretString>,
    /// Where refresh tokens are exchanged; Google's address by default.
    pub token_url: String,
    /// The folder, or the Gmail label.
    pub folder: String,
    /// Only mail whose sender holds one of these texts; all mail if empty.
    pub senders: Vec<String>,
    /// The one tenant whose runs may read it.
    pub tenant: String,
}

impl Default for MailboxConfig {
    fn default() -> Self {
        Self {
            host: "imap.gmail.com".to_owned(),
            port: 993,
            tls: None,
            user: String::new(),
            password: None,
            access_token: None,
            refresh_token: None,
            client_id: String::new(),
            client_secret: None,
            token_url: "https://oauth2.googleapis.com/token".to_owned(),
            folder: "INBOX".to_owned(),
            senders: Vec::new(),
            tenant: DEFAULT_TENANT.to_owned(),
        }
    }
}

impl Section for DigestConfig {
    const NAME: &'static str = "digest";

    fn check(&self) -> Result<(), Error> {
        self.feed_urls()?;
        check_days("digest.backfill_days", self.backfill_days)?;
        check_topics("digest.topics", &self.topics)?;
        check_taste("digest", &self.interests, self.max_items, self.language.as_deref())?;
        self.gates.check().map_err(|error| error.within("digest.gates"))?;
        if self.summaries_at_once == 0 {
            return Err(Error::invalid("digest.summaries_at_once", "must be at least 1"));
        }
        if !(0.0..=1.0).contains(&self.merge_threshold) {
            return Err(Error::invalid("digest.merge_threshold", "must be from 0 to 1, such as 0.8"));
        }
        match self.mailboxes.iter().find(|(_, mailbox)| mailbox.user.trim().is_empty()) {
            Some((name, _)) => Err(Error::invalid(format!("digest.mailboxes.{name}"), "has no `user`; give the login")),
            None => Ok(()),
        }
    }
}

impl DigestConfig {
    /// Those of its feeds that `tenant` may read, even on a private host.
    pub(crate) fn feeds_of(&self, tenant: &str) -> Vec<Url> {
        self.feed_urls().ok().filter(|_| self.tenant == tenant).unwrap_or_default()
    }

    pub(super) fn feed_urls(&self) -> Result<Vec<Url>, Error> {
        self.feeds.iter().map(|feed| feed_url("digest.feeds", feed)).collect()
    }
}
