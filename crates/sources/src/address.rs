//! Web addresses.

use url::Url;

/// `place` as a web address, if it is one.
pub fn as_url(place: &str) -> Option<Url> {
    Url::parse(place).ok().filter(|url| matches!(url.scheme(), "http" | "https"))
}

/// `url` without its password, to tell it from others by. It may hold a token, so a message has [`shown`] in its place.
pub fn without_password(url: &Url) -> String {
    let mut kept = url.clone();
    let _ = kept.set_password(None);
    kept.into()
}

/// `url` for a log or an error: without its login and its query, either of which may be a secret.
pub fn shown(url: &Url) -> String {
    let mut shown = url.clone();
    let _ = (shown.set_password(None), shown.set_username(""));
    shown.set_query(None);
    shown.set_fragment(None);
    String::from(shown) + if url.query().is_some() { "?…" } else { "" }
}
