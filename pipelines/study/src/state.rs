//! What one step hands to the next.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sqlx::PgPool;
use tidegate_engine::Error;

use crate::{
    bible::{Language, Quote, Shelf},
    contract::{Input, Output, ReviewStatus, Risk, Specialist},
    services::Ctx,
};

pub(crate) type Next = tidegate_engine::Next<State, Output>;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct State {
    pub input: Input,
    pub passage: Quote,
    pub specialists: Vec<Specialist>,
    pub analyses: BTreeMap<Specialist, String>,
    pub risk: Risk,
    /// All that were ever raised.
    pub alerts: Vec<String>,
    pub review: Option<ReviewStatus>,
    pub reviewer_note: Option<String>,
    /// The analyses that the expert rewrote.
    #[serde(default)]
    pub edited: BTreeSet<Specialist>,
    /// The entry of the cache that a fresh study replaces, or one that the expert has seen since.
    pub replaces: Option<String>,
    /// The cached study that was sent to the expert.
    pub served: Option<Output>,
}

impl State {
    pub fn new(input: Input) -> Self {
        Self { input, ..Self::default() }
    }

    /// Refuses a patch of the input that comes too late to change which passage is studied.
    pub async fn check(&self, pool: &PgPool, tenant: &str) -> Result<(), Error> {
        if self.passage.reference.is_empty() {
            return Ok(());
        }
        let (asked, _) = self.input.resolve(pool, tenant).await?;
        if [Language::Pt, Language::En].iter().any(|language| asked.written(*language) == self.passage.reference) {
            return Ok(());
        }
        let fault =
            format!("comes after {} was looked up; to study another passage, fork at step 1", self.passage.reference);
        Err(Error::invalid("state.input", fault))
    }

    /// The entry of the cache that this study takes over. A fork in another language takes none.
    pub fn replaced(&self) -> Option<String> {
        let is_its_own =
            |key: &String| serde_json::from_str::<Value>(key).is_ok_and(|parts| parts[0] == json!(self.input.language));
        self.replaces.clone().filter(is_its_own)
    }

    pub fn shelf<'a>(&self, ctx: &'a Ctx) -> Shelf<'a> {
        Shelf { pool: ctx.pool(), tenant: ctx.tenant(), language: self.input.language }
    }
}

/// A specialist's job.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Assignment {
    pub specialist: Specialist,
    pub passage: Quote,
    pub cross_references: Vec<Quote>,
    pub language: Language,
}

/// What every prompt is given.
pub(crate) fn about(passage: &Quote, language: Language) -> Value {
    json!({ "reference": passage.reference, "text": passage.text, "language": language.pick("Brazilian Portuguese", "English") })
}
