//! The engine's own tests once more, on Postgres 15 over TLS, and behind PgBouncer in transaction mode;
//! and the command on that Postgres, which has no pgvector.

use std::{os::unix::fs::PermissionsExt, path::Path};

use reqwest::Method;
use rustix::process::{Signal, geteuid};
use serde_json::{Value, json};
use tidegate_engine::ops::connect_pool;

use crate::support::{
    process::{Process, Shell},
    provider::{KEY, Provider},
    tools::{Port, tool},
    *,
};

const CERTIFICATE: &str = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test \
                           -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE";

/// Neither server runs as root.
fn unprivileged(shell: &Shell, script: &str) -> Process {
    let command = ["setpriv", "--reuid=nobody", "--regid=nogroup", "--clear-groups", "sh", "-ec", script];
    shell.spawn_program(Path::new("/usr/bin/env"), &command[if geteuid().is_root() { 0 } else { 4 }..])
}

async fn assert_the_engine_works(server: &str, tests: &str) {
    let mut shell = Shell::new();
    shell.set(OTHER_SERVER, server);
    // The tests that crash Postgres start their own.
    let tests = shell.spawn_program(&std::env::current_exe().unwrap(), &[tests, "--skip", "crash_of_postgres"]);
    let (tests, pool) = (tests.finish().await, connect_pool(server, 2).await.unwrap());
    assert_mentions(tests.expect(0), &["engine::gates::"]);
    let facts = sqlx::query_as(
        "SELECT current_setting('server_version_num')::int / 10000, ssl, (SELECT count(*) > 5 FROM pg_database)
         FROM pg_stat_ssl WHERE pid = pg_backend_pid()",
    );
    let facts: (i32, bool, bool) = facts.fetch_one(&pool).await.unwrap();
    assert_eq!(facts, (15, true, true));
}

#[tokio::test]
#[ignore = "needs Postgres 15 and PgBouncer"]
async fn the_engine_works_on_postgres_15_over_tls_and_behind_a_transaction_pooler() {
    let (shell, direct, pooled) = (Shell::new(), Port::reserve(), Port::reserve());
    std::fs::set_permissions(shell.path(""), PermissionsExt::from_mode(0o777)).unwrap();
    // The unprivileged user may not be able to reach the tools' folder.
    std::fs::copy(tool("pgbouncer"), shell.path("pgbouncer")).unwrap();
    let programs = tool("postgres-15").canonicalize().unwrap().display().to_string();
    let set_up = format!(
        "{CERTIFICATE} -keyout key.pem -out server.pem; {CERTIFICATE} -keyout other-key.pem -out other.pem
         {programs}/initdb data -U postgres -E UTF8 --no-locale --no-sync -A trust
         echo 'hostssl all all 127.0.0.1/32 trust' > data/pg_hba.conf"
    );
    unprivileged(&shell, &set_up).finish().await.expect(0);
    let postgres = format!(
        "exec {programs}/postgres -D data -h 127.0.0.1 -p {} -k '' -N 400 -F -l --ssl_cert_file=../server.pem --ssl_key_file=../key.pem",
        direct.number
    );
    let postgres = unprivileged(&shell, &postgres);
    postgres.logged("ready to accept connections").await;
    let url = |port: &Port, root: &str| {
        let root = shell.path(root).display().to_string();
        format!("postgres://postgres:secret@127.0.0.1:{}/postgres?sslmode=verify-full&sslrootcert={root}", port.number)
    };
    assert_mentions(&connect_pool(&url(&direct, "other.pem"), 2).await.unwrap_err().to_string(), &["certificate"]);
    let without_the_pooler = if is_full_size() { "engine::" } else { "engine::gates::" };
    assert_the_engine_works(&url(&direct, "server.pem"), without_the_pooler).await;

    shell.write("users", r#""postgres" "secret""#);
    let settings = format!(
        "[databases]\n* = host=127.0.0.1 port={}\n[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {}\nunix_socket_dir =
pool_mode = transaction\nmax_prepared_statements = 200\nmax_client_conn = 500\nserver_idle_timeout = 1\nserver_round_robin = 1
auth_type = plain\nauth_file = users\nserver_tls_sslmode = require\nlog_connections = 0\nlog_disconnections = 0
client_tls_sslmode = require\nclient_tls_cert_file = server.pem\nclient_tls_key_file = key.pem\n",
        direct.number, pooled.number
    );
    shell.write("pgbouncer.ini", settings);
    let pooler = unprivileged(&shell, "exec ./pgbouncer pgbouncer.ini");
    pooler.logged("process up").await;
    assert_the_engine_works(&url(&pooled, "server.pem"), "engine::").await;
    postgres.signal(Signal::QUIT);
    postgres.finish().await;
}

#[tokio::test]
#[ignore = "needs Postgres 15"]
async fn without_pgvector_all_works_but_collections_and_what_needs_one_is_refused_unpaid() {
    let (mut shell, port, api) = (Shell::new(), Port::reserve(), Port::reserve());
    std::fs::set_permissions(shell.path(""), PermissionsExt::from_mode(0o777)).unwrap();
    let programs = tool("postgres-15").canonicalize().unwrap().display().to_string();
    let start = format!(
        "{programs}/initdb data -U postgres -E UTF8 --no-locale --no-sync -A trust
         exec {programs}/postgres -D data -h 127.0.0.1 -p {} -k ''",
        port.number
    );
    let postgres = unprivileged(&shell, &start);
    postgres.logged("ready to accept connections").await;
    let provider = Provider::start(|_, _| "{}".to_owned()).await;
    shell.set("DATABASE_URL", format!("postgres://postgres@127.0.0.1:{}/postgres", port.number));
    let lack = "does not have the pgvector extension";

    shell.run(&["db", "migrate"]).await.expect(0);
    assert_mentions(shell.run(&["db", "status"]).await.expect(0), &["is running", lack]);
    assert_mentions(
        shell.run(&["doctor"]).await.expect(0),
        &["warning pgvector", lack, "ok      migrations", "ok      runs"],
    );

    shell.write("page.html", include_str!("validate/page.html"));
    let worker = shell.spawn(&["worker"]);
    worker.logged("the worker is ready").await;
    let input = json!({ "html": include_str!("validate/page.html"), "skip_review": true }).to_string();
    let run = shell.run(&["submit", "validate", "--input", &input, "--wait", "--json"]).await.json(0);
    assert_mentions(&run["output"].to_string(), &["The collection `medical` is empty"]);
    shell.run(&["fork", run["id"].as_str().unwrap(), "--step", "2"]).await.expect(0);
    drop(worker);

    shell.set("OPENAI_API_KEY", KEY).set("OPENAI_BASE_URL", provider.url()).set("TIDEGATE_MODEL", "openai/house-model");
    let feed = format!("{}/feed.xml", provider.url());
    for command in [
        &["author", "Queues", "-k", "queue"][..],
        &["research", "Do naps help?", "--offline"],
        &["digest", "--feed", &feed],
        &["import", "style", "page.html"],
    ] {
        assert_mentions(shell.run(command).await.refusal(2), &["needs vector collections", lack]);
    }
    assert_mentions(shell.run(&["files", "style"]).await.refusal(1), &["pgvector", "tidegate doctor"]);
    shell.set("TIDEGATE__DIGEST__EMBEDDINGS", "false");
    shell.run(&["submit", "digest", "--input", &json!({ "feeds": [feed] }).to_string()]).await.expect(0);

    let server = shell.spawn(&["serve", "--workers", "0", "--listen", &format!("127.0.0.1:{}", api.number)]);
    let (address, key) =
        (server.logged("listening on ").await, shell.run(&["keys", "create", "--role", "admin"]).await);
    let send = async |method, path: &str, body: Value| {
        let request = reqwest::Client::new().request(method, format!("{address}{path}"));
        http::Reply::to(request.bearer_auth(key.expect(0)).json(&body)).await
    };
    assert_eq!(send(Method::GET, "/v1/collections", json!({})).await.expect(200)["items"], json!([]));
    let author = json!({ "workflow": "author", "input": { "topic": "Queues", "keywords": ["queue"] } });
    assert_mentions(&send(Method::POST, "/v1/runs", author).await.problem(409), &["`author` needs", lack]);
    assert!(provider.calls().is_empty());
    drop(server);
    postgres.signal(Signal::QUIT);
    postgres.finish().await;
}
