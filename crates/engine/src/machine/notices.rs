//! Which of a transition's events are occasions for a notice.

use serde::Serialize;
use serde_json::Value;

use crate::{
    machine::rows::{EventRow, RunRow},
    model::{ids::RunId, occasion::Occasion, status::EventKind},
};

/// An occasion, with all that destinations are matched by.
#[derive(Serialize)]
pub(crate) struct Notice<'a> {
    run_id: RunId,
    event_id: i64,
    tenant: &'a str,
    workflow: &'a str,
    is_child: bool,
    occasion: Occasion,
    gate_id: &'a Value,
    /// Whether each destination sends it only once its own patience with the gate has run out.
    is_timer: bool,
    at: chrono::DateTime<chrono::Utc>,
}

/// The notices that `events` give rise to. `runs` are in the order of their ids.
pub(crate) fn of<'a>(runs: &[&'a RunRow], events: &'a [EventRow]) -> Vec<Notice<'a>> {
    let notices = events.iter().flat_map(|event| occasions(event).iter().map(move |occasion| (event, *occasion)));
    let notice = |(event, occasion): (&'a EventRow, Occasion)| {
        let run = runs[runs.binary_search_by_key(&event.run_id, |run| run.id).ok()?];
        Some(Notice {
            run_id: run.id,
            event_id: event.id,
            tenant: &run.tenant,
            workflow: &run.workflow,
            is_child: run.parent_id.is_some(),
            occasion,
            gate_id: if occasion == Occasion::RunParked { &Value::Null } else { &event.data.own["gate_id"] },
            is_timer: event.kind == EventKind::GateOpened && occasion == Occasion::GateOverdue,
            at: event.at,
        })
    };
    notices.filter_map(notice).collect()
}

fn occasions(event: &EventRow) -> &'static [Occasion] {
    match event.kind {
        EventKind::GateOpened => &[Occasion::GateOpened, Occasion::GateOverdue, Occasion::RunParked],
        EventKind::GateReminder | EventKind::GateEscalated => &[Occasion::GateOverdue],
        EventKind::RunWaiting | EventKind::RunPaused => &[Occasion::RunParked],
        EventKind::RunFinished => match event.data.own["status"].as_str() {
            Some("succeeded") => &[Occasion::RunSucceeded],
            Some("failed") => &[Occasion::RunFailed],
            _ => &[Occasion::RunCancelled],
        },
        _ => &[],
    }
}
