//! Links that sign a browser in.

use std::time::Duration;

use crate::{
    client::{
        handle::Client,
        keys::{hash, new_secret},
    },
    model::{error::Error, limits::check_label},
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
}
