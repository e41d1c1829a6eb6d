//! A blog's back catalogue, from a spreadsheet's CSV or from the blog's feed or export, as rows of the log.

mod table;

use chrono::NaiveDate;
use tidegate_models::Document;
use tidegate_pipelines::{
    documents::{Found, ReadError, Skipped, Source},
    text::fold,
};
use tidegate_sources::{Binary, Contents, Label, dates::DateOrder, feeds, gunzipped, is_export};

#[derive(Debug, PartialEq)]
struct Entry {
    title: String,
    date: Option<NaiveDate>,
    url: Option<String>,
}

/// Reads a CSV file, a feed or a blog's export. Nothing is returned unless all of a CSV file can be read.
///
/// `order` settles dates like 03/04/2025 in a file where no other date does.
pub fn read_catalogue(source: &Source, order: Option<DateOrder>, max_bytes: usize) -> Result<Found, ReadError> {
    let unusable = |fault: String| ReadError::Content { place: source.cited_as.clone(), fault };
    let (entries, skipped, is_feed) = parse(source, order, max_bytes).map_err(unusable)?;
    if entries.is_empty() {
        return Err(unusable(
            "holds no articles; give a CSV file with a title and a date on each line, a feed, or a blog's export"
                .to_owned(),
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
    let documents = entries.iter().map(document).filter(|document| keys.insert(document.key.clone())).collect();
    let partial = Vec::from_iter((is_feed && source.url().is_some()).then(|| source.file.clone()));
    Ok(Found { documents, skipped, partial, ..Found::default() }.of(source))
}

/// The entries, what was passed over, and whether it is a feed.
fn parse(
    source: &Source,
    order: Option<DateOrder>,
    max_bytes: usize,
) -> Result<(Vec<Entry>, Vec<Skipped>, bool), String> {
    let (mut entries, mut skipped) = (Vec::new(), Vec::new());
    let mut add =
        |number: usize, title: Option<String>, date: Result<Option<NaiveDate>, String>, url: Option<String>| {
            let Some(title) = title else {
                return skipped.push(Skipped { path: format!("item {number}"), reason: "it has no title".to_owned() });
            };
            skipped.extend(date.clone().err().map(|reason| Skipped { path: format!("the date of {title}"), reason }));
            entries.push(Entry { title, date: date.unwrap_or_default(), url });
        };
    let text = match Binary::of(&source.bytes) {
        Some(_) => None,
        None => Some(
            source
                .label()
                .decode(&gunzipped(&source.bytes, max_bytes)?)
                .map_err(|fault| format!("{fault}; save the sheet as CSV"))?
                .0,
        ),
    };
    match text {
        Some(text) if !text.trim_start().starts_with(['<', '{']) => {
            table::parse(&text, order).map(|(entries, skipped)| (entries, skipped, false))
        }
        Some(text) if !is_export(&text) => {
            let not_one = |fault: &str| {
                format!("is not an RSS, Atom or JSON feed ({fault}); give the feed's own address, or a CSV file")
            };
            let found = feeds::read(&source.bytes, source.label(), source.url(), order, max_bytes);
            let feeds::Found::Feed(feed) = found.map_err(|fault| not_one(&fault))? else {
                return Err(not_one("it is a page, or other XML"));
            };
            for (entry, number) in feed.entries.into_iter().zip(1..) {
                add(
                    number,
                    entry.title,
                    entry.date.map(|date| date.map(|date| date.date_naive())),
                    entry.link.map(String::from),
                );
            }
            skipped.extend(
                feed.losses
                    .into_iter()
                    .map(|reason| Skipped { path: format!("a part of {}", source.cited_as), reason }),
            );
            Ok((entries, skipped, true))
        }
        _ => {
            let Contents { texts, passed_over } =
                tidegate_sources::read(&source.bytes, Label::default(), None, max_bytes)?;
            for (text, number) in texts.into_iter().zip(1..) {
                if let Some(post) = text.post.filter(|post| !post.is_page) {
                    add(number, text.title, post.date.map(Some), text.url);
                }
            }
            skipped.extend(passed_over.into_iter().map(|(path, reason)| Skipped { path, reason }));
            Ok((entries, skipped, false))
        }
    }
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
        let source = Source::new("posts".to_owned(), "posts".to_owned(), bytes.to_vec());
        parse(&source, order, 1 << 20).map(|(entries, ..)| entries.into_iter().map(show).collect())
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
