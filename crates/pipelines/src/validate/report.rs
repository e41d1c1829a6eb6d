//! `validation.md`.

use std::fmt::Write;

use super::contract::Output;
use crate::markdown::{escape, link};

pub(super) fn score(score: Option<f64>) -> String {
    score.map(|score| format!("{score:.2}")).unwrap_or_default()
}

pub(super) fn to_markdown(output: &Output) -> String {
    let Output { page, status, profile, notice, .. } = output;
    let mut text = format!("# Validation: {}\n\n{notice}\n\n", escape(&page.title));
    text.extend(page.url.iter().map(|url| format!("- Page: {}\n", link(url, url))));
    let verdict = if output.overall_passed { "passed" } else { "did not pass" };
    let _ = writeln!(
        text,
        "- Profile: {}\n- Overall: {}, {verdict}\n- Decision: {}",
        escape(profile),
        score(output.overall_score),
        status.to_string().replace('_', " ")
    );
    text.extend(output.note.iter().map(|note| format!("- The reviewer's note: {}\n", escape(note))));
    if let Some(judge) = &output.judge {
        let confidence =
            judge.confidence.map(|confidence| format!(", with confidence {confidence}")).unwrap_or_default();
        let _ = writeln!(
            text,
            "- The judge recommends: {}{confidence}. {}",
            judge.recommendation,
            escape(&judge.reasoning)
        );
    }
    text.push_str("\n| Checker | Result | Score | Issues |\n| --- | --- | --- | --- |\n");
    text.extend(output.findings.iter().map(|finding| {
        format!("| {} | {} | {} | {} |\n", finding.agent, finding.status, score(finding.score), finding.issues.len())
    }));
    for finding in output.findings.iter().filter(|finding| !finding.issues.is_empty() || !finding.notes.is_empty()) {
        let _ = write!(text, "\n## {}\n\n", finding.agent);
        for issue in &finding.issues {
            let blocking = if issue.blocking { "**Blocking.** " } else { "" };
            let _ = writeln!(text, "- {blocking}{}", escape(&format!("{} {}", issue.message, issue.recommendation)));
            text.extend(issue.quote.iter().map(|quote| format!("  > {}\n", escape(quote))));
        }
        text.extend(finding.notes.iter().map(|note| format!("- Note: {}\n", escape(note))));
    }
    text
}
