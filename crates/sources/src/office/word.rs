//! A Word file, as it shows with its tracked changes accepted.

use std::collections::HashMap;

use super::{Archive, in_symbol_font, text_of};
use crate::{blocks::Text, html::escape, xml::Node};

/// Styles are based on one another, perhaps in a circle.
const LONGEST_CHAIN: usize = 10;
const LONGEST_SCRIPT: usize = 6;

struct Writer<'a> {
    styles: HashMap<&'a str, &'a Node>,
    numbering: &'a Node,
    /// How many items each level of each list has had.
    counts: HashMap<&'a str, [i64; 9]>,
    /// The kind and id of each note, in the order of their marks.
    notes: Vec<(&'a str, &'a str)>,
    html: String,
    losses: Vec<String>,
}

pub(super) fn read(archive: &mut Archive, body: &str) -> Result<Text, String> {
    let (document, mut losses) = (archive.part(body)?, Vec::new());
    let mut part = |name| archive.aside(name, &mut losses);
    let (styles, numbering, properties) =
        (part("word/styles.xml")?, part("word/numbering.xml")?, part("docProps/core.xml")?);
    let notes = [part("word/footnotes.xml")?, part("word/endnotes.xml")?];
    let notes = notes.iter().flat_map(|part| &part.children);
    let notes: HashMap<_, _> =
        notes.filter_map(|note| Some(((note.name.as_str(), note.attribute("id")?), note))).collect();
    let styles = styles.all("style").filter_map(|style| Some((style.attribute("styleId")?, style))).collect();
    let mut writer = Writer {
        styles,
        numbering: &numbering,
        counts: HashMap::new(),
        notes: Vec::new(),
        html: String::new(),
        losses,
    };
    writer.write(&document);
    let mut told = std::collections::HashSet::new();
    for (mark, number) in std::mem::take(&mut writer.notes).into_iter().zip(1..) {
        if let Some(note) = notes.get(&mark).filter(|_| told.insert(mark)) {
            writer.within(&format!("<ol start={number}><li>"), note, "</ol>");
        }
    }
    writer.losses.dedup();
    Ok(Text { losses: writer.losses, ..text_of(&writer.html, properties.at("title"))? })
}

fn value<'a>(node: &'a Node, path: &str) -> Option<&'a str> {
    node.at(path)?.attribute("val")
}

impl<'a> Writer<'a> {
    /// `node`, and then the styles that it takes its properties from.
    fn chain(&self, node: &'a Node, style: &str) -> Vec<&'a Node> {
        let named = |node: &'a Node, path: &str| self.styles.get(value(node, path)?).copied();
        let styles = std::iter::successors(named(node, style), |style| named(style, "basedOn"));
        std::iter::once(node).chain(styles.take(LONGEST_CHAIN)).collect()
    }

    fn within(&mut self, opening: &str, node: &'a Node, closing: &str) {
        self.html.push_str(opening);
        node.children.iter().for_each(|child| self.write(child));
        self.html.push_str(closing);
    }

    fn write(&mut self, node: &'a Node) {
        match node.name.as_str() {
            // A drawing is there twice, for new readers and for old.
            "del" | "moveFrom" | "Fallback" | "pPr" | "rPr" => {}
            "p" => self.paragraph(node),
            "r" => self.run(node),
            "tbl" => self.table(node),
            "altChunk" => {
                self.losses.push("another file within it was not read; open it in Word and save it".to_owned())
            }
            // The parts of a formula.
            "sup" => self.within("<sup>", node, "</sup>"),
            "sub" => self.within("<sub>", node, "</sub>"),
            "num" => self.within("(", node, ")/"),
            "den" | "d" => self.within("(", node, ")"),
            "rad" => self.within("√(", node, ")"),
            _ => self.within("", node, ""),
        }
    }

    fn paragraph(&mut self, node: &'a Node) {
        let chain = self.chain(node, "pPr/pStyle");
        let property = |path: &str| chain.iter().find_map(|node| value(node, path));
        // A style's id is in the writer's language, and its name in English.
        let level = match property("name").unwrap_or_default().to_lowercase().as_str() {
            "title" => Some(1),
            name => name.strip_prefix("heading ").and_then(|level| level.parse::<u8>().ok()),
        };
        let level = level.or_else(|| {
            property("pPr/outlineLvl")?.parse::<u8>().ok().filter(|level| *level < 9).map(|level| level + 1)
        });
        let list = property("pPr/numPr/numId").filter(|list| *list != "0");
        let number =
            list.and_then(|list| self.number(list, property("pPr/numPr/ilvl").unwrap_or("0"))).unwrap_or_default();
        match (level.map(|level| level.clamp(1, 6)), list) {
            (Some(level), _) => self.within(&format!("<h{level}>{number}"), node, &format!("</h{level}>")),
            (None, Some(_)) => self.within(&format!("<ul><li>{number}"), node, "</ul>"),
            (None, None) => self.within("<div>", node, "</div>"),
        }
    }

    /// The number that Word draws before the next item of `list`, such as "2.1. ".
    fn number(&mut self, list: &'a str, level: &str) -> Option<String> {
        let with = |node: &'a Node, name: &'static str, attribute: &str, id: &str| {
            node.all(name).find(|child| child.attribute(attribute) == Some(id))
        };
        let own = with(self.numbering, "num", "numId", list)?;
        let kind = with(self.numbering, "abstractNum", "abstractNumId", value(own, "abstractNumId")?)?;
        let (counts, depth) =
            (self.counts.entry(list).or_default(), level.parse::<usize>().ok().filter(|depth| *depth < 9)?);
        counts[depth] += 1;
        counts[depth + 1..].fill(0);
        let form = with(kind, "lvl", "ilvl", level).filter(|form| value(form, "numFmt") != Some("bullet"))?;
        let mut text = value(form, "lvlText")?.to_owned();
        for (depth, count) in counts.iter().enumerate().take(depth + 1) {
            let form = with(kind, "lvl", "ilvl", &depth.to_string())?;
            let restart =
                with(own, "lvlOverride", "ilvl", &depth.to_string()).and_then(|own| value(own, "startOverride"));
            let start = restart.or(value(form, "start")).and_then(|start| start.parse::<i32>().ok()).unwrap_or(1);
            let number = i64::from(start) + (count - 1).max(0);
            let written = match (value(form, "numFmt"), number) {
                (Some("lowerLetter"), 1..=26) => char::from(b'a' - 1 + number as u8).to_string(),
                (Some("upperLetter"), 1..=26) => char::from(b'A' - 1 + number as u8).to_string(),
                _ => number.to_string(),
            };
            text = text.replace(&format!("%{}", depth + 1), &written);
        }
        Some(escape(&text) + " ")
    }

    fn run(&mut self, node: &'a Node) {
        let chain = self.chain(node, "rPr/rStyle");
        let property = |name: &str| chain.iter().find_map(|node| node.at("rPr")?.at(name));
        let is_on =
            |name| property(name).is_some_and(|flag| !matches!(flag.attribute("val"), Some("0" | "false" | "off")));
        if is_on("vanish") {
            return;
        }
        // A few letters that are moved off the line by hand are an exponent or an index too.
        let shift = property("position").and_then(|shift| shift.attribute("val")?.parse::<i32>().ok());
        let shift =
            shift.filter(|_| node.all("t").map(|text| text.text().len()).sum::<usize>() <= LONGEST_SCRIPT).unwrap_or(0);
        let tag = match property("vertAlign").and_then(|place| place.attribute("val")) {
            Some("superscript") => "sup",
            Some("subscript") => "sub",
            _ if shift >= 4 => "sup",
            _ if shift <= -2 => "sub",
            _ if is_on("strike") || is_on("dstrike") => "s",
            _ => "span",
        };
        let is_symbol = property("rFonts").and_then(|fonts| fonts.attribute("ascii")) == Some("Symbol");
        for child in &node.children {
            let text = match child.name.as_str() {
                "t" if is_symbol => in_symbol_font(&child.text()),
                "t" => child.text(),
                "sym" if child.attribute("font") == Some("Symbol") => {
                    let code = child.attribute("char").and_then(|code| u32::from_str_radix(code, 16).ok());
                    in_symbol_font(&String::from_iter(code.and_then(char::from_u32)))
                }
                "sym" => {
                    self.losses.push("a sign from a font of pictures was not read".to_owned());
                    " ".to_owned()
                }
                "tab" | "ptab" | "br" | "cr" => " ".to_owned(),
                "noBreakHyphen" => "-".to_owned(),
                kind @ ("footnoteReference" | "endnoteReference") => {
                    self.notes.push((kind.trim_end_matches("Reference"), child.attribute("id").unwrap_or_default()));
                    format!("[{}]", self.notes.len())
                }
                _ => {
                    self.write(child);
                    continue;
                }
            };
            // Word splits runs at will, even within an exponent.
            match self.html.strip_suffix(&format!("</{tag}>")).map(str::len) {
                Some(length) => self.html.truncate(length),
                None => self.html.push_str(&format!("<{tag}>")),
            }
            self.html.push_str(&format!("{}</{tag}>", escape(&text)));
        }
    }

    fn table(&mut self, node: &'a Node) {
        self.html.push_str("<table>");
        let mut above: HashMap<usize, &Node> = HashMap::new();
        for row in unwrapped(node, "tr").into_iter().filter(|row| row.at("trPr/del").is_none()) {
            let count = |node, path| value(node, path).and_then(|count| count.parse::<u8>().ok()).map(usize::from);
            let mut column = count(row, "trPr/gridBefore").unwrap_or(0);
            self.html.push_str(&format!("<tr>{}", "<th>".repeat(column.min(64))));
            for cell in unwrapped(row, "tc") {
                let goes_on = cell.at("tcPr/vMerge").is_some_and(|merge| merge.attribute("val") != Some("restart"));
                let is_short = |first: &&&Node| {
                    first.children.len() <= 4 && first.at("tbl").is_none() && first.text().len() <= 200
                };
                let shown = above.get(&column).filter(|first| goes_on && is_short(first)).copied().unwrap_or(cell);
                let span = count(cell, "tcPr/gridSpan").unwrap_or(1);
                self.within(&format!("<th colspan={span}>"), shown, "");
                above.insert(column, shown);
                column += span;
            }
        }
        self.html.push_str("</table>");
    }
}

/// The `name`s in `node`, also those that a content control wraps.
fn unwrapped<'a>(node: &'a Node, name: &str) -> Vec<&'a Node> {
    node.children
        .iter()
        .flat_map(|child| if child.name == name { vec![child] } else { unwrapped(child, name) })
        .collect()
}
