//! Any workflow's payload or output, laid out for reading. It goes by the shape of the JSON alone.

use serde_json::{Map, Value};

/// A field for each line; a longer text or a list gets a block under its name.
pub fn readable(value: &Value) -> String {
    let Some(fields) = value.as_object() else {
        return inline(value);
    };
    let shown = fields.iter().filter(|(name, value)| {
        let is_news = **value != false || name.ends_with("passed");
        !value.is_null() && is_news && value.as_array().is_none_or(|items| !items.is_empty())
    });
    let lines = shown.map(|(name, value)| {
        let name = name.replace('_', " ");
        match value {
            Value::Array(items) => {
                format!("{name}:\n{}", items.iter().map(|item| indent(&item_line(item))).collect::<String>())
            }
            Value::String(text) if text.contains('\n') => format!("{name}:\n\n{}\n", indent(text)),
            Value::Object(fields) if fields.values().any(|field| !field.is_number()) => {
                format!("{name}:\n{}", indent(&readable(value)))
            }
            Value::String(text) if name == "message" => wrap(text, ""),
            _ => wrap(&format!("{name}: {}", inline(value)), ""),
        }
    });
    lines.collect()
}

fn item_line(item: &Value) -> String {
    match (item["passed"].as_bool(), item["name"].as_str()) {
        (Some(passed), Some(name)) => {
            format!("{} {name}: {}", if passed { "✓" } else { "✗ FAILED" }, inline(&item["detail"]))
        }
        _ if item.as_object().is_some_and(needs_labels) => format!("- {}", indent(&readable(item)).trim_start()),
        _ => format!("- {}", inline(item)),
    }
}

/// On one line, two sentences or a list of records could not be told apart.
fn needs_labels(fields: &Map<String, Value>) -> bool {
    let sentences =
        fields.values().filter_map(Value::as_str).filter(|text| text.ends_with('.') && !text.contains('\n'));
    sentences.count() > 1 || fields.values().any(|field| field[0].is_object())
}

/// A value on one line, as far as its texts allow.
pub fn inline(value: &Value) -> String {
    match value {
        Value::Null => String::new(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(inline).collect::<Vec<_>>().join(", "),
        Value::Object(fields) => inline_fields(fields),
        other => other.to_string(),
    }
}

fn inline_fields(fields: &Map<String, Value>) -> String {
    let parts = fields.iter().filter_map(|(name, value)| match value {
        Value::Null | Value::Bool(false) => None,
        Value::Bool(true) => Some(name.replace('_', " ")),
        Value::Number(number) => Some(format!("{name} {number}")),
        Value::String(text) if text.contains('\n') => Some(format!("\n{text}")),
        other => Some(inline(other)),
    });
    parts.collect::<Vec<_>>().join(" · ").replace(" · \n", "\n")
}

fn indent(text: &str) -> String {
    text.trim_end().lines().map(|line| if line.is_empty() { "\n".to_owned() } else { wrap(line, "  ") }).collect()
}

/// On a terminal, lines break between words.
fn wrap(line: &str, margin: &str) -> String {
    let terminal = [console::Term::stdout(), console::Term::stderr()].into_iter().all(|stream| stream.is_term());
    let width = console::Term::stdout()
        .size_checked()
        .filter(|_| terminal)
        .map_or(usize::MAX, |(_, columns)| usize::from(columns).min(120));
    let options = textwrap::Options::new(width).initial_indent(margin).subsequent_indent("  ").break_words(false);
    textwrap::fill(line, options.word_splitter(textwrap::WordSplitter::NoHyphenation)) + "\n"
}
