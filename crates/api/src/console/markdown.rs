//! Markdown as a flat list of elements to open and close, from which the page builds its nodes. No HTML is ever
//! parsed: a model's own stays text, and an image becomes a link that nothing fetches.

use axum::{Json, http::StatusCode};
use comrak::{
    Arena, Options,
    arena_tree::NodeEdge,
    nodes::{ListType, Node, NodeValue},
};
use serde::Serialize;
use tidegate_engine::json;

use crate::{auth::Caller, extract::JsonBody, problem::Problem};

/// Browsers fail on trees far deeper than any prose. What lies below keeps its text.
const DEEPEST: usize = 24;

#[derive(Debug, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Piece {
    Open(&'static str),
    Link(String),
    NumberedFrom(usize),
    Text(String),
    Close,
}

pub(super) async fn render(_: Caller, JsonBody(body): JsonBody) -> Result<Json<Vec<Piece>>, Problem> {
    let markdown: String = json::decode("body", &body)?;
    let rendered = tokio::task::spawn_blocking(move || pieces(&markdown)).await;
    rendered.map(Json).map_err(|_| Problem::new(StatusCode::UNPROCESSABLE_ENTITY, "this Markdown cannot be read"))
}

fn pieces(markdown: &str) -> Vec<Piece> {
    let mut options = Options::default();
    let extension = &mut options.extension;
    (extension.table, extension.autolink, extension.strikethrough, extension.footnotes) = (true, true, true, true);
    extension.front_matter_delimiter = Some("---".to_owned());
    let (arena, mut pieces, mut opened) = (Arena::new(), Vec::new(), Vec::new());
    for edge in comrak::parse_document(&arena, markdown, &options).traverse() {
        match edge {
            NodeEdge::Start(node) => {
                let (element, text) = describe(node);
                let element = element.filter(|_| opened.len() < DEEPEST);
                opened.push(element.is_some());
                pieces.extend(element.into_iter().chain(text.map(Piece::Text)));
            }
            NodeEdge::End(_) => pieces.extend((opened.pop() == Some(true)).then_some(Piece::Close)),
        }
    }
    pieces
}

/// The element that a node opens, and the text that comes first in it.
fn describe(node: Node<'_>) -> (Option<Piece>, Option<String>) {
    let link = |address: &str| {
        let url = url::Url::parse(address).ok().filter(|url| matches!(url.scheme(), "http" | "https" | "mailto"));
        url.map(|url| Piece::Link(url.into()))
    };
    let in_header =
        || node.parent().is_some_and(|row| matches!(&row.data().value, NodeValue::TableRow(row) if row.header));
    let (tag, text) = match &node.data().value {
        NodeValue::Text(text) => return (None, Some(text.to_string())),
        NodeValue::HtmlInline(text) => return (None, Some(text.clone())),
        NodeValue::SoftBreak => return (None, Some(" ".to_owned())),
        NodeValue::Link(target) => return (link(&target.url), None),
        NodeValue::Image(target) => return (link(&target.url), Some("Image, not loaded: ".to_owned())),
        NodeValue::List(list) if list.list_type == ListType::Ordered => {
            return (Some(Piece::NumberedFrom(list.start)), None);
        }
        NodeValue::List(_) => ("ul", None),
        NodeValue::Item(_) => ("li", None),
        NodeValue::Paragraph => ("p", None),
        NodeValue::BlockQuote => ("blockquote", None),
        // The page has the first two levels.
        NodeValue::Heading(heading) => (["h3", "h4", "h5", "h6"][usize::from(heading.level.clamp(1, 4)) - 1], None),
        NodeValue::CodeBlock(block) => ("pre", Some(block.literal.clone())),
        NodeValue::HtmlBlock(block) => ("pre", Some(block.literal.clone())),
        NodeValue::FrontMatter(text) => ("pre", Some(text.trim().to_owned())),
        NodeValue::Code(code) => ("code", Some(code.literal.clone())),
        NodeValue::FootnoteReference(reference) => ("sup", Some(format!("[{}]", reference.name))),
        NodeValue::FootnoteDefinition(note) => ("small", Some(format!("[{}] ", note.name))),
        NodeValue::ThematicBreak(_) => ("hr", None),
        NodeValue::LineBreak => ("br", None),
        NodeValue::Emph(_) => ("em", None),
        NodeValue::Strong(_) => ("strong", None),
        NodeValue::Strikethrough(_) => ("del", None),
        NodeValue::Table(_) => ("table", None),
        NodeValue::TableRow(_) => ("tr", None),
        NodeValue::TableCell => (if in_header() { "th" } else { "td" }, None),
        _ => return (None, None),
    };
    (Some(Piece::Open(tag)), text)
}

#[cfg(test)]
mod tests {
    use super::{Piece::*, *};

    #[test]
    fn markup_stays_text_and_only_web_and_mail_addresses_are_links() {
        let text = |text: &str| Text(text.to_owned());
        assert_eq!(
            pieces("<b>[a](javascript:alert(1))![b](https://a.example/b.png)"),
            [
                Open("p"),
                text("<b>"),
                text("a"),
                Link("https://a.example/b.png".to_owned()),
                text("Image, not loaded: "),
                text("b"),
                Close,
                Close
            ]
        );
    }

    #[test]
    fn deep_nesting_is_cut_and_keeps_its_text() {
        let pieces = pieces(&format!("{} deep", ">".repeat(5000)));
        let opened = pieces.iter().filter(|piece| matches!(piece, Open(_))).count();
        assert!(opened < DEEPEST && pieces.len() == opened * 2 + 1 && pieces.contains(&Text("deep".to_owned())));
    }
}
