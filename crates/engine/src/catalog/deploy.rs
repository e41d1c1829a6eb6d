//! Storing the manifests that a process holds, so that no older process undoes a newer one's.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use sha2::{Digest, Sha256};
use sqlx::PgConnection;

use crate::{
    catalog::{difference::differences, fit::first_misfit, known::Known},
    model::{
        error::Error,
        graph::{DEFAULT_QUEUE, Graph},
    },
    store::{db::Db, write::text},
};

/// The runs that new code is tried on when its manifest shows no change. A type can change in ways that no schema shows.
const SAMPLE: i64 = 200;

/// What a process may do to a stored manifest that differs from its own.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Intent {
    /// Leave it.
    Use,
    /// Replace it, unless it is the newer.
    Deploy,
    /// Replace it.
    RollBack,
}

#[derive(tidegate_derive::FromRow)]
struct Stored {
    #[sqlx(json)]
    graph: Graph,
    is_same: bool,
    is_older_code: bool,
    is_newer_code: bool,
    has_a_worker: bool,
}

/// Stores the manifest of `known`, whose code was written at `written_at`, as far as `intent` goes.
///
/// If the stored one is newer and conflicts with it, this returns why the code must not be used.
pub(crate) async fn register(
    db: &Db,
    known: &Known,
    written_at: DateTime<Utc>,
    intent: Intent,
) -> Result<Option<String>, Error> {
    let (graph, json) = (&known.graph, text(&known.graph)?);
    let digest = hex::encode(Sha256::digest(&json));
    let mut tx = db.pool().begin_with("BEGIN ISOLATION LEVEL READ COMMITTED").await?;
    if intent != Intent::Use {
        let lock = sqlx::query("SELECT pg_advisory_xact_lock(hashtext('tidegate.deploy'), hashtext($1))");
        lock.bind(&graph.name).execute(&mut *tx).await?;
    }
    // Code is the older if it was written before the stored manifest's, or if its own manifest was replaced and it has not been written again since.
    let stored = sqlx::query_as(
        "SELECT graph, digest = $3 AS is_same, $4 < written_at OR $3 = ANY(superseded) AND $4 <= stored_at AS is_older_code,
                $4 > written_at AS is_newer_code,
                EXISTS (SELECT FROM tidegate.workers WHERE $1 || '@' || $2 = ANY(workflows) AND renewed_at + lease > now()) AS has_a_worker
         FROM tidegate.workflows WHERE (name, version) = ($1, $2)",
    );
    let stored: Option<Stored> =
        stored.bind(&graph.name).bind(graph.version).bind(&digest).bind(written_at).fetch_optional(&mut *tx).await?;
    if let Some(stored) = &stored {
        let differences = differences(&stored.graph, graph);
        let named = Vec::from_iter(differences.iter().map(|difference| difference.words.as_str())).join("; ");
        if !stored.is_same && stored.is_older_code && intent != Intent::RollBack {
            tracing::info!(
                workflow = graph.name,
                version = graph.version,
                "a newer program has deployed this version, and its manifest stays"
            );
            return Ok((!differences.is_empty()).then(|| format!(
                "a newer program has deployed version {}, and this one conflicts with it: {named}. Start the newer one, or go back to this one with `--roll-back`",
                graph.version
            )));
        }
        if intent == Intent::Use {
            return Ok(None);
        }
        let refuse = |why: String| {
            let how = if named.is_empty() { String::new() } else { format!(" ({named})") };
            let fault = format!(
                "version {} has changed{how}, and {why}. Give the new graph a higher version, and keep the old one registered \
                 until its runs have ended or were moved",
                graph.version
            );
            Err(Error::Graph { workflow: graph.name.clone(), fault })
        };
        if !graph.dynamic && (!stored.is_same || stored.is_newer_code) {
            let most = if stored.is_same { SAMPLE } else { i64::MAX };
            if let Some((run, misfit)) = first_misfit(&mut tx, known, most).await? {
                return refuse(format!("the unfinished run {run} would break: {misfit}"));
            }
        }
        if stored.has_a_worker && differences.iter().any(|difference| difference.loses_a_node) {
            return refuse("a live worker still holds it as it was".to_owned());
        }
    }
    store(db, &mut tx, graph, (json, digest), written_at, intent).await?;
    tx.commit().await?;
    Ok(None)
}

/// Also moves the jobs whose nodes are now in other queues.
async fn store(
    db: &Db,
    tx: &mut PgConnection,
    graph: &Graph,
    (json, digest): (String, String),
    written_at: DateTime<Utc>,
    intent: Intent,
) -> Result<(), Error> {
    let others = graph.nodes.first().filter(|_| graph.dynamic).map_or(DEFAULT_QUEUE, |entry| &entry.queue);
    let apart =
        graph.nodes.iter().map(|node| (node.name.as_str(), node.queue.as_str())).filter(|(_, queue)| *queue != others);
    let queues: BTreeMap<&str, &str> = apart.chain((others != DEFAULT_QUEUE).then_some(("*", others))).collect();
    sqlx::query(
        "WITH changed AS (
             INSERT INTO tidegate.workflows AS w (name, version, graph, entry_node, hook_node, queues, deadline_seconds,
                                                  execution_seconds, input_bytes, json_depth, remembers, digest, written_at)
             VALUES ($1, $2, $3::json, $4, $5, $6::jsonb, $7, $8, $9, $10, $11, $12, $13)
             ON CONFLICT (name, version) DO UPDATE
             SET graph = $3::json, entry_node = $4, hook_node = $5, queues = $6::jsonb, deadline_seconds = $7, execution_seconds = $8,
                 input_bytes = $9, json_depth = $10, remembers = $11, digest = $12,
                 superseded = array_remove(w.superseded || w.digest, $12),
                 written_at = CASE WHEN w.digest = $12 THEN greatest(w.written_at, $13) ELSE $13 END,
                 stored_at = CASE WHEN w.digest = $12 THEN w.stored_at ELSE greatest(now(), w.written_at) END
             WHERE $14 AND ((w.digest, w.input_bytes, w.json_depth) <> ($12, $9, $10) OR w.written_at < $13) RETURNING queues
         ), misplaced AS MATERIALIZED (
             SELECT run_id, seat, tidegate.queue_of(queues, node) AS queue FROM changed, tidegate.jobs j
             WHERE (workflow, version) = ($1, $2) AND j.queue <> tidegate.queue_of(queues, node) FOR UPDATE OF j SKIP LOCKED
         )
         UPDATE tidegate.jobs j SET queue = m.queue FROM misplaced m WHERE (j.run_id, j.seat) = (m.run_id, m.seat)",
    )
    .bind(&graph.name)
    .bind(graph.version)
    .bind(json)
    .bind(graph.nodes.first().map(|entry| &entry.name))
    .bind(graph.hook())
    .bind(text(&queues)?)
    .bind(graph.deadline_seconds)
    .bind(graph.execution_seconds)
    .bind(i64::try_from(db.limits().input_bytes).unwrap_or(i64::MAX))
    .bind(i32::try_from(db.limits().json_levels()).unwrap_or_default())
    .bind(graph.remembers)
    .bind(digest)
    .bind(written_at)
    .bind(intent != Intent::Use)
    .execute(tx)
    .await?;
    Ok(())
}
