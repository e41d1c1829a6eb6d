//! Where a draft may link to: the sources, the blog's own posts, and whatever the brief or the editor names.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use tidegate_engine::StepResult;
use tidegate_models::{Collection, Error, Hit, Search};
use tidegate_pipelines::{choices::Choice, documents::STYLE, markdown, text::one_line};
use url::Url;

use crate::{
    collections::collection_for_run,
    log::{RELATED, Row},
    names::TOPICS,
    report::Source,
    services::Ctx,
    state::State,
};

const POSTS_PER_QUERY: usize = 5;
const MOST_RELATED: usize = 3;

/// An article of the blog's catalogue.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Post {
    title: String,
    url: String,
}

/// The posts nearest to the topic and to the editor's last note, for the writer to link to.
pub(crate) async fn earlier_posts(ctx: &Ctx, state: &State) -> StepResult<Vec<Post>> {
    let mut posts = Vec::new();
    for query in [state.brief.topic.as_str()].into_iter().chain(state.editor.last_note()) {
        for (post, _) in nearest_posts(ctx, state, query).await? {
            posts.extend(Some(post).filter(|post| !posts.contains(post)));
        }
    }
    Ok(posts)
}

/// Those that have an address, each with its similarity. An article that is being revised is not among them.
async fn nearest_posts(ctx: &Ctx, state: &State, query: &str) -> StepResult<Vec<(Post, f64)>> {
    let is_itself = |hit: &Hit| {
        let row = Row::read(&hit.metadata.clone().into());
        row.zip(state.brief.revises.as_ref()).is_some_and(|(row, name)| row.is_named(name))
    };
    let query = ctx.services().models.embedder().embed_one(query).await.map_err(Error::in_step)?;
    let search = Search::nearest(&query, POSTS_PER_QUERY).per_document(1);
    let hits = Collection::new(ctx.tenant(), TOPICS).search(ctx.pool(), search).await.map_err(Error::in_step)?;
    let posts = hits.iter().filter(|hit| !is_itself(hit)).filter_map(|hit| {
        let url = ctx.services().config.address_of(hit.field("url"), hit.field("slug"))?;
        Some((Post { title: hit.title.clone(), url }, hit.score))
    });
    Ok(posts.collect())
}

/// What to list after the draft: the links of the brief, and the nearest earlier articles, unless its text has them already.
pub(crate) async fn related(ctx: &Ctx, state: &State) -> StepResult<Vec<Choice>> {
    let near = nearest_posts(ctx, state, &state.brief.topic).await?.into_iter().filter(|(_, score)| *score > RELATED);
    let posts = near.take(MOST_RELATED).map(|(post, _)| Choice { id: post.url, title: post.title });
    let asked_for = state.brief.links.iter().map(|link| Choice { id: link.clone(), title: page_of(link) });
    let mut seen =
        HashSet::<String>::from_iter(state.draft.links().iter().chain(&state.unlinked).map(|link| page_of(link)));
    Ok(posts.chain(asked_for).filter(|link| seen.insert(page_of(&link.id))).collect())
}

/// `related` as the Markdown that ends an article.
pub(crate) fn see_also(related: &[Choice], language: Option<&str>) -> String {
    let label = match language {
        _ if related.is_empty() => return String::new(),
        Some("en") => "**See also**",
        Some("pl") => "**Zobacz też**",
        Some("pt") => "**Veja também**",
        Some("es") => "**Véase también**",
        Some("de") => "**Siehe auch**",
        Some("fr") => "**Voir aussi**",
        Some("it") => "**Vedi anche**",
        _ => "***",
    };
    let item = |link: &Choice| {
        let address = [(" ", "%20"), ("(", "%28"), (")", "%29"), ("<", "%3C"), (">", "%3E"), ("\\", "%5C")];
        let address = address.iter().fold(one_line(&link.id), |address, (sign, code)| address.replace(sign, code));
        format!("- [{}]({address})\n", markdown::escape(&one_line(&link.title)))
    };
    format!("\n{label}\n\n{}", String::from_iter(related.iter().map(item)))
}

#[derive(Debug, Default)]
pub(crate) struct AllowedLinks(HashSet<String>);

impl AllowedLinks {
    pub async fn of(ctx: &Ctx, state: &State) -> Result<Self, Error> {
        let mut allowed = Self::default();
        state.report.sources.iter().filter_map(Source::address).for_each(|url| allowed.add(url));
        let catalogue = Collection::new(ctx.tenant(), TOPICS).metadata(ctx.pool()).await?;
        let corpus = collection_for_run(ctx, STYLE).await?.metadata(ctx.pool()).await?;
        for post in catalogue.iter().chain(corpus.iter().filter(|text| text["source_type"] == "own_text")) {
            let address = ctx.services().config.address_of(post["url"].as_str(), post["slug"].as_str());
            let Some(url) = address.as_deref().filter(|url| !url.starts_with("file:")) else { continue };
            allowed.add(url);
            // A blog links to itself by the path alone.
            Url::parse(url).iter().for_each(|url| allowed.add(url.path()));
        }
        let (brief, outline) = (&state.brief, state.outline.to_markdown());
        brief.links.iter().for_each(|link| allowed.add(link));
        let typed = brief
            .keywords
            .iter()
            .chain([&brief.topic])
            .chain(&brief.angle)
            .chain(&state.edited_outline)
            .map(String::as_str);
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
