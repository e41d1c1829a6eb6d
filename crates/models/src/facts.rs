//! What is known about a model, and what a call to it costs.

use chrono::{NaiveDate, TimeDelta};
use serde::{Deserialize, Serialize};

/// What OpenAI and Anthropic charge for writing to the prompt cache, where a model's own price is not known.
const USUAL_CACHE_WRITE: f64 = 1.25;
/// How long before its retirement a model is warned of.
const NOTICE: TimeDelta = TimeDelta::days(60);

/// How hard a model should reason before it answers. One that lacks the level takes its nearest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
#[allow(missing_docs)]
pub enum Effort {
    None,
    Minimal,
    Low,
    Medium,
    High,
    XHigh,
    Max,
}

/// What is known about one model, and how hard it may be used. Prices are US dollars for a million tokens.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct ModelFacts {
    /// For tokens sent.
    pub input_price: Option<f64>,
    /// For tokens received.
    pub output_price: Option<f64>,
    /// For tokens read from the provider's prompt cache; else the input price.
    pub cached_input_price: Option<f64>,
    /// For tokens written to that cache; else 1.25 times the input price.
    pub cache_write_price: Option<f64>,
    /// For tokens of reasoning; else the output price.
    pub reasoning_price: Option<f64>,
    /// The prices of a call with a long prompt.
    pub long_context: Option<LongContext>,
    /// How many tokens a prompt and its answer may have together.
    pub context_tokens: Option<u32>,
    /// How many tokens an answer may have, reasoning included.
    pub max_output_tokens: Option<u32>,
    /// The levels of reasoning that it has. Empty for a model that does not reason.
    pub efforts: Option<Vec<Effort>>,
    /// Whether it takes its effort as a number of tokens.
    pub takes_thinking_budget: Option<bool>,
    /// Whether it takes a temperature.
    pub takes_temperature: Option<bool>,
    /// Whether it can be held to a JSON Schema.
    pub takes_schema: Option<bool>,
    /// Whether it can call tools.
    pub takes_tools: Option<bool>,
    /// Whether OpenAI's Responses API lets a request mark what this model should cache.
    pub takes_cache_marks: Option<bool>,
    /// The day on which its provider ends it.
    pub retires: Option<NaiveDate>,
    /// The model that its provider names in its place, as `provider/model`.
    pub successor: Option<String>,
    /// Across all workers.
    pub requests_per_minute: Option<u32>,
    /// Sent and received, across all workers.
    pub tokens_per_minute: Option<u32>,
    /// Calls at once, across all workers.
    pub at_once: Option<u32>,
}

/// The prices of a whole call whose prompt is over a length. They mean what those of [`ModelFacts`] do.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct LongContext {
    pub above_tokens: u32,
    pub input_price: f64,
    pub output_price: f64,
    pub cached_input_price: Option<f64>,
    pub cache_write_price: Option<f64>,
}

/// What a call used. `cached` and `written` are parts of `input`, and `reasoning` is a part of `output`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Deserialize)]
#[serde(default)]
pub(crate) struct Tokens {
    pub input: u32,
    pub cached: u32,
    pub written: u32,
    pub output: u32,
    pub reasoning: u32,
}

impl Tokens {
    pub fn plain(input: u32, output: u32) -> Self {
        Self { input, output, ..Self::default() }
    }
}

impl ModelFacts {
    /// Prices on the user's own terms are not mixed with the list's discounts and surcharges.
    pub(crate) fn or(self, other: Self) -> Self {
        let listed = if self.input_price.is_some() { Self::default() } else { other.clone() };
        Self {
            input_price: self.input_price.or(other.input_price),
            output_price: self.output_price.or(other.output_price),
            cached_input_price: self.cached_input_price.or(listed.cached_input_price),
            cache_write_price: self.cache_write_price.or(listed.cache_write_price),
            reasoning_price: self.reasoning_price.or(listed.reasoning_price),
            long_context: self.long_context.or(listed.long_context),
            context_tokens: self.context_tokens.or(other.context_tokens),
            max_output_tokens: self.max_output_tokens.or(other.max_output_tokens),
            efforts: self.efforts.or(other.efforts),
            takes_thinking_budget: self.takes_thinking_budget.or(other.takes_thinking_budget),
            takes_temperature: self.takes_temperature.or(other.takes_temperature),
            takes_schema: self.takes_schema.or(other.takes_schema),
            takes_tools: self.takes_tools.or(other.takes_tools),
            takes_cache_marks: self.takes_cache_marks.or(other.takes_cache_marks),
            retires: self.retires.or(other.retires),
            successor: self.successor.or(other.successor),
            requests_per_minute: self.requests_per_minute.or(other.requests_per_minute),
            tokens_per_minute: self.tokens_per_minute.or(other.tokens_per_minute),
            at_once: self.at_once.or(other.at_once),
        }
    }

    pub(crate) fn cost(&self, used: Tokens) -> Option<f64> {
        let (input, output, cached, written, reasoning) = match self
            .long_context
            .filter(|long| used.input > long.above_tokens)
        {
            Some(long) => (long.input_price, long.output_price, long.cached_input_price, long.cache_write_price, None),
            None => (
                self.input_price?,
                self.output_price?,
                self.cached_input_price,
                self.cache_write_price,
                self.reasoning_price,
            ),
        };
        let items = [
            (used.input.saturating_sub(used.cached).saturating_sub(used.written), input),
            (used.cached, cached.unwrap_or(input)),
            (used.written, written.unwrap_or(input * USUAL_CACHE_WRITE)),
            (used.output.saturating_sub(used.reasoning), output),
            (used.reasoning, reasoning.unwrap_or(output)),
        ];
        Some(items.iter().map(|(tokens, price)| f64::from(*tokens) * price).sum::<f64>() / 1e6)
    }

    /// The most that so many tokens can cost, whichever kinds they turn out to be.
    pub(crate) fn highest_cost(&self, input: u32, output: u32) -> Option<f64> {
        let mixes = [(0, 0), (input, 0), (0, output), (input, output)];
        let costs =
            mixes.map(|(written, reasoning)| self.cost(Tokens { input, cached: 0, written, output, reasoning }));
        costs.into_iter().flatten().reduce(f64::max)
    }

    /// The level that it has for `wanted`: the nearest, and of two the higher.
    pub(crate) fn nearest_effort(&self, wanted: Effort) -> Option<Effort> {
        let Some(levels) = &self.efforts else { return Some(wanted) };
        levels.iter().copied().min_by_key(|level| ((*level as u8).abs_diff(wanted as u8), *level < wanted))
    }

    pub(crate) fn has_retired(&self) -> bool {
        self.retires.is_some_and(|day| day <= chrono::Utc::now().date_naive())
    }

    /// What to tell its user, if it has retired or soon will.
    pub(crate) fn retirement(&self) -> Option<String> {
        let day = self.retires.filter(|day| *day <= chrono::Utc::now().date_naive() + NOTICE)?;
        let remedy =
            self.successor.as_ref().map_or("another model".to_owned(), |next| format!("its successor, {next}"));
        Some(format!("it {} on {day}; change to {remedy}", if self.has_retired() { "retired" } else { "retires" }))
    }

    pub(crate) fn fault(&self) -> Option<&'static str> {
        let counts = [
            self.context_tokens,
            self.max_output_tokens,
            self.requests_per_minute,
            self.tokens_per_minute,
            self.at_once,
        ];
        let usual = [
            self.input_price,
            self.output_price,
            self.cached_input_price,
            self.cache_write_price,
            self.reasoning_price,
        ];
        let long = self.long_context.into_iter().flat_map(|long| {
            [Some(long.input_price), Some(long.output_price), long.cached_input_price, long.cache_write_price]
        });
        if usual.into_iter().chain(long).flatten().any(|price| !(0.0..=1e6).contains(&price)) {
            Some("a price must be from 0 up")
        } else if self.input_price.is_some() != self.output_price.is_some() {
            Some("give both `input_price` and `output_price`")
        } else if counts.contains(&Some(0)) {
            Some("a size or a limit must be at least 1; leave it out for none")
        } else {
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_mix_of_tokens_costs_more_than_the_worst_case() {
        let facts: ModelFacts = toml::from_str(
            "input_price = 2\noutput_price = 10\ncached_input_price = 0.2\nreasoning_price = 12
             long_context = { above_tokens = 1000, input_price = 4, output_price = 15 }",
        )
        .unwrap();
        for input in [900, 1000, 1001] {
            let most = facts.highest_cost(input, 50).unwrap();
            let mixes = [(0, 0, 0), (input, 0, 50), (0, input, 0), (100, 700, 20), (0, input, 50)];
            let costs = mixes.map(|(cached, written, reasoning)| {
                facts.cost(Tokens { input, cached, written, output: 50, reasoning })
            });
            assert_eq!(costs.into_iter().flatten().reduce(f64::max), Some(most));
        }
        assert_eq!(facts.highest_cost(1000, 50), Some(0.0031));
    }

    #[test]
    fn an_effort_that_a_model_lacks_becomes_its_nearest() {
        let with = |efforts: &[Effort]| ModelFacts { efforts: Some(efforts.to_vec()), ..ModelFacts::default() };
        let three = with(&[Effort::Low, Effort::High, Effort::Max]);
        let taken = [Effort::None, Effort::Medium, Effort::Max].map(|wanted| three.nearest_effort(wanted).unwrap());
        assert_eq!(taken, [Effort::Low, Effort::High, Effort::Max]);
        assert_eq!(with(&[]).nearest_effort(Effort::Low), None);
    }
}
