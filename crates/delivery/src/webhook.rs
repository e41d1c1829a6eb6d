//! Webhooks, signed as the Standard Webhooks specification says.

use base64::{Engine as _, engine::general_purpose::STANDARD};
use hmac::{Hmac, KeyInit, Mac};
use reqwest::{
    StatusCode,
    header::{CONTENT_TYPE, HeaderMap, HeaderName, HeaderValue},
};
use secrecy::{ExposeSecret, SecretString};
use serde_json::json;
use sha2::Sha256;
use tidegate_engine::{Error, outbox::Undelivered};
use url::Url;

use crate::{BodyFormat, NotifyConfig, config::web_address, escape, notice::Notice};

pub(crate) struct Webhook {
    url: Url,
    keys: Vec<Hmac<Sha256>>,
    format: BodyFormat,
}

impl Webhook {
    pub fn new(url: &SecretString, config: &NotifyConfig) -> Result<Self, Error> {
        let secrets = config.secret.iter().flat_map(|secrets| secrets.expose_secret().split_whitespace());
        let keys = secrets.map(key).collect::<Option<Vec<_>>>();
        // Slack checks no signature: there, the address is the secret.
        let keys = keys.filter(|keys| !keys.is_empty() || config.format == BodyFormat::Slack).ok_or_else(|| {
            Error::invalid("secret", "must be `whsec_` and the base64 of 24 to 64 bytes; make one with `echo whsec_$(openssl rand -base64 32)`")
        })?;
        Ok(Self { url: web_address("webhook", url)?, keys, format: config.format })
    }

    pub async fn send(&self, notice: &Notice<'_>) -> Result<(), Undelivered> {
        let body = match self.format {
            BodyFormat::Standard => notice.document(),
            BodyFormat::Slack => json!({ "text": slack_text(notice), "unfurl_links": false }),
        };
        let (body, id, timestamp) =
            (body.to_string(), format!("msg_{}", notice.delivery.id.simple()), chrono::Utc::now().timestamp());
        let signatures = self.keys.iter().map(|key| sign(key, &id, timestamp, &body)).collect::<Vec<_>>().join(" ");
        let mut headers = HeaderMap::from_iter([(CONTENT_TYPE, HeaderValue::from_static("application/json"))]);
        for (name, value) in
            [("webhook-id", id), ("webhook-timestamp", timestamp.to_string()), ("webhook-signature", signatures)]
        {
            let value = HeaderValue::try_from(value).ok().filter(|value| !value.is_empty());
            headers.extend(value.map(|value| (HeaderName::from_static(name), value)));
        }
        crate::post(&self.url, headers, body.into_bytes()).await.map_err(Undelivered::Failed)?.map_err(|status| {
            match status {
                StatusCode::GONE => {
                    Undelivered::Gone(format!("the webhook answered {status}, so it gets nothing more until a restart"))
                }
                _ => Undelivered::Failed(format!("the webhook answered {status}")),
            }
        })
    }
}

fn key(secret: &str) -> Option<Hmac<Sha256>> {
    let bytes =
        STANDARD.decode(secret.strip_prefix("whsec_")?).ok().filter(|bytes| (24..=64).contains(&bytes.len()))?;
    Hmac::new_from_slice(&bytes).ok()
}

fn sign(key: &Hmac<Sha256>, id: &str, timestamp: i64, body: &str) -> String {
    format!(
        "v1,{}",
        STANDARD.encode(key.clone().chain_update(format!("{id}.{timestamp}.{body}")).finalize().into_bytes())
    )
}

/// Escaped, a run's text can neither mention a channel nor disguise a link.
fn slack_text(notice: &Notice) -> String {
    let link = notice.review_url().map(|url| format!(" <{}|Review it>", escape(&url))).unwrap_or_default();
    format!("*{}*{link}\n{}", escape(&notice.headline()), escape(&notice.facts().join("\n")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_signature_is_that_of_the_reference_library() {
        let key = key(&format!("whsec_{}", STANDARD.encode("0123456789abcdef01234567"))).unwrap();
        assert_eq!(sign(&key, "msg_1", 1_700_000_000, r#"{"a":1}"#), "v1,WUgAXU8H0NQ1/7M+TtMwKma2b74a3/TCgekiM3YUdN8=");
    }

    #[test]
    fn a_secret_that_is_short_or_not_base64_is_no_key() {
        for secret in ["whsec_c2hvcnQ=", "whsec_not base64", "MDEyMzQ1Njc4OWFiY2RlZjAxMjM0NTY3"] {
            assert!(key(secret).is_none(), "{secret}");
        }
    }
}
