//! A model provider that logs every request, and misbehaves on demand.

use axum::{
    Json,
    extract::{Path, State},
    http::StatusCode,
    response::{IntoResponse, Response},
    routing::post,
};
use serde_json::{Value, json};
use tokio::{net::TcpListener, sync::watch};

use crate::support::{
    PATIENCE,
    provider::{Call, delta, stream},
    world,
};

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub enum Mood {
    #[default]
    Calm,
    Throttling,
    BreakingOff,
    Hanging,
    HoldingSecondCalls,
    /// But for those of this process.
    HoldingPauses(u32),
}

#[derive(Debug, Clone)]
pub struct Request {
    /// `first`, `second` or `pause`; for a pipeline, a hash of the call.
    pub kind: String,
    pub run: String,
    pub process: Option<u32>,
    pub is_answered: bool,
}

#[derive(Default)]
pub struct Log {
    pub requests: Vec<Request>,
    mood: Mood,
    /// The one run of a pipeline that is under way.
    pipeline: String,
}

pub struct Provider {
    pub url: String,
    pub log: watch::Sender<Log>,
}

impl Provider {
    pub async fn start() -> Self {
        let (listener, log) = (TcpListener::bind("127.0.0.1:0").await.unwrap(), watch::Sender::default());
        let url = format!("http://{}", listener.local_addr().unwrap());
        let routes =
            world::services().route("/chat/completions", post(complete)).route("/pause/{process}/{run}", post(pause));
        tokio::spawn(axum::serve(listener, routes.with_state(log.clone())).into_future());
        Self { url, log }
    }

    /// Counts the pipelines' calls from now on against `run`. Returns how many requests there have been.
    pub fn expect(&self, run: &str) -> usize {
        self.log.send_modify(|log| log.pipeline = run.to_owned());
        self.log.borrow().requests.len()
    }

    pub fn mood(&self) -> Mood {
        self.log.borrow().mood
    }

    pub fn set(&self, mood: Mood) {
        self.log.send_modify(|log| log.mood = mood);
    }

    /// Waits until `find` finds something among the requests from number `from` on.
    pub async fn until<T>(&self, from: usize, find: impl Fn(&[Request]) -> Option<T>) -> T {
        let mut changes = self.log.subscribe();
        let found = tokio::time::timeout(PATIENCE, changes.wait_for(|log| find(&log.requests[from..]).is_some())).await;
        find(&found.expect("the requests never came").unwrap().requests[from..]).unwrap()
    }
}

/// Logs a request, waits while its mood holds it, and returns the mood in which it is to be answered.
async fn admit(log: &watch::Sender<Log>, kind: &str, run: &str, process: Option<u32>) -> Mood {
    let (request, mut place) = (Request { kind: kind.to_owned(), run: run.to_owned(), process, is_answered: false }, 0);
    log.send_modify(|log| {
        place = log.requests.len();
        log.requests.push(request);
    });
    let is_held = |mood| match mood {
        Mood::Hanging => kind != "pause",
        Mood::HoldingSecondCalls => kind == "second",
        Mood::HoldingPauses(spared) => process.is_some_and(|process| process != spared),
        _ => false,
    };
    let mood = log.subscribe().wait_for(|log| !is_held(log.mood)).await.unwrap().mood;
    log.send_modify(|log| log.requests[place].is_answered = !matches!(mood, Mood::Throttling | Mood::BreakingOff));
    mood
}

async fn pause(State(log): State<watch::Sender<Log>>, Path((process, run)): Path<(u32, String)>) {
    admit(&log, "pause", &run, Some(process)).await;
}

async fn complete(State(log): State<watch::Sender<Log>>, Json(body): Json<Value>) -> Response {
    let (call, events) = (Call(body), [("content-type", "text/event-stream")]);
    let (kind, run, answer) = match call.prompt().split_once(' ') {
        Some((kind @ ("first" | "second"), run)) => {
            (kind.to_owned(), run.to_owned(), format!("Answer to {kind} {run}"))
        }
        _ => (crate::digest::sha256(call.0.to_string()), log.borrow().pipeline.clone(), world::answer(&call)),
    };
    match admit(&log, &kind, &run, None).await {
        Mood::Throttling => {
            let error = json!({ "error": { "message": "Rate limit reached", "code": "rate_limit_exceeded" } });
            (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "1")], Json(error)).into_response()
        }
        Mood::BreakingOff => (events, delta("Half an ans")).into_response(),
        _ => (events, stream(&answer)).into_response(),
    }
}
