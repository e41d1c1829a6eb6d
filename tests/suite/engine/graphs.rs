use serde_json::json;
use tidegate_engine::{Ctx, END, Engine, Next, Node, StepResult, Workflow, runs::RunStatus};

use crate::support::{by_hand::ByHand, *};

async fn end(_: Ctx, state: Doc) -> StepResult<Then> {
    Ok(Next::end(json!(null), state))
}

#[test]
fn a_bad_graph_is_refused_with_its_fault() {
    for (workflow, fault) in [
        (flow(), "a place to begin"),
        (flow().node(FIRST, end).to(Node::new("secnod")).node(SECOND, end).to(END), "did you mean `second`"),
        (flow().node(FIRST, end).to(END).node(FIRST, end).to(END), "two nodes are named `first`"),
        (flow().node(FIRST, end).to(END).node(SECOND, end).to(END), "no path leads to `second`"),
        (flow().node(FIRST, end).to(END).to(SECOND).node(SECOND, end).to(SECOND), "from `second` to the end"),
        (flow().node(Node::new("two words"), end).to(END), "cannot be a name"),
        (flow().to(END).node(FIRST, end), "before any node"),
    ] {
        assert_mentions(&workflow.build().err().expect(fault).to_string(), &["`flow`", fault]);
    }
}

#[tokio::test]
async fn an_edge_that_was_not_declared_fails_the_run_at_once() {
    let (engine, run) = run_once(flow().node(FIRST, end).to(SECOND).node(SECOND, end).to(END)).await;
    assert_mentions(&failure(&engine, run).await, &["`first`", "not one of its edges"]);
    assert_eq!(outcomes(&engine, run, 1).await.len(), 1);
}

#[tokio::test]
async fn a_run_stays_on_its_version_and_a_worker_claims_only_what_it_holds() {
    let version = |version| {
        let workflow: Flow = Workflow::new("flow", version, |input| input);
        workflow
            .node(FIRST, move |_, state| async move { Ok(Next::end(json!(version), state)) })
            .to(END)
            .build()
            .unwrap()
    };
    let url = database().await;
    let (old, new) = (engine_at(&url, version(1)).await, engine_at(&url, version(2)).await);
    let both = Engine::builder().workflow(version(1)).workflow(version(2)).connect(&url).await.unwrap();
    let (old_run, new_run) = (submit(&old, json!({})).await, submit(&both, json!({})).await);

    ByHand::join(&new).await.finish_all().await;
    assert_eq!(output(&new, new_run).await, 2);
    assert_eq!(new.client().run(old_run).await.unwrap().status, RunStatus::Queued);
    ByHand::join(&both).await.finish_all().await;
    assert_eq!(output(&new, old_run).await, 1);
}

#[tokio::test]
async fn processes_that_start_at_once_migrate_once_and_an_older_build_says_so() {
    let url = database().await;
    let engines = futures::future::join_all((0..4).map(|_| Engine::builder().connect(&url))).await;
    let engine = engines.into_iter().collect::<Result<Vec<_>, _>>().unwrap().remove(0);
    assert_eq!(count(&engine, "tidegate.migrations WHERE version = 1").await, 1);

    execute(&engine, "INSERT INTO tidegate.migrations VALUES ('engine', 1000, 'from the future', '')").await;
    assert_mentions(&Engine::builder().connect(&url).await.err().unwrap().to_string(), &["upgrade Tidegate"]);
}
