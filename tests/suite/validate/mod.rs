mod honesty;
mod real_pages;
mod reviews;
mod rows;
mod sites;

use std::sync::{Arc, Mutex};

use axum::{Json, Router, http::StatusCode, response::IntoResponse};
use serde_json::{Value, json};
use tidegate_engine::{Engine, runs::Run, testing::TestKit};
use tidegate_models::{Collection, Models};
use tidegate_pipelines::Fetcher;
use tidegate_validate as validate;

use crate::support::{
    latch::Latch,
    provider::{Call, stream},
    receiver::serve,
    *,
};

pub const PAGE: &str = include_str!("page.html");
const VACCINE: &str =
    "The shingles vaccine is recommended for adults aged 50 and older. It is given as 2 doses, a few months apart.";
const KNOWLEDGE: [&str; 3] = [
    "Shingles is caused by the varicella-zoster virus, which also causes chickenpox. It stays in the body and can return as a painful rash.",
    VACCINE,
    "Gout is a form of arthritis in which uric acid crystals build up in a joint, often the big toe.",
];

pub fn knowledge_base() -> String {
    let entry = |content| json!({ "content": content, "metadata": { "topic": "Shingles", "source": "Test" } });
    Value::from_iter(KNOWLEDGE.map(entry)).to_string()
}

fn asker(call: &Call) -> &'static str {
    ["editorial", "compliance", "accuracy"]
        .into_iter()
        .find(|name| call.system().contains(&format!("the {name} checker")))
        .unwrap_or("judge")
}

fn raised(kind: &str, quote: &str) -> Value {
    json!({ "kind": kind, "quote": quote, "explanation": "It is wrong.", "recommendation": "Mend it." })
}

/// A mock provider that raises no issue unless its script has one for that checker.
#[derive(Clone, Default)]
struct Reviewer {
    url: String,
    calls: Arc<Mutex<Vec<Call>>>,
    /// From a checker to its issues, its whole answer or a status; and `hold`, to keep the checkers' answers until `held` opens.
    script: Arc<Mutex<Value>>,
    held: Latch,
}

impl Reviewer {
    async fn start() -> Self {
        let reviewer = Self::default();
        let Self { calls, script, held, .. } = reviewer.clone();
        let answer = async move |Json(request)| {
            let (call, script) = (Call(request), script.lock().unwrap().clone());
            calls.lock().unwrap().push(call.clone());
            if script["hold"] == true {
                held.pass().await;
            }
            let answer = match (asker(&call), &script[asker(&call)]) {
                (_, Value::Number(status)) => {
                    return StatusCode::from_u16(status.as_u64().unwrap() as u16).unwrap().into_response();
                }
                (_, Value::String(text)) => {
                    return ([("content-type", "text/event-stream")], stream(text)).into_response();
                }
                ("judge", _) => {
                    json!({ "recommendation": "needs_revision", "confidence": 0.8, "reasoning": "See the findings." })
                }
                (_, issues) => json!({ "issues": issues.as_array().cloned().unwrap_or_default() }),
            };
            ([("content-type", "text/event-stream")], stream(&answer.to_string())).into_response()
        };
        Self { url: serve(Router::new().fallback(answer)).await, ..reviewer }
    }

    fn tell(&self, script: Value) {
        *self.script.lock().unwrap() = script;
    }

    /// The sections that `accuracy` has sent since this was last asked.
    fn sections(&self) -> Vec<Value> {
        let calls = Vec::from_iter(self.calls.lock().unwrap().drain(..).filter(|call| asker(call) == "accuracy"));
        calls
            .iter()
            .flat_map(|call| {
                serde_json::from_str::<Value>(call.prompt()).unwrap()["sections"].as_array().unwrap().clone()
            })
            .collect()
    }
}

pub struct Clinic {
    pub engine: Engine,
    pub kit: TestKit,
    reviewer: Reviewer,
}

impl Clinic {
    /// Its clock begins on 15 January 2026. Its profile `strict` checks every page for empty tags, and both are quick to fetch.
    async fn open() -> Self {
        Self::with_gates(json!({})).await
    }

    async fn with_gates(gates: Value) -> Self {
        let (reviewer, profiles) = (Reviewer::start().await, tempfile::tempdir().unwrap());
        std::fs::write(profiles.path().join("general.toml"), "requests_per_second = 10000").unwrap();
        std::fs::write(profiles.path().join("strict.toml"), "empty_tag_paths = ['*']\nweights.missing_canonical = 0.5")
            .unwrap();
        let settings = json!({ "roles": { "checker": "openai/big", "judge": "openai/small" }, "providers": { "openai": { "base_url": reviewer.url } } });
        let models = Models::new(&serde_json::from_value(settings).unwrap()).unwrap().with_embedder(embedder());
        let config = serde_json::from_value(json!({ "profiles": profiles.path(), "gates": gates })).unwrap();
        let engine = engine_at(
            &database().await,
            validate::workflow(models, config, Fetcher::new(&["127.0.0.1".to_owned()], 2 << 20)).unwrap(),
        )
        .await;
        tidegate_models::migrate(engine.pool()).await.unwrap();
        validate::TABLES.migrate(engine.pool()).await.unwrap();
        let ahead = "2026-01-15T12:00:00Z".parse::<chrono::DateTime<chrono::Utc>>().unwrap() - chrono::Utc::now();
        let clock = format!("SELECT statement_timestamp() + make_interval(secs => {})", ahead.num_seconds());
        execute(
            &engine,
            &format!("CREATE OR REPLACE FUNCTION tidegate.now() RETURNS timestamptz LANGUAGE sql STABLE AS '{clock}'"),
        )
        .await;
        Self { kit: TestKit::new(engine.clone()).await.unwrap(), engine, reviewer }
    }

    pub async fn informed() -> Self {
        let clinic = Self::open().await;
        clinic.import(&knowledge_base()).await;
        clinic
    }

    async fn import(&self, json: &str) {
        let embedded =
            embedder().embed_documents(validate::read_knowledge_base("test", json).unwrap().documents).await.unwrap();
        let mut tx = self.engine.pool().begin().await.unwrap();
        Collection::new("default", "medical").store(&mut tx, &embedded).await.unwrap();
        tx.commit().await.unwrap();
    }

    /// Works a run until it rests, backoffs included.
    pub async fn run(&self, input: Value) -> Run {
        let run = self.kit.start("validate", input).await.unwrap();
        self.kit.advance(std::time::Duration::from_secs(60)).await.unwrap();
        self.kit.drive(run.id).await.unwrap()
    }

    async fn output(&self, mut input: Value) -> Value {
        input["skip_review"] = json!(true);
        let run = self.run(input).await;
        run.output.clone().unwrap_or_else(|| panic!("{:?}", run.error))
    }

    async fn check(&self, html: &str) -> Value {
        self.output(json!({ "html": html, "url": "https://a.example/conditions/shingles", "profile": "strict" })).await
    }
}

fn finding<'a>(output: &'a Value, agent: &str) -> &'a Value {
    output["findings"].as_array().unwrap().iter().find(|finding| finding["agent"] == agent).unwrap_or(&Value::Null)
}

/// Each issue as `checker code: quote`.
fn issues(output: &Value) -> Vec<String> {
    let of = |finding: &Value| {
        let line = |issue: &Value| {
            format!(
                "{} {}: {}",
                finding["agent"].as_str().unwrap(),
                issue["code"].as_str().unwrap(),
                issue["quote"].as_str().unwrap_or_default()
            )
        };
        Vec::from_iter(finding["issues"].as_array().unwrap().iter().map(line))
    };
    output["findings"].as_array().unwrap().iter().flat_map(of).collect()
}
