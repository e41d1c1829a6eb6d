use serde_json::json;

use crate::support::{
    process::Shell,
    provider::{KEY, mock_server},
    tools::Port,
    *,
};

#[tokio::test]
async fn the_doctor_names_each_fault_with_its_remedy_and_migrates_nothing() {
    let mut provider = mock_server().await;
    provider
        .mock("GET", "/models")
        .with_status(401)
        .with_body(json!({ "error": { "message": "Incorrect key wrong-key-123" } }).to_string())
        .create_async()
        .await;
    let listing = provider.mock("GET", "/models").match_header("authorization", &*format!("Bearer {KEY}"));
    listing.with_body(json!({ "data": [{ "id": "house-model" }] }).to_string()).create_async().await;
    let closed = Port::reserve();
    let mut shell = Shell::on(&format!("postgres://nobody:hunter2@127.0.0.1:{}/none", closed.number));
    shell
        .set("OPENAI_BASE_URL", provider.url())
        .set("OPENAI_API_KEY", "wrong-key-123")
        .set("TIDEGATE_MODEL", "openai/house-model");
    shell
        .set("DRAFT_MODEL", "anthropic/claude-sonnet-5-5")
        .set("SMTP_HOST", "127.0.0.1")
        .set("SMTP_PORT", closed.number.to_string());
    let report = shell.run(&["doctor"]).await;
    let faults = [
        "FAILED  database: cannot connect",
        "Check the key in OPENAI_API_KEY",
        "set ANTHROPIC_API_KEY",
        "FAILED  mail",
    ];
    assert_mentions(report.expect(1), &faults);
    assert!(!report.stdout.contains("hunter2") && !report.stdout.contains("wrong-key"), "{}", report.stdout);

    shell
        .set("DATABASE_URL", database().await)
        .set("OPENAI_API_KEY", KEY)
        .set("DRAFT_MODEL", "openai/gtp-5")
        .set("SMTP_HOST", "");
    for _ in 0..2 {
        let expected = [
            "ok      pgvector",
            "tidegate db migrate",
            "ok      model openai/house-model",
            "warning model openai/gtp-5",
        ];
        assert_mentions(shell.run(&["doctor"]).await.expect(0), &expected);
    }
    shell.run(&["submit", "author", "--input", r#"{"topic": "Queues", "keywords": ["queue"]}"#]).await.expect(0);
    assert_mentions(
        shell.run(&["doctor"]).await.expect(1),
        &["ok      migrations", "FAILED  workers", "tidegate worker", "1 no_worker"],
    );
}

#[tokio::test]
async fn a_tenant_whose_gates_reach_no_receiver_is_named() {
    let shell = Shell::on(&database().await);
    for tenant in ["default", "acme"] {
        let run = ["--tenant", tenant, "run", "onboarding", "--input", r#"{"name": "a", "teams": ["legal"]}"#];
        shell.spawn_program(&process::example("onboarding"), &run).finish().await.expect(3);
    }
    let receiver = "[notify.desk]\nwebhook = 'http://127.0.0.1:1/'\nformat = 'slack'\n";
    shell.write("tidegate.toml", receiver);
    assert_mentions(&shell.run(&["doctor"]).await.stdout, &["warning receivers", "of the tenant `acme`;"]);
    shell.write("tidegate.toml", format!("{receiver}tenant = '*'"));
    let report = shell.run(&["doctor"]).await.stdout;
    assert!(report.contains("workers") && !report.contains("receivers"), "{report}");
}
