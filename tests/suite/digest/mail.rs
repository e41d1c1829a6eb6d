use std::{os::unix::fs::PermissionsExt, path::Path};

use axum::{Router, routing::post};
use serde_json::json;
use tidegate_engine::Submission;

use super::*;
use crate::support::{
    process::{Process, Shell},
    tools::{Port, Smtp, certificate, tool},
};

const PASSWORD: &str = "app pass\"word";
const TOKEN: &str = "ya29.access-token";

/// Dovecot, with the real messages unread in one account's inbox. It takes [`PASSWORD`] at `LOGIN`, and [`TOKEN`] only as XOAUTH2.
struct Imap {
    port: Port,
    shell: Shell,
    process: Process,
}

impl Imap {
    async fn start() -> Self {
        let files = std::fs::read_dir(test_data("mail")).unwrap();
        Self::holding(files.map(|file| std::fs::read(file.unwrap().path()).unwrap()).collect()).await
    }

    async fn holding(messages: Vec<Vec<u8>>) -> Self {
        let (shell, port) = (Shell::new(), Port::reserve());
        let name = |flag: &str| {
            String::from_utf8(std::process::Command::new("id").arg(flag).output().unwrap().stdout)
                .unwrap()
                .trim()
                .to_owned()
        };
        let (user, group) =
            if name("-u") == "0" { ("nobody".to_owned(), "nogroup".to_owned()) } else { (name("-un"), name("-gn")) };
        let (root, number) = (shell.path("").display().to_string(), port.number);
        for (number, message) in messages.into_iter().enumerate() {
            shell.write(&format!("mail/new/{number}.eml"), message);
        }
        certificate(&shell, "server").await;
        shell.write("passwords", format!("reader:{{PLAIN}}{PASSWORD}\n"));
        shell.write("tokens", format!("reader:{{PLAIN}}{TOKEN}\n"));
        shell.write(
            "dovecot.conf",
            format!(
                "base_dir = {root}run\nstate_dir = {root}run\nlog_path = /dev/stderr\nlisten = 127.0.0.1\nprotocols = imap\nssl = yes\n\
                 ssl_cert = <{root}server.pem\nssl_key = <{root}server.key\n\
                 auth_mechanisms = plain xoauth2\nauth_failure_delay = 0\nfirst_valid_uid = 1\nmail_location = maildir:{root}mail\n\
                 default_login_user = {user}\ndefault_internal_user = {user}\ndefault_internal_group = {group}\n\
                 passdb {{\n driver = passwd-file\n mechanisms = plain\n args = {root}passwords\n}}\n\
                 passdb {{\n driver = passwd-file\n mechanisms = xoauth2\n args = {root}tokens\n}}\n\
                 userdb {{\n driver = static\n args = uid={user} gid={group}\n}}\n\
                 service anvil {{\n chroot =\n unix_listener anvil-auth-penalty {{\n mode = 0\n}}\n}}\n\
                 service imap-login {{\n chroot =\n inet_listener imap {{\n port = {number}\n}}\n inet_listener imaps {{\n port = 0\n}}\n}}\n"
            ),
        );
        for folder in ["", "mail", "mail/new"] {
            std::fs::set_permissions(shell.path(folder), std::fs::Permissions::from_mode(0o777)).unwrap();
        }
        let process = shell.spawn_program(&tool("dovecot"), &["-F", "-c", &format!("{root}dovecot.conf")]);
        process.logged("starting up").await;
        Self { port, shell, process }
    }

    fn account(&self, mut more: Value) -> Value {
        (more["host"], more["port"], more["user"]) = (json!("127.0.0.1"), json!(self.port.number), json!("reader"));
        more
    }

    /// In a maildir, the flags are the end of a file's name.
    fn unread(&self) -> usize {
        let names = |folder: &Path| {
            std::fs::read_dir(folder).into_iter().flatten().map(|file| file.unwrap().file_name().into_string().unwrap())
        };
        names(&self.shell.path("mail/new"))
            .chain(names(&self.shell.path("mail/cur")))
            .filter(|name| !name.ends_with('S'))
            .count()
    }
}

#[tokio::test]
#[ignore = "needs Dovecot and TIDEGATE_TEST_DATA"]
async fn real_mail_is_read_by_password_and_by_token_and_stays_unread() {
    let imap = Imap::start().await;
    let exchange =
        async |form: String| match form.contains("grant_type=refresh_token&refresh_token=lasting&client_id=app") {
            true => Ok(axum::Json(json!({ "access_token": TOKEN, "expires_in": 3599 }))),
            false => Err((axum::http::StatusCode::BAD_REQUEST, axum::Json(json!({ "error": "invalid_grant" })))),
        };
    let site = Site::start(Router::new().route("/token", post(exchange))).await;
    let refreshing = |token: &str| {
        imap.account(json!({ "refresh_token": token, "client_id": "app", "token_url": site.at("token") }))
    };
    let mailboxes = json!({
        "password": imap.account(json!({ "password": PASSWORD })),
        "token": imap.account(json!({ "access_token": TOKEN, "senders": ["apple.com", "discover"] })),
        "refreshed": refreshing("lasting"),
        "revoked": refreshing("revoked"),
        "wrong": imap.account(json!({ "password": "hunter2" })),
        "expired": imap.account(json!({ "access_token": "hunter2" })),
        "lost": imap.account(json!({ "password": PASSWORD, "folder": "Wiadomości" })),
        "untrusted": imap.account(json!({ "password": PASSWORD, "tls": true })),
    });
    let desk = Desk::on(database().await, json!({ "embeddings": false, "mailboxes": mailboxes }), site).await;
    let read = async |names: Value| desk.digest(json!({ "mailboxes": names, "backfill_days": 36_500 })).await;

    let digest = read(json!(["password", "revoked", "wrong", "expired", "lost", "untrusted"])).await;
    let refused = "authentication_error";
    assert_eq!(
        each(&digest["errors"], "error_type"),
        [refused, refused, refused, "imap_error", "connection_error"],
        "{}",
        digest["errors"]
    );
    assert!(!digest.to_string().contains("hunter2") && each(&digest["errors"], "source_type") == ["gmail"; 5]);
    assert_eq!(
        (&digest["stats"]["source_distribution"], &digest["items"][0]["published_at"]),
        (&json!({ "gmail": 8 }), &json!("2026-06-10T00:00:00Z"))
    );
    assert!(each(&digest["items"], "item_id").contains(&&*sha256("7oh6b1$1clhrjk@badger-vip.apple.com")));
    let prompts: String = desk.provider.calls().iter().map(Call::prompt).collect();
    assert_mentions(
        &prompts,
        &["Title: Die Hasen und die Frösche\n", "Frösche (Microsoft Outlook 00)", "あいうえお", "MacBook Pro"],
    );
    assert_eq!(
        count(
            &desk.engine,
            "tidegate.news_entries WHERE source_id = 'news@insideapple.apple.com' AND author = 'Apple'"
        )
        .await,
        1
    );

    assert_eq!(read(json!(["password"])).await["items"], digest["items"]);
    assert_eq!(read(json!(["refreshed"])).await["items"], digest["items"]);
    assert_eq!(titles(&read(json!(["token"])).await).len(), 2);
    assert_eq!((desk.provider.calls().len(), imap.unread()), (8, 8));
    assert_mentions(&imap.process.logged("method=XOAUTH2, rip=127.0.0.1, lip=127.0.0.1, mpid").await, &["session"]);

    let stranger =
        desk.engine.tenant("other").submit(Submission::new("digest", json!({ "mailboxes": ["password"] }))).await;
    assert_mentions(&stranger.unwrap_err().to_string(), &["no mailbox"]);
    imap.process.signal(rustix::process::Signal::TERM);
    imap.process.finish().await;
}

#[tokio::test]
#[ignore = "needs Dovecot and TIDEGATE_TEST_DATA"]
async fn real_mail_is_read_over_tls_from_a_server_that_is_trusted() {
    let (imap, mut shell) = (Imap::start().await, crate::sources::shell_without_a_model().await);
    let mailbox = format!("host = '127.0.0.1'\nport = {}\ntls = true\nuser = 'reader'", imap.port.number);
    shell.write(
        "tidegate.toml",
        format!("[digest.mailboxes.news]\n{mailbox}\npassword = '{PASSWORD}'\nsenders = ['nobody']"),
    );
    let digest = shell.set("SSL_CERT_FILE", imap.shell.path("server.pem")).run(&["--json", "digest"]).await.json(0);
    assert_eq!(digest["output"]["errors"], json!([]));
    assert_mentions(&imap.process.logged("Login: user=<reader>").await, &["TLS"]);
    imap.process.signal(rustix::process::Signal::TERM);
    imap.process.finish().await;
}

#[tokio::test]
#[ignore = "needs aiosmtpd"]
async fn recipients_get_the_digest_by_mail() {
    let (smtp, site) = (Smtp::start(Port::reserve()).await, Site::start(Router::new()).await);
    let (provider, feed) = (
        Provider::start(|call, _| summary(call).to_string()).await,
        site.put("feed", rss(&[item("Żółć", "https://a.example/", "9", "Text")])),
    );
    let mut shell = Shell::on(&database().await);
    shell
        .set("OPENAI_BASE_URL", provider.url())
        .set("OPENAI_API_KEY", KEY)
        .set("SMTP_HOST", "127.0.0.1")
        .set("SMTP_PORT", smtp.port.number.to_string());
    shell.write(
        "tidegate.toml",
        format!("[digest]\nfeeds = [\"{feed}\"]\nembeddings = false\nrecipients = [\"reader@example.com\"]"),
    );
    shell.run(&["digest", "--date", TODAY]).await.expect(0);
    let [mail] = &smtp.mails()[..] else { panic!("{:?}", smtp.mails()) };
    assert_eq!((&*mail.to, &*mail.subject), ("reader@example.com", "News digest, 10 June 2026"));
    assert!(mail.text.contains("### Żółć") && mail.html.as_ref().unwrap().contains("Żółć</a></h3>"));
}

#[tokio::test]
#[ignore = "needs Dovecot"]
async fn a_newsletter_is_split_into_stories_that_keep_their_links_and_their_sender() {
    let imap = Imap::holding(vec![include_bytes!("three-stories.eml").into()]).await;
    let desk =
        Desk::with(json!({ "mailboxes": { "news": imap.account(json!({ "password": PASSWORD })) } }), Router::new())
            .await;
    let feed = desk.site.put("feed", include_str!("one-story.xml"));
    let mut input = json!({ "feeds": [feed], "mailboxes": ["news"], "run_date": "2026-12-28" });
    let digest = desk.digest(input.clone()).await;
    let line = |item: &Value| format!("{} {} {}", item["original_urls"], item["source_types"], item["senders"]);
    let mut stories = Vec::from_iter(digest["items"].as_array().unwrap().iter().map(line));
    stories.sort();
    assert_eq!(
        stories,
        [
            r#"["https://a.example/acme"] ["rss","gmail"] ["Example Weekly"]"#,
            r#"["https://b.example/rules"] ["gmail"] ["Example Weekly"]"#,
            r#"["https://c.example/seg"] ["gmail"] ["Example Weekly"]"#,
        ]
    );
    assert_mentions(
        &desk.artifact(&digest, "digest.md").await,
        &["3 stories.", "### Regulator delays its AI rules\n\n28 Dec 2026 · Newsletter: Example Weekly · [b.example]"],
    );
    assert_eq!((&desk.digest(input.clone()).await["items"], desk.provider.calls().len()), (&digest["items"], 3));
    input["only_new"] = json!(true);
    assert_eq!(desk.digest(input.clone()).await["items"], json!([]));

    // As a database holds it that knows the mail as one published item.
    let whole = sha256("1@example.com");
    let stored = format!(
        "DELETE FROM tidegate.news_entries WHERE source_type = 'gmail' AND url NOT LIKE '%seg';
         UPDATE tidegate.news_entries SET item_id = '{whole}', url = NULL, metadata = metadata - 'mail' - 'same_as' WHERE source_type = 'gmail';
         DELETE FROM tidegate.news_published; INSERT INTO tidegate.news_published VALUES ('default', '', '{whole}')"
    );
    execute(&desk.engine, &stored).await;
    assert_eq!(desk.digest(input.clone()).await["items"], json!([]));
    input["only_new"] = json!(false);
    assert_eq!(titles(&desk.digest(input).await).len(), 3);
    imap.process.signal(rustix::process::Signal::TERM);
    imap.process.finish().await;
}
