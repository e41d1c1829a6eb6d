//! What has to happen when no step is ending: timers, schedules, and waking those who wait for a limit.
//!
//! There is no leader. Any worker may do any chore at any time, and doing one twice does no harm.

use crate::{
    machine::hint::Hint,
    model::{error::Error, ids::RunId},
    queue::{
        jobs::{Alerts, Queue},
        ticks::start_due,
    },
    step::{cache, shared_limit},
    store::{connection::or_give_up, family::Families, spending::release_outdated_gates, threads},
};

const TIMERS_PER_COMMIT: i64 = 200;

impl Queue {
    /// Does every chore that is due. One that fails keeps none of the others from being done.
    #[crate::model::compiled_once]
    pub async fn do_chores(&self) -> Result<(), Error> {
        let due = sqlx::query_as(
            "SELECT EXISTS (SELECT FROM tidegate.runs WHERE wake_at <= tidegate.now()),
                    EXISTS (SELECT FROM tidegate.schedules WHERE NOT paused AND next_tick <= tidegate.now()),
                    EXISTS (SELECT FROM tidegate.limits)
                        OR EXISTS (SELECT FROM tidegate.jobs WHERE blocked_on IS NOT NULL AND woken_at IS NULL AND NOT paused),
                    EXISTS (SELECT FROM tidegate.gates WHERE closed_at IS NULL AND name = 'over_budget'),
                    EXISTS (SELECT FROM tidegate.threads WHERE last_place > current_place)",
        );
        let (timers, ticks, limits, budgets, turns): (bool, bool, bool, bool, bool) =
            or_give_up(async { Ok(due.fetch_one(self.db.pool()).await?) }).await?;
        let mut results = Vec::new();
        if timers {
            results.push(self.fire_timers().await);
        }
        if ticks && self.only_run.is_none() {
            results.push(or_give_up(start_due(&self.catalog)).await);
        }
        if limits {
            results.push(or_give_up(shared_limit::wake_waiters(&self.db)).await);
            results.push(or_give_up(cache::wake_waiters(&self.db)).await);
        }
        if budgets {
            results.push(or_give_up(release_outdated_gates(&self.db)).await);
        }
        if turns {
            results.push(or_give_up(threads::pass_turns(&self.db)).await);
        }
        results.into_iter().collect()
    }

    async fn fire_timers(&self) -> Result<(), Error> {
        let mut busy: Vec<RunId> = Vec::new();
        loop {
            let due = sqlx::query_as::<_, (RunId, RunId)>(
                "SELECT root_id, id FROM tidegate.runs WHERE wake_at <= tidegate.now() AND root_id <> ALL($2) ORDER BY wake_at LIMIT $1",
            );
            let fire = async {
                let due = due.bind(TIMERS_PER_COMMIT).bind(&busy).fetch_all(self.db.pool()).await?;
                let roots = Vec::from_iter(due.iter().map(|(root, _)| *root));
                let mut families = Families::lock_as(&self.db, &roots, self.locks).await?;
                busy.append(&mut families.store.busy);
                let runs = Vec::from_iter(due.iter().filter(|(root, _)| !busy.contains(root)).map(|(_, run)| *run));
                families.load(runs.clone()).await?;
                for run in runs {
                    families.apply(run, |run| run.wake());
                }
                families.commit(&self.db).await.map(|()| due.len())
            };
            if or_give_up(fire).await? < TIMERS_PER_COMMIT as usize {
                return Ok(());
            }
        }
    }

    /// Tells that a chore may be due sooner than polling would.
    pub fn chore_alerts(&self) -> Alerts {
        Alerts(self.db.hints().subscribe(Hint::Chores))
    }
}
