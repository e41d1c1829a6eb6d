//! What one step hands to the next.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use tidegate_engine::{Error, OrFatal, StepResult};
use url::Url;

use crate::{
    contract::{Input, Judgement, Output},
    finding::{Checker, Finding, rounded},
    page::{Page, Particulars},
    profile::{Profile, Profiles},
    services::Ctx,
};

pub(crate) type Next = tidegate_engine::Next<State, Output>;

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct State {
    /// Without its `html`, once that is read.
    pub input: Input,
    pub profile: String,
    /// The day of the submit, so that a retry decides as the first attempt would have.
    pub today: NaiveDate,
    pub page: Page,
    pub particulars: Particulars,
    /// What of the page's bytes could not be read.
    pub loss: Option<String>,
    pub checkers: Vec<Checker>,
    pub findings: Vec<Finding>,
    pub judge: Option<Judgement>,
}

impl State {
    pub fn new(input: Input) -> Self {
        Self { input, ..Self::default() }
    }

    /// Refuses a patch that names no profile. It is empty until the page is fetched.
    pub fn check(&self, profiles: &Profiles) -> Result<(), Error> {
        match profiles.choose(Some(&self.profile), None) {
            Err(Error::Invalid { message, .. }) if !self.profile.is_empty() => {
                Err(Error::invalid("state.profile", message))
            }
            _ => Ok(()),
        }
    }

    pub fn profile<'a>(&self, ctx: &'a Ctx) -> StepResult<&'a Profile> {
        Ok(ctx.services().profiles.choose(Some(&self.profile), None).or_fatal()?.1)
    }

    pub fn url(&self) -> Option<Url> {
        self.page.url.as_ref()?.parse().ok()
    }

    pub fn overall_score(&self) -> Option<f64> {
        let scores = Vec::from_iter(self.findings.iter().filter_map(|finding| finding.score));
        (!scores.is_empty()).then(|| rounded(scores.iter().sum::<f64>() / scores.len() as f64))
    }

    pub fn coverage(&self) -> Option<f64> {
        self.findings.iter().find_map(|finding| finding.coverage)
    }

    pub fn overall_passed(&self) -> bool {
        self.findings.iter().all(|finding| finding.passed)
    }
}
