//! Stuck runs, workers, queues, keys, the audit log and deliveries in words.

use chrono::Utc;
use tidegate_engine::{
    access::ApiKey,
    ops::{AuditEntry, QueueDepth, Stuck, WorkerInfo},
    outbox::Delivery,
    runs::Page,
};

use super::{
    value::inline,
    view::{brief, listing, more, time},
};
use crate::app::program;

fn span(seconds: f64) -> String {
    match seconds.max(0.0) as u64 {
        seconds @ ..120 => format!("{seconds} s"),
        seconds @ ..7200 => format!("{} min", seconds / 60),
        seconds @ ..172_800 => format!("{} h", seconds / 3600),
        seconds => format!("{} days", seconds / 86_400),
    }
}

/// The remedy has a line of its own, to be copied.
pub fn stuck(stuck: &Stuck) -> String {
    let (age, remedy) =
        (span((Utc::now() - stuck.since).as_seconds_f64()), stuck.remedy.replacen("tidegate", &program(), 1));
    format!("{} for {age}: {}\n  {remedy}\n", stuck.reason, brief(&stuck.detail, 1000))
}

pub fn stuck_runs(page: &Page<Stuck>) -> String {
    if page.items.is_empty() {
        return "No run is stuck.".to_owned();
    }
    page.items.iter().map(|run| format!("{} {}\n{}\n", run.run_id, run.workflow, stuck(run))).collect::<String>()
        + &more(page)
}

pub fn workers(page: &Page<WorkerInfo>) -> String {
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

pub fn queues(page: &Page<QueueDepth>) -> String {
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

pub fn keys(page: &Page<ApiKey>) -> String {
    let row = |key: &ApiKey| {
        vec![
            key.id.to_string(),
            key.name.clone(),
            key.role.to_string(),
            key.groups.join(", "),
            time(key.created_at),
            key.revoked_at.map(time).unwrap_or_default(),
        ]
    };
    listing(page, "No keys.", &["ID", "NAME", "ROLE", "GROUPS", "CREATED", "REVOKED"], row)
}

pub fn audit(page: &Page<AuditEntry>) -> String {
    let row = |entry: &AuditEntry| {
        let run = entry.run_id.map(|run| run.to_string()).unwrap_or_default();
        vec![time(entry.at), entry.actor.clone(), entry.action.clone(), run, brief(&inline(&entry.detail), 90)]
    };
    listing(page, "Nothing is on record.", &["AT", "ACTOR", "ACTION", "RUN", "DETAIL"], row)
}

pub fn deliveries(page: &Page<Delivery>) -> String {
    let row = |delivery: &Delivery| {
        vec![
            delivery.run_id.to_string(),
            delivery.occasion.to_string(),
            delivery.destination.clone(),
            delivery.due_at.map_or(delivery.status.to_string(), |due| format!("due {}", time(due))),
            delivery.attempts.to_string(),
            brief(delivery.error.as_deref().unwrap_or_default(), 200),
        ]
    };
    listing(page, "No deliveries.", &["RUN", "OCCASION", "TO", "STATUS", "ATTEMPTS", "LAST ERROR"], row)
}
