//! Connections that are kept between the statements of a busy moment.
//!
//! A pool tests each connection that comes back, and hands out the one that has rested longest, whose
//! server process has fallen out of the processor's caches. Both cost more than a small commit does.

use std::{
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use sqlx::{PgPool, Postgres, pool::PoolConnection};

use crate::model::error::Error;

/// A connection goes back to the pool once it has not been used for about this long.
const KEPT_FOR: Duration = Duration::from_millis(5);

#[derive(Clone)]
pub(crate) struct Lines {
    pool: PgPool,
    kept: Arc<Mutex<Kept>>,
}

#[derive(Default)]
struct Kept {
    connections: Vec<(PoolConnection<Postgres>, Instant)>,
    is_watched: bool,
}

impl Lines {
    pub fn new(pool: PgPool) -> Self {
        Self { pool, kept: Arc::default() }
    }

    #[crate::model::compiled_once]
    pub async fn take(&self) -> Result<PoolConnection<Postgres>, Error> {
        let kept = self.kept().connections.pop();
        match kept {
            Some((connection, _)) => Ok(connection),
            None => Ok(self.pool.acquire().await?),
        }
    }

    /// Only for a connection whose statement has succeeded. A pool with none to spare gets it back at once.
    pub fn keep(&self, connection: PoolConnection<Postgres>) {
        if self.pool.num_idle() == 0 && self.pool.size() >= self.pool.options().get_max_connections() {
            return;
        }
        let mut kept = self.kept();
        kept.connections.push((connection, Instant::now()));
        if !std::mem::replace(&mut kept.is_watched, true) {
            tokio::spawn(self.clone().give_back_when_idle());
        }
    }

    async fn give_back_when_idle(self) {
        loop {
            tokio::time::sleep(KEPT_FOR).await;
            let mut kept = self.kept();
            kept.connections.retain(|(_, since)| since.elapsed() < KEPT_FOR);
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
