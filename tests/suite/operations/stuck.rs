use rustix::process::Signal;
use serde_json::{Value, json};
use tidegate_engine::{
    Ctx, Engine, SharedLimit, Submission,
    ops::{StuckFilter, StuckReason},
    testing::advance_clock,
};

use super::{Drill, reviewed};
use crate::support::{
    by_hand::ByHand,
    http::Api,
    process::{Process, Shell},
    *,
};

impl Drill {
    async fn stuck_as(&self, run: &Value, reason: &str) -> Value {
        let mut found = None;
        let is_listed = async || {
            let listed = self.api.get("/v1/stuck?older_than=0").await.expect(200);
            found = listed["items"]
                .as_array()
                .unwrap()
                .iter()
                .find(|item| item["run_id"] == run["id"] && item["reason"] == reason)
                .cloned();
            found.is_some()
        };
        until(&format!("the run is stuck as {reason}"), is_listed).await;
        found.unwrap()
    }

    /// Runs the remedy as it stands, and sees the run to its end.
    async fn mend(&self, run: &Value, stuck: &Value) -> Process {
        let words: Vec<&str> =
            stuck["remedy"].as_str().unwrap().strip_prefix("tidegate ").unwrap().split(' ').collect();
        let remedy = self.spawn(&words);
        self.until_status(run, "succeeded").await;
        assert_eq!(self.api.of_run(run, "/stuck").await.expect(200), Value::Null);
        remedy
    }
}

#[tokio::test]
async fn a_run_that_waits_or_fails_says_why_and_its_remedy_moves_it() {
    let drill = Drill::serve(Shell::on(&database().await), "4").await;
    for (trouble, reason, detail) in [
        ("decision", "waiting_for_decision", "`review` waits for any reviewer"),
        ("signal", "waiting_for_signal", "the signal `go`"),
        ("child", "blocked_by_child", "is stuck as `waiting_for_decision`"),
        ("retrying", "retrying", "the service answered 503. It is tried again at 20"),
        ("failed", "failed", "`begin`: the service refused the key"),
        ("rate_limited", "rate_limited", "an hour's pause"),
        ("costly", "over_budget", "budget of 10 tokens"),
    ] {
        let run = drill.submit(trouble).await;
        let stuck = drill.stuck_as(&run, reason).await;
        assert_mentions(stuck["detail"].as_str().unwrap(), &[detail]);
        assert_eq!(stuck["next_try_at"].is_string(), matches!(reason, "retrying" | "rate_limited"), "{stuck}");
        assert_eq!(stuck["child_reason"] == "waiting_for_decision", trouble == "child");
        assert_eq!(drill.api.of_run(&run, "/stuck").await.expect(200), stuck);
        let remedy = stuck["remedy"].as_str().unwrap().replacen("tidegate", "drill", 1);
        assert_mentions(
            drill.run(&["show", run["id"].as_str().unwrap()]).await.expect(0),
            &[reason, &remedy, "TIMELINE", "█"],
        );
        assert_mentions(drill.run(&["stuck", "--older-than", "0"]).await.expect(0), &[reason, &remedy]);
        drill.mend(&run, &stuck).await.finish().await.expect(0);
    }
    assert_eq!(drill.run(&["stuck", "--older-than", "0"]).await.expect(0), "No run is stuck.");
}

#[tokio::test]
async fn a_run_that_lacks_a_worker_says_why_and_its_remedy_moves_it() {
    let mut shell = Shell::on(&database().await);
    shell.set("TIDEGATE__WORKER__LEASE_SECONDS", "4");
    let drill = Drill::serve(shell, "0").await;
    let stop = async |worker: Process| {
        worker.signal(Signal::TERM);
        worker.finish().await.expect(0);
    };

    let paused = drill.submit("none").await;
    drill.run(&["pause", paused["id"].as_str().unwrap()]).await.expect(0);
    drill.mend(&paused, &drill.stuck_as(&paused, "paused").await).await.finish().await.expect(0);

    let unserved = drill.submit("none").await;
    let stuck = drill.stuck_as(&unserved, "no_worker").await;
    assert_mentions(stuck["detail"].as_str().unwrap(), &["version 1 of `drill`", "`default`"]);
    let queue = &drill.api.get("/v1/queues").await.expect(200)["items"][0];
    assert!(
        queue["ready"] == 1 && queue["workers"] == 0 && queue["oldest_ready_seconds"].as_f64() > Some(0.0),
        "{queue}"
    );
    stop(drill.mend(&unserved, &stuck).await).await;

    let (narrow, hanging) = (drill.spawn(&["worker", "--concurrency", "1"]), drill.submit("hanging").await);
    drill.until_status(&hanging, "running").await;
    let worker = &drill.api.get("/v1/workers").await.expect(200)["items"][0];
    assert!(
        worker["alive"] == true && worker["busy"] == 1 && worker["running"][0]["run_id"] == hanging["id"],
        "{worker}"
    );
    assert_mentions(drill.run(&["workers"]).await.expect(0), &["1/1", "drill@1", "runs `begin`", "OLDEST"]);
    let behind = drill.submit("none").await;
    let stuck = drill.stuck_as(&behind, "backlog").await;
    stop(drill.mend(&behind, &stuck).await).await;

    narrow.signal(Signal::KILL);
    let stuck = drill.stuck_as(&hanging, "lease_expired").await;
    assert_mentions(stuck["detail"].as_str().unwrap(), &[&format!(":{}", narrow.id())]);
    drill.mend(&hanging, &stuck).await;
}

async fn reasons(engine: &Engine, filter: Value) -> Vec<StuckReason> {
    let (mut filter, mut reasons): (StuckFilter, _) = (serde_json::from_value(filter).unwrap(), Vec::new());
    loop {
        let page = engine.client().stuck(&filter).await.unwrap();
        reasons.extend(page.items.iter().map(|stuck| stuck.reason));
        let Some(next) = page.next else { return reasons };
        filter.cursor = Some(next);
    }
}

#[tokio::test]
async fn the_list_puts_faults_first_pages_across_reasons_and_keeps_to_its_thresholds() {
    use StuckReason::*;
    let engine = engine(reviewed()).await;
    let worker = ByHand::join(&engine).await;
    for input in [json!({}), json!({ "fail": "no" }), json!({}), json!({ "fail": "no" })] {
        submit(&engine, input).await;
    }
    worker.finish_all().await;
    let mut later = Submission::new("flow", json!({}));
    later.start_at = Some("2999-01-01T00:00:00Z".parse().unwrap());
    let later = engine.client().submit(later).await.unwrap().id;
    submit(&engine, json!({})).await;
    assert_eq!(reasons(&engine, json!({})).await, [Failed, Failed]);
    advance_clock(&engine, DAY).await.unwrap();
    for limit in [1, 2, 50] {
        assert_eq!(
            reasons(&engine, json!({ "limit": limit })).await,
            [Backlog, Failed, Failed, WaitingForDecision, WaitingForDecision]
        );
    }
    assert_eq!(reasons(&engine, json!({ "older_than": 200_000 })).await, [Backlog, Failed, Failed]);
    assert_eq!(
        reasons(&engine, json!({ "reason": "waiting_for_decision", "limit": 1 })).await,
        [WaitingForDecision; 2]
    );
    assert!(engine.client().why_stuck(later).await.unwrap().is_none());
    assert!(engine.tenant("other").stuck(&StuckFilter::default()).await.unwrap().items.is_empty());
    advance_clock(&engine, 7 * DAY).await.unwrap();
    assert_eq!(reasons(&engine, json!({})).await, [Backlog, WaitingForDecision, WaitingForDecision]);
}

#[tokio::test]
async fn a_full_limit_is_named_and_waking_asks_it_again() {
    let limited = |times| {
        one_step(move |ctx: Ctx, _| async move {
            ctx.acquire(&SharedLimit::new("crm").rate(times, DAY)).await.map(|()| json!(1))
        })
    };
    let url = database().await;
    let strict = engine_at(&url, limited(1).build().unwrap()).await;
    let client = strict.tenant("it's ours");
    let (_, second) =
        (submit(&strict, json!({})).await, client.submit(Submission::new("flow", json!({}))).await.unwrap().id);
    let worker = ByHand::join(&strict).await;
    worker.finish(worker.claim_one().await).await;
    worker.finish_all().await;
    let stuck = client.why_stuck(second).await.unwrap().unwrap();
    assert_eq!(
        (stuck.reason, stuck.remedy),
        (StuckReason::RateLimited, format!("tidegate --tenant=\"it's ours\" wake {second}"))
    );
    assert!(stuck.detail.contains("`crm` is full") && stuck.next_try_at.is_some(), "{}", stuck.detail);

    let generous = ByHand::join(&engine_at(&url, limited(5).build().unwrap()).await).await;
    assert!(generous.claim_all().await.is_empty());
    client.wake(second, "operator").await.unwrap();
    generous.finish_all().await;
    assert_eq!(client.run(second).await.unwrap().output, Some(json!(1)));
}

#[tokio::test]
async fn runs_are_retried_and_cancelled_in_bulk_after_a_dry_run() {
    let url = database().await;
    let engine = engine_at(&url, reviewed().build().unwrap()).await;
    let (api, shell) = (Api::serve(&engine).await, Shell::on(&url));
    let mut runs = Vec::new();
    for input in
        [json!({ "fail": "HTTP 401" }), json!({ "fail": "HTTP 401" }), json!({ "fail": "disk full" }), json!({})]
    {
        runs.push(submit(&engine, input).await);
    }
    ByHand::join(&engine).await.finish_all().await;
    let failed = async || count(&engine, "tidegate.runs WHERE status = 'failed'").await;

    assert_mentions(&api.post("/v1/runs/retry", json!({ "dry_run": true })).await.problem(422), &["no filter"]);
    assert_mentions(shell.run(&["cancel"]).await.refusal(2), &["--all"]);
    let dry = api.post("/v1/runs/retry", json!({ "error": "401", "dry_run": true })).await.expect(200);
    assert_eq!((&dry["runs"], failed().await), (&json!(runs[..2]), 3));
    assert_mentions(shell.run(&["retry", "--error", "401"]).await.expect(0), &["Retried 2 runs."]);
    assert_eq!(failed().await, 1);

    assert_mentions(
        shell.run(&["cancel", "--status", "waiting", "--dry-run"]).await.expect(0),
        &[&runs[3].to_string(), "Would cancel 1 run."],
    );
    assert_eq!(api.post("/v1/runs/cancel", json!({ "project": "other" })).await.expect(200)["runs"], json!([]));
    assert_eq!(
        api.post("/v1/runs/cancel", json!({ "all": true })).await.expect(200)["runs"],
        json!([runs[0], runs[1], runs[3]])
    );
    assert_eq!((count(&engine, "tidegate.runs WHERE status = 'cancelled'").await, failed().await), (3, 1));
}
