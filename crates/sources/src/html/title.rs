//! The article's own headline, told from a site's banner.

use std::collections::HashSet;

use dom_query::{Document, Matcher, NodeRef};
use unicode_segmentation::UnicodeSegmentation;

use super::{Head, walk};
use crate::text::fold;

/// The text of the `h1` that heads the article, if there is one.
pub(super) fn headline(document: &Document, container: Option<&NodeRef>, head: &Head) -> Option<String> {
    let words = |text: &str| -> HashSet<String> { fold(text).unicode_words().map(str::to_owned).collect() };
    let stated = [head.title.as_str()].into_iter().chain(head.meta("og:title")).chain(head.json_ld_texts("headline"));
    let stated: HashSet<String> = stated.flat_map(words).collect();
    let selector = |source| Matcher::new(source).expect("the selector is valid");
    let banner = selector(
        "header, nav, [role=banner], [class*=logo i], [id*=logo i], [class*=site-title i], [id*=header i], [id*=masthead i], [class*=masthead i], [class*=banner i]",
    );
    let (content, whole) = (selector("main, article"), selector("html, body"));
    let candidate = |h1: &NodeRef| {
        let text = Vec::from_iter(walk::blocks(h1, None).into_iter().map(|paragraph| paragraph.text)).join(" ");
        let own = words(&text);
        let agreement = own.intersection(&stated).count() * 100 / own.len().max(1);
        let is_inside = h1
            .ancestors_it(None)
            .any(|above| container.is_some_and(|container| container.id == above.id) || above.is_match(&content));
        let is_in_banner =
            h1.ancestors_it(None).chain([*h1]).any(|above| above.is_match(&banner) && !above.is_match(&whole));
        // Where the page marks no article, an `h1` that shares no word with the title names a section of the site.
        let is_plausible = agreement >= 50
            || is_inside
            || !is_in_banner && (agreement > 0 || stated.is_empty() || container.is_some());
        (!own.is_empty() && !head.is_site_name(&text) && is_plausible)
            .then_some(((agreement >= 50, is_inside, !is_in_banner), text))
    };
    let (_, text) = document.select("h1").nodes().iter().rev().filter_map(candidate).max_by_key(|(rank, _)| *rank)?;
    // Some sites repeat the whole `<title>` in the `h1`, with the names of the section and the site.
    let own_part = text.split(" | ").filter(|part| !head.is_site_name(part)).max_by_key(|part| part.len());
    Some(own_part.filter(|_| fold(&text) == fold(&head.title)).unwrap_or(&text).to_owned())
}
