//! What must hold of the tables after every transaction.

use serde_json::json;

use super::memory::{Gate, Memory, of_run};
use crate::{
    machine::{rows::RunRow, wait::Wait},
    model::{
        graph::NodeKind,
        ids::GateId,
        route::Route,
        status::{EventKind, GateStatus, RunStatus, StepStatus},
    },
};

pub fn check(db: &Memory, run: &RunRow) {
    events_have_no_gaps(db, run);
    steps_commit_whole_and_once(db, run);
    gates_take_one_decision(db, run);
    the_run_moves_or_says_why_not(db, run);
}

fn events<'a>(
    db: &'a Memory,
    run: &RunRow,
) -> impl Iterator<Item = (i64, &'a (EventKind, serde_json::Value))> + use<'a> {
    db.events.range((run.id, 0)..=(run.id, i64::MAX)).map(|((_, id), event)| (*id, event))
}

fn events_have_no_gaps(db: &Memory, run: &RunRow) {
    assert!(events(db, run).map(|(id, _)| id).eq(1..=run.last_event));
    let ends_with_its_end = events(db, run).last().is_some_and(|(_, (kind, _))| *kind == EventKind::RunFinished);
    assert_eq!(ends_with_its_end, run.finished_at.is_some());
}

/// Each successful attempt changes one field, to its own number.
fn steps_commit_whole_and_once(db: &Memory, run: &RunRow) {
    let succeeded =
        || of_run(&db.steps, run.id).map(|(_, step)| step).filter(|(step, _)| step.status == StepStatus::Succeeded);
    let executed: Vec<_> = succeeded()
        .filter(|(step, _)| step.kind != NodeKind::Child)
        .map(|(step, _)| json!([step.step_id, step.attempt]))
        .collect();
    let changed: Vec<_> = of_run(&db.fields, run.id).map(|((_, step), value)| json!([step, value])).collect();
    let finishes =
        events(db, run).filter(|(_, (kind, data))| *kind == EventKind::StageFinish && data["child_run"].is_null());
    let mut announced: Vec<_> = finishes.map(|(_, (_, data))| json!([data["step"], data["attempt"]])).collect();
    announced.sort_by_key(|pair| pair[0].as_i64());
    assert!(executed == changed && executed == announced, "{executed:?} {changed:?} {announced:?}");

    let jobs = || of_run(&db.jobs, run.id).map(|(_, job)| job);
    assert!(jobs().all(|job| !db.steps.contains_key(&job.key())), "a finished step is also a job");
    assert!(
        jobs().rev().skip(1).all(|job| job.kind == NodeKind::Branch),
        "a job that is no branch has not the last seat"
    );
    let is_main = |kind: NodeKind| !matches!(kind, NodeKind::Branch | NodeKind::Child | NodeKind::Hook);
    let main_steps = of_run(&db.steps, run.id).map(|(_, (step, _))| (step.kind, step.source_step));
    let mut sources: Vec<i32> = main_steps
        .chain(jobs().map(|job| (job.kind, job.source_step)))
        .filter(|(kind, _)| is_main(*kind))
        .map(|(_, source)| source)
        .collect();
    sources.sort_unstable();
    assert!(sources.windows(2).all(|pair| pair[0] != pair[1]), "a step has two successors");

    for join in jobs().filter(|job| job.kind == NodeKind::Join) {
        let Some((_, Some(Route::FanOut(plan)))) = succeeded().rfind(|(step, _)| is_main(step.kind)) else {
            panic!("a join without a fan-out")
        };
        assert_eq!(db.steps.range((run.id, join.source_step + 1)..join.key()).count(), plan.count as usize);
    }
    assert!(
        jobs().all(|job| matches!(job.kind, NodeKind::Node | NodeKind::Join) || db.inputs.contains_key(&job.key()))
    );
}

fn gates_take_one_decision(db: &Memory, run: &RunRow) {
    let gates = || db.gates.iter().filter(|(_, gate)| gate.run_id == run.id);
    let open: Vec<_> = gates().filter(|(_, gate)| gate.status == GateStatus::Open).map(|(id, _)| *id).collect();
    assert_eq!(
        open,
        if let Some(Wait::Decision(gates)) = &run.wait { gates.iter().map(|gate| gate.id).collect() } else { vec![] }
    );

    let steps = of_run(&db.steps, run.id).map(|(key, (step, _))| (key, step.kind, step.source_step));
    let steps = steps.chain(of_run(&db.jobs, run.id).map(|(key, job)| (key, job.kind, job.source_step)));
    let mut acted_on = Vec::new();
    for (key, kind, source) in steps {
        match kind {
            NodeKind::Gate => acted_on.push((source, &db.inputs[key])),
            NodeKind::Gates => {
                let ids: Vec<GateId> = serde_json::from_value(db.inputs[key].clone()).unwrap();
                assert!(ids.iter().all(|id| db.gates[id].decision.is_some()), "a step acts on an undecided gate");
            }
            _ => {}
        }
    }
    acted_on.sort_by_key(|(source, _)| *source);
    let is_alone = |gate: &Gate| matches!(db.steps[&(run.id, gate.step_id)].1, Some(Route::Gate { .. }));
    let alone = gates().filter(|(_, gate)| is_alone(gate));
    let decided: Vec<_> = alone.filter_map(|(_, gate)| Some((gate.step_id, gate.decision.as_ref()?))).collect();
    assert_eq!(acted_on, decided);
}

fn the_run_moves_or_says_why_not(db: &Memory, run: &RunRow) {
    let jobs: Vec<_> = of_run(&db.jobs, run.id).map(|(_, job)| job).collect();
    let children: Vec<_> = db.live_children(run.id).collect();
    if run.finished_at.is_some() {
        assert!(
            jobs.is_empty()
                && children.is_empty()
                && run.wait.is_none()
                && run.wake_at.is_none()
                && run.status.is_finished()
        );
        return;
    }
    assert!(jobs.iter().all(|job| job.paused == run.paused));
    let wakes_by = |time| run.wake_at.is_some_and(|wake_at| wake_at <= time);
    assert!(!run.is_going() || run.deadline_at.is_none_or(wakes_by));
    let is_parked = match &run.wait {
        None => {
            assert!(jobs.len() == 1 && children.is_empty() && (jobs[0].kind == NodeKind::Hook) == run.error.is_some());
            false
        }
        Some(Wait::Branches(fan)) => {
            assert!(
                fan.live > 0
                    && fan.live as usize == jobs.len() + children.len()
                    && fan.live <= fan.plan.at_once.unwrap_or(u32::MAX)
            );
            jobs.is_empty() && children.iter().all(|child| child.status.is_parked())
        }
        Some(wait) => {
            assert!(jobs.is_empty() && children.is_empty(), "a parked run holds a job");
            match wait {
                Wait::Sleep { until, .. } => assert!(wakes_by(*until)),
                Wait::Decision(gates) => {
                    assert!(gates.iter().all(|gate| db.gates[&gate.id].deadline_at.is_none_or(wakes_by)))
                }
                Wait::Signal { node, until, .. } => {
                    assert!(until.is_none_or(wakes_by));
                    assert!(
                        db.signals.iter().all(|((to, _), name)| (*to, name) != (run.id, node)),
                        "a signal was missed"
                    );
                }
                Wait::Branches(_) => {}
            }
            true
        }
    };
    assert_eq!(
        (run.status == RunStatus::Paused, run.status == RunStatus::Waiting),
        (run.paused, is_parked && !run.paused)
    );
}
