//! Web addresses.

use url::Url;

/// `place` as a web address, if it is one.
pub fn as_url(place: &str) -> Option<Url> {
    Url::parse(place).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

/// `url` without its password.
pub fn shown(url: &Url) -> String {
    let mut shown = url.clone();
    let _ = shown.set_password(None);
    shown.into()
}
