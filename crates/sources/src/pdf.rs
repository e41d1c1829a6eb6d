//! The text of a PDF, page by page.

use std::{
    cell::Cell,
    collections::{BTreeSet, HashSet},
};

use pdfboss_core::{
    Document, Error, Immediate, ObjRef, Object, Stream,
    source::{ObjectSource, block_on},
    xref::XrefEntry,
};
use pdfboss_output::{self as layout, FontCache, Line, ReadingOrder, Role, TextSpan};
use unicode_normalization::UnicodeNormalization;

use crate::{
    blocks::{BETWEEN_BLOCKS, Block, Kind, Text},
    scripts::{lowered, raised},
    shield::part,
    text::one_line,
};

const LONGEST_TITLE: usize = 200;
/// In sizes of the font; more than double spacing.
const PARAGRAPH_GAP: f32 = 2.6;
const UNKNOWN: char = char::REPLACEMENT_CHARACTER;

/// Counts what streams unpack to, whatever their filters. Pictures are never asked for, so they cost nothing.
struct Metered<'a> {
    document: &'a Document,
    /// `None` once it is used up.
    room: Cell<Option<usize>>,
}

impl ObjectSource for Metered<'_> {
    fn get(&self, reference: ObjRef) -> Result<Object, Error> {
        self.document.get(reference)
    }

    fn stream_data(&self, stream: &Stream) -> Result<Vec<u8>, Error> {
        let over = || Error::Decode("over the size limit".into());
        let room = self.room.get().ok_or_else(over)?;
        let data = self.document.stream_data(stream);
        self.room.set(match &data {
            Ok(data) => room.checked_sub(data.len()),
            // The parser gives up on one stream at 256 MiB.
            Err(error) => Some(room).filter(|_| !error.to_string().contains("size limit")),
        });
        self.room.get().ok_or_else(over).and(data)
    }
}

pub(crate) fn read(bytes: &[u8], room: usize) -> Result<Text, String> {
    let document = Document::load(bytes.to_vec()).map_err(|error| match error {
        Error::Encrypted => "the PDF needs a password; save it again without one".to_owned(),
        other => format!("the PDF cannot be read ({other}); download or save it again"),
    })?;
    let source = Metered { document: &document, room: Cell::new(Some(room)) };
    let within_limit = || {
        let over = || format!("the PDF unpacks to over {room} bytes; split it, or raise `limits.fetched_bytes`");
        source.room.get().map(drop).ok_or_else(over)
    };
    // The parser unpacks the streams that hold objects by itself, so they are measured first.
    let holders = document.xref().iter().filter_map(|(_, entry)| match entry {
        XrefEntry::InStream { stream_num, .. } => Some(stream_num),
        _ => None,
    });
    for num in BTreeSet::from_iter(holders) {
        if let Ok(Object::Stream(stream)) = document.get(ObjRef { num, r#gen: 0 }) {
            let _ = source.stream_data(&stream);
            within_limit()?;
        }
    }

    let (fonts, layers, mut text, mut margins) =
        (FontCache::default(), document.oc_state(), Text::default(), HashSet::new());
    let (mut faults, stated) = (Vec::<(String, Vec<String>)>::new(), document.page_count());
    for index in 0..document.flattened_page_count() {
        let written: usize = text.blocks.iter().map(|block| block.text.len() + BETWEEN_BLOCKS.len()).sum();
        text.page_starts.push(written.saturating_sub(BETWEEN_BLOCKS.len()));
        let read = part(|| {
            let page = document.page(index).map_err(|error| error.to_string())?;
            let order = ReadingOrder::Content;
            let spans = pdfboss_text::extract_spans_and_rulings_reporting_cached_with(
                Immediate(&source),
                &page,
                &fonts,
                layers.as_ref(),
                None,
                order,
            );
            let (mut spans, mut rulings, report) = block_on(spans).map_err(|error| error.to_string())?;
            layout::retain_spans_on_page(&mut spans, &page);
            layout::retain_rulings_on_page(&mut rulings, &page);
            mark_scripts(&mut spans);
            let is_unknown = spans.iter().any(|span| span.text.contains(UNKNOWN));
            spans.retain(|span| span.text.contains(|letter: char| letter != UNKNOWN) || span.text.chars().count() < 4);
            for block in layout::page_layout_with_rulings(&spans, &rulings, order).blocks {
                add(block, &mut text.blocks, &mut margins);
            }
            match report.skipped.first() {
                Some(skipped) => Err(format!("{} cannot be read ({})", skipped.kind, skipped.cause)),
                None if is_unknown => Err("a font does not say which letters some of its signs are".to_owned()),
                None if spans.is_empty() && page.resources.get("XObject").is_some() => {
                    Err("there is a picture and no text, as in a scan; run OCR on it first".to_owned())
                }
                None => Ok(()),
            }
        });
        within_limit()?;
        if let Err(fault) = read {
            match faults.iter_mut().find(|(known, _)| *known == fault) {
                Some((_, pages)) => pages.push((index + 1).to_string()),
                None => faults.push((fault, vec![(index + 1).to_string()])),
            }
        }
    }
    text.losses.extend(faults.iter().map(|(fault, pages)| format!("on page {}, {fault}", pages.join(", "))));
    let found = document.flattened_page_count();
    if found == 0 {
        return Err("the PDF cannot be read (none of its pages was found); download or save it again".to_owned());
    }
    text.losses.extend((stated > found).then(|| format!("only {found} of its {stated} pages were found")));
    if !text.blocks.iter().any(|block| block.text.contains(char::is_alphanumeric)) {
        let cause = text.losses.first().map_or("if it is a scan, run OCR on it first", String::as_str);
        return Err(format!("the PDF holds no text: {cause}"));
    }
    let is_title = |line: &&String| line.contains(' ') && line.len() <= LONGEST_TITLE && !line.starts_with("arXiv:");
    text.title = text.blocks.iter().take(5).map(|block| &block.text).find(is_title).cloned();
    Ok(text)
}

/// A PDF has no exponents, only smaller text a little above the line.
fn mark_scripts(spans: &mut [TextSpan]) {
    let (mut baseline, mut size, mut end) = (0.0, 0.0, f32::NAN);
    for span in spans.iter_mut().filter(|span| span.rotate == 0 && !span.text.trim().is_empty()) {
        let (rise, gap) = ((span.y - baseline) / size, (span.x - end) / size);
        let may_be = span.text.len() <= 12 && (-0.3..0.25).contains(&gap);
        let marked = match span.size / size {
            ..1.01 if may_be && (0.2..0.7).contains(&rise) => Some(raised(&span.text)),
            ..0.9 if may_be && (-0.45..-0.07).contains(&rise) => Some(lowered(&span.text)),
            _ => None,
        };
        end = span.end_x;
        match marked {
            Some(marked) => (span.text, span.y, span.glyph_x) = (marked, baseline, Box::default()),
            None => (baseline, size) = (span.y, span.size),
        }
    }
}

/// `margins` holds the running heads and feet that were met, since each is told once.
fn add(block: layout::Block, blocks: &mut Vec<Block>, margins: &mut HashSet<String>) {
    let mut push = |kind: Kind, text: String| match blocks.last_mut() {
        _ if text.is_empty() => {}
        // A sentence goes on over the end of a column or a page.
        Some(last)
            if (last.kind, kind) == (Kind::Paragraph, Kind::Paragraph)
                && text.starts_with(char::is_lowercase)
                && last.text.ends_with(|letter: char| letter.is_alphabetic() || ",-".contains(letter)) =>
        {
            append(&mut last.text, &text);
        }
        _ => blocks.push(Block::new(kind, text)),
    };
    match block {
        layout::Block::Heading { level, lines, .. } => push(Kind::Heading(level.clamp(1, 6)), joined(&lines)),
        layout::Block::Paragraph { lines, role, .. } => {
            // The layout goes by a page's usual gap, so it finds no paragraphs where all lines are far apart.
            for lines in lines.chunk_by(|above, below| above.y - below.y < PARAGRAPH_GAP * below.size) {
                let text = joined(lines);
                if matches!(role, Role::Body | Role::Quote) || margins.insert(text.clone()) {
                    push(Kind::Paragraph, text);
                }
            }
        }
        layout::Block::List { items, .. } => items.iter().for_each(|item| push(Kind::Item, joined(&item.lines))),
        layout::Block::Table { rows, .. } => {
            for row in rows {
                let cells = Vec::from_iter(row.iter().map(|cell| joined(cell.line.as_slice())));
                push(Kind::Row, one_line(cells.join(" | ").trim_end_matches([' ', '|'])));
            }
        }
    }
}

fn joined(lines: &[Line]) -> String {
    let mut text = String::new();
    for line in lines {
        let letters = line.inlines.iter().flat_map(|inline| inline.text.chars());
        let unligated = letters.flat_map(|letter| match letter {
            'ﬀ'..='ﬆ' => Vec::from_iter(letter.nfkc()),
            _ => vec![letter],
        });
        append(&mut text, &one_line(&String::from_iter(unligated.nfc())));
    }
    text.replace('\u{ad}', "")
}

/// A word that the end of a line broke is made whole.
fn append(text: &mut String, line: &str) {
    let stem = text.strip_suffix(['-', '\u{ad}']).filter(|stem| stem.ends_with(char::is_lowercase)).map(str::len);
    match stem.filter(|_| line.starts_with(char::is_lowercase)) {
        Some(length) => text.truncate(length),
        None => text.extend((!text.is_empty() && !line.is_empty()).then_some(' ')),
    }
    text.push_str(line);
}
