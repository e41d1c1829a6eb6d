//! Each gets one message with its cause and its remedy, and leaves nothing behind.

use sqlx::{AssertSqlSafe, Connection, PgConnection};
use tidegate_engine::Engine;

use super::{AUTHOR, mock_services};
use crate::support::{process::Shell, provider::mock_server, tools::Port, *};

async fn assert_nothing_was_stored(url: &str) {
    assert_eq!(count(&Engine::builder().connect(url).await.unwrap(), "tidegate.runs").await, 0);
}

#[tokio::test]
async fn bad_arguments_exit_with_2() {
    let url = database().await;
    let shell = Shell::on(&url);
    shell.write("file", "");
    shell.write("empty/LICENSE", "Some licence.");
    let author = |extra: &[&'static str]| [&AUTHOR, extra].concat();
    for (arguments, expected) in [
        (vec!["author", "  ", "-k", "queue", "--out", "out"], ["topic: is blank", "say what"]),
        (vec!["author", "Queues"], ["no keyword", "-k KEYWORD"]),
        (author(&["--sources", "missing"]), ["cannot read missing", "check the path"]),
        (author(&["--style", "empty"]), ["holds no document", "give Markdown"]),
        (author(&["--out", "file/out"]), ["cannot write to file/out", "--out"]),
        (vec!["run", "auther", "--input", "{}"], ["no workflow \"auther\"", "did you mean `author`"]),
        (vec!["submit", "author", "--input", "{"], ["not valid JSON", "@FILE"]),
        (vec!["submit", "author", "--input", "@missing.json"], ["cannot read missing.json", "check the path"]),
        (vec!["research", "Why?", "--style", "empty"], ["reads no `--style`", "leave it out"]),
        (vec!["validate", "http://127.0.0.1/a", "--url", "http://127.0.0.1/b"], ["`--url`", "leave it out"]),
        (vec!["show", "12"], ["not a run id", "whole UUID"]),
        (vec!["decide", "00000000-0000-7000-8000-000000000000", "approve"], ["no gate", "list the open gates"]),
        (vec!["import", "styles", "empty"], ["`styles`", "did you mean `style`"]),
        (vec!["keys", "create", "--role", "boss"], ["boss", "reviewer"]),
        (vec!["runs", "--config", "missing.toml"], ["cannot read missing.toml", "check the path"]),
    ] {
        assert_mentions(shell.run(&arguments).await.refusal(2), &expected);
    }
    assert_nothing_was_stored(&url).await;
    assert!(!shell.path("out").exists());
}

#[tokio::test]
async fn a_bad_setting_stops_start_up_before_any_database_is_made() {
    for (variable, value, expected) in [
        ("DUPLICATE_THRESHOLD", "abc", ["DUPLICATE_THRESHOLD", "a number"]),
        ("DUPLICATE_THRESHOLD", "85", ["DUPLICATE_THRESHOLD", "from 0 to 1"]),
        ("MIN_WORD_COUNT", "-5", ["MIN_WORD_COUNT", "-5"]),
        ("TIDEGATE_MODEL", "opnai/gpt-4.1", ["opnai", "did you mean `openai/gpt-4.1`"]),
    ] {
        let mut shell = Shell::new();
        assert_mentions(shell.set(variable, value).run(&AUTHOR).await.refusal(2), &expected);
        assert!(!shell.path("home").exists());
    }
    let shell = Shell::new();
    shell.write(".env", "# Ours\r\nDUPLICATE_THRESHOLD=abc\r\n");
    assert_mentions(shell.run(&AUTHOR).await.refusal(2), &["DUPLICATE_THRESHOLD", "\"abc\""]);
}

#[tokio::test]
async fn an_unreachable_database_is_named_without_its_password() {
    let port = Port::reserve();
    let address = format!("127.0.0.1:{}", port.number);
    let finished = Shell::on(&format!("postgres://me:hunter2@{address}/blog")).run(&AUTHOR).await;
    assert_mentions(finished.refusal(1), &[&address, "refused", "DATABASE_URL"]);
    assert!(!finished.stderr.contains("hunter2"));
}

#[tokio::test]
async fn a_role_that_may_not_enable_pgvector_is_told_who_can() {
    let url = database().await;
    let mut admin = PgConnection::connect(&url).await.unwrap();
    let name: String = sqlx::query_scalar("SELECT current_database()::text").fetch_one(&mut admin).await.unwrap();
    let grant = format!("CREATE ROLE {name} LOGIN; GRANT CREATE ON DATABASE {name} TO {name}");
    sqlx::raw_sql(AssertSqlSafe(grant)).execute(&mut admin).await.unwrap();

    let shell = Shell::on(&url.replace("postgres@", &format!("{name}@")));
    assert_mentions(
        shell.run(&AUTHOR).await.refusal(2),
        &["`author` needs", "pgvector is not enabled", "CREATE EXTENSION vector"],
    );

    // The remedy works, for a role that is no superuser.
    sqlx::query("CREATE EXTENSION vector").execute(&mut admin).await.unwrap();
    shell.run(&["submit", "author", "--input", r#"{"topic": "Queues", "keywords": ["queue"]}"#]).await.expect(0);
}

#[tokio::test]
async fn a_failed_download_of_a_model_starts_no_run() {
    let (url, mut hub) = (database().await, mock_server().await);
    hub.mock("HEAD", mockito::Matcher::Any).with_status(503).create_async().await;
    let mut shell = Shell::on(&url);
    let cache = shell.path("cache");
    shell.set("HF_ENDPOINT", hub.url()).set("HF_HUB_CACHE", cache);
    assert_mentions(shell.run(&AUTHOR).await.refusal(1), &["cannot download", "SmolLM2", "503", "try again"]);
    assert_nothing_was_stored(&url).await;
}

#[tokio::test]
async fn a_failed_download_of_postgres_leaves_no_database() {
    let (mut shell, proxy) = (Shell::new(), mock_server().await);
    // Root uses a cache folder only if its unprivileged server could read it.
    let cache =
        tempfile::Builder::new().permissions(std::os::unix::fs::PermissionsExt::from_mode(0o755)).tempdir().unwrap();
    shell.set("XDG_CACHE_HOME", cache.path()).set("RATTLER_CACHE_DIR", cache.path().join("packages"));
    shell.set("HTTPS_PROXY", proxy.url()).set("https_proxy", proxy.url());
    assert_mentions(
        shell.run(&["runs"]).await.refusal(1),
        &["cannot install Postgres", "Check the network", "DATABASE_URL"],
    );
    assert!(!shell.path("home").exists());
}

#[tokio::test]
async fn a_wrong_key_fails_the_run_at_once_and_is_not_shown() {
    let mut shell = Shell::on(&database().await);
    let _services = mock_services(&mut shell).await;
    let mut refusing = mock_server().await;
    let echo = r#"{"error": {"message": "Incorrect API key provided: sk-wrong-key", "code": "invalid_api_key"}}"#;
    refusing.mock("POST", "/chat/completions").with_status(401).with_body(echo).create_async().await;
    shell.set("OPENAI_BASE_URL", refusing.url()).set("OPENAI_API_KEY", "sk-wrong-key");

    let finished = shell.run(&[&AUTHOR[..], &["--yes", "--out", "out"]].concat()).await;
    assert_mentions(finished.refusal(1), &["HTTP 401", "OPENAI_API_KEY"]);
    assert!(
        !finished.stderr.contains("sk-wrong-key")
            && !finished.stderr.contains("attempt 2")
            && !shell.path("out").exists()
    );
}
