//! A transition of one run in two statements, where a transaction with locks would take five.

use chrono::{DateTime, Utc};

use crate::{
    machine::{
        batch::Batch,
        rows::{RunRow, run_columns},
        transition::Transition,
    },
    model::{error::Error, ids::RunId},
    store::{db::Db, write, write::Assumptions},
};

/// Applies `change` and says whether it was stored. It is not if `change` returns false, if the run is a
/// child or changed meanwhile, or if the transition reaches beyond it; the caller then takes the lock.
pub(crate) async fn try_transition(
    db: &Db,
    id: RunId,
    change: impl FnOnce(&mut Transition) -> bool,
) -> Result<bool, Error> {
    #[derive(sqlx::FromRow)]
    struct Read {
        #[sqlx(flatten)]
        run: RunRow,
        row_version: i64,
        now: DateTime<Utc>,
    }
    let read = concat!(
        "SELECT ",
        run_columns!(),
        ", xmin::text::bigint AS row_version, tidegate.now() AS now FROM tidegate.runs WHERE id = $1 AND root_id = $1"
    );
    let mut line = db.lines().take().await?;
    let Some(Read { run, row_version, now }) = sqlx::query_as(read).bind(id).fetch_optional(&mut *line).await? else {
        return Ok(false);
    };
    let mut batch = Batch::new((), vec![run], *db.limits(), now);
    if batch.apply(id, change) != Some(true) || batch.has_messages() {
        return Ok(false);
    }
    let ((_, runs, writes), assumed) =
        (batch.end_round(), Assumptions { now, versions: vec![row_version], epochs: Vec::new() });
    let is_stored = write::store_if_unchanged(&mut line, &runs, &writes, &assumed).await?.is_some();
    db.lines().keep(line);
    if is_stored {
        db.hints().announce(batch.into_parts().1);
    }
    Ok(is_stored)
}
