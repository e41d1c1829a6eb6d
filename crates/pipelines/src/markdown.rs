//! Reading Markdown with a parser, so that a `#` in a code block is no heading.

mod escaping;

use std::{ops::Range, sync::LazyLock};

use comrak::{
    Arena, Options,
    arena_tree::NodeEdge,
    nodes::{Node, NodeValue},
    parse_document,
};
use regex::Regex;
pub use tidegate_sources::{FrontMatter, text::with_unix_line_ends};

pub use escaping::escape;

use crate::text::one_line;

static HTML_LINK: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?i)\b(?:href|src)\s*=\s*["']?([^"'\s>]+)"#).expect("the pattern is valid"));

/// A heading, a paragraph, or another piece that holds no further blocks.
#[derive(Debug, Clone)]
pub struct Block {
    /// What it is.
    pub kind: Kind,
    /// What a reader sees, without markup.
    pub text: String,
    /// Where its links and images lead.
    pub links: Vec<String>,
    /// Whether it stands in a quotation.
    pub is_quoted: bool,
    /// Its lines in the source, from 0.
    pub lines: Range<usize>,
}

/// What a [`Block`] is.
#[derive(Debug, Clone, PartialEq)]
pub enum Kind {
    /// A heading.
    Heading {
        /// From 1.
        level: u8,
        /// Its text with its inline markup.
        source: String,
    },
    /// A paragraph outside any list.
    Paragraph,
    /// A paragraph inside a list.
    Item,
    /// A row of a table.
    TableRow,
    /// A block of code.
    Code {
        /// The fence that would close it, if it was left open.
        open_fence: Option<String>,
    },
    /// Raw HTML.
    Html,
}

impl Block {
    /// Whether it is running text.
    pub fn is_prose(&self) -> bool {
        matches!(self.kind, Kind::Paragraph | Kind::Item) && !self.text.is_empty()
    }

    /// Its level, if it is a heading.
    pub fn heading_level(&self) -> Option<u8> {
        if let Kind::Heading { level, .. } = self.kind { Some(level) } else { None }
    }
}

/// The dialect of Markdown that is read and written.
pub fn options() -> Options<'static> {
    let mut options = Options::default();
    let extension = &mut options.extension;
    (extension.table, extension.autolink, extension.strikethrough) = (true, true, true);
    (extension.footnotes, extension.tasklist) = (true, true);
    // A footnote belongs to the section that it stands in.
    options.parse.leave_footnote_definitions = true;
    options
}

/// A model's Markdown with its HTML and images turned into text, so that opening it runs and fetches nothing.
pub fn inert(markdown: &str) -> String {
    let escaped = with_unix_line_ends(markdown).replace('<', "&lt;").replace("![", "!&#91;");
    format!("{}\n", escaped.trim_end())
}

/// A link that shows just `text`.
pub fn link(text: &str, url: &str) -> String {
    format!("[{}]({})", escape(text), comrak::escape_commonmark_link_destination(url))
}

/// The blocks of `markdown`, in order.
pub fn blocks(markdown: &str) -> Vec<Block> {
    let arena = Arena::new();
    let lines: Vec<&str> = markdown.lines().collect();
    let (mut blocks, mut quotes, mut lists) = (Vec::new(), 0, 0);
    for edge in parse_document(&arena, markdown, &options()).traverse() {
        let (node, step) = match edge {
            NodeEdge::Start(node) => (node, 1),
            NodeEdge::End(node) => (node, -1),
        };
        let data = node.data();
        let span = data.sourcepos.start.line.saturating_sub(1)..data.sourcepos.end.line.min(lines.len());
        let kind = match &data.value {
            NodeValue::BlockQuote => {
                quotes += step;
                continue;
            }
            NodeValue::List(_) => {
                lists += step;
                continue;
            }
            _ if step < 0 => continue,
            NodeValue::Heading(heading) => {
                let source = heading_source(lines.get(span.clone()).unwrap_or_default(), heading.setext);
                Kind::Heading { level: heading.level, source }
            }
            NodeValue::Paragraph if lists > 0 => Kind::Item,
            NodeValue::Paragraph => Kind::Paragraph,
            NodeValue::TableRow(_) => Kind::TableRow,
            NodeValue::CodeBlock(code) => Kind::Code {
                open_fence: (code.fenced && !code.closed)
                    .then(|| char::from(code.fence_char).to_string().repeat(code.fence_length)),
            },
            NodeValue::HtmlBlock(_) => Kind::Html,
            _ => continue,
        };
        let (text, links) = read_inlines(node);
        blocks.push(Block { kind, text, links, is_quoted: quotes > 0, lines: span });
    }
    blocks
}

fn heading_source(lines: &[&str], is_underlined: bool) -> String {
    if is_underlined {
        return one_line(&lines[..lines.len().saturating_sub(1)].join(" "));
    }
    let line = lines.first().copied().unwrap_or_default();
    let text = line[line.find('#').unwrap_or(0)..].trim_start_matches('#').trim_end();
    let unclosed = text.trim_end_matches('#');
    one_line(if unclosed.ends_with(' ') { unclosed } else { text })
}

fn read_inlines(block: Node<'_>) -> (String, Vec<String>) {
    let (mut text, mut links) = (String::new(), Vec::new());
    let in_html = |html: &str| HTML_LINK.captures_iter(html).map(|found| found[1].to_owned()).collect::<Vec<_>>();
    for node in block.descendants() {
        let is_caption = node.parent().is_some_and(|parent| matches!(parent.data().value, NodeValue::Image(_)));
        match &node.data().value {
            NodeValue::Text(words) if !is_caption => text.push_str(words),
            NodeValue::Code(code) => text.push_str(&code.literal),
            NodeValue::SoftBreak | NodeValue::LineBreak => text.push(' '),
            NodeValue::TableCell if node.previous_sibling().is_some() => text.push_str(" | "),
            NodeValue::Link(link) | NodeValue::Image(link) => links.push(link.url.clone()),
            NodeValue::HtmlInline(html) => links.extend(in_html(html)),
            NodeValue::HtmlBlock(html) => links.extend(in_html(&html.literal)),
            _ => {}
        }
    }
    (one_line(&text), links)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn headings_are_those_that_a_parser_sees() {
        let source = "Title\n=====\n\n```sh\n# a comment\n```\n\n## The `async` C# way ##\n\n    # indented code\n";
        let headings: Vec<(Kind, String)> = blocks(source)
            .into_iter()
            .filter(|block| block.heading_level().is_some())
            .map(|block| (block.kind, block.text))
            .collect();
        assert_eq!(
            headings,
            [
                (Kind::Heading { level: 1, source: "Title".into() }, "Title".into()),
                (Kind::Heading { level: 2, source: "The `async` C# way".into() }, "The async C# way".into()),
            ]
        );
    }

    #[test]
    fn every_kind_of_link_is_found() {
        let source = "[a](https://a.example) ![pic](https://b.example/p.png) https://c.example [d][1] <a href='https://e.example'>e</a>\n\n[1]: https://d.example";
        let links: Vec<String> = blocks(source).into_iter().flat_map(|block| block.links).collect();
        assert_eq!(
            links,
            [
                "https://a.example",
                "https://b.example/p.png",
                "https://c.example",
                "https://d.example",
                "https://e.example"
            ]
        );
    }

    #[test]
    fn front_matter_is_split_off_and_a_rule_is_not() {
        for source in
            ["---\ntitle: \"Żółć: tak\"\n---\nBody", "+++\ntitle = \"Żółć: tak\"\ndate = 2020-01-02\n+++\nBody"]
        {
            let (matter, body) = FrontMatter::split(source);
            assert_eq!((matter.text("title").as_deref(), body), (Some("Żółć: tak"), "Body"));
        }
        let (matter, body) = FrontMatter::split("---\ntitle: Queues: why [\n---\nBody");
        assert_eq!((matter.text("title").as_deref(), body), (Some("Queues: why ["), "Body"));
        for source in ["---\nJust some prose.\n---\nMore", "---\ntitle: never closed"] {
            assert_eq!(FrontMatter::split(source).1, source);
        }
    }

    #[test]
    fn markup_in_text_stays_text() {
        assert_eq!(escape("A well-kept queue (in Postgres). It works!"), "A well-kept queue (in Postgres). It works!");
        for text in ["1. First", "- item", "> quote", "AT&amp;T", "see www.evil.example", "---", "a * b * c"] {
            let parsed = &blocks(&escape(text))[0];
            assert_eq!((&parsed.kind, parsed.text.as_str()), (&Kind::Paragraph, text));
        }
        let title = "a](https://evil.example) <b>*c*";
        let parsed = &blocks(&link(title, "https://good.example/a (b)"))[0];
        assert_eq!((parsed.text.as_str(), &parsed.links[..]), (title, &["https://good.example/a (b)".to_owned()][..]));
    }

    #[test]
    fn a_date_in_toml_front_matter_is_text() {
        let (matter, _) = FrontMatter::split("+++\ndate = 2020-01-02\nextra.seen = [2021-03-04]\n+++\nText");
        assert_eq!(
            serde_json::Value::from(matter.0),
            serde_json::json!({ "date": "2020-01-02", "extra": { "seen": ["2021-03-04"] } })
        );
    }
}
