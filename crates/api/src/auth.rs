//! Who is calling. A handler reaches runs only through a [`Caller`], so none can forget the key or the tenant.

use axum::{
    extract::FromRequestParts,
    http::{StatusCode, header, request::Parts},
};
use tidegate_engine::{ApiKey, Client, Role};

use crate::{Api, problem::Problem};

pub(crate) struct Caller {
    pub key: ApiKey,
    pub client: Client,
}

impl Caller {
    pub fn require(&self, needed: Role) -> Result<(), Problem> {
        if self.key.role.covers(needed) {
            return Ok(());
        }
        let detail =
            format!("this key's role is `{}`; use one made with `tidegate keys create --role {needed}`", self.key.role);
        Err(Problem::new(StatusCode::FORBIDDEN, detail))
    }
}

impl FromRequestParts<Api> for Caller {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, api: &Api) -> Result<Self, Problem> {
        let refuse = |cause: &str| {
            let detail = format!("{cause}; send `Authorization: Bearer KEY` with a key from `tidegate keys create`");
            Problem::new(StatusCode::UNAUTHORIZED, detail)
        };
        let credentials =
            parts.headers.get(header::AUTHORIZATION).and_then(|value| value.to_str().ok()?.split_once(' '));
        let (_, secret) = credentials
            .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
            .ok_or_else(|| refuse("no API key was given"))?;
        let key =
            api.engine.authenticate(secret.trim()).await?.ok_or_else(|| refuse("the API key is unknown or revoked"))?;
        Ok(Self { client: api.engine.tenant(&key.tenant), key })
    }
}
