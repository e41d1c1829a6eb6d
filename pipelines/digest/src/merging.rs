//! From every source's entries to stories, each told once.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet, HashMap, HashSet},
};

use serde_json::json;
use tidegate_engine::{BranchResult, StepError, StepResult};
use tidegate_models::Error;
use tidegate_pipelines::text::mentions;
use unicode_segmentation::UnicodeSegmentation;

use crate::{
    entries::{self, Entry, EntryKey},
    names::SUMMARY_ROLE,
    nodes::SUMMARIZE,
    services::Ctx,
    state::{Next, State, Story},
    summarizing::Assignment,
};

/// About what the embedding model reads.
const OPENING_CHARACTERS: i32 = 500;
const EMBEDDED_PER_BATCH: usize = 128;

pub(crate) async fn deduplicate(
    ctx: Ctx,
    mut state: State,
    collected: Vec<BranchResult<Vec<String>>>,
) -> StepResult<Next> {
    let (mut keys, services) = (Vec::new(), ctx.services());
    let losses = entries::losses(&ctx, &Vec::from_iter(state.sources.iter().map(|source| source.key()))).await?;
    let mut partial = Vec::new();
    for (source, result) in state.sources.iter().zip(collected) {
        let lost = losses.get(&source.key()).filter(|_| result.is_ok());
        partial.extend(lost.into_iter().flatten().map(|loss| source.gap(loss)));
        match result {
            Ok(ids) => keys.extend(std::iter::repeat(source.key()).zip(ids).map(|(source, id)| EntryKey(source, id))),
            Err(error) => state.errors.push(source.gap(&error.message)),
        }
    }
    state.failed_sources = state.errors.len();
    if state.failed_sources == state.sources.len() {
        let causes = Vec::from_iter(state.errors.iter().take(5).map(|gap| gap.error_message.as_str()));
        return Err(StepError::fatal(format!(
            "none of the {} sources could be read: {}",
            state.sources.len(),
            causes.join(" | ")
        )));
    }
    state.errors.append(&mut partial);
    let mut by_id: BTreeMap<String, Vec<Entry>> = BTreeMap::new();
    for entry in entries::read(&ctx, &keys, OPENING_CHARACTERS).await?.into_values() {
        by_id.entry(entry.identity.clone()).or_default().push(entry);
    }
    let mut groups: Vec<Vec<Entry>> = by_id.into_values().collect();
    groups.iter_mut().for_each(|group| longest_first(group));
    // Oldest first, so that a story keeps its members as later reports of it come in.
    groups.sort_by_key(|group| earliest(group));
    if services.config.embeddings {
        let (vectors, threshold) = (vectors(&ctx, &groups).await?, services.config.merge_threshold as f32);
        groups = tokio::task::spawn_blocking(move || merge_alike(groups, vectors, threshold)).await?;
    }
    if state.input.only_new {
        let published = sqlx::query_scalar(
            "SELECT item_id FROM tidegate.news_published WHERE (tenant, audience) = ($1, $2) AND item_id = ANY($3)",
        );
        let published = published
            .bind(ctx.tenant())
            .bind(&state.audience)
            .bind(Vec::from_iter(groups.iter().flatten().flat_map(Entry::ids)))
            .fetch_all(ctx.pool())
            .await?;
        let published: HashSet<String> = published.into_iter().collect();
        groups.retain(|group| group.iter().flat_map(Entry::ids).all(|id| !published.contains(id)));
    }
    let story = |group: &Vec<Entry>| Story {
        lead: group[0].key(),
        others: group[1..].iter().map(Entry::key).collect(),
        summary_key: None,
    };
    state.stories = groups.iter().rev().map(story).collect();
    ctx.progress(format!("{} items make {} stories", keys.len(), state.stories.len()));
    if !state.stories.is_empty() {
        // A missing key shows here once, and not at every item.
        services.models.role(SUMMARY_ROLE).prepare().await.map_err(Error::in_step)?;
    }
    let assign = |story: &Story| Assignment {
        entry: story.lead.clone(),
        others: story.others.clone(),
        topics: state.input.topics.clone(),
        interests: state.input.interests.clone(),
        language: state.input.language.clone(),
    };
    Ok(Next::fan_out(SUMMARIZE, Vec::from_iter(state.stories.iter().map(assign)), state))
}

fn longest_first(group: &mut [Entry]) {
    group.sort_by_cached_key(|entry| (Reverse(entry.length), entry.item_id.clone(), entry.source.clone()));
}

fn earliest(group: &[Entry]) -> Option<chrono::DateTime<chrono::Utc>> {
    group.iter().map(|entry| entry.published_at).min()
}

/// A unit vector for each group's first entry. It is kept with the entry, so only new ones are embedded.
async fn vectors(ctx: &Ctx, groups: &[Vec<Entry>]) -> StepResult<Vec<Vec<f32>>> {
    let (embedder, keys) =
        (ctx.services().models.embedder(), Vec::from_iter(groups.iter().map(|group| group[0].key())));
    let (sources, ids) = entries::columns(&keys);
    let stored = sqlx::query_as(
        "SELECT item_id, embedding FROM unnest($2::text[], $3::text[]) AS k (source, item_id)
         JOIN tidegate.news_entries USING (source, item_id) WHERE tenant = $1 AND embedded_by = $4",
    );
    let stored = stored.bind(ctx.tenant()).bind(sources).bind(ids).bind(embedder.name()).fetch_all(ctx.pool()).await?;
    let mut vectors: HashMap<String, Vec<f32>> = stored.into_iter().collect();
    let missing =
        Vec::from_iter(groups.iter().map(|group| &group[0]).filter(|entry| !vectors.contains_key(&entry.item_id)));
    for batch in missing.chunks(EMBEDDED_PER_BATCH) {
        let texts =
            batch.iter().map(|entry| format!("{}. {}", entry.title.as_deref().unwrap_or_default(), entry.content));
        let mut rows = Vec::new();
        for (entry, embedding) in batch.iter().zip(embedder.embed(texts.collect()).await.map_err(Error::in_step)?) {
            let length = dot(embedding.values(), embedding.values()).sqrt().max(f32::MIN_POSITIVE);
            let unit: Vec<f32> = embedding.values().iter().map(|value| value / length).collect();
            rows.push(json!({ "source": entry.source, "item_id": entry.item_id, "embedding": unit }));
            vectors.insert(entry.item_id.clone(), unit);
        }
        let keep = sqlx::query(
            "UPDATE tidegate.news_entries e SET embedding = n.embedding, embedded_by = $2
             FROM jsonb_populate_recordset(NULL::tidegate.news_entries, $3) n WHERE (e.tenant, e.source, e.item_id) = ($1, n.source, n.item_id)",
        );
        keep.bind(ctx.tenant()).bind(embedder.name()).bind(json!(rows)).execute(ctx.pool()).await?;
    }
    Ok(keys.iter().map(|EntryKey(_, id)| vectors.remove(id).unwrap_or_default()).collect())
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// Each group joins the likest story before it, measured against that story's first report, so that
/// no chain of small steps can join two different ones.
fn merge_alike(groups: Vec<Vec<Entry>>, vectors: Vec<Vec<f32>>, threshold: f32) -> Vec<Vec<Entry>> {
    let mut stories: Vec<(Vec<f32>, Vec<Entry>)> = Vec::new();
    for (mut group, vector) in groups.into_iter().zip(vectors) {
        let scored = stories.iter_mut().map(|(first, story)| (dot(first, &vector), story));
        let alike = scored.filter(|(score, story)| *score >= threshold && may_merge(story, &group));
        match alike.max_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, story)) => story.append(&mut group),
            None => stories.push((vector, group)),
        }
    }
    stories.into_iter().map(|(_, mut story)| (longest_first(&mut story), story).1).collect()
}

/// Embeddings hardly tell the parts of a series apart, or one release from the next. So a source
/// must repeat itself word for word, and two titles that hold numbers must agree on them. Nor may
/// each title hold a name that the other report never mentions.
fn may_merge(story: &[Entry], group: &[Entry]) -> bool {
    let numbers = |entry: &Entry| -> BTreeSet<String> {
        let words =
            entry.title.as_deref().unwrap_or_default().split(|letter: char| !letter.is_ascii_digit() && letter != '.');
        words.map(|word| word.trim_matches('.').to_owned()).filter(|number| !number.is_empty()).collect()
    };
    let fit = |one: &Entry, other: &Entry| match (numbers(one), numbers(other)) {
        _ if one.title.is_none() && one.content.is_empty() => false,
        // A mail that was not split may hold more stories than its opening shows.
        _ if [one, other].iter().any(|entry| entry.is_a_whole_mail() && entry.length > OPENING_CHARACTERS) => false,
        _ if one.source_id == other.source_id => {
            let page = |entry: &Entry| entry.url.as_deref().and_then(|url| url.split('#').next()).map(str::to_owned);
            (&one.title, &one.content, one.length) == (&other.title, &other.content, other.length)
                && page(one) != page(other)
        }
        (ours, theirs) => {
            (ours.is_subset(&theirs) || theirs.is_subset(&ours))
                && !(has_own_name(one, other) && has_own_name(other, one))
        }
    };
    story.iter().all(|one| group.iter().all(|other| fit(one, other)))
}

/// In a title that capitalises most words, capitals mark no names.
fn has_own_name(one: &Entry, other: &Entry) -> bool {
    let words = Vec::from_iter(one.title.as_deref().unwrap_or_default().unicode_words().skip(1));
    let names = Vec::from_iter(words.iter().filter(|word| word.starts_with(char::is_uppercase)));
    let told = format!("{} {}", other.title.as_deref().unwrap_or_default(), other.content);
    names.len() * 2 <= words.len() && names.iter().any(|name| !mentions(&told, name))
}
