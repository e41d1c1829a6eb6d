//! A digest as Markdown, HTML and Atom. In each, a feed's and a model's words stay text.

use std::fmt::Write;

use atom_syndication::{Category, Content, Entry, Feed, Link, Person};
use maud::{DOCTYPE, Markup, PreEscaped, html};
use tidegate_pipelines::markdown::{escape, link};
use tidegate_sources::as_url;

use super::{
    HEADLINES, OTHER,
    gaps::{Notice, notices},
};
use crate::{
    atom::empty_feed,
    contract::{Basis, Item, Omission, Output},
    words::Words,
};

/// What a reviewer struck is not for readers to wonder about.
pub(crate) fn overview(digest: &Output) -> String {
    let (words, with) = (digest.words(), |text: &str, count: usize| text.replace("{}", &count.to_string()));
    let stories = match digest.items.len() {
        0 => words.nothing.to_owned(),
        1 => words.one_story.to_owned(),
        count => with(words.stories, count),
    };
    let left_out = digest.left_out.iter().filter(|item| item.reason != Omission::Struck).count();
    let more = [
        (left_out > 0).then(|| with(words.left_out, left_out)),
        (!notices(digest).is_empty()).then(|| words.is_partial.to_owned()),
    ];
    more.into_iter().flatten().fold(stories, |line, sentence| format!("{line} {sentence}"))
}

/// In the order of their best stories, and those with no topic last.
fn topics(digest: &Output) -> Vec<(&str, &Vec<Item>)> {
    let rank = |items: &[Item]| digest.items.iter().position(|item| item.item_id == items[0].item_id);
    let mut topics = Vec::from_iter(&digest.by_topic);
    topics.sort_by_cached_key(|(topic, items)| (*topic == HEADLINES, *topic == OTHER, rank(items)));
    let named = topics.into_iter().map(|(topic, items)| match topic.as_str() {
        HEADLINES => (digest.words().headlines, items),
        OTHER => (digest.words().other, items),
        own => (own, items),
    });
    named.collect()
}

fn byline(item: &Item, words: &Words) -> String {
    let senders = format!("{}: {}", words.newsletter, item.senders.join(", "));
    let kinds = [
        (item.article_type == "tutorial", words.tutorial),
        (!item.senders.is_empty(), &senders),
        (item.basis == Basis::Teaser, words.teaser),
        (item.basis == Basis::Headline, words.headline_only),
    ];
    let date = words.date(item.published_at, "%-d %b %Y");
    kinds.into_iter().filter(|(applies, _)| *applies).fold(date, |line, (_, kind)| format!("{line} · {kind}"))
}

fn paragraphs(item: &Item) -> impl Iterator<Item = &str> {
    item.summary.split("\n\n").filter(|paragraph| !paragraph.is_empty())
}

fn site(url: &str) -> String {
    as_url(url).and_then(|url| Some(url.host_str()?.trim_start_matches("www.").to_owned())).unwrap_or_default()
}

pub(crate) fn markdown(digest: &Output) -> String {
    let mut text = format!("# {}\n\n{}\n", digest.title, overview(digest));
    for (topic, items) in topics(digest) {
        let _ = write!(text, "\n## {}\n", escape(topic));
        for item in items {
            let sources: String =
                item.original_urls.iter().map(|url| format!(" · {}", link(&site(url), url))).collect();
            let _ =
                write!(text, "\n### {}\n\n{}{sources}\n", escape(&item.title), escape(&byline(item, digest.words())));
            text.extend(paragraphs(item).map(|paragraph| format!("\n{}\n", escape(paragraph))));
            text.extend((!item.key_points.is_empty()).then_some("\n"));
            text.extend(item.key_points.iter().map(|point| format!("- {}\n", escape(point))));
        }
    }
    let notices = notices(digest);
    text.extend((!notices.is_empty()).then(|| format!("\n## {}\n\n", digest.words().missing)));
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
        html lang=(digest.meta.language.as_deref().unwrap_or("en").replace('_', "-")) {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { (digest.title) }
                style { (PreEscaped(include_str!("digest.css"))) }
            }
            body {
                header {
                    h1 { (digest.title) }
                    p.note { (overview(digest)) }
                    nav { @for (place, (topic, items)) in topics.iter().enumerate() { a href={ "#topic-" (place) } { (topic) " " b { (items.len()) } } " " } }
                }
                @for (place, (topic, items)) in topics.iter().enumerate() {
                    section id={ "topic-" (place) } {
                        h2 { (topic) }
                        @for item in *items {
                            article {
                                h3 { @match item.original_urls.first() { Some(url) => a href=(url) { (item.title) }, None => (item.title) } }
                                p.note { (byline(item, digest.words())) @for url in &item.original_urls { " · " a href=(url) { (site(url)) } } }
                                (body(item))
                            }
                        }
                    }
                }
                @if !notices.is_empty() {
                    section.missing {
                        h2 { (digest.words().missing) }
                        ul { @for Notice { subject, url, fault } in notices { li { b { @if let Some(url) = url { a href=(url) { (subject) } } @else { (subject) } } ": " (fault) } } }
                    }
                }
            }
        }
    };
    page.into_string()
}

pub(super) fn atom(digest: &Output, tenant: &str, audience: &str) -> Feed {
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
    Feed {
        updated: digest.meta.generated_at.into(),
        subtitle: Some(missing.trim().into()).filter(|_| !missing.is_empty()),
        entries: digest.items.iter().map(entry).collect(),
        ..empty_feed(tenant, audience, &digest.title)
    }
}
