//! Errors as RFC 9457 problem documents.

use axum::{
    Json,
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use schemars::JsonSchema;
use serde::Serialize;
use tidegate_engine::Error;

#[derive(Debug)]
pub(crate) struct Problem {
    pub status: StatusCode,
    pub detail: String,
    field: Option<String>,
}

/// An error, as RFC 9457 describes it.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Problem")]
pub(crate) struct Document {
    r#type: &'static str,
    title: &'static str,
    status: u16,
    /// The cause and the remedy.
    detail: String,
    /// The path of the value that was refused.
    #[serde(skip_serializing_if = "Option::is_none")]
    field: Option<String>,
}

impl Problem {
    pub fn new(status: StatusCode, detail: impl Into<String>) -> Self {
        Self { status, detail: detail.into(), field: None }
    }

    /// The same fault in a header or the address, where it makes the request itself malformed.
    pub fn bad_request(error: Error) -> Self {
        let problem = Self::from(error);
        match problem.status {
            StatusCode::UNPROCESSABLE_ENTITY => Self { status: StatusCode::BAD_REQUEST, ..problem },
            _ => problem,
        }
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let detail = error.to_string();
        match error {
            Error::Invalid { field, .. } => {
                Self { status: StatusCode::UNPROCESSABLE_ENTITY, detail, field: Some(field) }
            }
            Error::TooLarge { what, .. } => Self { status: StatusCode::PAYLOAD_TOO_LARGE, detail, field: Some(what) },
            Error::NotFound(_) => Self::new(StatusCode::NOT_FOUND, detail),
            Error::Forbidden(_) => Self::new(StatusCode::FORBIDDEN, detail),
            Error::Conflict(_) => Self::new(StatusCode::CONFLICT, detail),
            // The database's own words are for the operator, not for every caller.
            error if error.is_transient() => {
                tracing::warn!(%error, "a request failed");
                let away = if error.is_timeout() {
                    "the database is busy; try again shortly"
                } else {
                    "the database cannot be reached; try again shortly"
                };
                Self::new(StatusCode::SERVICE_UNAVAILABLE, error.refusal_to_write().unwrap_or(away))
            }
            error => {
                tracing::error!(%error, "a request failed");
                Self::new(StatusCode::INTERNAL_SERVER_ERROR, "the request failed; the server's log has the cause")
            }
        }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let title = self.status.canonical_reason().unwrap_or_default();
        let document = Document {
            r#type: "about:blank",
            title,
            status: self.status.as_u16(),
            detail: self.detail,
            field: self.field,
        };
        let mut response =
            (self.status, [(header::CONTENT_TYPE, "application/problem+json")], Json(document)).into_response();
        if self.status == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}
