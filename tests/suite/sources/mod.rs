//! Outside text on its way in, through the real program.

mod crawling;
mod files;
mod mailing;

use axum::{Router, routing::get};
use serde_json::{Value, json};
use tidegate_engine::Engine;

use crate::support::{process::Shell, receiver::serve, *};

pub fn input(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/suite/sources/inputs/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// For runs that have nothing to ask a model, which would else wait for the built-in one to load.
pub async fn shell_without_a_model() -> Shell {
    let mut shell = Shell::on(&database().await);
    shell
        .set("OPENAI_BASE_URL", serve(Router::new()).await)
        .set("OPENAI_API_KEY", provider::KEY)
        .set("TIDEGATE_MODEL", "openai/m");
    shell.set("TIDEGATE__DIGEST__EMBEDDINGS", "false");
    shell
}

async fn texts(url: &str) -> Vec<String> {
    let engine = Engine::builder().connect(url).await.unwrap();
    sqlx::query_scalar("SELECT text FROM tidegate.documents ORDER BY text COLLATE \"C\"")
        .fetch_all(engine.pool())
        .await
        .unwrap()
}

#[tokio::test]
async fn exponents_tables_and_pdfs_are_imported_whole_and_validate_reads_the_same() {
    let url = database().await;
    let shell = Shell::on(&url);
    for name in ["exponent.html", "tables.md", "one-cjk-font.pdf"] {
        shell.write(&format!("papers/{name}"), input(name));
    }
    let site = serve(Router::new().route("/silt", get(async || input("silt.pdf")))).await;
    let summary = shell.run(&["--json", "import", "sources", "papers", &format!("{site}/silt")]).await.json(0);
    assert_eq!((&summary["added"], &summary["skipped"]), (&json!(4), &json!([])));
    let stored = texts(&url).await;
    let expected =
        ["10⁵ bacteria", "11 × 10⁹ per", "Dinghy | 12 crowns", "Trawler | 340 crowns", "the port office.", "港口"];
    assert_mentions(&stored.concat(), &expected);
    assert_eq!(stored.iter().filter(|text| text.contains("twice as much silt")).count(), 2);

    let run = shell.run(&["--json", "validate", "papers/exponent.html", "--skip-review"]).await.json(0);
    assert!(stored.iter().any(|text| run["output"]["page"]["body_text"] == *text), "{run}");
}

#[tokio::test]
async fn pgvector_may_be_in_a_schema_that_the_role_does_not_search() {
    let url = database().await;
    let pool = tidegate_engine::ops::connect_pool(&url, 2).await.unwrap();
    let elsewhere =
        "DROP EXTENSION IF EXISTS vector; CREATE SCHEMA extensions; CREATE EXTENSION vector WITH SCHEMA extensions";
    sqlx::raw_sql(elsewhere).execute(&pool).await.unwrap();
    let shell = Shell::on(&url);
    shell.write("tides.txt", "The moon pulls the sea.");
    shell.run(&["import", "sources", "tides.txt"]).await.expect(0);
    let hits: Value = shell.run(&["--json", "search", "sources", "tides"]).await.json(0);
    assert_eq!(hits["items"][0]["text"], "The moon pulls the sea.");
}
