//! Steps that harm their worker, beside steps that only share it.

use serde_json::json;
use tidegate_engine::{Engine, RunId, runs::AttemptOutcome::Crashed};

use crate::support::{
    process::{Shell, example},
    *,
};

/// Returns the rogue's error, and whether its neighbours were in a crash with it.
async fn outlive(deed: &str) -> (String, bool) {
    let url = database().await;
    let mut shell = Shell::on(&url);
    shell.set("TOKIO_WORKER_THREADS", "1").write("tidegate.toml", "worker.lease_seconds = 1");
    shell.write("deeds.json", json!([deed, "behave", "behave"]).to_string());
    let submitted = shell.spawn_program(&example("storm"), &["submit", "harm", "--batch", "--input", "@deeds.json"]);
    let runs: Vec<RunId> = submitted.finish().await.expect(0).lines().map(|id| id.parse().unwrap()).collect();

    let engine = Engine::builder().connect(&url).await.unwrap();
    let supervise = async {
        loop {
            shell.spawn_program(&example("storm"), &["worker"]).finish().await;
        }
    };
    tokio::select! {
        _ = supervise => {}
        () = until("all have ended", async || count(&engine, "tidegate.runs WHERE finished_at IS NULL").await == 0) => {}
    }
    assert_eq!([output(&engine, runs[1]).await, output(&engine, runs[2]).await], ["", ""]);
    (failure(&engine, runs[0]).await, outcomes(&engine, runs[1], 1).await.contains(&Crashed))
}

#[tokio::test]
async fn a_step_that_panics_hangs_blocks_or_aborts_fails_alone() {
    let (panic, hang, block, abort) =
        tokio::join!(outlive("panic"), outlive("hang"), outlive("block"), outlive("abort"));
    assert_mentions(&panic.0, &["panicked: as asked"]);
    assert_mentions(&hang.0, &["past its timeout"]);
    for (error, neighbours_crashed_too) in [block, abort] {
        assert_mentions(&error, &["died 5 times"]);
        assert!(neighbours_crashed_too);
    }
}
