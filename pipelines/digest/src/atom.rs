//! The one Atom feed of an audience, which each of its digests adds to, at an address that cannot be guessed.

use std::collections::HashSet;

use atom_syndication::{Feed, Person};
use chrono::Utc;
use sqlx::{PgConnection, PgPool};
use tidegate_engine::{Error, OrFatal, StepResult, ops::Migration};
use tidegate_pipelines::{PublicFile, Tables, text::sha256};

/// The tables of `digest`, beside [`Tables::SHARED`].
pub const TABLES: Tables =
    Tables::new("digest", &[Migration::new("atom", include_str!("../migrations/0001_atom.sql"))]);

pub(crate) const FILE: &str = "digest.atom";
pub(crate) const MEDIA_TYPE: &str = "application/atom+xml";
/// Entries of earlier digests stay, up to this many in all, for a reader that asks less often than digests are made.
const MOST_ENTRIES: usize = 200;

/// Whose digests belong together, for `only_new` and for the feed.
pub(crate) fn audience(schedule: Option<&str>, project: Option<&str>) -> String {
    schedule
        .map(|name| format!("schedule:{name}"))
        .or(project.map(|name| format!("project:{name}")))
        .unwrap_or_default()
}

/// Each feed of one `audience` has the same id, so that a reader takes them for one.
pub(crate) fn empty_feed(tenant: &str, audience: &str, title: &str) -> Feed {
    Feed {
        id: format!("urn:sha256:{}", sha256(&format!("{tenant}/{audience}"))),
        title: title.into(),
        updated: Utc::now().into(),
        authors: vec![Person { name: "Tidegate".to_owned(), ..Person::default() }],
        ..Feed::default()
    }
}

pub(crate) fn address(public_url: &str, secret: &str) -> String {
    format!("{}/public/{secret}/{FILE}", public_url.trim_end_matches('/'))
}

/// The feed's secret and content, which are locked from here on. If there is none yet, it is `first`.
pub(crate) async fn hold(
    tx: &mut PgConnection,
    tenant: &str,
    audience: &str,
    first: &Feed,
) -> StepResult<(String, String)> {
    let hold = sqlx::query_as(
        "INSERT INTO tidegate.news_atom AS a (tenant, audience, content) VALUES ($1, $2, $3)
         ON CONFLICT (tenant, audience) DO UPDATE SET secret = a.secret RETURNING secret, content",
    );
    Ok(hold.bind(tenant).bind(audience).bind(first.to_string()).fetch_one(tx).await?)
}

/// Puts `digest`'s entries before the earlier ones, and returns the feed's secret.
pub(crate) async fn add(tx: &mut PgConnection, tenant: &str, audience: &str, mut digest: Feed) -> StepResult<String> {
    let (secret, stored) = hold(tx, tenant, audience, &empty_feed(tenant, audience, "")).await?;
    let own = HashSet::<String>::from_iter(digest.entries.iter().map(|entry| entry.id.clone()));
    let earlier = stored.parse::<Feed>().or_fatal()?.entries.into_iter().filter(|entry| !own.contains(&entry.id));
    digest.entries.extend(earlier.take(MOST_ENTRIES.saturating_sub(own.len())));
    let keep = sqlx::query("UPDATE tidegate.news_atom SET content = $3 WHERE (tenant, audience) = ($1, $2)");
    keep.bind(tenant).bind(audience).bind(digest.to_string()).execute(tx).await?;
    Ok(secret)
}

/// Gives a feed that exists a new secret, and returns that.
pub(crate) async fn renew(tx: &mut PgConnection, tenant: &str, audience: &str) -> StepResult<String> {
    let renew = sqlx::query_scalar(
        "UPDATE tidegate.news_atom SET secret = DEFAULT WHERE (tenant, audience) = ($1, $2) RETURNING secret",
    );
    Ok(renew.bind(tenant).bind(audience).fetch_one(tx).await?)
}

pub(crate) async fn public_file(pool: &PgPool, secret: &str, name: &str) -> Result<Option<PublicFile>, Error> {
    if name != FILE {
        return Ok(None);
    }
    let content = sqlx::query_scalar::<_, String>("SELECT content FROM tidegate.news_atom WHERE secret = $1");
    Ok(content.bind(secret).fetch_optional(pool).await?.map(|content| (MEDIA_TYPE, content.into_bytes())))
}
