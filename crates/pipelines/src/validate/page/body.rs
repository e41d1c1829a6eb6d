//! Finding a page's body, and clearing it of menus, notices and adverts.

use std::sync::LazyLock;

use dom_query::{Document, NodeRef};
use dom_smoothie::{Config, Readability};
use regex::Regex;
use tidegate_sources::html;

/// With less text than this, `#main-content` is only the target of a "skip" link, and an `article` a teaser.
pub(super) const SHORTEST_BODY: usize = 200;
const MOST_ELEMENTS: usize = 200_000;
const FURNITURE: &str = "nav, aside, footer, form, button:not(h2 *, h3 *, h4 *), dialog, label, [role=navigation], [role=banner], \
                         [role=contentinfo], [role=complementary], [role=dialog], [role=alertdialog], [role=search], [role=menu]";

/// Words of a class or an id.
static FURNITURE_NAME: LazyLock<Regex> = LazyLock::new(|| {
    let words = "cookies?|consent|gdpr|nav|navbar|navigation|menu|breadcrumbs?|footer|sidebar|share|sharing|social|newsletter|subscribe|signup|\
                 related|recommended|promo|ads?|advert|advertisement|sponsored|comments?|popup|modal|toc|pagination|skip|sr-only|visually-?hidden|\
                 screen-reader-text|ref-list|references|tags|feedback|author-bio";
    Regex::new(&format!(r"(?i)(^|[\s_-])({words})($|[\s_-])")).expect("the pattern is valid")
});

fn length(node: &NodeRef) -> usize {
    html::paragraphs(node).iter().map(|paragraph| paragraph.text.len()).sum()
}

/// The element that the page itself marks as its content.
pub(super) fn container(document: &Document) -> Option<NodeRef<'_>> {
    let least = SHORTEST_BODY.min(length(&document.root()) / 4).max(1);
    let largest = |selector: &&str| {
        let found = document
            .select(selector)
            .nodes()
            .iter()
            .rev()
            .map(|node| (length(node), *node))
            .max_by_key(|(length, _)| *length);
        found.filter(|(length, _)| *length >= least).map(|(_, node)| node)
    };
    ["#main-content", "main", "article"].iter().find_map(largest)
}

/// What a readability pass takes for the content.
pub(super) fn readable(source: &str) -> Option<Document> {
    let config = Config { max_elements_to_parse: MOST_ELEMENTS, keep_classes: true, ..Config::default() };
    Some(Document::from(Readability::new(source, None, Some(config)).ok()?.parse().ok()?.content))
}

/// Whatever holds most of the text stays, whatever it is called: a page is often one `form`, or one "has-sidebar".
pub(super) fn strip_furniture(root: &NodeRef, more: &[String]) {
    let matcher = |selector: &str| dom_query::Matcher::new(selector).ok();
    let (furniture, own) = (matcher(FURNITURE), Vec::from_iter(more.iter().filter_map(|selector| matcher(selector))));
    let (whole, mut pending) = (length(root), root.element_children());
    while let Some(node) = pending.pop() {
        let is_named = || {
            [node.class(), node.id_attr()].iter().flatten().any(|name| FURNITURE_NAME.is_match(name))
                && !node.is("h1, h2, h3, h4, p, span, a")
        };
        let is_furniture =
            furniture.iter().any(|furniture| node.is_match(furniture)) || is_named() || is_list_of_links(&node);
        if own.iter().any(|own| node.is_match(own))
            || is_furniture && (length(&node) * 2 < whole || node.has_name("nav") && whole < SHORTEST_BODY)
        {
            node.remove_from_parent();
        } else {
            pending.extend(node.element_children());
        }
    }
}

fn is_list_of_links(node: &NodeRef) -> bool {
    if !node.has_name("ul") && !node.has_name("ol") {
        return false;
    }
    let links = Vec::from_iter(node.descendants_it().filter(|below| below.has_name("a")));
    links.len() >= 3 && links.iter().map(length).sum::<usize>() * 10 >= length(node) * 9
}
