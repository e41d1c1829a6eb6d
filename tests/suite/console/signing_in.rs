use reqwest::Method;
use serde_json::{Value, json};
use tidegate_engine::{
    Role,
    access::{LINK_LIFETIME, SIGN_IN_LIFETIME},
    testing::TestKit,
};

use crate::{
    operations::reviewed,
    support::{
        http::{Api, Reply},
        *,
    },
};

struct Visitor {
    api: Api,
    cookie: String,
}

impl Visitor {
    async fn with(api: &Api, proof: Value) -> Result<Self, String> {
        let api = api.with_key("");
        let reply = api.post("/console/sign-in", proof).await;
        match reply.headers.get("set-cookie") {
            Some(cookie) => Ok(Self { api, cookie: cookie.to_str().unwrap().split(';').next().unwrap().to_owned() }),
            None => Err(reply.problem(401)),
        }
    }

    async fn send(&self, method: Method, path: &str, token: &str) -> Reply {
        let request = self.api.request(method, path).header("cookie", format!("tidegate_other=1; {}", self.cookie));
        Reply::to(request.header("x-csrf-token", token).json(&json!({ "workflow": "flow", "input": {} }))).await
    }

    async fn me(&self) -> Reply {
        self.send(Method::GET, "/console/sign-in", "").await
    }

    async fn token(&self) -> String {
        self.me().await.expect(200)["csrf_token"].as_str().unwrap().to_owned()
    }
}

#[tokio::test]
async fn a_cookie_has_its_keys_role_and_tenant_and_changes_nothing_without_its_own_token() {
    let engine = engine(reviewed()).await;
    let api = Api::serve(&engine).await;
    let viewer = engine.tenant("other").create_key("viewer", Role::Viewer, &[]).await.unwrap().key;
    let admin = Visitor::with(&api, json!({ "key": api.key })).await.unwrap();
    let viewer = Visitor::with(&api, json!({ "key": viewer })).await.unwrap();

    for token in ["", &viewer.token().await] {
        assert_mentions(&admin.send(Method::POST, "/v1/runs", token).await.problem(403), &["reload the page"]);
    }
    assert_eq!(count(&engine, "tidegate.runs").await, 0);
    let run = admin.send(Method::POST, "/v1/runs", &admin.token().await).await.expect(201);
    assert_mentions(&viewer.send(Method::POST, "/v1/runs", &viewer.token().await).await.problem(403), &["`viewer`"]);
    viewer.send(Method::GET, &http::run_path(&run), "").await.problem(404);

    // What a form on another site can send.
    let as_text = api.with_key("").request(Method::POST, "/console/sign-in").header("content-type", "text/plain");
    Reply::to(as_text.body(json!({ "key": api.key }).to_string())).await.problem(415);
    for (origin, is_secure) in [("https://a.example", true), ("http://a.example", false)] {
        let request = api.with_key("").request(Method::POST, "/console/sign-in").header("origin", origin);
        let reply = Reply::to(request.json(&json!({ "key": api.key }))).await;
        let cookie = reply.headers["set-cookie"].to_str().unwrap();
        assert_mentions(cookie, &["; HttpOnly", "; SameSite=Strict"]);
        assert!(cookie.contains("; Secure") == is_secure && !cookie.contains(&api.key));
    }
    let page = api.with_key("").get("/").await;
    let policy = page.headers["content-security-policy"].to_str().unwrap();
    assert_mentions(policy, &["default-src 'none'", "frame-ancestors 'none'", "require-trusted-types-for 'script'"]);
    assert!(!policy.contains("unsafe"));
}

#[tokio::test]
async fn a_link_works_once_and_a_sign_in_ends_by_time_by_signing_out_or_with_its_key() {
    let engine = engine(reviewed()).await;
    let kit = TestKit::new(engine.clone()).await.unwrap();
    let (api, client) = (Api::serve(&engine).await, engine.tenant("team"));
    let link = async || json!({ "link": client.sign_in_link("owner").await.unwrap() });

    let (first, late) = (link().await, link().await);
    let leaving = Visitor::with(&api, first.clone()).await.unwrap();
    assert_mentions(&Visitor::with(&api, first).await.err().unwrap(), &["has been used", "tidegate keys link"]);
    let me = leaving.me().await.expect(200);
    assert_eq!([&me["name"], &me["tenant"], &me["role"]], ["owner", "team", "admin"]);
    kit.advance(LINK_LIFETIME).await.unwrap();
    assert!(Visitor::with(&api, late).await.is_err());

    let staying = Visitor::with(&api, link().await).await.unwrap();
    assert_eq!(leaving.send(Method::DELETE, "/console/sign-in", &leaving.token().await).await.status, 204);
    assert_eq!([leaving.me().await.status, staying.me().await.status], [401, 200]);
    let [key] = &client.keys().await.unwrap()[..] else { panic!("both links stand for one key") };
    client.revoke_key(key.id).await.unwrap();
    staying.me().await.problem(401);

    let lingering = Visitor::with(&api, json!({ "key": api.key })).await.unwrap();
    kit.advance(SIGN_IN_LIFETIME).await.unwrap();
    assert_mentions(&lingering.me().await.problem(401), &["the sign-in has ended"]);
}
