//! Reading a run's events.

use std::time::Duration;

use chrono::{DateTime, Utc};
use futures::{StreamExt, TryStreamExt, stream, stream::BoxStream};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value};

use crate::{
    client::handle::Client,
    machine::hint::Hint,
    model::{error::Error, ids::RunId, status::EventKind},
    store::connection::outlast_outage,
};

/// How long a reader that got no hint waits before it looks anyway.
pub(super) const POLL: Duration = Duration::from_secs(1);
const EVENTS_PER_READ: i64 = 500;

/// Something that happened in a run.
#[derive(Debug, Clone, Serialize, JsonSchema, tidegate_derive::FromRow)]
#[non_exhaustive]
pub struct Event {
    /// Its number in the run: from 1, without gaps.
    pub id: i64,
    /// What it reports.
    #[serde(rename = "type")]
    pub kind: EventKind,
    /// When it was stored.
    pub at: DateTime<Utc>,
    /// The fields of its kind.
    #[serde(flatten)]
    #[sqlx(json)]
    pub data: Map<String, Value>,
}

impl Event {
    /// The text in `field`, or nothing.
    pub fn text(&self, field: &str) -> &str {
        self.data.get(field).and_then(Value::as_str).unwrap_or_default()
    }
}

impl Client {
    /// Every event of `run` so far.
    pub async fn events(&self, run: RunId) -> Result<Vec<Event>, Error> {
        self.position(run).await?;
        self.read_events(run, 0, i64::MAX).await
    }

    /// The events after number `after`, as they happen, until the run has ended. The stream stays
    /// open at a gate and across an outage of the database.
    pub async fn follow(&self, run: RunId, after: i64) -> Result<BoxStream<'static, Result<Event, Error>>, Error> {
        let changes = self.db.hints().subscribe(Hint::Run(run));
        let (_, last) = self.position(run).await?;
        if !(0..=last).contains(&after) {
            return Err(Error::invalid(
                "after",
                format!("the run has no event {after}; give a number from 0 to {last}"),
            ));
        }
        let batches =
            stream::try_unfold((self.clone(), changes, after), move |(client, mut changes, after)| async move {
                loop {
                    let (status, last) = outlast_outage(|| client.position(run)).await?;
                    if last > after {
                        let events = outlast_outage(|| client.read_events(run, after, EVENTS_PER_READ)).await?;
                        let after = events.last().map_or(last, |event| event.id);
                        return Ok::<_, Error>(Some((stream::iter(events).map(Ok), (client, changes, after))));
                    }
                    if status.is_finished() {
                        return Ok(None);
                    }
                    changes.wait(POLL).await;
                }
            });
        Ok(batches.try_flatten().boxed())
    }

    pub(crate) async fn events_but_tokens(&self, run: RunId) -> Result<Vec<Event>, Error> {
        let query = sqlx::query_as(
            "SELECT id, kind, at, data FROM tidegate.events WHERE run_id = $1 AND kind <> 'token' ORDER BY id",
        );
        Ok(query.bind(run).fetch_all(self.pool()).await?)
    }

    async fn read_events(&self, run: RunId, after: i64, limit: i64) -> Result<Vec<Event>, Error> {
        let query = sqlx::query_as("SELECT id, kind, at, data FROM tidegate.events_after($1, $2, $3)");
        Ok(query.bind(run).bind(after).bind(limit).fetch_all(self.pool()).await?)
    }
}
