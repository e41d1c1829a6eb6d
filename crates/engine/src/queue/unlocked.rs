//! A transition of one run in one statement after a read, where a transaction with locks would take five.
//!
//! If a worker of this process is idle, the step that follows starts there, with no trip through the queue.

use sqlx::{Row, postgres::PgRow};

use crate::{
    machine::{batch::Batch, rows::RunRow, stride::Strides, transition::Transition},
    model::{error::Error, ids::WorkerId},
    queue::{
        basis::{Basis, Clock},
        lending::Lender,
        report::Claim,
    },
    store::{connection::or_give_up, db::Db, write, write::Assumptions},
};

/// A run that is no child, as it was read without its lock.
pub(crate) struct Sight {
    run: RunRow,
    version: i64,
    clock: Clock,
    /// The lender's worker, if it has its lease.
    leased: Option<WorkerId>,
    is_patched: bool,
    state: Option<String>,
}

impl Sight {
    /// `row` has the columns of `tidegate.sight`.
    pub fn from_row(row: &PgRow) -> Result<Option<Self>, Error> {
        let Some(run) = row.try_get::<Option<&str>, _>("run")?.and_then(|run| serde_json::from_str(run).ok()) else {
            return Ok(None);
        };
        Ok(Some(Self {
            run,
            version: row.try_get("run_version")?,
            clock: Clock::at(row.try_get("now")?),
            leased: row.try_get("leased")?,
            is_patched: row.try_get("is_patched")?,
            state: row.try_get("state")?,
        }))
    }

    /// Applies `change` and says whether it was stored. It is not if `change` returns false, if the run
    /// has changed since, or if the transition reaches beyond it; the caller then takes the lock.
    pub async fn try_transition(
        self,
        db: &Db,
        lender: &Lender,
        change: impl FnOnce(&mut Transition) -> bool,
    ) -> Result<bool, Error> {
        let loan = match self.leased {
            Some(worker) => lender.borrow_from(worker).await,
            None => None,
        };
        let (id, now) = (self.run.id, self.clock.now());
        let mut batch = Batch::new((), vec![self.run], *db.limits(), now);
        if batch.apply(id, change) != Some(true) || batch.has_messages() {
            return Ok(false);
        }
        let job = loan.as_ref().zip(self.leased).and_then(|(loan, worker)| {
            batch.apply(id, |run| run.hand_off((id, run.run.last_step), worker, |job| loan.queue.takes(job)))?
        });
        let (_, runs, mut writes) = batch.end_round();
        let assumed = Assumptions {
            now,
            runs: vec![id],
            versions: vec![self.version],
            roots_of_children: Vec::new(),
            epochs: Vec::new(),
        };
        let strides = Strides::default();
        let version = or_give_up(write::store_if_unchanged(db, &runs, &writes, &strides, &assumed)).await?;
        let Some(version) = version else {
            return Ok(false);
        };
        if let (Some(loan), Some(job), [run]) = (loan, job, &runs[..]) {
            let claim = Claim {
                state: self.state.and_then(|state| serde_json::from_str(&state).ok()),
                input: writes.inputs.pop().map(|row| row.input),
                has_unchecked: self.is_patched || writes.gate_changes.values().any(|change| change.unchecked),
                ..Claim::new(job)
            };
            claim.basis.set(Basis::new(RunRow::clone(run), version, &claim.job, self.clock));
            loan.fill(claim);
        }
        db.hints().announce(batch.into_parts().1);
        Ok(true)
    }
}
