//! A chat model as the judge. Its verdict counts only with a quotation that is really there.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;
use tidegate_engine::{StepContext, StepResult};
use tidegate_models::Text;

use super::{Case, Judge, Judgement, Unweighed, Verdict, numbers};
use crate::text::{count_words, fold};

/// Fewer words are in any text.
const SHORTEST_QUOTE: usize = 3;

#[derive(Deserialize, JsonSchema)]
struct Ruling {
    quote: String,
    verdict: Finding,
    confidence: f64,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
enum Finding {
    Supported,
    Contradicted,
    Insufficient,
    NoClaim,
}

pub(super) async fn judge(ctx: &StepContext, judge: &Judge<'_>, role: &str, case: &Case) -> StepResult<Judgement> {
    let is_quoted = |ruling: &Ruling| {
        let needs_none = matches!(ruling.verdict, Finding::Insufficient | Finding::NoClaim);
        if needs_none || is_in(&ruling.quote, &case.evidence) {
            Ok(())
        } else {
            Err("`quote` is not in the evidence, word for word".to_owned())
        }
    };
    // The instructions go in the system message, and the data alone, as JSON, in the user's: no source can end its own quotation.
    let mut data = json!({ "claim": case.claim, "title": case.title, "evidence": case.evidence });
    if let Some(sentence) = &case.preceded_by {
        data["preceded_by"] = sentence.as_str().into();
    }
    let (Judge { models, prompt: (set, prompt), .. }, values) = (judge, json!({ "small": false }));
    let instructions = models.prompts().render(ctx, set, *prompt, values).await?;
    let chat = models.role(role).ask(Text::json(&data)).system(instructions).temperature(0.0);
    let Ruling { quote, verdict, confidence } = match chat.try_checked(ctx, is_quoted).await? {
        Ok(reply) => reply.value,
        Err(_) => {
            return Ok(Judgement::unweighed(
                Unweighed::NotChecked,
                "the chat model gave no verdict with a real quotation",
            ));
        }
    };
    let judged = |verdict, evidence| Judgement::new(verdict, confidence.clamp(0.0, 1.0), evidence);
    Ok(match verdict {
        Finding::Supported => case.with_numbers_checked(judged(Verdict::Supported, &quote)),
        Finding::Contradicted => judged(Verdict::Contradicted, &quote),
        Finding::NoClaim if !numbers::has_any(&case.claim) => {
            Judgement::unweighed(Unweighed::NoClaim, "it states no fact")
        }
        Finding::Insufficient | Finding::NoClaim => judged(Verdict::Insufficient, ""),
    })
}

/// Whether the words of `quote` stand in `evidence` in that order. Models change punctuation and markup as they
/// copy, and leave words out with an ellipsis.
fn is_in(quote: &str, evidence: &str) -> bool {
    let letters = |text: &str| fold(text).replace(|letter: char| !letter.is_alphanumeric(), "");
    let (quote, evidence) = (quote.replace('…', "..."), letters(evidence));
    let rest =
        quote.split("...").map(letters).try_fold(evidence.as_str(), |rest, part| Some(rest.split_once(&part)?.1));
    rest.is_some() && quote.split("...").any(|part| count_words(part) >= SHORTEST_QUOTE)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loose_quote_is_found_and_an_invented_one_is_not() {
        let evidence = "A short nap – of 20 min. – improved the recall of **word pairs**.\n\n| Adults | 24% |";
        for quote in ["“A short nap ... improved the recall”", "the recall of word pairs […] Adults: 24%"] {
            assert!(is_in(quote, evidence), "{quote}");
        }
        for quote in ["improved the recall ... a short nap", "A long nap", "nap", "a ... nap ... recall", ""] {
            assert!(!is_in(quote, evidence), "{quote}");
        }
    }
}
