//! The expert's verdict.

use std::collections::BTreeMap;

use tidegate_engine::{Error, OrFatal, StepResult};

use crate::{
    contract::{Action, Output, ReviewStatus, Specialist, Verdict},
    nodes::SYNTHESIZE,
    services::Ctx,
    state::{Next, State},
    synthesis::output,
};

/// The analyses that `verdict` really changes.
pub(crate) fn edits(
    analyses: &BTreeMap<Specialist, String>,
    verdict: &Verdict,
) -> Result<BTreeMap<Specialist, String>, Error> {
    let mut changed = BTreeMap::new();
    for (module, text) in verdict.edits.iter().flatten() {
        let fault = match Specialist::called(module).and_then(|specialist| analyses.get_key_value(&specialist)) {
            None => format!(
                "this study has no such analysis; use some of: {}",
                Vec::from_iter(analyses.keys().map(Specialist::to_string)).join(", ")
            ),
            Some((_, shown)) if shown.trim() == text.trim() => continue,
            Some(_) if text.trim().is_empty() => "is blank; give the whole new text, or leave it out".to_owned(),
            Some(_) if verdict.action == Action::Reject => {
                "only an approval takes edits; approve, or leave them out".to_owned()
            }
            Some((specialist, _)) if changed.insert(*specialist, text.trim().to_owned()).is_some() => {
                format!("is a second edit of `{specialist}`; give one")
            }
            Some(_) => continue,
        };
        return Err(Error::invalid(format!("decision.edits.{module}"), fault));
    }
    Ok(changed)
}

pub(crate) async fn reviewed(ctx: Ctx, mut state: State, verdict: Verdict) -> StepResult<Next> {
    state.reviewer_note = verdict.note.clone().filter(|note| !note.trim().is_empty());
    if verdict.action == Action::Reject {
        ctx.withdraw_from_cache().await?;
        state.review = Some(ReviewStatus::Rejected);
        let output = Output { open_alerts: state.alerts.clone(), ..output(&ctx, &state).await? };
        return Ok(Next::end(output, state));
    }
    let edits = edits(&state.analyses, &verdict).or_fatal()?;
    state.review = Some(if edits.is_empty() { ReviewStatus::Approved } else { ReviewStatus::Edited });
    state.edited = edits.keys().copied().collect();
    state.analyses.extend(edits);
    Ok(Next::node(SYNTHESIZE, state))
}
