//! `check-claims`: the judge of `research`, on a file of claims.

use std::path::PathBuf;

use clap::Parser;
use serde::Serialize;
use serde_json::{Value, json};
use tidegate_pipelines::{
    Failure, Resources,
    command::{Host, Task},
    judge::{Case, Judgement, Verdict, judge_by_inference},
};

use crate::{
    config::ResearchConfig,
    names::{CLAIMS_NAME, REPORT_ROLE},
};

const VERDICTS: [Verdict; 3] = [Verdict::Supported, Verdict::Contradicted, Verdict::Insufficient];
const CASES_PER_BATCH: usize = 32;

/// Judge claims against abstracts, with the judge of `research`
#[derive(Parser)]
#[command(name = "check-claims")]
#[command(after_help = "Example: tidegate check-claims claims.jsonl --json")]
pub(crate) struct Arguments {
    /// JSON Lines of {"claim", "title", "abstract"}; with a "label" too, the judge is scored
    file: PathBuf,
}

impl Task for Arguments {
    async fn run(self, host: &dyn Host) -> Result<(), Failure> {
        let (cases, labels) = read_cases(&host.read_text(&self.file)?).map_err(|fault| {
            let file = self.file.display();
            Failure::bad_input(format!("{file}{fault}; give one {{\"claim\", \"title\", \"abstract\"}} on each line"))
        })?;
        let items = judge(host, &cases).await?;
        let labelled =
            Vec::from_iter(labels.iter().zip(&items).filter_map(|(label, judged)| Some(((*label)?, judged.verdict))));
        let report = Report { items, scores: (!labelled.is_empty()).then(|| Scores::of(&labelled)) };
        host.result(json!(report), in_words(&report, &cases));
        Ok(())
    }
}

#[derive(Serialize)]
struct Report {
    items: Vec<Judgement>,
    #[serde(skip_serializing_if = "Option::is_none")]
    scores: Option<Scores>,
}

#[derive(Debug, PartialEq, Serialize)]
struct Scores {
    labelled: usize,
    accuracy: f64,
    /// Over the verdicts that occur, as a label or from the judge.
    macro_f1: f64,
    contradicted: usize,
    contradicted_passed_as_supported: usize,
    /// A row for each label and a column for each verdict: supported, contradicted, insufficient.
    confusion: [[usize; 3]; 3],
}

impl Scores {
    fn of(pairs: &[(Verdict, Verdict)]) -> Self {
        let confusion = VERDICTS
            .map(|label| VERDICTS.map(|verdict| pairs.iter().filter(|pair| **pair == (label, verdict)).count()));
        let f1 = |class: usize| {
            let occurrences =
                confusion[class].iter().sum::<usize>() + confusion.iter().map(|row| row[class]).sum::<usize>();
            (occurrences > 0).then(|| 2.0 * confusion[class][class] as f64 / occurrences as f64)
        };
        let f1 = Vec::from_iter((0..VERDICTS.len()).filter_map(f1));
        Self {
            labelled: pairs.len(),
            accuracy: pairs.iter().filter(|(label, verdict)| label == verdict).count() as f64 / pairs.len() as f64,
            macro_f1: f1.iter().sum::<f64>() / f1.len() as f64,
            contradicted: confusion[1].iter().sum(),
            contradicted_passed_as_supported: confusion[1][0],
            confusion,
        }
    }
}

fn read_line(line: &str) -> Result<(Case, Option<Verdict>), String> {
    let row: serde_json::Map<String, Value> =
        serde_json::from_str(line).map_err(|error| format!("it is no JSON object ({error})"))?;
    let field = |name: &str| {
        row.iter().find(|(key, _)| key.trim().eq_ignore_ascii_case(name)).map_or(&Value::Null, |(_, value)| value)
    };
    // SciFact's own files give an abstract as a list of sentences.
    let text = |name: &str| match field(name) {
        Value::Array(sentences) => {
            sentences.iter().map(Value::as_str).collect::<Option<Vec<_>>>().map(|sentences| sentences.join(" "))
        }
        other => other.as_str().map(str::to_owned),
    };
    let label = match text("label").map(|label| label.trim().to_uppercase().replace(' ', "_")).as_deref() {
        None if field("label").is_null() => None,
        Some("") => None,
        Some("SUPPORT" | "SUPPORTS" | "SUPPORTED") => Some(Verdict::Supported),
        Some("CONTRADICT" | "CONTRADICTS" | "CONTRADICTED" | "REFUTES") => Some(Verdict::Contradicted),
        Some("NOT_ENOUGH_INFO" | "NEI" | "INSUFFICIENT") => Some(Verdict::Insufficient),
        _ => return Err(format!("the label {} is not SUPPORTED, CONTRADICTED or INSUFFICIENT", field("label"))),
    };
    let claim = text("claim").filter(|claim| !claim.trim().is_empty()).ok_or("it has no `claim`")?;
    Ok((Case::new(&claim, &text("title").unwrap_or_default(), &text("abstract").ok_or("it has no `abstract`")?), label))
}

fn read_cases(text: &str) -> Result<(Vec<Case>, Vec<Option<Verdict>>), String> {
    if text.trim().is_empty() {
        return Err(" holds no claim".to_owned());
    }
    let lines = text.lines().flat_map(|line| line.split('\r')).zip(1..).filter(|(line, _)| !line.trim().is_empty());
    lines.map(|(line, number)| read_line(line).map_err(|fault| format!(", line {number}: {fault}"))).collect()
}

async fn judge(host: &dyn Host, cases: &[Case]) -> Result<Vec<Judgement>, Failure> {
    let Resources { models, settings, .. } = host.resources();
    // Calls to a chat model belong to a run, which records them and what they cost.
    if settings.get::<ResearchConfig>()?.judge.chat_role(models, REPORT_ROLE).is_some() {
        let mut output = host.run(CLAIMS_NAME, json!({ "items": cases })).await?;
        return serde_json::from_value(output["items"].take()).map_err(Failure::failed);
    }
    host.prepare(CLAIMS_NAME).await?;
    let (advance, mut items) = (host.progress("Judging", cases.len()), Vec::new());
    for batch in cases.chunks(CASES_PER_BATCH) {
        items.append(&mut judge_by_inference(models, batch).await?);
        advance(batch.len());
    }
    Ok(items)
}

fn in_words(report: &Report, cases: &[Case]) -> String {
    let line = |(judged, case): (&Judgement, &Case)| {
        format!(
            "{:<12}  {:.2}  {}",
            format!("{:?}", judged.verdict).to_uppercase(),
            judged.score,
            case.claim.replace('\n', " ")
        )
    };
    let mut lines = Vec::from_iter(report.items.iter().zip(cases).map(line));
    lines.extend(report.scores.as_ref().map(|scores| {
        format!(
            "\nOf {} with a label: accuracy {:.3}, macro F1 {:.3}. {} of {} contradicted claims passed as supported.",
            scores.labelled,
            scores.accuracy,
            scores.macro_f1,
            scores.contradicted_passed_as_supported,
            scores.contradicted
        )
    }));
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    use super::{Verdict::*, *};

    #[test]
    fn the_scores_match_a_case_worked_out_on_paper() {
        // F1 is 2/4 for supported, 2/3 for contradicted and 0 for insufficient.
        let scores = Scores::of(&[
            (Supported, Supported),
            (Supported, Insufficient),
            (Contradicted, Supported),
            (Contradicted, Contradicted),
        ]);
        assert_eq!((scores.accuracy, scores.contradicted, scores.contradicted_passed_as_supported), (0.5, 2, 1));
        assert!((scores.macro_f1 - 7.0 / 18.0).abs() < 1e-12);
    }
}
