//! A request's stream of events, through async-openai, whose client takes any JSON and so carries all four protocols.
//!
//! Its retries are replaced, since the engine owns them, and what it reads is bounded, since it bounds nothing.

use std::{future::ready, io};

use async_openai::{
    Client, config::Config, error::OpenAIError, middleware::HttpRequestFactory, traits::RequestOptionsBuilder,
};
use futures::{
    StreamExt, TryStreamExt,
    stream::{self, BoxStream},
};
use reqwest::{
    Body, Response,
    header::{CONTENT_TYPE, HeaderMap},
};
use secrecy::SecretString;
use serde_json::Value;
use tidegate_sources::fetch::read_up_to;
use tokio::sync::OnceCell;
use tokio_util::{
    codec::{FramedRead, LinesCodec},
    io::StreamReader,
};

use crate::{http, providers::refusal::Refusal};

/// The last event of a response repeats the whole of it.
const LONGEST_EVENT: usize = 8 << 20;
/// Each token comes in some 300 bytes of envelope.
const LONGEST_STREAM: usize = 96 << 20;

/// Built on first use, since loading the system's roots slows every start.
#[derive(Default)]
pub(super) struct Transport(OnceCell<Client<Unconfigured>>);

/// Each request brings its own address and key. async-openai's own config reads OpenAI's variables, which must not reach another provider.
struct Unconfigured(SecretString);

/// One JSON document under HTTP 200, be it an error or a whole answer.
#[derive(Debug, thiserror::Error)]
#[error("an answer that is no stream")]
struct Whole(Value);

impl Transport {
    pub async fn open(
        &self,
        url: String,
        headers: HeaderMap,
        body: Value,
    ) -> Result<BoxStream<'static, Result<Value, OpenAIError>>, OpenAIError> {
        let client = self.0.get_or_try_init(|| async { connect() }).await?;
        match client.chat().path(url)?.headers(headers).create_stream_byot::<_, Value>(body).await {
            Ok(events) => Ok(events.boxed()),
            Err(OpenAIError::Boxed(error)) => match error.downcast::<Whole>().map(|whole| whole.0) {
                Ok(Value::Array(events)) => Ok(stream::iter(events).map(Ok).boxed()),
                Ok(only) => Ok(stream::iter([Ok(only)]).boxed()),
                Err(other) => Err(OpenAIError::Boxed(other)),
            },
            Err(error) => Err(error),
        }
    }
}

pub(super) fn refusal(error: &OpenAIError) -> Option<&Refusal> {
    if let OpenAIError::Boxed(error) = error { error.downcast_ref() } else { None }
}

fn connect() -> Result<Client<Unconfigured>, OpenAIError> {
    let http = http::client()?;
    let client = Client::build(http.clone(), Unconfigured(SecretString::default()));
    Ok(client.with_http_service(tower::service_fn(move |request: HttpRequestFactory| {
        let http = http.clone();
        async move {
            let response = http.execute(request.build().await?).await?;
            if !response.status().is_success() {
                return Err(OpenAIError::Boxed(Refusal::read(response).await.into()));
            }
            if !response
                .headers()
                .get(CONTENT_TYPE)
                .is_some_and(|kind| kind.as_bytes().starts_with(b"application/json"))
            {
                return Ok(in_lines(response));
            }
            let whole = serde_json::from_slice(&read_up_to(response, LONGEST_EVENT).await?);
            Err(OpenAIError::Boxed(whole.map_or_else(Into::into, |whole| Whole(whole).into())))
        }
    })))
}

/// The same body, bounded, and a line at a time: the parser of events copies all that it holds for each line that it takes.
fn in_lines(response: Response) -> Response {
    let bytes = StreamReader::new(response.bytes_stream().map_err(io::Error::other));
    let (mut total, mut event) = (0, 0);
    let lines = FramedRead::new(bytes, LinesCodec::new_with_max_length(LONGEST_EVENT)).map_err(io::Error::other);
    let lines = lines.and_then(move |line| {
        (total, event) = (total + line.len() + 1, if line.is_empty() { 0 } else { event + line.len() });
        ready(match total > LONGEST_STREAM || event > LONGEST_EVENT {
            true => Err(io::Error::other("the stream is longer than that of any answer")),
            false => Ok(format!("{}\n", line.trim_start_matches('\u{feff}'))),
        })
    });
    ::http::Response::new(Body::wrap_stream(lines)).into()
}

impl Config for Unconfigured {
    fn headers(&self) -> HeaderMap {
        HeaderMap::new()
    }

    fn url(&self, path: &str) -> String {
        path.to_owned()
    }

    fn query(&self) -> Vec<(&str, &str)> {
        Vec::new()
    }

    fn api_base(&self) -> &str {
        ""
    }

    fn api_key(&self) -> &SecretString {
        &self.0
    }
}
