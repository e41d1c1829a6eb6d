//! `author` behind the API, on real embeddings, with a mock provider and a mock Exa.

use std::sync::{Arc, Mutex};

use mockito::Server;
use serde_json::{Value, json};
use tidegate_author as author;
use tidegate_engine::Engine;
use tidegate_models::{Collection, Document, Models};
use tidegate_pipelines::{
    Fetcher,
    documents::{self, Purpose},
};
use tidegate_worker::WorkerHandle;

use crate::support::{
    blog::{Blog, ENGLISH, POLISH, Task, task},
    http::{Api, payload},
    provider::{self, Call, Provider, mock_server},
    *,
};

pub const EXA_KEY: &str = "exa-test-0123456789";

pub struct Exa {
    pub server: Server,
    searches: Arc<Mutex<Vec<Value>>>,
}

impl Exa {
    pub async fn start(results: Value) -> Self {
        let (mut server, searches) = (mock_server().await, Arc::<Mutex<Vec<Value>>>::default());
        let log = searches.clone();
        let answer = move |request: &mockito::Request| {
            log.lock().unwrap().push(serde_json::from_slice(request.body().unwrap()).unwrap());
            results.to_string().into_bytes()
        };
        let search = server.mock("POST", "/search").match_header("x-api-key", EXA_KEY).expect_at_least(0);
        search.with_body_from_request(answer).create_async().await;
        Self { server, searches }
    }

    /// The searches that were answered.
    pub fn searches(&self) -> Vec<Value> {
        self.searches.lock().unwrap().clone()
    }
}

#[derive(Clone, Copy)]
pub enum Corpus {
    /// The twelve posts of the two blogs.
    Own,
    /// The real posts in the test data.
    Real,
}

impl Corpus {
    pub async fn documents(self) -> Vec<Document> {
        let folder = tempfile::tempdir().unwrap();
        for blog in [&ENGLISH, &POLISH] {
            for (number, post) in blog.posts.iter().enumerate() {
                let file = folder.path().join(format!("{}-{number}.md", blog.code));
                std::fs::write(file, format!("---\ntitle: Post {number}\n---\n\n{post}\n")).unwrap();
            }
        }
        let path = if let Self::Real = self { test_data("style") } else { folder.path().to_owned() };
        let places = [path.display().to_string()];
        documents::read(&places, Purpose::Style { own: true }, &Fetcher::new(&[], 1 << 20)).await.unwrap().documents
    }
}

pub struct Newsroom {
    pub blog: &'static Blog,
    pub api: Api,
    pub engine: Engine,
    pub url: String,
    pub provider: Provider,
    /// That of the role `fact_check`. It finds every sentence supported.
    pub judge: Provider,
    pub exa: Exa,
    worker: WorkerHandle,
}

impl Newsroom {
    pub async fn open(blog: &'static Blog, corpus: Corpus) -> Self {
        let newsroom = Self::without_corpus(blog).await;
        newsroom.import(author::STYLE, corpus.documents().await).await;
        newsroom
    }

    pub async fn without_corpus(blog: &'static Blog) -> Self {
        Self::set_up(blog, json!({}), &[]).await
    }

    /// `config` may have the sections `author` and `search`. Without the second, the mock Exa is searched, and gives `results`.
    pub async fn set_up(blog: &'static Blog, config: Value, allowed_hosts: &[String]) -> Self {
        let provider = Provider::start(|call, number| blog.answer(call, number)).await;
        let judge = Provider::start(|call, number| blog.answer(call, number)).await;
        let exa = Exa::start(config.get("results").cloned().unwrap_or(blog.search_results())).await;
        let settings = json!({
            "roles": { "research": "openai/researcher", "draft": "openai/writer", "fact_check": "vllm/judge" },
            "providers": {
                "openai": { "api_key": provider::KEY, "base_url": provider.url() },
                "vllm": { "api_key": provider::KEY, "base_url": judge.url() },
            },
        });
        let models = Models::new(&serde_json::from_value(settings).unwrap()).unwrap().with_embedder(embedder());
        let search = config
            .get("search")
            .cloned()
            .unwrap_or(json!({ "exa_api_key": EXA_KEY, "exa_base_url": exa.server.url() }));
        let own = config.get("author").cloned().unwrap_or(json!({ "judge": "chat" }));
        let (search, own) = (serde_json::from_value(search).unwrap(), serde_json::from_value(own).unwrap());
        let workflow = author::workflow(models, own, search, Fetcher::new(allowed_hosts, 1 << 20));
        let url = database().await;
        let engine = engine_at(&url, workflow.unwrap()).await;
        tidegate_models::migrate(engine.pool()).await.unwrap();
        Self { blog, api: Api::serve(&engine).await, worker: worker(&engine).await, engine, url, provider, judge, exa }
    }

    /// The same database, worked by a program that has no provider.
    pub async fn with_the_trial_model(mut self, author: Value) -> Self {
        self.worker.stop_now().await;
        let models = Models::new(&Default::default()).unwrap().with_embedder(embedder());
        let workflow = author::workflow(
            models,
            serde_json::from_value(author).unwrap(),
            Default::default(),
            Fetcher::new(&[], 1 << 20),
        );
        self.engine =
            Engine::builder().workflow(workflow.unwrap()).with_pool(self.engine.pool().clone()).await.unwrap();
        Self { worker: worker(&self.engine).await, ..self }
    }

    pub async fn with_a_new_worker(self) -> Self {
        self.worker.stop_now().await;
        Self { worker: worker(&self.engine).await, ..self }
    }

    pub async fn import(&self, collection: &str, documents: Vec<Document>) {
        let embedded = embedder().embed_documents(documents).await.unwrap();
        let mut tx = self.engine.pool().begin().await.unwrap();
        Collection::new("default", collection).store(&mut tx, &embedded).await.unwrap();
        tx.commit().await.unwrap();
    }

    pub async fn submit(&self) -> Value {
        self.submit_on(self.blog.topic).await
    }

    pub async fn submit_on(&self, topic: &str) -> Value {
        self.api.submit(author::NAME, self.blog.input_on(topic)).await
    }

    /// A new run, with its outline approved.
    pub async fn drafted(&self) -> Value {
        let run = self.submit().await;
        payload(&run, "outline_review");
        self.api.approve(&run).await
    }

    pub async fn published(&self) -> Value {
        let run = self.api.approve(&self.drafted().await).await;
        assert_eq!(run["output"]["outcome"], "published", "{run:#}");
        run
    }

    pub fn calls(&self, wanted: Task) -> Vec<Call> {
        self.provider.calls().into_iter().filter(|call| task(call) == wanted).collect()
    }

    /// The calls to the provider and to Exa so far.
    pub fn paid(&self) -> (usize, usize) {
        (self.provider.calls().len(), self.exa.searches().len())
    }

    pub async fn artifact(&self, run: &Value, name: &str) -> String {
        let reply = self.api.of_run(run, &format!("/artifacts/{name}")).await;
        assert_eq!(reply.status, 200, "{}", reply.text);
        reply.text
    }
}

/// The rows of the metadata log.
pub async fn log(engine: &Engine) -> Vec<Value> {
    sqlx::query_scalar(
        "SELECT d.metadata || jsonb_build_object('title', d.title, 'topic', d.text, 'dimensions', vector_dims(k.embedding))
         FROM tidegate.collections c JOIN tidegate.documents d ON d.collection_id = c.id
         JOIN tidegate.chunks k ON k.document_id = d.id WHERE c.name = 'topics' ORDER BY d.id",
    )
    .fetch_all(engine.pool())
    .await
    .unwrap()
}

pub fn failed_checks(review: &Value) -> Vec<&str> {
    let failed = review["checks"].as_array().unwrap().iter().filter(|check| check["passed"] != true);
    failed.map(|check| check["name"].as_str().unwrap()).collect()
}

/// The style examples in a call's system prompt.
pub fn fragments(call: &Call) -> Vec<&str> {
    call.system().split("<example>\n").skip(1).map(|rest| rest.split("\n</example>").next().unwrap()).collect()
}

/// The bytes of a draft, cut before each heading.
pub fn sections(review: &Value) -> Vec<&str> {
    text(&review["draft"]).split("\n#").collect()
}

pub fn below_the_title(review: &Value) -> &str {
    text(&review["draft"]).split_once("\n\n").unwrap().1
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is no text"))
}
