use super::*;

fn feed(bytes: &[u8], charset: Option<&str>) -> Result<Feed, String> {
    match read(bytes, Label { charset, ..Label::default() }, None, None, 1 << 20)? {
        Found::Feed(feed) => Ok(feed),
        Found::Other(_) => Err("no feed".to_owned()),
    }
}

fn titles(bytes: &[u8], charset: Option<&str>) -> Result<Vec<String>, String> {
    Ok(feed(bytes, charset)?.entries.into_iter().filter_map(|entry| entry.title).collect())
}

fn rss(before: &str, version: &str, title: &str) -> String {
    format!("{before}<rss{version}><channel><title>T</title><item><title>{title}</title></item></channel></rss>")
}

#[test]
fn common_slips_are_mended() {
    let version = " version=\"2.0\"";
    for (feed, expected) in [
        (rss("", version, "R&D at AT&T &amp; more &"), "R&D at AT&T & more &"),
        (rss("", version, "Caf&eacute;&nbsp;&mdash; &unknown; it&#146;s"), "Café — &unknown; it’s"),
        (rss("", version, "<![CDATA[a & b]]> 1 < 2\u{b}&#x1;"), "a & b 1 < 2"),
        (rss("\n \u{feff}Warning: x\n<?xml version=\"1.0\"?>", version, "Late"), "Late"),
        (rss("<?xml version='1.0' encoding='ISO-8859-1'?>", " version='0.94'", "Żółć"), "Żółć"),
        (rss("<?xml version='1.0' encoding='UTF-16'?>", "", "Q&amp;amp;A"), "Q&A"),
        (r#"{"version": "1", "items": [{"id": 7, "author": "A", "title": "JSON"}]}"#.to_owned(), "JSON"),
        (rss("", version, "Trailing") + "<script>cache()</script>", "Trailing"),
    ] {
        assert_eq!(titles(feed.as_bytes(), None), Ok(vec![expected.to_owned()]), "{feed}");
    }
}

#[test]
fn a_code_page_is_read_whoever_names_it_or_nobody() {
    let polish = "Zażółć gęślą jaźń, bo świeże łąki są piękne";
    for (declared, charset) in [("UTF-8", None), ("windows-1250", Some("iso-8859-1")), ("UTF-8", Some("windows-1250"))]
    {
        let feed = rss(&format!("<?xml version=\"1.0\" encoding=\"{declared}\"?>"), "", polish);
        assert_eq!(titles(&encoding_rs::WINDOWS_1250.encode(&feed).0, charset).unwrap(), [polish]);
    }
}

#[test]
fn what_is_past_mending_is_an_error() {
    for broken in ["<rss><channel><title>T</title>", "{\"items\": [", "<html><body><feed >", "plain words"] {
        assert!(titles(broken.as_bytes(), None).is_err(), "{broken}");
    }
    let nested = format!("<feed><entry><content type=\"xhtml\">{}", "<div>".repeat(100_000));
    assert_eq!(titles(nested.as_bytes(), None).unwrap_or_default(), [""; 0]);
}

#[test]
fn a_field_is_read_as_what_it_is_declared_to_be() {
    let atom =
        |field: &str| format!("<feed xmlns='http://www.w3.org/2005/Atom'><entry><id>a</id>{field}</entry></feed>");
    let rss = |field: &str| format!("<rss><channel><item>{field}</item></channel></rss>");
    for (source, expected) in [
        (atom("<summary type='text'>Use &lt;b&gt;x&lt;/b&gt; &amp;amp; more</summary>"), "Use <b>x</b> &amp; more"),
        (atom("<content>A Vec&lt;T&gt; grows\n\nfast</content>"), "A Vec<T> grows\n\nfast"),
        (atom("<content type='text/plain'><![CDATA[<p>a</p>]]></content>"), "<p>a</p>"),
        (atom("<content>&lt;p&gt;A page&lt;/p&gt;</content><summary type='html'/>"), "A page"),
        (atom("<content type='xhtml'><div>10<sup>5</sup> &lt;b&gt;<br>x</div></content>"), "10⁵ <b> x"),
        (rss("<description><p>One<br>two &amp; <b>three</description>"), "One two & three"),
        (rss("<content:encoded><![CDATA[<p>Not </content:encoded>declared</p>]]></content:encoded>"), "Not declared"),
        (r#"{"items": [{"content_text": "a <b> &amp; c", "tags": 1}]}"#.to_owned(), "a <b> &amp; c"),
    ] {
        assert_eq!(blocks::joined(&feed(source.as_bytes(), None).unwrap().entries[0].blocks), expected, "{source}");
    }
}

#[test]
fn a_bad_part_costs_at_most_its_item_and_is_named() {
    let item = |title: &str, more: &str| format!("<item><title><![CDATA[{title}]]></title>{more}</item>");
    for bad in ["<author><b>x</author>", "<description><![CDATA[open</description>", "<enclosure url='a></enclosure>"] {
        let source = format!("<rss><channel>{}{}{}</channel></rss>", item("A", ""), item("B", bad), item("C", ""));
        let read = feed(source.as_bytes(), None).unwrap();
        let titles = Vec::from_iter(read.entries.iter().filter_map(|entry| entry.title.as_deref()));
        let is_named = matches!(&read.losses[..], [only] if only.starts_with("item 2, \"B\","));
        assert!(titles == ["A", "B", "C"] || titles == ["A", "C"] && is_named, "{bad}: {titles:?} {:?}", read.losses);
    }
    let unclosed = format!("<rss><channel><image><url></image><item><title>A</title>{}<item><tit", item("B", ""));
    assert_eq!(titles(unclosed.as_bytes(), None).unwrap(), ["A", "B"]);
    assert!(feed(unclosed.as_bytes(), None).unwrap().losses.last().unwrap().contains("breaks off"));
}

#[test]
fn one_date_settles_the_order_of_the_others_and_a_bad_one_is_no_date() {
    let items = ["03/05/2024", "12/25/2023", "soon", ""]
        .map(|date| format!("<item><title>T</title><pubdate>{date}</pubdate></item>"));
    let read = feed(format!("<rss><channel>{}</channel></rss>", items.concat()).as_bytes(), None).unwrap();
    let days =
        Vec::from_iter(read.entries.into_iter().map(|entry| Ok(entry.date?.map(|date| date.date_naive().to_string()))));
    let day = |day: &str| Ok(Some(day.to_owned()));
    assert_eq!(
        days,
        [day("2024-03-05"), day("2023-12-25"), Err("its date \"soon\" cannot be read".to_owned()), Ok(None)]
    );
}
