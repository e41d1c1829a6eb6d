//! A patch to a pipeline's run meets the checks of its input.

use reqwest::Method;
use serde_json::{Value, json};

use crate::support::{
    process::Shell,
    provider::{KEY, Provider},
    *,
};

#[tokio::test]
async fn each_pipeline_refuses_a_patch_that_it_would_refuse_as_input_before_anything_is_paid() {
    let provider = Provider::start(|_, _| "{}".to_owned()).await;
    let mut shell = Shell::on(&database().await);
    shell.set("OPENAI_API_KEY", KEY).set("OPENAI_BASE_URL", provider.url()).set("TIDEGATE_MODEL", "openai/house-model");
    let key = shell.run(&["keys", "create", "--role", "admin"]).await;
    let server = shell.spawn(&["serve", "--workers", "0", "--listen", "127.0.0.1:0"]);
    let address = server.logged("listening on ").await;
    let send = async |method, path: &str, body: Value| {
        let request = reqwest::Client::new().request(method, format!("{address}{path}"));
        http::Reply::to(request.bearer_auth(key.expect(0)).json(&body)).await
    };
    let (article, page) =
        (json!({ "topic": "Queues", "keywords": ["queue"] }), json!({ "html": "<p>Rest.</p>", "profile": "general" }));
    let own = format!("{}/list.xml", provider.url());
    let cases = [
        ("author", article.clone(), "brief.keywords", json!([]), json!(["job"])),
        ("author", article, "brief.topic", json!(" "), json!("Jobs")),
        ("digest", json!({ "feeds": [own] }), "input.topics", json!([]), json!(["News"])),
        ("research", json!({ "query": "Do naps help?" }), "input.query", json!("?"), json!("Does sleep help?")),
        ("study", json!({ "book": "Ps", "chapter": 23 }), "input.book", json!("Narnia"), json!("Gen")),
        ("validate", page.clone(), "input.html", json!(" "), json!("<p>Drink.</p>")),
        ("validate", page, "profile", json!("nobody"), json!("mayo-clinic")),
        ("validate_site", json!({ "sitemap": own }), "input.sitemap", json!("nowhere"), json!(own)),
    ];
    for (workflow, input, field, bad, good) in &cases {
        let run = send(Method::POST, "/v1/runs", json!({ "workflow": workflow, "input": input })).await.expect(201);
        let fork = async |value: &Value| {
            let patch = field.rsplit('.').fold(value.clone(), |inner, name| json!({ name: inner }));
            send(Method::POST, &format!("{}/fork", http::run_path(&run)), json!({ "step": 1, "patch": patch })).await
        };
        assert_eq!(fork(bad).await.expect(422)["field"], format!("patch.{field}"), "{workflow}");
        fork(good).await.expect(201);
    }
    let runs = send(Method::GET, "/v1/runs", Value::Null).await.expect(200);
    assert_eq!((runs["items"].as_array().unwrap().len(), provider.calls().len()), (2 * cases.len(), 0));
}
