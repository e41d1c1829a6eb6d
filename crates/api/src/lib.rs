//! Tidegate's HTTP API. It knows no workflow by name: it serves whatever its [`Engine`] holds.
//!
//! ```no_run
//! # async fn example(engine: tidegate_engine::Engine) -> std::io::Result<()> {
//! let listener = tokio::net::TcpListener::bind("127.0.0.1:8080").await?;
//! tidegate_api::serve(engine, listener, std::future::pending()).await
//! # }
//! ```

mod auth;
mod control;
mod events;
mod extract;
mod gates;
mod problem;
mod runs;
mod schedules;
mod service;
mod usage;

use std::{io, time::Duration};

use axum::{
    Router,
    routing::{get, post},
};
use tidegate_engine::Engine;
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

/// How long requests in progress may take once the server stops.
const STOP_GRACE: Duration = Duration::from_secs(5);

#[derive(Clone)]
struct Api {
    engine: Engine,
    /// Ends streams and long polls, which would otherwise hold up a stop.
    stopping: CancellationToken,
}

/// Every route, to merge into an application of your own.
pub fn router(engine: Engine) -> Router {
    routes(Api { engine, stopping: CancellationToken::new() })
}

/// Serves the API on `listener` until `stop` resolves.
pub async fn serve(engine: Engine, listener: TcpListener, stop: impl Future<Output = ()>) -> io::Result<()> {
    let stopping = CancellationToken::new();
    let app = routes(Api { engine, stopping: stopping.clone() });
    let server = axum::serve(listener, app).with_graceful_shutdown(stopping.clone().cancelled_owned());
    let patience = async {
        stop.await;
        stopping.cancel();
        tokio::time::sleep(STOP_GRACE).await;
    };
    tokio::select! {
        served = server => served,
        () = patience => Ok(()),
    }
}

fn routes(api: Api) -> Router {
    Router::new()
        .route("/health", get(service::health))
        .route("/ready", get(service::ready))
        .route("/v1/workflows", get(service::workflows))
        .route("/v1/workflows/{name}/graph", get(service::graph))
        .route("/v1/runs/batch", post(runs::submit_batch))
        .route("/v1/runs/move", post(control::move_runs))
        .route("/v1/runs/prune", post(control::prune))
        .route("/v1/runs", post(runs::submit).get(runs::list))
        .route("/v1/runs/{id}", get(runs::get))
        .route("/v1/runs/{id}/steps", get(runs::steps))
        .route("/v1/runs/{id}/state", get(runs::state))
        .route("/v1/runs/{id}/trace", get(runs::trace))
        .route("/v1/runs/{id}/artifacts/{name}", get(runs::artifact))
        .route("/v1/runs/{id}/events", get(events::stream))
        .route("/v1/runs/{id}/signals/{name}", post(control::signal))
        .route("/v1/runs/{id}/cancel", post(control::cancel))
        .route("/v1/runs/{id}/pause", post(control::pause))
        .route("/v1/runs/{id}/resume", post(control::resume))
        .route("/v1/runs/{id}/retry", post(control::retry))
        .route("/v1/runs/{id}/fork", post(control::fork))
        .route("/v1/runs/{id}/move", post(control::move_run))
        .route("/v1/runs/{id}/calls", get(usage::calls))
        .route("/v1/usage", get(usage::sums))
        .route("/v1/budget", get(usage::budget).put(usage::set_budget))
        .route("/v1/schedules", get(schedules::list))
        .route("/v1/schedules/{name}", get(schedules::get).put(schedules::set).delete(schedules::remove))
        .route("/v1/schedules/{name}/pause", post(schedules::pause))
        .route("/v1/schedules/{name}/resume", post(schedules::resume))
        .route("/v1/gates", get(gates::list))
        .route("/v1/gates/{id}", get(gates::get))
        .route("/v1/gates/{id}/decision", post(gates::decide))
        .fallback(service::no_such_route)
        .method_not_allowed_fallback(service::wrong_method)
        .with_state(api)
}
