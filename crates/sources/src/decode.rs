//! From bytes to text, as people's files really come.

use unicode_normalization::UnicodeNormalization;

use crate::text::with_unix_line_ends;

/// The text in `bytes`, in NFC with `\n` line ends. `code_page` is that of a [`Label`](crate::Label).
pub fn decode(bytes: &[u8], code_page: Option<&str>) -> Result<String, String> {
    let text = disarm::api::decode_to_utf8(bytes, code_page, 0.0, false).map_err(|error| error.to_string())?.text;
    let controls = text.chars().filter(|letter| letter.is_control() && !letter.is_whitespace()).count();
    if controls > 2 && controls * 50 > text.len() {
        return Err("it holds binary data, not text".to_owned());
    }
    Ok(with_unix_line_ends(&text).replace(['\0', '\u{1a}'], "").nfc().collect())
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
