//! `tidegate import bible`.

use serde_json::json;
use tidegate_pipelines::{
    Failure,
    command::Host,
    documents::Skipped,
    import::{ImportOptions, Importer, OwnTables},
};

use crate::{
    bible::{BibleFile, import_bible},
    command::language,
    names::BIBLE,
};

pub(crate) const IMPORTER: Importer = Importer {
    own_tables: Some(OwnTables {
        import: |host, places, options| Box::pin(import(host, places, options)),
        instead_of_search: "it is looked up by reference, so try `tidegate study \"Sl 23\"`",
    }),
    ..Importer::new(BIBLE)
};

async fn import(host: &dyn Host, places: &[String], options: &ImportOptions) -> Result<(), Failure> {
    let known = |tag| language(tag).map_err(|remedy| Failure::bad_input(format!("`--language` is {tag:?}; {remedy}")));
    let language = options.language.as_deref().map(known).transpose()?;
    let read = |place: &String| Ok(BibleFile::read(place, &host.read_bytes(place.as_ref())?, language)?);
    let files = places.iter().map(read).collect::<Result<Vec<_>, Failure>>()?;
    let skipped = Vec::from_iter(files.iter().flat_map(|file| file.skipped.clone()));
    let client = host.client().await?;
    let parts = import_bible(client.pool(), client.tenant(), files).await?;
    let unit = |part: &str| if part.len() == 2 { format!("verses in `{part}`") } else { "cross-references".to_owned() };
    let lines: String = parts.iter().map(|part| format!("{BIBLE}: {} {}\n", part.count, unit(part.part))).collect();
    host.result(
        json!({ "collection": BIBLE, "parts": parts, "skipped": skipped }),
        Skipped::in_words(&skipped) + &lines,
    );
    Ok(())
}
