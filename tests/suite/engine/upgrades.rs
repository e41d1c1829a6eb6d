//! Runs of a version that the program has only an upgrade for.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tidegate_engine::{
    BranchResult, Definition, END, Engine, FanOut, Gate, Next, Node, RunId, StepError, Upgrade, Workflow,
    runs::{Run, RunStatus},
    testing::TestKit,
};

use crate::support::*;

const REVIEW: Gate<(), bool> = Gate::new("review");
const WELCOME: Node = Node::new("welcome");

#[derive(Serialize, Deserialize)]
struct Old {
    name: String,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct New {
    names: Vec<String>,
}

/// Fails in the node that the name says: `greet`, or the second branch of `count`.
fn old() -> Definition {
    const GREET: Node = Node::new("greet");
    const COUNT: FanOut<u32, u32> = FanOut::new("count", "sum");
    Workflow::<String, Old, String>::new("flow", 1, |name| Old { name })
        .node(FIRST, async |_, state: Old| Ok(Next::node(GREET, state)))
        .to(GREET)
        .node(GREET, async |_, state: Old| match state.name.as_str() {
            "greet" => Err(StepError::fatal("a bug")),
            name => Ok(Next::fan_out(COUNT, [1, if name == "count" { 0 } else { 2 }], state)),
        })
        .to(COUNT)
        .fan_out(
            COUNT,
            async |_, item: u32| if item == 0 { Err(StepError::fatal("a bug")) } else { Ok(item) },
            async |_, state: Old, counted: Vec<BranchResult<u32>>| match counted.iter().all(Result::is_ok) {
                true => Ok(Next::gate(REVIEW, (), state)),
                false => Err(StepError::fatal("a branch failed")),
            },
        )
        .to(REVIEW)
        .gate(REVIEW, async |_, state: Old, _| Ok(Next::end("old".to_owned(), state)))
        .to(END)
        .build()
        .unwrap()
}

/// Renames a node and a field, and makes lists of the branches' numbers.
fn new(version: i32) -> Workflow<String, New, String> {
    const COUNT: FanOut<Vec<u32>, Vec<u32>> = FanOut::new("count", "sum");
    fn listed(value: &mut Value) {
        if !value.is_array() {
            *value = json!([value]);
        }
    }
    let upgrade = Upgrade::from_version(1).node("greet", WELCOME).branches(COUNT, listed, listed).state(|state| {
        if let Some(name) = state.as_object_mut().unwrap().remove("name") {
            state["names"] = json!([name]);
        }
    });
    Workflow::new("flow", version, |name| New { names: vec![name] })
        .upgrade(upgrade)
        .node(FIRST, async |_, state: New| Ok(Next::node(WELCOME, state)))
        .to(WELCOME)
        .node(WELCOME, async |_, state: New| Ok(Next::fan_out(COUNT, [vec![1], vec![2]], state)))
        .to(COUNT)
        .fan_out(
            COUNT,
            async |_, item: Vec<u32>| Ok(item),
            async |_, state: New, counted: Vec<BranchResult<Vec<u32>>>| {
                assert!(counted.iter().all(Result::is_ok), "{counted:?}");
                Ok(Next::gate(REVIEW, (), state))
            },
        )
        .to(REVIEW)
        .gate(REVIEW, async |_, state: New, _| Ok(Next::end(format!("new {}", state.names[0]), state)))
        .to(END)
}

async fn finish(kit: &TestKit, engine: &Engine, run: RunId) -> Run {
    let parked = kit.drive(run).await.unwrap();
    assert_eq!(parked.status, RunStatus::Waiting, "{:?}", parked.error);
    engine.client().decide(parked.gates[0].id, json!(true), "test").await.unwrap();
    kit.drive(run).await.unwrap()
}

#[tokio::test]
async fn parked_queued_and_failed_runs_go_on_in_the_new_graph_and_so_do_forks_at_any_step() {
    let url = database().await;
    let before = engine_at(&url, old()).await;
    let kit = TestKit::new(before.clone()).await.unwrap();
    let mut runs = Vec::new();
    for name in ["done", "parked", "greet", "count"] {
        runs.push((name, kit.start("flow", name).await.unwrap().id));
    }
    let (_, done) = runs.remove(0);
    finish(&kit, &before, done).await;
    runs.push(("queued", submit(&before, json!("queued")).await));
    let gate = before.client().run(runs[0].1).await.unwrap().gates[0].id;

    let after = engine_at(&url, new(2).build().unwrap()).await;
    let (client, kit) = (after.client(), TestKit::new(after.clone()).await.unwrap());
    let parked = kit.drive(runs[0].1).await.unwrap();
    assert_eq!((parked.version, parked.gates[0].id), (2, gate));
    for (name, run) in runs.clone() {
        if client.run(run).await.unwrap().status == RunStatus::Failed {
            client.retry(run, "test").await.unwrap();
        }
        assert_eq!(finish(&kit, &after, run).await.output, Some(json!(format!("new {name}"))));
    }
    // One was never moved, and one has a past from before its move.
    for (name, run) in [("done", done), runs[0]] {
        for step in client.all_steps(run).await.unwrap() {
            let fork = finish(&kit, &after, client.fork(run, step.id, None, "test").await.unwrap()).await;
            assert_eq!((fork.version, fork.output), (2, Some(json!(format!("new {name}")))), "{}", step.node);
        }
    }
    let untouched = client.run(done).await.unwrap();
    assert_eq!((untouched.version, untouched.output), (1, Some(json!("old"))));
}

#[tokio::test]
async fn a_worker_takes_up_a_run_that_was_decided_before_it_was_moved() {
    let url = database().await;
    let run = TestKit::new(engine_at(&url, old()).await).await.unwrap().start("flow", "acme").await.unwrap();
    let after = engine_at(&url, new(3).upgrade(Upgrade::from_version(2)).build().unwrap()).await;
    after.client().decide(run.gates[0].id, json!(true), "test").await.unwrap();
    let _worker = worker(&after).await;
    let run = ended(&after, run.id).await;
    assert_eq!((run.version, run.output), (3, Some(json!("new acme"))));
}

#[tokio::test]
async fn a_run_stays_as_it_is_while_its_version_is_held_or_an_upgrade_is_missing_or_falls_short() {
    let url = database().await;
    let before = engine_at(&url, old()).await;
    let run = TestKit::new(before.clone()).await.unwrap().start("flow", "acme").await.unwrap().id;
    let breaking = new(3).upgrade(Upgrade::from_version(2).state(|state| state["names"] = 7.into()));
    for definitions in
        [vec![old(), new(2).build().unwrap()], vec![new(3).build().unwrap()], vec![breaking.build().unwrap()]]
    {
        let builder =
            definitions.into_iter().fold(Engine::builder(), |builder, definition| builder.workflow(definition));
        let kit = TestKit::new(builder.connect(&url).await.unwrap()).await.unwrap();
        assert_eq!(kit.drive(run).await.unwrap().version, 1);
        assert_eq!(Value::from(before.client().state(run, None).await.unwrap()), json!({ "name": "acme" }));
    }
    assert_mentions(&new(1).build().err().unwrap().to_string(), &["upgrade from version 1 is out of place"]);
}
