//! A checker's work, and the score that code makes of it.

use std::collections::BTreeMap;

use crate::{
    finding::{Checker, Code, Finding, Issue, Reach, Status, rounded},
    profile::Profile,
};

/// More of one kind than this are counted, and not listed.
const MOST_OF_A_KIND: usize = 50;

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
        issues.retain(|issue| *counts.entry(issue.code).and_modify(|count| *count += 1).or_insert(1) <= MOST_OF_A_KIND);
        counts.retain(|_, count| *count > MOST_OF_A_KIND);
        notes.extend(counts.iter().map(|(code, count)| {
            format!("Of {count} issues of the kind {code}, the first {MOST_OF_A_KIND} are listed.")
        }));
        let mut finding = Finding {
            agent,
            status: Status::NotChecked,
            passed: false,
            score: None,
            coverage,
            issues,
            dismissed: Vec::new(),
            unlisted: counts.into_iter().map(|(code, count)| (code, count - MOST_OF_A_KIND)).collect(),
            reach,
            recommendations: Vec::new(),
            notes,
        };
        finding.score_by(profile);
        finding
    }
}

impl Finding {
    /// Sets all that follows from the issues that count.
    pub fn score_by(&mut self, profile: &Profile) {
        let unlisted = self.unlisted.iter().flat_map(|(code, count)| std::iter::repeat_n(*code, *count));
        let codes = Vec::from_iter(self.issues.iter().map(|issue| issue.code).chain(unlisted));
        let score = rounded((1.0 - codes.iter().filter_map(|code| profile.weights.get(code)).sum::<f64>()).max(0.0));
        let is_sound = profile.pass_at.get(&self.agent).is_some_and(|least| score >= *least)
            && codes.iter().all(|code| !code.is_blocking());
        self.status = match self.reach {
            Reach::BrokenOff => Status::Error,
            _ if !is_sound => Status::Failed,
            Reach::TooLittle => Status::NotChecked,
            Reach::Part => Status::PartlyChecked,
            Reach::Whole => Status::Passed,
        };
        self.passed = self.status == Status::Passed;
        // What was found is a fault however little was read; what was not found is no merit.
        self.score = Some(score).filter(|_| self.reach <= Reach::Part || !is_sound);
        self.recommendations.clear();
        for Issue { recommendation, .. } in &self.issues {
            self.recommendations
                .extend((!self.recommendations.contains(recommendation)).then(|| recommendation.clone()));
        }
    }
}
