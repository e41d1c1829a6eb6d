//! The catalogue as a spreadsheet saves it: any delimiter, a title above the header, or no header.

use tidegate_pipelines::{
    documents::Skipped,
    text::{fold, one_line},
};
use tidegate_sources::{
    as_url,
    dates::{self, DateOrder},
};

use super::Entry;

const DELIMITERS: [u8; 4] = [b',', b';', b'\t', b'|'];
/// Words that name a column, in English, Polish and Portuguese, the surest first.
const TITLE_WORDS: [&str; 8] = ["title", "tytuł", "tytul", "título", "titulo", "headline", "topic", "temat"];
const DATE_WORDS: [&str; 6] = ["published", "pubdate", "publikacji", "publicação", "date", "data"];
const URL_WORDS: [&str; 6] = ["url", "link", "permalink", "address", "adres", "endereço"];

struct Row {
    line: u64,
    cells: Vec<String>,
}

impl Row {
    fn cell(&self, column: Option<usize>) -> Option<&str> {
        self.cells.get(column?).map(|cell| cell.trim()).filter(|cell| !cell.is_empty())
    }

    /// A quotation mark that is left open takes the following rows into its cell.
    fn has_swallowed_others(&self, layout: Layout, delimiter: char) -> bool {
        let has_lines = |column: Option<usize>| self.cell(column).is_some_and(|cell| cell.contains('\n'));
        let is_undated = self.cell(layout.date).is_none_or(is_placeholder);
        let later_lines =
            self.cells.iter().flat_map(|cell| cell.lines().skip(1)).filter(|line| line.contains(delimiter));
        let mut dates = later_lines.filter_map(|line| line.split(delimiter).nth(layout.date?));
        has_lines(layout.url) || (has_lines(Some(layout.title)) && is_undated) || dates.any(dates::looks_like_one)
    }
}

/// Where the data begins, and which column is which.
#[derive(Clone, Copy)]
struct Layout {
    first_row: usize,
    title: usize,
    date: Option<usize>,
    url: Option<usize>,
}

pub(super) fn parse(text: &str, order: Option<DateOrder>) -> Result<(Vec<Entry>, Vec<Skipped>), String> {
    let readings = DELIMITERS.map(|delimiter| (char::from(delimiter), rows(text, delimiter)));
    let laid_out = readings.iter().filter_map(|(delimiter, rows)| Some((*delimiter, rows, layout(rows)?)));
    let best = laid_out.min_by_key(|(.., layout)| (layout.date.is_none(), layout.first_row, layout.url.is_none()));
    let (delimiter, rows, layout) =
        best.ok_or("no header with a title column was found; begin the file with the line `title,date,url`")?;
    let (header, rows) = (layout.first_row.checked_sub(1).map(|place| &rows[place].cells), &rows[layout.first_row..]);
    // Sheets that were pasted together repeat their header.
    let rows: Vec<&Row> = rows.iter().filter(|row| Some(&row.cells) != header).collect();
    let order = order.or_else(|| rows.iter().find_map(|row| dates::evident_order(row.cell(layout.date)?)));

    let (mut entries, mut skipped) = (Vec::new(), Vec::new());
    for row in rows {
        let at_line = |fault: String| format!("line {}: {fault}", row.line);
        let date = row
            .cell(layout.date)
            .filter(|cell| !is_placeholder(cell))
            .map(|cell| dates::parse(cell, order))
            .transpose()
            .map_err(at_line)?;
        let url = row.cell(layout.url).filter(|cell| !is_placeholder(cell)).map(str::to_owned);
        if row.has_swallowed_others(layout, delimiter) {
            return Err(at_line("a quotation mark is never closed; close it".to_owned()));
        }
        match row.cell(Some(layout.title)) {
            Some(_) if layout.date.is_some() && date.is_none() && url.is_none() && row.cells.len() == 1 => {
                skipped.push(Skipped {
                    path: format!("line {}", row.line),
                    reason: "it is a remark, not a row".to_owned(),
                });
            }
            Some(title) => entries.push(Entry { title: one_line(title), date, url }),
            None => skipped.push(Skipped { path: format!("line {}", row.line), reason: "it has no title".to_owned() }),
        }
    }
    Ok((entries, skipped))
}

fn is_placeholder(cell: &str) -> bool {
    ["-", "–", "—", "n/a", "na", "#n/a", "null", "none"].contains(&cell.to_lowercase().as_str())
}

fn rows(text: &str, delimiter: u8) -> Vec<Row> {
    let reader =
        csv::ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text.as_bytes());
    let rows = reader.into_records().flatten().map(|record| {
        // The reader counts a record from the blank lines before it.
        let (line, byte) = record.position().map_or((0, 0), |position| (position.line(), position.byte() as usize));
        let blank_lines = text.as_bytes().iter().skip(byte).take_while(|byte| **byte == b'\n').count() as u64;
        Row { line: line + blank_lines, cells: record.iter().map(str::to_owned).collect() }
    });
    rows.filter(|row| row.cells.iter().any(|cell| !cell.trim().is_empty())).collect()
}

/// The first header above the data decides; without one, the first row of data shows what its columns hold.
fn layout(rows: &[Row]) -> Option<Layout> {
    let has_date = |row: &Row| row.cells.len() > 1 && row.cells.iter().any(|cell| dates::looks_like_one(cell));
    let first_dated = rows.iter().position(has_date);
    let headers = rows[..first_dated.unwrap_or(rows.len())].iter().enumerate().filter_map(|(place, row)| {
        let title = column(row, &TITLE_WORDS)?;
        let other = |words: &[&str]| column(row, words).filter(|found| *found != title);
        let evident_date = || {
            rows[first_dated?]
                .cells
                .iter()
                .position(|cell| dates::looks_like_one(cell))
                .filter(|found| *found != title && row.cells.len() > 1)
        };
        Some(Layout {
            first_row: place + 1,
            title,
            date: other(&DATE_WORDS).or_else(evident_date),
            url: other(&URL_WORDS),
        })
    });
    headers.min_by_key(|layout| layout.date.is_none()).or_else(|| {
        let first_row = first_dated?;
        let cells = &rows[first_row].cells;
        let date = cells.iter().position(|cell| dates::looks_like_one(cell));
        let url =
            rows[first_row..].iter().find_map(|row| row.cells.iter().position(|cell| as_url(cell.trim()).is_some()));
        let texts: Vec<usize> = (0..cells.len())
            .filter(|place| ![date, url].contains(&Some(*place)) && cells[*place].contains(char::is_alphabetic))
            .collect();
        // With two columns of text, either could be the title.
        let [title] = texts[..] else { return None };
        Some(Layout { first_row, title, date, url })
    })
}

/// A cell that is just the word wins over one that holds it, as "Title" does over "SEO title".
fn column(header: &Row, words: &[&str]) -> Option<usize> {
    let names: Vec<String> = header.cells.iter().map(|cell| fold(cell)).collect();
    let holds = |name: &str, word: &str| {
        name.len() <= 30
            && !name.contains([',', ';', '|'])
            && name.split(|letter: char| !letter.is_alphanumeric()).any(|part| part == word)
    };
    let exact = words.iter().find_map(|word| names.iter().position(|name| name == word));
    exact.or_else(|| words.iter().find_map(|word| names.iter().position(|name| holds(name, word))))
}
