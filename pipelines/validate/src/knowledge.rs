//! The knowledge base that pages are checked against.

use serde_json::Value;
use tidegate_models::Document;
use tidegate_pipelines::{
    documents::{Found, Purpose, ReadError, Skipped, Source},
    import::{ImportOptions, Importer, read_as},
    markdown::with_unix_line_ends,
    text::sha256,
};
use tidegate_sources::{FORMATS, decode, is_export};

use crate::names::MEDICAL;

const CHUNK_CHARACTERS: usize = 400;
const OVERLAP: usize = 80;

pub(crate) const IMPORTER: Importer = Importer {
    purpose: Some(|| format!("References that pages are checked against. JSON, {FORMATS}.")),
    read,
    holds_rows: is_json,
    // A knowledge base is one file, so it may be far larger than any document.
    largest_rows: 256 * 1024 * 1024,
    ..Importer::new(MEDICAL)
};

fn is_json(place: &str) -> bool {
    [".json", ".jsonl", ".ndjson"].iter().any(|ending| place.to_lowercase().ends_with(ending))
}

fn read(source: &Source, _: &ImportOptions, max_bytes: usize) -> Result<Found, ReadError> {
    let place = &source.cited_as;
    let text = is_json(place).then(|| decode(&source.bytes, None)).transpose();
    match text.map_err(|fault| ReadError::Content { place: place.clone(), fault })? {
        Some(text) if !is_export(&text) => Ok(read_knowledge_base(place, &text)?.of(source)),
        _ => read_as(Purpose::Reference, source, max_bytes),
    }
}

/// Reads `[{"content", "metadata": {"topic", "source"}}]`, or the same objects one after another. `name` is the file's.
pub fn read_knowledge_base(name: &str, text: &str) -> Result<Found, ReadError> {
    let shape = r#"give a list like [{"content": "…", "metadata": {"topic": "…", "source": "…"}}]"#;
    let refuse = |fault: String| ReadError::Content { place: name.to_owned(), fault: format!("{fault}; {shape}") };
    let values: Vec<Value> = serde_json::Deserializer::from_str(text)
        .into_iter()
        .collect::<Result<_, _>>()
        .map_err(|error| refuse(format!("is not valid JSON ({error})")))?;
    let mut found = Found::default();
    for (entry, number) in
        values.iter().flat_map(|value| value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice)).zip(1..)
    {
        let Some(content) = field(entry, "content").as_str().filter(|content| !content.trim().is_empty()) else {
            found
                .skipped
                .push(Skipped { path: format!("entry {number} of {name}"), reason: "it has no `content`".to_owned() });
            continue;
        };
        let (content, metadata) = (with_unix_line_ends(content.trim()), field(entry, "metadata"));
        let about = |name: &str| field(metadata, name).as_str().or(field(entry, name).as_str());
        let key = sha256(&serde_json::json!([about("topic"), about("source"), content]).to_string());
        let document = Document::new(&key, about("topic").unwrap_or("Untitled"), &content)
            .with("topic", about("topic"))
            .with("source", about("source"));
        found.documents.push(document.in_chunks_of(CHUNK_CHARACTERS, OVERLAP));
    }
    if found.documents.is_empty() { Err(refuse("holds no entry with a `content`".to_owned())) } else { Ok(found) }
}

/// The field `name`, in any letter case.
fn field<'a>(object: &'a Value, name: &str) -> &'a Value {
    object
        .as_object()
        .into_iter()
        .flatten()
        .find(|(key, _)| key.trim().eq_ignore_ascii_case(name))
        .map_or(&Value::Null, |(_, value)| value)
}
