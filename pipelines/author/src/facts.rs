//! Whether the sources bear out each factual sentence of a draft.

use std::{ops::Range, sync::LazyLock};

use futures::{StreamExt, stream};
use regex::Regex;
use serde::{Deserialize, Serialize};
use tidegate_engine::StepResult;
use tidegate_models::{Error, Search};
use tidegate_pipelines::{
    documents::SOURCES,
    judge::{CALLS_AT_ONCE, Case, Judge, Judgement, Unweighed, Verdict},
    markdown::{escape, link},
    prose::{self, pattern},
    text::{count_words, one_line, opening, sha256},
};

use crate::{
    brief::Brief,
    collections::collection_for_run,
    contract::{CheckResult, Finding, Unverified},
    draft::{Draft, FOOTNOTE, Part},
    names::DRAFT_ROLE,
    prompts,
    services::Ctx,
    state::State,
};

const PASSAGES_PER_SENTENCE: usize = 3;
/// "Not quite." states nothing.
const FEWEST_WORDS: usize = 3;

static TAG: LazyLock<Regex> = LazyLock::new(|| pattern(r"</?[a-z][a-z0-9]*(?:\s[^<>]*)?/?>"));
/// Speaks to the reader or of the article.
static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:Let['’]s|Let us|Imagine|Suppose|Picture|Read on|Read more|See (?:also|the)|Learn (?:how|why|what)|In this (?:article|post|section),? (?:we|I))\b[^\d:;]*$",
    )
});

pub(crate) fn judge<'a>(ctx: &'a Ctx, brief: &Brief) -> Judge<'a> {
    let (services, is_english) = (ctx.services(), brief.language_code().as_deref() == Some("en"));
    let prompt = (&prompts::PROMPTS, prompts::JUDGE);
    Judge { models: &services.models, kind: services.config.judge, stand_in: DRAFT_ROLE, prompt, is_english }
}

/// A sentence or a row, and what the judge made of it.
pub(crate) struct Fact {
    pub part: Part,
    pub span: Range<usize>,
    pub statement: String,
    pub judged: Judged,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Judged {
    /// Its evidence is the nearest passage where the judge named none.
    pub judgement: Judgement,
    title: String,
    url: String,
}

impl Fact {
    pub fn finding(&self) -> Option<Finding> {
        match (self.judged.judgement.verdict, self.judged.judgement.unweighed) {
            (Verdict::Supported, _) | (_, Some(Unweighed::NoClaim)) => None,
            (Verdict::Contradicted, _) => Some(Finding::Contradicted),
            (_, Some(Unweighed::NotChecked)) => Some(Finding::NotChecked),
            _ => Some(Finding::NotBorneOut),
        }
    }
}

/// The sentences of `part` in which the writer says that the sources do not cover something.
pub(crate) fn admissions(draft: &Draft, part: Part) -> Vec<String> {
    draft.sentences_of(part).map(prose::plain).filter(|sentence| prose::admits_a_gap(sentence)).collect()
}

pub(crate) enum Facts {
    Judged(Vec<Fact>),
    /// No judge reads this language.
    Unread(String),
}

impl Facts {
    /// A sentence is judged once in a run. That is recorded outside the state, which holds no text of a page.
    pub async fn of(ctx: &Ctx, state: &State, draft: &Draft) -> StepResult<Self> {
        Self::of_some(ctx, state, draft, |_, _| true).await
    }

    /// Whether the sources bear out all that `span` of `part` says, and it says something.
    pub async fn are_borne_out(
        ctx: &Ctx,
        state: &State,
        draft: &Draft,
        part: Part,
        span: Range<usize>,
    ) -> StepResult<bool> {
        let is_within = |other, piece: &Range<usize>| other == part && piece.start < span.end && span.start < piece.end;
        let facts = Self::of_some(ctx, state, draft, is_within).await?;
        Ok(!facts.all().is_empty()
            && facts.all().iter().all(|fact| fact.judged.judgement.verdict == Verdict::Supported))
    }

    async fn of_some(
        ctx: &Ctx,
        state: &State,
        draft: &Draft,
        is_wanted: impl Fn(Part, &Range<usize>) -> bool,
    ) -> StepResult<Self> {
        if !judge(ctx, &state.brief).can_read() {
            return Ok(Self::Unread(state.brief.language_name()));
        }
        let mut calls = Vec::new();
        for part in draft.parts() {
            let mut before = draft.heading_of(part).to_owned();
            for piece in draft.pieces_of(part) {
                let statement = one_line(&TAG.replace_all(&piece.statement(draft.text_of(part), &FOOTNOTE), ""));
                let preceded_by = std::mem::replace(&mut before, statement.clone());
                let has_number = statement.contains(char::is_numeric);
                let is_slight = count_words(&statement) < if has_number { 2 } else { FEWEST_WORDS };
                let is_talk = statement.ends_with('?') && !has_number
                    || ADDRESS.is_match(&statement)
                    || prose::admits_a_gap(&statement);
                if piece.header.is_none() && (is_slight || is_talk) || !is_wanted(part, &piece.span) {
                    continue;
                }
                // Only English is known to stand alone.
                let is_english = state.brief.language_code().as_deref() == Some("en");
                let preceded_by = Some(preceded_by).filter(|_| !is_english || prose::leans_back(&statement));
                calls.push(async move {
                    let key = format!("fact {}", sha256(&format!("{preceded_by:?} {statement}")));
                    // Unboxed, one record inside another makes a future that overflows the stack of a debug build.
                    let work = Box::pin(judge_one(ctx, state, &statement, preceded_by));
                    let judged = ctx.once_per_run(&key, work).await?;
                    Ok(Fact { part, span: piece.span, statement, judged })
                });
            }
        }
        // Every call is left to finish, even after one has failed, so that what was paid for is recorded.
        let facts: Vec<StepResult<Fact>> = stream::iter(calls).buffered(CALLS_AT_ONCE).collect().await;
        Ok(Self::Judged(facts.into_iter().collect::<StepResult<_>>()?))
    }

    pub fn all(&self) -> &[Fact] {
        if let Self::Judged(facts) = self { facts } else { &[] }
    }

    /// The contradicted ones first.
    pub fn unverified(&self) -> Vec<Unverified> {
        let listed = |fact: &Fact| {
            Some(Unverified {
                finding: fact.finding()?,
                sentence: fact.statement.clone(),
                section: fact.part.id(),
                evidence: fact.judged.judgement.evidence.clone(),
                source: fact.judged.url.clone(),
                note: fact.judged.judgement.note.clone(),
            })
        };
        let mut unverified = Vec::from_iter(self.all().iter().filter_map(listed));
        unverified.dedup_by(|one, other| (&one.sentence, &one.section) == (&other.sentence, &other.section));
        unverified.sort_by_key(|sentence| sentence.finding != Finding::Contradicted);
        unverified
    }

    pub fn check(&self) -> CheckResult {
        let count = |finding| self.all().iter().filter(|fact| fact.finding() == Some(finding)).count();
        let supported = self.all().iter().filter(|fact| fact.judged.judgement.verdict == Verdict::Supported).count();
        let [contradicted, unsupported, unchecked] =
            [Finding::Contradicted, Finding::NotBorneOut, Finding::NotChecked].map(count);
        let factual = supported + contradicted + unsupported + unchecked;
        let detail = match self {
            Self::Unread(language) => {
                format!(
                    "the facts were not checked, since no judge reads {language}; a real model does, unless `author.judge` is \"inference\""
                )
            }
            Self::Judged(_) if factual == 0 => {
                "the facts were not checked, since no sentence was found to state one".to_owned()
            }
            Self::Judged(_) => {
                let others = [
                    (contradicted, "contradicted"),
                    (unsupported, "not borne out"),
                    (unchecked, "not checked"),
                    (self.all().len() - factual, "more set aside as stating no fact"),
                ];
                let others =
                    others.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!("; {count} {what}"));
                format!("the sources bear out {supported} of {factual} factual sentences{}", String::from_iter(others))
            }
        };
        let mut sections =
            Vec::from_iter(self.all().iter().filter(|fact| fact.finding().is_some()).map(|fact| fact.part.id()));
        sections.dedup();
        let passed = factual > 0 && supported == factual;
        CheckResult { name: "facts".to_owned(), passed, detail, sections, blocking: contradicted > 0 }
    }

    /// `unverified.md`, but for what was repaired.
    pub fn to_markdown(&self, title: &str, draft: &Draft) -> String {
        let mut text =
            format!("# Unverified in: {}\n\nThe fact check says: {}.\n", escape(title), escape(&self.check().detail));
        if let Self::Judged(_) = self {
            text += "A model judged each sentence by the passages nearest to it, and can be wrong either way.\n";
        }
        let mut last = None;
        for fact in self.all() {
            let finding = match fact.finding() {
                None => continue,
                Some(Finding::Contradicted) => "Contradicted",
                Some(Finding::NotBorneOut) => "Not borne out",
                Some(Finding::NotChecked) => "Not checked",
            };
            if last.replace(fact.part) != Some(fact.part) {
                text += &format!("\n## {}\n", escape(draft.heading_of(fact.part)));
            }
            let Judged { judgement, title, url } = &fact.judged;
            let note = judgement.note.as_ref().map(|note| format!(" ({})", escape(note))).unwrap_or_default();
            text += &format!("\n- **{finding}**{note}: {}\n", escape(&fact.statement));
            if !url.is_empty() {
                text += &format!("\n  Nearest, in {}:\n\n  > {}\n", link(title, url), escape(&judgement.evidence));
            }
        }
        text
    }
}

async fn judge_one(ctx: &Ctx, state: &State, statement: &str, preceded_by: Option<String>) -> StepResult<Judged> {
    let subject = preceded_by.as_deref().filter(|_| prose::leans_back(statement)).unwrap_or_default();
    let query =
        ctx.services().models.embedder().embed_one(&format!("{statement} {subject}")).await.map_err(Error::in_step)?;
    let (sources, keys) = (collection_for_run(ctx, SOURCES).await?, state.report.keys());
    let hits = sources.search(ctx.pool(), Search::nearest(&query, PASSAGES_PER_SENTENCE).among(&keys)).await?;
    let joined = |of: fn(&tidegate_models::Hit) -> &str, between| Vec::from_iter(hits.iter().map(of)).join(between);
    let mut case = Case::new(statement, &joined(|hit| &hit.title, "; "), &joined(|hit| &hit.text, "\n\n"));
    case.preceded_by = preceded_by;
    let mut judgement = judge(ctx, &state.brief).judge(ctx, &[case]).await?.remove(0);
    let quoted = hits.iter().find(|hit| one_line(&hit.text).contains(opening(&judgement.evidence, 40)));
    let Some(nearest) = quoted.or(hits.first()) else {
        return Ok(Judged { judgement, title: String::new(), url: String::new() });
    };
    if judgement.evidence.is_empty() {
        judgement.evidence = one_line(&nearest.text);
    }
    Ok(Judged { judgement, title: nearest.title.clone(), url: nearest.field("url").unwrap_or(&nearest.key).to_owned() })
}
