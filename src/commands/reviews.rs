//! `reviews`.

use std::io::Write;

use chrono::{DateTime, Utc};
use clap::Subcommand;
use serde_json::json;
use tidegate_backtest::{GateReviews, ReviewFilter, Reviews, Shares};
use tidegate_engine::json::parse_time;
use tidegate_pipelines::Failure;

use super::spending::money;
use crate::{
    app::App,
    terminal::{
        self,
        table::{counted, span, table},
    },
};

const HAS_MORE: &str = "Older decisions are left out; raise `--limit`, or give `--to`.";

#[derive(Subcommand)]
pub enum Command {
    /// See what reviewers accepted, edited and refused, by prompt, model and week
    #[command(after_help = "Example: tidegate reviews author --from 2027-01-01")]
    Reviews {
        /// The workflow's name
        workflow: String,
        /// Only decisions at this gate
        #[arg(long)]
        gate: Option<String>,
        /// Only decisions at or after this
        #[arg(long, value_name = "TIME", value_parser = parse_time)]
        from: Option<DateTime<Utc>>,
        /// Only decisions before this
        #[arg(long, value_name = "TIME", value_parser = parse_time)]
        to: Option<DateTime<Utc>>,
        /// How many decisions, from the newest run back [default: 2000]
        #[arg(long, value_name = "N")]
        limit: Option<u32>,
        /// Print each proposal with its final text and its note, as JSON Lines
        #[arg(long)]
        pairs: bool,
    },
}

pub async fn execute(
    app: &App,
    Command::Reviews { workflow, gate, from, to, limit, pairs }: Command,
) -> Result<(), Failure> {
    let (client, filter) = (app.client().await?, ReviewFilter { gate, from, to, limit });
    if !pairs {
        terminal::result(app.json, &tidegate_backtest::reviews(&client, &workflow, &filter).await?, in_words);
        return Ok(());
    }
    let (pairs, has_more) = tidegate_backtest::pairs(&client, &workflow, &filter).await?;
    terminal::note(if has_more { HAS_MORE } else { "" });
    match pairs.iter().try_for_each(|pair| writeln!(std::io::stdout(), "{}", json!(pair))) {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Failure::failed(format!("cannot write the pairs: {error}")))
        }
        _ => Ok(()),
    }
}

fn row(label: String, shares: &Shares) -> Vec<String> {
    let share = |count: usize| format!("{count} ({:.0}%)", 100.0 * count as f64 / shares.decisions as f64);
    vec![
        label,
        shares.decisions.to_string(),
        share(shares.accepted),
        share(shares.edited),
        share(shares.refused),
        shares.other.to_string(),
        shares.words_changed.map(|share| format!("{:.0}%", 100.0 * share)).unwrap_or_default(),
        shares.seconds_to_decide.map(span).unwrap_or_default(),
        if shares.accepted + shares.edited > 0 { money(shares.cost_per_accepted_usd) } else { String::new() },
    ]
}

fn in_words(reviews: &Reviews) -> String {
    let of_gate = |GateReviews { gate, all, by_version, by_week }: &GateReviews| {
        let versions = by_version.iter().map(|shares| row(format!("  {}", shares.key), shares));
        let weeks = by_week.iter().map(|shares| row(format!("  week of {}", shares.key), shares));
        let header = [
            "GATE",
            "DECISIONS",
            "AS IT WAS",
            "EDITED",
            "REFUSED",
            "OTHER",
            "WORDS CHANGED",
            "DECIDED IN",
            "ONE ACCEPTED",
        ];
        table(&header, [row(gate.clone(), all)].into_iter().chain(versions).chain(weeks).collect())
    };
    let mut parts = Vec::from_iter(reviews.gates.iter().map(of_gate));
    parts.extend(parts.is_empty().then(|| format!("No person has decided such a gate of `{}`.", reviews.workflow)));
    parts.extend(
        (reviews.automatic > 0)
            .then(|| format!("Not counted: {} by `--yes` or a deadline.", counted(reviews.automatic, "decision"))),
    );
    parts.extend(reviews.has_more.then(|| HAS_MORE.to_owned()));
    parts.join("\n")
}
