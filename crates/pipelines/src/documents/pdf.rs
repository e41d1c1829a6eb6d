//! The text of a PDF.

use std::{
    borrow::Cow,
    io::Read,
    panic,
    sync::{LazyLock, Once},
    thread,
};

use flate2::read::ZlibDecoder;
use regex::Regex;

use super::extract::{Extracted, Format, extract};
use crate::text::one_line;

const READER_THREAD: &str = "tidegate-pdf";
const LONGEST_TITLE: usize = 200;
/// Fonts and drawings are packed too, so a PDF may unpack to this many times the limit on a file.
const UNPACKED_PER_FILE_BYTE: usize = 5;

static BROKEN_WORD: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"(\p{Ll})-[ \t]*\n\s*(\p{Ll})").expect("the pattern is valid"));
/// The reader puts a blank line wherever lines are far apart, also within a sentence.
static GAP_IN_A_SENTENCE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"([\p{L},])\s*\n\s*(\p{Ll})").expect("the pattern is valid"));

static STREAM: LazyLock<regex::bytes::Regex> = LazyLock::new(|| {
    regex::bytes::Regex::new(r"(?-u)/Image\b|endobj|\bstream[ \t]*(?:\r\n?|\n)").expect("the pattern is valid")
});

/// Whether the deflated streams in `pdf`, pictures apart, unpack within `room`. The parser itself has no limit.
fn unpacks_within(pdf: &[u8], mut room: usize) -> bool {
    let mut is_a_picture = false;
    for mark in STREAM.find_iter(pdf) {
        if !mark.as_bytes().starts_with(b"stream") {
            is_a_picture = mark.as_bytes() == b"/Image";
            continue;
        }
        let mut layer = Cow::from(&pdf[mark.end()..]);
        while !is_a_picture && !layer.is_empty() {
            let mut unpacked = Vec::new();
            // What is not deflated gives nothing, and the parser uses what comes before a fault.
            let _ = ZlibDecoder::new(&*layer).take((room as u64).saturating_add(1)).read_to_end(&mut unpacked);
            let Some(left) = room.checked_sub(unpacked.len()) else {
                return false;
            };
            (room, layer) = (left, unpacked.into());
        }
    }
    true
}

pub(super) fn read(bytes: Vec<u8>, max_bytes: usize) -> Result<Extracted, String> {
    let room = max_bytes.saturating_mul(UNPACKED_PER_FILE_BYTE);
    if !unpacks_within(&bytes, room) {
        return Err(format!("the PDF unpacks to over {room} bytes; split it, or raise `limits.fetched_bytes`"));
    }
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

#[cfg(test)]
mod tests {
    use flate2::{Compression, read::ZlibEncoder};

    use super::*;

    fn packed(bytes: &[u8]) -> Vec<u8> {
        let mut packed = Vec::new();
        ZlibEncoder::new(bytes, Compression::fast()).read_to_end(&mut packed).unwrap();
        packed
    }

    #[test]
    fn a_small_file_that_unpacks_to_a_huge_one_is_refused_unless_that_is_a_picture() {
        let object = |kind: &str, data: &[u8]| {
            [b"1 0 obj <<", kind.as_bytes(), b">>\nstream\r\n", data, b"\nendstream endobj\n"].concat()
        };
        let once = packed(&[b' '; 50_000]);
        let (page, picture) = (object("", &once), object("/Subtype/Image", &once));
        assert!(unpacks_within(&[&picture[..], &page, &picture].concat(), 50_000));
        for pdf in [page.repeat(2), [picture, page.repeat(2)].concat(), object("", &packed(&once))] {
            assert!(read(pdf, 10_000).unwrap_err().contains("limits.fetched_bytes"));
        }
    }
}
