//! The forms that text is kept and compared in.

use unicode_normalization::UnicodeNormalization;

/// `text` on one line, with single spaces and no control characters.
pub fn one_line(text: &str) -> String {
    text.split(|letter: char| letter.is_whitespace() || letter.is_control())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

/// The form in which two texts are compared: case-folded, NFC, single spaces and plain apostrophes.
pub fn fold(text: &str) -> String {
    caseless::default_case_fold_str(&one_line(text).nfd().collect::<String>())
        .nfc()
        .collect::<String>()
        .replace('’', "'")
}

/// `text` without a byte-order mark, and with only `\n` to end a line.
pub fn with_unix_line_ends(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}
