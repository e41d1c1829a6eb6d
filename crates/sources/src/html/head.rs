//! What a page says about itself: its title, meta tags and JSON-LD.

use dom_query::Document;
use serde_json::Value;

use crate::text::{fold, one_line};

/// Far more than any real block has, and well within what a run's state may hold.
const DEEPEST_JSON: usize = 40;
const SEPARATORS: [&str; 5] = [" | ", " - ", " – ", " — ", " :: "];

/// What a page says about itself.
pub struct Head {
    /// Its `title`.
    pub title: String,
    /// Its canonical address, as it is written.
    pub canonical: Option<String>,
    /// Those that are not blank, with their names in lower case.
    pub metas: Vec<(String, String)>,
    /// Each object, out of any list or `@graph`.
    pub json_ld: Vec<Value>,
    /// The parser's complaint and the start of the block.
    pub broken_json_ld: Vec<(String, String)>,
}

impl Head {
    pub(super) fn of(document: &Document) -> Self {
        let metas = document.select("meta[content]").iter().flat_map(|meta| {
            let names = ["name", "property", "itemprop", "http-equiv"].map(|attribute| meta.attr(attribute));
            names
                .into_iter()
                .flatten()
                .map(move |name| (name.trim().to_lowercase(), one_line(&meta.attr_or("content", ""))))
        });
        let (mut json_ld, mut broken_json_ld) = (Vec::new(), Vec::new());
        for block in document
            .select("script[type*='ld+json' i]")
            .iter()
            .map(|script| one_line(&script.text()))
            .filter(|block| !block.is_empty())
        {
            match serde_json::from_str(&block).map_err(|error| error.to_string()) {
                Ok(value) if depth(&value) <= DEEPEST_JSON => flatten(value, &mut json_ld),
                other => broken_json_ld.push((
                    other.err().unwrap_or_else(|| "it is nested too deep".to_owned()),
                    block[..block.floor_char_boundary(120)].to_owned(),
                )),
            }
        }
        Self {
            title: one_line(&document.select_single("title:not(svg title)").text()),
            canonical: document
                .select_single("link[rel~='canonical' i]")
                .attr("href")
                .map(|link| one_line(&link))
                .filter(|link| !link.is_empty()),
            metas: metas.filter(|(_, content)| !content.is_empty()).collect(),
            json_ld,
            broken_json_ld,
        }
    }

    /// The content of the first meta tag `name`.
    pub fn meta(&self, name: &str) -> Option<&str> {
        self.metas.iter().find(|(known, _)| known == name).map(|(_, content)| content.as_str())
    }

    /// The `field` of each object that has it as text.
    pub fn json_ld_texts(&self, field: &str) -> impl Iterator<Item = &str> {
        self.json_ld.iter().filter_map(move |object| object[field].as_str())
    }

    /// Whether its markup names an author or a reviewer.
    pub fn names_an_author(&self) -> bool {
        let in_json_ld = |field| self.json_ld.iter().any(|object| !object[field].is_null());
        ["author", "reviewedBy"].into_iter().any(in_json_ld)
            || ["author", "article:author", "citation_author"].iter().any(|name| self.meta(name).is_some())
    }

    /// Whether `text` is what the site calls itself: by its own tag, or as the last part of the title.
    pub(super) fn is_site_name(&self, text: &str) -> bool {
        let last_part = SEPARATORS
            .iter()
            .filter_map(|separator| self.title.rsplit_once(separator))
            .map(|(_, last)| last)
            .min_by_key(|last| last.len());
        self.meta("og:site_name").or(last_part).is_some_and(|name| fold(name) == fold(text))
    }

    pub(super) fn title_without_site(&self) -> String {
        let site = self.meta("og:site_name").unwrap_or_default();
        SEPARATORS
            .iter()
            .find_map(|separator| self.title.strip_suffix(site)?.strip_suffix(separator))
            .unwrap_or(&self.title)
            .to_owned()
    }
}

fn flatten(value: Value, objects: &mut Vec<Value>) {
    match value {
        Value::Array(items) => items.into_iter().for_each(|item| flatten(item, objects)),
        Value::Object(mut fields) => {
            let graph = fields.shift_remove("@graph");
            objects.extend(fields.keys().any(|field| field != "@context").then_some(fields.into()));
            graph.into_iter().for_each(|graph| flatten(graph, objects));
        }
        _ => {}
    }
}

fn depth(value: &Value) -> usize {
    match value {
        Value::Array(items) => 1 + items.iter().map(depth).max().unwrap_or(0),
        Value::Object(fields) => 1 + fields.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}
