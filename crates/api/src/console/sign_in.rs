//! Trading a key or a link for a cookie.

use axum::{
    Json,
    extract::State,
    http::{HeaderMap, StatusCode, header},
    response::IntoResponse,
};
use serde::{Deserialize, Serialize};
use tidegate_engine::{
    access::{ApiKey, SIGN_IN_LIFETIME},
    json,
};

use crate::{
    Api,
    auth::{COOKIE, Caller, Credential},
    extract::JsonBody,
    problem::Problem,
};

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Proof {
    Key(String),
    Link(String),
}

#[derive(Serialize)]
pub(super) struct Me {
    #[serde(flatten)]
    key: ApiKey,
    csrf_token: Option<String>,
}

pub(super) async fn whoami(caller: Caller) -> impl IntoResponse {
    ([(header::CACHE_CONTROL, "no-store")], Json(Me { csrf_token: caller.credential.csrf_token(), key: caller.key }))
}

/// No other site can sign a browser in: a form cannot send JSON, and a script would need CORS.
pub(super) async fn begin(
    State(api): State<Api>,
    headers: HeaderMap,
    JsonBody(body): JsonBody,
) -> Result<impl IntoResponse, Problem> {
    let (key, refusal) = match json::decode("", &body)? {
        Proof::Key(secret) => (
            api.engine.authenticate(secret.trim()).await?,
            "that key is unknown or revoked; ask an admin for a new one",
        ),
        Proof::Link(secret) => (
            api.engine.redeem_link(&secret).await?,
            "that link has been used or has expired; use a key, or get a new link from `tidegate keys link`",
        ),
    };
    let secret = api.engine.sign_in(&key.ok_or_else(|| Problem::new(StatusCode::UNAUTHORIZED, refusal))?).await?;
    Ok(set_cookie(&headers, &secret, SIGN_IN_LIFETIME.as_secs()))
}

pub(super) async fn end(
    State(api): State<Api>,
    caller: Caller,
    headers: HeaderMap,
) -> Result<impl IntoResponse, Problem> {
    if let Credential::Cookie(secret) = &caller.credential {
        api.engine.sign_out(secret).await?;
    }
    Ok(set_cookie(&headers, "", 0))
}

fn set_cookie(request: &HeaderMap, secret: &str, seconds: u64) -> impl IntoResponse + use<> {
    // The browser says how it reached the server, whatever proxy is between them.
    let is_secure = request.get(header::ORIGIN).is_some_and(|origin| origin.as_bytes().starts_with(b"https://"));
    let secure = if is_secure { "; Secure" } else { "" };
    let cookie = format!("{COOKIE}={secret}; Path=/; Max-Age={seconds}; HttpOnly; SameSite=Strict{secure}");
    (StatusCode::NO_CONTENT, [(header::SET_COOKIE, cookie)])
}
