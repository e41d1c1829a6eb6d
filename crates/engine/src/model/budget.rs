//! Budgets, and what a run that has met one shows.

use std::fmt;

use chrono::NaiveDate;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::model::error::Error;

/// The name of the gate at which a run waits for a higher budget.
pub const BUDGET_GATE: &str = "over_budget";

pub(crate) const BLOCKED_ON_BUDGET: &str = "$budget";

/// Sums of money are compared as floats, and this is far below any price.
const ROUNDING: f64 = 1e-12;

/// The most that may be spent. Whichever bound is met first holds.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Budget {
    /// In US dollars.
    pub usd: Option<f64>,
    /// In tokens, sent and received together.
    pub tokens: Option<u64>,
}

impl Budget {
    /// A budget with the bounds that are given.
    pub fn new(usd: Option<f64>, tokens: Option<u64>) -> Self {
        Self { usd, tokens }
    }

    pub(crate) fn check(&self, field: &str) -> Result<(), Error> {
        match self {
            Self { usd: None, tokens: None } => {
                Err(Error::invalid(field, "bounds nothing; give `usd`, `tokens` or both"))
            }
            Self { usd: Some(usd), .. } if !(0.0..=1e12).contains(usd) => {
                Err(Error::invalid(format!("{field}.usd"), "must be an amount from 0 up"))
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn covers(&self, amount: Amount) -> bool {
        self.usd.is_none_or(|usd| amount.usd <= usd + ROUNDING)
            && self.tokens.is_none_or(|tokens| amount.tokens <= tokens)
    }
}

impl fmt::Display for Budget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bounds = [self.usd.map(|usd| format!("${usd}")), self.tokens.map(|tokens| format!("{tokens} tokens"))];
        f.write_str(&bounds.into_iter().flatten().collect::<Vec<_>>().join(" and "))
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Amount {
    pub usd: f64,
    pub tokens: u64,
}

impl std::ops::Add for Amount {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { usd: self.usd + other.usd, tokens: self.tokens.saturating_add(other.tokens) }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Scope {
    Run,
    Tenant,
}

/// What the budget gate shows. Its JSON is a stored format.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Shortfall {
    pub message: String,
    pub scope: Scope,
    pub budget: Budget,
    pub spent: Amount,
    /// The worst case of the call that waits.
    pub needed: Amount,
    pub day: NaiveDate,
}

impl Shortfall {
    /// The flags of a decision that raises each bound to twice what the waiting call needs.
    pub fn doubled(&self) -> String {
        let least = self.spent + self.needed;
        let usd = self.budget.usd.map(|usd| format!("--usd {}", (usd.max(least.usd) * 200.0).ceil() / 100.0));
        let tokens =
            self.budget.tokens.map(|tokens| format!("--tokens {}", tokens.max(least.tokens).saturating_mul(2)));
        usd.into_iter().chain(tokens).collect::<Vec<_>>().join(" ")
    }
}

/// What [`BUDGET_GATE`] takes. It is in no workflow's graph.
pub fn budget_decision_schema() -> Value {
    let when_raising = json!({ "actions": ["raise"] });
    json!({
        "type": "object", "required": ["action"], "additionalProperties": false,
        "properties": {
            "action": { "enum": ["raise", "end"], "description": "`raise` sets a higher budget; `end` cancels the run." },
            "usd": { "type": ["number", "null"], "description": "The whole new budget in money.", "x-tidegate": when_raising },
            "tokens": { "type": ["integer", "null"], "description": "The whole new budget in tokens.", "x-tidegate": when_raising },
        },
    })
}
