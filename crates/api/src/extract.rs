//! Extractors whose refusals are problem documents.

use std::time::Duration;

use axum::{
    body::{self, Bytes},
    extract::{self, FromRequest, FromRequestParts, Request},
    http::{StatusCode, header, request::Parts},
};
use schemars::JsonSchema;
use serde::{Deserialize, de::DeserializeOwned};
use serde_json::Value;
use tidegate_engine::{Client, Error, RunId, runs::Run};

use crate::{Api, problem::Problem};

/// Room for the fields around an input. The engine measures the input itself.
const ENVELOPE_BYTES: usize = 64 * 1024;
const LONGEST_WAIT: Duration = Duration::from_secs(3600);

/// `setting` names the `limit`, for the refusal.
pub(crate) async fn read_body(request: Request, api: &Api, limit: usize, setting: &str) -> Result<Bytes, Problem> {
    let read =
        tokio::time::timeout(api.patience, body::to_bytes(request.into_body(), limit.saturating_add(ENVELOPE_BYTES)))
            .await;
    let too_large =
        format!("the body is over the limit of {limit} bytes, or broke off; make it smaller or raise `{setting}`");
    read.map_err(|_| Problem::new(StatusCode::REQUEST_TIMEOUT, "the body did not arrive in time; send it again"))?
        .map_err(|_| Problem::new(StatusCode::PAYLOAD_TOO_LARGE, too_large))
}

pub(crate) struct JsonBody(pub Value);

impl FromRequest<Api> for JsonBody {
    type Rejection = Problem;

    async fn from_request(request: Request, api: &Api) -> Result<Self, Problem> {
        let content_type = request.headers().get(header::CONTENT_TYPE).and_then(|value| value.to_str().ok());
        let media_type = content_type.and_then(|value| value.split(';').next()).unwrap_or_default();
        if !media_type.trim().eq_ignore_ascii_case("application/json") {
            return Err(Problem::new(
                StatusCode::UNSUPPORTED_MEDIA_TYPE,
                "send JSON, with `Content-Type: application/json`",
            ));
        }
        let bytes = read_body(request, api, api.engine.limits().input_bytes, "limits.input_bytes").await?;
        let json = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        let malformed = |error: serde_json::Error| match api.engine.limits().depth_refusal("body", &error) {
            Some(too_deep) => too_deep.into(),
            None => Problem::bad_request(Error::invalid("body", format!("is not valid JSON: {error}"))),
        };
        serde_json::from_slice(json).map(Self).map_err(malformed)
    }
}

pub(crate) struct IdempotencyKey(pub Option<String>);

impl FromRequestParts<Api> for IdempotencyKey {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &Api) -> Result<Self, Problem> {
        let key =
            parts.headers.get("idempotency-key").map(|key| String::from_utf8(key.as_bytes().to_vec())).transpose();
        key.map(Self).map_err(|_| Problem::bad_request(Error::invalid("Idempotency-Key", "must be UTF-8")))
    }
}

pub(crate) struct Query<T>(pub T);

impl<T: DeserializeOwned> FromRequestParts<Api> for Query<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &Api) -> Result<Self, Problem> {
        let pairs = url::form_urlencoded::parse(parts.uri.query().unwrap_or_default().as_bytes());
        serde_path_to_error::deserialize(serde_urlencoded::Deserializer::new(pairs)).map(Self).map_err(|error| {
            let field = Some(error.path().to_string()).filter(|path| path != ".");
            Problem::bad_request(Error::invalid(field.unwrap_or_else(|| "query".to_owned()), error.inner().to_string()))
        })
    }
}

pub(crate) struct Path<T>(pub T);

impl<T: DeserializeOwned + Send> FromRequestParts<Api> for Path<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, api: &Api) -> Result<Self, Problem> {
        match extract::Path::from_request_parts(parts, api).await {
            Ok(extract::Path(value)) => Ok(Self(value)),
            Err(_) => {
                Err(Problem::bad_request(Error::invalid("id", "the address holds no valid id; give the whole UUID")))
            }
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Paging {
    pub cursor: Option<String>,
    pub limit: Option<u32>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct WaitSeconds {
    /// Answer once the run is parked or finished, or after this many seconds.
    #[schemars(range(min = 0, max = 3600))]
    wait: Option<f64>,
}

/// `?wait=SECONDS`.
pub(crate) struct Wait(Duration);

impl FromRequestParts<Api> for Wait {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, api: &Api) -> Result<Self, Problem> {
        let Query(WaitSeconds { wait }) = Query::from_request_parts(parts, api).await?;
        let wait = Duration::try_from_secs_f64(wait.unwrap_or(0.0)).ok().filter(|wait| *wait <= LONGEST_WAIT);
        let out_of_range = || Error::invalid("wait", format!("must be from 0 to {} seconds", LONGEST_WAIT.as_secs()));
        wait.map(Self).ok_or_else(|| Problem::bad_request(out_of_range()))
    }
}

impl Wait {
    /// The run once it is parked or finished, the time is up, or the server stops.
    pub async fn for_run(self, api: &Api, client: &Client, id: RunId) -> Result<Run, Error> {
        match api.stopping.run_until_cancelled(client.wait(id, self.0)).await {
            Some(run) => run,
            None => client.run(id).await,
        }
    }
}
