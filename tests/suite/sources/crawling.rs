//! What a site and a network ask of a client.

use std::{
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use axum::{
    http::{HeaderMap, StatusCode, Uri},
    response::{Html, IntoResponse, Redirect},
};

use super::*;
use crate::digest::{Site, rss};

#[tokio::test]
async fn a_crawl_keeps_to_robots_txt_and_retry_after_and_takes_a_sitemap_over_the_limit_on_a_page() {
    let asked = Arc::<Mutex<Vec<(String, Instant)>>>::default();
    let log = asked.clone();
    let page = async move |uri: Uri, headers: HeaderMap| {
        assert!(headers["user-agent"].to_str().unwrap().ends_with("(ops@example.com)"));
        let mut log = log.lock().unwrap();
        log.push((uri.path().to_owned(), Instant::now()));
        match log.len() {
            1 => (StatusCode::TOO_MANY_REQUESTS, [("retry-after", "4")]).into_response(),
            _ => Html(input("exponent.html")).into_response(),
        }
    };
    let site = Site::start(Router::new().route("/page/{name}", get(page))).await;
    site.put("robots.txt", "User-agent: other\nDisallow: /\n\nUser-agent: *\nDisallow: /page/private");
    let pages = ["open", "private"].map(|name| format!("<url><loc>{}</loc></url>", site.at(&format!("page/{name}"))));
    let sitemap = site.put("sitemap.xml", format!("<urlset>{}{}</urlset>", pages.concat(), " ".repeat(24_000)));
    let mut shell = Shell::on(&database().await);
    shell
        .set("TIDEGATE_ALLOW_HOSTS", "127.0.0.1")
        .write("tidegate.toml", "limits.fetched_bytes = 10000\nfetch.contact = 'ops@example.com'");

    let output = shell.run(&["--json", "validate", "--sitemap", &sitemap]).await.json(0)["output"].take();
    assert_eq!((&output["pages"], &output["errors"]), (&json!(1), &json!(1)), "{output}");
    assert_mentions(&output["rows"].to_string(), &["page/private", "robots.txt forbids"]);
    let [(first, refused), (second, again)] = &asked.lock().unwrap().clone()[..] else { panic!("{asked:?}") };
    assert!(first == "/page/open" && second == first && *again - *refused >= Duration::from_secs(4));
}

#[tokio::test]
async fn a_proxy_is_used_and_is_never_sent_to_a_private_address() {
    let (site, asked) = (Site::start(Router::new()).await, Arc::<Mutex<Vec<String>>>::default());
    let (private, log) = (site.put("feed", rss(&[])), asked.clone());
    let by_name = private.replace("127.0.0.1", "localhost");
    let inward = by_name.clone();
    let proxy = serve(Router::new().fallback(async move |uri: Uri| {
        log.lock().unwrap().push(uri.to_string());
        if uri.path() == "/moved" { Redirect::to(&inward).into_response() } else { rss(&[]).into_response() }
    }));
    let mut shell = shell_without_a_model().await;
    shell.set("HTTP_PROXY", proxy.await);
    for feed in [&private, &by_name] {
        assert_mentions(shell.run(&["digest", "--feed", feed]).await.refusal(1), &["TIDEGATE_ALLOW_HOSTS"]);
    }

    shell.set("TIDEGATE__FETCH__PROXY_IS_GUARD", "true");
    let feeds = ["http://news.example/feed", "http://news.example/moved", &private].map(|feed| ["--feed", feed]);
    let digest = shell.run(&[&["--json", "digest"], feeds.as_flattened()].concat()).await.json(0)["output"].take();
    assert_eq!(digest["errors"].to_string().matches("\"blocked_address\"").count(), 2, "{digest}");
    let mut asked = asked.lock().unwrap().clone();
    asked.sort();
    assert_eq!(asked, ["http://news.example/feed", "http://news.example/moved"]);
}
