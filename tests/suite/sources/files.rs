//! Each document belongs to its file.

use reqwest::Method;

use super::*;
use crate::{
    digest::{Site, item, rss},
    support::{
        http::{Api, Reply},
        process::Process,
    },
};

fn knowledge(doses: &[&str]) -> String {
    json!(Vec::from_iter(doses.iter().map(|dose| json!({ "content": dose, "metadata": { "topic": "Doses" } }))))
        .to_string()
}

async fn server(shell: &Shell) -> (Api, Process) {
    let key = shell.run(&["keys", "create", "--role", "admin"]).await.expect(0).to_owned();
    let server = shell.spawn(&["serve", "--workers", "0", "--listen", "127.0.0.1:0"]);
    (Api { base: server.logged("listening on ").await, key }, server)
}

async fn send(api: &Api, method: Method, path: &str, body: &str) -> Reply {
    Reply::to(api.request(method, &format!("/v1/collections/{path}")).body(body.to_owned())).await
}

#[tokio::test]
async fn an_upload_replaces_what_an_upload_or_an_import_of_its_name_brought() {
    let url = database().await;
    let shell = Shell::on(&url);
    let (api, _server) = server(&shell).await;
    let (wrong, right, shared) =
        ("Paracetamol is 40 grams.", "Paracetamol is 4 grams.", "Aspirin is not for children.");
    shell.write("doses.json", knowledge(&[wrong, shared]));
    shell.run(&["import", "medical", "doses.json"]).await.expect(0);
    send(&api, Method::PUT, "medical/files/more.json", &knowledge(&[shared])).await.expect(200);
    let counts = send(&api, Method::PUT, "medical/files/doses.json", &knowledge(&[right])).await.expect(200);
    assert_eq!((&counts["added"], &counts["removed"]), (&json!(1), &json!(1)));
    assert_eq!(texts(&url).await, [shared, right]);
    send(&api, Method::PUT, "medical/files/doses.json", "[{").await.problem(422);
    assert_eq!(api.get("/v1/collections/medical/files").await.expect(200)["items"].as_array().unwrap().len(), 2);

    let first = api.get("/v1/collections/medical/documents?limit=1").await.expect(200);
    let second = api
        .get(&format!("/v1/collections/medical/documents?cursor={}", first["next"].as_str().unwrap()))
        .await
        .expect(200);
    assert_eq!((&first["items"][0]["files"], &second["items"][0]["opening"]), (&json!(["more.json"]), &json!(right)));
    let viewer = api.with_key(shell.run(&["keys", "create", "--role", "viewer"]).await.expect(0));
    send(&viewer, Method::DELETE, "medical/files/doses.json", "").await.problem(403);
    let document = format!("medical/documents/{}", first["items"][0]["key"].as_str().unwrap());
    for path in ["medical/files/doses.json", &document] {
        assert_eq!(send(&api, Method::DELETE, path, "").await.expect(200)["removed"], 1);
        send(&api, Method::DELETE, path, "").await.problem(404);
    }

    for title in ["Queus", "Queues"] {
        send(&api, Method::PUT, "topics/files/posts.csv", &format!("title,date\n{title},2025-03-04")).await.expect(200);
    }
    assert_eq!(texts(&url).await, ["Queues"]);
    shell.write("posts.csv", "title,date\nLocks,2025-03-04");
    shell.run(&["import", "topics", "posts.csv"]).await.expect(0);
    assert_eq!(texts(&url).await, ["Locks"]);

    ["a", "b"].iter().for_each(|folder| shell.write(&format!("posts/{folder}/index.md"), format!("Post {folder}.")));
    shell.run(&["import", "style", "posts"]).await.expect(0);
    assert_mentions(&send(&api, Method::PUT, "style/files/index.md", "Which?").await.problem(409), &["a/index.md or"]);
}

#[tokio::test]
async fn a_folder_is_followed_through_deletions_copies_and_moves() {
    let url = database().await;
    let shell = Shell::on(&url);
    let import = async |place: &str| {
        shell.run(&["import", "style", place]).await.expect(0);
        texts(&url).await.join(" ")
    };
    let write = |name: &str, text: &str| shell.write(name, format!("# Post\n\n{text}"));
    for (name, text) in
        [("posts/a.md", "One."), ("posts/b.md", "Two."), ("posts-old/a.md", "One."), ("posts-old/c.md", "Three.")]
    {
        write(name, text);
    }
    assert_eq!((import("posts").await, import("posts-old").await), ("One. Two.".into(), "One. Three. Two.".into()));
    write("posts/a.md", "Changed.");
    std::fs::remove_file(shell.path("posts/b.md")).unwrap();
    assert_eq!(import("posts").await, "Changed. One. Three.");
    std::fs::rename(shell.path("posts"), shell.path("moved")).unwrap();
    import("moved").await;
    write("moved/a.md", "Again.");
    assert_eq!(import("moved").await, "Again. One. Three.");

    assert_mentions(shell.run(&["files", "style"]).await.expect(0), &["moved/a.md", "posts-old/c.md"]);
    assert_mentions(shell.run(&["remove", "style", "c.md", "a.md"]).await.refusal(2), &["whole path"]);
    assert_mentions(
        shell.run(&["remove", "style", "c.md", "--document", "x"]).await.refusal(2),
        &["tidegate documents style"],
    );
    let listed = shell.run(&["--json", "documents", "style", "--file", "moved/a.md"]).await.json(0);
    let key = listed["items"][0]["key"].as_str().unwrap();
    assert_mentions(
        shell.run(&["remove", "style", "posts-old", "--document", key]).await.expect(0),
        &["3 removed; it now holds 0"],
    );
}

#[tokio::test]
async fn a_live_feed_adds_to_the_catalogue_and_a_later_export_updates_its_posts() {
    let (url, site) = (database().await, Site::start(Router::new()).await);
    let shell = Shell::on(&url);
    for title in ["Older", "Newer"] {
        shell.run(&["import", "topics", &site.put("feed", rss(&[item(title, "", "9", "")]))]).await.expect(0);
    }
    for (name, html) in [("may.json", "<p>First draft.</p>"), ("june.json", "<p>Mended.</p>")] {
        let post =
            json!({ "id": "65e6e6a0c0ffee0001a1b2c3", "title": "Post", "html": html, "published_at": "2024-03-05" });
        shell.write(name, json!({ "db": [{ "data": { "posts": [post] } }] }).to_string());
        shell.run(&["import", "style", name]).await.expect(0);
    }
    shell.run(&["import", "topics", "june.json"]).await.expect(0);
    assert_eq!(texts(&url).await, ["Mended.", "Newer", "Older", "Post"]);
}

#[tokio::test]
async fn what_was_stored_before_files_were_kept_stays_and_finds_its_file() {
    let url = database().await;
    let shell = Shell::on(&url);
    shell.write("doses.json", knowledge(&["A row."]));
    shell.write("posts/a.md", "Old.");
    shell.run(&["import", "medical", "doses.json", "posts"]).await.expect(0);
    let before = "DROP TABLE tidegate.document_files; DROP FUNCTION tidegate.replay_collections CASCADE;
                  DELETE FROM tidegate.migrations WHERE component = 'models' AND version > 1";
    execute(&Engine::builder().connect(&url).await.unwrap(), before).await;

    let (api, _server) = server(&shell).await;
    send(&api, Method::PUT, "medical/files/a.md", "New.").await.expect(200);
    assert_eq!(texts(&url).await, ["A row.", "New."]);
    for row in ["A row.", "Mended."] {
        send(&api, Method::PUT, "medical/files/doses.json", &knowledge(&[row])).await.expect(200);
    }
    assert_eq!(texts(&url).await, ["Mended.", "New."]);
}
