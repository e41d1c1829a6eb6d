//! A worker that takes each action only when the test says so, for interleavings that must be exact.

use std::time::Duration;

use tidegate_engine::{
    Engine,
    ops::WorkerId,
    queue::{Claim, Committed, LeaseKeeper, Member, Queue, Renewal, Report},
};

pub const LEASE: Duration = Duration::from_secs(3600);

pub struct ByHand {
    pub queue: Queue,
    pub id: WorkerId,
    engine: Engine,
    keeper: LeaseKeeper,
}

impl ByHand {
    pub async fn join(engine: &Engine) -> Self {
        let queue = engine.queue().unwrap();
        let mut keeper = queue.lease_keeper(Member::new("by hand".to_owned(), 100, LEASE));
        Self { id: keeper.register().await.unwrap(), queue, engine: engine.clone(), keeper }
    }

    pub async fn claim_all(&self) -> Vec<Claim> {
        self.queue.claim(self.id, 100, true).await.unwrap()
    }

    pub async fn claim_one(&self) -> Claim {
        self.queue.claim(self.id, 1, true).await.unwrap().pop().expect("no job is due")
    }

    /// Runs the step, and keeps its result from the database. A step with writes of its own has none to keep.
    pub async fn execute(&self, claim: Claim) -> Option<Report> {
        let store = |report| async { drop(self.commit(&[report]).await) };
        self.queue.execute(claim, Default::default(), store).await
    }

    pub async fn commit(&self, reports: &[Report]) -> Committed {
        self.queue.commit(reports, None).await.unwrap()
    }

    pub async fn finish(&self, claim: Claim) {
        if let Some(report) = self.execute(claim).await {
            assert!(self.commit(&[report]).await.lost.is_empty());
        }
    }

    /// Runs every due step, and those that follow, until none is due.
    pub async fn finish_all(&self) {
        loop {
            let claims = self.claim_all().await;
            if claims.is_empty() {
                return;
            }
            for claim in claims {
                self.finish(claim).await;
            }
        }
    }

    pub async fn renew(&mut self) -> Renewal {
        self.keeper.renew(self.id).await.unwrap()
    }

    /// Makes it look as if this worker had been renewing since `leases` lease periods ago, and last did `silent` ago.
    pub async fn backdate(&self, leases: f64, silent: f64) {
        sqlx::query(
            "UPDATE tidegate.workers SET connected_since = now() - lease * $2, renewed_at = now() - lease * $3 WHERE id = $1",
        )
        .bind(self.id)
        .bind(leases)
        .bind(silent)
        .execute(self.engine.pool())
        .await
        .unwrap();
    }

    /// Ends the lease of `other`, as any worker would once it had run out, and frees its steps.
    pub async fn take_over_from(&mut self, other: &Self) -> usize {
        other.backdate(3.0, 2.0).await;
        self.backdate(3.0, 0.0).await;
        assert_eq!(self.renew().await, Renewal::Kept);
        self.queue.recover_orphans().await.unwrap()
    }
}
