//! A run's attempts, one to a line, each with a bar that shows when it ran.

use chrono::{DateTime, Utc};
use tidegate_engine::runs::{Attempt, Step};

use crate::terminal::table::{brief, table, time};

const BAR_WIDTH: f64 = 20.0;

pub fn timeline(steps: &[Step]) -> String {
    let attempts = || steps.iter().flat_map(|step| &step.attempts);
    let end_of = |attempt: &Attempt| attempt.finished_at.unwrap_or_else(Utc::now).max(attempt.started_at);
    let whole = attempts().map(|attempt| attempt.started_at).min().zip(attempts().map(end_of).max());
    let bar = |attempt: &Attempt| {
        let Some((first, last)) = whole else { return String::new() };
        let column = |at: DateTime<Utc>| {
            ((at - first).as_seconds_f64() / (last - first).as_seconds_f64() * (BAR_WIDTH - 1.0)) as usize
        };
        let (from, to) = (column(attempt.started_at), column(end_of(attempt)));
        format!("{:·<1$}", "·".repeat(from) + &"█".repeat(to - from + 1), BAR_WIDTH as usize)
    };
    let mut rows = Vec::new();
    for step in steps {
        let name = step.branch.map_or(step.node.clone(), |branch| format!("{}[{branch}]", step.node))
            + &step.child_run.map(|child| format!(" {child}")).unwrap_or_default();
        let mut row =
            |cells: [String; 6]| rows.push([step.id.to_string(), name.clone()].into_iter().chain(cells).collect());
        let error = |error: &Option<String>| brief(error.as_deref().unwrap_or_default(), 100);
        for attempt in &step.attempts {
            let took = format!("{:.1} s", (end_of(attempt) - attempt.started_at).as_seconds_f64());
            row([
                attempt.attempt.to_string(),
                attempt.outcome.to_string(),
                time(attempt.started_at),
                took,
                bar(attempt),
                error(&attempt.error),
            ]);
        }
        if step.attempts.is_empty() || step.run_at.is_some() {
            let due = step.run_at.map(time).unwrap_or_default();
            row([String::new(), step.status.to_string(), due, String::new(), String::new(), error(&step.error)]);
        }
    }
    table(&["STEP", "NODE", "TRY", "STATUS", "START", "TOOK", "TIMELINE", "ERROR"], rows)
}
