//! One tenant's handle to the database.

use sqlx::PgPool;

use crate::{
    catalog::lookup::Catalog,
    machine::rows::RunRow,
    model::{error::Error, ids::RunId, json, people::Person, status::RunStatus},
    queue::{Lender, Parked},
    step::context::StepContext,
    store::{db::Db, family::Families},
};

/// The tenant of an installation that names none.
pub const DEFAULT_TENANT: &str = "default";

/// One tenant's view of an [`Engine`](crate::Engine). Another tenant's runs and gates are not found.
#[derive(Clone)]
pub struct Client {
    pub(crate) db: Db,
    pub(crate) catalog: Catalog,
    pub(crate) tenant: String,
    pub(crate) actor: Person,
    pub(crate) lender: Lender,
    pub(crate) parked: Parked,
}

impl StepContext {
    /// A client for the run's tenant.
    pub fn client(&self) -> Client {
        Client { db: self.db_of_node().clone(), ..Client::new(self.catalog().clone(), self.tenant()) }
    }
}

impl Client {
    pub(crate) fn new(catalog: Catalog, tenant: &str) -> Self {
        Self {
            db: catalog.db().clone(),
            catalog,
            tenant: json::clean_text(tenant),
            actor: Person::named("library"),
            lender: Lender::default(),
            parked: Parked::default(),
        }
    }

    /// The tenant.
    pub fn tenant(&self) -> &str {
        &self.tenant
    }

    /// The database.
    pub fn pool(&self) -> &PgPool {
        self.db.pool()
    }

    /// Locks the family of one of this tenant's runs, and returns the run as it stands under the lock.
    pub(crate) async fn lock(&self, run: RunId) -> Result<(Families, RunRow), Error> {
        let mut families = Families::lock(&self.db, &[self.root_of(run).await?]).await?;
        families.load([run]).await?;
        let row = families.run(run).cloned().ok_or_else(|| no_such_run(run))?;
        Ok((families, row))
    }

    /// The run's status and the number of its last event; an error if this tenant has no such run.
    #[crate::model::compiled_once]
    pub(crate) async fn position(&self, run: RunId) -> Result<(RunStatus, i64), Error> {
        let query = sqlx::query_as("SELECT status, last_event FROM tidegate.position_of($1, $2)");
        query.bind(run).bind(&self.tenant).fetch_optional(self.pool()).await?.ok_or_else(|| no_such_run(run))
    }
}

pub(crate) fn no_such_run(run: RunId) -> Error {
    Error::NotFound(format!("there is no run {run}; check the id and the tenant"))
}
