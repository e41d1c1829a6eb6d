//! The facts of a draft, judged by the real inference model unless a test says otherwise.

use std::sync::atomic::{AtomicUsize, Ordering};

use serde_json::{Value, json};

use super::newsroom::*;
use crate::support::{
    blog::*,
    http::payload,
    provider::{Call, Provider},
    *,
};

const PAGE: &str = "A job queue stores each task in a database table before a worker begins it. \
    A worker holds a lease of 10 seconds on its task.\n\nA failed task is retried up to 5 times. \
    The queue never deletes a task that has failed.";
const SOUND: &str = "A job queue saves every task in a database table.";
const INVENTED: &str = "Results go to a temporary table called the cache.";
const REVERSED: &str = "The queue always deletes failed tasks.";
const RIGHT: &str = "The queue keeps failed tasks and never deletes them.";

/// Every section but the first two says only what is sound.
async fn newsroom(blog: &'static Blog, judge: &str, introduction: &str, first: &str) -> Newsroom {
    let results = json!({ "results": [{ "url": source_url(1), "title": "Queues", "text": PAGE }] });
    let settings = json!({ "author": { "judge": judge, "min_word_count": 20 }, "results": results });
    let mut room = Newsroom::set_up(blog, settings, &[]).await;
    room.import(tidegate_author::STYLE, Corpus::Own.documents().await).await;
    room.provider.answer_next(|call| call.prompt().contains("Write the introduction"), introduction).await;
    let [one, two, three] = blog.headings;
    for (heading, answer) in [(one, first), (two, SOUND), (blog.subheading, SOUND), (three, SOUND)] {
        room.provider.answer_next(move |call| is_for(call, heading), answer).await;
    }
    room
}

/// Gives `answer` to the next `times` calls that are meant.
async fn keep_answering(
    provider: &mut Provider,
    times: usize,
    is_meant: impl Fn(&Call) -> bool + Copy + Send + Sync + 'static,
    answer: &str,
) {
    for turn in 0..times {
        let seen = AtomicUsize::new(0);
        provider.answer_next(move |call| is_meant(call) && seen.fetch_add(1, Ordering::Relaxed) == turn, answer).await;
    }
}

/// But for the meta description.
fn unverified(review: &Value) -> Vec<(&str, &str)> {
    let all =
        review["unverified"].as_array().into_iter().flatten().filter(|item| item["section"] != "meta_description");
    all.map(|item| (text(&item["finding"]), text(&item["sentence"]))).collect()
}

fn facts(review: &Value) -> &Value {
    review["checks"].as_array().unwrap().iter().find(|check| check["name"] == "facts").unwrap()
}

#[tokio::test]
async fn an_untidy_draft_is_checked_corrected_and_published_with_what_is_unverified_beside_it() {
    let introduction = format!(
        "```markdown\n# Why\n{SOUND}[^1] Why does that matter? {INVENTED}\n\n[^1]: See [the docs]({}).\n```",
        source_url(1)
    );
    let layout = |deletes: &str, retries: &str| {
        format!(
            "**In short:**\n\n1. A worker holds a **10 sec.** lease on its task.[^1]\n2. {deletes}\n\n\
             | Event | Outcome |\n|---|---|\n| A task fails | It is retried up to {retries} times |\n\n\
             ```sh\n# The queue deletes all failed tasks.\nqueue retry --all tasks now\n```\n\n\
             The source does not say what a retry costs.\n\n[^1]: Ibid."
        )
    };
    let mut room = newsroom(&ENGLISH, "inference", &introduction, &layout(REVERSED, "8")).await;
    for (wrong, right) in [(REVERSED, RIGHT), ("8 times", "| A task fails | It is retried up to 5 times |")] {
        let is_meant =
            move |call: &Call| task(call) == Task::Correction && text(&data(call)["sentence"]).contains(wrong);
        room.provider.answer_next(is_meant, &json!({ "sentence": right }).to_string()).await;
    }
    let run = room.drafted().await;
    let review = payload(&run, "draft_review");
    assert!(text(&review["draft"]).contains(&layout(RIGHT, "5").replace("[^1]", "[^1-2]")), "{review:#}");
    assert_eq!((unverified(review), failed_checks(review)), (vec![("not_borne_out", INVENTED)], vec!["facts"]));
    let marked = &review["unverified"][0];
    assert!(
        PAGE.replace("\n\n", " ").contains(text(&marked["evidence"]).get(..30).unwrap())
            && marked["source"] == source_url(1)
    );
    assert_mentions(
        &review["repairs"].to_string(),
        &[REVERSED, RIGHT, "never deletes a task that has failed", "8 times"],
    );
    assert_mentions(&review["warnings"].to_string(), &["does not say what a retry costs", "not borne out"]);
    assert_eq!((&facts(review)["blocking"], room.judge.calls().len()), (&Value::Null, 0));

    let own =
        format!("{}\nPress <kbd>R</kbd> to retry 99 tasks.\n\n<script>alert(1)</script>\n", text(&review["draft"]));
    let run = room.api.decide(&run, json!({ "action": "approve", "draft": own })).await;
    let listed = room.artifact(&run, "unverified.md").await;
    assert_mentions(
        &listed,
        &[INVENTED, "Press R to retry 99 tasks.", "Nearest, in [Queues]", "## Mended without asking"],
    );
    assert!(!listed.contains(SOUND), "{listed}");
    let html = room.artifact(&run, "article.html").await;
    assert_mentions(&html, &["<kbd>R</kbd>", "<li id=\"fn-1\">", "<li id=\"fn-1-2\">", "<th>Event</th>"]);
    assert_mentions(&run["output"]["warnings"].to_string(), &["<script>"]);
}

#[tokio::test]
async fn a_contradiction_that_stays_or_that_the_editor_asked_for_is_marked_and_blocks() {
    let mut room = newsroom(&ENGLISH, "inference", SOUND, REVERSED).await;
    let unchanged = json!({ "sentence": REVERSED }).to_string();
    keep_answering(&mut room.provider, 2, |call| task(call) == Task::Correction, &unchanged).await;
    let run = room.drafted().await;
    let review = payload(&run, "draft_review");
    assert_eq!((unverified(review), &facts(review)["blocking"]), (vec![("contradicted", REVERSED)], &json!(true)));

    let dictated = "A failed task is retried up to 8 times.";
    room.provider.answer_next(|call| task(call) == Task::Section, dictated).await;
    let draft = text(&review["draft"]).replacen(SOUND, "A job queue never stores any task in a database.", 1);
    let rejection =
        json!({ "action": "reject", "draft": draft, "sections": ["section-1"], "note": "It is 8 times now." });
    let run = room.api.decide(&run, rejection).await;
    assert_eq!(
        (unverified(payload(&run, "draft_review")), room.calls(Task::Correction).len()),
        (vec![("contradicted", "A job queue never stores any task in a database."), ("contradicted", dictated)], 2)
    );
}

#[tokio::test]
async fn a_correction_that_is_garbled_or_not_borne_out_never_enters_the_draft() {
    for (answer, calls) in [("Rust Project Goals for 19**", 6), (INVENTED, 2), ("Why does that matter?", 2)] {
        let mut room = newsroom(&ENGLISH, "inference", SOUND, REVERSED).await;
        let correction = json!({ "sentence": answer }).to_string();
        keep_answering(&mut room.provider, calls, |call| task(call) == Task::Correction, &correction).await;
        let run = room.drafted().await;
        let review = payload(&run, "draft_review");
        assert!(!text(&review["draft"]).contains(answer), "{review:#}");
        assert_eq!((unverified(review), &facts(review)["blocking"]), (vec![("contradicted", REVERSED)], &json!(true)));
        assert_eq!(room.calls(Task::Correction).len(), calls);
    }
}

#[tokio::test]
async fn polish_is_judged_by_the_chat_model_and_without_one_the_review_says_that_nothing_was_checked() {
    let (fact, advice) = ("Kolejka zadań ponawia zadanie do 5 razy.", "Warto o tym zawsze pamiętać.");
    let room = newsroom(&POLISH, "inference", fact, advice).await;
    let run = room.drafted().await;
    let review = payload(&run, "draft_review");
    assert_eq!((failed_checks(review), unverified(review)), (vec!["facts"], vec![]));
    assert_mentions(&review["warnings"].to_string(), &["facts were not checked", "Polish"]);
    assert_mentions(&room.artifact(&room.api.approve(&run).await, "unverified.md").await, &["facts were not checked"]);

    let (unsure, misquoted) = ("Każde zadanie trafia do pamięci podręcznej.", "Dzierżawa nigdy nie wygasa sama.");
    let mut room = newsroom(&POLISH, "both", fact, &format!("{advice} {unsure} {misquoted}")).await;
    let loose = ruling("SUPPORTED", "“A failed task ... up to 5 times”");
    let invented = ruling("SUPPORTED", "A lease never ends.");
    let rulings = [(fact, loose), (advice, ruling("NO_CLAIM", "")), (unsure, ruling("INSUFFICIENT", ""))];
    for (claim, answer) in rulings {
        room.judge.answer_next(move |call| data(call)["claim"] == claim, &answer).await;
    }
    keep_answering(&mut room.judge, 3, move |call| data(call)["claim"] == misquoted, &invented).await;
    let run = room.drafted().await;
    assert_eq!(unverified(payload(&run, "draft_review")), [("not_borne_out", unsure), ("not_checked", misquoted)]);
    let judged = room.judge.calls().len();
    room.api.approve(&run).await;
    assert_eq!(room.judge.calls().len(), judged);
}

#[tokio::test]
async fn what_would_block_a_draft_of_the_trial_model_is_taken_out_and_listed() {
    let room = newsroom(&ENGLISH, "chat", SOUND, SOUND).await;
    let run = room.drafted().await;
    let steps = room.api.of_run(&run, "/steps").await.expect(200);
    let step = steps["items"].as_array().unwrap().iter().find(|step| step["node"] == "fact_check").unwrap();

    let mut draft = room.engine.client().state(text(&run["id"]).parse().unwrap(), None).await.unwrap()["draft"].clone();
    let lifted = "Before a worker begins it. A worker holds a lease of 10 seconds on its task.";
    let stray = "Read [more](https://invented.example).";
    draft["sections"][1]["body"] = format!("{REVERSED} This saves space. {INVENTED} {stray}\n\n{lifted}").into();
    let room = room.with_the_trial_model(json!({ "min_word_count": 20 })).await;
    let fork = json!({ "step": step["id"], "patch": { "draft": draft } });
    let run = room.api.post(&http::waiting(&format!("{}/fork", http::run_path(&run))), fork).await.expect(201);

    let review = payload(&run, "draft_review");
    assert!(sections(review)[1].ends_with(&format!("\n\n{INVENTED}\n\nBefore a worker begins it.\n")), "{review:#}");
    assert_mentions(&review["repairs"].to_string(), &[REVERSED, "This saves space.", stray, "A worker holds a lease"]);
    assert!(review["checks"].as_array().unwrap().iter().all(|check| check["blocking"].is_null()), "{review:#}");
}
