//! A role's models, and which of them answers.

use std::sync::Once;

use serde::{Deserialize, Serialize};
use serde_json::json;
use tidegate_engine::{StepContext, StepResult};

use super::link::{Backend, Call, Link};
use crate::{
    error::Error,
    exchange::{
        failure::{Cause, Failure},
        message::Message,
    },
    facts::Tokens,
};

/// A role's model, with those that stand in for it when it is away, retired or at its provider's limit.
pub struct ChatModel {
    pub(super) first: Link,
    pub(super) stand_ins: Vec<Link>,
    pub(super) logs_messages: bool,
    /// For a model that the user did not choose: what to tell them when it is first used. Its stand-ins are its
    /// successors, which may cost more, so they are asked only once it is gone.
    pub(super) notice: Option<(Once, String)>,
    /// A backtest tries it, so another model's recorded answer does not stand for its own.
    pub(super) is_on_trial: bool,
}

/// An answer, and who gave it.
#[derive(Debug, Clone, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Reply<T> {
    /// The text, the typed value or the message.
    pub value: T,
    /// The model that really answered, as `provider/model`.
    pub model: String,
}

impl ChatModel {
    /// The name of its first model, as `provider/model`.
    pub fn name(&self) -> &str {
        &self.links().next().unwrap_or(&self.first).name
    }

    /// Its models in order, with what the config sets for them: what a cache of its answers must be keyed by.
    pub fn fingerprint(&self) -> String {
        let settings = |link: &Link| match link.effort {
            None => json!([link.name, link.temperature]),
            Some(effort) => json!([link.name, link.temperature, effort]),
        };
        json!(Vec::from_iter(self.in_use().map(settings))).to_string()
    }

    /// What its first model charges for so many tokens, if its price is known.
    pub fn cost(&self, input_tokens: u32, output_tokens: u32) -> Option<f64> {
        self.first.facts.cost(Tokens::plain(input_tokens, output_tokens))
    }

    /// Whether its first model is the small one in this process, for which a pipeline should keep prompts short.
    pub fn is_builtin(&self) -> bool {
        matches!(self.first.backend, Backend::BuiltIn(_))
    }

    /// Checks that each of its models can be called, and downloads any that is built in. Costs nothing.
    pub async fn prepare(&self) -> Result<(), Error> {
        self.give_notice();
        futures::future::try_join_all(self.in_use().map(Link::prepare)).await.map(drop)
    }

    /// The models that it may call as things stand.
    pub(crate) fn in_use(&self) -> impl Iterator<Item = &Link> {
        self.links().take(if self.notice.is_some() { 1 } else { usize::MAX })
    }

    /// A default of ours is passed over from its day of retirement. A model that the user named is asked for as long as it answers.
    fn links(&self) -> impl Iterator<Item = &Link> {
        let all = || std::iter::once(&self.first).chain(&self.stand_ins);
        all().skip(
            all().position(|link| self.notice.is_none() || !link.facts.has_retired()).unwrap_or(self.stand_ins.len()),
        )
    }

    fn give_notice(&self) {
        if let Some((once, notice)) = &self.notice {
            once.call_once(|| tracing::warn!("{notice}"));
        }
    }

    pub(super) async fn first_to_answer(&self, ctx: &StepContext, call: &Call<'_>) -> StepResult<Reply<Message>> {
        self.give_notice();
        if self.name() != self.first.name {
            ctx.progress(format!(
                "The default model {} has retired, so its successor {} is used",
                self.first.name,
                self.name()
            ));
        }
        let mut failures: Vec<Failure> = Vec::new();
        for link in self.links().collect::<Vec<_>>() {
            if let Some(failure) = failures.last() {
                ctx.progress(format!("{} stands in, since {}", link.name, failure.message));
            }
            let failure = match link.call(ctx, call).await? {
                Ok(value) => return Ok(Reply { value, model: link.name.clone() }),
                Err(failure) => failures.push_mut(failure),
            };
            let is_gone = failure.cause == Some(Cause::NoSuchModel);
            if let Some(retirement) = link.facts.retirement().filter(|_| is_gone && link.facts.has_retired()) {
                failure.message = format!("{}; {retirement}", failure.message);
            }
            if !failure.falls_back || self.notice.is_some() && !is_gone {
                break;
            }
        }
        Err(Failure::of_all(&failures))
    }
}
