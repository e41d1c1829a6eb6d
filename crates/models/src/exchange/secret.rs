//! Keeping a key out of what a provider says, since some echo it.

use secrecy::{ExposeSecret, SecretString};

#[derive(Clone, Default)]
pub(crate) struct Secret(pub SecretString);

impl Secret {
    /// For an error's text. A placeholder like `x` or `ollama`, which local servers accept, would be found in ordinary words.
    pub fn redact(&self, text: &str) -> String {
        self.key().map_or_else(|| text.to_owned(), |key| text.replace(key, "[key]"))
    }

    pub fn redact_answer(&self, text: &str) -> String {
        if self.in_answers().is_some() { self.redact(text) } else { text.to_owned() }
    }

    /// In a model's answer, a placeholder such as `anything` is an ordinary word too.
    pub fn in_answers(&self) -> Option<&str> {
        self.key().filter(|key| key.len() >= 16 || !key.chars().all(char::is_alphabetic))
    }

    fn key(&self) -> Option<&str> {
        Some(self.0.expose_secret())
            .filter(|key| key.len() >= 8 || (key.len() >= 6 && !key.chars().all(char::is_alphabetic)))
    }
}
