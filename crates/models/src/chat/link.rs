//! One call to one model: fitted to its context, given room enough, within its limits and the budgets, and entered in the ledger.

use std::{
    collections::BTreeSet,
    sync::Arc,
    time::{Duration, Instant},
};

use serde_json::{Value, json};
use tidegate_engine::{SharedLimit, StepContext, StepResult};

use super::{
    fitting::shorten,
    meter::{Entry, Meter},
};
use crate::{
    builtin::BuiltIn,
    error::Error,
    exchange::{
        failure::{Cause, Failure, Feature, Remedy},
        message::Message,
        request::Request,
    },
    facts::{Effort, ModelFacts, Tokens},
    hosted::Hosted,
    prompts::Text,
    turns::take_turn,
};

/// The first room for an answer, in tokens: of a model that does not reason, of one that does, and of one that is told to reason hard.
const ROOM: u32 = 4096;
const ROOM_TO_REASON: u32 = 16_384;
const ROOM_TO_REASON_HARD: u32 = 32_768;
/// An answer that ran out of room gets this many times as much, up to the model's most, or else up to this.
const GROWTH: u32 = 4;
pub(super) const MOST_ROOM: u32 = 65_536;
/// How long a call waits for our own rate limit before its step gives up the slot.
const PATIENCE: Duration = Duration::from_secs(1);

/// One model of a chain.
#[derive(Clone)]
pub(crate) struct Link {
    pub name: String,
    pub backend: Backend,
    pub facts: ModelFacts,
    /// The `max_output_tokens` of the config, which an answer gets whole from the start.
    pub own_room: Option<u32>,
    pub limit: SharedLimit,
    pub temperature: Option<f64>,
    pub effort: Option<Effort>,
    pub timeout: Duration,
}

#[derive(Clone)]
pub(crate) enum Backend {
    Hosted(Arc<Hosted>),
    BuiltIn(Arc<BuiltIn>),
}

/// What a node asks, whichever model answers.
pub(super) struct Call<'a> {
    /// What its answer is recorded under.
    pub key: &'a str,
    pub request: &'a Request,
    /// What the request's messages were made from, by their place.
    pub texts: &'a [(usize, Text)],
    pub entry: &'a Entry,
}

/// The most tokens that one request's answer gets.
#[derive(Clone, Copy)]
struct Room {
    tokens: u32,
    /// Where nothing needs a cap and nothing is known of the model, none is sent: a server may refuse one that is too high.
    is_sent: bool,
    timeout: Duration,
}

/// The outer error ends the step, as a wait for our own limit or a budget does. The inner one is this model's.
type Outcome<T> = StepResult<Result<T, Failure>>;

impl Link {
    pub(super) async fn prepare(&self) -> Result<(), Error> {
        match &self.backend {
            Backend::Hosted(hosted) => hosted.endpoint.check(),
            Backend::BuiltIn(builtin) => builtin.files().await.map(drop),
        }
    }

    pub(super) async fn call(&self, ctx: &StepContext, call: &Call<'_>) -> Outcome<Message> {
        let (name, asked) = (&self.name, call.request);
        if self.facts.takes_tools == Some(false) && !asked.tools.is_empty() {
            return Ok(Err(Failure::unusable(format!("{name} cannot call tools; give the role a model that can"))));
        }
        if let Backend::BuiltIn(_) = self.backend {
            take_turn(ctx).await?;
        }
        self.prepare().await.map_err(Error::in_step)?;
        let (temperature, effort) = (self.temperature.or(asked.temperature), self.effort.or(asked.effort));
        let mut request = Request { temperature, effort, ..asked.clone() };
        let mut entry = Entry { about: call.entry.about.clone(), ..*call.entry };
        let stated = asked.max_tokens.into_iter().chain(self.facts.max_output_tokens).min();
        let mut most = stated.unwrap_or(MOST_ROOM);
        let first = asked.max_tokens.or(self.own_room).unwrap_or_else(|| self.usual_room(effort)).min(most);
        if let Some(context) = self.facts.context_tokens {
            let least_room = first.min(context / 4);
            match self.fit(ctx, &mut request, call.texts, context - least_room, &mut entry) {
                Ok(tokens) => most = most.min(context.saturating_sub(tokens).max(least_room)),
                Err(failure) => return Ok(Err(failure)),
            }
        }

        let is_sent = stated.is_some() || self.facts.tokens_per_minute.is_some();
        let mut room = Room { tokens: first.min(most), is_sent, timeout: self.timeout };
        loop {
            // On record, so that a later attempt at this step does not pay for the same cut-off answer.
            let key = format!("{}:{name}:{}", call.key, room.tokens);
            let too_little: u32 = match ctx.recall(&key).await? {
                Some(tokens) => tokens,
                None => match self.ask(ctx, &request, room, &entry).await? {
                    (Err(Failure { cause: Some(Cause::OutOfRoom), .. }), used) => {
                        ctx.once_harmless(&key, false, async { Ok(used.max(room.tokens)) }).await?
                    }
                    (answer, _) => return Ok(answer),
                },
            };
            if too_little >= most {
                ctx.spoil(&[key]).await?;
                return Ok(Err(Failure::unusable(format!(
                    "the answer of {name} was cut off at {too_little} tokens, the most that it may take; lower its `effort` in its role, \
                     ask for less, or raise its `max_output_tokens` or `context_tokens` under `[models.known]`"
                ))));
            }
            if let Backend::Hosted(hosted) = &self.backend {
                hosted.learnt().needs_room = true;
            }
            room =
                Room { tokens: too_little.saturating_mul(GROWTH).min(most), is_sent: true, timeout: room.timeout * 2 };
            ctx.progress(format!("{name} ran out of room, and is asked again with {} tokens", room.tokens));
        }
    }

    fn usual_room(&self, effort: Option<Effort>) -> u32 {
        let reasons = self.facts.efforts.as_ref().map_or(effort.is_some(), |levels| !levels.is_empty());
        match effort {
            Some(Effort::High | Effort::XHigh | Effort::Max) if reasons => ROOM_TO_REASON_HARD,
            _ if reasons => ROOM_TO_REASON,
            _ if matches!(&self.backend, Backend::Hosted(hosted) if hosted.learnt().needs_room) => ROOM_TO_REASON,
            _ => ROOM,
        }
    }

    /// Returns the size of the prompt, which may have at most `room` tokens.
    fn fit(
        &self,
        ctx: &StepContext,
        request: &mut Request,
        texts: &[(usize, Text)],
        room: u32,
        entry: &mut Entry,
    ) -> Result<u32, Failure> {
        let (name, left_out) = (&self.name, shorten(request, texts, room));
        let tokens = request.estimated_tokens();
        // The built-in model has its tokenizer at hand, and refuses by the true count.
        if tokens > room && matches!(self.backend, Backend::Hosted(_)) {
            return Err(Failure::unusable(format!(
                "the prompt has about {tokens} tokens, and {name} has room for {room} beside its answer; give the role a model \
                 with a larger context, shorten the input, or raise `context_tokens` under `[models.known.{name:?}]` if its server has more"
            )));
        }
        if !left_out.is_empty() {
            ctx.progress(format!("To fit the context of {name}, the prompt leaves out {}", left_out.join(", and ")));
            entry.about.insert("left_out".to_owned(), json!(left_out));
        }
        Ok(tokens)
    }

    /// Asks until the endpoint takes the request, without each feature that it refuses. Also returns the tokens of the answer.
    async fn ask(
        &self,
        ctx: &StepContext,
        request: &Request,
        room: Room,
        entry: &Entry,
    ) -> StepResult<(Result<Message, Failure>, u32)> {
        let hosted = if let Backend::Hosted(hosted) = &self.backend { Some(hosted) } else { None };
        let mut without = hosted.map(|hosted| hosted.learnt().refused.clone()).unwrap_or_default();
        loop {
            if let Some(time) = ctx.held_back(&self.limit).await? {
                let cause = format!("{} has asked for a pause of {:.0} s more", self.name, time.as_secs_f64().ceil());
                return Ok((Err(Failure::wait(time, cause)), 0));
            }
            let (answer, used) = self.send(ctx, request, room, &without, entry).await?;
            match answer.as_ref().map_err(|failure| failure.cause) {
                Err(Some(Cause::Refused(feature))) if without.insert(feature) => {
                    ctx.progress(format!("{} refuses {feature}, and is asked another way", self.name));
                    continue;
                }
                // Only an answer shows that the refusals were about those features.
                Ok(_) | Err(Some(Cause::OutOfRoom)) => {
                    hosted.into_iter().for_each(|hosted| hosted.learnt().refused.append(&mut without))
                }
                Err(_) => {}
            }
            return Ok((answer, used));
        }
    }

    async fn send(
        &self,
        ctx: &StepContext,
        request: &Request,
        room: Room,
        without: &BTreeSet<Feature>,
        entry: &Entry,
    ) -> StepResult<(Result<Message, Failure>, u32)> {
        let mut request = Request { max_tokens: Some(room.tokens), ..request.clone() };
        let mut hosted = match &self.backend {
            Backend::Hosted(hosted) => Ok((hosted, hosted.adapt(&request, &self.facts, without))),
            Backend::BuiltIn(builtin) => Err(builtin),
        };
        let sent = hosted.as_ref().map_or(&request, |(_, asked)| &asked.request);
        let worst_case = Tokens::plain(sent.most_tokens(), room.tokens);
        let mut meter = match Meter::reserve(ctx, (&self.name, &self.facts), sent, worst_case, entry).await {
            Err(unpriced) if unpriced.is_fatal() => return Ok((Err(Failure::unusable(unpriced.to_string())), 0)),
            other => other?,
        };
        let expected = u64::from(sent.estimated_tokens()) + u64::from(room.tokens);
        let permit = match ctx.acquire_amount(&self.limit, expected, PATIENCE).await {
            Ok(permit) => permit,
            Err(waiting) => return meter.withdraw().await.and(Err(waiting)),
        };
        if let Ok((hosted, asked)) = &mut hosted
            && !(room.is_sent || meter.is_binding() || hosted.needs_a_cap())
        {
            (request.max_tokens, asked.request.max_tokens) = (None, None);
        }

        let began = *meter.began.insert(Instant::now());
        let answer = match &hosted {
            Ok((hosted, asked)) => hosted.answer(ctx, (&request, asked), room.timeout, &mut meter.received).await,
            Err(builtin) => builtin.answer(ctx, &request, &mut meter.received).await,
        };
        let answer = answer.and_then(|message| {
            match message.content.is_empty() && (message.tool_calls.is_empty() || !request.is_turn) {
                true => Err(Failure::bad_answer(format!("{} gave an empty answer", self.name))),
                false => Ok(message),
            }
        });
        if let Err(failure) = &answer {
            // First of all, so that no other worker meets the same refusal.
            if let Remedy::Wait(time) = failure.remedy {
                ctx.hold_back(&self.limit, time).await?;
            }
            if failure.falls_back && meter.received.streamed > 0 {
                ctx.retract_tokens(meter.received.streamed, &failure.message);
            }
        }
        let (used, prompts) = (meter.settle(&answer).await?, entry.about.get("prompts").unwrap_or(&Value::Null));
        tracing::info!(model = self.name, %prompts, input = used.input, output = used.output, answered = answer.is_ok(), "called a model");
        let delay = meter.received.answered_at.map_or(began.elapsed(), |at| at - began);
        permit.release(u64::from(used.input) + u64::from(used.output), delay).await?;
        Ok((answer, used.output))
    }
}
