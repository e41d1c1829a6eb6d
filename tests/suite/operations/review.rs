use reqwest::Method;
use serde_json::json;
use tidegate_engine::Role;

use crate::{
    author::newsroom::{Corpus, Newsroom},
    support::{
        blog::ENGLISH,
        http::{Reply, payload, run_path, waiting},
        *,
    },
};

#[tokio::test]
async fn the_linked_page_needs_a_key_shows_text_as_text_and_decides_only_when_told_to() {
    let Newsroom { api, engine, .. } = &Newsroom::open(&ENGLISH, Corpus::Own).await;
    let run = api.submit("author", ENGLISH.input_on("Queues <script>alert(1)</script>")).await;
    let path = format!("/gates/{}", run["gates"][0]["id"].as_str().unwrap());
    let post = async |key: &str, fields: &str| {
        Reply::to(api.with_key("").request(Method::POST, &path).body(format!("%24key={key}&{fields}"))).await
    };
    let viewer = engine.client().create_key("viewer", Role::Viewer, &[]).await.unwrap();
    let stranger = engine.tenant("other").create_key("stranger", Role::Admin, &[]).await.unwrap();

    let linked = api.with_key("").get(&format!("{path}?action=approve&%24decide=yes")).await;
    assert!(
        linked.status == 200 && linked.text.contains("Your API key") && !linked.text.contains("Outline"),
        "{}",
        linked.text
    );
    let approve = "action=approve&%24decide=yes";
    assert_eq!(
        [
            post("wrong", approve).await.status,
            post(&viewer, approve).await.status,
            post(&stranger, approve).await.status
        ],
        [401, 403, 404]
    );
    let shown = post(&api.key, "action=approve").await;
    assert_mentions(&shown.text, &["Outline review", "name=\"action\" value=\"reject\"", "<textarea name=\"outline\""]);
    assert_mentions(shown.headers["content-security-policy"].to_str().unwrap(), &["default-src 'none'"]);
    let refused = post(&api.key, "note=%3C%2Ftextarea%3E%3Cscript%3EKeep+me&%24decide=yes").await;
    assert!(
        refused.status == 422 && refused.text.contains("&lt;script&gt;Keep me") && !refused.text.contains("<script"),
        "{}",
        refused.text
    );
    assert_eq!(api.get(&run_path(&run)).await.expect(200)["gates"], run["gates"]);

    assert_mentions(&post(&api.key, &format!("note=&{approve}")).await.text, &["Decided by editor: approve."]);
    assert_eq!(api.get(&format!("/v1{path}")).await.expect(200)["decision"], json!({ "action": "approve" }));
    payload(&api.get(&waiting(&run_path(&run))).await.expect(200), "draft_review");
}
