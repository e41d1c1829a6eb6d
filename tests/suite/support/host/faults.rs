//! Each provider's errors.

use axum::{
    Json,
    http::StatusCode,
    response::{IntoResponse, Response},
};
use serde_json::{Value, json};

use super::Protocol;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Fault {
    BadKey,
    NoSuchModel,
    NoCredit,
    /// For ten minutes.
    RateLimited,
    TooLong,
    Overloaded,
    /// An error in the stream, after some text.
    FailsHalfway,
}

impl Fault {
    pub const ALL: [Self; 7] = [
        Self::BadKey,
        Self::NoSuchModel,
        Self::NoCredit,
        Self::RateLimited,
        Self::TooLong,
        Self::Overloaded,
        Self::FailsHalfway,
    ];

    /// None for one that comes in the stream.
    pub(super) fn response(self, protocol: Protocol) -> Option<Response> {
        let (status, body) = (self != Self::FailsHalfway).then(|| self.error(protocol))?;
        let mut response = (StatusCode::from_u16(status).unwrap(), Json(body)).into_response();
        if self == Self::RateLimited && protocol != Protocol::Gemini {
            response.headers_mut().insert("retry-after", 600.into());
        }
        Some(response)
    }

    pub(super) fn error(self, protocol: Protocol) -> (u16, Value) {
        match protocol {
            Protocol::Responses | Protocol::Chat => {
                let (status, kind, code, message) = match self {
                    Self::BadKey => (401, "invalid_request_error", "invalid_api_key", "Incorrect API key provided"),
                    Self::NoSuchModel => (404, "invalid_request_error", "model_not_found", "The model does not exist"),
                    Self::NoCredit => {
                        (429, "insufficient_quota", "insufficient_quota", "You exceeded your current quota")
                    }
                    Self::RateLimited => (429, "requests", "rate_limit_exceeded", "Rate limit reached"),
                    Self::TooLong => {
                        (400, "invalid_request_error", "context_length_exceeded", "Your input is too long")
                    }
                    Self::Overloaded | Self::FailsHalfway => {
                        (503, "server_error", "server_error", "The server is overloaded")
                    }
                };
                (status, json!({ "error": { "message": message, "type": kind, "param": null, "code": code } }))
            }
            Protocol::Messages => {
                let (status, kind, message) = match self {
                    Self::BadKey => (401, "authentication_error", "invalid x-api-key"),
                    Self::NoSuchModel => (404, "not_found_error", "model: claude"),
                    Self::NoCredit => {
                        (400, "invalid_request_error", "Your credit balance is too low to access the API")
                    }
                    Self::RateLimited => (429, "rate_limit_error", "Rate limit reached"),
                    Self::TooLong => {
                        (400, "invalid_request_error", "prompt is too long: 1200000 tokens > 1000000 maximum")
                    }
                    Self::Overloaded | Self::FailsHalfway => (529, "overloaded_error", "The server is overloaded"),
                };
                (
                    status,
                    json!({ "type": "error", "error": { "type": kind, "message": message }, "request_id": "req_1" }),
                )
            }
            Protocol::Gemini => {
                let (code, status, message) = match self {
                    Self::BadKey => (400, "INVALID_ARGUMENT", "API key not valid. Please pass a valid API key."),
                    Self::NoSuchModel => (404, "NOT_FOUND", "The model is not found for API version v1beta"),
                    Self::NoCredit => (429, "RESOURCE_EXHAUSTED", "Your prepayment credits are depleted."),
                    Self::RateLimited => (429, "RESOURCE_EXHAUSTED", "Rate limit reached"),
                    Self::TooLong => {
                        (400, "INVALID_ARGUMENT", "The input token count exceeds the maximum number of tokens allowed")
                    }
                    Self::Overloaded | Self::FailsHalfway => (503, "UNAVAILABLE", "The server is overloaded"),
                };
                let wait = json!({ "@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": "599.5s" });
                let details = Vec::from_iter((self == Self::RateLimited).then_some(wait));
                (code, json!({ "error": { "code": code, "message": message, "status": status, "details": details } }))
            }
        }
    }
}
