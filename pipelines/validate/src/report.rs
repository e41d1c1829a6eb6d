//! The output, and `validation.md`.

use std::fmt::Write;

use tidegate_engine::{StepResult, runs::GateVisit};
use tidegate_pipelines::markdown::{escape, link};

use crate::{
    contract::{NOTICE, Outcome, Output, shortfall},
    finding::{Dismissal, Issue},
    services::Ctx,
    state::State,
};

pub(crate) struct Decision {
    pub status: Outcome,
    pub note: Option<String>,
    pub gate: GateVisit,
}

/// Who decided; under a quorum, all who agreed.
pub(crate) fn reviewers(gate: &GateVisit) -> Option<String> {
    let action = &gate.decision.as_ref()?["action"];
    let agreed = gate.approvals.iter().filter(|approval| approval.counts && approval.decision["action"] == *action);
    match Vec::from_iter(agreed.map(|approval| approval.by.name.as_str())) {
        names if names.len() > 1 => Some(names.join(" and ")),
        _ => gate.decided_by.clone(),
    }
}

/// The output as things stand, which is also attached as a file.
pub(crate) fn write(ctx: &Ctx, state: &State, decision: Option<Decision>) -> StepResult<Output> {
    let gate = decision.as_ref().map(|decision| &decision.gate);
    let output = Output {
        status: decision.as_ref().map_or(Outcome::NotReviewed, |decision| decision.status),
        overall_score: state.overall_score(),
        overall_passed: state.overall_passed(),
        coverage: state.coverage(),
        findings: state.findings.clone(),
        judge: state.judge.clone(),
        changes: state.changes.clone(),
        decided_by: gate.and_then(reviewers),
        decided_at: gate.and_then(|gate| gate.decided_at),
        decided_automatically: gate.is_some_and(GateVisit::is_automatic),
        note: decision.and_then(|decision| decision.note),
        profile: state.profile_name().to_owned(),
        page: state.page.clone(),
        notice: NOTICE.to_owned(),
    };
    ctx.artifact("validation.md", "text/markdown; charset=utf-8", to_markdown(&output))?;
    Ok(output)
}

pub(crate) fn score(score: Option<f64>) -> String {
    score.map(|score| format!("{score:.2}")).unwrap_or_default()
}

fn to_markdown(output: &Output) -> String {
    let Output { page, status, profile, notice, .. } = output;
    let mut text = format!("# Validation: {}\n\n{notice}\n\n", escape(&page.title));
    text.extend(page.url.iter().map(|url| format!("- Page: {}\n", link(url, url))));
    let verdict = shortfall(&output.findings).map_or("passed".to_owned(), |why| format!("did not pass ({why})"));
    let _ = writeln!(text, "- Profile: {}\n- Overall: {}, {verdict}", escape(profile), score(output.overall_score));
    let percent = output.coverage.map(|coverage| (coverage * 100.0).floor());
    text.extend(percent.map(|percent| format!("- Checked against references: {percent}% of the article\n")));
    let how = match &output.decided_by {
        Some(_) if output.decided_automatically => " automatically, and no person reviewed it".to_owned(),
        Some(person) => format!(", by {}", escape(person)),
        None => String::new(),
    };
    let _ = writeln!(text, "- Decision: {}{how}", status.to_string().replace('_', " "));
    text.extend(output.decided_at.map(|at| format!("- Decided on: {}\n", at.format("%F, %R UTC"))));
    text.extend(output.note.iter().map(|note| format!("- The reviewer's note: {}\n", escape(note))));
    if let Some(judge) = &output.judge {
        let confidence =
            judge.confidence.map(|confidence| format!(", with confidence {confidence}")).unwrap_or_default();
        let _ = writeln!(text, "- The judge {}{confidence}. {}", judge.in_words(), escape(&judge.reasoning));
    }
    text.extend(output.changes.iter().map(|changes| format!("- {}\n", changes.in_words())));
    text.push_str("\n| Checker | Result | Score | Issues |\n| --- | --- | --- | --- |\n");
    text.extend(output.findings.iter().map(|finding| {
        format!("| {} | {} | {} | {} |\n", finding.agent, finding.status, score(finding.score), finding.issues.len())
    }));
    for finding in &output.findings {
        let notes = finding.notes.iter().map(|note| format!("- Note: {}\n", escape(note)));
        text += &section(&finding.agent.to_string(), finding.issues.iter().map(open_issue).chain(notes));
    }
    text += &section("Dismissed", output.findings.iter().flat_map(|finding| &finding.dismissed).map(settled_issue));
    if let Some(changes) = &output.changes {
        text += &section("Mended since the last check", changes.mended.iter().map(settled_issue));
        text += &section("Neither mended nor raised again", changes.not_raised_again.iter().map(settled_issue));
    }
    text
}

fn section(heading: &str, items: impl Iterator<Item = String>) -> String {
    let list = String::from_iter(items);
    if list.is_empty() { list } else { format!("\n## {heading}\n\n{list}") }
}

fn open_issue(issue: &Issue) -> String {
    let marks = [(issue.new, "**New.** "), (issue.blocking, "**Blocking.** ")];
    let marks = String::from_iter(marks.iter().filter(|(holds, _)| *holds).map(|(_, mark)| *mark));
    listed(issue, &marks, &issue.recommendation)
}

fn settled_issue(issue: &Issue) -> String {
    let by = |dismissal: &Dismissal| {
        format!("Dismissed by {} on {}: \"{}\"", dismissal.by, dismissal.at.date_naive(), dismissal.reason)
    };
    listed(issue, "", &issue.dismissal.as_ref().map(by).unwrap_or_default())
}

fn listed(issue: &Issue, marks: &str, remark: &str) -> String {
    let place = match &issue.place {
        Some(place) => format!("In {place}:"),
        None if issue.unlocated => "The model's quotation was not found on the page.".to_owned(),
        None => String::new(),
    };
    let quote = issue.quote.as_ref().map(|quote| format!("  > {}\n", escape(quote))).unwrap_or_default();
    format!("- {marks}{}\n{quote}", escape(&format!("{} {remark} {place}", issue.message)))
}
