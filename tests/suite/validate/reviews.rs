//! Dismissals, "needs revision", and a page's second check.

use tidegate_engine::Submission;

use super::*;

const URL: &str = "https://a.example/conditions/shingles";
const CLAIM: &str = "Our tea cures diabetes.";

fn with(sentence: &str, page: &str) -> String {
    page.replace("Read more at", &format!("{sentence} Read more at"))
}

fn quotes(issues: &Value) -> Vec<&str> {
    issues.as_array().unwrap().iter().map(|issue| issue["quote"].as_str().unwrap()).collect()
}

impl Clinic {
    async fn decide(&self, run: &Run, decision: Value) -> Run {
        self.engine.client().decide(run.gates[0].id, decision, "second reader").await.unwrap();
        self.kit.drive(run.id).await.unwrap()
    }
}

#[tokio::test]
async fn a_dismissal_holds_while_its_sentence_stays_and_a_later_check_says_what_is_new_and_mended() {
    let clinic = Clinic::informed().await;
    let (client, page) = (clinic.engine.client(), with(CLAIM, PAGE));
    clinic.reviewer.tell(json!({ "accuracy": [raised("contradicted_fact", "aged 50 and older")] }));
    let first = clinic.run(json!({ "html": page, "url": URL })).await;
    let shown = &first.gates[0].payload;
    let id = &finding(shown, "accuracy")["issues"][0]["id"];
    assert_eq!((&shown["changes"], &finding(shown, "accuracy")["status"]), (&Value::Null, &json!("failed")));
    for (decision, expected) in [
        (json!({ "action": "dismiss", "issues": [id], "note": " " }), "decision.note"),
        (json!({ "action": "dismiss", "issues": ["nothing"], "note": "Why" }), id.as_str().unwrap()),
        (json!({ "action": "dismiss", "note": "Why" }), "name at least one"),
        (json!({ "action": "restore", "issues": [id] }), "not dismissed"),
        (json!({ "action": "approve", "issues": [id] }), "goes only with"),
    ] {
        assert_mentions(&client.decide(first.gates[0].id, decision, "me").await.unwrap_err().to_string(), &[expected]);
    }

    let calls = clinic.reviewer.calls.lock().unwrap().len();
    let dismiss = json!({ "action": "dismiss", "issues": [id], "note": "The reference\nis <b>out of date</b>." });
    let again = clinic.decide(&first, dismiss).await;
    let (shown, accuracy) = (&again.gates[0].payload, finding(&again.gates[0].payload, "accuracy"));
    assert_eq!(
        (&accuracy["status"], &accuracy["score"], &shown["overall_passed"]),
        (&json!("passed"), &json!(1.0), &json!(false))
    );
    assert_eq!(clinic.reviewer.calls.lock().unwrap().len(), calls);
    let ended = clinic.decide(&again, json!({ "action": "needs_revision", "note": "Drop the tea." })).await;
    let output = ended.output.as_ref().unwrap();
    assert_eq!([&output["status"], &output["decided_by"]], ["needs_revision", "second reader"]);
    assert_eq!(ended.outcome.as_deref(), Some("needs_revision"));
    assert!(output["decided_at"].as_str().unwrap().starts_with("2026-01-15T"));
    assert_mentions(
        &clinic.report(&ended).await,
        &[
            "Decision: needs revision, by second reader\n- Decided on: 2026-01-15, 12:",
            "## Dismissed",
            r#"Dismissed by second reader on 2026-01-15: "The reference is \<b\>out of date"#,
        ],
    );

    // The model quotes the sentence otherwise, one fault is mended, and another has come.
    let jargon = json!([raised("unexplained_jargon", "A band of blisters")]);
    clinic.reviewer.tell(
        json!({ "accuracy": [raised("contradicted_fact", "The vaccine … is given as 2 doses")], "editorial": jargon }),
    );
    let second = clinic.run(json!({ "html": PAGE, "url": format!("{URL}/#top"), "skip_review": true })).await;
    let output = second.output.as_ref().unwrap();
    assert_eq!((&output["overall_passed"], &output["changes"]["new"]), (&json!(true), &json!(1)));
    assert_eq!((&output["changes"]["run_id"], quotes(&output["changes"]["mended"])), (&json!(first.id), vec![CLAIM]));
    assert_eq!(finding(output, "accuracy")["dismissed"][0]["dismissal"]["by"], "second reader");
    assert_mentions(&clinic.report(&second).await, &["1 new, 1 mended.", "- **New.** It is wrong.", "## Mended since"]);

    // Another page has no part in it. Nor has another figure in the sentence, and a model's silence mends nothing.
    clinic.reviewer.tell(json!({ "accuracy": [raised("contradicted_fact", "aged 50 and older")] }));
    let other = clinic.output(json!({ "html": PAGE, "url": format!("{URL}?page=2") })).await;
    assert_eq!((&other["overall_passed"], &other["changes"]), (&json!(false), &Value::Null));
    let third = clinic.output(json!({ "html": PAGE.replace("as 2 doses", "as 9 doses"), "url": URL })).await;
    assert_eq!(
        (&third["overall_passed"], &finding(&third, "accuracy")["issues"][0]["new"]),
        (&json!(false), &json!(true))
    );
    assert_eq!(quotes(&third["changes"]["not_raised_again"]), ["A band of blisters"]);

    let fourth = clinic.run(json!({ "html": PAGE, "url": URL })).await;
    assert_eq!(fourth.gates[0].payload["overall_passed"], true);
    let restored = clinic.decide(&fourth, json!({ "action": "restore", "issues": [id] })).await;
    assert_eq!(restored.gates[0].payload["overall_passed"], false);
    assert_eq!(clinic.output(json!({ "html": PAGE, "url": URL })).await["overall_passed"], false);
}

#[tokio::test]
async fn a_quorum_dismisses_and_is_named_and_one_reviewer_asks_for_a_revision() {
    let clinic = Clinic::with_gates(json!({ "quorum": 2 })).await;
    let input = json!({ "html": with(CLAIM, PAGE), "url": URL });
    let (client, run) = (clinic.engine.client(), clinic.run(input.clone()).await);
    let dismissed = |shown: &Value| finding(shown, "compliance")["dismissed"].clone();
    let id = &finding(&run.gates[0].payload, "compliance")["issues"][0]["id"];
    let dismiss = json!({ "action": "dismiss", "issues": [id], "note": "A parody." });
    client.decide(run.gates[0].id, dismiss.clone(), "first reader").await.unwrap();
    assert_eq!(dismissed(&clinic.kit.drive(run.id).await.unwrap().gates[0].payload), json!([]));
    let again = clinic.decide(&run, dismiss).await;
    assert_eq!(dismissed(&again.gates[0].payload)[0]["dismissal"]["by"], "first reader and second reader");

    let stranger = clinic.engine.tenant("other");
    let theirs = stranger.submit(Submission::new("validate", input)).await.unwrap().id;
    client.decide(again.gates[0].id, json!({ "action": "approve" }), "first reader").await.unwrap();
    let output = clinic.decide(&again, json!({ "action": "needs_revision" })).await.output.unwrap();
    assert_eq!([&output["status"], &output["decided_by"]], ["needs_revision", "second reader"]);
    let shown = &stranger.run(theirs).await.unwrap().gates[0].payload;
    assert_eq!((dismissed(shown), &shown["changes"]), (json!([]), &Value::Null));
}

#[tokio::test]
async fn dismissing_every_issue_passes_nothing_that_was_not_checked_or_not_listed() {
    let clinic = Clinic::open().await;
    let claims = String::from_iter((0..51).map(|number| format!("Tea {number} cures gout. ")));
    let page = with(&claims, PAGE).replace("<h2>Symptoms", "<h4>Aside</h4><h2>Symptoms");
    clinic.reviewer.tell(json!({ "editorial": 400 }));
    let run = clinic.run(json!({ "html": page })).await;
    let all =
        Value::from_iter(run.gates[0].payload["issues"].as_array().unwrap().iter().map(|issue| issue["id"].clone()));
    let shown =
        &clinic.decide(&run, json!({ "action": "dismiss", "issues": all, "note": "A parody." })).await.gates[0].payload;
    assert_eq!(issues(shown), [""; 0]);
    assert_eq!(["compliance", "editorial"].map(|agent| &finding(shown, agent)["status"]), ["failed", "error"]);
}

#[tokio::test]
async fn a_fork_takes_a_patch_of_the_input_after_html_alone_and_bears_its_new_address() {
    let clinic = Clinic::open().await;
    let (client, run) = (clinic.engine.client(), clinic.run(json!({ "html": PAGE })).await);
    let fork = async |step: i32, input: Value| {
        let fork = client.fork(run.id, step, Some(json!({ "input": input })), "operator").await?;
        clinic.kit.drive(fork).await
    };
    let output = fork(2, json!({ "skip_review": true, "profile": "mayo-clinic" })).await.unwrap().output.unwrap();
    assert_eq!([&output["status"], &output["profile"]], ["not_reviewed", "mayo-clinic"]);
    for too_late in [json!({ "url": URL }), json!({ "html": "<p>Another page.</p>" })] {
        assert_mentions(&fork(2, too_late).await.unwrap_err().to_string(), &["patch.input", "fork at step 1"]);
    }
    let moved = fork(1, json!({ "url": URL })).await.unwrap();
    assert_eq!(moved.gates[0].payload["url"], URL);
    assert_eq!(moved.title, Some(format!("{} ({URL})", run.title.as_ref().unwrap())));
    let approved = clinic.decide(&run, json!({ "action": "approve" })).await;
    let rejected = clinic.decide(&moved, json!({ "action": "reject" })).await;
    assert_eq!(json!([moved.outcome, approved.outcome, rejected.outcome]), json!([null, "approved", "rejected"]));
}
