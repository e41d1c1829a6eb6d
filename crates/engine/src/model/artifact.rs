//! A file that a run produces.

use crate::model::error::Error;

/// A file that a step attached to its run.
#[derive(Debug, Clone, tidegate_derive::FromRow)]
#[non_exhaustive]
pub struct Artifact {
    /// A plain file name, safe to use in a path or a header.
    pub name: String,
    /// Its media type.
    pub media_type: String,
    /// Its bytes.
    pub content: Vec<u8>,
}

impl Artifact {
    pub(crate) fn new(name: &str, media_type: &str, content: Vec<u8>) -> Result<Self, Error> {
        let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte));
        if !is_plain || name.starts_with('.') || !(1..=200).contains(&name.len()) {
            let message = format!(
                "{name:?} is no plain file name; use up to 200 letters, digits, `_`, `-` and `.`, with no dot first"
            );
            return Err(Error::invalid("artifact", message));
        }
        if !media_type.contains('/') || !media_type.bytes().all(|byte| (b' '..=b'~').contains(&byte)) {
            return Err(Error::invalid(
                "artifact",
                format!("{media_type:?} is no media type; give one like `text/plain`"),
            ));
        }
        Ok(Self { name: name.to_owned(), media_type: media_type.to_owned(), content })
    }
}

/// Opaque bytes under a key, which a step leaves for later steps of its thread.
pub type Blob = (String, Vec<u8>);
