//! The handle to the database that every layer above passes down.

use std::sync::Arc;

use sqlx::PgPool;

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
}

impl Db {
    pub fn new(pool: PgPool, limits: Limits) -> Self {
        Self(Arc::new(Shared { hints: Hints::new(pool.clone()), lines: Lines::new(pool.clone()), pool, limits }))
    }

    pub fn pool(&self) -> &PgPool {
        &self.0.pool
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
