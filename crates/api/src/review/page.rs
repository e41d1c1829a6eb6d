//! The review as HTML. Every value is escaped by the template, so a payload stays text.

use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde_json::Value;
use tidegate_engine::{GateStatus, GateVisit};

use super::form::Typed;

fn frame(title: &str, fault: Option<&str>, body: Markup) -> Markup {
    html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (title) " · Tidegate" }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body { main { h1 { (title) } @if let Some(fault) = fault { p.fault role="alert" { (fault) } } (body) } }
        }
    }
}

pub(super) fn sign_in(fault: Option<&str>) -> Markup {
    frame(
        "A review waits for you",
        fault,
        html! { form method="post" { (Typed::key_field()) button { "Open the review" } } },
    )
}

pub(super) fn review(gate: &GateVisit, typed: &Typed, fault: Option<&str>) -> Markup {
    let body = html! {
        p.help { (gate.workflow) ", run " (gate.run_id) ", waiting since " (gate.opened_at.format("%F %R UTC")) }
        @if let Some((who, decision)) = gate.decided_by.as_ref().zip(gate.decision.as_ref()) {
            p.done role="status" { "Decided by " (who) @if let Some(action) = decision["action"].as_str() { ": " (action) } "." }
        } @else if gate.status != GateStatus::Open {
            p.done role="status" { "This gate has closed without a decision." }
        }
        (readable(&gate.payload))
        @if gate.status == GateStatus::Open || fault.is_some() { h2 { "Your decision" } (typed.form(gate)) }
    };
    frame(&label(&gate.name), fault, body)
}

/// A field's name as words.
pub(super) fn label(name: &str) -> String {
    let mut letters = name.chars().map(|letter| if letter == '_' { ' ' } else { letter });
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

fn readable(value: &Value) -> Markup {
    let is_shown = |value: &Value| !value.is_null() && value.as_array().is_none_or(|items| !items.is_empty());
    html! {
        @match value {
            Value::Object(fields) => dl { @for (name, field) in fields.iter().filter(|(_, field)| is_shown(field)) { dt { (label(name)) } dd { (readable(field)) } } },
            Value::Array(items) => ul { @for item in items { li { (readable(item)) } } },
            Value::String(text) => span.text { (text) },
            Value::Bool(is_so) => (if *is_so { "yes" } else { "no" }),
            other => (other),
        }
    }
}
