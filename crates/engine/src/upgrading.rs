//! Taking up the runs of versions that this program has an [`Upgrade`] for, and no graph.

use serde_json::Value;
use sqlx::PgConnection;

use crate::{
    Client, Definition, Engine, Error, Moved, RunId, RunStatus, SkippedRun, Upgrade,
    store::{family::Locked, state},
    transition::{Route, Store},
    workflow::Rewrite,
};

/// Who an automatic move is recorded under.
const UPGRADE: &str = "upgrade";

impl Engine {
    /// What takes over the runs of `version`, if this engine does not hold that and has each upgrade from there.
    pub(crate) fn successor(&self, name: &str, version: i32) -> Option<&Definition> {
        let newest = self.newest(name).ok().filter(|_| self.definition(name, version).is_none())?;
        let has_upgrade = |from| newest.upgrades.iter().any(|upgrade| upgrade.from == from);
        (version < newest.graph.version && (version..newest.graph.version).all(has_upgrade)).then_some(newest)
    }

    /// Moves each unfinished run that has a successor, of all tenants or of one `family`.
    pub(crate) async fn upgrade_runs(&self, family: Option<RunId>) -> Result<Moved, Error> {
        let earlier =
            self.workflows().flat_map(|graph| (1..graph.version).map(|version| (graph.name.as_str(), version)));
        let (names, versions): (Vec<&str>, Vec<i32>) =
            earlier.filter(|(name, version)| self.successor(name, *version).is_some()).unzip();
        let mut result = Moved::default();
        if names.is_empty() {
            return Ok(result);
        }
        let behind = sqlx::query_as::<_, (RunId, String)>(
            "SELECT id, tenant FROM tidegate.runs
             WHERE finished_at IS NULL AND (workflow, version) IN (SELECT * FROM unnest($1::text[], $2::int[]))
               AND ($3::uuid IS NULL OR $3 IN (id, root_id))
             ORDER BY wait IS NOT NULL, id",
        );
        for (id, tenant) in behind.bind(names).bind(versions).bind(family).fetch_all(self.pool()).await? {
            match self.tenant(&tenant).upgrade(id).await {
                Ok(()) => result.moved.push(id),
                Err(error @ (Error::Database(_) | Error::Connect(_))) => return Err(error),
                Err(refusal) => result.unmoved.push(SkippedRun { id, reason: refusal.to_string() }),
            }
        }
        Ok(result)
    }
}

impl Client {
    /// Moves `run` to its successor, if it has one.
    pub(crate) async fn upgrade(&self, run: RunId) -> Result<(), Error> {
        let successor = async || {
            let run = self.run(run).await?;
            let successor = self.engine.successor(&run.workflow, run.version).map(|successor| successor.graph.version);
            Ok::<_, Error>(successor.filter(|_| run.finished_at.is_none() || run.status == RunStatus::Failed))
        };
        let Some(version) = successor().await? else { return Ok(()) };
        match self.move_run(run, version, None, UPGRADE).await {
            // Another process was first.
            Err(Error::Conflict(_)) if successor().await?.is_none() => Ok(()),
            result => result,
        }
    }
}

impl Definition {
    /// The node that stands for one that any earlier version called `node`.
    pub(crate) fn present_name<'a>(&self, node: &'a str) -> &'a str {
        let renamed = self.upgrades.iter().flat_map(|upgrade| &upgrade.nodes);
        renamed
            .fold(node, |node, (gone, new)| if node == *gone && self.graph.node(node).is_none() { new } else { node })
    }
}

/// Rewrites all that `run` goes on from, by each upgrade of `definition` from `version` on. Its past stays.
pub(crate) async fn rewrite(
    store: &mut Locked,
    definition: &Definition,
    run: RunId,
    version: i32,
) -> Result<(), Error> {
    let upgrades: Vec<&Upgrade> = definition.upgrades.iter().filter(|upgrade| upgrade.from >= version).collect();
    if upgrades.is_empty() {
        return Ok(());
    }
    let history = store.history(run).await?;
    let conn = &mut *store.tx;

    let stored = state::read(&mut *conn, run, i32::MAX).await?;
    if !stored.is_empty() {
        let mut rewritten = Value::Object(stored.clone());
        upgrades.iter().filter_map(|upgrade| upgrade.state).for_each(|rewrite| rewrite(&mut rewritten));
        let fields =
            rewritten.as_object().ok_or_else(|| Error::invalid("state", "an upgrade must leave it an object"))?;
        state::amend(conn, run, history.last_step, state::changes(&stored, fields)).await?;
    }
    for (gone, _) in upgrades.iter().flat_map(|upgrade| &upgrade.nodes) {
        sqlx::query(
            "WITH due AS (UPDATE tidegate.jobs SET node = $3 WHERE run_id = $1 AND node = $2 AND kind = 'node')
             UPDATE tidegate.steps SET node = $3 WHERE run_id = $1 AND node = $2 AND kind = 'node' AND step_id > $4",
        )
        .bind(run)
        .bind(gone)
        .bind(definition.present_name(gone))
        .bind(history.last_step)
        .execute(&mut *conn)
        .await?;
    }
    if let Some(Route::FanOut(plan)) = &history.route {
        let branches = upgrades.iter().flat_map(|upgrade| &upgrade.branches);
        for (_, item, result) in branches.filter(|(branch, ..)| *branch == plan.branch) {
            for (column, rewrite) in [(ITEMS, item), (RESULTS, result)] {
                rewrite_branches(conn, column, run, (plan.after, plan.count), *rewrite).await?;
            }
        }
    }
    Ok(())
}

/// The statements that read and write a column of a fan-out's branches.
type Column = (&'static str, &'static str);

const ITEMS: Column = (
    "SELECT step_id, input FROM tidegate.step_inputs WHERE run_id = $1 AND step_id - $2 BETWEEN 1 AND $3",
    "UPDATE tidegate.step_inputs SET input = $3::json WHERE (run_id, step_id) = ($1, $2)",
);
const RESULTS: Column = (
    "SELECT step_id, result FROM tidegate.steps WHERE run_id = $1 AND step_id - $2 BETWEEN 1 AND $3 AND result IS NOT NULL",
    "UPDATE tidegate.steps SET result = $3::json WHERE (run_id, step_id) = ($1, $2)",
);

async fn rewrite_branches(
    conn: &mut PgConnection,
    (read, write): Column,
    run: RunId,
    (after, count): (i32, i32),
    rewrite: Rewrite,
) -> Result<(), Error> {
    let stored: Vec<(i32, Value)> =
        sqlx::query_as(read).bind(run).bind(after).bind(count).fetch_all(&mut *conn).await?;
    for (step, mut value) in stored {
        rewrite(&mut value);
        sqlx::query(write).bind(run).bind(step).bind(value.to_string()).execute(&mut *conn).await?;
    }
    Ok(())
}
