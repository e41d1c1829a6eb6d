//! A feed reader's export.

use quick_xml::{Reader, events::Event};
use tidegate_pipelines::documents::Skipped;
use tidegate_sources::{Label, feeds::mended_xml};

use crate::rules::feed_url;

/// The address of each feed in an OPML file, from every folder, and the entries that hold none that can be fetched.
pub fn feeds_in_opml(bytes: &[u8]) -> Result<(Vec<String>, Vec<Skipped>), String> {
    let remedy = "export the subscriptions from the reader again";
    let xml = mended_xml(&Label::default().decode(bytes)?.0).filter(|xml| xml.starts_with("<opml"));
    let xml = xml.ok_or_else(|| {
        format!("it is not OPML; {remedy}, or name the feeds themselves (on the command line, `--feed URL`)")
    })?;
    let (mut reader, mut feeds, mut skipped) = (Reader::from_str(&xml), Vec::new(), Vec::new());
    let broken =
        |fault: &dyn std::fmt::Display, after: usize| format!("it is broken after {after} feeds ({fault}); {remedy}");
    loop {
        match reader.read_event().map_err(|fault| broken(&fault, feeds.len()))? {
            Event::Start(tag) | Event::Empty(tag) if tag.name().as_ref().eq_ignore_ascii_case("outline") => {
                for attribute in tag.attributes().with_checks(false) {
                    let attribute = attribute.map_err(|fault| broken(&fault, feeds.len()))?;
                    if attribute.key.as_ref().eq_ignore_ascii_case("xmlUrl") && !attribute.value.trim().is_empty() {
                        let address = quick_xml::escape::unescape(&attribute.value)
                            .map_err(|fault| broken(&fault, feeds.len()))?;
                        match feed_url("xmlUrl", &address) {
                            Ok(url) => feeds.push(url.into()),
                            Err(_) => skipped.push(Skipped {
                                path: address.into_owned(),
                                reason: "it is no web address".to_owned(),
                            }),
                        }
                    }
                }
            }
            Event::End(tag) if tag.name().as_ref() == "opml" => break,
            Event::Eof => return Err(broken(&"it breaks off", feeds.len())),
            _ => {}
        }
    }
    if feeds.is_empty() { Err(format!("it lists no feed; {remedy}")) } else { Ok((feeds, skipped)) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn feeds_are_found_in_folders_and_a_broken_file_is_refused() {
        let body = r#"<outline text="R&D"><outline xmlurl="feed://a.example/?a=1&b=2"/></outline><outline xmlUrl="file:///x"/>"#;
        let (feeds, skipped) = feeds_in_opml(format!("\n<opml><body>{body}</body></opml>").as_bytes()).unwrap();
        assert_eq!((feeds, &*skipped[0].path), (vec!["http://a.example/?a=1&b=2".to_owned()], "file:///x"));
        for (file, fault) in [
            (format!("<opml><body>{body}"), "after 1 feeds"),
            ("<rss >".to_owned(), "not OPML"),
            ("<opml></opml>".to_owned(), "no feed"),
        ] {
            assert!(feeds_in_opml(file.as_bytes()).unwrap_err().contains(fault), "{file}");
        }
    }
}
