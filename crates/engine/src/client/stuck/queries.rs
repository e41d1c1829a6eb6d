//! The SQL that finds stuck runs. `$1` is the tenant, `$2` the reasons in order, `$3` the seconds
//! after which a gate counts and `$4` those after which a due step does.
//!
//! A run's `standing` says which branch of the list it belongs to, so no run is found twice, and
//! each branch but that of jobs reads no more of its index than one page.

use super::StuckReason;
use crate::client::{deliveries::is_owed, fleet::ALIVE};

/// Why the job `j` does not run; null if it does, or soon will.
fn job_reason() -> String {
    format!(
        "CASE WHEN j.worker_id IS NOT NULL
              THEN CASE WHEN NOT EXISTS (SELECT FROM tidegate.workers w WHERE w.id = j.worker_id AND {ALIVE}) THEN 'lease_expired' END
              WHEN j.blocked_on = '$budget' THEN 'over_budget'
              WHEN j.blocked_on = '$thread' OR j.blocked_on LIKE '$run/%' AND j.woken_at IS NULL THEN 'waiting_for_run'
              WHEN j.run_at > tidegate.now() AND j.epoch = 0 THEN NULL
              WHEN j.run_at <= tidegate.now() AND NOT EXISTS (
                  SELECT FROM tidegate.workers w WHERE {ALIVE} AND j.workflow || '@' || j.version = ANY(w.workflows)
                  AND (w.queues IS NULL OR j.queue = ANY(w.queues)) AND (w.only_run IS NULL OR w.only_run IN (j.run_id, j.root_id)))
              THEN 'no_worker'
              WHEN j.blocked_on LIKE '$run/%' THEN 'waiting_for_run'
              WHEN j.blocked_on IS NOT NULL THEN 'rate_limited'
              WHEN j.run_at > tidegate.now()
              THEN CASE WHEN (SELECT outcome FROM tidegate.attempts a WHERE (a.run_id, a.step_id, a.attempt) = (j.run_id, j.step_id, j.epoch))
                             = 'deferred' THEN 'rate_limited' ELSE 'retrying' END
              WHEN j.run_at <= tidegate.now() - make_interval(secs => $4) THEN 'backlog' END"
    )
}

/// The run `r` sleeps past its time, because no worker is alive to wake it.
fn overslept() -> String {
    format!(
        "r.standing = 'waiting_for_sleep' AND r.wake_at <= tidegate.now() AND NOT EXISTS (SELECT FROM tidegate.workers w WHERE {ALIVE})"
    )
}

const GATE_IS_OLD: &str = "g.closed_at IS NULL AND g.opened_at <= tidegate.now() - make_interval(secs => $3)";

/// The delivery `d` of a result has failed, or no process has taken it up.
const UNDELIVERED: &str =
    concat!(is_owed!(), " AND (d.error IS NOT NULL OR d.due_at <= tidegate.now() - make_interval(secs => $4))");

/// The first `reason` of the run `r` itself, and the `step_id` that has it; or no row.
fn own_reason() -> String {
    let (job_reason, overslept) = (job_reason(), overslept());
    format!(
        "SELECT reason, step_id FROM (
             SELECT CASE WHEN {overslept} THEN 'no_worker'
                         WHEN r.standing = 'waiting_for_decision'
                         THEN (SELECT r.standing FROM tidegate.gates g WHERE g.run_id = r.id AND {GATE_IS_OLD} LIMIT 1)
                         WHEN r.standing IS NULL
                         THEN (SELECT 'undelivered' FROM tidegate.deliveries d WHERE d.run_id = r.id AND {UNDELIVERED} LIMIT 1)
                         WHEN r.standing <> 'blocked_by_child' THEN r.standing END AS reason, NULL::int AS step_id
             UNION ALL SELECT {job_reason}, j.step_id FROM tidegate.jobs j WHERE j.run_id = r.id AND r.standing = 'moving'
         ) reasons WHERE reason = ANY($2) ORDER BY array_position($2, reason), step_id LIMIT 1"
    )
}

/// The `id`, `reason` and `step_id` of each run that holds up the run `top`: itself, or those of its
/// descendants that it waits for.
fn culprits() -> String {
    let own_reason = own_reason();
    format!(
        "SELECT r.id, own.* FROM tidegate.tree(top.id, true) tree (id), LATERAL (SELECT * FROM tidegate.runs WHERE id = tree.id OFFSET 0) r, LATERAL ({own_reason}) own"
    )
}

/// The `rank`, `key` and `run_id` of up to `$6` stuck runs after the key `$5` of the reason number `after`.
pub(super) fn list(only: Option<StuckReason>, after: i32) -> String {
    let (job_reason, overslept, culprits) = (job_reason(), overslept(), culprits());
    let rank_of = |reason: StuckReason| {
        (1..).zip(StuckReason::ALL).find(|(_, known)| *known == reason).map_or(0, |(rank, _)| rank)
    };
    let of_jobs = format!(
        "SELECT rank, run_id AS key, run_id FROM (
             SELECT run_id, min(array_position($2, {job_reason})) AS rank FROM tidegate.jobs j WHERE tenant = $1 AND NOT paused GROUP BY run_id
             UNION ALL SELECT id, {no_worker} FROM tidegate.runs r WHERE tenant = $1 AND {overslept}
         ) found WHERE (rank, run_id) > ({after}, $5) AND rank = coalesce({only}, rank)
           AND (SELECT standing FROM tidegate.runs WHERE id = found.run_id) IN ('moving', 'waiting_for_sleep') ORDER BY 1, 2",
        no_worker = rank_of(StuckReason::NoWorker),
        only = only.map_or("NULL".to_owned(), |only| rank_of(only).to_string()),
    );
    let of_standing = |reason: StuckReason| {
        let rank = rank_of(reason);
        let from = if rank == after { "$5" } else { "'00000000-0000-0000-0000-000000000000'" };
        let condition = match reason {
            StuckReason::WaitingForDecision => {
                return format!(
                    "SELECT {rank}, id, run_id FROM tidegate.gates g WHERE tenant = $1 AND id > {from} AND {GATE_IS_OLD}
                       AND (SELECT standing FROM tidegate.runs WHERE id = g.run_id) = '{reason}' ORDER BY id"
                );
            }
            StuckReason::Undelivered => {
                return format!(
                    "SELECT DISTINCT {rank}, run_id AS key, run_id FROM tidegate.deliveries d
                     WHERE tenant = $1 AND run_id > {from} AND {UNDELIVERED} ORDER BY key"
                );
            }
            StuckReason::Failed => "finished_at > tidegate.now() - interval '7 days' AND parent_id IS NULL".to_owned(),
            StuckReason::BlockedByChild => format!("(SELECT true FROM ({culprits}) culprit LIMIT 1)"),
            _ => "true".to_owned(),
        };
        format!(
            "SELECT {rank}, id, id FROM tidegate.runs top WHERE tenant = $1 AND standing = '{reason}' AND id > {from} AND {condition} ORDER BY id"
        )
    };
    let standings = StuckReason::ALL.into_iter().skip_while(|reason| *reason != StuckReason::OverBudget);
    let standings = standings.filter(|reason| *reason != StuckReason::WaitingForRun);
    let wanted = standings.filter(|reason| rank_of(*reason) >= after && only.is_none_or(|only| only == *reason));
    let branches = std::iter::once(of_jobs).chain(wanted.map(of_standing)).map(|branch| format!("({branch} LIMIT $6)"));
    format!("SELECT * FROM ({}) stuck ORDER BY rank, key LIMIT $6", branches.collect::<Vec<_>>().join(" UNION ALL "))
}

/// Each `rank` with its number of runs, when `$6` is null.
pub(super) fn counts() -> String {
    format!("SELECT rank, count(*) FROM ({}) stuck GROUP BY rank", list(None, 0))
}

/// The [`Facts`](super::wording::Facts) about those of the runs `$5` that are stuck, in that order.
pub(super) fn facts() -> String {
    let culprits = culprits();
    format!(
        "SELECT top.id AS run_id, top.workflow, c.id AS culprit, c.reason, r.root_id, r.workflow AS culprit_workflow, r.version,
                r.error ->> 'message' AS run_error, coalesce(j.node, r.error ->> 'node', r.wait ->> 'node', '') AS node,
                coalesce(substring(j.blocked_on FROM '^[$]run/(.*)')::uuid, (
                    SELECT first.id FROM tidegate.threads t JOIN tidegate.runs first ON (first.tenant, first.thread, first.thread_place) = (t.tenant, t.key, t.current_place)
                    WHERE j.blocked_on = '$thread' AND (t.tenant, t.key) = (r.tenant, r.thread))) AS awaited_run,
                j.queue, j.blocked_on, j.failures + j.crashes AS failures,
                a.error AS step_error, w.name AS worker, g.id AS gate_id, g.name AS gate, g.groups, g.shortfall, e.actor,
                caption.title, caption.outcome, d.destination, d.error AS delivery_error,
                (SELECT described FROM tidegate.workflows f, json_array_elements(f.graph -> 'nodes') described
                 WHERE (f.name, f.version) = (r.workflow, r.version) AND described ->> 'name' = r.wait ->> 'node') AS awaited_node,
                CASE WHEN d.due_at > tidegate.now() THEN d.due_at WHEN j.run_at > tidegate.now() THEN j.run_at WHEN j.blocked_on IS NOT NULL THEN greatest(
                    (SELECT held_until FROM tidegate.limits WHERE key = j.blocked_on AND held_until > tidegate.now()),
                    (SELECT min(expires_at) FROM tidegate.limit_uses WHERE key = j.blocked_on AND expires_at > tidegate.now())) END AS next_try_at,
                coalesce(CASE c.reason WHEN 'lease_expired' THEN coalesce(w.renewed_at + w.lease, j.started_at)
                         WHEN 'retrying' THEN a.finished_at WHEN 'rate_limited' THEN a.finished_at WHEN 'waiting_for_run' THEN a.finished_at
                         WHEN 'no_worker' THEN coalesce(j.run_at, r.wake_at) WHEN 'backlog' THEN j.run_at
                         WHEN 'failed' THEN r.finished_at WHEN 'undelivered' THEN r.finished_at
                         WHEN 'paused' THEN e.at ELSE coalesce(g.opened_at, e.at) END, r.created_at) AS since
         FROM unnest($5::uuid[]) WITH ORDINALITY wanted (id, place)
         JOIN tidegate.runs top ON top.id = wanted.id AND top.tenant = $1
         CROSS JOIN LATERAL (SELECT * FROM ({culprits}) culprit ORDER BY array_position($2, reason), id LIMIT 1) c
         CROSS JOIN LATERAL (SELECT * FROM tidegate.runs WHERE id = c.id OFFSET 0) r
         LEFT JOIN LATERAL (SELECT * FROM tidegate.job(c.id, c.step_id) OFFSET 0) j ON true
         LEFT JOIN tidegate.captions caption ON caption.run_id = top.id
         LEFT JOIN LATERAL (SELECT destination, error, due_at FROM tidegate.deliveries d
                            WHERE c.reason = 'undelivered' AND d.run_id = c.id AND {UNDELIVERED} ORDER BY error LIMIT 1) d ON true
         LEFT JOIN tidegate.workers w ON w.id = j.worker_id
         LEFT JOIN LATERAL (SELECT error, finished_at FROM tidegate.attempts WHERE (run_id, step_id) = (c.id, c.step_id)
                            ORDER BY attempt DESC LIMIT 1) a ON true
         LEFT JOIN LATERAL (
             SELECT id, name, groups, opened_at, CASE WHEN name = 'over_budget' THEN payload END AS shortfall FROM tidegate.gates
             WHERE id = CASE c.reason WHEN 'waiting_for_decision' THEN (r.wait ->> 'id')::uuid
                        WHEN 'over_budget' THEN (SELECT budget_gate FROM tidegate.runs WHERE id = r.root_id) END) g ON true
         LEFT JOIN LATERAL (
             SELECT at, data ->> 'by' AS actor FROM tidegate.events
             WHERE run_id = r.id AND c.reason IN ('paused', 'waiting_for_signal')
               AND kind = CASE c.reason WHEN 'paused' THEN 'run_paused' ELSE 'run_waiting' END ORDER BY id DESC LIMIT 1) e ON true
         ORDER BY place"
    )
}
