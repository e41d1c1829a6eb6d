//! Whose key a secret is, and what lets a browser act for a key without holding it. Only the hashes of the secrets are stored.

use std::time::Duration;

use crate::{
    client::keys::{ApiKey, Role, hash, key_columns, new_secret},
    engine::handle::Engine,
    model::error::Error,
};

/// How long a sign-in with a key or a link lasts.
pub const SIGN_IN_LIFETIME: Duration = Duration::from_secs(14 * 86_400);

impl Engine {
    /// The holder of `secret`, unless it is unknown or revoked.
    pub async fn authenticate(&self, secret: &str) -> Result<Option<ApiKey>, Error> {
        let query = sqlx::query_as(concat!(
            "SELECT",
            key_columns!(),
            "FROM tidegate.api_keys WHERE hash = $1 AND revoked_at IS NULL"
        ));
        Ok(query.bind(hash(secret)).fetch_optional(self.pool()).await?)
    }

    /// Spends a link. Its key is made at the first use, so that it is listed and can be revoked like any other.
    pub async fn redeem_link(&self, secret: &str) -> Result<Option<ApiKey>, Error> {
        let spend = sqlx::query_as::<_, (String, String)>(
            "DELETE FROM tidegate.sign_in_links WHERE hash = $1 AND expires_at > tidegate.now() RETURNING tenant, name",
        );
        let Some((tenant, name)) = spend.bind(hash(secret)).fetch_optional(self.pool()).await? else {
            return Ok(None);
        };
        let client = self.tenant(&tenant).acting_as(&name);
        let fits = |key: &ApiKey| {
            key.name == name && key.role == Role::Admin && key.revoked_at.is_none() && !key.from_provider
        };
        match client.keys().await?.into_iter().find(fits) {
            Some(key) => Ok(Some(key)),
            None => Ok(Some(client.create_key(&name, Role::Admin, &[]).await?.holder)),
        }
    }

    /// A secret that stands for `key` until it expires, is signed out, or the key is revoked.
    pub async fn sign_in(&self, key: &ApiKey, lifetime: Duration) -> Result<String, Error> {
        let secret = new_secret();
        let insert = sqlx::query(
            "WITH expired AS (DELETE FROM tidegate.sign_ins WHERE expires_at <= tidegate.now())
             INSERT INTO tidegate.sign_ins VALUES ($1, $2, tidegate.now() + $3)",
        );
        insert.bind(hash(&secret)).bind(key.id).bind(lifetime).execute(self.pool()).await?;
        Ok(secret)
    }

    /// The key that the secret of a sign-in still stands for.
    pub async fn signed_in(&self, secret: &str) -> Result<Option<ApiKey>, Error> {
        let query = sqlx::query_as(concat!(
            "SELECT",
            key_columns!(),
            "FROM tidegate.api_keys WHERE revoked_at IS NULL
             AND id = (SELECT key_id FROM tidegate.sign_ins WHERE hash = $1 AND expires_at > tidegate.now())"
        ));
        Ok(query.bind(hash(secret)).fetch_optional(self.pool()).await?)
    }

    /// Ends a sign-in.
    pub async fn sign_out(&self, secret: &str) -> Result<(), Error> {
        sqlx::query("DELETE FROM tidegate.sign_ins WHERE hash = $1").bind(hash(secret)).execute(self.pool()).await?;
        Ok(())
    }
}
