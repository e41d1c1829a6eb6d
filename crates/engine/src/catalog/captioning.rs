//! The caption of a run whose state no step has made: one that was forked, moved or patched.

use serde_json::Value;
use sqlx::PgConnection;

use crate::{
    catalog::fit::Start,
    model::{caption::Caption, error::Error, graph::Graph, ids::RunId},
    store::captions,
};

pub(crate) async fn recaption(
    conn: &mut PgConnection,
    graph: &Graph,
    run: RunId,
    patch: Option<&Value>,
) -> Result<(), Error> {
    let Start { mut input, mut state, is_unstarted, .. } = Start::of(conn, run).await?;
    // Without the code, a patch to a run that has no state waits for its first step.
    if is_unstarted {
        state = patch.and_then(Value::as_object).cloned().unwrap_or_default();
    }
    patch.iter().for_each(|patch| json_patch::merge(&mut input, patch));
    let of_state = graph.caption(&state, None);
    let title = match is_unstarted {
        true => graph.first_title(&input).or(of_state.title),
        false => of_state.title.or_else(|| graph.first_title(&input)),
    };
    match (Caption { title, ..of_state }) {
        caption if caption == Caption::default() && !graph.has_captions() => Ok(()),
        caption => captions::store(conn, &[(run, caption)]).await,
    }
}
