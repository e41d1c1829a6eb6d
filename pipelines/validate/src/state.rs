//! What one step hands to the next.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use tidegate_engine::{Error, OrFatal, StepResult};
use tidegate_pipelines::text::{fold, sha256};
use tidegate_sources::as_url;
use url::{Position, Url};

use crate::{
    contract::{Changes, Input, Judgement, Output},
    finding::{Checker, Finding, rounded},
    history::Dismissals,
    page::{Page, Particulars},
    profile::{Profile, Profiles},
    services::Ctx,
};

pub(crate) type Next = tidegate_engine::Next<State, Output>;

/// What stands in the state for an input's `html` once that is read, so that the input stays one that a patch can be checked as.
pub(crate) const HTML_THAT_WAS_READ: &str = "(read)";

#[derive(Debug, Default, Serialize, Deserialize)]
pub(crate) struct State {
    pub input: Input,
    /// The input as it stood when the page was read. Only a patch makes the two differ.
    pub read_with: Option<Input>,
    pub profile: String,
    /// The day of the submit, so that a retry decides as the first attempt would have.
    pub today: NaiveDate,
    pub page: Page,
    pub particulars: Particulars,
    /// What of the page's bytes could not be read.
    pub loss: Option<String>,
    pub checkers: Vec<Checker>,
    pub findings: Vec<Finding>,
    #[serde(default)]
    pub dismissals: Dismissals,
    pub changes: Option<Changes>,
    pub judge: Option<Judgement>,
}

impl State {
    pub fn new(input: Input) -> Self {
        Self { input, ..Self::default() }
    }

    /// Refuses a patch that names another page than was read, or no profile. That is empty until the page is read.
    pub fn check(&self, profiles: &Profiles) -> Result<(), Error> {
        if self.read_with.as_ref().is_some_and(|read| (&read.url, &read.html) != (&self.input.url, &self.input.html)) {
            return Err(Error::invalid(
                "state.input",
                "comes after the page was read; to check another, fork at step 1",
            ));
        }
        match profiles.choose(Some(&self.profile), None) {
            Err(Error::Invalid { message, .. }) if !self.profile.is_empty() => {
                Err(Error::invalid("state.profile", message))
            }
            _ => Ok(()),
        }
    }

    pub fn profile_name(&self) -> &str {
        let is_patched = self.read_with.as_ref().is_some_and(|read| read.profile != self.input.profile);
        self.input.profile.as_ref().filter(|_| is_patched).unwrap_or(&self.profile)
    }

    pub fn profile<'a>(&self, ctx: &'a Ctx) -> StepResult<&'a Profile> {
        Ok(ctx.services().profiles.choose(Some(self.profile_name()), None).or_fatal()?.1)
    }

    pub fn url(&self) -> Option<Url> {
        self.page.url.as_ref()?.parse().ok()
    }

    /// What the checks of one page have in common: its address, or for a draft without one its canonical address, or else its title.
    pub fn page_key(&self) -> String {
        let address =
            [&self.input.url, &self.page.canonical_url].into_iter().flatten().find_map(|url| as_url(url.trim()));
        sha256(&match address {
            Some(url) => {
                let place = url[Position::BeforeHost..Position::AfterPath].trim_end_matches('/');
                format!("address {place}?{}", url.query().unwrap_or_default())
            }
            None if self.page.title.is_empty() => format!("text {}", self.page.body_text),
            None => format!("title {}", fold(&self.page.title)),
        })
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
