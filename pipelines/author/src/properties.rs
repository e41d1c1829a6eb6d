//! What outlines and drafts must hold to on any text.

use crate::{
    draft::{Draft, as_body},
    outline::Outline,
};

/// Whatever a model answers, a draft keeps the approved headings; and whatever an editor types, its levels are stored whole.
pub fn sections(text: &str) {
    let outline = Outline::parse("# Title\n## One\n## Two");
    let mut draft = Draft::blank(&outline);
    draft.sections[1].body = as_body(text);
    assert_eq!(Outline::parse(&draft.to_markdown()), outline);

    let (typed, _) = Outline::as_typed(text);
    let levels = |outline: &Outline| Vec::from_iter(outline.headings.iter().map(|heading| heading.level));
    assert_eq!(levels(&Outline::parse(&typed.to_markdown())), levels(&typed));
}
