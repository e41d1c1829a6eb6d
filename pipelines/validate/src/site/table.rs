//! A row of scores for each page, as CSV and as Markdown.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tidegate_engine::RunId;
use tidegate_pipelines::markdown::escape;
use tidegate_sources::as_url;

use crate::{
    contract::{Judgement, NOTICE},
    finding::{Checker, Finding, Status},
    report::score,
};

const CHECKERS: [Checker; 5] =
    [Checker::Metadata, Checker::Editorial, Checker::Compliance, Checker::Accuracy, Checker::EmptyTag];

/// What is read of a page's output.
#[derive(Default, Deserialize)]
pub(super) struct Scored {
    overall_score: Option<f64>,
    overall_passed: bool,
    coverage: Option<f64>,
    findings: Vec<Finding>,
    judge: Option<Judgement>,
    page: Titled,
}

#[derive(Default, Deserialize)]
struct Titled {
    title: String,
}

#[derive(Serialize, JsonSchema)]
pub(super) struct Row {
    url: String,
    title: String,
    pub passed: bool,
    pub overall_score: Option<f64>,
    /// The share of the article that was checked against a reference.
    coverage: Option<f64>,
    /// Each checker's score, and its status if it could not do all its work.
    scores: BTreeMap<Checker, String>,
    /// The kinds of issue that fail a checker whatever its score.
    blocking: Vec<String>,
    recommendation: Option<String>,
    pub error: Option<String>,
    /// The page's own run, which has its findings.
    run_id: Option<RunId>,
}

impl Row {
    pub fn new(url: &str, run_id: Option<RunId>, result: Result<Scored, String>) -> Self {
        let (error, Scored { overall_score, overall_passed, coverage, findings, judge, page }) =
            (result.as_ref().err().cloned(), result.unwrap_or_default());
        let cell = |finding: &Finding| {
            let is_whole = matches!(finding.status, Status::Passed | Status::Failed);
            let status = if is_whole { String::new() } else { finding.status.to_string() };
            (finding.agent, format!("{} {status}", score(finding.score)).trim().to_owned())
        };
        let blocking = findings
            .iter()
            .flat_map(|finding| &finding.issues)
            .filter(|issue| issue.blocking)
            .map(|issue| issue.code.to_string());
        Self {
            url: url.to_owned(),
            title: page.title,
            passed: overall_passed,
            overall_score,
            coverage,
            scores: findings.iter().map(cell).collect(),
            blocking: Vec::from_iter(std::collections::BTreeSet::from_iter(blocking)),
            recommendation: judge.map(|judge| judge.recommendation.to_string()),
            error,
            run_id,
        }
    }

    fn cells(&self) -> Vec<String> {
        let first = [
            self.url.clone(),
            self.title.clone(),
            if self.passed { "yes" } else { "no" }.to_owned(),
            score(self.overall_score),
        ];
        let scores = CHECKERS.map(|checker| self.scores.get(&checker).cloned().unwrap_or_default());
        let last = [
            Some(self.blocking.join(" ")),
            self.recommendation.clone(),
            self.error.clone(),
            self.run_id.map(|run| run.to_string()),
            Some(score(self.coverage)),
        ];
        first.into_iter().chain(scores).chain(last.map(Option::unwrap_or_default)).collect()
    }
}

fn header() -> Vec<String> {
    let (first, last) =
        (["url", "title", "passed", "overall_score"], ["blocking", "recommendation", "error", "run_id", "coverage"]);
    first
        .map(str::to_owned)
        .into_iter()
        .chain(CHECKERS.map(|checker| checker.to_string()))
        .chain(last.map(str::to_owned))
        .collect()
}

/// With the mark that makes Excel read UTF-8. Every cell is quoted, and one that a spreadsheet would take for a formula gets an apostrophe.
pub(super) fn to_csv(rows: &[Row]) -> csv::Result<Vec<u8>> {
    let mut bytes = "\u{feff}".as_bytes().to_vec();
    let mut writer = csv::WriterBuilder::new().quote_style(csv::QuoteStyle::Always).from_writer(&mut bytes);
    let as_text = |cell: String| {
        if cell.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠']) {
            format!("'{cell}")
        } else {
            cell
        }
    };
    std::iter::once(header())
        .chain(rows.iter().map(Row::cells))
        .try_for_each(|cells| writer.write_record(cells.into_iter().map(as_text)))?;
    writer.flush()?;
    drop(writer);
    Ok(bytes)
}

pub(super) fn to_markdown(sitemap: &str, rows: &[Row]) -> String {
    let line = |cells: Vec<String>| format!("| {} |\n", cells.join(" | "));
    let as_text = |cell: &String| {
        if cell.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte)) {
            cell.clone()
        } else if let Some(url) = as_url(cell).filter(|url| url.as_str() == cell) {
            format!("<{}>", url.as_str().replace('|', "%7C"))
        } else {
            escape(cell).replace("\\|", "|").replace('|', "&#124;")
        }
    };
    let body: String = rows.iter().map(|row| line(row.cells().iter().map(as_text).collect())).collect();
    format!(
        "# Scores of {}\n\n{NOTICE}\n\n{}{}{body}",
        escape(sitemap),
        line(header()),
        line(vec!["---".to_owned(); header().len()])
    )
}
