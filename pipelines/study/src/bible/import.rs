//! Loading translations and cross-references.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::LazyLock,
};

use regex::Regex;
use serde::Serialize;
use serde_json::json;
use sqlx::PgPool;
use tidegate_engine::Error;
use tidegate_pipelines::{
    documents::{ReadError, Skipped},
    language,
    text::{one_line, sha256},
};
use tidegate_sources::{decode, gunzipped};

use super::{Book, Language, store::CrossReference};

/// Several times any Bible's size; it only stops a file that unpacks without end.
const LARGEST_FILE: usize = 64 * 1024 * 1024;
const REFERENCES: &str = "references";

static VERSE_PER_LINE: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"^(.{2,30}?) ([0-9]+):([0-9]+)(?:\s(.*))?$").expect("the pattern is valid"));
static SWALLOWED_ROW: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"\n[^,;\n]+[,;]["\s]*[0-9]+["\s]*[,;]["\s]*[0-9]"#).expect("the pattern is valid"));

type Place = (&'static str, u32, u32);

/// One file, read.
pub struct BibleFile {
    content: Content,
    /// The books in it that are not among the 66.
    pub skipped: Vec<Skipped>,
}

enum Content {
    Translation(Language, BTreeMap<Place, String>),
    References(Vec<(Place, CrossReference)>),
}

/// What an import stored of one part.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Imported {
    /// A language, or `references`.
    pub part: &'static str,
    /// How many verses or cross-references it now holds.
    pub count: usize,
}

/// Looks each spelling up once, and keeps those that are no book's.
struct Books(HashMap<String, Option<&'static str>>, Language);

impl Books {
    fn place(&mut self, book: &str, chapter: &str, verse: &str) -> Option<Option<Place>> {
        let number = |text: &str| text.trim().parse::<u16>().ok().filter(|number| *number > 0).map(u32::from);
        let (chapter, verse) = (number(chapter)?, number(verse)?);
        if !self.0.contains_key(book) {
            self.0.insert(book.to_owned(), Book::called(book, self.1).map(|book| book.id));
        }
        Some(self.0[book].map(|book| (book, chapter, verse)))
    }

    /// Reads "Gen.1.1".
    fn osis(&mut self, text: &str) -> Option<Option<Place>> {
        let mut parts = text.trim().splitn(3, '.');
        self.place(parts.next()?, parts.next()?, parts.next()?)
    }

    fn cross_reference(&mut self, from: &str, to: &str, votes: &str) -> Option<Option<(Place, CrossReference)>> {
        let (start, end) = to.split_once('-').unwrap_or((to, to));
        let (from, start, end, votes) =
            (self.osis(from)?, self.osis(start)?, self.osis(end)?, votes.trim().parse().ok()?);
        Some(from.zip(start).map(|(from, (book, chapter, first))| {
            let last = end.filter(|end| (end.0, end.1) == (book, chapter)).map_or(first, |end| end.2.max(first));
            (from, (from.2, votes, book.to_owned(), chapter, first, last))
        }))
    }
}

impl BibleFile {
    /// Reads a translation (rows of book, chapter, verse and text, or lines like `GEN 1:1 text`) or
    /// OpenBible.info's cross-references, plain or gzipped. `language` is found from the text unless it is given.
    pub fn read(name: &str, bytes: &[u8], language: Option<Language>) -> Result<Self, ReadError> {
        let refuse = |line: Option<u64>, fault: String| ReadError::Content {
            place: line.map_or(name.to_owned(), |line| format!("{name}, line {line}")),
            fault,
        };
        let text = unpack(bytes).map_err(|fault| refuse(None, fault))?;
        let language = language.or_else(|| detect(&text));
        let (mut books, mut verses, mut references) =
            (Books(HashMap::new(), language.unwrap_or(Language::En)), BTreeMap::new(), Vec::new());
        for (line, cells) in rows(&text) {
            if cells.iter().any(|cell| SWALLOWED_ROW.is_match(cell)) {
                return Err(refuse(Some(line), "a quotation mark is never closed; close it".to_owned()));
            }
            let cells = Vec::from_iter(cells.iter().map(String::as_str));
            let (verse, reference) = match cells[..] {
                [from, to, votes] | [from, to, votes, ""] if from.contains('.') && to.contains('.') => {
                    (None, books.cross_reference(from, to, votes))
                }
                [book, chapter, verse, ref text @ ..] if text.iter().skip(1).all(|cell| cell.is_empty()) => {
                    (books.place(book, chapter, verse).map(|place| (place, text.concat())), None)
                }
                _ => (None, None),
            };
            match (verse, reference) {
                (Some((Some(place), text)), _) if !text.trim().is_empty() => {
                    if verses.insert(place, one_line(&text)).is_some() {
                        return Err(refuse(
                            Some(line),
                            format!(
                                "{} {}:{} is there twice; give one translation to a file",
                                place.0, place.1, place.2
                            ),
                        ));
                    }
                }
                (_, Some(reference)) => references.extend(reference),
                (Some(_), None) => {}
                // A title or a header.
                (None, None)
                    if books.0.is_empty()
                        && !cells.iter().skip(1).take(2).any(|cell| cell.trim().parse::<u32>().is_ok()) => {}
                (None, None) if cells.iter().all(|cell| cell.trim().is_empty()) => {}
                (None, None) => {
                    return Err(refuse(
                        Some(line),
                        "it is neither a verse (book, chapter, verse, text) nor a cross-reference; mend or remove it"
                            .to_owned(),
                    ));
                }
            }
        }
        let unknown_language = "it seems to be neither Portuguese nor English; if it is, say which with `--language`";
        let content = match (verses.is_empty(), references.is_empty()) {
            (false, true) => {
                Content::Translation(language.ok_or_else(|| refuse(None, unknown_language.to_owned()))?, verses)
            }
            (true, false) => Content::References(references),
            _ => {
                return Err(refuse(
                    None,
                    "it must hold either verses, as rows of book, chapter, verse and text, or cross-references"
                        .to_owned(),
                ));
            }
        };
        let unknown: BTreeSet<String> =
            books.0.into_iter().filter(|(_, book)| book.is_none()).map(|(name, _)| name).collect();
        let skipped = unknown
            .into_iter()
            .map(|book| Skipped { path: format!("{book} in {name}"), reason: "it is none of the 66 books".to_owned() });
        Ok(Self { content, skipped: skipped.collect() })
    }
}

fn detect(text: &str) -> Option<Language> {
    let verses = rows(text).filter_map(|(_, cells)| cells.into_iter().nth(3)).take(200);
    match language::detect(&Vec::from_iter(verses).join(" "))?.as_str() {
        "pt" => Some(Language::Pt),
        "en" => Some(Language::En),
        _ => None,
    }
}

fn unpack(bytes: &[u8]) -> Result<String, String> {
    if bytes.starts_with(b"PK\x03\x04") {
        return Err("it is a zip archive; unpack it, and name the text file in it".to_owned());
    }
    decode(&gunzipped(bytes, LARGEST_FILE)?, None)
}

/// Each line's number and cells. Tabs mean no quoting, since a verse may begin with a quotation mark.
fn rows(text: &str) -> Box<dyn Iterator<Item = (u64, Vec<String>)> + '_> {
    let sample = || text.lines().filter(|line| line.contains(|letter: char| letter.is_ascii_digit())).take(20);
    let most = |holds: &dyn Fn(&str) -> bool| sample().filter(|line| holds(line)).count() * 2 > sample().count();
    let lines = (1..).zip(text.lines());
    if most(&|line| line.matches('\t').count() >= 2) {
        return Box::new(lines.map(|(number, line)| (number, tabbed_cells(line))));
    }
    if most(&|line| VERSE_PER_LINE.is_match(line)) {
        let cells = |line| {
            VERSE_PER_LINE.captures(line).map_or(vec![line.to_owned()], |parts| {
                parts.iter().skip(1).flatten().map(|part| part.as_str().to_owned()).collect()
            })
        };
        return Box::new(lines.map(move |(number, line)| (number, cells(line))));
    }
    let delimiter = if most(&|line| line.matches([',', ';']).next() == Some(";")) { b';' } else { b',' };
    let reader =
        csv::ReaderBuilder::new().has_headers(false).flexible(true).delimiter(delimiter).from_reader(text.as_bytes());
    Box::new(reader.into_records().flatten().map(|row| {
        (row.position().map_or(0, csv::Position::line), row.iter().map(|cell| cell.trim().to_owned()).collect())
    }))
}

/// A spreadsheet wraps a cell that holds quotation marks, and doubles them. A program that wraps
/// even the book's name wraps every text.
fn tabbed_cells(line: &str) -> Vec<String> {
    let wraps_all = line.starts_with('"');
    let unquoted = |cell: &str| {
        let inner = cell
            .strip_prefix('"')
            .and_then(|rest| rest.strip_suffix('"'))
            .filter(|inner| wraps_all || inner.contains("\"\"") || !inner.contains(' '));
        inner.map_or(cell.trim().to_owned(), |inner| inner.replace("\"\"", "\""))
    };
    line.split('\t').map(unquoted).collect()
}

/// Replaces, in one transaction, each part of `tenant`'s Bible that `files` hold. Files of one part are joined.
pub async fn import_bible(pool: &PgPool, tenant: &str, files: Vec<BibleFile>) -> Result<Vec<Imported>, Error> {
    let mut translations: BTreeMap<Language, BTreeMap<Place, String>> = BTreeMap::new();
    let mut chapters: BTreeMap<(&str, u32), Vec<CrossReference>> = BTreeMap::new();
    for file in files {
        match file.content {
            Content::Translation(language, mut verses) => {
                let joined = translations.entry(language).or_default();
                if let Some((book, chapter, verse)) = verses.keys().find(|place| joined.contains_key(place)) {
                    return Err(Error::invalid(
                        "files",
                        format!(
                            "two of them hold {book} {chapter}:{verse} in `{}`; give one translation for a language",
                            language.code()
                        ),
                    ));
                }
                joined.append(&mut verses);
            }
            Content::References(references) => references
                .into_iter()
                .for_each(|((book, chapter, _), to)| chapters.entry((book, chapter)).or_default().push(to)),
        }
    }
    let mut parts = Vec::new();
    for (language, verses) in translations {
        let rows = Vec::from_iter(verses.iter().map(
            |((book, chapter, verse), text)| json!({ "book": book, "chapter": chapter, "verse": verse, "text": text }),
        ));
        let statements = [
            "DELETE FROM tidegate.bible_verses WHERE (tenant, language) = ($1, $2)",
            "INSERT INTO tidegate.bible_verses (tenant, language, book, chapter, verse, text)
             SELECT $1, $2, book, chapter, verse, text FROM json_populate_recordset(NULL::tidegate.bible_verses, $3::json)",
        ];
        parts.push((Imported { part: language.code(), count: verses.len() }, statements, rows));
    }
    if !chapters.is_empty() {
        let rows = Vec::from_iter(
            chapters
                .iter()
                .map(|((book, chapter), targets)| json!({ "book": book, "chapter": chapter, "targets": targets })),
        );
        let statements = [
            "DELETE FROM tidegate.bible_references WHERE tenant = $1",
            "INSERT INTO tidegate.bible_references (tenant, book, chapter, targets)
             SELECT $1, book, chapter, targets FROM json_populate_recordset(NULL::tidegate.bible_references, $3::json)",
        ];
        parts.push((Imported { part: REFERENCES, count: chapters.values().map(Vec::len).sum() }, statements, rows));
    }
    let (mut tx, mut imported) = (pool.begin().await?, Vec::new());
    for (part, [clear, fill], rows) in parts {
        let rows = serde_json::Value::from(rows).to_string();
        // First, since its lock makes two imports take turns.
        let mark = sqlx::query(
            "INSERT INTO tidegate.bible_parts (tenant, part, version) VALUES ($1, $2, $3) ON CONFLICT (tenant, part) DO UPDATE SET version = $3",
        );
        mark.bind(tenant).bind(part.part).bind(sha256(&rows)).execute(&mut *tx).await?;
        sqlx::query(clear).bind(tenant).bind(part.part).execute(&mut *tx).await?;
        sqlx::query(fill).bind(tenant).bind(part.part).bind(rows).execute(&mut *tx).await?;
        imported.push(part);
    }
    tx.commit().await?;
    Ok(imported)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verses(text: &str) -> Result<Vec<(Place, String)>, String> {
        match BibleFile::read("f", text.as_bytes(), Some(Language::En)).map_err(|error| error.to_string())?.content {
            Content::Translation(_, verses) => Ok(verses.into_iter().collect()),
            Content::References(_) => Err("references".to_owned()),
        }
    }

    #[test]
    fn every_layout_gives_the_same_verses() {
        let expected =
            vec![(("1Sam", 3, 4), "\"Here I am,\" he said; so".to_owned()), (("Jude", 1, 2), "Mercy".to_owned())];
        for text in [
            "1Sam\t3\t4\t\"Here I am,\" he said; so\nJude\t1\t2\tMercy\n",
            "1Sam\t3\t4\t\"\"\"Here I am,\"\" he said; so\"\nJude\t1\t2\tMercy\n",
            "\u{feff}A Bible\r\nBook,Chapter,Verse,Text\r\nI Samuel,3,4,\"\"\"Here I am,\"\" he said; so\"\r\n,,,\r\nJude,1,2,Mercy\r\n",
            "livro;capítulo;versículo;texto\n1 Samuel;3;4;\"\"\"Here I am,\"\" he said; so\"\nJudas;1;2;Mercy",
            "1SA 3:4 \"Here I am,\" he said; so\n\nTOB 1:1 Apocrypha\nJUD 1:1\nJUD 1:2 Mercy",
        ] {
            assert_eq!(verses(text), Ok(expected.clone()), "{text}");
        }
    }

    #[test]
    fn quotation_marks_around_a_verse_are_its_own_unless_the_book_has_them_too() {
        let text = |line| verses(line).unwrap().remove(0).1;
        assert_eq!(text("Gen\t1\t3\t\"Let there be light.\""), "\"Let there be light.\"");
        assert_eq!(text("\"Gen\"\t1\t3\t\"There was light.\""), "There was light.");
        assert_eq!(text("\"Gen\"\t\"1\"\t\"3\"\t\"There was light.\""), "There was light.");
    }

    #[test]
    fn a_line_that_cannot_be_read_stops_the_import_and_is_named() {
        for (text, expected) in [
            ("Gen\t1\t1\tOne\nGen\t1\ttwo\tTwo\n", "f, line 2"),
            ("Gen\t1\t1\tOne\nGen\t1\t1\tAgain\n", "twice"),
            ("Gen,1,1,Unquoted, with a comma\n", "f, line 1"),
            ("Gen,1,1,One\nGen,1,2,\"Two\nGen,1,3,Three\n", "line 2: a quotation mark"),
            ("Only prose.", "either verses"),
        ] {
            assert!(verses(text).unwrap_err().contains(expected), "{text}");
        }
    }

    #[test]
    fn an_abbreviation_means_what_it_does_in_the_files_language() {
        let english =
            "For God so loved the world, that he gave his only Son, that whoever believes in him should not perish.";
        let portuguese = "Mas Jonas se levantou para fugir da presença do Senhor, e desceu até o porto, onde achou um navio que partia.";
        for (verse, book) in [(english, "John"), (portuguese, "Jonah")] {
            let file = BibleFile::read("f", format!("Jn\t1\t3\t{verse}").as_bytes(), None).unwrap();
            assert!(
                matches!(file.content, Content::Translation(_, verses) if verses.contains_key(&(book, 1, 3))),
                "{book}"
            );
        }
    }
}
