//! Whose turn it is in a thread.
//!
//! A run that has to wait has its first job blocked. No transition touches a thread: a chore passes the turn on, so the end of
//! a run takes no lock beyond its family's.

use sqlx::PgConnection;

use crate::{
    machine::{hint::Hint, message::Message},
    model::{error::Error, ids::RunId, thread::IfBusy},
    store::{
        connection::{Locks, begin},
        db::Db,
        family::Families,
    },
};

const THREADS_PER_PASS: i64 = 500;
/// Recorded as the author of the cancel of a run that a later one replaces.
const REPLACED: &str = "a later run of its thread";

/// Gives the new run `run` the last place in `thread`. After a refusal, the caller must roll back.
pub(crate) async fn join(
    tx: &mut PgConnection,
    tenant: &str,
    thread: &str,
    run: RunId,
    if_busy: IfBusy,
) -> Result<(), Error> {
    let join = sqlx::query_scalar("SELECT tidegate.join_thread($1, $2, $3, $4)").bind(tenant).bind(thread).bind(run);
    let busy_with: Option<RunId> = join.bind(if_busy == IfBusy::Replace).fetch_one(tx).await?;
    if let (Some(other), IfBusy::Reject) = (busy_with, if_busy) {
        return Err(Error::Conflict(format!(
            "the thread {thread:?} is busy with run {other}; wait for that, or set `if_busy` to `enqueue` or `replace`"
        )));
    }
    Ok(())
}

/// A later statement than the lock on the thread, so it sees the runs that the lock's last holder added.
async fn first_unfinished(
    tx: &mut PgConnection,
    tenant: &str,
    thread: &str,
    from: i64,
) -> Result<Option<RunId>, Error> {
    let query = sqlx::query_scalar("SELECT tidegate.first_unfinished($1, $2, $3)");
    Ok(query.bind(tenant).bind(thread).bind(from).fetch_one(tx).await?)
}

/// Gives the turn back to a failed run that is about to be retried. Returns false unless it is its thread's last, and no other is unfinished.
pub(crate) async fn take_turn_back(
    tx: &mut PgConnection,
    tenant: &str,
    thread: &str,
    run: RunId,
) -> Result<bool, Error> {
    let lock = sqlx::query_as(
        "SELECT current_place, last_place = (SELECT thread_place FROM tidegate.runs WHERE id = $3)
         FROM tidegate.threads WHERE (tenant, key) = ($1, $2) FOR UPDATE",
    );
    let (current, is_last): (i64, bool) = lock.bind(tenant).bind(thread).bind(run).fetch_one(&mut *tx).await?;
    if !is_last || first_unfinished(tx, tenant, thread, current).await?.is_some() {
        return Ok(false);
    }
    let take = sqlx::query("UPDATE tidegate.threads SET current_place = last_place WHERE (tenant, key) = ($1, $2)");
    take.bind(tenant).bind(thread).execute(tx).await?;
    Ok(true)
}

/// Cancels the runs that were replaced, and lets the next run of each free thread start.
pub(crate) async fn pass_turns(db: &Db) -> Result<(), Error> {
    cancel_replaced(db).await?;
    let mut tx = begin(db.pool()).await?;
    let free = sqlx::query_as(
        "SELECT tenant, key, current_place FROM tidegate.threads t WHERE last_place > current_place AND coalesce((
             SELECT finished_at IS NOT NULL FROM tidegate.runs r WHERE (r.tenant, thread, thread_place) = (t.tenant, key, current_place)), true)
         LIMIT $1 FOR UPDATE SKIP LOCKED",
    );
    let free: Vec<(String, String, i64)> = free.bind(THREADS_PER_PASS).fetch_all(&mut *tx).await?;
    for (tenant, thread, current) in &free {
        let next = first_unfinished(&mut tx, tenant, thread, *current).await?;
        let pass = sqlx::query(
            "WITH job AS (UPDATE tidegate.jobs SET blocked_on = NULL WHERE run_id = $3 AND blocked_on = '$thread')
             UPDATE tidegate.threads SET current_place = coalesce((SELECT thread_place FROM tidegate.runs WHERE id = $3), last_place)
             WHERE (tenant, key) = ($1, $2)",
        );
        pass.bind(tenant).bind(thread).bind(next).execute(&mut *tx).await?;
    }
    tx.commit().await?;
    if !free.is_empty() {
        db.hints().announce([Hint::Jobs, Hint::Chores]);
    }
    Ok(())
}

async fn cancel_replaced(db: &Db) -> Result<(), Error> {
    let replaced = sqlx::query_scalar(
        "SELECT r.id FROM tidegate.threads t, LATERAL (
             SELECT id, finished_at FROM tidegate.runs
             WHERE (tenant, thread) = (t.tenant, t.key) AND thread_place >= t.current_place AND thread_place < t.replaced_below OFFSET 0) r
         WHERE last_place > current_place AND replaced_below > current_place AND finished_at IS NULL LIMIT $1",
    );
    let replaced: Vec<RunId> = replaced.bind(THREADS_PER_PASS).fetch_all(db.pool()).await?;
    if replaced.is_empty() {
        return Ok(());
    }
    let mut families = Families::lock_as(db, &replaced, Locks::Skip).await?;
    let busy = families.store.busy.clone();
    replaced
        .into_iter()
        .filter(|run| !busy.contains(run))
        .for_each(|run| families.send(run, Message::Cancel { by: REPLACED.to_owned() }));
    families.commit(db).await
}

/// Deletes what the pruned turns of `threads` left and no state is made of any more. Each is a tenant, a thread and a workflow.
pub(crate) async fn compact(db: &Db, threads: &[(String, String, String)]) -> Result<(), Error> {
    for (tenant, thread, workflow) in threads {
        // A run that is still there reads the thread as it stood before its own place.
        let compact = sqlx::query(
            "DELETE FROM tidegate.state_fields f USING tidegate.thread_changes($1, $2, $3, (
                 SELECT coalesce(min(thread_place), (SELECT last_place + 1 FROM tidegate.threads WHERE (tenant, key) = ($1, $2)))
                 FROM tidegate.runs WHERE (tenant, thread, workflow) = ($1, $2, $3))) old
             WHERE old.is_replaced AND (f.run_id, f.field, f.step_id) = (old.run_id, old.field, old.step_id)",
        );
        compact.bind(tenant).bind(thread).bind(workflow).execute(db.pool()).await?;
    }
    Ok(())
}
