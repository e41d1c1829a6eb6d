//! Whether evidence bears a claim out.

mod chat;
mod inference;
#[cfg(test)]
mod measuring;
mod numbers;

use futures::{StreamExt, stream};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tidegate_engine::{StepContext, StepError, StepResult};
use tidegate_models::{Error, Models, Prompt, PromptSet, take_turn};

use crate::text::{one_line, quotable, sentences, sha256};

pub use inference::judge_by_inference;

/// The role of the chat model that judges claims.
pub const FACT_CHECK_ROLE: &str = "fact_check";

/// Each batch is recorded, so a takeover repeats no more than one.
const CASES_PER_BATCH: usize = 32;
/// How many calls one step makes side by side.
pub const CALLS_AT_ONCE: usize = 4;

/// Who judges claims.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum JudgeKind {
    /// The two below together; the first alone while no real chat model is configured.
    #[default]
    Both,
    /// The inference model, in this process.
    Inference,
    /// The chat model of the role `fact_check`, which must quote its evidence.
    Chat,
}

impl JudgeKind {
    /// The role whose chat model is asked, if one is. While `fact_check` has no real model, that is `stand_in`.
    pub fn chat_role(self, models: &Models, stand_in: &'static str) -> Option<&'static str> {
        let real = [FACT_CHECK_ROLE, stand_in].into_iter().find(|role| !models.role(role).is_builtin());
        match self {
            Self::Both => real,
            Self::Inference => None,
            Self::Chat => real.or(Some(FACT_CHECK_ROLE)),
        }
    }

    /// Whether the reranker and the inference model are run.
    pub fn infers(self) -> bool {
        self != Self::Chat
    }
}

/// A claim, and the text that is said to bear it out.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Case {
    /// One sentence.
    pub claim: String,
    /// The title of the evidence.
    #[serde(default)]
    pub title: String,
    /// An abstract, or any short passage.
    #[serde(rename = "abstract")]
    pub evidence: String,
    /// The sentence before the claim, if it is needed to tell what the claim speaks of.
    #[serde(skip)]
    pub preceded_by: Option<String>,
}

/// How evidence bears on a claim.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Verdict {
    /// The claim follows from it.
    Supported,
    /// It says otherwise.
    Contradicted,
    /// It does not settle the claim.
    Insufficient,
}

/// A verdict, and what it rests on.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
#[non_exhaustive]
pub struct Judgement {
    /// The verdict.
    pub verdict: Verdict,
    /// How sure the judge is of the verdict, from 0 to 1. It is no calibrated probability.
    pub score: f64,
    /// The sentences that were judged by.
    pub evidence: String,
    /// Why code overruled a model, or how the two judges differed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// Why the verdict is `INSUFFICIENT`, where the evidence was not weighed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(skip)]
    pub unweighed: Option<Unweighed>,
}

/// Why evidence was not weighed.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Unweighed {
    /// The judge does not read the language, or gave no answer that can be used.
    NotChecked,
    /// No sentence of the evidence is about the claim.
    OtherSubject,
    /// It is advice, an opinion or a transition.
    NoClaim,
}

impl Judgement {
    fn new(verdict: Verdict, score: f64, evidence: &str) -> Self {
        Self { verdict, score, evidence: one_line(evidence), note: None, unweighed: None }
    }

    fn unweighed(why: Unweighed, note: &str) -> Self {
        let score = if why == Unweighed::NotChecked { 0.0 } else { 1.0 };
        Self { note: Some(note.to_owned()), unweighed: Some(why), ..Self::new(Verdict::Insufficient, score, "") }
    }
}

impl Case {
    /// A case.
    pub fn new(claim: &str, title: &str, evidence: &str) -> Self {
        Self { claim: claim.to_owned(), title: title.to_owned(), evidence: evidence.to_owned(), preceded_by: None }
    }

    /// A claim that is a whole sentence of its source needs no model. A part of one may be denied by the rest.
    fn as_copied(&self) -> Option<Judgement> {
        let words = |text: &str| quotable(text).trim_end_matches(['.', '!', ' ']).to_owned();
        let (claim, mut all) = (words(&self.claim), self.evidence.split("\n\n").flat_map(sentences));
        // What "it" stands for may differ.
        let sentence = all.find(|sentence| words(sentence) == claim).filter(|_| self.preceded_by.is_none())?;
        Some(Judgement::new(Verdict::Supported, 1.0, &sentence))
    }

    /// A claim with a number that its source lacks is never supported. If the passage that would
    /// support it gives other numbers, it is contradicted.
    fn with_numbers_checked(&self, judged: Judgement) -> Judgement {
        match numbers::first_missing(&self.claim, &format!("{}. {}", self.title, self.evidence)) {
            Some(number) if judged.verdict == Verdict::Supported => Judgement {
                verdict: if numbers::has_any(&judged.evidence) { Verdict::Contradicted } else { Verdict::Insufficient },
                score: 1.0,
                note: Some(format!("{number} is not in the source")),
                ..judged
            },
            _ => judged,
        }
    }
}

/// The judge, as one pipeline has set it up.
#[derive(Clone, Copy)]
pub struct Judge<'a> {
    /// The models that it asks.
    pub models: &'a Models,
    /// Which of them.
    pub kind: JudgeKind,
    /// The role that writes the claims.
    pub stand_in: &'static str,
    /// The chat model's instructions, and the set that the run has pinned them with.
    pub prompt: (&'a PromptSet, Prompt),
    /// The language of the claims.
    pub is_english: bool,
}

impl Judge<'_> {
    /// Whether either judge reads the claims' language.
    pub fn can_read(&self) -> bool {
        self.runs_inference() || self.kind.chat_role(self.models, self.stand_in).is_some()
    }

    /// Whether the inference model is run.
    pub fn runs_inference(&self) -> bool {
        self.kind.infers() && self.is_english
    }

    /// A judgement for each of `cases`, in order.
    #[tidegate_engine::compiled_once]
    pub async fn judge(&self, ctx: &StepContext, cases: &[Case]) -> StepResult<Vec<Judgement>> {
        let role = self.kind.chat_role(self.models, self.stand_in);
        if role.is_some_and(|role| self.models.role(role).is_builtin()) {
            return Err(StepError::fatal(
                "the trial model cannot judge claims; set TIDEGATE_MODEL, or take `judge` out of the config",
            ));
        }
        let mut inferred = Vec::new();
        for batch in cases.chunks(CASES_PER_BATCH) {
            if self.runs_inference() {
                let work = async {
                    take_turn(ctx).await?;
                    judge_by_inference(self.models, batch).await.map_err(Error::in_step)
                };
                let key = format!("inferred {}", sha256(&serde_json::to_string(batch)?));
                inferred.append(&mut ctx.once(&key, Box::pin(work)).await?);
            } else {
                inferred.extend(batch.iter().map(|_| inference::unread()));
            }
        }
        let Some(role) = role else { return Ok(inferred) };
        let mut calls = Vec::new();
        for (case, inferred) in cases.iter().zip(inferred) {
            calls.push(async move {
                match case.as_copied() {
                    Some(copied) => Ok(copied),
                    None => Ok(together(chat::judge(ctx, self, role, case).await?, inferred)),
                }
            });
        }
        // Every call is left to finish, even after one has failed, so that what was paid for is recorded.
        stream::iter(calls).buffered(CALLS_AT_ONCE).collect::<Vec<_>>().await.into_iter().collect()
    }
}

/// The chat model reads better, so its verdict stands unless the inference model opposes it. Then the
/// claim is neither passed nor taken out.
fn together(asked: Judgement, inferred: Judgement) -> Judgement {
    let objection = match (asked.verdict, inferred.verdict) {
        _ if inferred.unweighed == Some(Unweighed::NotChecked) => return asked,
        _ if asked.unweighed == Some(Unweighed::NotChecked) => {
            let alone = format!("judged by the inference model alone: {}", asked.note.unwrap_or_default());
            return Judgement { note: inferred.note.or(Some(alone)), ..inferred };
        }
        (Verdict::Supported, Verdict::Contradicted) => {
            "the chat model finds it supported, the inference model contradicted"
        }
        (Verdict::Contradicted, Verdict::Supported) => {
            "the chat model finds it contradicted, the inference model supported"
        }
        (Verdict::Supported, _) if inferred.unweighed == Some(Unweighed::OtherSubject) => {
            "the chat model finds it supported, the inference model finds the evidence on another subject"
        }
        (Verdict::Insufficient, Verdict::Contradicted) if asked.unweighed.is_none() => {
            let note = Some("the inference model finds it contradicted, the chat model does not".to_owned());
            return Judgement { evidence: inferred.evidence, note, ..asked };
        }
        (Verdict::Insufficient, _) => return Judgement { evidence: inferred.evidence, ..asked },
        _ => return asked,
    };
    Judgement { verdict: Verdict::Insufficient, score: 0.5, note: Some(objection.to_owned()), ..asked }
}

#[cfg(test)]
mod tests {
    use super::{Verdict::*, *};

    #[test]
    fn a_claim_is_passed_or_failed_only_if_neither_judge_opposes_that() {
        let judged = |verdict| Judgement::new(verdict, 0.9, "Naps help.");
        let unweighed = |why| Judgement::unweighed(why, "why");
        for (asked, inferred, expected) in [
            (judged(Supported), judged(Insufficient), Supported),
            (judged(Supported), judged(Contradicted), Insufficient),
            (judged(Supported), unweighed(Unweighed::OtherSubject), Insufficient),
            (judged(Supported), unweighed(Unweighed::NotChecked), Supported),
            (judged(Contradicted), judged(Insufficient), Contradicted),
            (judged(Contradicted), judged(Supported), Insufficient),
            (judged(Insufficient), judged(Supported), Insufficient),
            (judged(Insufficient), judged(Contradicted), Insufficient),
            (unweighed(Unweighed::NotChecked), judged(Contradicted), Contradicted),
        ] {
            assert_eq!(together(asked.clone(), inferred.clone()).verdict, expected, "{asked:?}, {inferred:?}");
        }
    }

    #[test]
    fn only_a_whole_sentence_counts_as_copied() {
        let is_copied =
            |claim| Case::new(claim, "", "It’s false that naps cure colds. Naps help.").as_copied().is_some();
        assert_eq!(
            ["naps  help", "It's false that naps cure colds.", "Naps cure colds."].map(is_copied),
            [true, true, false]
        );
    }
}
