//! The pipelines that ship with Tidegate. They use only the public library, as your own would.

/// Declares a constant for each template in the calling file's `prompts/`, and `PROMPTS` for them all.
macro_rules! prompts {
    ($pipeline:literal: $($constant:ident = $file:literal),+ $(,)?) => {
        $(pub(super) const $constant: tidegate_models::Prompt =
            tidegate_models::Prompt::new(concat!($pipeline, "/", $file), include_str!(concat!("prompts/", $file, ".j2")));)+

        #[doc = concat!("Every prompt of `", $pipeline, "`.")]
        pub(crate) const PROMPTS: tidegate_models::PromptSet = tidegate_models::PromptSet::new($pipeline, &[$($constant),+]);
    };
}

pub mod author;
pub mod digest;
pub mod documents;
mod gates;
mod judge;
mod language;
mod markdown;
#[cfg(any(test, fuzzing))]
pub mod properties;
mod prose;
pub mod research;
mod service;
mod small_model;
pub mod study;
mod text;
pub mod validate;

use sqlx::PgPool;
use tidegate_engine::{Error, ops::Migration};
use tidegate_models::PromptSet;

pub use gates::GateConfig;
pub use tidegate_sources::Fetcher;

/// The collection of the user's own documents, which `author` and `research` both draw on.
const SOURCES: &str = "sources";

/// What a built-in pipeline needs of the models.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Needs {
    /// The pipeline's name.
    pub name: &'static str,
    /// The roles that it asks for.
    pub roles: &'static [&'static str],
    /// Its prompts.
    pub prompts: PromptSet,
}

/// Each built-in pipeline.
pub const BUILT_IN: &[Needs] = &[
    Needs { name: author::NAME, roles: &[author::RESEARCH_ROLE, author::DRAFT_ROLE], prompts: author::PROMPTS },
    Needs { name: digest::NAME, roles: &[digest::SUMMARY_ROLE], prompts: digest::PROMPTS },
    Needs {
        name: research::NAME,
        roles: &[research::PLAN_ROLE, research::REPORT_ROLE, research::FACT_CHECK_ROLE],
        prompts: research::PROMPTS,
    },
    Needs { name: study::NAME, roles: &study::TIERS, prompts: study::PROMPTS },
    Needs { name: validate::NAME, roles: &[validate::CHECKER_ROLE, validate::JUDGE_ROLE], prompts: validate::PROMPTS },
];

const MIGRATIONS: &[Migration] = &[
    Migration::new("news", include_str!("../migrations/0001_news.sql")),
    Migration::new("bible", include_str!("../migrations/0002_bible.sql")),
    Migration::new("scholarly", include_str!("../migrations/0003_scholarly.sql")),
    Migration::new("news_losses", include_str!("../migrations/0004_news_losses.sql")),
];

/// Creates or upgrades the pipelines' own tables. The engine's must exist.
pub async fn migrate(pool: &PgPool) -> Result<(), Error> {
    tidegate_engine::ops::migrate(pool, "pipelines", MIGRATIONS).await
}

/// How many of this crate's migrations the database lacks. It writes nothing.
pub async fn pending_migrations(pool: &PgPool) -> Result<usize, Error> {
    tidegate_engine::ops::pending_migrations(pool, "pipelines", MIGRATIONS).await
}
