//! How a call fails, and what should come of it.

use std::time::Duration;

use chrono::{DateTime, Utc};
use reqwest::header::HeaderMap;
use serde_json::Value;
use tidegate_engine::StepError;

use crate::providers::Endpoint;

const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(24 * 3600);
/// How long to leave a model alone once its quota for the day is spent.
const AFTER_DAILY_QUOTA: Duration = Duration::from_secs(3600);
/// Marks of a 429 that waiting will not mend.
const OUT_OF_CREDIT: [&str; 5] = [
    "insufficient_quota",
    "credit_balance_exhausted",
    "billing_not_active",
    "spend_limit_exceeded",
    "usage_limit_exceeded",
];
const TOO_LONG: [&str; 3] = ["context_length_exceeded", "exceed_context_size_error", "maximum context length"];

#[derive(Debug, Clone)]
pub(crate) struct Failure {
    pub message: String,
    /// What becomes of the step if no other model answers.
    pub remedy: Remedy,
    /// Whether the fault is this model's, so that the next may do better.
    pub falls_back: bool,
}

/// In order of hope: of several models' failures, the step takes the first.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Remedy {
    Wait(Duration),
    Retry,
    None,
}

impl Failure {
    /// The model is away or overloaded.
    pub fn outage(message: String) -> Self {
        Self { message, remedy: Remedy::Retry, falls_back: true }
    }

    /// The model answered, but not usably. Another try may.
    pub fn bad_answer(message: String) -> Self {
        Self { message, remedy: Remedy::Retry, falls_back: false }
    }

    /// The model cannot be used until somebody acts.
    pub fn unusable(message: String) -> Self {
        Self { message, remedy: Remedy::None, falls_back: true }
    }

    pub fn fatal(message: String) -> Self {
        Self { message, remedy: Remedy::None, falls_back: false }
    }

    pub fn wait(time: Duration, message: String) -> Self {
        Self { message, remedy: Remedy::Wait(time.min(LONGEST_RETRY_AFTER)), falls_back: true }
    }

    /// The end of a step whose whole chain failed.
    pub fn of_all(failures: &[Self]) -> StepError {
        let message = failures.iter().map(|failure| failure.message.as_str()).collect::<Vec<_>>().join(". Then ");
        match failures.iter().map(|failure| failure.remedy).min().unwrap_or(Remedy::None) {
            Remedy::Wait(time) => StepError::not_before(time, message),
            Remedy::Retry => StepError::retryable(message),
            Remedy::None => StepError::fatal(message),
        }
    }
}

/// An answer that is no stream. async-openai would lose its headers, and often its status too.
#[derive(Debug, thiserror::Error)]
#[error("HTTP {status}")]
pub(crate) struct Refusal {
    pub status: u16,
    headers: HeaderMap,
    pub body: String,
}

impl Refusal {
    pub async fn read(response: reqwest::Response) -> Self {
        Self {
            status: response.status().as_u16(),
            headers: response.headers().clone(),
            body: response.text().await.unwrap_or_default(),
        }
    }

    /// An error that came under HTTP 200, with the status that it gives itself, or else as an outage.
    pub fn within(body: &Value) -> Option<Self> {
        let code = error_of(body)?["code"].as_u64().and_then(|code| u16::try_from(code).ok());
        Some(Self {
            status: code.filter(|code| (400..600).contains(code)).unwrap_or(502),
            headers: HeaderMap::new(),
            body: body.to_string(),
        })
    }

    /// Reasoning models take no temperature but their own.
    pub fn is_about_temperature(&self) -> bool {
        self.status == 400 && self.body.contains("temperature")
    }

    pub fn sort(&self, model: &str, endpoint: &Endpoint) -> Failure {
        let body: Value = serde_json::from_str(&self.body).unwrap_or_default();
        let said = error_of(&body)
            .map(|error| error["message"].as_str().or(error.as_str()).map_or_else(|| error.to_string(), str::to_owned));
        let said = endpoint.redact(said.as_ref().unwrap_or(&self.body));
        let said: String = said.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(400).collect();
        let cause = format!("{model} answered HTTP {}: {}", self.status, said.trim_end_matches('.'));
        let has = |marks: &[&str]| marks.iter().any(|mark| self.body.contains(mark));
        let check_key =
            || format!("{cause}. Check the key in {}", endpoint.preset.key_variable.unwrap_or("the config"));
        match (self.status, self.retry_after()) {
            _ if has(&TOO_LONG) => {
                Failure::fatal(format!("{cause}. Set the model's `context_tokens`, so that input is fitted to it"))
            }
            (401 | 403, _) => Failure::fatal(check_key()),
            (400, _) if has(&["API key not valid", "API_KEY_INVALID"]) => Failure::fatal(check_key()),
            (404 | 410, _) => Failure::unusable(format!("{cause}. Check the model's name and the provider's base URL")),
            (402, _) => Failure::unusable(format!("{cause}. Add credit to the account")),
            (429, _) if has(&OUT_OF_CREDIT) => {
                Failure::unusable(format!("{cause}. Add credit to the account, or raise its limit"))
            }
            (429, _) if said.starts_with("Request too large") => {
                Failure::unusable(format!("{cause}. Use a model with a higher token limit"))
            }
            (408 | 409 | 429 | 500.., _) if self.header("x-should-retry") == Some("false") => Failure::unusable(cause),
            (429, _) if has(&["PerDay"]) => Failure::wait(AFTER_DAILY_QUOTA, cause),
            (429 | 503 | 529, Some(wait)) => Failure::wait(wait, cause),
            (408 | 409 | 429 | 500.., _) => Failure::outage(cause),
            _ => Failure::fatal(cause),
        }
    }

    fn header(&self, name: &str) -> Option<&str> {
        Some(self.headers.get(name)?.to_str().ok()?.trim())
    }

    fn retry_after(&self) -> Option<Duration> {
        let number = |name: &str| self.header(name)?.parse::<f64>().ok();
        let date = |name: &str| Some(DateTime::parse_from_rfc2822(self.header(name)?).ok()?.to_utc());
        // A date is measured from the server's own clock where it gives that.
        let until = || Some((date("retry-after")? - date("date").unwrap_or_else(Utc::now)).as_seconds_f64());
        let seconds =
            number("retry-after-ms").map(|millis| millis / 1000.0).or_else(|| number("retry-after")).or_else(until)?;
        Duration::try_from_secs_f64(seconds).ok().filter(|wait| !wait.is_zero())
    }
}

/// The error in any of the shapes that providers give one: wrapped, bare, or in a list.
fn error_of(body: &Value) -> Option<&Value> {
    let body = body.get(0).unwrap_or(body);
    body.get("error").filter(|error| !error.is_null()).or(Some(body).filter(|body| body["object"] == "error"))
}
