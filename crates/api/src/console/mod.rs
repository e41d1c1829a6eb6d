//! The web console. Its pages are scripts, in `console/`, that call the API as any client does. What is served
//! here is for those scripts alone, and is no part of the API's contract.

mod assets;
mod markdown;
mod sign_in;

use axum::{
    Router,
    routing::{get, post},
};

use crate::{Api, collections};

const PAGES: [&str; 12] = [
    "/",
    "/sign-in",
    "/gates/{id}",
    "/runs",
    "/runs/{id}",
    "/start",
    "/stuck",
    "/workers",
    "/schedules",
    "/usage",
    "/collections",
    "/collections/{name}",
];

pub(crate) fn routes() -> Router<Api> {
    PAGES
        .into_iter()
        .fold(Router::new(), |router, path| router.route(path, get(assets::shell)))
        .route("/console/{version}/{*file}", get(assets::file))
        .route("/console/sign-in", get(sign_in::whoami).post(sign_in::begin).delete(sign_in::end))
        .route("/console/markdown", post(markdown::render))
        .route("/console/collections", get(collections::purposes))
}
