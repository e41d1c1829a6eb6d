//! Children, gates with terms, a signal, a sleep and two versions, behind the whole command line:
//! `cargo run --example onboarding -- run onboarding --input '{"name": "acme", "teams": ["legal", "finance"]}'`

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use tidegate_engine::{Ctx, Definition, END, Error, FanOut, Gate, GateTerms, Next, Node, Signal, StepError, Workflow};

const DAY: Duration = Duration::from_secs(86_400);

#[derive(Serialize, Deserialize, JsonSchema)]
struct SignOff {
    customer: String,
    team: String,
}

#[derive(Serialize, Deserialize, JsonSchema, PartialEq)]
#[serde(tag = "action", rename_all = "snake_case")]
enum Verdict {
    Approve,
    Reject,
}

const ASK: Node = Node::new("ask");
const SIGN: Gate<String, Verdict> = Gate::new("sign");

/// One team's say. Silence for a week is a no.
fn sign_off() -> Result<Definition, Error> {
    Workflow::new("sign_off", 1, |input: SignOff| input)
        .node(ASK, async |_, state| {
            let terms = GateTerms::new().group(&state.team).remind_every(DAY).escalate_after(DAY * 3, "directors");
            let question = format!("Does {} accept {}?", state.team, state.customer);
            Ok(Next::gate_with(SIGN, question, terms.decide_after(DAY * 7, Verdict::Reject), state))
        })
        .to(SIGN)
        .gate(SIGN, async |_, state, verdict| match verdict {
            Verdict::Approve => Ok(Next::end((), state)),
            Verdict::Reject => Err(StepError::fatal(format!("{} said no", state.team))),
        })
        .to(END)
        .build()
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Customer {
    name: String,
    teams: Vec<String>,
}

const PLAN: Node = Node::new("plan");
const SIGN_OFFS: FanOut<SignOff, ()> = FanOut::new("sign_offs", "invoice");
const PAID: Signal<u32> = Signal::new("paid");
const WELCOME: Node = Node::new("welcome");

fn onboarding(version: i32, greeting: &'static str) -> Result<Definition, Error> {
    Workflow::new("onboarding", version, |input: Customer| input)
        .node(PLAN, async |_, state| {
            let ask = |team: &String| SignOff { customer: state.name.clone(), team: team.clone() };
            Ok(Next::fan_out(SIGN_OFFS, Vec::from_iter(state.teams.iter().map(ask)), state))
        })
        .to(SIGN_OFFS)
        .fan_out_to(SIGN_OFFS, "sign_off", async |_, state, _| Ok(Next::signal(PAID, state)))
        .fail_fast()
        .to(PAID)
        .signal(PAID, async |_, state, _amount| Ok(Next::sleep(Duration::from_secs(1), WELCOME, state)))
        .to(WELCOME)
        .node(WELCOME, move |_, state| async move { Ok(Next::end(format!("{greeting}, {}!", state.name), state)) })
        .queue("mail")
        .to(END)
        .on_failure(Node::new("apologise"), async |ctx: Ctx, state, error| {
            ctx.artifact("apology.txt", "text/plain", format!("Sorry, {}: {}", state.name, error.message))
        })
        .deadline(DAY * 30)
        .build()
}

fn main() {
    tidegate::main_with(|_| Ok(vec![sign_off()?, onboarding(1, "Hello")?, onboarding(2, "Welcome")?]))
}
