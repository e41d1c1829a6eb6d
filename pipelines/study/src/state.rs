//! What one step hands to the next.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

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
    /// The entry of the cache that a fresh study replaces.
    pub replaces: Option<String>,
}

impl State {
    pub fn new(input: Input) -> Self {
        Self { input, ..Self::default() }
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
