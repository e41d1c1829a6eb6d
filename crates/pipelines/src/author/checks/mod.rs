//! What a draft must meet, checked in code.

use std::{collections::HashSet, ops::RangeInclusive, sync::LazyLock};

use regex::Regex;
use tidegate_engine::StepResult;
use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

use super::{
    Ctx, SOURCES, contract::CheckResult, draft::Part, outline::Outline, research::collection_for_run, state::State,
};
use crate::{
    markdown::{self, Block, Kind},
    text::{count_words, fold, mentions},
};

pub(super) const META_CHARACTERS: RangeInclusive<usize> = 150..=160;
pub(super) const FRAGMENTS: RangeInclusive<usize> = 3..=5;
const LIFTED_WORDS: usize = 12;

static QUOTATION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"["“„][^"“”„]*["”“]|«[^»]*»|»[^«]*«|‘[^‘]*’\B"#).expect("the pattern is valid"));

/// What a draft is held to.
pub(super) struct Standard<'a> {
    pub keyword: &'a str,
    pub outline: &'a Outline,
    pub min_words: usize,
    pub fragments: &'a [String],
    pub small_corpus_confirmed: bool,
    pub source_urls: Vec<&'a str>,
    pub source_texts: Vec<String>,
}

/// What the checks found.
#[derive(Debug)]
pub(super) struct Inspection {
    pub checks: Vec<CheckResult>,
    /// The faults that rewriting one part can mend. Too few words is no one part's fault.
    pub faults: Vec<(Part, String)>,
    pub word_count: usize,
}

impl<'a> Standard<'a> {
    pub async fn of(ctx: &Ctx, state: &'a State) -> StepResult<Self> {
        let sources = collection_for_run(ctx, SOURCES).await?.get(ctx.pool(), &state.report.keys()).await?;
        Ok(Self {
            keyword: state.brief.primary_keyword(),
            outline: &state.outline,
            min_words: ctx.services().config.min_word_count,
            fragments: &state.fragments,
            small_corpus_confirmed: state.small_corpus_confirmed,
            source_urls: state.report.sources.iter().map(|source| source.url.as_str()).collect(),
            source_texts: sources.into_iter().map(|source| source.text).collect(),
        })
    }

    pub fn inspect(&self, article: &str, meta_description: &str) -> Inspection {
        let blocks = by_section(article);
        let headings = Outline::parse(article);
        let word_count = prose_words(article);
        let mut found = Inspection { checks: Vec::new(), faults: Vec::new(), word_count };

        found.whole(
            "keyword_in_h1",
            headings.keyword_fault(self.keyword),
            format!("the H1 holds \"{}\"", self.keyword),
        );
        found.by_part(
            "keyword_in_first_paragraph",
            self.first_paragraph_fault(&blocks),
            format!("the first paragraph holds \"{}\"", self.keyword),
        );
        found.whole("heading_structure", headings.structure_fault(), "one H1, and no level skipped".to_owned());
        found.whole(
            "approved_headings",
            self.outline_fault(&headings),
            "the headings are the approved ones".to_owned(),
        );

        let length = characters(meta_description);
        let wrong_length = format!(
            "the meta description has {length} characters, and must have {} to {}",
            META_CHARACTERS.start(),
            META_CHARACTERS.end()
        );
        found.by_part(
            "meta_description_length",
            (!META_CHARACTERS.contains(&length)).then_some((Part::MetaDescription, wrong_length)),
            format!("{length} characters"),
        );

        let too_short =
            format!("the article has {word_count} words of prose, and must have at least {}", self.min_words);
        found.whole(
            "word_count",
            (word_count < self.min_words).then_some(too_short),
            format!("{word_count} words of prose"),
        );

        let used = self.fragments.len();
        let too_few = format!(
            "the writer had {used} style fragments, and should have {} to {}; import more texts",
            FRAGMENTS.start(),
            FRAGMENTS.end()
        );
        let waiver = if FRAGMENTS.contains(&used) { "" } else { ", from a small corpus that was confirmed" };
        let is_enough = FRAGMENTS.contains(&used) || self.small_corpus_confirmed;
        found.whole(
            "style_fragments",
            (!is_enough).then_some(too_few),
            format!("the writer had {used} style fragments{waiver}"),
        );

        found.by_part(
            "links_to_sources",
            self.link_faults(&blocks),
            "no link goes anywhere but to a researched source".to_owned(),
        );
        found.by_part(
            "no_lifted_text",
            self.lifting_faults(&blocks, meta_description),
            format!("no {LIFTED_WORDS} words in a row are copied unquoted"),
        );
        found
    }

    fn first_paragraph_fault(&self, blocks: &[(Part, Block)]) -> Option<(Part, String)> {
        let first = blocks.iter().find(|(_, block)| block.kind == Kind::Paragraph && block.is_prose());
        let has_keyword = first.is_some_and(|(_, block)| mentions(&block.text, self.keyword));
        (!has_keyword).then(|| {
            (Part::Section(0), format!("the first paragraph does not hold the primary keyword \"{}\"", self.keyword))
        })
    }

    fn outline_fault(&self, found: &Outline) -> Option<String> {
        let shown = |outline: &Outline, place: usize| {
            outline.headings.get(place).map(|heading| format!("H{} \"{}\"", heading.level, heading.text))
        };
        (0..found.headings.len().max(self.outline.headings.len())).find_map(|place| {
            let (is, approved) = (shown(found, place), shown(self.outline, place));
            (is != approved).then(|| {
                format!(
                    "the draft has {} where the outline has {}",
                    is.as_deref().unwrap_or("nothing"),
                    approved.as_deref().unwrap_or("nothing")
                )
            })
        })
    }

    fn link_faults(&self, blocks: &[(Part, Block)]) -> Vec<(Part, String)> {
        let researched: HashSet<String> = self.source_urls.iter().map(|url| page_of(url)).collect();
        let links = blocks.iter().flat_map(|(part, block)| block.links.iter().map(move |link| (*part, link)));
        let strays = links.filter(|(_, link)| !link.starts_with('#') && !researched.contains(&page_of(link)));
        strays.map(|(part, link)| (part, format!("the link to {link} goes to no researched source"))).collect()
    }

    /// The draft's runs are indexed and the far longer originals are read past them once.
    fn lifting_faults(&self, blocks: &[(Part, Block)], meta_description: &str) -> Vec<(Part, String)> {
        let unquoted = blocks
            .iter()
            .filter(|(_, block)| !block.is_quoted && block.heading_level().is_none())
            .map(|(part, block)| (*part, block.text.as_str()));
        let texts = unquoted.chain([(Part::MetaDescription, meta_description)]);
        let stretches: Vec<(Part, Vec<String>)> =
            texts.flat_map(|(part, text)| QUOTATION.split(text).map(move |stretch| (part, words(stretch)))).collect();
        let mut own_runs: HashSet<&[String]> =
            stretches.iter().flat_map(|(_, words)| words.windows(LIFTED_WORDS)).collect();
        for original in self.fragments.iter().chain(&self.source_texts) {
            for run in words(original).windows(LIFTED_WORDS) {
                own_runs.remove(run);
            }
        }
        let lifted = stretches.iter().filter_map(|(part, words)| {
            Some((*part, words.windows(LIFTED_WORDS).find(|run| !own_runs.contains(run))?))
        });
        lifted
            .map(|(part, run)| {
                (
                    part,
                    format!("\"{}\" is copied from a source or a style example without quotation marks", run.join(" ")),
                )
            })
            .collect()
    }
}

impl Inspection {
    fn whole(&mut self, name: &str, fault: Option<String>, when_passed: String) {
        self.checks.push(CheckResult {
            name: name.to_owned(),
            passed: fault.is_none(),
            detail: fault.unwrap_or(when_passed),
            sections: Vec::new(),
        });
    }

    fn by_part(&mut self, name: &str, faults: impl IntoIterator<Item = (Part, String)>, when_passed: String) {
        let faults: Vec<(Part, String)> = faults.into_iter().collect();
        let mut sections: Vec<String> = faults.iter().map(|(part, _)| part.id()).collect();
        sections.dedup();
        let detail = faults.iter().map(|(_, fault)| fault.as_str()).collect::<Vec<_>>().join("; ");
        self.checks.push(CheckResult {
            name: name.to_owned(),
            passed: faults.is_empty(),
            detail: if faults.is_empty() { when_passed } else { detail },
            sections,
        });
        self.faults.extend(faults);
    }
}

/// Characters as a reader counts them, not bytes, and not an accent apart from its letter.
pub(super) fn characters(text: &str) -> usize {
    text.nfc().count()
}

/// Words in paragraphs and lists. Headings, code, tables and markup are not prose.
pub(super) fn prose_words(markdown: &str) -> usize {
    markdown::blocks(markdown).iter().filter(|block| block.is_prose()).map(|block| count_words(&block.text)).sum()
}

/// Each block with its section. An H1 that opens the article belongs to the introduction.
fn by_section(article: &str) -> Vec<(Part, Block)> {
    let mut section = 0;
    let blocks = markdown::blocks(article).into_iter().enumerate().map(|(place, block)| {
        section += usize::from(block.heading_level().is_some_and(|level| place > 0 || level > 1));
        (Part::Section(section), block)
    });
    blocks.collect()
}

/// A link without what does not change the page that it leads to.
fn page_of(link: &str) -> String {
    let normal = url::Url::parse(link).map_or_else(|_| link.to_owned(), String::from);
    normal.split('#').next().unwrap_or_default().trim_end_matches('/').to_owned()
}

fn words(text: &str) -> Vec<String> {
    fold(text).unicode_words().map(str::to_owned).collect()
}

#[cfg(test)]
mod tests;
