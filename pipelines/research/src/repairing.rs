//! Mending the sentences that failed, and no others. What a repair writes was judged first.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use tidegate_engine::StepResult;
use tidegate_models::Prompt;
use tidegate_pipelines::{judge::Verdict, prose};

use crate::{
    checking::{case, judge_new},
    claims::{self, Claim, Code},
    evidence,
    names::REPORT_ROLE,
    nodes::EXTRACT_CLAIMS,
    prompts,
    services::Ctx,
    state::{Next, State, key},
};

const SNIPPETS_TRIED: usize = 2;

#[derive(Deserialize, JsonSchema)]
struct Correction {
    sentence: String,
}

/// A claim, and what it could cite: its own valid citations first, and then each snippet that a search found.
struct Patient {
    place: usize,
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

pub(crate) async fn repair(ctx: Ctx, mut state: State) -> StepResult<Next> {
    let failing = state.claims.iter().enumerate().filter(|(_, claim)| claim.issue.is_some() && !state.is_hedged(claim));
    let mut patients = Vec::new();
    for (place, claim) in Vec::from_iter(failing.map(|(place, claim)| (place, claim.clone()))) {
        let own = Vec::from_iter(claim.citations.iter().filter(|id| state.snippets.contains_key(*id)).cloned());
        let mut choices = Vec::from_iter((!own.is_empty()).then(|| own.clone()));
        // To look for a source that agrees with a contradicted claim would hide the disagreement.
        if claim.issue != Some(Code::ContradictedClaim) {
            for snippet in evidence::find(&ctx, &state.input, &state.sources, &claim.statement, SNIPPETS_TRIED).await? {
                choices.push(vec![snippet.id.clone()]);
                state.snippets.insert(snippet.id.clone(), snippet);
            }
        }
        patients.push(Patient { place, claim, own, choices });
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

    let (mut edits, mut last_is_gone) = (vec![Vec::new(); state.sections.len()], false);
    for (place, claim) in state.claims.clone().into_iter().enumerate() {
        let mut text = Some(state.text_of(claim.section)[claim.span.clone()].to_owned());
        if let Some(patient) = patients.iter().find(|patient| patient.place == place) {
            text = mend(&ctx, &mut state, patient).await?;
        }
        if let Some(sentence) = text.as_ref().filter(|_| last_is_gone && claims::follows_another(&state.claims, place))
        {
            text = stand_alone(&ctx, &mut state, place, sentence).await?;
        }
        last_is_gone = text.is_none();
        edits[claim.section].push((claim.span, text));
    }
    for (section, edits) in state.sections.iter_mut().zip(edits) {
        section.text = section.text.as_ref().map(|text| prose::edited(text, edits));
    }
    state.repairs += 1;
    Ok(Next::node(EXTRACT_CLAIMS, state))
}

/// The sentence that takes its place, if any does.
async fn mend(ctx: &Ctx, state: &mut State, patient: &Patient) -> StepResult<Option<String>> {
    let Patient { claim, own, .. } = patient;
    let written = state.text_of(claim.section)[claim.span.clone()].to_owned();
    if let Some(ids) = patient.choice(state, Verdict::Supported) {
        return Ok(Some(claim.citing(&written, ids)));
    }
    if let Some(ids) = patient.choice(state, Verdict::Contradicted) {
        let claim = Claim { citations: ids.clone(), issue: Some(Code::ContradictedClaim), ..claim.clone() };
        let data = json!({ "sentence": claim.statement });
        let corrected = if claim.is_row { None } else { reword(ctx, state, prompts::CORRECT, data, ids).await? };
        let text = corrected.as_ref().map(|statement| claim.citing(statement, ids));
        match corrected {
            Some(statement) => state.corrected.push((claim, statement)),
            None => state.removed.push(claim),
        }
        return Ok(text);
    }
    if own.is_empty() || claim.statement.is_empty() {
        state.removed.push(claim.clone());
        return Ok(None);
    }
    state.hedged.insert(claim.statement.clone());
    Ok(Some(if *own == claim.citations { written } else { claim.citing(&written, own) }))
}

/// `sentence`, of the claim at `place`, as it reads once the one before it has gone. If it cannot be read so, it goes too.
async fn stand_alone(ctx: &Ctx, state: &mut State, place: usize, sentence: &str) -> StepResult<Option<String>> {
    let claim = Claim { citations: claims::cited_ids(sentence), ..state.claims[place].clone() };
    let statement = prose::plain(&claims::MARKER.replace_all(sentence, ""));
    if !prose::leans_back(&statement) {
        return Ok(Some(prose::without_connective(sentence)));
    }
    let data = json!({ "sentence": statement, "preceded_by": state.claims[place - 1].statement });
    let reworded = reword(ctx, state, prompts::STAND_ALONE, data, &claim.citations).await?;
    let text = reworded
        .filter(|statement| !prose::leans_back(statement))
        .map(|statement| claim.citing(&statement, &claim.citations));
    state.removed.extend(text.is_none().then_some(Claim { issue: Some(Code::MissingAntecedent), ..claim }));
    Ok(text)
}

/// The sentence that the model makes of `data`, if the snippets `ids` bear it out.
async fn reword(
    ctx: &Ctx,
    state: &mut State,
    prompt: Prompt,
    mut data: Value,
    ids: &[String],
) -> StepResult<Option<String>> {
    let models = &ctx.services().models;
    if models.role(REPORT_ROLE).is_builtin() {
        return Ok(None);
    }
    data["evidence"] = case(state, "", ids).evidence.into();
    let chat = prompts::ask(ctx, models, REPORT_ROLE, prompt, &data).await?.documents(ids).temperature(0.0);
    let Ok(reply) = chat.try_checked(ctx, |_: &Correction| Ok(())).await? else { return Ok(None) };
    let [reworded] = &claims::extract(0, &reply.value.sentence)[..] else { return Ok(None) };
    if prose::check_replacement(data["sentence"].as_str().unwrap_or_default(), &reworded.statement).is_err() {
        return Ok(None);
    }
    judge_new(ctx, state, &[(reworded.statement.clone(), ids.to_vec())]).await?;
    let is_borne_out = state.judgements[&key(&reworded.statement, ids)].verdict == Verdict::Supported;
    Ok(is_borne_out.then(|| reworded.statement.clone()))
}
