//! `import` and `search`.

use serde_json::json;
use tidegate_engine::Page;
use tidegate_models::{Change, Collection, Document, Embedded, Search};
use tidegate_pipelines::{
    author,
    documents::{Found, Skipped},
    study::{self, BIBLE, BibleFile},
};

use crate::{
    app::App,
    cli::{DateOrder, Import, SourceType},
    failure::Failure,
    importing::{self, BUILT_IN},
    terminal::{self, view},
};

/// About how much text is embedded between two updates of the progress bar.
const BYTES_PER_BATCH: usize = 8_000;

pub async fn import(app: &App, import: Import) -> Result<(), Failure> {
    let name = import.collection.as_str();
    importing::check_name(name)?;
    if name == BIBLE {
        return import_bible(app, &import).await;
    }
    let order = import.date_order.map(|order| match order {
        DateOrder::Dmy => author::DateOrder::DayFirst,
        DateOrder::Mdy => author::DateOrder::MonthFirst,
    });
    let own = import.source_type == SourceType::OwnText;
    let Found { documents, skipped, .. } = importing::read(name, &import.places, own, order, &app.fetcher).await?;
    let client = app.client().await?;
    let collection = Collection::new(client.tenant(), name);
    let changes = collection.changes(client.pool(), &documents).await?;
    let changed = documents.iter().cloned().zip(&changes).filter(|(_, change)| **change != Change::Unchanged);
    let embedded = embed(app, name, changed.map(|(document, _)| document).collect()).await?;
    let mut transaction = client.pool().begin().await?;
    collection.store(&mut transaction, &embedded).await?;
    let removed = if import.replace { collection.keep_only(&mut transaction, &documents).await? } else { 0 };
    transaction.commit().await?;

    let count = |wanted: Change| changes.iter().filter(|change| **change == wanted).count();
    let (added, updated, unchanged) = (count(Change::Added), count(Change::Updated), count(Change::Unchanged));
    let total = collection.count(client.pool()).await?;
    let summary = json!({ "collection": name, "added": added, "updated": updated, "unchanged": unchanged, "removed": removed, "skipped": skipped, "documents": total });
    terminal::result(app.json, &summary, |_| {
        let removed = if import.replace { format!("{removed} removed, ") } else { String::new() };
        format!(
            "{}{name}: {added} added, {updated} updated, {unchanged} unchanged, {removed}{} skipped; it now holds {total}",
            view::skipped(&skipped),
            skipped.len()
        )
    });
    Ok(())
}

async fn import_bible(app: &App, import: &Import) -> Result<(), Failure> {
    let read =
        |place: &String| Ok(BibleFile::read(place, &super::files::read_bytes(place.as_ref())?, import.language)?);
    let files = import.places.iter().map(read).collect::<Result<Vec<_>, Failure>>()?;
    let skipped = Vec::from_iter(files.iter().flat_map(|file| file.skipped.clone()));
    let client = app.client().await?;
    let parts = study::import_bible(client.pool(), client.tenant(), files).await?;
    terminal::result(app.json, &json!({ "collection": BIBLE, "parts": parts, "skipped": skipped }), |_| {
        let unit =
            |part: &str| if part.len() == 2 { format!("verses in `{part}`") } else { "cross-references".to_owned() };
        view::skipped(&skipped)
            + &parts.iter().map(|part| format!("{BIBLE}: {} {}\n", part.count, unit(part.part))).collect::<String>()
    });
    Ok(())
}

pub fn report_skipped(skipped: &[Skipped]) {
    terminal::note(view::skipped(skipped).trim_end());
}

pub async fn embed(app: &App, collection: &str, documents: Vec<Document>) -> Result<Vec<Embedded>, Failure> {
    if documents.is_empty() {
        return Ok(Vec::new());
    }
    app.models.embedder().prepare().await?;
    let progress = terminal::progress(
        format!("Embedding {} for `{collection}`", view::counted(documents.len(), "document")),
        documents.len(),
    );
    let (mut embedded, mut batch, mut bytes) = (Vec::new(), Vec::new(), 0);
    let mut documents = documents.into_iter().peekable();
    while let Some(document) = documents.next() {
        bytes += document.text.len();
        batch.push(document);
        if bytes >= BYTES_PER_BATCH || documents.peek().is_none() {
            embedded.append(&mut app.models.embedder().embed_documents(std::mem::take(&mut batch)).await?);
            progress.set_position(embedded.len() as u64);
            bytes = 0;
        }
    }
    progress.finish_and_clear();
    Ok(embedded)
}

pub async fn search(app: &App, name: &str, text: &str, limit: usize) -> Result<(), Failure> {
    if name == BIBLE {
        return Err(Failure::bad_input(
            "`bible` is looked up by reference, and has no embeddings; try `tidegate study \"Sl 23\"`",
        ));
    }
    if text.trim().is_empty() {
        return Err(Failure::bad_input("the text is blank; say what to search for"));
    }
    let client = app.client().await?;
    let names = Collection::names(client.pool(), client.tenant()).await?;
    let hits = if names.iter().any(|known| known == name) {
        let query = app.models.embedder().embed_one(text).await?;
        Collection::new(client.tenant(), name).search(client.pool(), Search::nearest(&query, limit)).await?
    } else if BUILT_IN.contains(&name) {
        Vec::new()
    } else {
        let known: std::collections::BTreeSet<&str> = names.iter().map(String::as_str).chain(BUILT_IN).collect();
        return Err(Failure::bad_input(format!(
            "there is no collection {name:?}; use one of: {}",
            Vec::from_iter(known).join(", ")
        )));
    };
    terminal::result(app.json, &Page::whole(hits), view::hits);
    Ok(())
}
