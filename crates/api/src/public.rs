//! Files that need no key, since their addresses cannot be guessed. A feed reader can send none.

use axum::{
    extract::State,
    http::{HeaderMap, StatusCode, header},
    response::{IntoResponse, Response},
};
use sha2::{Digest, Sha256};
use tidegate_engine::runs::PublicFile;

use crate::{Api, extract::Path, problem::Problem};

pub(crate) const PATH: &str = "/public/{secret}/{name}";

pub(crate) async fn file(
    State(api): State<Api>,
    Path((secret, name)): Path<(String, String)>,
    asked: HeaderMap,
) -> Result<Response, Problem> {
    // No other text reaches the database, where a NUL would be an error.
    let is_plain = secret.bytes().all(|byte| byte.is_ascii_alphanumeric());
    for find in api.public_files.iter().filter(|_| is_plain) {
        if let Some(file) = find(api.engine.pool(), &secret, &name).await? {
            return Ok(answer(file, &asked));
        }
    }
    Err(Problem::new(StatusCode::NOT_FOUND, "there is no file at this address; ask its owner for the present one"))
}

fn answer((media_type, content): PublicFile, asked: &HeaderMap) -> Response {
    let tag = format!("\"{}\"", hex::encode(&Sha256::digest(&content)[..16]));
    let known = asked.get(header::IF_NONE_MATCH).and_then(|tags| tags.to_str().ok());
    let headers = [
        ("content-type", media_type),
        ("etag", tag.as_str()),
        ("cache-control", "private, no-cache"),
        ("content-security-policy", "sandbox; default-src 'none'"),
        ("x-content-type-options", "nosniff"),
        // The address is the secret, so neither a link that is followed nor a search engine may learn it.
        ("referrer-policy", "no-referrer"),
        ("x-robots-tag", "noindex"),
    ];
    match known.is_some_and(|tags| tags.contains(&tag)) {
        true => (StatusCode::NOT_MODIFIED, headers).into_response(),
        false => (headers, content).into_response(),
    }
}
