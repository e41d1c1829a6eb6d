//! `import`, `search`, and the commands that list and remove what was imported.

use std::{collections::BTreeSet, path::Path};

use serde_json::json;
use tidegate_engine::runs::Page;
use tidegate_models::{Collection, Document, Embedded, Search};
use tidegate_pipelines::{
    author,
    documents::Skipped,
    study::{self, BIBLE, BibleFile},
};

use crate::{
    app::App,
    cli::{DateOrder, Import, Shelf, SourceType},
    failure::Failure,
    importing::{self, BUILT_IN, Counts, Plan, Reader},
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
    let found = Reader { collection: name, own, order, fetcher: &app.fetcher }.places(&import.places).await?;
    let client = app.client().await?;
    let collection = Collection::new(client.tenant(), name);
    let stored = importing::file_names(&collection, client.pool()).await?;
    let mut plan = Plan::new(&collection, client.pool(), &found).await?;
    plan.replace_what_is_gone(&stored, &import.places);
    if import.replace {
        (plan.is_all, plan.replaced) = (true, stored);
    }
    let embedded = embed(app, name, plan.to_embed()).await?;
    let Counts { added, updated, unchanged, removed } = plan.store(&client, &embedded).await?;

    let (skipped, total) = (&found.skipped, collection.count(client.pool()).await?);
    let summary = json!({ "collection": name, "added": added, "updated": updated, "unchanged": unchanged, "removed": removed, "skipped": skipped, "documents": total });
    terminal::result(app.json, &summary, |_| {
        let removed = if import.replace || removed > 0 { format!("{removed} removed, ") } else { String::new() };
        format!(
            "{}{name}: {added} added, {updated} updated, {unchanged} unchanged, {removed}{} skipped; it now holds {total}",
            view::skipped(skipped),
            skipped.len()
        )
    });
    Ok(())
}

pub async fn manage(app: &App, command: Shelf) -> Result<(), Failure> {
    let client = app.client().await?;
    let (Shelf::Files { collection: name }
    | Shelf::Documents { collection: name, .. }
    | Shelf::Remove { collection: name, .. }) = &command;
    let (pool, collection) = (client.pool(), Collection::new(client.tenant(), name));
    if name == BIBLE {
        return Err(Failure::bad_input("`bible` keeps verses, not files; import a text again to replace it"));
    }
    check_known(&Collection::names(pool, client.tenant()).await?, name)?;
    let stored = importing::file_names(&collection, pool).await?;
    let called = |place: &str| {
        let path = std::fs::canonicalize(place).or_else(|_| std::path::absolute(place)).unwrap_or_default();
        let mut found = Vec::from_iter(
            stored.iter().filter(|file| Path::new(file).starts_with(&path) && path.parent().is_some()).cloned(),
        );
        if found.is_empty() || stored.iter().any(|file| file == place) {
            found = importing::files_called(&stored, place)?;
        }
        let unknown = || Failure::bad_input(format!("`{name}` has no file {place:?}; see `tidegate files {name}`"));
        Some(found).filter(|found| !found.is_empty()).ok_or_else(unknown)
    };
    match &command {
        Shelf::Files { .. } => terminal::result(app.json, &Page::whole(collection.files(pool).await?), view::files),
        Shelf::Documents { file, cursor, limit, .. } => {
            let file = match file.as_deref().map(called).transpose()?.as_deref() {
                Some([_, _, ..]) => {
                    return Err(Failure::bad_input("`--file` fits several files; give the whole path of one"));
                }
                found => found.and_then(|found| found.first().cloned()),
            };
            let page = collection.documents(pool, file.as_deref(), cursor.as_deref(), *limit).await?;
            terminal::result(app.json, &page, view::documents);
        }
        Shelf::Remove { files, documents, .. } => {
            let files = files.iter().map(|place| called(place)).collect::<Result<Vec<_>, _>>()?.concat();
            let mut transaction = pool.begin().await?;
            let gone = collection.remove(&mut transaction, documents).await?;
            if let Some(key) = documents.iter().find(|key| !gone.contains(key)) {
                return Err(Failure::bad_input(format!(
                    "`{name}` has no document {key:?}; see `tidegate documents {name}`"
                )));
            }
            let removed = gone.len() + collection.store_files(&mut transaction, &[], &[], &files).await? as usize;
            transaction.commit().await?;
            let total = collection.count(pool).await?;
            let summary = json!({ "collection": name, "files": files, "removed": removed, "documents": total });
            terminal::result(app.json, &summary, |_| format!("{name}: {removed} removed; it now holds {total}"));
        }
    }
    Ok(())
}

fn check_known(names: &[String], name: &str) -> Result<(), Failure> {
    let known: BTreeSet<&str> = names.iter().map(String::as_str).chain(BUILT_IN).collect();
    if known.contains(name) {
        return Ok(());
    }
    Err(Failure::bad_input(format!(
        "there is no collection {name:?}; use one of: {}",
        Vec::from_iter(known).join(", ")
    )))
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
            let embed = app.models.embedder().embed_documents(std::mem::take(&mut batch));
            embedded.append(&mut app.client().await?.paying(embed).await?);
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
    check_known(&names, name)?;
    let hits = if names.iter().any(|known| known == name) {
        let query = client.paying(app.models.embedder().embed_one(text)).await?;
        Collection::new(client.tenant(), name).search(client.pool(), Search::nearest(&query, limit)).await?
    } else {
        Vec::new()
    };
    terminal::result(app.json, &Page::whole(hits), view::hits);
    Ok(())
}
