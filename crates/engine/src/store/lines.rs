//! Connections that are kept between the statements on the way of a step.
//!
//! A pool tests each connection that comes back, and hands out the one that has rested longest. Its server process has
//! fallen out of the processor's caches, and may have yet to plan the statement. Each costs more than a small commit does.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use sqlx::{Connection, PgPool, Postgres, pool::PoolConnection};
use tokio::time::{sleep, timeout};

use crate::{model::error::Error, store::connection::TRUSTED_WHILE_IDLE};

/// A connection goes back to the pool once it has not been used for about this long.
const KEPT_FOR: Duration = Duration::from_millis(500);
/// The rest of the pool is for all other statements.
const MOST_KEPT_OF_TEN: u32 = 4;

#[derive(Clone)]
pub(crate) struct Lines {
    pool: PgPool,
    kept: Arc<Mutex<Kept>>,
}

#[derive(Default)]
struct Kept {
    /// The last is the one that was used last.
    connections: VecDeque<(PoolConnection<Postgres>, Instant)>,
    is_watched: bool,
}

impl Lines {
    pub fn new(pool: PgPool) -> Self {
        Self { pool, kept: Arc::default() }
    }

    #[crate::model::compiled_once]
    pub async fn take(&self) -> Result<PoolConnection<Postgres>, Error> {
        let kept = self.kept().connections.pop_back();
        let patience = self.pool.options().get_acquire_timeout();
        if let Some((mut connection, since)) = kept
            && (since.elapsed() < TRUSTED_WHILE_IDLE
                || matches!(timeout(patience, connection.ping()).await, Ok(Ok(()))))
        {
            return Ok(connection);
        }
        Ok(self.pool.acquire().await?)
    }

    /// Only for a connection whose statement has succeeded. A pool with none to spare gets back all that are kept.
    pub fn keep(&self, connection: PoolConnection<Postgres>) {
        let (size, mut kept) = (self.pool.options().get_max_connections(), self.kept());
        if self.pool.num_idle() == 0 && self.pool.size() >= size {
            return kept.connections.clear();
        }
        kept.connections.push_back((connection, Instant::now()));
        if kept.connections.len() > (size.saturating_mul(MOST_KEPT_OF_TEN) / 10) as usize {
            kept.connections.pop_front();
        }
        if !std::mem::replace(&mut kept.is_watched, true) {
            tokio::spawn(self.clone().give_back_when_idle());
        }
    }

    async fn give_back_when_idle(self) {
        loop {
            let is_open = self.pool.close_event().do_until(sleep(KEPT_FOR)).await.is_ok();
            let mut kept = self.kept();
            kept.connections.retain(|(_, since)| is_open && since.elapsed() < KEPT_FOR);
            kept.is_watched = !kept.connections.is_empty();
            if !kept.is_watched {
                return;
            }
        }
    }

    fn kept(&self) -> MutexGuard<'_, Kept> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
