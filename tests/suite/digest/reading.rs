//! Feeds and mail whose dates, identities or markup are not as they should be.

use axum::{http::header::RETRY_AFTER, routing::get};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use super::*;
use crate::sources::input;

fn notice(title: &str, guid: &str, day: &str) -> String {
    item(title, "https://a.example/current", day, &format!("All about {title}."))
        .replace("<link>", &format!("<guid>{guid}</guid><link>"))
}

#[tokio::test]
async fn items_that_share_a_link_stay_apart_together_or_one_after_another() {
    let desk = Desk::open().await;
    let digest =
        desk.digest(json!({ "feeds": [desk.site.put("one", input("one-link.xml"))], "run_date": "2024-03-07" })).await;
    assert_eq!(
        titles(&digest),
        ["Crane two is out of service", "Dredging closes the north channel", "New fuel prices at the marina"]
    );

    for (name, guids) in [("own", ["a", "b", "c"]), ("none", [""; 3])] {
        let mut seen = Vec::new();
        for listed in [&[0][..], &[1], &[2, 1], &[2]] {
            let items = listed.iter().map(|n| notice(["Crane", "Fuel", "Tides"][*n], guids[*n], ["5", "6", "7"][*n]));
            let feed =
                desk.site.put(name, rss(&Vec::from_iter(items)).replace("a.example", &format!("{name}.example")));
            seen.push(titles(&desk.digest(json!({ "feeds": [feed], "only_new": true })).await).join("+"));
        }
        assert_eq!(seen, ["Crane", "Fuel", "Tides", ""], "{name}");
    }
}

#[tokio::test]
async fn old_items_are_no_news_however_their_dates_are_spelled() {
    let desk = Desk::open().await;
    let feeds = [desk.site.put("old", input("old-dates.xml"))];
    let today = desk.digest(json!({ "feeds": feeds })).await;
    assert_eq!((&today["items"], &today["errors"]), (&json!([]), &json!([])));

    // As the last release left them.
    execute(
        &desk.engine,
        "UPDATE tidegate.news_entries SET published_at = '2026-06-09'; UPDATE tidegate.news_feeds SET etag = NULL",
    )
    .await;
    let then = desk.digest(json!({ "feeds": feeds, "run_date": "2024-03-07" })).await;
    assert_eq!(Vec::from_iter(each(&then["items"], "published_at").iter().map(|time| &time[..10])), ["2024-03-05"; 9]);
}

#[tokio::test]
async fn a_bad_tag_or_date_costs_at_most_its_item_and_every_digest_says_so() {
    let desk = Desk::open().await;
    let digest = desk.digest(json!({ "feeds": [desk.site.put("raw", input("raw-html.xml"))] })).await;
    assert_eq!((titles(&digest).len(), &digest["errors"]), (3, &json!([])));
    assert_mentions(
        &String::from_iter(desk.provider.calls().iter().map(Call::prompt)),
        &["white again. Visits resume in May."],
    );

    let broken = item("Broken", "https://a.example/3", "9", "").replace("<link>", "<enclosure url='a><link>");
    let items =
        [item("Good", "https://a.example/1", "9", ""), item("Vague", "https://a.example/2", "last spring", ""), broken];
    let feeds = [desk.site.put("bad", rss(&items))];
    for _ in ["read", "not modified"] {
        let digest = desk.digest(json!({ "feeds": feeds })).await;
        assert_eq!(
            (titles(&digest), each(&digest["errors"], "error_type")),
            (vec!["Good"], vec!["parse_error", "unreadable_date"])
        );
        assert_mentions(
            &desk.artifact(&digest, "digest.md").await,
            &["What is missing", "Broken", "Vague", "last spring"],
        );
    }
    assert_eq!(desk.site.statuses.lock().unwrap().last(), Some(&304));
}

#[tokio::test]
async fn a_feed_that_asks_for_a_long_pause_is_not_asked_again() {
    let asked = Arc::new(Mutex::new(0));
    let count = asked.clone();
    let busy =
        get(async move || (*count.lock().unwrap() += 1, (StatusCode::TOO_MANY_REQUESTS, [(RETRY_AFTER, "7200")])).1);
    let desk = Desk::with(json!({ "embeddings": false }), Router::new().route("/busy", busy)).await;
    let digest = desk.digest(json!({ "feeds": [desk.site.at("busy"), desk.site.put("calm", rss(&[]))] })).await;
    assert_mentions(each(&digest["errors"], "error_message")[0], &["wait 7200 s"]);
    assert_eq!(*asked.lock().unwrap(), 1);
}

/// A mailbox on a server that lists two messages, sends one, and answers the command `refused` with `NO`.
async fn mailbox(refused: &'static str) -> Value {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let port = listener.local_addr().unwrap().port();
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            let (reader, mut writer) = stream.into_split();
            let (mut lines, mail) =
                (BufReader::new(reader).lines(), String::from_utf8(input("split-subject.eml")).unwrap());
            writer.write_all(b"* OK ready\r\n").await.unwrap();
            while let Ok(Some(line)) = lines.next_line().await {
                let (tag, command) = line.split_once(' ').unwrap();
                let answer = match command {
                    _ if command.starts_with(refused) => format!("{tag} NO Too many requests\r\n"),
                    _ if command.starts_with("UID SEARCH") => format!("* SEARCH 7 8\r\n{tag} OK done\r\n"),
                    _ if command.starts_with("UID FETCH") => {
                        format!("* 1 FETCH (UID 7 BODY[]<0> {{{}}}\r\n{mail})\r\n{tag} OK done\r\n", mail.len())
                    }
                    _ => format!("{tag} OK done\r\n"),
                };
                writer.write_all(answer.as_bytes()).await.unwrap();
            }
        }
    });
    json!({ "host": "127.0.0.1", "port": port, "user": "reader", "password": "secret" })
}

#[tokio::test]
async fn a_refusal_is_no_empty_mailbox_and_a_split_subject_is_whole() {
    let mailboxes =
        json!({ "a": mailbox("UID SEARCH").await, "b": mailbox("UID FETCH").await, "c": mailbox("nothing").await });
    let desk = Desk::with(json!({ "embeddings": false, "mailboxes": mailboxes }), Router::new()).await;
    let digest = desk.digest(json!({})).await;
    assert_eq!(titles(&digest), ["港口新闻周报"]);
    assert_eq!(each(&digest["errors"], "error_type"), ["imap_error", "imap_error", "parse_error"]);
    assert_mentions(&digest["errors"].to_string(), &["Too many requests", "message 8"]);
}
