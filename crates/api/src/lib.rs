//! Tidegate's HTTP API and web console. They know no workflow by name, and serve whatever their [`Engine`] holds.
//!
//! ```no_run
//! # async fn example(engine: tidegate_engine::Engine) -> std::io::Result<()> {
//! let listener = tokio::net::TcpListener::bind("127.0.0.1:8080").await?;
//! tidegate_api::serve(engine, listener, std::future::pending()).await
//! # }
//! ```

mod auth;
mod backtests;
mod cache;
mod collections;
mod console;
mod control;
mod events;
mod extract;
mod gates;
mod keys;
mod listener;
mod metrics;
mod openapi;
mod operations;
mod problem;
mod public;
mod route;
mod routes;
mod runs;
mod schedules;
mod service;
mod usage;

use std::{io, sync::Arc, time::Duration};

use axum::{Extension, Router, middleware::from_fn_with_state};
use tidegate_engine::{Engine, runs::PublicFiles};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;

pub use collections::{
    CollectionInfo, Collections, DocumentFilter, DocumentInfo, FileInfo, Match, Removal, Upload, Uploaded,
};
pub use console::OidcConfig;

/// How long requests in progress may take once the server stops.
const STOP_GRACE: Duration = Duration::from_secs(5);

#[derive(Clone)]
struct Api {
    engine: Engine,
    /// Ends streams and long polls, which would otherwise hold up a stop.
    stopping: CancellationToken,
    collections: Option<Arc<dyn Collections>>,
    gateway: Option<Arc<dyn tidegate_backtest::Gateway>>,
    public_files: Arc<[PublicFiles]>,
    requests: metrics::Requests,
    patience: Duration,
    budget_groups: Arc<[String]>,
    provider: Option<Arc<console::Provider>>,
}

/// The API without the console, to merge into an application of your own.
pub fn router(engine: Engine) -> Router {
    Server::new(engine).router()
}

/// Serves the API and the console on `listener` until `stop` resolves.
pub async fn serve(engine: Engine, listener: TcpListener, stop: impl Future<Output = ()>) -> io::Result<()> {
    Server::new(engine).serve(listener, stop).await
}

/// The API with settings other than the defaults.
#[must_use]
pub struct Server(Api);

impl Server {
    /// The API of `engine`.
    pub fn new(engine: Engine) -> Self {
        let (stopping, patience) = (CancellationToken::new(), Duration::from_secs(60));
        Self(Api {
            engine,
            stopping,
            collections: None,
            gateway: None,
            public_files: Arc::default(),
            requests: metrics::Requests::default(),
            patience,
            budget_groups: Arc::default(),
            provider: None,
        })
    }

    /// What `/v1/collections` reads. Without it, there are none.
    pub fn collections(self, collections: impl Collections) -> Self {
        Self(Api { collections: Some(Arc::new(collections)), ..self.0 })
    }

    /// What `/v1/backtests` checks and prices models with. Without it, none can be started.
    pub fn backtests(self, gateway: Arc<dyn tidegate_backtest::Gateway>) -> Self {
        Self(Api { gateway: Some(gateway), ..self.0 })
    }

    /// What `/public` serves to anybody. Without these, nothing.
    pub fn public_files(self, finders: impl IntoIterator<Item = PublicFiles>) -> Self {
        Self(Api { public_files: finders.into_iter().collect(), ..self.0 })
    }

    /// The groups whose keys may raise a run's budget. Without any, only admins may.
    pub fn budget_groups(self, groups: &[String]) -> Self {
        Self(Api { budget_groups: groups.into(), ..self.0 })
    }

    /// Lets people sign in to `tenant` at an OpenID Connect provider, which sends them back to the console at `public_url`.
    pub fn oidc(self, config: OidcConfig, tenant: &str, public_url: &str) -> Self {
        Self(Api { provider: Some(Arc::new(console::Provider::new(config, tenant, public_url))), ..self.0 })
    }

    /// How long a client may take to send a body, or go without reading its answer; a minute by default.
    /// It has twice that for the head of its next request.
    pub fn patience(self, patience: Duration) -> Self {
        Self(Api { patience, ..self.0 })
    }

    /// The API without the console, to merge into an application of your own.
    pub fn router(self) -> Router {
        self.added_to(Router::new())
    }

    /// The API and the console, which takes `/` and its pages' paths.
    pub fn router_with_console(self) -> Router {
        self.added_to(console::routes().fallback(service::no_such_route))
    }

    fn added_to(self, pages: Router<Api>) -> Router {
        let pages = pages.route(public::PATH, axum::routing::get(public::file));
        let add = |router: Router<Api>, route: route::Route| {
            let handler = route
                .role
                .into_iter()
                .fold(route.handler, |handler, role| handler.route_layer(Extension(auth::Needs(role))));
            router.route(route.path, handler.route_layer(from_fn_with_state(self.0.requests.clone(), metrics::observe)))
        };
        routes::all().into_iter().fold(pages, add).method_not_allowed_fallback(service::wrong_method).with_state(self.0)
    }

    /// Serves the API and the console on `listener` until `stop` resolves.
    ///
    /// Each event stream is an open file, so this raises the process's limit on those as far as it may.
    pub async fn serve(self, listener: TcpListener, stop: impl Future<Output = ()>) -> io::Result<()> {
        if let Err(error) = rlimit::increase_nofile_limit(u64::MAX) {
            tracing::warn!(%error, "cannot raise the limit on open files");
        }
        let (stopping, patience) = (self.0.stopping.clone(), self.0.patience);
        let server = listener::serve(listener, self.router_with_console(), patience, stopping.clone());
        let grace = async {
            stop.await;
            stopping.cancel();
            tokio::time::sleep(STOP_GRACE).await;
        };
        tokio::select! {
            () = server => {}
            () = grace => {}
        }
        Ok(())
    }
}
