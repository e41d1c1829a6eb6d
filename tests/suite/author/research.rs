//! The four search providers.

use mockito::Matcher;
use serde_json::{Value, json};
use tidegate_author::SOURCES as SOURCE_COLLECTION;
use tidegate_models::Document;

use super::newsroom::*;
use crate::support::{blog::*, http::payload, provider::mock_server, *};

fn report(run: &Value) -> &str {
    text(&payload(run, "outline_review")["report"])
}

fn error(run: &Value) -> &str {
    assert_eq!(run["status"], "failed", "{run:#}");
    text(&run["error"]["message"])
}

fn parameter(name: &str, value: &str) -> Matcher {
    Matcher::UrlEncoded(name.into(), value.into())
}

/// All that the model was given to summarise.
fn read_by_the_model(room: &Newsroom) -> String {
    room.calls(Task::Summary).iter().map(|call| call.prompt().to_owned()).collect()
}

#[tokio::test]
async fn a_retry_repeats_neither_the_search_nor_a_summary() {
    let mut room = Newsroom::without_corpus(&ENGLISH).await;
    let outage = room.exa.server.mock("POST", "/search").with_status(503).create_async().await;
    room.provider.next_call(|call| task(call) == Task::Synthesis).with_status(500).create_async().await;
    // Once the outage has had its one request, the last mock that matches answers.
    let results = ENGLISH.search_results().to_string();
    let search = room.exa.server.mock("POST", "/search").with_body(results).create_async().await;

    assert_mentions(report(&room.submit().await), &["Source 3"]);
    outage.assert_async().await;
    search.assert_async().await;
    assert_eq!((room.calls(Task::Summary).len(), room.calls(Task::Synthesis).len()), (SOURCES, 2));
}

#[tokio::test]
async fn a_broad_topic_gets_more_results() {
    let room = Newsroom::without_corpus(&ENGLISH).await;
    room.submit_on("Queues").await;
    assert_eq!(room.exa.searches()[0]["numResults"], 12);
}

#[tokio::test]
async fn no_sources_or_a_refused_key_is_a_named_failure_and_no_model_is_called() {
    let mut room = Newsroom::without_corpus(&ENGLISH).await;
    for (status, body, expected) in [
        (200, json!({ "results": [] }), ["no sources were found", "--sources"]),
        (
            200,
            json!({ "results": [{ "id": "i", "url": "https://a.example", "title": null }] }),
            ["no sources were found", "reword"],
        ),
        (401, json!({ "error": format!("Invalid API key {EXA_KEY}") }), ["HTTP 401", "EXA_API_KEY"]),
        (402, json!({ "error": "spent", "tag": "NO_MORE_CREDITS" }), ["HTTP 402", "Add credit"]),
    ] {
        let search = room.exa.server.mock("POST", "/search").with_status(status).with_body(body.to_string());
        let search = search.create_async().await;
        let run = room.submit().await;
        assert_mentions(error(&run), &expected);
        assert!(!room.api.of_run(&run, "/trace").await.text.contains(EXA_KEY));
        search.assert_async().await;
    }
    assert_eq!(room.provider.calls(), []);
}

#[tokio::test]
async fn searxng_results_are_fetched_unless_their_host_is_private() {
    for is_allowed in [true, false] {
        let mut web = mock_server().await;
        let result = |path: &str| json!({ "url": format!("{}{path}", web.url()), "title": path, "content": format!("Snippet of {path}.") });
        let results = json!({ "results": [result("/whole"), result("/gone")], "unresponsive_engines": [] });
        let query = Matcher::AllOf(vec![
            parameter("format", "json"),
            parameter("language", "pl"),
            Matcher::Regex("ponawianie".into()),
        ]);
        let search = web.mock("GET", "/search").match_query(query).with_body(results.to_string()).create_async().await;
        let html =
            format!("<html><body><nav>Menu</nav><article><p>{}</p></article></body></html>", POLISH.page.repeat(4));
        let page = web.mock("GET", "/whole").with_header("content-type", "text/html").with_body(html);
        let page = page.expect(is_allowed.into()).create_async().await;
        web.mock("GET", "/gone").with_status(404).create_async().await;
        let allowed = if is_allowed { vec!["127.0.0.1".to_owned()] } else { vec![] };
        let room = Newsroom::set_up(&POLISH, json!({ "search": { "searxng_base_url": web.url() } }), &allowed).await;

        assert_mentions(report(&room.submit().await), &["/whole", "/gone"]);
        assert_mentions(
            &read_by_the_model(&room),
            &["Snippet of /gone.", if is_allowed { POLISH.page } else { "Snippet of /whole." }],
        );
        search.assert_async().await;
        page.assert_async().await;
    }
}

#[tokio::test]
async fn a_searxng_without_json_is_told_how_to_turn_it_on() {
    let mut web = mock_server().await;
    web.mock("GET", "/search").match_query(Matcher::Any).with_status(403).create_async().await;
    let room = Newsroom::set_up(&ENGLISH, json!({ "search": { "searxng_base_url": web.url() } }), &[]).await;
    assert_mentions(error(&room.submit().await), &["HTTP 403", "search.formats"]);
}

#[tokio::test]
async fn wikipedia_needs_no_key_and_gives_each_articles_lead() {
    let mut wiki = mock_server().await;
    let mut answer = async |query: Matcher, body: Value| {
        let mock = wiki.mock("GET", "/w/api.php").match_header("user-agent", Matcher::Regex("^tidegate/".into()));
        mock.match_query(query).with_body(json!({ "query": body }).to_string()).create_async().await
    };
    let queue = json!({ "pageid": 1, "title": "Job queue", "snippet": "A <span>queue</span>" });
    let retry = json!({ "pageid": 2, "title": "Retry (computing)", "snippet": "To <span>retry</span> &amp; wait" });
    let requests = [
        answer(parameter("srsearch", "why asynchronous code needs a job queue retries"), json!({ "search": [queue] }))
            .await,
        answer(parameter("srsearch", "\"job queue\" OR \"retries\""), json!({ "search": [queue, retry] })).await,
        answer(
            parameter("pageids", "1|2"),
            json!({ "pages": [{ "pageid": 1, "extract": ENGLISH.page }, { "pageid": 2 }] }),
        )
        .await,
    ];
    let room = Newsroom::set_up(&ENGLISH, json!({ "search": { "wikipedia_base_url": wiki.url() } }), &[]).await;

    assert_mentions(report(&room.submit().await), &["[Job queue]", &format!("{}/wiki/Job_queue", wiki.url())]);
    assert_mentions(&read_by_the_model(&room), &[ENGLISH.page, "To retry & wait"]);
    for request in requests {
        request.assert_async().await;
    }
}

#[tokio::test]
async fn local_documents_are_searched_by_meaning() {
    let room = Newsroom::set_up(&ENGLISH, json!({ "search": { "provider": "local", "results": 2 } }), &[]).await;
    assert_mentions(error(&room.submit().await), &["no sources were found", "tidegate import sources"]);

    let note =
        |(number, post): (usize, &&str)| Document::new(&format!("notes/{number}.md"), &format!("Note {number}"), post);
    room.import(SOURCE_COLLECTION, ENGLISH.posts.iter().enumerate().map(note).collect()).await;
    assert_mentions(report(&room.submit().await), &["notes/0.md", "notes/1.md"]);
    assert_eq!((room.calls(Task::Summary).len(), room.exa.searches().len()), (2, 0));
}

#[tokio::test]
async fn imported_sources_are_used_when_no_search_is_set_up() {
    let mut wiki = mock_server().await;
    let asked = wiki.mock("GET", Matcher::Any).expect(0).create_async().await;
    let room = Newsroom::set_up(&ENGLISH, json!({ "search": { "wikipedia_base_url": wiki.url() } }), &[]).await;
    room.import(SOURCE_COLLECTION, vec![Document::new("notes/queues.md", "Our notes", ENGLISH.posts[0])]).await;
    assert_mentions(report(&room.submit().await), &["[Our notes]"]);
    asked.assert_async().await;
}
