//! Fuzzes the parser that the variable `PARSER` names. `docs/guarantees.md` has the command.

#![no_main]

use std::sync::LazyLock;

static PROPERTY: LazyLock<fn(&str)> = LazyLock::new(|| match std::env::var("PARSER").as_deref() {
    Ok("references") => tidegate_study::properties::references,
    Ok("sentences") => tidegate_pipelines::properties::sentences,
    Ok("citations") => tidegate_research::properties::citations,
    Ok("sections") => tidegate_author::properties::sections,
    Ok("chunks") => tidegate_models::properties::chunks,
    _ => panic!("set PARSER to references, sentences, citations, sections or chunks"),
});

libfuzzer_sys::fuzz_target!(|text: &str| PROPERTY(text));
