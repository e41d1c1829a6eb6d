use axum::Router;
use serde_json::{Value, json};
use tidegate_digest::feeds_in_opml;

use super::*;

#[tokio::test]
#[ignore = "needs TIDEGATE_TEST_DATA"]
async fn every_real_feed_gives_its_items_in_the_right_characters() {
    let read = |name: &str| std::fs::read(test_data("feeds").join(name)).unwrap();
    let index: Vec<Value> = serde_json::from_slice(&read("expected/index.json")).unwrap();
    let (opml, index): (Vec<_>, Vec<_>) = index.into_iter().partition(|entry| entry["file"] == "nnw_Subs.opml");
    assert_eq!(json!(feeds_in_opml(&read("nnw_Subs.opml")).unwrap().0.len()), opml[0]["items"]);

    let desk = Desk::with(json!({}), Router::new()).await;
    let name = |entry: &Value| entry["file"].as_str().unwrap().to_owned();
    let feeds = Vec::from_iter(index.iter().map(|entry| desk.site.put(&name(entry), read(&name(entry)))));
    let digest = desk.digest(json!({ "feeds": feeds, "backfill_days": 36_500 })).await;
    assert_eq!(
        each(&digest["errors"], "source_id"),
        ["feedrs_rss_2.0_invalid_1.xml", "nnw_allthis-partial.json"].map(|file| desk.site.at(file))
    );
    for (entry, feed) in index.iter().zip(&feeds) {
        let query =
            sqlx::query_as("SELECT coalesce(title, ''), content FROM tidegate.news_entries WHERE source_id = $1");
        let stored: Vec<(String, String)> = query.bind(feed).fetch_all(desk.engine.pool()).await.unwrap();
        let expected = entry["items"].as_u64().unwrap_or(if feed.contains("InvalidDate") { 2 } else { 0 });
        assert_eq!(stored.len() as u64, expected, "{feed}");
        for text in stored.iter().flat_map(|(title, content)| [title, content]) {
            assert!(["\u{fffd}", "Ã©", "Ã¤", "â€"].iter().all(|garbled| !text.contains(garbled)), "{feed}: {text}");
        }
        let snapshot =
            test_data("feeds/expected").join(name(entry).rsplit_once('.').unwrap().0.to_owned() + ".serde.json");
        let snapshot: Value =
            std::fs::read(snapshot).map(|bytes| serde_json::from_slice(&bytes).unwrap()).unwrap_or_default();
        for title in
            snapshot["entries"].as_array().into_iter().flatten().filter_map(|entry| entry["title"]["content"].as_str())
        {
            let title = Vec::from_iter(title.split_whitespace()).join(" ");
            assert!(stored.iter().any(|(stored, _)| *stored == title), "{feed}: {title} is not in {stored:?}");
        }
    }
    let merged =
        digest["items"].as_array().unwrap().iter().filter(|item| item["original_urls"].as_array().unwrap().len() > 1);
    assert_eq!(Vec::from_iter(merged.map(|item| &item["original_urls"])), [&Value::Null; 0], "of {}", digest["stats"]);
}
