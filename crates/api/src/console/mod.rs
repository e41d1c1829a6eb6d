//! The web console. Its pages are scripts, in `console/`, that call the API as any client does. What is served
//! here is for those scripts alone, and is no part of the API's contract.

mod assets;
mod claims;
mod html;
mod markdown;
mod oidc;
mod sign_in;

use axum::{
    Router,
    routing::{get, post},
};

use crate::{Api, collections};

pub use claims::OidcConfig;
pub(crate) use oidc::Provider;

const PAGES: &[&str] = &[
    "/",
    "/keys",
    "/budget",
    "/audit",
    "/deliveries",
    "/gates/{id}",
    "/runs",
    "/runs/{id}",
    "/start",
    "/stuck",
    "/workers",
    "/schedules",
    "/usage",
    "/quality",
    "/backtests/{id}",
    "/collections",
    "/collections/{name}",
];

pub(crate) fn routes() -> Router<Api> {
    PAGES
        .iter()
        .fold(Router::new(), |router, path| router.route(path, get(assets::shell)))
        .route("/console/{version}/{*file}", get(assets::file))
        .route("/sign-in", get(assets::shell).post(sign_in::begin).delete(sign_in::end))
        .route("/console/me", get(sign_in::whoami))
        .route("/console/provider", get(sign_in::has_provider).post(sign_in::way_to_provider))
        .route("/console/html", get(html::show))
        .route("/console/markdown", post(markdown::render))
        .route("/console/collections", get(collections::purposes))
}
