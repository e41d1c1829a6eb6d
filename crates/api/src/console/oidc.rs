//! OpenID Connect's code flow, with PKCE.
//!
//! The tab that sets out keeps a random secret, from which the state, the nonce and the verifier all follow. So no
//! server remembers anything, and a code is of no use in another browser.
//!
//! The ID token comes straight from the token endpoint, so TLS stands in for its signature, as section 3.1.3.7 of the
//! standard allows. That is why plain HTTP and redirects are refused.

use std::time::{Duration, SystemTime};

use axum::http::StatusCode;
use base64::{Engine as _, prelude::BASE64_URL_SAFE_NO_PAD};
use reqwest::{RequestBuilder, redirect::Policy};
use secrecy::ExposeSecret;
use serde::Deserialize;
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use tidegate_engine::{Engine, access::ApiKey, error_chain};
use url::{Url, form_urlencoded};

use super::claims::{self, OidcConfig, is_private};
use crate::problem::Problem;

const PATIENCE: Duration = Duration::from_secs(15);
const CLOCK_SKEW_SECONDS: f64 = 60.0;
/// A tab that never set out has no secret. Were that taken, a link could sign it in as whoever sent the link.
const SHORTEST_SECRET: usize = 32;

pub(crate) struct Provider {
    config: OidcConfig,
    tenant: String,
    way_back: String,
}

#[derive(Deserialize)]
struct Discovery {
    issuer: String,
    authorization_endpoint: Url,
    token_endpoint: Url,
    userinfo_endpoint: Option<Url>,
    token_endpoint_auth_methods_supported: Option<Vec<String>>,
}

/// What a browser brings back from the provider, and the secret that it set out with.
#[derive(Deserialize)]
pub(super) struct Return {
    secret: String,
    code: String,
    state: String,
}

impl Provider {
    pub fn new(config: OidcConfig, tenant: &str, public_url: &str) -> Self {
        Self { config, tenant: tenant.to_owned(), way_back: format!("{}/sign-in", public_url.trim_end_matches('/')) }
    }

    pub(super) fn lifetime(&self) -> Duration {
        Duration::try_from_secs_f64(self.config.hours * 3600.0)
            .map_or(Duration::ZERO, |time| Duration::from_secs(time.as_secs()))
    }

    /// Where the browser that holds `secret` signs in.
    pub(super) async fn way_there(&self, secret: &str) -> Result<Url, Problem> {
        let mut address = self.discover(&http()?).await?.authorization_endpoint;
        let scopes = self.config.scopes.iter().filter(|scope| *scope != "openid");
        address.query_pairs_mut().extend_pairs([
            ("response_type", "code"),
            ("client_id", self.config.client_id.as_str()),
            ("redirect_uri", self.way_back.as_str()),
            ("scope", scopes.fold("openid".to_owned(), |all, scope| format!("{all} {scope}")).as_str()),
            ("state", derived("state", secret).as_str()),
            ("nonce", derived("nonce", secret).as_str()),
            ("code_challenge", BASE64_URL_SAFE_NO_PAD.encode(Sha256::digest(derived("verifier", secret))).as_str()),
            ("code_challenge_method", "S256"),
        ]);
        Ok(address)
    }

    /// The key of whoever has come back.
    pub(super) async fn admit(&self, engine: &Engine, back: &Return) -> Result<ApiKey, Problem> {
        if back.secret.len() < SHORTEST_SECRET || back.state != derived("state", &back.secret) {
            return Err(Problem::new(
                StatusCode::UNAUTHORIZED,
                "that sign-in was not begun in this tab; sign in again",
            ));
        }
        let http = http()?;
        let provider = self.discover(&http).await?;
        let tokens = ask(self.token_request(&http, &provider, back)).await?;
        let mut claims = self.claims_in(&tokens, &provider.issuer, &back.secret)?;
        // By the standard, the claims of a scope are there and not in the ID token.
        if let Some(address) = provider.userinfo_endpoint {
            let more = ask(http.get(address).bearer_auth(tokens["access_token"].as_str().unwrap_or_default())).await?;
            if more["sub"] != claims["sub"] {
                return Err(unusable("its user information is about somebody else"));
            }
            for (name, value) in more.as_object().into_iter().flatten() {
                if claims[name].is_null() {
                    claims[name] = value.clone();
                }
            }
        }
        // Anybody may have typed such an address, so it names nobody and gives no role. Some providers send a text.
        if claims["email_verified"] == false || claims["email_verified"] == "false" {
            claims["email"] = Value::Null;
        }
        let name = claims::name(&claims).unwrap_or_default();
        let role = self.config.role(&claims).ok_or_else(|| {
            let claim = self.config.role_claim();
            Problem::new(
                StatusCode::FORBIDDEN,
                format!("{name} has no role here; ask an admin to add you to one of the `{claim}` that have one"),
            )
        })?;
        let subject = json!([provider.issuer, claims["sub"]]).to_string();
        Ok(engine.tenant(&self.tenant).key_of_subject(&subject, name, role, &self.config.groups(&claims)).await?)
    }

    async fn discover(&self, http: &reqwest::Client) -> Result<Discovery, Problem> {
        self.config.check().map_err(unusable)?;
        let issuer = self.config.issuer.trim_end_matches('/');
        let found = ask(http.get(format!("{issuer}/.well-known/openid-configuration"))).await?;
        let found = Discovery::deserialize(found).map_err(unusable)?;
        if found.issuer.trim_end_matches('/') != issuer {
            return Err(unusable(format!("it calls itself {}", found.issuer)));
        }
        if ![&found.authorization_endpoint, &found.token_endpoint]
            .into_iter()
            .chain(&found.userinfo_endpoint)
            .all(is_private)
        {
            return Err(unusable("it has an endpoint without TLS"));
        }
        Ok(found)
    }

    fn token_request(&self, http: &reqwest::Client, provider: &Discovery, back: &Return) -> RequestBuilder {
        let (id, verifier) = (self.config.client_id.as_str(), derived("verifier", &back.secret));
        let mut request = http.post(provider.token_endpoint.clone());
        let mut form = vec![
            ("grant_type", "authorization_code"),
            ("code", back.code.as_str()),
            ("redirect_uri", self.way_back.as_str()),
            ("code_verifier", verifier.as_str()),
        ];
        let takes_basic = provider
            .token_endpoint_auth_methods_supported
            .as_ref()
            .is_none_or(|all| all.iter().any(|way| way == "client_secret_basic"));
        let encoded = |text: &str| form_urlencoded::byte_serialize(text.as_bytes()).collect::<String>();
        match self.config.client_secret.as_ref().map(ExposeSecret::expose_secret) {
            Some(secret) if takes_basic => request = request.basic_auth(encoded(id), Some(encoded(secret))),
            Some(secret) => form.extend([("client_id", id), ("client_secret", secret)]),
            None => form.push(("client_id", id)),
        }
        request.form(&form)
    }

    fn claims_in(&self, tokens: &Value, issuer: &str, secret: &str) -> Result<Value, Problem> {
        let read =
            |token: &str| serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(token.split('.').nth(1)?).ok()?).ok();
        let claims: Value = tokens["id_token"]
            .as_str()
            .and_then(read)
            .ok_or_else(|| unusable("it gave no ID token that can be read"))?;
        let (id, now) =
            (json!(self.config.client_id), SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64());
        let rules = [
            ("iss", claims["iss"] == issuer),
            ("sub", claims["sub"].as_str().is_some_and(|subject| (1..=255).contains(&subject.len()))),
            ("aud", claims["aud"] == id || claims["aud"].as_array().is_some_and(|all| all.contains(&id))),
            ("azp", claims["azp"].is_null() || claims["azp"] == id),
            ("exp", claims["exp"].as_f64().is_some_and(|end| now < end + CLOCK_SKEW_SECONDS)),
            ("nonce", claims["nonce"] == derived("nonce", secret)),
        ];
        match rules.into_iter().find(|(_, holds)| !holds) {
            Some((claim, _)) => Err(unusable(format!("its ID token has a wrong `{claim}`"))),
            None => Ok(claims),
        }
    }
}

fn derived(purpose: &str, secret: &str) -> String {
    hex::encode(Sha256::digest(format!("{purpose} {secret}")))
}

fn http() -> Result<reqwest::Client, Problem> {
    reqwest::Client::builder().redirect(Policy::none()).timeout(PATIENCE).build().map_err(unusable)
}

async fn ask(request: RequestBuilder) -> Result<Value, Problem> {
    let response = request.send().await.map_err(|error| unusable(error_chain(&error)))?;
    let (status, answer) = (response.status(), response.json::<Value>().await.unwrap_or_default());
    match answer["error"].as_str() {
        Some("invalid_grant") => {
            Err(Problem::new(StatusCode::UNAUTHORIZED, "that sign-in was used or has expired; sign in again"))
        }
        Some(error) => Err(unusable(format!("it answered `{error}`"))),
        None if !status.is_success() || !answer.is_object() => {
            Err(unusable(format!("it answered {status}, and not with the JSON of OpenID Connect")))
        }
        None => Ok(answer),
    }
}

fn unusable(cause: impl std::fmt::Display) -> Problem {
    let detail =
        format!("the identity provider cannot be used: {cause}; try again, or have an admin check `server.oidc`");
    tracing::warn!("{detail}");
    Problem::new(StatusCode::FAILED_DEPENDENCY, detail)
}
