//! A pipeline's own tables.

use sqlx::PgPool;
use tidegate_engine::{
    Error,
    ops::{Migration, migrate, pending_migrations},
};

/// A list of migrations, with the name that the database knows it by.
#[derive(Debug, Clone, Copy)]
pub struct Tables {
    component: &'static str,
    migrations: &'static [Migration],
}

impl Tables {
    /// The first tables of `digest`, `study` and `research`. Databases hold them as one list, so it stays one and
    /// never grows: a change goes into a list of that pipeline's own, after this.
    pub const SHARED: Self = Self::new(
        "pipelines",
        &[
            Migration::new("news", include_str!("../migrations/0001_news.sql")),
            Migration::new("bible", include_str!("../migrations/0002_bible.sql")),
            Migration::new("scholarly", include_str!("../migrations/0003_scholarly.sql")),
            Migration::new("news_losses", include_str!("../migrations/0004_news_losses.sql")),
        ],
    );

    /// `component` is usually the pipeline's name. Once released, it never changes, and `migrations` only grows.
    pub const fn new(component: &'static str, migrations: &'static [Migration]) -> Self {
        Self { component, migrations }
    }

    /// The name that the database knows them by.
    pub fn component(&self) -> &'static str {
        self.component
    }

    /// Creates or upgrades them. The engine's tables must exist.
    pub async fn migrate(&self, pool: &PgPool) -> Result<(), Error> {
        migrate(pool, self.component, self.migrations).await
    }

    /// How many of the migrations the database lacks. It writes nothing.
    pub async fn pending(&self, pool: &PgPool) -> Result<usize, Error> {
        pending_migrations(pool, self.component, self.migrations).await
    }
}
