//! Summarised items: put together for the digest, and kept in the archive.

use chrono::Utc;
use sqlx::types::Json;
use tidegate_engine::{BranchResult, StepError, StepResult};
use tidegate_models::{Change, Collection, Document, Error};
use tidegate_sources::{as_url, fetch::shown};

use crate::{
    contract::Item,
    entries::{self, Entry},
    names::NEWS,
    nodes::SELECT,
    origin::{Gap, MAIL},
    services::Ctx,
    state::{Next, State, Story},
    summaries,
    summary::{ArticleType, Kept},
};

const ITEMS_PER_BATCH: usize = 100;

pub(crate) async fn persist(ctx: Ctx, mut state: State, summaries: Vec<BranchResult<String>>) -> StepResult<Next> {
    let mut faults = Vec::new();
    for (story, summary) in state.stories.iter_mut().zip(summaries) {
        match summary {
            Ok(key) => story.summary_key = Some(key),
            Err(error) => faults.push((story.lead.clone(), "summary_error", error.message)),
        }
    }
    // Nothing is lost by failing, and a retry takes all of them up again.
    if let Some((.., cause)) = faults.first().filter(|_| faults.len() == state.stories.len()) {
        return Err(StepError::fatal(format!("none of the {} items could be summarised: {cause}", faults.len())));
    }
    state.stories.retain(|story| story.summary_key.is_some());
    for stories in state.stories.chunks(ITEMS_PER_BATCH) {
        let items = items(&ctx, stories).await?;
        if store(&ctx, &items).await.is_ok() {
            state.persisted += items.len();
            continue;
        }
        for (story, item) in stories.iter().zip(items) {
            match store(&ctx, &[item]).await {
                Ok(()) => state.persisted += 1,
                Err(Error::Engine(error)) if error.is_transient() => return Err(error.into()),
                Err(error) => faults.push((story.lead.clone(), "persist_error", error.to_string())),
            }
        }
    }
    let entries = entries::read(&ctx, Vec::from_iter(faults.iter().map(|(key, ..)| key)), 0).await?;
    state.generated_at = Utc::now();
    state.errors.extend(faults.iter().map(|(key, kind, cause)| {
        let entry = entries.get(key);
        let name = entry.and_then(|entry| entry.url.as_ref().or(entry.title.as_ref())).unwrap_or(&key.1);
        let (source_type, source_id) =
            entry.map(|entry| (entry.source_type.clone(), entry.source_id.clone())).unwrap_or_default();
        Gap {
            source_type,
            source_id: as_url(&source_id).map_or(source_id, |feed| shown(&feed)),
            error_type: (*kind).to_owned(),
            error_message: format!("{name}: {cause}"),
            title: entry.and_then(|entry| entry.title.clone()),
            url: entry.and_then(|entry| entry.url.clone()),
            timestamp: state.generated_at,
        }
    }));
    Ok(Next::node(SELECT, state))
}

/// The items of `stories`, in their order.
pub(crate) async fn items(ctx: &Ctx, stories: &[Story]) -> StepResult<Vec<Item>> {
    let entries = entries::read(ctx, Vec::from_iter(stories.iter().flat_map(Story::entries)), 0).await?;
    let keys = Vec::from_iter(stories.iter().filter_map(|story| story.summary_key.as_deref()));
    let mut summaries = summaries::read(ctx, &keys).await?;
    let item = |story: &Story| {
        let (Kept { summary, basis, link_error }, processed_at) = summaries.remove(story.summary_key.as_ref()?)?;
        let entries: Vec<&Entry> = story.entries().filter_map(|key| entries.get(key)).collect();
        let distinct = |field: fn(&Entry) -> Option<&String>| {
            entries.iter().filter_map(|entry| field(entry)).fold(Vec::new(), |mut values, value| {
                values.extend((!values.contains(value)).then(|| value.clone()));
                values
            })
        };
        Some(Item {
            item_id: entries.first()?.identity.clone(),
            title: summary.title,
            summary: summary.summary.join("\n\n"),
            key_points: summary.key_points,
            topics: summary.topics,
            article_type: if matches!(summary.article_type, ArticleType::News) { "news" } else { "tutorial" }
                .to_owned(),
            original_urls: distinct(|entry| entry.url.as_ref()),
            source_types: distinct(|entry| Some(&entry.source_type)),
            senders: distinct(|entry| {
                entry.author.as_ref().or(Some(&entry.source_id)).filter(|_| entry.source_type == MAIL)
            }),
            sources: distinct(|entry| Some(&entry.source_id)).len(),
            interest: summary.interest,
            basis,
            link_error,
            published_at: entries.iter().map(|entry| entry.published_at).min()?,
            processed_at,
        })
    };
    let items: Option<Vec<Item>> = stories.iter().map(item).collect();
    items.ok_or_else(|| StepError::fatal("some of this run's items are no longer stored; start a new run"))
}

/// It has a transaction of its own, since a step's would be too short for thousands of items. Doing it twice changes nothing.
async fn store(ctx: &Ctx, items: &[Item]) -> Result<(), Error> {
    if ctx.is_sandboxed() {
        return Ok(());
    }
    let (news, services, mut embedded) = (Collection::new(ctx.tenant(), NEWS), ctx.services(), Vec::new());
    if services.config.embeddings {
        let documents: Vec<Document> = items.iter().map(document).collect();
        let changes = news.changes(ctx.pool(), &documents).await?;
        let changed = documents.into_iter().zip(changes).filter(|(_, change)| *change != Change::Unchanged);
        embedded = services.models.embedder().embed_documents(changed.map(|(document, _)| document).collect()).await?;
    }
    let mut tx = ctx.pool().begin().await?;
    sqlx::query(
        "INSERT INTO tidegate.news_items AS i (tenant, item_id, title, summary, key_points, topics, article_type, original_urls,
                                               source_types, published_at, processed_at)
         SELECT $1, item_id, title, summary, key_points, topics, article_type, original_urls, source_types, published_at, processed_at
         FROM jsonb_populate_recordset(NULL::tidegate.news_items, $2) ORDER BY item_id
         ON CONFLICT (tenant, item_id) DO UPDATE
         SET title = excluded.title, summary = excluded.summary, key_points = excluded.key_points, topics = excluded.topics,
             article_type = excluded.article_type, original_urls = excluded.original_urls, source_types = excluded.source_types,
             processed_at = excluded.processed_at
         WHERE (i.processed_at, i.original_urls, i.source_types) <> (excluded.processed_at, excluded.original_urls, excluded.source_types)",
    )
    .bind(ctx.tenant())
    .bind(Json(items))
    .execute(&mut *tx)
    .await?;
    news.store(&mut tx, &embedded).await?;
    Ok(tx.commit().await?)
}

fn document(item: &Item) -> Document {
    Document::new(&item.item_id, &item.title, &format!("{}\n\n{}", item.title, item.summary))
        .with("item_id", item.item_id.as_str())
        .with("date", item.published_at.date_naive().to_string().as_str())
        .with("url", item.original_urls.first().map(String::as_str))
        .with("topic", item.topics.first().map(String::as_str))
}
