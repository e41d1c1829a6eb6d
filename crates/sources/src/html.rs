//! From HTML to the text that a reader would see.

use std::sync::LazyLock;

use dom_query::{Document, NodeRef};
use regex::Regex;

use crate::text::one_line;

/// The parser's time grows with the square of the depth, and no real page comes near this.
const DEEPEST: usize = 2000;
const UNSEEN: [&str; 9] = ["script", "style", "template", "noscript", "head", "title", "svg", "iframe", "select"];
const INLINE: [&str; 27] = [
    "a", "abbr", "b", "bdi", "big", "cite", "code", "data", "del", "dfn", "em", "font", "i", "img", "ins", "kbd",
    "mark", "q", "s", "small", "span", "strong", "sub", "sup", "time", "u", "wbr",
];

static TAG: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"<(/?)([A-Za-z][A-Za-z0-9-]*)").expect("the pattern is valid"));

/// Parses `source`, unless it nests so deep that parsing would hold a thread for minutes.
pub fn parse(source: &str) -> Option<Document> {
    let never_closed = [
        "br", "img", "p", "li", "td", "tr", "dd", "dt", "meta", "link", "input", "option", "hr", "source", "path",
        "wbr",
    ];
    let mut open: Vec<&str> = Vec::new();
    for (_, [slash, name]) in TAG.captures_iter(source).map(|tag| tag.extract()) {
        if slash.is_empty() && !never_closed.iter().any(|tag| tag.eq_ignore_ascii_case(name)) {
            open.push(name);
        } else if let Some(place) = open.iter().rposition(|tag| tag.eq_ignore_ascii_case(name)) {
            open.truncate(place);
        }
        if open.len() > DEEPEST {
            return None;
        }
    }
    Some(Document::from(source))
}

/// A run of text that stands on its own, with the name of the block that holds it.
pub struct Paragraph {
    tag: String,
    /// What it says.
    pub text: String,
}

impl Paragraph {
    /// From 1 to 6, for a heading.
    pub fn heading_level(&self) -> Option<u8> {
        heading_level(&self.tag)
    }
}

fn heading_level(tag: &str) -> Option<u8> {
    if let [b'h', digit @ b'1'..=b'6'] = tag.as_bytes() { Some(digit - b'0') } else { None }
}

/// The paragraphs under `root`, in order.
pub fn paragraphs(root: &NodeRef) -> Vec<Paragraph> {
    let (mut found, mut text, mut blocks) = (Vec::new(), String::new(), vec![String::new()]);
    let mut flush = |text: &mut String, blocks: &[String]| {
        let heading = blocks.iter().rfind(|tag| heading_level(tag).is_some());
        let (tag, text) = (heading.or(blocks.last()).cloned().unwrap_or_default(), one_line(&std::mem::take(text)));
        found.extend((!text.is_empty()).then_some(Paragraph { tag, text }));
    };
    // `None` stands for the end of a block.
    let mut pending = vec![Some(*root)];
    while let Some(next) = pending.pop() {
        let Some(node) = next else {
            flush(&mut text, &blocks);
            blocks.pop();
            continue;
        };
        match node.node_name().as_deref().unwrap_or_default() {
            _ if node.is_text() => text.push_str(&node.text()),
            name if UNSEEN.contains(&name) || node.is_comment() => continue,
            name if INLINE.contains(&name) => {}
            "br" | "td" | "th" => text.push(' '),
            name => {
                flush(&mut text, &blocks);
                blocks.push(name.to_owned());
                pending.push(None);
            }
        }
        pending.extend(node.children_it(true).map(Some));
    }
    flush(&mut text, &blocks);
    found
}

/// The text of `source`, with a blank line between paragraphs.
pub fn to_text(source: &str) -> String {
    let found = parse(source).map(|page| paragraphs(&page.root())).unwrap_or_default();
    found.into_iter().map(|paragraph| paragraph.text).collect::<Vec<_>>().join("\n\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn blocks_become_paragraphs_and_what_is_not_seen_goes() {
        let source = "<style>p{}</style><h2>One <em>two</em></h2>a &amp; b<script>x()</script><!-- c --><ul><li>c<br>d<li>e</ul>";
        assert_eq!(to_text(source), "One two\n\na & b\n\nc d\n\ne");
    }

    #[test]
    fn a_page_of_endless_nesting_is_not_parsed() {
        assert!(parse(&"<div>".repeat(100_000)).is_none());
        assert!(parse(&"<div><b>x</div>".repeat(3000)).is_some());
    }
}
