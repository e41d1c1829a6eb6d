//! An idle worker lends a slot to a client in its process, which fills it in the commit that makes the job.
//!
//! If the answer to that commit is lost, the worker finds the job when it next compares its books with the database.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use tokio::sync::{mpsc, oneshot, watch};

use crate::{
    model::ids::WorkerId,
    queue::{jobs::Queue, membership::Lease, report::Claim},
};

/// A worker that takes longer to answer is not idle.
const PATIENCE: Duration = Duration::from_millis(5);

type Desk = (mpsc::UnboundedSender<SlotRequest>, watch::Receiver<Lease>);

/// The way to the worker that an engine has started last.
#[derive(Clone, Default)]
pub(crate) struct Lender(Arc<Mutex<Option<Desk>>>);

/// A client's wish for a slot. Dropping it refuses.
pub struct SlotRequest(oneshot::Sender<Loan>);

/// Dropping it gives the slot back.
pub(super) struct Loan {
    pub queue: Queue,
    slot: oneshot::Sender<Claim>,
}

impl SlotRequest {
    /// Only for a worker that knows of no job that waits. The slot is lent until the future ends.
    pub fn grant(self, queue: Queue) -> impl Future<Output = Option<Claim>> {
        let (slot, filled) = oneshot::channel();
        let _ = self.0.send(Loan { queue, slot });
        async { filled.await.ok() }
    }
}

impl Lender {
    pub fn open(&self, lease: watch::Receiver<Lease>) -> mpsc::UnboundedReceiver<SlotRequest> {
        let (send, requests) = mpsc::unbounded_channel();
        *self.desk() = Some((send, lease));
        requests
    }

    /// Only while it has its lease.
    pub fn worker(&self) -> Option<WorkerId> {
        let lease = *self.desk().as_ref()?.1.borrow();
        (Instant::now() < lease.until).then_some(lease.worker)
    }

    pub(super) async fn borrow_from(&self, worker: WorkerId) -> Option<Loan> {
        let (request, answer) = oneshot::channel();
        self.desk().as_ref().filter(|(_, lease)| lease.borrow().worker == worker)?.0.send(SlotRequest(request)).ok()?;
        tokio::time::timeout(PATIENCE, answer).await.ok()?.ok()
    }

    fn desk(&self) -> MutexGuard<'_, Option<Desk>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Loan {
    pub fn fill(self, claim: Claim) {
        let _ = self.slot.send(claim);
    }
}
