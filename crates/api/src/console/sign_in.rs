//! Trading a key, a link or an identity provider's code for a cookie.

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

use super::oidc::{Provider, Return};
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
    Provider(Return),
}

#[derive(Serialize)]
pub(super) struct Me {
    #[serde(flatten)]
    key: ApiKey,
    raises_budgets: bool,
    csrf_token: Option<String>,
}

pub(super) async fn whoami(State(api): State<Api>, Caller { key, credential, .. }: Caller) -> impl IntoResponse {
    let me = Me { raises_budgets: key.is_among(&api.budget_groups), csrf_token: credential.csrf_token(), key };
    ([(header::CACHE_CONTROL, "no-store")], Json(me))
}

pub(super) async fn has_provider(State(api): State<Api>) -> Json<bool> {
    Json(api.provider.is_some())
}

/// The body is the tab's secret.
pub(super) async fn way_to_provider(
    State(api): State<Api>,
    JsonBody(body): JsonBody,
) -> Result<Json<url::Url>, Problem> {
    Ok(Json(provider(&api)?.way_there(&json::decode::<String>("body", &body)?).await?))
}

fn provider(api: &Api) -> Result<&Provider, Problem> {
    api.provider.as_deref().ok_or_else(|| Problem::new(StatusCode::NOT_FOUND, "no identity provider is set; use a key"))
}

/// No other site can sign a browser in: a form cannot send JSON, and a script would need CORS.
pub(super) async fn begin(
    State(api): State<Api>,
    headers: HeaderMap,
    JsonBody(body): JsonBody,
) -> Result<impl IntoResponse, Problem> {
    let held = |key: Option<ApiKey>, refusal: &str| {
        key.map(|key| (key, SIGN_IN_LIFETIME)).ok_or_else(|| Problem::new(StatusCode::UNAUTHORIZED, refusal))
    };
    let (key, lifetime) = match json::decode("", &body)? {
        Proof::Key(secret) => held(
            api.engine.authenticate(secret.trim()).await?,
            "that key is unknown or revoked; ask an admin for a new one",
        )?,
        Proof::Link(secret) => held(
            api.engine.redeem_link(&secret).await?,
            "that link has been used or has expired; use a key, or get a new link from `tidegate keys link`",
        )?,
        Proof::Provider(back) => (provider(&api)?.admit(&api.engine, &back).await?, provider(&api)?.lifetime()),
    };
    Ok(set_cookie(&headers, &api.engine.sign_in(&key, lifetime).await?, lifetime.as_secs()))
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
    // With no `Path`, it holds for the folder of `/sign-in`, which is the console's root under any prefix.
    let cookie = format!("{COOKIE}={secret}; Max-Age={seconds}; HttpOnly; SameSite=Strict{secure}");
    (StatusCode::NO_CONTENT, [(header::SET_COOKIE, cookie)])
}
