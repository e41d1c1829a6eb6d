//! The checkers, a job each. What code can decide, code decides; a model only adds issues.

mod accuracy;
mod asking;
mod claims;
mod compliance;
mod doses;
mod editorial;
mod markup;

use serde_json::Value;
use tidegate_engine::{BranchResult, OrFatal, StepError, StepResult, json::decode};
use tidegate_pipelines::text::counted;

use crate::{
    finding::{Checker, Finding, Reach},
    nodes::{CHECK, JUDGE},
    profile::Profile,
    report,
    services::Ctx,
    state::{Next, State},
    work::Work,
};

pub(super) async fn triage(ctx: Ctx, mut state: State) -> StepResult<Next> {
    state.checkers = vec![Checker::Metadata, Checker::Editorial, Checker::Compliance, Checker::Accuracy];
    let (profile, asked) = (state.profile(&ctx)?, state.input.url.as_ref().and_then(|url| url.trim().parse().ok()));
    if profile.empty_tag_paths.hold(state.url().as_ref()) || profile.empty_tag_paths.hold(asked.as_ref()) {
        state.checkers.push(Checker::EmptyTag);
    }
    // A first report, so that what the rules found can be read while the model is away.
    for checker in state.checkers.clone() {
        let mut work = by_the_rules(checker, &state, profile)?;
        match checker {
            Checker::Metadata | Checker::EmptyTag => {}
            Checker::Accuracy => work.falls_short(Reach::TooLittle, NOT_YET),
            Checker::Editorial | Checker::Compliance => work.falls_short(Reach::Part, NOT_YET),
        }
        state.findings.push(work.finish(checker, profile));
    }
    report::write(&ctx, &state, None)?;
    state.findings.clear();
    Ok(Next::fan_out(CHECK, state.checkers.clone(), state))
}

const NOT_YET: &str = "The model has not answered yet.";

fn by_the_rules(checker: Checker, state: &State, profile: &Profile) -> StepResult<Work> {
    Ok(match checker {
        Checker::Metadata => markup::metadata(state, profile).into(),
        Checker::EmptyTag => markup::empty_tags(state).into(),
        Checker::Editorial => editorial::rules(state, profile)?,
        Checker::Compliance => compliance::rules(state, profile)?,
        Checker::Accuracy => Work::default(),
    })
}

/// Each reads the page from the run's state, and so no copy of it is stored for each.
pub(super) async fn check(ctx: Ctx, checker: Checker) -> StepResult<Finding> {
    let state: State = decode("state", &Value::Object(ctx.client().state(ctx.run_id(), None).await?)).or_fatal()?;
    let profile = state.profile(&ctx)?;
    let mut work = by_the_rules(checker, &state, profile)?;
    let asked = match checker {
        Checker::Metadata | Checker::EmptyTag => Ok(()),
        Checker::Editorial => editorial::ask(&ctx, &state, &mut work).await,
        Checker::Compliance => compliance::ask(&ctx, &state, &mut work).await,
        Checker::Accuracy => accuracy::ask(&ctx, &state, profile, &mut work).await,
    };
    match asked {
        Err(error) if error.is_fatal() => work.falls_short(Reach::BrokenOff, error.to_string()),
        other => other?,
    }
    let finding = work.finish(checker, profile);
    let score = finding.score.map(|score| format!(" at {score}")).unwrap_or_default();
    ctx.progress_with(
        format!("{}{score}, with {}", finding.standing(), counted(finding.issues.len(), "issue")),
        &finding,
    )?;
    Ok(finding)
}

/// A checker with no finding has outlasted its retries in an outage. The run fails, so that a retry asks just those again.
pub(super) async fn aggregate(ctx: Ctx, mut state: State, findings: Vec<BranchResult<Finding>>) -> StepResult<Next> {
    for (checker, finding) in state.checkers.iter().zip(findings) {
        state
            .findings
            .push(finding.map_err(|error| StepError::fatal(format!("`{checker}` could not finish: {error}")))?);
    }
    // The judge may be away too.
    report::write(&ctx, &state, None)?;
    Ok(Next::node(JUDGE, state))
}
