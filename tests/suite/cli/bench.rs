//! The quick workloads of `tidegate bench` run to their end, at a small size. No time is judged here.

use tidegate_embedded::testing::TemporaryHome;
use tidegate_engine::Engine;

use crate::support::{process::Shell, *};

#[tokio::test]
async fn each_workload_gives_its_figure_and_leaves_the_users_database_alone() {
    let home = TemporaryHome::create().unwrap();
    let url = home.postgres().start().await.unwrap();
    let shell = Shell::on(&url);
    for (workload, size, figure) in [
        ("chain", "20", "steps_per_s"),
        ("latency", "3", "step_p50_ms"),
        ("fanout", "50", "wall_s"),
        ("resume", "2", "resume_p50_ms"),
        ("payload-naive", "3", "bytes_per_run"),
        ("startup", "1", "startup_p50_ms"),
        ("in-flight", "50", "connections"),
        ("streams", "20", "all_ends_seen_s"),
    ] {
        let figures = shell.run(&["bench", workload, "--count", size, "--json"]).await.json(0);
        assert!(figures["workload"] == workload && figures[figure].as_f64().unwrap() > 0.0, "{figures}");
    }
    assert_mentions(shell.run(&["bench", "chain", "--count", "0"]).await.refusal(2), &["--count"]);
    let engine = Engine::builder().connect(&url).await.unwrap();
    assert_eq!(count(&engine, "pg_database WHERE datname LIKE 'tidegate_bench_%'").await, 0);
    assert_eq!(count(&engine, "tidegate.workflows").await, 0);

    execute(
        &engine,
        "DO 'BEGIN EXECUTE format(''ALTER DATABASE %I SET synchronous_commit = off'', current_database()); END'",
    )
    .await;
    assert_mentions(shell.run(&["bench", "chain"]).await.refusal(1), &["synchronous_commit", "turn it on"]);
}
