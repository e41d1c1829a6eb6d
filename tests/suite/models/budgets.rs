use serde_json::{Value, json};
use tidegate_engine::{
    Ctx, END, Engine, Next, Role, RunId, Submission, Workflow, runs::RunStatus, spend::Budget, testing::advance_clock,
};
use tidegate_models::Models;

use super::{asking, mocked};
use crate::{
    engine::children::{EACH, family_at, gather, items, parent, spread},
    support::{
        by_hand::ByHand,
        http::{Api, payload, run_path, waiting},
        latch::with,
        provider::Provider,
        *,
    },
};

/// Only output has a price, and the mock uses all of the cap: each call costs, and reserves, exactly $0.70.
fn priced(provider: &Provider) -> Models {
    let facts = json!({ "input_price": 0, "output_price": 100_000, "max_output_tokens": 7 });
    mocked(
        provider,
        json!({ "default": "openai/m", "roles": { "unpriced": "vllm/m", "either": ["vllm/m", "openai/m"] }, "known": { "openai/m": facts } }),
    )
}

fn budgeted(input: Value, budget: Value) -> Value {
    json!({ "workflow": "flow", "input": input, "budget": budget })
}

async fn submit_with(engine: &Engine, input: Value, budget: Value) -> RunId {
    engine.client().submit(serde_json::from_value::<Submission>(budgeted(input, budget)).unwrap()).await.unwrap().id
}

async fn until_all_wait(engine: &Engine) {
    until("every step waits", async || {
        count(engine, "tidegate.jobs WHERE blocked_on IS DISTINCT FROM '$budget'").await == 0
    })
    .await;
}

#[tokio::test(flavor = "multi_thread")]
async fn fifty_calls_under_a_budget_for_ten_spend_no_more_park_at_one_gate_and_end_after_a_raise() {
    let provider = Provider::start(|_, _| "Fine.".into()).await;
    let models = priced(&provider);
    let branch = with!(models => |ctx: Ctx, item: Value| models.role("any").ask(item.to_string()).text(&ctx).await.map(Value::from));
    let engine = engine(flow().node(FIRST, spread).to(EACH).fan_out(EACH, branch, gather).to(END)).await;
    let (api, _workers) = (Api::serve(&engine).await, [worker(&engine).await, worker(&engine).await]);

    let run = api.post(&waiting("/v1/runs"), budgeted(items(50), json!({ "usd": 7 }))).await.expect(201);
    assert_eq!(payload(&run, "over_budget")["scope"], "run");
    until_all_wait(&engine).await;
    let parked = api.of_run(&run, "").await.expect(200);
    assert_eq!(
        (provider.calls().len(), &parked["usage"]["cost_usd"], count(&engine, "tidegate.gates").await),
        (10, &json!(7.0), 1)
    );
    assert!(provider.calls().iter().all(|call| call.0["max_tokens"] == 7));

    assert_mentions(&api.answer(&run, json!({ "action": "approve" })).await.problem(422), &["`raise` or `end`"]);
    assert_mentions(
        &api.answer(&run, json!({ "action": "raise", "usd": 7.5 })).await.problem(422),
        &["[decision.usd]", "at least 7.7"],
    );
    let done = api.decide(&run, json!({ "action": "raise", "usd": 35 })).await;
    assert_eq!(
        (&done["status"], &done["usage"]["cost_usd"], provider.calls().len()),
        (&json!("succeeded"), &json!(35.0), 50)
    );
    assert_eq!(api.decide(&run, json!({ "action": "raise", "usd": 35 })).await, done);
}

#[tokio::test]
async fn children_share_their_roots_budget_and_a_person_can_end_the_run() {
    let provider = Provider::start(|_, _| "Fine.".into()).await;
    let (models, child): (_, Flow) = (priced(&provider), Workflow::new("child", 1, |input| input));
    let call =
        with!(models => |ctx: Ctx, state| Ok(Next::end(json!(models.role("any").ask("Go.").text(&ctx).await?), state)));
    let engine = family_at(&database().await, parent(), child.node(FIRST, call).to(END).build().unwrap()).await;
    let run = submit_with(&engine, items(5), json!({ "usd": 1.5 })).await;
    ByHand::join(&engine).await.finish_all().await;

    let parked = at_rest(&engine, run).await;
    assert_eq!((provider.calls().len(), parked.gates.len(), parked.gates[0].run_id), (2, 1, run));
    engine.client().decide(parked.gates[0].id, json!({ "action": "end" }), "editor").await.unwrap();
    assert_eq!((at_rest(&engine, run).await.status, count(&engine, "tidegate.jobs").await), (RunStatus::Cancelled, 0));
}

#[tokio::test]
async fn a_tenants_budget_is_raised_by_an_admin_alone_and_renews_each_day() {
    let provider = Provider::start(|_, _| "Fine.".into()).await;
    let engine = asking(priced(&provider)).await;
    // To noon, so that the day does not end by the real clock.
    let hour = chrono::Timelike::hour(&chrono::Utc::now());
    advance_clock(&engine, DAY / 24 * (36 - hour)).await.unwrap();
    let (api, _worker) = (Api::serve(&engine).await, worker(&engine).await);
    let reviewer = api.with_key(engine.client().create_key("reviewer", Role::Reviewer, &[]).await.unwrap().key);
    let set = |api: &Api| http::Reply::to(api.request(reqwest::Method::PUT, "/v1/budget").json(&json!({ "usd": 1 })));
    set(&reviewer).await.problem(403);
    set(&api).await.expect(200);

    assert_eq!(api.submit("flow", json!({})).await["status"], "succeeded");
    assert_eq!(engine.prune(Default::default()).await.unwrap(), 0, "today's spending would be forgotten");
    let waiting_runs = [api.submit("flow", json!({})).await, api.submit("flow", json!({})).await];
    assert_eq!(payload(&waiting_runs[0], "over_budget")["scope"], "tenant");
    let other = api.with_key(engine.tenant("other").create_key("k", Role::Admin, &[]).await.unwrap().key);
    assert_eq!(other.submit("flow", json!({})).await["status"], "succeeded");

    let raise = json!({ "action": "raise", "usd": 2.1 });
    assert_mentions(&reviewer.answer(&waiting_runs[0], raise.clone()).await.problem(403), &["only an admin"]);
    assert_eq!(api.decide(&waiting_runs[0], raise).await["status"], "succeeded");
    assert_eq!(api.get(&waiting(&run_path(&waiting_runs[1]))).await.expect(200)["status"], "succeeded");
    assert_eq!(api.get("/v1/budget").await.expect(200)["spent_usd"], 2.1);

    let tomorrows = api.submit("flow", json!({})).await;
    payload(&tomorrows, "over_budget");
    advance_clock(&engine, DAY).await.unwrap();
    assert_eq!(ended(&engine, tomorrows["id"].as_str().unwrap().parse().unwrap()).await.status, RunStatus::Succeeded);
}

#[tokio::test]
async fn a_step_that_waits_for_a_budget_is_not_woken_by_the_chores() {
    let provider = Provider::start(|_, _| "Fine.".into()).await;
    let engine = asking(priced(&provider)).await;
    submit_with(&engine, json!({}), json!({ "usd": 0.1 })).await;
    let worker = ByHand::join(&engine).await;
    worker.finish_all().await;
    worker.queue.do_chores().await.unwrap();
    assert_eq!((worker.claim_all().await.len(), count(&engine, "tidegate.jobs").await), (0, 1));
}

#[tokio::test]
async fn a_budget_in_money_refuses_a_model_with_no_price_and_one_in_tokens_does_not() {
    let provider = Provider::start(|_, _| "Fine.".into()).await;
    let engine = asking(priced(&provider)).await;
    let _worker = worker(&engine).await;
    let refused = submit_with(&engine, json!({ "role": "unpriced" }), json!({ "usd": 5 })).await;
    assert_mentions(&failure(&engine, refused).await, &["vllm/m has no known price"]);
    assert_eq!(provider.calls(), []);
    assert_eq!(
        output(&engine, submit_with(&engine, json!({ "role": "either" }), json!({ "usd": 5 })).await).await["model"],
        "openai/m"
    );

    for (tokens, status) in [(5000, RunStatus::Succeeded), (4000, RunStatus::Waiting)] {
        assert_eq!(
            at_rest(&engine, submit_with(&engine, json!({ "role": "unpriced" }), json!({ "tokens": tokens })).await)
                .await
                .status,
            status
        );
    }
    let mut empty = Submission::new("flow", json!({}));
    empty.budget = Some(Budget::default());
    assert_mentions(&engine.client().submit(empty).await.unwrap_err().to_string(), &["budget: bounds nothing"]);
}

#[tokio::test]
async fn a_dead_workers_reservation_is_settled_at_its_worst_case_at_takeover() {
    let mut provider = Provider::start(|_, _| "Fine.".into()).await;
    let engine = asking(priced(&provider)).await;
    let (hanging, release) = provider.hang_next(|_| true).await;
    let run = submit_with(&engine, json!({}), json!({ "usd": 1 })).await;
    let (doomed, mut rescuer) = (ByHand::join(&engine).await, ByHand::join(&engine).await);
    let (queue, claim) = (doomed.queue.clone(), doomed.claim_one().await);
    tokio::spawn(async move { queue.execute(claim, Default::default(), |_| async {}).await });
    hanging.reached(1).await;
    let ledger = async || {
        json!([
            engine.client().all_calls(run).await.unwrap()[0].state,
            engine.client().run(run).await.unwrap().usage.cost_usd
        ])
    };
    assert_eq!(ledger().await, json!(["reserved", 0.0]));

    rescuer.take_over_from(&doomed).await;
    assert_eq!(ledger().await, json!(["estimated", 0.7]));
    rescuer.finish_all().await;
    assert_eq!((&*at_rest(&engine, run).await.gates[0].name, provider.calls().len()), ("over_budget", 1));
    drop(release);
}
