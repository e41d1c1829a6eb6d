//! From a built-in pipeline's own arguments to its input.

use serde_json::{Value, json};
use tidegate_pipelines::{author, digest, research, study, validate};

use super::{claims, collections::report_skipped, files, start};
use crate::{
    app::App,
    cli::Pipeline,
    failure::{Exit, Failure},
};

pub async fn run(app: &App, command: Pipeline) -> Result<Exit, Failure> {
    let (workflow, mut input, submit, follow) = match command {
        Pipeline::Author { keywords, .. } if keywords.is_empty() => {
            return Err(Failure::bad_input(
                "no keyword was given; add at least one with `-k KEYWORD`. The first is the primary one",
            ));
        }
        Pipeline::Author { topic, keywords, language, submit, follow } => {
            (author::NAME, json!({ "topic": topic, "keywords": keywords, "language": language }), submit, follow)
        }
        Pipeline::Digest { mut feeds, opml, mailboxes, days, date, topics, only_new, submit, follow } => {
            for path in opml {
                let found = digest::feeds_in_opml(&files::read_bytes(&path)?);
                let (mut listed, skipped) =
                    found.map_err(|fault| Failure::bad_input(format!("{}: {fault}", path.display())))?;
                report_skipped(&skipped);
                feeds.append(&mut listed);
            }
            let input = json!({ "feeds": feeds, "mailboxes": mailboxes, "backfill_days": days, "run_date": date, "topics": topics, "only_new": only_new });
            (digest::NAME, input, submit, follow)
        }
        Pipeline::Research { question, goal, offline, max_sources, max_iterations, submit, follow } => {
            let input = json!({ "query": question, "research_goal": goal, "offline": offline, "max_sources": max_sources, "max_iterations": max_iterations });
            (research::NAME, input, submit, follow)
        }
        Pipeline::CheckClaims { file } => return claims::check(app, &file).await.map(|()| Exit::Done),
        Pipeline::Validate { sitemap: Some(sitemap), profile, submit, follow, .. } => {
            (validate::SITE_NAME, json!({ "sitemap": sitemap, "profile": profile }), submit, follow)
        }
        Pipeline::Validate { page, url, profile, skip_review, submit, follow, .. } => {
            let (url, html) = match page.unwrap_or_default() {
                address if address.contains("://") && url.is_some() => {
                    return Err(Failure::bad_input(
                        "`--url` says where a file will be published; with an address, leave it out",
                    ));
                }
                address if address.contains("://") => (Some(address), None),
                file => (url, Some(files::read_text(file.as_ref())?)),
            };
            (
                validate::NAME,
                json!({ "url": url, "html": html, "profile": profile, "skip_review": skip_review }),
                submit,
                follow,
            )
        }
        Pipeline::Study { reference, modules, language, fresh, submit, follow } => {
            let mut input = json!(study::Reference::parse(&reference.join(" "), language).map_err(Failure::bad_input)?);
            (input["selected_modules"], input["fresh"]) = (json!(modules), json!(fresh));
            (study::NAME, input, submit, follow)
        }
    };
    // What was not given is left to its default.
    if let Value::Object(fields) = &mut input {
        fields.retain(|_, value| !value.is_null() && *value != json!([]));
    }
    start::run(app, workflow, input, submit, follow).await
}
