//! The parts of a page.

use dom_query::NodeRef;
use serde::{Deserialize, Serialize};

/// The part of a page that a block stands in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Region {
    /// What the page is about.
    Article,
    /// A `header` or banner.
    Header,
    /// A menu.
    Navigation,
    /// An `aside`.
    Sidebar,
    /// A `footer`.
    Footer,
    /// What opens over the page.
    Dialog,
    /// Outside the article, in a part that the page does not name.
    Elsewhere,
}

impl Region {
    pub(super) fn of(node: &NodeRef, tag: &str) -> Option<Self> {
        match (tag, node.attr("role").as_deref().unwrap_or_default()) {
            ("nav", _) | (_, "navigation" | "menu" | "search") => Some(Self::Navigation),
            ("aside", _) | (_, "complementary") => Some(Self::Sidebar),
            ("footer", _) | (_, "contentinfo") => Some(Self::Footer),
            ("dialog", _) | (_, "dialog" | "alertdialog") => Some(Self::Dialog),
            ("header", _) | (_, "banner") => Some(Self::Header),
            _ => None,
        }
    }
}
