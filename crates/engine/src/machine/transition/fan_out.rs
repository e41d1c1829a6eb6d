//! Branches: nodes or child runs, started as their cap allows, and joined by whichever ends last.

use std::collections::VecDeque;

use serde_json::{Value, json};

use crate::{
    machine::{
        message::{ChildEnd, Message, PastStep},
        rows::{AttemptSpan, ChildRow, InputRow, JobKey, StepRow},
        transition::Transition,
        wait::{Fan, Wait},
    },
    model::{
        graph::NodeKind,
        ids::RunId,
        route::FanPlan,
        sandbox::BACKTEST,
        status::{EventKind, RunStatus, StepStatus},
    },
};

impl Transition<'_> {
    pub(super) fn fan_out(&mut self, source: i32, plan: &FanPlan, items: &[Value]) -> Vec<JobKey> {
        let run_id = self.run.id;
        let inputs = items.iter().zip(plan.after + 1..);
        self.writes.inputs.extend(inputs.map(|(item, step_id)| InputRow { run_id, step_id, input: item.clone() }));
        self.resume_fan_out(source, plan, &[], &[])
    }

    /// Starts every branch but those that are `kept`. Those in `redone` go on from where they were.
    pub(super) fn resume_fan_out(
        &mut self,
        source: i32,
        plan: &FanPlan,
        kept: &[PastStep],
        redone: &[PastStep],
    ) -> Vec<JobKey> {
        let mut unstarted = VecDeque::new();
        let mut next = plan.after + 1;
        for done in kept.iter().map(|step| step.step_id).chain([plan.after + plan.count + 1]) {
            if next < done {
                unstarted.push_back((next, done - 1));
            }
            next = done + 1;
        }
        let earlier =
            redone.iter().filter(|step| step.had_begun()).map(|step| (step.step_id, step.attempt, step.child_run));
        let fan = Fan { source, plan: plan.clone(), unstarted, live: 0, parked: 0, earlier: earlier.collect() };
        self.run.last_step = self.run.last_step.max(fan.join_step());
        if plan.child.is_some() && plan.count > 0 && self.run.ancestors.len() >= self.limits.child_depth {
            let limit = self.limits.child_depth;
            let message = format!(
                "child runs are nested {limit} deep, which is the limit; end the recursion or raise `limits.child_depth`"
            );
            self.fail(plan.after + 1, &plan.branch, message);
        }
        self.advance(fan)
    }

    /// The count lives on the locked row, so exactly one branch is the last.
    pub(super) fn branch_ended(&mut self, step: i32, error: Option<&str>, was_parked: bool) -> Vec<JobKey> {
        let Some(Wait::Branches(mut fan)) = self.run.wait.take_if(|wait| matches!(wait, Wait::Branches(_))) else {
            return Vec::new();
        };
        (fan.live, fan.parked) = (fan.live.saturating_sub(1), fan.parked.saturating_sub(was_parked.into()));
        if let Some(error) = error.filter(|_| fan.plan.fail_fast) {
            self.fail(step, &fan.plan.branch, error.to_owned());
        }
        self.advance(fan)
    }

    /// The step is recorded even if this run has stopped, so that a retry knows what came of the child.
    pub fn child_ended(&mut self, ChildEnd { child, was_parked }: ChildEnd) {
        let (Some(step_id), Some((node, source_step))) =
            (child.parent_step, child.parent_node.clone().zip(child.parent_source))
        else {
            return;
        };
        let about = |what: &str| format!("the child run {} of `{}` {what}", child.id, child.workflow);
        let (status, error) = match (child.status, &child.error) {
            (RunStatus::Succeeded, _) => (StepStatus::Succeeded, None),
            (RunStatus::Failed, Some(error)) => {
                (StepStatus::Failed, Some(about(&format!("failed in `{}`: {}", error.node, error.message))))
            }
            _ => (StepStatus::Cancelled, Some(about("was cancelled"))),
        };
        let span = AttemptSpan {
            run_id: self.run.id,
            step_id,
            attempt: 0,
            worker_id: None,
            started_at: Some(child.created_at),
            finished_at: self.now,
        };
        self.writes.steps.push(StepRow {
            span,
            node: node.clone(),
            kind: NodeKind::Child,
            source_step,
            status,
            child_run: Some(child.id),
            route: None,
            // The outputs of a thousand cases would not fit one join.
            result: child.output.filter(|_| self.run.workflow != BACKTEST),
            error: error.clone(),
        });
        if self.run.is_going() {
            let mut data = child_event(step_id, &node, source_step, child.id);
            if let Some(error) = &error {
                (data["outcome"], data["message"], data["retry_at"]) = (json!(status), json!(error), Value::Null);
            }
            self.event(if error.is_some() { EventKind::Error } else { EventKind::StageFinish }, data);
            self.branch_ended(step_id, error.as_deref(), was_parked);
        }
    }

    pub fn child_parked(&mut self, is_parked: bool) {
        if let Some(Wait::Branches(fan)) = &mut self.run.wait {
            fan.parked = fan.parked.saturating_add_signed(if is_parked { 1 } else { -1 });
        }
        self.start_more_children();
    }

    pub fn start_more_children(&mut self) {
        let has_more = |wait: &mut Wait| matches!(wait, Wait::Branches(fan) if fan.plan.child.is_some() && !fan.unstarted.is_empty());
        if let Some(Wait::Branches(fan)) = self.run.wait.take_if(has_more) {
            self.advance(fan);
        }
    }

    fn advance(&mut self, mut fan: Fan) -> Vec<JobKey> {
        let mut started = Vec::new();
        while self.run.is_going()
            && let Some(step) = fan.next_to_start(self.run.paused)
        {
            match &fan.plan.child {
                Some(workflow) => self.start_child(&fan, step, workflow),
                None => started.push(self.enqueue_as(
                    step,
                    &fan.plan.branch,
                    NodeKind::Branch,
                    fan.plan.after,
                    fan.earlier(step).0,
                )),
            }
        }
        if fan.live == 0 && self.run.is_going() {
            let (step, join) = (fan.join_step(), &fan.plan.join);
            return vec![self.enqueue_as(step, join, NodeKind::Join, fan.plan.after, fan.earlier(step).0)];
        }
        self.run.wait = Some(Wait::Branches(fan));
        started
    }

    fn start_child(&mut self, fan: &Fan, step: i32, (workflow, version): &(String, i32)) {
        let by = format!("run {}", self.run.id);
        let id = fan.earlier(step).1.unwrap_or_else(RunId::generate);
        match fan.earlier(step).1 {
            Some(_) => {
                self.writes.reopened_steps.push((self.run.id, step));
                self.outbox.push((id, Message::Retry { by: by.clone() }));
            }
            None => self.writes.children.push(ChildRow {
                id,
                parent_id: self.run.id,
                parent_step: step,
                parent_node: fan.plan.branch.clone(),
                parent_source: fan.plan.after,
                workflow: workflow.clone(),
                version: *version,
            }),
        }
        if self.run.paused {
            self.outbox.push((id, Message::SetPaused { paused: true, by }));
        }
        self.event(EventKind::StageStart, child_event(step, &fan.plan.branch, fan.plan.after, id));
    }
}

fn child_event(step: i32, node: &str, source: i32, child: RunId) -> Value {
    json!({ "step": step, "stage": node, "attempt": 1, "branch": step - source - 1, "child_run": child })
}
