//! Mending the sentences that failed, and no others. What a repair writes was judged first.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tidegate_engine::StepResult;

use super::{
    Ctx, EXTRACT_CLAIMS, Next, REPORT_ROLE,
    checking::{case, judge_new},
    claims::{self, Claim, Code, HEDGE},
    evidence,
    judge::Verdict,
    prompts,
    state::{State, key},
};

const SNIPPETS_TRIED: usize = 2;

#[derive(Deserialize, JsonSchema)]
struct Correction {
    sentence: String,
}

/// A claim, and what it could cite: its own valid citations first, and then each snippet that a search found.
struct Patient {
    claim: Claim,
    own: Vec<String>,
    choices: Vec<Vec<String>>,
}

impl Patient {
    fn choice(&self, state: &State, verdict: Verdict) -> Option<&Vec<String>> {
        self.choices.iter().find(|ids| {
            state.judgements.get(&key(&self.claim.statement, ids)).is_some_and(|judged| judged.verdict == verdict)
        })
    }
}

pub(super) async fn repair(ctx: Ctx, mut state: State) -> StepResult<Next> {
    let is_settled =
        |claim: &Claim| claim.issue.is_none() || claim.is_hedged && claim.issue == Some(Code::UnsupportedClaim);
    let mut patients = Vec::new();
    for claim in Vec::from_iter(state.claims.iter().filter(|claim| !is_settled(claim)).cloned()) {
        let own = Vec::from_iter(claim.citations.iter().filter(|id| state.snippets.contains_key(*id)).cloned());
        let mut choices = Vec::from_iter((!own.is_empty()).then(|| own.clone()));
        // To look for a source that agrees with a contradicted claim would hide the disagreement.
        if claim.issue != Some(Code::ContradictedClaim) {
            for snippet in evidence::find(&ctx, &state.input, &state.sources, &claim.statement, SNIPPETS_TRIED).await? {
                choices.push(vec![snippet.id.clone()]);
                state.snippets.insert(snippet.id.clone(), snippet);
            }
        }
        patients.push(Patient { claim, own, choices });
    }
    for turn in 0..=SNIPPETS_TRIED {
        let open = patients.iter().filter(|patient| {
            [Verdict::Supported, Verdict::Contradicted].iter().all(|verdict| patient.choice(&state, *verdict).is_none())
        });
        let cited = Vec::from_iter(
            open.filter_map(|patient| Some((patient.claim.statement.clone(), patient.choices.get(turn)?.clone()))),
        );
        judge_new(&ctx, &mut state, &cited).await?;
    }

    let mut edits = vec![Vec::new(); state.sections.len()];
    for patient in patients {
        let mended = mend(&ctx, &mut state, &patient).await?;
        edits[patient.claim.section].push((patient.claim.span.clone(), mended.clone()));
        state.removed.extend(mended.is_none().then_some(patient.claim));
    }
    for (section, edits) in state.sections.iter_mut().zip(edits) {
        section.text = section.text.as_ref().map(|text| claims::edited(text, edits));
    }
    state.repairs += 1;
    Ok(Next::node(EXTRACT_CLAIMS, state))
}

/// The sentence that takes its place, if any does.
async fn mend(ctx: &Ctx, state: &mut State, patient: &Patient) -> StepResult<Option<String>> {
    let Patient { claim, own, .. } = patient;
    let written = &state.sections[claim.section].text.as_deref().unwrap_or_default()[claim.span.clone()];
    let sentence = written.strip_prefix(HEDGE).unwrap_or(written);
    if let Some(ids) = patient.choice(state, Verdict::Supported) {
        return Ok(Some(claims::citing(sentence, ids)));
    }
    match patient.choice(state, Verdict::Contradicted) {
        Some(ids) => correct(ctx, state, &claim.statement, ids).await,
        None if own.is_empty() || claim.statement.is_empty() => Ok(None),
        None if *own == claim.citations => Ok(Some(format!("{HEDGE}{sentence}"))),
        None => Ok(Some(format!("{HEDGE}{}", claims::citing(sentence, own)))),
    }
}

async fn correct(ctx: &Ctx, state: &mut State, statement: &str, ids: &[String]) -> StepResult<Option<String>> {
    let models = &ctx.services().models;
    if models.role(REPORT_ROLE).is_builtin() {
        return Ok(None);
    }
    let data = json!({ "sentence": statement, "evidence": case(state, statement, ids).evidence });
    let chat = prompts::ask(ctx, models, REPORT_ROLE, prompts::CORRECT, &data).await?.documents(ids).temperature(0.0);
    let Ok(reply) = chat.try_checked(ctx, |_: &Correction| Ok(())).await? else { return Ok(None) };
    let [corrected] = &claims::extract(0, &reply.value.sentence)[..] else { return Ok(None) };
    judge_new(ctx, state, &[(corrected.statement.clone(), ids.to_vec())]).await?;
    let is_borne_out = state.judgements[&key(&corrected.statement, ids)].verdict == Verdict::Supported;
    Ok(is_borne_out.then(|| claims::citing(&corrected.statement, ids)))
}
