//! One call to one model: fitted to its context, within its limits and the budgets, and entered in the ledger.

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use serde_json::{Map, Value, json};
use tidegate_engine::{SharedLimit, StepContext, StepResult, Usage};

use super::{
    Answer, Counted, Message, Request,
    failure::{Failure, Remedy},
    fitting::estimate,
    hosted::Hosted,
};
use crate::{Error, ModelFacts, Readiness, builtin::BuiltIn};

/// The cap on an answer where a budget or a limit needs one and nothing names it.
const DEFAULT_MAX_TOKENS: u32 = 4096;
/// How long a call waits for our own rate limit before its step gives up the slot.
const PATIENCE: Duration = Duration::from_secs(1);

/// One model of a chain.
pub(crate) struct Link {
    pub name: String,
    pub backend: Backend,
    pub facts: ModelFacts,
    pub limit: SharedLimit,
    pub temperature: Option<f64>,
}

pub(crate) enum Backend {
    Hosted(Box<Hosted>),
    BuiltIn(Arc<BuiltIn>),
}

/// What the ledger keeps of a call beside its figures.
pub(super) struct Entry<'a> {
    pub about: &'a Map<String, Value>,
    pub logs_messages: bool,
}

impl Link {
    pub(super) async fn prepare(&self) -> Result<(), Error> {
        match &self.backend {
            Backend::Hosted(hosted) => hosted.check_key(),
            Backend::BuiltIn(builtin) => builtin.files().await.map(drop),
        }
    }

    pub async fn probe(&self) -> Readiness {
        match &self.backend {
            Backend::Hosted(hosted) => hosted.endpoint.probe(&hosted.model).await,
            Backend::BuiltIn(builtin) => builtin.source.probe(),
        }
    }

    /// The outer error ends the step, as a wait for our own limit or a budget does. The inner one is this model's.
    pub(super) async fn call(
        &self,
        ctx: &StepContext,
        asked: &Request,
        entry: &Entry<'_>,
    ) -> StepResult<Result<String, Failure>> {
        self.prepare().await.map_err(Error::in_step)?;
        let mut request = Request { temperature: self.temperature.or(asked.temperature), ..asked.clone() };
        request.max_tokens = asked.max_tokens.into_iter().chain(self.facts.max_output_tokens).min();
        let (Backend::Hosted(hosted), Some(schema)) = (&self.backend, &asked.schema) else {
            return self.fit_and_send(ctx, request, entry).await;
        };
        if hosted.needs_schema_in_prompt() {
            let demand =
                format!("Answer with one JSON object, and nothing else, that fits this JSON Schema:\n{schema}");
            // Some chat templates take only one system message.
            match request.messages.first_mut().filter(|first| first.role == "system") {
                Some(system) => system.content = format!("{}\n\n{demand}", system.content),
                None => request.messages.insert(0, Message { role: "system", content: demand }),
            }
        }
        self.fit_and_send(ctx, request, entry).await
    }

    async fn fit_and_send(
        &self,
        ctx: &StepContext,
        mut request: Request,
        entry: &Entry<'_>,
    ) -> StepResult<Result<String, Failure>> {
        let mut about = entry.about.clone();
        if let Some(context) = self.facts.context_tokens {
            let Some(removed) = request.fit(context.saturating_sub(self.cap(&request))) else {
                let message = format!(
                    "the prompt cannot be fitted to the {context} tokens of {}; check its `context_tokens`",
                    self.name
                );
                return Ok(Err(Failure::unusable(message)));
            };
            if removed > 0 {
                ctx.progress(format!(
                    "{removed} characters were cut from the middle of the prompt, to fit the context of {}",
                    self.name
                ));
                about.insert("cut_characters".to_owned(), removed.into());
            }
        }
        let entry = Entry { about: &about, ..*entry };
        loop {
            if let Some(time) = ctx.held_back(&self.limit).await? {
                return Ok(Err(Failure::wait(
                    time,
                    format!("{} has asked for a pause of {:.0} s more", self.name, time.as_secs_f64().ceil()),
                )));
            }
            let answer = match self.send(ctx, &mut request, &entry).await? {
                Ok(answer) => answer,
                Err(unpriced) => return Ok(Err(unpriced)),
            };
            if answer.refuses_temperature && request.temperature.take().is_some() {
                ctx.progress(format!("{} takes no temperature, so its own is used", self.name));
                continue;
            }
            if let Some(failure) =
                answer.text.as_ref().err().filter(|failure| failure.falls_back && answer.streamed > 0)
            {
                ctx.retract_tokens(answer.streamed, &failure.message);
            }
            return Ok(answer.text);
        }
    }

    /// The most tokens that the answer gets.
    fn cap(&self, request: &Request) -> u32 {
        request.max_tokens.unwrap_or_else(|| {
            self.facts.context_tokens.map_or(DEFAULT_MAX_TOKENS, |context| DEFAULT_MAX_TOKENS.min(context / 4))
        })
    }

    async fn send(
        &self,
        ctx: &StepContext,
        request: &mut Request,
        entry: &Entry<'_>,
    ) -> StepResult<Result<Answer, Failure>> {
        let (cap, mut worst_case) = (self.cap(request), Usage::of(&self.name));
        (worst_case.input_tokens, worst_case.output_tokens) = (request.most_tokens(), cap);
        (worst_case.cost_usd, worst_case.detail) = (self.facts.cost(request.most_tokens(), cap), entry.about.clone());
        let reservation = match ctx.reserve(&worst_case).await {
            Err(unpriced) if unpriced.is_fatal() => return Ok(Err(Failure::unusable(unpriced.to_string()))),
            other => other?,
        };
        let expected = u64::from(request.estimated_tokens()) + u64::from(cap);
        let permit = match ctx.acquire_amount(&self.limit, expected, PATIENCE).await {
            Ok(permit) => permit,
            Err(waiting) => return reservation.withdraw().await.and(Err(waiting)),
        };
        if reservation.is_binding() || self.facts.tokens_per_minute.is_some() {
            request.max_tokens = Some(cap);
        }

        let began = Instant::now();
        let mut answer = match &self.backend {
            Backend::Hosted(hosted) => hosted.answer(ctx, request).await,
            Backend::BuiltIn(builtin) => builtin.answer(ctx, request).await,
        };
        answer.text = answer.text.and_then(|text| match text.trim() {
            "" => Err(Failure::bad_answer(format!("{} gave an empty answer", self.name))),
            text => Ok(text.to_owned()),
        });
        // First of all, so that no other worker meets the same refusal.
        if let Err(Failure { remedy: Remedy::Wait(time), .. }) = &answer.text {
            ctx.hold_back(&self.limit, *time).await?;
        }

        let guess = match reservation.is_binding() {
            true => Counted { input: worst_case.input_tokens, output: cap, cost: None },
            false => Counted {
                input: request.estimated_tokens(),
                output: u32::try_from(estimate(&answer.raw)).unwrap_or(cap),
                cost: None,
            },
        };
        let Counted { input, output, cost } = answer.counted.unwrap_or(guess);
        let mut usage = worst_case;
        (usage.input_tokens, usage.output_tokens, usage.cost_usd) =
            (input, output, cost.or(self.facts.cost(input, output)));
        (usage.is_estimate, usage.duration) = (answer.counted.is_none(), Some(began.elapsed()));
        usage
            .detail
            .extend(answer.text.as_ref().err().map(|failure| ("error".to_owned(), failure.message.as_str().into())));
        if entry.logs_messages {
            usage.detail.extend([
                ("messages".to_owned(), json!(request.messages)),
                ("answer".to_owned(), answer.raw.as_str().into()),
            ]);
        }
        let prompts = entry.about.get("prompts").unwrap_or(&Value::Null);
        tracing::info!(model = self.name, %prompts, input, output, answered = answer.text.is_ok(), "called a model");
        reservation.settle(usage).await?;
        permit
            .release(u64::from(input) + u64::from(output), answer.answered_at.map_or(began.elapsed(), |at| at - began))
            .await?;
        Ok(Ok(answer))
    }
}
