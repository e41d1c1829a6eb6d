//! Fuzzes the parser that the variable `PARSER` names. `docs/guarantees.md` has the command.

#![no_main]

use std::sync::LazyLock;

use tidegate_pipelines::properties;

static PROPERTY: LazyLock<fn(&str)> = LazyLock::new(|| match std::env::var("PARSER").as_deref() {
    Ok("references") => properties::references,
    Ok("sentences") => properties::sentences,
    Ok("citations") => properties::citations,
    Ok("sections") => properties::sections,
    Ok("chunks") => tidegate_models::properties::chunks,
    _ => panic!("set PARSER to references, sentences, citations, sections or chunks"),
});

libfuzzer_sys::fuzz_target!(|text: &str| PROPERTY(text));
