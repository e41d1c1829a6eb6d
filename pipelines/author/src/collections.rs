//! Which collection a run reads.

use tidegate_engine::StepContext;
use tidegate_models::{Collection, Error};

/// The run's own collection `name` if it has one, or else the tenant's.
pub(crate) async fn collection_for_run(ctx: &StepContext, name: &str) -> Result<Collection, Error> {
    let house = Collection::new(ctx.tenant(), name);
    let own = house.of_run(ctx.run_id());
    Ok(if own.exists(ctx.pool()).await? { own } else { house })
}
