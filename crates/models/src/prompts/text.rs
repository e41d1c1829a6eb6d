//! The text of a message, and what of it may be shortened.

use std::sync::Arc;

use minijinja::UndefinedBehavior;
use serde_json::Value;

use super::template::render;

/// A text is not cut to less than this many characters.
const SHORTEST_TEXT: usize = 200;

/// The text of a message. One that came from a [`Prompt`](crate::Prompt) carries its name and hash into the ledger.
#[derive(Debug, Clone)]
pub struct Text {
    pub(crate) content: String,
    pub(crate) origin: Option<(String, String)>,
    source: Option<Arc<Source>>,
    shortenable: Vec<String>,
}

/// What a text was made from: values in a template, or else as JSON.
#[derive(Debug)]
struct Source {
    template: Option<String>,
    values: Value,
}

/// A field of a text's values that may be shortened, in items of a list or characters of a text.
#[derive(Debug, Clone)]
pub(crate) struct Part {
    pub field: String,
    pub whole: usize,
    pub least: usize,
    pub unit: &'static str,
}

impl<T: AsRef<str>> From<T> for Text {
    fn from(text: T) -> Self {
        Self { content: text.as_ref().to_owned(), origin: None, source: None, shortenable: Vec::new() }
    }
}

impl Text {
    /// `data` as JSON, in which no quoted page or mail can end its own quotation.
    pub fn json(data: &Value) -> Self {
        let source = Some(Source { template: None, values: data.clone() }.into());
        Self { source, ..format!("{data:#}").into() }
    }

    /// Lets the end of `field` be left out where the whole does not fit a model's context, which the run then says.
    ///
    /// `field` is a list, best first, or a text, among the values of a rendered prompt or of [`json`](Self::json); dots
    /// lead into an object. Of several fields, the one that is named first is shortened first. Nothing else is ever cut.
    #[must_use]
    pub fn may_shorten(mut self, field: &str) -> Self {
        self.shortenable.push(field.to_owned());
        self
    }

    pub(super) fn rendered(
        template: String,
        values: Value,
        origin: (String, String),
    ) -> Result<Self, minijinja::Error> {
        let text = Self::from(render(&template, &values, UndefinedBehavior::Strict)?.trim());
        Ok(Self { origin: Some(origin), source: Some(Source { template: Some(template), values }.into()), ..text })
    }

    pub(crate) fn parts(&self) -> Vec<Part> {
        let part = |field: &String| {
            let (whole, least, unit) = match self.source.as_ref()?.values.pointer(&pointer(field))? {
                Value::Array(items) => (items.len(), 1, "items"),
                Value::String(text) => (text.chars().count(), SHORTEST_TEXT, "characters"),
                _ => return None,
            };
            Some(Part { field: field.clone(), whole, least: least.min(whole), unit })
        };
        self.shortenable.iter().filter_map(part).collect()
    }

    /// Its content with only so much of each part. A template that cannot do without the rest stays whole.
    pub(crate) fn keeping<'a>(&self, kept: impl Iterator<Item = (&'a Part, usize)>) -> String {
        let Some(source) = &self.source else { return self.content.clone() };
        let mut values = source.values.clone();
        for (part, kept) in kept.filter(|(part, kept)| *kept < part.whole) {
            match values.pointer_mut(&pointer(&part.field)) {
                Some(Value::Array(items)) => items.truncate(kept),
                Some(Value::String(text)) => *text = text.chars().take(kept).chain(" […]".chars()).collect(),
                _ => {}
            }
        }
        match source.template.as_ref().map(|template| render(template, &values, UndefinedBehavior::Strict)) {
            None => format!("{values:#}"),
            Some(Ok(text)) => text.trim().to_owned(),
            Some(Err(_)) => self.content.clone(),
        }
    }
}

fn pointer(field: &str) -> String {
    format!("/{}", field.replace('.', "/"))
}
