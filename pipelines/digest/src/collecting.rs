//! A job for each source.

use chrono::{DateTime, Days};
use tidegate_engine::{OrFatal, StepError, StepResult};
use tidegate_pipelines::language::code_of;

use crate::{
    atom, entries,
    names::SUMMARY_ROLE,
    nodes::COLLECT,
    origin::{Collection, Source},
    services::Ctx,
    sources::{feed, mailbox},
    state::{Next, State},
    words::Words,
};

pub(crate) async fn plan(ctx: Ctx, mut state: State) -> StepResult<Next> {
    let (config, run) = (&ctx.services().config, ctx.client().run(ctx.run_id()).await?);
    state.sources = state.input.sources(config, ctx.tenant()).or_fatal()?;
    state.run_date = state.input.run_date().or_fatal()?.or(run.scheduled_for).unwrap_or(run.created_at);
    state.audience = atom::audience(run.schedule.as_deref(), run.project.as_deref());
    let language = state.input.language(config);
    if ctx.services().models.role(SUMMARY_ROLE).is_builtin() && language.is_some_and(|tag| code_of(tag) != "en") {
        return Err(StepError::fatal(
            "the built-in model writes only English; set TIDEGATE_MODEL, or ask for no `language`",
        ));
    }
    state.title = Words::of(language).title(state.run_date);
    let (run_date, days) = (state.run_date, state.input.backfill_days.unwrap_or(config.backfill_days));
    let since = (run_date - Days::new(days.into())).max(DateTime::UNIX_EPOCH);
    let until = state.input.window_end().or_fatal()?;
    let jobs: Vec<_> =
        state.sources.iter().cloned().map(|source| Collection { source, since, run_date, until }).collect();
    Ok(Next::fan_out(COLLECT, jobs, state))
}

/// It stores what it read at once, and not with its step: doing so twice changes nothing.
pub(crate) async fn collect(ctx: Ctx, job: Collection) -> StepResult<Vec<String>> {
    match &job.source {
        Source::Feed(url) => feed::collect(&ctx, url, &job).await?,
        Source::Mailbox(name) => mailbox::collect(&ctx, name, &job).await?,
    }
    let until = job.until.unwrap_or(job.run_date + entries::CLOCK_SLACK);
    let ids = entries::listed_within(&ctx, &job.source.key(), job.since, until).await?;
    ctx.progress(format!("{}: {} in the window", job.source.id(), ids.len()));
    Ok(ids)
}
