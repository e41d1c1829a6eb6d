//! A checker's work, and the score that code makes of it.

use std::collections::BTreeMap;

use crate::{
    finding::{Checker, Code, Finding, Issue, Status, rounded},
    profile::Profile,
};

/// More of one kind than this are counted, and not listed.
const MOST_OF_A_KIND: usize = 50;

/// How much of its work a checker could do, the most first.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reach {
    #[default]
    Whole,
    Part,
    TooLittle,
    /// Its model failed for good.
    BrokenOff,
}

/// A checker's work so far. Nothing is ever taken out of it, so a model can neither raise a score nor erase an issue.
#[derive(Debug, Default)]
pub(crate) struct Work {
    pub issues: Vec<Issue>,
    pub notes: Vec<String>,
    pub coverage: Option<f64>,
    reach: Reach,
}

impl From<Vec<Issue>> for Work {
    fn from(issues: Vec<Issue>) -> Self {
        Self { issues, ..Self::default() }
    }
}

impl Work {
    /// From here on the checker cannot pass.
    pub fn falls_short(&mut self, reach: Reach, why: impl Into<String>) {
        self.reach = self.reach.max(reach);
        self.notes.push(why.into());
    }

    pub fn finish(self, agent: Checker, profile: &Profile) -> Finding {
        let (Self { mut issues, mut notes, coverage, reach }, mut counts) = (self, BTreeMap::<Code, usize>::new());
        let score =
            rounded((1.0 - issues.iter().filter_map(|issue| profile.weights.get(&issue.code)).sum::<f64>()).max(0.0));
        issues.retain(|issue| *counts.entry(issue.code).and_modify(|count| *count += 1).or_insert(1) <= MOST_OF_A_KIND);
        let too_many = counts.iter().filter(|(_, count)| **count > MOST_OF_A_KIND);
        notes.extend(too_many.map(|(code, count)| {
            format!("Of {count} issues of the kind {code}, the first {MOST_OF_A_KIND} are listed.")
        }));
        let is_sound = profile.pass_at.get(&agent).is_some_and(|least| score >= *least)
            && issues.iter().all(|issue| !issue.blocking);
        let status = match reach {
            Reach::BrokenOff => Status::Error,
            _ if !is_sound => Status::Failed,
            Reach::TooLittle => Status::NotChecked,
            Reach::Part => Status::PartlyChecked,
            Reach::Whole => Status::Passed,
        };
        let mut recommendations: Vec<String> = Vec::new();
        for issue in &issues {
            recommendations
                .extend((!recommendations.contains(&issue.recommendation)).then(|| issue.recommendation.clone()));
        }
        // What was found is a fault however little was read; what was not found is no merit.
        let score = Some(score).filter(|_| reach <= Reach::Part || !is_sound);
        Finding { agent, status, passed: status == Status::Passed, score, coverage, issues, recommendations, notes }
    }
}
