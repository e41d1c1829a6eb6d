use serde_json::json;
use tidegate_engine::{Ctx, RetryPolicy};

use super::{Fact, models};
use crate::support::{latch::with, *};

#[tokio::test]
async fn the_built_in_model_streams_an_answer_keeps_to_a_schema_and_varies_when_asked() {
    let models = models(json!({ "builtin": "HuggingFaceTB/SmolLM2-135M-Instruct" }));
    let workflow = one_step(with!(models => |ctx: Ctx, _| {
        let ask = |prompt| models.role("any").ask(prompt).temperature(0.0);
        let text = ask("What is the capital of France?").wind_up_after(3).streamed().text(&ctx).await?;
        let fact: Fact = ask("Write as JSON: the city Rome is a capital.").typed(&ctx).await?;
        let mut stories = Vec::new();
        for name in ["first", "second", "first"] {
            stories.push(ask("Begin a story.").temperature(0.7).wind_up_after(8).variant(name).text(&ctx).await?);
        }
        Ok(json!({ "text": text, "fact": fact, "stories": stories }))
    }));
    let (engine, run) = run_once(workflow.retry(RetryPolicy::attempts(1))).await;

    let answers = output(&engine, run).await;
    assert_mentions(answers["text"].as_str().unwrap(), &["Paris"]);
    assert_eq!(answers["fact"]["city"], "Rome");
    assert_ne!(answers["stories"][0], answers["stories"][1]);
    assert_eq!(answers["stories"][0], answers["stories"][2]);
    let streamed: String = engine.client().events(run).await.unwrap().iter().map(|event| event.text("text")).collect();
    assert_eq!(streamed.trim(), answers["text"]);
    let usage = at_rest(&engine, run).await.usage;
    assert!(usage.input_tokens > 20 && usage.output_tokens > 5 && usage.cost_usd == Some(0.0), "{usage:?}");
}

#[tokio::test]
async fn a_text_that_reaches_its_longest_is_ended_and_not_cut() {
    #[derive(serde::Deserialize, schemars::JsonSchema)]
    struct Note {
        text: String,
    }
    let models = models(json!({ "builtin": "HuggingFaceTB/SmolLM2-135M-Instruct" }));
    let workflow = one_step(with!(models => |ctx: Ctx, _| {
        let mut texts = Vec::new();
        for longest in [130, 60] {
            let chat = models.role("any").ask("Describe the sea in a long paragraph, as JSON like {\"text\": \"The sea is\"}.");
            let pattern = json!(format!(r#"^The sea is [^"\\]{{20,{longest}}}$"#));
            let chat = chat.temperature(0.0).narrow_schema(move |schema| schema["properties"]["text"]["pattern"] = pattern.clone());
            texts.push(chat.typed::<Note>(&ctx).await?.text);
        }
        Ok(json!(texts))
    }));
    let (engine, run) = run_once(workflow).await;
    let texts: Vec<String> = serde_json::from_value(output(&engine, run).await).unwrap();
    // The pattern would take a text that stops anywhere, and the model would write on for longer than either bound.
    assert!(texts.iter().all(|text| text.ends_with('.')), "{texts:?}");
    println!("{texts:?}");
}
