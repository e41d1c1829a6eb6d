//! The settings of OpenID Connect, and what they make of a person's claims.

use std::net::IpAddr;

use secrecy::SecretString;
use serde::Deserialize;
use serde_json::Value;
use tidegate_engine::{Error, Role};
use url::Url;

/// The identity provider at which people sign in to the console.
#[derive(Debug, Clone, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct OidcConfig {
    /// The provider's address, under which its `.well-known/openid-configuration` stands.
    pub issuer: String,
    /// What the provider calls this console.
    pub client_id: String,
    /// Its secret, unless it is a public client.
    pub client_secret: Option<SecretString>,
    /// What to ask for beside `openid`.
    pub scopes: Vec<String>,
    /// The claim that lists a person's groups. A dot leads into an object.
    pub groups_claim: String,
    /// The claim whose values give roles; by default `groups_claim`.
    pub roles_claim: Option<String>,
    /// The values that make an admin. `*` is anybody whom the provider signs in.
    pub admins: Vec<String>,
    /// Those that make a reviewer.
    pub reviewers: Vec<String>,
    /// Those that make a submitter. Who is a reviewer too is an editor.
    pub submitters: Vec<String>,
    /// Those that make a viewer.
    pub viewers: Vec<String>,
    /// How long a sign-in lasts, and so how long a change at the provider may take to apply.
    pub hours: f64,
}

impl Default for OidcConfig {
    fn default() -> Self {
        Self {
            issuer: String::new(),
            client_id: String::new(),
            client_secret: None,
            scopes: vec!["profile".to_owned(), "email".to_owned()],
            groups_claim: "groups".to_owned(),
            roles_claim: None,
            admins: Vec::new(),
            reviewers: Vec::new(),
            submitters: Vec::new(),
            viewers: Vec::new(),
            hours: 12.0,
        }
    }
}

impl OidcConfig {
    /// Refuses settings with which nobody could sign in safely, naming the key.
    pub fn check(&self) -> Result<(), Error> {
        let roles = [&self.admins, &self.reviewers, &self.submitters, &self.viewers];
        let rules = [
            (
                "issuer",
                Url::parse(&self.issuer).is_ok_and(|url| is_private(&url)),
                "must be the provider's address, with https:// unless it is on this machine",
            ),
            (
                "client_id",
                !self.client_id.trim().is_empty(),
                "is missing; give the id that the provider has for this console",
            ),
            (
                "admins",
                roles.iter().any(|values| !values.is_empty()),
                "nobody has a role; name groups in `admins`, `reviewers`, `submitters` or `viewers`",
            ),
            ("hours", (0.01..=8760.0).contains(&self.hours), "must be from 0.01 to 8760"),
        ];
        rules.into_iter().find(|(_, holds, _)| !holds).map_or(Ok(()), |(key, _, rule)| Err(Error::invalid(key, rule)))
    }

    pub(super) fn groups(&self, claims: &Value) -> Vec<String> {
        texts(claims, &self.groups_claim)
    }

    pub(super) fn role_claim(&self) -> &str {
        self.roles_claim.as_ref().unwrap_or(&self.groups_claim)
    }

    pub(super) fn role(&self, claims: &Value) -> Option<Role> {
        let held = texts(claims, self.role_claim());
        let is = |values: &[String]| values.iter().any(|value| value == "*" || held.contains(value));
        match (is(&self.reviewers), is(&self.submitters)) {
            _ if is(&self.admins) => Some(Role::Admin),
            (true, true) => Some(Role::Editor),
            (true, false) => Some(Role::Reviewer),
            (false, true) => Some(Role::Submitter),
            (false, false) => is(&self.viewers).then_some(Role::Viewer),
        }
    }
}

/// What to record a person's actions under.
pub(super) fn name(claims: &Value) -> Option<&str> {
    let given = |claim| claims[claim].as_str().filter(|name| !name.trim().is_empty());
    ["email", "preferred_username", "name", "sub"].into_iter().find_map(given)
}

/// Some providers name a claim by a URL, whose dots lead nowhere; and some give one group as a bare text.
fn texts(claims: &Value, name: &str) -> Vec<String> {
    let claim = claims.get(name).unwrap_or_else(|| name.split('.').fold(claims, |inner, field| &inner[field]));
    let values = claim.as_array().map_or(std::slice::from_ref(claim), Vec::as_slice);
    values.iter().filter_map(Value::as_str).map(str::to_owned).collect()
}

/// Whether nobody can read or change what goes to `url` and back.
pub(super) fn is_private(url: &Url) -> bool {
    let is_here = |host: &str| {
        host == "localhost" || host.trim_matches(['[', ']']).parse().is_ok_and(|ip: IpAddr| ip.is_loopback())
    };
    url.scheme() == "https" || url.scheme() == "http" && url.host_str().is_some_and(is_here)
}
