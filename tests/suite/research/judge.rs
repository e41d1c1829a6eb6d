use super::*;
use crate::support::process::Shell;

fn claims(rows: &[(&str, &str)]) -> String {
    String::from_iter(rows.iter().map(|(claim, label)| {
        format!("{}\r\n\r\n", json!({ "claim": claim, "title": PAPERS[0].0, "abstract": PAPERS[0].1, "label": label }))
    }))
}

fn verdicts(report: &Value) -> Vec<&str> {
    report["items"].as_array().unwrap().iter().map(|item| item["verdict"].as_str().unwrap()).collect()
}

#[tokio::test]
async fn check_claims_judges_in_order_with_no_database_and_names_a_bad_line() {
    let shell = Shell::on("postgres://127.0.0.1:1/none");
    let rows = [
        ("Napping helps adults to recall word pairs.", "SUPPORT"),
        ("A nap made the recall of word pairs worse.", "CONTRADICT"),
        ("A short nap improved the recall of word pairs by 25% in healthy adults.", "CONTRADICT"),
        ("Steel rusts in salt water.", "NOT_ENOUGH_INFO"),
    ];
    shell.write("claims.jsonl", format!("\u{feff}{}", claims(&rows)));
    let report = shell.run(&["check-claims", "claims.jsonl", "--json"]).await.json(0);
    assert_eq!(verdicts(&report), ["SUPPORTED", "CONTRADICTED", "CONTRADICTED", "INSUFFICIENT"]);
    assert_eq!((&report["scores"]["macro_f1"], &report["items"][0]["evidence"]), (&json!(1.0), &json!(PAPERS[0].1)));
    for (text, expected) in [
        (claims(&rows[..1]) + "{\"claim\": \"A\"}", "line 3: it has no `abstract`"),
        (claims(&[("A", "maybe")]), "\"maybe\""),
        (String::new(), "no claim"),
    ] {
        shell.write("bad.jsonl", text);
        assert_mentions(shell.run(&["check-claims", "bad.jsonl"]).await.refusal(2), &[expected]);
    }
}

#[tokio::test]
async fn a_chat_judge_must_quote_its_evidence_and_cannot_pass_a_wrong_number() {
    let ruling = |call: &Call, _| {
        let quote = if data(call)["claim"].as_str().unwrap().contains("cure") {
            "naps cure colds"
        } else {
            "a short nap improved the recall of word pairs by 24%"
        };
        json!({ "quote": quote, "verdict": "SUPPORTED", "confidence": 0.9 }).to_string()
    };
    let (provider, mut shell) = (Provider::start(ruling).await, Shell::on(&database().await));
    shell
        .set("OPENAI_API_KEY", KEY)
        .set("OPENAI_BASE_URL", provider.url())
        .set("TIDEGATE_MODEL", "openai/big")
        .set("TIDEGATE__RESEARCH__JUDGE", "chat");
    shell.write(
        "claims.jsonl",
        claims(&[("Naps help recall.", ""), ("Naps cure colds.", ""), ("Naps add 42% to recall.", "")]),
    );
    let report = shell.run(&["--json", "check-claims", "claims.jsonl"]).await.json(0);
    assert_eq!(
        (verdicts(&report), &report["scores"]),
        (vec!["SUPPORTED", "INSUFFICIENT", "CONTRADICTED"], &Value::Null)
    );

    let institute = Institute::open(json!({ "judge": "chat" }), |data| {
        is_empirical(data).then(|| format!("Naps help recall {}.", cite(0)))
    })
    .await;
    assert_eq!(institute.report().await.1["verdict"], "verified");
    assert!(institute.provider.calls().iter().any(|call| call.system().starts_with("You check")));
}

#[tokio::test]
async fn a_sentence_of_the_source_is_supported_whatever_its_neighbours_say() {
    let (shell, claim) = (Shell::on("postgres://127.0.0.1:1/none"), "Napping had no effect on a motor sequence task.");
    let summary = format!(
        "We randomised 84 healthy adults to a 60-minute nap or to quiet wakefulness. Participants who napped recalled 21% more word \
         pairs than those who stayed awake (p < 0.01). The benefit correlated with the amount of slow-wave sleep. {claim}"
    );
    let polish = "Drzemka nie miała żadnego wpływu na wyniki zadania ruchowego u zdrowych dorosłych.";
    let rows = [(claim, &*summary), ("A nap did not affect a motor sequence task.", &summary), (claim, polish)];
    shell.write(
        "claims.jsonl",
        String::from_iter(rows.map(|(claim, text)| format!("{}\n", json!({ "claim": claim, "abstract": text })))),
    );
    let report = shell.run(&["check-claims", "claims.jsonl", "--json"]).await.json(0);
    assert_eq!(verdicts(&report), ["SUPPORTED", "SUPPORTED", "INSUFFICIENT"]);
    assert_mentions(report["items"][2]["note"].as_str().unwrap(), &["only English"]);
}

#[tokio::test]
async fn with_a_real_model_both_judges_are_asked_and_either_can_keep_a_claim_from_passing() {
    let agrees = |call: &Call, _| {
        json!({ "quote": PAPERS[0].1, "verdict": if call.prompt().contains("grown") { "INSUFFICIENT" } else { "SUPPORTED" }, "confidence": 1 }).to_string()
    };
    let (provider, mut shell) = (Provider::start(agrees).await, Shell::on(&database().await));
    shell.set("OPENAI_API_KEY", KEY).set("OPENAI_BASE_URL", provider.url()).set("TIDEGATE_MODEL", "openai/big");
    let rows = [
        "Napping helps adults to recall word pairs.",
        "A nap made the recall of word pairs worse.",
        "Steel rusts in salt water.",
        "Napping helps grown people to recall word pairs.",
        PAPERS[0].1,
    ];
    shell.write("claims.jsonl", claims(&rows.map(|claim| (claim, ""))));
    let report = shell.run(&["--json", "check-claims", "claims.jsonl"]).await.json(0);
    assert_eq!(verdicts(&report), ["SUPPORTED", "INSUFFICIENT", "INSUFFICIENT", "INSUFFICIENT", "SUPPORTED"]);
    assert_mentions(report["items"][1]["note"].as_str().unwrap(), &["the inference model contradicted"]);
    assert_eq!(provider.calls().len(), 4);
}
