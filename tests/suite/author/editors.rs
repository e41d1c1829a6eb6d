//! What an editor asks for or writes outranks every automatic repair.

use serde_json::{Value, json};
use tidegate_author::TOPICS;
use tidegate_models::Document;

use super::newsroom::*;
use crate::support::{blog::*, http::payload, *};

const BLOG: &Blog = &ENGLISH;

async fn newsroom() -> Newsroom {
    Newsroom::open(BLOG, Corpus::Own).await
}

/// Rejects the first section with `note`, to which the model gives `answer`.
async fn revised(room: &mut Newsroom, run: &Value, note: &str, answer: &str) -> Value {
    room.provider.answer_next(|call| is_for(call, BLOG.headings[0]), answer).await;
    room.api.decide(run, json!({ "action": "reject", "sections": ["section-1"], "note": note })).await
}

#[tokio::test]
async fn links_from_the_editor_the_brief_and_the_catalogue_stay_and_an_invented_one_is_mended_in_the_open() {
    let mut room = newsroom().await;
    let post =
        Document::new("leases", "How leases work", "How leases work").with("url", "https://blog.example/leases/");
    room.import(TOPICS, vec![post]).await;
    let run = room.api.approve(&room.submit_on(&format!("{}, after talks.example/queues", BLOG.topic)).await).await;

    let links = "See [our post](https://blog.example/leases), [again](/leases), [the talk](https://talks.example/queues) and [prices](https://www.shop.example/prices).";
    let answer = format!("{} {links}", BLOG.prose(230));
    let run = revised(&mut room, &run, "Add a link to our earlier post (and to shop.example/prices).", &answer).await;
    let review = payload(&run, "draft_review");
    assert_eq!((failed_checks(review), &review["repairs"]), (vec![], &Value::Null));
    assert_mentions(text(&review["draft"]), &[links]);
    assert_mentions(
        room.calls(Task::Section).pop().unwrap().system(),
        &["How leases work (https://blog.example/leases/)"],
    );

    // The first mend loses the editor's link with the invented one, and is not taken.
    room.provider.answer_next(|call| call.prompt().contains("correction 2"), &answer).await;
    let run =
        revised(&mut room, &run, "One more link.", &format!("{answer} [More](https://blog.example/invented)")).await;
    let review = payload(&run, "draft_review");
    assert!(text(&review["draft"]).contains(links) && failed_checks(review).is_empty(), "{review:#}");
    let [repair] = &review["repairs"].as_array().unwrap()[..] else { panic!("{review:#}") };
    assert_mentions(text(&repair["reason"]), &["blog.example/invented"]);
}

#[tokio::test]
async fn a_section_that_the_editor_shortened_is_never_padded_again() {
    let mut room = newsroom().await;
    let (run, short) = (room.drafted().await, "Without a queue, work is lost. Nobody is told about it.");
    let run = revised(&mut room, &run, "Shorten this to two sentences.", short).await;
    let review = payload(&run, "draft_review");
    assert!(sections(review)[1].ends_with(&format!("\n\n{short}\n")), "{review:#}");
    assert_eq!((failed_checks(review), room.calls(Task::Section).len()), (vec!["word_count"], SECTIONS + 1));
    assert_mentions(&review["warnings"].to_string(), &["could undo what you asked for"]);

    let run = room.api.decide(&run, json!({ "action": "reject" })).await;
    let calls = Vec::from_iter(room.calls(Task::Section).into_iter().filter(|call| is_for(call, BLOG.headings[0])));
    assert_eq!(calls.len(), 3);
    assert_mentions(calls[2].prompt(), &["about 11 words", "Shorten this to two sentences."]);

    room.provider.answer_next(|call| task(call) == Task::MetaDescription, &meta_answer("Queues keep work safe.")).await;
    let run = room
        .api
        .decide(&run, json!({ "action": "reject", "sections": ["meta_description"], "note": "Much shorter." }))
        .await;
    assert_eq!(payload(&run, "draft_review")["meta_description"], "Queues keep work safe.");
}

#[tokio::test]
async fn every_note_reaches_every_later_prompt() {
    let room = Newsroom::without_corpus(BLOG).await;
    let notes = [
        "Fewer sections.",
        "Add one on cost.",
        "Write for managers.",
        "Mention Postgres.",
        "No jargon.",
        "Add a joke.",
    ];
    let mut run = room.submit().await;
    for (note, action) in notes.iter().zip(["reject", "reject", "approve", "approve"]) {
        run = room.api.decide(&run, json!({ "action": action, "note": note })).await;
    }
    assert_mentions(room.calls(Task::Outline)[2].prompt(), &notes[..2]);
    for call in room.calls(Task::Section).iter().chain(&room.calls(Task::MetaDescription)) {
        assert_mentions(call.prompt(), &notes[..4]);
    }
    for (note, section) in notes[4..].iter().zip(["section-1", "section-2"]) {
        run = room.api.decide(&run, json!({ "action": "reject", "sections": [section], "note": note })).await;
    }
    assert_mentions(room.calls(Task::Section).pop().unwrap().prompt(), &notes);
}

#[tokio::test]
async fn a_rejection_takes_the_editors_text_and_the_revision_starts_from_it() {
    let mut room = newsroom().await;
    let run = room.drafted().await;
    let [first, second, last] = BLOG.headings;
    let (kept, lost) = ("We measured this [ourselves](https://lab.example/a).", "I typed this one too.");
    let draft = text(&payload(&run, "draft_review")["draft"])
        .replace(&format!("## {first}\n\n"), &format!("## A new part\n\nAll of it is mine.\n\n## {first}\n\n{kept} "))
        .replace(&format!("## {last}\n\n"), &format!("## Going without\n\n{lost} "));
    let typed = format!("---\nlayout: post\n---\n{draft}").replace('\n', "\r\n");

    let gone = json!({ "action": "reject", "sections": [second], "draft": "# A job queue\n\nMine." });
    assert_mentions(&room.api.answer(&run, gone).await.problem(422), &["[decision.sections[0]]", "no longer has"]);

    room.provider.answer_next(|call| is_for(call, "Going without"), &BLOG.prose(230)).await;
    let rejection = json!({ "action": "reject", "sections": ["section-4"], "note": BLOG.note, "draft": typed });
    let run = room.api.decide(&run, rejection).await;
    let review = payload(&run, "draft_review");
    let (before, after) = (Vec::from_iter(draft.split("\n#")), sections(review));
    assert_eq!((&before[..5], failed_checks(review)), (&after[..5], vec![]));
    assert_mentions(
        room.calls(Task::Section).pop().unwrap().prompt(),
        &[kept, &format!("word for word, unless a note asks otherwise: {lost}")],
    );
    assert_mentions(&review["warnings"].to_string(), &[&format!("did not keep what you wrote: {lost}")]);
    assert_eq!(review["changes"].as_array().unwrap().len(), 1);
    assert_mentions(&room.artifact(&room.api.approve(&run).await, "article.md").await, &["\nlayout: \"post\"\n", kept]);
}
