//! What a digest holds and in what order, its language, its review, and its feed's address.

use super::*;
use crate::support::{
    http::{Api, Reply},
    process::Shell,
};

fn story(title: &str, day: &str) -> String {
    item(title, &format!("https://a.example/{title}"), day, "Some text about it.")
}

fn rated(title: &str, topics: Value, interest: &str) -> String {
    let summary = format!("Serwis opisuje dzisiaj nowe wydanie, które nazywa się {title}.");
    json!({ "title": title, "summary": summary, "topics": topics, "article_type": "news", "interest": interest })
        .to_string()
}

fn left_out(digest: &Value) -> Vec<(&str, &str)> {
    each(&digest["left_out"], "title").into_iter().zip(each(&digest["left_out"], "reason")).collect()
}

#[tokio::test]
async fn stories_are_filtered_ranked_capped_and_written_in_the_readers_language() {
    let desk = Desk::open().await;
    let in_english = rated("Wanted", json!(["Go"]), "high").replace(
        "Serwis opisuje dzisiaj nowe wydanie, które nazywa się",
        "The site describes a new release that it calls",
    );
    desk.script.lock().unwrap().extend([
        ("Soup", rated("Soup", json!([]), "none")),
        ("Stew", rated("Stew", json!(["None"]), "none")),
        ("Newest", rated("Newest", json!("rust"), "none")),
        ("Shared", rated("Shared", json!(["Rust"]), "None")),
        ("Older", rated("Older", json!(["Rust"]), "none")),
        ("Wanted", in_english),
        ("Wanted", rated("Wanted", json!(["Go"]), "high")),
    ]);
    let all = [("Soup", "9"), ("Stew", "8"), ("Newest", "7"), ("Older", "6"), ("Shared", "5"), ("Wanted", "4")];
    let feeds = [
        desk.site.put("one", rss(&all.map(|(title, day)| story(title, day)))),
        desk.site.put("two", rss(&[story("Shared", "5")])),
    ];
    let mut input = json!({
        "feeds": feeds, "topics": ["Rust", "Go"], "interests": ["garbage collection"], "language": "pl", "max_items": 3, "only_new": true,
    });
    let digest = desk.digest(input.clone()).await;
    assert_eq!(titles(&digest), ["Wanted", "Shared", "Newest"]);
    assert_eq!(left_out(&digest), [("Soup", "off_topic"), ("Stew", "off_topic"), ("Older", "over_the_cap")]);
    assert_eq!((&digest["items"][0]["interest"], &digest["items"][1]["sources"]), (&json!("high"), &json!(2)));
    let calls = desk.provider.calls();
    assert_mentions(calls[0].prompt(), &["garbage collection", "in Polish", "give an empty list"]);
    assert_eq!(calls.iter().filter(|call| call.prompt().contains("the summary is not in Polish")).count(), 1);
    let (markdown, html) = (desk.artifact(&digest, "digest.md").await, desk.artifact(&digest, "digest.html").await);
    assert!(
        markdown.starts_with("# Przegląd wiadomości, 2026-06-10\n\nWiadomości: 3. Pominięto: 3.\n\n## Go\n"),
        "{markdown}"
    );
    assert!(html.contains("<html lang=\"pl\">") && !html.contains("Soup"), "{html}");

    // What only lacked room comes next time, and nothing is summarised again.
    let next = desk.digest(input.clone()).await;
    assert_eq!((titles(&next), left_out(&next)), (vec!["Older"], vec![]));
    (input["only_new"], input["max_items"], input["keep_off_topic"]) = (json!(false), Value::Null, json!(true));
    assert_eq!(each(&desk.digest(input.clone()).await["by_topic"]["Other"], "title"), ["Soup", "Stew"]);
    assert_eq!(desk.provider.calls().len(), 7);

    for (field, value) in [("language", json!("Klingon")), ("max_items", json!(0)), ("interests", json!([" "]))] {
        let mut bad = input.clone();
        bad[field] = value;
        assert_mentions(&desk.kit.start("digest", bad).await.unwrap_err().to_string(), &[&format!("input.{field}")]);
    }
}

#[tokio::test]
async fn a_review_that_the_config_asks_for_comes_before_any_file_and_strikes_or_restores_stories() {
    let config = json!({ "embeddings": false, "review": true, "max_items": 2, "gates": { "group": "editors", "abandon_hours": 5 } });
    let desk = Desk::with(config, Router::new()).await;
    let feed = desk.site.put("feed", rss(&[story("One", "9"), story("Two", "8"), story("Three", "7")]));
    let input = json!({ "feeds": [feed], "only_new": true, "review": false });
    let ignored = desk.run(input.clone()).await;
    assert_eq!(ignored.gates[0].groups, ["editors"]);
    desk.kit.advance(DAY).await.unwrap();
    let ignored = desk.kit.drive(ignored.id).await.unwrap();
    assert_eq!(
        json!([ignored.title, ignored.outcome, ignored.artifacts]),
        json!(["News digest, 10 June 2026", "rejected", []])
    );
    assert_eq!(count(&desk.engine, "tidegate.news_atom").await, 0);

    let run = desk.run(input.clone()).await;
    let gate = &run.gates[0];
    assert_mentions(gate.payload["digest"].as_str().unwrap(), &["### One", "About Two."]);
    assert_eq!(each(&gate.payload["left_out"], "title"), ["Three (over the cap)"]);
    let (kept, omitted) = (each(&gate.payload["stories"], "id"), each(&gate.payload["left_out"], "id"));
    let refusal = desk.kit.answer(gate, json!({ "action": "approve", "strike": omitted })).await.unwrap_err();
    assert_mentions(&refusal.to_string(), &["decision.strike[0]", &format!("{} (One), {} (Two)", kept[0], kept[1])]);
    let decision = json!({ "action": "approve", "strike": [kept[0]], "restore": ["three"], "note": "Between us." });
    let digest = desk.kit.answer(gate, decision).await.unwrap().output.unwrap();
    assert_eq!(
        (titles(&digest), left_out(&digest), &digest["note"]),
        (vec!["Two", "Three"], vec![("One", "struck")], &json!("Between us."))
    );
    for file in ["digest.md", "digest.html", "digest.atom"] {
        assert!(!desk.artifact(&digest, file).await.contains("About One"), "{file}");
    }
    assert!(!desk.artifact(&digest, "digest.json").await.contains("Between us"));
    assert_eq!(desk.run(input).await.gates[0].payload["stories"], json!([]));

    let patch = json!({ "input": { "run_date": "2026-06-11" } });
    let fork = desk.engine.client().fork(run.id, 1, Some(patch), "operator").await.unwrap();
    let fork = desk.kit.drive(fork).await.unwrap();
    assert_eq!(json!([fork.title, fork.outcome]), json!(["News digest, 11 June 2026", null]));
}

#[tokio::test]
async fn a_feed_keeps_its_address_and_its_earlier_entries_until_the_address_is_renewed() {
    let (site, provider) =
        (Site::start(Router::new()).await, Provider::start(|call, _| summary(call).to_string()).await);
    let mut shell = Shell::on(&database().await);
    shell.set("OPENAI_BASE_URL", provider.url()).set("OPENAI_API_KEY", KEY).set("TIDEGATE_MODEL", "openai/m");
    shell.set("TIDEGATE_ALLOW_HOSTS", "127.0.0.1").set("TIDEGATE__DIGEST__EMBEDDINGS", "false");
    let server = shell.spawn(&["serve", "--workers", "0", "--listen", "127.0.0.1:0"]);
    let anybody = Api { base: server.logged("listening on ").await, key: String::new() };
    shell.set("TIDEGATE_PUBLIC_URL", &anybody.base);
    let path = async |arguments: &[&str]| {
        let run = shell.run(&[&["--json"], arguments].concat()).await.json(0);
        run["output"]["feed_url"].as_str().unwrap().strip_prefix(&anybody.base).unwrap().to_owned()
    };
    let first = path(&["digest-feed", "--project", "team"]).await;
    assert!(
        first.len() == "/public//digest.atom".len() + 64 && anybody.get(&first).await.text.contains("<feed"),
        "{first}"
    );
    for title in ["Monday R&D, 1 < 2", "Tuesday"] {
        let feed = site.put("feed", rss(&[story(title, "")]));
        assert_eq!(
            path(&["digest", "--feed", &feed, "--project", "team", "--max-items", "5", "--language", "en"]).await,
            first
        );
    }
    let reply = anybody.get(&first).await;
    let entries =
        Vec::from_iter(reply.text.split("<entry><title>").skip(1).map(|rest| rest.split('<').next().unwrap()));
    assert_eq!(
        (entries, reply.headers["content-type"].to_str().unwrap()),
        (vec!["Tuesday", "Monday R&amp;D, 1 &lt; 2"], "application/atom+xml")
    );
    // An earlier entry was read and written again, and is escaped no more and no less for it.
    assert_mentions(&reply.text, &["&lt;p&gt;About Monday R&amp;amp;D, 1 &amp;lt; 2."]);
    let unchanged = anybody.request(reqwest::Method::GET, &first).header("if-none-match", &reply.headers["etag"]);
    assert_eq!(Reply::to(unchanged).await.status, 304);

    let others = path(&["--tenant", "other", "digest-feed", "--project", "team"]).await;
    assert!(others != first && !anybody.get(&others).await.text.contains("Monday"));
    let renewed = path(&["digest-feed", "--project", "team", "--renew"]).await;
    assert_eq!(anybody.get(&renewed).await.text, reply.text);
    for gone in [first, renewed.replace(".atom", ".json"), "/public/%00/digest.atom".to_owned()] {
        assert_eq!(anybody.get(&gone).await.status, 404, "{gone}");
    }
    assert_mentions(shell.run(&["digest-feed", "--schedule", "mornign"]).await.refusal(1), &["mornign"]);
}
