//! The pipelines' reviews.

use axum::Router;
use serde_json::json;
use tidegate_engine::Role;

use super::{
    SCRIPT,
    browser::{Browser, DOWN, ENTER},
};
use crate::{
    author::newsroom::{Corpus, Newsroom},
    digest::{Desk, item, rss},
    research::{Institute, QUESTION},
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
    browser.type_in("[name='input.audience']", "Team leads").await;
    browser.press("Start the run").await;
    browser.see("waits for a decision").await;
    browser.press_in("nav", "Inbox").await;
    browser.see_in(".row", "Outline review").await;
    browser.inspect("inbox").await;

    browser.press(ENGLISH.title).await;
    browser.see_in(".prose h3", ENGLISH.title).await;
    browser.press("Reject").await;
    browser.type_in("[name='decision.note']", ENGLISH.note).await;
    browser.press_in("form >", "Reject").await;
    browser.press_in(".notices", "Review").await;
    assert_mentions(newsroom.calls(Task::Outline)[1].prompt(), &[ENGLISH.note, "Team leads"]);
    browser.see_in(".remark", ENGLISH.note).await;
    browser.press_in("[data-path='decision.outline']", "Edit").await;
    let outline = ENGLISH.outline().replace(ENGLISH.headings[2], ENGLISH.editors_heading);
    browser.retype("[name='decision.outline']", &outline).await;
    browser.press_in("[data-path='decision.strike']", "Source 3").await;
    browser.inspect("review-outline").await;
    browser.press_in("form >", "Approve").await;

    browser.press_in(".notices", "Review").await;
    browser.see_in(".prose h4", ENGLISH.editors_heading).await;
    assert!(
        browser.eval("document.querySelectorAll('.checklist [aria-label=Passed]').length").await.as_u64() > Some(3)
    );
    browser.press_in("[data-path='decision.draft']", "Edit").await;
    browser.retype("[name='decision.draft']", "# Only a heading").await;
    browser.press_in("form >", "Approve").await;
    browser.see_in("[data-path='decision.draft'] .fault", "holds no prose").await;
    browser.press("Reject").await;
    browser.press_in("[data-path='decision.sections']", ENGLISH.headings[0]).await;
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
    browser.see_in(".remark", ENGLISH.headings[0]).await;
    let (title, description) = ("A job queue for every service", ENGLISH.meta_description.replace('.', "!"));
    for (field, text) in [("title", title), ("meta_description", &description)] {
        browser.press_in(&format!("[data-path='decision.{field}']"), "Edit").await;
        browser.retype(&format!("[name='decision.{field}']"), text).await;
    }
    browser.inspect("review-changes").await;
    browser.press_in("form >", "Approve").await;

    browser.see_in(".news", "You approved").await;
    browser.see("Start one like it").await;
    let run = newsroom.api.get("/v1/runs").await.expect(200)["items"][0].take();
    assert_eq!([&run["output"]["title"], &run["output"]["meta_description"]], [title, &description]);
    let report = newsroom.artifact(&run, "research.md").await;
    assert!(report.contains("Source 2") && !report.contains("Source 3"), "{report}");
    browser.press_in(".call", "writer").await;
    browser.see_in(".call[open]", "Answer").await;
    browser.see_in(".call[open] pre", ENGLISH.title).await;
    browser.inspect("run").await;
    browser.press("article.md").await;
    browser.see_in(".artifact .prose", ENGLISH.editors_heading).await;
    browser.press_in(".heading", "Revise").await;
    assert_eq!(browser.wait_for("document.getElementsByName('input.revises')[0]?.value").await, run["id"]);
    browser.press("Start the run").await;
    browser.see_in(".notices", "Draft review").await;
    browser.press_in("nav", "Usage").await;
    browser.see_in(".bars", "openai/writer").await;
    browser.inspect("usage").await;
}

/// They share one Chromium, which is dear to start.
#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_page_a_study_a_digest_and_a_reports_sources_are_reviewed() {
    let browser = &mut Browser::start("").await;
    Box::pin(an_issue_is_dismissed_and_the_page_rejected_by_keyboard_alone(browser)).await;
    Box::pin(an_expert_edits_an_analysis_and_learns_who_decided_another_study_first(browser)).await;
    Box::pin(an_editor_strikes_one_story_and_restores_another(browser)).await;
    Box::pin(a_librarian_strikes_a_source_and_edits_the_outline(browser)).await;
}

async fn an_issue_is_dismissed_and_the_page_rejected_by_keyboard_alone(browser: &mut Browser) {
    let clinic = Clinic::informed().await;
    let api = Api::serve(&clinic.engine).await;
    browser.sign_in(&api, "/").await;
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
    browser.press("Dismiss").await;
    browser.press_in("[data-path='decision.issues']", "cures diabetes").await;
    browser.press_in("form >", "Dismiss").await;
    browser.see_in("[data-path='decision.note'] .fault", "say why").await;
    browser.type_in("[name='decision.note']", "It is a quotation.").await;
    browser.wait_for("!document.querySelector('.fault')").await;
    browser.inspect("review-dismissing").await;
    browser.press_in("form >", "Dismiss").await;
    browser.see_in(".news", "You chose “Dismiss”").await;
    clinic.kit.drive(run.id).await.unwrap();
    browser.press_in(".notices", "Review").await;
    browser.see_in(".checklist", "It is a quotation.").await;
    browser.see_in(".remark", "cures diabetes").await;
    browser.see_in_frame("This tea cures diabetes").await;
    browser.inspect("review-page").await;
    let framed = browser.eval("document.querySelector('iframe[sandbox]').src.slice(location.origin.length)").await;
    let framed = api.get(framed.as_str().unwrap()).await;
    assert!(
        framed.text.contains(&claim) && framed.headers["content-security-policy"].as_bytes().starts_with(b"sandbox;")
    );
    browser.tab_to("e.type == 'radio'").await;
    browser.keys(DOWN).await;
    browser.tab_to("e.name == 'decision.note'").await;
    browser.keys("No cures.").await;
    browser.tab_to("e.innerText == 'Reject'").await;
    browser.keys(ENTER).await;

    browser.see("Timeline").await;
    let output = clinic.kit.drive(run.id).await.unwrap().output.unwrap();
    assert_eq!([&output["status"], &output["note"]], ["rejected", "No cures."]);
    browser.see_in(".heading .bad", "Rejected").await;
    browser.inspect("run-page").await;

    browser.press_in(".step", "fetch").await;
    browser.press("Fork from here").await;
    browser.retype("[name='patch.input.url']", "https://a.example/other").await;
    browser.press_in("dialog form >", "Fork").await;
    browser.see("What this fork changed").await;
    browser.see_in(".record", "a.example/other").await;
}

async fn an_expert_edits_an_analysis_and_learns_who_decided_another_study_first(browser: &mut Browser) {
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
    let admin = Api::serve(&seminary.engine).await;
    browser.sign_in(&admin.with_key(expert), &format!("/gates/{}", mine.gates[0].id)).await;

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

    browser.press_in("header", "Sign out").await;
    browser.press_in("dialog", "Discard it").await;
    browser.see("Your key").await;
    browser.sign_in(&admin, &format!("/runs/{}", mine.id)).await;
    browser.see("Take it out of the cache").await;
    browser.inspect("run-study").await;
    browser.press("Take it out of the cache").await;
    browser.press_in("dialog", "Yes").await;
    browser.see("Taken out of the cache").await;
    assert!(!seminary.engine.client().is_cached(mine.id).await.unwrap());
}

async fn an_editor_strikes_one_story_and_restores_another(browser: &mut Browser) {
    let desk = Desk::with(json!({ "embeddings": false, "review": true, "max_items": 2 }), Router::new()).await;
    let stories = [("Harbour", "9"), ("Lighthouse", "8"), ("Ferry", "7")]
        .map(|(title, day)| item(title, &format!("https://a.example/{title}"), day, "Some text about it."));
    let run = desk.run(json!({ "feeds": [desk.site.put("feed", rss(&stories))] })).await;
    browser.sign_in(&Api::serve(&desk.engine).await, &format!("/gates/{}", run.gates[0].id)).await;

    browser.see_in(".prose", "About Lighthouse.").await;
    browser.press("Reject").await;
    browser.press_in("form >", "Reject").await;
    browser.see_in("dialog", "This ends the run").await;
    browser.press_in("dialog", "Close").await;
    browser.press("Approve").await;
    browser.press_in("[data-path='decision.strike']", "Harbour").await;
    browser.press_in("[data-path='decision.restore']", "Ferry").await;
    browser.inspect("review-digest").await;
    browser.press_in("form >", "Approve").await;
    browser.see("Timeline").await;
    let digest = desk.kit.drive(run.id).await.unwrap().output.unwrap();
    assert_eq!([&digest["items"][1]["title"], &digest["left_out"][0]["title"]], ["Ferry", "Harbour"]);
    browser.see_in(".heading", "Published").await;
    browser.inspect("run-digest").await;
}

async fn a_librarian_strikes_a_source_and_edits_the_outline(browser: &mut Browser) {
    let institute = Institute::open(json!({ "judge": "chat" }), |_| None).await;
    let input = json!({ "query": QUESTION, "review": true, "full_text": false });
    let run = institute.kit.start("research", input).await.unwrap();
    let gate = &run.gates[0];
    browser.sign_in(&Api::serve(&institute.engine).await, &format!("/gates/{}", gate.id)).await;

    let source = &gate.payload["choices"][1];
    browser.see_in(".cards", "Abstract only").await;
    browser.press_in("[data-path='decision.strike']", source["title"].as_str().unwrap()).await;
    browser.inspect("review-research").await;
    browser.press_in("[data-path='decision.outline']", "Edit").await;
    browser.type_in("[name='decision.outline']", "\n\n### Dreams\n\nWhat dreams do for memory.").await;
    browser.press_in("form >", "Approve").await;
    browser.see_in(".news", "You approved").await;
    let decision = institute.engine.client().gate(gate.id).await.unwrap().decision.unwrap();
    assert_eq!(decision["strike"], json!([source["id"]]));
    assert_mentions(decision["outline"].as_str().unwrap(), &["### Ageing", "### Dreams"]);
}
