//! A mailbox's messages. The folder is opened read-only, and each message is downloaded once.

use std::collections::HashMap;

use chrono::{DateTime, Days};
use futures::TryStreamExt;
use mail_parser::{MessageParser, PartType};
use serde_json::json;
use tidegate_engine::{StepResult, json::clean_text};
use tidegate_sources::html;

use super::{
    MAIL, failure,
    imap::{folder_name, log_in, talk},
};
use crate::{
    digest::{
        Ctx,
        collecting::Collection,
        entries::{self, NewEntry},
    },
    markdown::with_unix_line_ends,
    text::{one_line, sha256},
};

/// The text of a message comes before its attachments, and this much of it is read.
const MESSAGE_BYTES: usize = 2 * 1024 * 1024;
const MESSAGES_PER_FETCH: usize = 10;
const REFUSED: (&str, &str) = ("imap_error", "check the mailbox's `folder` and `senders`");

pub(in crate::digest) async fn collect(ctx: &Ctx, name: &str, job: &Collection) -> StepResult<()> {
    let config = ctx.services().config.mailboxes.get(name).filter(|mailbox| mailbox.tenant == ctx.tenant());
    let config = config.ok_or_else(|| {
        failure(
            "config_error",
            format!("this worker's config has no mailbox `{name}`; give all workers the same"),
            false,
        )
    })?;
    let mut session = log_in(config).await?;
    let folder = talk(config, REFUSED, session.examine(folder_name(&config.folder))).await?;
    // A UID means something only in one folder of one account, while its UIDVALIDITY stands.
    let validity = sha256(&format!("{} {} {} {:?}", config.host, config.user, config.folder, folder.uid_validity));
    let quoted = |sender: &String| format!("FROM \"{}\"", one_line(sender).replace(['"', '\\'], ""));
    let from = config.senders.iter().map(quoted).reduce(|either, or| format!("OR {either} {or}")).unwrap_or_default();
    // The server compares days, in its own time zone.
    let search = format!(
        "SINCE {} {from}",
        (job.since - Days::new(1)).max(DateTime::UNIX_EPOCH + Days::new(1)).format("%d-%b-%Y")
    );
    let mut uids = Vec::from_iter(talk(config, REFUSED, session.uid_search(search.trim_end())).await?);
    uids.sort_unstable();

    let known = sqlx::query_as(
        "SELECT (metadata ->> 'uid')::bigint, item_id FROM tidegate.news_entries WHERE (tenant, source) = ($1, $2) AND metadata ->> 'validity' = $3",
    );
    let known: HashMap<i64, String> = known
        .bind(ctx.tenant())
        .bind(job.source.key())
        .bind(&validity)
        .fetch_all(ctx.pool())
        .await?
        .into_iter()
        .collect();
    let kept = Vec::from_iter(uids.iter().filter_map(|uid| known.get(&i64::from(*uid))).cloned());
    uids.retain(|uid| !known.contains_key(&i64::from(*uid)));
    let mut new = Vec::new();
    for batch in uids.chunks(MESSAGES_PER_FETCH) {
        let set = Vec::from_iter(batch.iter().map(u32::to_string)).join(",");
        let fetch = async {
            session.uid_fetch(set, format!("(UID BODY.PEEK[]<0.{MESSAGE_BYTES}>)")).await?.try_collect::<Vec<_>>().await
        };
        for message in talk(config, REFUSED, fetch).await? {
            let entry = message.body().and_then(|raw| read(raw, name));
            new.extend(entry.map(|entry| NewEntry {
                metadata: json!({ "mailbox": name, "uid": message.uid, "validity": validity }),
                ..entry
            }));
        }
    }
    let _ = talk(config, REFUSED, session.logout()).await;
    let mut tx = ctx.pool().begin().await?;
    entries::store(&mut tx, ctx.tenant(), &job.source.key(), new, &kept, job.run_date).await?;
    Ok(tx.commit().await?)
}

fn read(raw: &[u8], mailbox: &str) -> Option<NewEntry> {
    let message = MessageParser::new().parse(raw)?;
    let text = |part: &mail_parser::MessagePart| match &part.body {
        PartType::Text(text) => Some(clean_text(with_unix_line_ends(text).trim())),
        PartType::Html(source) => Some(html::to_text(source)),
        _ => None,
    };
    // A newsletter's plain part is often only "view this in a browser", or mostly tracking links.
    let versions = [&message.html_body, &message.text_body]
        .map(|parts| Vec::from_iter(parts.iter().filter_map(|part| text(message.part(*part)?))).join("\n\n"));
    let content = versions.into_iter().find(|version| !version.trim().is_empty()).unwrap_or_default();
    let (sender, title) = (
        message.from().and_then(|from| from.first()),
        message.subject().map(one_line).filter(|title| !title.is_empty()),
    );
    Some(NewEntry {
        item_id: sha256(
            &message
                .message_id()
                .map_or_else(|| format!("{}\n{content}", title.as_deref().unwrap_or_default()), str::to_owned),
        ),
        source_type: MAIL,
        source_id: one_line(sender.and_then(|sender| sender.address()).unwrap_or(mailbox)).to_lowercase(),
        author: sender.and_then(|sender| sender.name()).map(one_line),
        published_at: message
            .date()
            .filter(|date| date.is_valid())
            .and_then(|date| DateTime::from_timestamp(date.to_timestamp(), 0)),
        url: None,
        metadata: json!({}),
        title,
        content,
    })
}
