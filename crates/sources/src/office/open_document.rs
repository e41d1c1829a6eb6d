//! An OpenDocument text, as it shows with its tracked changes accepted.

use std::collections::HashMap;

use super::{in_symbol_font, text_of};
use crate::{blocks::Text, html::escape, xml::Node};

/// Styles have parents, perhaps in a circle.
const LONGEST_CHAIN: usize = 10;

#[derive(Default)]
struct Writer<'a> {
    styles: HashMap<&'a str, &'a Node>,
    /// The style of each open list.
    lists: Vec<Option<&'a Node>>,
    /// How many items the last top list had, for one that goes on from it.
    items: usize,
    notes: Vec<&'a Node>,
    html: String,
    losses: Vec<String>,
}

pub(super) fn read(content: &Node, styles: &Node, meta: &Node) -> Result<Text, String> {
    let body = content.at("body/text").ok_or("it is a workbook, slides or a drawing; save it as CSV or PDF")?;
    let sheets = [styles.at("styles"), content.at("automatic-styles")].into_iter().flatten();
    let styles = sheets.flat_map(|sheet| &sheet.children).filter_map(|style| Some((style.attribute("name")?, style)));
    let mut writer = Writer { styles: styles.collect(), ..Writer::default() };
    writer.write(body, false);
    for (note, number) in std::mem::take(&mut writer.notes).into_iter().zip(1..) {
        writer.within(&format!("<ol start={number}><li>"), note, "</ol>", false);
    }
    writer.losses.dedup();
    Ok(Text { losses: writer.losses, ..text_of(&writer.html, meta.at("meta/title"))? })
}

impl<'a> Writer<'a> {
    fn within(&mut self, opening: &str, node: &'a Node, closing: &str, is_symbol: bool) {
        self.html.push_str(opening);
        node.children.iter().for_each(|child| self.write(child, is_symbol));
        self.html.push_str(closing);
    }

    fn write(&mut self, node: &'a Node, is_symbol: bool) {
        let named = |name: Option<&str>| self.styles.get(name?).copied();
        let chain = std::iter::successors(named(node.attribute("style-name")), |style| {
            named(style.attribute("parent-style-name"))
        });
        let chain = Vec::from_iter(chain.take(LONGEST_CHAIN));
        let property = |name: &str| chain.iter().find_map(|style| style.at("text-properties")?.attribute(name));
        let is_symbol =
            property("font-name").map_or(is_symbol, |font| font.trim_end_matches(char::is_numeric) == "Symbol");
        let mark = match property("text-position").and_then(|place| place.split(' ').next()) {
            Some(place) if place == "sub" || place.starts_with('-') => "sub",
            Some(place) if place != "0%" => "sup",
            _ if property("text-line-through-style").is_some_and(|line| line != "none") => "s",
            _ => "span",
        };
        let count = |name| node.attribute(name).and_then(|count| count.parse::<u16>().ok()).unwrap_or(1);
        let block = |tag: &str| (format!("<{tag}><{mark}>"), format!("</{mark}></{tag}>"));
        let (opening, closing) = match node.name.as_str() {
            _ if property("display").or(node.attribute("display")) == Some("none") && node.name != "table-cell" => {
                return;
            }
            "" if is_symbol => return self.html.push_str(&escape(&in_symbol_font(&node.content))),
            "" => return self.html.push_str(&escape(&node.content)),
            "title" | "desc" if node.prefix == "svg" => return,
            "tracked-changes" | "annotation" | "binary-data" | "forms" | "number" | "covered-table-cell" => return,
            name if name.ends_with("-source") => return,
            "object" | "object-ole" => return self.losses.push("a formula or a chart in it was not read".to_owned()),
            "s" | "tab" | "line-break" => return self.html.push(' '),
            "note" => {
                self.notes.extend(node.at("note-body"));
                return self.html.push_str(&format!("[{}]", self.notes.len()));
            }
            "list" => return self.list(node),
            "h" => block(&format!("h{}", count("outline-level").clamp(1, 6))),
            "p" if chain.iter().any(|style| style.attribute("name") == Some("Title")) => block("h1"),
            "p" => block("div"),
            // Spans are split at will, even within an exponent.
            "span" => match self.html.strip_suffix(&format!("</{mark}>")).map(str::len) {
                Some(length) => (self.html.truncate(length), (String::new(), format!("</{mark}>"))).1,
                None => (format!("<{mark}>"), format!("</{mark}>")),
            },
            "list-item" | "list-header" => ("<li>".to_owned(), "</li>".to_owned()),
            "table" => ("<table>".to_owned(), "</table>".to_owned()),
            "table-row" => ("<tr>".to_owned(), String::new()),
            "table-cell" => {
                let (columns, rows) = (count("number-columns-spanned"), count("number-rows-spanned"));
                for _ in 0..count("number-columns-repeated")
                    .min(if node.text().len() <= 200 && node.at("table").is_none() { 64 } else { 1 })
                {
                    self.within(&format!("<th colspan={columns} rowspan={rows}>"), node, "", false);
                }
                return;
            }
            _ => Default::default(),
        };
        self.within(&opening, node, &closing, is_symbol);
    }

    fn list(&mut self, node: &'a Node) {
        let own = node.attribute("style-name").and_then(|name| self.styles.get(name).copied());
        let style = own.or_else(|| *self.lists.last()?);
        self.lists.push(style);
        let level = self.lists.len().to_string();
        let form = style.and_then(|style| {
            style.all("list-level-style-number").find(|form| form.attribute("level") == Some(&level))
        });
        let goes_on = node.attribute("continue-numbering") == Some("true") || node.attribute("continue-list").is_some();
        let before = if goes_on && level == "1" { self.items } else { 0 };
        match form.filter(|form| form.attribute("num-format") != Some("")) {
            Some(form) => {
                let start = form.attribute("start-value").and_then(|start| start.parse::<u16>().ok()).unwrap_or(1);
                self.within(&format!("<ol start={}>", usize::from(start) + before), node, "</ol>", false);
                self.items = if level == "1" { before + node.all("list-item").count() } else { self.items };
            }
            None => self.within("<ul>", node, "</ul>", false),
        }
        self.lists.pop();
    }
}
