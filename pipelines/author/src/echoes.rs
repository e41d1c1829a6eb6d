//! Answers in which a model repeats its prompt or its schema, or speaks of its own answer.

use std::sync::LazyLock;

use regex::Regex;
use tidegate_pipelines::{
    markdown::{self, Kind},
    prose::pattern,
};

/// A tag that the prompts put around material, where it begins or ends a line. In the middle of one, it is spoken of.
static WRAPPER: LazyLock<Regex> = LazyLock::new(|| {
    let names = "article|example|outline|passage|research|sources?";
    pattern(&format!(r"(?i)^\s*</?(?:{names})>|</(?:{names})>\s*$"))
});
/// JSON, HTML, a fence, or what a schema says of a field.
static NOT_WORDS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r#"(?i)^\s*[\[{]\s*["{\[]|"\s*:\s*["{\[]|</\w+>|```|^\d+ to \d+ characters|^others of that length|^descriptions of the article for|^(?:the h1|an h2|(?-i:string))\.?$"#,
    )
});
/// A line such as "Sure! Here is the revised section:".
static HANDING_OVER: LazyLock<Regex> = LazyLock::new(|| {
    let here = "here['’]s|here is|here are|below is|oto|aqui está|aquí (?:está|tienes)|hier ist|voici|ecco";
    let part =
        "section|introdu[cçz]|paragra[fp]|sekcj|wstęp|akapit|seção|parágraf|sección|párraf|abschnitt|einleitung|sezion";
    let redone = "rewritten|revised|poprawion|revisad|reescrit|überarbeitet|révisé|réécrit|rivist|riscritt";
    pattern(&format!(r"(?i)^(?:[\p{{L}} ]{{2,16}}[!,.] )?(?:{here})\b.*\b(?:{part}|{redone}).*:$"))
});
/// After such a line, these are what the article itself shows its reader.
static EXHIBIT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\s*(?:```|~~~|[>|]|[-*+] |\d+[.)] |!\[)"));
static HEADING: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)^\s*(?:#{1,6} |<h1[\s>])"));

/// Whether `text` can be a title, a heading or a description.
pub(crate) fn is_worded(text: &str) -> bool {
    text.contains(char::is_alphanumeric) && !NOT_WORDS.is_match(text.trim()) && !WRAPPER.is_match(text)
}

/// Each line, and whether it is outside code and headings.
fn lines(text: &str) -> impl Iterator<Item = (&str, bool)> {
    let mut apart = markdown::blocks(text);
    apart.retain(|block| matches!(block.kind, Kind::Code { .. } | Kind::Heading { .. }));
    text.lines().enumerate().map(move |(number, line)| (line, apart.iter().all(|block| !block.lines.contains(&number))))
}

/// The first line and the rest, if that line only hands the answer over.
pub(crate) fn announcement(answer: &str) -> Option<(&str, &str)> {
    let (first, rest) = answer.trim_start().split_once('\n')?;
    (HANDING_OVER.is_match(first.trim()) && !EXHIBIT.is_match(rest)).then(|| (first.trim(), rest))
}

/// What `body` has before the prompt's material that it repeats, if it repeats any.
pub(crate) fn before_an_echo(body: &str) -> Option<String> {
    let echo = lines(body).position(|(line, is_text)| is_text && WRAPPER.is_match(line))?;
    let own = Vec::from_iter(body.lines().take(echo)).join("\n");
    // The prompt's own words lead into each tag.
    let (before, last) = own.trim_end().rsplit_once('\n').unwrap_or(("", own.trim_end()));
    Some(if last.ends_with(':') { before } else { &own }.trim_end().to_owned())
}

/// A line that a reader takes for a heading, and that is none to the parser, since it is in HTML.
pub(crate) fn hidden_heading(article: &str) -> Option<&str> {
    lines(article).find(|(line, is_text)| *is_text && HEADING.is_match(line)).map(|(line, _)| line.trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_that_hands_the_answer_over_is_told_from_one_that_speaks_to_the_reader() {
        for line in [
            "Here is the introduction again for reference and as requested:",
            "Here’s an example of a rewritten version:",
            "Sure! Here is the section \"Leases\":",
            "Oczywiście, oto poprawiona sekcja:",
        ] {
            assert_eq!(announcement(&format!("{line} \r\n\nA lease ends.")), Some((line, "\nA lease ends.")));
        }
        for answer in [
            "Here is the short version:\n\nUse a queue.",
            "Here is the rewritten function:\n\n```rust\nfn claim() {}\n```",
            "Here is that section of the manual:\n\n> A lease ends.",
            "Here is why this section matters.\n\nA lease ends.",
        ] {
            assert_eq!(announcement(answer), None, "{answer}");
        }
    }
}
