//! `references.bib`.

use crate::source::Source;

/// `text` as LaTeX shows it, with no command or unpaired brace of its own.
fn literal(text: &str) -> String {
    let escaped = text.chars().map(|letter| match letter {
        '\\' => r"\textbackslash{}".to_owned(),
        '{' => r"\textbraceleft{}".to_owned(),
        '}' => r"\textbraceright{}".to_owned(),
        '~' => r"\textasciitilde{}".to_owned(),
        '^' => r"\textasciicircum{}".to_owned(),
        '&' | '%' | '$' | '#' | '_' => format!("\\{letter}"),
        other => other.to_string(),
    });
    escaped.collect()
}

/// An address is read verbatim, so only what would end the field is encoded.
fn verbatim(address: &str) -> String {
    address.replace('{', "%7B").replace('}', "%7D").replace('\\', "%5C")
}

pub(super) fn of(sources: &[&Source]) -> String {
    let entry = |source: &&Source| {
        let work = &source.work;
        // In braces, an organisation with an "and" in its name stays one author.
        let authors = work
            .authors
            .iter()
            .map(|name| if name.contains(" and ") { format!("{{{}}}", literal(name)) } else { literal(name) });
        let fields = [
            ("author", (!work.authors.is_empty()).then(|| Vec::from_iter(authors).join(" and "))),
            ("title", Some(format!("{{{}}}", literal(source.title())))),
            ("journal", work.venue.as_deref().map(literal)),
            ("year", work.year.map(|year| year.to_string())),
            ("doi", work.doi.as_deref().map(verbatim)),
            ("eprint", work.arxiv_id.as_deref().map(verbatim)),
            ("archiveprefix", work.arxiv_id.as_ref().map(|_| "arXiv".to_owned())),
            ("url", work.url.as_deref().map(verbatim)),
            ("note", source.file_name.as_deref().map(literal)),
        ];
        let fields = String::from_iter(
            fields.iter().filter_map(|(name, value)| Some(format!("  {name} = {{{}}},\n", value.as_ref()?))),
        );
        let surname = work.authors.first().and_then(|name| name.rsplit(' ').next()).unwrap_or("work").to_lowercase();
        let surname = surname.replace(|letter: char| !letter.is_ascii_alphabetic(), "");
        let (kind, year) =
            (if work.venue.is_some() { "article" } else { "misc" }, work.year.map(|year| year.to_string()));
        format!("@{kind}{{{surname}{}-{},\n{fields}}}\n", year.unwrap_or_default(), &source.source_id[..6])
    };
    Vec::from_iter(sources.iter().map(entry)).join("\n")
}
