//! Calling a service whose address is the operator's, and so needs no guard.

use std::{
    sync::OnceLock,
    time::{Duration, Instant},
};

use reqwest::{Client, RequestBuilder, Response, StatusCode, header::RETRY_AFTER};
use serde_json::Value;
use tidegate_engine::{StepContext, StepError, StepResult, Usage};
use tidegate_sources::fetch::{USER_AGENT, read_body, root_cause};
use url::Url;

const LONGEST_PAUSE: Duration = Duration::from_secs(86_400);

/// An HTTP client that is built on first use.
pub struct ServiceClient {
    timeout: Duration,
    max_bytes: usize,
    client: OnceLock<Result<Client, String>>,
}

/// What a service answered.
pub struct Answer {
    /// Its status.
    pub status: StatusCode,
    /// How long a refusal asks its caller to stay away.
    pub pause: Option<Duration>,
    /// That of a refusal is without the key.
    pub body: String,
}

/// What a request to a paid service costs.
pub struct Price {
    /// Its name in the ledger.
    pub service: &'static str,
    /// What a budget sets aside, and what is entered if the service does not say.
    pub most_usd: f64,
    /// The JSON pointer to where its answer says.
    pub reported_at: &'static str,
}

impl ServiceClient {
    /// A client that waits for `timeout`, and reads at most `max_bytes` of an answer.
    pub fn new(timeout: Duration, max_bytes: usize) -> Self {
        Self { timeout, max_bytes, client: OnceLock::new() }
    }

    /// The client, to build a request with.
    pub fn http(&self) -> StepResult<&Client> {
        let build = || Client::builder().user_agent(USER_AGENT).timeout(self.timeout).build().map_err(root_cause);
        self.client.get_or_init(build).as_ref().map_err(StepError::fatal)
    }

    /// The error says why no whole answer came.
    pub async fn send(&self, request: RequestBuilder, key: Option<&str>) -> Result<Answer, String> {
        self.read(request.send().await, key).await
    }

    /// Like [`send`](Self::send), in the ledger and under the budgets.
    #[tidegate_engine::compiled_once]
    pub async fn send_paid(
        &self,
        ctx: &StepContext,
        request: RequestBuilder,
        key: Option<&str>,
        price: Price,
    ) -> StepResult<Result<Answer, String>> {
        let mut usage = Usage::of(price.service);
        usage.cost_usd = Some(price.most_usd);
        let (reservation, began) = (ctx.reserve(&usage).await?, Instant::now());
        let response = request.send().await;
        let is_free =
            response.as_ref().map_or_else(reqwest::Error::is_connect, |response| !response.status().is_success());
        let answer = self.read(response, key).await;
        let body = answer.as_ref().ok().and_then(|answer| serde_json::from_str::<Value>(&answer.body).ok());
        let reported =
            if is_free { Some(0.0) } else { body.and_then(|body| body.pointer(price.reported_at)?.as_f64()) };
        (usage.cost_usd, usage.is_estimate) = (reported.or(usage.cost_usd), reported.is_none());
        usage.duration = Some(began.elapsed());
        reservation.settle(usage).await?;
        Ok(answer)
    }

    async fn read(&self, response: reqwest::Result<Response>, key: Option<&str>) -> Result<Answer, String> {
        let response = response.map_err(root_cause)?;
        let (status, refused) = (response.status(), !response.status().is_success());
        let seconds = response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.trim().parse().ok());
        let pause = seconds.filter(|seconds| refused && *seconds > 0).map(Duration::from_secs);
        let body = read_body(response, self.max_bytes).await.map_err(|fault| fault.to_string())?;
        let mut body = String::from_utf8_lossy(&body).into_owned();
        if let Some(key) = key.filter(|key| refused && key.len() >= 6) {
            body = body.replace(key, "[key]");
        }
        Ok(Answer { status, pause: pause.map(|pause| pause.min(LONGEST_PAUSE)), body })
    }
}

/// `path` under the configured address, or under the usual one.
pub fn endpoint(configured: Option<&Url>, usual: &str, path: &str) -> String {
    format!("{}{path}", configured.map_or(usual, Url::as_str).trim_end_matches('/'))
}
