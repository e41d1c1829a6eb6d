//! A merge patch to a run's state, which meets the same checks as an input.

use std::sync::Arc;

use serde_json::Value;
use sqlx::PgConnection;

use crate::{
    catalog::{
        checks::{About, Question},
        fit::Start,
        known::Known,
    },
    model::{error::Error, ids::RunId, state::Fields},
    store::{db::Db, state},
};

/// Applies `patch` to `run`'s latest state, as a part of `step`. What takes the code and cannot be done here is left to the run's next step.
pub(crate) async fn patch_state(
    db: &Db,
    conn: &mut PgConnection,
    known: &Known,
    (tenant, run, step): (&str, RunId, i32),
    patch: &Value,
) -> Result<(), Error> {
    let Value::Object(patched) = patch else {
        return Err(Error::invalid("patch", "must be a JSON object with the fields of the state to change"));
    };
    let start = Start::of(conn, run).await?;
    let first = match &known.checks {
        Some(checks) => {
            let last =
                if start.is_unstarted { known.upgraded(&Arc::new(start.state.clone())).await? } else { Arc::default() };
            Some(checks.first_state(start.input.clone(), &last).await)
        }
        None => None,
    };
    let (before, first) = match (start.is_unstarted, first) {
        (true, Some(first)) => first.map(|first| (Some(first.clone()), Some(first)))?,
        (true, None) => (None, None),
        // After a move, the input may be of another version's type.
        (false, first) => (Some(start.state.clone()), first.and_then(Result::ok)),
    };
    let mut after = Value::Object(before.clone().unwrap_or_default());
    json_patch::merge(&mut after, patch);
    let fields = after.as_object().cloned().unwrap_or_default();
    let ask = |about, value| known.check(Question::new(db, tenant, about, value), None);

    refuse_unknown_fields(known, &fields, patch, before.is_some()).map_err(|error| error.moved("state", "patch"))?;
    for (input, path) in first.iter().flat_map(|first| inputs_in(known, &start.input, first, patched, &fields)) {
        ask(About::Input, input).await.map_err(|error| error.moved("input", &path))?;
    }
    if before.is_some() {
        ask(About::State, after).await.map_err(|error| error.moved("state", "patch"))?;
        state::amend(conn, run, step, &start.state, &fields).await?;
    }
    let note = sqlx::query(
        "UPDATE tidegate.runs SET unchecked_patch = $2::json WHERE id = $1 AND ($2 IS NOT NULL OR unchecked_patch IS NOT NULL)",
    );
    note.bind(run).bind(known.checks.is_none().then(|| patch.to_string())).execute(conn).await?;
    Ok(())
}

/// A misspelt field would be dropped at the next step, and the patch would seem to do nothing. Unless `is_whole`, `state` is only the patch's own part.
fn refuse_unknown_fields(known: &Known, state: &Fields, patch: &Value, is_whole: bool) -> Result<(), Error> {
    let mut ignored = match known.read_state(state) {
        Err(Error::Invalid { message, .. }) if !is_whole && message.starts_with("is missing") => Vec::new(),
        read => read?,
    };
    let closed = known.graph.state_schema.as_ref().filter(|schema| schema.get("additionalProperties").is_none());
    if let Some(names) = closed.and_then(|schema| schema["properties"].as_object()) {
        ignored.extend(state.keys().filter(|field| !names.contains_key(*field)).cloned());
    }
    let is_patched = |path: &&String| {
        patch.get(path).is_some() || patch.pointer(&format!("/{}", path.replace("?.", "").replace('.', "/"))).is_some()
    };
    match ignored.iter().find(is_patched) {
        Some(unknown) => Err(Error::invalid(
            format!("patch.{}", unknown.replace("?.", "")),
            "is no field of the state; see the run's state for its fields",
        )),
        None => Ok(()),
    }
}

/// The input as `after` now has it, wherever the state holds it and was patched: in a field of its own, or field by field.
/// Each comes with the path that it has in the patch.
fn inputs_in(known: &Known, input: &Value, first: &Fields, patched: &Fields, after: &Fields) -> Vec<(Value, String)> {
    let (Some(names), Some(given)) = (known.graph.input_schema["properties"].as_object(), input.as_object()) else {
        return Vec::new();
    };
    let holds_it = |field: &&String| {
        first.get(*field).and_then(Value::as_object).is_some_and(|held| {
            !held.is_empty()
                && held.keys().all(|name| names.contains_key(name))
                && given
                    .iter()
                    .all(|(name, value)| value.is_null() || held.contains_key(name) || !names.contains_key(name))
        })
    };
    let whole =
        patched.keys().filter(holds_it).filter_map(|field| Some((after.get(field)?.clone(), format!("patch.{field}"))));
    let is_carried = |field: &&String| {
        names.contains_key(*field) && given.get(*field).is_none_or(|value| first.get(*field) == Some(value))
    };
    let (mut merged, carried) = (given.clone(), Vec::from_iter(patched.keys().filter(is_carried)));
    for field in &carried {
        match after.get(*field) {
            Some(value) => merged.insert((*field).clone(), value.clone()),
            None => merged.remove(*field),
        };
    }
    whole.chain((!carried.is_empty()).then(|| (merged.into(), "patch".to_owned()))).collect()
}
