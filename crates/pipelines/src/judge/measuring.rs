//! The inference judge on labelled claims, cross-validated.

use serde_json::Value;
use tidegate_models::Models;

use super::{
    Case,
    inference::{Reading, THRESHOLDS, Thresholds, read},
};

const FOLDS: usize = 5;
/// Of the contradicted claims.
const MOST_PASSED: f64 = 0.04;
const RELEVANCES: [f32; 5] = [-4.0, -3.0, -2.0, -1.0, 0.0];

/// A row for each label and a column for each verdict: supported, contradicted, insufficient.
#[derive(Debug, Default)]
struct Confusion([[f64; 3]; 3]);

impl Confusion {
    fn of(pairs: impl Iterator<Item = (usize, usize)>) -> Self {
        let mut counts = Self::default();
        pairs.for_each(|(label, verdict)| counts.0[label][verdict] += 1.0);
        counts
    }

    fn macro_f1(&self) -> f64 {
        let occurrences = |class: usize| (0..3).map(|other| self.0[class][other] + self.0[other][class]).sum::<f64>();
        (0..3).map(|class| 2.0 * self.0[class][class] / occurrences(class)).sum::<f64>() / 3.0
    }

    fn share_passed(&self) -> f64 {
        self.0[1][0] / self.0[1].iter().sum::<f64>()
    }
}

/// `support` stops at -5: lower, it would pass what is merely on the subject.
fn grid() -> Vec<Thresholds> {
    let mut grid = Vec::new();
    for relevance in RELEVANCES {
        for support in [0.0, -1.0, -2.0, -3.0, -4.0, -5.0] {
            grid.extend([3.0, 2.0, 1.0].map(|lead| Thresholds { relevance, support, lead }));
        }
    }
    grid
}

/// Pairs that share a claim or a paper, directly or through others, are in one fold.
fn folds(cases: &[Case]) -> Vec<usize> {
    let mut groups = Vec::from_iter(0..cases.len());
    for (one, case) in cases.iter().enumerate() {
        for other in
            (0..one).filter(|other| cases[*other].claim == case.claim || cases[*other].evidence == case.evidence)
        {
            let (from, to) = (groups[one].max(groups[other]), groups[one].min(groups[other]));
            groups.iter_mut().filter(|group| **group == from).for_each(|group| *group = to);
        }
    }
    let firsts = Vec::from_iter((0..cases.len()).filter(|place| groups[*place] == *place));
    groups.iter().map(|group| firsts.binary_search(group).unwrap() % FOLDS).collect()
}

/// With `TIDEGATE_TEST_FULL_SIZE` and `--nocapture`, this prints the figures in `docs/research.md`.
/// Otherwise it holds the thresholds in use to every fifth pair, which is what CI has time for.
#[tokio::test]
#[ignore = "needs TIDEGATE_TEST_DATA"]
async fn on_real_claims_the_judge_reaches_its_figures() {
    let file = std::path::Path::new(&std::env::var_os("TIDEGATE_TEST_DATA").unwrap()).join("claims/scifact.jsonl");
    let (text, is_full_size) =
        (std::fs::read_to_string(file).unwrap(), std::env::var_os("TIDEGATE_TEST_FULL_SIZE").is_some());
    let lines = text.lines().step_by(if is_full_size { 1 } else { 5 });
    let rows = Vec::from_iter(lines.map(|line| line.parse::<Value>().unwrap()));
    let label =
        |row: &Value| ["SUPPORT", "CONTRADICT", "NOT_ENOUGH_INFO"].iter().position(|label| row["label"] == *label);
    let labels = Vec::from_iter(rows.iter().map(|row| label(row).unwrap()));
    let cases: Vec<Case> = serde_json::from_value(rows.into()).unwrap();
    let readings: Vec<Reading> = read(&Models::new(&Default::default()).unwrap(), &cases, RELEVANCES[0]).await.unwrap();

    let verdicts = readings.iter().zip(&cases).map(|(read, case)| read.weigh(case, THRESHOLDS).verdict as usize);
    let in_use = Confusion::of(labels.iter().copied().zip(verdicts));
    assert!(in_use.macro_f1() >= 0.68 && in_use.0[1][0] <= 1.0, "{in_use:?}");
    if is_full_size {
        cross_validate(&cases, &labels, &readings);
    }
}

fn cross_validate(cases: &[Case], labels: &[usize], readings: &[Reading]) {
    let (grid, folds) = (grid(), folds(cases));
    let verdicts = |least: &Thresholds| {
        Vec::from_iter(readings.iter().zip(cases).map(|(read, case)| read.weigh(case, *least).verdict as usize))
    };
    let verdicts = Vec::from_iter(grid.iter().map(verdicts));
    // The best F1 among the thresholds that pass few enough; the strictest of equals.
    let best_without = |fold: usize| {
        let merit = |choice: &usize| {
            let seen = (0..cases.len()).filter(|pair| folds[*pair] != fold);
            let counts = Confusion::of(seen.map(|pair| (labels[pair], verdicts[*choice][pair])));
            counts.macro_f1() - 10.0 * (counts.share_passed() - MOST_PASSED).max(0.0)
        };
        (0..grid.len()).rev().max_by(|a, b| merit(a).total_cmp(&merit(b))).unwrap()
    };
    let chosen = Vec::from_iter((0..FOLDS).map(best_without));
    let unseen = Confusion::of((0..cases.len()).map(|pair| (labels[pair], verdicts[chosen[folds[pair]]][pair])));
    println!("cross-validated macro F1 {:.3}, {unseen:?}", unseen.macro_f1());
    assert_eq!(grid[best_without(FOLDS)], THRESHOLDS, "those in use are the ones that all the pairs choose");
    assert!(unseen.macro_f1() >= 0.72 && unseen.share_passed() <= MOST_PASSED);
}
