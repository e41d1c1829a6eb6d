//! Runs of version 2, which no database under `tests/releases` has.

use serde_json::json;

use super::newsroom::*;
use crate::support::{blog::*, http::payload, *};

/// Leaves of each run only what version 2 stored.
const TO_VERSION_2: &str = "
    CREATE FUNCTION pg_temp.just(whole json, names text) RETURNS json LANGUAGE sql
        RETURN (SELECT json_object_agg(key, value) FROM json_each(whole) WHERE key = ANY(regexp_split_to_array(names, '\\s+')));
    INSERT INTO tidegate.workflows SELECT (json_populate_record(w, json_build_object(
        'version', 2, 'graph', graph::jsonb - 'titles' - 'outcomes' || '{\"version\": 2}'))).* FROM tidegate.workflows w;
    UPDATE tidegate.runs SET version = 2;
    DELETE FROM tidegate.captions;
    DELETE FROM tidegate.state_fields WHERE field NOT IN (
        'brief', 'report', 'outline', 'editor', 'edited_outline', 'outline_remarks', 'outline_rejections', 'fragments', 'small_corpus_confirmed',
        'draft', 'reviewed_draft', 'flagged', 'draft_rejections', 'mends', 'corrections', 'repairs', 'corrected_text');
    UPDATE tidegate.state_fields SET value = pg_temp.just(value, 'topic keywords language') WHERE field = 'brief';
    UPDATE tidegate.gates SET payload = pg_temp.just(payload, 'report similar_articles language outline rejections warnings
        draft meta_description word_count sections changes repairs unverified checks');
    UPDATE tidegate.once_results o SET value = (SELECT json_object_agg(p.key, p.value) FROM json_each(o.value) p WHERE p.key NOT LIKE '%retitle')
        WHERE step_id = 0 AND value::text LIKE '%retitle%';
    UPDATE tidegate.documents SET metadata = metadata - 'slug'";

#[tokio::test]
async fn runs_of_version_2_go_on_and_what_one_published_can_be_revised() {
    let room = Newsroom::open(&ENGLISH, Corpus::Own).await;
    let planned = room.submit_on(ENGLISH.other_topic).await;
    let drafted =
        room.api.decide(&room.drafted().await, json!({ "action": "reject", "sections": ["section-1"] })).await;
    let steps = room.api.of_run(&drafted, "/steps").await.expect(200);
    let step = |node: &str| &steps["items"].as_array().unwrap().iter().find(|step| step["node"] == node).unwrap()["id"];
    let fork = async |room: &Newsroom, node: &str| {
        let path = http::waiting(&format!("{}/fork", http::run_path(&drafted)));
        room.api.post(&path, json!({ "step": step(node) })).await.expect(201)
    };
    let published = room.api.approve(&fork(&room, "fact_check").await).await;
    execute(&room.engine, TO_VERSION_2).await;

    let room = room.with_a_new_worker().await;
    until("both have moved", async || count(&room.engine, "tidegate.runs WHERE version = 3").await == 2).await;
    let revised = fork(&room, "revise").await;
    assert_eq!(payload(&revised, "draft_review")["changes"].as_array().unwrap().len(), 1);
    payload(&room.api.approve(&planned).await, "draft_review");
    let retitled = room.api.decide(&drafted, json!({ "action": "reject", "note": "Change the title." })).await;
    assert!(text(&retitled["title"]).starts_with(&format!("{} *", ENGLISH.title)), "{retitled:#}");

    let revision = room.api.approve(&room.api.submit("author", json!({ "revises": published["id"] })).await).await;
    let [row] = &log(&room.engine).await[..] else { panic!("the log has not one row") };
    assert_eq!(json!([row["run_id"], row["slug"]]), json!([revision["id"], "why-every-service-needs-a-job-queue"]));
}
