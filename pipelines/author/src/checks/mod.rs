//! What a draft must meet, checked in code.

use std::{collections::HashSet, ops::RangeInclusive, sync::LazyLock};

use regex::Regex;
use tidegate_engine::StepResult;
use tidegate_pipelines::{
    documents::SOURCES,
    markdown::{self, Block, Kind},
    text::{count_words, fold, mentions},
};
use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

use crate::{
    collections::collection_for_run, contract::CheckResult, draft::Part, echoes, links::AllowedLinks, outline::Outline,
    services::Ctx, state::State,
};

pub(super) const META_CHARACTERS: RangeInclusive<usize> = 150..=160;
pub(super) const FRAGMENTS: RangeInclusive<usize> = 3..=5;
const LIFTED_WORDS: usize = 12;
/// What fails one of these does harm once it is published. The others only make an article a weaker one.
pub(super) const BLOCKING: [&str; 2] = ["links_to_sources", "no_lifted_text"];

static QUOTATION: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"["“„][^"“”„]*["”“]|«[^»]*»|»[^«]*«|‘[^‘]*’\B"#).expect("the pattern is valid"));

/// What a draft is held to.
pub(super) struct Standard<'a> {
    pub keyword: &'a str,
    pub outline: &'a Outline,
    pub min_words: usize,
    pub fragments: &'a [String],
    pub small_corpus_confirmed: bool,
    pub links: AllowedLinks,
    pub source_texts: Vec<String>,
}

/// What the checks found.
#[derive(Debug)]
pub(super) struct Inspection {
    pub checks: Vec<CheckResult>,
    /// The faults that rewriting one part can mend. Too few words is no one part's fault.
    pub faults: Vec<Fault>,
    pub word_count: usize,
}

#[derive(Debug)]
pub(super) struct Fault {
    pub part: Part,
    pub kind: FaultKind,
    pub message: String,
}

#[derive(Debug)]
pub(super) enum FaultKind {
    Keyword,
    DescriptionLength,
    /// With where it leads.
    Link(String),
    /// With the words.
    Lifted(String),
}

impl<'a> Standard<'a> {
    pub async fn of(ctx: &Ctx, state: &'a State) -> StepResult<Self> {
        let sources = collection_for_run(ctx, SOURCES).await?.get(ctx.pool(), &state.report.keys()).await?;
        Ok(Self {
            keyword: state.brief.primary_keyword(),
            outline: &state.outline,
            min_words: state.brief.min_words(ctx.services().config.min_word_count),
            fragments: &state.fragments,
            small_corpus_confirmed: state.small_corpus_confirmed,
            links: AllowedLinks::of(ctx, state).await?,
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
        let hidden = echoes::hidden_heading(article).map(|line| format!("\"{line}\" is a heading within HTML"));
        found.whole(
            "heading_structure",
            headings.structure_fault().or(hidden),
            "one H1, and no level skipped".to_owned(),
        );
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
            (!META_CHARACTERS.contains(&length)).then_some(Fault {
                part: Part::MetaDescription,
                kind: FaultKind::DescriptionLength,
                message: wrong_length,
            }),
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
            "every link goes to a source, to a post of the blog, or where the editor said".to_owned(),
        );
        found.by_part(
            "no_lifted_text",
            self.lifting_faults(&blocks, meta_description),
            format!("no {LIFTED_WORDS} words in a row are copied unquoted"),
        );
        found
    }

    fn first_paragraph_fault(&self, blocks: &[(Part, Block)]) -> Option<Fault> {
        let first = blocks.iter().find(|(_, block)| block.kind == Kind::Paragraph && block.is_prose());
        let has_keyword = first.is_some_and(|(_, block)| mentions(&block.text, self.keyword));
        let message = format!("the first paragraph does not hold the primary keyword \"{}\"", self.keyword);
        (!has_keyword).then_some(Fault { part: Part::Section(0), kind: FaultKind::Keyword, message })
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

    fn link_faults(&self, blocks: &[(Part, Block)]) -> Vec<Fault> {
        let links = blocks.iter().flat_map(|(part, block)| block.links.iter().map(move |link| (*part, link)));
        let fault = |(part, link): (Part, &String)| Fault {
            part,
            kind: FaultKind::Link(link.clone()),
            message: format!("the link to {link} goes to no researched source and no known post of the blog"),
        };
        links.filter(|(_, link)| !self.links.allows(link)).map(fault).collect()
    }

    /// Whether `markdown` has a link or copied words that would fail a check.
    pub fn blocks_publishing(&self, markdown: &str) -> bool {
        let blocks = by_section(markdown);
        !self.link_faults(&blocks).is_empty() || !self.lifting_faults(&blocks, "").is_empty()
    }

    /// The draft's runs are indexed and the far longer originals are read past them once.
    fn lifting_faults(&self, blocks: &[(Part, Block)], meta_description: &str) -> Vec<Fault> {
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
        let fault = |(part, run): (Part, &[String])| Fault {
            part,
            kind: FaultKind::Lifted(run.join(" ")),
            message: format!(
                "\"{}\" is copied from a source or a style example without quotation marks",
                run.join(" ")
            ),
        };
        lifted.map(fault).collect()
    }
}

impl Inspection {
    fn whole(&mut self, name: &str, fault: Option<String>, when_passed: String) {
        self.checks.push(CheckResult {
            name: name.to_owned(),
            passed: fault.is_none(),
            detail: fault.unwrap_or(when_passed),
            sections: Vec::new(),
            blocking: false,
        });
    }

    fn by_part(&mut self, name: &str, faults: impl IntoIterator<Item = Fault>, when_passed: String) {
        let faults: Vec<Fault> = faults.into_iter().collect();
        let mut sections: Vec<String> = faults.iter().map(|fault| fault.part.id()).collect();
        sections.dedup();
        let detail = faults.iter().map(|fault| fault.message.as_str()).collect::<Vec<_>>().join("; ");
        self.checks.push(CheckResult {
            name: name.to_owned(),
            passed: faults.is_empty(),
            detail: if faults.is_empty() { when_passed } else { detail },
            sections,
            blocking: !faults.is_empty() && BLOCKING.contains(&name),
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

fn words(text: &str) -> Vec<String> {
    fold(text).unicode_words().map(str::to_owned).collect()
}

#[cfg(test)]
mod tests;
