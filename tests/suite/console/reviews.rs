//! The pipelines' reviews.

use serde_json::json;
use tidegate_engine::Role;

use super::{
    SCRIPT,
    browser::{Browser, DOWN, ENTER},
};
use crate::{
    author::newsroom::{Corpus, Newsroom},
    study::{PSALM, Seminary},
    support::{
        blog::{ENGLISH, SECTIONS, Task, is_for},
        http::Api,
        *,
    },
    validate::{Clinic, PAGE},
};

#[tokio::test]
#[ignore = "needs Chromium"]
async fn an_editor_takes_an_article_through_both_reviews_with_a_rejection_at_each() {
    let newsroom = Newsroom::open(&ENGLISH, Corpus::Own).await;
    let browser = Browser::signed_in(&newsroom.api, "/start").await;
    browser.press("author").await;
    browser.type_in("[name='input.topic']", ENGLISH.topic).await;
    browser.press("Start the run").await;
    browser.see_in("[data-path='input.keywords'] .fault", "at least one keyword").await;
    browser.inspect("start-refused").await;
    browser.type_in("[name='input.keywords']", &ENGLISH.keywords.join("\n")).await;
    browser.press("Start the run").await;
    browser.see("waits for a decision").await;
    browser.press_in("nav", "Inbox").await;
    browser.see_in(".row", "Outline review").await;
    browser.inspect("inbox").await;

    browser.press(ENGLISH.topic).await;
    browser.see_in(".prose h3", ENGLISH.title).await;
    browser.press("Reject").await;
    browser.type_in("[name='decision.note']", ENGLISH.note).await;
    browser.press_in("form >", "Reject").await;
    browser.press_in(".notices", "Review").await;
    assert_mentions(newsroom.calls(Task::Outline)[1].prompt(), &[ENGLISH.note]);
    browser.press("Edit").await;
    let outline = ENGLISH.outline().replace(ENGLISH.headings[2], ENGLISH.editors_heading);
    browser.retype("[name='decision.outline']", &outline).await;
    browser.inspect("review-outline").await;
    browser.press_in("form >", "Approve").await;

    browser.press_in(".notices", "Review").await;
    browser.see_in(".prose h4", ENGLISH.editors_heading).await;
    assert!(
        browser.eval("document.querySelectorAll('.checklist [aria-label=Passed]').length").await.as_u64() > Some(3)
    );
    browser.press("Edit").await;
    browser.retype("[name='decision.draft']", "# Only a heading").await;
    browser.press_in("form >", "Approve").await;
    browser.see_in("[data-path='decision.draft'] .fault", "holds no prose").await;
    browser.press("Reject").await;
    browser.press_in(".choices", ENGLISH.headings[0]).await;
    browser.type_in("[name='decision.note']", "Give an example.").await;
    browser.reload().await;
    browser.see_in(".prose h3", "Only a heading").await;
    browser.press("Undo my edits").await;
    browser.inspect("review-draft").await;
    browser.press_in("form >", "Reject").await;

    browser.press_in(".notices", "Review").await;
    browser.wait_for("document.querySelector('.diff ins') && document.querySelector('.diff del')").await;
    let revised = &newsroom.calls(Task::Section)[SECTIONS..];
    assert!(
        revised.len() == 1
            && is_for(&revised[0], ENGLISH.headings[0])
            && revised[0].prompt().contains("Give an example.")
    );
    browser.inspect("review-changes").await;
    browser.press_in("form >", "Approve").await;

    browser.see_in(".heading", "Succeeded").await;
    browser.press_in(".call", "writer").await;
    browser.see_in(".call[open]", "Answer").await;
    browser.see_in(".call[open] pre", ENGLISH.title).await;
    browser.inspect("run").await;
    browser.press("article.md").await;
    browser.see_in(".artifact .prose", ENGLISH.editors_heading).await;
    browser.press_in("nav", "Usage").await;
    browser.see_in(".bars", "openai/writer").await;
    browser.inspect("usage").await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_page_is_rejected_by_keyboard_alone_with_its_findings_quoted_as_text() {
    let clinic = Clinic::informed().await;
    let api = Api::serve(&clinic.engine).await;
    let browser = Browser::signed_in(&api, "/").await;
    browser.see("Nothing waits").await;
    let claim = format!("<p>This tea cures diabetes {} in a week.</p><h2>Vaccine", SCRIPT.replace('<', "&lt;"));
    let run =
        clinic.run(json!({ "html": PAGE.replace("<h2>Vaccine", &claim), "url": "https://a.example/shingles" })).await;

    browser.see("did not pass").await;
    browser.tab_to("e.innerText.includes('a.example/shingles')").await;
    browser.keys(ENTER).await;
    browser.see_in(".checklist blockquote", &format!("cures diabetes {SCRIPT}")).await;
    assert_mentions(&browser.text().await, &["Needs revision", "See the findings.", "Blocking", "not medical advice"]);
    assert!(browser.eval("document.querySelectorAll('.score').length").await.as_u64() > Some(4));
    browser.inspect("review-page").await;
    browser.tab_to("e.type == 'radio'").await;
    browser.keys(DOWN).await;
    browser.tab_to("e.name == 'decision.note'").await;
    browser.keys("No cures.").await;
    browser.tab_to("e.innerText == 'Reject'").await;
    browser.keys(ENTER).await;

    browser.see("Timeline").await;
    let output = clinic.kit.drive(run.id).await.unwrap().output.unwrap();
    assert_eq!([&output["status"], &output["note"]], ["rejected", "No cures."]);
    browser.see_in(".heading", "Succeeded").await;
    browser.inspect("run-page").await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn an_expert_edits_an_analysis_and_learns_who_decided_another_study_first() {
    let seminary = Seminary::open().await;
    seminary.import(PSALM).await;
    let risk = json!({ "risk_level": "high", "alerts": [format!("A doubtful claim. {SCRIPT}")] });
    seminary
        .gemini
        .tell(json!({ "validate": risk.to_string(), "lexical": format!("The **shepherd** is a king.\n\n{SCRIPT}") }));
    let [mine, taken] =
        [seminary.start(json!({ "fresh": true })).await, seminary.start(json!({ "fresh": true })).await];
    let expert =
        seminary.engine.client().create_key("expert", Role::Reviewer, &mine.gates[0].groups).await.unwrap().key;
    let api = Api::serve(&seminary.engine).await.with_key(expert);
    let browser = Browser::signed_in(&api, &format!("/gates/{}", mine.gates[0].id)).await;

    browser.see_in(".notice", &format!("A doubtful claim. {SCRIPT}")).await;
    browser.see_in(".prose strong", "shepherd").await;
    browser.press_in("[data-path='decision.edits.panorama']", "Edit").await;
    browser.retype("[name='decision.edits.panorama']", "The expert's own words.").await;
    browser.inspect("review-study").await;
    seminary.gemini.take();
    browser.press_in("form >", "Approve").await;
    browser.see("Timeline").await;
    assert_eq!(seminary.kit.drive(mine.id).await.unwrap().output.unwrap()["hitl_status"], "edited");
    assert_mentions(seminary.gemini.take()[0].prompt(), &["The expert's own words."]);
    let decided = seminary.engine.client().gate(mine.gates[0].id).await.unwrap();
    assert_eq!(
        decided.decision.unwrap(),
        json!({ "action": "approve", "edits": { "panorama": "The expert's own words." } })
    );

    browser.go(&format!("/gates/{}", taken.gates[0].id)).await;
    browser.type_in("[name='decision.note']", "Half a thought").await;
    seminary.engine.client().decide(taken.gates[0].id, json!({ "action": "reject" }), "second reader").await.unwrap();
    browser.see("second reader decided this").await;
    assert_eq!(browser.eval("document.querySelector('[name=\"decision.note\"]').value").await, "Half a thought");
    browser.inspect("review-taken").await;
}
