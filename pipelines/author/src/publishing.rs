//! The approved article: its files, and its row in the log.

use serde_json::{Map, Value, json};
use tidegate_engine::{Commit, StepResult};
use tidegate_models::{Collection, Error};
use tidegate_pipelines::markdown::{self, FrontMatter};

use crate::{
    checks::Standard,
    contract::{Outcome, Output},
    draft::Draft,
    facts::Facts,
    html, links,
    log::{self, Row},
    names::TOPICS,
    outline::Outline,
    services::Ctx,
    state::{Next, State},
};

struct Article<'a> {
    title: String,
    description: String,
    row: Row,
    /// The day of a revision.
    revised: Option<String>,
    keywords: &'a [String],
    language: Option<&'a str>,
    /// The approved text, and the list of related links.
    body: String,
    /// The front matter of the editor's own text.
    matter: FrontMatter,
}

pub(crate) async fn publish(ctx: Ctx, state: State) -> StepResult<Commit<Next>> {
    let text = state.corrected_text.as_deref().map_or_else(|| state.draft.to_markdown(), markdown::with_unix_line_ends);
    let (own, body) = FrontMatter::split(&text);
    let matter = FrontMatter(state.editor.front_matter.clone().into_iter().chain(own.0).collect());
    let body = body.trim_start_matches('\n');
    let title =
        matter.text("title").or_else(|| Outline::parse(body).title()).unwrap_or_else(|| state.brief.topic.clone());
    let (today, run) = (chrono::Utc::now().date_naive().to_string(), ctx.run_id());
    let mut row = match &state.brief.revises {
        Some(name) => log::find(ctx.pool(), ctx.tenant(), name).await?,
        None => Row { date: today.clone(), run_id: run, slug: None, earlier_runs: Vec::new() },
    };
    row.earlier_runs.extend(Some(std::mem::replace(&mut row.run_id, run)).filter(|last| *last != run));
    if row.slug.is_none() {
        let words = matter.text("slug").unwrap_or_else(|| title.clone());
        row.slug = Some(log::free_slug(ctx.pool(), ctx.tenant(), &words, run).await?);
    }
    let linked = Draft::parse(body, String::new()).links();
    let related = Vec::from_iter(state.related.iter().filter(|link| !linked.contains(&link.id)).cloned());
    let see_also = links::see_also(&related, state.brief.language_code().as_deref());
    let article = Article {
        title,
        description: matter.text("description").unwrap_or_else(|| state.draft.meta_description.clone()),
        revised: state.brief.revises.as_ref().map(|_| today),
        row,
        keywords: &state.brief.keywords,
        language: state.brief.language.as_deref(),
        body: if related.is_empty() { body.to_owned() } else { format!("{}\n{see_also}", body.trim_end()) },
        matter,
    };
    ctx.artifact("article.md", "text/markdown; charset=utf-8", article.to_markdown())?;
    let (rendered, left_out) = html::render(&article.body);
    ctx.artifact("article.html", "text/html; charset=utf-8", article.to_html(&rendered))?;
    let warnings = Vec::from_iter(
        left_out.iter().map(|tag| format!("`<{tag}>` is in article.md, and was left out of article.html as unsafe.")),
    );

    // Only what the editor changed is judged anew.
    let approved = Draft::parse(body, article.description.clone());
    let facts = Facts::of(&ctx, &state, &approved).await?;
    let mut unverified = facts.to_markdown(&article.title, &approved);
    if !state.repairs.is_empty() {
        unverified += "\n## Mended without asking\n\n";
        unverified.extend(
            state
                .repairs
                .iter()
                .map(|repair| format!("- {}\n", markdown::escape(&format!("{}: {}", repair.heading, repair.reason)))),
        );
    }
    ctx.artifact("unverified.md", "text/markdown; charset=utf-8", unverified)?;
    let approved_by = ctx.client().gates_of(ctx.run_id()).await?.pop().and_then(|review| review.decided_by);

    let row = article.row.to_document(&article.title, &state.brief.topic);
    let row = ctx.services().models.embedder().embed_documents(vec![row]).await.map_err(Error::in_step)?;
    let log = Collection::new(ctx.tenant(), TOPICS);

    let inspection = Standard::of(&ctx, &state).await?.inspect(body, &article.description);
    let output = Output {
        outcome: Outcome::Published,
        title: Some(article.title),
        revises: article.revised.map(|_| article.row.origin().to_string()),
        slug: article.row.slug,
        meta_description: Some(article.description),
        word_count: inspection.word_count,
        checks: inspection.checks.into_iter().chain([facts.check()]).collect(),
        sources: state.citations(),
        approved_by,
        warnings,
    };
    Ok(Commit::with(move |tx| {
        Box::pin(async move {
            log.store(tx, &row).await.map_err(Error::in_step)?;
            Ok(Next::end(output, state))
        })
    }))
}

impl Article<'_> {
    /// Values are written as JSON, which is YAML in which no text can be taken for syntax.
    fn to_markdown(&self) -> String {
        let ours = [
            ("title", json!(self.title)),
            ("description", json!(self.description)),
            ("date", json!(self.row.date)),
            ("lastmod", json!(self.revised)),
            ("keywords", json!(self.keywords)),
            ("slug", Value::Null),
            ("lang", json!(self.language)),
        ];
        let mut fields: Map<String, Value> = ours.into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
        fields.extend(self.matter.0.clone());
        fields.insert("slug".to_owned(), json!(self.row.slug));
        let line = |(name, value): (&String, &Value)| {
            let is_plain = name.starts_with(char::is_alphabetic)
                && name.chars().all(|letter| letter.is_alphanumeric() || "_-".contains(letter));
            // Site generators take only an unquoted date for a date.
            let date = value.as_str().filter(|text| {
                ["date", "lastmod"].contains(&name.as_str()) && text.parse::<chrono::NaiveDate>().is_ok()
            });
            format!(
                "{}: {}\n",
                if is_plain { name.clone() } else { json!(name).to_string() },
                date.map_or_else(|| value.to_string(), str::to_owned)
            )
        };
        format!(
            "---\n{}---\n\n{}",
            fields.iter().filter(|(_, value)| !value.is_null()).map(line).collect::<String>(),
            self.without_its_title()
        )
    }

    /// A site generator makes the heading from the front matter.
    fn without_its_title(&self) -> String {
        let is_title = |block: &markdown::Block| block.heading_level() == Some(1) && block.text == self.title;
        match markdown::blocks(&self.body).into_iter().find(|block| block.heading_level().is_some()).filter(is_title) {
            None => self.body.clone(),
            Some(title) => {
                let others =
                    self.body.split_inclusive('\n').enumerate().filter(|(line, _)| !title.lines.contains(line));
                String::from_iter(others.map(|(_, text)| text)).trim_start_matches('\n').to_owned()
            }
        }
    }

    fn to_html(&self, body: &str) -> String {
        let escape =
            |text: &str| text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;");
        format!(
            include_str!("article.html"),
            language = escape(self.language.unwrap_or("und")),
            title = escape(&self.title),
            description = escape(&self.description),
            body = body,
        )
    }
}
