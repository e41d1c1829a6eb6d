//! The least of a writer of PDFs.

/// A page for each stream, which is given with its filters. `/F1` is Helvetica, and `/F2` has no known letters.
pub fn pdf(pages: &[(&str, &[u8])]) -> Vec<u8> {
    let kids = String::from_iter((0..pages.len()).map(|page| format!("{} 0 R ", 3 + page * 2)));
    let fonts = "/F1<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>/F2<</Type/Font/Subtype/Type0/Encoding/Identity-H>>";
    let mut objects = vec![
        b"<</Type/Catalog/Pages 2 0 R>>".to_vec(),
        format!(
            "<</Type/Pages/Count {}/Kids[{kids}]/MediaBox[0 0 595 842]/Resources<</Font<<{fonts}>>>>>>",
            pages.len()
        )
        .into(),
    ];
    for (filters, stream) in pages {
        objects.push(format!("<</Type/Page/Parent 2 0 R/Contents {} 0 R>>", objects.len() + 2).into());
        objects.push(
            [format!("<</Length {}/Filter[{filters}]>>\nstream\n", stream.len()).as_bytes(), stream, b"\nendstream"]
                .concat(),
        );
    }
    let (mut file, mut table) =
        (b"%PDF-1.4\n".to_vec(), format!("xref\n0 {}\n0000000000 65535 f \n", objects.len() + 1));
    for (object, number) in objects.iter().zip(1..) {
        table += &format!("{:010} 00000 n \n", file.len());
        file.extend([format!("{number} 0 obj\n").as_bytes(), object, b"\nendobj\n"].concat());
    }
    let end = format!("{table}trailer\n<</Size {}/Root 1 0 R>>\nstartxref\n{}\n%%EOF\n", objects.len() + 1, file.len());
    [file, end.into()].concat()
}
