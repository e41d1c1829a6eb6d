//! What every reader gives: text in blocks, with its headings and links.

use std::sync::LazyLock;

use chrono::NaiveDate;
use regex::Regex;

use crate::text::one_line;

/// A shorter line was ended by its writer, and not by an editor's margin.
const WRAPPED_LINE: usize = 50;
pub(crate) const BETWEEN_BLOCKS: &str = "\n\n";

static BLANK_LINE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\n\s*\n").expect("the pattern is valid"));
static BULLET: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(?:[-*•]|[0-9]{1,3}[.)]) ").expect("the pattern is valid"));
static ADDRESS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"https?://[^\s<>"]*[^\s<>".,;:!?)\]]"#).expect("the pattern is valid"));

/// One document: a file, a page, or a post of an export.
#[derive(Debug, Clone, Default)]
pub struct Text {
    /// What it calls itself.
    pub title: Option<String>,
    /// Where it says that it is published.
    pub url: Option<String>,
    /// Set for one of the many that an export holds.
    pub post: Option<Post>,
    /// Its content, in order.
    pub blocks: Vec<Block>,
    /// The parts of it that could not be read, each with the cause.
    pub losses: Vec<String>,
    /// Of a PDF, the byte of [`text`](Self::text) at which each page begins.
    pub page_starts: Vec<usize>,
}

impl Text {
    /// All of its blocks, with a blank line between them.
    pub fn text(&self) -> String {
        joined(&self.blocks)
    }

    /// Its running prose, without headings, tables and code.
    pub fn prose(&self) -> String {
        joined(self.blocks.iter().filter(|block| matches!(block.kind, Kind::Paragraph | Kind::Item)))
    }

    /// Titled by its first top heading.
    pub(crate) fn of(blocks: Vec<Block>) -> Self {
        let title = blocks.iter().find(|block| block.kind == Kind::Heading(1)).map(|block| block.text.clone());
        Self { title, blocks, ..Self::default() }
    }
}

/// What a blog's export says about one of its texts.
#[derive(Debug, Clone)]
pub struct Post {
    /// What tells it from the others.
    pub id: String,
    /// The day that its blog gave it, or why that cannot be read.
    pub date: Result<NaiveDate, String>,
    /// A standing page, such as "About", and no article.
    pub is_page: bool,
}

/// A run of text that stands on its own.
#[derive(Debug, Clone, PartialEq)]
pub struct Block {
    /// What it is.
    pub kind: Kind,
    /// What it says.
    pub text: String,
    /// Its links, after those of any picture just before it.
    pub links: Vec<Link>,
    /// All of it is bold, which is how many newsletters write a heading.
    pub is_emphatic: bool,
}

/// What a block is.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// Of a level from 1 to 6.
    Heading(u8),
    /// Prose.
    Paragraph,
    /// Prose in a list, after its number if it has one.
    Item,
    /// A table's row, with ` | ` between its cells.
    Row,
    /// Preformatted lines.
    Code,
}

/// A link in a block.
#[derive(Debug, Clone, PartialEq)]
pub struct Link {
    /// The words that carry it; none for a picture.
    pub text: String,
    /// As it is written, made absolute where the document's address is known.
    pub url: String,
}

impl Block {
    pub(crate) fn new(kind: Kind, text: String) -> Self {
        Self { kind, text, links: Vec::new(), is_emphatic: false }
    }

    /// From 1 to 6, for a heading.
    pub fn heading_level(&self) -> Option<u8> {
        if let Kind::Heading(level) = self.kind { Some(level) } else { None }
    }
}

/// The text of `blocks`, with a blank line between them.
pub fn joined<'a>(blocks: impl IntoIterator<Item = &'a Block>) -> String {
    Vec::from_iter(blocks.into_iter().map(|block| block.text.as_str())).join(BETWEEN_BLOCKS)
}

/// The paragraphs of plain text. Wrapped lines are joined, and those of a list or a table stay apart.
pub(crate) fn plain(source: &str) -> Vec<Block> {
    let paragraph = |lines: &str| {
        let (mut text, mut previous) = (String::new(), 0);
        for line in lines.lines().map(|line| one_line(&line.trim().replace('\t', " | "))) {
            let goes_on = !BULLET.is_match(&line) && (previous >= WRAPPED_LINE || line.starts_with(char::is_lowercase));
            text.extend((!text.is_empty()).then_some(if goes_on { ' ' } else { '\n' }));
            text.push_str(&line);
            previous = line.chars().count();
        }
        let links = ADDRESS.find_iter(&text).map(|url| Link { text: url.as_str().into(), url: url.as_str().into() });
        Block { links: links.collect(), ..Block::new(Kind::Paragraph, text.trim().to_owned()) }
    };
    BLANK_LINE.split(source).map(paragraph).filter(|block| !block.text.is_empty()).collect()
}

/// What some bytes hold.
#[derive(Debug, Default)]
pub struct Contents {
    /// One for a document, and one for each published post of an export.
    pub texts: Vec<Text>,
    /// The posts that were passed over, each with the reason.
    pub passed_over: Vec<(String, String)>,
}

impl From<Text> for Contents {
    fn from(text: Text) -> Self {
        Self { texts: vec![text], passed_over: Vec::new() }
    }
}
