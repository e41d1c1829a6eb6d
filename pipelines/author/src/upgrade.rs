//! How the stored runs of earlier versions go on.

use serde_json::{Value, json};
use tidegate_engine::Upgrade;

pub(crate) fn from_version_1() -> Upgrade {
    Upgrade::from_version(1).state(keep_notes)
}

/// Version 1 held the last note on the outline and the last on the draft, each with its rejection.
fn keep_notes(state: &mut Value) {
    let Some(fields) = state.as_object_mut().filter(|fields| !fields.contains_key("editor")) else { return };
    let [feedback, revision] =
        ["outline_feedback", "revision"].map(|field| fields.shift_remove(field).unwrap_or_default());
    let notes = [(&feedback, json!("outline")), (&revision, json!({ "parts": revision["parts"] }))];
    let notes = notes
        .iter()
        .filter_map(|(rejection, about)| Some(json!({ "text": rejection["note"].as_str()?, "about": about })));
    state["editor"] = json!({ "notes": Value::from_iter(notes) });
    state["edited_outline"] = feedback["edited"].clone();
    state["flagged"] = revision["parts"].clone();
}

#[cfg(test)]
mod tests {
    use super::{
        super::{draft::Part, state::State},
        *,
    };

    #[test]
    fn a_revision_under_way_keeps_its_sections_and_the_editors_notes() {
        let mut stored = json!({
            "outline_feedback": { "edited": "# Mine", "note": "Fewer sections." },
            "revision": { "parts": [{ "section": 2 }], "note": "Shorten it." },
        });
        for _ in 0..2 {
            keep_notes(&mut stored);
            let state: State = serde_json::from_value(stored.clone()).unwrap();
            assert_eq!([1, 2].map(|index| state.may_change(Part::Section(index))), [false, true]);
            assert!(state.editor.notes_on_outline().unwrap().ends_with("- Fewer sections.\n- Shorten it."));
            assert!(!state.editor.allows_extending(Part::Section(2)) && state.edited_outline.is_some());
        }
    }
}
