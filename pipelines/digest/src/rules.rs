//! What a feed, a number of days, topics and a reader's wishes must be, in an input and in the config alike.

use tidegate_engine::Error;
use tidegate_pipelines::language::name_of;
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

/// `within` is `input` or `digest`.
pub(crate) fn check_taste(
    within: &str,
    interests: &[String],
    max_items: Option<usize>,
    language: Option<&str>,
) -> Result<(), Error> {
    let (field, fault) = match language.filter(|tag| name_of(tag).is_none()) {
        Some(tag) => ("language", format!("{tag:?} is no language's code; give one like en, pl or pt-BR")),
        None if max_items == Some(0) => ("max_items", "must be at least 1; leave it out for no cap".to_owned()),
        None if interests.len() > 50 || interests.iter().any(|text| text.trim().is_empty() || text.len() > 500) => {
            ("interests", "must be at most 50 short texts, none of them blank".to_owned())
        }
        None => return Ok(()),
    };
    Err(Error::invalid(format!("{within}.{field}"), fault))
}
