use serde_json::json;
use tidegate_author::TOPICS;
use tidegate_engine::Role;
use tidegate_models::Document;

use super::newsroom::*;
use crate::support::{blog::*, http::payload};

#[tokio::test]
async fn an_unfinished_run_of_the_same_tenant_counts_until_it_is_abandoned() {
    let room = Newsroom::without_corpus(&ENGLISH).await;
    let first = room.submit().await;
    let second = room.submit().await;
    let warning = payload(&second, "duplicate_warning");
    assert_eq!(
        (&warning["in_progress"], &warning["run_id"], &warning["score"]),
        (&json!(true), &first["id"], &json!(1.0))
    );

    let other_tenant =
        room.api.with_key(room.engine.tenant("other").create_key("k", Role::Admin, &[]).await.unwrap().key);
    payload(&other_tenant.submit("author", ENGLISH.input()).await, "outline_review");

    room.api.decide(&first, json!({ "action": "abandon" })).await;
    room.api.decide(&second, json!({ "action": "reject" })).await;
    payload(&room.submit().await, "outline_review");
}

#[tokio::test]
async fn the_outline_review_lists_the_three_nearest_articles_below_the_threshold() {
    let room = Newsroom::without_corpus(&ENGLISH).await;
    let titles = [
        "Tomatoes in containers",
        "Growing vegetables in a small space",
        "A tomato garden for beginners",
        "Which plants grow well on a balcony",
        "Watering your tomatoes",
        "Tuning a Postgres index",
    ];
    room.import(TOPICS, titles.map(|title| Document::new(title, title, title).with("date", "2025-01-02")).to_vec())
        .await;

    let run = room.submit_on(ENGLISH.other_topic).await;
    let similar = payload(&run, "outline_review")["similar_articles"].as_array().unwrap();
    let scores: Vec<f64> = similar.iter().map(|article| article["score"].as_f64().unwrap()).collect();
    assert!(scores.len() == 3 && scores.is_sorted_by(|a, b| a >= b), "{similar:?}");
    assert!(
        scores.iter().all(|score| (0.6..0.85).contains(score)) && similar[0]["date"] == "2025-01-02",
        "{similar:?}"
    );
}
