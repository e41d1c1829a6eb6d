//! The text of a PDF.

use std::{
    panic,
    sync::{LazyLock, Once},
    thread,
};

use regex::Regex;

use super::extract::{Extracted, Format, extract};
use crate::text::one_line;

const READER_THREAD: &str = "tidegate-pdf";
const LONGEST_TITLE: usize = 200;

static BROKEN_WORD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(\p{Ll})-[ \t]*\n\s*(\p{Ll})").expect("the pattern is valid"));
/// The reader puts a blank line wherever lines are far apart, also within a sentence.
static GAP_IN_A_SENTENCE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"([\p{L},])\s*\n\s*(\p{Ll})").expect("the pattern is valid"));

pub(super) fn read(bytes: Vec<u8>) -> Result<Extracted, String> {
    // The parser panics on files that it does not understand. Here that is an ordinary refusal.
    static QUIET: Once = Once::new();
    QUIET.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |info| {
            if thread::current().name() != Some(READER_THREAD) {
                report(info);
            }
        }));
    });
    let reader = thread::Builder::new().name(READER_THREAD.to_owned()).stack_size(64 << 20);
    let reader = reader.spawn(move || pdf_extract::extract_text_from_mem(&bytes)).map_err(|error| error.to_string())?;
    let unreadable = |cause: &dyn std::fmt::Display| {
        format!("the PDF cannot be read ({cause}); save it again without a password, or as text")
    };
    let text = reader
        .join()
        .map_err(|_| unreadable(&"it is damaged, or of a rare kind"))?
        .map_err(|error| unreadable(&error))?;
    let title = text
        .lines()
        .map(one_line)
        .find(|line| line.contains(' ') && line.len() <= LONGEST_TITLE && !line.starts_with("arXiv:"));
    let ligatures = [("ﬀ", "ff"), ("ﬁ", "fi"), ("ﬂ", "fl"), ("ﬃ", "ffi"), ("ﬄ", "ffl")];
    let text = ligatures.iter().fold(text, |text, (ligature, letters)| text.replace(ligature, letters));
    let text = BROKEN_WORD.replace_all(&text, "$1$2");
    let body = extract(&GAP_IN_A_SENTENCE.replace_all(&text, "$1 $2"), Format::Plain, false);
    Ok(Extracted { title, ..body.map_err(|_| "the PDF holds no text, as a scan does not; run OCR on it first")? })
}
