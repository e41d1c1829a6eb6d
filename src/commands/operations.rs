//! `workers`, `queues`, `audit`, `deliveries` and `trace`.

use clap::Subcommand;
use serde_json::json;
use tidegate_engine::{
    RunId,
    ops::{AuditEntry, AuditFilter, QueueDepth, WorkerInfo},
    outbox::{Delivery, DeliveryFilter},
    runs::Page,
};
use tidegate_pipelines::Failure;

use crate::{
    app::App,
    arguments::Paging,
    terminal::{
        self,
        table::{brief, listing, span, time},
        value::inline,
    },
};

#[derive(Subcommand)]
pub enum Command {
    /// List the workers, what each is running, and the depth of each queue
    #[command(after_help = "Example: tidegate workers")]
    Workers,
    /// List the depth of each queue, and the age of its oldest step
    #[command(after_help = "Example: tidegate queues")]
    Queues,
    /// List who decided and did what, newest first
    #[command(after_help = "Example: tidegate audit --run RUN")]
    Audit {
        /// Only what was done to this run
        #[arg(long)]
        run: Option<RunId>,
        /// Only what this key or login did
        #[arg(long)]
        actor: Option<String>,
        /// Only this action, such as gate.decide or run.cancel
        #[arg(long)]
        action: Option<String>,
        #[command(flatten)]
        paging: Paging,
    },
    /// List results, notifications and exports, newest first
    #[command(after_help = "Example: tidegate deliveries --failing")]
    Deliveries {
        /// Only those about this run
        #[arg(long)]
        run: Option<RunId>,
        /// Only those whose last attempt failed
        #[arg(long)]
        failing: bool,
        /// Send the failing ones again now
        #[arg(long, conflicts_with_all = ["run", "failing"])]
        retry: bool,
        #[command(flatten)]
        paging: Paging,
    },
    /// Print a run's whole history as JSON
    #[command(after_help = "Example: tidegate trace RUN")]
    Trace { run: RunId },
}

pub async fn execute(app: &App, command: Command) -> Result<(), Failure> {
    let client = app.client().await?;
    match command {
        Command::Workers => {
            let depths = queues(&Page::whole(client.queues().await?));
            terminal::result(app.json, &Page::whole(client.workers().await?), |page| workers(page) + "\n" + &depths);
        }
        Command::Queues => terminal::result(app.json, &Page::whole(client.queues().await?), queues),
        Command::Audit { run, actor, action, paging } => {
            let mut filter = AuditFilter::default();
            (filter.run, filter.actor, filter.action) = (run, actor, action);
            (filter.limit, filter.cursor) = (Some(paging.limit), paging.cursor);
            terminal::result(app.json, &client.audit(&filter).await?, audit);
        }
        Command::Deliveries { retry: true, .. } => {
            let retried = client.retry_deliveries().await?;
            terminal::result(app.json, &json!({ "retried": retried }), |_| {
                format!("Due again: {retried}. `serve` and `worker` send them.")
            });
        }
        Command::Deliveries { run, failing, paging, .. } => {
            let mut filter = DeliveryFilter::default();
            (filter.run, filter.failing, filter.limit, filter.cursor) =
                (run, failing, Some(paging.limit), paging.cursor);
            terminal::result(app.json, &client.deliveries(&filter).await?, deliveries);
        }
        Command::Trace { run } => terminal::result(true, &client.trace(run).await?, |_| String::new()),
    }
    Ok(())
}

fn workers(page: &Page<WorkerInfo>) -> String {
    let row = |worker: &WorkerInfo| {
        vec![
            worker.name.clone(),
            if worker.alive { "alive".to_owned() } else { format!("dead since {}", time(worker.renewed_at)) },
            format!("{}/{}", worker.busy, worker.slots),
            worker.queues.as_ref().map_or("all".to_owned(), |queues| queues.join(", ")),
            if worker.single_run { "one run".to_owned() } else { worker.workflows.join(", ") },
        ]
    };
    let running = page.items.iter().flat_map(|worker| {
        let line = |step: &tidegate_engine::ops::RunningStep| {
            format!("{} runs `{}` of {}, since {}\n", worker.name, step.node, step.run_id, time(step.started_at))
        };
        worker.running.iter().map(line)
    });
    listing(page, "No worker is alive.\n", &["WORKER", "STATE", "BUSY", "QUEUES", "CAN RUN"], row)
        + &running.collect::<String>()
}

fn queues(page: &Page<QueueDepth>) -> String {
    let row = |depth: &QueueDepth| {
        let counts = [depth.ready, depth.running, depth.scheduled, depth.blocked, depth.paused, depth.workers]
            .map(|count| count.to_string());
        let lane = [depth.queue.clone(), format!("{}@{}", depth.workflow, depth.version)];
        lane.into_iter().chain(counts).chain([depth.oldest_ready_seconds.map(span).unwrap_or_default()]).collect()
    };
    listing(
        page,
        "Every queue is empty.",
        &["QUEUE", "WORKFLOW", "READY", "RUNNING", "LATER", "BLOCKED", "PAUSED", "WORKERS", "OLDEST"],
        row,
    )
}

fn audit(page: &Page<AuditEntry>) -> String {
    let row = |entry: &AuditEntry| {
        let run = entry.run_id.map(|run| run.to_string()).unwrap_or_default();
        vec![time(entry.at), entry.actor.clone(), entry.action.clone(), run, brief(&inline(&entry.detail), 90)]
    };
    listing(page, "Nothing is on record.", &["AT", "ACTOR", "ACTION", "RUN", "DETAIL"], row)
}

fn deliveries(page: &Page<Delivery>) -> String {
    let row = |delivery: &Delivery| {
        vec![
            delivery.run_id.to_string(),
            delivery.occasion.to_string(),
            delivery.destination.clone(),
            delivery.due_at.map_or(delivery.status.to_string(), |due| format!("due {}", time(due))),
            delivery.attempts.to_string(),
            brief(delivery.error.as_ref().or(delivery.address.as_ref()).map_or("", String::as_str), 200),
        ]
    };
    listing(page, "No deliveries.", &["RUN", "OCCASION", "TO", "STATUS", "ATTEMPTS", "ADDRESS OR LAST ERROR"], row)
}
