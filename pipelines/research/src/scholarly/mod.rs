//! Searching OpenAlex and arXiv, within their rules and through a day's cache.

mod arxiv;
mod copies;
mod openalex;
mod work;

use std::time::Duration;

use reqwest::StatusCode;
use secrecy::ExposeSecret;
use sqlx::types::Json;
use tidegate_engine::{OrFatal, SharedLimit, StepContext, StepResult};
use tidegate_pipelines::{
    Fetcher,
    service::{Answer, Price, ServiceClient, endpoint},
    text::{one_line, opening, sha256},
};
use unicode_segmentation::UnicodeSegmentation;
use url::Url;

use crate::{config::ResearchConfig, contract::Years};

pub(super) use copies::Paper;
pub(super) use work::{Service, Work, merge};

const TIMEOUT: Duration = Duration::from_secs(30);
/// Both services want every word of a query, so a longer one finds nothing.
const MOST_KEYWORDS: usize = 6;
const LONGEST_KEYWORD: usize = 60;
const OPENALEX_SEARCH: Price = Price { service: "openalex", most_usd: 0.001, reported_at: "/meta/cost_usd" };
/// A service that asks for a longer pause is gone for this run.
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
const FILLER: &str = "a about after all an and any are as at be been best between by can could did do does for from has have \
    how i if in into is it its known me more most much not of on or our over should than that the their there these this \
    to under use used using versus vs was we were what when where whether which who why will with would";

/// The words of `query` that are sent. None of them is an operator at either service.
pub(super) fn keywords(query: &str) -> Vec<String> {
    let plain = query
        .to_lowercase()
        .replace("'s ", " ")
        .replace("’s ", " ")
        .replace(|letter: char| !letter.is_alphanumeric(), " ");
    let mut words: Vec<&str> = Vec::new();
    for word in plain.unicode_words().filter(|word| word.len() <= LONGEST_KEYWORD) {
        if !words.contains(&word) {
            words.push(word);
        }
    }
    let is_telling = |word: &&str| !FILLER.split_whitespace().any(|filler| filler == *word);
    if words.iter().any(is_telling) {
        words.retain(is_telling);
    }
    words.into_iter().take(MOST_KEYWORDS).map(str::to_owned).collect()
}

/// Why a search gave nothing.
#[derive(Debug, PartialEq)]
pub(super) enum Refusal {
    /// Another query may do.
    ThisQuery(String),
    /// Another try may do.
    ForNow(String),
    ForGood(String),
}

pub(super) struct Library {
    config: ResearchConfig,
    client: ServiceClient,
    /// For papers, whose addresses others chose.
    fetcher: Fetcher,
}

impl Library {
    pub fn new(config: &ResearchConfig, fetcher: &Fetcher) -> Self {
        Self {
            config: config.clone(),
            client: ServiceClient::new(TIMEOUT, fetcher.max_bytes()),
            fetcher: fetcher.clone(),
        }
    }

    pub async fn search(
        &self,
        ctx: &StepContext,
        service: Service,
        query: &str,
        years: Years,
    ) -> StepResult<Result<Vec<Work>, Refusal>> {
        let url = match service {
            Service::OpenAlex => openalex::request(&self.config, &keywords(query), years),
            Service::Arxiv => arxiv::request(&self.config, &keywords(query), years),
        };
        let url = url.or_fatal()?;
        let request = sha256(url.as_str());
        let cached = sqlx::query_scalar(
            "SELECT works FROM tidegate.scholarly_answers WHERE (tenant, request) = ($1, $2) AND answered_at > tidegate.now() - interval '1 day'",
        );
        if let Some(Json(works)) = cached.bind(ctx.tenant()).bind(&request).fetch_optional(ctx.pool()).await? {
            return Ok(Ok(works));
        }
        let works = self.ask(ctx, service, url).await?;
        if let Ok(works) = &works
            && !ctx.is_sandboxed()
        {
            let keep = sqlx::query(
                "WITH expired AS (
                     DELETE FROM tidegate.scholarly_answers WHERE (tenant, request) IN (
                         SELECT tenant, request FROM tidegate.scholarly_answers
                         WHERE answered_at < tidegate.now() - interval '1 day' AND (tenant, request) <> ($1, $2) FOR UPDATE SKIP LOCKED))
                 INSERT INTO tidegate.scholarly_answers (tenant, request, works) VALUES ($1, $2, $3)
                 ON CONFLICT (tenant, request) DO UPDATE SET works = excluded.works, answered_at = excluded.answered_at",
            );
            keep.bind(ctx.tenant()).bind(request).bind(Json(works)).execute(ctx.pool()).await?;
        }
        Ok(works)
    }

    fn limit(&self, service: Service) -> SharedLimit {
        let spacing = Duration::from_secs_f64(self.config.arxiv_seconds);
        match service {
            Service::OpenAlex => SharedLimit::new("openalex").rate(50, Duration::from_secs(1)),
            Service::Arxiv if spacing.is_zero() => SharedLimit::new("arxiv").at_once(1),
            Service::Arxiv => SharedLimit::new("arxiv").at_once(1).rate(1, spacing),
        }
    }

    async fn ask(&self, ctx: &StepContext, service: Service, url: Url) -> StepResult<Result<Vec<Work>, Refusal>> {
        let limit = self.limit(service);
        if let Some(pause) = ctx.held_back(&limit).await?.filter(|pause| *pause > LONGEST_PAUSE) {
            let minutes = pause.as_secs().div_ceil(60);
            return Ok(Err(Refusal::ForGood(format!(
                "its budget is spent, or it asked for a pause, for {minutes} more minutes"
            ))));
        }
        let mut request = self.client.http()?.get(url);
        let key =
            self.config.openalex_api_key.as_ref().map(|key| key.expose_secret().trim()).filter(|key| !key.is_empty());
        if let (Service::OpenAlex, Some(key)) = (service, key) {
            request = request.bearer_auth(key);
        }

        let permit = ctx.acquire_amount(&limit, 0, Duration::ZERO).await?;
        let began = std::time::Instant::now();
        let answer = match service {
            Service::OpenAlex => self.client.send_paid(ctx, request, key, OPENALEX_SEARCH).await?,
            Service::Arxiv => self.client.send(request, key).await,
        };
        permit.release(0, began.elapsed()).await?;
        let Answer { status, pause, body } = match answer {
            Ok(answer) => answer,
            Err(cause) => {
                return Ok(Err(Refusal::ForNow(format!("it cannot be reached ({cause}); check the network"))));
            }
        };
        if let Some(pause) = pause {
            ctx.hold_back(&limit, pause).await?;
        }
        Ok(match service {
            Service::OpenAlex => openalex::read(status, &body),
            Service::Arxiv => arxiv::read(status, &body),
        })
    }
}

fn address(
    configured: Option<&Url>,
    usual: &str,
    path: &str,
    parameters: &[(&str, &str)],
) -> Result<Url, url::ParseError> {
    Url::parse_with_params(&endpoint(configured, usual, path), parameters)
}

/// What an HTTP error means when the service's own format says no more.
fn refusal(status: StatusCode, message: &str) -> Refusal {
    let cause = format!("it answered HTTP {}: {}", status.as_u16(), opening(&one_line(message), 200));
    match status.as_u16() {
        400 | 414 => Refusal::ThisQuery(cause),
        408 | 429 | 500.. => Refusal::ForNow(cause),
        _ => Refusal::ForGood(cause),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_operator_is_left_in_a_pasted_question() {
        assert_eq!(keywords("How does (self-)attention* OR \"RNNs\" | !work?"), ["self", "attention", "rnns", "work"]);
        assert_eq!(keywords("Alzheimer's risk, and risk"), ["alzheimer", "risk"]);
    }

    #[test]
    #[ignore = "needs TIDEGATE_TEST_DATA"]
    fn every_real_answer_parses() {
        let folder =
            std::path::Path::new(&std::env::var("TIDEGATE_TEST_DATA").expect("TIDEGATE_TEST_DATA")).join("scholarly");
        let text = |name: &str| std::fs::read_to_string(folder.join(name)).unwrap();
        let index: Vec<serde_json::Value> = serde_json::from_str(&text("index.json")).unwrap();
        let mut seen = 0;
        for entry in index.iter().filter(|entry| !entry["file"].as_str().unwrap().starts_with("exa")) {
            let (name, status) = (
                entry["file"].as_str().unwrap(),
                StatusCode::from_u16(entry["status"].as_u64().unwrap() as u16).unwrap(),
            );
            let body = text(name);
            let (read, expected) = match serde_json::from_str::<serde_json::Value>(&body) {
                Ok(json) => (openalex::read(status, &body), json["results"].as_array().map_or(1, Vec::len)),
                Err(_) => (arxiv::read(status, &body), body.matches("<entry").count()),
            };
            match (name, read) {
                ("arxiv_error_400.xml", Err(Refusal::ThisQuery(cause))) => {
                    assert!(cause.contains("incorrect id format for abc"))
                }
                ("openalex_error_401.json", Err(Refusal::ForGood(cause))) => {
                    assert!(cause.contains("OPENALEX_API_KEY"))
                }
                ("openalex_work_null_title.json", Ok(works)) => {
                    assert_eq!((&works[0].title, works[0].year), (&None, Some(2018)))
                }
                ("arxiv_id_old_style_astro-ph.xml", Ok(works)) => {
                    assert_eq!(works[0].arxiv_id.as_deref(), Some("astro-ph/0601001"))
                }
                (_, Ok(works)) if status.is_success() => {
                    assert_eq!(works.len(), expected, "{name}");
                    assert!(
                        works.iter().all(|work| work.title.is_some() && work.year.is_some() && work.url.is_some()),
                        "{name}"
                    );
                    assert!(
                        !name.starts_with("arxiv")
                            || works
                                .iter()
                                .all(|work| work.has_pdf && work.summary.is_some() && !work.authors.is_empty())
                    );
                }
                (_, other) => panic!("{name}: {other:?}"),
            }
            seen += 1;
        }
        assert_eq!(seen, 15);
    }
}
