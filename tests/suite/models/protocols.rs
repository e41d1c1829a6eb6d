//! What holds in each of the four protocols.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use tidegate_engine::{Ctx, Engine, RetryPolicy, RunId, Submission, runs::AttemptOutcome::*};
use tidegate_models::{Models, Text};

use super::{asking, models, watched, work};
use crate::support::{
    by_hand::ByHand,
    host::{Fault, Host, Protocol, REASONING, Said, Sent, Used},
    latch::with,
    *,
};

/// It does what the prompt names.
pub fn scripted(sent: &Sent) -> Said {
    let call = sent.call();
    let used = |input, cached, written, output, reasoning| Said {
        used: Used { input, cached, written, output, reasoning },
        ..Said::text("Fine.")
    };
    match call.prompt() {
        "cached" => used(10_000, 8000, if sent.protocol == Protocol::Gemini { 0 } else { 1500 }, 400, 0),
        "long" => used(300_000, 100_000, 0, 1000, 0),
        "reasoning" => used(2000, 0, 0, 9000, 8500),
        "wordy" if sent.cap() <= Some(16_384) => Said { is_cut_off: true, ..Said::text("Half of the") },
        "endless" => Said { is_cut_off: true, ..Said::text("Half of the") },
        "loose" => Said::text(r#"{"counts": {"żółw": 2}, "shape": {"kind": "line", "length": 3}}"#),
        _ if sent.body.to_string().contains("is_capital") => Said::text(r#"{"city": "Warsaw", "is_capital": true}"#),
        prompt => match Fault::ALL.into_iter().find(|fault| format!("{fault:?}") == prompt) {
            Some(fault) => Said::failing(fault),
            None => Said::text("Paris, of course."),
        },
    }
}

async fn each_protocol(host: &Host) -> Vec<(Protocol, Engine)> {
    let mut engines = Vec::new();
    for protocol in Protocol::ALL {
        engines.push((protocol, asking(models(host.config(protocol))).await));
    }
    engines
}

async fn progress(engine: &Engine, run: RunId) -> String {
    engine.client().events(run).await.unwrap().iter().map(|event| event.text("message")).collect()
}

#[tokio::test]
async fn a_key_alone_gets_a_current_model_in_its_own_protocol_and_no_reasoning_shows() {
    let host = Host::start(scripted).await;
    for (protocol, engine) in each_protocol(&host).await {
        let run = work(&engine, json!({})).await;
        assert_eq!(
            output(&engine, run).await,
            json!({ "value": "Paris, of course.", "model": protocol.default_model() })
        );
        assert_eq!(watched(&engine, run).await, "Paris, of course.");
        assert_eq!(output(&engine, work(&engine, json!({ "typed": true })).await).await["city"], "Warsaw");
        assert_eq!(count(&engine, &format!("tidegate.events WHERE data::text LIKE '%{REASONING}%'")).await, 0);

        // None of these models takes the node's temperature, and none is asked twice to find that out.
        let [text, typed] = &host.take()[..] else { panic!("{protocol:?}") };
        assert_eq!((text.protocol, text.body.to_string().contains("temperature")), (protocol, false));
        assert_eq!((typed.call().schema_name(), typed.call().system()), (Some("Fact"), "Be brief."));
        let detail = &engine.client().all_calls(run).await.unwrap()[0].detail;
        assert_eq!(detail["answered_by"], format!("{}-2026-11-02", text.model()));
    }
}

#[tokio::test]
async fn a_roles_effort_and_the_marks_for_the_cache_take_each_protocols_form() {
    let host = Host::start(scripted).await;
    for (protocol, model, effort, expected) in [
        (
            Protocol::Responses,
            "gpt-6.1-terra",
            "minimal",
            json!({ "/reasoning/effort": "low", "/store": false, "/prompt_cache_options/mode": "explicit", "/input/0/content/0/prompt_cache_breakpoint/mode": "explicit" }),
        ),
        (Protocol::Responses, "gpt-6.1-terra", "none", json!({ "/reasoning/effort": "none", "/temperature": 0.7 })),
        (
            Protocol::Responses,
            "gpt-4.1",
            "high",
            json!({ "/reasoning": null, "/temperature": 0.7, "/max_output_tokens": 4096, "/prompt_cache_options": null }),
        ),
        (
            Protocol::Messages,
            "claude-sonnet-5-5",
            "high",
            json!({ "/output_config/effort": "high", "/thinking/type": "adaptive", "/max_tokens": 32_768, "/system/0/cache_control/type": "ephemeral" }),
        ),
        (Protocol::Messages, "claude-sonnet-5-5", "none", json!({ "/output_config/effort": "low" })),
        (
            Protocol::Messages,
            "claude-haiku-4-5",
            "low",
            json!({ "/thinking/budget_tokens": 2048, "/output_config": null, "/temperature": null }),
        ),
        (
            Protocol::Gemini,
            "gemini-3.8-flash",
            "max",
            json!({ "/generationConfig/thinkingConfig/thinkingLevel": "HIGH" }),
        ),
        (Protocol::Chat, "gpt-6.1-terra", "low", json!({ "/reasoning_effort": "low" })),
    ] {
        let mut config = host.config(protocol);
        config["default"] = json!([{ "model": format!("{}/{model}", protocol.provider()), "effort": effort }]);
        work(&asking(models(config)).await, json!({})).await;
        let sent = host.take().remove(0).body;
        for (field, value) in expected.as_object().unwrap() {
            assert_eq!(sent.pointer(field).unwrap_or(&Value::Null), value, "{field} of {sent}");
        }
    }
}

/// The prices are the config's, so that a new catalogue does not change the bills. They are those of the defaults.
#[tokio::test]
async fn the_ledger_equals_a_worked_bill_for_a_cached_call_a_long_one_and_a_reasoning_one() {
    let host = Host::start(scripted).await;
    let long = json!({ "above_tokens": 272_000, "input_price": 2, "output_price": 7.5, "cached_input_price": 0.1 });
    let openai = json!({ "input_price": 1, "output_price": 5, "cached_input_price": 0.05, "cache_write_price": 1.25, "long_context": long });
    // 500 × 1 + 8,000 × 0.05 + 1,500 × 1.25 + 400 × 5; 200,000 × 2 + 100,000 × 0.1 + 1,000 × 7.5; 2,000 × 1 + 9,000 × 5.
    let of_openai = [4775.0, 417_500.0, 47_000.0];
    for (protocol, prices, millionths) in [
        (Protocol::Responses, openai.clone(), of_openai),
        (Protocol::Chat, openai, of_openai),
        // 500 × 2 + 8,000 × 0.1 + 1,500 × 2.5 + 400 × 10; 200,000 × 2 + 100,000 × 0.1 + 1,000 × 10; 2,000 × 2 + 9,000 × 10.
        (
            Protocol::Messages,
            json!({ "input_price": 2, "output_price": 10, "cached_input_price": 0.1 }),
            [9550.0, 420_000.0, 94_000.0],
        ),
        // 2,000 × 0.75 + 8,000 × 0.075 + 400 × 3.75; 200,000 × 0.75 + 100,000 × 0.075 + 1,000 × 3.75; 2,000 × 0.75 + 9,000 × 3.75.
        (
            Protocol::Gemini,
            json!({ "input_price": 0.75, "output_price": 3.75, "cached_input_price": 0.075 }),
            [3600.0, 161_250.0, 35_250.0],
        ),
    ] {
        let mut config = host.config(protocol);
        config["known"] = json!({ protocol.default_model(): prices });
        let engine = asking(models(config)).await;
        let mut calls = Vec::new();
        for (prompt, millionths) in ["cached", "long", "reasoning"].into_iter().zip(millionths) {
            let call =
                engine.client().all_calls(work(&engine, json!({ "prompt": prompt })).await).await.unwrap().remove(0);
            assert_eq!(
                ((call.cost_usd.unwrap() * 1e9).round() / 1e3, json!(call.state)),
                (millionths, json!("reported")),
                "{protocol:?} {prompt}"
            );
            calls.push(call);
        }
        assert_eq!((calls[0].input_tokens, &calls[0].detail["cached_tokens"]), (10_000, &json!(8000)));
        assert_eq!((calls[2].output_tokens, &calls[2].detail["reasoning_tokens"]), (9000, &json!(8500)));
    }
}

#[tokio::test]
async fn each_providers_errors_lead_to_a_retry_a_wait_another_model_or_a_remedy() {
    let host = Host::start(|sent| if sent.model() == "spare" { Said::text("Spare.") } else { scripted(sent) }).await;
    for protocol in Protocol::ALL {
        let mut config = host.config(protocol);
        config["providers"]["vllm"] = host.provider(Protocol::Chat);
        config["roles"] =
            json!({ "alone": protocol.default_model(), "chained": [protocol.default_model(), "vllm/spare"] });
        let engine = asking(models(config)).await;
        for (fault, attempts, expected, falls_back) in [
            (Fault::BadKey, &[Failed][..], "Check the key", false),
            (Fault::NoSuchModel, &[Failed], "model's name", true),
            (Fault::NoCredit, &[Failed], "Add credit", true),
            (Fault::TooLong, &[Failed], "larger context", true),
            (Fault::Overloaded, &[Failed, Failed], "overloaded", true),
            (Fault::FailsHalfway, &[Failed, Failed], "overloaded", true),
            (Fault::RateLimited, &[Deferred], "Rate limit", true),
        ] {
            let input = |role| json!({ "role": role, "prompt": format!("{fault:?}") });
            let step = engine.client().all_steps(work(&engine, input("alone")).await).await.unwrap().remove(0);
            assert_eq!(
                Vec::from_iter(step.attempts.iter().map(|attempt| attempt.outcome)),
                attempts,
                "{protocol:?} {fault:?}"
            );
            assert_mentions(step.attempts[0].error.as_ref().unwrap(), &[expected]);
            if fault == Fault::RateLimited {
                assert_eq!(
                    ((step.run_at.unwrap() - step.attempts[0].finished_at.unwrap()).as_seconds_f64() / 60.0).round(),
                    10.0
                );
            }
            let chained = work(&engine, input("chained")).await;
            assert_eq!(watched(&engine, chained).await == "Spare.", falls_back, "{protocol:?} {fault:?}");
        }
    }
}

#[tokio::test]
async fn only_a_short_list_of_reasons_means_a_finished_answer() {
    let host =
        Host::start(|sent| Said { reason: Some(sent.call().prompt().to_owned().leak()), ..Said::text("Half of the") })
            .await;
    let reasons = [
        &["content_filter", "max_messages", "reasoning_deadline_exceeded", "invented_next_year"][..],
        &["refusal", "pause_turn", "model_context_window_exceeded", "schema_enforcement_failed", "invented_next_year"],
        &[
            "SAFETY",
            "RECITATION",
            "LANGUAGE",
            "OTHER",
            "MALFORMED_FUNCTION_CALL",
            "CONTINUATION",
            "FINISH_REASON_UNSPECIFIED",
        ],
        &["content_filter: RECITATION", "model_length", "insufficient_system_resource", "abort", "invented_next_year"],
    ];
    for ((protocol, engine), reasons) in each_protocol(&host).await.into_iter().zip(reasons) {
        for reason in reasons {
            let run = work(&engine, json!({ "prompt": reason })).await;
            assert_mentions(&failure(&engine, run).await, &[protocol.default_model()]);
            let call = engine.client().all_calls(run).await.unwrap().remove(0);
            assert_eq!((&call.detail["finish_reason"], call.output_tokens), (&json!(reason), 300));
        }
    }
}

#[tokio::test]
async fn an_answer_that_ran_out_of_room_is_asked_for_with_more_and_never_the_same_way() {
    let host = Host::start(scripted).await;
    let caps = || Vec::from_iter(host.take().iter().map(|sent| sent.cap().unwrap()));
    for (protocol, engine) in each_protocol(&host).await {
        let run = work(&engine, json!({ "prompt": "wordy" })).await;
        assert_eq!(
            (&*watched(&engine, run).await, caps()),
            ("Paris, of course.", vec![16_384, 65_536]),
            "{protocol:?}"
        );
        assert_mentions(&progress(&engine, run).await, &["ran out of room"]);

        let run = work(&engine, json!({ "prompt": "endless" })).await;
        assert_mentions(&failure(&engine, run).await, &["cut off", "`effort`"]);
        assert!(caps().is_sorted_by(|one, next| one < next) && outcomes(&engine, run, 1).await == [Failed]);

        // The budget covers the first try alone. After the raise, the step begins again, and that try is not repeated.
        let request = json!({ "workflow": "flow", "input": { "prompt": "wordy" }, "budget": { "tokens": 30_000 } });
        let run = engine.client().submit(serde_json::from_value::<Submission>(request).unwrap()).await.unwrap().id;
        ByHand::join(&engine).await.finish_all().await;
        let gate = at_rest(&engine, run).await.gates[0].id;
        engine.client().decide(gate, json!({ "action": "raise", "tokens": 100_000 }), "me").await.unwrap();
        ByHand::join(&engine).await.finish_all().await;
        assert_eq!((&output(&engine, run).await["value"], caps()), (&json!("Paris, of course."), vec![16_384, 65_536]));
    }
}

#[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum Shape {
    Dot,
    Line { length: u8 },
}

#[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
pub struct Loose {
    counts: BTreeMap<String, u32>,
    shape: Shape,
}

#[tokio::test]
async fn a_type_with_a_map_is_never_sent_as_a_strict_schema() {
    let host = Host::start(scripted).await;
    for protocol in Protocol::ALL {
        let models = models(host.config(protocol));
        let engine = engine(one_step(
            with!(models => |ctx: Ctx, _| Ok(json!(models.role("any").ask("loose").typed::<Loose>(&ctx).await?))),
        ))
        .await;
        assert_eq!(output(&engine, work(&engine, json!({})).await).await["counts"]["żółw"], 2);
        let sent = host.take().remove(0);
        assert!(sent.body.to_string().contains("counts") && !sent.body.to_string().contains(r#""strict":true"#));
        assert_eq!(sent.call().system().contains("JSON Schema"), protocol == Protocol::Messages);
    }
}

async fn quoting(models: Models) -> Engine {
    let workflow = one_step(with!(models => |ctx: Ctx, input: Doc| {
        let passages = Vec::from_iter((0..100).map(|number| format!("Passage {number}: {}", "word ".repeat(50))));
        let mut prompt = Text::json(&json!({ "passages": passages, "question": "What then?" }));
        if input.contains_key("may_shorten") {
            prompt = prompt.may_shorten("passages");
        }
        Ok(json!(models.role(input["role"].as_str().unwrap()).ask(prompt).system("Be brief.").reply(&ctx).await?))
    }));
    engine(workflow.retry(RetryPolicy::attempts(1))).await
}

#[tokio::test]
async fn a_long_prompt_loses_only_what_its_node_allows_or_goes_to_a_model_with_room_or_fails() {
    let host = Host::start(scripted).await;
    let providers = json!({ "ollama": host.provider(Protocol::Chat), "anthropic": host.provider(Protocol::Messages) });
    let roles = json!({ "small": "ollama/m", "chained": ["ollama/m", "anthropic/claude-sonnet-5-5"] });
    let engine = quoting(models(json!({ "providers": providers, "roles": roles }))).await;

    let run = work(&engine, json!({ "role": "small" })).await;
    assert_mentions(&failure(&engine, run).await, &["ollama/m has room for 3072", "larger context", "context_tokens"]);
    assert!(host.take().is_empty());

    assert_eq!(
        output(&engine, work(&engine, json!({ "role": "chained" })).await).await["model"],
        "anthropic/claude-sonnet-5-5"
    );
    assert_mentions(host.take()[0].call().prompt(), &["Passage 0:", "Passage 50:", "Passage 99:"]);

    let run = work(&engine, json!({ "role": "small", "may_shorten": true })).await;
    let sent: Value = serde_json::from_str(host.take()[0].call().prompt()).unwrap();
    let kept = sent["passages"].as_array().unwrap().len();
    assert!((25..35).contains(&kept) && sent["question"] == "What then?", "{kept}");
    let told = format!("the last {} of the 100 items in `passages`", 100 - kept);
    assert_mentions(&progress(&engine, run).await, &[&told]);
    assert_eq!(engine.client().all_calls(run).await.unwrap()[0].detail["left_out"], json!([told]));
}

#[tokio::test]
async fn a_default_that_has_retired_gives_way_to_its_successor_and_the_run_says_so() {
    let host = Host::start(|sent| match (sent.model(), sent.call().prompt()) {
        ("claude-sonnet-5-5", "gone") => Said::failing(Fault::NoSuchModel),
        _ => scripted(sent),
    })
    .await;
    let (folder, mut config) = (tempfile::tempdir().unwrap(), host.config(Protocol::Messages));
    // With no date known, the provider's word does it. An outage does not.
    let engine = asking(models(config.clone())).await;
    let run = work(&engine, json!({ "prompt": "gone" })).await;
    assert_eq!(output(&engine, run).await["model"], "anthropic/claude-haiku-5-5");
    assert_mentions(&progress(&engine, run).await, &["claude-haiku-5-5 stands in"]);
    host.take();
    work(&engine, json!({ "prompt": "Overloaded" })).await;
    assert!(host.take().iter().all(|sent| sent.model() == "claude-sonnet-5-5"));

    let catalogue = r#"date = "2999-01-01"
        models."anthropic/claude-sonnet-5-5" = { retires = "2026-01-01", successor = "anthropic/claude-6" }
        models."anthropic/claude-6" = { retires = "2026-02-01", successor = "anthropic/claude-7" }"#;
    std::fs::write(folder.path().join("models.toml"), catalogue).unwrap();
    config["catalogue"] = json!(folder.path().join("models.toml"));
    assert_eq!(models(config.clone()).retiring(), Vec::<String>::new());
    let engine = asking(models(config.clone())).await;
    let run = work(&engine, json!({})).await;
    assert_eq!((&output(&engine, run).await["model"], host.take().len()), (&json!("anthropic/claude-7"), 1));
    assert_mentions(
        &progress(&engine, run).await,
        &["anthropic/claude-sonnet-5-5 has retired", "anthropic/claude-7 is used"],
    );

    // One that the user named is never swapped.
    config["default"] = "anthropic/claude-sonnet-5-5".into();
    let engine = asking(models(config)).await;
    assert_mentions(
        &failure(&engine, work(&engine, json!({ "prompt": "gone" })).await).await,
        &["retired on 2026-01-01", "anthropic/claude-6"],
    );
}
