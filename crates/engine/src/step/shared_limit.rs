//! Limits on concurrency and on rate that hold across all workers.

use std::{borrow::Cow, time::Duration};

use uuid::Uuid;

use crate::{
    machine::hint::Hint,
    model::{
        error::Error,
        failure::{Severity, StepError, StepResult},
        json,
        time::LONGEST_DEADLINE,
    },
    step::context::StepContext,
    store::{
        connection::{begin, outlast_outage},
        db::Db,
    },
};

const KEY_BYTES: usize = 1024;
const ASK_AGAIN_AFTER: Duration = Duration::from_millis(100);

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
    rate: Option<u32>,
    volume: Option<u64>,
    window: Option<Duration>,
    has_two_windows: bool,
}

/// A place in a [`SharedLimit`]. It lasts until it is released or the attempt ends.
///
/// If it is dropped, and the attempt comes to hold all the places of the limit that way, a further one takes the place of the oldest.
pub struct Permit {
    ctx: StepContext,
    place: Option<(String, Uuid)>,
}

impl SharedLimit {
    /// A limit that bounds nothing yet.
    pub const fn new(name: &'static str) -> Self {
        Self { key: Cow::Borrowed(name), at_once: None, rate: None, volume: None, window: None, has_two_windows: false }
    }

    /// Like [`new`](Self::new), for a name that is known only at run time.
    pub fn named(name: &str) -> Self {
        Self { key: crate::model::json::clean_text(name).into(), ..Self::new("") }
    }

    /// At most `steps` hold it at once.
    pub const fn at_once(mut self, steps: u32) -> Self {
        self.at_once = Some(steps);
        self
    }

    /// It is acquired at most `times` in any `window`.
    pub const fn rate(mut self, times: u32, window: Duration) -> Self {
        self.rate = Some(times);
        self.within(window)
    }

    /// The [amounts](StepContext::acquire_amount) that are acquired in any `window` sum to at most
    /// `amount`. Its rate must have the same window; for another, use a second limit.
    pub const fn volume(mut self, amount: u64, window: Duration) -> Self {
        self.volume = Some(amount);
        self.within(window)
    }

    const fn within(mut self, window: Duration) -> Self {
        self.has_two_windows |= matches!(self.window, Some(other) if other.as_nanos() != window.as_nanos());
        self.window = Some(window);
        self
    }

    /// The same bounds, counted apart for `key`, such as a customer or a tenant.
    pub fn for_key(&self, key: impl std::fmt::Display) -> Self {
        Self { key: json::clean_text(&format!("{}/{key}", self.key)).into(), ..self.clone() }
    }
}

/// A permit `p` whose claim still stands.
macro_rules! permit_stands {
    () => {
        "EXISTS (SELECT FROM tidegate.job(p.run_id, p.step_id) j WHERE j.epoch = p.epoch AND j.worker_id IS NOT NULL)"
    };
}

/// How many more steps the limit `l` can take now. `least` skips a bound that is not set.
macro_rules! room {
    () => {
        concat!(
            "least(l.at_once - (SELECT count(*) FROM tidegate.permits p WHERE p.key = l.key AND ",
            permit_stands!(),
            "), (SELECT least(l.rate - count(*), (l.volume - coalesce(sum(amount), 0)::bigint) / greatest(l.wanted, 1))
                 FROM tidegate.limit_uses u WHERE u.key = l.key AND u.expires_at > tidegate.now()),
               CASE WHEN l.held_until > tidegate.now() THEN 0 ELSE 1000 END)"
        )
    };
}

/// How many steps were woken for `l` and are on their way to it. One that takes long may have no
/// worker, and must not hold up the rest.
macro_rules! on_their_way {
    () => {
        "(SELECT count(*) FROM tidegate.jobs j WHERE j.blocked_on = l.key AND j.woken_at > now() - interval '2 s'
          AND j.worker_id IS NULL)"
    };
}

impl Drop for Permit {
    fn drop(&mut self) {
        if let Some((key, id)) = self.place.take() {
            self.ctx.pending().dropped_permits.entry(key).or_default().push(id);
        }
    }
}

impl Permit {
    /// Frees the place now. Against the limit's rate and volume it counts as `amount`, and as if it had
    /// been acquired `delay` later: when the service first answered, and so had surely seen the request.
    #[crate::model::compiled_once]
    pub async fn release(mut self, amount: u64, delay: Duration) -> StepResult<()> {
        let Some((key, id)) = &self.place.take() else { return Ok(()) };
        let release = || async {
            let query = sqlx::query(
                "WITH freed AS (DELETE FROM tidegate.permits WHERE (key, id) = ($1, $2))
                 UPDATE tidegate.limit_uses SET amount = $3, expires_at = expires_at + make_interval(secs => $4)
                 WHERE (key, id) = ($1, $2)",
            );
            Ok(query
                .bind(key)
                .bind(id)
                .bind(signed(amount))
                .bind(delay.as_secs_f64())
                .execute(self.ctx.own_pool())
                .await?)
        };
        outlast_outage(release).await?;
        self.ctx.db().hints().announce([Hint::Chores]);
        Ok(())
    }
}

fn signed(number: u64) -> i64 {
    i64::try_from(number).unwrap_or(i64::MAX)
}

impl StepContext {
    /// Takes a place in `limit` until this attempt ends. If there is none, this returns an error that
    /// frees the slot and uses up no attempt; the step starts again when its turn has come.
    pub async fn acquire(&self, limit: &SharedLimit) -> StepResult<()> {
        self.acquire_amount(limit, 0, Duration::ZERO).await.map(drop)
    }

    /// Like [`acquire`](Self::acquire), for `amount` of the limit's volume; more than all of it counts
    /// as all. It waits up to `patience` where it stands before it gives up the slot.
    #[crate::model::compiled_once]
    pub async fn acquire_amount(&self, limit: &SharedLimit, amount: u64, patience: Duration) -> StepResult<Permit> {
        let SharedLimit { key, at_once, rate, volume, window, has_two_windows } = limit;
        if *has_two_windows {
            return Err(StepError::fatal(format!("the shared limit `{key}` has two windows; make a limit for each")));
        }
        if key.len() > KEY_BYTES || key.starts_with('$') || [*at_once, *rate].contains(&Some(0)) || *volume == Some(0) {
            let rule = format!(
                "a shared limit must allow something, and its key has at most {KEY_BYTES} bytes and no `$` first"
            );
            return Err(StepError::fatal(format!("{rule}; mend `{key}`")));
        }
        if at_once.is_none() && window.is_none() {
            return Ok(Permit { ctx: self.clone(), place: None });
        }
        let (id, began) = (Uuid::now_v7(), tokio::time::Instant::now());
        // A step that waited for itself would wait for ever.
        let holds_all = |own: &&mut Vec<Uuid>| at_once.is_some_and(|places| own.len() >= places as usize);
        let in_place_of = self.pending().dropped_permits.get_mut(&**key).filter(holds_all).map(|own| own.remove(0));
        while !outlast_outage(|| self.take(limit, (id, in_place_of), amount.min(volume.unwrap_or(0)))).await? {
            if began.elapsed() >= patience {
                return Err(StepError::new(
                    format!("waiting for the shared limit `{key}`"),
                    Severity::Blocked(key.to_string()),
                ));
            }
            tokio::time::sleep(ASK_AGAIN_AFTER).await;
        }
        Ok(Permit { ctx: self.clone(), place: Some((key.to_string(), id)) })
    }

    /// Tells every worker that the service behind `limit` wants no call for `time`, or until an operator wakes this step.
    #[crate::model::compiled_once]
    pub async fn hold_back(&self, limit: &SharedLimit, time: Duration) -> StepResult<()> {
        let hold = || async {
            let query = sqlx::query(
                "WITH met AS (INSERT INTO tidegate.held_steps VALUES ($2, $3, $1) ON CONFLICT DO NOTHING)
                 INSERT INTO tidegate.limits AS l (key, held_until, used_at) VALUES ($1, tidegate.now() + make_interval(secs => $4), now())
                 ON CONFLICT (key) DO UPDATE SET held_until = greatest(l.held_until, excluded.held_until)",
            );
            let query = query.bind(&*limit.key).bind(self.run_id()).bind(self.step_id());
            Ok(query.bind(time.as_secs_f64().min(LONGEST_DEADLINE)).execute(self.own_pool()).await?)
        };
        outlast_outage(hold).await?;
        Ok(())
    }

    /// How much longer `limit` is [held back](Self::hold_back), if it is. Waking this step then ends the hold.
    #[crate::model::compiled_once]
    pub async fn held_back(&self, limit: &SharedLimit) -> StepResult<Option<Duration>> {
        let read = || async {
            let query = sqlx::query_scalar(
                "WITH hold AS (SELECT held_until FROM tidegate.limits WHERE key = $1 AND held_until > tidegate.now()),
                      met AS (INSERT INTO tidegate.held_steps SELECT $2, $3, $1 FROM hold ON CONFLICT DO NOTHING)
                 SELECT extract(epoch FROM held_until - tidegate.now())::float8 FROM hold",
            );
            Ok(query.bind(&*limit.key).bind(self.run_id()).bind(self.step_id()).fetch_optional(self.own_pool()).await?)
        };
        Ok(outlast_outage(read).await?.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok()))
    }

    /// Counting is a later statement than locking, so it sees what the lock's last holder took.
    async fn take(
        &self,
        limit: &SharedLimit,
        (id, in_place_of): (Uuid, Option<Uuid>),
        amount: u64,
    ) -> Result<bool, Error> {
        let (job, key) = (self.job(), &*limit.key);
        let mut tx = begin(self.own_pool()).await?;
        sqlx::query(
            "WITH replaced AS (DELETE FROM tidegate.permits WHERE (key, id) = ($1, $6))
             INSERT INTO tidegate.limits (key, at_once, rate, volume, wanted, used_at) VALUES ($1, $2, $3, $4, $5, now())
             ON CONFLICT (key) DO UPDATE SET at_once = $2, rate = $3, volume = $4, wanted = $5, used_at = now()",
        )
        .bind(key)
        .bind(limit.at_once.map(|steps| i32::try_from(steps).unwrap_or(i32::MAX)))
        .bind(limit.rate.map(i64::from))
        .bind(limit.volume.map(signed))
        .bind(signed(amount))
        .bind(in_place_of)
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
                 SELECT key, id, $8, tidegate.now() + make_interval(secs => $7) FROM permit WHERE $7 IS NOT NULL
             )
             SELECT EXISTS (SELECT FROM permit) OR EXISTS (SELECT FROM tidegate.permits WHERE (key, id) = ($1, $2))"
        ))
        .bind(key)
        .bind(id)
        .bind(job.run_id)
        .bind(job.step_id)
        .bind(job.epoch)
        .bind(job.blocked_on.is_some() || in_place_of.is_some())
        .bind(limit.window.map(|window| window.as_secs_f64().min(LONGEST_DEADLINE)))
        .bind(signed(amount))
        .fetch_one(&mut *tx)
        .await?;
        tx.commit().await?;
        self.note_use_of_a_limit();
        Ok(is_taken)
    }
}

/// Makes as many waiting steps ready as each limit has room for, and forgets limits that are not in use.
/// A step whose wait was stored only after its limit was forgotten is woken to ask again. A key that begins
/// with `$` names a budget or a run, which wake their own waiters.
pub(crate) async fn wake_waiters(db: &Db) -> Result<(), Error> {
    let woken = sqlx::query(concat!(
        "WITH idle AS (
             DELETE FROM tidegate.limits WHERE key IN (
                 SELECT key FROM tidegate.limits l WHERE used_at < now() - interval '1 minute'
                 AND (held_until IS NULL OR held_until <= tidegate.now())
                 AND NOT EXISTS (SELECT FROM tidegate.limit_uses u WHERE u.key = l.key AND u.expires_at > tidegate.now())
                 AND NOT EXISTS (SELECT FROM tidegate.jobs WHERE blocked_on = l.key AND woken_at IS NULL AND NOT paused)
                 AND NOT EXISTS (SELECT FROM tidegate.permits p WHERE p.key = l.key AND ",
        permit_stands!(),
        ") FOR UPDATE SKIP LOCKED)
         ), released AS (
             DELETE FROM tidegate.held_steps WHERE (run_id, step_id, key) IN (
                 SELECT run_id, step_id, key FROM tidegate.held_steps h
                 WHERE NOT EXISTS (SELECT FROM tidegate.limits l WHERE l.key = h.key AND held_until > tidegate.now()) FOR UPDATE SKIP LOCKED)
         ), next AS MATERIALIZED (
             SELECT waiter.* FROM tidegate.limits l, LATERAL (
                 SELECT run_id, seat FROM tidegate.jobs WHERE blocked_on = l.key AND woken_at IS NULL AND NOT paused
                 ORDER BY priority DESC, run_at LIMIT greatest(0, ",
        room!(),
        " - ",
        on_their_way!(),
        ") FOR UPDATE SKIP LOCKED) waiter
         ), orphans AS MATERIALIZED (
             SELECT run_id, seat FROM tidegate.jobs WHERE blocked_on NOT LIKE '$%' AND woken_at IS NULL AND NOT paused
             AND NOT EXISTS (SELECT FROM tidegate.limits WHERE key = blocked_on) FOR UPDATE SKIP LOCKED
         )
         UPDATE tidegate.jobs j SET woken_at = now() FROM (TABLE next UNION ALL TABLE orphans) next
         WHERE (j.run_id, j.seat) = (next.run_id, next.seat)"
    ));
    if woken.execute(db.pool()).await?.rows_affected() > 0 {
        db.hints().announce([Hint::Jobs]);
    }
    Ok(())
}
