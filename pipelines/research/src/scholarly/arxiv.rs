//! arXiv's requests, and its Atom answers.

use atom_syndication::{Entry, Feed, extension::ExtensionMap};
use chrono::Datelike;
use reqwest::StatusCode;
use tidegate_pipelines::service::endpoint;
use url::Url;

use super::{
    Refusal, Work, address, refusal,
    work::{arxiv_id, doi},
};
use crate::{config::ResearchConfig, contract::Years};

/// The host that arXiv keeps for programs.
const USUAL: &str = "https://export.arxiv.org";
/// Its ranges need both ends.
const FIRST_YEAR: i32 = 1900;
const LAST_YEAR: i32 = 2100;

pub(super) fn request(config: &ResearchConfig, keywords: &[String], years: Years) -> Result<Url, url::ParseError> {
    // Bare words would be alternatives.
    let words = keywords.iter().map(|word| format!("all:{word}"));
    let (from, to) = (years.from.unwrap_or(FIRST_YEAR), years.to.unwrap_or(LAST_YEAR));
    let dates =
        (!years.are_any()).then(|| format!("submittedDate:[{}01010000 TO {}12312359]", from.min(to), to.max(from)));
    let query = Vec::from_iter(words.chain(dates)).join(" AND ");
    let parameters = [
        ("search_query", &*query),
        ("start", "0"),
        ("max_results", &config.results.to_string()),
        ("sortBy", "relevance"),
    ];
    address(config.arxiv_base_url.as_ref(), USUAL, "/api/query", &parameters)
}

pub(super) fn pdf(config: &ResearchConfig, id: &str) -> Result<Url, url::ParseError> {
    endpoint(config.arxiv_base_url.as_ref(), USUAL, &format!("/pdf/{id}")).parse()
}

pub(super) fn read(status: StatusCode, body: &str) -> Result<Vec<Work>, Refusal> {
    let feed = Feed::read_from(body.as_bytes());
    // An error is a feed of one entry, under any status.
    if let Some(error) = feed.iter().flat_map(Feed::entries).find(|entry| entry.id.contains("/api/errors")) {
        let reason = error.summary().map_or("", |summary| summary.as_str());
        return Err(refusal(if status.is_success() { StatusCode::BAD_REQUEST } else { status }, reason));
    }
    match feed {
        _ if status == StatusCode::NOT_ACCEPTABLE => {
            Err(Refusal::ForNow("it answered HTTP 406, as it does to slow a client down".to_owned()))
        }
        _ if !status.is_success() => Err(refusal(status, body)),
        Err(error) => Err(Refusal::ForNow(format!("its answer is no feed ({error}); check its address"))),
        Ok(feed)
            if feed.entries.is_empty()
                && extension(&feed.extensions, "totalResults").is_some_and(|total| total.trim() != "0") =>
        {
            Err(Refusal::ForNow("it counted results but sent none, as it does at times".to_owned()))
        }
        Ok(feed) => Ok(feed.entries.iter().filter_map(work).collect()),
    }
}

fn extension<'a>(extensions: &'a ExtensionMap, name: &str) -> Option<&'a str> {
    extensions.values().find_map(|elements| elements.get(name)?.first()?.value())
}

fn work(entry: &Entry) -> Option<Work> {
    let id = arxiv_id(&entry.id)?;
    let work = Work {
        doi: extension(&entry.extensions, "doi").and_then(doi),
        title: Some(entry.title.value.clone()),
        summary: entry.summary().map(|summary| summary.value.clone()),
        authors: entry.authors.iter().map(|author| author.name.clone()).collect(),
        year: entry.published.map(|date| date.year()),
        url: Some(format!("https://arxiv.org/abs/{id}")),
        has_pdf: entry.links.iter().any(|link| link.title() == Some("pdf")),
        arxiv_id: Some(id),
        ..Work::default()
    };
    Some(work.tidied())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_406_is_a_throttle_that_passes() {
        assert!(matches!(read(StatusCode::NOT_ACCEPTABLE, ""), Err(Refusal::ForNow(_))));
    }
}
