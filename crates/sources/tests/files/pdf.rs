use std::io::Read;

use flate2::{Compression, read::ZlibEncoder};

use crate::{LIMIT, document, writing::pdf};

const PAGE: &[u8] = b"BT /F1 12 Tf 72 700 Td (Spring tides move silt.) Tj ET";

fn deflated(bytes: &[u8]) -> Vec<u8> {
    let mut packed = Vec::new();
    ZlibEncoder::new(bytes, Compression::fast()).read_to_end(&mut packed).unwrap();
    packed
}

/// Each code stands for one space more than the one before, and all fit in nine bits. A round gives over 29,000.
fn spaces_in_lzw(rounds: usize) -> Vec<u8> {
    let codes = (0..rounds).flat_map(|_| [256, 32].into_iter().chain(258..500)).chain([257]);
    let bits = Vec::from_iter(codes.flat_map(|code: u16| (0..9).rev().map(move |bit| (code >> bit & 1) as u8)));
    bits.chunks(8).map(|byte| byte.iter().fold(0, |sum, bit| sum << 1 | bit) << (8 - byte.len())).collect()
}

#[test]
fn the_limit_on_unpacking_holds_for_every_filter_and_for_all_pages_together() {
    let sizes = |times: usize| {
        let runs = [129, b' '].repeat(times * LIMIT / 128);
        [
            ("/FlateDecode", deflated(&vec![b' '; times * LIMIT])),
            ("/LZWDecode", spaces_in_lzw(times * LIMIT / 29_000)),
            ("/FlateDecode/RunLengthDecode", deflated(&runs)),
            ("/RunLengthDecode", runs),
        ]
    };
    for ((filters, small), (_, large)) in sizes(3).into_iter().zip(sizes(6)) {
        let within = document(&pdf(&[("", PAGE), (filters, &small)])).unwrap();
        assert_eq!((within.text(), within.losses), ("Spring tides move silt.".to_owned(), vec![]), "{filters}");
        for pages in [[("", PAGE), (filters, &large)], [(filters, &small[..]); 2]] {
            assert!(document(&pdf(&pages)).unwrap_err().contains("limits.fetched_bytes"), "{filters}");
        }
    }
}

#[test]
fn a_bad_stream_or_font_costs_only_its_page_and_is_named() {
    let unknown_font = b"BT /F1 12 Tf 72 700 Td (The port paid.) Tj /F2 12 Tf 0 -40 Td <0001000200030004> Tj ET";
    let text = document(&pdf(&[("/NoSuchDecode", b"x"), ("", PAGE), ("", unknown_font)])).unwrap();
    assert_eq!(text.text(), "Spring tides move silt.\n\nThe port paid.");
    assert_eq!(Vec::from_iter(text.losses.iter().map(|loss| &loss[..10])), ["on page 1,", "on page 3,"]);
    assert!(document(&pdf(&[("", b"")])).unwrap_err().contains("OCR"));
    assert!(document(b"%PDF-1.4 and no more").unwrap_err().contains("again"));
}

#[test]
fn an_exponent_stays_one_and_a_broken_word_is_made_whole() {
    let page = b"BT /F1 12 Tf 72 700 Td (Above 10) Tj /F1 8 Tf 5 Ts (5) Tj /F1 12 Tf 0 Ts ( bacteria, with B) Tj \
                 /F1 8 Tf -2 Ts (12) Tj /F1 12 Tf 0 Ts ( defi-) Tj 0 -14 Td (ciency.) Tj ET";
    assert_eq!(document(&pdf(&[("", page)])).unwrap().text(), "Above 10⁵ bacteria, with B₁₂ deficiency.");
}

#[test]
fn a_line_that_stands_apart_is_the_title() {
    let page = b"BT /F1 11 Tf 50 700 Td (Slow waves) Tj 0 -40 Td (Sleep strength-) Tj 0 -40 Td (ens memory) Tj 0 -40 Td (in adults.) Tj ET";
    let text = document(&pdf(&[("", page)])).unwrap();
    assert_eq!(
        (text.title.as_deref(), &*text.text()),
        (Some("Slow waves"), "Slow waves\n\nSleep strengthens memory in adults.")
    );
}
