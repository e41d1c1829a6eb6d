//! Who is calling. A handler reaches runs only through a [`Caller`], so none can forget the key or the tenant.

use std::time::Duration;

use axum::{
    extract::FromRequestParts,
    http::{HeaderMap, StatusCode, header, request::Parts},
};
use sha2::{Digest, Sha256};
use tidegate_engine::{Client, Engine, Error, Role, access::ApiKey};

use crate::{Api, problem::Problem};

pub(crate) const COOKIE: &str = "tidegate";
const CSRF_HEADER: &str = "x-csrf-token";
const RECHECK_KEY_EVERY: Duration = Duration::from_secs(15);

/// The role that a request's route needs.
#[derive(Clone, Copy)]
pub(crate) struct Needs(pub Role);

pub(crate) struct Caller {
    pub key: ApiKey,
    pub client: Client,
    pub credential: Credential,
}

pub(crate) enum Credential {
    Key(String),
    Cookie(String),
}

impl Credential {
    fn of(headers: &HeaderMap) -> Option<Self> {
        if let Some(given) = headers.get(header::AUTHORIZATION) {
            let (scheme, secret) = given.to_str().ok()?.split_once(' ')?;
            return scheme.eq_ignore_ascii_case("bearer").then(|| Self::Key(secret.trim().to_owned()));
        }
        // Another program on this host may have set a cookie that is not ASCII.
        headers.get_all(header::COOKIE).iter().find_map(|line| {
            let line = String::from_utf8_lossy(line.as_bytes());
            let secret = line.split(';').find_map(|cookie| cookie.trim().strip_prefix(COOKIE)?.strip_prefix('='))?;
            Some(Self::Cookie(secret.to_owned()))
        })
    }

    async fn holder(&self, engine: &Engine) -> Result<Option<ApiKey>, Error> {
        match self {
            Self::Key(secret) => engine.authenticate(secret).await,
            Self::Cookie(secret) => engine.signed_in(secret).await,
        }
    }

    /// What a request that changes anything must send beside a cookie. Only a page of this origin can read it.
    pub fn csrf_token(&self) -> Option<String> {
        match self {
            Self::Key(_) => None,
            Self::Cookie(secret) => Some(hex::encode(Sha256::digest(format!("csrf {secret}")))),
        }
    }
}

fn unauthorized(cause: &str) -> Problem {
    let detail = format!("{cause}; send `Authorization: Bearer KEY` with a key from `tidegate keys create`");
    Problem::new(StatusCode::UNAUTHORIZED, detail)
}

impl Caller {
    /// Resolves soon after the key is revoked or the sign-in ends, for an answer that goes on for long.
    pub async fn revoked(self, engine: Engine) {
        loop {
            tokio::time::sleep(RECHECK_KEY_EVERY).await;
            if matches!(self.credential.holder(&engine).await, Ok(None)) {
                return;
            }
        }
    }
}

impl FromRequestParts<Api> for Caller {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, api: &Api) -> Result<Self, Problem> {
        let credential = Credential::of(&parts.headers).ok_or_else(|| unauthorized("no API key was given"))?;
        let key = credential.holder(&api.engine).await?.ok_or_else(|| match credential {
            Credential::Key(_) => unauthorized("the API key is unknown or revoked"),
            Credential::Cookie(_) => unauthorized("the sign-in has ended"),
        })?;
        // Hashes are compared, so that the time it takes tells nothing of the token.
        if let Some(token) = credential.csrf_token().filter(|_| !parts.method.is_safe())
            && parts.headers.get(CSRF_HEADER).map(Sha256::digest) != Some(Sha256::digest(token))
        {
            let detail = "this request did not come from a page of the present sign-in; reload the page";
            return Err(Problem::new(StatusCode::FORBIDDEN, detail));
        }
        let needed = parts.extensions.get().map_or(Role::Viewer, |Needs(role)| *role);
        if !key.role.covers(needed) {
            let detail =
                format!("this key's role is `{}`, and this takes `{needed}`; ask an admin for such a key", key.role);
            return Err(Problem::new(StatusCode::FORBIDDEN, detail));
        }
        Ok(Self { client: api.engine.tenant(&key.tenant).acting_for(&key), key, credential })
    }
}
