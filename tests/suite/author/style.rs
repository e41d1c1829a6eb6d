use serde_json::json;
use tidegate_author::STYLE;
use tidegate_models::Document;

use super::newsroom::*;
use crate::support::{blog::*, http::payload};

fn post(blog: &Blog, number: usize, source_type: &str) -> Document {
    Document::new(blog.posts[number], "Post", blog.posts[number])
        .with("language", blog.code)
        .with("source_type", source_type)
}

#[tokio::test]
async fn fragments_come_by_language_then_by_origin_then_by_nearness() {
    let room = Newsroom::without_corpus(&POLISH).await;
    // Posts 0 and 1 are on the topic, and post 4 is far from it.
    let polish = [post(&POLISH, 0, "external"), post(&POLISH, 1, "own_text"), post(&POLISH, 4, "own_text")];
    let english = (0..6).map(|number| post(&ENGLISH, number, if number == 4 { "own_text" } else { "external" }));
    room.import(STYLE, english.chain(polish).collect()).await;

    room.api.approve(&room.drafted().await).await;
    let call = &room.calls(Task::Section)[0];
    assert_eq!(fragments(call)[..4], [POLISH.posts[1], POLISH.posts[4], POLISH.posts[0], ENGLISH.posts[4]]);
    assert!(ENGLISH.posts[..2].contains(&fragments(call)[4]), "{:?}", fragments(call));
}

#[tokio::test]
async fn a_topic_of_jargon_is_written_in_the_blogs_language_or_else_in_english() {
    let room = Newsroom::without_corpus(&POLISH).await;
    for (topic, expected) in [("Async Rust", "en"), ("Kubernetes operators", "pl")] {
        let run = room.api.submit("author", json!({ "topic": topic, "keywords": [topic] })).await;
        assert_eq!(payload(&run, "outline_review")["language"], expected);
        room.import(STYLE, vec![post(&POLISH, 0, "own_text")]).await;
    }
}

#[tokio::test]
async fn the_language_follows_the_topic_unless_it_is_given() {
    let room = Newsroom::without_corpus(&ENGLISH).await;
    for (input, tag, name) in [
        (json!({ "topic": "Como cultivar tomates numa varanda pequena", "keywords": ["tomates"] }), "pt", "Portuguese"),
        (json!({ "topic": ENGLISH.topic, "keywords": ["job queue"], "language": "pl" }), "pl", "Polish"),
    ] {
        assert_eq!(payload(&room.api.submit("author", input).await, "outline_review")["language"], tag);
        assert!(room.calls(Task::Outline).pop().unwrap().prompt().contains(name));
    }
}
