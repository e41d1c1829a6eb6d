//! Has the blog written this already?

use tidegate_engine::StepResult;
use tidegate_models::{Collection, Error, Search};
use tidegate_pipelines::text::one_line;

use crate::{
    contract::{Confirmation, ConfirmationAction, DuplicateWarning, EarlierArticle},
    editor::About,
    log::RELATED,
    names::{NAME, TOPICS},
    nodes::{DUPLICATE_WARNING, REOPEN, RESEARCH},
    prompts::PROMPTS,
    services::Ctx,
    state::{Next, State},
    style,
};

const MOST_SHOWN: usize = 3;

pub(crate) async fn check(ctx: Ctx, mut state: State) -> StepResult<Next> {
    // Here, since the run may wait at a gate for days before it uses one.
    ctx.services().models.prompts().pin(&ctx, &PROMPTS).await?;
    if state.brief.revises.is_some() {
        return Ok(Next::node(REOPEN, state));
    }
    if state.brief.language.is_none() {
        state.brief.language = style::likeliest_language(&ctx, &state.brief).await.map_err(Error::in_step)?;
        ctx.progress(format!("Writing in {}. To choose another, give `language`.", state.brief.language_name()));
    }
    let threshold = ctx.services().config.duplicate_threshold;
    let nearest = nearest(&ctx, &state.brief.topic).await.map_err(Error::in_step)?;
    let Some(earlier) = nearest.into_iter().next().filter(|earlier| earlier.score >= threshold) else {
        return Ok(Next::node(RESEARCH, state));
    };
    let what = if earlier.in_progress { "Another run is writing" } else { "The blog already has" };
    let message = format!(
        "{what} an article on a very similar topic. Approve to write this one anyway, or reject to end the run."
    );
    Ok(Next::gate_with(
        DUPLICATE_WARNING,
        DuplicateWarning { message, topic: state.brief.topic.clone(), earlier, threshold },
        ctx.services().config.gates.terms(Confirmation::REJECT),
        state,
    ))
}

pub(crate) async fn warning_decided(_: Ctx, mut state: State, decision: Confirmation) -> StepResult<Next> {
    state.editor.note(decision.note, About::Article);
    Ok(match decision.action {
        ConfirmationAction::Approve => Next::node(RESEARCH, state),
        ConfirmationAction::Reject => state.abandon(),
    })
}

pub(crate) async fn similar_articles(ctx: &Ctx, topic: &str) -> StepResult<Vec<EarlierArticle>> {
    let nearest = nearest(ctx, topic).await.map_err(Error::in_step)?;
    Ok(nearest.into_iter().filter(|earlier| earlier.score > RELATED).take(MOST_SHOWN).collect())
}

/// Logged articles and earlier runs that have not ended, nearest first.
async fn nearest(ctx: &Ctx, topic: &str) -> Result<Vec<EarlierArticle>, Error> {
    let embedder = ctx.services().models.embedder();
    let vector = embedder.embed_one(topic).await?;

    // Runs are read before the log, so that one which finishes in between is seen in one or both.
    // Only earlier runs count: of two editors who start together, the second is warned.
    let mut runs = ctx.client().unfinished_inputs(NAME).await?;
    runs.retain(|(run, _, input)| *run < ctx.run_id() && input["revises"].is_null());
    let topics: Vec<String> =
        runs.iter().map(|(.., input)| one_line(input["topic"].as_str().unwrap_or_default())).collect();
    let vectors = embedder.embed(topics.clone()).await?;
    let logged = Collection::new(ctx.tenant(), TOPICS)
        .search(ctx.pool(), Search::nearest(&vector, MOST_SHOWN).per_document(1))
        .await?;

    let mut found: Vec<EarlierArticle> = Vec::new();
    found.extend(logged.iter().map(|hit| {
        let field = |name: &str| hit.field(name).map(str::to_owned);
        EarlierArticle {
            title: hit.title.clone(),
            date: field("date"),
            score: rounded(hit.score),
            in_progress: false,
            url: ctx.services().config.address_of(hit.field("url"), hit.field("slug")),
            run_id: field("run_id"),
        }
    }));
    for (((run, begun, _), title), other) in runs.into_iter().zip(topics).zip(vectors) {
        let run_id = Some(run.to_string());
        if !logged.iter().any(|hit| hit.field("run_id") == run_id.as_deref()) {
            let (date, score) = (Some(begun.date_naive().to_string()), rounded(vector.similarity(&other)));
            found.push(EarlierArticle { title, date, score, in_progress: true, url: None, run_id });
        }
    }
    found.sort_by(|a, b| b.score.total_cmp(&a.score));
    Ok(found)
}

/// The score that is shown is the one that is compared, and the same topic scores exactly 1.
fn rounded(score: f64) -> f64 {
    (score * 10_000.0).round() / 10_000.0
}
