//! Embeddings from an OpenAI-compatible endpoint, in the ledger and under the budgets of whoever asks for them.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use serde::Deserialize;
use serde_json::{Value, json};
use text_splitter::TextSplitter;
use tidegate_engine::{CarriedStepError, StepResult, Usage, error_chain, spend::Payer};
use tidegate_sources::fetch::read_up_to;
use tokio::sync::OnceCell;

use crate::{
    error::Error,
    exchange::{
        failure::Failure,
        request::{estimate, saturated},
    },
    facts::{ModelFacts, Tokens},
    http::client,
    providers::{Endpoint, refusal::Refusal},
};

/// Short enough for a model that reads 512 tokens.
const CHUNK_CHARACTERS: usize = 1000;
const LONGEST_TEXT_BYTES: usize = 8000;
const TEXTS_PER_REQUEST: usize = 64;
const LONGEST_REPLY: usize = 32 << 20;
/// What a tokenizer adds around a text.
const TOKENS_PER_TEXT: usize = 2;

pub(super) struct Remote {
    pub endpoint: Endpoint,
    pub facts: ModelFacts,
    timeout: Duration,
    client: OnceCell<reqwest::Client>,
}

#[derive(Deserialize)]
struct Reply {
    data: Vec<Item>,
    #[serde(default)]
    usage: Value,
}

#[derive(Deserialize)]
struct Item {
    /// Gemini leaves out an index of 0.
    #[serde(default)]
    index: usize,
    embedding: Vec<f32>,
}

/// Why no vectors came, and whether the provider may have charged all the same.
type Lost = (Failure, bool);

impl Remote {
    pub fn new(endpoint: Endpoint, facts: ModelFacts, timeout: Duration) -> Self {
        Self { endpoint, facts, timeout, client: OnceCell::new() }
    }

    pub fn split(text: &str) -> Vec<String> {
        TextSplitter::new(CHUNK_CHARACTERS).chunks(text).map(str::to_owned).collect()
    }

    pub async fn embed(&self, texts: &[String]) -> Result<Vec<Arc<[f32]>>, Error> {
        self.endpoint.check()?;
        let mut vectors = Vec::new();
        for batch in texts.chunks(TEXTS_PER_REQUEST) {
            // An empty text is refused.
            let input = batch
                .iter()
                .map(|text| if text.is_empty() { " " } else { &text[..text.floor_char_boundary(LONGEST_TEXT_BYTES)] });
            let items = Box::pin(self.metered(&Vec::from_iter(input)))
                .await
                .map_err(|error| Error::Provider(CarriedStepError(error)))?;
            vectors.extend(items.into_iter().map(|item| item.embedding.into()));
        }
        Ok(vectors)
    }

    async fn metered(&self, texts: &[&str]) -> StepResult<Vec<Item>> {
        let usage = |tokens: u32| {
            let mut usage = Usage::of(&self.endpoint.name);
            (usage.input_tokens, usage.cost_usd) = (tokens, self.facts.cost(Tokens::plain(tokens, 0)));
            usage
                .detail
                .extend([("operation".to_owned(), "embeddings".into()), ("texts".to_owned(), texts.len().into())]);
            usage
        };
        let size = |measure: fn(&str) -> usize| {
            saturated(texts.iter().map(|text| measure(text) + TOKENS_PER_TEXT).sum::<usize>())
        };
        let (most, likely) = (size(str::len), size(estimate));
        let reservation = match Payer::current() {
            Some(payer) => Some(payer.reserve(&usage(most), &usage(likely)).await?),
            None => None,
        };
        let began = Instant::now();
        let reply = self.request(texts).await;
        if let Some(reservation) = reservation {
            let (counted, cost) = match &reply {
                Ok(reply) => (reply.usage["prompt_tokens"].as_u64().map(saturated), reply.usage["cost"].as_f64()),
                Err((_, false)) => (Some(0), Some(0.0)),
                Err((_, true)) => (None, None),
            };
            let mut used = usage(counted.unwrap_or(if reservation.is_binding() { most } else { likely }));
            (used.cost_usd, used.is_estimate, used.duration) =
                (cost.or(used.cost_usd), counted.is_none(), Some(began.elapsed()));
            used.detail
                .extend(reply.as_ref().err().map(|(failure, _)| ("error".to_owned(), failure.message.as_str().into())));
            reservation.settle(used).await?;
        }
        reply.map(|reply| reply.data).map_err(|(failure, _)| Failure::of_all(&[failure]))
    }

    async fn request(&self, texts: &[&str]) -> Result<Reply, Lost> {
        let (name, access) = (&self.endpoint.name, self.endpoint.access().await.map_err(|failure| (failure, false))?);
        let unreachable = |error: reqwest::Error| {
            let cause = access.secret.redact(&error_chain(&error));
            let failure =
                format!("cannot get embeddings from {name}: {cause}. Check the network and the provider's base URL");
            (Failure::outage(failure), !error.is_connect())
        };
        let client = self.client.get_or_try_init(|| async { client() }).await.map_err(unreachable)?;
        let request =
            client.post(self.endpoint.url("/embeddings")).headers(access.headers.clone()).timeout(self.timeout);
        let body = json!({ "model": self.endpoint.model, "input": texts, "encoding_format": "float" });
        let response = request.json(&body).send().await.map_err(unreachable)?;
        if !response.status().is_success() {
            return Err((Refusal::read(response).await.sort(name, self.endpoint.preset, &access.secret), false));
        }
        let reply = serde_json::from_slice::<Reply>(&read_up_to(response, LONGEST_REPLY).await.map_err(unreachable)?);
        let is_usable = |items: &[Item]| {
            let is_sound = |item: &Item| {
                item.embedding.len() == items[0].embedding.len() && item.embedding.iter().any(|value| *value != 0.0)
            };
            items.len() == texts.len() && items.iter().all(is_sound)
        };
        let mut reply = reply.ok().filter(|reply| is_usable(&reply.data)).ok_or_else(|| {
            (
                Failure::bad_answer(format!(
                    "{name} did not give one vector for each text; check that it is an embedding model"
                )),
                true,
            )
        })?;
        reply.data.sort_by_key(|item| item.index);
        Ok(reply)
    }
}
