//! Settings of results, notifications and traces.

use std::collections::BTreeMap;

use secrecy::{ExposeSecret, SecretString};
use serde::Deserialize;
use tidegate_engine::{Error, outbox::Occasion};
use url::Url;

/// All that a [`Courier`](crate::Courier) needs. The default sends nothing.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct Settings {
    /// The address at which people reach the server, for links.
    pub public_url: String,
    /// The mail server.
    pub mail: MailConfig,
    /// Who is told of what, by name.
    pub notify: BTreeMap<String, NotifyConfig>,
    /// Where results go, by name.
    pub deliver: BTreeMap<String, DeliverConfig>,
    /// Where traces go.
    pub traces: TracesConfig,
}

/// How to send mail.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct MailConfig {
    /// The SMTP server.
    pub host: Option<String>,
    /// Its port; 587 by default, or 465 with [`Security::Tls`].
    pub port: Option<u16>,
    /// The login.
    pub user: Option<String>,
    /// Its password.
    pub password: Option<SecretString>,
    /// In place of a password, an OAuth token.
    pub access_token: Option<SecretString>,
    /// Where to get such a token for each mail, as the client `client_id`.
    pub token_url: Option<String>,
    /// The OAuth application.
    pub client_id: Option<String>,
    /// Its secret.
    pub client_secret: Option<SecretString>,
    /// What the mailbox's owner granted it. Without one, it asks in its own name.
    pub refresh_token: Option<SecretString>,
    /// What the token is asked for.
    pub scope: Option<String>,
    /// The sender; by default the login, if that is an address.
    pub from: Option<String>,
    /// By default TLS on port 465, none to a server on this machine, and STARTTLS to any other.
    pub security: Option<Security>,
    /// Who gets a mail when any gate opens or is overdue.
    pub reviewers: Vec<String>,
}

/// How a connection to a mail server is protected.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Security {
    /// TLS from the first byte.
    Tls,
    /// TLS after the greeting. A server that does not offer it is refused.
    Starttls,
    /// Not at all.
    None,
}

/// One receiver of notifications: some addresses, or a webhook.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct NotifyConfig {
    /// Addresses to mail.
    pub mail: Vec<String>,
    /// A URL to post to.
    pub webhook: Option<SecretString>,
    /// The webhook's signing secret: `whsec_` and base64. Several, with spaces between them, each sign.
    pub secret: Option<SecretString>,
    /// The webhook's body.
    pub format: BodyFormat,
    /// Mails the run's artifacts `NAME.md` and `NAME.html` in place of a notice.
    pub artifact: Option<String>,
    /// What it is told of.
    pub on: Vec<Occasion>,
    /// Only of these workflows.
    pub workflows: Vec<String>,
    /// Only of gates that these groups may decide.
    pub groups: Vec<String>,
    /// Whose runs: by default the process's own tenant, and every tenant's with `*`.
    pub tenant: Option<String>,
    /// After how long an open gate is overdue.
    pub overdue_hours: f64,
}

impl Default for NotifyConfig {
    fn default() -> Self {
        Self {
            mail: Vec::new(),
            webhook: None,
            secret: None,
            format: BodyFormat::Standard,
            artifact: None,
            on: vec![Occasion::GateOpened, Occasion::GateOverdue, Occasion::RunFailed],
            workflows: Vec::new(),
            groups: Vec::new(),
            tenant: None,
            overdue_hours: 24.0,
        }
    }
}

/// One destination of results. It has one of `folder`, `git`, `wordpress` and `ghost`.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct DeliverConfig {
    /// The workflows whose results it takes.
    pub workflows: Vec<String>,
    /// Only of runs with these outcomes. By default, of all but `rejected`, `needs_revision`, `duplicate` and `abandoned`.
    pub outcomes: Vec<String>,
    /// Only these artifacts. A post is made of the first that is HTML.
    pub artifacts: Vec<String>,
    /// Whose runs: by default the process's own tenant, and every tenant's with `*`.
    pub tenant: Option<String>,
    /// A folder to write to.
    pub folder: Option<String>,
    /// A repository to push to.
    pub git: Option<SecretString>,
    /// Its branch.
    pub branch: Option<String>,
    /// Where each file goes in the folder or the repository; `{slug}/{artifact}` by default.
    pub path: Option<String>,
    /// The address of a WordPress site.
    pub wordpress: Option<SecretString>,
    /// Its user.
    pub user: Option<String>,
    /// That user's application password.
    pub password: Option<SecretString>,
    /// The address of a Ghost site.
    pub ghost: Option<SecretString>,
    /// Its Admin API key.
    pub key: Option<SecretString>,
}

/// What a webhook is sent.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum BodyFormat {
    /// `{type, timestamp, data}`.
    Standard,
    /// `{text}`, as Slack's and Mattermost's incoming webhooks take it.
    Slack,
}

/// Where the history of every tenant's runs goes when they park or end.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct TracesConfig {
    /// An OpenTelemetry collector's OTLP/HTTP address, with or without `/v1/traces`.
    pub otlp_endpoint: Option<SecretString>,
    /// Headers for it, as `name=value` with commas between them.
    pub otlp_headers: Option<SecretString>,
    /// The service's name in traces; `tidegate` by default.
    pub service_name: Option<String>,
    /// A folder, or `s3://bucket/prefix`, for each run's trace as JSON.
    pub export: Option<String>,
}

/// The refusal does not quote the address, which may hold a secret.
pub(crate) fn web_address(field: &str, address: &SecretString) -> Result<Url, Error> {
    let url = Url::parse(address.expose_secret().trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.ok_or_else(|| Error::invalid(field, "must be an address that starts with http:// or https://"))
}
