//! Whole files of each format, made here, through the one way in.

mod exports;
mod office;
mod pdf;
mod writing;

use tidegate_sources::{Contents, Label, Text};

const LIMIT: usize = 20_000;

fn contents(bytes: &[u8], name: &str) -> Result<Contents, String> {
    tidegate_sources::read(bytes, Label::named(name), None, LIMIT)
}

fn document(bytes: &[u8]) -> Result<Text, String> {
    contents(bytes, "unnamed").map(|mut contents| contents.texts.remove(0))
}

#[test]
fn bytes_count_before_a_label_but_what_is_declared_plain_stays_so() {
    let (url, page) = ("https://a.example/x".parse().unwrap(), b"<!DOCTYPE html><p>A *page*");
    let paper = writing::pdf(&[("", b"BT /F1 12 Tf 72 700 Td (A paper) Tj ET")]);
    for (bytes, name, media_type, expected) in [
        (&paper[..], "a.html", "text/html", "A paper"),
        (&[b"\r\nWarning: x\n", &paper[..]].concat(), "a", "text/plain", "A paper"),
        (page, "a.pdf", "application/pdf", "A *page*"),
        (page, "a", "application/octet-stream", "A *page*"),
        (page, "a.md", "text/plain", "<!DOCTYPE html><p>A *page*"),
        (page, "a.TXT", "", "<!DOCTYPE html><p>A *page*"),
        (b"A PDF begins %PDF-1.4, *so*", "a.md", "application/octet-stream", "A PDF begins %PDF-1.4, so"),
        (b"Fees\nDinghy\t12\nTrawler\t340", "a.txt", "", "Fees\nDinghy | 12\nTrawler | 340"),
    ] {
        let read = tidegate_sources::read(bytes, Label { name, media_type, charset: None }, Some(&url), LIMIT);
        assert_eq!(read.unwrap().texts[0].text(), expected, "{name} as {media_type}");
    }
    for (bytes, remedy) in
        [(&b"\xd0\xcf\x11\xe0\xa1\xb1"[..], ".docx"), (b"{\\rtf1 a}", ".docx"), (b"PK\x03\x04", "again")]
    {
        assert!(contents(bytes, "a.docx").unwrap_err().contains(remedy));
    }
}
