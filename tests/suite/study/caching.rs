use futures::future::join_all;
use serde_json::json;
use tidegate_engine::{Ctx, RetryPolicy, StepError, Submission, ops::StuckReason, runs::RunStatus};

use super::*;
use crate::support::{by_hand::ByHand, http::Api};

#[tokio::test(flavor = "multi_thread")]
async fn twenty_identical_requests_at_once_make_one_set_of_calls() {
    let Seminary { engine, gemini, .. } = &Seminary::open().await;
    let (api, _workers) = (Api::serve(engine).await, [worker(engine).await, worker(engine).await]);
    let runs = join_all((0..20).map(|_| api.submit("study", psalm(json!({ "verses": [1, 2, 3] }))))).await;
    let (hits, computed): (Vec<_>, Vec<_>) = runs.iter().partition(|run| run["output"]["from_cache"] == true);
    assert_eq!(
        (gemini.take().len(), hits.len(), &api.of_run(computed[0], "").await.expect(200)["cache_hits"]),
        (6, 19, &json!(19))
    );
    for hit in hits {
        assert_eq!(
            (&hit["cached_from"], &hit["output"]["run_id"], &hit["output"]["tokens_consumed"]),
            (&computed[0]["id"], &hit["id"], &json!({}))
        );
        assert_eq!(
            (&hit["output"]["final_analysis"], &hit["artifacts"]),
            (&computed[0]["output"]["final_analysis"], &computed[0]["artifacts"])
        );
    }
}

#[tokio::test]
async fn another_spelling_is_a_hit_and_any_other_change_is_a_miss() {
    let seminary = Seminary::open().await;
    let is_hit = async |seminary: &Seminary, more: Value| {
        let is_hit = seminary.study(more).await["from_cache"] == true;
        assert_eq!(seminary.gemini.take().is_empty(), is_hit);
        is_hit
    };
    assert!(!is_hit(&seminary, json!({})).await);
    assert!(is_hit(&seminary, json!({ "book": " PSALM", "verses": [6, 5, 4, 3, 2, 1, 1], "selected_modules": ["teologia", "Panorama", "exegese"], "language": "pt-BR" })).await);
    for change in [
        json!({ "verses": [1] }),
        json!({ "language": "en" }),
        json!({ "selected_modules": ["panorama"] }),
        json!({ "fresh": true }),
    ] {
        assert!(!is_hit(&seminary, change).await);
    }

    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir(folder.path().join("study")).unwrap();
    std::fs::write(folder.path().join("study/synthesize.j2"), "Sum up {{ reference }}.").unwrap();
    assert!(
        !is_hit(
            &Seminary::on(seminary.url.clone(), |models| (models["known"], models["prompts"]) =
                (json!({}), json!({ "folder": folder.path() })))
            .await,
            json!({})
        )
        .await
    );
    assert!(
        !is_hit(
            &Seminary::on(seminary.url.clone(), |models| (models["known"], models["tiers"]["top"]) =
                (json!({}), json!("gemini/newer")))
            .await,
            json!({})
        )
        .await
    );
    let stranger = seminary.engine.tenant("other");
    let theirs = stranger.submit(Submission::new("study", psalm(json!({})))).await.unwrap().id;
    seminary.kit.advance(DAY).await.unwrap();
    assert_eq!(
        (&stranger.run(theirs).await.unwrap().output.unwrap()["from_cache"], seminary.gemini.take().len()),
        (&json!(false), 6)
    );

    assert!(is_hit(&seminary, json!({})).await);
    seminary.kit.advance(30 * DAY).await.unwrap();
    assert!(!is_hit(&seminary, json!({})).await);
    seminary.import(PSALM).await;
    assert!(!is_hit(&seminary, json!({})).await);
    seminary.import(PSALM).await;
    assert!(is_hit(&seminary, json!({})).await);
}

#[tokio::test]
async fn when_the_first_is_rejected_cancelled_or_fails_one_that_waits_takes_its_place() {
    let Seminary { engine, kit, gemini, .. } = &Seminary::open().await;
    let client = engine.client();
    gemini.tell(json!({ "validate": risk("high") }));
    let ids = Vec::from_iter(
        client
            .submit_batch(vec![Submission::new("study", psalm(json!({}))); 5])
            .await
            .unwrap()
            .iter()
            .map(|run| run.id),
    );
    let at_the_gate = async || {
        kit.drive(ids[0]).await.unwrap();
        let [gate] = &client.open_gates(None, 10).await.unwrap().items[..] else { panic!("not one gate") };
        for run in client.runs_by_id(&ids).await.unwrap().iter().filter(|run| run.status == RunStatus::Running) {
            let stuck = client.why_stuck(run.id).await.unwrap().unwrap();
            assert_eq!(
                (stuck.reason, stuck.remedy),
                (StuckReason::WaitingForRun, format!("tidegate decide {} approve", gate.id))
            );
        }
        gate.clone()
    };
    let first = at_the_gate().await;
    assert_eq!(
        Api::serve(engine).await.get("/v1/stuck?reason=waiting_for_run").await.expect(200)["items"]
            .as_array()
            .unwrap()
            .len(),
        4
    );
    kit.answer(&first, json!({ "action": "reject" })).await.unwrap();
    client.cancel(at_the_gate().await.run_id, "operator").await.unwrap();
    let third = at_the_gate().await;
    gemini.tell(json!({ "validate": risk("high"), "synthesize": 400 }));
    assert_eq!(kit.answer(&third, json!({ "action": "approve" })).await.unwrap().status, RunStatus::Failed);
    gemini.tell(json!({}));
    let fourth = kit.answer(&at_the_gate().await, json!({ "action": "approve" })).await.unwrap();
    let last = client.runs_by_id(&ids).await.unwrap().into_iter().find(|run| run.cached_from.is_some()).unwrap();
    assert_eq!(
        (last.cached_from, &last.output.unwrap()["hitl_status"], gemini.take().len()),
        (Some(fourth.id), &json!("approved"), 4 * 5 + 2)
    );
}

#[tokio::test]
async fn any_workflow_can_cache_and_a_hit_that_is_retried_counts_once() {
    let cached = one_step(async |ctx: Ctx, _| match ctx.cached::<Value>("key", DAY).await? {
        Some(_) if ctx.attempt() == 1 => Err(StepError::retryable("stumbled after the hit")),
        found => Ok(found.unwrap_or(json!(ctx.run_id()))),
    });
    let kit = kit(cached.retry(RetryPolicy::attempts(2).backoff(Default::default(), Default::default()))).await;
    let (first, second) = (kit.start("flow", json!({})).await.unwrap(), kit.start("flow", json!({})).await.unwrap());
    assert_eq!((second.output, kit.drive(first.id).await.unwrap().cache_hits), (Some(json!(first.id)), 1));
}

#[tokio::test]
async fn a_step_that_was_taken_over_leaves_the_cache_alone() {
    let engine = engine(one_step(async |ctx: Ctx, _| Ok(json!(ctx.cached::<Value>("key", DAY).await?)))).await;
    submit(&engine, json!({})).await;
    let (zombie, mut heir) = (ByHand::join(&engine).await, ByHand::join(&engine).await);
    let stale = zombie.claim_one().await;
    heir.take_over_from(&zombie).await;
    zombie.execute(stale).await;
    assert_eq!(count(&engine, "tidegate.cache").await, 0);
    heir.finish_all().await;
    assert_eq!(count(&engine, "tidegate.cache").await, 1);
}

#[tokio::test]
async fn a_fresh_study_replaces_the_cached_one_unless_it_is_rejected_or_fails() {
    let seminary = Seminary::open().await;
    let served = async || {
        let output = seminary.study(json!({})).await;
        assert_eq!(output["from_cache"], true);
        assert_mentions(&seminary.markdown(&output).await, &[output["final_analysis"].as_str().unwrap()]);
        output["final_analysis"].clone()
    };
    seminary.gemini.tell(json!({ "synthesize": "A bad study." }));
    seminary.study(json!({})).await;
    seminary.gemini.tell(json!({ "synthesize": "A better study." }));
    seminary.study(json!({ "fresh": true })).await;
    assert_eq!(served().await, "A better study.");

    seminary.gemini.tell(json!({ "validate": risk("high") }));
    let pending = seminary.start(json!({ "fresh": true })).await;
    assert_eq!(served().await, "A better study.");
    seminary.kit.answer(&pending.gates[0], json!({ "action": "reject" })).await.unwrap();
    seminary.gemini.tell(json!({ "synthesize": 400 }));
    assert_eq!(seminary.start(json!({ "fresh": true })).await.status, RunStatus::Failed);
    assert_eq!(served().await, "A better study.");
}
