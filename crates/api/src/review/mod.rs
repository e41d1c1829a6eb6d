//! The page that a notification links to. It has no script and sets no cookie: the reviewer's key
//! travels in each form, so neither the link nor another site can decide anything.

mod form;
mod page;

use axum::{
    body::Bytes,
    extract::{FromRequest, Request, State},
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use maud::Markup;
use tidegate_engine::{GateId, Role};

use crate::{
    Api,
    auth::Caller,
    extract::{Path, read_body},
    problem::Problem,
};
use form::Typed;

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; form-action 'self'; frame-ancestors 'none'";

pub(crate) struct Form(Bytes);

impl FromRequest<Api> for Form {
    type Rejection = Problem;

    async fn from_request(request: Request, api: &Api) -> Result<Self, Problem> {
        read_body(request, api).await.map(Self)
    }
}

fn respond(status: StatusCode, page: Markup) -> Response {
    let headers = [
        (header::CONTENT_TYPE, "text/html; charset=utf-8"),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::CACHE_CONTROL, "no-store"),
    ];
    (status, headers, page.into_string()).into_response()
}

pub(crate) async fn ask_for_key(Path(_): Path<GateId>) -> Response {
    respond(StatusCode::OK, page::sign_in(None))
}

pub(crate) async fn show_or_decide(State(api): State<Api>, Path(id): Path<GateId>, Form(body): Form) -> Response {
    let typed = Typed::parse(&body);
    let review = async {
        let client = Caller::with(&api.engine, typed.key(), Role::Viewer).await?.client;
        let gate = client.gate(id).await?;
        let decided = async {
            let Some(decision) = typed.decision(&gate) else { return Ok(()) };
            let caller = Caller::with(&api.engine, typed.key(), Role::Reviewer).await?;
            Ok::<_, Problem>(client.decide_as(id, decision, &caller.key).await.map(drop)?)
        };
        let refusal = decided.await.err();
        let status = refusal.as_ref().map_or(StatusCode::OK, |refusal| refusal.status);
        Ok(respond(
            status,
            page::review(&client.gate(id).await?, &typed, refusal.as_ref().map(|refusal| refusal.detail.as_str())),
        ))
    };
    review.await.unwrap_or_else(|problem: Problem| {
        let fault = if problem.status == StatusCode::UNAUTHORIZED {
            "That key is unknown or revoked."
        } else {
            &problem.detail
        };
        respond(problem.status, page::sign_in(Some(fault)))
    })
}
