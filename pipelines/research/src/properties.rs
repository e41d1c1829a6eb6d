//! What the finding of claims must hold to on any text.

use tidegate_pipelines::prose::{edited, without_leftovers};

use crate::claims::extract;

/// Claims are in order and hold every marker, so taking them all out leaves no citation unchecked.
pub fn citations(text: &str) {
    let spans = Vec::from_iter(extract(0, text).into_iter().map(|claim| claim.span));
    assert!(spans.windows(2).all(|pair| pair[0].end <= pair[1].start));
    for (at, marker) in text.match_indices("[CITE:a]") {
        assert!(spans.iter().any(|span| span.start <= at && at + marker.len() <= span.end));
    }
    let kept = spans.iter().map(|span| (span.clone(), Some(text[span.clone()].to_owned())));
    assert_eq!(edited(text, kept.collect()), text);
    let rest = edited(text, spans.into_iter().map(|span| (span, None)).collect());
    assert!(!without_leftovers(&rest).contains("[CITE:a]"));
}
