use std::io::{Cursor, Write};

use zip::{CompressionMethod, ZipWriter, write::SimpleFileOptions};

use crate::{LIMIT, document};

const EXPECTED: &str = "Doses\n\nAbove 10¹² cells, take 5 µg, not ~~more~~.[1]\n\n1. Wash\n\n2. Dry\n\n\
                        Drug | Dose\n\nAspirin | 300\n\nAspirin | 75\n\n1. A note.";

pub fn zipped(parts: &[(&str, &str)]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        zip.start_file(*name, SimpleFileOptions::default().compression_method(CompressionMethod::Deflated)).unwrap();
        zip.write_all(content.as_bytes()).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[test]
fn a_word_file_is_read_as_it_shows() {
    let run = |properties: &str, text: &str| format!("<w:r><w:rPr>{properties}</w:rPr><w:t>{text}</w:t></w:r>");
    let paragraph = |properties: &str, text: &str| format!("<w:p><w:pPr>{properties}</w:pPr>{}</w:p>", run("", text));
    let cell =
        |properties: &str, text: &str| format!("<w:tc><w:tcPr>{properties}</w:tcPr>{}</w:tc>", paragraph("", text));
    let (raised, item) =
        ("<w:vertAlign w:val='superscript'/>", "<w:numPr><w:ilvl w:val='0'/><w:numId w:val='4'/></w:numPr>");
    let sentence = [
        run("", "Above 10"),
        run("<w:position w:val='8'/>", "1"),
        run("<w:rStyle w:val='Up'/>", "2"),
        run("<w:vanish w:val='0'/>", " cells, take "),
        "<w:del><w:r><w:delText>50</w:delText></w:r></w:del><w:r><w:instrText>PAGE</w:instrText></w:r>".to_owned(),
        format!("<w:ins>{}</w:ins>{}", run("", "5 "), run("<w:vanish/>", "hidden")),
        run("<w:rFonts w:ascii='Symbol'/>", "m"),
        run("", "g, not ") + &run("<w:strike/>", "more") + &run("", "."),
        "<w:r><w:footnoteReference w:id='7'/></w:r>".to_owned(),
    ];
    let rows = [
        cell("", "Drug") + &cell("", "Dose"),
        cell("<w:vMerge w:val='restart'/>", "Aspirin") + &cell("", "300"),
        cell("<w:vMerge/>", "") + &cell("", "75"),
    ];
    let body = format!(
        "<w:document><w:body>{}<w:p>{}</w:p>{}{}<w:tbl><w:tr>{}</w:tr></w:tbl></w:body></w:document>",
        paragraph("<w:pStyle w:val='Nagwek1'/>", "Doses"),
        sentence.concat(),
        paragraph(item, "Wash"),
        paragraph(item, "Dry"),
        rows.join("</w:tr><w:tr>")
    );
    let styles = format!(
        "<w:styles><w:style w:styleId='Nagwek1'><w:name w:val='heading 1'/></w:style><w:style w:styleId='Up'><w:rPr>{raised}</w:rPr></w:style></w:styles>"
    );
    let numbering = "<w:numbering><w:abstractNum w:abstractNumId='1'><w:lvl w:ilvl='0'><w:lvlText w:val='%1.'/></w:lvl></w:abstractNum>\
                     <w:num w:numId='4'><w:abstractNumId w:val='1'/></w:num></w:numbering>";
    let notes = format!("<w:footnotes><w:footnote w:id='7'>{}</w:footnote></w:footnotes>", paragraph("", "A note."));
    let mut parts = [
        ("word/document.xml", &*body),
        ("word/styles.xml", &styles),
        ("word/numbering.xml", numbering),
        ("word/footnotes.xml", &notes),
    ];
    let text = document(&zipped(&parts)).unwrap();
    assert_eq!((text.title.as_deref(), &*text.text()), (Some("Doses"), EXPECTED));

    parts[3].1 = "<w:footnotes><w:p>";
    let text = document(&zipped(&parts)).unwrap();
    assert!(text.text().ends_with("Aspirin | 75") && text.losses[0].contains("footnotes.xml"));
}

#[test]
fn an_open_document_is_read_as_it_shows_zipped_or_flat() {
    let style = |name: &str, property: &str| {
        format!("<style:style style:name='{name}'><style:text-properties {property}/></style:style>")
    };
    let styles = [
        style("T1", "style:text-position='super 58%'"),
        style("T2", "style:font-name='Symbol'"),
        style("T3", "style:text-line-through-style='solid'"),
        style("T4", "text:display='none'"),
        "<text:list-style style:name='L1'><text:list-level-style-number text:level='1' style:num-format='1'/></text:list-style>".to_owned(),
    ];
    let cell = |more: &str, text: &str| format!("<table:table-cell {more}><text:p>{text}</text:p></table:table-cell>");
    let rows = [
        cell("", "Drug") + &cell("", "Dose"),
        cell("table:number-rows-spanned='2'", "Aspirin") + &cell("", "300"),
        "<table:covered-table-cell/>".to_owned() + &cell("", "75"),
    ];
    let content = format!(
        "<office:automatic-styles>{}</office:automatic-styles><office:body><office:text>\
         <text:tracked-changes><text:p>50</text:p></text:tracked-changes><text:h>Doses</text:h>\
         <text:p>Above 10<text:span text:style-name='T1'>1</text:span><text:span text:style-name='T1'>2</text:span> cells,<text:s/>take 5 \
         <office:annotation><text:p>Sure?</text:p></office:annotation><text:span text:style-name='T4'>hidden</text:span>\
         <text:span text:style-name='T2'>m</text:span>g, not <text:span text:style-name='T3'>more</text:span>.\
         <text:note><text:note-citation>1</text:note-citation><text:note-body><text:p>A note.</text:p></text:note-body></text:note></text:p>\
         <text:list text:style-name='L1'><text:list-item><text:p>Wash</text:p></text:list-item></text:list>\
         <text:list text:style-name='L1' text:continue-numbering='true'><text:list-item><text:p>Dry</text:p></text:list-item></text:list>\
         <table:table><table:table-row>{}</table:table-row></table:table></office:text></office:body>",
        styles.concat(),
        rows.join("</table:table-row><table:table-row>")
    );
    let packed = zipped(&[("content.xml", &format!("<office:document-content>{content}</office:document-content>"))]);
    for file in [packed, format!("<office:document office:version='1.3'>{content}</office:document>").into()] {
        assert_eq!(document(&file).unwrap().text(), EXPECTED);
    }
}

#[test]
fn an_archive_may_unpack_only_so_far_in_all_its_parts() {
    let part = format!("<a>{}</a>", " ".repeat(3 * LIMIT));
    for names in [["word/document.xml", "word/styles.xml"], ["content.xml", "styles.xml"], ["a.xml", "b.xml"]] {
        assert!(document(&zipped(&names.map(|name| (name, &*part)))).unwrap_err().contains("limits.fetched_bytes"));
    }
    assert!(document(&zipped(&[("word/document.xml", &"<a>".repeat(9000))])).unwrap_err().contains("deep"));
}
