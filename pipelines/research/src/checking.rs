//! From a draft to its claims, each with what is wrong with it.

use std::collections::BTreeMap;

use tidegate_engine::StepResult;
use tidegate_pipelines::judge::{Case, Verdict};

use crate::{
    claims::{self, Code},
    judging::judge,
    nodes::{EVALUATE, FACT_CHECK, VALIDATE_CITATIONS},
    services::Ctx,
    state::{Next, State, key},
};

pub(crate) async fn extract_claims(_: Ctx, mut state: State) -> StepResult<Next> {
    let texts = state.sections.iter().map(|section| section.text.as_deref().unwrap_or_default());
    state.claims = texts.enumerate().flat_map(|(place, text)| claims::extract(place, text)).collect();
    state.iterations += 1;
    Ok(Next::node(VALIDATE_CITATIONS, state))
}

pub(crate) async fn validate_citations(_: Ctx, mut state: State) -> StepResult<Next> {
    for claim in &mut state.claims {
        if claim.citations.is_empty() {
            claim.issue = Some(Code::MissingCitation);
        } else if claim.citations.iter().any(|id| !state.snippets.contains_key(id)) {
            claim.issue = Some(Code::InvalidCitation);
        }
    }
    Ok(Next::node(FACT_CHECK, state))
}

pub(crate) async fn fact_check(ctx: Ctx, mut state: State) -> StepResult<Next> {
    let cited = state.claims.iter().filter(|claim| claim.issue.is_none());
    let cited = Vec::from_iter(cited.map(|claim| (claim.statement.clone(), claim.citations.clone())));
    judge_new(&ctx, &mut state, &cited).await?;
    let verdicts = Vec::from_iter(state.claims.iter().map(|claim| state.verdict(claim)));
    for (claim, verdict) in state.claims.iter_mut().zip(verdicts) {
        claim.issue = claim.issue.or(match verdict {
            Verdict::Supported => None,
            Verdict::Contradicted => Some(Code::ContradictedClaim),
            Verdict::Insufficient => Some(Code::UnsupportedClaim),
        });
    }
    Ok(Next::node(EVALUATE, state))
}

/// Judges each statement against the snippets beside it, unless that was done before.
pub(crate) async fn judge_new(ctx: &Ctx, state: &mut State, cited: &[(String, Vec<String>)]) -> StepResult<()> {
    let mut new =
        BTreeMap::from_iter(cited.iter().map(|(statement, ids)| (key(statement, ids), case(state, statement, ids))));
    new.retain(|key, _| !state.judgements.contains_key(key));
    if !new.is_empty() {
        ctx.progress(format!("Judging {} claims", new.len()));
        let (keys, cases): (Vec<_>, Vec<_>) = new.into_iter().unzip();
        let judgements = judge(&ctx.services().models, ctx.services().config.judge).judge(ctx, &cases).await?;
        state.judgements.extend(keys.into_iter().zip(judgements));
    }
    Ok(())
}

pub(crate) fn case(state: &State, statement: &str, ids: &[String]) -> Case {
    let snippets = Vec::from_iter(ids.iter().filter_map(|id| state.snippets.get(id)));
    let sources = snippets.iter().filter_map(|snippet| state.source(&snippet.source_id));
    let titles = sources.map(|source| {
        format!("{}{}", source.title(), source.work.year.map(|year| format!(" ({year})")).unwrap_or_default())
    });
    let evidence = Vec::from_iter(snippets.iter().map(|snippet| snippet.text.as_str())).join("\n\n");
    Case::new(statement, &Vec::from_iter(titles).join("; "), &evidence)
}
