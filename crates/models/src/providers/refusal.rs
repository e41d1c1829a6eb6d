//! An error that a provider answered with, and what it means.

use std::time::Duration;

use chrono::{DateTime, Utc};
use reqwest::header::HeaderMap;
use serde_json::Value;
use tidegate_sources::fetch::read_up_to;

use super::presets::Preset;
use crate::exchange::{
    failure::{Cause, Failure},
    secret::Secret,
};

const LONGEST_BODY: usize = 64 << 10;
/// How long to leave a model alone once its quota for the day is spent.
const AFTER_DAILY_QUOTA: Duration = Duration::from_secs(3600);
/// Marks of a refusal that waiting will not mend.
const OUT_OF_CREDIT: [&str; 9] = [
    "prepayment credits are depleted",
    "insufficient_quota",
    "credit_balance_exhausted",
    "billing_not_active",
    "spend_limit_exceeded",
    "usage_limit_exceeded",
    "billing_error",
    "credit balance is too low",
    "specified API usage limits",
];
const TOO_LONG: [&str; 9] = [
    "context_length_exceeded",
    "exceed_context_size_error",
    "maximum context length",
    "prompt is too long",
    "exceeds the maximum number of tokens",
    "exceeds the context window",
    "reduce the length of the messages",
    "longer than the maximum model length",
    "request_too_large",
];
const NO_SUCH_MODEL: [&str; 5] =
    ["model_not_found", "model_decommissioned", "invalid_model", "Model Not Exist", "is not a valid model ID"];
/// Groq's, for an answer that it could not read.
const MALFORMED: [&str; 2] = ["json_validate_failed", "tool_use_failed"];

/// async-openai would lose its headers, and often its status too.
#[derive(Debug, thiserror::Error)]
#[error("HTTP {status}")]
pub(crate) struct Refusal {
    pub status: u16,
    headers: HeaderMap,
    pub body: String,
}

impl Refusal {
    pub async fn read(response: reqwest::Response) -> Self {
        let (status, headers) = (response.status().as_u16(), response.headers().clone());
        let body = read_up_to(response, LONGEST_BODY).await.unwrap_or_default();
        Self { status, headers, body: String::from_utf8_lossy(&body).into_owned() }
    }

    /// An error that came under HTTP 200, with the status that it gives itself, or else as an outage.
    pub fn within(event: &Value) -> Option<Self> {
        let error = error_of(event)?;
        let code = error["code"].as_u64().and_then(|code| u16::try_from(code).ok());
        let by_name = |name: &str| match name {
            "rate_limit_exceeded" | "rate_limit_error" => Some(429),
            "authentication_error" | "permission_error" => Some(403),
            "invalid_request_error" | "invalid_prompt" => Some(400),
            name => name.contains("policy").then_some(400),
        };
        let named = || ["code", "type"].into_iter().find_map(|field| by_name(error[field].as_str()?));
        let status = code.filter(|code| (400..600).contains(code)).or_else(named).unwrap_or(502);
        Some(Self { status, headers: HeaderMap::new(), body: serde_json::json!({ "error": error }).to_string() })
    }

    /// Whether it may be about a part of the request that the call could do without.
    pub fn is_about_the_request(&self) -> bool {
        // OpenRouter has no host for a parameter, and llama.cpp cannot make a grammar or apply a template.
        let is_plausible = matches!(self.status, 400 | 422 | 501)
            || self.status == 404 && self.has(&["requested parameters"])
            || self.status == 500 && self.has(&["schema", "System role"]);
        is_plausible && ![&TOO_LONG[..], &OUT_OF_CREDIT, &MALFORMED].iter().any(|marks| self.has(marks))
    }

    /// Whether the model did work that may be billed.
    pub fn follows_an_answer(&self) -> bool {
        self.has(&MALFORMED)
    }

    pub fn sort(&self, model: &str, preset: &Preset, secret: &Secret) -> Failure {
        let body: Value = serde_json::from_str(&self.body).unwrap_or_default();
        let said = error_of(&body)
            .map(|error| error["message"].as_str().or(error.as_str()).map_or_else(|| error.to_string(), str::to_owned));
        let said = secret.redact(said.as_ref().unwrap_or(&self.body));
        let said: String = said.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(400).collect();
        let cause = format!("{model} answered HTTP {}: {}", self.status, said.trim_end_matches('.'));
        let check_key = || format!("{cause}. Check the key in {}", preset.key_variable.unwrap_or("the config"));
        match (self.status, self.retry_after().or_else(|| retry_delay(&body))) {
            _ if self.has(&MALFORMED) => Failure::bad_answer(cause),
            _ if self.has(&TOO_LONG) => Failure::unusable(format!(
                "{cause}. Use a model with a larger context, or set this one's `context_tokens` under `[models.known]`, so that what may be shortened is"
            )),
            _ if self.has(&OUT_OF_CREDIT) => {
                Failure::unusable(format!("{cause}. Add credit to the account, or raise its limit"))
            }
            (status, _) if matches!(status, 404 | 410) || self.has(&NO_SUCH_MODEL) => {
                Failure::unusable(format!("{cause}. Check the model's name and the provider's base URL"))
                    .because(Cause::NoSuchModel)
            }
            (401 | 403, _) => Failure::fatal(check_key()),
            (400, _) if self.has(&["API key not valid", "API_KEY_INVALID"]) => Failure::fatal(check_key()),
            (402, _) => Failure::unusable(format!("{cause}. Add credit to the account")),
            (413 | 429, _) if self.status == 413 || said.starts_with("Request too large") => {
                Failure::unusable(format!("{cause}. Use a model with a higher token limit"))
            }
            (300..400, _) => {
                Failure::unusable(format!("{cause}. It leads to another host; set the provider's base URL to that"))
            }
            (408 | 409 | 429 | 500.., _) if self.header("x-should-retry") == Some("false") => Failure::unusable(cause),
            (429, wait) if self.has(&["PerDay"]) => {
                Failure::wait(wait.unwrap_or_default().max(AFTER_DAILY_QUOTA), cause)
            }
            (429 | 503 | 529, Some(wait)) => Failure::wait(wait, cause),
            (408 | 409 | 429 | 498 | 500.., _) => Failure::outage(cause),
            _ => Failure::fatal(cause),
        }
    }

    fn has(&self, marks: &[&str]) -> bool {
        marks.iter().any(|mark| self.body.contains(mark))
    }

    fn header(&self, name: &str) -> Option<&str> {
        Some(self.headers.get(name)?.to_str().ok()?.trim())
    }

    fn retry_after(&self) -> Option<Duration> {
        let number = |name: &str| self.header(name)?.parse::<f64>().ok();
        let date = |name: &str| Some(DateTime::parse_from_rfc2822(self.header(name)?).ok()?.to_utc());
        // A date is measured from the server's own clock where it gives that.
        let until = || Some((date("retry-after")? - date("date").unwrap_or_else(Utc::now)).as_seconds_f64());
        wait(number("retry-after-ms").map(|millis| millis / 1000.0).or_else(|| number("retry-after")).or_else(until)?)
    }
}

/// Google gives its wait in the body, as a `RetryInfo`.
fn retry_delay(body: &Value) -> Option<Duration> {
    let mut details = error_of(body)?["details"].as_array()?.iter();
    wait(details.find_map(|detail| detail["retryDelay"].as_str()?.strip_suffix('s')?.parse().ok())?)
}

fn wait(seconds: f64) -> Option<Duration> {
    Duration::try_from_secs_f64(seconds).ok().filter(|wait| !wait.is_zero())
}

/// The error in any of the shapes that providers give one: wrapped, bare, in a list, or in a response that failed.
fn error_of(body: &Value) -> Option<&Value> {
    let body = body.get(0).unwrap_or(body);
    let wrapped = [&body["error"], &body["response"]["error"], &body["choices"][0]["error"]];
    let is_bare = body["object"] == "error" || body["type"] == "error" || body["type"] == "response.failed";
    wrapped.into_iter().find(|error| !error.is_null()).or(is_bare.then_some(body))
}
