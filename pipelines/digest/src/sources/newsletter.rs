//! A newsletter's stories, told apart by its headings, bold lines and links.

use std::sync::LazyLock;

use regex::Regex;
use tidegate_pipelines::text::{count_words, one_line, sentences};
use tidegate_sources::html::{Block, Kind};

/// Below the six levels of heading.
const BOLD: u8 = 7;
const LINK: u8 = 8;
const LONGEST_LABEL: usize = 3;
const LONGEST_TITLE: usize = 25;
/// What comes before the first story is a greeting, unless it has this many words.
const SHORTEST_LETTER: usize = 25;
/// Sections that are longer, and have no links of their own, are the parts of one essay.
const LONGEST_STORY: usize = 250;

static HOUSEKEEPING: LazyLock<Regex> = LazyLock::new(|| {
    let phrases = r"(^|[.|·•?-] ?)(to )?unsubscribe\b|\bunsubscribe (here|at any time)|(here|link) to unsubscribe|\bview (it |this )?(e-?mail )?(online|in (your |a )?browser)|\b(manage|update) (your )?(e-?mail )?(preferences|subscription)|all rights reserved|you('re| are)? receiv\w+ this|forwarded this|^©";
    Regex::new(&format!("(?i){phrases}")).expect("the pattern is valid")
});
static POINTER: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?i)^\W*((read|learn|continue|keep|see|full|more|link|source|watch|listen|leia|saiba|czytaj)\b.{0,30}|(.{0,20} )?<?https?://\S+)$")
        .expect("the pattern is valid")
});

#[derive(Debug, Default)]
pub(super) struct Part {
    /// `None` for the sender's own letter before the stories.
    pub title: Option<String>,
    pub paragraphs: Vec<String>,
    /// What its title or a "read more" leads to.
    pub own_link: Option<String>,
    /// The first link in its text.
    pub other_link: Option<String>,
    rank: u8,
}

impl Part {
    fn words(&self) -> usize {
        self.paragraphs.iter().map(|text| count_words(text)).sum()
    }

    /// A heading such as "Research", over stories of their own.
    fn is_a_label(&self) -> bool {
        self.is_bare() && self.title.as_deref().is_none_or(|title| count_words(title) <= LONGEST_LABEL)
    }

    fn is_bare(&self) -> bool {
        self.paragraphs.is_empty() && self.own_link.is_none()
    }

    fn take(&mut self, block: &Block) {
        if is_a_pointer(block) && self.own_link.is_none() {
            self.own_link = link(block);
        } else {
            self.other_link = self.other_link.take().or_else(|| link(block));
            self.paragraphs.push(block.text.clone());
        }
    }
}

fn link(block: &Block) -> Option<String> {
    block.links.iter().map(|link| link.url.to_string()).find(|url| url.starts_with("http"))
}

fn is_a_pointer(block: &Block) -> bool {
    !matches!(block.kind, Kind::Heading(_)) && link(block).is_some() && POINTER.is_match(&block.text)
}

/// The rank and the title of the story that `block` could begin.
fn as_title(block: &Block) -> Option<(u8, String)> {
    let leading = block.links.first().map(|link| one_line(&link.text)).filter(|anchor| {
        let rest = block.text.trim_start_matches(|mark: char| !mark.is_alphabetic()).strip_prefix(anchor.as_str());
        count_words(anchor) >= 2 && rest.is_some_and(|rest| !rest.trim_start().starts_with(char::is_lowercase))
    });
    match block.kind {
        Kind::Heading(level) => Some((level, one_line(&block.text))),
        _ if is_a_pointer(block) => None,
        _ if block.is_emphatic && count_words(&block.text) <= LONGEST_TITLE => Some((BOLD, one_line(&block.text))),
        _ if leading.is_some() => leading.map(|anchor| (LINK, anchor)),
        Kind::Item if link(block).is_some() => Some((LINK, sentences(&block.text).into_iter().next()?)),
        _ => None,
    }
}

/// The stories in `blocks`; none if they are one text.
pub(super) fn stories(blocks: &[Block]) -> Vec<Part> {
    let is_housekeeping = |block: &&Block| count_words(&block.text) <= 50 && HOUSEKEEPING.is_match(&block.text);
    let blocks = Vec::from_iter(blocks.iter().filter(|block| !is_housekeeping(block)));
    [by_titles(&blocks), by_closing_links(&blocks)].into_iter().find(|parts| are_stories(parts)).unwrap_or_default()
}

fn are_stories(parts: &[Part]) -> bool {
    let titled = Vec::from_iter(parts.iter().filter(|part| part.title.is_some()));
    let is_a_story = |part: &&&Part| {
        let is_a_headline = part.title.as_deref().is_some_and(|title| count_words(title) >= 3) && part.rank < BOLD;
        part.own_link.is_some() || part.words() <= LONGEST_STORY && (is_a_headline || part.other_link.is_some())
    };
    titled.len() >= 2 && titled.iter().filter(is_a_story).count() * 2 > titled.len()
}

fn by_titles(blocks: &[&Block]) -> Vec<Part> {
    let titles = Vec::from_iter(blocks.iter().map(|block| as_title(block)));
    let rank_at = |place: usize| titles.get(place)?.as_ref().map(|(rank, _)| *rank);
    let is_repeated = |rank: u8| titles.iter().flatten().filter(|(other, _)| *other == rank).count() > 1;
    let (mut parts, mut current) = (Vec::new(), Part::default());
    for (place, (block, title)) in blocks.iter().zip(&titles).enumerate() {
        let begins = |(rank, _): &&(u8, String)| match *rank {
            _ if current.title.is_none() || current.is_a_label() || *rank <= current.rank => true,
            rank if current.is_bare() => rank != BOLD || link(block).is_some(),
            // A masthead holds no story's subheadings.
            rank if rank < LINK && !is_repeated(current.rank) && current.own_link.is_none() => true,
            // A link with nothing under it is a button, unless it is one of a list.
            LINK => current.own_link.is_none() && rank_at(place + 1) == Some(LINK) && block.kind != Kind::Item,
            BOLD => link(block).is_some() && place + 1 < blocks.len() && rank_at(place + 1).is_none(),
            _ => link(block).is_some(),
        };
        let Some((rank, title)) = title.as_ref().filter(begins) else {
            current.take(block);
            continue;
        };
        let paragraphs = Vec::from_iter(Some(block.text.clone()).filter(|text| one_line(text) != *title));
        let next =
            Part { title: Some(title.clone()), paragraphs, own_link: link(block), other_link: None, rank: *rank };
        parts.push(std::mem::replace(&mut current, next));
    }
    parts.push(current);
    let is_a_greeting = |part: &Part| {
        let is_masthead = part.own_link.is_none() && !is_repeated(part.rank) && rank_at(0) == Some(part.rank);
        (part.title.is_none() || is_masthead) && part.words() < SHORTEST_LETTER
    };
    // A label has stories under it. A last line in bold, or one before its equal, is a story with no text.
    let ranks = Vec::from_iter(parts.iter().map(|part| part.rank).skip(1).chain([0]));
    let is_kept = |(part, next): &(Part, u8)| !(is_a_greeting(part) || part.is_a_label() && *next > part.rank);
    parts.into_iter().zip(ranks).filter(is_kept).map(|(part, _)| part).collect()
}

/// In plain text, each story ends with its address.
fn by_closing_links(blocks: &[&Block]) -> Vec<Part> {
    let (mut parts, mut current) = (Vec::new(), Part::default());
    for block in blocks {
        current.paragraphs.push(block.text.clone());
        let closing = block.text.split_whitespace().next_back().filter(|word| word.contains("://")).and(link(block));
        if closing.is_some() || is_a_pointer(block) {
            // What stands before the story's own title is the greeting.
            let is_a_title =
                |text: &String| !text.lines().next().unwrap_or_default().trim_end().ends_with(['.', ',', '!', ':']);
            let own = current
                .paragraphs
                .iter()
                .position(is_a_title)
                .filter(|place| !current.paragraphs[*place].starts_with("http"));
            let first_line = current.paragraphs[own.unwrap_or(0)].lines().next().unwrap_or_default();
            current.title = sentences(first_line.split("http").next().unwrap_or_default()).into_iter().next();
            current.own_link = link(block);
            parts.push(std::mem::take(&mut current));
        }
    }
    parts.extend(Some(current).filter(|rest| rest.words() >= SHORTEST_LETTER));
    parts
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each story as `title @ link: text`.
    fn told(kind: &str, body: &str) -> Vec<String> {
        let raw =
            format!("From: a@a.example\r\nSubject: News\r\nContent-Type: text/{kind}; charset=utf-8\r\n\r\n{body}");
        let line = |part: Part| {
            let link = part.own_link.or(part.other_link).unwrap_or_default().replace("https://a.example/", "");
            format!("{} @ {link}: {}", part.title.unwrap_or_default(), part.paragraphs.join(" / "))
        };
        stories(&tidegate_sources::mail::read(raw.as_bytes()).unwrap().blocks).into_iter().map(line).collect()
    }

    fn html(body: &str) -> Vec<String> {
        told("html", &body.replace("href=", "href=https://a.example/"))
    }

    #[test]
    fn subheadings_buttons_labels_and_housekeeping_are_no_stories() {
        let body = "<p><a href=web>View in browser</a><h1>The Weekly</h1><p>Hello, reader!<h2>Research</h2>\
            <h3>Acme ships Orion</h3><p>It codes, <a href=x>they say</a>.<p><b>Why it matters</b><ul><li>It is cheap.</ul><p><a href=1>Read more →</a>\
            <h3><a href=2>Rules are delayed</a></h3><p>By a year.<p><b><a href=buy>Get your tickets</a></b>\
            <h2>Quick links</h2><ul><li><a href=3>A tiny database</a> – in 200 lines.<li>Bolt raised <a href=4>$5m</a>. It is hiring.</ul>\
            <p>© 2026 Weekly. <a href=out>Unsubscribe</a>";
        assert_eq!(
            html(body),
            [
                "Acme ships Orion @ 1: It codes, they say. / Why it matters / It is cheap.",
                "Rules are delayed @ 2: By a year. / Get your tickets",
                "A tiny database @ 3: A tiny database – in 200 lines.",
                "Bolt raised $5m. @ 4: Bolt raised $5m. It is hiring.",
            ]
        );
    }

    #[test]
    fn bold_links_in_a_table_and_plain_text_are_split_too() {
        let cell =
            |number: u8| format!("<tr><td><a href={number}><strong>Story {number}</strong></a><br><br>Text {number}.");
        assert_eq!(
            html(&format!("<table>{}{}</table>", cell(1), cell(2))),
            ["Story 1 @ 1: Text 1.", "Story 2 @ 2: Text 2."]
        );
        let plain = told(
            "plain",
            "Hi all,\n\nAcme ships Orion\nIt codes.\nhttps://a.example/1\n\nRules are delayed\n\nBy a year.\n\nhttps://a.example/2\n",
        );
        assert!(
            plain.len() == 2
                && plain[0].starts_with("Acme ships Orion @ 1:")
                && plain[1].starts_with("Rules are delayed @ 2:"),
            "{plain:?}"
        );
    }

    #[test]
    fn a_story_about_unsubscribing_keeps_its_headline_over_a_bold_opening() {
        let body = "<h2>Mail apps add one-click unsubscribe</h2><p><b>It starts in May</b><p>Readers can unsubscribe faster.\
            <h2>Rules are delayed again</h2><p>By a year.";
        assert_eq!(
            html(body)[0],
            "Mail apps add one-click unsubscribe @ : It starts in May / Readers can unsubscribe faster."
        );
    }

    #[test]
    fn an_essay_stays_whole() {
        let prose = format!("<p>{} See <a href=x>this</a>.", "Queues keep work. ".repeat(100));
        assert_eq!(
            html(&format!(
                "<h2>Why a queue at all</h2>{prose}<h2>What it costs you</h2>{prose}<h2>Conclusion</h2><p>Use one."
            )),
            [""; 0]
        );
    }
}
