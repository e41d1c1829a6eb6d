//! From bytes to text, as people's files really come.

use std::sync::LazyLock;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};
use regex::bytes::Regex;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfc_quick};

use crate::text::with_unix_line_ends;

static META_CHARSET: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?i-u)<meta[^>]+charset\s*=\s*["']?([\w-]+)"#).expect("the pattern is valid"));

/// The text in `bytes`, in NFC with `\n` line ends.
///
/// A byte-order mark decides; then valid UTF-8, which other encodings almost never are by chance;
/// then the `declared` charset or a page's own; then a guess from the letters.
pub fn decode(bytes: &[u8], declared: Option<&str>) -> Result<String, String> {
    let start = &bytes[..bytes.len().min(4096)];
    let stated = || {
        let label = declared.map(str::as_bytes).or_else(|| Some(META_CHARSET.captures(start)?.get(1)?.as_bytes()))?;
        Encoding::for_label(label).filter(|encoding| *encoding != UTF_8)
    };
    let encoding = Encoding::for_bom(bytes)
        .map(|(encoding, _)| encoding)
        .or_else(|| unmarked_utf16(start))
        .or_else(|| is_mostly_utf8(bytes).then_some(UTF_8))
        .or_else(stated)
        .unwrap_or_else(|| guess(bytes));
    let text = encoding.decode(bytes).0;
    let controls = text.chars().filter(|letter| letter.is_control() && !letter.is_whitespace()).count();
    if controls > 2 && controls * 50 > text.len() {
        return Err("it holds binary data, not text".to_owned());
    }
    let text = with_unix_line_ends(&text).replace(['\0', '\u{1a}'], "");
    Ok(if is_nfc_quick(text.chars()) == IsNormalized::Yes { text } else { text.nfc().collect() })
}

/// One damaged byte does not turn a file full of good UTF-8 into a code page.
fn is_mostly_utf8(bytes: &[u8]) -> bool {
    let (good, bad) = bytes.utf8_chunks().fold((0, 0), |(good, bad), chunk| {
        (
            good + chunk.valid().chars().filter(|letter| !letter.is_ascii()).count(),
            bad + usize::from(!chunk.invalid().is_empty()),
        )
    });
    good >= bad * 5
}

/// In UTF-16, every other byte of Latin text is zero.
fn unmarked_utf16(bytes: &[u8]) -> Option<&'static Encoding> {
    let mostly_zero =
        |offset: usize| bytes.iter().skip(offset).step_by(2).filter(|byte| **byte == 0).count() * 3 > bytes.len();
    match (mostly_zero(0), mostly_zero(1)) {
        (true, false) => Some(UTF_16BE),
        (false, true) => Some(UTF_16LE),
        _ => None,
    }
}

fn guess(bytes: &[u8]) -> &'static Encoding {
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(bytes, true);
    detector.guess(None, Utf8Detection::Deny)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_same_text_comes_out_of_every_encoding() {
        let text = "Zażółć gęślą jaźń, bo świeże łąki są piękne.\nDruga linia.\n";
        let windows = text.replace('\n', "\r\n");
        let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
        for bytes in [
            text.as_bytes().to_vec(),
            format!("\u{feff}{windows}").into_bytes(),
            text.nfd().collect::<String>().into_bytes(),
            [&[0xff, 0xfe], &utf16[..]].concat(),
            utf16,
            encoding_rs::WINDOWS_1250.encode(&windows).0.into_owned(),
            encoding_rs::ISO_8859_2.encode(text).0.into_owned(),
        ] {
            assert_eq!(decode(&bytes, None).unwrap(), text);
        }
        assert!(decode(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x01\x02", None).unwrap_err().contains("binary"));
    }
}
