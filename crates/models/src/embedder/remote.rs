//! Embeddings from an OpenAI-compatible endpoint.

use std::{sync::Arc, time::Duration};

use async_openai::config::Config;
use serde::Deserialize;
use serde_json::json;
use text_splitter::TextSplitter;
use tidegate_engine::error_chain;
use tokio::sync::OnceCell;

use crate::{
    Error,
    chat::failure::{Failure, Refusal},
    providers::{Endpoint, http_client},
};

/// Short enough for a model that reads 512 tokens.
const CHUNK_CHARACTERS: usize = 1000;
const LONGEST_TEXT_BYTES: usize = 8000;
const TEXTS_PER_REQUEST: usize = 64;

pub(super) struct Remote {
    pub endpoint: Endpoint,
    model: String,
    timeout: Duration,
    client: OnceCell<reqwest::Client>,
}

#[derive(Deserialize)]
struct Reply {
    data: Vec<Item>,
}

#[derive(Deserialize)]
struct Item {
    /// Gemini leaves out an index of 0.
    #[serde(default)]
    index: usize,
    embedding: Vec<f32>,
}

impl Remote {
    pub fn new(endpoint: Endpoint, model: &str, timeout: Duration) -> Self {
        Self { endpoint, model: model.to_owned(), timeout, client: OnceCell::new() }
    }

    pub fn split(text: &str) -> Vec<String> {
        TextSplitter::new(CHUNK_CHARACTERS).chunks(text).map(str::to_owned).collect()
    }

    pub async fn embed(&self, name: &str, texts: &[String]) -> Result<Vec<Arc<[f32]>>, Error> {
        self.endpoint.check_key(name)?;
        let mut vectors = Vec::new();
        for batch in texts.chunks(TEXTS_PER_REQUEST) {
            let items =
                self.request(name, batch).await.map_err(|failure| Error::Provider(Failure::of_all(&[failure])))?;
            vectors.extend(items.into_iter().map(|item| item.embedding.into()));
        }
        Ok(vectors)
    }

    async fn request(&self, name: &str, texts: &[String]) -> Result<Vec<Item>, Failure> {
        let unreachable = |error: reqwest::Error| {
            let cause = self.endpoint.redact(&error_chain(&error));
            Failure::outage(format!(
                "cannot get embeddings from {name}: {cause}. Check the network and the provider's base URL"
            ))
        };
        // An empty text is refused.
        let input: Vec<&str> = texts
            .iter()
            .map(|text| if text.is_empty() { " " } else { &text[..text.floor_char_boundary(LONGEST_TEXT_BYTES)] })
            .collect();
        let client = self.client.get_or_try_init(|| async { http_client() }).await.map_err(unreachable)?;
        let request =
            client.post(self.endpoint.url("/embeddings")).headers(self.endpoint.headers()).timeout(self.timeout);
        let response = request
            .json(&json!({ "model": self.model, "input": input, "encoding_format": "float" }))
            .send()
            .await
            .map_err(unreachable)?;
        if !response.status().is_success() {
            return Err(Refusal::read(response).await.sort(name, &self.endpoint));
        }
        let mut items = response.json::<Reply>().await.map_err(unreachable)?.data;
        items.sort_by_key(|item| item.index);
        let is_usable = |item: &Item| {
            item.embedding.len() == items[0].embedding.len() && item.embedding.iter().any(|value| *value != 0.0)
        };
        if items.len() != texts.len() || !items.iter().all(is_usable) {
            return Err(Failure::bad_answer(format!(
                "{name} did not give one vector for each text; check that it is an embedding model"
            )));
        }
        Ok(items)
    }
}
