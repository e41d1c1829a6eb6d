//! Asking a model for issues. Each one counts, and is shown in the page's own words where those can be found.

use futures::{StreamExt, stream};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::{Value, json};
use text_splitter::TextSplitter;
use tidegate_engine::StepResult;
use tidegate_models::Prompt;
use tidegate_pipelines::text::{one_line, quotable};

use crate::{
    finding::{Code, Issue, Reach},
    locating::{Sentence, locate, seen},
    names::CHECKER_ROLE,
    prompts,
    services::Ctx,
    state::State,
    work::Work,
};

const CHARACTERS_PER_CALL: usize = 24_000;
const CALLS_AT_ONCE: usize = 4;

#[derive(Deserialize, JsonSchema)]
struct Raised {
    issues: Vec<RaisedIssue>,
    #[serde(default)]
    unchecked: Vec<usize>,
}

#[derive(Deserialize, JsonSchema)]
struct RaisedIssue {
    kind: Code,
    #[schemars(with = "String")]
    quote: Option<String>,
    explanation: String,
    #[serde(default)]
    recommendation: String,
}

/// Adds what the model finds in `text`, unless there is only the trial model.
pub(super) async fn about_the_text(
    ctx: &Ctx,
    state: &State,
    text: &str,
    prompt: Prompt,
    kinds: &[Code],
    work: &mut Work,
) -> StepResult<()> {
    if ctx.services().models.role(CHECKER_ROLE).is_builtin() {
        let why = "Only the rules in code were applied, since the trial model cannot judge; set TIDEGATE_MODEL.";
        work.falls_short(Reach::Part, why);
        return Ok(());
    }
    let splitter = TextSplitter::new(CHARACTERS_PER_CALL);
    let parts = Vec::from_iter(splitter.chunks(text).map(|text| json!({ "title": state.page.title, "text": text })));
    about(ctx, state, prompt, kinds, &parts, work).await.map(drop)
}

/// Asks about each of `parts` and adds the issues. Returns the numbers of the `sections` that the model could not check.
pub(super) async fn about(
    ctx: &Ctx,
    state: &State,
    prompt: Prompt,
    kinds: &[Code],
    parts: &[Value],
    work: &mut Work,
) -> StepResult<Vec<usize>> {
    let ask = async |part: &Value| {
        let sections = part["sections"].as_array().into_iter().flatten();
        let numbers = Vec::from_iter(sections.map(|section| &section["number"]));
        let narrow = |schema: &mut Value| {
            schema["properties"]["issues"]["items"]["properties"]["kind"]["enum"] = json!(kinds);
            if numbers.is_empty() {
                schema["properties"].as_object_mut().map(|fields| fields.shift_remove("unchecked"));
                schema["required"] = json!(["issues"]);
            }
        };
        // An issue of another checker's kind is still an issue, so only the numbers are held to.
        let is_numbered =
            |raised: &Raised| match raised.unchecked.iter().find(|number| !numbers.contains(&&json!(number))) {
                Some(other) => Err(format!("`unchecked` holds {other}, which is the number of no section")),
                None => Ok(()),
            };
        prompts::ask(ctx, CHECKER_ROLE, prompt, part).await?.narrow_schema(narrow).checked(ctx, is_numbered).await
    };
    // Every call is left to finish, even after one has failed, so that what was paid for is recorded.
    let answers: Vec<_> = stream::iter(Vec::from_iter(parts.iter().map(ask))).buffered(CALLS_AT_ONCE).collect().await;
    let (seen, mut unchecked, mut errors) = (seen(state), Vec::new(), Vec::new());
    for answer in answers {
        match answer {
            Ok(reply) => {
                reply.value.issues.into_iter().for_each(|raised| add(&mut work.issues, &seen, raised));
                unchecked.extend(reply.value.unchecked);
            }
            Err(error) => errors.push(error),
        }
    }
    // One that can be waited out goes first.
    errors.into_iter().min_by_key(|error| error.is_fatal()).map_or(Ok(unchecked), Err)
}

fn add(issues: &mut Vec<Issue>, seen: &[Sentence], raised: RaisedIssue) {
    let quote = one_line(&raised.quote.unwrap_or_default());
    let issue = Issue {
        from_model: true,
        ..Issue::new(raised.kind, one_line(&raised.explanation), one_line(&raised.recommendation))
    };
    let issue = match locate(seen, &quote) {
        Some((words, place)) => issue.quoting(words).at(place),
        None => Issue { quote: Some(quote).filter(|quote| !quote.is_empty()), unlocated: true, ..issue },
    };
    let words = |issue: &Issue| issue.quote.as_deref().map(quotable);
    let is_the_same = |known: &&mut Issue| {
        known.code == issue.code
            && (!known.from_model || known.message == issue.message)
            && words(known).zip(words(&issue)).is_some_and(|(one, other)| one.contains(&other) || other.contains(&one))
    };
    match issues.iter_mut().find(is_the_same) {
        // It costs its weight once, and the model's reasons are kept beside the rule's.
        Some(known) => {
            for (text, more) in [(&mut known.message, issue.message), (&mut known.recommendation, issue.recommendation)]
            {
                if !text.contains(&more) {
                    *text = format!("{text} {more}");
                }
            }
        }
        None => issues.push(issue),
    }
}
