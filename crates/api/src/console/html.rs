//! A field that holds a web page, for a frame to show.

use axum::{http::StatusCode, response::IntoResponse};
use serde::Deserialize;
use serde_json::json;
use tidegate_engine::{GateId, RunId};

use crate::{auth::Caller, extract::Query, problem::Problem, runs::inert};

#[derive(Deserialize)]
pub(super) struct Place {
    run: RunId,
    gate: Option<GateId>,
    /// A JSON pointer that begins with `/input`, `/patch` or `/payload`.
    at: String,
}

pub(super) async fn show(
    Caller { client, .. }: Caller,
    Query(place): Query<Place>,
) -> Result<impl IntoResponse, Problem> {
    let holder = match place.gate {
        Some(gate) => json!({ "payload": client.gate(gate).await?.payload }),
        None if place.at.starts_with("/patch") => json!(client.origin(place.run).await?),
        None => json!({ "input": client.run(place.run).await?.input }),
    };
    let missing = || Problem::new(StatusCode::NOT_FOUND, "there is no page at that place; reload the review");
    let page = holder.pointer(&place.at).and_then(|page| page.as_str()).ok_or_else(missing)?;
    Ok((inert("text/html; charset=utf-8".to_owned()), page.to_owned()))
}
