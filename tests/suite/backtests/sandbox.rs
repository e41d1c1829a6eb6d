//! A Rust workflow that has every kind of effect and of wait.

use std::{
    sync::{
        Arc,
        atomic::{AtomicUsize, Ordering::SeqCst},
    },
    time::Duration,
};

use futures::future::BoxFuture;
use serde_json::{Value, json};
use tidegate_backtest::{Gateway, Preference, plan};
use tidegate_engine::{
    Child, Commit, Ctx, Definition, END, Engine, Gate, Next, Node, RetryPolicy, RunId, Signal, StepContext, StepError,
    StepResult, Submission, Usage, Workflow, json::decode, spend::Budget, testing::advance_clock,
};

use super::all_else;
use crate::support::{by_hand::ByHand, *};

struct NoModels;

impl Gateway for NoModels {
    fn trusted(&self) -> Vec<String> {
        Vec::new()
    }

    fn roles(&self, _: &str) -> Option<Vec<String>> {
        None
    }

    fn check_model<'a>(&'a self, _: &'a str) -> BoxFuture<'a, Result<(), String>> {
        unreachable!()
    }

    fn cost(&self, _: &str, _: u32, _: u32) -> Option<f64> {
        None
    }

    fn prompt_hash(&self, _: &str, _: &str) -> Result<String, String> {
        unreachable!()
    }

    fn prefer<'a>(
        &'a self,
        _: &'a StepContext,
        _: &'a str,
        _: &'a str,
        _: Value,
    ) -> BoxFuture<'a, StepResult<Preference>> {
        unreachable!()
    }
}

const REVIEW: Gate<Value, Value> = Gate::new("review");
const PAID: Signal<Value> = Signal::new("paid");
const HELPER: Child<Doc, Value> = Child::new("helper", "helped");
const SEND: Node = Node::new("send");

/// `twist` is what the new code does in its first node. `effects` counts what reaches the world.
fn version(number: i32, twist: &'static str, effects: &Arc<AtomicUsize>) -> Definition {
    let (mails, posts) = (effects.clone(), effects.clone());
    let draft = move |ctx: Ctx, mut state: Doc| {
        let mails = mails.clone();
        async move {
            ctx.cached::<Value>(&state["turns"].to_string(), DAY).await?;
            let receipt = ctx
                .once(if twist == "new mail" { "other" } else { "mail" }, async { Ok(mails.fetch_add(1, SeqCst)) })
                .await;
            match twist {
                "writes" => _ = sqlx::query("INSERT INTO notes VALUES ('direct')").execute(ctx.pool()).await?,
                "submits" => drop(ctx.client().submit(Submission::new("helper", json!({}))).await?),
                "spends" => {
                    let mut call = Usage::of("search");
                    call.input_tokens = 60;
                    ctx.reserve(&call).await?.settle(call).await?;
                }
                "is unanswered" => {
                    let mut call = Usage::of("search");
                    call.detail.insert("error".into(), json!("it is down"));
                    ctx.record_usage(call).await?;
                    return Err(StepError::fatal("it is down"));
                }
                "breaks" => return Err(StepError::fatal("a bug")),
                _ => {}
            }
            let words = match twist {
                "rewords" => "the right words",
                "paraphrases" => "words that are dull",
                "strays" => "nothing to say",
                _ => "some dull words",
            };
            // It swallows the error, as a careless node would.
            state.insert("text".into(), json!(format!("{words} {} {}", state["turns"], receipt.unwrap_or(99))));
            Ok(Commit::with(move |tx| {
                Box::pin(async move {
                    sqlx::query("INSERT INTO notes VALUES ('with the step')").execute(&mut *tx).await?;
                    ctx.replace_in_cache(tx, "latest").await?;
                    Ok(Next::gate(REVIEW, json!({ "text": state["text"] }), state))
                })
            }))
        }
    };
    Workflow::<Doc, Doc, Value>::new("flow", number, |input| input)
        .remember(|mut last, _| {
            last["turns"] = json!(last["turns"].as_i64().unwrap() + 1);
            last
        })
        .node(FIRST, draft)
        .to(REVIEW)
        .gate(REVIEW, async |_: Ctx, state: Doc, _| Ok(Next::sleep(DAY, SECOND, state)))
        .to(SECOND)
        .node(SECOND, async |_: Ctx, state: Doc| Ok(Next::signal(PAID, state)))
        .to(PAID)
        .signal(PAID, async |_: Ctx, state: Doc, _| Ok(Next::child(HELPER, state.clone(), state)))
        .to(HELPER)
        .child(HELPER, "helper", async |_: Ctx, state: Doc, _| Ok(Next::node(SEND, state)))
        .to(SEND)
        .node(SEND, move |_: Ctx, state: Doc| {
            posts.fetch_add(1, SeqCst);
            async { Ok(Next::end(state["text"].clone(), state)) }
        })
        .to(END)
        .build()
        .unwrap()
}

#[tokio::test]
async fn a_case_has_no_effect_and_stops_where_it_could_have_one() {
    let (effects, twists) = (
        Arc::<AtomicUsize>::default(),
        ["", "rewords", "paraphrases", "strays", "new mail", "writes", "submits", "is unanswered", "breaks", "spends"],
    );
    let counted = effects.clone();
    let helper = Workflow::<Doc, Doc, Value>::new("helper", 1, |input| input).node(
        Node::new("help"),
        move |_: Ctx, state: Doc| {
            counted.fetch_add(1, SeqCst);
            async { Ok(Next::end(Value::Null, state)) }
        },
    );
    let builder = Engine::builder()
        .workflow(helper.to(END).build().unwrap())
        .workflow(tidegate_backtest::workflow(Arc::new(NoModels)).unwrap());
    let builder =
        (1..).zip(twists).fold(builder, |builder, (number, twist)| builder.workflow(version(number, twist, &effects)));
    let engine = builder.connect(&database().await).await.unwrap();
    execute(&engine, "CREATE TABLE notes (text text)").await;
    let (client, _worker) = (engine.client(), worker(&engine).await);
    for turn in 1..=5 {
        let mut submission = Submission::new("flow", json!({ "turns": 1 }));
        // The priority that marks a sandbox cannot be asked for.
        (submission.version, submission.thread, submission.priority) = (Some(1), Some("talk".into()), Some(i16::MIN));
        let run = client.submit(submission).await.unwrap().id;
        until("it is at its gate", async || !client.run(run).await.unwrap().gates.is_empty()).await;
        let gate = client.run(run).await.unwrap().gates.remove(0);
        let edited = gate.payload["text"].as_str().unwrap().replace("some dull", "the right");
        assert_mentions(&edited, &[&format!("words {turn} ")]);
        client.decide(gate.id, json!({ "approved": true, "text": edited }), "editor").await.unwrap();
        until("it sleeps", async || count(&engine, "tidegate.runs WHERE standing = 'waiting_for_sleep'").await == 1)
            .await;
        client.signal(run, "paid", json!(turn), None, "bank").await.unwrap();
        advance_clock(&engine, DAY).await.unwrap();
        ended(&engine, run).await;
    }
    let (before, effects_before) = (all_else(engine.pool()).await, effects.load(SeqCst));

    let backtest = async |twist: &str, safe: &[&str], budget: Option<Budget>| {
        let version = twists.iter().position(|known| *known == twist).unwrap() + 1;
        let request = decode(
            "",
            &json!({ "workflow": "flow", "safe": safe, "change": { "version": version }, "budget": budget }),
        )
        .unwrap();
        let run = plan(&client, &NoModels, &request).await.unwrap().start(&client, None, true).await.unwrap().id;
        ended(&engine, run).await;
        output(&engine, run).await
    };
    let waits = ["first", "review", "second", "paid"];
    for (twist, safe, conclusion, ending) in [
        ("", &[][..], "cannot_tell", "no node ran"),
        ("", &["first"], "no_difference", "null"),
        ("rewords", &["first"], "better", "`review` would have to run"),
        ("rewords", &waits, "better", "`help` would have to run"),
        ("paraphrases", &["first"], "cannot_tell", "`review` would have to run"),
        ("strays", &["first"], "worse", "`review` would have to run"),
        ("is unanswered", &["first"], "cannot_tell", "a call got no answer: it is down"),
        ("new mail", &["first"], "cannot_tell", "has no record"),
        ("writes", &["first"], "cannot_tell", "outside its step's commit"),
        ("submits", &["first"], "cannot_tell", "outside its step's commit"),
        ("breaks", &["first"], "worse", "a bug"),
        ("spends", &["first"], "cannot_tell", "budget of 0 tokens"),
    ] {
        let report = backtest(twist, safe, None).await;
        assert_eq!(report["conclusion"], conclusion, "{twist}: {report:#}");
        for case in report["cases"].as_array().unwrap() {
            assert_mentions(&case[if twist == "breaks" { "error" } else { "stopped" }].to_string(), &[ending]);
        }
    }
    assert_eq!((effects.load(SeqCst), all_else(engine.pool()).await), (effects_before, before));

    // The tenant's budget has room for two of the five calls, whatever the backtest's own has.
    client.set_daily_budget(Budget::new(None, Some(150))).await.unwrap();
    let report = backtest("spends", &["first"], Some(Budget::new(None, Some(1000)))).await;
    assert_eq!([&report["by_distance"]["same"], &report["by_distance"]["not_compared"]], [2, 3], "{report:#}");
    assert_eq!(
        (
            client.daily_budget().await.unwrap().spent_tokens,
            count(&engine, "tidegate.gates WHERE name = 'over_budget'").await
        ),
        (120, 0)
    );

    // Neither a fork nor a submission leads out of the sandbox.
    let case = decode("run", &report["cases"][0]["run"]).unwrap();
    let fork = client.fork(case, 1, None, "operator").await.unwrap();
    assert_mentions(&failure(&engine, fork).await, &["no part of a backtest"]);
    let plan = plan(&client, &NoModels, &decode("", &json!({ "workflow": "flow" })).unwrap()).await.unwrap();
    let refusal = client.submit(Submission::new("tidegate.backtest", json!(plan))).await.unwrap_err();
    assert_mentions(&refusal.to_string(), &["is started with `tidegate backtest`"]);
    assert_eq!(effects.load(SeqCst), effects_before);
}

#[tokio::test]
async fn records_go_with_their_run_or_when_told_and_no_older_worker_takes_a_case() {
    let workflow = one_step(async |ctx: Ctx, input: Doc| {
        // As with a call to a model inside another record, only the first attempt comes by here.
        if ctx.attempt() == 1 {
            if input.contains_key("secret") {
                ctx.forget_records();
            }
            ctx.once("answer", async { Ok(json!(input)) }).await?;
            return Err(StepError::retryable("stumbled"));
        }
        Ok(Value::Null)
    });
    let workflow = workflow.retry(RetryPolicy::attempts(2).backoff(Duration::ZERO, Duration::ZERO)).build().unwrap();
    let builder =
        Engine::builder().workflow(workflow).workflow(tidegate_backtest::workflow(Arc::new(NoModels)).unwrap());
    let engine = builder.connect(&database().await).await.unwrap();
    let (client, worker) = (engine.client(), ByHand::join(&engine).await);
    let (kept, _) = (submit(&engine, json!({})).await, submit(&engine, json!({ "secret": 1 })).await);
    worker.finish_all().await;
    let recorded: Vec<RunId> =
        sqlx::query_scalar("SELECT run_id FROM tidegate.once_results").fetch_all(engine.pool()).await.unwrap();
    assert_eq!(recorded, [kept]);

    let request = json!({ "workflow": client.run(kept).await.unwrap().workflow, "runs": [kept], "safe": ["all"] });
    let plan = plan(&client, &NoModels, &decode("", &request).unwrap()).await.unwrap();
    plan.start(&client, None, true).await.unwrap();
    worker.finish(worker.claim_one().await).await;
    // This is how a worker without a sandbox asks.
    let as_before = "tidegate.workers w, tidegate.claim_jobs(w.workflows, NULL, NULL, 99, w.id, 9, '', 9, '-infinity')";
    assert_eq!(count(&engine, as_before).await, 0);
    worker.finish(worker.claim_one().await).await;
    worker.finish_all().await;

    advance_clock(&engine, DAY).await.unwrap();
    assert_eq!(client.prune(Duration::ZERO).await.unwrap(), 3);
    assert_eq!((count(&engine, "tidegate.once_results").await, count(&engine, "tidegate.replays").await), (0, 0));
}
