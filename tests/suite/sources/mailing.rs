//! Mail servers and buckets as companies set them up.

use std::sync::{Arc, Mutex};

use axum::routing::post;
use base64::{Engine as _, engine::general_purpose::STANDARD};
use tidegate_delivery::{Letter, Mailer};
use tokio::io::{AsyncBufReadExt, AsyncWriteExt, BufReader};

use super::*;
use crate::{
    digest::{Site, rss},
    support::{
        receiver::Receiver,
        tools::{Port, certificate, tool},
    },
};

/// Takes only XOAUTH2, refuses `gone@` for good and `busy@` once, and keeps who got a mail.
async fn smtp() -> (u16, Arc<Mutex<Vec<String>>>) {
    let (listener, reached) =
        (tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap(), Arc::<Mutex<Vec<String>>>::default());
    let (port, log, mut was_busy) = (listener.local_addr().unwrap().port(), reached.clone(), false);
    let login = format!("AUTH XOAUTH2 {}", STANDARD.encode("user=me@example.com\x01auth=Bearer fresh\x01\x01"));
    tokio::spawn(async move {
        while let Ok((stream, _)) = listener.accept().await {
            let (reader, mut writer) = stream.into_split();
            let (mut lines, mut to, mut is_data) = (BufReader::new(reader).lines(), Vec::new(), false);
            writer.write_all(b"220 ready\r\n").await.unwrap();
            while let Ok(Some(line)) = lines.next_line().await {
                let answer = match line.split_once([' ', ':']).map_or(&*line, |(word, _)| word) {
                    "." => {
                        log.lock().unwrap().append(&mut to);
                        is_data = false;
                        "250 taken"
                    }
                    _ if is_data => continue,
                    "EHLO" => "250-hello\r\n250 AUTH LOGIN XOAUTH2",
                    "AUTH" if line == login => "235 welcome",
                    "AUTH" => "535 basic authentication is disabled",
                    "RCPT" if line.contains("gone@") => "550 no such user",
                    "RCPT" if line.contains("busy@") && !std::mem::replace(&mut was_busy, true) => "450 later",
                    "RCPT" => {
                        to.push(line[9..].split('@').next().unwrap().to_owned());
                        "250 ok"
                    }
                    "DATA" => {
                        is_data = true;
                        "354 go on"
                    }
                    _ => "250 ok",
                };
                let _ = writer.write_all(format!("{answer}\r\n").as_bytes()).await;
            }
        }
    });
    (port, reached)
}

async fn quiet_digest() -> (Shell, String) {
    (shell_without_a_model().await, Site::start(Router::new()).await.put("feed", rss(&[])))
}

#[tokio::test]
async fn mail_goes_by_oauth_to_all_whom_the_server_takes_and_the_others_are_named() {
    let ((port, reached), (shell, feed)) = (smtp().await, quiet_digest().await);
    let token = async |form: String| {
        assert_eq!(form, "grant_type=client_credentials&client_id=app&client_secret=hush&scope=mail");
        axum::Json(json!({ "access_token": "fresh" }))
    };
    let issuer = serve(Router::new().route("/", post(token))).await;
    shell.write(
        "tidegate.toml",
        format!(
            "[mail]\nhost = '127.0.0.1'\nport = {port}\nuser = 'me@example.com'\ntoken_url = '{issuer}'\nclient_id = 'app'\nclient_secret = 'hush'\n\
             scope = 'mail'\n[digest]\nfeeds = ['{feed}']\nrecipients = ['one@example.com', 'gone@example.com', 'two@example.com']"
        ),
    );
    shell.run(&["digest"]).await.expect(0);
    let delivery = shell.run(&["--json", "deliveries"]).await.json(0)["items"][0].take();
    assert_eq!((reached.lock().unwrap().join(" "), &delivery["status"]), ("one two".to_owned(), &json!("delivered")));
    assert_mentions(delivery["error"].as_str().unwrap(), &["gone@example.com", "no such user"]);

    let config = json!({ "host": "127.0.0.1", "port": port, "user": "me@example.com", "access_token": "fresh" });
    let mailer = Mailer::new(&serde_json::from_value(config).unwrap()).unwrap();
    let (to, letter) =
        (["busy@example.com", "three@example.com"].map(str::to_owned), Letter::new("1".into(), "S".into(), "T".into()));
    assert!(!mailer.send(&to, letter.clone()).await.unwrap_err().reached_the_rest);
    mailer.send(&to, letter).await.unwrap();
    assert_eq!(reached.lock().unwrap().join(" "), "one two three busy");
}

#[tokio::test]
#[ignore = "needs aiosmtpd and openssl"]
async fn mail_goes_over_tls_and_starttls_only_to_a_server_that_is_trusted() {
    for (security, flags) in [("tls", ["--smtpscert", "--smtpskey"]), ("starttls", ["--tlscert", "--tlskey"])] {
        let ((mut shell, feed), port) = (quiet_digest().await, Port::reserve());
        certificate(&shell, "server").await;
        certificate(&shell, "other").await;
        let address = format!("127.0.0.1:{}", port.number);
        let arguments = [
            "-n",
            "-l",
            &address,
            flags[0],
            "server.pem",
            flags[1],
            "server.key",
            "-c",
            "aiosmtpd.handlers.Mailbox",
            "mail",
        ];
        let _server = shell.spawn_program(&tool("aiosmtpd"), &arguments);
        port.until_open().await;
        let mail = format!("[mail]\nhost = '127.0.0.1'\nport = {}\nsecurity = '{security}'", port.number);
        shell.write("tidegate.toml", format!("{mail}\n[digest]\nfeeds = ['{feed}']\nrecipients = ['one@example.com']"));
        let mails = |shell: &Shell| std::fs::read_dir(shell.path("mail/new")).unwrap().count();
        assert_mentions(&shell.set("SSL_CERT_FILE", "other.pem").run(&["digest"]).await.stderr, &["certificate"]);
        assert_eq!(mails(&shell), 0);
        shell.set("SSL_CERT_FILE", "server.pem").run(&["digest"]).await.expect(0);
        assert!(mails(&shell) > 0, "{security}");
    }
}

#[tokio::test]
async fn a_bucket_is_written_to_with_the_keys_of_the_named_profile_and_with_no_others() {
    let ((mut shell, feed), bucket) = (quiet_digest().await, Receiver::start().await);
    let keys = |name: &str, id: &str| format!("[{name}]\naws_access_key_id = {id}\naws_secret_access_key = a/b+c=\n");
    shell.write("credentials", keys("default", "AKIDHOME") + &keys("Work", "AKIDWORK"));
    shell.write("config", "[profile Work]\nregion = eu-north-1\n");
    shell
        .set("AWS_SHARED_CREDENTIALS_FILE", "credentials")
        .set("AWS_CONFIG_FILE", "config")
        .set("AWS_ENDPOINT", &bucket.url);
    shell.set("TIDEGATE__TRACES__EXPORT", "s3://archive").set("TIDEGATE_ALLOW_HOSTS", "127.0.0.1");
    assert_mentions(
        &shell.set("AWS_PROFILE", "lost").run(&["digest", "--feed", &feed]).await.stderr,
        &["profile `lost`"],
    );
    assert!(bucket.all().is_empty());
    shell.set("AWS_PROFILE", "Work").run(&["digest", "--feed", &feed]).await.expect(0);
    assert_mentions(bucket.all()[0].header("authorization"), &["Credential=AKIDWORK/", "/eu-north-1/s3/"]);
}
