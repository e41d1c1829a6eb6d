use std::os::unix::fs::MetadataExt;

use sqlx::{Connection, PgConnection};
use tidegate_embedded::{Postgres, Status, testing::TemporaryHome};

use crate::support::process::Shell;

async fn ask(url: &str, query: &'static str) -> String {
    sqlx::query_scalar(query).fetch_one(&mut PgConnection::connect(url).await.unwrap()).await.unwrap()
}

#[tokio::test]
async fn commands_that_start_at_once_share_one_private_server_that_keeps_its_data() {
    let (home, mut shell) = (TemporaryHome::create().unwrap(), Shell::new());
    shell.set("TIDEGATE_HOME", home.path());
    assert_eq!(shell.run(&["db", "status", "--json"]).await.json(0)["running"], false);
    assert_eq!(home.postgres().status().await.unwrap(), Status::NotCreated);

    for created in futures::future::join_all((0..4).map(|_| shell.run(&["keys", "create", "--role", "admin"]))).await {
        assert!(created.expect(0).starts_with("tg_") && created.stdout.lines().count() == 1);
    }
    let url = shell.run(&["db", "url"]).await.expect(0).to_owned();
    assert_eq!(ask(&url, "SHOW listen_addresses").await, "");
    assert_eq!((ask(&url, "SHOW fsync").await, ask(&url, "SELECT lower('ŻÓŁĆ')").await), ("on".into(), "żółć".into()));
    let folder = home.postgres().data_folder().metadata().unwrap();
    assert!(folder.mode() & 0o077 == 0 && folder.uid() != 0);

    shell.run(&["db", "stop"]).await.expect(0);
    assert_eq!(home.postgres().status().await.unwrap(), Status::Stopped);
    shell.run(&["runs"]).await.expect(0);
    assert_eq!(ask(&url, "SELECT count(*)::text FROM tidegate.api_keys").await, "4");
}

#[tokio::test]
async fn a_home_may_have_a_long_path_with_odd_characters() {
    let parent = TemporaryHome::create().unwrap();
    let postgres =
        Postgres::in_home(parent.path().join("Zoë's \"files\" & 100%, $HOME #1").join("x".repeat(120))).unwrap();
    let answer = ask(&postgres.start().await.unwrap(), "SELECT 'up'").await;
    assert_eq!((postgres.stop().await.unwrap(), &*answer), (true, "up"));
}
