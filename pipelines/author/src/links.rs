//! Where a draft may link to: the sources, the blog's own posts, and whatever the brief or the editor names.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use tidegate_models::{Collection, Error, Search};
use tidegate_pipelines::{documents::STYLE, markdown};
use url::Url;

use crate::{collections::collection_for_run, names::TOPICS, services::Ctx, state::State};

const POSTS_PER_QUERY: usize = 5;

/// An article of the blog's catalogue.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Post {
    title: String,
    url: String,
}

/// The posts nearest to the topic and to the editor's last note, for the writer to link to.
pub(crate) async fn earlier_posts(ctx: &Ctx, state: &State) -> Result<Vec<Post>, Error> {
    let (catalogue, mut posts) = (Collection::new(ctx.tenant(), TOPICS), Vec::new());
    let queries = [state.brief.topic.as_str()].into_iter().chain(state.editor.last_note()).map(str::to_owned);
    for query in ctx.services().models.embedder().embed(queries.collect()).await? {
        for hit in catalogue.search(ctx.pool(), Search::nearest(&query, POSTS_PER_QUERY).per_document(1)).await? {
            let post = hit.field("url").map(|url| Post { title: hit.title.clone(), url: url.to_owned() });
            posts.extend(post.filter(|post| !posts.contains(post)));
        }
    }
    Ok(posts)
}

#[derive(Debug, Default)]
pub(crate) struct AllowedLinks(HashSet<String>);

impl AllowedLinks {
    pub async fn of(ctx: &Ctx, state: &State) -> Result<Self, Error> {
        let mut allowed = Self::default();
        state.report.sources.iter().for_each(|source| allowed.add(&source.url));
        let catalogue = Collection::new(ctx.tenant(), TOPICS).metadata(ctx.pool()).await?;
        let corpus = collection_for_run(ctx, STYLE).await?.metadata(ctx.pool()).await?;
        for post in catalogue.iter().chain(corpus.iter().filter(|text| text["source_type"] == "own_text")) {
            let Some(url) = post["url"].as_str().filter(|url| !url.starts_with("file:")) else { continue };
            allowed.add(url);
            // A blog links to itself by the path alone.
            Url::parse(url).iter().for_each(|url| allowed.add(url.path()));
        }
        let (brief, outline) = (&state.brief, state.outline.to_markdown());
        let typed = brief.keywords.iter().chain([&brief.topic]).chain(&state.edited_outline).map(String::as_str);
        typed.chain(state.editor.texts()).for_each(|text| allowed.add_all_in(text));
        // The editor has approved the headings.
        markdown::blocks(&outline).iter().flat_map(|heading| &heading.links).for_each(|link| allowed.add(link));
        Ok(allowed)
    }

    pub fn add(&mut self, link: &str) {
        self.0.insert(page_of(link));
    }

    /// People type an address bare, in brackets, without its scheme, or with the sentence's full stop after it.
    fn add_all_in(&mut self, text: &str) {
        markdown::blocks(text).iter().flat_map(|block| &block.links).for_each(|link| self.add(link));
        for word in text.split(|letter: char| letter.is_whitespace() || "<>\"`„“”«»".contains(letter)) {
            let word = word
                .trim_start_matches(['(', '[', '\''])
                .trim_end_matches(['.', ',', ';', ':', '!', '?', ')', ']', '\'']);
            if word.len() > 1 && word.contains(['.', '/']) {
                self.add(word);
            }
        }
    }

    pub fn allows(&self, link: &str) -> bool {
        link.starts_with('#') || self.0.contains(&page_of(link))
    }
}

/// A link without what does not change the page that it leads to.
fn page_of(link: &str) -> String {
    let parsed = Url::parse(link)
        .or_else(|_| Url::parse(&format!("https://{}{link}", if link.starts_with('/') { "blog" } else { "" })));
    let normal = parsed.map_or_else(|_| link.to_owned(), String::from);
    let page = normal.split('#').next().unwrap_or_default().trim_end_matches('/');
    ["https://", "http://", "www."].iter().fold(page, |page, start| page.strip_prefix(start).unwrap_or(page)).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_address_is_found_however_it_is_typed_and_allows_no_other_page() {
        let mut allowed = AllowedLinks::default();
        allowed.add_all_in(
            "Link to Blog.example/żółć, to /about (or https://w.example/Q_(x)), and [this](http://c.example/a).",
        );
        for link in [
            "https://www.blog.example/%C5%BC%C3%B3%C5%82%C4%87/",
            "/about#us",
            "https://w.example/Q_(x)",
            "https://c.example/a",
        ] {
            assert!(allowed.allows(link), "{link}");
        }
        for link in ["https://blog.example", "https://c.example/ab", "https://evil.example/about", "/", "to"] {
            assert!(!allowed.allows(link), "{link}");
        }
    }
}
