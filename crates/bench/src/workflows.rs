//! The workflows under test, and the probe that their steps report to.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use base64::{Engine as _, engine::general_purpose::STANDARD};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tidegate_engine::{BranchResult, Ctx, Definition, END, Error, FanOut, Gate, Next, Node, RunId, Workflow};
use tokio::sync::watch;

pub(crate) const STEPS: usize = 10;
const PAYLOAD_CHARACTERS: usize = 100_000;
const LINKS: [&str; STEPS] = ["n0", "n1", "n2", "n3", "n4", "n5", "n6", "n7", "n8", "n9"];
const FIRST: Node = Node::new("first");
const REVIEW: Gate<(), bool> = Gate::new("review");
const BRANCH: FanOut<usize, usize> = FanOut::new("branch", "join");

/// When each step began in this process.
#[derive(Default)]
pub(crate) struct Probe {
    starts: Mutex<HashMap<RunId, Vec<Instant>>>,
    /// How many runs have begun their last step.
    pub last_steps: watch::Sender<usize>,
    /// Steps of `hold` wait until this is true.
    pub is_released: watch::Sender<bool>,
}

impl Probe {
    fn mark(&self, run: RunId, is_last: bool) {
        self.starts().entry(run).or_default().push(Instant::now());
        if is_last {
            self.last_steps.send_modify(|count| *count += 1);
        }
    }

    pub fn starts(&self) -> MutexGuard<'_, HashMap<RunId, Vec<Instant>>> {
        self.starts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Default, Serialize, Deserialize, JsonSchema)]
struct State {
    count: usize,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    text: String,
}

type Step = Ctx<Arc<Probe>>;

fn workflow(name: &str, probe: &Arc<Probe>) -> Workflow<usize, State, usize, Arc<Probe>> {
    Workflow::with_services(name, 1, probe.clone(), |count| State { count, text: String::new() })
}

/// Ten steps that each count one up. The first also sets the state's text to `text()`. Each streams `tokens` tokens over 200 ms.
fn line(name: &str, probe: &Arc<Probe>, text: fn() -> String, tokens: u32) -> Result<Definition, Error> {
    let link = |line: Workflow<_, _, _, _>, place: usize| {
        let next = LINKS.get(place + 1).copied().map(Node::new);
        let line = line.node(Node::new(LINKS[place]), move |ctx: Step, mut state: State| async move {
            ctx.services().mark(ctx.run_id(), next.is_none());
            for _ in 0..tokens {
                ctx.token("word ");
                tokio::time::sleep(Duration::from_millis(200) / tokens).await;
            }
            state.count += 1;
            if place == 0 {
                state.text = text();
            }
            Ok(match next {
                Some(next) => Next::node(next, state),
                None => Next::end(state.count, state),
            })
        });
        match next {
            Some(next) => line.to(next),
            None => line.to(END),
        }
    };
    (0..STEPS).fold(workflow(name, probe), link).build()
}

fn random_text() -> String {
    STANDARD.encode(rand::random_iter().take(PAYLOAD_CHARACTERS / 4 * 3).collect::<Vec<u8>>())
}

/// The input of each is a number: a first count, a width, or milliseconds to wait.
pub(crate) fn all(probe: &Arc<Probe>) -> Result<Vec<Definition>, Error> {
    let spread = async |_, state: State| Ok(Next::fan_out(BRANCH, 0..state.count, state));
    let gather = async |ctx: Step, state, results: Vec<BranchResult<usize>>| {
        ctx.services().mark(ctx.run_id(), true);
        let in_place = results.iter().enumerate().filter(|(place, result)| result.as_ref().ok() == Some(place));
        Ok(Next::end(in_place.count(), state))
    };
    let branch = async |ctx: Step, item| {
        ctx.services().mark(ctx.run_id(), false);
        Ok(item)
    };
    let fanout = workflow("fanout", probe).node(FIRST, spread).to(BRANCH).fan_out(BRANCH, branch, gather).to(END);
    let children =
        workflow("children", probe).node(FIRST, spread).to(BRANCH).fan_out_to(BRANCH, "child", gather).to(END);
    let child = workflow("child", probe).node(FIRST, async |_, state| Ok(Next::end(state.count, state))).to(END);
    let gated = workflow("gated", probe)
        .node(FIRST, async |ctx: Step, state| {
            ctx.services().mark(ctx.run_id(), false);
            Ok(Next::gate(REVIEW, (), state))
        })
        .to(REVIEW)
        .gate(REVIEW, async |ctx: Step, state, _| {
            ctx.services().mark(ctx.run_id(), true);
            Ok(Next::end(2, state))
        })
        .to(END);
    let wait = workflow("wait", probe)
        .node(FIRST, async |ctx: Step, state| {
            ctx.services().mark(ctx.run_id(), true);
            tokio::time::sleep(Duration::from_millis(state.count as u64)).await;
            Ok(Next::end(1, state))
        })
        .to(END);
    let hold = workflow("hold", probe)
        .node(FIRST, async |ctx: Step, state| {
            ctx.services().mark(ctx.run_id(), true);
            let _ = ctx.services().is_released.subscribe().wait_for(|is_released| *is_released).await;
            Ok(Next::end(1, state))
        })
        .to(END);
    let lines = [
        line("chain", probe, String::new, 0),
        line("tokens", probe, String::new, 10),
        line("payload", probe, random_text, 0),
    ];
    lines.into_iter().chain([fanout, children, child, gated, wait, hold].map(Workflow::build)).collect()
}
