//! The console's files, built into the binary.

use std::sync::LazyLock;

use axum::{
    http::{StatusCode, header},
    response::{IntoResponse, Response},
};
use sha2::{Digest, Sha256};

use crate::{extract::Path, problem::Problem};

/// With Trusted Types and no policy for them, no script can turn text into markup, even by mistake.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
    frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'; \
    require-trusted-types-for 'script'; trusted-types 'none'";

macro_rules! files {
    ($($name:literal)+) => { &[$(($name, include_str!(concat!("../../console/", $name)))),+] };
}

const FILES: &[(&str, &str)] = files! {
    "icon.svg" "styles/base.css" "styles/controls.css" "styles/reading.css" "styles/pages.css"
    "main.js" "api.js" "dom.js" "format.js" "live.js" "widgets.js" "drafts.js"
    "schema/read.js" "schema/show.js" "schema/fields.js" "schema/form.js" "schema/markdown.js"
    "review/page.js" "review/decision.js" "review/editor.js"
    "run/page.js" "run/actions.js" "run/graph.js" "run/layout.js" "run/timeline.js" "run/calls.js" "run/stream.js" "run/artifacts.js"
    "pages/sign-in.js" "pages/inbox.js" "pages/runs.js" "pages/start.js" "pages/stuck.js" "pages/workers.js"
    "pages/schedules.js" "pages/usage.js" "pages/collections.js"
};

/// Part of each file's address, so that a browser may keep the file for good.
static VERSION: LazyLock<String> = LazyLock::new(|| {
    let hash = FILES.iter().fold(Sha256::new(), |hash, (_, text)| hash.chain_update(text));
    hex::encode(&hash.finalize()[..6])
});

/// Every page is this one. It holds no data, so a link from a mail needs no cookie to open it.
pub(super) async fn shell() -> Response {
    let link = |(name, _): &(&str, &str)| {
        let relation = match name.rsplit('.').next() {
            Some("js") => "modulepreload",
            Some("css") => "stylesheet",
            _ => "icon",
        };
        format!("<link rel=\"{relation}\" href=\"/console/{}/{name}\">\n", *VERSION)
    };
    let page = include_str!("../../console/index.html")
        .replace("<!-- files -->\n", &FILES.iter().map(link).collect::<String>())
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
    let (_, text) = FILES.iter().find(|(known, _)| *known == name).ok_or_else(missing)?;
    let media_type = match name.rsplit('.').next() {
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        _ => "image/svg+xml",
    };
    // During a deploy, a page of one release may ask a server of the other.
    let keep = if version == *VERSION { "max-age=31536000, immutable" } else { "no-store" };
    let headers = [
        (header::CONTENT_TYPE, media_type),
        (header::CACHE_CONTROL, keep),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    Ok((headers, *text).into_response())
}
