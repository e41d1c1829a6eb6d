//! A run's state, and what a step changed of it.

use serde_json::{Map, Value};

/// A state, by its top-level fields.
pub type Fields = Map<String, Value>;

/// What became of one field.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Change {
    Set(Value),
    /// These items came at the end of its list.
    Appended(Vec<Value>),
    Removed,
}

/// The fields that differ. A list that has only grown gives its new items.
pub(crate) fn changes(before: &Fields, after: &Fields) -> Vec<(String, Change)> {
    let change = |old: Option<&Value>, new: &Value| match (old, new) {
        (Some(Value::Array(old)), Value::Array(new)) if !old.is_empty() && new.starts_with(old) => {
            (new.len() > old.len()).then(|| Change::Appended(new[old.len()..].to_vec()))
        }
        _ => (old != Some(new)).then(|| Change::Set(new.clone())),
    };
    let changed = after.iter().filter_map(|(name, value)| Some((name.clone(), change(before.get(name), value)?)));
    let removed = before.keys().filter(|name| !after.contains_key(*name));
    changed.chain(removed.map(|name| (name.clone(), Change::Removed))).collect()
}

/// The state that `changes` make, the oldest first.
pub(crate) fn fold(changes: impl IntoIterator<Item = (String, Change)>) -> Fields {
    let mut state = Fields::new();
    for (field, change) in changes {
        match (change, state.get_mut(&field)) {
            (Change::Appended(items), Some(Value::Array(list))) => list.extend(items),
            (Change::Appended(items), _) => drop(state.insert(field, items.into())),
            (Change::Set(value), _) => drop(state.insert(field, value)),
            (Change::Removed, _) => drop(state.shift_remove(&field)),
        }
    }
    state
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn changes_fold_back_to_each_state_and_only_growth_is_appended() {
        let states = [
            json!({ "list": [], "n": 1 }),
            json!({ "list": [1], "n": null }),
            json!({ "list": [1, 2, 3] }),
            json!({ "list": [1, 2, 3] }),
            json!({ "list": [1, 9, 3, 4] }),
            json!({ "list": [1, 9] }),
            json!({ "list": "none" }),
        ];
        let (mut all, mut before) = (Vec::new(), Fields::new());
        for state in states {
            all.extend(changes(&before, state.as_object().unwrap()));
            before = fold(all.clone());
            assert_eq!(json!(before), state);
        }
        all.retain(|(_, change)| matches!(change, Change::Appended(_)));
        assert_eq!(all, [("list".to_owned(), Change::Appended(vec![json!(2), json!(3)]))]);
    }
}
