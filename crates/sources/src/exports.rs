//! A whole blog, as WordPress and Ghost export it.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde_json::Value;

use crate::{
    Contents,
    blocks::{self, Block, Post, Text},
    dates,
    feeds::{items, mended_xml},
    html, markdown,
    text::one_line,
    xml::{Node, unescaped},
};

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

static WORDPRESS: LazyLock<Regex> = LazyLock::new(|| pattern(r#"<rss\s[^>]*wordpress\.org/export/"#));
static GHOST: LazyLock<Regex> = LazyLock::new(|| pattern(r#"(?s)\A\s*\{\s*"(?:db|meta|data)"\s*:.*?"posts"\s*:\s*\["#));
/// WordPress's own shortcodes. Any other text in brackets may be the writer's.
static SHORTCODE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"\[/?(?:(?:wp_)?caption|gallery|embed|audio|video|playlist|(?:vc|et_pb)_\w+)(?:\s[^\]]*)?\]")
});
/// The classic editor keeps a blank line where a paragraph ends.
static BLANK_LINE: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?is)(<pre\b.*?</pre>|<table\b.*?</table>)|\n\s*\n"));

/// Whether `source` is a WordPress or Ghost export.
pub fn is_export(source: &str) -> bool {
    WORDPRESS.is_match(source) || GHOST.is_match(source)
}

pub(crate) fn read(source: &str) -> Result<Contents, String> {
    if GHOST.is_match(source) { ghost(source) } else { wordpress(source) }
}

impl Contents {
    fn add(&mut self, text: Text, status: &str, blocks: Result<Vec<Block>, String>) {
        let id = text.post.as_ref().map(|post| post.id.as_str()).unwrap_or_default();
        let name = text.title.clone().unwrap_or_else(|| format!("post {id}"));
        match blocks {
            _ if !["", "publish", "published", "sent"].contains(&status) => {
                self.passed_over.push((name, format!("it is not published ({status})")));
            }
            Ok(blocks) => self.texts.push(Text { blocks, ..text }),
            Err(fault) => self.texts.push(Text { losses: vec![fault], ..text }),
        }
    }
}

fn described(id: String, title: &str, url: Option<String>, date: &str, is_page: bool) -> Text {
    let day = dates::moment(date, None).map(|moment| moment.date_naive());
    let title = Some(one_line(title)).filter(|title| !title.is_empty());
    Text { title, url, post: Some(Post { id, date: day, is_page }), ..Text::default() }
}

fn wordpress(source: &str) -> Result<Contents, String> {
    let (xml, mut contents) = (mended_xml(source).ok_or("it is damaged; export it again")?, Contents::default());
    let (around, items) = items(&xml);
    for (item, number) in items.into_iter().zip(1..) {
        let item = match Node::parse(item) {
            Ok(item) => item,
            Err(fault) => {
                contents.passed_over.push((format!("item {number}"), format!("it is damaged ({fault})")));
                continue;
            }
        };
        let field =
            |name: &str| item.at(name).map(|field| field.text().trim().to_owned()).filter(|text| !text.is_empty());
        let kind = field("post_type").unwrap_or_else(|| "post".to_owned());
        // The rest of an export is the site's pictures, menus and settings.
        if kind.starts_with("wp_") || ["attachment", "nav_menu_item", "revision", "custom_css"].contains(&&*kind) {
            continue;
        }
        let body = item.all("encoded").find(|field| field.prefix == "content").map(Node::text).unwrap_or_default();
        let body = SHORTCODE.replace_all(&body, "\n\n");
        let body = BLANK_LINE
            .replace_all(&body, |found: &Captures| found.get(1).map_or("<p>", |kept| kept.as_str()).to_owned());
        let date = field("post_date").filter(|date| !date.starts_with("0000")).or(field("pubDate")).unwrap_or_default();
        let id = field("post_id").or(field("link")).unwrap_or_else(|| number.to_string());
        let text = described(id, &unescaped(&field("title").unwrap_or_default()), field("link"), &date, kind != "post");
        let status = field("post_password").map(|_| "it has a password".to_owned()).or(field("status"));
        contents.add(text, &status.unwrap_or_default(), html::blocks(&body, None));
    }
    if !around.contains("</rss>") {
        contents.passed_over.push(("its end".to_owned(), "the export breaks off; export it again".to_owned()));
    }
    Ok(contents)
}

fn ghost(source: &str) -> Result<Contents, String> {
    let export: Value =
        serde_json::from_str(source).map_err(|fault| format!("it is damaged ({fault}); export it again"))?;
    let data = export.pointer("/db/0/data").unwrap_or(&export["data"]);
    let mut contents = Contents::default();
    for (post, number) in data["posts"].as_array().ok_or("it holds no posts; export it again")?.iter().zip(1..) {
        let field = |name: &str| match &post[name] {
            Value::Number(number) => Some(number.to_string()),
            other => other.as_str().filter(|text| !text.trim().is_empty()).map(str::to_owned),
        };
        let blocks = match (field("html"), field("markdown"), field("plaintext")) {
            (Some(source), ..) => html::blocks(&source, None),
            (_, Some(source), _) => markdown::to_html(&source).and_then(|source| html::blocks(&source, None)),
            (.., Some(source)) => Ok(blocks::plain(&source)),
            _ => Err("the export holds no HTML of it; export it again from Ghost's settings".to_owned()),
        };
        let id = field("id").or(field("slug")).unwrap_or_else(|| number.to_string());
        let is_page = post["type"] == "page" || post["page"] == true || post["page"] == 1;
        let (title, date) = (field("title").unwrap_or_default(), field("published_at").unwrap_or_default());
        let text = described(id, &title, field("canonical_url").or(field("url")), &date, is_page);
        contents.add(text, &field("status").unwrap_or_default(), blocks);
    }
    Ok(contents)
}
