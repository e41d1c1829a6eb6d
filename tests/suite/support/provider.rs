//! A mock of OpenAI's streamed chat completions.

use std::sync::{Arc, Mutex, mpsc};

use mockito::{Mock, Request, Server, ServerOpts};
use serde_json::{Value, json};

use super::latch::Latch;

pub const KEY: &str = "sk-test-0123456789";
pub const PROMPT_TOKENS: u64 = 11;
pub const COMPLETION_TOKENS: u64 = 7;

/// One request, as the provider got it.
#[derive(Debug, Clone, PartialEq)]
pub struct Call(pub Value);

impl Call {
    fn of(request: &Request) -> Self {
        Self(serde_json::from_slice(request.body().unwrap()).unwrap())
    }

    fn message(&self, role: &str) -> &str {
        let message = self.0["messages"].as_array().unwrap().iter().rfind(|message| message["role"] == role);
        message.map_or("", |message| message["content"].as_str().unwrap())
    }

    pub fn system(&self) -> &str {
        self.message("system")
    }

    pub fn prompt(&self) -> &str {
        self.message("user")
    }

    pub fn schema_name(&self) -> Option<&str> {
        self.0["response_format"]["json_schema"]["name"].as_str()
    }
}

pub struct Provider {
    server: Server,
    calls: Arc<Mutex<Vec<Call>>>,
}

pub async fn mock_server() -> Server {
    Server::new_with_opts_async(ServerOpts::default()).await
}

impl Provider {
    /// Answers each call with what `answer` makes of it and of its number.
    pub async fn start(answer: impl Fn(&Call, usize) -> String + Send + Sync + 'static) -> Self {
        let mut provider = Self { server: mock_server().await, calls: Arc::default() };
        let calls = provider.calls.clone();
        let respond = move |request: &Request| {
            let (call, mut calls) = (Call::of(request), calls.lock().unwrap());
            calls.push(call.clone());
            stream(&answer(&call, calls.len())).into_bytes()
        };
        provider.mock().with_body_from_request(respond).expect_at_least(0).create_async().await;
        provider
    }

    pub fn url(&self) -> String {
        format!("{}/v1", self.server.url())
    }

    pub fn calls(&self) -> Vec<Call> {
        self.calls.lock().unwrap().clone()
    }

    /// A mock, still to be given its response and created, for the next call that `is_meant` and no other.
    pub fn next_call(&mut self, is_meant: impl Fn(&Call) -> bool + Send + Sync + 'static) -> Mock {
        let (calls, is_spent) = (self.calls.clone(), Mutex::new(false));
        self.mock().match_request(move |request| {
            let (call, mut is_spent) = (Call::of(request), is_spent.lock().unwrap());
            let is_taken = !*is_spent && is_meant(&call);
            if is_taken {
                *is_spent = true;
                calls.lock().unwrap().push(call);
            }
            is_taken
        })
    }

    pub async fn answer_next(&mut self, is_meant: impl Fn(&Call) -> bool + Send + Sync + 'static, text: &str) {
        self.next_call(is_meant).with_body(stream(text)).create_async().await;
    }

    /// Leaves the answer to the next such call unfinished for as long as the returned sender lives.
    pub async fn hang_next(
        &mut self,
        is_meant: impl Fn(&Call) -> bool + Send + Sync + 'static,
    ) -> (Latch, mpsc::Sender<()>) {
        let (hanging, (release, released)) = (Latch::default(), mpsc::channel::<()>());
        let (arrival, released) = (hanging.clone(), Mutex::new(released));
        let body = move |out: &mut dyn std::io::Write| {
            out.write_all(delta("UNFINISHED ").as_bytes())?;
            arrival.tick();
            let _ = released.lock().unwrap().recv();
            Ok(())
        };
        self.next_call(is_meant).with_chunked_body(body).create_async().await;
        (hanging, release)
    }

    fn mock(&mut self) -> Mock {
        let mock = self.server.mock("POST", "/v1/chat/completions");
        mock.match_header("authorization", &*format!("Bearer {KEY}")).with_header("content-type", "text/event-stream")
    }
}

pub fn frame(choices: Value, usage: Value) -> String {
    let chunk = json!({ "id": "c", "object": "chat.completion.chunk", "created": 1, "model": "m", "choices": choices, "usage": usage });
    format!("data: {chunk}\n\n")
}

pub fn delta(text: &str) -> String {
    frame(json!([{ "index": 0, "delta": { "content": text }, "finish_reason": null }]), Value::Null)
}

/// The finish reason, then the usage, then the end.
pub fn ending(reason: &str) -> String {
    let usage = json!({ "prompt_tokens": PROMPT_TOKENS, "completion_tokens": COMPLETION_TOKENS });
    frame(json!([{ "index": 0, "delta": {}, "finish_reason": reason }]), Value::Null)
        + &frame(json!([]), usage)
        + "data: [DONE]\n\n"
}

pub fn stream(text: &str) -> String {
    text.split_inclusive(". ").map(delta).collect::<String>() + &ending("stop")
}
