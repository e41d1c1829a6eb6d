//! What a story is made from, and what its readers are told.

use serde_json::json;

use super::*;

fn article(fact: &str) -> String {
    let prose = "<p>The index keeps each vector in one file, and a search reads only the part that it needs.</p>";
    format!(
        "<title>Tiny</title><nav><a href=/>Home</a></nav><article><h1>Tiny</h1><p>{fact}</p>{}</article>",
        prose.repeat(20)
    )
}

fn most_paragraphs(call: &Call) -> &Value {
    &call.0["response_format"]["json_schema"]["schema"]["properties"]["summary"]["maxItems"]
}

#[tokio::test]
async fn a_teaser_is_summarised_from_its_page_and_is_a_headline_while_that_cannot_be_had() {
    let desk = Desk::with(json!({ "embeddings": false, "follow_links": true }), Router::new()).await;
    let feed = include_str!("teaser.xml").replace("https://example.org", &desk.site.url);
    let input = json!({ "feeds": [desk.site.put("feed", feed)] });
    let digest = desk.digest(input.clone()).await;
    let item = &digest["by_topic"]["Headlines"][0];
    assert_eq!(
        (&item["title"], &item["summary"], &item["basis"], desk.provider.calls().len()),
        (&json!("A tiny vector database"), &json!(""), &json!("headline"), 0)
    );
    assert_mentions(&item["link_error"].to_string(), &["404"]);
    assert_mentions(
        &desk.artifact(&digest, "digest.md").await,
        &["### A tiny vector database\n\n10 Jun 2026 · Headline only · ["],
    );

    desk.site.put("tiny-vectors", article("It fits in 200 lines."));
    assert_eq!(desk.digest(input.clone()).await["items"][0]["basis"], "linked_page");
    desk.site.statuses.lock().unwrap().clear();
    desk.digest(input).await;
    let [call] = &desk.provider.calls()[..] else { panic!("not one call") };
    assert!(call.prompt().contains("It fits in 200 lines.") && most_paragraphs(call) == 3, "{}", call.prompt());
    assert_eq!(*desk.site.statuses.lock().unwrap(), [304]);
}

#[tokio::test]
async fn a_merged_story_is_summarised_from_every_report() {
    let desk = Desk::open().await;
    let report =
        |name: &str, text: &str| desk.site.put(name, rss(&[item("Orion", "https://a.example/orion", "9", text)]));
    let long = report("long", &"Acme released Orion today. ".repeat(2000));
    desk.digest(json!({ "feeds": [long] })).await;
    desk.digest(json!({ "feeds": [long, report("short", "A court has since halted its sale.")] })).await;
    let [_, merged] = &desk.provider.calls()[..] else { panic!("not two calls") };
    assert_mentions(merged.prompt(), &["2 reports", "Acme released Orion", "A court has since halted its sale."]);
}

#[tokio::test]
async fn the_window_ends_on_the_date_that_was_given() {
    let desk = Desk::open().await;
    let items = ["1", "4", "5", "6", "9"].map(|day| item(day, &format!("https://a.example/{day}"), day, "Text"));
    let feeds = [desk.site.put("feed", rss(&items))];
    for (date, expected) in [("2026-06-05", &["5", "4"][..]), ("2026-06-05T07:30:00Z", &["4"])] {
        assert_eq!(
            titles(&desk.digest(json!({ "feeds": feeds, "run_date": date, "backfill_days": 3 })).await),
            expected
        );
    }
}

#[tokio::test]
async fn untidy_answers_make_a_digest_that_reads_well_and_shows_no_engine_error() {
    let desk = Desk::with(json!({ "embeddings": false, "follow_links": true }), Router::new()).await;
    let answer = |title: &str, summary: Value, points: Value| {
        let answer = json!({ "title": title, "summary": summary, "key_points": points, "topics": ["llms"], "article_type": "news" });
        format!("Sure!\n```json\n{answer:#}\n```")
    };
    let told = "Acme Inc. ships a C# SDK (e.g. for max_tokens) at ~$5 [1].\n\nThe source does not say when; see https://a.example/sdk_notes.";
    desk.script.lock().unwrap().extend([
        (
            "SDK",
            answer(
                "**Acme's SDK, v2.1**",
                json!(told),
                json!(["- **Price:** < $6 vs. $9", "• 3 * faster | same size"]),
            ),
        ),
        ("Paywalled", answer("Please sign in", json!([]), json!([]))),
        ("Brief", answer("Brief", json!("Bolt raised $5m."), json!([]))),
    ]);
    desk.script.lock().unwrap().extend(vec![("Hopeless", "I cannot help with that.".to_owned()); 3]);
    let wall = desk.site.put(
        "wall",
        format!("<title>Sign in</title><main><p>{}", "Subscribe today to read all of our reporting. ".repeat(8)),
    );
    let table =
        format!("<table><tr><th>Plan<th>Price<tr><td>Base<td>$5</table><ul><li>Fast</ul>{}", article("It is out."));
    let items = [
        item("SDK", &desk.site.at("sdk"), "9", &table),
        item("Paywalled", &wall, "8", "Read more…"),
        item("Brief", &desk.site.at("gone"), "7", "Bolt raised $5m, it said on Monday […]"),
        item("Hopeless", &desk.site.at("hopeless"), "6", &article("It is late.")),
    ];
    let digest = desk.digest(json!({ "feeds": [desk.site.put("feed", rss(&items)), desk.site.at("lost")] })).await;
    assert_eq!(each(&digest["items"], "basis"), ["text", "teaser", "headline"]);
    let brief = desk.provider.calls().into_iter().find(|call| is_about(call, "Brief")).unwrap();
    assert_eq!(most_paragraphs(&brief), 1);
    let markdown = desk.artifact(&digest, "digest.md").await;
    assert_mentions(
        &markdown,
        &[
            told,
            "### Acme's SDK, v2.1\n",
            "- Price: < $6 vs. $9\n- 3 * faster",
            "### Paywalled",
            "From a teaser",
            "/hopeless>): could not be summarised.",
        ],
    );
    assert_mentions(&digest["errors"].to_string(), &["cannot be used"]);
    for file in [markdown, desk.artifact(&digest, "digest.html").await, desk.artifact(&digest, "digest.atom").await] {
        assert!(
            file.contains("Hopeless") && ["\\", "cannot be used", "retry"].iter().all(|noise| !file.contains(noise)),
            "{file}"
        );
    }
}
