//! All that the five pipelines need around them, for tests that run them together in real processes.

use axum::{
    Json, Router,
    extract::Path,
    routing::{get, post},
};
use serde_json::{Value, json};

use super::{
    blog::ENGLISH,
    process::Shell,
    provider::{Call, KEY},
};
use crate::{digest, research, study, validate};

pub const PIPELINES: [&str; 5] = ["author", "digest", "research", "study", "validate"];

/// Exa, OpenAlex, arXiv, the blog's posts, and a feed for any name.
pub fn services<S: Clone + Send + Sync + 'static>() -> Router<S> {
    let feed = async |Path(name): Path<String>| {
        let item = |topic: &str| {
            let link = format!("https://news.example/{name}/{}", topic.len());
            digest::item(&format!("{topic} ({name})"), &link, "9", &format!("{topic}, as told for {name}."))
        };
        digest::rss(&[ENGLISH.topic, ENGLISH.other_topic].map(item))
    };
    Router::new()
        .route("/search", post(async || Json(ENGLISH.search_results())))
        .route("/works", get(async || Json(json!({ "results": research::works(6) }))))
        .route("/api/query", get(async || research::atom("")))
        .route("/posts/{number}", get(async |Path(number): Path<usize>| ENGLISH.posts[number]))
        .route("/feeds/{name}", get(feed))
}

/// What a well-behaved model says to any call of any pipeline. It finds every study risky, so that each is reviewed.
pub fn answer(call: &Call) -> String {
    let asks = |words: &str| call.0["messages"][0]["content"].as_str().unwrap().lines().next().unwrap().contains(words);
    let has_field = |name: &str| call.0["response_format"]["json_schema"]["schema"]["properties"].get(name).is_some();
    match () {
        () if has_field("key_points") => digest::summary(call).to_string(),
        () if has_field("risk_level") => study::risk("high"),
        () if has_field("issues") => json!({ "issues": [] }).to_string(),
        () if has_field("recommendation") => {
            json!({ "recommendation": "approve", "confidence": 0.8, "reasoning": "See the findings." }).to_string()
        }
        () if asks("Bible study") || asks("final study") => "A text, with Sl 23:1.".to_owned(),
        () if has_field("verdict") => ENGLISH.answer(call, 1),
        () if asks("The user's message is JSON") => research::answer(call, |_| None),
        () => ENGLISH.answer(call, 1),
    }
}

/// Points `shell` at the provider and the [`services`] at `url`.
pub fn point_at(shell: &mut Shell, url: &str) {
    for service in ["OPENAI", "EXA", "OPENALEX", "ARXIV"] {
        shell.set(&format!("{service}_BASE_URL"), url);
    }
    shell.set("TIDEGATE_MODEL", "openai/mock").set("OPENAI_API_KEY", KEY).set("EXA_API_KEY", KEY);
    shell.set("TIDEGATE__RESEARCH__JUDGE", "chat").set("TIDEGATE__RESEARCH__ARXIV_SECONDS", "0");
    shell.set("TIDEGATE_ALLOW_HOSTS", "127.0.0.1").set("TIDEGATE__AUTHOR__JUDGE", "chat");
}

/// Imports a style corpus, a Bible and a medical knowledge base.
pub async fn stock(shell: &Shell, url: &str) {
    shell.write("bible.tsv", study::PSALM);
    shell.write("medical.json", validate::knowledge_base());
    let posts = Vec::from_iter((0..ENGLISH.posts.len()).map(|number| format!("{url}/posts/{number}")));
    let style = Vec::from_iter(["style"].into_iter().chain(posts.iter().map(String::as_str)));
    for import in [&["bible", "bible.tsv"][..], &["medical", "medical.json"], &style] {
        shell.run(&[&["import"], import].concat()).await.expect(0);
    }
}

/// An input that no cache answers, unless `name` was used before.
pub fn input(pipeline: &str, name: &str, url: &str) -> Value {
    match pipeline {
        "author" => ENGLISH.input(),
        "digest" => json!({ "feeds": [format!("{url}/feeds/{name}")], "run_date": "2026-06-10" }),
        "research" => json!({ "query": research::QUESTION, "research_goal": name }),
        "study" => json!({ "book": "Sl", "chapter": 23, "fresh": true }),
        _ => json!({ "html": validate::PAGE, "url": format!("https://a.example/{name}") }),
    }
}

/// Whether `output` is what `pipeline` makes here once every gate is approved.
pub fn is_whole(pipeline: &str, output: &Value) -> bool {
    match pipeline {
        "author" => output["outcome"] == "published",
        "digest" => output["items"].as_array().is_some_and(|items| items.len() == 2),
        "research" => output["verdict"] == "verified",
        "study" => output["final_analysis"].is_string() && output["hitl_status"] == "approved",
        _ => output["status"] == "approved",
    }
}
