//! Sends what the engine's outbox holds: results, mail, signed webhooks, OpenTelemetry traces and trace files.
//!
//! ```no_run
//! # async fn example(engine: tidegate_engine::Engine, settings: tidegate_delivery::Settings) -> Result<(), tidegate_engine::Error> {
//! let courier = tidegate_delivery::Courier::new(&settings, "default")?.start(&engine).await?;
//! // …
//! courier.stop().await;
//! # Ok(()) }
//! ```

mod aws;
mod config;
mod courier;
mod export;
mod mail;
mod notice;
mod otlp;
mod results;
mod webhook;

pub use config::{BodyFormat, DeliverConfig, MailConfig, NotifyConfig, Security, Settings, TracesConfig};
pub use courier::{Courier, CourierHandle};
pub use mail::{Letter, MailError, Mailer};
pub use results::folder::write_whole;

use std::{sync::OnceLock, time::Duration};

use tidegate_engine::error_chain;

const TIMEOUT: Duration = Duration::from_secs(30);

/// It follows no redirect, which would take a secret elsewhere.
fn client() -> Result<&'static reqwest::Client, String> {
    static CLIENT: OnceLock<Result<reqwest::Client, String>> = OnceLock::new();
    let client = CLIENT.get_or_init(|| {
        let builder = reqwest::Client::builder().user_agent(concat!("tidegate/", env!("CARGO_PKG_VERSION")));
        let builder = builder.timeout(TIMEOUT).redirect(reqwest::redirect::Policy::none()).pool_max_idle_per_host(0);
        builder.build().map_err(|error| error_chain(&error))
    });
    Ok(client.as_ref()?)
}

/// It names no URL, since a webhook's address is often its secret.
fn unreachable(error: reqwest::Error) -> String {
    format!("{}; check the address", error_chain(&error.without_url()))
}

/// Posts `body`, and returns the status if it is not one of success.
async fn post(
    url: &url::Url,
    headers: reqwest::header::HeaderMap,
    body: Vec<u8>,
) -> Result<Result<(), reqwest::StatusCode>, String> {
    let status = client()?.post(url.clone()).headers(headers).body(body).send().await.map_err(unreachable)?.status();
    Ok(if status.is_success() { Ok(()) } else { Err(status) })
}

/// `text` as it is written in HTML, or to Slack.
fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
