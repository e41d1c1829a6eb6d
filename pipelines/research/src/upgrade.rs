//! How the stored runs of earlier versions go on.

use serde_json::{Value, json};
use tidegate_engine::Upgrade;

/// Version 1 wrote this into a section's text, before each claim that it hedged.
const HEDGE_OF_VERSION_1: &str = "Possibly, though the cited source does not show it: ";

pub(crate) fn from_version_1() -> Upgrade {
    Upgrade::from_version(1).state(lift_hedges)
}

/// Takes the hedges out of the texts, and notes them in `hedged`.
fn lift_hedges(state: &mut Value) {
    let (sections, mut hedged) = (state["sections"].clone(), Vec::new());
    for claim in state["claims"].as_array_mut().into_iter().flatten() {
        let section = claim["section"].as_u64().unwrap_or_default() as usize;
        let text = sections[section]["text"].as_str().unwrap_or_default();
        for bound in ["start", "end"] {
            if let Some(before) = claim["span"][bound].as_u64().and_then(|at| text.get(..at as usize)) {
                claim["span"][bound] = before.replace(HEDGE_OF_VERSION_1, "").len().into();
            }
        }
    }
    for section in state["sections"].as_array_mut().into_iter().flatten() {
        let Some(text) = section["text"].as_str() else { continue };
        let hedges = text.split(HEDGE_OF_VERSION_1).skip(1);
        hedged.extend(hedges.filter_map(|rest| Some(super::claims::extract(0, rest).into_iter().next()?.statement)));
        section["text"] = text.replace(HEDGE_OF_VERSION_1, "").into();
    }
    if !hedged.is_empty() {
        state["hedged"] = json!(hedged);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hedge_leaves_the_text_and_each_claim_keeps_its_sentence() {
        let text = format!("{HEDGE_OF_VERSION_1}Owls nap [CITE:a]. Żubry do not.");
        let claim = |start: usize, end: usize| json!({ "section": 1, "span": { "start": start, "end": end } });
        let second = text.find('Ż').unwrap();
        let mut state = json!({ "sections": [{ "text": null }, { "text": text }], "claims": [claim(0, second - 1), claim(second, text.len())] });
        let expected = json!({
            "sections": [{ "text": null }, { "text": "Owls nap [CITE:a]. Żubry do not." }],
            "claims": [claim(0, 18), claim(19, 33)], "hedged": ["Owls nap."],
        });
        for _ in 0..2 {
            lift_hedges(&mut state);
            assert_eq!(state, expected);
        }
    }
}
