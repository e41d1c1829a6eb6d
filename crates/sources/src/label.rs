//! What a server or a file's name says of some bytes, and what they are.

use std::sync::LazyLock;

use encoding_rs::{Encoding, UTF_8};
use regex::{Regex, bytes};

use crate::decode;

static OWN_CHARSET: LazyLock<bytes::Regex> = LazyLock::new(|| {
    bytes::Regex::new(r#"(?i-u)<(?:meta[^>]+charset|\?xml[^>]+encoding)\s*=\s*["']?([\w-]+)"#)
        .expect("the pattern is valid")
});
static PAGE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?is)\A(?:\s|<\?.*?>|<!--.*?-->)*<(?:!doctype\s+html|html|head|body)[\s>]")
        .expect("the pattern is valid")
});

/// What is said of some bytes. It counts only where they do not speak for themselves.
#[derive(Debug, Clone, Copy, Default)]
pub struct Label<'a> {
    /// A file's name, or the path of an address.
    pub name: &'a str,
    /// In lower case; empty if nobody named one.
    pub media_type: &'a str,
    /// The server's word for their encoding.
    pub charset: Option<&'a str>,
}

/// A kind of file that is not text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Binary {
    /// A PDF.
    Pdf,
    /// A zip archive, as Word and OpenDocument files are.
    Zip,
    /// What Word wrote before 2007, and what it still wraps a file with a password in.
    OldOffice,
}

impl Binary {
    /// What `bytes` are by their signature.
    pub fn of(bytes: &[u8]) -> Option<Self> {
        // A PDF may follow some junk, and a text may quote the start of one.
        let has = |part: &[u8], mark: &[u8]| part.windows(mark.len()).any(|window| window == mark);
        let (start, end) = (&bytes[..bytes.len().min(1024)], &bytes[bytes.len().saturating_sub(64)..]);
        match bytes {
            [b'P', b'K', 3, 4, ..] => Some(Self::Zip),
            [0xd0, 0xcf, 0x11, 0xe0, ..] => Some(Self::OldOffice),
            _ if bytes.starts_with(b"%PDF-") || has(start, b"%PDF-") && has(end, b"startxref") => Some(Self::Pdf),
            _ => None,
        }
    }
}

/// How a text is marked up.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Markup {
    /// Not at all.
    Plain,
    /// Markdown.
    Markdown,
    /// HTML.
    Html,
}

impl<'a> Label<'a> {
    /// The label of a file.
    pub fn named(name: &'a str) -> Self {
        Self { name, ..Self::default() }
    }

    /// The text in `bytes`, and a loss to name if they are not the UTF-8 that they are said to be.
    pub fn decode(&self, bytes: &[u8]) -> Result<(String, Option<String>), String> {
        let own = OWN_CHARSET.captures(&bytes[..bytes.len().min(4096)]).and_then(|found| found.get(1));
        let said = own.map(|own| own.as_bytes()).into_iter().chain(self.charset.map(str::as_bytes));
        // Labels outlive conversions, so bytes that are Unicode are not what a label calls them.
        let is_unicode = Encoding::for_bom(bytes).is_some() || str::from_utf8(bytes).is_ok();
        let said = Vec::from_iter(said.filter_map(Encoding::for_label).filter(|_| !is_unicode));
        let code_page = said.iter().find(|said| said.output_encoding() != UTF_8);
        let loss = (code_page.is_none() && said.contains(&UTF_8))
            .then(|| "it is not the UTF-8 that it is said to be, so its letters were guessed".to_owned());
        Ok((decode(bytes, code_page.map(|known| known.name()))?, loss))
    }

    /// How `text` is marked up, if that can be told. What is declared plain stays so, whatever it looks like.
    pub fn markup(&self, text: &str) -> Option<Markup> {
        let name = self.name.to_lowercase();
        match (self.media_type, name.rsplit_once('.').map_or("", |(_, extension)| extension)) {
            ("text/plain", _) => Some(Markup::Plain),
            ("text/html" | "application/xhtml+xml", _) => Some(Markup::Html),
            (_, "txt" | "text") => Some(Markup::Plain),
            _ if PAGE.is_match(text) => Some(Markup::Html),
            ("text/markdown" | "text/x-markdown", _) | (_, "md" | "markdown" | "mdx") => Some(Markup::Markdown),
            (_, "html" | "htm" | "xhtml") => Some(Markup::Html),
            _ => None,
        }
    }

    /// Whether the server said nothing of use.
    pub fn is_vague(&self) -> bool {
        self.media_type.is_empty()
            || ["octet-stream", "download", "unknown"].iter().any(|word| self.media_type.ends_with(word))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_code_page_is_believed_where_letters_cannot_tell_it_and_never_over_unicode() {
        let served = |charset| Label { charset: Some(charset), ..Label::default() };
        assert_eq!(served("iso-8859-1").decode(b"5 \xb5g for \xa35").unwrap(), ("5 µg for £5".to_owned(), None));
        assert_eq!(served("iso-8859-1").decode("Żółć".as_bytes()).unwrap().0, "Żółć");
        assert!(Label::default().decode(b"<meta charset=iso-8859-15>\xa4").unwrap().0.ends_with('€'));
        assert!(served("utf-8").decode(b"caf\xe9").unwrap().1.unwrap().contains("guessed"));
    }
}
