//! A web page, read once for all who need it.

use std::collections::HashSet;

use url::Url;

use super::{Head, article::Outline, parse, region::Region, title, unseen, walk};
use crate::{blocks::Block, shield::shielded};

/// What a page shows, and what it says about itself.
pub struct Page {
    /// Its title, meta tags and JSON-LD.
    pub head: Head,
    /// What its relative addresses start from.
    pub base: Option<Url>,
    /// The text of the `h1` that heads the article, if there is one.
    pub headline: Option<String>,
    /// The article, told from its surroundings by a guess. It is for style, length and summaries, and never for a check.
    pub article: Vec<Block>,
    /// All that a reader sees, in order.
    pub visible: Vec<(Block, Region)>,
}

impl Page {
    /// Reads `source`. `not_article` holds CSS selectors for more that is known to be no part of the article.
    pub fn read(source: &str, url: Option<&Url>, not_article: &[String]) -> Result<Self, String> {
        shielded(|| {
            let document = parse(source)?;
            let own_base = document.base_uri().and_then(|own| Url::options().base_url(url).parse(&own).ok());
            let (base, head) = (own_base.or(url.cloned()), Head::of(&document));
            unseen::remove(&document);
            let outline = Outline::of(&document);
            let marked = outline.marked_container(&document);
            let headline = title::headline(&document, marked.as_ref(), &head);
            let (root, furniture) = outline.article(&document, marked, not_article);
            let (article, _) = walk::placed(&root, base.as_ref(), &furniture);

            let (blocks, regions) = walk::placed(&document.root(), base.as_ref(), &HashSet::new());
            let mut to_come = article.iter().map(|block| &block.text).peekable();
            let own: HashSet<&String> = to_come.clone().collect();
            let place = |(block, region): (Block, Region)| {
                // A menu may repeat the article's words, so a block in one must also come in its turn.
                let is_next = region != Region::Navigation && to_come.next_if_eq(&&block.text).is_some();
                let is_own = is_next || region == Region::Elsewhere && own.contains(&block.text);
                (block, if is_own { Region::Article } else { region })
            };
            let visible = blocks.into_iter().zip(regions).map(place).collect();
            Ok(Self { head, base, headline, article, visible })
        })
    }

    /// Its headline, or else its `title` without the site's name.
    pub fn title(&self) -> String {
        self.headline.clone().unwrap_or_else(|| self.head.title_without_site())
    }
}
