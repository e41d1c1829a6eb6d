//! A published work, as either service describes it.

use serde::{Deserialize, Serialize};
use tidegate_pipelines::text::{fold, one_line, opening};

const MOST_AUTHORS: usize = 30;
const MOST_COPIES: usize = 3;
/// Some "abstracts" are whole papers.
const LONGEST_ABSTRACT: usize = 4000;
/// Many different works are called "Introduction" or "Editorial".
const SHORTEST_TELLING_TITLE: usize = 16;

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Service {
    OpenAlex,
    Arxiv,
}

impl std::fmt::Display for Service {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(if *self == Self::OpenAlex { "OpenAlex" } else { "arXiv" })
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Work {
    /// In lower case, without its resolver.
    pub doi: Option<String>,
    /// Without its version.
    pub arxiv_id: Option<String>,
    pub openalex_id: Option<String>,
    pub title: Option<String>,
    pub summary: Option<String>,
    pub authors: Vec<String>,
    pub year: Option<i32>,
    pub venue: Option<String>,
    pub url: Option<String>,
    pub has_pdf: bool,
    /// Where its PDF is open access, the best copy first. That at arXiv goes by `arxiv_id`.
    #[serde(default)]
    pub open_copies: Vec<String>,
    pub is_retracted: bool,
}

pub(super) fn doi(text: &str) -> Option<String> {
    Some(text[text.find("10.")?..].split_whitespace().next()?.to_lowercase())
}

/// From an address at arXiv, or from the DOI that arXiv gives a paper.
pub(super) fn arxiv_id(text: &str) -> Option<String> {
    let text = text.to_lowercase();
    let (_, id) =
        ["arxiv.org/abs/", "arxiv.org/pdf/", "10.48550/arxiv."].iter().find_map(|start| text.split_once(start))?;
    let id = id.trim().trim_end_matches(".pdf");
    let unversioned = id.rsplit_once('v').filter(|(_, version)| version.parse::<u32>().is_ok());
    Some(unversioned.map_or(id, |(id, _)| id).to_owned())
}

impl Work {
    pub(super) fn tidied(mut self) -> Self {
        let tidy = |text: Option<String>| text.map(|text| one_line(&text)).filter(|text| !text.is_empty());
        (self.title, self.venue) = (tidy(self.title), tidy(self.venue));
        self.summary = tidy(self.summary).map(|summary| opening(&summary, LONGEST_ABSTRACT).to_owned());
        self.authors = self.authors.into_iter().filter_map(|name| tidy(Some(name))).take(MOST_AUTHORS).collect();
        self.url = self.url.and_then(|url| tidegate_sources::as_url(&url)).map(String::from);
        self.open_copies.dedup();
        self.open_copies.truncate(MOST_COPIES);
        self
    }

    /// The best first. Two records that share one are the same work.
    pub fn identities(&self) -> Vec<String> {
        let title = self.title.as_ref().map(|title| fold(title).replace(|letter: char| !letter.is_alphanumeric(), ""));
        let title = title.filter(|title| title.len() >= SHORTEST_TELLING_TITLE);
        let all = [("doi", &self.doi), ("arxiv", &self.arxiv_id), ("openalex", &self.openalex_id), ("title", &title)];
        all.iter().filter_map(|(kind, id)| Some(format!("{kind}:{}", id.as_ref()?))).collect()
    }

    pub fn canonical_id(&self) -> String {
        self.identities().into_iter().next().unwrap_or_default()
    }

    fn absorb(&mut self, other: Self) {
        for (own, theirs) in [
            (&mut self.doi, other.doi),
            (&mut self.arxiv_id, other.arxiv_id),
            (&mut self.openalex_id, other.openalex_id),
            (&mut self.title, other.title),
            (&mut self.summary, other.summary),
            (&mut self.venue, other.venue),
            (&mut self.url, other.url),
        ] {
            *own = own.take().or(theirs);
        }
        if self.authors.is_empty() {
            self.authors = other.authors;
        }
        if self.open_copies.is_empty() {
            self.open_copies = other.open_copies;
        }
        self.year = self.year.or(other.year);
        self.has_pdf |= other.has_pdf;
        self.is_retracted |= other.is_retracted;
    }
}

/// Adds `new` to `works`, and says whether it was unknown. A record can show that two known works are one.
pub(crate) fn merge(works: &mut Vec<Work>, new: Work) -> bool {
    let identities = new.identities();
    let mut same =
        Vec::from_iter(works.extract_if(.., |known| known.identities().iter().any(|id| identities.contains(id))));
    let is_new = same.is_empty();
    same.push(new);
    works.extend(same.into_iter().reduce(|mut first, other| (first.absorb(other), first).1));
    is_new
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn works_merge_by_doi_by_any_arxiv_version_or_by_title() {
        let titled = |title: &str| Work { title: Some(title.into()), ..Work::default() };
        let mut works = Vec::new();
        let news = [
            Work { doi: doi("https://doi.org/10.1/AB"), ..titled("Attention is all you need") },
            Work {
                arxiv_id: arxiv_id("http://arxiv.org/abs/1706.03762v7"),
                has_pdf: true,
                ..titled("An earlier title of it")
            },
            Work { doi: doi("10.1/ab"), arxiv_id: arxiv_id("10.48550/arXiv.1706.03762"), ..Work::default() },
            Work { is_retracted: true, ..titled("ATTENTION is all you need!") },
            Work { doi: doi("10.2/a"), ..titled("Editorial") },
            Work { doi: doi("10.2/b"), ..titled("Editorial") },
        ];
        assert_eq!(news.map(|new| merge(&mut works, new)), [true, true, false, false, true, true]);
        assert_eq!(
            (works.len(), works[0].canonical_id().as_str(), works[0].has_pdf, works[0].is_retracted),
            (3, "doi:10.1/ab", true, true)
        );
        assert_eq!(arxiv_id("arxiv.org/abs/solv-int/9901001").unwrap(), "solv-int/9901001");
    }
}
