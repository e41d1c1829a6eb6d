//! A tenant's figures for a metrics system. They come from the database, so they are the same in
//! every process and cover workers that serve no HTTP.

use sqlx::types::Json;

use crate::{client::handle::Client, model::error::Error};

/// One value of a gauge. Its labels are names from code or config, never from a run.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Reading {
    /// The gauge's name.
    pub name: &'static str,
    /// What it measures.
    pub help: &'static str,
    /// Names and values.
    pub labels: Vec<(&'static str, String)>,
    /// Its value.
    pub value: f64,
}

struct Gauge {
    name: &'static str,
    help: &'static str,
    labels: &'static [&'static str],
}

/// Gauges that share their labels, and a query for the labels' values and each gauge's.
const FROM_SQL: [(&[Gauge], &str); 6] = [
    (
        &[Gauge { name: "runs", help: "Unfinished runs", labels: &["workflow", "status"] }],
        "SELECT ARRAY[workflow, status], json_build_array(count(*)) FROM tidegate.runs
         WHERE tenant = $1 AND finished_at IS NULL GROUP BY workflow, status",
    ),
    (
        &[Gauge { name: "runs_ended_last_hour", help: "Runs that ended in the last hour", labels: &["workflow", "status"] }],
        "SELECT ARRAY[workflow, status], json_build_array(count(*)) FROM tidegate.runs
         WHERE tenant = $1 AND finished_at > tidegate.now() - interval '1 hour' AND parent_id IS NULL GROUP BY workflow, status",
    ),
    (
        &[
            Gauge { name: "gates_open", help: "Gates that wait for a decision", labels: &["gate"] },
            Gauge { name: "gate_oldest_seconds", help: "How long the oldest open gate has waited", labels: &["gate"] },
        ],
        "SELECT ARRAY[name], json_build_array(count(*), extract(epoch FROM tidegate.now() - min(opened_at)))
         FROM tidegate.gates WHERE tenant = $1 AND closed_at IS NULL GROUP BY name",
    ),
    (
        &[
            Gauge { name: "model_calls_today", help: "Calls since midnight, UTC", labels: &["model"] },
            Gauge { name: "model_tokens_today", help: "Tokens sent and received since midnight, UTC", labels: &["model"] },
            Gauge { name: "model_cost_today_usd", help: "The known cost since midnight, UTC", labels: &["model"] },
        ],
        "SELECT ARRAY[service], json_build_array(count(*), sum(input_tokens + output_tokens), coalesce(sum(cost_usd), 0))
         FROM tidegate.spending WHERE tenant = $1 AND at >= date_trunc('day', tidegate.now(), 'UTC') AND state <> 'reserved' GROUP BY service",
    ),
    (
        &[Gauge { name: "deliveries_failing", help: "Notices whose last attempt failed", labels: &["destination", "status"] }],
        "SELECT ARRAY[destination, status], json_build_array(count(*)) FROM tidegate.deliveries
         WHERE tenant = $1 AND error IS NOT NULL GROUP BY destination, status",
    ),
    (
        &[Gauge { name: "schedule_late_seconds", help: "How long the most overdue tick has waited", labels: &[] }],
        "SELECT '{}'::text[], json_build_array(greatest(0, extract(epoch FROM tidegate.now() - min(next_tick))))
         FROM tidegate.schedules WHERE tenant = $1 AND NOT paused AND overlap <> 'wait'",
    ),
];

impl Client {
    /// Every gauge of this tenant, and those of the workers, which all tenants share.
    pub async fn readings(&self) -> Result<Vec<Reading>, Error> {
        let mut readings = Vec::new();
        let mut add = |name, help, labels, value| readings.push(Reading { name, help, labels, value });
        for (gauges, query) in FROM_SQL {
            let rows: Vec<(Vec<String>, Json<Vec<f64>>)> =
                sqlx::query_as(query).bind(&self.tenant).fetch_all(self.pool()).await?;
            for (labels, Json(values)) in rows {
                for (gauge, value) in gauges.iter().zip(values) {
                    add(gauge.name, gauge.help, gauge.labels.iter().copied().zip(labels.clone()).collect(), value);
                }
            }
        }
        for (reason, runs) in self.count_stuck().await? {
            add("runs_stuck", "Runs that stand still", vec![("reason", reason.to_string())], runs as f64);
        }
        for depth in self.queues().await? {
            let lane =
                vec![("queue", depth.queue), ("workflow", depth.workflow), ("version", depth.version.to_string())];
            let states = [
                ("ready", depth.ready),
                ("running", depth.running),
                ("scheduled", depth.scheduled),
                ("blocked", depth.blocked),
                ("paused", depth.paused),
            ];
            for (state, steps) in states {
                add(
                    "jobs",
                    "Unfinished steps",
                    [lane.clone(), vec![("state", state.to_owned())]].concat(),
                    steps as f64,
                );
            }
            let age = depth.oldest_ready_seconds.unwrap_or_default();
            add("job_oldest_seconds", "How long the oldest ready step has been due", lane, age);
        }
        let mut workers = self.workers().await?;
        workers.retain(|worker| worker.alive && !worker.single_run);
        add("workers", "Live workers", Vec::new(), workers.len() as f64);
        add("worker_slots", "Their slots", Vec::new(), workers.iter().map(|worker| f64::from(worker.slots)).sum());
        add(
            "worker_slots_busy",
            "Their slots in use",
            Vec::new(),
            workers.iter().map(|worker| worker.busy as f64).sum(),
        );
        Ok(readings)
    }
}
