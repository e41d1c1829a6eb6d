//! The output and its files.

mod bibtex;
mod experiments;
mod report;

use serde_json::{Value, json};
use tidegate_engine::StepResult;
use tidegate_pipelines::{judge::Verdict, prose};

use crate::{
    claims::{self, Claim, Code},
    contract::{Outcome, Output, Tally},
    evaluating::is_few,
    services::Ctx,
    state::{Next, Route, State},
};

const MARKDOWN: &str = "text/markdown; charset=utf-8";

pub(super) async fn export(ctx: Ctx, mut state: State) -> StepResult<Next> {
    let experiments = experiments::plan(&ctx, &mut state).await?;
    mark_the_stranded(&mut state.claims);
    let all = || state.claims.iter().chain(&state.removed);
    let count = |verdict| all().filter(|claim| state.verdict(claim) == verdict).count();
    let (last, removed) = (state.evaluations.last(), state.errors().count() + state.removed.len());
    let unverified = state.claims.iter().filter(|claim| claim.issue == Some(Code::UnsupportedClaim)).count();
    let why = last.and_then(|last| last.reason.rsplit(": ").next()).unwrap_or_default();
    let reason = format!(
        "Of {} claims, the report keeps {} as supported and {unverified} as unverified, and leaves out {removed}: {why}",
        all().count(),
        all().count() - unverified - removed,
    );
    // A run of an earlier version may have stopped without counting what it took out.
    let is_verified = last.is_some_and(|last| last.route == Route::Stop) && is_few(unverified + removed, all().count());
    let output = Output {
        claims: Tally {
            supported: count(Verdict::Supported),
            contradicted: count(Verdict::Contradicted),
            insufficient: count(Verdict::Insufficient),
        },
        removed,
        corrected: state.corrected.len(),
        ..state.output(if is_verified { Outcome::Verified } else { Outcome::Incomplete }, reason)
    };
    let (report, cited) = report::to_markdown(&state, &output);
    ctx.artifact("report.md", MARKDOWN, report)?;
    ctx.artifact("experiment_plan.md", MARKDOWN, experiments)?;
    ctx.artifact("references.bib", "application/x-bibtex; charset=utf-8", bibtex::of(&cited))?;
    ctx.artifact("literature_map.json", "application/json", format!("{:#}\n", literature_map(&state)))?;
    let in_last_draft =
        state.claims.iter().map(|claim| described(&state, claim, !claim.issue.is_some_and(Code::is_error)));
    let gone = state.removed.iter().chain(state.corrected.iter().map(|(claim, _)| claim));
    let claims = Value::from_iter(in_last_draft.chain(gone.map(|claim| described(&state, claim, false))));
    ctx.artifact("claims.json", "application/json", format!("{claims:#}\n"))?;
    Ok(Next::end(output, state))
}

/// What is still in error is taken out, and so is a sentence that cannot be read without it.
fn mark_the_stranded(claims: &mut [Claim]) {
    for place in 0..claims.len() {
        let is_gone = |place: usize| claims[place].issue.is_some_and(Code::is_error);
        if claims::follows_another(claims, place)
            && is_gone(place - 1)
            && !is_gone(place)
            && prose::leans_back(&claims[place].statement)
        {
            claims[place].issue = Some(Code::MissingAntecedent);
        }
    }
}

fn literature_map(state: &State) -> Value {
    let sources = Value::from_iter(state.sources.iter().map(|source| {
        json!({
            "source_id": source.source_id, "canonical_id": source.canonical_id, "title": source.title(), "authors": source.work.authors,
            "year": source.work.year, "quality_score": source.quality_score, "url": source.work.url, "file_name": source.file_name,
            "full_text": source.full_text,
        })
    }));
    json!({ "query": state.input.query, "total_sources": state.sources.len(), "sources": sources })
}

fn described(state: &State, claim: &Claim, is_in_report: bool) -> Value {
    let judgement = state.judgement(claim);
    json!({
        "claim": claim.statement,
        "section": state.sections[claim.section].plan.title,
        "verdict": state.verdict(claim),
        "score": judgement.map(|judged| judged.score),
        "evidence": judgement.map(|judged| &judged.evidence),
        "note": judgement.and_then(|judged| judged.note.as_ref()),
        "issue": claim.issue,
        "in_report": is_in_report,
        "snippets": Vec::from_iter(claim.citations.iter().filter_map(|id| state.snippets.get(id))),
    })
}
