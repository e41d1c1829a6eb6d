//! OpenAlex's requests and answers. Any field but a work's id may be null.

use reqwest::StatusCode;
use serde_json::Value;
use tidegate_sources::html;
use url::Url;

use super::{
    Refusal, Work, address, refusal,
    work::{arxiv_id, doi},
};
use crate::{config::ResearchConfig, contract::Years};

const FIELDS: &str =
    "id,doi,title,publication_year,abstract_inverted_index,authorships,primary_location,locations,is_retracted";

/// Retracted works are asked for too: that is how a retracted paper's preprint is known for one.
pub(super) fn request(config: &ResearchConfig, keywords: &[String], years: Years) -> Result<Url, url::ParseError> {
    let (search, per_page) = (keywords.join(" "), config.results.to_string());
    let from = years.from.map(|year| format!("from_publication_date:{year}-01-01"));
    let to = years.to.map(|year| format!("to_publication_date:{year}-12-31"));
    let filter = Vec::from_iter(from.into_iter().chain(to)).join(",");
    let mut parameters = vec![("search", &*search), ("per_page", &per_page), ("select", FIELDS)];
    parameters.extend((!filter.is_empty()).then_some(("filter", &*filter)));
    address(config.openalex_base_url.as_ref(), "https://api.openalex.org", "/works", &parameters)
}

pub(super) fn read(status: StatusCode, body: &str) -> Result<Vec<Work>, Refusal> {
    let answer: Value = serde_json::from_str(body).unwrap_or_default();
    let message = answer["message"].as_str().unwrap_or(body);
    match (status.as_u16(), answer["results"].as_array()) {
        (200, Some(results)) => Ok(results.iter().filter_map(work).collect()),
        (200, None) => work(&answer)
            .map(|work| vec![work])
            .ok_or_else(|| Refusal::ForNow("its answer is no list of works; check its address".to_owned())),
        (401 | 403, _) => Err(Refusal::ForGood("it refused the key; check OPENALEX_API_KEY".to_owned())),
        (429, _) if message.starts_with("Insufficient budget") => Err(Refusal::ForGood(
            "its budget is spent until midnight UTC; a free key in OPENALEX_API_KEY gives ten times as much".to_owned(),
        )),
        _ => Err(refusal(status, message)),
    }
}

fn work(record: &Value) -> Option<Work> {
    let text = |value: &Value| value.as_str().map(str::to_owned);
    let list = |name: &str| record[name].as_array().into_iter().flatten();
    let (id, primary) = (record["id"].as_str()?, &record["primary_location"]);
    let locations = || std::iter::once(primary).chain(list("locations"));
    let addresses = std::iter::once(&record["doi"]).chain(locations().map(|location| &location["landing_page_url"]));
    let work = Work {
        doi: record["doi"].as_str().and_then(doi),
        arxiv_id: addresses.clone().find_map(|address| arxiv_id(address.as_str()?)),
        openalex_id: id.rsplit('/').next().map(str::to_owned),
        title: record["title"]
            .as_str()
            .or(record["display_name"].as_str())
            .map(|title| html::blocks(title, None).map_or_else(|_| title.to_owned(), |blocks| html::joined(&blocks))),
        summary: summary(&record["abstract_inverted_index"]),
        authors: list("authorships")
            .filter_map(|by| text(&by["author"]["display_name"]).or_else(|| text(&by["raw_author_name"])))
            .collect(),
        year: record["publication_year"].as_i64().and_then(|year| year.try_into().ok()),
        venue: text(&primary["source"]["display_name"]),
        url: addresses.into_iter().find_map(text).or(Some(id.to_owned())),
        has_pdf: locations().any(|location| location["pdf_url"].is_string()),
        open_copies: locations()
            .filter(|location| location["is_oa"] == true)
            .filter_map(|location| text(&location["pdf_url"]).filter(|url| arxiv_id(url).is_none()))
            .collect(),
        is_retracted: record["is_retracted"] == true,
    };
    Some(work.tidied())
}

fn summary(index: &Value) -> Option<String> {
    let mut words = Vec::new();
    for (word, places) in index.as_object()? {
        words.extend(
            places.as_array().into_iter().flatten().filter_map(Value::as_u64).map(|place| (place, word.as_str())),
        );
    }
    words.sort_unstable();
    Some(Vec::from_iter(words.into_iter().map(|(_, word)| word)).join(" "))
}
