//! `calls`, `usage` and `budget`.

use chrono::{DateTime, Utc};
use clap::Subcommand;
use serde_json::json;
use tidegate_engine::{
    Call, RunId,
    json::{decode, parse_time},
    runs::Page,
    spend::{Budget, Spending, UsageFilter, UsageSum},
};
use tidegate_pipelines::Failure;

use crate::{
    app::App,
    arguments::{BudgetArgs, Paging},
    terminal::{
        self,
        table::{brief, listing},
        value::inline,
    },
};

#[derive(Subcommand)]
pub enum Command {
    /// List a run's calls to models and other paid services
    #[command(after_help = "Example: tidegate calls RUN --json")]
    Calls { run: RunId },
    /// Sum tokens and cost
    #[command(after_help = "Example: tidegate usage --by model --from 2027-01-01")]
    Usage {
        /// What to sum by. With `tenant`, every tenant is listed
        #[arg(long, default_value = "day", value_parser = ["run", "workflow", "model", "project", "tenant", "day"])]
        by: String,
        /// Only calls at or after this
        #[arg(long, value_name = "TIME", value_parser = parse_time)]
        from: Option<DateTime<Utc>>,
        /// Only calls before this
        #[arg(long, value_name = "TIME", value_parser = parse_time)]
        to: Option<DateTime<Utc>>,
        #[command(flatten)]
        paging: Paging,
    },
    /// Show or set what the tenant may spend in a day
    #[command(after_help = "Example: tidegate budget --usd 20")]
    Budget {
        #[command(flatten)]
        budget: BudgetArgs,
        /// Remove the budget
        #[arg(long, conflicts_with_all = ["usd", "tokens"])]
        none: bool,
    },
}

pub async fn execute(app: &App, command: Command) -> Result<(), Failure> {
    match command {
        Command::Calls { run } => {
            terminal::result(app.json, &Page::whole(app.client().await?.all_calls(run).await?), calls)
        }
        Command::Usage { by, from, to, paging } => {
            let filter: UsageFilter = decode(
                "",
                &json!({ "group_by": by, "from": from, "to": to, "limit": paging.limit, "cursor": paging.cursor }),
            )?;
            let page = if by == "tenant" {
                app.engine().await?.usage(&filter).await?
            } else {
                app.client().await?.usage(&filter).await?
            };
            terminal::result(app.json, &page, |page| sums(&by, page));
        }
        Command::Budget { budget, none } => {
            let (client, budget) = (app.client().await?, Budget::new(budget.usd, budget.tokens));
            if none || budget != Budget::default() {
                client.set_daily_budget(budget).await?;
            }
            terminal::result(app.json, &client.daily_budget().await?, daily);
        }
    }
    Ok(())
}

pub(super) fn money(cost: Option<f64>) -> String {
    cost.map_or("unknown".to_owned(), |cost| format!("${cost:.4}"))
}

fn calls(page: &Page<Call>) -> String {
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

fn sums(by: &str, page: &Page<UsageSum>) -> String {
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

fn daily(spending: &Spending) -> String {
    let budget = spending.budget.map_or("none".to_owned(), |budget| budget.to_string());
    format!(
        "Daily budget: {budget}\nSpent on {} (UTC): {} and {} tokens",
        spending.day,
        money(Some(spending.spent_usd)),
        spending.spent_tokens
    )
}
