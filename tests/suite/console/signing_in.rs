use std::collections::HashMap;

use base64::{Engine as _, prelude::BASE64_URL_SAFE_NO_PAD};
use reqwest::Method;
use serde_json::{Value, json};
use tidegate_api::OidcConfig;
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
        let reply = api.post("/sign-in", proof).await;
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
        self.send(Method::GET, "/console/me", "").await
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
    let as_text = api.with_key("").request(Method::POST, "/sign-in").header("content-type", "text/plain");
    Reply::to(as_text.body(json!({ "key": api.key }).to_string())).await.problem(415);
    for (origin, is_secure) in [("https://a.example", true), ("http://a.example", false)] {
        let request = api.with_key("").request(Method::POST, "/sign-in").header("origin", origin);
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
    assert_eq!(leaving.send(Method::DELETE, "/sign-in", &leaving.token().await).await.status, 204);
    assert_eq!([leaving.me().await.status, staying.me().await.status], [401, 200]);
    let [key] = &client.keys().await.unwrap()[..] else { panic!("both links stand for one key") };
    client.revoke_key(key.id).await.unwrap();
    staying.me().await.problem(401);

    let lingering = Visitor::with(&api, json!({ "key": api.key })).await.unwrap();
    kit.advance(SIGN_IN_LIFETIME).await.unwrap();
    assert_mentions(&lingering.me().await.problem(401), &["the sign-in has ended"]);
}

/// A provider that works is tried in the Python suite. This one gives the tokens that no sound provider would.
#[tokio::test]
async fn an_id_token_is_taken_only_if_it_is_for_this_console_and_this_sign_in() {
    let (engine, mut provider) = (engine(reviewed()).await, mockito::Server::new_async().await);
    let issuer = provider.url();
    let about = json!({ "issuer": issuer, "authorization_endpoint": format!("{issuer}/auth"), "token_endpoint": format!("{issuer}/token") });
    provider.mock("GET", "/.well-known/openid-configuration").with_body(about.to_string()).create_async().await;
    let settings = json!({ "issuer": issuer, "client_id": "desk", "roles_claim": "realm.roles", "viewers": ["staff"] });
    let config: OidcConfig = serde_json::from_value(settings).unwrap();
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let api = Api { base: format!("http://{}", listener.local_addr().unwrap()), key: String::new() };
    let server = tidegate_api::Server::new(engine.clone()).oidc(config.clone(), "team", &api.base);
    tokio::spawn(server.serve(listener, std::future::pending()));

    let set_out = async |secret: &str| -> HashMap<String, String> {
        let way = api.post("/console/provider", json!(secret)).await.expect(200);
        way.as_str().unwrap().parse::<reqwest::Url>().unwrap().query_pairs().into_owned().collect()
    };
    let back = |secret: &str, state: &str| json!({ "provider": { "secret": secret, "code": "c", "state": state } });
    let (tab, another_tab) = ("a".repeat(32), "b".repeat(32));
    let asked = set_out(&tab).await;
    for stray in [back(&another_tab, &asked["state"]), back("", &set_out("").await["state"])] {
        assert_mentions(&api.post("/sign-in", stray).await.problem(401), &["not begun in this tab"]);
    }
    let sound = json!({ "iss": issuer, "sub": "7", "aud": ["desk"], "exp": 4e9, "nonce": asked["nonce"], "email": "a@a.example", "realm": { "roles": "staff" } });
    for (claim, value, status) in [
        ("iss", json!("https://other.example"), 424),
        ("aud", json!("shop"), 424),
        ("azp", json!("shop"), 424),
        ("exp", json!(1e9), 424),
        ("nonce", json!("old"), 424),
        ("sub", Value::Null, 424),
        ("realm", json!({ "roles": ["guests"] }), 403),
        ("email_verified", json!(false), 204),
        ("email_verified", json!(true), 204),
    ] {
        let mut claims = sound.clone();
        claims[claim] = value;
        let token = json!({ "id_token": format!("h.{}.s", BASE64_URL_SAFE_NO_PAD.encode(claims.to_string())) });
        let answer = provider.mock("POST", "/token").with_body(token.to_string()).create_async().await;
        assert_eq!(api.post("/sign-in", back(&tab, &asked["state"])).await.status, status, "{claim}");
        answer.remove_async().await;
    }
    let [key] = &engine.tenant("team").keys().await.unwrap()[..] else { panic!("only the sound token makes a key") };
    assert_eq!((key.name.as_str(), key.role), ("a@a.example", Role::Viewer));
    assert_eq!(count(&engine, "tidegate.audit WHERE action = 'key.sign_in' AND actor = '7'").await, 1);

    let mut in_the_clear = config;
    in_the_clear.issuer = "http://login.example".to_owned();
    assert_mentions(&in_the_clear.check().unwrap_err().to_string(), &["issuer", "https://"]);
}
