//! An inference model as the judge. `measuring.rs` chooses its thresholds, and measures it.

use tidegate_models::{Error, Inference, Models};

use super::{Case, Judgement, Unweighed, Verdict};
use crate::{
    language,
    text::{opening, sentences},
};

/// The nearest sentences are read together: a claim often spans several, and a lone neighbour often seems to deny it.
const SENTENCES_READ: usize = 3;
const LONGEST_EVIDENCE: usize = 20_000;

/// The last two are logarithms of odds. The model was trained on plainer text than science, and leans far towards "neutral".
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Thresholds {
    /// With no sentence that the reranker scores this high, the text is on another subject, which the
    /// inference model would call a contradiction.
    pub relevance: f32,
    /// Of entailment against neutrality.
    pub support: f32,
    /// Of entailment against contradiction, for a claim to be passed.
    pub lead: f32,
}

pub(super) const THRESHOLDS: Thresholds = Thresholds { relevance: -3.0, support: -5.0, lead: 2.0 };

/// What the two models make of a case.
pub(super) enum Reading {
    /// It needs neither.
    Settled(Judgement),
    Read {
        premise: String,
        relevance: f32,
        inference: Inference,
    },
}

/// Judges `cases`, in order, with the reranker and the inference model of `models`. English only.
pub async fn judge_by_inference(models: &Models, cases: &[Case]) -> Result<Vec<Judgement>, Error> {
    let readings = read(models, cases, THRESHOLDS.relevance).await?;
    Ok(cases.iter().zip(&readings).map(|(case, reading)| reading.weigh(case, THRESHOLDS)).collect())
}

/// The inference model is spared each case whose relevance is under `least_relevance`.
pub(super) async fn read(models: &Models, cases: &[Case], least_relevance: f32) -> Result<Vec<Reading>, Error> {
    let mut readings = Vec::new();
    for case in cases {
        let evidence = opening(&case.evidence, LONGEST_EVIDENCE);
        let is_english = || language::candidates(evidence).iter().any(|code| code == "en");
        let is_foreign = evidence.contains(char::is_alphabetic) && !is_english();
        if let Some(judgement) = case.as_copied().or_else(|| is_foreign.then(unread)) {
            readings.push(Reading::Settled(judgement));
            continue;
        }
        let sentences = Vec::from_iter(evidence.split("\n\n").flat_map(sentences));
        let pairs = sentences.iter().map(|sentence| (case.claim.clone(), sentence.clone()));
        let scores = models.reranker().relevance(pairs.collect()).await?;
        let mut best = Vec::from_iter(0..sentences.len());
        best.sort_by(|a, b| scores[*b].total_cmp(&scores[*a]));
        best.truncate(SENTENCES_READ);
        let Some(relevance) = best.first().map(|first| scores[*first]).filter(|score| *score >= least_relevance) else {
            readings.push(Reading::Settled(on_another_subject()));
            continue;
        };
        best.sort_unstable();
        let premise = Vec::from_iter(best.iter().map(|place| sentences[*place].as_str())).join(" ");
        let inference = models.inference().infer(vec![(premise.clone(), case.claim.clone())]).await?.remove(0);
        readings.push(Reading::Read { premise, relevance, inference });
    }
    Ok(readings)
}

impl Reading {
    pub fn weigh(&self, case: &Case, least: Thresholds) -> Judgement {
        let (premise, Inference { entailment, contradiction, neutral, .. }) = match self {
            Self::Settled(judgement) => return judgement.clone(),
            Self::Read { relevance, .. } if *relevance < least.relevance => return on_another_subject(),
            Self::Read { premise, inference, .. } => (premise, *inference),
        };
        let odds = |one: f32, other: f32| (one / other).ln();
        // What "it" stands for is not known here, so what seems to deny it may be about something else.
        let is_denied = case.preceded_by.is_none() && contradiction > entailment.max(neutral);
        let (verdict, score) =
            if odds(entailment, neutral) >= least.support && odds(entailment, contradiction) >= least.lead {
                (Verdict::Supported, entailment)
            } else if is_denied {
                (Verdict::Contradicted, contradiction)
            } else {
                (Verdict::Insufficient, neutral)
            };
        case.with_numbers_checked(Judgement::new(verdict, (f64::from(score) * 1000.0).round() / 1000.0, premise))
    }
}

fn on_another_subject() -> Judgement {
    Judgement::unweighed(Unweighed::OtherSubject, "no sentence of the evidence is about it")
}

pub(super) fn unread() -> Judgement {
    Judgement::unweighed(Unweighed::NotChecked, "the inference model reads only English")
}
