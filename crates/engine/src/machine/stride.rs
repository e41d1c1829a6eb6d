//! Telling the commonest transition from the rest, so that it can be stored with less work.

use chrono::{DateTime, Utc};

use crate::{
    machine::rows::{EventRow, FieldRow, JobRow, RunRow, Writes},
    model::{graph::NodeKind, ids::RunId, status::RunStatus},
};

/// A run's row as it was, the version of that row, and the job that was held.
pub(crate) type Before<'a> = (&'a RunRow, i64, &'a JobRow);

/// A run counts on, and its job stays with its worker: at the same step, which told of its progress, or at the next.
///
/// `tidegate.advance` makes the rows from this, so a transition that would write anything else is no stride.
#[derive(Debug)]
pub(crate) struct Stride<'a> {
    pub run: &'a RunRow,
    pub version: i64,
    /// As it was held.
    pub job: &'a JobRow,
    pub notes: i32,
    pub next_node: Option<String>,
}

/// The strides of a round, in the order of their runs' ids, with their rows.
#[derive(Debug, Default)]
pub(crate) struct Strides<'a> {
    pub each: Vec<Stride<'a>>,
    pub fields: Vec<FieldRow>,
    pub events: Vec<EventRow>,
}

impl<'a> Strides<'a> {
    /// Takes them out of a round's `runs` and `writes`. `before` has the same runs in the same order.
    pub fn take(
        before: impl Iterator<Item = Before<'a>>,
        runs: &mut Vec<&'a RunRow>,
        writes: &mut Writes,
        now: DateTime<Utc>,
        share_a_queue: impl Fn(&JobRow, &JobRow) -> bool,
    ) -> Self {
        let stride = |((was, version, held), &run): (Before<'a>, &&'a RunRow)| {
            let mut jobs = writes.jobs.range((run.id, i32::MIN)..=(run.id, i32::MAX));
            let (job, next_node) = match (jobs.next()?, jobs.next(), jobs.next()) {
                ((_, Some(job)), None, _) if *job == JobRow { notes: job.notes, ..held.clone() } => (job, None),
                ((done, None), Some((_, Some(job))), None)
                    if *done == held.key() && follows(job, held, now) && share_a_queue(job, held) =>
                {
                    (job, Some(job.node.clone()))
                }
                _ => return None,
            };
            only_counts(was, run, job.step_id - held.step_id, now).then_some(Stride {
                run,
                version,
                job: held,
                notes: job.notes,
                next_node,
            })
        };
        let each = Vec::from_iter(before.zip(&*runs).filter_map(stride));
        let is_stride = |run: RunId| each.binary_search_by_key(&run, |stride| stride.run.id).is_ok();
        runs.retain(|run| !is_stride(run.id));
        writes.jobs.retain(|(run, _), _| !is_stride(*run));
        writes.steps.retain(|step| !is_stride(step.span.run_id));
        let fields = writes.fields.extract_if(.., |field| is_stride(field.run_id)).collect();
        let events = writes.events.extract_if(.., |event| is_stride(event.run_id)).collect();
        Self { each, fields, events }
    }
}

fn only_counts(was: &RunRow, run: &RunRow, steps: i32, now: DateTime<Utc>) -> bool {
    let is_plain = |run: &RunRow| {
        let RunRow { status, paused, budget_gate, wait, meter, error, .. } = run;
        status.is_moving() && !paused && budget_gate.is_none() && wait.is_none() && meter.is_none() && error.is_none()
    };
    is_plain(was)
        && is_plain(run)
        && (run.status, run.started_at) == (RunStatus::Running, was.started_at.or(Some(now)))
        && (run.last_step, run.main_steps) == (was.last_step + steps, was.main_steps + steps)
        && (run.id, run.wake_at, run.deadline_at) == (was.id, was.wake_at, was.deadline_at)
}

/// Whether `job` is the plain node after `done`, which the same worker has just begun.
fn follows(job: &JobRow, done: &JobRow, now: DateTime<Utc>) -> bool {
    (job.kind, job.step_id, job.source_step) == (NodeKind::Node, done.step_id + 1, done.step_id)
        && (job.worker_id, job.run_at, job.started_at) == (done.worker_id, now, Some(now))
        && (job.epoch, job.notes, job.failures, job.crashes) == (1, 1, 0, 0)
        && [job, done].iter().all(|job| !job.paused && job.blocked_on.is_none() && job.woken_at.is_none())
}
