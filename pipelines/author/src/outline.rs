//! An article's headings.

use serde::{Deserialize, Serialize};
use tidegate_pipelines::{
    markdown::{self, Kind},
    text::mentions,
};

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Heading {
    pub level: u8,
    /// With its inline markup.
    pub source: String,
    /// As a reader sees it.
    pub text: String,
}

impl Heading {
    pub fn to_markdown(&self) -> String {
        // A last word of only `#` would be read as the heading's closing marks.
        let ends_in_marks = self.source.rsplit(' ').next().is_some_and(|word| word.bytes().all(|byte| byte == b'#'));
        format!("{} {}{}", "#".repeat(self.level.into()), self.source, if ends_in_marks { " #" } else { "" })
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Outline {
    pub headings: Vec<Heading>,
}

impl Outline {
    /// The headings of `markdown`; all else in it is ignored.
    pub fn parse(markdown: &str) -> Self {
        let blocks = markdown::blocks(&markdown::with_unix_line_ends(markdown));
        let headings = blocks.into_iter().filter(|block| !block.text.is_empty()).filter_map(|block| match block.kind {
            Kind::Heading { level, source } => Some(Heading { level, source, text: block.text }),
            _ => None,
        });
        Self { headings: headings.collect() }
    }

    /// An outline as an editor types it, where `##Title` or an indented `###` is a heading too. Also
    /// returns a warning for each thing in it that is no heading.
    pub fn as_typed(text: &str) -> (Self, Vec<String>) {
        let mut is_in_code = false;
        let tidy = |line: &str| {
            is_in_code ^= line.trim_start().starts_with("```");
            let (marks, rest) = line.trim().split_at(line.trim().bytes().take_while(|byte| *byte == b'#').count());
            if marks.is_empty() || is_in_code {
                format!("{line}\n")
            } else {
                format!("{marks} {}\n", rest.trim_start())
            }
        };
        let tidied: String = markdown::with_unix_line_ends(text).lines().map(tidy).collect();
        let others = markdown::blocks(&tidied).into_iter().filter(markdown::Block::is_prose);
        let warn = |block: markdown::Block| {
            format!("\"{}\" is no heading, so the writer took it as a note; begin a heading with `##`.", block.text)
        };
        (Self::parse(&tidied), others.map(warn).collect())
    }

    pub fn to_markdown(&self) -> String {
        self.headings.iter().map(|heading| heading.to_markdown() + "\n").collect()
    }

    pub fn title(&self) -> Option<String> {
        self.headings.iter().find(|heading| heading.level == 1).map(|heading| heading.text.clone())
    }

    pub fn keyword_fault(&self, keyword: &str) -> Option<String> {
        let has_keyword = self.title().is_some_and(|title| mentions(&title, keyword));
        (!has_keyword).then(|| format!("the H1 does not hold the primary keyword \"{keyword}\""))
    }

    pub fn structure_fault(&self) -> Option<String> {
        let titles = self.headings.iter().filter(|heading| heading.level == 1).count();
        if titles != 1 {
            return Some(format!("there are {titles} H1 headings, and there must be one"));
        }
        let levels_before = std::iter::once(0).chain(self.headings.iter().map(|heading| heading.level));
        let (skipping, _) =
            self.headings.iter().zip(levels_before).find(|(heading, before)| heading.level > before + 1)?;
        Some(format!("\"{}\" is an H{} with no H{} above it", skipping.text, skipping.level, skipping.level - 1))
    }

    /// Why no draft with these headings can pass its checks.
    pub fn warnings(&self, keyword: &str) -> Vec<String> {
        let faults = [self.keyword_fault(keyword), self.structure_fault()];
        faults
            .into_iter()
            .flatten()
            .map(|fault| format!("A draft with this outline cannot pass its checks: {fault}."))
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_typed_outline_loses_no_heading_and_says_what_it_left_out() {
        let (outline, warnings) = Outline::as_typed("#Title\r\n##\u{a0}One\n    ### Deep\n- Two\n```\n# code\n```\n");
        assert_eq!(outline.to_markdown(), "# Title\n## One\n### Deep\n");
        assert!(matches!(&warnings[..], [only] if only.starts_with("\"Two\" is no heading")), "{warnings:?}");
    }
}
