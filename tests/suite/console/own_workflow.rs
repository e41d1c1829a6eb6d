//! Workflows that the console has never heard of.

use std::time::Instant;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tidegate_engine::{BranchResult, Ctx, END, FanOut, Gate, Next, StepError, runs::RunStatus};

use super::{SCRIPT, browser::Browser};
use crate::support::{
    http::Api,
    latch::{Latch, with},
    receiver::Receiver,
    *,
};

#[derive(Serialize, JsonSchema)]
struct Proof {
    #[schemars(extend("contentMediaType" = "text/markdown"))]
    body: String,
    headlines: Vec<String>,
    #[schemars(extend("x-tidegate" = { "show": "score" }), range(max = 100))]
    clarity: u32,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Pick {
    #[schemars(extend("x-tidegate" = { "choose": "headlines" }))]
    headline: String,
    copies: u32,
}

const PROOF: Gate<Proof, Pick> = Gate::new("proof");

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_models_text_streams_and_is_reviewed_and_filed_without_running_or_fetching_anything() {
    let (elsewhere, latch) = (Receiver::start().await, Latch::default());
    let url = &elsewhere.url;
    let hostile =
        format!("A ![pixel]({url}/a.png), a [trap](javascript:planted=1) and <img src={url}/b.png>.\n\n{SCRIPT}");
    let page = format!(
        "<p>Filed</p><img src={url}/c.png><link rel=stylesheet href={url}/d.css><script>fetch('{url}/e')</script>"
    );
    let write = with!(latch, hostile, page => |ctx: Ctx, state: Doc| {
        ctx.token(&format!("First words {SCRIPT}"));
        latch.pass().await;
        ctx.artifact("page.html", "text/html", page)?;
        ctx.artifact("page.md", "text/markdown", hostile.clone())?;
        Ok(Next::gate(PROOF, Proof { body: hostile, headlines: vec!["Calm".to_owned(), SCRIPT.to_owned()], clarity: 72 }, state))
    });
    let picked = async |_: Ctx, mut state: Doc, pick: Pick| {
        state.insert("pick".to_owned(), json!(pick));
        Ok(Next::node(SECOND, state))
    };
    let end = async |_: Ctx, state: Doc| Ok(Next::end(Value::from(state.clone()), state));
    let engine =
        engine(flow().node(FIRST, write).to(PROOF).gate(PROOF, picked).to(SECOND).node(SECOND, end).to(END)).await;
    let (api, _worker) = (Api::serve(&engine).await, worker(&engine).await);
    let run = submit(&engine, json!({ "topic": SCRIPT })).await;

    let browser = Browser::signed_in(&api, &format!("/runs/{run}")).await;
    browser.see_in(".tokens", &format!("First words {SCRIPT}")).await;
    browser.see_in("h1", SCRIPT).await;
    browser.see_in("[data-node=first]", "running").await;
    assert!(!browser.text().await.contains("Model calls"));
    browser.inspect("run-streaming").await;
    latch.open();
    browser.press_in(".notices", "Review").await;
    browser.see_in(".prose a", "Image, not loaded: pixel").await;
    browser.see_in(".score", "72").await;
    assert_eq!(
        browser.eval("Array.from(document.querySelectorAll('.prose a'), a => a.protocol)").await,
        json!(["http:"])
    );
    browser.type_in("[name='decision.headline']", "<").await;
    browser.type_in("[name='decision.copies']", "many").await;
    browser.press("Send the decision").await;
    browser.see_in("[data-path='decision.copies'] .fault", "not a number").await;
    browser.inspect("review-own").await;
    browser.retype("[name='decision.copies']", "3").await;
    browser.press("Send the decision").await;
    browser.see_in(".heading", "Succeeded").await;
    assert_eq!(output(&engine, run).await["pick"], json!({ "headline": SCRIPT, "copies": 3 }));

    browser.press("page.md").await;
    browser.see_in(".artifact .prose", SCRIPT).await;
    browser.press_in(".step", "proof").await;
    browser.see_in(".step[open]", "Copies").await;
    browser.inspect("run-own").await;
    browser.press_in(".step", "second").await;
    browser.press_in(".step:last-child", "Fork from here").await;
    browser.retype("[name='patch.topic']", "Forked").await;
    browser.press_in("dialog", "Fork").await;
    browser.see("fork of").await;
    browser.see_in(".record", "Forked").await;
    for path in ["/runs", "/start?workflow=flow"] {
        browser.go(path).await;
        browser.inspect("own-list").await;
    }

    browser.go(&format!("/runs/{run}")).await;
    browser.eval("document.addEventListener('load', () => window.hasFrame = true, true)").await;
    browser.press("page.html").await;
    browser.wait_for("window.hasFrame").await;
    browser.see_in_frame("Filed").await;
    browser.go(&format!("/v1/runs/{run}/artifacts/page.html")).await;
    browser.see("Filed").await;
    assert_eq!(elsewhere.all().len(), 0);
    browser.go("/runs/0").await;
    browser.see("This page cannot be shown").await;
}

#[tokio::test]
#[ignore = "needs Chromium"]
async fn a_run_of_many_branches_is_counted_without_reading_them_and_can_be_cancelled() {
    const EACH: FanOut<u32, u32> = FanOut::new("each", "gather");
    const HOLD: Gate<(), ()> = Gate::new("hold");
    let (branches, counted) = if is_full_size() { (5000, "1 of 5,000 failed") } else { (400, "1 of 400 failed") };
    let branch = async |_: Ctx, item: u32| if item == 321 { Err(StepError::fatal("the odd one")) } else { Ok(item) };
    let workflow = flow()
        .node(FIRST, move |_, state| async move { Ok(Next::fan_out(EACH, Vec::from_iter(0..branches), state)) })
        .to(EACH)
        .fan_out(EACH, branch, async |_, state, _: Vec<BranchResult<u32>>| Ok(Next::gate(HOLD, (), state)))
        .to(HOLD)
        .gate(HOLD, async |_: Ctx, state, ()| Ok(Next::end(Value::Null, state)))
        .to(END);
    let engine = engine(workflow).await;
    let (_worker, run) =
        (patient_worker(&engine).concurrency(200).start().await.unwrap(), submit(&engine, json!({})).await);
    at_rest(&engine, run).await;
    let browser = Browser::signed_in(&Api::serve(&engine).await, "/").await;

    let began = Instant::now();
    browser.go(&format!("/runs/{run}")).await;
    browser.see_in("[data-node=each]", counted).await;
    println!("a run of {branches} branches opened in {:?}", began.elapsed());
    assert_eq!(browser.eval("document.querySelectorAll('.step').length").await, 100);
    browser.press("Show more").await;
    browser.wait_for("document.querySelectorAll('.step').length == 200").await;
    browser.type_in(".filters .field:last-child select", "Failed").await;
    browser.wait_for("document.querySelectorAll('.step').length == 1").await;
    browser.press("each [321]").await;
    browser.see("the odd one").await;
    browser.inspect("run-large").await;
    browser.press("Cancel the run").await;
    browser.press_in("dialog", "Yes").await;
    assert_eq!(ended(&engine, run).await.status, RunStatus::Cancelled);
}
