//! `/v1/keys`.

use axum::{Json, http::StatusCode};
use schemars::JsonSchema;
use serde::Deserialize;
use tidegate_engine::{
    Role,
    access::{ApiKey, KeyId, NewKey},
    json::decode_object,
    runs::Page,
};

use crate::{
    auth::Caller,
    extract::{JsonBody, Path},
    problem::Problem,
};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct KeyRequest {
    /// The name recorded with its decisions and actions.
    name: String,
    role: Role,
    /// The groups that its holder belongs to.
    #[serde(default)]
    groups: Vec<String>,
}

pub(crate) async fn list(caller: Caller) -> Result<Json<Page<ApiKey>>, Problem> {
    Ok(Json(Page::whole(caller.client.keys().await?)))
}

pub(crate) async fn create(caller: Caller, JsonBody(body): JsonBody) -> Result<(StatusCode, Json<NewKey>), Problem> {
    let KeyRequest { name, role, groups } = decode_object("", &body)?;
    Ok((StatusCode::CREATED, Json(caller.client.create_key(&name, role, &groups).await?)))
}

pub(crate) async fn revoke(caller: Caller, Path(id): Path<KeyId>) -> Result<Json<ApiKey>, Problem> {
    Ok(Json(caller.client.revoke_key(id).await?))
}
