//! One request's row in the ledger, from before it is sent until it has ended or is dropped.

use std::time::Instant;

use serde_json::{Map, Value, json};
use tidegate_engine::{Reservation, StepContext, StepResult, Usage, spend::Payer};

use crate::{
    exchange::{failure::Failure, message::Message, received::Received, request::Request},
    facts::{ModelFacts, Tokens},
};

/// What the ledger keeps of a call beside its figures.
pub(super) struct Entry {
    pub about: Map<String, Value>,
    pub logs_messages: bool,
}

pub(super) struct Meter {
    reservation: Option<Reservation>,
    facts: ModelFacts,
    entered: Usage,
    worst_case: Tokens,
    estimated_input: u32,
    logs_messages: bool,
    /// Unset while the request has not been sent.
    pub began: Option<Instant>,
    pub received: Received,
}

impl Meter {
    pub async fn reserve(
        ctx: &StepContext,
        (model, facts): (&str, &ModelFacts),
        request: &Request,
        worst_case: Tokens,
        entry: &Entry,
    ) -> StepResult<Self> {
        let estimated_input = request.estimated_tokens();
        let mut entered = Usage::of(model);
        entered.detail = entry.about.clone();
        let likely =
            priced(entered.clone(), Tokens::plain(estimated_input, 0), facts.cost(Tokens::plain(estimated_input, 0)));
        let most = priced(entered.clone(), worst_case, facts.highest_cost(worst_case.input, worst_case.output));
        let reservation = Some(Payer::from(ctx).reserve(&most, &likely).await?);
        if entry.logs_messages {
            let shown = request.messages.iter().map(|message| Message { native: None, ..message.clone() });
            entered.detail.insert("messages".to_owned(), json!(Vec::from_iter(shown)));
        }
        let logs_messages = entry.logs_messages;
        Ok(Self {
            reservation,
            facts: facts.clone(),
            entered,
            worst_case,
            estimated_input,
            logs_messages,
            began: None,
            received: Received::default(),
        })
    }

    pub fn is_binding(&self) -> bool {
        self.reservation.as_ref().is_some_and(Reservation::is_binding)
    }

    pub async fn withdraw(mut self) -> StepResult<()> {
        match self.reservation.take() {
            Some(reservation) => reservation.withdraw().await,
            None => Ok(()),
        }
    }

    /// Returns what was entered.
    pub async fn settle(&mut self, answer: &Result<Message, Failure>) -> StepResult<Tokens> {
        let (used, mut usage) = self.so_far(answer.as_ref().err().map(|failure| failure.message.as_str()));
        if let Some(message) =
            answer.as_ref().ok().filter(|message| self.logs_messages && !message.tool_calls.is_empty())
        {
            usage.detail.insert("tool_calls".to_owned(), json!(message.tool_calls));
        }
        if let Some(reservation) = self.reservation.take() {
            reservation.settle(usage).await?;
        }
        Ok(used)
    }

    /// Under a budget, what the provider has not counted counts at its worst case, since reasoning need not show.
    fn so_far(&self, error: Option<&str>) -> (Tokens, Usage) {
        let (received, is_binding) = (&self.received, self.is_binding());
        let (used, cost) = match received.counted {
            Some(counted) if received.is_counted_in_full => (counted, received.cost.or(self.facts.cost(counted))),
            None if is_binding => {
                (self.worst_case, self.facts.highest_cost(self.worst_case.input, self.worst_case.output))
            }
            counted => {
                let mut guess = counted.unwrap_or(Tokens::plain(self.estimated_input, 0));
                guess.output =
                    guess.output.max(if is_binding { self.worst_case.output } else { received.estimated_output() });
                (guess, self.facts.cost(guess))
            }
        };
        let mut usage = priced(self.entered.clone(), used, cost);
        (usage.is_estimate, usage.duration) = (!received.is_counted_in_full, self.began.map(|began| began.elapsed()));
        let kinds = [
            ("cached_tokens", used.cached),
            ("cache_write_tokens", used.written),
            ("reasoning_tokens", used.reasoning),
        ];
        let kinds = kinds.into_iter().filter(|(_, tokens)| *tokens > 0).map(|(kind, tokens)| (kind, tokens.into()));
        let texts = [
            ("answered_by", received.model.as_deref()),
            ("finish_reason", received.ending.as_ref().map(|(_, reason)| reason.as_str())),
            ("error", error),
            ("answer", self.logs_messages.then_some(&received.text)),
        ];
        let texts =
            texts.into_iter().filter_map(|(field, text)| Some((field, received.secret.redact_answer(text?).into())));
        usage.detail.extend(kinds.chain(texts).map(|(field, value): (&str, Value)| (field.to_owned(), value)));
        (used, usage)
    }
}

/// The step was cancelled, timed out or given back. If this write is lost too, the row keeps what was entered before the call.
impl Drop for Meter {
    fn drop(&mut self) {
        if self.reservation.is_none() {
            return;
        }
        let usage = self.began.map(|_| self.so_far(Some("the step was stopped before the answer had ended")).1);
        if let (Some(reservation), Ok(runtime)) = (self.reservation.take(), tokio::runtime::Handle::try_current()) {
            runtime.spawn(async move {
                match usage {
                    Some(usage) => reservation.settle(usage).await,
                    None => reservation.withdraw().await,
                }
            });
        }
    }
}

fn priced(mut usage: Usage, used: Tokens, cost: Option<f64>) -> Usage {
    (usage.input_tokens, usage.output_tokens, usage.cost_usd) = (used.input, used.output, cost);
    usage
}
