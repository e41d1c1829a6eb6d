//! A draft, kept as separate parts so that rewriting one cannot touch another.

use serde::{Deserialize, Serialize};

use super::outline::{Heading, Outline};
use crate::{
    markdown::{self, Kind},
    text::is_same_heading,
};

const MOST_MENDS: usize = 5;

/// A piece of a draft that can be rewritten alone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Part {
    /// The text under one heading, up to the next. Section 0 is the introduction.
    Section(usize),
    MetaDescription,
}

impl Part {
    pub fn id(self) -> String {
        match self {
            Self::Section(0) => "introduction".to_owned(),
            Self::Section(index) => format!("section-{index}"),
            Self::MetaDescription => "meta_description".to_owned(),
        }
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub(super) struct Draft {
    pub meta_description: String,
    pub sections: Vec<Section>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(super) struct Section {
    /// Only the introduction of an outline that does not begin with an H1 has none.
    pub heading: Option<Heading>,
    /// Markdown with no heading in it, and nothing left open.
    pub body: String,
}

impl Draft {
    /// The outline's sections, with no text yet.
    pub fn blank(outline: &Outline) -> Self {
        let lacks_title = outline.headings.first().is_none_or(|first| first.level != 1);
        let headings = lacks_title.then_some(None).into_iter().chain(outline.headings.iter().cloned().map(Some));
        Self {
            meta_description: String::new(),
            sections: headings.map(|heading| Section { heading, body: String::new() }).collect(),
        }
    }

    pub fn to_markdown(&self) -> String {
        let pieces = self
            .sections
            .iter()
            .flat_map(|section| [section.heading.as_ref().map(Heading::to_markdown), Some(section.body.clone())]);
        pieces.flatten().filter(|piece| !piece.is_empty()).collect::<Vec<_>>().join("\n\n") + "\n"
    }

    pub fn parts(&self) -> impl Iterator<Item = Part> + use<> {
        (0..self.sections.len()).map(Part::Section).chain([Part::MetaDescription])
    }

    pub fn text_of(&self, part: Part) -> &str {
        match part {
            Part::Section(index) => self.sections.get(index).map_or("", |section| &section.body),
            Part::MetaDescription => &self.meta_description,
        }
    }

    pub fn heading_of(&self, part: Part) -> &str {
        match part {
            Part::Section(index) => self
                .sections
                .get(index)
                .and_then(|section| section.heading.as_ref())
                .map_or("Introduction", |heading| &heading.text),
            Part::MetaDescription => "Meta description",
        }
    }
}

/// `answer` without a first line that only says `heading` again.
pub(super) fn without_echo<'a>(answer: &'a str, heading: &str) -> &'a str {
    match answer.trim_start().split_once('\n') {
        Some((first, rest)) if is_same_heading(first, heading) => rest.trim_start_matches(['=', '\r', '\n']),
        _ => answer,
    }
}

/// A model's answer as the body of a section. The headings are the editor's, so the model's own are
/// dropped where they open the answer and become bold lines elsewhere.
pub(super) fn as_body(answer: &str) -> String {
    let answer = markdown::with_unix_line_ends(answer);
    let answer = answer.trim();
    let unwrapped =
        ["```markdown\n", "```md\n"].iter().find_map(|fence| answer.strip_prefix(fence)?.strip_suffix("```"));
    let answer = markdown::FrontMatter::split(unwrapped.unwrap_or(answer)).1.trim();

    // One mend can bare another fault, as a fence inside a comment that was never closed.
    let mends = std::iter::successors(Some(answer.to_owned()), |body| Some(without_headings(&closed(body))));
    let as_plain_text = || Vec::from_iter(answer.split("\n\n").map(markdown::escape)).join("\n\n");
    mends.take(MOST_MENDS).find(|body| keeps_to_its_section(body)).unwrap_or_else(as_plain_text)
}

/// The blocks of `body`, with the heading of a next section after it.
fn blocks_before_a_heading(body: &str) -> Vec<markdown::Block> {
    markdown::blocks(&format!("{body}\n\n# next"))
}

fn keeps_to_its_section(body: &str) -> bool {
    let blocks = blocks_before_a_heading(body);
    blocks
        .iter()
        .position(|block| block.heading_level().is_some())
        .is_some_and(|first| first + 1 == blocks.len() && blocks[first].lines.start > body.lines().count())
}

/// What is left open would swallow the sections that follow.
fn closed(body: &str) -> String {
    match blocks_before_a_heading(body).pop().map(|last| last.kind) {
        Some(Kind::Code { open_fence: Some(fence) }) => format!("{body}\n{fence}"),
        Some(Kind::Heading { .. }) | None => body.to_owned(),
        Some(_) => body.replace('<', "&lt;"),
    }
}

fn without_headings(body: &str) -> String {
    let blocks = markdown::blocks(body);
    let leading = blocks.iter().take_while(|block| block.heading_level().is_some()).count();
    let mut lines: Vec<String> = body.lines().map(str::to_owned).collect();
    for (place, block) in blocks.iter().enumerate().rev().filter(|(_, block)| block.heading_level().is_some()) {
        let bold =
            (place >= leading && !block.text.is_empty()).then(|| format!("\n**{}**\n", markdown::escape(&block.text)));
        lines.splice(block.lines.clone(), [bold.unwrap_or_default()]);
    }
    lines.join("\n").trim().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_echo_of_the_heading_is_dropped_and_a_sentence_that_begins_with_it_is_kept() {
        for answer in ["Durable queues\n\nText.", "**Durable Queue:**\nText.", "Durable queue\n=====\nText."] {
            assert_eq!(without_echo(answer, "Durable queue"), "Text.");
        }
        let answer = "Durable queues keep work.\n\nText.";
        assert_eq!(without_echo(answer, "Durable queue"), answer);
    }

    #[test]
    fn whatever_a_model_answers_the_headings_stay_the_approved_ones() {
        let outline = Outline::parse("# Title\n## One\n## Two");
        for (answer, expected) in [
            ("## One\n\nText.", "Text."),
            ("```markdown\n# Title\nText.\n```", "Text."),
            ("Text.\n### Aside\nMore.", "Text.\n\n**Aside**\n\nMore."),
            ("Text.\n\nAside\n-----\nMore.", "Text.\n\n\n**Aside**\n\nMore."),
            ("Run:\n\n```sh\n# comment", "Run:\n\n```sh\n# comment\n```"),
            ("Text.\n\n<!-- never closed", "Text.\n\n&lt;!-- never closed"),
            ("<!--\n```", "&lt;!--\n```\n```"),
        ] {
            let mut draft = Draft::blank(&outline);
            draft.sections[1].body = as_body(answer);
            assert_eq!(draft.sections[1].body, expected);
            assert_eq!(Outline::parse(&draft.to_markdown()), outline, "{answer}");
        }
    }
}
