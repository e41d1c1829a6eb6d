//! A backtest in words.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::json;
use tidegate_backtest::{Case, CaseSummary, Comparison, Mark, Piece, Plan, Rating, Report, Tally};
use tidegate_engine::{RunId, runs::Run};

use crate::{
    commands::spending::money,
    terminal::table::{brief, counted, table},
};

fn word(name: impl Serialize) -> String {
    json!(name).as_str().unwrap_or_default().replace('_', " ")
}

pub fn plan(plan: &Plan) -> String {
    let mut lines =
        vec![format!("{} of `{}`, in version {}.", counted(plan.cases.len(), "case"), plan.workflow, plan.version)];
    let mut skipped: BTreeMap<&str, Vec<RunId>> = BTreeMap::new();
    plan.skipped.iter().for_each(|one| skipped.entry(&one.reason).or_default().push(one.run));
    lines.extend(
        skipped
            .iter()
            .map(|(reason, runs)| format!("Left out: {}, such as {}; {reason}.", counted(runs.len(), "run"), runs[0])),
    );
    lines.extend((!plan.affected.is_empty()).then(|| format!("The change touches: {}.", plan.affected.join(", "))));
    let estimate = &plan.estimate;
    lines.push(match estimate.calls {
        0 => "No paid call is expected.".to_owned(),
        calls => format!(
            "Up to {}, of about {} tokens. Cost: {}.",
            counted(calls, "paid call"),
            estimate.tokens,
            money(estimate.usd)
        ),
    });
    lines.into_iter().chain(plan.warnings.clone()).collect::<Vec<_>>().join("\n")
}

fn ending(case: &CaseSummary) -> String {
    case.error.clone().or(case.stopped.as_ref().map(|reason| format!("stopped: {reason}"))).unwrap_or_default()
}

pub fn report(report: &Report, run: &Run) -> String {
    let of_case = |case: &CaseSummary| {
        vec![
            case.number.to_string(),
            case.title.as_ref().map_or(case.original.to_string(), |title| brief(title, 36)),
            word(case.by_distance),
            word(case.by_judge),
            word(case.by_checks),
            format!("{} → {}", money(case.old_cost_usd), money(case.new_cost_usd)),
            format!("{:.1} → {:.1} s", case.old_seconds, case.new_seconds),
            if case.error.is_some() || case.by_distance == Rating::NotCompared {
                brief(&ending(case), 100)
            } else {
                String::new()
            },
        ]
    };
    let of_measure = |(measure, tally): (&str, Option<&Tally>)| {
        let Tally { better, worse, same, changed, not_compared } = tally?;
        Some(
            [measure.to_owned()]
                .into_iter()
                .chain([better, worse, same, changed, not_compared].map(usize::to_string))
                .collect(),
        )
    };
    let measures = [
        ("distance", Some(&report.by_distance)),
        ("judge", report.by_judge.as_ref()),
        ("checks", report.by_checks.as_ref()),
    ];
    let paid_calls: i64 = report.cases.iter().map(|case| case.paid_calls).sum();
    let parts = [
        table(
            &["CASE", "RUN", "DISTANCE", "JUDGE", "CHECKS", "COST", "TIME", ""],
            report.cases.iter().map(of_case).collect(),
        ),
        table(
            &["BY", "BETTER", "WORSE", "SAME", "CHANGED", "NOT COMPARED"],
            measures.into_iter().filter_map(of_measure).collect(),
        ),
        format!(
            "The cases made {}. Cost in all: {}.",
            counted(paid_calls as usize, "paid call"),
            money(run.usage.cost_usd)
        ),
    ];
    Vec::from_iter(parts.into_iter().chain(report.warnings.clone()).chain([report.summary.clone()])).join("\n")
}

fn marked(pieces: &[Piece]) -> String {
    let piece = |Piece { mark, text }: &Piece| {
        let (words, space) = text.split_at(text.trim_end().len());
        match mark {
            Mark::Kept => text.clone(),
            Mark::Removed => format!("[-{words}-]{space}"),
            Mark::Added => format!("{{+{words}+}}{space}"),
        }
    };
    pieces.iter().map(piece).collect()
}

fn comparison(comparison: &Comparison) -> String {
    let Comparison { at, verdict, old, new, ended_on, .. } = comparison;
    let mut parts =
        vec![format!("== {} {}", at, verdict.map(|verdict| format!("({})", word(verdict))).unwrap_or_default())];
    if !comparison.differs() {
        return format!("{}\nAs it was.", parts[0].trim_end());
    }
    let side = |name: &str, distance: Option<f64>, failed: &Option<Vec<String>>, text: &str| {
        let distance =
            distance.map(|distance| format!(", {:.0}% from the final", 100.0 * distance)).unwrap_or_default();
        let failed =
            failed.as_ref().filter(|failed| !failed.is_empty()).map(|failed| format!(", fails {}", failed.join(", ")));
        format!("-- {name}{distance}{}\n{text}", failed.unwrap_or_default())
    };
    let against_the_old = |pieces: &[Piece], text: &Option<String>| match text {
        None => "(It did not come here.)".to_owned(),
        Some(text) if pieces.is_empty() => text.clone(),
        Some(_) => marked(pieces),
    };
    parts.push(side("old", comparison.old_distance, &comparison.old_failed_checks, &against_the_old(&[], old)));
    parts.push(side(
        "new",
        comparison.new_distance,
        &comparison.new_failed_checks,
        &against_the_old(&comparison.difference, new),
    ));
    parts.extend(ended_on.is_some().then(|| side("final", None, &None, &against_the_old(&comparison.edits, ended_on))));
    parts.extend(comparison.note.as_ref().map(|note| format!("-- note\n{note}")));
    parts.extend(
        comparison.judge_says.as_ref().map(|reasons| format!("-- judge: {}\n{reasons}", word(comparison.by_judge))),
    );
    parts.join("\n")
}

pub fn case(Case { summary, comparisons }: &Case) -> String {
    let ran = if summary.played.is_empty() { "no node".to_owned() } else { summary.played.join(", ") };
    let head = format!("Case {}, of run {}. Ran again: {ran}.\n{}", summary.number, summary.original, ending(summary));
    Vec::from_iter([head.trim_end().to_owned()].into_iter().chain(comparisons.iter().map(comparison))).join("\n\n")
}
