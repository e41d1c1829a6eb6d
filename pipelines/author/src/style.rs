//! Choosing the examples of the blog's voice.

use std::collections::BTreeSet;

use tidegate_engine::StepResult;
use tidegate_models::{Error, Search};
use tidegate_pipelines::{
    documents::STYLE,
    language,
    text::{count_words, sentences},
};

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
/// A caption or a sign-off shows little of a voice.
const FEWEST_WORDS: usize = 12;
/// A text that was read with no breaks in it is one paragraph. The built-in model reads slowly.
const MOST_WORDS: usize = 300;
const MOST_WORDS_FOR_THE_BUILT_IN: usize = 120;

pub(crate) async fn pick(ctx: Ctx, state: State) -> StepResult<Next> {
    let articles = collection_for_run(&ctx, STYLE).await?.count(ctx.pool()).await?;
    if articles >= ENOUGH_ARTICLES || state.small_corpus_confirmed {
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

/// The paragraphs nearest to the topic: those in the run's language first, then the blog's own before others'.
async fn fragments(ctx: &Ctx, state: &State) -> Result<Vec<String>, Error> {
    let models = &ctx.services().models;
    let (wanted, most_words) = match models.role(DRAFT_ROLE).is_builtin() {
        true => (*FRAGMENTS.start(), MOST_WORDS_FOR_THE_BUILT_IN),
        false => (*FRAGMENTS.end(), MOST_WORDS),
    };
    let corpus = collection_for_run(ctx, STYLE).await?;
    let topic = models.embedder().embed_one(&state.brief.topic).await?;
    let language = state.brief.language_code();

    let (mut chosen, mut slight) = (Vec::new(), Vec::new());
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
        let hits = corpus.search(ctx.pool(), search).await?;
        let texts = corpus
            .get(ctx.pool(), &Vec::from_iter(BTreeSet::from_iter(hits.iter().map(|hit| hit.key.clone()))))
            .await?;
        for hit in &hits {
            // A chunk may begin and end anywhere.
            let pieces = Vec::from_iter(hit.text.split("\n\n").map(str::trim).filter(|piece| !piece.is_empty()));
            let paragraphs = texts.iter().filter(|text| text.key == hit.key).flat_map(|text| text.text.split("\n\n"));
            let touched = paragraphs.filter(|paragraph| pieces.iter().any(|piece| paragraph.contains(piece)));
            let best = touched.max_by_key(|paragraph| {
                (is_an_example(paragraph), count_words(paragraph) <= most_words, paragraph.len())
            });
            let Some(best) = best.map(|paragraph| first_sentences(paragraph, most_words)) else { continue };
            let list = if is_an_example(&best) { &mut chosen } else { &mut slight };
            if list.len() < wanted && !list.contains(&best) {
                list.push(best);
            }
        }
    }
    slight.truncate(FRAGMENTS.start().saturating_sub(chosen.len()));
    Ok([chosen, slight].concat())
}

/// Whether `paragraph` stands by itself, as one that leads into a list or goes on after a piece of code does not.
fn is_an_example(paragraph: &str) -> bool {
    let ends = paragraph
        .trim_end()
        .trim_end_matches(['"', '”', '’', '»', ')'])
        .ends_with(['.', '!', '?', '…', '。', '！', '？', '।']);
    ends && !paragraph.starts_with(char::is_lowercase) && count_words(paragraph) >= FEWEST_WORDS
}

/// As many as have `most_words`, and at least one.
fn first_sentences(paragraph: &str, most_words: usize) -> String {
    let mut words = 0;
    let kept = sentences(paragraph).into_iter().take_while(|sentence| {
        let is_first = words == 0;
        words += count_words(sentence);
        is_first || words <= most_words
    });
    Vec::from_iter(kept).join(" ")
}
