//! Shared limits, and entries in the ledger.

use std::time::Duration;

use serde::Deserialize;
use serde_json::{Map, Value};
use tidegate_engine::{SharedLimit, StepError, StepResult, Usage};

use super::{Calls, keep};
use crate::lock;

#[derive(Default, Deserialize)]
#[serde(try_from = "f64")]
pub struct Seconds(pub Duration);

impl TryFrom<f64> for Seconds {
    type Error = std::time::TryFromFloatSecsError;

    fn try_from(seconds: f64) -> Result<Self, Self::Error> {
        Duration::try_from_secs_f64(seconds).map(Self)
    }
}

#[derive(Deserialize)]
pub struct Acquire {
    limit: Bounds,
    #[serde(default)]
    amount: u64,
    #[serde(default)]
    patience: Seconds,
}

#[derive(Deserialize)]
struct Bounds {
    name: String,
    at_once: Option<u32>,
    rate: Option<(u32, Seconds)>,
    volume: Option<(u64, Seconds)>,
}

#[derive(Deserialize)]
pub struct Release {
    permit: usize,
    amount: Option<u64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Used {
    service: String,
    input_tokens: u32,
    output_tokens: u32,
    cost_usd: Option<f64>,
    is_estimate: bool,
    detail: Map<String, Value>,
}

#[derive(Deserialize)]
pub struct Enter {
    reservation: Option<usize>,
    usage: Option<Used>,
}

impl From<Used> for Usage {
    fn from(used: Used) -> Self {
        let mut usage = Self::of(used.service);
        (usage.input_tokens, usage.output_tokens) = (used.input_tokens, used.output_tokens);
        (usage.cost_usd, usage.is_estimate, usage.detail) = (used.cost_usd, used.is_estimate, used.detail);
        usage
    }
}

impl Calls {
    pub(super) async fn acquire(&self, Acquire { limit: bounds, amount, patience }: Acquire) -> StepResult<usize> {
        let mut limit = bounds.at_once.into_iter().fold(SharedLimit::named(&bounds.name), SharedLimit::at_once);
        limit = bounds.rate.into_iter().fold(limit, |limit, (times, window)| limit.rate(times, window.0));
        limit = bounds.volume.into_iter().fold(limit, |limit, (amount, window)| limit.volume(amount, window.0));
        let permit = self.ctx.acquire_amount(&limit, amount, patience.0).await?;
        Ok(keep(&mut lock(&self.held).permits, Some((permit, amount))))
    }

    pub(super) async fn release(&self, Release { permit, amount }: Release) -> StepResult<()> {
        let (permit, acquired) = take(&mut lock(&self.held).permits, permit, "permit is released")?;
        permit.release(amount.unwrap_or(acquired), Duration::ZERO).await
    }

    pub(super) async fn reserve(&self, worst_case: Used) -> StepResult<usize> {
        let reservation = self.ctx.reserve(&worst_case.into()).await?;
        Ok(keep(&mut lock(&self.held).reservations, Some(reservation)))
    }

    pub(super) async fn enter(&self, Enter { reservation, usage }: Enter) -> StepResult<()> {
        let reservation = reservation.map(|number| take(&mut lock(&self.held).reservations, number, "call is settled"));
        match (reservation.transpose()?, usage.map(Usage::from)) {
            (Some(reservation), Some(usage)) => reservation.settle(usage).await,
            (Some(reservation), None) => reservation.withdraw().await,
            (None, Some(usage)) => self.ctx.record_usage(usage).await,
            (None, None) => Ok(()),
        }
    }
}

fn take<T>(held: &mut [Option<T>], number: usize, done: &str) -> StepResult<T> {
    held.get_mut(number)
        .and_then(Option::take)
        .ok_or_else(|| StepError::fatal(format!("this {done} already; do it once")))
}
