//! RSS, Atom and JSON Feed. Each item is parsed alone, so that a bad one costs no other.

mod mend;

use std::sync::LazyLock;

use chrono::{DateTime, FixedOffset};
use feed_rs::model;
use regex::Regex;
use serde_json::Value;
use url::Url;

pub(crate) use mend::items;
pub use mend::mended_xml;

use crate::{
    Label, as_url,
    blocks::{self, Block},
    dates::{self, DateOrder},
    gunzipped, html,
    shield::{part, shielded},
    text::one_line,
    xml::unescaped,
};

/// The fields that date an item, the best first.
const DATE_FIELDS: [&str; 7] = ["published", "pubdate", "issued", "date", "created", "updated", "modified"];

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

/// The parser keeps no date that it cannot read, and none in its own zone. Atom's `source` dates another feed.
static DATE: LazyLock<Regex> = LazyLock::new(|| {
    let (names, verbatim) = (DATE_FIELDS.join("|"), mend::VERBATIM);
    pattern(&format!(
        r"(?is){verbatim}|<source>.*?</source>|<(?:\w+:)?({names})(?:\s[^<>]*)?>\s*(?:<!\[CDATA\[)?([^<\]]*)"
    ))
});
static CHANNEL: LazyLock<Regex> = LazyLock::new(|| pattern(r"<channel(?:\s[^<>]*)?>"));
static TITLE: LazyLock<Regex> = LazyLock::new(|| pattern(r"<title[^<>]*>\s*(?:<!\[CDATA\[)?([^<\]]{1,100})"));

/// What a feed lists.
#[derive(Debug, Default)]
pub struct Feed {
    /// What it calls itself.
    pub title: Option<String>,
    /// The addresses of its site and of itself.
    pub links: Vec<Url>,
    /// Its items, in order.
    pub entries: Vec<Entry>,
    /// The items and parts that could not be read, each with the cause.
    pub losses: Vec<String>,
}

/// One item of a feed.
#[derive(Debug)]
pub struct Entry {
    /// Its `guid` or `id`; empty if it has none.
    pub id: String,
    /// On one line.
    pub title: Option<String>,
    /// Its own page.
    pub link: Option<Url>,
    /// Its first author, or else the feed's.
    pub author: Option<String>,
    /// Its tags.
    pub categories: Vec<String>,
    /// `None` if it has no date, and an error if it has one that cannot be read.
    pub date: Result<Option<DateTime<FixedOffset>>, String>,
    /// The longest of its texts.
    pub blocks: Vec<Block>,
    written_dates: Vec<String>,
}

/// What was found at a feed's address.
pub enum Found {
    /// A feed.
    Feed(Feed),
    /// Something else, with the feed that it advertises if it is such a page.
    Other(Option<Url>),
}

/// Reads the feed in `bytes`, which came from `base`. `order` settles dates like 03/04/2025 where no other date does.
pub fn read(
    bytes: &[u8],
    label: Label,
    base: Option<&Url>,
    order: Option<DateOrder>,
    max_bytes: usize,
) -> Result<Found, String> {
    shielded(|| {
        let Ok((text, loss)) = label.decode(&gunzipped(bytes, max_bytes)?) else { return Ok(Found::Other(None)) };
        let mut feed = match text.trim_start() {
            json if json.starts_with('{') => from_json(json, base)?,
            other => match mended_xml(other) {
                Some(xml) => from_xml(&xml, base)?,
                None => return Ok(Found::Other(base.and_then(|base| advertised(other, base)))),
            },
        };
        let order = order.or_else(|| {
            feed.entries.iter().flat_map(|entry| &entry.written_dates).find_map(|date| dates::order_of(date))
        });
        for entry in &mut feed.entries {
            let readings = Vec::from_iter(entry.written_dates.iter().map(|date| dates::moment(date, order)));
            entry.date = readings.iter().find(|date| date.is_ok()).or(readings.first()).cloned().transpose();
        }
        feed.losses.extend(loss);
        Ok(Found::Feed(feed))
    })
}

fn parse(xml: &str, base: Option<&Url>) -> Result<model::Feed, String> {
    let parser = feed_rs::parser::Builder::new().base_uri(base.map(Url::as_str)).timestamp_parser(|_| None);
    part(|| {
        parser.id_generator(|_, _, _| String::new()).build().parse(xml.as_bytes()).map_err(|error| error.to_string())
    })
}

fn from_xml(xml: &str, base: Option<&Url>) -> Result<Feed, String> {
    let (around, items) = items(xml);
    let root = &xml[..xml.find('>').map_or(0, |end| end + 1)];
    let name = root.trim_start_matches('<').split([' ', '\t', '\n', '>']).next().unwrap_or_default();
    let (opening, closing) = match name {
        "rss" => (
            format!("{root}{}", CHANNEL.find(xml).map_or("<channel>", |tag| tag.as_str())),
            "</channel></rss>".to_owned(),
        ),
        _ => (root.to_owned(), format!("</{name}>")),
    };
    let is_whole = xml.contains(&format!("</{name}")) || name == "rss" && around.contains("</channel>");
    let head = match parse(&mend::with_escaped_fields(&around), base) {
        Err(fault) if items.is_empty() => return Err(fault),
        _ if items.is_empty() && !is_whole => return Err("it breaks off before its first item".to_owned()),
        head => head.ok(),
    };
    let mut feed = Feed {
        title: head.as_ref().and_then(|head| title(head.title.as_ref()?)),
        links: head.iter().flat_map(|head| &head.links).filter_map(|link| address(&link.href, base)).collect(),
        ..Feed::default()
    };
    let author = head.as_ref().and_then(|head| author(&head.authors));
    for (item, number) in items.into_iter().zip(1..) {
        let item = mend::with_escaped_fields(item);
        // One that is not closed ends where the next begins.
        let end = format!("</{}>", item[1..].split([' ', '\t', '\n', '>']).next().unwrap_or_default());
        let own = item.strip_suffix(&end).unwrap_or(&item);
        let read = parse(&format!("{opening}{own}{end}{closing}"), base)
            .and_then(|mut alone| alone.entries.pop().ok_or_else(|| "it is no item of this kind of feed".to_owned()));
        match read.and_then(|read| entry(read, &item, base)) {
            Ok(entry) => feed.entries.push(Entry { author: entry.author.or(author.clone()), ..entry }),
            Err(fault) => {
                let title = TITLE.captures(&item).map(|title| format!(", {:?},", one_line(&unescaped(&title[1]))));
                feed.losses.push(format!("item {number}{} cannot be read: {fault:.200}", title.unwrap_or_default()));
            }
        }
    }
    feed.losses.extend((!is_whole).then(|| "it breaks off, so its later items are missing".to_owned()));
    if feed.entries.is_empty() && !feed.losses.is_empty() { Err(feed.losses.remove(0)) } else { Ok(feed) }
}

fn entry(read: model::Entry, xml: &str, base: Option<&Url>) -> Result<Entry, String> {
    let is_own = |link: &&model::Link| {
        link.target.is_none()
            && link.rel.as_deref().is_none_or(|relation| relation == "alternate")
            && !link.href.trim().is_empty()
    };
    let link =
        read.links.iter().find(is_own).and_then(|link| address(&link.href, base)).or_else(|| as_url(read.id.trim()));
    let bodies = read.content.iter().filter_map(|content| content.body.as_deref());
    let descriptions = read.summary.iter().chain(read.media.iter().filter_map(|media| media.description.as_ref()));
    let texts = bodies
        .chain(descriptions.map(|text| text.content.as_str()))
        .map(|text| html::blocks(text, link.as_ref().or(base)));
    let blocks = longest(texts.collect::<Result<_, _>>()?);
    let mut dates = Vec::from_iter(DATE.captures_iter(xml).filter_map(|found| {
        let rank = DATE_FIELDS
            .iter()
            .position(|field| found.get(1).is_some_and(|name| name.as_str().eq_ignore_ascii_case(field)))?;
        Some((rank, one_line(&unescaped(&found[2])))).filter(|(_, date)| !date.is_empty())
    }));
    dates.sort_by_key(|(rank, _)| *rank);
    Ok(Entry {
        title: read.title.as_ref().and_then(title),
        author: author(&read.authors),
        categories: read.categories.iter().map(|category| one_line(&category.term)).collect(),
        written_dates: dates.into_iter().map(|(_, date)| date).collect(),
        date: Ok(None),
        id: read.id,
        link,
        blocks,
    })
}

fn from_json(text: &str, base: Option<&Url>) -> Result<Feed, String> {
    let source: Value = serde_json::from_str(text).map_err(|error| error.to_string())?;
    let line = |value: &Value| match value {
        Value::Number(number) => Some(number.to_string()),
        other => other.as_str().map(one_line).filter(|text| !text.is_empty()),
    };
    let author =
        |of: &Value| [&of["authors"][0]["name"], &of["author"]["name"], &of["author"]].into_iter().find_map(line);
    let links = |of: &Value, fields: &[&str]| {
        Vec::from_iter(fields.iter().filter_map(|field| address(&line(&of[field])?, base)))
    };
    let mut feed = Feed {
        title: line(&source["title"]),
        links: links(&source, &["home_page_url", "feed_url"]),
        ..Feed::default()
    };
    for (item, number) in source["items"].as_array().ok_or("it has no list of `items`")?.iter().zip(1..) {
        let id = line(&item["id"]).unwrap_or_default();
        let link = links(item, &["url", "external_url"]).into_iter().next().or_else(|| as_url(&id));
        let plain = ["content_text", "summary"].into_iter().filter_map(|field| item[field].as_str()).map(blocks::plain);
        let marked = html::blocks(item["content_html"].as_str().unwrap_or_default(), link.as_ref().or(base));
        match marked.and_then(|marked| if item.is_object() { Ok(marked) } else { Err("it is no object".to_owned()) }) {
            Ok(marked) => feed.entries.push(Entry {
                title: line(&item["title"]),
                author: author(item).or_else(|| author(&source)),
                categories: item["tags"].as_array().into_iter().flatten().filter_map(line).collect(),
                written_dates: ["date_published", "date_modified"]
                    .iter()
                    .filter_map(|field| line(&item[field]))
                    .collect(),
                date: Ok(None),
                blocks: if marked.is_empty() { longest(plain.collect()) } else { marked },
                id,
                link,
            }),
            Err(fault) => feed.losses.push(format!("item {number} cannot be read: {fault}")),
        }
    }
    Ok(feed)
}

fn longest(texts: Vec<Vec<Block>>) -> Vec<Block> {
    texts
        .into_iter()
        .max_by_key(|blocks| blocks.iter().map(|block| block.text.len()).sum::<usize>())
        .unwrap_or_default()
}

fn address(link: &str, base: Option<&Url>) -> Option<Url> {
    as_url(Url::options().base_url(base).parse(link.trim()).ok()?.as_str())
}

fn title(text: &model::Text) -> Option<String> {
    Some(one_line(&blocks::joined(&html::blocks(&text.content, None).ok()?))).filter(|title| !title.is_empty())
}

fn author(people: &[model::Person]) -> Option<String> {
    let names = people.iter().filter_map(|person| person.name.as_ref().or(person.email.as_ref()));
    names.map(|name| one_line(name)).find(|name| !name.is_empty())
}

/// The first feed that the web page `source` advertises, but for one of comments.
fn advertised(source: &str, base: &Url) -> Option<Url> {
    let page = html::parse(source).ok()?;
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
mod tests;
