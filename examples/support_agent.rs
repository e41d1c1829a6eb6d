//! An agent with tools: a step for each turn, look-ups side by side, and a person's say before any refund. It needs a model
//! that can call tools:
//! `cargo run --example support_agent -- run support --input '{"message": "The kettle of order A-17 came broken."}'`

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tidegate_engine::{
    BranchResult, Commit, Definition, END, Error, FanOut, Gate, Node, StepError, StepResult, Workflow, ops::Migration,
    sqlx,
};
use tidegate_models::{Message, Models, Tool, ToolCall};

type Ctx = tidegate_engine::Ctx<Models>;
type Next = tidegate_engine::Next<State, String>;

const INSTRUCTIONS: &str = "You answer a shop's customers. Look up an order and the policy before you offer a refund.";
const MOST_TURNS: u32 = 10;
const SHOP: &[Migration] = &[Migration::new(
    "shop",
    "CREATE TABLE shop_orders (id text PRIMARY KEY, item text NOT NULL, cents int NOT NULL);
     CREATE TABLE shop_refunds (order_id text NOT NULL REFERENCES shop_orders, cents int NOT NULL, run_id uuid NOT NULL);
     INSERT INTO shop_orders VALUES ('A-17', 'kettle', 4900), ('B-40', 'toaster', 3500);",
)];

/// Gives an order's item, its price, and how much of that has not been refunded.
#[derive(Deserialize, JsonSchema)]
struct FindOrder {
    /// Such as `A-17`.
    order: String,
}

/// Gives the shop's rules for refunds.
#[derive(JsonSchema)]
struct ReadPolicy {}

/// Pays money back, once a colleague agrees.
#[derive(Serialize, Deserialize, JsonSchema)]
struct Refund {
    order: String,
    cents: i32,
    /// Why, for the colleague.
    reason: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Ticket {
    message: String,
}

#[derive(Serialize, Deserialize, JsonSchema)]
struct Verdict {
    pay: bool,
    #[serde(default)]
    note: String,
}

#[derive(Serialize, Deserialize)]
struct State {
    messages: Vec<Message>,
    /// The refunds of this turn that are still to be decided.
    refunds: Vec<ToolCall>,
    turns: u32,
}

const TURN: Node = Node::new("turn");
const LOOK_UP: FanOut<ToolCall, Message> = FanOut::new("look_up", "gather");
const APPROVAL: Gate<Refund, Verdict> = Gate::new("approval");

async fn turn(ctx: Ctx, mut state: State) -> StepResult<Next> {
    if state.turns == MOST_TURNS {
        return Err(StepError::fatal(format!("the model has no answer after {MOST_TURNS} turns; answer by hand")));
    }
    tidegate_engine::ops::migrate(ctx.pool(), "support_agent", SHOP).await?;
    let tools =
        [Tool::of::<FindOrder>("find_order"), Tool::of::<ReadPolicy>("read_policy"), Tool::of::<Refund>("refund")];
    let chat = ctx.services().role("support").converse(&state.messages).system(INSTRUCTIONS).tools(tools);
    let said = chat.streamed().turn(&ctx).await?.value;
    let (answer, calls) = (said.text().to_owned(), said.tool_calls().to_vec());
    state.messages.push(said);
    state.turns += 1;
    if calls.is_empty() {
        return Ok(Next::end(answer, state));
    }
    let look_ups: Vec<ToolCall>;
    (state.refunds, look_ups) = calls.into_iter().partition(|call| call.name == "refund");
    Ok(Next::fan_out(LOOK_UP, look_ups, state))
}

/// A model's mistake goes back to the model. Only a fault of ours fails the step.
async fn look_up(ctx: Ctx, call: ToolCall) -> StepResult<Message> {
    Ok(match (call.name.as_str(), call.arguments::<FindOrder>()) {
        ("read_policy", _) => call.result("Goods that arrive broken are refunded in full."),
        ("find_order", Err(fault)) => call.error(fault),
        ("find_order", Ok(FindOrder { order })) => match find_order(ctx.pool(), &order).await? {
            Some((item, cents, left)) => call.result(json!({ "item": item, "cents": cents, "refundable_cents": left })),
            None => call.error("there is no such order"),
        },
        _ => call.error("there is no such tool"),
    })
}

async fn find_order(db: impl sqlx::PgExecutor<'_>, order: &str) -> Result<Option<(String, i32, i64)>, sqlx::Error> {
    let query = "SELECT item, cents, cents - (SELECT coalesce(sum(cents), 0) FROM shop_refunds WHERE order_id = id) FROM shop_orders WHERE id = $1";
    sqlx::query_as(query).bind(order).fetch_optional(db).await
}

async fn gather(_: Ctx, mut state: State, results: Vec<BranchResult<Message>>) -> StepResult<Next> {
    state.messages.extend(results.into_iter().collect::<Result<Vec<_>, _>>()?);
    Ok(next_refund(state))
}

fn next_refund(mut state: State) -> Next {
    while let Some(call) = state.refunds.last() {
        match call.arguments::<Refund>() {
            Ok(refund) => return Next::gate(APPROVAL, refund, state),
            Err(fault) => state.messages.push(call.error(fault)),
        }
        state.refunds.pop();
    }
    Next::node(TURN, state)
}

/// The payment is a row in the step's own transaction, so it is made once wherever a worker dies. A payment service
/// would be called before that, with the run's id and the step's as its idempotency key.
async fn decided(ctx: Ctx, mut state: State, verdict: Verdict) -> StepResult<Commit<Next>> {
    let call = state.refunds.pop().ok_or_else(|| StepError::fatal("no refund waits"))?;
    let Refund { order, cents, .. } = call.arguments().map_err(StepError::fatal)?;
    Ok(Commit::with(move |tx| {
        Box::pin(async move {
            // Two tickets about one order take turns.
            sqlx::query("SELECT FROM shop_orders WHERE id = $1 FOR UPDATE").bind(&order).execute(&mut *tx).await?;
            let left = find_order(&mut *tx, &order).await?.map_or(0, |(_, _, left)| left);
            state.messages.push(if !verdict.pay {
                call.error(format!("The colleague refused. {}", verdict.note))
            } else if !(1..=left).contains(&cents.into()) {
                call.error(format!("Nothing was paid: {left} cents of this order can be refunded."))
            } else {
                let pay = sqlx::query("INSERT INTO shop_refunds VALUES ($1, $2, $3)");
                pay.bind(&order).bind(cents).bind(ctx.run_id()).execute(tx).await?;
                call.result(format!("Paid. {}", verdict.note))
            });
            Ok(next_refund(state))
        })
    }))
}

fn support(models: Models) -> Result<Definition, Error> {
    let begin = |ticket: Ticket| State { messages: vec![Message::user(ticket.message)], refunds: Vec::new(), turns: 0 };
    Workflow::with_services("support", 1, models, begin)
        .node(TURN, turn)
        .to(LOOK_UP)
        .to(END)
        .fan_out(LOOK_UP, look_up, gather)
        .to(APPROVAL)
        .to(TURN)
        .gate(APPROVAL, decided)
        .to(APPROVAL)
        .to(TURN)
        .build()
}

fn main() {
    tidegate::main_with(|resources| Ok(vec![support(resources.models.clone())?]))
}
