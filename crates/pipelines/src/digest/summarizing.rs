//! A job for each item, which calls the model only for what no earlier run has summarised.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};
use sqlx::types::Json;
use tidegate_engine::{SharedLimit, StepError, StepResult};

use super::{
    Ctx, SUMMARY_ROLE,
    entries::{self, EntryKey},
};
use crate::{
    small_model,
    text::{fold, one_line, opening, sentences, sha256},
};

prompts!("digest": SUMMARY = "summary");

const READ_CHARACTERS: i32 = 24_000;
const READ_BY_THE_SMALL_MODEL: usize = 900;

#[derive(Debug, Serialize, Deserialize)]
pub(super) struct Assignment {
    pub entry: EntryKey,
    /// The config's, if the input gave none.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub topics: Option<Vec<String>>,
}

/// Its JSON is stored.
#[derive(Debug, Serialize, Deserialize, JsonSchema)]
pub(super) struct Summary {
    pub title: String,
    /// Two or three paragraphs.
    #[serde(deserialize_with = "paragraphs")]
    #[schemars(length(min = 2, max = 3))]
    pub summary: Vec<String>,
    #[schemars(length(min = 3, max = 5))]
    pub key_points: Vec<String>,
    /// The one that fits best comes first.
    #[schemars(length(min = 1, max = 3))]
    pub topics: Vec<String>,
    pub article_type: ArticleType,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub(super) enum ArticleType {
    News,
    Tutorial,
}

/// A model that is not held to the schema may give one text, which is as good.
fn paragraphs<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    let text = match Value::deserialize(deserializer)? {
        Value::String(text) => text,
        list => return serde_json::from_value(list).map_err(serde::de::Error::custom),
    };
    let paragraphs: Vec<String> = text.split("\n\n").map(one_line).filter(|paragraph| !paragraph.is_empty()).collect();
    let sentences = sentences(&text);
    let halves = || sentences.chunks(sentences.len().div_ceil(2).max(1)).map(|half| half.join(" ")).collect();
    Ok(if paragraphs.len() == 1 { halves() } else { paragraphs })
}

impl Summary {
    /// The summary with each text on one line and each topic spelt as in `topics`; or what is wrong with it.
    fn tidied(&self, topics: &[String]) -> Result<Value, String> {
        let lines = |field: &str, texts: &[String], (least, most): (usize, usize)| {
            let lines: Vec<String> = texts.iter().map(|text| one_line(text)).filter(|line| !line.is_empty()).collect();
            let count = lines.len();
            (least..=most)
                .contains(&count)
                .then_some(lines)
                .ok_or(format!("`{field}` has {count} parts that are not blank, and must have {least} to {most}"))
        };
        let mut known: Vec<&String> = Vec::new();
        for topic in lines("topics", &self.topics, (1, topics.len().max(3)))? {
            let found = topics.iter().find(|known| fold(known) == fold(&topic));
            let found =
                found.ok_or_else(|| format!("`topics` holds {topic:?}, which is not one of: {}", topics.join(", ")))?;
            known.extend(Some(found).filter(|found| !known.contains(found)));
        }
        Ok(json!({
            "title": lines("title", std::slice::from_ref(&self.title), (1, 1))?[0],
            "summary": lines("summary", &self.summary, (2, 3))?,
            "key_points": lines("key_points", &self.key_points, (3, 5))?,
            "topics": known,
            "article_type": self.article_type,
        }))
    }
}

pub(super) async fn summarize(ctx: Ctx, Assignment { entry, topics }: Assignment) -> StepResult<String> {
    let (config, models) = (&ctx.services().config, &ctx.services().models);
    let (model, topics) = (models.role(SUMMARY_ROLE), topics.as_ref().unwrap_or(&config.topics));
    let found = entries::read(&ctx, [&entry], READ_CHARACTERS).await?.remove(&entry);
    let entry = found.ok_or_else(|| StepError::fatal("its source dropped the item long ago; start a new run"))?;
    let prompt_hash = models.prompts().pin(&ctx, &PROMPTS).await?.remove(SUMMARY.name()).map(|version| version.hash);
    let key = sha256(
        &json!([entry.item_id, entry.title, entry.content, prompt_hash, topics, model.fingerprint()]).to_string(),
    );
    let is_known =
        sqlx::query_scalar("SELECT EXISTS (SELECT FROM tidegate.news_summaries WHERE (tenant, key) = ($1, $2))");
    if is_known.bind(ctx.tenant()).bind(&key).fetch_one(ctx.pool()).await? {
        return Ok(key);
    }
    ctx.acquire(&SharedLimit::new("digest/summaries").at_once(config.summaries_at_once)).await?;
    let small = model.is_builtin();
    let text = if small { opening(&entry.content, READ_BY_THE_SMALL_MODEL) } else { &entry.content };
    let values = json!({ "small": small, "title": entry.title, "url": entry.url, "text": text, "topics": topics });
    let narrow = |schema: &mut Value| {
        let fields = &mut schema["properties"];
        fields["topics"]["items"]["enum"] = json!(topics);
        // The small model does not stop by itself.
        if small {
            let sentence = |longest: u32| small_model::sentence(15, longest);
            fields["title"] = json!({ "type": "string", "minLength": 5, "maxLength": 100 });
            (fields["summary"]["items"], fields["key_points"]["items"]) = (sentence(300), sentence(120));
            (fields["summary"]["maxItems"], fields["key_points"]["maxItems"]) = (json!(2), json!(3));
        }
    };
    let chat = model
        .ask(models.prompts().render(&ctx, &PROMPTS, SUMMARY, values).await?)
        .temperature(0.2)
        .documents([&entry.item_id]);
    let answer =
        chat.narrow_schema(narrow).checked(&ctx, |summary: &Summary| summary.tidied(topics).map(drop)).await?.value;
    let keep = sqlx::query(
        "INSERT INTO tidegate.news_summaries (tenant, key, summary) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING",
    );
    keep.bind(ctx.tenant())
        .bind(&key)
        .bind(Json(answer.tidied(topics).map_err(StepError::fatal)?))
        .execute(ctx.pool())
        .await?;
    Ok(key)
}
