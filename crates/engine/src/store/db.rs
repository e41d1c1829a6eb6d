//! The handle to the database that every layer above passes down.

use std::{
    sync::{Arc, OnceLock},
    time::Duration,
};

use sqlx::{PgPool, postgres::PgPoolOptions};

use crate::{
    model::limits::Limits,
    store::{hints::Hints, lines::Lines},
};

/// A pool, with the limits and the wake-ups that go with it. Clones share everything.
#[derive(Clone)]
pub(crate) struct Db(Arc<Shared>);

struct Shared {
    pool: PgPool,
    limits: Limits,
    hints: Hints,
    lines: Lines,
    read_only: OnceLock<Db>,
}

impl Db {
    pub fn new(pool: PgPool, limits: Limits) -> Self {
        Self(Arc::new(Shared {
            hints: Hints::new(pool.clone()),
            lines: Lines::new(pool.clone()),
            pool,
            limits,
            read_only: OnceLock::new(),
        }))
    }

    pub fn pool(&self) -> &PgPool {
        &self.0.pool
    }

    /// The same database on a few connections that cannot write. The setting is one of the start-up, which a pooler either keeps
    /// to this client or refuses; a `SET` would reach its other clients.
    pub fn read_only(&self) -> &Self {
        self.0.read_only.get_or_init(|| {
            let options = (*self.pool().connect_options()).clone().options([("default_transaction_read_only", "on")]);
            let pool = PgPoolOptions::new().max_connections(3).idle_timeout(Duration::from_secs(5));
            Self::new(pool.connect_lazy_with(options), self.0.limits)
        })
    }

    pub fn limits(&self) -> &Limits {
        &self.0.limits
    }

    pub fn hints(&self) -> &Hints {
        &self.0.hints
    }

    pub fn lines(&self) -> &Lines {
        &self.0.lines
    }
}
