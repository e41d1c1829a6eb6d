//! A blog's back catalogue, from a spreadsheet's CSV or from the blog's feed, as rows of the log.

mod table;

use std::path::Path;

use chrono::{DateTime, NaiveDate};
use tidegate_models::Document;
use tidegate_sources::{as_url, feeds, read_limited};
use url::Url;

pub use tidegate_sources::dates::DateOrder;

use crate::{
    Fetcher,
    documents::{Found, ReadError, Skipped},
    text::fold,
};

#[derive(Debug, PartialEq)]
struct Entry {
    title: String,
    date: Option<NaiveDate>,
    url: Option<String>,
}

/// Reads the CSV file or the feed at `place`, a path or a URL. Nothing is returned unless all of it can be read.
///
/// `order` settles dates like 03/04/2025 in a file where no other date does.
pub async fn read_catalogue(place: &str, order: Option<DateOrder>, fetcher: &Fetcher) -> Result<Found, ReadError> {
    let unusable = |fault: String| ReadError::Content { place: place.to_owned(), fault };
    let read = match as_url(place) {
        Some(url) => {
            let page = fetcher.trusting(&url).get(&url).await?;
            parse(&page.body, page.charset(), Some(&page.url), order)
        }
        None => {
            std::fs::metadata(place).map_err(|cause| ReadError::Path { path: place.into(), cause })?;
            let bytes = read_limited(Path::new(place), fetcher.max_bytes())
                .map_err(|fault| unusable(format!("{fault}; give a CSV file or a feed")))?;
            parse(&bytes, None, None, order)
        }
    };
    let (entries, skipped) = read.map_err(unusable)?;
    if entries.is_empty() {
        return Err(unusable(
            "holds no articles; give a CSV file with a title and a date on each line, or a feed".to_owned(),
        ));
    }
    let document = |entry: &Entry| {
        let date = entry.date.map(|date| date.to_string());
        let key = format!("{} {}", date.as_deref().unwrap_or("undated"), fold(&entry.title));
        Document::new(&key, &entry.title, &entry.title)
            .with("date", date.as_deref())
            .with("url", entry.url.as_deref())
            .with("mode", "import")
    };
    let mut keys = std::collections::HashSet::new();
    Ok(Found {
        documents: entries.iter().map(document).filter(|document| keys.insert(document.key.clone())).collect(),
        skipped,
    })
}

fn parse(
    bytes: &[u8],
    charset: Option<&str>,
    base: Option<&Url>,
    order: Option<DateOrder>,
) -> Result<(Vec<Entry>, Vec<Skipped>), String> {
    let text = feeds::to_text(bytes, charset).map_err(|fault| format!("{fault}; save the sheet as CSV"))?;
    if !text.trim_start().starts_with(['<', '{']) {
        return table::parse(&text, order);
    }
    let source = feeds::source(&text).unwrap_or(text);
    let feed = feeds::parse(&source, base);
    // The parser's own dates forgive more, but are in UTC. A post keeps the day that its blog gave it.
    let as_written = |text: &str| {
        let time = DateTime::parse_from_rfc2822(text.trim()).or_else(|_| DateTime::parse_from_rfc3339(text.trim()));
        time.ok().map(|time| time.naive_local().and_utc())
    };
    let local = feed_rs::parser::Builder::new().timestamp_parser(as_written).build().parse(source.as_bytes());
    let mut local_dates = local.into_iter().flat_map(|feed| feed.entries).map(|entry| (entry.published, entry.updated));
    let feed = feed.map_err(|error| {
        format!("is not an RSS, Atom or JSON feed ({error}); give the feed's own address, or a CSV file")
    })?;

    let (mut entries, mut skipped) = (Vec::new(), Vec::new());
    for (entry, number) in feed.entries.into_iter().zip(1..) {
        let (published, updated) = local_dates.next().unwrap_or_default();
        match entry.title.as_ref().and_then(feeds::title) {
            Some(title) => entries.push(Entry {
                title,
                date: published.or(entry.published).or(updated).or(entry.updated).map(|time| time.date_naive()),
                url: feeds::link(&entry).map(str::to_owned),
            }),
            None => skipped.push(Skipped { path: format!("item {number}"), reason: "it has no title".to_owned() }),
        }
    }
    Ok((entries, skipped))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rows(bytes: &[u8], order: Option<DateOrder>) -> Result<Vec<String>, String> {
        let show = |entry: Entry| {
            format!(
                "{}|{}|{}",
                entry.title,
                entry.date.map(|date| date.to_string()).unwrap_or_default(),
                entry.url.unwrap_or_default()
            )
        };
        parse(bytes, None, None, order).map(|(entries, _)| entries.into_iter().map(show).collect())
    }

    #[test]
    fn every_way_to_save_a_catalogue_gives_the_same_rows() {
        let expected = ["Żółć, świeże łąki i gęślą jaźń|2025-03-04|https://blog.example/a", "Queues|2024-12-25|"];
        let title = "Żółć, świeże łąki i gęślą jaźń";
        let polish = format!(
            "Lp.;Tytuł;Data publikacji;Adres\r\n1;{title};04.03.2025;https://blog.example/a\r\n;;;\r\n2;Queues;25.12.2024;\r\n"
        );
        let feed = format!(
            "\n<?xml version='1.0'?><rss version='2.0'><channel><title>Blog</title>\
             <item><title>{title}</title><link>https://blog.example/a</link><pubDate>Tue, 04 Mar 2025 00:30:00 +0100</pubDate></item>\
             <item><title>Queues</title><pubDate>Wed, 25 Dec 2024 10:00:00 GMT</pubDate></item></channel></rss>"
        );
        for bytes in [
            format!("title,date,url\n\"{title}\",2025-03-04,https://blog.example/a\nQueues,2024-12-25\n").into_bytes(),
            format!("\"{title}\",2025-03-04T10:00:00Z,https://blog.example/a\nQueues,2024/12/25,\n").into_bytes(),
            format!("\u{feff}sep=;\nOur posts;;\n\nURL;DATE;Title\nhttps://blog.example/a;3/4/2025;{title}\n;12/25/24;Queues").into_bytes(),
            format!("Título\tData\tLink\n{title}\t4 de março de 2025\thttps://blog.example/a\nQueues\tDec 25, 2024 9:30 AM\t").into_bytes(),
            format!("Title;Date;URL\n{title};4 marca 2025;https://blog.example/a\nQueues;45651;").into_bytes(),
            encoding_rs::WINDOWS_1250.encode(&polish).0.into_owned(),
            format!("\u{feff}{polish}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            feed.into_bytes(),
        ] {
            assert_eq!(rows(&bytes, None).unwrap(), expected, "{}", String::from_utf8_lossy(&bytes));
        }
    }

    #[test]
    fn what_could_be_misread_is_refused_with_its_line() {
        let ambiguous = b"title,date\nQueues,03/04/2025\n";
        let refusal = rows(ambiguous, None).unwrap_err();
        assert!(
            refusal.contains("line 2") && refusal.contains("03/04/2025") && refusal.contains("--date-order"),
            "{refusal}"
        );
        assert_eq!(rows(ambiguous, Some(DateOrder::DayFirst)).unwrap(), ["Queues|2025-04-03|"]);
        for (text, expected) in [
            ("title,date\nQueues,2025-02-30\n", "line 2"),
            ("title,date\nQueues, leases and locks,2025-02-03\n", "line 2"),
            ("title,date\nA,13/01/2025\nB,01/13/2025\n", "line 3"),
            ("title,date\n\"Queues,2025-02-03\nLocks,2025-02-04\n", "line 2"),
            ("date,title\n2025-01-01,\"Queues\n2025-01-02,Locks\n", "line 2: a quotation mark"),
            ("title,date,url\nQueues,2025-01-01,\"https://a.example\nLocks,,\n", "line 2: a quotation mark"),
            ("title,date,notes\nQueues,2025-01-01,\"Good\nLocks,2025-01-02,\n", "line 2: a quotation mark"),
            ("just some prose\nand more\n", "header"),
        ] {
            let refusal = rows(text.as_bytes(), None).unwrap_err();
            assert!(refusal.contains(expected), "{text}: {refusal}");
        }
    }
}
