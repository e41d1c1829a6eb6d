//! An HTTP server on loopback that keeps every request, and answers with the status that the test sets.

use std::sync::{
    Arc, Mutex,
    atomic::{AtomicU16, Ordering},
};

use axum::{
    Router,
    body::Bytes,
    http::{HeaderMap, Method, StatusCode, Uri},
};
use serde_json::Value;

use super::until;

#[derive(Debug, Clone)]
pub struct Received {
    pub method: Method,
    pub path: String,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Received {
    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap()
    }

    pub fn header(&self, name: &str) -> &str {
        self.headers[name].to_str().unwrap()
    }
}

pub struct Receiver {
    pub url: String,
    status: Arc<AtomicU16>,
    received: Arc<Mutex<Vec<Received>>>,
}

impl Receiver {
    pub async fn start() -> Self {
        let (status, received) = (Arc::new(AtomicU16::new(200)), Arc::<Mutex<Vec<Received>>>::default());
        let (answer, log) = (status.clone(), received.clone());
        let take = async move |method, uri: Uri, headers, body| {
            let status = StatusCode::from_u16(answer.load(Ordering::SeqCst)).unwrap();
            log.lock().unwrap().push(Received { method, path: uri.path().to_owned(), headers, body });
            (status, [("etag", "\"1\"")])
        };
        Self { url: serve(Router::new().fallback(take)).await, status, received }
    }

    pub fn answer_with(&self, status: u16) {
        self.status.store(status, Ordering::SeqCst);
    }

    pub fn all(&self) -> Vec<Received> {
        self.received.lock().unwrap().clone()
    }

    pub async fn at_least(&self, count: usize) -> Vec<Received> {
        until("the requests have come", async || self.all().len() >= count).await;
        self.all()
    }
}

/// Serves `router` on loopback, and returns its address.
pub async fn serve(router: Router) -> String {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(async { axum::serve(listener, router).await });
    url
}
