//! How the collections that `author` reads are filled.

use tidegate_pipelines::{
    documents::{Purpose, STYLE},
    import::{Importer, read_as},
};
use tidegate_sources::FORMATS;

use crate::{catalogue::read_catalogue, names::TOPICS};

pub(crate) const IMPORTERS: &[Importer] = &[
    Importer {
        purpose: Some(|| format!("Your own articles, whose voice new ones take. {FORMATS}.")),
        read: |source, options, max_bytes| read_as(Purpose::Style { own: !options.is_external }, source, max_bytes),
        ..Importer::new(STYLE)
    },
    Importer {
        purpose: Some(|| {
            "What you have published, to warn of a repeated topic. A CSV file with titles and dates, a feed, or a blog's export."
                .to_owned()
        }),
        read: |source, options, max_bytes| read_catalogue(source, options.date_order, max_bytes),
        holds_rows: |_| true,
        ..Importer::new(TOPICS)
    },
    Importer::SOURCES,
];
