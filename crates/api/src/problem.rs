//! Errors as RFC 9457 problem documents.

use axum::{
    Json,
    http::{HeaderValue, StatusCode, header},
    response::{IntoResponse, Response},
};
use serde_json::json;
use tidegate_engine::Error;

#[derive(Debug)]
pub(crate) struct Problem {
    status: StatusCode,
    detail: String,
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
                Self::new(StatusCode::SERVICE_UNAVAILABLE, "the database cannot be reached; try again shortly")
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
        let mut document = json!({
            "type": "about:blank",
            "title": self.status.canonical_reason(),
            "status": self.status.as_u16(),
            "detail": self.detail,
        });
        if let Some(field) = self.field {
            document["field"] = field.into();
        }
        let mut response =
            (self.status, [(header::CONTENT_TYPE, "application/problem+json")], Json(document)).into_response();
        if self.status == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        response
    }
}
