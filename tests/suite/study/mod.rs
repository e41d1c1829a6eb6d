mod alerts;
mod caching;
mod grounding;
mod ranges;
mod rows;
mod steering;

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicU64, Ordering},
};

use axum::{Json, Router, http::StatusCode, response::IntoResponse};
use serde_json::{Value, json};
use tidegate_engine::{Engine, runs::Run, testing::TestKit};
use tidegate_models::Models;
use tidegate_study as study;
use tidegate_study::BibleFile;

use crate::support::{
    provider::{Call, KEY, stream},
    receiver::serve,
    *,
};

pub const PSALM: &str = "Ps\t23\t1\tO SENHOR é meu pastor, nada me faltará.\nPs\t23\t2\tEle me faz deitar em pastos verdes.\nJohn\t10\t11\tEu sou o bom Pastor.\n";

fn node_of(call: &Call) -> &'static str {
    let first = call.0["messages"][0]["content"].as_str().unwrap();
    let marks = [
        ("the panorama", "panorama"),
        ("the exegesis", "lexical"),
        ("the history", "historical"),
        ("the intertextual", "intertextual"),
        ("You check", "validate"),
    ];
    marks
        .into_iter()
        .find(|(mark, _)| first.lines().next().unwrap().contains(mark))
        .map_or("synthesize", |(_, node)| node)
}

/// A mock of Gemini that keeps to the free tier's limits, by a clock that the test moves.
#[derive(Clone, Default)]
pub struct Gemini {
    url: String,
    seconds: Arc<AtomicU64>,
    calls: Arc<Mutex<Vec<(u64, u16, Call)>>>,
    /// From a node or a model to its answer, or to a status.
    script: Arc<Mutex<Value>>,
}

impl Gemini {
    async fn start() -> Self {
        let gemini = Self::default();
        let shared = gemini.clone();
        Self {
            url: serve(Router::new().fallback(async move |Json(request)| shared.answer(Call(request)))).await
                + "/openai",
            ..gemini
        }
    }

    fn answer(&self, call: Call) -> axum::response::Response {
        let (script, mut calls, now) =
            (self.script.lock().unwrap(), self.calls.lock().unwrap(), self.seconds.load(Ordering::SeqCst));
        let (node, model) = (node_of(&call), call.0["model"].as_str().unwrap());
        let lately = calls.iter().filter(|(at, _, earlier)| earlier.0["model"] == model && at + 60 > now).count();
        let is_over = script["limited"] == true && lately >= if model.ends_with("lite") { 10 } else { 5 };
        let status = script[model].as_u64().or(script[node].as_u64()).unwrap_or(if is_over { 429 } else { 200 }) as u16;
        let usual = if node == "validate" { risk("low") } else { format!("The {node} text, with Sl 23:1.") };
        let text = script[node].as_str().unwrap_or(&usual);
        calls.push((now, status, call.clone()));
        match StatusCode::from_u16(status).unwrap() {
            StatusCode::OK => ([("content-type", "text/event-stream")], stream(text)).into_response(),
            status => (status, Json(json!([{ "error": { "code": status.as_u16(), "message": "Refused", "status": "RESOURCE_EXHAUSTED" } }]))).into_response(),
        }
    }

    pub fn tell(&self, script: Value) {
        *self.script.lock().unwrap() = script;
    }

    /// The calls since this was last asked.
    pub fn take(&self) -> Vec<Call> {
        self.calls.lock().unwrap().drain(..).map(|(.., call)| call).collect()
    }
}

pub fn risk(level: &str) -> String {
    json!({ "risk_level": level, "alerts": if level == "low" { vec![] } else { vec!["A doubtful claim."] } })
        .to_string()
}

pub struct Seminary {
    url: String,
    pub engine: Engine,
    pub kit: TestKit,
    pub gemini: Gemini,
}

impl Seminary {
    pub async fn open() -> Self {
        // No limits, and the nodes' temperatures reach the mock.
        let open = |models: &mut Value| {
            let known = models["known"].as_object_mut().unwrap();
            known.values_mut().for_each(|facts| *facts = json!({ "takes_temperature": true }));
        };
        Self::on(database().await, open).await
    }

    /// On the sample config, as `change` leaves its `[models]`.
    async fn on(url: String, change: impl FnOnce(&mut Value)) -> Self {
        let (gemini, mut config) =
            (Gemini::start().await, toml::from_str::<Value>(include_str!("../../../config/study.toml")).unwrap());
        config["models"]["providers"] = json!({ "gemini": { "api_key": KEY, "base_url": gemini.url } });
        change(&mut config["models"]);
        let models = Models::new(&serde_json::from_value(config["models"].take()).unwrap()).unwrap();
        let engine = engine_at(&url, study::workflow(models, Default::default()).unwrap()).await;
        tidegate_pipelines::Tables::SHARED.migrate(engine.pool()).await.unwrap();
        Self { url, kit: TestKit::new(engine.clone()).await.unwrap(), engine, gemini }
    }

    pub async fn import(&self, text: &str) {
        study::import_bible(
            self.engine.pool(),
            "default",
            vec![BibleFile::read("test", text.as_bytes(), None).unwrap()],
        )
        .await
        .unwrap();
    }

    pub async fn start(&self, more: Value) -> Run {
        self.kit.start("study", psalm(more)).await.unwrap()
    }

    async fn study(&self, more: Value) -> Value {
        let run = self.start(more).await;
        run.output.clone().unwrap_or_else(|| panic!("{run:#?}"))
    }

    async fn markdown(&self, output: &Value) -> String {
        let run = serde_json::from_value(output["run_id"].clone()).unwrap();
        String::from_utf8(self.engine.client().artifact(run, "study.md").await.unwrap().content).unwrap()
    }
}

fn psalm(more: Value) -> Value {
    let mut input = json!({ "book": "Sl", "chapter": 23 });
    more.as_object().unwrap().iter().for_each(|(field, value)| input[field] = value.clone());
    input
}
