//! The bytes of one file, address or upload, with what is said of them.

use std::{fs, path::Path};

use tidegate_sources::{
    Fetcher, Label, as_url,
    fetch::{Fetched, without_password},
    read_limited,
};
use url::Url;

use super::ReadError;

/// One file, address or upload.
pub struct Source {
    /// What tells it from every other: its whole path, its address, or an upload's name.
    pub file: String,
    /// What people are shown of that.
    pub cited_as: String,
    /// Its content.
    pub bytes: Vec<u8>,
    answer: Option<Fetched>,
}

impl Source {
    /// The `bytes` of `file`.
    pub fn new(file: String, cited_as: String, bytes: Vec<u8>) -> Self {
        Self { file, cited_as, bytes, answer: None }
    }

    /// The one file or URL at `place`, which the operator typed.
    pub async fn open(place: &str, fetcher: &Fetcher) -> Result<Self, ReadError> {
        let Some(url) = as_url(place) else {
            let path = fs::canonicalize(place).map_err(|cause| ReadError::Path { path: place.into(), cause })?;
            let unreadable = |fault| ReadError::Content { place: place.to_owned(), fault };
            return Self::at(&path, place.to_owned(), fetcher.max_bytes()).map_err(unreadable);
        };
        let mut answer = fetcher.trusting(&url).get(&url).await?;
        let bytes = std::mem::take(&mut answer.body);
        Ok(Self { file: without_password(&url), cited_as: without_password(&url), bytes, answer: Some(answer) })
    }

    pub(super) fn at(path: &Path, cited_as: String, max_bytes: usize) -> Result<Self, String> {
        Ok(Self::new(path.to_string_lossy().into_owned(), cited_as, read_limited(path, max_bytes)?))
    }

    /// What its server or its name says of it.
    pub fn label(&self) -> Label<'_> {
        self.answer.as_ref().map_or(Label::named(&self.cited_as), Fetched::label)
    }

    /// Where the redirects led, if it was fetched.
    pub fn url(&self) -> Option<&Url> {
        self.answer.as_ref().map(|answer| &answer.url)
    }
}
