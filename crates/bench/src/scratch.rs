//! A database that exists for one benchmark.

use tidegate_engine::{
    ops::connect_pool,
    sqlx::{self, AssertSqlSafe, PgPool},
};
use url::Url;

use crate::Fault;

pub(crate) struct Scratch {
    server: PgPool,
    name: String,
    pub url: String,
}

impl Scratch {
    pub async fn create(server_url: &str) -> Result<Self, Fault> {
        let server = connect_pool(server_url, 2).await?;
        let weakened: Option<String> = sqlx::query_scalar(
            "SELECT name FROM pg_settings WHERE name IN ('fsync', 'synchronous_commit') AND setting = 'off'",
        )
        .fetch_optional(&server)
        .await?;
        if let Some(setting) = weakened {
            return Err(format!("the server has `{setting}` off, so its steps are not durable; turn it on").into());
        }
        let name = format!("tidegate_bench_{:016x}", rand::random::<u64>());
        let mut url = Url::parse(server_url)?;
        url.set_path(&name);
        // A `dbname` in the query would win over the path, and lead to the user's own data.
        let query: Vec<(String, String)> = url.query_pairs().into_owned().filter(|(key, _)| key != "dbname").collect();
        url.query_pairs_mut().clear().extend_pairs(query);
        sqlx::query(AssertSqlSafe(format!("CREATE DATABASE {name}"))).execute(&server).await.map_err(|error| {
            format!("cannot create a scratch database ({error}); give a DATABASE_URL whose role has CREATEDB")
        })?;
        Ok(Self { server, name, url: url.into() })
    }

    /// The process ids of the server's connections to it.
    pub async fn backends(&self) -> Result<Vec<i32>, Fault> {
        let query = "SELECT pid FROM pg_stat_activity WHERE datname = $1 AND backend_type = 'client backend'";
        Ok(sqlx::query_scalar(query).bind(&self.name).fetch_all(&self.server).await?)
    }

    /// With indexes, without the write-ahead log.
    pub async fn bytes(&self) -> Result<f64, Fault> {
        Ok(sqlx::query_scalar("SELECT pg_database_size($1)::float8").bind(&self.name).fetch_one(&self.server).await?)
    }

    pub async fn remove(self) -> Result<(), Fault> {
        sqlx::query(AssertSqlSafe(format!("DROP DATABASE {} WITH (FORCE)", self.name))).execute(&self.server).await?;
        Ok(())
    }
}
