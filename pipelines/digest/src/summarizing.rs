//! A job for each story, which calls the model only for what no earlier run has summarised.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tidegate_engine::{SharedLimit, StepError, StepResult};
use tidegate_pipelines::{
    language::{is_foreign, name_of},
    small_model,
    text::{mentions, sha256},
};

use crate::{
    contract::{Basis, Interest},
    entries::{self, Entry, EntryKey},
    material::{self, READ_BYTES, Report},
    names::SUMMARY_ROLE,
    services::Ctx,
    summaries,
    summary::{Kept, Length, Summary},
};

tidegate_pipelines::prompts!("digest": SUMMARY = "summary");

const READ_BY_THE_SMALL_MODEL: usize = 900;

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Assignment {
    pub entry: EntryKey,
    /// The story's other reports.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub others: Vec<EntryKey>,
    /// The config's, if the input gave none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub topics: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub interests: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub language: Option<String>,
}

/// Whom a summary is for.
#[derive(Clone, Copy, Serialize)]
struct Reader<'a> {
    topics: &'a [String],
    interests: &'a [String],
    language: Option<&'a str>,
}

impl Reader<'_> {
    /// For what no model rates: whether `text` names an interest in the reader's own words.
    fn interest_in(&self, text: &str) -> Option<Interest> {
        let is_named = self.interests.iter().any(|interest| mentions(text, interest));
        (!self.interests.is_empty()).then_some(if is_named { Interest::High } else { Interest::None })
    }

    /// What `summary` lacks of what this reader asked for.
    fn check(&self, summary: &Summary, is_rated: bool) -> Result<(), String> {
        if is_rated && summary.interest.is_none() {
            return Err("`interest` is missing".to_owned());
        }
        match self.language.filter(|tag| is_foreign(&summary.summary.join(" "), &[(*tag).to_owned()])).and_then(name_of)
        {
            Some(language) => Err(format!("the summary is not in {language}")),
            None => Ok(()),
        }
    }
}

pub(crate) async fn summarize(ctx: Ctx, job: Assignment) -> StepResult<String> {
    let Assignment { entry, others, topics, interests, language } = job;
    let (config, models) = (&ctx.services().config, &ctx.services().models);
    let model = models.role(SUMMARY_ROLE);
    let reader = Reader {
        topics: topics.as_ref().unwrap_or(&config.topics),
        interests: interests.as_ref().unwrap_or(&config.interests),
        language: language.as_ref().or(config.language.as_ref()).map(|tag| tag.trim()),
    };
    let keys = Vec::from_iter([&entry].into_iter().chain(&others));
    let mut found = entries::read(&ctx, keys.clone(), READ_BYTES as i32).await?;
    let entries: Option<Vec<Entry>> = keys.into_iter().map(|key| found.remove(key)).collect();
    let entries = entries.ok_or_else(|| StepError::fatal("its source dropped the item long ago; start a new run"))?;
    let mut reports = material::reports(&entries);
    let teaser = material::teaser(&ctx, &entries, &reports);

    // The key holds the teaser and not its page, so a page is fetched once. One that could not be read is tried by each run.
    let prompt_hash = models.prompts().pin(&ctx, &PROMPTS).await?.remove(SUMMARY.name()).map(|version| version.hash);
    let made_from = json!([entry.1, reports, prompt_hash, reader, model.fingerprint()]);
    let key_of = |basis: Basis| sha256(&json!([made_from, basis]).to_string());
    let is_known = async |basis: Basis| summaries::is_kept(&ctx, &key_of(basis)).await;
    let (mut basis, mut link_error) = (if teaser.is_some() { Basis::LinkedPage } else { Basis::Text }, None);
    if is_known(basis).await? {
        return Ok(key_of(basis));
    }
    ctx.acquire(&SharedLimit::new("digest/summaries").at_once(config.summaries_at_once)).await?;
    if let Some((entry, url)) = teaser {
        match ctx.once("linked_page", async { Ok(material::linked_page(&ctx, entry, &url).await) }).await? {
            Ok(page) => {
                reports.retain(|teaser| teaser.words() > 0);
                reports.insert(0, page);
            }
            Err(_) if is_known(Basis::Teaser).await? => return Ok(key_of(Basis::Teaser)),
            Err(fault) => (basis, link_error) = (Basis::Teaser, Some(fault)),
        }
    }
    let (key, summary) = (key_of(basis), ask(&ctx, &entries, &reports, basis, reader).await?);
    let basis = if summary.summary.is_empty() { Basis::Headline } else { basis };
    summaries::keep(&ctx, &key, Kept { summary, basis, link_error }).await?;
    Ok(key)
}

/// A bare headline is kept as it is: a model could only invent the rest.
async fn ask(
    ctx: &Ctx,
    entries: &[Entry],
    reports: &[Report],
    basis: Basis,
    reader: Reader<'_>,
) -> StepResult<Summary> {
    let Reader { topics, interests, language } = reader;
    let (title, url) = (entries.iter().find_map(|entry| entry.title.as_ref()), reports[0].url.as_ref());
    let headline = || title.or(url).map_or("Untitled", String::as_str).to_owned();
    let words = reports.iter().map(Report::words).sum();
    if words == 0 {
        return Ok(Summary { title: headline(), interest: reader.interest_in(&headline()), ..Summary::default() });
    }
    let models = &ctx.services().models;
    let (model, length) = (models.role(SUMMARY_ROLE), Length::of(words, basis));
    let small = model.is_builtin();
    let is_rated = !small && !interests.is_empty();
    let values = json!({
        "interests": interests, "language": language.and_then(name_of),
        "small": small, "title": title, "url": url, "topics": topics, "reports": reports.len(),
        "text": material::joined(reports, if small { READ_BY_THE_SMALL_MODEL } else { READ_BYTES }),
        "paragraphs": length.paragraphs, "key_points": length.key_points, "may_be_empty": length.may_be_empty,
    });
    let narrow = |schema: &mut Value| {
        if !is_rated {
            schema["properties"].as_object_mut().map(|fields| fields.shift_remove("interest"));
            schema["required"].as_array_mut().into_iter().for_each(|names| names.retain(|name| name != "interest"));
        }
        let fields = &mut schema["properties"];
        fields["topics"]["items"]["enum"] = json!(topics);
        fields["summary"]["maxItems"] = json!(length.paragraphs.end());
        fields["key_points"]["maxItems"] = json!(length.key_points.end());
        // The small model does not stop by itself, and cannot be trusted to leave a story out.
        if small {
            fields["topics"]["minItems"] = json!(1);
            let sentence = |longest: u32| small_model::sentence(15, longest);
            fields["title"] = json!({ "type": "string", "minLength": 5, "maxLength": 100 });
            for (field, count, longest) in
                [("summary", &length.paragraphs, 300), ("key_points", &length.key_points, 120)]
            {
                let count = count.start();
                fields[field] =
                    json!({ "type": "array", "items": sentence(longest), "minItems": count, "maxItems": count });
            }
        }
    };
    let prompt = models.prompts().render(ctx, &PROMPTS, SUMMARY, values).await?;
    // Of several reports, the last would be credited and not read.
    let chat = model
        .ask(if reports.len() == 1 { prompt.may_shorten("text") } else { prompt })
        .temperature(0.2)
        .documents(entries.iter().map(|entry| &entry.item_id));
    let check = |summary: &Summary| reader.check(&summary.tidied(topics, &length)?, is_rated);
    let answer = chat.narrow_schema(narrow).checked(ctx, check).await?;
    let mut summary = answer.value.tidied(topics, &length).map_err(StepError::fatal)?;
    if !is_rated {
        summary.interest = reader.interest_in(&format!("{} {}", headline(), reports[0].text));
    }
    Ok(if summary.summary.is_empty() { Summary { title: headline(), ..summary } } else { summary })
}
