//! Calls, sums, budgets, models and prompts in words.

use tidegate_engine::{
    Call,
    runs::Page,
    spend::{Spending, UsageSum},
};
use tidegate_models::{ModelFacts, PromptVersion};

use super::{
    value::inline,
    view::{brief, listing},
};

fn money(cost: Option<f64>) -> String {
    cost.map_or("unknown".to_owned(), |cost| format!("${cost:.4}"))
}

pub fn calls(page: &Page<Call>) -> String {
    let row = |call: &Call| {
        vec![
            format!("{} {}", call.step, call.node),
            call.service.clone(),
            call.input_tokens.to_string(),
            call.output_tokens.to_string(),
            money(call.cost_usd),
            call.duration_ms.map(|duration| format!("{duration} ms")).unwrap_or_default(),
            brief(&inline(call.detail.get("error").unwrap_or(&call.detail["prompts"][0])), 70),
        ]
    };
    listing(page, "No calls.", &["STEP", "MODEL", "IN", "OUT", "COST", "TOOK", "PROMPT OR ERROR"], row)
}

pub fn sums(by: &str, page: &Page<UsageSum>) -> String {
    let row = |sum: &UsageSum| {
        let unpriced = if sum.unpriced_calls > 0 {
            format!(", and {} calls of unknown price", sum.unpriced_calls)
        } else {
            String::new()
        };
        vec![
            sum.key.clone(),
            sum.calls.to_string(),
            sum.input_tokens.to_string(),
            sum.output_tokens.to_string(),
            money(Some(sum.known_cost_usd)) + &unpriced,
        ]
    };
    listing(page, "No calls.", &[&by.to_uppercase(), "CALLS", "IN", "OUT", "COST"], row)
}

pub fn budget(spending: &Spending) -> String {
    let budget = spending.budget.map_or("none".to_owned(), |budget| budget.to_string());
    format!(
        "Daily budget: {budget}\nSpent on {} (UTC): {} and {} tokens",
        spending.day,
        money(Some(spending.spent_usd)),
        spending.spent_tokens
    )
}

#[derive(serde::Serialize)]
pub struct Model<'a> {
    pub name: &'a str,
    #[serde(flatten)]
    pub facts: &'a ModelFacts,
}

pub fn models(page: &Page<Model<'_>>) -> String {
    let row = |Model { name, facts }: &Model<'_>| {
        let price = |price: Option<f64>| price.map_or("unknown".to_owned(), |price| format!("${price}"));
        vec![
            name.to_string(),
            price(facts.input_price),
            price(facts.cached_input_price.or(facts.input_price)),
            price(facts.output_price),
            facts.context_tokens.map_or("unknown".to_owned(), |tokens| tokens.to_string()),
            facts.retires.map(|day| day.to_string()).unwrap_or_default(),
        ]
    };
    listing(page, "No models.", &["MODEL", "IN/MILLION", "CACHED", "OUT", "CONTEXT", "RETIRES"], row)
}

pub fn prompts(page: &Page<PromptVersion>) -> String {
    let row = |version: &PromptVersion| vec![version.name.clone(), version.hash.clone(), version.origin.clone()];
    listing(
        page,
        "No prompt is taken from the hub; name some under `[models.prompts.hub]`.",
        &["PROMPT", "HASH", "FROM"],
        row,
    )
}
