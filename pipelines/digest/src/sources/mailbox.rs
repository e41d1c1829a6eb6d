//! A mailbox's messages. The folder is opened read-only, and each message is downloaded once.

use std::collections::HashSet;

use chrono::{DateTime, Days};
use serde_json::{Value, json};
use tidegate_engine::{StepResult, json::clean_text};
use tidegate_pipelines::text::{one_line, sha256};
use tidegate_sources::{
    as_url,
    fetch::failure,
    html::joined,
    mail::{self, Mail},
};

use super::{
    canonical::canonical,
    imap::{self, folder_name, log_in, talk},
    newsletter::{Part, stories},
};
use crate::{
    entries::{self, NewEntry},
    origin::{Collection, MAIL},
    services::Ctx,
};

/// The text of a message comes before its attachments, and this much of it is read.
const MESSAGE_BYTES: usize = 2 * 1024 * 1024;
const MESSAGES_PER_FETCH: usize = 10;
const REFUSED: (&str, &str) = ("imap_error", "check the mailbox's `folder` and `senders`");

pub(crate) async fn collect(ctx: &Ctx, name: &str, job: &Collection) -> StepResult<()> {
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
    let mut uids = talk(config, REFUSED, imap::search(&mut session, search.trim_end())).await?;
    uids.sort_unstable();

    let known = sqlx::query_as(
        "SELECT (metadata ->> 'uid')::bigint, item_id FROM tidegate.news_entries WHERE (tenant, source) = ($1, $2) AND metadata ->> 'validity' = $3 AND metadata ? 'mail'",
    );
    let mut known: Vec<(i64, String)> =
        known.bind(ctx.tenant()).bind(job.source.key()).bind(&validity).fetch_all(ctx.pool()).await?;
    known.retain(|(uid, _)| u32::try_from(*uid).is_ok_and(|uid| uids.binary_search(&uid).is_ok()));
    let (known, kept): (HashSet<i64>, Vec<String>) = known.into_iter().unzip();
    uids.retain(|uid| !known.contains(&i64::from(*uid)));
    let (mut new, mut losses) = (Vec::new(), Vec::new());
    for batch in uids.chunks(MESSAGES_PER_FETCH) {
        let mut messages = talk(config, REFUSED, imap::fetch(&mut session, batch, MESSAGE_BYTES)).await?;
        for uid in batch {
            let raw = messages.remove(uid).ok_or_else(|| "the server listed it, and did not send it".to_owned());
            let read = tokio::task::spawn_blocking(move || mail::read(&raw?)).await?;
            let subject =
                read.as_ref().ok().and_then(|mail| mail.subject.clone()).unwrap_or_else(|| format!("message {uid}"));
            match read {
                Ok(Mail { date: Err(fault), .. }) => losses.push(entries::undated(&subject, &fault)),
                Ok(mail) => {
                    losses.extend(mail.losses.iter().map(|loss| format!("parse_error: in {subject:?}, {loss}")));
                    let metadata = json!({ "mailbox": name, "uid": uid, "validity": validity });
                    new.extend(new_entries(mail, name, metadata));
                }
                Err(fault) => losses.push(format!("parse_error: {subject} cannot be read: {fault}")),
            }
        }
    }
    let _ = talk(config, REFUSED, session.logout()).await;
    let mut tx = ctx.pool().begin().await?;
    entries::store(&mut tx, ctx.tenant(), &job.source.key(), new, &kept, job.run_date).await?;
    entries::store_losses(&mut tx, ctx.tenant(), &job.source.key(), losses).await?;
    Ok(tx.commit().await?)
}

/// An entry for each story of `mail`, or else one for all of it.
fn new_entries(mail: Mail, mailbox: &str, mut metadata: Value) -> Vec<NewEntry> {
    let content = clean_text(&joined(&mail.blocks));
    let id = sha256(&mail.id.unwrap_or_else(|| format!("{}\n{content}", mail.subject.as_deref().unwrap_or_default())));
    metadata["mail"] = json!(id);
    let whole = NewEntry {
        item_id: id,
        source_type: MAIL,
        source_id: mail.sender_address.unwrap_or_else(|| one_line(mailbox).to_lowercase()),
        author: mail.sender_name,
        published_at: mail.date.ok().flatten().map(|date| date.to_utc()),
        url: None,
        metadata,
        title: mail.subject,
        content,
    };
    let parts = stories(&mail.blocks);
    let address = |link: &Option<String>| link.as_deref().and_then(as_url).map(|url| canonical(&url));
    let links = Vec::from_iter(parts.iter().filter_map(|part| address(&part.own_link)));
    let entry = |(place, part): (usize, &Part)| {
        let (own, mut metadata) = (address(&part.own_link), whole.metadata.clone());
        // A home page, or a link that several stories share, does not say which story this is.
        let telling =
            own.as_ref().filter(|url| url.path() != "/" && links.iter().filter(|link| link == url).count() == 1);
        metadata["same_as"] = json!(telling.map(|url| sha256(url.as_str())));
        NewEntry {
            item_id: sha256(&format!("{}\n{place}", whole.item_id)),
            title: part.title.as_deref().map(clean_text).or_else(|| whole.title.clone()),
            content: clean_text(&part.paragraphs.join("\n\n")),
            url: own.or_else(|| address(&part.other_link)).map(String::from),
            metadata,
            ..whole.clone()
        }
    };
    if parts.is_empty() { vec![whole] } else { parts.iter().enumerate().map(entry).collect() }
}
