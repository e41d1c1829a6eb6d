//! `import` and `reembed`.

use clap::{Args, ValueEnum};
use serde_json::json;
use tidegate_models::{Collection, Document, Embedded};
use tidegate_pipelines::{Failure, documents::Skipped, import::ImportOptions};
use tidegate_sources::dates;

use crate::{
    app::App,
    library::{self, Counts, Plan},
    terminal::{self, table::counted},
};

/// About how much text is embedded between two updates of the progress bar.
const BYTES_PER_BATCH: usize = 8_000;

#[derive(Args)]
pub struct Import {
    /// style, topics, sources, medical, bible, or one of your own
    pub collection: String,
    /// Markdown, text, HTML, PDF, Word, OpenDocument, or a WordPress or Ghost export; for topics, a CSV file, a feed or an export; for medical, JSON; for bible, texts and cross-references
    #[arg(required = true, value_name = "PATH|URL")]
    pub places: Vec<String>,
    /// For style: whether the blog wrote the texts itself
    #[arg(long, default_value = "own_text")]
    pub source_type: SourceType,
    /// For topics: how to read a date like 03/04/2025
    #[arg(long)]
    pub date_order: Option<DateOrder>,
    /// Make these all that the collection holds. Runs see the old ones until the new are stored
    #[arg(long)]
    pub replace: bool,
    /// The name is meant, though it is close to that of a pipeline's collection
    #[arg(long)]
    pub own: bool,
    /// For bible: pt or en [default: that of the text]
    #[arg(long)]
    pub language: Option<String>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
#[value(rename_all = "snake_case")]
pub enum SourceType {
    OwnText,
    External,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum DateOrder {
    Dmy,
    Mdy,
}

pub async fn import(app: &App, import: Import) -> Result<(), Failure> {
    let name = import.collection.as_str();
    let importer = app.library.importer_to_fill(name)?;
    if !import.own {
        library::refuse_slip(name, app.library.known())?;
    }
    let mut options = ImportOptions::default();
    (options.is_external, options.language) = (import.source_type == SourceType::External, import.language);
    options.date_order = import.date_order.map(|order| match order {
        DateOrder::Dmy => dates::DateOrder::DayFirst,
        DateOrder::Mdy => dates::DateOrder::MonthFirst,
    });
    if let Some(own) = importer.own_tables {
        return (own.import)(app, &import.places, &options).await;
    }
    let found = app.library.read(&importer, &import.places, &options).await?;
    let client = app.client().await?;
    tidegate_models::require_collections(client.pool(), &format!("`{name}`")).await?;
    let collection = Collection::new(client.tenant(), name);
    let stored = library::file_names(&collection, client.pool()).await?;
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
            Skipped::in_words(skipped),
            skipped.len()
        )
    });
    Ok(())
}

pub async fn embed(app: &App, collection: &str, documents: Vec<Document>) -> Result<Vec<Embedded>, Failure> {
    if documents.is_empty() {
        return Ok(Vec::new());
    }
    app.resources.models.embedder().prepare().await?;
    let progress = terminal::progress(
        format!("Embedding {} for `{collection}`", counted(documents.len(), "document")),
        documents.len(),
    );
    let (mut embedded, mut batch, mut bytes) = (Vec::new(), Vec::new(), 0);
    let mut documents = documents.into_iter().peekable();
    while let Some(document) = documents.next() {
        bytes += document.text.len();
        batch.push(document);
        if bytes >= BYTES_PER_BATCH || documents.peek().is_none() {
            embedded.append(&mut app.library.embed(&app.client().await?, std::mem::take(&mut batch)).await?);
            progress.set_position(embedded.len() as u64);
            bytes = 0;
        }
    }
    progress.finish_and_clear();
    Ok(embedded)
}

pub async fn reembed(app: &App, only: Option<&str>) -> Result<(), Failure> {
    let (client, embedder) = (app.client().await?, app.resources.models.embedder());
    let names = Collection::names(client.pool(), client.tenant()).await?;
    if let Some(name) = only.filter(|name| !names.iter().any(|known| known == name)) {
        return Err(Failure::bad_input(format!("there is no collection {name:?}; use one of: {}", names.join(", "))));
    }
    let (mut collections, mut documents) = (0, 0);
    for collection in Collection::outdated(client.pool(), client.tenant(), embedder).await? {
        if only.is_none_or(|name| name == collection.name()) {
            terminal::note(&format!("Embedding `{}` with {}", collection.name(), embedder.name()));
            (collections, documents) =
                (collections + 1, documents + client.paying(collection.reembed(client.pool(), embedder)).await?);
        }
    }
    let summary = json!({ "model": embedder.name(), "collections": collections, "documents": documents });
    terminal::result(app.json, &summary, |_| {
        format!("Collections embedded anew: {collections}, with {documents} documents.")
    });
    Ok(())
}
