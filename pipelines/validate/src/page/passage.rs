//! All that a reader of the page sees, with where each part stands.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use tidegate_pipelines::text::opening;
use tidegate_sources::html::{Block, Kind, Region};

use super::{Page, Particulars};

/// A heading is kept with each passage under it.
const LONGEST_SECTION: usize = 80;

/// A heading, a paragraph, an item of a list or a table's row.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct Passage {
    pub text: String,
    /// The nearest heading above it in its part of the page.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub section: Option<String>,
    pub region: Region,
}

impl Passage {
    pub(super) fn all(visible: Vec<(Block, Region)>) -> Vec<Self> {
        // The article goes on after an advert; any other part ends where the next begins.
        let (mut in_article, mut in_other, mut last) = (None, None, Region::Article);
        let passage = |(block, region): (Block, Region)| {
            in_other.take_if(|_| last != region);
            last = region;
            let above: &mut Option<String> = if region == Region::Article { &mut in_article } else { &mut in_other };
            let heading_level = block.heading_level();
            let section = above.clone().filter(|_| heading_level.is_none());
            if heading_level.is_some() {
                *above = Some(opening(&block.text, LONGEST_SECTION).to_owned());
            }
            Self { text: block.text, section, region }
        };
        visible.into_iter().map(passage).collect()
    }

    /// Where it stands, for a person: `the footer`, or `the article, under "Dose"`.
    pub fn place(&self) -> String {
        let part = match self.region {
            Region::Article => "the article",
            Region::Header => "the header",
            Region::Navigation => "a menu",
            Region::Sidebar => "a sidebar",
            Region::Footer => "the footer",
            Region::Dialog => "a dialog",
            Region::Elsewhere => "the page around the article",
        };
        self.section.as_ref().map_or(part.to_owned(), |section| format!("{part}, under \"{section}\""))
    }
}

impl Particulars {
    /// All that is seen. A run whose page was read without its places has only the text to go by.
    pub fn passages(&self, page: &Page) -> Vec<Passage> {
        if !self.visible.is_empty() {
            return self.visible.clone();
        }
        let article: HashSet<&str> = page.body_text.split("\n\n").collect();
        let placed = self.whole_text.split("\n\n").map(|text| {
            let heading = page.headings.iter().find(|heading| heading.text == text);
            let kind = heading.map_or(Kind::Paragraph, |heading| Kind::Heading(heading.level));
            let region = if article.contains(text) { Region::Article } else { Region::Elsewhere };
            (Block { kind, text: text.to_owned(), links: Vec::new(), is_emphatic: false }, region)
        });
        Passage::all(placed.collect())
    }
}
