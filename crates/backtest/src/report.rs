//! A backtest in sum.

use std::cmp::Ordering;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tidegate_engine::RunId;

use crate::planning::{NEEDS_A_JUDGE, Plan};

/// A lead counts if chance alone would give one as large no more often than this.
const BY_CHANCE: f64 = 0.05;
/// With fewer cases, even a clean sweep is likelier than that.
const FEWEST_CASES: usize = 5;

/// How the new stands to the old, by one measure.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Rating {
    /// Better.
    Better,
    /// Worse. A case that fails is.
    Worse,
    /// The same, or as good.
    Same,
    /// It differs, and this measure cannot say whether for better or worse.
    Changed,
    /// The case was stopped before it showed.
    NotCompared,
}

impl Rating {
    pub(crate) fn by(in_favour: usize, against: usize) -> Self {
        match in_favour.cmp(&against) {
            Ordering::Greater => Self::Better,
            Ordering::Less => Self::Worse,
            Ordering::Equal => Self::Same,
        }
    }
}

/// One case, less its texts.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct CaseSummary {
    /// From 1. Its texts are in the backtest's artifact `case-NUMBER.json`.
    pub number: usize,
    /// The past run.
    pub original: RunId,
    /// Its title.
    pub title: Option<String>,
    /// The sandboxed one.
    pub run: RunId,
    /// Whether any proposal or the output is other than it was.
    pub differs: bool,
    /// By the distance to what the reviewer ended on.
    pub by_distance: Rating,
    /// By the judge, if there is one.
    pub by_judge: Option<Rating>,
    /// By how many of the workflow's own checks fail, if it shows any.
    pub by_checks: Option<Rating>,
    /// Why the sandbox stopped it.
    pub stopped: Option<String>,
    /// Why it failed.
    pub error: Option<String>,
    /// The nodes that ran. The results of the others were copied.
    pub played: Vec<String>,
    /// What those nodes cost in the original; null if a price is unknown.
    pub old_cost_usd: Option<f64>,
    /// What was paid for them now.
    pub new_cost_usd: Option<f64>,
    /// How long they took in the original.
    pub old_seconds: f64,
    /// How long they took now.
    pub new_seconds: f64,
    /// The calls that were paid for now.
    pub paid_calls: i64,
    /// Whom those went to.
    pub models: Vec<String>,
}

/// The cases, counted by one measure.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Tally {
    /// See [`Rating`].
    pub better: usize,
    /// Likewise.
    pub worse: usize,
    /// Likewise.
    pub same: usize,
    /// Likewise.
    pub changed: usize,
    /// Likewise.
    pub not_compared: usize,
}

impl Tally {
    fn of(ratings: impl Iterator<Item = Rating> + Clone) -> Option<Self> {
        let count = |wanted| ratings.clone().filter(|rating| *rating == wanted).count();
        let [better, worse, same, changed, not_compared] =
            [Rating::Better, Rating::Worse, Rating::Same, Rating::Changed, Rating::NotCompared].map(count);
        Some(Self { better, worse, same, changed, not_compared }).filter(|tally| *tally != Self::default())
    }
}

/// A one-sided sign test.
fn leads(wins: usize, losses: usize) -> bool {
    let (throws, mut chance) = (wins + losses, 0.0);
    let mut of_exactly = 0.5_f64.powi(throws as i32);
    for lost in 0..=losses {
        chance += of_exactly;
        of_exactly *= (throws - lost) as f64 / (lost + 1) as f64;
    }
    chance <= BY_CHANCE
}

/// What to make of a backtest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Conclusion {
    /// Every case came out as it was.
    NoDifference,
    /// More cases are better than chance explains.
    Better,
    /// More are worse, by the main measure or by the checks.
    Worse,
    /// There are enough cases, and neither side leads.
    NoClearDifference,
    /// Too few cases were rated, some failed or were stopped, or the model on trial was never asked.
    CannotTell,
}

/// A backtest in sum. It is the output of the backtest's run.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    /// The workflow.
    pub workflow: String,
    /// By the judge if there is one, or else by distance; and by the checks.
    pub conclusion: Conclusion,
    /// The conclusion in a sentence.
    pub summary: String,
    /// By the distance to what the reviewers ended on.
    pub by_distance: Tally,
    /// By the judge.
    pub by_judge: Option<Tally>,
    /// By the workflow's own checks.
    pub by_checks: Option<Tally>,
    /// What limits the conclusion.
    pub warnings: Vec<String>,
    /// The cases.
    pub cases: Vec<CaseSummary>,
}

impl Report {
    pub(crate) fn of(plan: &Plan, cases: Vec<CaseSummary>) -> Self {
        let by_distance = Tally::of(cases.iter().map(|case| case.by_distance)).unwrap_or_default();
        let by_judge = Tally::of(cases.iter().filter_map(|case| case.by_judge));
        let by_checks = Tally::of(cases.iter().filter_map(|case| case.by_checks));
        let (measure, main) =
            by_judge.as_ref().map_or(("distance to the reviewers' texts", &by_distance), |tally| ("the judge", tally));
        let failed = cases.iter().filter(|case| case.error.is_some()).count();
        let doubt = match failed {
            0 if !plan.change.models.is_empty() && cases.iter().all(|case| case.paid_calls == 0) => Some(
                "no model was called. The runs used the one on trial already, or none of them asks its role".to_owned(),
            ),
            0 => None,
            _ => Some(format!("{failed} of {} cases failed, where their runs had succeeded", cases.len())),
        };
        let (conclusion, summary) =
            conclude((measure, main), by_checks.as_ref(), cases.iter().any(|case| case.differs), doubt);

        let mut warnings = Vec::from_iter(plan.warnings.iter().filter(|warning| *warning != NEEDS_A_JUDGE).cloned());
        if by_judge.is_none() && by_distance.changed > 0 {
            warnings.push(NEEDS_A_JUDGE.to_owned());
        }
        if by_judge.as_ref().is_some_and(|tally| tally.changed > 0) {
            warnings.push("The judge has not rated every case that changed; each says why.".to_owned());
        }
        let cut_short =
            cases.iter().filter(|case| case.stopped.is_some() && case.by_distance != Rating::NotCompared).count();
        if cut_short > 0 {
            warnings.push(format!(
                "Of the cases that count, {cut_short} stopped before their end, and are rated by what came before."
            ));
        }
        if plan.budget.is_none()
            && cases.iter().filter_map(|case| case.stopped.as_ref()).any(|reason| reason.contains("budget of 0 tokens"))
        {
            warnings.push(
                "Some requests have changed, and need paid calls. Give a budget (on the command line, `--budget-usd`)."
                    .to_owned(),
            );
        }
        if cases.iter().all(|case| case.played.is_empty() && case.stopped.is_none()) {
            warnings.push(
                "The change touches no step, so no node ran. Nodes that are named as `safe` run in any case."
                    .to_owned(),
            );
        }
        Self { workflow: plan.workflow.clone(), conclusion, summary, by_distance, by_judge, by_checks, warnings, cases }
    }
}

/// A side leads only if it does so however the cases that changed unrated would fall. A `doubt` keeps the change from passing.
fn conclude(
    (measure, main): (&str, &Tally),
    checks: Option<&Tally>,
    differs: bool,
    doubt: Option<String>,
) -> (Conclusion, String) {
    let measures = [(measure, main)].into_iter().chain(checks.map(|tally| ("the workflow's checks", tally)));
    let score = |(measure, Tally { better, worse, same, changed, .. }): (&str, &Tally)| {
        let unrated = if *changed > 0 { format!(", with {changed} that it cannot rate") } else { String::new() };
        format!("by {measure}, {better} better, {worse} worse and {same} the same{unrated}")
    };
    let (rated, at_worst) = (main.better + main.worse + main.same, main.worse + main.changed);
    let all = rated + main.changed + main.not_compared;
    if let Some(found) = measures.clone().find(|(_, tally)| leads(tally.worse, tally.better + tally.changed)) {
        return (Conclusion::Worse, format!("Worse: {}.", score(found)));
    }
    // The cases that were stopped may be just those that the change breaks.
    let stopped =
        (main.not_compared > 0).then(|| format!("{} of {all} cases could not be compared", main.not_compared));
    if let Some(doubt) = stopped.or(doubt) {
        return (Conclusion::CannotTell, format!("Cannot tell: {doubt}."));
    }
    if !differs {
        return (Conclusion::NoDifference, "No difference: every case came out as it was.".to_owned());
    }
    if leads(at_worst, main.better) {
        return (Conclusion::CannotTell, format!("Cannot tell: {}.", score((measure, main))));
    }
    // Among few cases chance can explain a large loss, which is no reason to pass it.
    let leans_worse = |tally: &Tally| (tally.worse + tally.changed).saturating_sub(tally.better) * 4 > all;
    if rated < FEWEST_CASES.max(main.changed) || measures.clone().any(|(_, tally)| leans_worse(tally)) {
        let scores = Vec::from_iter(measures.map(score)).join("; ");
        return (Conclusion::CannotTell, format!("Too few cases to tell: {scores}."));
    }
    match measures.clone().find(|(_, tally)| leads(tally.better, tally.worse + tally.changed)) {
        Some(found) => (Conclusion::Better, format!("Better: {}.", score(found))),
        None => (Conclusion::NoClearDifference, format!("No clear difference: {}.", score((measure, main)))),
    }
}

#[cfg(test)]
mod tests {
    use super::{Conclusion::*, *};

    #[test]
    fn a_lead_must_beat_chance_and_what_was_not_compared_never_passes() {
        for ([better, worse, same, changed, not_compared], expected) in [
            ([0, 4, 0, 0, 0], CannotTell),
            ([0, 5, 0, 0, 9], Worse),
            ([5, 0, 0, 0, 0], Better),
            ([50, 0, 0, 0, 1], CannotTell),
            ([1, 5, 0, 0, 0], CannotTell),
            ([0, 4, 1, 0, 0], CannotTell),
            ([1, 5, 44, 0, 0], NoClearDifference),
            ([0, 5, 0, 45, 0], CannotTell),
            ([0, 0, 44, 6, 0], CannotTell),
            ([6, 0, 0, 4, 0], NoClearDifference),
            ([1, 7, 0, 0, 0], Worse),
            ([0, 0, 6, 7, 0], CannotTell),
            ([474, 526, 0, 0, 0], NoClearDifference),
            ([473, 527, 0, 0, 0], Worse),
        ] {
            let tally = Tally { better, worse, same, changed, not_compared };
            assert_eq!(conclude(("x", &tally), None, true, None).0, expected, "{tally:?}");
        }
        let one_failed = Tally { better: 49, worse: 1, ..Tally::default() };
        assert_eq!(conclude(("x", &one_failed), None, true, Some("one failed".into())).0, CannotTell);
    }
}
