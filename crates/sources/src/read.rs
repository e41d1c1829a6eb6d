//! From the bytes of a file or of an answer to its texts.

use url::Url;

use crate::{
    Binary, Label, Markup, as_url,
    blocks::{self, Contents, Text},
    exports, gunzipped,
    html::Page,
    markdown, office, pdf,
    shield::shielded,
};

/// The formats that [`read`] takes, for a message.
pub const FORMATS: &str = "Markdown, text, HTML, PDF, Word, OpenDocument, or a WordPress or Ghost export";
/// Fonts and markup are packed too, so a PDF or an archive may unpack to this many times the limit on a file.
const UNPACKED_PER_FILE_BYTE: usize = 5;

/// Reads a document or an export. `url` is where it was fetched from, and `max_bytes` the limit on one file.
pub fn read(bytes: &[u8], label: Label, url: Option<&Url>, max_bytes: usize) -> Result<Contents, String> {
    shielded(|| {
        let (bytes, room) = (gunzipped(bytes, max_bytes)?, max_bytes.saturating_mul(UNPACKED_PER_FILE_BYTE));
        let label = Label { name: label.name.trim_end_matches(".gz"), ..label };
        let mut contents = match Binary::of(&bytes) {
            Some(Binary::Pdf) => pdf::read(&bytes, room)?.into(),
            Some(Binary::Zip) => office::read(&bytes, room)?,
            Some(Binary::OldOffice) => {
                return Err("it is an old Office file, or has a password; save it as .docx without one".to_owned());
            }
            None => from_text(&bytes, label, url)?,
        };
        for text in &mut contents.texts {
            text.url = text.url.take().filter(|url| as_url(url).is_some());
        }
        match &contents.texts[..] {
            [only] if only.post.is_none() && only.blocks.is_empty() => Err("it holds no text".to_owned()),
            _ => Ok(contents),
        }
    })
}

fn from_text(bytes: &[u8], label: Label, url: Option<&Url>) -> Result<Contents, String> {
    let unknown = || format!("it is not {FORMATS}");
    let (source, loss) = label.decode(bytes).map_err(|fault| format!("{fault}; give {FORMATS}"))?;
    if source.starts_with("{\\rtf") {
        return Err("it is RTF; save it as .docx".to_owned());
    }
    let is_markup = source.trim_start().starts_with('<');
    let unlabelled = || if is_markup { Markup::Html } else { Markup::Plain };
    let mut text = match label.markup(&source) {
        None if exports::is_export(&source) => return exports::read(&source),
        None if is_markup && source.contains("<office:document ") => office::read_flat(&source)?,
        markup => match markup.or((url.is_some() && label.is_vague()).then(unlabelled)).ok_or_else(unknown)? {
            Markup::Plain => Text::of(blocks::plain(&source)),
            Markup::Markdown => markdown::read(&source)?,
            Markup::Html => {
                let page = Page::read(&source, url, &[])?;
                let own = page.head.canonical.as_deref().or(page.head.meta("og:url")).map(str::to_owned);
                let title = Some(page.title()).filter(|title| !title.is_empty());
                Text { title, url: own, blocks: page.article, ..Text::default() }
            }
        },
    };
    text.losses.extend(loss);
    Ok(text.into())
}
