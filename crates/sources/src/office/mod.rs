//! Zipped formats. Word and OpenDocument files are turned into HTML, and read as that.

mod open_document;
mod word;

use std::io::{Cursor, Read};

use zip::ZipArchive;

use crate::{Contents, blocks::Text, decode, exports, html, text::one_line, xml::Node};

struct Archive<'a> {
    zip: ZipArchive<Cursor<&'a [u8]>>,
    limit: usize,
    unpacked: usize,
}

impl Archive<'_> {
    /// Counts what comes out, since the size that an archive states may be false.
    fn text(&mut self, name: &str) -> Result<Option<String>, String> {
        let broken = |fault: &dyn std::fmt::Display| format!("its {name} cannot be unpacked ({fault}); save it again");
        let Some(index) = self.zip.index_for_name(name) else { return Ok(None) };
        let (file, mut bytes) = (self.zip.by_index(index).map_err(|fault| broken(&fault))?, Vec::new());
        let room = self.limit.saturating_sub(self.unpacked) as u64;
        self.unpacked += file.take(room.saturating_add(1)).read_to_end(&mut bytes).map_err(|fault| broken(&fault))?;
        if self.unpacked > self.limit {
            return Err(format!("it unpacks to over {} bytes; split it, or raise `limits.fetched_bytes`", self.limit));
        }
        decode(&bytes, None).map(Some).map_err(|_| format!("its {name} is not text; save it again without a password"))
    }

    /// An empty element if the archive has no such part.
    fn part(&mut self, name: &str) -> Result<Node, String> {
        let parse = |text: String| {
            Node::parse(&text).map_err(|fault| format!("its {name} is damaged ({fault}); save it again"))
        };
        self.text(name)?.map_or(Ok(Node::default()), parse)
    }

    /// Like [`part`](Self::part), for one that the body can be read without.
    fn aside(&mut self, name: &str, losses: &mut Vec<String>) -> Result<Node, String> {
        self.part(name).or_else(|fault| {
            if self.unpacked > self.limit {
                return Err(fault);
            }
            losses.push(fault);
            Ok(Node::default())
        })
    }
}

pub(crate) fn read(bytes: &[u8], limit: usize) -> Result<Contents, String> {
    let zip = ZipArchive::new(Cursor::new(bytes))
        .map_err(|fault| format!("it cannot be unpacked ({fault}); download or save it again"))?;
    let names = Vec::from_iter(zip.file_names().flatten().map(String::from));
    let mut archive = Archive { zip, limit, unpacked: 0 };
    // Word on the web calls it document2.xml.
    if let Some(body) = names.iter().find(|name| name.starts_with("word/document") && name.ends_with(".xml")) {
        return word::read(&mut archive, body).map(Contents::from);
    }
    if names.iter().any(|name| name == "content.xml") {
        let mut losses = Vec::new();
        let content = archive.part("content.xml")?;
        let (styles, meta) = (archive.aside("styles.xml", &mut losses)?, archive.aside("meta.xml", &mut losses)?);
        return Ok(Text { losses, ..open_document::read(&content, &styles, &meta)? }.into());
    }
    // WordPress.com zips its exports.
    let mut all = None::<Contents>;
    for name in names.iter().filter(|name| (name.ends_with(".xml") || name.ends_with(".json")) && !name.contains("/._"))
    {
        if let Some(source) = archive.text(name)?.filter(|source| exports::is_export(source)) {
            let (mut found, all) = (exports::read(&source)?, all.get_or_insert_default());
            all.texts.append(&mut found.texts);
            all.passed_over.append(&mut found.passed_over);
        }
    }
    all.ok_or_else(|| {
        "it is an archive, a workbook or slides, and no document; unpack it, or save it as CSV or PDF".to_owned()
    })
}

/// OpenDocument in one XML file.
pub(crate) fn read_flat(source: &str) -> Result<Text, String> {
    let root = Node::parse(source).map_err(|fault| format!("it is damaged ({fault}); save it again"))?;
    open_document::read(&root, &root, &root)
}

/// The title in a file's properties is often that of the file it was copied from, so a heading comes first.
fn text_of(markup: &str, title: Option<&Node>) -> Result<Text, String> {
    let text = Text::of(html::blocks(markup, None)?);
    let stated = title.map(|title| one_line(&title.text())).filter(|title| !title.is_empty());
    Ok(Text { title: text.title.or(stated), ..text })
}

/// In the font Symbol, the code of "m" is drawn as "µ": the difference between mg and µg.
fn in_symbol_font(text: &str) -> String {
    let drawn = |letter: char| match u32::from(letter) {
        code @ (0x20..=0xff | 0xf020..=0xf0ff) => pdfboss_encoding::symbol(code as u8).unwrap_or(letter),
        _ => letter,
    };
    text.chars().map(drawn).collect()
}
