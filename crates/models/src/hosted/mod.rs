//! A model behind an endpoint.

mod adapting;
mod live;
mod reasoning;
mod transport;

use std::{
    collections::BTreeSet,
    sync::{Mutex, MutexGuard, PoisonError},
    time::{Duration, Instant},
};

use async_openai::error::OpenAIError;
use futures::StreamExt;
use serde_json::Value;
use tidegate_engine::{StepContext, error_chain};

use crate::{
    exchange::{
        failure::{Cause, Failure, Feature},
        message::{Message, Native, portable_id},
        received::{Ending, Received},
        request::Request,
    },
    facts::ModelFacts,
    protocols::{Asked, Protocol},
    providers::{Endpoint, refusal::Refusal},
};
use live::Live;
use reasoning::Marks;
use transport::{Transport, refusal};

/// Far more than any model's longest answer.
const LONGEST_ANSWER: usize = 4 << 20;

/// Roles that name the same model share one, and so what it has learnt.
pub(crate) struct Hosted {
    pub endpoint: Endpoint,
    owner: String,
    transport: Transport,
    learnt: Mutex<Learnt>,
}

#[derive(Default)]
pub(crate) struct Learnt {
    pub refused: BTreeSet<Feature>,
    /// Whether an answer has run out of the room that a model gets which does not reason.
    pub needs_room: bool,
    begins_in_reasoning: bool,
}

enum Interruption {
    Transport(OpenAIError),
    Endless,
}

impl Hosted {
    pub fn new(endpoint: Endpoint) -> Self {
        let learnt = Learnt { refused: endpoint.preset.refuses.iter().copied().collect(), ..Learnt::default() };
        Self { owner: endpoint.owner(), endpoint, transport: Transport::default(), learnt: learnt.into() }
    }

    pub fn learnt(&self) -> MutexGuard<'_, Learnt> {
        self.learnt.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn needs_a_cap(&self) -> bool {
        self.endpoint.protocol == Protocol::Messages
    }

    /// `request` as it will be sent.
    pub fn adapt<'a>(&'a self, request: &Request, facts: &'a ModelFacts, without: &BTreeSet<Feature>) -> Asked<'a> {
        adapting::adapt(&self.endpoint, &self.owner, facts, request.clone(), without.clone())
    }

    pub async fn answer(
        &self,
        ctx: &StepContext,
        (request, asked): (&Request, &Asked<'_>),
        timeout: Duration,
        received: &mut Received,
    ) -> Result<Message, Failure> {
        let access = self.endpoint.access().await.inspect_err(|_| received.count_as_free())?;
        received.secret = access.secret.clone();
        let (name, marks) = (&self.endpoint.name, Marks::for_answer_to(&request.messages));
        let begins_in_reasoning = self.learnt().begins_in_reasoning;
        let mut live =
            request.stream.then(|| Live::new(ctx, marks.with_key(access.secret.in_answers()), begins_in_reasoning));
        let receive = async {
            let opened = self.transport.open(self.endpoint.chat_url(), access.headers.clone(), self.body(asked)).await;
            received.answered_at = Some(Instant::now());
            let mut events = opened.map_err(Interruption::Transport)?;
            while let Some(event) = events.next().await {
                let event = match event {
                    // The answer is whole; at most the count of its tokens is missing.
                    Err(_) if received.ending.is_some() => break,
                    event => event.map_err(Interruption::Transport)?,
                };
                if let Some(refusal) = Refusal::within(&event) {
                    return Err(Interruption::Transport(OpenAIError::Boxed(refusal.into())));
                }
                self.endpoint.protocol.codec().read(&event, received);
                if [received.text.len(), received.kept, received.other_tokens, received.refusal.len()]
                    .into_iter()
                    .any(|size| size > LONGEST_ANSWER)
                {
                    return Err(Interruption::Endless);
                }
                if let Some(live) = &mut live {
                    live.advance(&received.text);
                    received.streamed = live.shown.len();
                }
            }
            Ok(())
        };
        match tokio::time::timeout(timeout, receive).await {
            Ok(Ok(())) => {}
            Ok(Err(Interruption::Transport(error))) => return Err(self.sort(&error, (request, asked), received)),
            Ok(Err(Interruption::Endless)) => {
                return Err(Failure::unusable(format!(
                    "{name} was stopped after {} MiB of an answer that did not end; check the server, or use another model",
                    LONGEST_ANSWER >> 20
                )));
            }
            // The answer is whole, and the server has only not closed its stream.
            Err(_) if received.ending.is_some() => {}
            Err(_) => {
                return Err(Failure::outage(format!(
                    "{name} did not finish in {} s; if it is always this slow, raise `timeout_seconds` under `[models]`, or where a role sets it",
                    timeout.as_secs()
                )));
            }
        }
        self.check_ending(asked, received)?;
        let message = self.message(request, &marks, received);
        if let Some(live) = &mut live {
            live.finish(&message.content);
            received.streamed = live.shown.len();
        }
        Ok(message)
    }

    fn body(&self, asked: &Asked<'_>) -> Value {
        self.endpoint.protocol.codec().body(asked)
    }

    fn check_ending(&self, asked: &Asked<'_>, received: &Received) -> Result<(), Failure> {
        let name = &self.endpoint.name;
        if !received.refusal.is_empty() {
            return Err(Failure::fatal(format!("{name} refused: {}", received.secret.redact(&received.refusal))));
        }
        let Some((ending, reason)) = &received.ending else {
            return Err(Failure::outage(format!("the answer of {name} broke off before it was finished")));
        };
        let reason = received.secret.redact(reason);
        Err(match ending {
            _ if has_dropped_input(&asked.request, received) => Failure::unusable(format!(
                "{name} read only a part of the prompt; raise OLLAMA_CONTEXT_LENGTH on its server, and set its `context_tokens` under `[models.known]` to the same"
            )),
            Ending::Finished => return Ok(()),
            Ending::OutOfRoom => Failure::unusable(format!("the answer of {name} was cut off at its token limit"))
                .because(Cause::OutOfRoom),
            Ending::ContextFull => Failure::unusable(format!(
                "the answer of {name} was cut off, since its context is full; shorten the input, or use a model with a larger one"
            )),
            Ending::Filtered => {
                Failure::fatal(format!("the content filter of {name} stopped the answer ({reason}); reword the input"))
            }
            Ending::Malformed => {
                Failure::bad_answer(format!("{name} wrote what its provider could not read ({reason})"))
            }
            Ending::Failed => Failure::outage(format!("{name} failed while answering")),
            Ending::Unknown => Failure::unusable(format!(
                "{name} stopped with the reason `{reason}`, which does not mean a finished answer; retry the run, or use another model"
            )),
        })
    }

    fn message(&self, request: &Request, marks: &Marks<'_>, received: &mut Received) -> Message {
        let parted = marks.part(&received.text);
        self.learnt().begins_in_reasoning = parted.began_unmarked;
        let (mut tool_calls, parts) =
            self.endpoint.protocol.codec().close(std::mem::take(&mut received.parts).into_values().collect());
        // Some servers give no id, and some number each turn's calls from the start.
        let earlier = request.messages.iter().flat_map(Message::tool_calls).map(|call| call.id.clone());
        let mut taken: BTreeSet<String> = earlier.collect();
        let is_named_in_parts = matches!(self.endpoint.protocol, Protocol::Responses | Protocol::Messages);
        for call in tool_calls.iter_mut().filter(|_| !is_named_in_parts) {
            if call.id.is_empty() || taken.contains(&call.id) {
                call.id = portable_id(&format!("call {}", taken.len()));
            }
            taken.insert(call.id.clone());
        }
        let parts = received.secret.redact_answer(&parts.to_string());
        let native = request.is_turn.then(|| Native { owner: self.owner.clone(), parts });
        Message { tool_calls, native, ..Message::assistant(received.secret.redact_answer(&parted.answer)) }
    }

    fn sort(&self, error: &OpenAIError, (request, asked): (&Request, &Asked<'_>), received: &mut Received) -> Failure {
        let (name, has_begun) = (
            &self.endpoint.name,
            received.counted.is_some() || received.kept + received.other_tokens + received.text.len() > 0,
        );
        let Some(refusal) = refusal(error) else {
            if matches!(error, OpenAIError::Reqwest(error) if error.is_connect()) {
                received.count_as_free();
            }
            let cause: String = received.secret.redact(&error_chain(error)).chars().take(600).collect();
            return Failure::outage(format!(
                "cannot get an answer from {name}: {cause}. Check the network and the provider's base URL"
            ));
        };
        let failure = refusal.sort(name, self.endpoint.preset, &received.secret);
        if has_begun || refusal.follows_an_answer() {
            return failure;
        }
        received.count_as_free();
        let was_sent = |feature: &Feature| {
            let without = asked.without.iter().copied().chain([*feature]).collect();
            self.body(&self.adapt(request, asked.facts, &without)) != self.body(asked)
        };
        match adapting::suspects(refusal, self.endpoint.protocol, request.schema.as_ref()).into_iter().find(was_sent) {
            Some(feature) => failure.because(Cause::Refused(feature)),
            None => failure,
        }
    }
}

/// Ollama cuts a prompt to its context, which is a power of two, and only its count of tokens shows that.
fn has_dropped_input(request: &Request, received: &Received) -> bool {
    let bytes: usize = request.messages.iter().map(|message| message.content.len()).sum();
    let Some(read) = received
        .counted
        .map(|used| used.input as usize)
        .filter(|read| *read >= 1024 && received.may_have_dropped_input)
    else {
        return false;
    };
    let is_full = read.is_power_of_two() || (read + 1).is_power_of_two();
    bytes > read * if is_full { 3 } else { 8 }
}
