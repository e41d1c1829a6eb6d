//! On which pages of its PDF a passage of a document stands.

use std::fmt;

use serde::{Deserialize, Serialize};
use tidegate_models::{Document, Hit};

/// The field of a document's metadata that holds the byte at which each page begins.
const STARTS: &str = "page_starts";

/// Counted from the PDF's first page, whatever numbers are printed on them.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Pages {
    /// The page that a passage begins on.
    pub first: usize,
    /// The page that it ends on.
    pub last: usize,
}

impl Pages {
    /// `document`, with the bytes of its text at which its pages begin, if it has any.
    pub fn mark(mut document: Document, starts: &[usize]) -> Document {
        document.metadata.extend((!starts.is_empty()).then(|| (STARTS.to_owned(), starts.into())));
        document
    }

    /// Whether the document of `hit` has pages.
    pub fn are_known(hit: &Hit) -> bool {
        hit.metadata.contains_key(STARTS)
    }

    /// Where `passage` first stands in `document`.
    pub fn of(passage: &str, document: &Document) -> Option<Self> {
        let (starts, at) =
            (Vec::<usize>::deserialize(document.metadata.get(STARTS)?).ok()?, document.text.find(passage)?);
        let page = |byte: usize| starts.partition_point(|start| *start <= byte);
        Some(Self { first: page(at), last: page(at + passage.len().saturating_sub(1)) })
    }
}

impl fmt::Display for Pages {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { first, last } = self;
        if first == last { write!(f, "p. {first}") } else { write!(f, "pp. {first}–{last}") }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_passage_is_on_the_pages_that_it_touches_and_an_empty_page_is_counted() {
        let document = Pages::mark(Document::new("key", "Title", "Żółć one.\n\nTwo.\n\nFour."), &[0, 13, 19, 19]);
        let pages = ["Żółć one.", "Two.", "Four.", "one.\n\nTwo"]
            .map(|passage| Pages::of(passage, &document).unwrap().to_string());
        assert_eq!(pages, ["p. 1", "p. 2", "p. 4", "pp. 1–2"]);
    }
}
