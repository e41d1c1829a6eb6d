//! An inference model as the judge. `docs/research.md` says how the thresholds were chosen.

use tidegate_models::{Error, Inference, Models};

use super::{Case, Judgement, Verdict};
use crate::text::{one_line, opening, sentence_spans};

/// The best sentences are read together, since a claim often spans several.
const SENTENCES_TOGETHER: usize = 3;
/// The best are also read alone, since a contradiction is easily lost among other text.
const SENTENCES_ALONE: usize = 2;
/// With no sentence that the reranker scores this high, the text is on another subject, which the
/// inference model would call a contradiction.
const LEAST_RELEVANCE: f32 = -2.0;
/// The model was trained on plainer text than science, and leans far towards "neutral".
const LEAST_PROBABILITY: f32 = 0.25;
/// A claim that any reading contradicts this strongly is not passed.
const DOUBT: f32 = 0.5;
const LONGEST_EVIDENCE: usize = 20_000;

/// Judges `cases`, in order, with the reranker and the inference model of `models`. English only.
pub async fn judge_by_inference(models: &Models, cases: &[Case]) -> Result<Vec<Judgement>, Error> {
    let sentences = Vec::from_iter(cases.iter().map(|case| sentences(opening(&case.evidence, LONGEST_EVIDENCE))));
    let pairs = cases
        .iter()
        .zip(&sentences)
        .flat_map(|(case, own)| own.iter().map(|sentence| (case.claim.clone(), sentence.clone())));
    let mut scores = models.reranker().relevance(pairs.collect()).await?.into_iter();
    let premises =
        Vec::from_iter(sentences.iter().map(|own| premises(own, &Vec::from_iter(scores.by_ref().take(own.len())))));

    let pairs = cases
        .iter()
        .zip(&premises)
        .flat_map(|(case, own)| own.iter().map(|premise| (premise.clone(), case.claim.clone())));
    let mut inferences = models.inference().infer(pairs.collect()).await?.into_iter();
    let judged = |(case, own): (&Case, Vec<String>)| {
        case.with_numbers_checked(weigh(&Vec::from_iter(own.into_iter().zip(&mut inferences))))
    };
    Ok(cases.iter().zip(premises).map(judged).collect())
}

fn sentences(text: &str) -> Vec<String> {
    let own =
        |paragraph: &str| Vec::from_iter(sentence_spans(paragraph).into_iter().map(|span| one_line(&paragraph[span])));
    text.split("\n\n").flat_map(own).collect()
}

/// What the model reads; nothing if no sentence is about the claim.
fn premises(sentences: &[String], scores: &[f32]) -> Vec<String> {
    let mut best = Vec::from_iter(0..sentences.len());
    best.sort_by(|a, b| scores[*b].total_cmp(&scores[*a]));
    best.truncate(SENTENCES_TOGETHER);
    if best.first().is_none_or(|first| scores[*first] < LEAST_RELEVANCE) {
        return Vec::new();
    }
    let mut premises = Vec::from_iter(best.iter().take(SENTENCES_ALONE).map(|place| sentences[*place].clone()));
    best.sort_unstable();
    premises.extend(
        (best.len() > 1).then(|| Vec::from_iter(best.iter().map(|place| sentences[*place].as_str())).join(" ")),
    );
    premises
}

fn weigh(readings: &[(String, Inference)]) -> Judgement {
    let strongest = |of: fn(&Inference) -> f32| {
        let found = readings
            .iter()
            .map(|(premise, inference)| (of(inference), premise.as_str()))
            .max_by(|a, b| a.0.total_cmp(&b.0));
        found.unwrap_or_default()
    };
    let (agreed, opposed) =
        (strongest(|inference| inference.entailment), strongest(|inference| inference.contradiction));
    let (verdict, (score, evidence)) = if opposed.0 >= LEAST_PROBABILITY && opposed.0 > agreed.0 {
        (Verdict::Contradicted, opposed)
    } else if agreed.0 >= LEAST_PROBABILITY && opposed.0 < DOUBT {
        (Verdict::Supported, agreed)
    } else {
        (
            Verdict::Insufficient,
            (1.0 - (agreed.0 - opposed.0).abs(), readings.last().map_or("", |(premise, _)| premise)),
        )
    };
    Judgement {
        verdict,
        score: (f64::from(score) * 1000.0).round() / 1000.0,
        evidence: evidence.to_owned(),
        note: None,
    }
}
