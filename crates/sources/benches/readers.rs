//! How much longer a page, a feed and a PDF take at ten and a hundred times the usual size. It fails past twice in proportion.

#[path = "../tests/files/writing.rs"]
mod writing;

use std::time::{Duration, Instant};

use tidegate_sources::{Label, feeds};

const LIMIT: usize = 20 << 20;
const TRIES: usize = 5;
const SENTENCE: &str = "Spring tides move twice as much silt as neap tides do, and the harbour is dredged each May. ";

fn page(times: usize) -> Vec<u8> {
    let section = |number| {
        format!(
            "<section class='part'><h2>Part {number}</h2><div><p>{}<a href='/{number}'>More</a> on 10<sup>5</sup>.</p></div>\
             <table><tr><th>Boat<th>Fee<tr><td>Dinghy<td>{number}</table><ul class=related><li><a href=/a>A</a><li><a href=/b>B</a></ul></section>",
            SENTENCE.repeat(8)
        )
    };
    format!(
        "<!doctype html><nav><a href=/>Home</a></nav><main><h1>Silt</h1>{}</main>",
        String::from_iter((0..100 * times).map(section))
    )
    .into()
}

fn feed(times: usize) -> Vec<u8> {
    let item = |number| {
        format!(
            "<item><title>Notice {number}</title><link>https://a.example/{number}</link><pubDate>Tue, Mar 5 2024 09:30 CET</pubDate>\
             <description><![CDATA[{}]]></description></item>",
            format!("<p>{}</p>", SENTENCE.repeat(4)).repeat(5)
        )
    };
    format!("<rss><channel><title>Harbour</title>{}</channel></rss>", String::from_iter((0..50 * times).map(item)))
        .into()
}

fn paper(times: usize) -> Vec<u8> {
    let page = format!("BT /F1 10 Tf 72 760 Td {} ET", format!("({SENTENCE}) Tj 0 -12 Td ").repeat(50));
    writing::pdf(&vec![("", page.as_bytes()); 15 * times])
}

/// The least time of several, which other work on the machine adds least to, and how many blocks or items were read.
fn time(name: &str, bytes: &[u8]) -> (Duration, usize) {
    let once = |_| {
        let began = Instant::now();
        let count = match name {
            "feed" => match feeds::read(bytes, Label::default(), None, None, LIMIT).unwrap() {
                feeds::Found::Feed(feed) => feed.entries.len(),
                feeds::Found::Other(_) => 0,
            },
            _ => tidegate_sources::read(bytes, Label::default(), None, LIMIT).unwrap().texts[0].blocks.len(),
        };
        (began.elapsed(), count)
    };
    (0..TRIES).map(once).min().unwrap_or_default()
}

fn main() {
    let largest = if cfg!(debug_assertions) { 10 } else { 100 };
    for (name, make) in [("page", page as fn(usize) -> Vec<u8>), ("feed", feed), ("PDF", paper)] {
        let (usual, count) = time(name, &make(1));
        println!("{name} of {} kB, {count} parts: {usual:.1?}", make(1).len() / 1000);
        for times in [10, 100].into_iter().filter(|times| *times <= largest) {
            let (taken, more) = time(name, &make(times));
            let ratio = taken.as_secs_f64() / usual.as_secs_f64();
            println!("  {times} times that, {more} parts: {ratio:.1} times as long");
            assert!(more > count * times / 2 && ratio < 2.0 * times as f64);
        }
    }
}
