//! The HTTP client of every service that gets a key.

use std::time::Duration;

use reqwest::{Client, header::HeaderValue, redirect::Policy};

use crate::error::Error;

pub(crate) const USER_AGENT: &str = concat!("tidegate/", env!("CARGO_PKG_VERSION"));

/// It follows no redirect to another host, to which reqwest would pass on a key in any header but `Authorization`.
pub(crate) fn client() -> reqwest::Result<Client> {
    let same_host = Policy::custom(|redirect| match redirect.previous() {
        [first, rest @ ..] if rest.len() < 5 && first.host() == redirect.url().host() => redirect.follow(),
        _ => redirect.stop(),
    });
    Client::builder().user_agent(USER_AGENT).redirect(same_host).connect_timeout(Duration::from_secs(20)).build()
}

pub(crate) fn secret_header(service: &str, value: &str) -> Result<HeaderValue, Error> {
    let unusable = |_| {
        Error::Config(format!("the key for {service} holds a line break or another control character; paste it again"))
    };
    let mut header = HeaderValue::from_str(value).map_err(unusable)?;
    header.set_sensitive(true);
    Ok(header)
}
