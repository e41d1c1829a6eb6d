//! The person's review: dismissing issues, and the decision.

use tidegate_engine::{Commit, Error, OrFatal, StepError, StepResult};
use tidegate_pipelines::{
    choices::{Choice, chosen},
    gates::NOBODY_DECIDED,
    text::{one_line, opening},
};

use crate::{
    comparing,
    contract::{Action, Outcome, Output, Review, Verdict, shortfall},
    finding::{Dismissal, Finding, Issue},
    history,
    nodes::{AFTER_THE_GATE, REVIEW},
    report::{self, Decision},
    services::Ctx,
    state::{Next, State},
};

pub(crate) fn ask(ctx: &Ctx, state: State, unreviewed: Output) -> Next {
    let Output { overall_score, overall_passed, coverage, findings, changes, judge, page, notice, .. } = unreviewed;
    let standing = shortfall(&findings).map_or("passed".to_owned(), |shortfall| format!("did not pass ({shortfall})"));
    let advice = judge.as_ref().map(|judge| format!("; the judge {}", judge.in_words())).unwrap_or_default();
    let since = changes.as_ref().map(|changes| format!(" {}", changes.in_words())).unwrap_or_default();
    let review = Review {
        message: format!("\"{}\" {standing}{advice}.{since}", page.title),
        title: page.title,
        url: page.url,
        overall_score,
        overall_passed,
        coverage,
        judge,
        issues: choices(&findings),
        findings,
        changes,
        notice,
    };
    let give_up = Verdict { action: Action::Reject, issues: None, note: Some(NOBODY_DECIDED.to_owned()) };
    // Neither lets a page through, so neither waits for a quorum. A dismissal does.
    let terms = ctx.services().gates.terms(give_up).one_may("needs_revision").one_may("restore");
    Next::gate_with(REVIEW, review, terms.then_execute_within(AFTER_THE_GATE), state)
}

/// Issues of one kind about one text share an id, and are one choice.
fn choices(findings: &[Finding]) -> Vec<Choice> {
    let mut choices: Vec<Choice> = Vec::new();
    let (open, dismissed) = (findings.iter().map(|one| &one.issues), findings.iter().map(|one| &one.dismissed));
    for Issue { id, message, quote, dismissal, .. } in open.chain(dismissed).flatten() {
        let quote = quote.as_ref().map(|quote| format!(" “{}”", opening(quote, 120))).unwrap_or_default();
        match choices.iter_mut().find(|known| known.id == *id) {
            Some(known) => known.title.extend((!known.title.contains(message)).then(|| format!(" {message}"))),
            None => {
                let mark = if dismissal.is_some() { "Dismissed: " } else { "" };
                choices.push(Choice { id: id.clone(), title: format!("{mark}{message}{quote}") });
            }
        }
    }
    choices
}

/// The ids of the issues that `verdict` dismisses or restores.
pub(crate) fn issues_meant(findings: &[Finding], verdict: &Verdict) -> Result<Vec<String>, Error> {
    let mut offered = choices(findings);
    offered.retain(|choice| !choice.id.is_empty());
    let ids = chosen("decision.issues", verdict.issues.as_deref().unwrap_or_default(), &offered)?;
    let is_dismissed =
        |id: &String| findings.iter().flat_map(|finding| &finding.dismissed).any(|issue| issue.id == *id);
    let (field, fault) = match verdict.action {
        Action::Dismiss | Action::Restore if ids.is_empty() => {
            ("issues", "is empty; name at least one issue by its id")
        }
        Action::Dismiss if ids.iter().any(is_dismissed) => {
            ("issues", "names one that is dismissed already; leave it out")
        }
        Action::Dismiss if verdict.note.as_deref().is_none_or(|note| note.trim().is_empty()) => {
            ("note", "is missing; say why the issue does not count")
        }
        Action::Restore if !ids.iter().all(is_dismissed) => ("issues", "names one that is not dismissed; leave it out"),
        Action::Dismiss | Action::Restore => return Ok(ids),
        _ if ids.is_empty() => return Ok(ids),
        _ => ("issues", "goes only with `dismiss` or `restore`; do that first, and the review opens again"),
    };
    Err(Error::invalid(format!("decision.{field}"), fault))
}

pub(crate) async fn reviewed(ctx: Ctx, mut state: State, verdict: Verdict) -> StepResult<Commit<Next>> {
    let gate = ctx
        .client()
        .gates_of(ctx.run_id())
        .await?
        .into_iter()
        .rfind(|gate| gate.decision.is_some() && gate.name == "review");
    let gate =
        gate.ok_or_else(|| StepError::fatal("the review's decision is no longer stored; check the page again"))?;
    let status = match verdict.action {
        Action::Approve => Some(Outcome::Approved),
        Action::NeedsRevision => Some(Outcome::NeedsRevision),
        Action::Reject => Some(Outcome::Rejected),
        Action::Dismiss | Action::Restore => None,
    };
    if let Some(status) = status {
        let output = report::write(&ctx, &state, Some(Decision { status, note: verdict.note, gate }))?;
        return Ok(Next::end(output, state).into());
    }

    let ids = issues_meant(&state.findings, &verdict).or_fatal()?;
    let dismissal = (verdict.action == Action::Dismiss).then(|| Dismissal {
        reason: one_line(&verdict.note.unwrap_or_default()),
        by: report::reviewers(&gate).unwrap_or_default(),
        at: gate.decided_at.unwrap_or(gate.opened_at),
    });
    state.dismissals.retain(|id, _| !ids.contains(id));
    state.dismissals.extend(ids.iter().filter_map(|id| Some((id.clone(), dismissal.clone()?))));
    let profile = state.profile(&ctx)?;
    comparing::apply(&state.dismissals, &mut state.findings, profile);
    // The judge is not paid again: a person is reading already.
    if let Some(judge) = &mut state.judge {
        judge.is_outdated = true;
        judge.hold_to(&state.findings);
    }
    let (page, unreviewed) = (state.page_key(), report::write(&ctx, &state, None)?);
    Ok(Commit::with(move |tx| {
        Box::pin(async move {
            history::keep_dismissal(tx, &ctx, &page, &ids, dismissal.as_ref()).await?;
            Ok(ask(&ctx, state, unreviewed))
        })
    }))
}
