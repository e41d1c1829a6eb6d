//! How the stored runs of earlier versions go on.

use serde_json::{Value, json};
use tidegate_engine::Upgrade;

use crate::{nodes::CHECK, state::HTML_THAT_WAS_READ};

pub(crate) fn from_version_1() -> Upgrade {
    Upgrade::from_version(1).state(state).branches(CHECK, |_| {}, add_reach)
}

fn state(state: &mut Value) {
    state.get_mut("findings").and_then(Value::as_array_mut).into_iter().flatten().for_each(add_reach);
    let is_read = state["profile"].as_str().is_some_and(|profile| !profile.is_empty());
    if is_read && state["read_with"].is_null() {
        if state["input"]["url"].is_null() {
            state["input"]["html"] = json!(HTML_THAT_WAS_READ);
        }
        state["read_with"] = state["input"].clone();
    }
}

/// A failure hid how far its checker had got. One with notes may have fallen short, and so must not pass when its issues are dismissed.
fn add_reach(finding: &mut Value) {
    let reach = match finding["status"].as_str() {
        _ if finding.get("reach").is_some() => return,
        Some("error") => "broken_off",
        Some("not_checked") => "too_little",
        Some("partly_checked") => "part",
        Some("failed") if finding["notes"] != json!([]) => "part",
        Some(_) => "whole",
        None => return,
    };
    finding["reach"] = json!(reach);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn html_that_was_read_is_marked_and_a_failure_with_notes_cannot_become_a_pass() {
        let findings =
            json!([{ "status": "failed", "notes": ["Only the rules"] }, { "status": "failed", "notes": [] }]);
        let mut stored = json!({ "input": { "url": null, "html": null }, "profile": "general", "findings": findings });
        for _ in 0..2 {
            state(&mut stored);
            assert_eq!([&stored["findings"][0]["reach"], &stored["findings"][1]["reach"]], ["part", "whole"]);
            assert_eq!([&stored["input"]["html"], &stored["read_with"]["html"]], [HTML_THAT_WAS_READ; 2]);
        }
    }
}
