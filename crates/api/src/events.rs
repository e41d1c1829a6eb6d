//! A run's events, as server-sent events.

use axum::{
    BoxError,
    extract::State,
    http::{HeaderMap, StatusCode},
    response::{
        IntoResponse, Response, Sse,
        sse::{self, KeepAlive},
    },
};
use futures::{StreamExt, stream};
use schemars::JsonSchema;
use serde::Deserialize;
use tidegate_engine::{Error, RunId};

use crate::{
    Api,
    auth::Caller,
    extract::{Path, Query},
    problem::Problem,
};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub(crate) struct Cursor {
    /// For a first connection; a reconnecting client sends the header, which wins.
    after: Option<i64>,
}

pub(crate) async fn stream(
    State(api): State<Api>,
    caller: Caller,
    Path(id): Path<RunId>,
    Query(cursor): Query<Cursor>,
    headers: HeaderMap,
) -> Result<Response, Problem> {
    let after = match headers.get("last-event-id").filter(|value| !value.is_empty()) {
        Some(value) => value.to_str().ok().and_then(|text| text.trim().parse().ok()).ok_or_else(|| {
            Problem::bad_request(Error::invalid("Last-Event-ID", "must be the number of an event of this run"))
        })?,
        None => cursor.after.unwrap_or(0),
    };
    let run = caller.client.run(id).await?;
    if run.status.is_finished() && after == run.last_event_id {
        // A browser reconnects after every close, and only this status makes it stop.
        return Ok(StatusCode::NO_CONTENT.into_response());
    }
    let events = caller.client.follow(id, after).await.map_err(Problem::bad_request)?;
    // On a task of its own, a query ends and frees its connection even if the client stops reading.
    let (sender, mut received) = tokio::sync::mpsc::channel(16);
    let events = events.take_until(api.stopping.cancelled_owned()).take_until(caller.revoked(api.engine));
    tokio::spawn(async move {
        let mut events = std::pin::pin!(events.take_until(sender.closed()));
        while let Some(event) = events.next().await
            && sender.send(event).await.is_ok()
        {}
    });
    let frames = stream::poll_fn(move |cx| received.poll_recv(cx)).map(|event| {
        let event = event?;
        Ok::<_, BoxError>(
            sse::Event::default().id(event.id.to_string()).event(event.kind.to_string()).json_data(&event)?,
        )
    });
    Ok(([("x-accel-buffering", "no")], Sse::new(frames).keep_alive(KeepAlive::default())).into_response())
}
