//! Who acts, and how many must agree. The JSON of each is a stored format.

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::model::{ids::KeyId, json::canonical};

const NOTE: &str = "note";

/// Somebody who did something.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Person {
    /// Their key's name, or `cli:LOGIN`. Two people may have the same.
    pub name: String,
    /// Their key, unless they came by the command line or the library.
    pub key: Option<KeyId>,
}

impl Person {
    pub(crate) fn named(name: &str) -> Self {
        Self { name: name.to_owned(), key: None }
    }

    /// A sign-in link makes a key of its maker's `cli:LOGIN`, so a name joins the two.
    pub(crate) fn is(&self, other: &Self) -> bool {
        self.key.zip(other.key).map_or(self.name == other.name, |(own, other)| own == other)
    }
}

/// What a gate asks beyond one reviewer's word.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
#[non_exhaustive]
pub struct FourEyes {
    /// How many different people must give the same approval.
    pub quorum: u32,
    /// Whether the run's submitter is kept from approving.
    pub not_by_submitter: bool,
    /// Actions that, like `reject`, `abandon` and the decision `false`, are no approval and take effect at once.
    pub one_may: Vec<String>,
}

impl Default for FourEyes {
    fn default() -> Self {
        Self { quorum: 1, not_by_submitter: false, one_may: Vec::new() }
    }
}

impl FourEyes {
    pub(crate) fn binds(&self) -> bool {
        self.quorum > 1 || self.not_by_submitter
    }

    /// What is not known to be a refusal counts as an approval, so no new action gets round the rule.
    pub(crate) fn holds_for(&self, decision: &Value) -> bool {
        let is_refusal =
            |action| ["reject", "abandon"].contains(&action) || self.one_may.iter().any(|own| own == action);
        *decision != false && !decision["action"].as_str().is_some_and(is_refusal)
    }
}

/// One person's word towards a quorum.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Approval {
    /// Who gave it.
    pub by: Person,
    /// Their decision.
    pub decision: Value,
    /// When.
    pub at: DateTime<Utc>,
    /// False once somebody has approved something else since, such as a text with other edits.
    pub counts: bool,
}

impl Approval {
    /// Adds this to `approvals`, in place of its author's earlier one.
    pub(crate) fn join(self, approvals: &mut Vec<Self>) {
        approvals.retain(|earlier| !earlier.by.is(&self.by));
        for earlier in approvals.iter_mut() {
            earlier.counts = substance(&earlier.decision) == substance(&self.decision);
        }
        approvals.push(self);
    }

    /// The decision that `quorum` people agree on, with the notes of all who chose its action.
    pub(crate) fn agreed(approvals: &[Self], quorum: u32) -> Option<Value> {
        let mut decision = approvals.last()?.decision.clone();
        let alike = approvals.iter().filter(|approval| approval.decision["action"] == decision["action"]);
        let mut notes = Vec::from_iter(alike.filter_map(|approval| approval.decision[NOTE].as_str()));
        notes.dedup();
        if let Some(fields) = decision.as_object_mut().filter(|_| !notes.is_empty()) {
            fields.insert(NOTE.to_owned(), notes.join("\n\n").into());
        }
        (approvals.iter().filter(|approval| approval.counts).count() >= quorum as usize).then_some(decision)
    }
}

/// What people must agree on: all but their notes.
fn substance(decision: &Value) -> Value {
    let mut decision = canonical(decision);
    if let Some(fields) = decision.as_object_mut() {
        fields.retain(|name, value| !(value.is_null() || name == NOTE && value.is_string()));
    }
    decision
}
