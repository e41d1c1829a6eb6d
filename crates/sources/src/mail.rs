//! A message's sender, subject, date and text.

use std::{borrow::Cow, sync::LazyLock};

use chrono::{DateTime, FixedOffset};
use mail_parser::{HeaderName, Message, MessageParser, PartType, decoders::base64::base64_decode};
use regex::{Captures, Regex, bytes};

use crate::{
    blocks::{self, Block},
    dates, decode, html,
    shield::shielded,
    text::{one_line, with_unix_line_ends},
};

const WORD: &str = r"=\?([\w*-]+)\?([BbQq])\?([^?\s]*)\?=";
/// A forwarded message may hold another, and so on.
const DEEPEST: usize = 5;

static WORDS: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(&format!(r"{WORD}(?:\s*{WORD})+")).expect("the pattern is valid"));
static ONE_WORD: LazyLock<Regex> = LazyLock::new(|| Regex::new(WORD).expect("the pattern is valid"));
/// Some senders leave the bytes in a word unquoted, and its charset holds for them all the same.
static RAW_WORD: LazyLock<bytes::Regex> =
    LazyLock::new(|| bytes::Regex::new(r"(?-u)=\?[\w-]+\?[Qq]\?[^?\n]*\?=").expect("the pattern is valid"));
static END_OF_HEADERS: LazyLock<bytes::Regex> =
    LazyLock::new(|| bytes::Regex::new(r"\n\r?\n").expect("the pattern is valid"));

/// A message, as its reader sees it.
#[derive(Debug)]
pub struct Mail {
    /// Its `Message-ID`.
    pub id: Option<String>,
    /// On one line.
    pub subject: Option<String>,
    /// What its sender is called.
    pub sender_name: Option<String>,
    /// In lower case.
    pub sender_address: Option<String>,
    /// `None` if it has no date, and an error if it has one that cannot be read.
    pub date: Result<Option<DateTime<FixedOffset>>, String>,
    /// Its HTML version if that says anything, and else its plain one.
    pub blocks: Vec<Block>,
    /// The parts of it that could not be read, each with the cause.
    pub losses: Vec<String>,
}

/// Reads a message as a server hands it over.
pub fn read(raw: &[u8]) -> Result<Mail, String> {
    shielded(|| {
        let parser = MessageParser::new();
        let message = parser.parse(raw).ok_or("it is no message")?;
        // Headers are parsed apart, since each may be in a code page that only its letters tell.
        let headers = &raw[..END_OF_HEADERS.find(raw).map_or(raw.len(), |end| end.start())];
        let headers = RAW_WORD.replace_all(headers, |word: &bytes::Captures| {
            let quoted =
                |byte: &u8| if byte.is_ascii() { char::from(*byte).to_string() } else { format!("={byte:02X}") };
            String::from_iter(word[0].iter().map(quoted))
        });
        let lines = headers.split_inclusive(|byte| *byte == b'\n').map(|line| decode(line, None).unwrap_or_default());
        let headers = format!("{}\n\n", with_whole_words(&String::from_iter(lines)));
        let head = parser.parse_headers(&headers).ok_or("it is no message")?;

        let line = |text: &str| Some(one_line(text)).filter(|text| !text.is_empty());
        let received = head.headers_raw().filter(|(name, _)| name.eq_ignore_ascii_case("received"));
        let mut received =
            received.filter_map(|(_, trace)| dates::moment(&one_line(trace.rsplit_once(';')?.1), None).ok());
        let date = head.header_raw(HeaderName::Date).and_then(line);
        let (sender, mut losses) = (head.from().and_then(|from| from.first()), Vec::new());
        let blocks = body(&message, 0, &mut losses);
        losses.dedup();
        Ok(Mail {
            id: message.message_id().map(str::to_owned),
            subject: head.subject().and_then(line),
            sender_name: sender.and_then(|sender| line(sender.name()?)),
            sender_address: sender.and_then(|sender| line(&sender.address()?.to_lowercase())),
            date: date.map(|date| dates::moment(&date, None).or_else(|fault| received.next().ok_or(fault))).transpose(),
            blocks,
            losses,
        })
    })
}

/// Senders cut a header into encoded words anywhere, even within a character, and the parser decodes each alone.
fn with_whole_words(headers: &str) -> Cow<'_, str> {
    WORDS.replace_all(headers, |run: &Captures| {
        let words = Vec::from_iter(ONE_WORD.captures_iter(&run[0]).map(|word| word.extract::<3>().1));
        // In ISO 2022, each word has escapes of its own.
        let joined = words.chunk_by(|[a, ..], [b, ..]| a.eq_ignore_ascii_case(b) && !a.contains("2022")).map(|words| {
            let quoted = words.iter().map(|[_, encoding, text]| match encoding.eq_ignore_ascii_case("q") {
                true => Some((*text).to_owned()),
                false => Some(base64_decode(text.as_bytes())?.iter().map(|byte| format!("={byte:02X}")).collect()),
            });
            Some(format!("=?{}?Q?{}?=", words[0][0], quoted.collect::<Option<String>>()?))
        });
        joined.collect::<Option<Vec<_>>>().map_or(run[0].to_owned(), |words| words.join(" "))
    })
}

fn body(message: &Message, depth: usize, losses: &mut Vec<String>) -> Vec<Block> {
    let mut version = |parts: &[u32]| {
        let mut found = Vec::new();
        for part in parts.iter().filter_map(|part| message.part(*part)) {
            let read = match &part.body {
                PartType::Text(text) => Ok(blocks::plain(&with_unix_line_ends(text))),
                PartType::Html(source) => html::blocks(source, None),
                _ => continue,
            };
            let read = read.unwrap_or_else(|fault| (losses.push(fault), Vec::new()).1);
            if read.iter().any(|block| block.text.contains(char::REPLACEMENT_CHARACTER)) {
                losses.push("some of its letters are not in the charset that it names".to_owned());
            }
            found.extend(read);
        }
        found
    };
    // A newsletter's plain part is often only "view this in a browser", or mostly tracking links.
    let mut found = Some(version(&message.html_body))
        .filter(|found| !found.is_empty())
        .unwrap_or_else(|| version(&message.text_body));
    for part in message.attachments() {
        match &part.body {
            PartType::Message(forwarded) if depth < DEEPEST => found.extend(body(forwarded, depth + 1, losses)),
            // The parser takes a part whose encoding or end is broken for an attachment.
            PartType::Text(_) | PartType::Html(_) if part.is_encoding_problem => {
                losses.push("a part of it is damaged, or breaks off".to_owned());
            }
            _ => {}
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_subject_is_read_however_it_was_cut_or_encoded() {
        for (subject, expected) in [
            (&b"=?utf-8?B?5riv5Y+j5g==?=\r\n =?UTF-8?b?lrDpl7vlkajmiqU=?="[..], "港口新闻周报"),
            (b"Re: =?utf-8?Q?Za=C5?= =?utf-8?Q?=BC_a?= =?iso-8859-1?Q?=E9?= now", "Re: Zaż aé now"),
            (b"=?iso-2022-jp?B?GyRCJCIbKEI=?= =?iso-2022-jp?B?GyRCJCQbKEI=?=", "あい"),
            (b"=?iso-8859-1?Q?Fr\xf6sche?=", "Frösche"),
            (b"Die Gr\xf6\xdfe der Stra\xdfe", "Die Größe der Straße"),
        ] {
            let mail = read(&[b"Subject: ", subject, b"\r\n\r\nUse <b> here.\r\n"].concat()).unwrap();
            assert_eq!((mail.subject.as_deref(), &*mail.blocks[0].text), (Some(expected), "Use <b> here."));
        }
    }

    #[test]
    fn a_date_that_cannot_be_read_gives_way_to_a_servers_and_never_to_today() {
        let date = |headers: &str| {
            read(format!("{headers}\n\nText").as_bytes()).unwrap().date.map(|date| date.unwrap().to_rfc3339())
        };
        let expected = Ok("2024-03-05T09:30:00+01:00".to_owned());
        assert_eq!(date("Date: Tue, Mar 5 2024 09:30 CET"), expected);
        assert_eq!(date("Received: by a.example;\n Tue, 5 Mar 2024 09:30:00 +0100\nDate: soon"), expected);
        assert!(date("Date: soon").unwrap_err().contains("\"soon\""));
    }
}
