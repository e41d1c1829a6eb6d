//! What editors and models can do beside the usual.

use serde_json::json;

use super::newsroom::*;
use crate::support::{blog::*, http::payload, *};

const BLOG: &Blog = &ENGLISH;

async fn newsroom() -> Newsroom {
    Newsroom::open(BLOG, Corpus::Own).await
}

#[tokio::test]
async fn a_bad_input_is_refused_at_submit() {
    let room = Newsroom::without_corpus(BLOG).await;
    for (input, expected) in [
        (json!({ "topic": " \n", "keywords": ["a"] }), "[input.topic] input.topic: is blank"),
        (json!({ "topic": "Queues", "keywords": [] }), "at least one keyword"),
        (json!({ "topic": "Queues" }), "[input.keywords]"),
        (json!(["Queues", ["a"], "en"]), "[input] input: must be a JSON object"),
        (json!({ "topic": "Queues", "keywords": ["a", " "] }), "[input.keywords[1]]"),
        (json!({ "topic": "Queues", "keywords": ["a"], "language": "../x" }), "[input.language]"),
        (json!({ "topic": "Queues", "keywords": ["a"], "sources": ["/etc"] }), "[input.sources[0]]"),
        (
            json!({ "topic": "Queues", "keywords": ["a"], "links": ["https://a.b.example"], "avoid": ["b.example"] }),
            "in `avoid`",
        ),
        (json!({ "topic": "Queues", "keywords": ["a"], "words": 5 }), "[input.words]"),
        (json!({ "revises": "no-such-article" }), "[input.revises]"),
    ] {
        assert_mentions(
            &room.api.post("/v1/runs", json!({ "workflow": "author", "input": input })).await.problem(422),
            &[expected],
        );
    }
    assert_eq!(count(&room.engine, "tidegate.runs").await, 0);
}

#[tokio::test]
async fn a_fault_that_survives_two_mends_goes_to_the_editor_by_name() {
    let mut room = newsroom().await;
    let too_long = format!("{} and then some more.", BLOG.meta_description.trim_end_matches('.').replace('.', ","));
    // Every mock that is still unspent would take the first call, so each names its round.
    for round in ["", "correction 1", "correction 2"] {
        let is_meant =
            move |call: &provider::Call| task(call) == Task::MetaDescription && call.prompt().contains(round);
        room.provider.answer_next(is_meant, &meta_answer(&too_long)).await;
    }
    let run = room.drafted().await;
    let review = payload(&run, "draft_review");
    assert_eq!(
        (failed_checks(review), text(&review["meta_description"])),
        (vec!["meta_description_length"], &*too_long)
    );
    assert_eq!((room.calls(Task::MetaDescription).len(), room.calls(Task::Section).len()), (3, SECTIONS));

    // After a review, only what the editor flagged may be mended.
    let run = room.api.decide(&run, json!({ "action": "reject", "sections": ["section-1"] })).await;
    assert_eq!(
        (failed_checks(payload(&run, "draft_review")), room.calls(Task::MetaDescription).len()),
        (vec!["meta_description_length"], 3)
    );
    let revised = room.api.decide(&run, json!({ "action": "reject", "sections": ["meta_description"] })).await;
    let review = payload(&revised, "draft_review");
    assert_eq!((failed_checks(review), &review["draft"]), (vec![], &payload(&run, "draft_review")["draft"]));
}

#[tokio::test]
async fn a_short_draft_gets_new_paragraphs_and_repeated_ones_do_not_count() {
    let mut room = newsroom().await;
    let short = "Too little is said here.";
    for heading in BLOG.headings {
        room.provider.answer_next(move |call| is_for(call, heading), short).await;
    }
    room.provider.answer_next(|call| call.prompt().contains("too short"), &[short; 40].join("\n\n")).await;

    let run = room.drafted().await;
    let review = payload(&run, "draft_review");
    assert_eq!((failed_checks(review), text(&review["draft"]).matches(short).count()), (vec![], 3));
}

#[tokio::test]
async fn a_rejection_that_names_no_section_revises_them_all() {
    let room = newsroom().await;
    let first = room.drafted().await;
    let second = room.api.decide(&first, json!({ "action": "reject", "note": BLOG.note })).await;
    assert_eq!(payload(&second, "draft_review")["changes"].as_array().unwrap().len(), SECTIONS);
    let revisions = room.provider.calls().split_off(CALLS_TO_PLAN + CALLS_TO_WRITE);
    assert!(revisions.len() == CALLS_TO_WRITE && revisions.iter().all(|call| call.prompt().contains(BLOG.note)));
}

#[tokio::test]
async fn the_editors_own_text_is_published_as_it_stands_and_stays_text() {
    let room = newsroom().await;
    let run = room.drafted().await;
    assert_mentions(
        &room.api.answer(&run, json!({ "action": "approve", "draft": " " })).await.problem(422),
        &["[decision.draft]"],
    );

    let own = "# Job queue: \"yes\" & no\n\nMine. <script>alert(1)</script> [Go](javascript:alert(2))\n";
    let run = room.api.decide(&run, json!({ "action": "approve", "draft": own })).await;
    let (markdown, html) = (room.artifact(&run, "article.md").await, room.artifact(&run, "article.html").await);
    assert!(
        markdown.starts_with("---\ntitle: \"Job queue: \\\"yes\\\" & no\"\n")
            && markdown.ends_with(&own[own.find("Mine").unwrap()..]),
        "{markdown}"
    );
    assert!(html.contains("Mine.") && !html.contains("<script") && !html.contains("javascript:"), "{html}");
    assert!(failed_checks(&run["output"]).contains(&"word_count"));
    assert_eq!(log(&room.engine).await[0]["title"], "Job queue: \"yes\" & no");
    assert_eq!(room.paid(), (CALLS_TO_PLAN + CALLS_TO_WRITE, 1));
}

#[tokio::test]
async fn the_editors_front_matter_is_kept_even_if_it_is_not_strict_yaml() {
    let room = newsroom().await;
    let own = "---\ndescription: Queues: why they matter\nlayout: post\n---\n# A job queue\n\nMine.\n";
    let run = room.api.decide(&room.drafted().await, json!({ "action": "approve", "draft": own })).await;
    assert_eq!(run["output"]["meta_description"], "Queues: why they matter");
    assert_mentions(
        &room.artifact(&run, "article.md").await,
        &["\ndescription: \"Queues: why they matter\"\ndate: 2", "\nlayout: \"post\"\n---"],
    );
}

#[tokio::test]
async fn an_outline_that_cannot_pass_is_warned_of_and_still_used() {
    let mut room = newsroom().await;
    let lacking = BLOG.outline_answer("A title without it");
    room.provider.answer_next(|call| task(call) == Task::Outline, &lacking).await;
    room.provider.answer_next(|call| call.prompt().contains("Your last try"), &lacking).await;
    let run = room.submit_on("Keeping work safe").await;
    assert_mentions(&payload(&run, "outline_review")["warnings"].to_string(), &["cannot pass", "primary keyword"]);
    assert_mentions(
        &room.api.answer(&run, json!({ "action": "approve", "outline": "no headings" })).await.problem(422),
        &["[decision.outline]"],
    );

    let run = room.api.decide(&run, json!({ "action": "approve", "outline": "# A job queue\n### Too deep\n" })).await;
    let review = payload(&run, "draft_review");
    assert_eq!(failed_checks(review), ["heading_structure"]);
    assert_mentions(&review["warnings"].to_string(), &["cannot pass", "Too deep"]);
}

#[tokio::test]
async fn either_review_can_abandon_the_run_and_leaves_no_row() {
    let room = newsroom().await;
    let abandon = async |run| room.api.decide(&run, json!({ "action": "abandon" })).await["output"]["outcome"].clone();
    assert_eq!(abandon(room.submit().await).await, "abandoned");
    assert_eq!(abandon(room.drafted().await).await, "abandoned");
    assert!(log(&room.engine).await.is_empty());
}

#[tokio::test]
async fn a_fork_keeps_the_pages_that_were_read_before_its_step_and_no_later_ones() {
    let room = newsroom().await;
    let run = room.drafted().await;
    let steps = room.api.of_run(&run, "/steps").await.expect(200);
    let fork_at = async |node: &str| {
        let step = &steps["items"].as_array().unwrap().iter().find(|step| step["node"] == node).unwrap()["id"];
        room.api
            .post(&http::waiting(&format!("{}/fork", http::run_path(&run))), json!({ "step": step }))
            .await
            .expect(201)
    };
    assert!(failed_checks(payload(&fork_at("write").await, "draft_review")).is_empty());
    assert_eq!(room.paid(), (CALLS_TO_PLAN + 2 * CALLS_TO_WRITE, 1));
    assert_mentions(room.calls(Task::Section).pop().unwrap().prompt(), &[BLOG.page]);
    payload(&fork_at("research").await, "outline_review");
    assert_eq!(room.exa.searches().len(), 2);
}

#[tokio::test]
async fn a_gate_that_nobody_decides_can_be_set_to_abandon_the_run() {
    let settings = json!({ "author": { "judge": "chat", "gates": { "group": "editors", "abandon_hours": 24 } } });
    let room = Newsroom::set_up(BLOG, settings, &[]).await;
    let run = room.submit().await;
    assert_eq!(run["gates"][0]["groups"], json!(["editors"]));
    tidegate_engine::testing::advance_clock(&room.engine, DAY).await.unwrap();
    assert_eq!(ended(&room.engine, text(&run["id"]).parse().unwrap()).await.output.unwrap()["outcome"], "abandoned");
}

#[tokio::test]
async fn the_log_row_stands_or_falls_with_its_step() {
    let room = newsroom().await;
    let run = room.drafted().await;
    execute(&room.engine, "ALTER TABLE tidegate.steps ADD CHECK (node <> 'save_metadata' OR attempt > 1)").await;
    let run = room.api.approve(&run).await;
    let steps = room.api.of_run(&run, "/steps").await.expect(200);
    assert_eq!(steps["items"].as_array().unwrap().last().unwrap()["attempts"].as_array().unwrap().len(), 2);
    // An upsert hides a second write, so the row's transaction is compared with the step's.
    let together = "tidegate.documents d, tidegate.steps s WHERE s.node = 'save_metadata' AND d.xmin = s.xmin";
    assert_eq!((log(&room.engine).await.len(), count(&room.engine, together).await), (1, 1));
}
