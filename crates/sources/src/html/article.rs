//! Finding a page's article, and the menus, notices and adverts within it.

use std::{
    collections::{HashMap, HashSet},
    sync::LazyLock,
};

use dom_query::{Document, Matcher, NodeId, NodeRef};
use regex::Regex;

use super::region::Region;

/// With less text than this, `#main-content` is only the target of a "skip" link, and an `article` a teaser.
const SHORTEST_BODY: usize = 170;
/// The shortest run of text that is taken for a part of a sentence.
const SHORTEST_PROSE: usize = 25;
/// Fewer links than this around a text are its own.
const MENU_LINKS: usize = 10;

fn words(words: &str) -> Regex {
    Regex::new(&format!(r"(?i)(?:^|[\s_-])(?:{words})(?:$|[\s_-])")).expect("the pattern is valid")
}

/// Words of a class or an id that name furniture.
static SURE_NAME: LazyLock<Regex> = LazyLock::new(|| {
    words(
        "cookies?|gdpr|navbar|navigation|breadcrumbs?|footer|sidebar|newsletter|subscribe|signup|advert|advertisement|\
         promo|comments?|popup|modal|toc|pagination|ref-list|references|author-bio",
    )
});
/// These also name subjects, as in "recommended-dose", so they count only where there is little prose.
static LIKELY_NAME: LazyLock<Regex> = LazyLock::new(|| {
    words("consent|nav|menu|share|sharing|social|related|recommended|ads?|sponsored|skip|tags|feedback")
});
static FOR_SCREEN_READERS: LazyLock<Regex> = LazyLock::new(|| words("sr-only|visually-?hidden|screen-reader-text"));

static SURE_HEADING: LazyLock<Regex> = LazyLock::new(|| {
    let lists = "(?:related|recent|latest|popular|more) (?:articles|posts|stories|content|coverage|topics|news)";
    Regex::new(&format!(r"(?i)^\s*(?:about the (?:author|reviewer)s?|{lists}|you (?:may|might) also (?:like|be interested in)|disclaimer)\W*$")).expect("the pattern is valid")
});
static CAPITAL: LazyLock<Regex> = LazyLock::new(|| Regex::new("([a-z])([A-Z])").expect("the pattern is valid"));

/// Bytes of text under a node.
#[derive(Clone, Copy, Default)]
struct Weight {
    all: usize,
    linked: usize,
    /// In sentences, and not in links.
    prose: usize,
    links: usize,
    header_cells: usize,
}

/// The weight of every node, found in one pass.
pub(super) struct Outline(HashMap<NodeId, Weight>);

impl Outline {
    pub fn of(document: &Document) -> Self {
        let mut weights: HashMap<NodeId, Weight> = HashMap::new();
        for node in document.root().descendants().iter().rev() {
            let mut own = weights.get(&node.id).copied().unwrap_or_default();
            if node.is_text() {
                own.all = node.text().split_whitespace().map(str::len).sum();
            } else if node.has_name("a") && node.has_attr("href") {
                own = Weight { all: own.all, linked: own.all, prose: 0, links: 1, header_cells: 0 };
            } else if node.has_name("th") {
                own.header_cells += 1;
            } else if node.has_name("table") && (own.header_cells > 0 || own.linked * 4 < own.all && own.prose == 0) {
                // A table of data counts as prose, though each name in it is a link.
                own = Weight { all: own.all, prose: own.all, ..Weight::default() };
            } else if own.all - own.linked >= SHORTEST_PROSE && holds_a_sentence(node) {
                own.prose = own.all - own.linked;
            }
            weights.insert(node.id, own);
            if let Some(above) = node.parent().map(|parent| weights.entry(parent.id).or_default()) {
                (above.all, above.linked) = (above.all + own.all, above.linked + own.linked);
                (above.prose, above.links) = (above.prose + own.prose, above.links + own.links);
                above.header_cells += own.header_cells;
            }
        }
        Self(weights)
    }

    fn weight(&self, node: &NodeRef) -> Weight {
        self.0.get(&node.id).copied().unwrap_or_default()
    }

    /// The element that the page itself marks as its content.
    pub fn marked_container<'a>(&self, document: &'a Document) -> Option<NodeRef<'a>> {
        let least = SHORTEST_BODY.min(self.weight(&document.root()).all / 4).max(1);
        let largest = |selector: &&str| {
            let found =
                document.select(selector).nodes().iter().rev().copied().max_by_key(|node| self.weight(node).all);
            found.filter(|node| self.weight(node).all >= least)
        };
        ["#main-content", "main, [role=main]", "article"].iter().find_map(largest)
    }

    /// The element that holds the article, and what in it is no part of that.
    pub fn article<'a>(
        &self,
        document: &'a Document,
        marked: Option<NodeRef<'a>>,
        more: &[String],
    ) -> (NodeRef<'a>, HashSet<NodeId>) {
        let around = self.furniture(&document.root(), more);
        let in_furniture: usize = around.iter().filter_map(|id| self.0.get(id)).map(|weight| weight.prose).sum();
        let prose = self.weight(&document.root()).prose - in_furniture;
        // One `article` of several may be only a section, or a teaser.
        let marked = marked.filter(|marked| !marked.has_name("article") || self.weight(marked).prose * 2 >= prose);
        let root = marked.unwrap_or_else(|| self.core(document.root(), &around));
        (root, self.furniture(&root, more))
    }

    /// Narrows a page that marks nothing down to its prose, as long as what is left behind is links and scraps.
    fn core<'a>(&self, mut node: NodeRef<'a>, furniture: &HashSet<NodeId>) -> NodeRef<'a> {
        let (page, mut core) = (self.weight(&node), node);
        while let Some(child) =
            node.element_children().into_iter().find(|child| self.weight(child).prose * 3 > page.prose * 2)
        {
            let (outer, inner) = (self.weight(&core), self.weight(&child));
            if furniture.contains(&child.id)
                || !child.is("html, body, div, section, article, form, center, table, tbody, tr, td")
            {
                break;
            }
            if outer.links - inner.links >= MENU_LINKS && (outer.prose - inner.prose) * 3 < outer.all - inner.all {
                core = child;
            }
            node = child;
        }
        core
    }

    /// Whatever holds most of the text stays, whatever it is called: a page is often one `form`, or one "has-sidebar".
    fn furniture(&self, root: &NodeRef, more: &[String]) -> HashSet<NodeId> {
        let named = Vec::from_iter(more.iter().filter_map(|selector| Matcher::new(selector).ok()));
        let (whole, mut pending, mut found) = (self.weight(root), root.element_children(), HashSet::new());
        while let Some(node) = pending.pop() {
            let own = self.weight(&node);
            let is_minor = own.all * 2 < whole.all
                || own.prose * 4 < whole.prose
                || node.has_name("nav") && whole.all < SHORTEST_BODY;
            if named.iter().any(|named| node.is_match(named)) || own.all > 0 && is_minor && is_furniture(&node, own) {
                found.insert(node.id);
            } else {
                pending.extend(node.element_children());
            }
        }
        found
    }
}

fn holds_a_sentence(node: &NodeRef) -> bool {
    let ends = |text: &str| text.trim_end().ends_with(['.', '!', '?', ':', '。', '”', '"', ')']) || text.contains(". ");
    node.children_it(false).any(|child| child.is_text() && ends(&child.text()))
}

fn is_furniture(node: &NodeRef, weight: Weight) -> bool {
    let tag = node.node_name().unwrap_or_default();
    let names = format!("{} {}", node.class().unwrap_or_default(), node.id_attr().unwrap_or_default());
    let names = CAPITAL.replace_all(&names, "$1-$2");
    let is_prose = weight.prose * 2 >= weight.all;
    match (&*tag, Region::of(node, &tag)) {
        _ if FOR_SCREEN_READERS.is_match(&names) => true,
        // A box of prose within an article is a warning or a note, unless its name says otherwise.
        (_, Some(Region::Sidebar)) => {
            !is_prose || weight.links > 1 || SURE_NAME.is_match(&names) || LIKELY_NAME.is_match(&names)
        }
        ("header", _) if !node.has_attr("role") => !is_prose && weight.linked * 2 > weight.all,
        (_, Some(_)) | ("form", _) => true,
        // The heading of a part that unfolds is often a button.
        ("button" | "label", _) => {
            !node.has_attr("aria-expanded")
                && !node.ancestors_it(Some(3)).any(|above| above.is("h2, h3, h4, h5, h6, dt, li"))
                || weight.all < 10 && !node.parent().is_some_and(|above| above.is("h2, h3, h4, h5, h6, dt"))
        }
        ("h1" | "h2" | "h3" | "h4" | "p" | "span" | "a" | "td" | "th" | "tr" | "code", _) => false,
        ("ul" | "ol", _) if weight.links >= 3 && weight.linked * 10 >= weight.all * 9 => !is_introduced(node),
        ("div" | "section", _) if weight.links >= 3 && weight.linked * 4 >= weight.all * 3 => {
            !node.element_children().iter().any(is_introduced)
        }
        ("div" | "section", _) if has_a_heading_of_furniture(node) => true,
        _ if SURE_NAME.is_match(&names) => !(is_prose && is_named_for_its_heading(node, &names)),
        _ => !is_prose && LIKELY_NAME.is_match(&names) && (weight.links > 0 || !is_named_for_its_heading(node, &names)),
    }
}

/// Whether `node` begins with a heading such as "About the author", and has no other of that rank.
fn has_a_heading_of_furniture(node: &NodeRef) -> bool {
    let children = node.element_children();
    let is_heading = |first: &&NodeRef| first.children_it(false).count() <= 3 && first.is("h2, h3, h4, h5, h6, p");
    children.first().filter(is_heading).is_some_and(|first| {
        SURE_HEADING.is_match(&first.text()) && children[1..].iter().all(|other| other.node_name() != first.node_name())
    })
}

/// "Symptoms include:" makes the list after it a part of the sentence, though each of its items is a link.
fn is_introduced(list: &NodeRef) -> bool {
    list.prev_element_sibling().filter(|before| before.has_name("p")).is_some_and(|before| {
        let text = before.text();
        text.trim_end().ends_with(':') && text.split_whitespace().count() >= 2 && !LIKELY_NAME.is_match(&text)
    })
}

/// Whether a word of `names` that is not furniture's is in the heading that `node` begins with, as in "oat-cookies".
fn is_named_for_its_heading(node: &NodeRef, names: &str) -> bool {
    let heading = node.first_element_child().filter(|first| first.is("h1, h2, h3, h4"));
    let heading = heading.map(|heading| heading.text().to_lowercase()).unwrap_or_default();
    let mut own = names.split(|letter: char| !letter.is_alphabetic()).filter(|word| word.len() >= 3);
    own.any(|word| !SURE_NAME.is_match(word) && !LIKELY_NAME.is_match(word) && heading.contains(&word.to_lowercase()))
}
