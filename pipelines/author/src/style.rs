//! Choosing the examples of the blog's voice.

use tidegate_engine::StepResult;
use tidegate_models::{Error, Search};
use tidegate_pipelines::{documents::STYLE, language, text::count_words};

use crate::{
    brief::Brief,
    checks::FRAGMENTS,
    collections::collection_for_run,
    contract::{Confirmation, ConfirmationAction, CorpusWarning},
    editor::About,
    names::DRAFT_ROLE,
    nodes::{CORPUS_WARNING, WRITE},
    services::Ctx,
    state::{Next, State},
};

const ENOUGH_ARTICLES: usize = 10;
/// A caption or a sign-off shows little of a voice, so fragments this short come last.
const SHORT_FRAGMENT_WORDS: usize = 12;

pub(crate) async fn pick(ctx: Ctx, state: State) -> StepResult<Next> {
    let articles = collection_for_run(&ctx, STYLE).await?.count(ctx.pool()).await?;
    if articles >= ENOUGH_ARTICLES {
        return go_on(&ctx, state).await;
    }
    let message = format!(
        "The style corpus has {articles} of the {ENOUGH_ARTICLES} articles that it should have, so the draft may not sound like the blog. \
         Approve to go on (what `tidegate import style` adds to the house corpus before then is used), or reject to end the run."
    );
    Ok(Next::gate_with(
        CORPUS_WARNING,
        CorpusWarning { message, articles, minimum: ENOUGH_ARTICLES },
        ctx.services().config.gates.terms(Confirmation::REJECT),
        state,
    ))
}

pub(crate) async fn warning_decided(ctx: Ctx, mut state: State, decision: Confirmation) -> StepResult<Next> {
    state.editor.note(decision.note, About::Article);
    match decision.action {
        ConfirmationAction::Approve => go_on(&ctx, State { small_corpus_confirmed: true, ..state }).await,
        ConfirmationAction::Reject => Ok(state.abandon()),
    }
}

async fn go_on(ctx: &Ctx, mut state: State) -> StepResult<Next> {
    state.fragments = fragments(ctx, &state).await.map_err(Error::in_step)?;
    Ok(Next::node(WRITE, state))
}

/// The topic's language. Where a few words of jargon leave that open, it is the blog's own, or else English.
pub(crate) async fn likeliest_language(ctx: &Ctx, brief: &Brief) -> Result<Option<String>, Error> {
    let candidates = language::candidates(&brief.query());
    if candidates.len() < 2 {
        return Ok(candidates.into_iter().next());
    }
    let topic = ctx.services().models.embedder().embed_one(&brief.topic).await?;
    let own_texts = Search::nearest(&topic, ENOUGH_ARTICLES).per_document(1).with("source_type", "own_text");
    let near = collection_for_run(ctx, STYLE).await?.search(ctx.pool(), own_texts).await?;
    let is_the_blogs = |code: &&String| near.iter().any(|hit| hit.field("language") == Some(code));
    let english = || candidates.iter().find(|code| *code == "en");
    Ok(english()
        .filter(is_the_blogs)
        .or_else(|| candidates.iter().find(is_the_blogs))
        .or_else(english)
        .or(candidates.first())
        .cloned())
}

/// The fragments nearest to the topic: those in the run's language first, then the blog's own before others'.
async fn fragments(ctx: &Ctx, state: &State) -> Result<Vec<String>, Error> {
    let models = &ctx.services().models;
    let wanted = if models.role(DRAFT_ROLE).is_builtin() { *FRAGMENTS.start() } else { *FRAGMENTS.end() };
    let corpus = collection_for_run(ctx, STYLE).await?;
    let topic = models.embedder().embed_one(&state.brief.topic).await?;
    let language = state.brief.language_code();

    let mut chosen: Vec<String> = Vec::new();
    for (language, source_type) in
        [(language.as_deref(), Some("own_text")), (language.as_deref(), None), (None, Some("own_text")), (None, None)]
    {
        if chosen.len() == wanted {
            break;
        }
        let filters = [("language", language), ("source_type", source_type)]
            .into_iter()
            .filter_map(|(field, value)| Some((field, value?)));
        let search =
            filters.fold(Search::nearest(&topic, wanted * 4), |search, (field, value)| search.with(field, value));
        let mut hits = corpus.search(ctx.pool(), search).await?;
        hits.sort_by_key(|hit| count_words(&hit.text) < SHORT_FRAGMENT_WORDS);
        for hit in hits {
            if chosen.len() < wanted && !chosen.contains(&hit.text) {
                chosen.push(hit.text);
            }
        }
    }
    Ok(chosen)
}
