//! One pass over a tree, which gives its blocks.

use std::{collections::HashSet, sync::LazyLock};

use dom_query::{NodeId, NodeRef};
use regex::Regex;
use unicode_normalization::UnicodeNormalization;
use url::Url;

use super::{region::Region, table::Table};
use crate::{
    blocks::{Block, Kind, Link},
    scripts::{lowered, raised, struck},
    text::one_line,
};

const BLOCKS: &str = "address article aside blockquote body caption center dd details dialog div dl dt fieldset \
                      figcaption figure footer form h1 h2 h3 h4 h5 h6 header hgroup hr legend li main menu nav ol p pre \
                      section summary table td textarea th tr ul";
/// Soft hyphens, and the spaces of no width that pad a newsletter's first line.
const INVISIBLE: [char; 5] = ['\u{ad}', '\u{200b}', '\u{2060}', '\u{feff}', '\u{34f}'];

static STYLE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"(?i)vertical-align\s*:\s*(super|sub)|(line-through)|font-weight\s*:\s*(\w+)|display\s*:\s*(block|flex)",
    )
    .expect("the pattern is valid")
});

/// What holds for an element and all that is in it.
#[derive(Clone, Copy)]
struct Context {
    kind: Kind,
    region: Region,
    is_bold: bool,
}

/// How the text of an inline element is written out.
type Mark = fn(&str) -> String;

enum Step<'a> {
    Enter(NodeRef<'a>, Context),
    EndMark,
    EndLink,
    Space,
    EndBlock(NodeRef<'a>),
}

#[derive(Default)]
struct Walk<'a> {
    base: Option<&'a Url>,
    blocks: Vec<Block>,
    regions: Vec<Region>,
    /// The open block: its text, its links, and what held where its first word stands.
    text: String,
    links: Vec<Link>,
    context: Option<Context>,
    /// The open marks and links, each with where it begins in `text`.
    marks: Vec<(Mark, usize)>,
    anchors: Vec<(String, usize)>,
    /// For each open list, its next number and the step to the one after; and a number that waits for its item's text.
    lists: Vec<Option<(i64, i64)>>,
    number: Option<i64>,
    tables: Vec<Table>,
}

pub(super) fn blocks(root: &NodeRef, base: Option<&Url>) -> Vec<Block> {
    placed(root, base, &HashSet::new()).0
}

/// The blocks under `root` that are not `left_out`, and the part of the page that each is in.
pub(super) fn placed(root: &NodeRef, base: Option<&Url>, left_out: &HashSet<NodeId>) -> (Vec<Block>, Vec<Region>) {
    let mut walk = Walk { base, ..Walk::default() };
    let mut pending =
        vec![Step::Enter(*root, Context { kind: Kind::Paragraph, region: Region::Elsewhere, is_bold: false })];
    while let Some(step) = pending.pop() {
        match step {
            Step::Enter(node, context) if node.is_text() => walk.write(&node.text(), context),
            Step::Enter(node, _) if left_out.contains(&node.id) => walk.text.push(' '),
            Step::Enter(node, outer) => {
                let context = walk.enter(node, outer, &mut pending);
                pending.extend(node.children_it(true).map(|child| Step::Enter(child, context)));
            }
            Step::EndMark => walk.marks.pop().into_iter().for_each(|mark| walk.apply(mark)),
            Step::EndLink => walk.anchors.pop().into_iter().for_each(|(url, start)| walk.link(url, start)),
            Step::Space => walk.text.push(' '),
            Step::EndBlock(node) => walk.leave(&node),
        }
    }
    walk.flush();
    let links = std::mem::take(&mut walk.links);
    walk.blocks.last_mut().into_iter().for_each(|last| last.links.extend(links.iter().cloned()));
    (walk.blocks, walk.regions)
}

impl Walk<'_> {
    fn write(&mut self, text: &str, context: Context) {
        if !text.trim().is_empty() {
            self.context.get_or_insert(context).is_bold &= context.is_bold;
        }
        let keeps_lines = context.kind == Kind::Code;
        let letters = text.chars().filter(|letter| !INVISIBLE.contains(letter));
        self.text.extend(letters.map(|letter| if letter == '\n' && !keeps_lines { ' ' } else { letter }));
    }

    fn enter<'a>(&mut self, node: NodeRef<'a>, outer: Context, pending: &mut Vec<Step<'a>>) -> Context {
        let name = node.node_name().unwrap_or_default();
        let name = name.trim_start_matches("xhtml:");
        let mut context = Context { region: Region::of(&node, name).unwrap_or(outer.region), ..outer };
        let (mut mark, mut is_apart) = (mark_of(&node, name), name.contains('-'));
        context.is_bold |= matches!(name, "b" | "strong");
        for style in STYLE.captures_iter(&node.attr_or("style", "")) {
            match style.iter().skip(1).flatten().next().map_or("", |value| value.as_str()) {
                "super" => mark = Some(raised),
                "sub" => mark = Some(lowered),
                "line-through" => mark = Some(struck),
                "block" | "flex" => is_apart = true,
                weight => context.is_bold = weight.starts_with("bold") || weight.parse().is_ok_and(|w: u32| w >= 600),
            }
        }
        if BLOCKS.split(' ').any(|block| block == name) {
            self.flush();
            pending.push(Step::EndBlock(node));
        } else if is_apart || matches!(name, "button" | "label" | "text" | "mtr" | "mtd") {
            self.text.push(' ');
            pending.push(Step::Space);
        }
        let number =
            |attribute| node.attr(attribute).and_then(|number| number.trim().parse::<i32>().ok()).map(i64::from);
        match name {
            "h1" | "h2" | "h3" | "h4" | "h5" | "h6" => context.kind = Kind::Heading(name.as_bytes()[1] - b'0'),
            "pre" => context.kind = Kind::Code,
            "ul" | "menu" => self.lists.push(None),
            "ol" if node.has_attr("reversed") => {
                self.lists.push(Some((number("start").unwrap_or(node.element_children().len() as i64), -1)));
            }
            "ol" => self.lists.push(Some((number("start").unwrap_or(1), 1))),
            "li" => {
                context.kind = if outer.kind == Kind::Paragraph { Kind::Item } else { outer.kind };
                if let Some(Some((next, step))) = self.lists.last_mut() {
                    let own = number("value").unwrap_or(*next);
                    (self.number, *next) = (Some(own), own + *step);
                }
            }
            "table" => self.tables.push(Table::new(&node)),
            "td" | "th" => {
                self.tables.last_mut().into_iter().for_each(|table| table.begin_cell(&node, self.blocks.len()))
            }
            // Two breaks in a row are how many pages end a paragraph.
            "br" if outer.kind == Kind::Paragraph && self.text.trim_end_matches(' ').ends_with('\n') => self.flush(),
            "br" => self.text.push('\n'),
            // A picture of a sign, such as ≥, stands in its sentence.
            "img" => {
                let is_sign =
                    |alt: &str| alt.chars().count() <= 2 && !alt.chars().any(|letter| letter.is_ascii_alphanumeric());
                node.attr("alt").filter(|alt| is_sign(alt)).into_iter().for_each(|alt| self.write(&alt, outer));
            }
            "input" if node.attr("type").is_some_and(|kind| &*kind == "checkbox") && outer.kind == Kind::Item => {
                self.write(if node.has_attr("checked") { "[x] " } else { "[ ] " }, outer);
            }
            "a" => {
                if let Some(address) = node.attr("href") {
                    let absolute =
                        self.base.filter(|_| !address.starts_with('#')).and_then(|base| base.join(&address).ok());
                    self.anchors.push((absolute.map_or_else(|| one_line(&address), String::from), self.text.len()));
                    pending.push(Step::EndLink);
                }
            }
            _ => {}
        }
        if let Some(mark) = mark {
            self.marks.push((mark, self.text.len()));
            pending.push(Step::EndMark);
        }
        context
    }

    fn leave(&mut self, node: &NodeRef) {
        self.flush();
        match node.node_name().unwrap_or_default().trim_start_matches("xhtml:") {
            "ul" | "ol" | "menu" => drop(self.lists.pop()),
            "li" => self.number = None,
            "table" => drop(self.tables.pop()),
            "tr" => {
                self.tables.last_mut().into_iter().for_each(|table| table.end_row(&mut self.blocks));
                self.regions.truncate(self.blocks.len());
            }
            _ => {}
        }
    }

    fn apply(&mut self, (mark, start): (Mark, usize)) {
        let start = self.text.floor_char_boundary(start);
        if !self.text[start..].trim().is_empty() {
            let marked = mark(&self.text.split_off(start));
            self.text.push_str(&marked);
        }
    }

    fn link(&mut self, url: String, start: usize) {
        let text = one_line(&self.text[self.text.floor_char_boundary(start)..]);
        // A link around whole blocks was given to each of them.
        let is_told = self.blocks.last().is_some_and(|last| last.links.last().is_some_and(|link| link.url == url));
        self.links.extend((!text.is_empty() || !is_told).then_some(Link { text, url }));
    }

    fn flush(&mut self) {
        if let Some(context) = self.context.take() {
            self.anchors.last().cloned().into_iter().for_each(|(url, start)| self.link(url, start));
            self.marks.clone().into_iter().rev().for_each(|mark| self.apply(mark));
            let text = match context.kind {
                Kind::Code => self.text.trim_start_matches('\n').trim_end().to_owned(),
                _ => one_line(&self.text),
            };
            if text.contains(|letter| !matches!(letter, ' ' | '\u{200c}' | '\u{200d}' | '\u{200e}' | '\u{200f}')) {
                let number = self.number.take().filter(|_| context.kind == Kind::Item);
                let text =
                    number.map(|number| format!("{number}. ")).unwrap_or_default().chars().chain(text.nfc()).collect();
                let links = std::mem::take(&mut self.links);
                self.blocks.push(Block { kind: context.kind, text, links, is_emphatic: context.is_bold });
                self.regions.push(context.region);
            }
        }
        self.text.clear();
        self.marks.iter_mut().for_each(|(_, start)| *start = 0);
        self.anchors.iter_mut().for_each(|(_, start)| *start = 0);
    }
}

fn mark_of(node: &NodeRef, name: &str) -> Option<Mark> {
    match name {
        "sup" => Some(raised),
        "sub" => Some(lowered),
        "del" | "s" | "strike" => Some(struck),
        "q" => Some(|text| format!("“{text}”")),
        "rt" => Some(|text| format!("({text})")),
        "msqrt" => Some(|text| format!("√({})", text.trim())),
        // In MathML, an element's place in its parent says what it is.
        _ if name.starts_with('m') => {
            let place =
                std::iter::successors(node.prev_element_sibling(), NodeRef::prev_element_sibling).take(2).count();
            match (&*node.parent()?.node_name()?, place) {
                ("msup", 1) | ("msubsup", 2) => Some(raised),
                ("msub" | "msubsup", 1) => Some(lowered),
                ("mfrac", 0) => Some(|text| format!("({})/", text.trim())),
                ("mfrac", 1) => Some(|text| format!("({})", text.trim())),
                _ => None,
            }
        }
        _ => None,
    }
}
