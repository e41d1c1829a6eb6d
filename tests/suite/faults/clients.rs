//! Clients that see a run through over HTTP, as a careful program would, and note what they were told.

use std::{sync::Arc, time::Duration};

use reqwest::{Method, RequestBuilder};
use serde_json::{Value, json};
use tidegate_engine::RunId;
use tokio::sync::watch;

use crate::support::{
    PATIENCE, until,
    world::{self, PIPELINES},
};

/// Ends the name of a run of the workflow in Python.
pub const IN_PYTHON: &str = "-python";

pub struct Told {
    pub name: String,
    /// Or the name of a pipeline.
    pub shape: &'static str,
    pub run: RunId,
    /// Every event that came, over however many connections.
    pub events: Vec<Value>,
    /// Of two rival decisions, those that were accepted.
    pub decisions: Vec<u32>,
    pub is_cancelled: bool,
}

pub struct Clients {
    pub servers: watch::Receiver<Vec<String>>,
    pub key: Arc<str>,
    pub http: reqwest::Client,
    pub services: String,
}

impl Clients {
    /// To either server.
    fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let server = self.servers.borrow()[rand::random_range(0..2)].clone();
        self.http.request(method, server + path).bearer_auth(&self.key)
    }

    /// Sends `body` until an answer comes that is not a server's error.
    async fn post(&self, path: &str, body: Value) -> (u16, Value) {
        let (mut answer, once) = (None, async || {
            let response = self.request(Method::POST, path).json(&body).send().await.ok()?;
            Some((response.status().as_u16(), response.json().await.ok()?)).filter(|(status, _)| *status < 500)
        });
        until("a server answers", async || {
            answer = once().await;
            answer.is_some()
        })
        .await;
        answer.unwrap()
    }

    pub async fn drive(&self, name: String, shape: &'static str) -> Told {
        let input = json!({ "name": name, "shape": if shape == "cancel" { "children" } else { shape } });
        let mut request = match PIPELINES.contains(&shape) {
            true => json!({ "workflow": shape, "input": world::input(shape, &name, &self.services), "project": name }),
            false if name.ends_with(IN_PYTHON) => json!({ "workflow": "storm-python", "input": input }),
            false => json!({ "workflow": "storm", "input": input }),
        };
        request["idempotency_key"] = json!(name);
        let (_, run) = self.post("/v1/runs", request).await;
        let run = run["id"].as_str().unwrap_or_else(|| panic!("{run}")).parse().unwrap();
        let mut told = Told { name, shape, run, events: Vec::new(), decisions: Vec::new(), is_cancelled: false };
        let follow = async {
            while told.events.last().is_none_or(|event| event["type"] != "run_finished") {
                if self.follow(&mut told).await.is_none() {
                    tokio::time::sleep(Duration::from_millis(20)).await;
                }
            }
        };
        // The checker reports a run that never ended.
        let _ = tokio::time::timeout(PATIENCE, follow).await;
        told
    }

    /// Reads events, and acts on them, for as long as one connection lasts.
    async fn follow(&self, told: &mut Told) -> Option<()> {
        let last = told.events.last().map_or(0, |event| event["id"].as_i64().unwrap());
        let request = self.request(Method::GET, &format!("/v1/runs/{}/events", told.run)).header("last-event-id", last);
        let (mut response, mut unread) = (request.send().await.ok()?.error_for_status().ok()?, Vec::new());
        while let Some(chunk) = response.chunk().await.ok()? {
            unread.extend(chunk);
            while let Some(end) = unread.windows(2).position(|pair| pair == b"\n\n") {
                let frame = String::from_utf8(unread.drain(..end + 2).collect()).unwrap();
                let data =
                    frame.lines().find_map(|line| serde_json::from_str::<Value>(line.strip_prefix("data:")?).ok());
                if let Some(event) = data {
                    self.act_on(&event, told).await;
                    told.events.push(event);
                }
            }
        }
        Some(())
    }

    async fn act_on(&self, event: &Value, told: &mut Told) {
        if event["type"] == "gate_opened" {
            let path = format!("/v1/gates/{}/decision", event["gate_id"].as_str().unwrap());
            if PIPELINES.contains(&told.shape) {
                let (status, answer) = self.post(&path, json!({ "action": "approve" })).await;
                return assert_eq!(status, 200, "{answer}");
            }
            let (one, two) = tokio::join!(self.post(&path, json!(1)), self.post(&path, json!(2)));
            told.decisions.extend(
                [(1, one), (2, two)]
                    .into_iter()
                    .filter(|(_, (status, _))| *status == 200)
                    .map(|(decision, _)| decision),
            );
        }
        if told.shape == "cancel" && event["type"] == "stage_finish" && event["stage"] == "pause" {
            told.is_cancelled = self.post(&format!("/v1/runs/{}/cancel", told.run), json!({})).await.0 == 200;
        }
    }
}
