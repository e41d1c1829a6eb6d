//! What grows with use stays bounded, and costs no more for each item.

use std::time::Duration;

use serde_json::{Value, json};
use tidegate_engine::{
    Ctx, END, Engine, Limits, Next, Role, SharedLimit, Submission, Usage, Workflow,
    runs::{GateStatus, RunStatus},
    spend::Budget,
    testing::TestKit,
};

use super::children::{EACH, asking_child, family_at, gather, items, parent, spread};
use crate::support::{by_hand::ByHand, http::Api, latch::Latch, *};

/// Reserves and settles 10 tokens, as often as the input's `n` says.
async fn spend(ctx: Ctx, state: Doc) -> tidegate_engine::StepResult<Then> {
    let mut usage = Usage::of("model");
    (usage.input_tokens, usage.cost_usd) = (10, Some(0.25));
    for _ in 0..state["n"].as_u64().unwrap() {
        ctx.reserve(&usage).await?.settle(usage.clone()).await?;
    }
    Ok(Next::end(Value::Null, state))
}

fn within(tokens: u64, input: Value) -> Submission {
    let mut submission = Submission::new("flow", input);
    submission.budget = Some(Budget::new(None, Some(tokens)));
    submission
}

#[tokio::test]
async fn a_budget_is_exact_though_a_check_sums_only_the_latest_calls() {
    let engine = engine(flow().node(FIRST, spend).to(END)).await;
    let (kit, client) = (TestKit::new(engine.clone()).await.unwrap(), engine.client());
    kit.start("flow", json!({ "n": 60 })).await.unwrap();
    client.set_daily_budget(Budget::new(Some(60.0), None)).await.unwrap();
    let run = kit.drive(client.submit(within(1200, json!({ "n": 500 }))).await.unwrap().id).await.unwrap();
    assert_eq!(
        (&run.gates[0].payload["scope"], &run.gates[0].payload["spent"]),
        (&json!("run"), &json!({ "usd": 30.0, "tokens": 1200 }))
    );
    let other = kit.start("flow", json!({ "n": 500 })).await.unwrap();
    assert_eq!(
        (&other.gates[0].payload["scope"], client.daily_budget().await.unwrap().spent_usd),
        (&json!("tenant"), 60.0)
    );
    assert!(count(&engine, "tidegate.usage WHERE NOT in_daily_total").await <= 50);
    assert!(count(&engine, &format!("tidegate.usage WHERE NOT in_family_total AND run_id = '{}'", run.id)).await <= 50);
}

#[tokio::test]
async fn a_childs_budget_goes_with_its_fork_and_its_gate_with_its_cancel() {
    let child = Workflow::new("child", 1, |input| input).node(FIRST, spend).to(END).build().unwrap();
    let engine = family_at(&database().await, parent(), child).await;
    let (kit, client) = (TestKit::new(engine.clone()).await.unwrap(), engine.client());
    let run = kit.drive(client.submit(within(25, json!({ "items": [{ "n": 3 }] }))).await.unwrap().id).await.unwrap();
    let child = client.all_steps(run.id).await.unwrap()[1].child_run.unwrap();
    let fork = kit.drive(client.fork(child, 1, None, "me").await.unwrap()).await.unwrap();
    assert_eq!((fork.budget, fork.usage.input_tokens), (run.budget, 20));

    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let base = format!("http://{}", listener.local_addr().unwrap());
    tokio::spawn(
        tidegate_api::Server::new(engine.clone())
            .budget_groups(&["finance".to_owned()])
            .serve(listener, std::future::pending()),
    );
    for (groups, status) in [(vec![], 403), (vec!["legal".to_owned()], 403), (vec!["finance".to_owned()], 200)] {
        let api = Api { base: base.clone(), key: client.create_key("k", Role::Reviewer, &groups).await.unwrap().key };
        api.post(&format!("/v1/gates/{}/decision", fork.gates[0].id), json!({ "action": "raise", "tokens": 99 }))
            .await
            .expect(status);
    }

    client.cancel(child, "me").await.unwrap();
    assert_eq!(client.gate(run.gates[0].id).await.unwrap().status, GateStatus::Cancelled);
    assert_eq!(kit.drive(run.id).await.unwrap().status, RunStatus::Succeeded);
}

#[tokio::test]
async fn children_start_in_windows_and_those_that_park_make_room() {
    let engine = family_at(&database().await, parent(), asking_child(&Latch::default())).await;
    let (by_hand, run) = (ByHand::join(&engine).await, submit(&engine, items(1003)).await);
    by_hand.finish(by_hand.claim_one().await).await;
    assert_eq!(count(&engine, "tidegate.runs WHERE parent_id IS NOT NULL").await, 1000);
    let _worker = worker(&engine).await;
    until("all children wait at their gates", async || count(&engine, "tidegate.gates").await == 1003).await;
    assert_eq!(engine.client().run(run).await.unwrap().gates.len(), 1000);
    engine.client().cancel(run, "me").await.unwrap();
    assert_eq!(count(&engine, "tidegate.runs WHERE parent_id IS NOT NULL").await, 1003);

    // These statistics invite a scan of all runs for each child.
    execute(&engine, "ANALYZE tidegate.runs").await;
    let mut tx = engine.pool().begin().await.unwrap();
    let mut ask =
        async |query: &'static str| -> i64 { sqlx::query_scalar(query).bind(run).fetch_one(&mut *tx).await.unwrap() };
    let scans = "SELECT seq_scan FROM pg_stat_xact_user_tables WHERE relname = 'runs' AND $1::uuid IS NOT NULL";
    let before = ask(scans).await;
    assert_eq!((ask("SELECT count(*) FROM tidegate.tree($1)").await, ask(scans).await), (1004, before));
}

#[tokio::test]
async fn an_empty_fan_out_of_children_nests_nothing_and_a_join_has_a_limit() {
    let mut limits = Limits::default();
    (limits.child_depth, limits.joined_bytes) = (0, 100);
    let branches = Workflow::new("branches", 1, |input| input)
        .node(FIRST, spread)
        .to(EACH)
        .fan_out(EACH, async |_, item| Ok(item), gather)
        .to(END);
    let builder =
        Engine::builder().limits(limits).workflow(parent().build().unwrap()).workflow(asking_child(&Latch::default()));
    let kit = TestKit::new(builder.workflow(branches.build().unwrap()).connect(&database().await).await.unwrap())
        .await
        .unwrap();
    assert_eq!(kit.start("flow", items(0)).await.unwrap().output.unwrap(), json!([]));
    let texts = |count| json!({ "items": vec!["x".repeat(48); count] });
    assert_eq!(kit.start("branches", texts(2)).await.unwrap().output.unwrap(), texts(2)["items"]);
    assert_mentions(
        &kit.start("branches", texts(3)).await.unwrap().error.unwrap().message,
        &["150 bytes", "limits.joined_bytes"],
    );
}

#[tokio::test]
async fn a_step_does_not_wait_for_a_place_that_it_holds_itself() {
    const ONE: SharedLimit = SharedLimit::new("one").at_once(1).rate(100, Duration::from_secs(3600));
    let engine = engine(one_step(async |ctx: Ctx, _| {
        for _ in 0..3 {
            ctx.acquire(&ONE).await?;
        }
        Ok(json!("done"))
    }))
    .await;
    assert_eq!(
        TestKit::new(engine.clone()).await.unwrap().start("flow", json!({})).await.unwrap().output.unwrap(),
        "done"
    );
    assert_eq!((count(&engine, "tidegate.permits").await, count(&engine, "tidegate.limit_uses").await), (1, 3));
}

#[tokio::test]
async fn the_audit_log_is_pruned_only_by_its_own_retention() {
    let engine = engine(one_step(async |_, _| Ok(Value::Null))).await;
    engine.client().note_action("old", json!({})).await.unwrap();
    tidegate_engine::testing::advance_clock(&engine, DAY * 2).await.unwrap();
    engine.client().note_action("new", json!({})).await.unwrap();
    engine.prune(DAY).await.unwrap();
    assert_eq!(count(&engine, "tidegate.audit").await, 2);
    let _worker = patient_worker(&engine).audit_retention(DAY).start().await.unwrap();
    until("the old entry is gone", async || count(&engine, "tidegate.audit WHERE action = 'old'").await == 0).await;
    assert_eq!(count(&engine, "tidegate.audit").await, 1);
}

#[tokio::test]
async fn a_retry_of_deliveries_gives_each_its_attempts_again_and_copies_none() {
    use tidegate_engine::outbox::{DeliveryStatus, Destination, Occasion, Outbox, Undelivered};
    let engine = engine(one_step(async |_, _| Ok(Value::Null))).await;
    let (client, outbox) =
        (engine.client(), Outbox::open(&engine, &Destination::new("hook", [Occasion::RunSucceeded])).await.unwrap());
    TestKit::new(engine.clone()).await.unwrap().start("flow", json!({})).await.unwrap();
    execute(&engine, "UPDATE tidegate.deliveries SET attempts = 14").await;
    for status in [DeliveryStatus::Failed, DeliveryStatus::Pending] {
        let sending = outbox.claim(1).await.unwrap().remove(0);
        assert_eq!(client.retry_deliveries().await.unwrap(), 0);
        outbox.settle(&sending, &Err(Undelivered::Failed("down".to_owned()))).await.unwrap();
        assert_eq!(client.deliveries(&Default::default()).await.unwrap().items[0].status, status);
        assert_eq!(client.retry_deliveries().await.unwrap(), 1);
    }
    outbox
        .settle(&outbox.claim(1).await.unwrap()[0], &Err(Undelivered::Partly("one bounced".to_owned())))
        .await
        .unwrap();
    assert_eq!(client.retry_deliveries().await.unwrap(), 0);
}
