use std::{
    fs::File,
    os::unix::fs::{MetadataExt, PermissionsExt},
    time::SystemTime,
};

use sqlx::{Connection, PgConnection};
use tidegate_embedded::{Postgres, Status, testing::TemporaryHome};

use crate::support::{DAY, assert_mentions, process::Shell};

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

#[tokio::test]
async fn the_server_comes_back_after_a_power_cut_whatever_its_lock_files_hold() {
    let (home, bystander) = (TemporaryHome::create().unwrap(), TemporaryHome::create().unwrap());
    let (url, data) = (home.postgres().start().await.unwrap(), home.postgres().data_folder());
    bystander.postgres().start().await.unwrap();
    let locks = ["postmaster.pid", ".s.PGSQL.5432.lock"];
    let read =
        |home: &TemporaryHome| locks.map(|name| std::fs::read(home.postgres().data_folder().join(name)).unwrap());
    sqlx::query("CREATE TABLE kept AS SELECT 'yes' AS word")
        .execute(&mut PgConnection::connect(&url).await.unwrap())
        .await
        .unwrap();

    // As they were; never flushed; and with a process id that has since gone to another process.
    for contents in [read(&home), [vec![], vec![]], read(&bystander)] {
        home.crash().await.unwrap();
        let leave_locks = || {
            for (name, content) in locks.iter().zip(&contents) {
                std::fs::write(data.join(name), content).unwrap();
                File::open(data.join(name)).unwrap().set_modified(SystemTime::now() - DAY).unwrap();
            }
        };
        leave_locks();
        assert!(!home.postgres().stop().await.unwrap());
        leave_locks();
        assert_eq!(ask(&home.postgres().start().await.unwrap(), "SELECT word FROM kept").await, "yes");
    }
    assert_eq!(bystander.postgres().status().await.unwrap(), Status::Running);
}

#[tokio::test]
#[ignore = "needs the index of conda-forge, a large download"]
async fn a_platform_without_pins_solves_for_the_same_versions() {
    let (home, cache, mut shell) = (TemporaryHome::create().unwrap(), tempfile::tempdir().unwrap(), Shell::new());
    // Root's server runs as another user.
    std::fs::set_permissions(&cache, PermissionsExt::from_mode(0o755)).unwrap();
    shell.set("TIDEGATE_HOME", home.path()).set("XDG_CACHE_HOME", cache.path()).set("TIDEGATE_SOLVE_POSTGRES", "1");
    let started = shell.run(&["db", "url"]).await;
    assert_mentions(&started.stderr, &["in the index of conda-forge", "postgres-solved-"]);

    let versions = "SELECT current_setting('server_version') || ' ' || default_version FROM pg_available_extensions WHERE name = 'vector'";
    let pinned = TemporaryHome::create().unwrap();
    assert_eq!(ask(started.expect(0), versions).await, ask(&pinned.postgres().start().await.unwrap(), versions).await);
}
