//! Reading runs.

use std::{cmp::Reverse, fmt, str::FromStr, time::Duration};

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sqlx::{Postgres, QueryBuilder};

use crate::{
    client::{
        artifacts::ArtifactInfo,
        deliveries::{ResultDelivery, is_of_a_result},
        events::POLL,
        gates::{GateVisit, gate_select},
        handle::{Client, no_such_run},
        page::{Page, parse_cursor},
        search::{Among, CANDIDATES, Search},
    },
    machine::hint::Hint,
    model::{
        budget::Budget,
        error::Error,
        ids::RunId,
        json,
        sandbox::{BACKTEST, LOWEST_PRIORITY},
        status::{RunError, RunStatus},
    },
    store::connection::{begin_by_keys, read_with_own_plan},
};

/// One execution of a workflow.
#[derive(Debug, Clone, Serialize, JsonSchema, tidegate_derive::FromRow)]
#[non_exhaustive]
pub struct Run {
    /// Its id.
    pub id: RunId,
    /// The workflow's name.
    pub workflow: String,
    /// The workflow's version that the run is on.
    pub version: i32,
    /// What it is about, as its workflow words it.
    pub title: Option<String>,
    /// What came of it, in its workflow's word, such as `published` or `rejected`.
    pub outcome: Option<String>,
    /// The label that it was submitted with.
    pub project: Option<String>,
    /// The thread that it was submitted to.
    pub thread: Option<String>,
    /// The priority that it was submitted with.
    pub priority: i16,
    /// Where it stands.
    pub status: RunStatus,
    /// The nodes that are running, due or waited for.
    pub current_stages: Vec<String>,
    /// What it waits for, unless that is only its own steps.
    #[sqlx(json(nullable))]
    pub waiting_for: Option<Waiting>,
    /// The run that started it as a child.
    pub parent_id: Option<RunId>,
    /// The run that it is a fork of.
    pub forked_from: Option<RunId>,
    /// The run whose result it took from the cache.
    pub cached_from: Option<RunId>,
    /// How many runs have taken its result from the cache.
    pub cache_hits: i64,
    /// The schedule that started it.
    pub schedule: Option<String>,
    /// The schedule's tick that it is for.
    pub scheduled_for: Option<DateTime<Utc>>,
    /// When it fails if it has not ended.
    pub deadline_at: Option<DateTime<Utc>>,
    /// The API's path to the run's whole history.
    pub trace_url: String,
    /// What it was submitted with.
    pub input: Value,
    /// What it ended with, once it has succeeded.
    pub output: Option<Value>,
    /// Why it failed.
    #[sqlx(json(nullable))]
    pub error: Option<RunError>,
    /// The open gates, its descendants' included: the oldest 1,000.
    #[sqlx(json)]
    pub gates: Vec<GateVisit>,
    /// What it and its descendants have spent.
    #[sqlx(json)]
    pub usage: RunUsage,
    /// What they may spend.
    #[sqlx(json(nullable))]
    pub budget: Option<Budget>,
    /// The files that it has produced.
    #[sqlx(json)]
    pub artifacts: Vec<ArtifactInfo>,
    /// Where its result was put, or is to be.
    #[sqlx(json)]
    pub deliveries: Vec<ResultDelivery>,
    /// The number of its latest event.
    pub last_event_id: i64,
    /// When it was submitted.
    pub created_at: DateTime<Utc>,
    /// When it ended.
    pub finished_at: Option<DateTime<Utc>>,
}

/// What a run waits for.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Waiting {
    /// What kind of thing.
    pub kind: WaitKind,
    /// The gate, the signal, the children's node, the thread, or the node that follows a sleep.
    pub name: String,
    /// When the wait ends by itself, if it does.
    pub until: Option<DateTime<Utc>>,
}

/// What kind of thing a run waits for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum WaitKind {
    /// A decision at a gate.
    Decision,
    /// The end of a sleep.
    Sleep,
    /// A signal.
    Signal,
    /// Its child runs.
    Children,
    /// The earlier runs of its thread.
    Thread,
}

impl fmt::Display for WaitKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

/// The sum of what a run's steps spent, failed attempts included.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct RunUsage {
    /// Tokens sent.
    pub input_tokens: u64,
    /// Tokens received.
    pub output_tokens: u64,
    /// `None` if the price of any call is unknown.
    pub cost_usd: Option<f64>,
}

/// Which runs to list. As a query string, it is that of `GET /v1/runs`.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct RunFilter {
    /// Only runs whose title has these words, whose thread is this, or whose id is this or ends in these 8 characters.
    pub search: Option<String>,
    /// Only runs with this outcome.
    pub outcome: Option<String>,
    /// Only runs of this workflow.
    pub workflow: Option<String>,
    /// Only runs with this status.
    pub status: Option<RunStatus>,
    /// Only runs of this project.
    pub project: Option<String>,
    /// Only runs of this thread.
    pub thread: Option<String>,
    /// Only children of this run.
    pub parent_id: Option<RunId>,
    /// Only runs that this schedule started.
    pub schedule: Option<String>,
    /// Only runs submitted at or after this.
    #[serde(default, deserialize_with = "json::optional_time")]
    pub created_after: Option<DateTime<Utc>>,
    /// Only runs submitted before this.
    #[serde(default, deserialize_with = "json::optional_time")]
    pub created_before: Option<DateTime<Utc>>,
    /// The `next` of the page before.
    pub cursor: Option<String>,
    /// The size of the page; 50 by default.
    pub limit: Option<u32>,
}

/// A place in the list of runs: the last one's id, and when it was submitted.
#[derive(Clone, Copy)]
struct Place(RunId, DateTime<Utc>);

impl FromStr for Place {
    type Err = ();

    fn from_str(text: &str) -> Result<Self, ()> {
        let (id, micros) = text.split_once('.').ok_or(())?;
        let time =
            micros.parse::<u64>().ok().and_then(|micros| DateTime::from_timestamp_micros(micros.try_into().ok()?));
        Ok(Self(id.parse().map_err(drop)?, time.ok_or(())?))
    }
}

// One statement, so that a status and its gates come from the same snapshot.
const SELECT_RUNS: &str = concat!(
    "SELECT id, workflow, version, project, thread, priority, status, input, output, error, created_at, finished_at,
        last_event AS last_event_id, '/v1/runs/' || id || '/trace' AS trace_url,
        parent_id, forked_from, schedule, scheduled_for, deadline_at, budget, cached_from,
            (SELECT coalesce(sum(hits), 0)::bigint FROM tidegate.cache WHERE run_id = run.id) AS cache_hits,
        ARRAY(SELECT node FROM tidegate.jobs WHERE run_id = run.id
              UNION SELECT coalesce(wait ->> 'node', wait -> 'plan' ->> 'branch') WHERE wait IS NOT NULL ORDER BY 1) AS current_stages,
        CASE WHEN budget_gate IS NOT NULL THEN json_build_object('kind', 'decision', 'name', 'over_budget')
             WHEN wait ->> 'node' IS NOT NULL
             THEN json_build_object('kind', wait -> 'for', 'name', wait -> 'node', 'until', wait -> 'until')
             WHEN wait -> 'plan' ->> 'child' IS NOT NULL
             THEN json_build_object('kind', 'children', 'name', wait -> 'plan' -> 'branch')
             WHEN thread IS NOT NULL AND EXISTS (SELECT FROM tidegate.jobs WHERE run_id = run.id AND blocked_on = '$thread')
             THEN json_build_object('kind', 'thread', 'name', thread) END AS waiting_for,
        (SELECT coalesce(json_agg(open ORDER BY open.id), '[]')
         FROM (",
    gate_select!(),
    " WHERE g.root_id = run.root_id AND g.closed_at IS NULL AND run.id = ANY(r.ancestors || r.id)
           -- Ordered by id alone, they could be sought among all gates in that order.
           ORDER BY g.opened_at, g.id LIMIT 1000) open) AS gates,
        (SELECT json_build_object(
             'input_tokens', coalesce(sum(input_tokens), 0), 'output_tokens', coalesce(sum(output_tokens), 0),
             'cost_usd', CASE WHEN count(cost_usd) = count(*) THEN coalesce(sum(cost_usd), 0) END)
         FROM tidegate.ledger WHERE state <> 'reserved' AND run_id = ANY(ARRAY(SELECT tidegate.tree(run.id)))) AS usage,
        (SELECT coalesce(json_agg(newest ORDER BY newest.name), '[]')
         FROM (SELECT DISTINCT ON (name) name, media_type, length(content) AS size
               FROM tidegate.artifacts WHERE run_id = run.id ORDER BY name, step_id DESC) newest) AS artifacts,
        (SELECT title FROM tidegate.captions WHERE run_id = run.id), (SELECT outcome FROM tidegate.captions WHERE run_id = run.id),
        (SELECT coalesce(json_agg(result ORDER BY result.destination), '[]')
         FROM (SELECT destination, status, address, error FROM tidegate.deliveries WHERE run_id = run.id AND ",
    is_of_a_result!(),
    ") result) AS deliveries
     FROM "
);

impl Client {
    fn select_runs(&self) -> QueryBuilder<Postgres> {
        let mut query = QueryBuilder::new(SELECT_RUNS);
        query.push("tidegate.runs run WHERE tenant = ").push_bind(self.tenant.clone());
        query
    }

    /// The run as it stands.
    pub async fn run(&self, id: RunId) -> Result<Run, Error> {
        self.runs_by_id(&[id]).await?.pop().ok_or_else(|| no_such_run(id))
    }

    /// Those of the runs `ids` that exist, in that order.
    #[crate::model::compiled_once]
    pub async fn runs_by_id(&self, ids: &[RunId]) -> Result<Vec<Run>, Error> {
        let mut query = QueryBuilder::new(SELECT_RUNS);
        query.push("unnest(").push_bind(ids).push(") WITH ORDINALITY wanted (run_id, place), ");
        query.push("LATERAL (SELECT * FROM tidegate.runs WHERE id = wanted.run_id OFFSET 0) run WHERE tenant = ");
        query.push_bind(self.tenant.clone()).push(" ORDER BY place");
        let mut tx = begin_by_keys(self.pool()).await?;
        let runs = query.build_query_as().fetch_all(&mut *tx).await?;
        tx.commit().await?;
        Ok(runs)
    }

    /// Whether a live worker could execute `run`.
    pub async fn has_worker(&self, run: &Run) -> Result<bool, Error> {
        let query = sqlx::query_scalar(
            "SELECT EXISTS (SELECT FROM tidegate.workers WHERE renewed_at + lease > now() AND $1 = ANY(workflows)
                            AND (only_run IS NULL OR only_run IN ($2, (SELECT root_id FROM tidegate.runs WHERE id = $2))))",
        );
        Ok(query.bind(format!("{}@{}", run.workflow, run.version)).bind(run.id).fetch_one(self.pool()).await?)
    }

    /// The run once it is parked or finished, or as it stands after `timeout`.
    pub async fn wait(&self, id: RunId, timeout: Duration) -> Result<Run, Error> {
        let mut changes = self.db.hints().subscribe(Hint::AtRest(id));
        let began = tokio::time::Instant::now();
        loop {
            let time_left = timeout.saturating_sub(began.elapsed());
            if time_left.is_zero() || !self.position(id).await?.0.is_moving() {
                let run = self.run(id).await?;
                if time_left.is_zero() || !run.status.is_moving() {
                    return Ok(run);
                }
            }
            changes.wait(POLL.min(time_left)).await;
        }
    }

    /// Runs that match `filter`, newest first.
    #[crate::model::compiled_once]
    pub async fn runs(&self, filter: &RunFilter) -> Result<Page<Run>, Error> {
        let limit = filter.limit.unwrap_or(50);
        let (rows, place) = (Page::<Run>::rows_for(limit)?, parse_cursor::<Place>(filter.cursor.as_deref())?);
        let read = |among: Among| {
            let (mut query, is_nothing) = (self.select_runs(), matches!(&among, Among::These(ids) if ids.is_empty()));
            among.narrow(&mut query, &self.tenant, filter.outcome.as_deref());
            Self::filter_runs(&mut query, filter, place, rows);
            async move {
                if is_nothing {
                    Ok(Vec::new())
                } else {
                    read_with_own_plan::<Run>(self.pool(), query.build_query_as()).await
                }
            }
        };
        let runs = match filter.search.as_deref().map(str::trim).filter(|text| !text.is_empty()) {
            None => read(Among::All).await?,
            Some(text) => {
                let (outcome, before) = (filter.outcome.as_deref(), place.map(|place| place.0));
                let search = Search::new(self.pool(), &self.tenant, text, outcome, before)?;
                let (mut runs, mut has_more) = (Vec::new(), false);
                for is_recent in [true, false] {
                    if runs.len() <= limit as usize && !has_more {
                        let newest = search.by_title(is_recent).await?;
                        has_more = newest.len() == CANDIDATES;
                        runs = read(Among::These(newest)).await?;
                    }
                }
                if runs.len() <= limit as usize && has_more {
                    runs = read(search.all_titles()).await?;
                }
                runs.extend(read(Among::These(search.by_key().await?)).await?);
                runs.sort_by_key(|run| Reverse((filter.created_before.map(|_| run.created_at), run.id)));
                runs.dedup_by_key(|run| run.id);
                runs
            }
        };
        Ok(Page::cut(runs, limit, |run: &Run| format!("{}.{}", run.id, run.created_at.timestamp_micros())))
    }

    /// Ends a query for runs with all of `filter` but its search and its outcome.
    fn filter_runs(query: &mut QueryBuilder<Postgres>, filter: &RunFilter, place: Option<Place>, rows: i64) {
        for (condition, value) in [
            (" AND workflow = ", &filter.workflow),
            (" AND project = ", &filter.project),
            (" AND thread = ", &filter.thread),
            (" AND schedule = ", &filter.schedule),
        ] {
            if let Some(value) = value {
                query.push(condition).push_bind(json::clean_text(value));
            }
        }
        for (condition, time) in
            [(" AND created_at >= ", filter.created_after), (" AND created_at < ", filter.created_before)]
        {
            if let Some(time) = time {
                query.push(condition).push_bind(time.max(DateTime::UNIX_EPOCH));
            }
        }
        if filter.parent_id.is_none() && filter.workflow.as_deref() != Some(BACKTEST) {
            query.push(" AND priority >= ").push(LOWEST_PRIORITY);
        }
        if let Some(parent) = filter.parent_id {
            query.push(" AND parent_id = ").push_bind(parent);
        }
        if let Some(status) = filter.status {
            // The second condition lets the planner use an index that leaves out most other runs.
            query.push(" AND status = ").push_bind(status).push(match status {
                RunStatus::Succeeded => String::new(),
                RunStatus::Waiting => " AND standing IS NOT NULL AND finished_at IS NULL".to_owned(),
                RunStatus::Queued | RunStatus::Running => " AND standing IN ('moving', 'blocked_by_child')".to_owned(),
                _ => format!(" AND standing = '{status}'"),
            });
        }
        // Ids are made in order of time, but the planner cannot know that, and would walk past every newer run.
        let by_time = filter.created_before.is_some();
        match place {
            Some(Place(id, time)) if by_time => {
                query.push(" AND (created_at, id) < (").push_bind(time).push(", ").push_bind(id).push(")")
            }
            Some(Place(id, _)) => query.push(" AND id < ").push_bind(id),
            None => &mut *query,
        };
        query.push(if by_time { " ORDER BY created_at DESC, id DESC LIMIT " } else { " ORDER BY id DESC LIMIT " });
        query.push_bind(rows);
    }

    /// The id, submit time and input of each of `workflow`'s runs that has not ended, oldest first.
    pub async fn unfinished_inputs(&self, workflow: &str) -> Result<Vec<(RunId, DateTime<Utc>, Value)>, Error> {
        let query = sqlx::query_as(
            "SELECT id, created_at, input FROM tidegate.runs WHERE tenant = $1 AND workflow = $2 AND finished_at IS NULL AND priority >= $3 ORDER BY id",
        );
        Ok(query.bind(&self.tenant).bind(workflow).bind(LOWEST_PRIORITY).fetch_all(self.pool()).await?)
    }
}
