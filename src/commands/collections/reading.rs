//! `files`, `documents`, `remove` and `search`.

use std::{collections::BTreeSet, path::Path};

use clap::Subcommand;
use serde_json::json;
use tidegate_engine::runs::Page;
use tidegate_models::{Collection, Hit, StoredDocument, StoredFile};
use tidegate_pipelines::Failure;

use crate::{
    app::App,
    library,
    terminal::{
        self,
        table::{brief, listing},
    },
};

#[derive(Subcommand)]
pub enum Shelf {
    /// List the files that a collection was filled from
    #[command(after_help = "Example: tidegate files style")]
    Files { collection: String },
    /// List the documents of a collection
    #[command(after_help = "Example: tidegate documents topics --file catalogue.csv")]
    Documents {
        collection: String,
        /// Only those of this file
        #[arg(long)]
        file: Option<String>,
        /// How many
        #[arg(long, default_value_t = 50, value_parser = clap::value_parser!(u32).range(1..=1000))]
        limit: u32,
        /// Where the page before ended
        #[arg(long)]
        cursor: Option<String>,
    },
    /// Take files, folders or single documents out of a collection
    #[command(
        after_help = "Examples:\n  tidegate remove style posts/old.md\n  tidegate remove topics --document \"2025-03-04 queues\""
    )]
    Remove {
        collection: String,
        /// As `tidegate files` lists them, or by a path or a name that fits one
        #[arg(value_name = "FILE", required_unless_present = "documents")]
        files: Vec<String>,
        /// A document's key, as `tidegate documents` lists it
        #[arg(long = "document", value_name = "KEY")]
        documents: Vec<String>,
    },
}

pub async fn manage(app: &App, command: Shelf) -> Result<(), Failure> {
    let client = app.client().await?;
    let (Shelf::Files { collection: name }
    | Shelf::Documents { collection: name, .. }
    | Shelf::Remove { collection: name, .. }) = &command;
    let (pool, collection) = (client.pool(), Collection::new(client.tenant(), name));
    if app.library.importer(name).own_tables.is_some() {
        return Err(Failure::bad_input(format!("`{name}` keeps no files; import a text again to replace it")));
    }
    check_known(app, &Collection::names(pool, client.tenant()).await?, name)?;
    let stored = library::file_names(&collection, pool).await?;
    let called = |place: &str| {
        let path = std::fs::canonicalize(place).or_else(|_| std::path::absolute(place)).unwrap_or_default();
        let mut found = Vec::from_iter(
            stored.iter().filter(|file| Path::new(file).starts_with(&path) && path.parent().is_some()).cloned(),
        );
        if found.is_empty() || stored.iter().any(|file| file == place) {
            found = library::files_called(&stored, place)?;
        }
        let unknown = || Failure::bad_input(format!("`{name}` has no file {place:?}; see `tidegate files {name}`"));
        Some(found).filter(|found| !found.is_empty()).ok_or_else(unknown)
    };
    match &command {
        Shelf::Files { .. } => terminal::result(app.json, &Page::whole(collection.files(pool).await?), list_files),
        Shelf::Documents { file, cursor, limit, .. } => {
            let file = match file.as_deref().map(called).transpose()?.as_deref() {
                Some([_, _, ..]) => {
                    return Err(Failure::bad_input("`--file` fits several files; give the whole path of one"));
                }
                found => found.and_then(|found| found.first().cloned()),
            };
            let page = collection.documents(pool, file.as_deref(), cursor.as_deref(), *limit).await?;
            terminal::result(app.json, &page, list_documents);
        }
        Shelf::Remove { files, documents, .. } => {
            let files = files.iter().map(|place| called(place)).collect::<Result<Vec<_>, _>>()?.concat();
            let removed =
                library::remove(&client, name, &files, documents, &format!("see `tidegate documents {name}`")).await?;
            let total = collection.count(pool).await?;
            let summary = json!({ "collection": name, "files": files, "removed": removed, "documents": total });
            terminal::result(app.json, &summary, |_| format!("{name}: {removed} removed; it now holds {total}"));
        }
    }
    Ok(())
}

fn check_known(app: &App, names: &[String], name: &str) -> Result<(), Failure> {
    let known: BTreeSet<String> = app.library.known().map(String::from).chain(names.to_vec()).collect();
    if known.contains(name) {
        return Ok(());
    }
    Err(Failure::bad_input(format!(
        "there is no collection {name:?}; use one of: {}",
        Vec::from_iter(known).join(", ")
    )))
}

pub async fn search(app: &App, name: &str, text: &str, limit: usize) -> Result<(), Failure> {
    if let Some(own) = app.library.importer(name).own_tables {
        return Err(Failure::bad_input(format!("`{name}` has no embeddings; {}", own.instead_of_search)));
    }
    if text.trim().is_empty() {
        return Err(Failure::bad_input("the text is blank; say what to search for"));
    }
    let client = app.client().await?;
    let names = Collection::names(client.pool(), client.tenant()).await?;
    check_known(app, &names, name)?;
    let hits = if names.iter().any(|known| known == name) {
        app.library.nearest(&client, name, text, limit).await?
    } else {
        Vec::new()
    };
    terminal::result(app.json, &Page::whole(hits), list_hits);
    Ok(())
}

fn list_hits(page: &Page<Hit>) -> String {
    let row = |hit: &Hit| {
        vec![
            format!("{:.3}", hit.score),
            brief(&hit.title, 40),
            hit.field("date").unwrap_or_default().to_owned(),
            brief(&hit.text, 90),
        ]
    };
    listing(page, "The collection is empty.", &["SCORE", "TITLE", "DATE", "TEXT"], row)
}

fn list_files(page: &Page<StoredFile>) -> String {
    listing(page, "No files.", &["DOCUMENTS", "FILE"], |file| vec![file.documents.to_string(), file.file.clone()])
}

fn list_documents(page: &Page<StoredDocument>) -> String {
    let row = |document: &StoredDocument| {
        let files = Vec::from_iter(document.files.iter().filter_map(|file| file.rsplit('/').next()));
        vec![
            document.key.clone(),
            brief(&files.join(", "), 30),
            brief(&document.title, 30),
            brief(&document.opening, 60),
        ]
    };
    listing(page, "No documents.", &["KEY", "FILE", "TITLE", "TEXT"], row)
}
