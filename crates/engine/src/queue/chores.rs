//! What has to happen when no step is ending: timers, schedules, and waking those who wait for a limit.
//!
//! There is no leader. Any worker may do any chore at any time, and doing one twice does no harm.

use super::Queue;
use crate::{
    Error, Moved, RunId, budget, cache,
    hints::Hint,
    schedules, shared_limit,
    store::{family::Families, or_give_up},
};

const TIMERS_PER_COMMIT: i64 = 200;

impl Queue {
    /// Does every chore that is due. One that fails keeps none of the others from being done.
    pub async fn do_chores(&self) -> Result<(), Error> {
        let due = sqlx::query_as(
            "SELECT EXISTS (SELECT FROM tidegate.runs WHERE wake_at <= tidegate.now()),
                    EXISTS (SELECT FROM tidegate.schedules WHERE NOT paused AND next_tick <= tidegate.now()),
                    EXISTS (SELECT FROM tidegate.limits)
                        OR EXISTS (SELECT FROM tidegate.jobs WHERE blocked_on IS NOT NULL AND woken_at IS NULL AND NOT paused),
                    EXISTS (SELECT FROM tidegate.gates WHERE closed_at IS NULL AND name = 'over_budget')",
        );
        let (timers, ticks, limits, budgets): (bool, bool, bool, bool) =
            or_give_up(async { Ok(due.fetch_one(self.engine.pool()).await?) }).await?;
        let mut results = Vec::new();
        if timers {
            results.push(self.fire_timers().await);
        }
        if ticks && self.only_run.is_none() {
            results.push(or_give_up(schedules::start_due(&self.engine)).await);
        }
        if limits {
            results.push(or_give_up(shared_limit::wake_waiters(&self.engine)).await);
            results.push(or_give_up(cache::wake_waiters(&self.engine)).await);
        }
        if budgets {
            results.push(or_give_up(budget::release_outdated_gates(&self.engine)).await);
        }
        results.into_iter().collect()
    }

    async fn fire_timers(&self) -> Result<(), Error> {
        loop {
            let due = sqlx::query_as::<_, (RunId, RunId)>(
                "SELECT root_id, id FROM tidegate.runs WHERE wake_at <= tidegate.now() ORDER BY wake_at LIMIT $1",
            );
            let fire = async {
                let (roots, runs): (Vec<RunId>, Vec<RunId>) =
                    due.bind(TIMERS_PER_COMMIT).fetch_all(self.engine.pool()).await?.into_iter().unzip();
                let mut families = Families::lock(&self.engine, &roots).await?;
                families.load(runs.clone()).await?;
                for run in &runs {
                    families.apply(*run, |run| run.wake());
                }
                families.commit(&self.engine).await.map(|()| runs.len())
            };
            if or_give_up(fire).await? < TIMERS_PER_COMMIT as usize {
                return Ok(());
            }
        }
    }

    /// Moves the unfinished runs of versions that the engine has upgrades for.
    pub async fn upgrade_runs(&self) -> Result<Moved, Error> {
        self.engine.upgrade_runs(self.only_run).await
    }

    /// Tells that a chore may be due sooner than polling would.
    pub fn chore_alerts(&self) -> super::Alerts {
        super::Alerts(self.engine.hints().subscribe(Hint::Chores))
    }
}
