//! From HTML to the text that a reader would see. Markdown, mail, feeds and office files all end up here.

mod article;
mod head;
mod page;
mod region;
mod table;
mod title;
mod unseen;
mod walk;

use std::sync::LazyLock;

use dom_query::Document;
use regex::Regex;
use url::Url;

pub use crate::blocks::{Block, Kind, Link, joined};
pub use head::Head;
pub use page::Page;
pub use region::Region;

/// The parser's time grows with the square of the depth, and no real page comes near this.
const DEEPEST: usize = 2000;
pub(crate) const NEVER_CLOSED: [&str; 16] =
    ["br", "img", "p", "li", "td", "tr", "dd", "dt", "meta", "link", "input", "option", "hr", "source", "path", "wbr"];

pub(crate) static TAG: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"<(/?)([A-Za-z][A-Za-z0-9-]*)").expect("the pattern is valid"));
/// XHTML closes these in their own tag. Read as HTML, they would take the rest of the page for their content.
static SELF_CLOSED: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?i)<(script|style|title|iframe|textarea|video|audio|object)((?:\s[^<>]*["'\s])?)/>"#)
        .expect("the pattern is valid")
});

/// Parses `source`, unless it nests so deep that parsing would hold a thread for minutes.
pub(crate) fn parse(source: &str) -> Result<Document, String> {
    let mut open: Vec<&str> = Vec::new();
    for (_, [slash, name]) in TAG.captures_iter(source).map(|tag| tag.extract()) {
        if NEVER_CLOSED.iter().any(|tag| tag.eq_ignore_ascii_case(name)) {
            continue;
        } else if slash.is_empty() {
            open.push(name);
        } else if let Some(place) = open.iter().rposition(|tag| tag.eq_ignore_ascii_case(name)) {
            open.truncate(place);
        }
        if open.len() > DEEPEST {
            return Err("it nests its elements thousands deep; mend its markup".to_owned());
        }
    }
    Ok(Document::from(&*SELF_CLOSED.replace_all(source, "<$1$2></$1>")))
}

/// All that is seen of `source`, which is content and has no menus around it.
pub fn blocks(source: &str, base: Option<&Url>) -> Result<Vec<Block>, String> {
    let document = parse(source)?;
    unseen::remove(&document);
    Ok(walk::blocks(&document.root(), base))
}

/// `text` as HTML that shows just that text.
pub(crate) fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;")
}

#[cfg(test)]
mod tests;
