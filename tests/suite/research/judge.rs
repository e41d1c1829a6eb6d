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

    let institute = Institute::open(json!({ "judge": "chat" }), |_| None).await;
    assert_eq!(institute.report().await.1["verdict"], "verified");
    assert!(institute.provider.calls().iter().any(|call| call.system().starts_with("You check")));
}

/// With `--nocapture`, this prints the figures in `docs/research.md`.
#[tokio::test]
#[ignore = "needs TIDEGATE_TEST_DATA"]
async fn on_real_claims_the_judge_reaches_its_figures() {
    let rows = Vec::from_iter(
        std::fs::read_to_string(test_data("claims/scifact.jsonl"))
            .unwrap()
            .lines()
            .map(|line| serde_json::from_str::<Value>(line).unwrap()),
    );
    let judged =
        research::judge_by_inference(&LOADED, &serde_json::from_value::<Vec<_>>(json!(rows)).unwrap()).await.unwrap();
    let mut confusion = [[0.0; 3]; 3];
    for (row, judged) in rows.iter().zip(judged) {
        confusion
            [["SUPPORT", "CONTRADICT", "NOT_ENOUGH_INFO"].iter().position(|label| row["label"] == *label).unwrap()]
            [judged.verdict as usize] += 1.0;
    }
    let f1 = |class: usize| {
        2.0 * confusion[class][class]
            / (0..3).map(|other| confusion[class][other] + confusion[other][class]).sum::<f64>()
    };
    let macro_f1 = (0..3).map(f1).sum::<f64>() / 3.0;
    println!("macro F1 {macro_f1:.3}, {confusion:?}");
    assert!(macro_f1 >= 0.65 && confusion[1][0] <= 4.0);
}
