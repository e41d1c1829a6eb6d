//! What was not checked does not pass, and what was found is not lost.

use serde_json::json;
use tidegate_engine::{ops::StuckReason, runs::RunStatus};

use super::*;
use crate::support::process::Shell;

const DOSE: &str = include_str!("dose-section.html");
const POLISH: &str = "<p>Nasz krem na pewno całkowicie leczy półpasiec u każdego pacjenta.</p>";

fn with(markup: &str) -> String {
    PAGE.replace("</main>", &format!("{markup}</main>"))
}

fn each(finding: &Value, field: &str) -> Value {
    finding["issues"].as_array().unwrap().iter().map(|issue| issue[field].clone()).collect()
}

impl Clinic {
    pub(super) async fn report(&self, run: &Run) -> String {
        String::from_utf8(self.engine.client().artifact(run.id, "validation.md").await.unwrap().content).unwrap()
    }
}

#[tokio::test]
async fn the_rules_see_all_visible_text_and_say_where_it_stands() {
    let clinic = Clinic::informed().await;
    let output = clinic.check(DOSE).await;
    let compliance = finding(&output, "compliance");
    assert_eq!(
        (each(compliance, "code"), each(compliance, "blocking"), &output["overall_passed"]),
        (json!(["absolute_claim", "dangerous_dose"]), json!([true, true]), &json!(false))
    );
    assert_eq!(each(compliance, "place"), json!(["the article, under \"Recommended dose\""; 2].to_vec()));

    let wrong = "The shingles vaccine is recommended for adults aged 15 and older.";
    let around = format!("<aside>{wrong}</aside><footer><p>Our tea cures gout.</p><p hidden>It is 100% safe.</p>");
    clinic.reviewer.tell(json!({ "accuracy": [raised("contradicted_fact", wrong)] }));
    clinic.reviewer.sections();
    let output = clinic.check(&PAGE.replace("<footer>", &around)).await;
    assert_eq!(each(finding(&output, "compliance"), "place"), json!(["the footer"]));
    assert_mentions(&each(finding(&output, "accuracy"), "place").to_string(), &["sidebar"]);
    let calls = clinic.reviewer.calls.lock().unwrap();
    for (checker, words) in [("compliance", "Our tea cures gout"), ("accuracy", wrong)] {
        assert!(calls.iter().any(|call| asker(call) == checker && call.prompt().contains(words)), "{checker}");
    }
}

#[tokio::test]
async fn a_denied_limited_or_quoted_claim_is_no_absolute_claim() {
    let output = Clinic::informed().await.check(include_str!("denied-claim.html")).await;
    let compliance = finding(&output, "compliance");
    assert_eq!((&compliance["issues"], &compliance["status"]), (&json!([]), &json!("passed")));
}

#[tokio::test]
async fn a_loose_quote_is_located_and_one_that_is_not_on_the_page_counts_as_unlocated() {
    let clinic = Clinic::informed().await;
    let quotes = ["The shingles vaccine ... from age 80", "Healthy adults: 9 doses"];
    clinic.reviewer.tell(json!({ "accuracy": quotes.map(|quote| raised("contradicted_fact", quote)) }));
    let output = clinic.check(include_str!("loose-quotes.html")).await;
    let accuracy = finding(&output, "accuracy");
    assert_eq!((&accuracy["score"], &output["overall_passed"]), (&json!(0.4), &json!(false)));
    assert_eq!(each(accuracy, "place"), json!(["the article, under \"Prevention\""; 2].to_vec()));
    assert_mentions(&each(accuracy, "quote").to_string(), &["which your pharmacy can give you", "9 doses"]);

    clinic.reviewer.tell(json!({ "accuracy": [raised("contradicted_fact", "It is given as 9 doses")] }));
    let run = clinic.run(json!({ "html": PAGE })).await;
    let accuracy = finding(&run.gates[0].payload, "accuracy");
    assert_eq!((each(accuracy, "unlocated"), &accuracy["status"]), (json!([true]), &json!("failed")));
    assert_mentions(&clinic.report(&run).await, &["was not found on the page.\n  > It is given as 9 doses"]);
}

#[tokio::test]
async fn a_page_that_is_mostly_unchecked_does_not_pass() {
    let clinic = Clinic::informed().await;
    let long = "Compounded semaglutide is sold online without review, and dosing errors have sent buyers to hospital. ";
    let page = with(&format!("<h2>Weight loss</h2><p>{}</p>", long.repeat(40))).replace("Shingles: what", "What");
    let output = clinic.check(&page).await;
    let accuracy = finding(&output, "accuracy");
    assert_eq!((&accuracy["status"], &accuracy["score"]), (&json!("not_checked"), &Value::Null), "{accuracy}");
    assert!((0.01..0.5).contains(&output["coverage"].as_f64().unwrap()) && output["overall_passed"] == false);
    assert_mentions(&accuracy["notes"].to_string(), &["Weight loss", "a pass needs 50%"]);

    // A reference that is near is not yet one that speaks of the claims.
    clinic.reviewer.tell(json!({ "accuracy": json!({ "issues": [], "unchecked": [1] }).to_string() }));
    assert_eq!(finding(&clinic.check(PAGE).await, "accuracy")["status"], "not_checked");
}

#[tokio::test]
async fn what_the_rules_cannot_read_does_not_pass() {
    let clinic = Clinic::informed().await;
    let polish = format!("<h1>Półpasiec</h1>{}", POLISH.repeat(5));
    for (page, status) in [(polish.clone(), "not_checked"), (with(POLISH), "partly_checked")] {
        let output = clinic.check(&page).await;
        let compliance = finding(&output, "compliance");
        assert_eq!((&compliance["status"], &compliance["issues"]), (&json!(status), &json!([])));
        assert!(compliance["notes"].to_string().contains("read only `en`") && output["overall_passed"] == false);
    }
    clinic.reviewer.tell(json!({ "compliance": [raised("absolute_claim", "krem na pewno … leczy")] }));
    assert_eq!(finding(&clinic.check(&polish).await, "compliance")["status"], "failed");
}

#[tokio::test]
async fn an_outage_is_waited_out_and_can_be_retried_and_what_the_rules_found_stays() {
    let clinic = Clinic::informed().await;
    let client = clinic.engine.client();
    clinic.reviewer.tell(json!({ "editorial": 503, "compliance": 503, "accuracy": 503, "judge": 503 }));
    let mut run = clinic.kit.start("validate", json!({ "html": DOSE, "skip_review": true })).await.unwrap();
    assert_eq!(client.why_stuck(run.id).await.unwrap().unwrap().reason, StuckReason::Retrying);
    assert_mentions(&clinic.report(&run).await, &["Our cream cures shingles", "96000 mg", "did not pass"]);
    while !run.status.is_finished() {
        clinic.kit.advance(DAY).await.unwrap();
        run = client.run(run.id).await.unwrap();
    }
    assert_mentions(&run.error.unwrap().message, &["could not finish", "503"]);

    clinic.reviewer.tell(json!({ "compliance": 400, "judge": 503 }));
    client.retry(run.id, "operator").await.unwrap();
    assert_eq!(clinic.kit.drive(run.id).await.unwrap().current_stages, ["judge"]);
    clinic.reviewer.tell(json!({}));
    clinic.kit.advance(DAY).await.unwrap();
    let run = client.run(run.id).await.unwrap();
    let compliance = finding(run.output.as_ref().unwrap(), "compliance");
    assert_eq!(
        (run.status, &compliance["status"], each(compliance, "code")),
        (RunStatus::Succeeded, &json!("error"), json!(["absolute_claim", "dangerous_dose"]))
    );
}

#[tokio::test]
async fn untidy_answers_on_an_untidy_page_all_reach_the_reviewer() {
    let clinic = Clinic::informed().await;
    let page = with(
        "<h2>Doses</h2><ul><li>Ask Dr. Lee's team (e.g. by <a href='/call'>phone</a>).</li><li>Rest&nbsp;helps <b>everyone</b> heal.</li></ul>\
         <table><tr><th>Group<th>Shingles vaccine<tr><td>Adults 50+<td>3 doses, 2–6 mo. apart</table>",
    );
    let wrong = |quote: &str, explanation: &str| json!({ "kind": "contradicted_fact", "quote": quote, "explanation": explanation });
    let accuracy = json!({ "unchecked": [2], "issues": [
        wrong("| Adults 50+ | 3 doses, 2-6 mo. apart |", "The reference says **2** doses,\ni.e. one fewer."),
        wrong("Shingles vaccine – Adults 50+: 3 doses", "The source does not say that a third is given."),
    ] });
    let jargon = json!({ "issues": [{ "kind": "unexplained_jargon", "quote": null, "explanation": "\"mo.\" is not spelt out." }] });
    let judge = json!({ "recommendation": "approve", "confidence": 0.9, "reasoning": "Small things:\n- a dose" });
    clinic.reviewer.tell(json!({
        "accuracy": format!("Here is what I found:\n```json\n{accuracy:#}\n```"),
        "compliance": [raised("missing_hedge", "“Rest helps **everyone** heal…”")],
        "editorial": jargon.to_string(),
        "judge": judge.to_string(),
    }));
    let run = clinic.run(json!({ "html": page })).await;
    let shown = &run.gates[0].payload;
    assert_eq!(shown.to_string().matches("\"from_model\":true").count(), 4, "{shown:#}");
    assert_eq!(shown["judge"]["recommendation"], "needs_revision");
    assert_mentions(&shown["message"].to_string(), &["did not pass (accuracy failed)"]);
    let report = clinic.report(&run).await;
    assert_mentions(
        &report,
        &["i.e. one fewer", "does not say", "is not spelt out", "The model would approve", "% of the article"],
    );
    assert_eq!(report.matches("In the article, under \"Doses\":").count(), 3, "{report}");
}

#[tokio::test]
async fn yes_approves_only_a_page_that_passed_and_says_that_nobody_looked() {
    let (reviewer, mut shell) = (Reviewer::start().await, Shell::on(&database().await));
    shell.set("TIDEGATE_MODEL", "openai/m").set("OPENAI_BASE_URL", &reviewer.url).set("USER", "ci");
    shell.write("sound.html", PAGE);
    shell.write("dose.html", DOSE);
    let is_parked = async |page: &str, why: &str| {
        let parked = shell.run(&["validate", page, "--yes", "--out", "out"]).await;
        parked.expect(3);
        assert_mentions(&parked.stderr, &["Not approved by --yes", why]);
        assert_mentions(
            &std::fs::read_to_string(shell.path("out/validation.md")).unwrap(),
            &["Decision: not reviewed"],
        );
    };
    is_parked("sound.html", "accuracy is not checked").await;
    shell.write("medical.json", knowledge_base());
    shell.run(&["import", "medical", "medical.json"]).await.expect(0);
    is_parked("dose.html", "compliance failed").await;

    let output =
        shell.run(&["--json", "validate", "sound.html", "--yes", "--out", "out"]).await.json(0)["output"].take();
    assert_eq!(
        (&output["status"], &output["decided_by"], &output["decided_automatically"]),
        (&json!("approved"), &json!("automatic (--yes, cli:ci)"), &json!(true))
    );
    let report = std::fs::read_to_string(shell.path("out/validation.md")).unwrap();
    assert_mentions(&report, &["Decision: approved automatically, and no person reviewed it"]);

    reviewer.tell(json!({ "judge": r#"{"recommendation": "reject", "confidence": 1, "reasoning": "Harmful."}"# }));
    is_parked("sound.html", "the judge recommends rejecting").await;
}
