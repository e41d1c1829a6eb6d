//! A run's title and outcome. Its manifest has templates for them, so a process needs none of the workflow's code to fill them in.

use serde_json::Value;

use crate::model::{graph::Graph, state::Fields};

const LONGEST: usize = 200;

#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Caption {
    /// With none, the run keeps the title that it has.
    pub title: Option<String>,
    pub outcome: Option<String>,
}

impl Graph {
    pub(crate) fn has_captions(&self) -> bool {
        !self.titles.is_empty() || !self.outcomes.is_empty()
    }

    /// The caption of a run that has `state`, and has perhaps ended with `output`.
    pub(crate) fn caption(&self, state: &Fields, output: Option<&Value>) -> Caption {
        let sources = Vec::from_iter(output.and_then(Value::as_object).into_iter().chain([state]));
        let first = |templates: &[String]| templates.iter().find_map(|template| fill(template, &sources));
        Caption { title: first(&self.titles), outcome: first(&self.outcomes) }
    }

    /// The title of a run that has only `input`: by a template, or else from the fields that are marked as its title.
    pub(crate) fn first_title(&self, input: &Value) -> Option<String> {
        let sources = Vec::from_iter(input.as_object());
        self.titles.iter().find_map(|template| fill(template, &sources)).or_else(|| {
            let fields = self.input_schema["properties"].as_object()?.iter();
            let marked = fields.filter(|(_, schema)| schema["x-tidegate"]["show"] == "title");
            as_line(&Vec::from_iter(marked.filter_map(|(field, _)| as_text(input.get(field)?))).join(" "))
        })
    }

    /// What is wrong with a template, and its remedy.
    pub(crate) fn template_fault(&self) -> Option<String> {
        let schemas = || [&self.input_schema, &self.output_schema].into_iter().chain(&self.state_schema);
        // An object that lists no fields may have any.
        let takes_any = |schema: &Value| {
            schema.get("properties").is_none() && schema.get("type").is_none_or(|kind| kind == "object")
        };
        let is_open = self.state_schema.is_none() || schemas().any(takes_any);
        let is_known = |field: &str| is_open || schemas().any(|schema| schema["properties"].get(field).is_some());
        self.titles.iter().chain(&self.outcomes).find_map(|template| {
            let Some((parts, _)) = parse(template) else {
                return Some(format!("the template {template:?} has a stray brace; name a field as in `{{order.id}}`"));
            };
            let unknown = parts.iter().filter_map(|(_, path)| path.split('.').next()).find(|field| !is_known(field))?;
            Some(format!(
                "the template {template:?} names `{unknown}`; name a field of the input, the state or the output"
            ))
        })
    }
}

/// Each path with the text before it, and the text after the last.
fn parse(template: &str) -> Option<(Vec<(&str, &str)>, &str)> {
    let (mut parts, mut rest) = (Vec::new(), template);
    while let Some((before, opened)) = rest.split_once('{') {
        let (path, after) = opened.split_once('}').filter(|(path, _)| !path.contains('{') && !before.contains('}'))?;
        parts.push((before, path));
        rest = after;
    }
    (!rest.contains('}')).then_some((parts, rest))
}

/// `None` unless each of its paths leads to a value in one of `sources`.
fn fill(template: &str, sources: &[&Fields]) -> Option<String> {
    let ((parts, rest), mut text) = (parse(template)?, String::new());
    for (before, path) in parts {
        text += before;
        text += &sources.iter().find_map(|fields| as_text(at(fields, path)?))?;
    }
    as_line(&(text + rest))
}

fn at<'a>(fields: &'a Fields, path: &str) -> Option<&'a Value> {
    let mut names = path.split('.');
    let field = fields.get(names.next()?)?;
    names.try_fold(field, |value, name| value.get(name).or_else(|| value.get(name.parse::<usize>().ok()?)))
}

fn as_text(value: &Value) -> Option<String> {
    match value {
        Value::String(text) => as_line(text),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    }
}

/// One short line, which is safe in a header or a terminal, and cannot turn the text after it around.
fn as_line(text: &str) -> Option<String> {
    let is_gap = |sign: char| {
        sign.is_whitespace() || sign.is_control() || matches!(sign, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
    };
    let mut signs = text
        .split(is_gap)
        .filter(|word| !word.is_empty())
        .flat_map(|word| [' '].into_iter().chain(word.chars()))
        .skip(1);
    let line = String::from_iter(signs.by_ref().take(LONGEST));
    (!line.is_empty()).then(|| if signs.next().is_some() { line + "…" } else { line })
}
