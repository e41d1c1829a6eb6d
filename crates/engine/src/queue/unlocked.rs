//! A transition of one run in one statement, where a transaction with locks would take five.
//!
//! If a worker of this process is idle, the step that follows starts there, with no trip through the queue.

use crate::{
    machine::{batch::Batch, rows::RunRow, stride::Strides, transition::Transition},
    model::error::Error,
    queue::{basis::Basis, lending::Lender, report::Claim, sight::Sight},
    store::{connection::or_give_up, db::Db, write, write::Assumptions},
};

impl Sight {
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
                state: self.state,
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
