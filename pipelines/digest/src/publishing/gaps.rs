//! What a digest lacks, in words for its readers. The causes, for whoever runs it, are in `digest.json`.

use crate::{contract::Output, origin::Gap, words::Words};

#[derive(PartialEq)]
pub(super) struct Notice<'a> {
    pub subject: &'a str,
    pub url: Option<&'a str>,
    pub fault: &'a str,
}

pub(super) fn notices(digest: &Output) -> Vec<Notice<'_>> {
    // The sources that gave nothing come first.
    let errors = digest.errors.iter().enumerate();
    let notice = |(place, gap)| notice(gap, place < digest.stats.collection_errors, digest.words());
    let mut notices = Vec::from_iter(errors.filter_map(notice));
    notices.dedup();
    notices
}

fn notice<'a>(gap: &'a Gap, is_all_lost: bool, words: &Words) -> Option<Notice<'a>> {
    let fault = match gap.error_type.as_str() {
        // The item is in the digest; only the archive lacks it.
        "persist_error" => return None,
        "summary_error" => words.unsummarised,
        // The finer causes are worded only in English.
        _ if !words.are_english() => {
            if is_all_lost {
                words.unread
            } else {
                words.partly_read
            }
        }
        "unreadable_date" => &gap.error_message,
        // The item is named, and the parser's own words that follow are left out.
        "parse_error" if !is_all_lost => gap.error_message.split_inclusive("cannot be read").next().unwrap_or_default(),
        _ if !is_all_lost => words.partly_read,
        "connection_error" | "timeout" | "redirect_loop" => "could not be reached.",
        "http_error" => "answered with an error.",
        "authentication_error" => "refused the sign-in.",
        "not_a_feed" => "is not a feed.",
        "too_large" => "is too large to read.",
        _ => words.unread,
    };
    Some(Notice {
        subject: gap.title.as_ref().or(gap.url.as_ref()).unwrap_or(&gap.source_id),
        url: gap.url.as_deref(),
        fault,
    })
}
