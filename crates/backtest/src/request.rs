//! What a backtest is asked to do.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tidegate_engine::{RunId, json::optional_time, spend::Budget};

/// A request for a backtest. As JSON, it is the body of `POST /v1/backtests`.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[schemars(rename = "BacktestRequest")]
pub struct Request {
    /// The workflow whose past runs are the cases.
    pub workflow: String,
    /// How many of the latest runs that succeeded; 50 by default.
    pub last: Option<u32>,
    /// Only runs of this project.
    pub project: Option<String>,
    /// Only runs submitted at or after this.
    #[serde(default, deserialize_with = "optional_time")]
    pub from: Option<DateTime<Utc>>,
    /// Only runs submitted before this.
    #[serde(default, deserialize_with = "optional_time")]
    pub to: Option<DateTime<Utc>>,
    /// These runs, in place of a filter.
    #[serde(default)]
    pub runs: Vec<RunId>,
    /// The runs of this set, in place of a filter.
    pub set: Option<String>,
    /// Keeps the chosen runs as the set of this name.
    pub save_set: Option<String>,
    /// What to try.
    #[serde(default)]
    pub change: Change,
    /// The nodes that have no effect but through their context, and are to be run as their code now is; or `all`.
    #[serde(default)]
    pub safe: Vec<String>,
    /// A model that compares each old proposal with the new one.
    pub judge: Option<String>,
    /// What it may spend. Without one it makes no paid call.
    pub budget: Option<Budget>,
    /// Asking again with the same key gives the same backtest.
    pub idempotency_key: Option<String>,
}

/// What a backtest tries.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Change {
    /// Templates, by the names of their prompts.
    pub prompts: BTreeMap<String, String>,
    /// Models, by their roles. `*` stands for each role that is not named.
    pub models: BTreeMap<String, String>,
    /// The workflow's version; by default the one that a new run would take.
    pub version: Option<i32>,
}
