//! API keys. Only their hashes are stored.

use std::{fmt, str::FromStr};

use chrono::{DateTime, Utc};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::{
    client::handle::Client,
    model::{error::Error, ids::KeyId, json, limits::check_label, people::Person},
    store::connection::begin,
};

/// What a key may do. Every role may read its tenant's runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema, tidegate_derive::Column)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Role {
    /// Only reads.
    Viewer,
    /// Also submits runs.
    Submitter,
    /// Also decides gates.
    Reviewer,
    /// Submits runs and decides gates.
    Editor,
    /// Does everything.
    Admin,
}

impl Role {
    /// Whether this role may do what `needed` may.
    pub fn covers(self, needed: Self) -> bool {
        self == needed
            || matches!(
                (self, needed),
                (Self::Admin, _) | (_, Self::Viewer) | (Self::Editor, Self::Submitter | Self::Reviewer)
            )
    }
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl FromStr for Role {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        json::decode("role", &text.into())
    }
}

/// Who holds a key.
#[derive(Debug, Clone, Serialize, JsonSchema, tidegate_derive::FromRow)]
#[non_exhaustive]
pub struct ApiKey {
    /// What it is listed and revoked by.
    pub id: KeyId,
    /// The tenant whose data it reaches.
    pub tenant: String,
    /// The name recorded with its decisions and actions.
    pub name: String,
    /// What it may do.
    pub role: Role,
    /// The groups that its holder belongs to.
    pub groups: Vec<String>,
    /// When it was made.
    pub created_at: DateTime<Utc>,
    /// When it was revoked.
    pub revoked_at: Option<DateTime<Utc>>,
    /// Whether it stands for somebody who signs in at an identity provider. Then it has no secret.
    pub from_provider: bool,
}

impl ApiKey {
    pub(crate) fn person(&self) -> Person {
        Person { name: self.name.clone(), key: Some(self.id) }
    }

    /// Whether its holder is an admin, or in one of `groups`.
    pub fn is_among(&self, groups: &[String]) -> bool {
        self.role == Role::Admin || groups.iter().any(|group| self.groups.contains(group))
    }
}

/// A key that has just been made.
#[derive(Clone, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct NewKey {
    /// Its secret, which cannot be read again.
    pub key: String,
    /// Its holder.
    #[serde(flatten)]
    pub holder: ApiKey,
}

macro_rules! key_columns {
    () => {
        " id, tenant, name, role, groups, created_at, revoked_at, subject IS NOT NULL AS from_provider "
    };
}
pub(crate) use key_columns;

impl Client {
    /// Creates a key for this tenant. Its secret cannot be read again.
    #[crate::model::compiled_once]
    pub async fn create_key(&self, name: &str, role: Role, groups: &[String]) -> Result<NewKey, Error> {
        check_label("tenant", &self.tenant)?;
        check_label("name", name)?;
        groups.iter().try_for_each(|group| check_label("group", group))?;
        let key = format!("tg_{}", new_secret());
        let mut tx = begin(self.pool()).await?;
        let insert = sqlx::query_as(concat!(
            "INSERT INTO tidegate.api_keys (id, tenant, name, role, groups, hash) VALUES ($1, $2, $3, $4, $5, $6) RETURNING",
            key_columns!()
        ));
        let insert =
            insert.bind(KeyId::generate()).bind(&self.tenant).bind(name).bind(role).bind(groups).bind(hash(&key));
        let holder: ApiKey = insert.fetch_one(&mut *tx).await?;
        self.record(&mut *tx, "key.create", json!({ "id": holder.id, "name": name, "role": role, "groups": groups }))
            .await?;
        tx.commit().await?;
        Ok(NewKey { key, holder })
    }

    /// This tenant's keys, oldest first, revoked ones included.
    pub async fn keys(&self) -> Result<Vec<ApiKey>, Error> {
        let query =
            sqlx::query_as(concat!("SELECT", key_columns!(), "FROM tidegate.api_keys WHERE tenant = $1 ORDER BY id"));
        Ok(query.bind(&self.tenant).fetch_all(self.pool()).await?)
    }

    /// Revokes a key, from its next request on. Revoking it again changes nothing.
    pub async fn revoke_key(&self, id: KeyId) -> Result<ApiKey, Error> {
        let mut tx = begin(self.pool()).await?;
        let revoke = sqlx::query_as(concat!(
            "UPDATE tidegate.api_keys SET revoked_at = coalesce(revoked_at, tidegate.now()) WHERE (tenant, id) = ($1, $2) RETURNING",
            key_columns!()
        ));
        let key: Option<ApiKey> = revoke.bind(&self.tenant).bind(id).fetch_optional(&mut *tx).await?;
        let key = key.ok_or_else(|| Error::NotFound(format!("there is no key {id}; list the keys for their ids")))?;
        self.record(&mut *tx, "key.revoke", json!({ "id": id, "name": key.name })).await?;
        tx.commit().await?;
        Ok(key)
    }
}

pub(crate) fn new_secret() -> String {
    hex::encode(rand::random::<[u8; 32]>())
}

/// A secret is 256 random bits, so a fast unsalted hash is enough.
pub(crate) fn hash(secret: &str) -> Vec<u8> {
    Sha256::digest(secret).to_vec()
}
