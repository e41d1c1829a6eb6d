//! A draft, kept as separate parts so that rewriting one cannot touch another.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::{Deserialize, Serialize};
use tidegate_pipelines::{
    markdown::{self, FrontMatter, Kind},
    prose::{self, Piece},
    text::is_same_heading,
};

use crate::outline::{Heading, Outline};

const MOST_MENDS: usize = 5;

pub(crate) static FOOTNOTE: LazyLock<Regex> = LazyLock::new(|| prose::pattern(r"\[\^([\w-]+)\]"));

/// A piece of a draft that can be rewritten alone.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Part {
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
pub(crate) struct Draft {
    pub meta_description: String,
    pub sections: Vec<Section>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Section {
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

    /// An editor's `article`, cut at its headings.
    pub fn parse(article: &str, meta_description: String) -> Self {
        let lines = Vec::from_iter(article.lines());
        let (mut sections, mut heading, mut start) = (Vec::new(), None, 0);
        let body = |lines: &[&str]| lines.join("\n").trim_start_matches('\n').trim_end().to_owned();
        for block in markdown::blocks(article) {
            let Kind::Heading { level, source } = block.kind else { continue };
            let before = Section { heading, body: body(lines.get(start..block.lines.start).unwrap_or_default()) };
            let is_title = level == 1 && before.heading.is_none() && before.body.is_empty();
            sections.extend((!is_title).then_some(before));
            (heading, start) = (Some(Heading { level, source, text: block.text }), block.lines.end);
        }
        sections.push(Section { heading, body: body(&lines[start..]) });
        Self { meta_description, sections }
    }

    /// The part of this draft that `part` of `other` is: by its heading, or else by its place between two that are known.
    pub fn counterpart(&self, other: &Self, part: Part) -> Option<Part> {
        let Part::Section(index @ 1..) = part else { return Some(part) };
        let places = |draft: &Self, heading: &str| {
            Vec::from_iter((1..draft.sections.len()).filter(|place| draft.heading_of(Part::Section(*place)) == heading))
        };
        let heading = other.heading_of(part);
        let occurrence = places(other, heading).iter().position(|place| *place == index)?;
        let renamed = || {
            let Part::Section(before) = self.counterpart(other, Part::Section(index - 1))? else { return None };
            let is_new = places(other, self.heading_of(Part::Section(before + 1))).is_empty();
            Some(before + 1).filter(|place| is_new && *place < self.sections.len())
        };
        places(self, heading).get(occurrence).copied().or_else(renamed).map(Part::Section)
    }

    /// The sentences and rows of `part`, outside its code.
    pub fn pieces_of(&self, part: Part) -> Vec<Piece> {
        let text = self.text_of(part);
        let code =
            Vec::from_iter(markdown::blocks(text).into_iter().filter(|block| matches!(block.kind, Kind::Code { .. })));
        let is_code = |piece: &Piece| {
            code.iter().any(|block| block.lines.contains(&text[..piece.span.start].matches('\n').count()))
        };
        prose::pieces(text, &FOOTNOTE).into_iter().filter(|piece| !is_code(piece)).collect()
    }

    pub fn sentences_of(&self, part: Part) -> impl Iterator<Item = &str> {
        self.pieces_of(part).into_iter().map(move |piece| &self.text_of(part)[piece.span])
    }

    pub fn holds(&self, sentence: &str) -> bool {
        self.parts().any(|part| self.text_of(part).contains(sentence))
    }

    pub fn links(&self) -> Vec<String> {
        markdown::blocks(&self.to_markdown()).into_iter().flat_map(|block| block.links).collect()
    }

    /// `body` with another label for each footnote of its own that `others` define too. A model numbers each answer from 1.
    pub fn with_own_footnotes(body: &str, others: &str) -> String {
        let defines = |text: &str, label: &str| text.lines().any(|line| line.starts_with(&format!("[^{label}]:")));
        let relabelled = FOOTNOTE.replace_all(body, |note: &Captures| {
            let mut free = (2..)
                .map(|number| format!("{}-{number}", &note[1]))
                .filter(|label| !defines(others, label) && !defines(body, label));
            let label = (defines(body, &note[1]) && defines(others, &note[1])).then(|| free.next()).flatten();
            format!("[^{}]", label.as_deref().unwrap_or(&note[1]))
        });
        relabelled.into_owned()
    }

    pub fn set(&mut self, part: Part, text: String) {
        match part {
            Part::Section(index) => self.sections[index].body = text,
            Part::MetaDescription => self.meta_description = text,
        }
    }

    /// `text` is no Markdown. The heading of section 0 is the title.
    pub fn set_heading(&mut self, index: usize, text: &str) {
        let heading = &mut self.sections[index].heading;
        let level = heading.as_ref().map_or(1, |heading| heading.level);
        *heading = Some(Heading { level, source: markdown::escape(text), text: text.to_owned() });
    }

    /// The same text under the headings of `outline`. That of a heading which is gone joins the section before it.
    pub fn under(&self, outline: &Outline) -> Self {
        let mut draft = Self { meta_description: self.meta_description.clone(), ..Self::blank(outline) };
        draft.sections[0].heading = draft.sections[0].heading.take().or_else(|| self.sections.first()?.heading.clone());
        let mut place = Part::Section(0);
        for part in (0..self.sections.len()).map(Part::Section) {
            place = draft.counterpart(self, part).unwrap_or(place);
            draft.set(place, [draft.text_of(place), self.text_of(part)].join("\n\n").trim_matches('\n').to_owned());
        }
        draft
    }

    /// The sections that `earlier` lacks, and that have neither text nor subsections.
    pub fn unwritten_since(&self, earlier: &Self) -> Vec<Part> {
        let level = |index: usize| self.sections.get(index)?.heading.as_ref().map(|heading| heading.level);
        let leaves = (1..self.sections.len()).filter(|index| level(index + 1) <= level(*index)).map(Part::Section);
        let was_empty =
            |part: Part| earlier.counterpart(self, part).is_some_and(|before| earlier.text_of(before).is_empty());
        leaves.filter(|part| self.text_of(*part).is_empty() && !was_empty(*part)).collect()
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

/// The editor's `text` as a draft, with its front matter. Without a description there, it has the one that was `shown`.
pub(crate) fn as_edited(text: &str, shown: &str) -> (Draft, FrontMatter) {
    let text = markdown::with_unix_line_ends(text);
    let (matter, article) = FrontMatter::split(&text);
    (Draft::parse(article, matter.text("description").unwrap_or_else(|| shown.to_owned())), matter)
}

/// `answer` without a first line that only says `heading` again.
pub(crate) fn without_echo<'a>(answer: &'a str, heading: &str) -> &'a str {
    match answer.trim_start().split_once('\n') {
        Some((first, rest)) if is_same_heading(first, heading) => rest.trim_start_matches(['=', '\r', '\n']),
        _ => answer,
    }
}

/// A model's answer as the body of a section. The headings are the editor's, so the model's own are
/// dropped where they open the answer and become bold lines elsewhere.
pub(crate) fn as_body(answer: &str) -> String {
    let answer = markdown::with_unix_line_ends(answer);
    let answer = answer.trim();
    let unwrapped =
        ["```markdown\n", "```md\n"].iter().find_map(|fence| answer.strip_prefix(fence)?.strip_suffix("```"));
    let answer = FrontMatter::split(unwrapped.unwrap_or(answer)).1.trim();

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
    fn a_section_is_known_again_in_an_edited_draft() {
        let parse = |article: &str| Draft::parse(article, String::new());
        let article = "# T\n\nA.\n\n## One\n\n    code\n\n```\n# no heading\n```\n\n## Two\n\n## Three\n\nC.\n";
        let (shown, edited) = (parse(article), parse("Lead.\n## New\n## One\n## Second\n## Three"));
        assert_eq!((shown.to_markdown().as_str(), shown.sections.len()), (article, 4));
        let counterparts = |edited: &Draft| [0, 1, 2, 3].map(|index| edited.counterpart(&shown, Part::Section(index)));
        assert_eq!(counterparts(&edited), [0, 2, 3, 4].map(|index| Some(Part::Section(index))));
        assert_eq!(counterparts(&parse("# T\n## One\n## Three"))[2], None);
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
