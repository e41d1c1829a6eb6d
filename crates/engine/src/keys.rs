//! API keys. Only their hashes are stored.

use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};
use uuid::Uuid;

use crate::{Client, Engine, Error, client::check_label, json};

/// What a key may do. Every role may read its tenant's runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, sqlx::Type)]
#[serde(rename_all = "snake_case")]
#[sqlx(type_name = "text", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Role {
    /// Only reads.
    Viewer,
    /// Also submits runs.
    Submitter,
    /// Also decides gates.
    Reviewer,
    /// Does everything.
    Admin,
}

impl Role {
    /// Whether this role may do what `needed` may.
    pub fn covers(self, needed: Self) -> bool {
        self == needed || self == Self::Admin || needed == Self::Viewer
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
#[derive(Debug, Clone, sqlx::FromRow)]
#[non_exhaustive]
pub struct ApiKey {
    /// The tenant whose data it reaches.
    pub tenant: String,
    /// The name recorded with its decisions.
    pub name: String,
    /// What it may do.
    pub role: Role,
    /// The groups that its holder belongs to.
    pub groups: Vec<String>,
}

impl Client {
    /// Creates a key for this tenant and returns its secret, which cannot be read again.
    pub async fn create_key(&self, name: &str, role: Role, groups: &[String]) -> Result<String, Error> {
        check_label("tenant", &self.tenant)?;
        check_label("name", name)?;
        groups.iter().try_for_each(|group| check_label("group", group))?;
        let secret = format!("tg_{}", hex::encode(rand::random::<[u8; 32]>()));
        sqlx::query(
            "INSERT INTO tidegate.api_keys (id, tenant, name, role, groups, hash) VALUES ($1, $2, $3, $4, $5, $6)",
        )
        .bind(Uuid::now_v7())
        .bind(&self.tenant)
        .bind(name)
        .bind(role)
        .bind(groups)
        .bind(hash(&secret))
        .execute(self.pool())
        .await?;
        Ok(secret)
    }
}

impl Engine {
    /// The holder of `secret`, unless it is unknown or revoked.
    pub async fn authenticate(&self, secret: &str) -> Result<Option<ApiKey>, Error> {
        let query = sqlx::query_as(
            "SELECT tenant, name, role, groups FROM tidegate.api_keys WHERE hash = $1 AND revoked_at IS NULL",
        );
        Ok(query.bind(hash(secret)).fetch_optional(self.pool()).await?)
    }
}

/// A secret is 256 random bits, so a fast unsalted hash is enough.
fn hash(secret: &str) -> Vec<u8> {
    Sha256::digest(secret).to_vec()
}
