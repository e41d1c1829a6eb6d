//! The tables, in memory, with the keys that Postgres would enforce.

use std::collections::BTreeMap;

use chrono::{DateTime, Utc};
use serde_json::Value;

use crate::{
    machine::{
        batch::Store,
        message::{History, Live, PastStep},
        rows::{JobKey, JobRow, RunRow, Writes},
    },
    model::{
        error::Error,
        graph::NodeKind,
        ids::{GateId, RunId},
        route::Route,
        status::{EventKind, GateStatus, RunStatus, StepStatus},
    },
};

pub struct Gate {
    pub run_id: RunId,
    pub step_id: i32,
    pub status: GateStatus,
    pub deadline_at: Option<DateTime<Utc>>,
    pub decision: Option<Value>,
}

#[derive(Default)]
pub struct Memory {
    pub now: DateTime<Utc>,
    pub runs: BTreeMap<RunId, RunRow>,
    pub jobs: BTreeMap<JobKey, JobRow>,
    pub inputs: BTreeMap<JobKey, Value>,
    pub steps: BTreeMap<JobKey, (PastStep, Option<Route>)>,
    pub attempts: BTreeMap<(JobKey, i32), ()>,
    pub fields: BTreeMap<JobKey, Option<Value>>,
    pub events: BTreeMap<(RunId, i64), (EventKind, Value)>,
    pub gates: BTreeMap<GateId, Gate>,
    /// Those that were not delivered.
    pub signals: BTreeMap<(RunId, i64), String>,
}

#[track_caller]
fn insert<K: Ord + std::fmt::Debug, V>(table: &mut BTreeMap<K, V>, key: K, row: V) {
    assert!(!table.contains_key(&key), "duplicate key {key:?}");
    table.insert(key, row);
}

pub fn of_run<V>(table: &BTreeMap<JobKey, V>, run: RunId) -> impl DoubleEndedIterator<Item = (&JobKey, &V)> {
    table.range((run, i32::MIN)..=(run, i32::MAX))
}

impl Memory {
    /// What `tidegate.start_runs` does. `adjust` sets what the request would.
    pub fn start(&mut self, id: RunId, workflow: &str, adjust: impl FnOnce(&mut RunRow)) {
        let mut run = RunRow {
            id,
            root_id: id,
            parent_id: None,
            parent_step: None,
            parent_node: None,
            parent_source: None,
            ancestors: Vec::new(),
            thread: None,
            remembers: false,
            tenant: String::new(),
            workflow: workflow.to_owned(),
            version: 1,
            priority: 0,
            hook_node: workflow.ends_with(['0', '2']).then(|| "hook".to_owned()),
            deadline_seconds: None,
            execution_seconds: None,
            created_at: self.now,
            budget: None,
            budget_gate: None,
            status: RunStatus::Queued,
            paused: false,
            last_event: 0,
            last_step: 1,
            main_steps: 0,
            wait: None,
            wake_at: None,
            deadline_at: None,
            meter: None,
            started_at: None,
            finished_at: None,
            error: None,
            output: None,
        };
        adjust(&mut run);
        let job = JobRow {
            run_id: id,
            step_id: 1,
            root_id: run.root_id,
            tenant: String::new(),
            workflow: workflow.to_owned(),
            version: 1,
            priority: 0,
            node: "0".to_owned(),
            kind: NodeKind::Node,
            source_step: 0,
            run_at: self.now,
            paused: false,
            blocked_on: None,
            woken_at: None,
            epoch: 0,
            worker_id: None,
            started_at: None,
            notes: 0,
            failures: 0,
            crashes: 0,
        };
        insert(&mut self.jobs, job.key(), job);
        insert(&mut self.runs, id, run);
    }

    pub fn live_children(&self, parent: RunId) -> impl Iterator<Item = &RunRow> {
        self.runs.values().filter(move |run| run.parent_id == Some(parent) && run.finished_at.is_none())
    }
}

impl Store for &mut Memory {
    async fn runs(&mut self, ids: &[RunId]) -> Result<Vec<RunRow>, Error> {
        // Through JSON, as in the database.
        let stored =
            |run: &RunRow| RunRow { wait: serde_json::from_value(serde_json::json!(run.wait)).unwrap(), ..run.clone() };
        Ok(ids.iter().map(|id| stored(&self.runs[id])).collect())
    }

    async fn held_jobs(&mut self, keys: &[JobKey]) -> Result<Vec<JobRow>, Error> {
        Ok(keys.iter().filter_map(|key| self.jobs.get(key)).filter(|job| job.worker_id.is_some()).cloned().collect())
    }

    async fn live(&mut self, ids: &[RunId]) -> Result<BTreeMap<RunId, Live>, Error> {
        let live = |id: RunId| Live {
            jobs: of_run(&self.jobs, id).map(|(_, job)| job.clone()).collect(),
            children: self.live_children(id).map(|child| child.id).collect(),
        };
        Ok(ids.iter().map(|id| (*id, live(*id))).collect())
    }

    async fn history(&mut self, id: RunId) -> Result<History, Error> {
        let steps = || of_run(&self.steps, id).map(|(_, step)| step).filter(|(step, _)| step.kind != NodeKind::Hook);
        let is_main = |step: &PastStep| !matches!(step.kind, NodeKind::Branch | NodeKind::Child);
        let last = steps().rfind(|(step, _)| step.status == StepStatus::Succeeded && is_main(step));
        let (last_step, route) = last.map_or((0, None), |(step, route)| (step.step_id, route.clone()));
        let later = steps().filter(|(step, _)| step.step_id > last_step).map(|(step, _)| step.clone()).collect();
        Ok(History { last_step, route, gate_payloads: Vec::new(), later })
    }

    async fn next_signal(&mut self, id: RunId, name: &str) -> Result<Option<(i64, Value)>, Error> {
        let mut kept = self.signals.range((id, 0)..=(id, i64::MAX));
        Ok(kept.find(|(_, kept)| *kept == name).map(|((_, id), _)| (*id, Value::from(*id))))
    }

    async fn write(&mut self, runs: &[&RunRow], writes: &Writes) -> Result<(), Error> {
        for key in &writes.reopened_steps {
            assert_ne!(self.steps.remove(key).expect("a step to reopen").0.status, StepStatus::Succeeded);
        }
        for (key, job) in &writes.jobs {
            match job {
                Some(job) => self.jobs.insert(*key, job.clone()),
                None => self.jobs.remove(key),
            };
        }
        for row in &writes.steps {
            let (span, node) = (&row.span, row.node.clone());
            let step = PastStep {
                step_id: span.step_id,
                node,
                kind: row.kind,
                source_step: row.source_step,
                status: row.status,
                attempt: span.attempt,
                child_run: row.child_run,
            };
            insert(&mut self.steps, (span.run_id, span.step_id), (step, row.route.clone()));
        }
        writes.inputs.iter().for_each(|row| insert(&mut self.inputs, (row.run_id, row.step_id), row.input.clone()));
        writes
            .attempts
            .iter()
            .for_each(|row| insert(&mut self.attempts, ((row.span.run_id, row.span.step_id), row.span.attempt), ()));
        writes.fields.iter().for_each(|row| insert(&mut self.fields, (row.run_id, row.step_id), row.value.clone()));
        writes
            .events
            .iter()
            .for_each(|row| insert(&mut self.events, (row.run_id, row.id), (row.kind, serde_json::json!(row.data))));
        for row in &writes.gates {
            let gate = Gate {
                run_id: row.run_id,
                step_id: row.step_id,
                status: GateStatus::Open,
                deadline_at: row.deadline_at,
                decision: None,
            };
            insert(&mut self.gates, row.id, gate);
        }
        for change in writes.gate_changes.values() {
            let gate = self.gates.get_mut(&change.id).unwrap();
            assert_eq!(gate.status, GateStatus::Open, "a closed gate was changed");
            (gate.status, gate.decision) = (change.status, change.decision.clone());
        }
        for key in &writes.delivered_signals {
            self.signals.remove(key).expect("a signal is delivered once");
        }
        self.runs.extend(runs.iter().map(|run| (run.id, (*run).clone())));
        for child in &writes.children {
            let place = (Some(child.parent_id), Some(child.parent_step));
            assert!(self.runs.values().all(|run| (run.parent_id, run.parent_step) != place), "a step has two children");
            assert!(self.inputs.contains_key(&(child.parent_id, child.parent_step)));
            let parent = &self.runs[&child.parent_id];
            let (root, ancestors) = (parent.root_id, [&parent.ancestors[..], &[parent.id]].concat());
            self.start(child.id, &child.workflow, |run| {
                (run.root_id, run.ancestors, (run.parent_id, run.parent_step)) = (root, ancestors, place);
                (run.parent_node, run.parent_source) = (Some(child.parent_node.clone()), Some(child.parent_source));
            });
        }
        Ok(())
    }
}
