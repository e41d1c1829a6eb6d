use rustix::process::Signal;
use serde_json::json;
use tidegate_engine::Engine;

use super::{AUTHOR, mock_services};
use crate::{
    author::newsroom::{fragments, text},
    support::{blog::*, http::payload, process::Shell, provider::Provider, *},
};

#[tokio::test]
async fn one_command_writes_an_article_from_folders_that_stay_the_runs_own() {
    let url = database().await;
    let mut shell = Shell::on(&url);
    let (provider, exa) = mock_services(&mut shell).await;
    let options = ["--sources", "posts", "--style", "posts", "--yes", "--out", "out"];
    let finished = shell.run(&[&AUTHOR[..], &options].concat()).await;

    assert_mentions(finished.expect(0), &["outcome: published", "✓ word_count"]);
    assert_mentions(
        &finished.stderr,
        &["▸ research", "⏸ outline_review", "corpus has 6 of the 10", "Wrote out/article.md"],
    );
    for (file, expected) in [
        ("article.md", ENGLISH.title),
        ("article.html", "<h2>"),
        ("research.md", &source_url(0)),
        ("unverified.md", "the sources bear out"),
    ] {
        assert_mentions(&std::fs::read_to_string(shell.path("out").join(file)).unwrap(), &[expected]);
    }
    let writing = unjudged(&provider).pop().unwrap();
    assert!(exa.searches().is_empty() && fragments(&writing).contains(&ENGLISH.posts[0]));
    let engine = Engine::builder().connect(&url).await.unwrap();
    assert_eq!(count(&engine, "tidegate.collections WHERE run_id IS NULL AND name <> 'topics'").await, 0);
}

#[tokio::test]
async fn yes_leaves_a_draft_with_a_contradicted_fact_to_a_person() {
    let mut shell = Shell::on(&database().await);
    let _services = mock_services(&mut shell).await;
    let stubborn = Provider::start(|call, number| match task(call) {
        Task::Correction => serde_json::json!({ "sentence": ENGLISH.sentence }).to_string(),
        Task::Judge if data(call)["claim"] == ENGLISH.sentence => ruling("CONTRADICTED", "A broker stores messages"),
        _ => ENGLISH.answer(call, number),
    })
    .await;
    shell.set("OPENAI_BASE_URL", stubborn.url()).set("MIN_WORD_COUNT", "20");
    let parked = shell.run(&[&AUTHOR[..], &["--yes"]].concat()).await;
    parked.expect(3);
    assert_mentions(&parked.stderr, &["draft_review", "the blocking check `facts` failed", "contradicted"]);
}

#[tokio::test]
async fn without_a_terminal_a_run_parks_and_goes_on_by_command_and_ctrl_c_loses_nothing() {
    let mut shell = Shell::on(&database().await);
    let (mut provider, exa) = mock_services(&mut shell).await;
    let parked = shell.run(&[&AUTHOR[..], &["--json"]].concat()).await;
    let run = parked.json(3);
    let (id, gate) = (text(&run["id"]), text(&run["gates"][0]["id"]));
    assert_mentions(&parked.stderr, &[&format!("tidegate decide {gate} approve"), &format!("tidegate resume {id}")]);
    assert_eq!(shell.run(&["show", id, "--json"]).await.json(0), run);
    assert_mentions(shell.run(&["show", id]).await.expect(0), &["Waiting at outline_review", ENGLISH.subheading]);
    assert_mentions(shell.run(&["gates"]).await.expect(0), &[gate, "outline_review"]);
    assert_mentions(shell.run(&["runs", "--status", "waiting"]).await.expect(0), &[id]);
    assert_eq!(shell.run(&["runs", "--tenant", "other"]).await.expect(0), "No runs.");

    shell.write("outline.md", "\u{feff}# A job queue\r\n\r\n## Mine\r\n");
    shell.run(&["decide", gate, "approve", "--outline", "outline.md"]).await.expect(0);
    assert_mentions(shell.run(&["decide", gate, "reject"]).await.refusal(2), &["already decided"]);
    let (hanging, release) = provider.hang_next(|call| is_for(call, "Mine")).await;
    let resumed = shell.spawn(&["resume", id, "--yes"]);
    hanging.reached(1).await;
    resumed.signal(Signal::INT);
    let interrupted = resumed.finish().await;
    drop(release);
    interrupted.expect(130);
    assert_mentions(&interrupted.stderr, &[&format!("tidegate resume {id}")]);

    let run = shell.run(&["resume", id, "--json"]).await.json(3);
    assert_mentions(text(&payload(&run, "draft_review")["draft"]), &["# A job queue\n", "## Mine\n"]);
    // Two sections and the meta description, and the one call that was in flight.
    assert_eq!((unjudged(&provider).len(), exa.searches().len()), (CALLS_TO_PLAN + 4, 1));
}

#[tokio::test]
async fn submit_only_enqueues_and_a_key_makes_it_safe_to_repeat() {
    let shell = Shell::on(&database().await);
    shell.write("brief.json", ENGLISH.input().to_string());
    let submit = ["submit", "author", "--input", "@brief.json", "--key", "week-52"];
    let id = shell.run(&submit).await.expect(0).to_owned();
    assert_eq!(shell.run(&submit).await.expect(0), id);
    let runs = shell.run(&["runs", "--json"]).await.json(0);
    let [run] = &runs["items"].as_array().unwrap()[..] else { panic!("{runs}") };
    assert_eq!((text(&run["id"]), text(&run["status"])), (&*id, "queued"));
}

#[tokio::test]
async fn imports_say_what_they_changed_and_skipped_and_can_be_searched() {
    let mut shell = Shell::on(&database().await);
    let _services = mock_services(&mut shell).await;
    shell.write("posts/LICENSE-MIT.txt", "Permission is granted.");
    shell.write("posts/photo.png", [0x89, b'P', b'N', b'G', 0]);
    let import = async |collection, path| {
        let summary = shell.run(&["import", collection, path, "--json"]).await.json(0);
        let skipped: Vec<_> = summary["skipped"].as_array().unwrap().iter().map(|skipped| &skipped["path"]).collect();
        json!([summary["added"], summary["updated"], summary["unchanged"], skipped])
    };
    let skipped = ["posts/LICENSE-MIT.txt", "posts/photo.png"];
    assert_eq!(import("style", "posts").await, json!([6, 0, 0, skipped]));
    shell.write("posts/0.md", "Rewritten from the first word to the last.");
    shell.write("posts/new.txt", POLISH.posts[0]);
    assert_eq!(import("style", "posts").await, json!([1, 1, 5, skipped]));

    shell.write(
        "catalogue.csv",
        format!("\u{feff}Tytuł;Data\r\n{};24.03.2025\r\nInne;25.03.2025\r\n", POLISH.other_topic),
    );
    assert_eq!(import("topics", "catalogue.csv").await, json!([2, 0, 0, []]));
    assert_eq!(import("topics", "catalogue.csv").await, json!([0, 0, 2, []]));
    let found = shell.run(&["search", "topics", ENGLISH.other_topic, "--json"]).await.json(0);
    assert_eq!(
        (text(&found["items"][0]["title"]), text(&found["items"][0]["metadata"]["date"])),
        (POLISH.other_topic, "2025-03-24")
    );
}

#[tokio::test]
async fn init_writes_a_config_that_loads_and_never_overwrites_one() {
    let shell = Shell::new();
    shell.run(&["init"]).await.expect(0);
    assert_mentions(shell.run(&["graph", "author"]).await.expect(0), &["outline_review"]);
    shell.write("tidegate.toml", "broken");
    assert_mentions(shell.run(&["init"]).await.refusal(2), &["tidegate.toml", "exists", "--config"]);
    assert_eq!(std::fs::read_to_string(shell.path("tidegate.toml")).unwrap(), "broken");
    assert_mentions(shell.run(&["completions", "bash"]).await.expect(0), &["complete -F", "--budget-usd"]);
    assert!(!shell.path("home").exists());
}

#[tokio::test]
async fn serve_listens_on_the_port_that_its_host_names_unless_a_flag_says_otherwise() {
    let mut shell = Shell::on(&database().await);
    shell.set("PORT", "0");
    assert!(shell.spawn(&["serve"]).logged("listening on ").await.starts_with("http://0.0.0.0:"));
    assert!(
        shell
            .spawn(&["serve", "--listen", "127.0.0.1:0"])
            .logged("listening on ")
            .await
            .starts_with("http://127.0.0.1:")
    );
}
