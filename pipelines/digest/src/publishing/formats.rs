//! A digest as Markdown, HTML and Atom. In each, a feed's and a model's words stay text.

use std::{cmp::Reverse, fmt::Write};

use atom_syndication::{Category, Content, Entry, Feed, Link, Person};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use tidegate_pipelines::{
    markdown::{escape, link},
    text::sha256,
};
use tidegate_sources::as_url;

use super::{
    HEADLINES,
    gaps::{Notice, notices},
};
use crate::contract::{Basis, Item, Output};

fn title(digest: &Output) -> String {
    format!("News digest, {}", digest.meta.run_date.format("%-d %B %Y"))
}

fn overview(digest: &Output) -> String {
    let stories = match digest.items.len() {
        0 => "Nothing new.".to_owned(),
        1 => "1 story.".to_owned(),
        count => format!("{count} stories."),
    };
    if notices(digest).is_empty() { stories } else { format!("{stories} Some of it is missing: see the end.") }
}

/// The fullest topic first, and bare headlines last.
fn topics(digest: &Output) -> Vec<(&String, &Vec<Item>)> {
    let mut topics = Vec::from_iter(&digest.by_topic);
    topics.sort_by_key(|(topic, items)| (*topic == HEADLINES, Reverse(items.len())));
    topics
}

fn byline(item: &Item) -> String {
    let senders = format!(" · Newsletter: {}", item.senders.join(", "));
    let kinds = [
        (item.article_type == "tutorial", " · Tutorial"),
        (!item.senders.is_empty(), &senders),
        (item.basis == Basis::Teaser, " · From a teaser: the page could not be read"),
        (item.basis == Basis::Headline, " · Headline only"),
    ];
    kinds
        .into_iter()
        .filter(|(applies, _)| *applies)
        .fold(item.published_at.format("%-d %b %Y").to_string(), |line, (_, kind)| line + kind)
}

fn paragraphs(item: &Item) -> impl Iterator<Item = &str> {
    item.summary.split("\n\n").filter(|paragraph| !paragraph.is_empty())
}

fn site(url: &str) -> String {
    as_url(url).and_then(|url| Some(url.host_str()?.trim_start_matches("www.").to_owned())).unwrap_or_default()
}

pub(super) fn markdown(digest: &Output) -> String {
    let mut text = format!("# {}\n\n{}\n", title(digest), overview(digest));
    for (topic, items) in topics(digest) {
        let _ = write!(text, "\n## {}\n", escape(topic));
        for item in items {
            let sources: String =
                item.original_urls.iter().map(|url| format!(" · {}", link(&site(url), url))).collect();
            let _ = write!(text, "\n### {}\n\n{}{sources}\n", escape(&item.title), escape(&byline(item)));
            text.extend(paragraphs(item).map(|paragraph| format!("\n{}\n", escape(paragraph))));
            text.extend((!item.key_points.is_empty()).then_some("\n"));
            text.extend(item.key_points.iter().map(|point| format!("- {}\n", escape(point))));
        }
    }
    let notices = notices(digest);
    text.extend((!notices.is_empty()).then_some("\n## What is missing\n\n"));
    for Notice { subject, url, fault } in notices {
        let _ =
            writeln!(text, "- {}: {}", url.map_or_else(|| escape(subject), |url| link(subject, url)), escape(fault));
    }
    text
}

fn body(item: &Item) -> Markup {
    html! {
        @for paragraph in paragraphs(item) { p { (paragraph) } }
        @if !item.key_points.is_empty() { ul { @for point in &item.key_points { li { (point) } } } }
    }
}

pub(super) fn html(digest: &Output) -> String {
    let (topics, notices) = (topics(digest), notices(digest));
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { (title(digest)) }
                style { (PreEscaped(include_str!("digest.css"))) }
            }
            body {
                header {
                    h1 { (title(digest)) }
                    p.note { (overview(digest)) }
                    nav { @for (place, (topic, items)) in topics.iter().enumerate() { a href={ "#topic-" (place) } { (topic) " " b { (items.len()) } } " " } }
                }
                @for (place, (topic, items)) in topics.iter().enumerate() {
                    section id={ "topic-" (place) } {
                        h2 { (topic) }
                        @for item in *items {
                            article {
                                h3 { @match item.original_urls.first() { Some(url) => a href=(url) { (item.title) }, None => (item.title) } }
                                p.note { (byline(item)) @for url in &item.original_urls { " · " a href=(url) { (site(url)) } } }
                                (body(item))
                            }
                        }
                    }
                }
                @if !notices.is_empty() {
                    section.missing {
                        h2 { "What is missing" }
                        ul { @for Notice { subject, url, fault } in notices { li { b { @if let Some(url) = url { a href=(url) { (subject) } } @else { (subject) } } ": " (fault) } } }
                    }
                }
            }
        }
    };
    page.into_string()
}

/// Each digest of one `audience` has the same id, so that a reader takes them for one feed.
pub(super) fn atom(digest: &Output, audience: &str) -> String {
    let entry = |item: &Item| Entry {
        id: format!("urn:sha256:{}", item.item_id),
        title: item.title.as_str().into(),
        updated: item.processed_at.into(),
        published: Some(item.published_at.into()),
        categories: item
            .topics
            .iter()
            .map(|topic| Category { term: tidegate_pipelines::text::one_line(topic), ..Category::default() })
            .collect(),
        links: Vec::from_iter(item.original_urls.iter().enumerate().map(|(place, url)| Link {
            href: url.clone(),
            rel: if place == 0 { "alternate" } else { "related" }.to_owned(),
            ..Link::default()
        })),
        authors: item.senders.iter().map(|name| Person { name: name.clone(), ..Person::default() }).collect(),
        content: Some(Content {
            value: Some(body(item).into_string()),
            content_type: Some("html".to_owned()),
            ..Content::default()
        }),
        ..Entry::default()
    };
    let missing =
        String::from_iter(notices(digest).iter().map(|notice| format!("{}: {} ", notice.subject, notice.fault)));
    let feed = Feed {
        id: format!("urn:sha256:{}", sha256(audience)),
        title: title(digest).into(),
        updated: digest.meta.generated_at.into(),
        authors: vec![Person { name: "Tidegate".to_owned(), ..Person::default() }],
        subtitle: Some(missing.trim().into()).filter(|_| !missing.is_empty()),
        entries: digest.items.iter().map(entry).collect(),
        ..Feed::default()
    };
    feed.to_string()
}
