//! A call that a node makes with a client of its own: priced and entered like any other.

use std::{
    collections::HashMap,
    sync::{Mutex, PoisonError},
    time::Instant,
};

use serde::Deserialize;
use serde_json::{Map, Value};
use tidegate_engine::{StepContext, StepResult};
use url::Url;

use super::{
    link::MOST_ROOM,
    meter::{Entry, Meter},
};
use crate::{
    Models,
    catalogue::Facts,
    config::ModelsConfig,
    error::Error,
    exchange::{
        failure::Failure,
        message::Message,
        request::{Request, TOKENS_OF_INSTRUCTIONS},
    },
    facts::{ModelFacts, Tokens},
    protocols::Protocol,
    providers::presets::PRESETS,
};

/// What is about to be sent.
#[derive(Debug, Deserialize)]
pub struct OwnRequest {
    /// As `provider/model`.
    model: String,
    /// Where it goes. If that is a known provider's, it names the provider.
    address: Option<Url>,
    request: String,
    max_tokens: Option<u32>,
    answers: u32,
    /// False if the provider adds input of its own, such as a stored conversation.
    is_whole: bool,
}

/// What came back: a count and a text, or the provider's own events.
#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub struct OwnOutcome {
    tokens: Option<Tokens>,
    text: Value,
    protocol: Option<Protocol>,
    events: Vec<Value>,
    error: Option<String>,
    is_free: bool,
}

/// Its row in the ledger. Dropping it leaves an estimate there.
pub struct OwnCall(Meter);

/// The facts of any model, not only of those that the config names.
pub(crate) struct Prices {
    config: ModelsConfig,
    found: Mutex<HashMap<String, ModelFacts>>,
}

impl Prices {
    pub fn new(config: &ModelsConfig) -> Self {
        Self { config: config.clone(), found: Mutex::default() }
    }

    fn of(&self, name: &str) -> Result<ModelFacts, Error> {
        let mut found = self.found.lock().unwrap_or_else(PoisonError::into_inner);
        if !found.contains_key(name) {
            found.insert(name.to_owned(), Facts::new(&self.config).of(name)?);
        }
        Ok(found[name].clone())
    }

    fn name(&self, OwnRequest { model, address, .. }: &OwnRequest) -> String {
        let is_there = |base: &Url| address.as_ref().is_some_and(|address| address.origin() == base.origin());
        let mut providers = PRESETS.iter().filter(|preset| {
            let own = (preset.config)(&self.config.providers).base_url.clone();
            own.or_else(|| preset.base_url?.parse().ok()).is_some_and(|base| is_there(&base))
        });
        match (model.split_once('/'), providers.clone().next()) {
            // One gateway may stand for several providers.
            (Some((given, rest)), Some(first)) if providers.all(|preset| preset.name != given) => {
                format!("{}/{rest}", first.name)
            }
            _ => model.clone(),
        }
    }
}

impl Models {
    /// Whether the config lets requests and answers be kept once their step has ended.
    pub fn logs_messages(&self) -> bool {
        self.prices.config.log_messages
    }

    /// Enters the call in the ledger, and sets its worst case aside in the budgets. The request is not changed, so one
    /// without a cap reserves the longest answer that its model can give.
    pub async fn reserve_own(&self, ctx: &StepContext, own: OwnRequest) -> StepResult<OwnCall> {
        let name = self.prices.name(&own);
        let facts = self.prices.of(&name).map_err(Error::in_step)?;
        let request = Request { messages: vec![Message::user(own.request)], ..Request::default() };
        let sent = request.most_tokens().saturating_add(TOKENS_OF_INSTRUCTIONS);
        let input = facts.context_tokens.map_or(sent, |context| if own.is_whole { sent.min(context) } else { context });
        let output = own.max_tokens.or(facts.max_output_tokens).unwrap_or(MOST_ROOM).saturating_mul(own.answers);
        let entry = Entry { about: Map::new(), logs_messages: self.prices.config.log_messages };
        let mut meter = Meter::reserve(ctx, (&name, &facts), &request, Tokens::plain(input, output), &entry).await?;
        meter.began = Some(Instant::now());
        Ok(OwnCall(meter))
    }
}

impl OwnCall {
    /// Replaces what was entered with what the call used.
    pub async fn settle(mut self, outcome: OwnOutcome) -> StepResult<()> {
        let received = &mut self.0.received;
        received.say(&outcome.text);
        if let Some(protocol) = outcome.protocol {
            outcome.events.iter().for_each(|event| protocol.codec().read(event, received));
        }
        if outcome.tokens.is_some() {
            (received.counted, received.is_counted_in_full) = (outcome.tokens, true);
        } else if outcome.is_free {
            received.count_as_free();
        }
        let answer = outcome.error.map_or(Ok(Message::assistant("")), |error| Err(Failure::unusable(error)));
        self.0.settle(&answer).await.map(drop)
    }
}
