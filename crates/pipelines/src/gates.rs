//! The settings that the gates of every pipeline share.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use tidegate_engine::{Error, GateTerms};

/// The note of a rejection that `abandon_hours` made.
pub const NOBODY_DECIDED: &str = "Nobody decided in time.";

/// Who may decide a pipeline's gates, and what happens while nobody does.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct GateConfig {
    /// The group that may decide, beside admins.
    pub group: Option<String>,
    /// How many different people must approve.
    pub quorum: Option<u32>,
    /// Whether the run's submitter is kept from approving.
    pub not_by_submitter: bool,
    /// How often to remind.
    pub remind_hours: Option<f64>,
    /// When to let `escalate_to` decide too.
    pub escalate_hours: Option<f64>,
    /// The second group.
    pub escalate_to: Option<String>,
    /// When to give the run up.
    pub abandon_hours: Option<f64>,
}

impl GateConfig {
    /// `give_up` is the decision that abandons the run.
    pub fn terms<D: Serialize>(&self, give_up: D) -> GateTerms<D> {
        let time = |hours: Option<f64>| hours.map(|hours| Duration::from_secs_f64(hours * 3600.0));
        let mut terms = self.group.iter().fold(GateTerms::new(), GateTerms::group);
        terms = self.quorum.into_iter().fold(terms, GateTerms::quorum);
        if self.not_by_submitter {
            terms = terms.not_by_submitter();
        }
        terms = time(self.remind_hours).into_iter().fold(terms, GateTerms::remind_every);
        if let Some((wait, group)) = time(self.escalate_hours).zip(self.escalate_to.as_ref()) {
            terms = terms.escalate_after(wait, group);
        }
        if let Some(wait) = time(self.abandon_hours) {
            terms = terms.decide_after(wait, give_up);
        }
        terms
    }

    /// Refuses a value out of range, naming its key.
    pub fn check(&self) -> Result<(), Error> {
        for (key, hours) in [
            ("remind_hours", self.remind_hours),
            ("escalate_hours", self.escalate_hours),
            ("abandon_hours", self.abandon_hours),
        ] {
            if hours.is_some_and(|hours| !(0.001..=876_000.0).contains(&hours)) {
                return Err(Error::invalid(key, "must be from 0.001 to 876000; leave it out for never"));
            }
        }
        for (key, group) in [("group", &self.group), ("escalate_to", &self.escalate_to)] {
            if group.as_ref().is_some_and(|group| group.trim().is_empty()) {
                return Err(Error::invalid(key, "is blank; name a group, or leave it out"));
            }
        }
        if self.quorum == Some(0) {
            return Err(Error::invalid("quorum", "must be at least 1; leave it out for one reviewer"));
        }
        if self.escalate_hours.is_some() != self.escalate_to.is_some() {
            let given = if self.escalate_to.is_some() { "escalate_to" } else { "escalate_hours" };
            return Err(Error::invalid(
                given,
                "is half of an escalation; give both `escalate_hours` and `escalate_to`",
            ));
        }
        Ok(())
    }
}
