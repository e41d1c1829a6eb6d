//! A client of the HTTP API.

use reqwest::{Method, RequestBuilder, Response, header::HeaderMap};
use serde_json::{Value, json};
use tidegate_engine::{Engine, Role};

use super::PATIENCE;

#[derive(Clone)]
pub struct Api {
    pub base: String,
    pub key: String,
}

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub text: String,
}

impl Reply {
    pub async fn to(request: RequestBuilder) -> Self {
        let response = request.send().await.unwrap();
        Self {
            status: response.status().as_u16(),
            headers: response.headers().clone(),
            text: response.text().await.unwrap(),
        }
    }

    #[track_caller]
    pub fn expect(&self, status: u16) -> Value {
        assert_eq!(self.status, status, "{}", self.text);
        serde_json::from_str(&self.text).unwrap()
    }

    /// Checks that this is a problem document, and returns its field and its detail.
    #[track_caller]
    pub fn problem(&self, status: u16) -> String {
        let problem = self.expect(status);
        assert_eq!(self.headers["content-type"], "application/problem+json");
        assert_eq!(problem["status"], status);
        format!("[{}] {}", problem["field"].as_str().unwrap_or_default(), problem["detail"].as_str().unwrap())
    }
}

impl Api {
    /// Serves `engine` on loopback, with an admin's key named `editor`.
    pub async fn serve(engine: &Engine) -> Self {
        let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
        let base = format!("http://{}", listener.local_addr().unwrap());
        tokio::spawn(tidegate_api::serve(engine.clone(), listener, std::future::pending()));
        Self { base, key: engine.client().create_key("editor", Role::Admin, &[]).await.unwrap().key }
    }

    pub fn with_key(&self, key: impl Into<String>) -> Self {
        Self { base: self.base.clone(), key: key.into() }
    }

    pub fn request(&self, method: Method, path: &str) -> RequestBuilder {
        let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).timeout(PATIENCE * 2).build().unwrap();
        let request = client.request(method, format!("{}{path}", self.base));
        if self.key.is_empty() { request } else { request.bearer_auth(&self.key) }
    }

    pub async fn get(&self, path: &str) -> Reply {
        Reply::to(self.request(Method::GET, path)).await
    }

    pub async fn post(&self, path: &str, body: Value) -> Reply {
        Reply::to(self.request(Method::POST, path).json(&body)).await
    }

    /// Submits, and returns the run once it rests.
    pub async fn submit(&self, workflow: &str, input: Value) -> Value {
        self.post(&waiting("/v1/runs"), json!({ "workflow": workflow, "input": input })).await.expect(201)
    }

    /// Answers the gate that `run` waits at.
    pub async fn answer(&self, run: &Value, decision: Value) -> Reply {
        let gate = run["gates"][0]["id"].as_str().unwrap_or_else(|| panic!("no gate is open: {run:#}"));
        self.post(&waiting(&format!("/v1/gates/{gate}/decision")), decision).await
    }

    /// Answers the gate, and returns the run once it rests again.
    pub async fn decide(&self, run: &Value, decision: Value) -> Value {
        self.answer(run, decision).await.expect(200)
    }

    pub async fn approve(&self, run: &Value) -> Value {
        self.decide(run, json!({ "action": "approve" })).await
    }

    /// Something under the run's own address, such as `/steps`.
    pub async fn of_run(&self, run: &Value, suffix: &str) -> Reply {
        self.get(&format!("{}{suffix}", run_path(run))).await
    }

    pub async fn events(&self, run: &Value, after: Option<i64>) -> EventStream {
        let request = self.request(Method::GET, &format!("{}/events", run_path(run)));
        let request = after.into_iter().fold(request, |request, id| request.header("last-event-id", id));
        let response = request.send().await.unwrap();
        assert_eq!(response.headers()["content-type"], "text/event-stream");
        EventStream { response, unread: Vec::new() }
    }
}

pub fn run_path(run: &Value) -> String {
    format!("/v1/runs/{}", run["id"].as_str().unwrap())
}

pub fn waiting(path: &str) -> String {
    format!("{path}?wait={}", PATIENCE.as_secs())
}

/// What the gate `name` shows, if that is where `run` waits.
#[track_caller]
pub fn payload<'a>(run: &'a Value, name: &str) -> &'a Value {
    assert_eq!((&run["status"], &run["gates"][0]["name"]), (&json!("waiting"), &json!(name)), "{run:#}");
    &run["gates"][0]["payload"]
}

pub struct EventStream {
    response: Response,
    unread: Vec<u8>,
}

impl EventStream {
    /// The next event's data, after checking it against its frame. `None` once the server has closed the stream.
    pub async fn next(&mut self) -> Option<Value> {
        loop {
            let Some(end) = self.unread.windows(2).position(|pair| pair == b"\n\n") else {
                self.unread.extend(self.response.chunk().await.unwrap()?);
                continue;
            };
            let frame = String::from_utf8(self.unread.drain(..end + 2).collect()).unwrap();
            let field = |name: &str| frame.lines().find_map(|line| line.strip_prefix(name));
            if let Some(data) = field("data: ") {
                let event: Value = serde_json::from_str(data).unwrap();
                assert_eq!(
                    (field("id: "), field("event: ")),
                    (Some(&*event["id"].to_string()), event["type"].as_str())
                );
                return Some(event);
            }
        }
    }

    /// The events up to and including the next of type `kind`.
    pub async fn through(&mut self, kind: &str) -> Vec<Value> {
        let mut events: Vec<Value> = Vec::new();
        while events.last().is_none_or(|last| last["type"] != kind) {
            events.push(self.next().await.unwrap_or_else(|| panic!("the stream ended before {kind}: {events:?}")));
        }
        events
    }
}
