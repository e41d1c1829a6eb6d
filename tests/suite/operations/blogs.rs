//! Delivering draft posts: to a real WordPress, and to a mock of Ghost's Admin API as its documentation describes it.

use std::sync::{Arc, Mutex};

use axum::{
    Json, Router,
    body::Bytes,
    http::{HeaderMap, Method, StatusCode, Uri},
};
use base64::{Engine as _, engine::general_purpose::URL_SAFE_NO_PAD};
use hmac::{Hmac, KeyInit, Mac};
use serde_json::{Value, json};
use tidegate_engine::{outbox::Outbox, testing::advance_clock};

use super::results::{Desk, ODD_LINE, ODD_SLUG};
use crate::support::{
    process::Shell,
    receiver::serve,
    tools::{Port, tool},
    *,
};

const GHOST_KEY: &str = "6489a1b2:00ff10";

#[derive(Default)]
struct Ghost {
    posts: Vec<Value>,
    is_down: bool,
    /// It stores a new post, and never answers.
    hangs: bool,
}

impl Ghost {
    fn answer(&mut self, method: &Method, uri: &Uri, headers: &HeaderMap, body: &[u8]) -> (u16, Value) {
        let refusal = |status, message| (status, json!({ "errors": [{ "message": message }] }));
        let (signed, signature) =
            headers["authorization"].to_str().unwrap().strip_prefix("Ghost ").unwrap().rsplit_once('.').unwrap();
        let key = Hmac::<sha2::Sha256>::new_from_slice(&[0, 0xff, 0x10]).unwrap();
        key.chain_update(signed).verify_slice(&URL_SAFE_NO_PAD.decode(signature).unwrap()).unwrap();
        let parts = Vec::from_iter(
            signed
                .split('.')
                .map(|part| serde_json::from_slice::<Value>(&URL_SAFE_NO_PAD.decode(part).unwrap()).unwrap()),
        );
        assert_eq!(json!([parts[0]["kid"], parts[0]["alg"], parts[1]["aud"]]), json!(["6489a1b2", "HS256", "/admin/"]));
        assert!(parts[1]["exp"].as_i64().unwrap() - parts[1]["iat"].as_i64().unwrap() <= 300);

        let id = uri.path().strip_prefix("/blog/ghost/api/admin/posts/").unwrap().trim_end_matches('/');
        let (query, known) = (uri.query().unwrap_or_default(), self.posts.iter().position(|post| post["id"] == id));
        let mut given = serde_json::from_slice::<Value>(body).unwrap_or_default()["posts"][0].clone();
        if !query.contains("source=html") {
            given.as_object_mut().map(|fields| fields.remove("html"));
        }
        match (method.as_str(), known) {
            _ if self.is_down => refusal(503, "Site is starting up"),
            ("GET", None) if id.is_empty() => {
                let page: usize = query.split("page=").nth(1).unwrap().parse().unwrap();
                let next = (page < self.posts.len()).then_some(page + 1);
                (
                    200,
                    json!({ "posts": Vec::from_iter(self.posts.get(page - 1)), "meta": { "pagination": { "next": next } } }),
                )
            }
            ("POST", None) => {
                let id = self.posts.len().to_string();
                (given["url"], given["id"], given["updated_at"]) =
                    (json!(format!("https://blog.example/p/{id}/")), json!(id), json!("1"));
                self.posts.push(given.clone());
                (201, json!({ "posts": [given] }))
            }
            ("PUT", Some(known)) if given["updated_at"] != self.posts[known]["updated_at"] => {
                refusal(409, "Someone else is editing this post")
            }
            (_, Some(known)) => {
                self.posts[known].as_object_mut().unwrap().extend(given.as_object().cloned().unwrap_or_default());
                (200, json!({ "posts": [self.posts[known]] }))
            }
            _ => refusal(404, "Post not found"),
        }
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn a_worker_that_is_killed_while_ghost_takes_a_post_leaves_one() {
    let ghost = Arc::new(Mutex::new(Ghost {
        posts: vec![json!({ "id": "theirs", "slug": ODD_SLUG })],
        is_down: true,
        hangs: false,
    }));
    let state = ghost.clone();
    let answer = async move |method: Method, uri: Uri, headers: HeaderMap, body: Bytes| {
        let (status, answer) = state.lock().unwrap().answer(&method, &uri, &headers, &body);
        if status == 201 && state.lock().unwrap().hangs {
            std::future::pending::<()>().await;
        }
        (StatusCode::from_u16(status).unwrap(), Json(answer))
    };
    let site = serve(Router::new().fallback(answer)).await + "/blog";
    let (desk, posts) = (Desk::open(json!({ "ghost": site, "key": GHOST_KEY }), json!({})).await, || {
        ghost.lock().unwrap().posts.clone()
    });
    let run = desk.write("One.", None).await;
    desk.deliver().await;
    assert_mentions(&desk.why_undelivered(run).await, &["Ghost answered 503", "Site is starting up"]);

    let woken = Ghost { posts: posts(), is_down: false, hangs: true };
    *ghost.lock().unwrap() = woken;
    desk.engine.client().retry(run, "operator").await.unwrap();
    let shell = Shell::on(&desk.url);
    shell.write("tidegate.toml", format!("[deliver.it]\nworkflows = ['flow']\nghost = '{site}'\nkey = '{GHOST_KEY}'"));
    let worker = shell.spawn(&["worker"]);
    until("Ghost has the post", async || posts().len() == 2).await;
    worker.signal(rustix::process::Signal::KILL);
    worker.finish().await;
    advance_clock(&desk.engine, Outbox::LEASE).await.unwrap();
    desk.deliver().await;
    let [_, post] = &posts()[..] else { panic!("{:?}", posts()) };
    assert_eq!(
        json!([post["url"], post["status"], post["title"], post["slug"], post["html"], post["meta_description"]]),
        json!([desk.address(run).await, "draft", ODD_LINE, ODD_SLUG, "<p>One.</p>", "A < B"])
    );

    ghost.lock().unwrap().posts[1]["status"] = json!("published");
    ghost.lock().unwrap().posts[1]["updated_at"] = json!("2");
    assert_eq!(desk.publish("One, mended.", Some(run)).await.1, post["url"]);
    assert_eq!(
        json!([posts().len(), posts()[1]["status"], posts()[1]["html"]]),
        json!([2, "published", "<p>One, mended.</p>"])
    );
}

#[tokio::test]
#[ignore = "needs WordPress"]
async fn wordpress_gets_one_draft_which_a_revision_changes() {
    let (shell, port) = (Shell::new(), Port::reserve());
    let site = format!("http://127.0.0.1:{}", port.number);
    let server = shell.spawn_program(&tool("wordpress"), &[&port.number.to_string()]);
    let password = server.printed("password: ").await;
    port.until_open().await;
    let http = reqwest::Client::builder().no_proxy().build().unwrap();
    let ask = async |method: Method, route: &str| -> Value {
        let request = http.request(method, format!("{site}/?context=edit&rest_route=/wp/v2/posts{route}"));
        request.basic_auth("writer", Some(&password)).send().await.unwrap().json().await.unwrap()
    };

    let refused = Desk::open(json!({ "wordpress": site, "user": "writer", "password": "not it" }), json!({})).await;
    let run = refused.write("One.", None).await;
    refused.deliver().await;
    assert_mentions(&refused.why_undelivered(run).await, &["WordPress answered 40", "`password`"]);

    let desk = Desk::open(json!({ "wordpress": site, "user": "writer", "password": password }), json!({})).await;
    let (run, address) = desk.publish("One.", None).await;
    execute(&desk.engine, "UPDATE tidegate.places SET name = NULL").await;
    desk.deliver_again(run).await;
    let drafts = ask(Method::GET, "&status=draft").await;
    let [post] = &drafts.as_array().unwrap()[..] else { panic!("{drafts:#}") };
    let title = ODD_LINE.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;");
    assert_eq!(json!([post["link"], post["slug"], post["title"]["raw"]]), json!([address, ODD_SLUG, title]));
    assert!(post["content"]["raw"].as_str().unwrap().starts_with("<p>One.</p>\n<!--"), "{post:#}");

    let id = format!("/{}", post["id"]);
    ask(Method::POST, &format!("{id}&status=publish")).await;
    assert_eq!(desk.publish("One, mended.", Some(run)).await.1, address);
    let post = ask(Method::GET, &id).await;
    assert!(post["status"] == "publish" && post["content"]["raw"].as_str().unwrap().contains("mended"), "{post:#}");

    ask(Method::DELETE, &id).await;
    assert_ne!(desk.publish("One, anew.", Some(run)).await.1, address);
    assert_eq!(ask(Method::GET, "&status=draft").await.as_array().unwrap().len(), 1);
    server.signal(rustix::process::Signal::TERM);
    server.finish().await;
}
