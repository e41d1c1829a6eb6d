//! `report.md`. Every footnote in it is made here, from a source.

use tidegate_pipelines::{
    documents::Pages,
    markdown::{escape, inert, link},
    prose,
};

use crate::{
    claims::{self, Claim, Code, MARKER},
    contract::{Outcome, Output},
    source::Source,
    state::State,
};

const UNVERIFIED: &str = " *(unverified)*";
/// What ends a sentence that a repair found no support for.
const HEDGE: &str = ", though the cited source does not confirm this";
/// Private-use characters, around a footnote's number while the model's own brackets are made harmless.
const NOTE: [char; 2] = ['\u{e000}', '\u{e001}'];

/// A footnote: a source, and the pages of it that are meant.
type Citation<'a> = (&'a Source, Option<Pages>);

/// The report, and the sources that it cites in the order of their first footnotes.
pub(super) fn to_markdown<'a>(state: &'a State, output: &Output) -> (String, Vec<&'a Source>) {
    let verdict = if output.verdict == Outcome::Verified { "Verified" } else { "Incomplete" };
    let mut report = format!(
        "# {}\n\n**{verdict}.** {} A model checked each claim against what it cites, which for a retrieved work is its abstract, \
         unless a page of its PDF is named. It can be wrong: read the sources before you rely on a claim.\n",
        escape(&state.input.query),
        output.reason
    );
    if !state.input.years().are_any() {
        report += &format!("\nOnly works{} were retrieved.\n", state.input.years().in_words());
    }
    let (mut cited, mut chapter, mut without_evidence, mut emptied) = (Vec::new(), "", Vec::new(), Vec::new());
    for (place, section) in state.sections.iter().enumerate() {
        let title = escape(&MARKER.replace_all(&section.plan.title, ""));
        let is_kept = |claim: &Claim| claim.section == place && !claim.issue.is_some_and(Code::is_error);
        if !state.claims.iter().any(is_kept) {
            let had_claims = state.claims.iter().chain(&state.removed).any(|claim| claim.section == place);
            if had_claims { &mut emptied } else { &mut without_evidence }.push(title);
            continue;
        }
        let is_first = std::mem::replace(&mut chapter, section.plan.chapter()) != chapter;
        if is_first {
            report += &format!("\n## {}\n", escape(chapter));
        }
        if !is_first || section.plan.title != chapter {
            report += &format!("\n### {title}\n");
        }
        report += &format!("\n{}", body(state, place, &mut cited));
    }
    let gaps = [("The sources hold no evidence for", without_evidence), ("No claim passed the check in", emptied)];
    let gaps = gaps.iter().filter(|(_, titles)| !titles.is_empty());
    report +=
        &appendix("Sections that were left out", gaps.map(|(why, titles)| format!("{why}: {}.", titles.join("; "))));
    let removed =
        state.errors().chain(&state.removed).map(|claim| format!("{} ({})", escape(&claim.statement), fault(claim)));
    report += &appendix("Appendix: claims that were taken out", removed);
    let corrected = state
        .corrected
        .iter()
        .map(|(claim, now)| format!("{} (corrected to: {})", escape(&claim.statement), escape(now)));
    report += &appendix("Appendix: claims that their sources contradicted", corrected);
    report += &appendix(
        "Appendix: what this report had to do without",
        state.warnings.iter().map(|warning| escape(&MARKER.replace_all(warning, ""))),
    );
    report += &appendix(
        "Appendix: sources that the reviewer struck",
        state.struck.iter().map(|source| reference((source, None))),
    );
    let mut sources: Vec<&Source> = Vec::new();
    for (citation @ (source, _), number) in cited.into_iter().zip(1..) {
        report += &format!("\n[^{number}]: {}\n", reference(citation));
        sources.extend(sources.iter().all(|known| known.source_id != source.source_id).then_some(source));
    }
    (report, sources)
}

fn body<'a>(state: &'a State, section: usize, cited: &mut Vec<Citation<'a>>) -> String {
    // Of the same length in bytes, so that the spans hold.
    let text = state.text_of(section).replace(NOTE, "\u{fffd}");
    let is_gone = |place: usize| state.claims[place].issue.is_some_and(Code::is_error);
    let mut finished = |place: usize, claim: &Claim| {
        let mut numbers = Vec::new();
        for snippet in claim.citations.iter().filter_map(|id| state.snippets.get(id)) {
            let Some(source) = state.source(&snippet.source_id) else { continue };
            let place = cited
                .iter()
                .position(|(known, pages)| known.source_id == source.source_id && *pages == snippet.pages)
                .unwrap_or_else(|| (cited.len(), cited.push((source, snippet.pages))).0);
            numbers.push(place + 1);
        }
        numbers.sort_unstable();
        numbers.dedup();
        let notes = String::from_iter(numbers.iter().map(|number| format!("{}{number}{}", NOTE[0], NOTE[1])));
        let (mut words, stop) = claim.cut_at_end(&text[claim.span.clone()]);
        if claims::follows_another(&state.claims, place) && is_gone(place - 1) {
            words = prose::without_connective(&words);
        }
        let mark = if claim.issue.is_some() { UNVERIFIED } else { "" };
        // What follows a row's last bar is not shown.
        match (claim.is_row, state.is_hedged(claim)) {
            (true, _) => format!("{words}{notes}{mark}{stop}"),
            (false, true) if stop == "." || words.ends_with(char::is_alphanumeric) => {
                format!("{words}{HEDGE}{stop}{notes}{mark}")
            }
            (false, _) => format!("{words}{stop}{notes}{mark}"),
        }
    };
    let own = state.claims.iter().enumerate().filter(|(_, claim)| claim.section == section);
    let edits = own.map(|(place, claim)| (claim.span.clone(), (!is_gone(place)).then(|| finished(place, claim))));
    let text = prose::edited(&text, edits.collect());
    // A link or a footnote of the model's own would pass for a citation, and its headings, rules and fences would upset the report's.
    let is_text = |line: &&str| {
        line.trim().is_empty()
            || line.contains(['|', NOTE[0]])
            || line.contains(char::is_alphanumeric) && !line.trim_start().starts_with("```")
    };
    let text =
        prose::without_leftovers(&Vec::from_iter(prose::without_links(&text).lines().filter(is_text)).join("\n"));
    let text = inert(&text).replace('[', "&#91;").replace('\\', "&#92;").replace('`', "").replace("~~~", "");
    let lines = text.lines().map(str::trim_start).map(|line| {
        if line.starts_with('#') {
            format!("#### {}\n", line.trim_start_matches(['#', ' ']))
        } else {
            format!("{line}\n")
        }
    });
    String::from_iter(lines).replace(NOTE[0], "[^").replace(NOTE[1], "]")
}

fn fault(claim: &Claim) -> &'static str {
    match claim.issue {
        Some(Code::MissingCitation) => "it cited nothing",
        Some(Code::InvalidCitation) => "it cited something that was never retrieved",
        Some(Code::ContradictedClaim) => "its source says otherwise",
        Some(Code::MissingAntecedent) => "it spoke of a sentence that was taken out",
        Some(Code::UnsupportedClaim) | None => "no source bears it out",
    }
}

fn appendix(title: &str, items: impl Iterator<Item = String>) -> String {
    let list = String::from_iter(items.map(|item| format!("- {item}\n")));
    if list.is_empty() { list } else { format!("\n## {title}\n\n{list}") }
}

/// "Authors. Title. Year. URL", or "Title. File name"; and then the pages, with the PDF that they are of.
fn reference((source, pages): Citation) -> String {
    let (work, authors) = (&source.work, source.authors());
    let year = work.year.map(|year| year.to_string());
    let parts = [Some(authors.as_str()), Some(source.title()), year.as_deref(), source.file_name.as_deref()]
        .into_iter()
        .flatten();
    let parts = parts.filter(|part| !part.is_empty()).map(|part| escape(part.trim_end_matches('.')));
    let whole = Vec::from_iter(parts.chain(work.url.iter().map(|url| format!("<{url}>")))).join(". ");
    match (pages, &source.full_text) {
        (Some(pages), Some(pdf)) => {
            format!("{whole}, {}", link(&pages.to_string(), &format!("{pdf}#page={}", pages.first)))
        }
        (Some(pages), None) => format!("{whole}, {pages}"),
        (None, _) => whole,
    }
}
