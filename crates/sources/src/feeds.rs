//! RSS, Atom and JSON Feed, read as feed readers read them: with the common slips mended first.

use std::sync::LazyLock;

use feed_rs::model::{Entry, Feed, Text};
use regex::{Captures, Regex};
use serde_json::Value;
use url::Url;

use crate::{decode, html, text::one_line};

const ROOTS: [&str; 4] = ["rss", "feed", "RDF", "opml"];

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

static DECLARED_ENCODING: LazyLock<Regex> = LazyLock::new(|| pattern(r#"<\?xml[^>]*encoding\s*=\s*["']([\w-]+)"#));
static ROOT: LazyLock<Regex> =
    LazyLock::new(|| pattern(&format!(r"<(?:\w+:)?(?:{}|(html|HTML))[\s>]", ROOTS.join("|"))));
static RSS_VERSION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"\A<rss\b([^>]*?)(?:\sversion\s*=\s*["'][^"']*["']([^>]*))?>"#));
/// What must be left as it is, an `&` with what follows it, or a `<` that begins no tag.
static SLIP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?s)<!\[CDATA\[.*?\]\]>|<!--.*?-->|&(?:(#[0-9]+|#x[0-9A-Fa-f]+|[A-Za-z][A-Za-z0-9]*);)?|<([^A-Za-z/!?_&<])",
    )
});

/// The text of a feed or an OPML file, in whatever encoding it is really in. `charset` is the server's word for it.
pub fn to_text(bytes: &[u8], charset: Option<&str>) -> Result<String, String> {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(1024)]);
    let own = DECLARED_ENCODING.captures(&start).and_then(|found| found.get(1)).map(|label| label.as_str());
    // Bytes that could be read this far are not UTF-16, whatever they say.
    let is_credible = |label: &&str| !label.to_lowercase().starts_with("utf");
    decode(bytes, own.filter(is_credible).or(charset.filter(is_credible)))
}

/// `text` from its root element on, as XML that a strict parser takes; or `None` if it is a web page or has no known root.
pub fn mended_xml(text: &str) -> Option<String> {
    let root = ROOT.captures(text).filter(|root| root.get(1).is_none())?.get(0)?;
    let allowed =
        |letter: char| letter >= ' ' && !matches!(letter, '\u{fffe}' | '\u{ffff}') || matches!(letter, '\t' | '\n');
    let text: String = text[root.start()..].chars().filter(|letter| allowed(*letter)).collect();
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
    // Every version of RSS with this root is a part of 2.0.
    Some(RSS_VERSION.replace(&SLIP.replace_all(&text, mend), "<rss version=\"2.0\"$1$2>").into_owned())
}

/// `&#146;` means an apostrophe, as it does in a browser, and not a control character.
fn from_windows(letter: char) -> char {
    let byte = u8::try_from(letter).ok().filter(|byte| (0x80..0xa0).contains(byte));
    byte.and_then(|byte| encoding_rs::WINDOWS_1252.decode(&[byte]).0.chars().next()).unwrap_or(letter)
}

/// What the parser should be given for `text`, or `None` if it is no feed at all.
pub fn source(text: &str) -> Option<String> {
    if text.trim_start().starts_with('{') { Some(mended_json(text.trim_start())) } else { mended_xml(text) }
}

/// The parser wants one spelling of the version, a title, ids that are text, and attachments that are whole.
fn mended_json(text: &str) -> String {
    let Some(mut feed) = serde_json::from_str::<Value>(text).ok().filter(|feed| feed["items"].is_array()) else {
        return text.to_owned();
    };
    (feed["version"], feed["title"]) =
        ("https://jsonfeed.org/version/1.1".into(), feed["title"].as_str().unwrap_or_default().into());
    for item in feed["items"].as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut) {
        item.retain(|field, value| field != "attachments" && (field != "author" || value.is_object()));
        item.get_mut("id").filter(|id| id.is_number()).into_iter().for_each(|id| *id = id.to_string().into());
    }
    feed.to_string()
}

/// Reads what [`source`] returned. An entry without an id of its own gets an empty one.
pub fn parse(source: &str, base: Option<&Url>) -> Result<Feed, String> {
    let parser =
        feed_rs::parser::Builder::new().base_uri(base.map(Url::as_str)).id_generator(|_, _, _| String::new()).build();
    let feed = parser.parse(source.as_bytes()).map_err(|error| error.to_string())?;
    // The parser takes the end of the text for the end of every open element.
    let is_whole = source.starts_with('{')
        || ROOTS.iter().any(|root| source.rfind("</").is_some_and(|at| source[at..].contains(&format!("{root}>"))));
    if is_whole || !feed.entries.is_empty() { Ok(feed) } else { Err("it breaks off before its first item".to_owned()) }
}

/// A title on one line. One that is plain text may still hold entities, as feeds escape twice.
pub fn title(text: &Text) -> Option<String> {
    let plain = match text.content_type.as_str().contains("html") {
        true => html::to_text(&text.content),
        false => quick_xml::escape::unescape(&text.content).map_or(text.content.clone(), String::from),
    };
    Some(one_line(&plain)).filter(|title| !title.is_empty())
}

/// The address of the entry's own page.
pub fn link(entry: &Entry) -> Option<&str> {
    let is_own = |link: &&feed_rs::model::Link| {
        link.target.is_none()
            && link.rel.as_deref().is_none_or(|relation| relation == "alternate")
            && !link.href.trim().is_empty()
    };
    entry.links.iter().find(is_own).map(|link| link.href.trim())
}

/// The first feed that the web page `source` advertises, but for one of comments.
pub fn advertised(source: &str, base: &Url) -> Option<Url> {
    let page = html::parse(source)?;
    let base = page.base_uri().and_then(|own| base.join(&own).ok()).unwrap_or_else(|| base.clone());
    let links = page.select("link[rel~='alternate' i][href]");
    let feeds = links.iter().filter(|link| {
        ["rss+xml", "atom+xml", "feed+json", "rdf+xml"]
            .iter()
            .any(|kind| link.attr_or("type", "").to_lowercase().contains(kind))
    });
    let best = feeds.min_by_key(|link| link.attr_or("title", "").to_lowercase().contains("comment"))?;
    base.join(best.attr_or("href", "").trim()).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn titles(bytes: &[u8], charset: Option<&str>) -> Result<Vec<String>, String> {
        let source = source(&to_text(bytes, charset)?).ok_or("no feed")?;
        let feed = parse(&source, None)?;
        Ok(feed.entries.iter().filter_map(|entry| title(entry.title.as_ref()?)).collect())
    }

    fn rss(before: &str, version: &str, title: &str) -> String {
        format!("{before}<rss{version}><channel><title>T</title><item><title>{title}</title></item></channel></rss>")
    }

    #[test]
    fn common_slips_are_mended() {
        let version = " version=\"2.0\"";
        for (feed, expected) in [
            (rss("", version, "R&D at AT&T &amp; more &"), "R&D at AT&T & more &"),
            (rss("", version, "Caf&eacute;&nbsp;&mdash; &unknown; it&#146;s"), "Café — &unknown; it’s"),
            (rss("", version, "<![CDATA[a & b]]> 1 < 2\u{b}&#x1;"), "a & b 1 < 2"),
            (rss("\n \u{feff}Warning: x\n<?xml version=\"1.0\"?>", version, "Late"), "Late"),
            (rss("<?xml version='1.0' encoding='ISO-8859-1'?>", " version='0.94'", "Żółć"), "Żółć"),
            (rss("<?xml version='1.0' encoding='UTF-16'?>", "", "Q&amp;amp;A"), "Q&A"),
            (r#"{"version": "1", "items": [{"id": 7, "author": "A", "title": "JSON"}]}"#.to_owned(), "JSON"),
            (rss("", version, "Trailing") + "<script>cache()</script>", "Trailing"),
        ] {
            assert_eq!(titles(feed.as_bytes(), None), Ok(vec![expected.to_owned()]), "{feed}");
        }
    }

    #[test]
    fn a_code_page_is_read_whoever_names_it_or_nobody() {
        let polish = "Zażółć gęślą jaźń, bo świeże łąki są piękne";
        for (declared, charset) in
            [("UTF-8", None), ("windows-1250", Some("iso-8859-1")), ("UTF-8", Some("windows-1250"))]
        {
            let feed = rss(&format!("<?xml version=\"1.0\" encoding=\"{declared}\"?>"), "", polish);
            assert_eq!(titles(&encoding_rs::WINDOWS_1250.encode(&feed).0, charset).unwrap(), [polish]);
        }
    }

    #[test]
    fn what_is_past_mending_is_an_error() {
        for broken in ["<rss><channel><title>T</title>", "{\"items\": [", "<html><body><feed >", "plain words"] {
            assert!(titles(broken.as_bytes(), None).is_err(), "{broken}");
        }
        let nested = format!("<feed><entry><content type=\"xhtml\">{}", "<div>".repeat(100_000));
        assert_eq!(titles(nested.as_bytes(), None).unwrap_or_default(), [""; 0]);
    }
}
