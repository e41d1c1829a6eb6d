//! Finding the run and the step that a sandboxed one stands for, and taking over what they left.

use std::sync::Arc;

use serde_json::Value;
use sqlx::types::Json;

use crate::{
    catalog::known::Known,
    model::{
        failure::{StepError, StepResult},
        graph::NodeKind,
        ids::RunId,
        route::Route,
        state::Fields,
    },
    step::{context::StepContext, sandbox::stopped},
    store::state::{self, FROM_THE_THREAD},
    workflow::definition::{Given, Produced},
};

/// A case names its original by its input. A child stands for one of the original's that had its input, or else its place.
const FIND: &str = "
    SELECT me.parent_id = me.root_id, CASE WHEN me.parent_id = me.root_id
        THEN (SELECT id FROM tidegate.runs WHERE id = (me.input #>> '{}')::uuid AND tenant = me.tenant)
        ELSE (SELECT o.id FROM tidegate.replays p JOIN tidegate.runs o ON (o.parent_id, o.parent_node) = (p.original_run, me.parent_node)
              WHERE (p.run_id, p.step_id) = (me.parent_id, 0) AND (o.parent_step = me.parent_step OR o.input::text = me.input::text)
              ORDER BY o.input::text <> me.input::text, abs(o.parent_step - me.parent_step) LIMIT 1) END
    FROM tidegate.runs me WHERE me.id = $1";

/// Gives run `$1` what run `$2` began with: its input if `$3`, its thread's blobs, and the signals that it was going to take.
const ADOPT: &str = "
    WITH input AS (
        UPDATE tidegate.runs r SET input = o.input FROM tidegate.runs o WHERE r.id = $1 AND o.id = $2 AND $3
    ), signals AS (
        INSERT INTO tidegate.signals (run_id, id, name, payload) SELECT $1, id, name, payload FROM tidegate.signals WHERE run_id = $2 AND delivered
    )
    INSERT INTO tidegate.blobs (tenant, owner, key, place, step_id, content)
    SELECT b.tenant, $1::text, key, 0, 0, content FROM tidegate.runs r JOIN tidegate.blobs b ON (b.tenant, b.owner) = (r.tenant, r.thread)
    WHERE r.id = $2 AND place < r.thread_place";

/// The run's original. A first step also gives the run all that the original began with.
pub(super) async fn adopt(ctx: &StepContext, given: &mut Given) -> StepResult<Option<RunId>> {
    let (pool, me) = (ctx.own_pool(), ctx.run_id());
    let noted = sqlx::query_scalar("SELECT original_run FROM tidegate.replays WHERE (run_id, step_id) = ($1, 0)");
    let original = match noted.bind(me).fetch_optional(pool).await? {
        Some(original) => original,
        None => {
            let mut tx = pool.begin().await?;
            let (is_case, original): (bool, Option<RunId>) = sqlx::query_as(FIND).bind(me).fetch_one(&mut *tx).await?;
            if is_case && original.is_none() {
                return Err(stopped("its run has been pruned"));
            }
            // Of two attempts side by side, the second fails here and is tried again.
            let note = sqlx::query("INSERT INTO tidegate.replays VALUES ($1, 0, $2, NULL, false)");
            note.bind(me).bind(original).execute(&mut *tx).await?;
            if let Some(original) = original {
                sqlx::query(ADOPT).bind(me).bind(original).bind(is_case).execute(&mut *tx).await?;
                let of_its_thread = state::read(&mut *tx, original, FROM_THE_THREAD).await?;
                state::amend(&mut tx, me, FROM_THE_THREAD, &Fields::new(), &of_its_thread).await?;
            }
            tx.commit().await?;
            original
        }
    };
    if given.run_input.is_some() {
        let input = sqlx::query_scalar("SELECT input FROM tidegate.runs WHERE id = $1");
        given.run_input = Some(input.bind(me).fetch_one(pool).await?);
        given.state = Arc::new(state::read(pool, me, i32::MAX).await?);
    }
    Ok(original)
}

/// A step of the original.
#[derive(tidegate_derive::FromRow)]
pub(super) struct Counterpart {
    run: RunId,
    pub id: i32,
    source_step: i32,
    version: i32,
    /// The run's for a first step, and a branch's item.
    input: Option<Value>,
    route: Option<Json<Route>>,
    result: Option<Value>,
    error: Option<String>,
    /// Whether it began from the same state and input.
    #[sqlx(skip)]
    pub is_same: bool,
}

/// A branch stands for the nearest that had its item, or else for the one in its place. Any other step stands for the same visit to its node.
const COUNTERPART: &str = "
    WITH alike AS NOT MATERIALIZED (SELECT * FROM tidegate.steps WHERE (run_id, node, kind) = ($1, $4, $5) AND status <> 'cancelled'),
    with_its_item AS NOT MATERIALIZED (SELECT step_id FROM alike JOIN tidegate.step_inputs USING (run_id, step_id) WHERE input::jsonb = $6)
    SELECT s.run_id AS run, s.step_id AS id, s.source_step, r.version, s.route, s.result, s.error,
           CASE WHEN s.step_id = 1 THEN r.input ELSE (SELECT input FROM tidegate.step_inputs i WHERE (i.run_id, i.step_id) = ($1, s.step_id)) END AS input
    FROM alike s JOIN tidegate.runs r ON r.id = s.run_id
    WHERE s.step_id = CASE WHEN $5 = 'branch'
        THEN coalesce((SELECT step_id FROM with_its_item WHERE step_id = $3), (SELECT step_id FROM with_its_item ORDER BY abs(step_id - $3) LIMIT 1), $3)
        ELSE (SELECT step_id FROM alike ORDER BY step_id LIMIT 1
              OFFSET (SELECT count(*) FROM tidegate.steps WHERE (run_id, node, kind, status) = ($2, $4, $5, 'succeeded'))) END";

pub(super) async fn counterpart(
    ctx: &StepContext,
    known: &Known,
    original: Option<RunId>,
    given: &Given,
) -> StepResult<Option<Counterpart>> {
    let pool = ctx.own_pool();
    let query = sqlx::query_as(COUNTERPART).bind(original).bind(ctx.run_id()).bind(ctx.step_id()).bind(ctx.node());
    let found: Option<Counterpart> = query.bind(ctx.kind()).bind(&given.input).fetch_optional(pool).await?;
    let Some(mut step) = found else { return Ok(None) };
    let has_the_same_input = match ctx.kind() {
        _ if given.run_input.is_some() || step.id == 1 => step.input == given.run_input,
        NodeKind::Branch | NodeKind::Gate | NodeKind::Signal => step.input.as_ref() == Some(&given.input),
        NodeKind::Join => {
            let query = sqlx::query_scalar(
                "SELECT CASE WHEN error IS NULL THEN coalesce(result, 'null') END FROM tidegate.steps
                 WHERE run_id = $1 AND step_id > $2 AND step_id < $3 ORDER BY step_id",
            );
            let results: Vec<Option<Value>> =
                query.bind(step.run).bind(step.source_step).bind(step.id).fetch_all(pool).await?;
            results.iter().map(Option::as_ref).eq(given.branch_results.iter().map(|result| result.as_ref().ok()))
        }
        _ => true,
    };
    // A branch is given no state, but may read it.
    step.is_same = has_the_same_input
        && step.state(ctx, known, step.id - 1).await? == state::read(pool, ctx.run_id(), i32::MAX).await?;
    Ok(Some(step))
}

impl Counterpart {
    /// The original's state once step `as_of` had finished, in the form of this version.
    async fn state(&self, ctx: &StepContext, known: &Known, as_of: i32) -> StepResult<Fields> {
        let state = state::read(ctx.own_pool(), self.run, as_of).await?;
        Ok(if self.version < known.graph.version {
            Fields::clone(&*known.upgraded(&Arc::new(state)).await?)
        } else {
            state
        })
    }

    /// What it produced, as the result of `ctx`'s step.
    pub async fn copy(&self, ctx: &StepContext, known: &Known) -> StepResult<Produced> {
        if let Some(error) = &self.error {
            return Err(StepError::fatal(error));
        }
        let pool = ctx.own_pool();
        let files = sqlx::query_as::<_, (String, String, Vec<u8>)>(
            "SELECT name, media_type, content FROM tidegate.artifacts WHERE (run_id, step_id) = ($1, $2)",
        );
        for (name, media_type, content) in files.bind(self.run).bind(self.id).fetch_all(pool).await? {
            ctx.artifact(&name, &media_type, content)?;
        }
        if ctx.kind() == NodeKind::Branch {
            return Ok(Produced::returning(self.result.clone().unwrap_or_default()));
        }
        let route = match &self.route {
            Some(Json(route)) => route.clone(),
            None => {
                let next = sqlx::query_scalar::<_, String>(
                    "SELECT node FROM tidegate.steps WHERE (run_id, source_step, kind) = ($1, $2, 'node') AND step_id > $2 ORDER BY step_id LIMIT 1",
                );
                let next = next.bind(self.run).bind(self.id).fetch_optional(pool).await?;
                next.map_or(Route::End, |node| Route::Node { node: known.present_name(&node).to_owned() })
            }
        };
        let (payloads, after, count) = match &route {
            Route::End => ("SELECT coalesce(output, 'null') FROM tidegate.runs WHERE id = $1", 0, 0),
            Route::FanOut(plan) => (
                "SELECT input FROM tidegate.step_inputs WHERE run_id = $1 AND step_id BETWEEN $2 + 1 AND $2 + $3 ORDER BY step_id",
                plan.after,
                plan.count,
            ),
            _ => (
                "SELECT DISTINCT ON (place) payload FROM tidegate.gates WHERE (run_id, step_id) = ($1, $2) ORDER BY place",
                self.id,
                0,
            ),
        };
        let payloads = sqlx::query_scalar(payloads).bind(self.run).bind(after).bind(count).fetch_all(pool).await?;
        let mut produced = Produced::new(self.state(ctx, known, self.id).await?, route, payloads);
        let blobs = sqlx::query_as(
            "SELECT key, content FROM tidegate.runs r JOIN tidegate.blobs b ON (b.tenant, b.owner) = (r.tenant, coalesce(r.thread, r.id::text))
             WHERE r.id = $1 AND (place, step_id) = (coalesce(r.thread_place, 0), $2)",
        );
        produced.blobs = blobs.bind(self.run).bind(self.id).fetch_all(pool).await?;
        Ok(produced)
    }
}
