//! `validation.md`.

use std::fmt::Write;

use tidegate_pipelines::markdown::{escape, link};

use crate::contract::{Output, shortfall};

pub(crate) fn score(score: Option<f64>) -> String {
    score.map(|score| format!("{score:.2}")).unwrap_or_default()
}

pub(crate) fn to_markdown(output: &Output) -> String {
    let Output { page, status, profile, notice, .. } = output;
    let mut text = format!("# Validation: {}\n\n{notice}\n\n", escape(&page.title));
    text.extend(page.url.iter().map(|url| format!("- Page: {}\n", link(url, url))));
    let verdict = shortfall(&output.findings).map_or("passed".to_owned(), |why| format!("did not pass ({why})"));
    let _ = writeln!(text, "- Profile: {}\n- Overall: {}, {verdict}", escape(profile), score(output.overall_score));
    let percent = output.coverage.map(|coverage| (coverage * 100.0).floor());
    text.extend(percent.map(|percent| format!("- Checked against references: {percent}% of the article\n")));
    let how = match &output.decided_by {
        Some(_) if output.decided_automatically => " automatically, and no person reviewed it".to_owned(),
        Some(person) => format!(", by {}", escape(person)),
        None => String::new(),
    };
    let _ = writeln!(text, "- Decision: {}{how}", status.to_string().replace('_', " "));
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
            let place = match &issue.place {
                Some(place) => format!("In {place}:"),
                None if issue.unlocated => "The model's quotation was not found on the page.".to_owned(),
                None => String::new(),
            };
            let words = format!("{} {} {place}", issue.message, issue.recommendation);
            let _ = writeln!(text, "- {blocking}{}", escape(&words));
            text.extend(issue.quote.iter().map(|quote| format!("  > {}\n", escape(quote))));
        }
        text.extend(finding.notes.iter().map(|note| format!("- Note: {}\n", escape(note))));
    }
    text
}
