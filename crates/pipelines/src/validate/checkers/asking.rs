//! Asking a model for issues, and keeping only those that quote the page.

use futures::{StreamExt, stream};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use text_splitter::TextSplitter;
use tidegate_engine::StepResult;
use tidegate_models::Prompt;

use crate::{
    text::{one_line, quotable},
    validate::{
        CHECKER_ROLE, Ctx,
        finding::{Code, Issue},
        page::Page,
        prompts,
    },
};

const CHARACTERS_PER_CALL: usize = 24_000;
const CALLS_AT_ONCE: usize = 4;
/// A shorter quotation is on any page.
const SHORTEST_QUOTE: usize = 4;

#[derive(Deserialize, JsonSchema)]
struct Raised {
    issues: Vec<RaisedIssue>,
}

#[derive(Deserialize, JsonSchema)]
struct RaisedIssue {
    kind: Code,
    quote: String,
    explanation: String,
    recommendation: String,
}

/// Adds what the model finds in the whole text of the page, unless there is only the trial model.
pub(super) async fn about_the_text(
    ctx: &Ctx,
    page: &Page,
    prompt: Prompt,
    kinds: &[Code],
    issues: &mut Vec<Issue>,
) -> StepResult<Vec<String>> {
    if ctx.services().models.role(CHECKER_ROLE).is_builtin() {
        return Ok(vec![
            "Only the rules in code were applied, since the trial model cannot judge; set TIDEGATE_MODEL.".to_owned(),
        ]);
    }
    let parts = Vec::from_iter(
        TextSplitter::new(CHARACTERS_PER_CALL)
            .chunks(&page.body_text)
            .map(|text| json!({ "title": page.title, "text": text })),
    );
    about(ctx, page, prompt, kinds, &parts, issues).await
}

/// Asks about each of `parts`, adds the issues that hold, and returns a note on any that did not.
pub(super) async fn about(
    ctx: &Ctx,
    page: &Page,
    prompt: Prompt,
    kinds: &[Code],
    parts: &[Value],
    issues: &mut Vec<Issue>,
) -> StepResult<Vec<String>> {
    let ask = async |part: &Value| {
        let narrow =
            |schema: &mut Value| schema["properties"]["issues"]["items"]["properties"]["kind"]["enum"] = json!(kinds);
        let is_of_its_kinds = |raised: &Raised| match raised.issues.iter().find(|issue| !kinds.contains(&issue.kind)) {
            Some(other) => Err(format!("`{}` is not one of {}", other.kind, json!(kinds))),
            None => Ok(()),
        };
        prompts::ask(ctx, CHECKER_ROLE, prompt, part).await?.narrow_schema(narrow).checked(ctx, is_of_its_kinds).await
    };
    // Every call is left to finish, even after one has failed, so that what was paid for is recorded.
    let answers: Vec<_> = stream::iter(Vec::from_iter(parts.iter().map(ask))).buffered(CALLS_AT_ONCE).collect().await;
    let (text, mut dropped) = (quotable(&format!("{} {}", page.title, page.body_text)), 0);
    for answer in answers {
        for RaisedIssue { kind, quote, explanation, recommendation } in answer?.value.issues {
            let wanted = quotable(&quote);
            let wanted = wanted.trim_matches(['.', '…', ' ']);
            let overlaps = |known: String| known.contains(wanted) || wanted.contains(&known);
            if wanted.len() < SHORTEST_QUOTE || !text.contains(wanted) {
                dropped += 1;
            } else if !issues
                .iter()
                .any(|known| known.code == kind && known.quote.as_deref().map(quotable).is_some_and(overlaps))
            {
                issues.push(Issue {
                    from_model: true,
                    ..Issue::new(kind, one_line(&explanation), one_line(&recommendation)).quoting(one_line(&quote))
                });
            }
        }
    }
    Ok(Vec::from_iter((dropped > 0).then(|| {
        format!("{dropped} issue(s) that the model raised were dropped, since their quotations are not on the page.")
    })))
}
