//! The fields that a blog keeps above a post's Markdown.

use serde_json::{Map, Value};

use crate::text::one_line;

/// A document's YAML or TOML front matter.
#[derive(Debug, Default)]
pub struct FrontMatter(pub Map<String, Value>);

fn fields_of_toml(table: toml::Table) -> Map<String, Value> {
    table.into_iter().map(|(name, value)| (name, json_of_toml(value))).collect()
}

/// Serde would turn a date into an object with a private key.
fn json_of_toml(value: toml::Value) -> Value {
    match value {
        toml::Value::Datetime(time) => time.to_string().into(),
        toml::Value::Array(items) => items.into_iter().map(json_of_toml).collect(),
        toml::Value::Table(table) => fields_of_toml(table).into(),
        plain => serde_json::json!(plain),
    }
}

impl FrontMatter {
    /// The front matter of `text`, and what follows it.
    pub fn split(text: &str) -> (Self, &str) {
        let text = text.trim_start_matches('\n');
        let mut lines = text.split_inclusive('\n');
        let Some(opening) = lines.next().filter(|line| matches!(line.trim_end(), "---" | "+++")) else {
            return (Self::default(), text);
        };
        let matter: String = lines.by_ref().take_while(|line| line.trim_end() != opening.trim_end()).collect();
        let Some(closing) = text[opening.len() + matter.len()..].split_inclusive('\n').next() else {
            return (Self::default(), text);
        };
        let fields = if opening.starts_with('+') {
            matter.parse().ok().map(fields_of_toml)
        } else {
            serde_saphyr::from_str(&matter).ok()
        };
        // Blogs hold front matter that no strict parser reads; but a rule followed by prose is not front matter.
        let begins_with_a_field = matter
            .trim_start()
            .split_once([':', '='])
            .is_some_and(|(name, _)| !name.trim_end().contains(char::is_whitespace));
        if fields.is_none() && !begins_with_a_field && !matter.trim().is_empty() {
            return (Self::default(), text);
        }
        let line_by_line = || {
            let pairs = matter
                .lines()
                .filter(|line| line.starts_with(char::is_alphabetic))
                .filter_map(|line| line.split_once(':'));
            pairs.map(|(name, value)| (name.trim().to_owned(), value.trim().trim_matches('"').into())).collect()
        };
        (Self(fields.unwrap_or_else(line_by_line)), &text[opening.len() + matter.len() + closing.len()..])
    }

    /// The field on one line, if it is text and not blank.
    pub fn text(&self, field: &str) -> Option<String> {
        self.0.get(field)?.as_str().map(one_line).filter(|text| !text.is_empty())
    }
}
