//! Compares what clients were told with the database and with the provider's log.

use std::collections::HashMap;

use serde_json::{Value, json};
use sqlx::AssertSqlSafe;
use tidegate_engine::{Client, runs::RunStatus};

use super::{clients::Told, cluster::Cluster, provider::Request};
use crate::support::{
    count,
    world::{self, PIPELINES},
};

/// For each fault, the condition on a run `r` that shows it.
const IN_THE_DATABASE: [(&str, &str); 10] = [
    (
        "G1: its own write and its step did not commit together, once",
        "r.workflow LIKE 'storm%' AND (SELECT count(*) FROM bookings WHERE name = r.input ->> 'name') <> (r.status = 'succeeded')::int",
    ),
    (
        "G1: the log of topics does not hold each article once",
        "r.workflow = 'author' AND (SELECT count(*) FROM tidegate.runs WHERE workflow = 'author' AND status = 'succeeded')
         <> (SELECT count(*) FROM tidegate.documents d JOIN tidegate.collections c ON c.id = d.collection_id WHERE c.name = 'topics')",
    ),
    (
        "G1: its steps and their events differ",
        "ARRAY(SELECT step_id FROM tidegate.steps WHERE run_id = r.id AND status = 'succeeded' AND kind <> 'child' ORDER BY 1)
         <> ARRAY(SELECT (data ->> 'step')::int FROM tidegate.events
                  WHERE run_id = r.id AND kind = 'stage_finish' AND data ->> 'child_run' IS NULL ORDER BY 1)",
    ),
    (
        "G2: it holds the result of a worker that had lost its lease",
        "EXISTS (SELECT FROM tidegate.steps s JOIN processes p ON p.worker = s.worker_id
                 WHERE run_id = r.id AND node = 'pause' AND p.process <> (r.output ->> 'paused_in')::bigint)",
    ),
    (
        "G2: a step ran twice, or not at all",
        "r.workflow LIKE 'storm%' AND r.status = 'succeeded'
         AND (SELECT count(*) FROM tidegate.steps WHERE run_id = r.id AND node IN ('ask', 'pause', 'lap', 'book')) <> 8",
    ),
    ("G4, G9, G11: it failed or never ended", "r.status NOT IN ('succeeded', 'cancelled')"),
    ("G7: it has ended and still has a job", "r.finished_at IS NOT NULL AND EXISTS (SELECT FROM tidegate.jobs WHERE run_id = r.id)"),
    (
        "G8: its events have a gap",
        "(SELECT (count(*), max(id)) <> (r.last_event, r.last_event) FROM tidegate.events WHERE run_id = r.id)",
    ),
    (
        "G9: an attempt is not on record",
        "EXISTS (SELECT FROM tidegate.steps s WHERE run_id = r.id AND status = 'succeeded' AND kind <> 'child' AND attempt - 1
                 <> (SELECT count(*) FROM tidegate.attempts a WHERE (a.run_id, a.step_id) = (s.run_id, s.step_id)))",
    ),
    (
        "a step committed after the cancel",
        "EXISTS (SELECT FROM tidegate.events c JOIN tidegate.events e USING (run_id)
                 WHERE run_id = r.id AND c.kind = 'run_cancelled' AND e.kind = 'stage_finish' AND e.id > c.id)",
    ),
];

pub async fn check(cluster: &Cluster, told: &[Told]) -> Vec<String> {
    let (database, mut findings) = (&cluster.database, Vec::new());
    for (fault, condition) in IN_THE_DATABASE {
        let runs = sqlx::query_scalar(AssertSqlSafe(format!(
            "SELECT coalesce(project, input ->> 'name') FROM tidegate.runs r WHERE {condition}"
        )));
        let runs: Vec<String> = runs.fetch_all(database.pool()).await.unwrap();
        findings.extend(runs.iter().map(|run| format!("run {run}: {fault}")));
    }
    let roots = count(database, "tidegate.runs WHERE parent_id IS NULL").await;
    findings.extend((roots != told.len() as i64).then(|| format!("G3: {} submits made {roots} runs", told.len())));
    for told in told {
        findings.extend(
            check_run(&database.client(), told).await.iter().map(|fault| format!("run {}: {fault}", told.name)),
        );
    }

    let attempts = sqlx::query_as(
        "SELECT coalesce(project, input ->> 'name'), (SELECT count(*) FROM tidegate.attempts
             WHERE run_id = r.id AND (step_id = 1 OR r.workflow NOT LIKE 'storm%') AND outcome <> 'deferred')
         FROM tidegate.runs r",
    );
    let attempts: HashMap<String, i64> = attempts.fetch_all(database.pool()).await.unwrap().into_iter().collect();
    let requests = cluster.provider.log.borrow().requests.clone();
    findings.extend(check_calls(&requests, &attempts));
    let crashes = count(database, "tidegate.attempts WHERE outcome = 'crashed'").await;
    let (steps, calls) =
        (count(database, "tidegate.steps").await, requests.iter().filter(|request| request.process.is_none()).count());
    println!(
        "{roots} runs, {} with their children: {steps} steps, {crashes} takeovers, {calls} model calls",
        attempts.len()
    );
    findings
}

async fn check_run(client: &Client, told: &Told) -> Vec<&'static str> {
    let Ok(run) = client.run(told.run).await else {
        return vec!["G3: it was accepted and is gone"];
    };
    let (name, output) = (&told.name, run.output.unwrap_or_default());
    let parts = if matches!(told.shape, "plain" | "gate" | "sleep") { 0 } else { 3 };
    let expected = json!([
        [format!("Answer to first {name}"), format!("Answer to second {name}")],
        5,
        Vec::from_iter((0..parts).map(|place| format!("{name}.{place}"))),
    ]);
    let is_whole = match PIPELINES.contains(&told.shape) {
        true => world::is_whole(told.shape, &output),
        false => json!([output["answers"], output["laps"], output["results"]]) == expected,
    };
    let events = serde_json::to_value(client.events(told.run).await.unwrap()).unwrap();
    let rules = [
        ("G1: its result is wrong", told.is_cancelled || is_whole),
        ("G3: its cancel was lost, or made up", told.is_cancelled == (run.status == RunStatus::Cancelled)),
        (
            "G3, G6: it did not take the one decision that was accepted",
            told.shape != "gate" || json!(told.decisions) == json!([output["decision"]]),
        ),
        ("G8: its reader did not see each event once", events == Value::from(told.events.clone())),
    ];
    rules.into_iter().filter(|(_, holds)| !holds).map(|(fault, _)| fault).collect()
}

/// `lost_attempts` are those of each run's steps that make calls.
fn check_calls(requests: &[Request], lost_attempts: &HashMap<String, i64>) -> Vec<String> {
    let (mut answers, mut findings) = (HashMap::<(&str, &str), i64>::new(), Vec::new());
    for Request { kind, run, is_answered, .. } in requests {
        let later_kinds = ["first", "second", "pause"].into_iter().skip_while(|earlier| earlier != kind).skip(1);
        if later_kinds.into_iter().any(|later| answers.contains_key(&(run, later))) {
            findings.push(format!("run {run}: G5: the {kind} call was made after its answer was recorded"));
        }
        *answers.entry((run, kind)).or_default() += i64::from(*is_answered);
    }
    let is_unexplained =
        |((run, kind), paid): &((&str, &str), i64)| *kind != "pause" && *paid > 1 + lost_attempts[*run];
    let unexplained = answers.into_iter().filter(is_unexplained);
    findings.extend(
        unexplained.map(|((run, kind), _)| format!("run {run}: G5: the {kind} call was repeated with no fault")),
    );
    findings
}
