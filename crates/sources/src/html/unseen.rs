//! What a page holds and does not show.

use std::{collections::HashSet, sync::LazyLock};

use dom_query::{Document, NodeRef};
use regex::Regex;

const NEVER_SHOWN: [&str; 23] = [
    "script",
    "style",
    "template",
    "noscript",
    "head",
    "title",
    "iframe",
    "select",
    "datalist",
    "video",
    "audio",
    "canvas",
    "noembed",
    "noframes",
    "rp",
    "desc",
    "defs",
    "symbol",
    "metadata",
    "annotation",
    "annotation-xml",
    "mphantom",
    "xml",
];

fn pattern(source: &str) -> Regex {
    Regex::new(source).expect("the pattern is valid")
}

static HIDING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)(?:^|[;\s])(?:display\s*:\s*none|visibility\s*:\s*hidden)"));
/// How a newsletter hides the line that only an inbox shows.
static FLATTENED: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?i)(?:^|[;\s])max-height\s*:\s*0(?:px)?\s*(?:[;!]|$)"));
static SHOWING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)(?:^|[;\s])(?:display\s*:\s*[a-mo-z-]|visibility\s*:\s*visible)"));
static COMMENT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?s)/\*.*?\*/|<!--|-->"));
static NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"[.#](?:[\w-]|\\.)+"));
static FOLDED: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i)accordion|collaps|expand|tab-?(?:pane|content)|toggle|spoiler|answer|read-?more|carousel|slide")
});

/// The classes and ids, as `.name` and `#name`, that the page's own style sheets hide and that they show.
#[derive(Default)]
struct Sheet {
    hidden: HashSet<String>,
    shown: HashSet<String>,
}

impl Sheet {
    /// A rule hides only if it does so always: not for one width of screen, and not in one place.
    fn add(&mut self, css: &str, is_for_all: bool) {
        let (css, mut open) = (COMMENT.replace_all(css, ""), Vec::new());
        for piece in css.split_inclusive(['{', '}']) {
            if let Some(selectors) = piece.strip_suffix('{') {
                open.push(selectors.rsplit(';').next().unwrap_or_default());
                continue;
            }
            let selectors = open.pop().unwrap_or_default().split(',').map(str::trim);
            if SHOWING.is_match(piece) {
                let subjects = selectors.filter_map(|selector| selector.rsplit([' ', '>', '+', '~']).next());
                let names = subjects.flat_map(|subject| NAME.find_iter(subject));
                self.shown.extend(names.map(|name| name.as_str().replace('\\', "")));
            } else if is_for_all && open.is_empty() && HIDING.is_match(piece) {
                self.hidden.extend(selectors.map(str::to_owned));
            }
        }
    }

    fn hides(&self, node: &NodeRef, tag: &str) -> bool {
        if self.hidden.is_empty() {
            return false;
        }
        let classes = node.class().unwrap_or_default();
        let names = classes.split_whitespace().map(|class| format!(".{class}"));
        let names = Vec::from_iter(names.chain(node.id_attr().map(|id| format!("#{id}"))));
        names.iter().any(|name| self.hidden.contains(name) || self.hidden.contains(&format!("{tag}{name}")))
            && !names.iter().any(|name| self.shown.contains(name))
    }
}

/// Removes what no reader sees. What a click unfolds stays, and so does a page that its script reveals.
pub(super) fn remove(document: &Document) {
    let (mut sheet, mut controlled, mut holds_the_page) = (Sheet::default(), HashSet::new(), HashSet::new());
    for node in document.root().descendants_it().filter(NodeRef::is_element) {
        if node.has_name("style") {
            sheet.add(&node.text(), node.attr("media").is_none_or(|media| ["all", "screen"].contains(&&*media)));
        } else if node.has_name("main") || node.has_name("body") || node.has_name("h1") {
            let above = node.ancestors_it(None).chain((!node.has_name("h1")).then_some(node));
            holds_the_page.extend(above.map(|above| above.id));
        }
        for target in ["aria-controls", "data-target", "data-bs-target"].iter().filter_map(|name| node.attr(name)) {
            controlled.extend(target.split_whitespace().map(|id| id.trim_start_matches('#').to_owned()));
        }
    }
    let unfolds = |node: &NodeRef| {
        let is_named =
            |node: &NodeRef| [node.class(), node.id_attr()].iter().flatten().any(|name| FOLDED.is_match(name));
        // React streams a page's parts in hidden elements with such ids.
        node.id_attr().is_some_and(|id| controlled.contains(&*id) || id.starts_with("S:"))
            || node.attr("role").is_some_and(|role| ["tabpanel", "region"].contains(&&*role))
            || node.attr("hidden").is_some_and(|how| &*how == "until-found")
            || node.has_attr("x-show")
            || is_named(node)
            || node.parent().is_some_and(|parent| is_named(&parent))
            || node
                .prev_element_sibling()
                .is_some_and(|before| before.has_name("button") || before.has_attr("aria-expanded"))
    };
    let mut pending = document.root().element_children();
    while let Some(node) = pending.pop() {
        let (tag, style) = (node.node_name().unwrap_or_default(), node.attr_or("style", ""));
        let is_hidden = node.has_attr("hidden")
            || HIDING.is_match(&style)
            || FLATTENED.is_match(&style) && style.contains("hidden")
            || sheet.hides(&node, &tag) && !SHOWING.is_match(&style);
        // KaTeX writes each formula twice.
        if NEVER_SHOWN.contains(&&*tag)
            || node.has_class("katex-html")
            || is_hidden && !holds_the_page.contains(&node.id) && !unfolds(&node)
        {
            node.remove_from_parent();
        } else {
            pending.extend(node.element_children());
        }
    }
}
