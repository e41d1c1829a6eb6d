//! The console's files, built into the binary.

use std::{collections::BTreeMap, sync::LazyLock};

use axum::{
    http::{StatusCode, Uri, header},
    response::{IntoResponse, Response},
};
use include_dir::{Dir, File, include_dir};
use sha2::{Digest, Sha256};

use crate::{extract::Path, problem::Problem};

/// With Trusted Types and no policy for them, no script can turn text into markup, even by mistake.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

static FOLDER: Dir = include_dir!("$CARGO_MANIFEST_DIR/console");

/// Each script, style sheet and icon, in the order of their names, which is that of the cascade too.
static FILES: LazyLock<BTreeMap<&str, Asset>> = LazyLock::new(|| {
    let (mut folders, mut files) = (vec![&FOLDER], BTreeMap::new());
    while let Some(folder) = folders.pop() {
        folders.extend(folder.dirs());
        files.extend(folder.files().filter_map(Asset::named));
    }
    files
});

struct Asset {
    content: &'static [u8],
    media_type: &'static str,
    /// How the page links to it.
    relation: &'static str,
}

impl Asset {
    /// `None` for a file that only tools read.
    fn named(file: &'static File) -> Option<(&'static str, Self)> {
        let is_hidden = file.path().file_name()?.to_str()?.starts_with('.');
        let name = file.path().to_str().filter(|name| !is_hidden && *name != "types.js")?;
        let (media_type, relation) = match name.rsplit('.').next()? {
            "js" => ("text/javascript; charset=utf-8", "modulepreload"),
            "css" => ("text/css; charset=utf-8", "stylesheet"),
            "svg" => ("image/svg+xml", "icon"),
            _ => return None,
        };
        Some((name, Self { content: file.contents(), media_type, relation }))
    }
}

/// Part of each file's address, so that a browser may keep the file for good.
static VERSION: LazyLock<String> = LazyLock::new(|| {
    let hash = FILES.values().fold(Sha256::new(), |hash, file| hash.chain_update(file.content));
    hex::encode(&hash.finalize()[..6])
});

/// Every page is this one. It holds no data, so a link from a mail needs no cookie to open it.
/// Its addresses are relative, so it works under whatever prefix a proxy has taken off.
pub(super) async fn shell(uri: Uri) -> Response {
    let root = format!("./{}", "../".repeat(uri.path().matches('/').count().saturating_sub(1)));
    let link = |(name, file): (&&str, &Asset)| {
        format!("<link rel=\"{}\" href=\"ROOT/console/VERSION/{name}\">\n", file.relation)
    };
    let page = include_str!("../../console/index.html")
        .replace("<!-- files -->\n", &FILES.iter().map(link).collect::<String>())
        .replace("ROOT/", &root)
        .replace("VERSION", &VERSION);
    let headers = [
        (header::CONTENT_TYPE, "text/html; charset=utf-8"),
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::REFERRER_POLICY, "same-origin"),
        (header::X_DNS_PREFETCH_CONTROL, "off"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    (headers, page).into_response()
}

pub(super) async fn file(Path((version, name)): Path<(String, String)>) -> Result<Response, Problem> {
    let missing = || Problem::new(StatusCode::NOT_FOUND, "the console has no such file; reload the page");
    let file = FILES.get(name.as_str()).ok_or_else(missing)?;
    // During a deploy, a page of one release may ask a server of the other.
    let keep = if version == *VERSION { "max-age=31536000, immutable" } else { "no-store" };
    let headers = [
        (header::CONTENT_TYPE, file.media_type),
        (header::CACHE_CONTROL, keep),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    Ok((headers, file.content).into_response())
}
