//! What a feed, a number of days and topics must be, in an input and in the config alike.

use tidegate_engine::Error;
use url::Url;

/// Also takes the `feed:` forms that readers export.
pub(crate) fn feed_url(field: &str, text: &str) -> Result<Url, Error> {
    let text = text.trim();
    let address = text
        .strip_prefix("feed://")
        .map_or(text.trim_start_matches("feed:").to_owned(), |rest| format!("http://{rest}"));
    // A query may be a secret.
    let text = text.split('?').next().unwrap_or_default();
    tidegate_sources::as_url(&address)
        .ok_or_else(|| Error::invalid(field, format!("{text:?} is no web address; give one that starts with https://")))
}

pub(crate) fn check_days(field: &str, days: u32) -> Result<(), Error> {
    if days <= 36_500 { Ok(()) } else { Err(Error::invalid(field, "must be at most 36500")) }
}

pub(crate) fn check_topics(field: &str, topics: &[String]) -> Result<(), Error> {
    if !(1..=200).contains(&topics.len()) || topics.iter().any(|topic| topic.trim().is_empty() || topic.len() > 200) {
        return Err(Error::invalid(
            field,
            "must be 1 to 200 short names, none of them blank; leave it out for the default ones",
        ));
    }
    Ok(())
}
