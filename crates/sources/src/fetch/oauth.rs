//! Getting the access token that a mail server takes in place of a password.

use std::time::Duration;

use serde_json::Value;

use super::root_cause;

const TIMEOUT: Duration = Duration::from_secs(20);

/// What an access token is asked for with.
pub struct Grant<'a> {
    /// Where to ask.
    pub token_url: &'a str,
    /// The application.
    pub client_id: &'a str,
    /// Its secret.
    pub client_secret: Option<&'a str>,
    /// What a person granted it. Without one, the application asks in its own name.
    pub refresh_token: Option<&'a str>,
    /// What the token is for.
    pub scope: Option<&'a str>,
}

/// Why there is no token. Its text holds no secret.
#[derive(Debug, thiserror::Error)]
pub enum NoToken {
    /// No answer came.
    #[error("no access token: {0}; check `token_url`")]
    Unreachable(String),
    /// The answer held none.
    #[error("the access token was refused ({0} {1}); check the client, or authorise the mailbox again")]
    Refused(reqwest::StatusCode, String),
}

impl Grant<'_> {
    /// Asks for a token.
    pub async fn access_token(&self) -> Result<String, NoToken> {
        let form = [
            ("grant_type", Some(if self.refresh_token.is_some() { "refresh_token" } else { "client_credentials" })),
            ("refresh_token", self.refresh_token),
            ("client_id", Some(self.client_id)),
            ("client_secret", self.client_secret),
            ("scope", self.scope),
        ];
        let form = Vec::from_iter(form.into_iter().filter_map(|(name, value)| Some((name, value?))));
        let ask = async {
            reqwest::Client::builder().timeout(TIMEOUT).build()?.post(self.token_url).form(&form).send().await
        };
        let response = ask.await.map_err(|error| NoToken::Unreachable(root_cause(error)))?;
        let (status, answer) = (response.status(), response.json::<Value>().await.unwrap_or_default());
        let text = |field: &str| answer[field].as_str().map(str::to_owned);
        text("access_token").ok_or_else(|| NoToken::Refused(status, text("error").unwrap_or_default()))
    }
}
