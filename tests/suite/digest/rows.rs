use std::{convert::Infallible, io::Write};

use axum::{Router, body::Body, http::StatusCode, response::Redirect, routing::get};
use futures::stream;
use rustix::process::Signal;
use serde_json::{Value, json};
use tidegate_engine::{
    Submission,
    runs::{RunFilter, ScheduleSpec},
    testing::advance_clock,
};
use tidegate_models::{Collection, Search};

use super::*;
use crate::support::{latch::Latch, process::Shell, provider::stream as streamed, tools::Port};

#[tokio::test]
async fn every_format_is_read_and_an_unchanged_source_costs_no_call_and_no_row() {
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    packed.write_all(rss(&[item("Packed", "/posts/packed", "9", "Text")]).as_bytes()).unwrap();
    let packed = packed.finish().unwrap();
    let special = Router::new().route("/moved", get(async || Redirect::permanent("/new/feed.gz")));
    let desk =
        Desk::with(json!({}), special.route("/new/feed.gz", get(async || ([("content-encoding", "gzip")], packed))))
            .await;
    let atom = r#"<feed xmlns="http://www.w3.org/2005/Atom"><entry><title>How to bake bread</title><link href="bread"/><summary>Knead it.</summary><updated>2026-06-08T00:00:00Z</updated></entry></feed>"#;
    let json_feed = json!({ "version": "https://jsonfeed.org/version/1.1", "title": "J", "items": [{ "id": "1", "url": "https://j.example/1", "title": "Comets", "content_text": "Ice.", "date_published": "2026-06-07T00:00:00Z" }] });
    let rdf = r#"<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="http://purl.org/rss/1.0/" xmlns:dc="http://purl.org/dc/elements/1.1/"><channel><title>R</title></channel><item><title>Football</title><link>https://r.example/1</link><description>A draw.</description><dc:date>2026-06-06</dc:date></item></rdf:RDF>"#;
    desk.site.put("blog/atom.xml", atom);
    let page = "<html><head><link rel=alternate type=application/rss+xml title=Comments href=/c><link rel=alternate type=application/atom+xml href=atom.xml>";
    let feeds = [
        desk.site.at("moved"),
        desk.site.put("blog/", page),
        desk.site.put("dated/feed.json", json_feed.to_string()),
        desk.site.put("rdf", rdf),
    ];

    let first = desk.digest(json!({ "feeds": feeds })).await;
    assert_eq!(
        (titles(&first), &first["errors"]),
        (vec!["Packed", "How to bake bread", "Comets", "Football"], &json!([]))
    );
    assert_eq!(
        [&first["items"][0]["original_urls"][0], &first["items"][1]["original_urls"][0]],
        [&desk.site.at("posts/packed"), &desk.site.at("blog/bread")]
    );
    let stats = json!({
        "total_items": 4, "persisted_count": 4, "collection_errors": 0, "topic_distribution": { "LLMs": 4 },
        "source_distribution": { "rss": 4 }, "article_type_distribution": { "news": 3, "tutorial": 1 },
    });
    assert_eq!(
        (&first["stats"], &first["by_topic"]["LLMs"], &first["meta"]["run_date"]),
        (&stats, &first["items"], &json!("2026-06-10T00:00:00Z"))
    );
    let mut file: Value = serde_json::from_str(&desk.artifact(&first, "digest.json").await).unwrap();
    assert_eq!(std::mem::replace(&mut file["feed_url"], first["feed_url"].clone()), Value::Null);
    assert_eq!(file, first);

    let rows = async || {
        let mut rows = Vec::new();
        for table in
            ["news_feeds", "news_entries", "news_summaries", "news_items", "news_published", "documents", "chunks"]
        {
            rows.push(count(&desk.engine, &format!("tidegate.{table}")).await);
        }
        rows
    };
    let before = rows().await;
    desk.site.statuses.lock().unwrap().clear();
    assert_eq!(desk.digest(json!({ "feeds": feeds })).await["items"], first["items"]);
    assert_eq!((desk.provider.calls().len(), rows().await), (4, before));
    assert_eq!(desk.site.statuses.lock().unwrap().iter().filter(|status| **status == 304).count(), 3);

    let query = embedder().embed_one("recipes for the oven").await.unwrap();
    let hits = Collection::new("default", "news").search(desk.engine.pool(), Search::nearest(&query, 1)).await.unwrap();
    assert_eq!(hits[0].title, "How to bake bread");
}

#[tokio::test]
async fn an_item_is_named_by_its_canonical_address_and_merges_across_sources() {
    let desk = Desk::open().await;
    let one = rss(&[
        item("Short", "https://a.example/story?utm_source=one#top", "5", "Brief."),
        item("Version 2", "https://a.example/changes#v2", "9", "Second."),
        item("Version 1", "https://a.example/changes#v1", "8", "First."),
        "<item><title>Guid</title><guid isPermaLink=\"false\">tag:a.example,2026:7</guid><pubDate>4 Jun 2026 08:00:00 GMT</pubDate></item>".to_owned(),
        "<item><description>No title, link or guid.</description><pubDate>3 Jun 2026 08:00:00 GMT</pubDate></item>".to_owned(),
    ]);
    let other = rss(&[item(
        "Long",
        "https://a.example/story?fbclid=2",
        "7",
        "<p>The whole <b>story</b>.</p><script>track()</script>",
    )]);
    let digest = desk.digest(json!({ "feeds": [desk.site.put("one", one), desk.site.put("other", other)] })).await;
    assert_eq!(titles(&digest), ["Long", "Version 2", "Version 1", "(none)", "Guid"]);
    let identities = [
        "https://a.example/story",
        "https://a.example/changes#v2",
        "https://a.example/changes#v1",
        "\nNo title, link or guid.",
        "tag:a.example,2026:7",
    ];
    assert_eq!(each(&digest["items"], "item_id"), identities.map(sha256));
    assert_eq!(digest["items"][0]["published_at"], "2026-06-05T08:00:00Z");
    assert!(
        desk.provider
            .calls()
            .iter()
            .any(|call| call.prompt().ends_with("The whole story.\n\nAnother report: Short\n\nBrief.\n</item>"))
    );
    assert_eq!(
        count(&desk.engine, "tidegate.steps WHERE result::text LIKE '%whole%'").await
            + count(&desk.engine, "tidegate.state_fields WHERE value::text LIKE '%whole%'").await,
        0
    );
}

#[tokio::test]
async fn the_window_leaves_out_old_items_and_counts_undated_ones_from_first_sight() {
    let desk = Desk::open().await;
    let dated = |title: &str, day: &str| item(title, &format!("https://a.example/{title}"), day, "Text");
    let items = [
        dated("Fresh", "3"),
        dated("Old", "2"),
        dated("Undated", ""),
        dated("Garbled", "last Tuesday"),
        dated("Future", "1 Jan 3609 00:00:00 GMT"),
    ];
    let feeds = [desk.site.put("feed", rss(&items))];
    let digest = desk.digest(json!({ "feeds": feeds })).await;
    assert_eq!(
        each(&digest["items"], "published_at"),
        ["2026-06-10T00:00:00Z", "2026-06-10T00:00:00Z", "2026-06-03T08:00:00Z"]
    );
    assert_eq!(each(&digest["errors"], "error_type"), ["unreadable_date"]);
    assert_eq!(titles(&desk.digest(json!({ "feeds": feeds, "backfill_days": 8 })).await)[3], "Old");
    desk.site.put("feed", rss(&items) + " ");
    let later = desk.digest(json!({ "feeds": feeds, "run_date": "2026-06-18" })).await;
    assert_eq!(later["items"], json!([]));
    assert_mentions(&desk.artifact(&later, "digest.md").await, &["Nothing new."]);
}

#[tokio::test]
async fn each_bad_source_is_a_named_gap_and_only_all_of_them_fail_the_run() {
    let (flaky, closed) = (Latch::default(), Port::reserve());
    let tries = flaky.clone();
    let special = Router::new()
        .route("/slow", get(std::future::pending::<()>))
        .route("/endless", get(async || Body::from_stream(stream::repeat(Ok::<_, Infallible>(vec![b' '; 1 << 16])))))
        .route("/loop", get(async || Redirect::temporary("/loop")))
        .route("/broken", get(async || StatusCode::INTERNAL_SERVER_ERROR))
        .route(
            "/flaky",
            get(async move || {
                if tries.tick() < 3 {
                    Err(StatusCode::SERVICE_UNAVAILABLE)
                } else {
                    Ok(rss(&[item("Whole", "", "9", "")]))
                }
            }),
        );
    let desk = Desk::with(json!({ "embeddings": false, "timeout": 5 }), special).await;
    let site = &desk.site;
    let bad = [
        (format!("http://reader:hunter2@127.0.0.1:{}/", closed.number), "connection_error"),
        (site.at("slow"), "timeout"),
        (site.at("endless"), "too_large"),
        (site.at("loop"), "redirect_loop"),
        (site.at("broken"), "http_error"),
        (site.at("gone"), "http_error"),
        (site.put("page", "<html><p>Hello"), "not_a_feed"),
        (site.put("picture", &b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x01\x02"[..]), "not_a_feed"),
        (site.put("cut", "{\"items\": [{"), "parse_error"),
        (site.at("page").replace("127.0.0.1", "[::1]"), "blocked_address"),
    ];
    let feeds = Vec::from_iter(bad.iter().map(|(url, _)| url.clone()).chain([site.at("flaky")]));
    let digest = desk.digest(json!({ "feeds": feeds })).await;
    assert_eq!(
        (titles(&digest), each(&digest["errors"], "error_type")),
        (vec!["Whole"], bad.each_ref().map(|(_, kind)| *kind).to_vec())
    );
    assert_eq!(
        (&digest["stats"]["collection_errors"], &digest["errors"][5]["source_id"]),
        (&json!(10), &json!(site.at("gone")))
    );
    assert!(!digest.to_string().contains("hunter2"));
    assert_mentions(
        &desk.artifact(&digest, "digest.html").await,
        &["What is missing", "answered with an error", "is too large to read"],
    );
    assert_mentions(&digest["errors"].to_string(), &["404 Not Found", "limits.fetched_bytes"]);

    let failed = desk.run(json!({ "feeds": [site.at("gone"), site.at("page")] })).await;
    assert_mentions(&failed.error.unwrap().message, &["none of the 2 sources", "404"]);
    site.put("gone", rss(&[item("Back", "", "9", "")]));
    desk.engine.client().retry(failed.id, "operator").await.unwrap();
    assert_eq!(titles(&desk.kit.drive(failed.id).await.unwrap().output.unwrap()), ["Back"]);
}

#[tokio::test]
async fn an_invalid_summary_is_asked_for_twice_more_and_a_bad_item_loses_no_other() {
    let desk = Desk::open().await;
    let answer = |topic: &str, points: usize| {
        json!({ "title": "T", "summary": "One. Two.", "key_points": vec!["P."; points], "topics": [topic], "article_type": "news" }).to_string()
    };
    for (title, text) in [
        ("Hopeless", answer("Gossip", 3)),
        ("Hopeless", answer("Rust", 6)),
        ("Hopeless", "No.".into()),
        ("Mended", answer("Rust", 9)),
        ("Mended", answer("rust", 3)),
    ] {
        desk.script.lock().unwrap().push((title, text));
    }
    execute(&desk.engine, "ALTER TABLE tidegate.news_items ADD CHECK (title <> 'Refused')").await;
    let items = [("Hopeless", "9"), ("Mended", "8"), ("Refused", "7"), ("Fine", "6")]
        .map(|(title, day)| item(title, &format!("https://a.example/{title}"), day, "Text"));
    let digest = desk.digest(json!({ "feeds": [desk.site.put("feed", rss(&items))], "topics": ["Go", "Rust"] })).await;
    assert_eq!(
        (titles(&digest), each(&digest["errors"], "error_type")),
        (vec!["T", "Refused", "Fine"], vec!["summary_error", "persist_error"])
    );
    assert_eq!(
        (&digest["items"][0]["summary"], &digest["items"][0]["topics"]),
        (&json!("One. Two."), &json!(["Rust"]))
    );
    assert_mentions(each(&digest["errors"], "error_message")[0], &["https://a.example/Hopeless", "3 answers"]);
    let asked = Vec::from_iter(desk.provider.calls().into_iter().filter(|call| is_about(call, "Hopeless")));
    assert!(
        asked.len() == 3
            && asked[1].prompt().contains("not one of: Go, Rust")
            && asked[2].prompt().contains("`key_points` has 6")
    );
    assert_eq!((&digest["stats"]["persisted_count"], count(&desk.engine, "tidegate.news_items").await), (&json!(2), 2));
}

#[tokio::test]
async fn new_content_or_another_model_is_summarised_anew_and_the_archive_keeps_its_dates() {
    let desk = Desk::open().await;
    let feeds = [desk.site.put(
        "feed",
        rss(&[item("First", "https://a.example/1", "5", "Text"), item("Same", "https://a.example/2", "4", "Text")]),
    )];
    let dates = async || {
        let query = sqlx::query_scalar::<_, Vec<String>>(
            "SELECT array_agg(published_at || ' ' || created_at ORDER BY item_id) FROM tidegate.news_items",
        );
        query.fetch_one(desk.engine.pool()).await.unwrap()
    };
    desk.digest(json!({ "feeds": feeds })).await;
    let before = dates().await;
    desk.site.put(
        "feed",
        rss(&[
            item("Updated", "https://a.example/1", "9", "New text"),
            item("Same", "https://a.example/2", "4", "Text"),
        ]),
    );
    assert_eq!(titles(&desk.digest(json!({ "feeds": feeds })).await), ["Updated", "Same"]);
    assert_eq!(
        (
            desk.provider.calls().len(),
            dates().await,
            count(&desk.engine, "tidegate.news_items WHERE title = 'Updated'").await
        ),
        (3, before, 1)
    );

    let other =
        Desk::on(desk.url.clone(), json!({ "embeddings": false, "model": "openai/other" }), desk.site.clone()).await;
    other.digest(json!({ "feeds": feeds })).await;
    assert_eq!(other.provider.calls().len(), 2);
    other
        .engine
        .tenant("stranger")
        .submit(Submission::new("digest", json!({ "feeds": feeds, "run_date": TODAY })))
        .await
        .unwrap();
    other.kit.advance(DAY).await.unwrap();
    assert_eq!(other.provider.calls().len(), 4);
}

#[tokio::test]
async fn a_schedule_publishes_each_item_once_and_is_dated_by_its_tick() {
    let site = Site::start(Router::new()).await;
    let feed =
        site.put("feed", rss(&[item("One", "https://a.example/1", "", "Text")])).replace("127.0.0.1", "localhost");
    let desk = Desk::on(database().await, json!({ "embeddings": false, "feeds": [feed] }), site).await;
    let client = desk.engine.client();
    client.set_schedule("daily", ScheduleSpec::new("0 7 * * *", "digest", json!({ "only_new": true }))).await.unwrap();
    let next_day = async || {
        advance_clock(&desk.engine, DAY).await.unwrap();
        desk.kit.advance(Default::default()).await.unwrap();
        client.runs(&RunFilter::default()).await.unwrap().items[0].output.clone().unwrap()
    };
    let first = next_day().await;
    assert!(
        titles(&first) == ["One"] && first["meta"]["run_date"].as_str().unwrap().ends_with("T07:00:00Z"),
        "{first}"
    );
    desk.site.put(
        "feed",
        rss(&[item("One", "https://a.example/1", "", "Text"), item("Two", "https://a.example/2", "", "Text")]),
    );
    assert_eq!(titles(&next_day().await), ["Two"]);
    let now = chrono::Utc::now() + 3 * DAY;
    assert_eq!(titles(&desk.digest(json!({ "only_new": true, "run_date": now })).await), ["Two", "One"]);
}

#[tokio::test]
async fn markup_in_a_feed_or_a_summary_stays_text_in_every_file() {
    let desk = Desk::open().await;
    let attack = "<script>alert(1)</script> [x](javascript:1) ![](https://evil.example/p.png) <img src=x onerror=1>";
    let answer = json!({ "title": attack, "summary": [attack, "# Heading"], "key_points": [attack, "b", "c"], "topics": ["<i>"], "article_type": "news" });
    desk.script.lock().unwrap().push(("", answer.to_string()));
    let feed = desk.site.put("feed", rss(&[item("<b>Bold</b>", "javascript:alert(1)", "9", attack)]));
    let digest = desk.digest(json!({ "feeds": [feed, desk.site.at("<script>")], "topics": ["<i>"] })).await;
    assert_eq!(digest["items"][0]["original_urls"], json!([]));
    let html = desk.artifact(&digest, "digest.html").await;
    assert!(
        html.contains("&lt;script&gt;alert(1)")
            && ["<script", "<img", "<i>", "href=\"java"].iter().all(|live| !html.contains(live)),
        "{html}"
    );
    assert_mentions(&desk.artifact(&digest, "digest.md").await, &[r"\<script\>alert", r"\[x\]", r"\# Heading"]);
    let atom = desk.artifact(&digest, "digest.atom").await;
    assert_mentions(&atom, &["<title>&lt;script&gt;", "&lt;p&gt;&amp;lt;script"]);
    assert_eq!(
        desk.digest(json!({ "feeds": [desk.site.put("own", atom)], "run_date": "2026-06-10" })).await["stats"]["total_items"],
        1
    );
}

#[tokio::test]
async fn a_worker_that_is_killed_costs_only_the_five_calls_in_flight() {
    let (site, arrived) = (Site::start(Router::new()).await, Latch::default());
    let items = Vec::from_iter(
        (0..50).map(|number| item(&format!("Item {number}"), &format!("https://a.example/{number}"), "", "Text")),
    );
    let (feed, calls) = (site.put("feed", rss(&items)), arrived.clone());
    let answer = async move |axum::Json(request)| {
        if (31..=35).contains(&calls.tick()) {
            std::future::pending::<()>().await;
        }
        ([("content-type", "text/event-stream")], streamed(&summary(&Call(request)).to_string()))
    };
    let (provider, url) = (serve(Router::new().fallback(answer)).await, database().await);
    let mut shell = Shell::on(&url);
    shell.set("OPENAI_BASE_URL", provider).set("TIDEGATE_MODEL", "openai/m").set("TIDEGATE_ALLOW_HOSTS", "127.0.0.1");
    shell.write("tidegate.toml", "[digest]\nembeddings = false\n[worker]\nlease_seconds = 4");
    shell.write("subs.opml", format!("<opml><body><outline xmlUrl=\"{feed}\"/></body></opml>"));
    let doomed = shell.spawn(&["digest", "--opml", "subs.opml", "--days", "1"]);
    let run = doomed.logged("Run ").await;
    arrived.reached(35).await;

    // With all five places taken, another run on another worker gets none.
    let feed = site.put("second", rss(&[item("Other", "https://b.example/", "", "Text")]));
    let second = shell.spawn(&["digest", "--feed", &feed]);
    until("it waits for the limit", async || shell.run(&["stuck"]).await.stdout.contains("`digest/summaries` is full"))
        .await;
    assert_eq!(arrived.count(), 35);
    doomed.signal(Signal::KILL);
    let resumed = shell.run(&["--json", "resume", &run, "--out", "out"]).await.json(0);
    second.finish().await.expect(0);
    assert_eq!((&resumed["output"]["stats"]["total_items"], arrived.count()), (&json!(50), 50 + 5 + 1));
    assert!(["json", "md", "html", "atom"].iter().all(|kind| shell.path(&format!("out/digest.{kind}")).exists()));
}

#[tokio::test]
async fn bad_input_is_refused_before_anything_runs() {
    let shell = Shell::on(&database().await);
    shell.write("cut.opml", "<opml><body><outline xmlUrl=\"https://a.example/feed\"/><outl");
    for (arguments, expected) in [
        (&["digest"][..], "--feed URL"),
        (&["digest", "--opml", "cut.opml"], "cut.opml: it is broken after 1 feeds"),
        (&["digest", "--opml", "none.opml"], "cannot read none.opml"),
        (&["digest", "--feed", "file:///etc/hosts"], "input.feeds[0]"),
        (&["digest", "--mailbox", "work"], "[digest.mailboxes.NAME]"),
        (&["digest", "--feed", "https://a.example", "--date", "03/04/2026"], "input.run_date"),
    ] {
        assert_mentions(shell.run(arguments).await.refusal(2), &[expected]);
    }
    assert_eq!(shell.run(&["runs"]).await.expect(0), "No runs.");
}

#[tokio::test]
async fn the_configs_feeds_are_one_tenants_and_their_queries_are_shown_to_nobody() {
    let site = Site::start(Router::new()).await;
    let feed =
        site.put("feed", rss(&[item("One", "https://a.example/1", "", "Text")])).replace("127.0.0.1", "localhost");
    let feeds = [format!("{feed}?token=hunter2"), format!("{feed}-gone?token=hunter2")];
    let desk =
        Desk::on(database().await, json!({ "embeddings": false, "feeds": feeds, "allow_hosts": [] }), site).await;
    let (run, client) = (desk.run(json!({})).await, desk.engine.client());
    let said =
        json!([run.output, client.events(run.id).await.unwrap(), client.all_steps(run.id).await.unwrap()]).to_string();
    assert_mentions(&said, &["One", "-gone?…", "404"]);
    assert!(!said.contains("hunter2"), "{said}");

    let stranger = desk.engine.tenant("stranger");
    let refusal = stranger.submit(Submission::new("digest", json!({}))).await.unwrap_err().to_string();
    assert!(refusal.contains("for this tenant") && !refusal.contains("localhost"), "{refusal}");
    // Nor does the config's trust in a private host pass to another who names the feed.
    let run =
        stranger.submit(Submission::new("digest", json!({ "feeds": [feeds[0]], "run_date": TODAY }))).await.unwrap();
    desk.kit.advance(DAY).await.unwrap();
    assert_mentions(&json!(stranger.all_steps(run.id).await.unwrap()).to_string(), &["is a private address"]);
    assert_eq!(desk.provider.calls().len(), 1);
}
