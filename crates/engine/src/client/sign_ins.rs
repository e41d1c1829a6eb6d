//! Links that sign a browser in, and the keys of those who sign in at an identity provider.

use std::time::Duration;

use serde_json::json;

use crate::{
    client::{
        handle::Client,
        keys::{ApiKey, Role, hash, key_columns, new_secret},
    },
    model::{error::Error, ids::KeyId, limits::check_label},
    store::connection::begin,
};

/// How long a sign-in link can be used. It is short, since links are printed where logs are kept.
pub const LINK_LIFETIME: Duration = Duration::from_secs(15 * 60);

impl Client {
    /// A secret that [`Engine::redeem_link`](crate::Engine::redeem_link) takes once, and answers with this tenant's admin key called `name`.
    pub async fn sign_in_link(&self, name: &str) -> Result<String, Error> {
        check_label("tenant", &self.tenant)?;
        check_label("name", name)?;
        let secret = new_secret();
        let insert = sqlx::query(
            "WITH expired AS (DELETE FROM tidegate.sign_in_links WHERE expires_at <= tidegate.now())
             INSERT INTO tidegate.sign_in_links VALUES ($1, $2, $3, tidegate.now() + $4)",
        );
        insert.bind(hash(&secret)).bind(&self.tenant).bind(name).bind(LINK_LIFETIME).execute(self.pool()).await?;
        Ok(secret)
    }

    /// The key of somebody whom an identity provider vouches for as `subject`, with what it now says of them.
    /// It keeps its id, so they stay one person. Revoking it ends their sign-ins, and only the provider keeps them out.
    pub async fn key_of_subject(
        &self,
        subject: &str,
        name: &str,
        role: Role,
        groups: &[String],
    ) -> Result<ApiKey, Error> {
        check_label("tenant", &self.tenant)?;
        check_label("name", name)?;
        let groups = Vec::from_iter(groups.iter().filter(|group| check_label("group", group).is_ok()));
        let mut tx = begin(self.pool()).await?;
        let put = sqlx::query_as(concat!(
            "WITH ended AS (
                 DELETE FROM tidegate.sign_ins WHERE key_id IN (
                     SELECT id FROM tidegate.api_keys WHERE (tenant, subject) = ($2, $3) AND revoked_at IS NOT NULL))
             INSERT INTO tidegate.api_keys (id, tenant, subject, name, role, groups, hash) VALUES ($1, $2, $3, $4, $5, $6, $7)
             ON CONFLICT (tenant, subject) WHERE subject IS NOT NULL DO UPDATE SET name = $4, role = $5, groups = $6, revoked_at = NULL
             RETURNING",
            key_columns!()
        ));
        let put = put.bind(KeyId::generate()).bind(&self.tenant).bind(subject).bind(name).bind(role).bind(&groups);
        let key: ApiKey = put.bind(hash(&new_secret())).fetch_one(&mut *tx).await?;
        self.clone()
            .acting_for(&key)
            .record(&mut *tx, "key.sign_in", json!({ "role": role, "groups": groups }))
            .await?;
        tx.commit().await?;
        Ok(key)
    }
}
