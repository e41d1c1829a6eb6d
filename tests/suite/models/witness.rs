//! The providers' official SDKs, as witnesses of our requests and of the mock's answers.

use serde_json::{Value, json};
use tidegate_engine::{Ctx, Engine};

use super::{
    asking, models,
    protocols::{Loose, scripted},
    tools::{conversing, fickle, handed_over},
    work,
};
use crate::support::{
    host::{Fault, Host, Protocol, Sent},
    latch::with,
    process::Shell,
    provider::KEY,
    tools::tool,
    *,
};

/// Runs `input`, and returns what the ledger says that each call came to.
async fn readings(engine: &Engine, input: Value) -> Vec<Value> {
    let calls = engine.client().all_calls(work(engine, input).await).await.unwrap();
    let reading = |call: tidegate_engine::Call| {
        let tools = call.detail["tool_calls"]
            .as_array()
            .into_iter()
            .flatten()
            .map(|call| json!([call["name"], call["arguments"]]));
        match call.detail["error"].as_str().filter(|_| call.detail["finish_reason"].is_null()) {
            Some(error) => json!({ "error": error }),
            None => {
                json!({ "text": call.detail["answer"], "calls": Value::from_iter(tools), "input": call.input_tokens, "output": call.output_tokens })
            }
        }
    };
    calls.into_iter().map(reading).collect()
}

#[tokio::test]
#[ignore = "needs the providers' Python SDKs in TIDEGATE_TEST_TOOLS"]
async fn the_official_sdks_take_our_requests_and_read_the_mock_as_we_do() {
    let host = Host::start(|sent| if sent.body.get("tools").is_some() { fickle(sent) } else { scripted(sent) }).await;
    let mut ours = Vec::new();
    for (protocol, next) in Protocol::ALL.into_iter().zip(Protocol::ALL.into_iter().cycle().skip(1)) {
        let mut config = host.config(protocol);
        config["default"] = json!([{ "model": protocol.default_model(), "effort": "low" }]);
        let engine = asking(models(config.clone())).await;
        ours.extend(readings(&engine, json!({ "typed": true })).await);
        // The pause comes last.
        let faults = Fault::ALL.into_iter().filter(|fault| *fault != Fault::RateLimited).chain([Fault::RateLimited]);
        for prompt in
            ["plain", "cached", "wordy"].map(str::to_owned).into_iter().chain(faults.map(|fault| format!("{fault:?}")))
        {
            ours.extend(readings(&engine, json!({ "prompt": prompt })).await);
        }
        let models = models(config);
        ours.extend(readings(&conversing(models.clone()).await, json!({})).await);
        ours.extend(readings(&handed_over(&host, protocol, next).await, json!({})).await);
        let loose = one_step(
            with!(models => |ctx: Ctx, _| Ok(json!(models.role("any").ask("loose").typed::<Loose>(&ctx).await?))),
        );
        ours.extend(readings(&crate::support::engine(loose).await, json!({})).await);
    }
    let project =
        json!({ "base_url": format!("{}/v1/projects/p/locations/global", host.url), "token_command": ["echo", KEY] });
    let at = |path: &str| json!({ "base_url": format!("{}{path}", host.url), "api_key": KEY });
    for (model, provider) in [
        ("azure/gpt-6.1-terra", at("")),
        ("bedrock/anthropic.claude-sonnet-5-5", at("")),
        ("bedrock/openai.gpt-6.2-sol", at("")),
        ("vertex/claude-sonnet-5-5", project),
        ("vertex/gemini-3.8-flash", at("/v1")),
    ] {
        let engine =
            asking(models(json!({ "default": model, "providers": { model.split('/').next().unwrap(): provider } })))
                .await;
        ours.extend(readings(&engine, json!({ "typed": true })).await);
        assert_eq!(count(&engine, "tidegate.ledger WHERE cost_usd > 0").await, 1, "{model}");
    }

    let (sent, shell) = (host.take(), Shell::new());
    shell.write("requests.json", json!(sent).to_string());
    let witness = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/sdk/witness.py");
    let theirs =
        shell.spawn_program(&tool("python"), &[witness, &host.url, KEY, "requests.json"]).finish().await.json(0);
    let (theirs, resent) = (theirs.as_array().unwrap(), host.take());
    assert_eq!((ours.len(), theirs.len(), resent.len()), (sent.len(), sent.len(), sent.len()));
    for (((ours, theirs), sent), resent) in ours.iter().zip(theirs).zip(&sent).zip(&resent) {
        match theirs["error"].as_str() {
            Some(message) => assert_mentions(ours["error"].as_str().unwrap(), &[message.trim_end_matches('.')]),
            None => assert_eq!(ours, theirs, "{sent:?}"),
        }
        let form = |sent: &Sent| {
            (
                sent.path.clone(),
                sent.key_header.clone(),
                sent.version_header.clone().filter(|_| !sent.path.contains("/publishers/")),
                sent.body.get("anthropic_version").cloned(),
            )
        };
        assert_eq!(form(sent), form(resent));
    }
    println!("{} requests and their answers were witnessed", sent.len());
}
