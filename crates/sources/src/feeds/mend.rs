//! The common slips in a feed's XML, mended as feed readers mend them.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::pattern;
use crate::{html::escape, xml::unescaped};

/// Feeds use these without declaring them, and the parser would pass over what it cannot place.
const NAMESPACES: [(&str, &str); 4] = [
    ("content", "http://purl.org/rss/1.0/modules/content/"),
    ("dc", "http://purl.org/dc/elements/1.1/"),
    ("media", "http://search.yahoo.com/mrss/"),
    ("itunes", "http://www.itunes.com/dtds/podcast-1.0.dtd"),
];
pub(super) const VERBATIM: &str = r"<!\[CDATA\[.*?\]\]>|<!--.*?-->";

static ROOT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?s)<!--.*?-->|<((?:\w+:)?(?:rss|feed|RDF|opml|(html|HTML)))(?:\s[^>]*)?>"));
static RSS_VERSION: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\sversion\s*=\s*["'][^"']*["']"#));
/// What must be left as it is, an `&` with what follows it, or a `<` that begins no tag.
static SLIP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(r"(?s){VERBATIM}|&(?:(#[0-9]+|#x[0-9A-Fa-f]+|[A-Za-z][A-Za-z0-9]*);)?|<([^A-Za-z/!?_&<])"))
});
static ITEM: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?s)<!\[CDATA\[|<!--.*?-->|<(/?)(?:atom:|a10:|a:)?(?:item|entry)(?:\s[^<>]*)?>"));
static FIELD: LazyLock<Regex> = LazyLock::new(|| {
    let names = "(?:atom:|a:)?(?:title|summary|content)|description|content:encoded|media:description|itunes:summary";
    pattern(&format!(r"(?s){VERBATIM}|<({names})(\s[^<>]*?)?(/?)>"))
});
static TYPE: LazyLock<Regex> = LazyLock::new(|| pattern(r#"\s(?:type|mode)\s*=\s*["']([^"']*)["']"#));
static CDATA: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)<!\[CDATA\[(.*?)\]\]>"));

/// `text` from its root element on, with its characters and entities as a strict parser takes them; or `None` if it is
/// a web page or has no known root.
pub fn mended_xml(text: &str) -> Option<String> {
    let root = ROOT.captures_iter(text).find(|found| found.get(1).is_some()).filter(|root| root.get(2).is_none())?;
    let (name, mut tag) = (&root[1], root[0].to_owned());
    if name == "rss" {
        // Every version of RSS with this root is a part of 2.0.
        tag = RSS_VERSION.replace(&tag, "").replacen("<rss", "<rss version=\"2.0\"", 1);
    }
    for (prefix, address) in NAMESPACES.iter().filter(|(prefix, _)| !root[0].contains(&format!("xmlns:{prefix}"))) {
        tag.insert_str(1 + name.len(), &format!(" xmlns:{prefix}=\"{address}\""));
    }
    let allowed =
        |letter: char| letter >= ' ' && !matches!(letter, '\u{fffe}' | '\u{ffff}') || matches!(letter, '\t' | '\n');
    let text: String =
        tag.chars().chain(text[root.get_match().end()..].chars()).filter(|letter| allowed(*letter)).collect();
    let mend = |slip: &Captures| match (&slip[0], slip.get(1).map(|name| name.as_str()), slip.get(2)) {
        (_, _, Some(next)) => format!("&lt;{}", next.as_str()),
        (whole, None, _) if whole != "&" => whole.to_owned(),
        (whole, Some("amp" | "lt" | "gt" | "quot" | "apos"), _) => whole.to_owned(),
        (whole, ..) => match quick_xml::escape::unescape(whole) {
            Ok(letters) => letters
                .chars()
                .filter(|letter| allowed(*letter))
                .map(|letter| format!("&#{};", u32::from(from_windows(letter))))
                .collect(),
            Err(_) => format!("&amp;{}", &whole[1..]),
        },
    };
    Some(SLIP.replace_all(&text, mend).into_owned())
}

/// `&#146;` means an apostrophe, as it does in a browser, and not a control character.
fn from_windows(letter: char) -> char {
    let byte = u8::try_from(letter).ok().filter(|byte| (0x80..0xa0).contains(byte));
    byte.and_then(|byte| encoding_rs::WINDOWS_1252.decode(&[byte]).0.chars().next()).unwrap_or(letter)
}

/// What is around a feed's items, and each of them, so that each can be parsed alone.
pub(crate) fn items(xml: &str) -> (String, Vec<&str>) {
    let (mut around, mut items, mut open, mut taken, mut at) = (String::new(), Vec::new(), None, 0, 0);
    let last_closing = xml.rfind("]]>").unwrap_or(0);
    while let Some(mark) = ITEM.captures_at(xml, at) {
        let (start, end) = (mark.get_match().start(), mark.get_match().end());
        at = end;
        match mark.get(1).map(|slash| slash.as_str()) {
            // A section that is never closed would take in the items up to the end of the next.
            None if mark[0].ends_with('[') && end <= last_closing => {
                let section = &xml[end..end + xml[end..].find("]]>").unwrap_or(0)];
                let runs_on = section
                    .split_once("<![CDATA[")
                    .is_some_and(|(own, _)| own.contains("</item>") || own.contains("</entry>"));
                at += if runs_on { 0 } else { section.len() };
            }
            Some("") if !mark[0].ends_with("/>") => match open.replace(start) {
                Some(unclosed) => items.push(&xml[unclosed..start]),
                None => around.push_str(&xml[taken..start]),
            },
            Some("/") => {
                items.extend(open.take().map(|opening| &xml[opening..end]).inspect(|_| taken = end));
            }
            _ => {}
        }
    }
    match open {
        Some(unclosed) => {
            let end = ["</channel>", "</feed>"].iter().find_map(|end| xml[unclosed..].rfind(end));
            let (item, rest) = xml[unclosed..].split_at(end.unwrap_or(xml.len() - unclosed));
            items.push(item);
            around.push_str(rest);
        }
        None => around.push_str(&xml[taken..]),
    }
    (around, items)
}

/// `xml` with each field of text as escaped HTML that shows what the field means, and without those that are empty.
/// Raw HTML need not be XML, and the parser gives up on a tag that is not closed or a type that it does not know.
pub(super) fn with_escaped_fields(xml: &str) -> String {
    let (mut mended, mut taken, mut at) = (String::new(), 0, 0);
    while let Some(tag) = FIELD.captures_at(xml, at) {
        at = tag.get_match().end();
        let Some(name) = tag.get(1).map(|name| name.as_str()) else { continue };
        let closing = if tag[3].is_empty() { format!("</{name}>") } else { String::new() };
        let mut closings = xml[at..].match_indices(&closing).map(|(length, _)| &xml[at..at + length]).take(100);
        let Some(inner) = closings.find(|inner| inner.rfind("<![CDATA[") <= inner.rfind("]]>")) else { break };
        mended.push_str(&xml[taken..tag.get_match().start()]);
        at += inner.len() + closing.len();
        taken = at;

        let attributes = tag.get(2).map_or("", |attributes| attributes.as_str());
        let declared = Vec::from_iter(TYPE.captures_iter(attributes).map(|found| found[1].to_lowercase())).join(" ");
        let has_tags = CDATA.replace_all(inner, "").contains('<');
        let start = inner.trim_start().trim_start_matches("<![CDATA[").trim_start();
        let has_closing = inner.contains("</") || inner.contains("&lt;/");
        let is_plain =
            ["text", "plain", "text/plain"].iter().any(|plain| declared.split(' ').any(|word| word == *plain));
        let is_html = match name.trim_start_matches("atom:").trim_start_matches("a:") {
            _ if is_plain || declared.contains("html") => !is_plain,
            "description" | "content:encoded" => true,
            "title" => has_tags && has_closing,
            // Plain by default, but some feeds leave out the type of what is clearly a page.
            _ => has_closing && (has_tags || start.starts_with('<') || start.starts_with("&lt;")),
        };
        let mut text = String::new();
        for (outside, section) in CDATA.split(inner).zip(CDATA.captures_iter(inner).map(Some).chain([None])) {
            text += &if has_tags && is_html { escape(outside) } else { outside.replace('<', "&lt;") };
            text.extend(section.map(|section| escape(&section[1])));
        }
        if !text.trim().is_empty() && !attributes.contains("src=") && !declared.contains("base64") {
            let html = match is_html {
                true => text,
                // Many feeds escape a title twice.
                false if name == "title" && declared.is_empty() => escape(&escape(&unescaped(&unescaped(&text)))),
                false => escape(&escape(&unescaped(&text)).replace('\n', "<br>")),
            };
            mended.push_str(&format!("<{name}{} type=\"html\">{html}</{name}>", TYPE.replace_all(attributes, "")));
        }
    }
    mended + &xml[taken..]
}
