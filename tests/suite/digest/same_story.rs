use axum::Router;
use serde_json::json;

use super::*;

/// The pairs are model-written and model-labelled. With `--nocapture`, this prints the table in `docs/digest.md`.
#[tokio::test]
async fn the_same_story_under_two_addresses_merges_and_a_like_one_does_not() {
    let pairs = Vec::from_iter(include_str!("same_story.tsv").lines().map(|line| Vec::from_iter(line.split('\t'))));
    let (url, site) = (database().await, Site::start(Router::new()).await);
    let feed = |side: usize| {
        let items = pairs.iter().enumerate().map(|(number, pair)| {
            item(pair[side], &format!("https://{side}.example/{}/{number}", pair[0]), "9", pair[side + 1])
        });
        site.put(&side.to_string(), rss(&Vec::from_iter(items)))
    };
    let mut merged = (0, 0);
    for config in [
        json!({ "merge_threshold": 0.7 }),
        json!({ "merge_threshold": 0.75 }),
        json!({ "merge_threshold": 0.9 }),
        json!({ "merge_threshold": 0.85 }),
        json!({}),
    ] {
        let digest = Desk::on(url.clone(), config.clone(), site.clone())
            .await
            .digest(json!({ "feeds": [feed(1), feed(3)] }))
            .await;
        let stories = digest["items"]
            .as_array()
            .unwrap()
            .iter()
            .map(|item| item["original_urls"].as_array().unwrap())
            .filter(|urls| urls.len() > 1);
        let (right, wrong): (Vec<_>, Vec<_>) = stories.partition(|urls| {
            urls.len() == 2
                && urls[0].to_string()[18..] == urls[1].to_string()[18..]
                && urls[0].to_string().contains("same")
        });
        merged = (right.len(), wrong.len());
        println!("{config}: {} of 12 merged, {} wrongly", merged.0, merged.1);
    }
    assert!(merged.0 >= 8 && merged.1 == 0, "{merged:?}");
}

#[tokio::test]
async fn the_parts_of_one_sources_series_stay_apart() {
    let desk = Desk::with(json!({}), Router::new()).await;
    let parts = ["one", "two"].map(|part| {
        item(&format!("Async Rust, part {part}"), &format!("https://a.example/{part}"), "9", "A series on async Rust.")
    });
    assert_eq!(titles(&desk.digest(json!({ "feeds": [desk.site.put("feed", rss(&parts))] })).await).len(), 2);
}
