//! Asks the model for one part of a draft at a time, under one system prompt.

use std::collections::{BTreeSet, HashSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use tidegate_engine::StepResult;
use tidegate_models::{Chat, ChatModel, Error, Search, Text};
use tidegate_pipelines::{
    documents::SOURCES,
    small_model,
    text::{fold, one_line, opening, sentences},
};

use crate::{
    checks::{META_CHARACTERS, characters, prose_words},
    collections::collection_for_run,
    draft::{Draft, Part, as_body, without_echo},
    echoes::{announcement, before_an_echo, is_worded},
    links::earlier_posts,
    names::DRAFT_ROLE,
    nodes::CHECK,
    outline::Outline,
    prompts,
    services::Ctx,
    state::{Next, State},
};

const TEMPERATURE: f64 = 0.7;
/// Models tend to write less than they are asked for.
const LENGTH_MARGIN: f64 = 1.2;

/// What to do differently from a first writing.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Instructions<'a> {
    /// Names the round, such as "revision 2".
    pub round: Option<String>,
    /// Checks that the present text fails.
    pub faults: Vec<&'a str>,
    /// Keep the text, and add about this many words of new material to it.
    pub extend_by: Option<usize>,
}

/// A passage of a source, for the writer to draw on.
#[derive(Debug, Serialize, Deserialize)]
struct Note {
    title: String,
    url: String,
    text: String,
}

/// Descriptions of the article for a search engine's results.
#[derive(Deserialize, JsonSchema)]
struct MetaDescriptions {
    /// 150 to 160 characters, in whole sentences.
    meta_description: String,
    /// Others of that length, worded differently.
    #[schemars(length(equal = 3))]
    #[serde(default)]
    alternatives: Vec<String>,
}

pub(crate) async fn write(ctx: Ctx, mut state: State) -> StepResult<Next> {
    let is_first = state.draft.sections.is_empty();
    let draft = if is_first { Draft::blank(&state.outline) } else { what_stays(&mut state) };
    let unwritten = BTreeSet::from_iter(draft.parts().filter(|part| draft.text_of(*part).is_empty()));
    let mut writer = Writer::new(&ctx, &state, draft).await?;
    for part in &unwritten {
        writer.write(*part, &Instructions::default()).await?;
    }
    state.draft = writer.draft;
    state.flagged = (!is_first).then_some(unwritten);
    Ok(Next::node(CHECK, state))
}

/// The outline that the editor has gone back to and approved, with the text of each section whose heading is as it was.
fn what_stays(state: &mut State) -> Draft {
    let (earlier, mut draft) = (&state.draft, Draft::blank(&state.outline));
    let has_new_outline = Outline::parse(&earlier.to_markdown()) != state.outline;
    state.editor.follow(earlier, &draft);
    for part in earlier.parts() {
        let Some(now) = draft.counterpart(earlier, part) else { continue };
        let stays = match part {
            // These two speak of the whole.
            Part::Section(0) | Part::MetaDescription => !has_new_outline && !state.is_text_outdated,
            _ => draft.heading_of(now) == earlier.heading_of(part) && !state.is_text_outdated,
        };
        if stays || state.editor.has_written(now) {
            draft.set(now, earlier.text_of(part).to_owned());
        }
    }
    (state.is_text_outdated, state.reviewed_draft) = (false, None);
    draft
}

pub(crate) struct Writer<'a> {
    ctx: &'a Ctx,
    state: &'a State,
    model: &'a ChatModel,
    system: Text,
    /// For each section, the passages nearest to its heading, best first.
    notes: Vec<Vec<Note>>,
    pub draft: Draft,
}

impl<'a> Writer<'a> {
    pub async fn new(ctx: &'a Ctx, state: &'a State, draft: Draft) -> StepResult<Self> {
        let (model, brief) = (ctx.services().models.role(DRAFT_ROLE), &state.brief);
        let posts = ctx.once("posts", earlier_posts(ctx, state)).await?;
        let system = prompts::render(ctx, prompts::WRITER, json!({
            "small": model.is_builtin(), "topic": brief.topic, "keywords": brief.keywords, "language": brief.language_name(),
            "fragments": state.fragments, "outline": state.outline.to_markdown(), "report": state.report, "posts": posts,
            "audience": brief.audience, "angle": brief.angle, "links": brief.links,
        })).await?.may_shorten("posts").may_shorten("report.sources");
        // Recorded, so that a retry sends the very same prompts and gets its recorded answers.
        let notes = ctx.once("notes", async { take_notes(ctx, state, &draft).await.map_err(Error::in_step) }).await?;
        Ok(Self { ctx, state, model, system, notes, draft })
    }

    /// Writes `part` anew, or extends it. No other part changes.
    pub async fn write(&mut self, part: Part, instructions: &Instructions<'_>) -> StepResult<()> {
        let text = match part {
            Part::Section(index) => self.section(index, instructions).await?,
            Part::MetaDescription => self.meta_description(instructions).await?,
        };
        self.draft.set(part, text);
        Ok(())
    }

    /// `instructions` for a template, with all that the editor has said.
    fn told(&self, part: Part, instructions: &Instructions<'_>) -> serde_json::Value {
        let mut told = json!(instructions);
        told["editor_note"] = self.state.editor.notes_on(part, &self.draft, self.model.is_builtin()).into();
        told
    }

    async fn section(&self, index: usize, instructions: &Instructions<'_>) -> StepResult<String> {
        let (section, small) = (&self.draft.sections[index], self.model.is_builtin());
        let (part, editor) = (Part::Section(index), &self.state.editor);
        // A section that an earlier round has cut must not grow back.
        let settled = Some(prose_words(&section.body)).filter(|words| *words > 0 && editor.has_shaped(part));
        let words = instructions.extend_by.or(settled).unwrap_or_else(|| self.share_of_words(index));
        // The small model reads slowly, so it gets one passage; to add material it gets the next.
        let (skip, take) =
            if small { (usize::from(instructions.extend_by.is_some()), 1) } else { (0, NOTES_PER_SECTION) };
        let notes: Vec<&Note> = self.notes[index].iter().skip(skip).take(take).collect();
        let mut values = json!({
            "small": small, "topic": self.state.brief.topic, "keyword": self.state.brief.primary_keyword(), "words": words,
            "is_introduction": index == 0, "heading": self.draft.heading_of(Part::Section(index)), "has_subsections": self.has_subsections(index),
            "notes": notes, "article": self.draft.to_markdown(), "present": section.body, "instructions": self.told(part, instructions),
            "has_echoed": false,
        });
        let heading = section.heading.as_ref().map(|heading| heading.to_markdown()).unwrap_or_default();
        let answer = loop {
            let prompt = prompts::render(self.ctx, prompts::SECTION, values.clone()).await?;
            // A later round works on the section's present text, which is in the article.
            let prompt =
                if instructions.round.is_none() { prompt.may_shorten("article") } else { prompt }.may_shorten("notes");
            self.ctx.token(&format!("{heading}\n\n"));
            let chat = self.ask(prompt, instructions).documents(notes.iter().map(|note| &note.url));
            let answer = chat.wind_up_after(words).streamed().text(self.ctx).await?;
            let answer = as_body(self.own_text(&answer, part));
            let Some(own) = before_an_echo(&answer) else { break answer };
            self.ctx.progress(format!("An answer for {} repeats the prompt, and is not taken", part.id()));
            match values["has_echoed"] == true {
                false => values["has_echoed"] = true.into(),
                true if own.is_empty() => return Ok(section.body.clone()),
                true => break own,
            }
        };
        let others = self.draft.parts().filter(|other| *other != part || instructions.extend_by.is_some());
        let others = Vec::from_iter(others.map(|other| self.draft.text_of(other))).join("\n");
        let body = Draft::with_own_footnotes(&answer, &others);
        self.ctx.token("\n\n");
        if instructions.extend_by.is_none() {
            // The small model cannot work from a text, so the editor's sentences are put before its own.
            let kept = Vec::from_iter(editor.sentences_in(&section.body).filter(|_| small)).join(" ");
            return Ok(if kept.is_empty() { body } else { as_body(&format!("{kept}\n\n{body}")) });
        }
        // Saying the same again is padding, so only paragraphs that are new are added.
        let article = fold(&self.draft.to_markdown());
        // A heading that the model repeats has become a bold line.
        let is_new = |paragraph: &&str| !article.contains(&fold(paragraph.trim().trim_matches('*')));
        let added = body.split("\n\n").filter(is_new);
        Ok(as_body(&std::iter::once(section.body.as_str()).chain(added).collect::<Vec<_>>().join("\n\n")))
    }

    /// `answer` without the heading or the announcement that it opens with. A line that the section has already may be the editor's.
    fn own_text<'t>(&self, answer: &'t str, part: Part) -> &'t str {
        let (heading, present) = (self.draft.heading_of(part), self.draft.text_of(part));
        let answer = without_echo(answer, heading);
        let Some((line, rest)) = announcement(answer).filter(|(line, _)| !present.contains(line)) else {
            return answer;
        };
        self.ctx.progress(format!("The answer for {} opens with {line:?}, which is left out", part.id()));
        without_echo(rest, heading)
    }

    /// Models cannot count characters, so several are asked for and the one that fits best is taken.
    /// One that is too long may lose whole sentences, never a part of one.
    async fn meta_description(&self, instructions: &Instructions<'_>) -> StepResult<String> {
        let prompt = prompts::render(self.ctx, prompts::META, json!({
            "small": self.model.is_builtin(), "topic": self.state.brief.topic, "keyword": self.state.brief.primary_keyword(),
            "introduction": opening(self.draft.text_of(Part::Section(0)), 500), "present": self.draft.meta_description,
            "instructions": self.told(Part::MetaDescription, instructions),
        })).await?;
        let mut chat = self.ask(prompt, instructions);
        if self.model.is_builtin() {
            chat = chat.narrow_schema(|schema| {
                let (fields, sentence) = (&mut schema["properties"], small_model::sentence(100, 300));
                (fields["meta_description"], fields["alternatives"]["items"]) = (sentence.clone(), sentence);
            });
        }
        let worded = |offered: &MetaDescriptions| {
            Vec::from_iter(
                [&offered.meta_description]
                    .into_iter()
                    .chain(&offered.alternatives)
                    .filter(|text| is_worded(text))
                    .cloned(),
            )
        };
        let has_one = |offered: &MetaDescriptions| match worded(offered).is_empty() {
            true => {
                Err("each description must be plain sentences about the article, with no JSON or markup".to_owned())
            }
            false => Ok(()),
        };
        let offered = match chat.try_checked(self.ctx, has_one).await? {
            Ok(reply) => worded(&reply.value),
            Err(fault) => {
                self.ctx.progress(format!("No meta description was written, since {fault}"));
                return Ok(self.draft.meta_description.clone());
            }
        };
        if self.state.editor.has_set_the_descriptions_length() {
            return Ok(one_line(&offered[0]));
        }
        let candidates = offered.into_iter().flat_map(|text| {
            let sentences = sentences(&text);
            (1..=sentences.len()).rev().map(move |kept| sentences[..kept].join(" "))
        });
        let distance = |text: &String| {
            characters(text).abs_diff(characters(text).clamp(*META_CHARACTERS.start(), *META_CHARACTERS.end()))
        };
        // A mend must not make the length worse than it was.
        let present = Some(self.draft.meta_description.clone()).filter(|_| !instructions.faults.is_empty());
        Ok(one_line(&candidates.chain(present).min_by_key(distance).unwrap_or_default()))
    }

    fn ask(&self, prompt: Text, instructions: &Instructions<'_>) -> Chat<'_> {
        let chat = self.model.ask(prompt).system(self.system.clone()).temperature(TEMPERATURE);
        // The built-in model's prompts leave the round out, since it would copy the words.
        match &instructions.round {
            Some(round) if self.model.is_builtin() => chat.variant(round),
            _ => chat,
        }
    }

    fn has_subsections(&self, index: usize) -> bool {
        let level = |index: usize| self.draft.sections.get(index)?.heading.as_ref().map(|heading| heading.level);
        index > 0 && level(index + 1) > level(index)
    }

    /// The introduction, and a section that only leads into its subsections, get less than the others.
    fn share_of_words(&self, index: usize) -> usize {
        let weight = |index: usize| match index {
            0 => 0.7,
            _ if self.has_subsections(index) => 0.4,
            _ => 1.0,
        };
        let total = self.state.brief.min_words(self.ctx.services().config.min_word_count) as f64 * LENGTH_MARGIN;
        let share = total * weight(index) / (0..self.draft.sections.len()).map(weight).sum::<f64>();
        (share as usize).max(40).next_multiple_of(10)
    }
}

const NOTES_PER_SECTION: usize = 4;

/// Each section's best passage is one that no earlier section leads with, so that sections differ.
async fn take_notes(ctx: &Ctx, state: &State, draft: &Draft) -> Result<Vec<Vec<Note>>, Error> {
    let (sources, keys) = (collection_for_run(ctx, SOURCES).await?, state.report.keys());
    let queries = (0..draft.sections.len()).map(|index| match index {
        0 => state.brief.query(),
        _ => format!("{} ({})", draft.heading_of(Part::Section(index)), state.brief.primary_keyword()),
    });
    let (mut notes, mut led_with) = (Vec::new(), HashSet::new());
    for query in ctx.services().models.embedder().embed(queries.collect()).await? {
        let mut hits = sources
            .search(ctx.pool(), Search::nearest(&query, NOTES_PER_SECTION + led_with.len()).among(&keys))
            .await?;
        hits.sort_by_key(|hit| led_with.contains(&hit.text));
        led_with.extend(hits.first().map(|hit| hit.text.clone()));
        let note = |hit: tidegate_models::Hit| Note {
            url: hit.field("url").unwrap_or(&hit.key).to_owned(),
            title: hit.title,
            text: hit.text,
        };
        notes.push(hits.into_iter().take(NOTES_PER_SECTION).map(note).collect());
    }
    Ok(notes)
}
