//! A decision's schema as a form, and the form as a decision. The hints are those under `x-tidegate`.

use maud::{Markup, html};
use serde_json::{Map, Value};
use tidegate_engine::GateVisit;

use super::page::label;

/// The names of the form's own fields begin with `$`, as no decision's do.
const KEY: &str = "$key";
const DECIDE: &str = "$decide";
const WHOLE: &str = "$json";

/// What a browser posted.
#[derive(Default)]
pub(super) struct Typed(Vec<(String, String)>);

enum Question<'a> {
    OneOf(&'a [Value]),
    SomeOf(&'a [Value]),
    Edit(&'a str),
    EditEach(&'a Map<String, Value>),
    Text,
    Json,
}

fn questions(gate: &GateVisit) -> Option<impl Iterator<Item = (&String, &Value, Question<'_>)>> {
    let fields = gate.decision_schema.as_ref()?["properties"].as_object()?;
    Some(fields.iter().map(|(name, schema)| {
        let shown = |hint: &str| schema["x-tidegate"][hint].as_str().map_or(&Value::Null, |field| &gate.payload[field]);
        let question = match (&schema["enum"], shown("choose"), shown("edit")) {
            (Value::Array(options), ..) => Question::OneOf(options),
            (_, Value::Array(options), _) => Question::SomeOf(options),
            (.., Value::String(text)) => Question::Edit(text),
            (.., Value::Object(texts)) => Question::EditEach(texts),
            _ if schema["type"].to_string().contains("string") => Question::Text,
            _ => Question::Json,
        };
        (name, schema, question)
    }))
}

fn plain(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

impl Typed {
    pub fn parse(body: &[u8]) -> Self {
        Self(
            url::form_urlencoded::parse(body)
                .map(|(name, value)| (name.into_owned(), value.replace("\r\n", "\n")))
                .collect(),
        )
    }

    fn all<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a str> {
        self.0.iter().filter(move |(typed, _)| typed == name).map(|(_, value)| value.as_str())
    }

    fn get(&self, name: &str) -> Option<&str> {
        self.all(name).next()
    }

    pub fn key(&self) -> &str {
        self.get(KEY).unwrap_or_default()
    }

    /// The decision, if the button for it was pressed. A text that was not changed is left out.
    pub fn decision(&self, gate: &GateVisit) -> Option<Value> {
        self.get(DECIDE)?;
        let as_json = |text: &str| serde_json::from_str(text).unwrap_or_else(|_| Value::from(text));
        let Some(questions) = questions(gate) else { return self.get(WHOLE).map(as_json) };
        let edited =
            |name: &str, shown: &str| self.get(name).filter(|text| text.trim() != shown.trim()).map(Value::from);
        let answers = questions.filter_map(|(name, _, question)| {
            let answer = match question {
                Question::OneOf(options) => {
                    options.iter().find(|option| Some(&*plain(option)) == self.get(name))?.clone()
                }
                Question::SomeOf(_) => self.get(name).map(|_| self.all(name).collect())?,
                Question::Edit(shown) => edited(name, shown)?,
                Question::EditEach(texts) => {
                    let changed = texts.iter().filter_map(|(part, text)| {
                        Some((part.clone(), edited(&format!("{name}.{part}"), &plain(text))?))
                    });
                    Some(Map::from_iter(changed)).filter(|changed| !changed.is_empty())?.into()
                }
                Question::Text => edited(name, "")?,
                Question::Json => as_json(edited(name, "")?.as_str()?),
            };
            Some((name.clone(), answer))
        });
        Some(Value::Object(answers.collect()))
    }

    pub fn key_field() -> Markup {
        html! { label { "Your API key" input type="password" name=(KEY) autocomplete="current-password" required autofocus; } }
    }

    /// The form, with all that was typed before a refusal.
    pub fn form(&self, gate: &GateVisit) -> Markup {
        let area = |name: &str, title: &str, shown: &str, rows: usize| {
            html! { label { (label(title)) textarea name=(name) rows=(rows) { "\n" (self.get(name).unwrap_or(shown)) } } }
        };
        let is_picked = |name: &str, value: &str| self.all(name).any(|typed| typed == value);
        html! {
            form method="post" {
                input type="hidden" name=(KEY) value=(self.key());
                @if questions(gate).is_none() { (area(WHOLE, "The decision, as JSON", "", 3)) }
                @for (name, schema, question) in questions(gate).into_iter().flatten() {
                    @match question {
                        Question::OneOf(options) => fieldset { legend { (label(name)) } @for option in options.iter().map(plain) {
                            label.choice { input type="radio" name=(name) value=(option) checked[is_picked(name, &option)]; (label(&option)) }
                        } },
                        Question::SomeOf(options) => fieldset { legend { (label(name)) } @for option in options {
                            @let id = plain(&option["id"]);
                            label.choice { input type="checkbox" name=(name) value=(id) checked[is_picked(name, &id)]; (id) }
                        } },
                        Question::Edit(shown) => (area(name, name, shown, 16)),
                        Question::EditEach(texts) => @for (part, text) in texts { (area(&format!("{name}.{part}"), &format!("{name}: {part}"), &plain(text), 10)) },
                        Question::Text | Question::Json => (area(name, name, "", 2)),
                    }
                    @if let Some(help) = schema["description"].as_str() { p.help { (help) } }
                }
                button name=(DECIDE) value="yes" { "Record the decision" }
            }
        }
    }
}
