//! `stuck`, `workers`, `queues`, `audit`, `deliveries`, `trace` and `keys`.

use serde_json::json;
use tidegate_engine::{
    ops::{AuditFilter, StuckFilter},
    outbox::DeliveryFilter,
    runs::Page,
};

use crate::{
    app::App,
    cli::{Keys, Operations},
    failure::Failure,
    terminal::{self, operations},
};

pub async fn execute(app: &App, command: Operations) -> Result<(), Failure> {
    let client = app.client().await?;
    match command {
        Operations::Stuck { older_than, reason, paging } => {
            let mut filter = StuckFilter::default();
            (filter.older_than, filter.reason) = (older_than.map(|age| age.as_secs_f64()), reason);
            (filter.limit, filter.cursor) = (Some(paging.limit), paging.cursor);
            terminal::result(app.json, &client.stuck(&filter).await?, operations::stuck_runs);
        }
        Operations::Workers => {
            let queues = operations::queues(&Page::whole(client.queues().await?));
            terminal::result(app.json, &Page::whole(client.workers().await?), |page| {
                operations::workers(page) + "\n" + &queues
            });
        }
        Operations::Queues => terminal::result(app.json, &Page::whole(client.queues().await?), operations::queues),
        Operations::Audit { run, actor, action, paging } => {
            let mut filter = AuditFilter::default();
            (filter.run, filter.actor, filter.action) = (run, actor, action);
            (filter.limit, filter.cursor) = (Some(paging.limit), paging.cursor);
            terminal::result(app.json, &client.audit(&filter).await?, operations::audit);
        }
        Operations::Deliveries { retry: true, .. } => {
            let retried = client.retry_deliveries().await?;
            terminal::result(app.json, &json!({ "retried": retried }), |_| {
                format!("Due again: {retried}. `serve` and `worker` send them.")
            });
        }
        Operations::Deliveries { run, failing, paging, .. } => {
            let mut filter = DeliveryFilter::default();
            (filter.run, filter.failing, filter.limit, filter.cursor) =
                (run, failing, Some(paging.limit), paging.cursor);
            terminal::result(app.json, &client.deliveries(&filter).await?, operations::deliveries);
        }
        Operations::Trace { run } => terminal::result(true, &client.trace(run).await?, |_| String::new()),
        Operations::Keys(Keys::Create { role, name, groups }) => {
            let created = client.create_key(&name.unwrap_or_else(|| role.to_string()), role, &groups).await?;
            terminal::result(app.json, &created, |created| created.key.clone());
        }
        Operations::Keys(Keys::Link) => {
            let link = app.sign_in_link(&app.config.server.listen).await?;
            terminal::result(app.json, &serde_json::json!({ "link": link }), |_| link.clone());
        }
        Operations::Keys(Keys::List) => {
            terminal::result(app.json, &Page::whole(client.keys().await?), operations::keys)
        }
        Operations::Keys(Keys::Revoke { id }) => {
            terminal::result(app.json, &client.revoke_key(id).await?, |key| {
                format!("The key `{}` is revoked.", key.name)
            });
        }
    }
    Ok(())
}
