//! The catalogue's command, and the warnings of retirement.

use chrono::{TimeDelta, Utc};
use serde_json::{Value, json};

use crate::support::{
    process::Shell,
    provider::{KEY, mock_server},
    *,
};

fn in_days(days: i64) -> String {
    (Utc::now().date_naive() + TimeDelta::days(days)).to_string()
}

fn table() -> Value {
    let chat = |provider: &str, days: i64| json!({ "litellm_provider": provider, "mode": "chat", "input_cost_per_token": 2.5e-7, "output_cost_per_token": 2e-6, "deprecation_date": in_days(days) });
    json!({
        "sample_spec": { "litellm_provider": "one of…", "mode": "one of: chat, embedding", "max_input_tokens": "max input tokens" },
        "gpt-latest": { "alias_of": "gpt-9" },
        "gpt-9": {
            "litellm_provider": "openai", "mode": "responses", "max_input_tokens": 900_000.0, "max_output_tokens": 128_000,
            "input_cost_per_token": 1.1e-6, "output_cost_per_token": 5e-6, "cache_read_input_token_cost": 5.5e-8,
            "cache_creation_input_token_cost": 1.375e-6, "output_cost_per_reasoning_token": 6e-6,
            "input_cost_per_token_above_272k_tokens": 2.2e-6, "output_cost_per_token_above_272k_tokens": 7.5e-6,
            "input_cost_per_token_above_272k_tokens_batches": 1e-9, "supports_reasoning": true, "supports_none_reasoning_effort": true,
        },
        "gpt-8": {
            "litellm_provider": "openai", "mode": "chat", "input_cost_per_token": 1e-6, "output_cost_per_token": 1e-6,
            "deprecation_date": in_days(59), "successor_model": "gpt-9",
        },
        "gpt-8-later": chat("openai", 62),
        "azure/eu/gpt-9": chat("azure", 400),
        "painter": { "litellm_provider": "openai", "mode": "image_generation", "input_cost_per_token": 1 },
        "odd": { "litellm_provider": "openai", "mode": "chat", "input_cost_per_token": "free" },
    })
}

#[tokio::test]
async fn one_command_renews_the_catalogue_and_a_model_that_retires_within_60_days_is_named() {
    let (mut server, mut shell) = (mock_server().await, Shell::on(&database().await));
    server.mock("GET", "/table.json").with_body(table().to_string()).create_async().await;
    shell.set("OPENAI_BASE_URL", server.url()).set("OPENAI_API_KEY", KEY);
    shell.set("TIDEGATE_MODEL", "openai/gpt-9,openai/gpt-8,openai/gpt-8-later,openai/gpt-6-luna");
    assert_mentions(shell.run(&["models", "list"]).await.expect(0), &["openai/gpt-9", "unknown"]);

    let updated = shell.run(&["models", "update", "--from", &format!("{}/table.json", server.url())]).await;
    assert_mentions(updated.expect(0), &["3 models", "tidegate-models.toml"]);
    let saved = std::fs::read_to_string(shell.path("tidegate-models.toml")).unwrap();
    assert_mentions(&saved, &["LiteLLM"]);
    let listed = shell.run(&["models", "list", "--json"]).await.json(0);
    let of = |name: &str| listed["items"].as_array().unwrap().iter().find(|model| model["name"] == name).unwrap();
    let figures =
        ["input_price", "cached_input_price", "cache_write_price", "reasoning_price", "context_tokens", "efforts"];
    assert_eq!(
        json!(figures.map(|field| &of("openai/gpt-9")[field])),
        json!([1.1, 0.055, 1.375, 6.0, 900_000, ["none", "low", "medium", "high"]])
    );
    assert_eq!(
        (&of("openai/gpt-9")["long_context"]["above_tokens"], &of("openai/gpt-9")["long_context"]["input_price"]),
        (&json!(272_000), &json!(2.2))
    );
    assert!(of("openai/gpt-6-luna")["input_price"].is_number(), "the built-in models stay");

    let soon = format!("openai/gpt-8: it retires on {}; change to its successor, openai/gpt-9", in_days(59));
    let worker = shell.spawn(&["worker"]);
    worker.logged("the worker is ready").await;
    worker.signal(rustix::process::Signal::TERM);
    let log = worker.finish().await.stderr;
    assert!(log.contains(&soon) && !log.contains("gpt-8-later"), "{log}");

    // The provider's own list knows of a date that the table does not.
    let models = json!({ "data": [{ "id": "gpt-9", "shutdown_date": in_days(10) }, { "id": "gpt-8" }, { "id": "gpt-8-later" }] });
    server.mock("GET", "/models").with_body(models.to_string()).create_async().await;
    let by_provider = format!("warning model openai/gpt-9: it retires on {}", in_days(10));
    assert_mentions(
        shell.run(&["doctor"]).await.expect(0),
        &[&format!("warning model {soon}"), &by_provider, "ok      model openai/gpt-8-later"],
    );

    for (content, expected) in [("<html>Not found</html>", "expected value"), ("{\"a\": 1}", "prices no model")] {
        shell.write("bad.json", content);
        assert_mentions(
            shell.run(&["models", "update", "--from", "bad.json"]).await.refusal(2),
            &["bad.json", expected],
        );
    }
    assert_eq!(std::fs::read_to_string(shell.path("tidegate-models.toml")).unwrap(), saved);
}

/// It goes by the catalogue's own date, so it fails when a new catalogue outdates a name, and not on some later day.
#[test]
fn every_model_that_we_name_is_priced_and_was_not_about_to_retire() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR"));
    let read = |path: &str| std::fs::read_to_string(root.join(path)).unwrap();
    let catalogue: tidegate_models::Catalogue = toml::from_str(&read("config/models.toml")).unwrap();
    let texts = ["README.md", "docs/models.md", "config/tidegate.toml", "config/study.toml"].map(read).join(" ");
    let words = texts.split(|letter: char| !letter.is_ascii_alphanumeric() && !"/-.".contains(letter));
    let named = Vec::from_iter(words.filter(|word| {
        ["openai/gpt", "anthropic/claude", "gemini/gemini"].iter().any(|start| word.starts_with(start))
    }));
    assert!(host::Protocol::ALL.iter().all(|protocol| named.contains(&protocol.default_model())));
    for name in named {
        let facts = &catalogue.models[name];
        assert!(
            facts.input_price.is_some() && facts.retires.is_none_or(|day| day > catalogue.date + TimeDelta::days(60)),
            "{name}"
        );
    }
}
