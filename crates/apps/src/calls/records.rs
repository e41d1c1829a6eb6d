//! What earlier attempts, steps and runs have left.

use serde::Deserialize;
use serde_json::Value;
use tidegate_engine::{StepError, StepResult};

use super::{Calls, limits::Seconds};

#[derive(Deserialize)]
pub struct Once {
    key: String,
    #[serde(default)]
    per_run: bool,
    #[serde(default)]
    value: Value,
}

#[derive(Deserialize)]
pub struct Cached {
    key: String,
    lifetime: Seconds,
}

impl Calls {
    pub(super) async fn recall(&self, Once { key, per_run, .. }: Once) -> StepResult<Option<Value>> {
        let mut is_new = false;
        let give_up = async {
            is_new = true;
            Err(StepError::fatal(""))
        };
        let recorded = self.once(&key, per_run, give_up).await;
        if is_new { Ok(None) } else { recorded.map(Some) }
    }

    pub(super) async fn record(&self, Once { key, per_run, value }: Once) -> StepResult<Value> {
        self.once(&key, per_run, async { Ok(value) }).await
    }

    async fn once(&self, key: &str, per_run: bool, work: impl Future<Output = StepResult<Value>>) -> StepResult<Value> {
        if per_run { self.ctx.once_per_run(key, work).await } else { self.ctx.once(key, work).await }
    }

    pub(super) async fn cached(&self, Cached { key, lifetime }: Cached) -> StepResult<Option<Value>> {
        self.ctx.cached(&key, lifetime.0).await
    }
}
