use std::io::Write;

use axum::{extract::Path, response::Html, routing::get};
use serde_json::json;

use super::*;
use crate::{digest::Site, support::process::Shell};

fn listing(kind: &str, urls: impl IntoIterator<Item = String>) -> String {
    let entries = String::from_iter(
        urls.into_iter().map(|url| format!("<x><loc>\n{url}</loc><image:loc>https://a.example/i.png</image:loc></x>")),
    );
    format!("<?xml version=\"1.0\"?><{kind}>{entries}<!-- <loc>https://a.example/</loc> --></{kind}>")
}

#[tokio::test]
async fn a_sitemap_of_200_pages_keeps_to_its_hosts_rate_and_ends_in_a_table_without_a_review() {
    let page = async |Path(number): Path<u32>| match number {
        7 => Err(StatusCode::NOT_FOUND),
        8 => Ok(Html(
            PAGE.replace("Shingles: what to know", "=HYPERLINK(\"x\") | a, b")
                .replace("Read more", "It cures all. Read more"),
        )),
        _ => Ok(Html(PAGE.to_owned())),
    };
    let site = Site::start(Router::new().route("/page/{number}", get(page))).await;
    let pages = |numbers: std::ops::Range<u32>| {
        listing("urlset", numbers.map(|number| site.at(&format!("page/{number}?a=1&amp;b=2"))))
    };
    let mut packed = flate2::write::GzEncoder::new(Vec::new(), Default::default());
    packed.write_all(pages(90..200).as_bytes()).unwrap();
    let parts = [
        site.put("one.xml", pages(0..100)),
        site.put("two.xml.gz", packed.finish().unwrap()),
        site.at("index.xml"),
        site.at("lost.xml"),
    ];
    let (url, index) = (database().await, site.put("index.xml", listing("sitemapindex", parts)));
    let (mut shell, engine) = (Shell::on(&url), Engine::builder().connect(&url).await.unwrap());
    shell
        .set("TIDEGATE_ALLOW_HOSTS", "127.0.0.1")
        .write("tidegate.toml", "validate.profiles = 'profiles'\nworker.poll_milliseconds = 20");
    shell.write("profiles/general.toml", "requests_per_second = 10");
    let keep = "CREATE TABLE fetches (at timestamptz);
                CREATE FUNCTION keep() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN INSERT INTO fetches VALUES (NEW.expires_at); RETURN NULL; END';
                CREATE TRIGGER keep AFTER INSERT ON tidegate.limit_uses FOR EACH ROW EXECUTE FUNCTION keep()";
    execute(&engine, keep).await;

    let output = shell.run(&["--json", "validate", "--sitemap", &index, "--out", "out"]).await.json(0)["output"].take();
    assert_eq!(
        (&output["pages"], &output["failed"], &output["errors"], count(&engine, "tidegate.gates").await),
        (&json!(200), &json!(199), &json!(2), 0)
    );
    let too_soon = "(SELECT at - lag(at) OVER (ORDER BY at) AS gap FROM fetches) gaps WHERE gap < interval '100 ms'";
    assert_eq!((count(&engine, "fetches").await, count(&engine, too_soon).await), (205, 0));
    let [csv, markdown] =
        ["csv", "md"].map(|kind| std::fs::read_to_string(shell.path(&format!("out/scores.{kind}"))).unwrap());
    assert_eq!(
        (csv.lines().count(), markdown.lines().filter(|line| line.matches('|').count() == 15).count()),
        (202, 203)
    );
    assert_mentions(
        csv.lines().nth(3).unwrap(),
        &["/page/8?a=1&b=2\",\"'=HYPERLINK(\"\"x\"\") | a, b\",\"no\"", "not_checked", "absolute_claim", ",\"0.00\""],
    );
    assert!(csv.lines().next().unwrap().ends_with(",\"coverage\""));
    assert_mentions(&markdown, &["1.00 partly_checked", "not medical advice", "404 Not Found", "lost.xml"]);

    for (address, expected) in [
        (site.at("page/1"), "robots.txt"),
        (site.put("cut.xml", &pages(0..9)[..300]), "breaks off"),
        (site.put("none.xml", pages(0..0)), "no page"),
        (site.put("dead.xml", pages(7..8)), "none of the 1 pages"),
    ] {
        assert_mentions(shell.run(&["validate", "--sitemap", &address]).await.refusal(1), &[expected]);
    }
}
