use serde_json::json;

use crate::{contents, office::zipped};

fn assert_holds_the_blog(export: &[u8]) {
    let blog = contents(export, "export").unwrap();
    let told = blog.texts.iter().map(|text| {
        let post = text.post.as_ref().unwrap();
        format!("{}|{}|{}|{}", text.title.as_ref().unwrap(), post.date.as_ref().unwrap(), post.is_page, text.text())
    });
    assert_eq!(Vec::from_iter(told), ["Q&A|2024-03-05|false|Above 10⁵ [sic].\n\nMore.", "About|2024-03-05|true|Us."]);
    assert_eq!(blog.passed_over, [("Soon".to_owned(), "it is not published (draft)".to_owned())]);
}

#[test]
fn a_wordpress_export_gives_its_published_posts_plain_or_zipped() {
    let item = |title: &str, kind: &str, status: &str, body: &str| {
        format!(
            "<item><title>{title}</title><excerpt:encoded>No.</excerpt:encoded><content:encoded><![CDATA[{body}]]></content:encoded>\
             <pubDate>Mon, 04 Mar 2024 23:30:00 +0000</pubDate><wp:post_date>2024-03-05 00:30:00</wp:post_date>\
             <wp:status>{status}</wp:status><wp:post_type>{kind}</wp:post_type></item>"
        )
    };
    let items = [
        item(
            "<![CDATA[Q&amp;A]]>",
            "post",
            "publish",
            "<!-- wp:x -->Above 10<sup>5</sup> [sic].\n\n[caption id=1]More.[/caption]",
        ),
        item("Soon", "post", "draft", "Not yet."),
        item("photo", "attachment", "inherit", ""),
        item("About", "page", "publish", "Us."),
    ];
    let export =
        format!("<rss xmlns:wp=\"http://wordpress.org/export/1.2/\"><channel>{}</channel></rss>", items.concat());
    assert_holds_the_blog(export.as_bytes());
    assert_holds_the_blog(&zipped(&[("site/export.001.xml", &export)]));
    let cut = contents(&export.as_bytes()[..export.len() - 40], "export").unwrap();
    assert!(cut.texts.len() == 1 && cut.passed_over.last().unwrap().1.contains("breaks off"));
}

#[test]
fn a_ghost_export_gives_its_published_posts() {
    let data = json!({ "posts": [
        { "title": "Q&A", "html": "<p>Above 10<sup>5</sup> [sic].</p><p>More.</p>", "status": "published", "published_at": "2024-03-05T09:30:00.000Z" },
        { "title": "Soon", "html": null, "status": "draft", "published_at": null },
        { "title": "About", "markdown": "*Us.*", "page": 1, "status": "published", "published_at": 1709631000000_i64 },
    ] });
    assert_holds_the_blog(json!({ "db": [{ "meta": {}, "data": data }] }).to_string().as_bytes());
    assert_holds_the_blog(json!({ "data": data }).to_string().as_bytes());
}
