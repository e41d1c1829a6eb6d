//! A provider's refusal, and what the engine should do about it.

use std::time::Duration;

use serde_json::Value;
use tidegate_engine::StepError;

const LONGEST_RETRY_AFTER: Duration = Duration::from_secs(24 * 3600);
/// Marks of a 429 that waiting will not mend.
const OUT_OF_CREDIT: [&str; 5] = [
    "insufficient_quota",
    "credit_balance_exhausted",
    "billing_not_active",
    "spend_limit_exceeded",
    "usage_limit_exceeded",
];

/// An answer with an error status. async-openai would lose its headers, and often its status too.
#[derive(Debug, thiserror::Error)]
#[error("HTTP {status}")]
pub(super) struct Refusal {
    status: u16,
    retry_after: Option<Duration>,
    body: String,
}

impl Refusal {
    pub async fn read(response: reqwest::Response) -> Self {
        let number = |name: &str| response.headers().get(name)?.to_str().ok()?.trim().parse::<f64>().ok();
        let seconds = number("retry-after-ms").map(|millis| millis / 1000.0).or_else(|| number("retry-after"));
        let retry_after =
            seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()).filter(|wait| !wait.is_zero());
        Self { status: response.status().as_u16(), retry_after, body: response.text().await.unwrap_or_default() }
    }

    /// Reasoning models take no temperature but their own.
    pub fn is_about_temperature(&self) -> bool {
        self.status == 400 && self.body.contains("temperature")
    }

    /// `redact` removes the key, which some providers echo.
    pub fn sort(&self, model: &str, key_variable: &str, redact: impl Fn(&str) -> String) -> StepError {
        let said = redact(
            &serde_json::from_str(&self.body)
                .ok()
                .as_ref()
                .and_then(error_message)
                .unwrap_or_else(|| self.body.clone()),
        );
        let said: String = said.split_whitespace().collect::<Vec<_>>().join(" ").chars().take(400).collect();
        let cause = format!("{model} answered HTTP {}: {}", self.status, said.trim_end_matches('.'));
        let is_out_of_credit = OUT_OF_CREDIT.iter().any(|mark| self.body.contains(mark));
        match (self.status, self.retry_after) {
            (401 | 403, _) => StepError::fatal(format!("{cause}. Check the key in {key_variable}")),
            (404, _) => StepError::fatal(format!("{cause}. Check the model's name and the provider's base URL")),
            (402, _) => StepError::fatal(format!("{cause}. Add credit to the account")),
            (429, _) if is_out_of_credit => {
                StepError::fatal(format!("{cause}. Add credit to the account, or raise its limit"))
            }
            (429, _) if said.starts_with("Request too large") => {
                StepError::fatal(format!("{cause}. Use a model with a higher token limit"))
            }
            (429, Some(wait)) => StepError::not_before(wait.min(LONGEST_RETRY_AFTER), cause),
            (408 | 409 | 429 | 500.., _) => StepError::retryable(cause),
            _ => StepError::fatal(cause),
        }
    }
}

/// The message in any of the shapes that providers give an error: wrapped, bare, or in a list.
pub(super) fn error_message(body: &Value) -> Option<String> {
    let body = body.get(0).unwrap_or(body);
    let error =
        body.get("error").filter(|error| !error.is_null()).or(Some(body).filter(|body| body["object"] == "error"))?;
    Some(error["message"].as_str().or(error.as_str()).map_or_else(|| error.to_string(), str::to_owned))
}
