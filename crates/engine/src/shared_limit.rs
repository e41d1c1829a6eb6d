//! Limits on concurrency and on rate that hold across all workers.

use std::{borrow::Cow, time::Duration};

use uuid::Uuid;

use crate::{
    Engine, Error, StepContext, StepError, StepResult,
    failure::Severity,
    hints::Hint,
    store::{self, outlast_outage},
};

const KEY_BYTES: usize = 1024;

/// A limit that every step which [acquires](StepContext::acquire) it shares, on any worker and in any tenant.
///
/// ```
/// # use {std::time::Duration, tidegate_engine::SharedLimit};
/// const CRM: SharedLimit = SharedLimit::new("crm").at_once(3).rate(60, Duration::from_secs(60));
/// let for_one_customer = CRM.for_key("acme");
/// ```
#[derive(Debug, Clone)]
#[must_use]
pub struct SharedLimit {
    key: Cow<'static, str>,
    at_once: Option<u32>,
    rate: Option<(u32, Duration)>,
}

impl SharedLimit {
    /// A limit that bounds nothing yet.
    pub const fn new(name: &'static str) -> Self {
        Self { key: Cow::Borrowed(name), at_once: None, rate: None }
    }

    /// At most `steps` hold it at once.
    pub const fn at_once(mut self, steps: u32) -> Self {
        self.at_once = Some(steps);
        self
    }

    /// It is acquired at most `times` in any `window`.
    pub const fn rate(mut self, times: u32, window: Duration) -> Self {
        self.rate = Some((times, window));
        self
    }

    /// The same bounds, counted apart for `key`, such as a customer or a tenant.
    pub fn for_key(&self, key: impl std::fmt::Display) -> Self {
        Self { key: crate::json::clean_text(&format!("{}/{key}", self.key)).into(), ..self.clone() }
    }
}

/// A permit `p` whose claim still stands.
macro_rules! permit_stands {
    () => {
        "EXISTS (SELECT FROM tidegate.jobs j
                 WHERE (j.run_id, j.step_id, j.epoch) = (p.run_id, p.step_id, p.epoch) AND j.worker_id IS NOT NULL)"
    };
}

/// How many more steps the limit `l` can take now. `least` skips a bound that is not set.
macro_rules! room {
    () => {
        concat!(
            "least(l.at_once - (SELECT count(*) FROM tidegate.permits p WHERE p.key = l.key AND ",
            permit_stands!(),
            "), l.rate - (SELECT coalesce(sum(amount), 0)::bigint FROM tidegate.limit_uses u
                          WHERE u.key = l.key AND u.expires_at > tidegate.now()))"
        )
    };
}

/// How many steps were woken for `l` and are on their way to it. One that takes long may have no
/// worker, and must not hold up the rest.
macro_rules! on_their_way {
    () => {
        "(SELECT count(*) FROM tidegate.jobs j WHERE j.blocked_on = l.key AND j.woken_at > now() - interval '2 s'
          AND NOT EXISTS (SELECT FROM tidegate.permits p WHERE (p.key, p.run_id, p.step_id, p.epoch) = (l.key, j.run_id, j.step_id, j.epoch)))"
    };
}

impl StepContext {
    /// Takes a place in `limit` until this attempt ends. If there is none, this returns an error that
    /// frees the slot and uses up no attempt; the step starts again when its turn has come.
    pub async fn acquire(&self, limit: &SharedLimit) -> StepResult<()> {
        let SharedLimit { key, at_once, rate } = limit;
        if key.len() > KEY_BYTES || *at_once == Some(0) || rate.is_some_and(|(times, _)| times == 0) {
            let rule =
                format!("a shared limit must allow at least one step, and its key has at most {KEY_BYTES} bytes");
            return Err(StepError::fatal(format!("{rule}; mend `{key}`")));
        }
        let id = Uuid::now_v7();
        if (at_once.is_none() && rate.is_none()) || outlast_outage(|| self.take(limit, id)).await? {
            return Ok(());
        }
        Err(StepError::new(format!("waiting for the shared limit `{key}`"), Severity::Blocked(key.to_string())))
    }

    /// Counting is a later statement than locking, so it sees what the lock's last holder took.
    async fn take(&self, limit: &SharedLimit, id: Uuid) -> Result<bool, Error> {
        let (job, key) = (self.job(), &*limit.key);
        let mut tx = store::begin(self.pool()).await?;
        sqlx::query(
            "INSERT INTO tidegate.limits (key, at_once, rate, used_at) VALUES ($1, $2, $3, now())
             ON CONFLICT (key) DO UPDATE SET at_once = $2, rate = $3, used_at = now()",
        )
        .bind(key)
        .bind(limit.at_once.map(|steps| i32::try_from(steps).unwrap_or(i32::MAX)))
        .bind(limit.rate.map(|(times, _)| i64::from(times)))
        .execute(&mut *tx)
        .await?;
        // A step that has had to wait goes before those that have not.
        let is_taken = sqlx::query_scalar(concat!(
            "WITH lapsed AS (DELETE FROM tidegate.permits p WHERE key = $1 AND NOT ",
            permit_stands!(),
            "), expired AS (DELETE FROM tidegate.limit_uses WHERE key = $1 AND expires_at <= tidegate.now()
             ), permit AS (
                 INSERT INTO tidegate.permits (key, id, run_id, step_id, epoch)
                 SELECT key, $2, $3, $4, $5 FROM tidegate.limits l WHERE key = $1 AND ",
            room!(),
            " > CASE WHEN $6 THEN 0 ELSE ",
            on_their_way!(),
            " END AND ($6 OR NOT EXISTS (SELECT FROM tidegate.jobs WHERE blocked_on = $1 AND woken_at IS NULL AND NOT paused))
                 ON CONFLICT DO NOTHING RETURNING key, id
             ), used AS (
                 INSERT INTO tidegate.limit_uses (key, id, amount, expires_at)
                 SELECT key, id, 1, tidegate.now() + make_interval(secs => $7) FROM permit WHERE $7 IS NOT NULL
             )
             SELECT EXISTS (SELECT FROM permit) OR EXISTS (SELECT FROM tidegate.permits WHERE (key, id) = ($1, $2))"
        ))
        .bind(key)
        .bind(id)
        .bind(job.run_id)
        .bind(job.step_id)
        .bind(job.epoch)
        .bind(job.blocked_on.is_some())
        .bind(limit.rate.map(|(_, window)| window.as_secs_f64().min(3e9)))
        .fetch_one(&mut *tx)
        .await?;
        tx.commit().await?;
        self.note_use_of_a_limit();
        Ok(is_taken)
    }
}

/// Makes as many waiting steps ready as each limit has room for, and forgets limits that are not in use.
pub(crate) async fn wake_waiters(engine: &Engine) -> Result<(), Error> {
    let woken = sqlx::query(concat!(
        "WITH idle AS (
             DELETE FROM tidegate.limits WHERE key IN (
                 SELECT key FROM tidegate.limits l WHERE used_at < now() - interval '1 minute'
                 AND NOT EXISTS (SELECT FROM tidegate.limit_uses u WHERE u.key = l.key AND u.expires_at > tidegate.now())
                 AND NOT EXISTS (SELECT FROM tidegate.jobs WHERE blocked_on = l.key AND woken_at IS NULL AND NOT paused)
                 AND NOT EXISTS (SELECT FROM tidegate.permits p WHERE p.key = l.key AND ",
        permit_stands!(),
        ") FOR UPDATE SKIP LOCKED)
         ), next AS MATERIALIZED (
             SELECT waiter.* FROM tidegate.limits l, LATERAL (
                 SELECT run_id, step_id FROM tidegate.jobs WHERE blocked_on = l.key AND woken_at IS NULL AND NOT paused
                 ORDER BY priority DESC, run_at LIMIT greatest(0, ",
        room!(),
        " - ",
        on_their_way!(),
        ") FOR UPDATE SKIP LOCKED) waiter
         )
         UPDATE tidegate.jobs j SET woken_at = now() FROM next WHERE (j.run_id, j.step_id) = (next.run_id, next.step_id)"
    ));
    if woken.execute(engine.pool()).await?.rows_affected() > 0 {
        engine.hints().announce([Hint::Jobs]);
    }
    Ok(())
}
