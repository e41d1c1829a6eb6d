//! A backtest as a run: its cases are its children, so they share its budget, its workers and its end.

use std::sync::Arc;

use serde_json::Value;
use tidegate_engine::{
    BranchResult, Definition, END, Error, FanOut, Node, OrFatal, RetryPolicy, RunId, StepError, StepResult, Workflow,
    sandbox::{BACKTEST, REHEARSAL, STOPPED},
};

use crate::{
    comparing::{Assignment, compare},
    gateway::Gateway,
    planning::Plan,
    report::{CaseSummary, Report},
};

type Ctx = tidegate_engine::Ctx<Arc<dyn Gateway>>;
type Next = tidegate_engine::Next<Plan, Report>;

/// The node at which a backtest fails, having spent nothing, if a prompt does not render.
pub const REHEARSED: &str = "rehearsed";
const CASES: &str = "play";

const BEGIN: Node = Node::new("begin");
const REHEARSE: FanOut<RunId, Value> = FanOut::new(REHEARSAL, REHEARSED);
const PLAY: FanOut<RunId, Value> = FanOut::new(CASES, "played");
const COMPARE: FanOut<Assignment, CaseSummary> = FanOut::new("compare", "report");

/// The workflow of backtests, to register with an engine. The engine starts the plan's workflow in place of each child named here.
#[rustfmt::skip]
pub fn workflow(gateway: Arc<dyn Gateway>) -> Result<Definition, Error> {
    Workflow::with_services(BACKTEST, 1, gateway, |plan: Plan| plan)
        .check_input(async |_, _| Err(Error::invalid("workflow", "a backtest is started with `tidegate backtest`, or `POST /v1/backtests`")))
        .node(BEGIN, begin).to(REHEARSE).to(PLAY)
        .fan_out_to(REHEARSE, BACKTEST, rehearsed).to(PLAY)
        .fan_out_to(PLAY, BACKTEST, played).to(COMPARE)
        .fan_out(COMPARE, compare_one, report).at_once(16).fail_fast().retry(RetryPolicy::attempts(5)).to(END)
        .build()
}

/// The name of the artifact that holds a [`Case`](crate::Case).
pub fn case_file(number: usize) -> String {
    format!("case-{number}.json")
}

/// Only a run's own values show whether a template renders. So the cases are first played from the record, with the new ones rendered beside the old.
async fn begin(_: Ctx, plan: Plan) -> StepResult<Next> {
    Ok(Next::fan_out(if plan.change.prompts.is_empty() { PLAY } else { REHEARSE }, plan.cases.clone(), plan))
}

async fn rehearsed(_: Ctx, plan: Plan, results: Vec<BranchResult<Value>>) -> StepResult<Next> {
    let mut reasons = results
        .iter()
        .zip(&plan.cases)
        .filter_map(|(result, run)| Some((result.as_ref().err()?.message.split_once(STOPPED)?.1, run)));
    if let Some((reason, run)) = reasons.find(|(reason, _)| reason.starts_with("the prompt ")) {
        return Err(StepError::fatal(format!("for run {run}, {reason}; mend it. Nothing was spent")));
    }
    Ok(Next::fan_out(PLAY, plan.cases.clone(), plan))
}

async fn played(ctx: Ctx, plan: Plan, _: Vec<BranchResult<Value>>) -> StepResult<Next> {
    let query =
        sqlx::query_scalar("SELECT child_run FROM tidegate.steps WHERE (run_id, node) = ($1, $2) ORDER BY step_id");
    let runs: Vec<RunId> = query.bind(ctx.run_id()).bind(CASES).fetch_all(ctx.pool()).await?;
    let is_trusted = plan.trusted.contains(&plan.workflow);
    let assign = |((number, run), original): ((usize, RunId), &RunId)| Assignment {
        number,
        original: *original,
        run,
        judge: plan.judge.clone(),
        is_trusted,
        affected: plan.affected.clone(),
    };
    Ok(Next::fan_out(COMPARE, Vec::from_iter((1..).zip(runs).zip(&plan.cases).map(assign)), plan))
}

async fn compare_one(ctx: Ctx, assignment: Assignment) -> StepResult<CaseSummary> {
    let case = compare(&ctx, &**ctx.services(), assignment).await?;
    ctx.artifact(&case_file(case.summary.number), "application/json", serde_json::to_vec(&case).or_fatal()?)?;
    Ok(case.summary)
}

async fn report(_: Ctx, plan: Plan, cases: Vec<BranchResult<CaseSummary>>) -> StepResult<Next> {
    Ok(Next::end(Report::of(&plan, cases.into_iter().collect::<Result<_, _>>()?), plan))
}
