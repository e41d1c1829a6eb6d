use std::time::Duration;

use serde_json::json;
use tidegate_engine::{Submission, runs::RunStatus, testing::advance_clock};

use super::*;
use crate::support::{
    process::Shell,
    tools::{Port, Smtp},
};

#[tokio::test]
async fn each_choice_of_modules_runs_exactly_its_specialists_on_their_tiers() {
    let seminary = Seminary::open().await;
    let modules =
        [("panorama", "panorama flash 0.2"), ("exegese", "lexical flash 0.1"), ("teologia", "historical flash 0.2")];
    for choice in 0..8 {
        let chosen = Vec::from_iter((0..3).filter(|place| choice >> place & 1 == 1).map(|place| modules[place]));
        let output = seminary
            .study(json!({ "selected_modules": Vec::from_iter(chosen.iter().map(|(module, _)| module)) }))
            .await;
        let describe = |call: &Call| {
            format!(
                "{} {} {}",
                node_of(call),
                call.0["model"].as_str().unwrap().splitn(3, '-').last().unwrap().trim_end_matches("-preview"),
                call.0["temperature"]
            )
        };
        let mut asked = Vec::from_iter(seminary.gemini.take().iter().map(describe));
        let mut expected = Vec::from_iter(chosen.iter().map(|(_, call)| *call).chain([
            "intertextual flash-lite 0.2",
            "validate pro 0.1",
            "synthesize pro 0.4",
        ]));
        asked.sort();
        expected.sort_unstable();
        assert_eq!(asked, expected);
        assert_eq!(
            (&output["risk_level"], &output["hitl_status"], &output["from_cache"]),
            (&json!("low"), &Value::Null, &json!(false))
        );
        assert_eq!(
            (&output["final_analysis"], &output["tokens_consumed"]["validate"]),
            (&json!("The synthesize text, with Sl 23:1."), &json!({ "input": 11, "output": 7 }))
        );
        let steps = output["reasoning_steps"].as_array().unwrap();
        assert!(
            steps.len() == expected.len()
                && steps.iter().all(|step| step["prompt_commit_hash"].as_str().unwrap().len() == 16),
            "{output}"
        );
    }
}

#[tokio::test]
async fn a_passage_or_a_module_that_does_not_exist_is_refused_at_submit() {
    let shell = Shell::on(&database().await);
    for (arguments, expected) in [
        (&["Sl 151"][..], "Salmos has chapters 1 to 150"),
        (&["Sl", "23:7"], "there is no Salmos 23:7; that chapter has verses 1 to 6"),
        (&["Sl 23:0"], "verses 1 to 6"),
        (&["Jude 26"], "verses 1 to 25"),
        (&["Hezekiah 1"], "the nearest is"),
        (
            &["Sl 23", "-m", "panorama,grego"],
            "input.selected_modules[1]: there is no module \"grego\"; use some of: panorama",
        ),
    ] {
        assert_mentions(shell.run(&[&["study"], arguments].concat()).await.refusal(2), &[expected]);
    }
    assert_eq!(shell.run(&["runs"]).await.expect(0), "No runs.");
}

#[tokio::test]
async fn an_invented_reference_lifts_the_risk_and_an_unreadable_validation_counts_as_high() {
    let seminary = Seminary::open().await;
    seminary.gemini.tell(json!({ "lexical": "See John 10:11, Psalm 23:9 and Hezekiah 3:16.", "synthesize": "<img src=x> ![a](https://evil.example/a.png)" }));
    let output = seminary.study(json!({ "language": "en" })).await;
    assert_eq!((&output["risk_level"], output["alerts"].as_array().unwrap().len()), (&json!("medium"), 1));
    assert_mentions(&output["alerts"].to_string(), &["lexical cites a reference that does not exist: Psalm 23:9"]);
    assert_mentions(seminary.gemini.take().last().unwrap().prompt(), &["Psalm 23:9 (Psalms 23 ends at verse 6)"]);
    let markdown = seminary.markdown(&output).await;
    assert!(!markdown.contains("## Alerts") && !markdown.contains("<img") && !markdown.contains("!["), "{markdown}");

    seminary.gemini.tell(json!({ "validate": r#"{"risk_level": "fine", "alerts": []}"# }));
    let shown = &seminary.start(json!({})).await.gates[0].payload;
    assert_eq!((&shown["risk_level"], &shown["hitl_status"]), (&json!("high"), &json!("pending")));
    assert_mentions(&shown["alerts"].to_string(), &["ilegível"]);
}

#[tokio::test]
async fn a_high_risk_parks_and_an_approval_runs_only_the_synthesis() {
    let seminary = Seminary::open().await;
    seminary.gemini.tell(json!({ "validate": risk("high") }));
    for (decision, status, calls) in [
        (json!({ "action": "approve", "edits": { "exegese": "The expert's own words." } }), "edited", 1),
        (json!({ "action": "approve", "edits": { "lexical": "The lexical text, with Sl 23:1.\n" } }), "approved", 1),
        (json!({ "action": "reject" }), "rejected", 0),
    ] {
        let gate = &seminary.start(json!({ "selected_modules": ["exegese"], "fresh": true })).await.gates[0];
        assert_eq!(
            (&*gate.name, &gate.payload["alerts"], gate.payload["analyses"].as_object().unwrap().len()),
            ("expert_review", &json!(["A doubtful claim."]), 2)
        );
        for (refused, expected) in
            [(json!({ "panorama": "Text" }), "lexical, intertextual"), (json!({ "lexical": " " }), "blank")]
        {
            let refusal =
                seminary.kit.answer(gate, json!({ "action": "approve", "edits": refused })).await.unwrap_err();
            assert_mentions(&refusal.to_string(), &[expected]);
        }
        seminary.gemini.take();
        let (output, asked) =
            (seminary.kit.answer(gate, decision).await.unwrap().output.unwrap(), seminary.gemini.take());
        assert_eq!(
            (&output["hitl_status"], asked.len(), output["final_analysis"].is_null()),
            (&json!(status), calls, calls == 0)
        );
        for call in asked {
            assert_eq!(
                [call.prompt().contains("expert's own words"), !call.prompt().contains("The lexical text")],
                [status == "edited"; 2]
            );
        }
    }
}

#[tokio::test]
#[ignore = "needs aiosmtpd"]
async fn the_reviewer_gets_one_mail_and_edits_from_the_command_line() {
    let (gemini, smtp, mut shell) =
        (Gemini::start().await, Smtp::start(Port::reserve()).await, Shell::on(&database().await));
    shell.write("tidegate.toml", include_str!("../../../config/study.toml"));
    shell.write("edit.md", "Corrigido pelo perito.");
    shell
        .set("TIDEGATE__MODELS__PROVIDERS__GEMINI__BASE_URL", &gemini.url)
        .set("HITL_REVIEWER_EMAIL", "perito@example.com");
    shell
        .set("SMTP_HOST", "127.0.0.1")
        .set("SMTP_PORT", smtp.port.number.to_string())
        .set("TIDEGATE_PUBLIC_URL", "https://estudos.example");
    shell.run(&["study", "Jo 3:16", "-m", "panorama"]).await.expect(0);
    gemini.tell(json!({ "validate": risk("high") }));
    let run = shell.run(&["--json", "study", "Sl 23:1-3"]).await.json(3);
    let (id, gate) = (run["id"].as_str().unwrap(), run["gates"][0]["id"].as_str().unwrap());
    let twin = shell.run(&["study", "salmos 23.1,2,3"]).await;
    twin.expect(3);
    assert_mentions(&twin.stderr, &["waiting_for_run", &format!("tidegate decide {gate} approve")]);

    gemini.take();
    shell.run(&["decide", gate, "approve", "--edit", "teologia=edit.md"]).await.expect(0);
    assert_eq!(shell.run(&["--json", "resume", id]).await.json(0)["output"]["hitl_status"], "edited");
    let ([mail], [call]) = (&smtp.mails()[..], &gemini.take()[..]) else { panic!("{:?}", smtp.mails()) };
    assert_mentions(&mail.text, &[&format!("https://estudos.example/gates/{gate}"), "Salmos 23:1-3: risco alto"]);
    assert_mentions(call.prompt(), &["Corrigido pelo perito."]);
}

#[tokio::test]
async fn ten_studies_under_the_sample_limits_all_finish_with_no_429() {
    let seminary = Seminary::on(database().await, |_| ()).await;
    seminary.gemini.tell(json!({ "limited": true }));
    let submissions = (1..=10).map(|chapter| Submission::new("study", psalm(json!({ "chapter": chapter }))));
    let first = seminary.engine.client().submit_batch(submissions.collect()).await.unwrap()[0].id;
    for _ in 0..12 {
        seminary.kit.drive(first).await.unwrap();
        seminary.gemini.seconds.fetch_add(61, Ordering::SeqCst);
        advance_clock(&seminary.engine, Duration::from_secs(61)).await.unwrap();
    }
    assert_eq!(count(&seminary.engine, "tidegate.runs WHERE status = 'succeeded'").await, 10);
    let calls = seminary.gemini.calls.lock().unwrap();
    assert_eq!((calls.len(), calls.iter().filter(|(_, status, _)| *status != 200).count()), (60, 0));
}

#[tokio::test]
async fn the_model_that_stood_in_is_named_and_a_failed_run_keeps_its_record() {
    let seminary = Seminary::open().await;
    seminary.gemini.tell(json!({ "gemini-3.1-pro-preview": 429 }));
    let versions = &seminary.study(json!({ "selected_modules": [] })).await["model_versions"];
    let (flash, lite) = ("gemini/gemini-3.8-flash", "gemini/gemini-3.5-flash-lite");
    assert_eq!(*versions, json!({ "intertextual": lite, "validate": flash, "synthesize": flash }));

    seminary.gemini.tell(json!({ "lexical": 400 }));
    let failed = seminary.start(json!({ "selected_modules": ["exegese"] })).await;
    assert_mentions(&failed.error.as_ref().unwrap().message, &["`lexical` gave no analysis", "HTTP 400"]);
    let calls = seminary.engine.client().all_calls(failed.id).await.unwrap();
    let kept = calls.iter().find(|call| call.detail["prompts"][0]["name"] == "study/intertextual").unwrap();
    assert!(
        kept.service == lite
            && kept.input_tokens == 11
            && kept.duration_ms.is_some()
            && kept.detail["prompts"][0]["hash"].is_string()
    );

    seminary.gemini.tell(json!({}));
    seminary.gemini.take();
    seminary.engine.client().retry(failed.id, "operator").await.unwrap();
    assert_eq!(seminary.kit.drive(failed.id).await.unwrap().status, RunStatus::Succeeded);
    assert_eq!(Vec::from_iter(seminary.gemini.take().iter().map(node_of)), ["lexical", "validate", "synthesize"]);
}
