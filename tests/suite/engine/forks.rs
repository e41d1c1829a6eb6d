use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tidegate_engine::{
    BranchResult, Ctx, Definition, END, Error, FanOut, Gate, Next, Workflow,
    runs::{Run, RunStatus},
    testing::TestKit,
};

use super::children::{asking_child, family_kit, items, parent};
use crate::support::{
    latch::{Latch, with},
    *,
};

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Sum {
    base: u32,
    #[serde(default)]
    total: u32,
}

const ADD: FanOut<u32, u32> = FanOut::new("add", "sum");
const CONFIRM: Gate<u32, u32> = Gate::new("confirm");

/// Steps: 1 plans, 2 to 4 are branches, 5 sums, 6 adds the decision, and 7 adds the base once more.
pub fn summing(version: i32, calls: &Latch) -> Definition {
    Workflow::new("flow", version, |input: Sum| input)
        .node(
            FIRST,
            with!(calls => |ctx: Ctx, state: Sum| {
                ctx.artifact("plan.txt", "text/plain", calls.tick().to_string())?;
                Ok(Next::fan_out(ADD, [1, 2, 3].map(|n| n * state.base), state))
            }),
        )
        .to(ADD)
        .fan_out(
            ADD,
            with!(calls => |_, item| (calls.tick(), Ok(item)).1),
            async |_, state: Sum, parts: Vec<BranchResult<u32>>| {
                let total = parts.into_iter().sum::<Result<u32, _>>()?;
                Ok(Next::gate(CONFIRM, total, Sum { total, ..state }))
            },
        )
        .to(CONFIRM)
        .gate(CONFIRM, async |_, state, extra| Ok(Next::node(SECOND, Sum { total: state.total + extra, ..state })))
        .to(SECOND)
        .node(SECOND, async |_, state| Ok(Next::end(state.total + state.base, state)))
        .to(END)
        .build()
        .unwrap()
}

async fn finished_sum(calls: &Latch) -> (TestKit, Run) {
    let kit = TestKit::new(engine_at(&database().await, summing(1, calls)).await).await.unwrap();
    let run = kit.answer(&kit.start("flow", json!({ "base": 1 })).await.unwrap().gates[0], 100).await.unwrap();
    assert_eq!(run.output, Some(json!(107)));
    (kit, run)
}

#[tokio::test]
async fn a_fork_from_any_step_reuses_all_before_it() {
    let calls = Latch::default();
    let (kit, original) = finished_sum(&calls).await;
    let patch = json!({ "ba\0se": 10 }); // NUL is dropped, here as everywhere.
    // The gate is answered with 200 wherever it is asked again.
    for (step, new_calls, expected) in [(1, 4, 270), (3, 1, 216), (5, 0, 216), (6, 0, 216), (7, 0, 116)] {
        let calls_before = calls.count();
        let mut fork =
            kit.drive(kit.client().fork(original.id, step, Some(patch.clone()), "me").await.unwrap()).await.unwrap();
        assert_eq!(fork.gates.len(), usize::from(step < 7), "{step}");
        if let Some(gate) = fork.gates.first() {
            fork = kit.answer(gate, 200).await.unwrap();
        }
        assert_eq!((fork.output, calls.count() - calls_before), (Some(json!(expected)), new_calls), "{step}");
        assert_eq!(
            (fork.forked_from, fork.artifacts.len(), kit.client().all_steps(fork.id).await.unwrap().len()),
            (Some(original.id), 1, 7)
        );
        assert!(kit.client().events(fork.id).await.unwrap().iter().map(|event| event.id).eq(1..=fork.last_event_id));

        let again = kit.client().fork(fork.id, 7, None, "me").await.unwrap();
        assert_eq!(kit.drive(again).await.unwrap().output, Some(json!(expected)));
    }
    assert_eq!(json!(kit.client().run(original.id).await.unwrap()), json!(original));
    assert_eq!(kit.client().state(original.id, None).await.unwrap()["base"], 1);
}

#[tokio::test]
async fn a_bad_fork_names_its_cause_and_changes_nothing() {
    let (kit, run) = finished_sum(&Latch::default()).await;
    for (step, patch, expected) in [
        (8, Value::Null, "step: run"),
        (i32::MIN, Value::Null, "has no step"),
        (5, json!({ "base": "ten" }), "patch.base: invalid type"),
        (1, json!({ "base": null }), "patch.base: missing field"),
        (5, json!({ "bsae": 1 }), "patch.bsae: is no field"),
        (5, json!([1]), "patch: must be a JSON object"),
    ] {
        let refusal =
            kit.client().fork(run.id, step, Some(patch).filter(|patch| !patch.is_null()), "me").await.unwrap_err();
        assert!(matches!(refusal, Error::Invalid { .. }) && refusal.to_string().contains(expected), "{refusal}");
    }
    assert_eq!(kit.client().runs(&Default::default()).await.unwrap().items.len(), 1);
}

#[tokio::test]
async fn a_fork_of_a_child_step_starts_a_child_of_its_own_and_outlives_the_original() {
    let calls = Latch::default();
    let kit = family_kit(parent(), asking_child(&calls)).await;
    let run = kit.start("flow", items(2)).await.unwrap();
    kit.answer(run.gates.iter().find(|gate| gate.payload == 1).unwrap(), "kept").await.unwrap();

    let fork = kit.drive(kit.client().fork(run.id, 3, None, "me").await.unwrap()).await.unwrap();
    assert_eq!((kit.client().run(run.id).await.unwrap().status, calls.count()), (RunStatus::Waiting, 3));
    kit.client().cancel(run.id, "me").await.unwrap();
    assert_eq!(kit.client().prune(Default::default()).await.unwrap(), 1);
    kit.answer(&fork.gates[0], "new").await.unwrap();
    assert_eq!(kit.drive(fork.id).await.unwrap().output, Some(json!(["kept", "new"])));
}
