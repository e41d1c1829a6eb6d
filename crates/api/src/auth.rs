//! Who is calling. A handler reaches runs only through a [`Caller`], so none can forget the key or the tenant.

use std::time::Duration;

use axum::{
    extract::FromRequestParts,
    http::{StatusCode, header, request::Parts},
};
use tidegate_engine::{ApiKey, Client, Engine, Role};

use crate::{Api, problem::Problem};

const RECHECK_KEY_EVERY: Duration = Duration::from_secs(15);

/// The role that a request's route needs.
#[derive(Clone, Copy)]
pub(crate) struct Needs(pub Role);

pub(crate) struct Caller {
    pub key: ApiKey,
    pub client: Client,
    secret: String,
}

fn unauthorized(cause: &str) -> Problem {
    let detail = format!("{cause}; send `Authorization: Bearer KEY` with a key from `tidegate keys create`");
    Problem::new(StatusCode::UNAUTHORIZED, detail)
}

impl Caller {
    pub async fn with(engine: &Engine, secret: &str, needed: Role) -> Result<Self, Problem> {
        let secret = secret.trim();
        let key =
            engine.authenticate(secret).await?.ok_or_else(|| unauthorized("the API key is unknown or revoked"))?;
        if !key.role.covers(needed) {
            let detail =
                format!("this key's role is `{}`; use one made with `tidegate keys create --role {needed}`", key.role);
            return Err(Problem::new(StatusCode::FORBIDDEN, detail));
        }
        Ok(Self { client: engine.tenant(&key.tenant).acting_as(&key.name), key, secret: secret.to_owned() })
    }

    /// Resolves soon after the key is revoked, for an answer that goes on for long.
    pub async fn revoked(self, engine: Engine) {
        loop {
            tokio::time::sleep(RECHECK_KEY_EVERY).await;
            if matches!(engine.authenticate(&self.secret).await, Ok(None)) {
                return;
            }
        }
    }
}

impl FromRequestParts<Api> for Caller {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, api: &Api) -> Result<Self, Problem> {
        let credentials =
            parts.headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        let (_, secret) = credentials
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .ok_or_else(|| unauthorized("no API key was given"))?;
        Self::with(&api.engine, secret, parts.extensions.get().map_or(Role::Viewer, |Needs(role)| *role)).await
    }
}
