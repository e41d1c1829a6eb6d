//! Every route of the API.

use axum::{Json, extract::State, http::Method};
use serde_json::{Map, Value};
use tidegate_backtest::{Plan, Request, ReviewFilter, Reviews};
use tidegate_engine::{
    Call, Graph,
    Role::{Admin, Reviewer, Submitter},
    access::{ApiKey, NewKey},
    ops::{AuditEntry, AuditFilter, BulkOutcome, QueueDepth, Selection, Stuck, StuckFilter, Trace, WorkerInfo},
    outbox::{Delivery, DeliveryFilter},
    runs::{
        GateCount, GateFilter, GateVisit, Moved, NodeTally, Origin, Page, Run, RunFilter, Schedule, ScheduleSpec, Step,
        StepFilter,
    },
    spend::{Budget, Spending, UsageFilter, UsageSum},
};

use crate::{
    Api, CollectionInfo, DocumentFilter, DocumentInfo, FileInfo, Match, Uploaded, backtests,
    collections::{self, files},
    control, events,
    extract::{Paging, WaitSeconds},
    gates, keys, metrics,
    openapi::{self, AnyDecision, AnySubmission},
    operations,
    problem::Problem,
    route::{
        Content::{Media, Nothing},
        Route,
    },
    runs, schedules, service, usage,
};

const IDEMPOTENCY_KEY: &str = "Idempotency-Key";

#[rustfmt::skip]
pub(crate) fn all() -> Vec<Route> {
    macro_rules! route {
        ($method:ident $path:literal => $handler:path, $summary:literal) => { Route::new(Method::$method, $path, $handler, $summary) };
    }
    let steering = |route: Route| route.needs(Admin).query::<WaitSeconds>().json::<Run>(200);
    let in_bulk = |route: Route| route.needs(Admin).body::<Selection>().json::<BulkOutcome>(200);
    vec![
        route!(GET "/health" => service::health, "Whether the process is up").without_key().json::<service::Status>(200),
        route!(GET "/ready" => service::ready, "Whether the database answers").without_key().json::<service::Status>(200),
        route!(GET "/openapi.json" => document, "This document").without_key().json::<Map<String, Value>>(200),
        route!(GET "/metrics" => metrics::serve, "The tenant's metrics, for Prometheus").answer(200, Media("application/openmetrics-text")),
        route!(GET "/v1/workflows" => service::workflows, "Each workflow's graph and schemas").json::<Page<Graph>>(200),
        route!(GET "/v1/workflows/{name}/graph" => service::graph, "A graph as Mermaid").query::<service::Version>().answer(200, Media("text/plain")),

        route!(POST "/v1/runs" => runs::submit, "Submit a run").needs(Submitter).query::<WaitSeconds>().header(IDEMPOTENCY_KEY)
            .body::<AnySubmission>().json::<Run>(201).json::<Run>(200),
        route!(POST "/v1/runs/batch" => runs::submit_batch, "Submit runs, all or none").needs(Submitter).header(IDEMPOTENCY_KEY)
            .body::<runs::Batch>().json::<Page<Run>>(201).json::<Page<Run>>(200),
        route!(GET "/v1/runs" => runs::list, "List runs, newest first").query::<RunFilter>().json::<Page<Run>>(200),
        route!(GET "/v1/runs/{id}" => runs::get, "Read a run").query::<WaitSeconds>().json::<Run>(200),
        route!(GET "/v1/runs/{id}/steps" => runs::steps, "Its steps and their attempts").query::<StepFilter>().json::<Page<Step>>(200),
        route!(GET "/v1/runs/{id}/nodes" => runs::nodes, "Its steps, counted by node and status").json::<Page<NodeTally>>(200),
        route!(GET "/v1/runs/{id}/gates" => runs::gates, "Its visits to gates, closed ones too").json::<Page<GateVisit>>(200),
        route!(GET "/v1/runs/{id}/state" => runs::state, "Its state").query::<runs::AsOf>().json::<Map<String, Value>>(200),
        route!(GET "/v1/runs/{id}/trace" => runs::trace, "Its whole history").json::<Trace>(200),
        route!(GET "/v1/runs/{id}/stuck" => operations::why_stuck, "Why it stands still; null if it does not").json::<Option<Stuck>>(200),
        route!(GET "/v1/runs/{id}/calls" => usage::calls, "Its calls to paid services").query::<Paging>().json::<Page<Call>>(200),
        route!(GET "/v1/runs/{id}/artifacts/{name}" => runs::artifact, "One of its files").answer(200, Media("*/*")),
        route!(GET "/v1/runs/{id}/events" => events::stream, "Its events, as they happen").query::<events::Cursor>().header("Last-Event-ID")
            .answer(200, Media("text/event-stream")).answer(204, Nothing),
        route!(POST "/v1/runs/{id}/signals/{name}" => control::signal, "Send it a signal").needs(Submitter).query::<WaitSeconds>()
            .header(IDEMPOTENCY_KEY).body::<Value>().json::<Run>(200),

        steering(route!(POST "/v1/runs/{id}/cancel" => control::cancel, "Cancel it")),
        steering(route!(POST "/v1/runs/{id}/pause" => control::pause, "Pause it")),
        steering(route!(POST "/v1/runs/{id}/resume" => control::resume, "Resume it")),
        steering(route!(POST "/v1/runs/{id}/retry" => control::retry, "Take it up where it failed")),
        steering(route!(POST "/v1/runs/{id}/wake" => control::wake, "Try its waiting steps now")),
        route!(POST "/v1/runs/{id}/fork" => control::fork, "Start a new run from one of its steps").needs(Admin).query::<WaitSeconds>()
            .header(IDEMPOTENCY_KEY).body::<control::Fork>().json::<Run>(201).json::<Run>(200),
        route!(GET "/v1/runs/{id}/origin" => control::origin, "How it was forked; null if it was not").json::<Option<Origin>>(200),
        route!(POST "/v1/runs/{id}/budget" => usage::set_run_budget, "Set its budget").needs(Admin).body::<Budget>().json::<Run>(200),
        route!(GET "/v1/runs/{id}/cache" => crate::cache::get, "Whether the cache holds its result").json::<crate::cache::Cached>(200),
        route!(DELETE "/v1/runs/{id}/cache" => crate::cache::remove, "Take that out of the cache").needs(Admin).json::<crate::cache::Uncached>(200),
        route!(POST "/v1/runs/{id}/move" => control::move_run, "Move it to a newer version").needs(Admin).body::<control::Move>().json::<Run>(200),
        route!(POST "/v1/runs/move" => control::move_runs, "Move a workflow's runs").needs(Admin).body::<control::MoveAll>().json::<Moved>(200),
        in_bulk(route!(POST "/v1/runs/retry" => control::retry_all, "Retry the failed runs that match")),
        in_bulk(route!(POST "/v1/runs/cancel" => control::cancel_all, "Cancel the unfinished runs that match")),
        route!(POST "/v1/runs/prune" => control::prune, "Delete runs that ended long ago").needs(Admin).body::<control::Prune>().json::<control::Pruned>(200),

        route!(GET "/v1/gates" => gates::list, "List the open gates, oldest first").query::<GateFilter>().json::<Page<GateVisit>>(200),
        route!(GET "/v1/gates/counts" => gates::count, "Count them by workflow and name").query::<GateFilter>().json::<Page<GateCount>>(200),
        route!(POST "/v1/gates/{id}/working" => gates::work_on, "Show others that you are working on it").needs(Reviewer).answer(204, Nothing),
        route!(DELETE "/v1/gates/{id}/working" => gates::work_on, "Stop showing that").needs(Reviewer).answer(204, Nothing),
        route!(GET "/v1/gates/{id}" => gates::get, "Read a gate").json::<GateVisit>(200),
        route!(POST "/v1/gates/{id}/decision" => gates::decide, "Decide it").needs(Reviewer).query::<WaitSeconds>().body::<AnyDecision>().json::<Run>(200),

        route!(GET "/v1/workflows/{name}/reviews" => backtests::reviews, "What reviewers made of its proposals").query::<ReviewFilter>().json::<Reviews>(200),
        route!(GET "/v1/workflows/{name}/reviews/pairs" => backtests::pairs, "Each proposal with its final text").query::<ReviewFilter>()
            .answer(200, Media(backtests::JSON_LINES)),
        route!(POST "/v1/backtests/plan" => backtests::plan, "Check a backtest, and estimate its cost").needs(Admin).body::<Request>().json::<Plan>(200),
        route!(POST "/v1/backtests" => backtests::start, "Start a backtest").needs(Admin).header(IDEMPOTENCY_KEY).body::<Request>().json::<Run>(201).json::<Run>(200),

        route!(GET "/v1/stuck" => operations::stuck, "List the runs that stand still").query::<StuckFilter>().json::<Page<Stuck>>(200),
        route!(GET "/v1/workers" => operations::workers, "List the workers").json::<Page<WorkerInfo>>(200),
        route!(GET "/v1/queues" => operations::queues, "The depth of each queue").json::<Page<QueueDepth>>(200),
        route!(GET "/v1/deliveries" => operations::deliveries, "List notifications and exports").query::<DeliveryFilter>().json::<Page<Delivery>>(200),
        route!(POST "/v1/deliveries/retry" => operations::retry_deliveries, "Send the failing ones now").needs(Admin).json::<operations::Retried>(200),
        route!(GET "/v1/audit" => operations::audit, "Who did what, newest first").needs(Admin).query::<AuditFilter>().json::<Page<AuditEntry>>(200),
        route!(GET "/v1/keys" => keys::list, "List the tenant's keys").needs(Admin).json::<Page<ApiKey>>(200),
        route!(POST "/v1/keys" => keys::create, "Create a key").needs(Admin).body::<keys::KeyRequest>().json::<NewKey>(201),
        route!(DELETE "/v1/keys/{id}" => keys::revoke, "Revoke a key").needs(Admin).json::<ApiKey>(200),

        route!(GET "/v1/usage" => usage::sums, "Sum tokens and cost").query::<UsageFilter>().json::<Page<UsageSum>>(200),
        route!(GET "/v1/budget" => usage::budget, "The tenant's daily budget").json::<Spending>(200),
        route!(PUT "/v1/budget" => usage::set_budget, "Set it").needs(Admin).body::<Budget>().json::<Spending>(200),
        route!(GET "/v1/collections" => collections::list, "List the collections").json::<Page<CollectionInfo>>(200),
        route!(GET "/v1/collections/{name}" => collections::get, "Read one").json::<CollectionInfo>(200),
        route!(GET "/v1/collections/{name}/search" => collections::search, "Search it by meaning").query::<collections::Question>().json::<Page<Match>>(200),
        route!(PUT "/v1/collections/{name}/files/{file}" => collections::upload, "Add a file to it, or replace that file").needs(Admin)
            .query::<collections::Reading>().file().json::<Uploaded>(200),
        route!(GET "/v1/collections/{name}/files" => files::list, "List its files").json::<Page<FileInfo>>(200),
        route!(DELETE "/v1/collections/{name}/files/{file}" => files::remove_file, "Remove a file's documents").needs(Admin).json::<files::Removed>(200),
        route!(GET "/v1/collections/{name}/documents" => files::documents, "List its documents").query::<DocumentFilter>().json::<Page<DocumentInfo>>(200),
        route!(DELETE "/v1/collections/{name}/documents/{key}" => files::remove_document, "Remove one").needs(Admin).json::<files::Removed>(200),

        route!(GET "/v1/schedules" => schedules::list, "List the schedules").json::<Page<Schedule>>(200),
        route!(GET "/v1/schedules/{name}" => schedules::get, "Read a schedule").json::<Schedule>(200),
        route!(PUT "/v1/schedules/{name}" => schedules::set, "Create or replace it").needs(Admin).body::<ScheduleSpec>().json::<Schedule>(200),
        route!(DELETE "/v1/schedules/{name}" => schedules::remove, "Remove it").needs(Admin).answer(204, Nothing),
        route!(POST "/v1/schedules/{name}/pause" => schedules::pause, "Pause it").needs(Admin).json::<Schedule>(200),
        route!(POST "/v1/schedules/{name}/resume" => schedules::resume, "Resume it").needs(Admin).json::<Schedule>(200),
        route!(POST "/v1/schedules/{name}/run" => schedules::run, "Start a run of it now").needs(Submitter).query::<WaitSeconds>()
            .header(IDEMPOTENCY_KEY).json::<Run>(201).json::<Run>(200),
    ]
}

async fn document(State(api): State<Api>) -> Result<Json<Value>, Problem> {
    Ok(Json(openapi::document(&api.engine.manifests().await?, all())))
}
