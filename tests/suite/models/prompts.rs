use std::path::Path;

use serde_json::{Value, json};
use tidegate_engine::{Ctx, END, Gate, Next, runs::Run, testing::TestKit};
use tidegate_models::{Models, Prompt, PromptSet};

use super::mocked;
use crate::support::{
    latch::with,
    provider::{Provider, mock_server},
    *,
};

const GREET: Prompt = Prompt::new("flow/greet", "Greet {{ name }}.");
const PROMPTS: PromptSet = PromptSet::new("flow", &[GREET]);
const GO: Gate<(), bool> = Gate::new("go");

/// Fixes its prompts, waits at a gate, and ends with the answer, which is the prompt.
async fn greeting(models: Models) -> TestKit {
    let begin = with!(models => |ctx: Ctx, state| models.prompts().pin(&ctx, &PROMPTS).await.map(|_| Next::gate(GO, (), state)));
    let greet = with!(models => |ctx: Ctx, state, _| {
        let prompt = models.prompts().render(&ctx, &PROMPTS, GREET, json!({ "name": "{{ them }}" })).await?;
        Ok(Next::end(json!(models.role("any").ask(prompt).text(&ctx).await?), state))
    });
    kit(flow().node(FIRST, begin).to(GO).gate(GO, greet).to(END)).await
}

async fn echoing(prompts: Value) -> (Provider, Models) {
    let provider = Provider::start(|call, _| call.prompt().to_owned()).await;
    let models = mocked(&provider, json!({ "default": "openai/m", "prompts": prompts }));
    (provider, models)
}

fn replace(folder: &Path, source: &str) {
    std::fs::create_dir_all(folder.join("flow")).unwrap();
    std::fs::write(folder.join("flow/greet.j2"), source).unwrap();
}

async fn start(kit: &TestKit) -> Run {
    kit.start("flow", json!({})).await.unwrap()
}

#[tokio::test]
async fn a_file_replaces_a_prompt_for_new_runs_and_old_runs_keep_theirs() {
    let folder = tempfile::tempdir().unwrap();
    let (_provider, models) = echoing(json!({ "folder": folder.path() })).await;
    let kit = greeting(models.clone()).await;
    let (old, old_hash) = (start(&kit).await, models.prompts().current(&GREET).await.unwrap().0.hash);
    replace(folder.path(), "\u{feff}Welcome\r\n{{ name }}.");
    let (new, new_hash) = (start(&kit).await, models.prompts().current(&GREET).await.unwrap().0.hash);

    assert_ne!(old_hash, new_hash);
    for (run, expected, hash) in [(old, "Greet {{ them }}.", old_hash), (new, "Welcome\n{{ them }}.", new_hash)] {
        assert_eq!(kit.answer(&run.gates[0], true).await.unwrap().output, Some(json!(expected)));
        assert_eq!(
            kit.client().all_calls(run.id).await.unwrap()[0].detail["prompts"],
            json!([{ "name": "flow/greet", "hash": hash }])
        );
    }
}

#[tokio::test]
async fn a_broken_prompt_is_named_and_does_not_trap_its_run() {
    let folder = tempfile::tempdir().unwrap();
    let (_provider, models) = echoing(json!({ "folder": folder.path() })).await;
    let kit = greeting(models).await;
    replace(folder.path(), "{% if");
    assert_mentions(&start(&kit).await.error.unwrap().message, &["greet.j2", "no valid template"]);

    replace(folder.path(), "Greet {{ nmae }}.");
    let run = kit.answer(&start(&kit).await.gates[0], true).await.unwrap();
    assert_mentions(&run.error.unwrap().message, &["greet.j2", "undefined", "retry the run"]);
    replace(folder.path(), "Mended.");
    kit.client().retry(run.id, "me").await.unwrap();
    assert_eq!(kit.drive(run.id).await.unwrap().output, Some(json!("Mended.")));
}

#[tokio::test]
async fn the_hub_wins_and_its_synced_copy_stands_in_when_it_is_away() {
    let (folder, mut hub) = (tempfile::tempdir().unwrap(), mock_server().await);
    let manifest = json!({ "lc": 1, "type": "constructor", "id": ["langchain", "PromptTemplate"], "kwargs": { "template": "Hail {name}." } });
    let pull = hub
        .mock("GET", "/commits/-/hello/latest?include_model=true")
        .match_header("x-api-key", "lsv2-secret")
        .match_header("x-tenant-id", "ours");
    let pull = pull
        .with_body(json!({ "commit_hash": "abc123", "manifest": manifest, "examples": [] }).to_string())
        .create_async()
        .await;
    let settings = json!({
        "folder": folder.path(), "hub": { "flow/greet": "hello" }, "workspace": "ours",
        "langsmith": { "api_key": "lsv2-secret", "base_url": hub.url() },
    });
    for is_away in [false, true] {
        let (_provider, models) = echoing(settings.clone()).await;
        let kit = greeting(models.clone()).await;
        let run = kit.answer(&start(&kit).await.gates[0], true).await.unwrap();
        assert_eq!(run.output, Some(json!("Hail {{ them }}.")));
        let events = json!(kit.client().events(run.id).await.unwrap()).to_string();
        assert!(events.contains("Its local copy is used") == is_away && !events.contains("lsv2-secret"), "{events}");

        let synced = models.prompts().sync(&[GREET]).await;
        assert_eq!(
            synced.ok().map(|versions| versions[0].origin.clone()),
            (!is_away).then(|| "hello:abc123".to_owned())
        );
        pull.remove_async().await;
    }
}
