//! When a page was last reviewed.

use std::sync::LazyLock;

use chrono::NaiveDate;
use regex::Regex;
use tidegate_pipelines::text::one_line;
use tidegate_sources::{dates::readings, html::Head};

use crate::profile::Profile;

/// Room for a reviewer's name and titles between the phrase and the date.
const REACH: usize = 120;

static DATE: LazyLock<Regex> = LazyLock::new(|| {
    let month = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?";
    let forms = format!(
        r"[0-9]{{4}}-[0-9]{{2}}-[0-9]{{2}}|[0-9]{{1,2}}[/.][0-9]{{1,2}}[/.][0-9]{{4}}|{month} [0-9]{{1,2}}(?:st|nd|rd|th)?,? [0-9]{{4}}|[0-9]{{1,2}} {month},? [0-9]{{4}}|[0-9]{{4}} {month} [0-9]{{1,2}}"
    );
    Regex::new(&format!(r"(?i-u)\b(?:{forms}|({month},? [0-9]{{4}}))")).expect("the pattern is valid")
});

/// The first date in `text`, and where it ends. Of two readings the earlier counts, so that no review seems fresher than it is.
fn first_date(text: &str) -> Option<(NaiveDate, usize)> {
    DATE.captures_iter(text).find_map(|found| {
        let day = if found.get(1).is_some() { "1 " } else { "" };
        Some((readings(&format!("{day}{}", &found[0])).into_iter().flatten().min()?, found.get_match().end()))
    })
}

/// The date, and what it was read from. A review counts before a change, and a change before the publication.
pub(super) fn last_reviewed(
    head: &Head,
    text: &str,
    profile: &Profile,
    today: NaiveDate,
) -> Option<(NaiveDate, String)> {
    let marked = |fields: &[&str], words: &[&str]| {
        let in_json_ld = fields.iter().flat_map(|field| head.json_ld_texts(field).map(move |value| (*field, value)));
        let in_metas = head
            .metas
            .iter()
            .filter(|(name, _)| words.iter().any(|word| name.contains(word)))
            .map(|(name, value)| (name.as_str(), value.as_str()));
        Vec::from_iter(
            in_json_ld
                .chain(in_metas)
                .filter_map(|(name, value)| Some((first_date(value)?.0, format!("{name}: {value}")))),
        )
    };
    let (text, mut dates) = (one_line(text), marked(&["lastReviewed"], &["review"]));
    let (lower, text) = (&text.to_ascii_lowercase(), &text);
    let written = |phrases: &[String]| {
        let places = phrases.iter().flat_map(|phrase| {
            Vec::from_iter(lower.match_indices(&phrase.to_ascii_lowercase()).map(|(at, found)| (at, at + found.len())))
        });
        Vec::from_iter(places.filter_map(|(start, end)| {
            let (date, length) = first_date(&text[end..text.floor_char_boundary(end + REACH)])?;
            Some((date, text[start..end + length].to_owned()))
        }))
    };
    dates.extend(written(&profile.review_phrases));
    dates.extend(marked(&["dateModified"], &["modified", "updated"]));
    dates.extend(written(&profile.update_phrases));
    dates.extend(marked(&["datePublished"], &["publish", "publication_date"]));
    // A day's slack, for time zones.
    dates.into_iter().find(|(date, _)| date.pred_opt() <= Some(today))
}
