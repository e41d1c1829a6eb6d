mod choosing;
mod mail;
mod reading;
mod real_feeds;
mod rows;
mod same_story;
mod stories;

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use axum::{
    Router,
    http::{HeaderMap, StatusCode, Uri},
    response::IntoResponse,
};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tidegate_digest as digest;
use tidegate_engine::{Engine, runs::Run, testing::TestKit};
use tidegate_models::Models;
use tidegate_pipelines::Fetcher;

use crate::support::{
    provider::{Call, KEY, Provider},
    receiver::serve,
    *,
};

const TODAY: &str = "2026-06-10";

/// A valid summary whose title is that of the item.
pub fn summary(call: &Call) -> Value {
    let title = call.prompt().lines().find_map(|line| line.strip_prefix("Title: ")).unwrap();
    let topics = &call.0["response_format"]["json_schema"]["schema"]["properties"]["topics"]["items"]["enum"];
    json!({
        "title": title, "summary": [format!("About {title}."), "More on it."], "key_points": ["One.", "Two.", "Three."],
        "topics": [topics[0]], "article_type": if title.starts_with("How") { "tutorial" } else { "news" },
    })
}

fn is_about(call: &Call, title: &str) -> bool {
    call.0["messages"].to_string().contains(&format!("Title: {title}"))
}

/// An RSS item from its title, link, date in June 2026 (or any other text) and description.
pub fn item(title: &str, link: &str, day: &str, text: &str) -> String {
    let date = if day.len() <= 2 && !day.is_empty() { format!("{day} Jun 2026 08:00:00 GMT") } else { day.to_owned() };
    format!(
        "<item><title><![CDATA[{title}]]></title><link>{link}</link><pubDate>{date}</pubDate><description><![CDATA[{text}]]></description></item>"
    )
}

pub fn rss(items: &[String]) -> String {
    format!("<rss version=\"2.0\"><channel><title>News</title>{}</channel></rss>", items.concat())
}

/// Serves what the test puts on it, with an `ETag` or, under `/dated/`, a `Last-Modified`.
#[derive(Clone, Default)]
pub struct Site {
    url: String,
    pages: Arc<Mutex<HashMap<String, Vec<u8>>>>,
    statuses: Arc<Mutex<Vec<u16>>>,
}

impl Site {
    pub async fn start(special: Router) -> Self {
        let site = Self::default();
        let shared = site.clone();
        let answer = async move |uri: Uri, headers: HeaderMap| {
            let Some(body) = shared.pages.lock().unwrap().get(uri.path()).cloned() else {
                return StatusCode::NOT_FOUND.into_response();
            };
            let (given, asked, mark) = match uri.path().starts_with("/dated/") {
                true => ("last-modified", "if-modified-since", "Mon, 01 Jun 2026 00:00:00 GMT".to_owned()),
                false => ("etag", "if-none-match", format!("\"{}\"", sha256(&body))),
            };
            let status = if headers.get(asked).is_some_and(|known| *known == mark) {
                StatusCode::NOT_MODIFIED
            } else {
                StatusCode::OK
            };
            shared.statuses.lock().unwrap().push(status.as_u16());
            (status, [(given, mark)], body).into_response()
        };
        Self { url: serve(special.fallback(answer)).await, ..site }
    }

    pub fn at(&self, path: &str) -> String {
        format!("{}/{path}", self.url)
    }

    pub fn put(&self, path: &str, body: impl Into<Vec<u8>>) -> String {
        self.pages.lock().unwrap().insert(format!("/{path}"), body.into());
        self.at(path)
    }
}

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    Sha256::digest(bytes).iter().map(|byte| format!("{byte:02x}")).collect()
}

pub struct Desk {
    url: String,
    pub engine: Engine,
    pub kit: TestKit,
    provider: Provider,
    /// Answers to give first, each once, to a call about the title beside it.
    script: Arc<Mutex<Vec<(&'static str, String)>>>,
    pub site: Site,
}

impl Desk {
    async fn open() -> Self {
        Self::with(json!({ "embeddings": false }), Router::new()).await
    }

    pub async fn with(config: Value, special: Router) -> Self {
        Self::on(database().await, config, Site::start(special).await).await
    }

    async fn on(url: String, config: Value, site: Site) -> Self {
        let script = Arc::<Mutex<Vec<(&str, String)>>>::default();
        let left = script.clone();
        let answer = move |call: &Call, _| {
            let mut left = left.lock().unwrap();
            left.iter()
                .position(|(title, _)| is_about(call, title))
                .map_or_else(|| summary(call).to_string(), |place| left.remove(place).1)
        };
        let provider = Provider::start(answer).await;
        let model = config.get("model").cloned().unwrap_or(json!("openai/m"));
        let settings =
            json!({ "default": model, "providers": { "openai": { "api_key": KEY, "base_url": provider.url() } } });
        let models = Models::new(&serde_json::from_value(settings).unwrap()).unwrap().with_embedder(embedder());
        let mut config = config.as_object().unwrap().clone();
        let timeout = config
            .remove("timeout")
            .map_or(PATIENCE, |seconds| std::time::Duration::from_secs(seconds.as_u64().unwrap()));
        config.remove("model");
        // Most feeds here link to hosts that no test started.
        config.entry("follow_links").or_insert(json!(false));
        let allowed: Vec<String> =
            serde_json::from_value(config.remove("allow_hosts").unwrap_or(json!(["127.0.0.1"]))).unwrap();
        let fetcher = Fetcher::new(&allowed, 1 << 20).with_timeout(timeout);
        let engine =
            engine_at(&url, digest::workflow(models, serde_json::from_value(config.into()).unwrap(), fetcher).unwrap())
                .await;
        tidegate_models::migrate(engine.pool()).await.unwrap();
        tidegate_pipelines::Tables::SHARED.migrate(engine.pool()).await.unwrap();
        digest::TABLES.migrate(engine.pool()).await.unwrap();
        Self { url, kit: TestKit::new(engine.clone()).await.unwrap(), engine, provider, script, site }
    }

    /// Works a run to its end, backoffs included. Its date is [`TODAY`] unless `input` has one.
    pub async fn run(&self, mut input: Value) -> Run {
        input.as_object_mut().unwrap().entry("run_date").or_insert(json!(TODAY));
        let run = self.kit.start("digest", input).await.unwrap();
        self.kit.advance(DAY / 24).await.unwrap();
        self.kit.drive(run.id).await.unwrap()
    }

    async fn digest(&self, input: Value) -> Value {
        let run = self.run(input).await;
        run.output.clone().unwrap_or_else(|| panic!("{run:#?}"))
    }

    async fn artifact(&self, digest: &Value, name: &str) -> String {
        let run = serde_json::from_value(digest["meta"]["run_id"].clone()).unwrap();
        String::from_utf8(self.engine.client().artifact(run, name).await.unwrap().content).unwrap()
    }
}

fn each<'a>(list: &'a Value, field: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[field].as_str().unwrap()).collect()
}

fn titles(digest: &Value) -> Vec<&str> {
    each(&digest["items"], "title")
}
