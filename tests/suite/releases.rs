//! A database with a run of each pipeline, restored from a backup: one made just now, and one from each release.

use std::path::{Path, PathBuf};

use axum::{Json, routing::post};
use rustix::process::Signal;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use sqlx::{Connection, PgConnection};
use tidegate_embedded::testing::TemporaryHome;
use tidegate_engine::Engine;

use crate::support::{
    http::{Api, run_path, waiting},
    process::{Process, Shell},
    provider::{Call, stream},
    receiver::serve,
    world::{self, PIPELINES},
    *,
};

/// What the API said when a backup was made.
#[derive(Serialize, Deserialize)]
struct Record {
    key: String,
    answers: Map<String, Value>,
}

struct Site {
    url: String,
    shell: Shell,
    services: String,
}

impl Site {
    async fn on(url: String) -> Self {
        let chat = async |Json(call)| ([("content-type", "text/event-stream")], stream(&world::answer(&Call(call))));
        let (services, mut shell) =
            (serve(world::services().route("/chat/completions", post(chat))).await, Shell::on(&url));
        world::point_at(&mut shell, &services);
        Self { url, shell, services }
    }

    /// Runs one of the programs that came with the server.
    async fn postgres(&self, program: &str, arguments: &[&str]) -> String {
        let mut connection = PgConnection::connect(&self.url).await.unwrap();
        let folder = sqlx::query_scalar("SELECT setting FROM pg_config WHERE name = 'BINDIR'");
        let folder: String = folder.fetch_one(&mut connection).await.unwrap();
        let process = self.shell.spawn_program(&Path::new(&folder).join(program), &[arguments, &[&self.url]].concat());
        process.finish().await.expect(0).to_owned() + "\n"
    }

    async fn serve(&self, key: &str) -> (Api, Process) {
        let server = self.shell.spawn(&["serve", "--workers", "0", "--listen", "127.0.0.1:0"]);
        (Api { base: server.logged("listening on ").await, key: key.to_owned() }, server)
    }

    /// All that is kept, by the path that gives it.
    async fn read_all(&self, api: &Api) -> Map<String, Value> {
        let mut paths = ["runs", "gates", "collections", "schedules", "keys", "audit", "usage"]
            .map(|list| format!("/v1/{list}"))
            .to_vec();
        let (client, mut answers) = (Engine::builder().connect(&self.url).await.unwrap().client(), Map::new());
        for run in runs(api).await {
            let files = run["artifacts"].as_array().unwrap().iter();
            let files = files.map(|file| format!("/artifacts/{}", file["name"].as_str().unwrap()));
            let parts = ["", "/steps", "/state", "/gates", "/calls"].map(str::to_owned).into_iter().chain(files);
            paths.extend(parts.map(|part| run_path(&run) + &part));
            // The route stays open while a run is parked.
            let events = client.events(run["id"].as_str().unwrap().parse().unwrap()).await.unwrap();
            answers.insert(run_path(&run) + "/events", json!(events));
        }
        for path in paths {
            let reply = api.get(&path).await;
            assert_eq!(reply.status, 200, "{path}: {}", reply.text);
            answers.insert(path, serde_json::from_str(&reply.text).unwrap_or(reply.text.into()));
        }
        answers
    }
}

async fn runs(api: &Api) -> Vec<Value> {
    let mut runs = Vec::new();
    for listed in api.get("/v1/runs").await.expect(200)["items"].as_array().unwrap() {
        runs.push(api.of_run(listed, "").await.expect(200));
    }
    runs
}

/// Leaves `digest` and `research` finished, the others parked, one more run queued, and a paused schedule.
async fn back_up_a_run_of_each_pipeline() -> (String, Record) {
    let site = Site::on(database().await).await;
    world::stock(&site.shell, &site.services).await;
    let key = site.shell.run(&["keys", "create", "--role", "admin"]).await.expect(0).to_owned();
    let ((api, _server), worker) = (site.serve(&key).await, site.shell.spawn(&["worker"]));
    for pipeline in PIPELINES {
        let run = api.submit(pipeline, world::input(pipeline, "kept", &site.services)).await;
        let run = if pipeline == "author" { api.approve(&run).await } else { run };
        let status = if ["digest", "research"].contains(&pipeline) { "succeeded" } else { "waiting" };
        assert_eq!(run["status"], status, "{run:#}");
    }
    worker.signal(Signal::TERM);
    worker.finish().await.expect(0);
    let study = world::input("study", "", "").to_string();
    site.shell.run(&["submit", "study", "--input", &study]).await.expect(0);
    site.shell.run(&["schedule", "set", "weekly", "0 7 * * MON", "study", "--input", &study]).await.expect(0);
    site.shell.run(&["schedule", "pause", "weekly"]).await.expect(0);
    let answers = site.read_all(&api).await;
    (site.postgres("pg_dump", &["--no-owner"]).await, Record { key, answers })
}

/// A later release may add fields.
#[track_caller]
fn assert_kept(then: &Value, now: &Value, place: &str) {
    match (then, now) {
        (Value::Object(then), Value::Object(_)) => {
            then.iter().for_each(|(field, then)| assert_kept(then, &now[field], &format!("{place}.{field}")));
        }
        (Value::Array(then), Value::Array(now)) if then.len() == now.len() => {
            then.iter().zip(now).for_each(|(then, now)| assert_kept(then, now, &format!("{place}[]")));
        }
        _ => assert_eq!(then, now, "{place}"),
    }
}

async fn finish(api: &Api, run: &Value) -> Value {
    let mut run = api.get(&waiting(&run_path(run))).await.expect(200);
    while run["status"] == "waiting" {
        run = api.approve(&run).await;
    }
    assert!(world::is_whole(run["workflow"].as_str().unwrap(), &run["output"]), "{run:#}");
    run
}

async fn restore(url: String, backup: &str) -> Site {
    let site = Site::on(url).await;
    site.shell.write("backup.sql", backup);
    site.postgres("psql", &["--quiet", "--set=ON_ERROR_STOP=1", "--file=backup.sql"]).await;
    site
}

async fn restore_read_and_finish(url: String, backup: &str, record: Record) {
    let site = restore(url, backup).await;
    let (api, _server) = site.serve(&record.key).await;
    assert_kept(&record.answers.into(), &site.read_all(&api).await.into(), "");

    let (_worker, runs) = (site.shell.spawn(&["worker"]), runs(&api).await);
    assert_eq!(runs.len(), PIPELINES.len() + 1);
    for run in runs {
        finish(&api, &run).await;
    }
    let found = site.shell.run(&["search", "style", "How to write an error message", "--json"]).await.json(0);
    assert_mentions(&found["items"][0].to_string(), &["tired reader"]);
}

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/releases")
}

/// With `TIDEGATE_RELEASE` set to a version, it also keeps the backup as that release's.
#[tokio::test(flavor = "multi_thread")]
async fn a_backup_restored_on_another_server_goes_on_with_its_runs() {
    let ((backup, record), elsewhere) = (back_up_a_run_of_each_pipeline().await, TemporaryHome::create().unwrap());
    if let Some(release) = std::env::var_os("TIDEGATE_RELEASE") {
        let folder = fixtures().join(release);
        std::fs::create_dir(&folder).expect("a release's database is never written anew");
        std::fs::write(folder.join("backup.sql"), &backup).unwrap();
        std::fs::write(folder.join("record.json"), json!(record).to_string()).unwrap();
    }
    restore_read_and_finish(elsewhere.postgres().start().await.unwrap(), &backup, record).await;
}

#[tokio::test(flavor = "multi_thread")]
async fn the_database_of_every_release_is_migrated_read_whole_and_finished() {
    let releases = Vec::from_iter(std::fs::read_dir(fixtures()).unwrap().map(|release| release.unwrap().path()));
    assert!(!releases.is_empty());
    for release in releases {
        let read = |name: &str| std::fs::read_to_string(release.join(name)).unwrap();
        let record = serde_json::from_str(&read("record.json")).unwrap();
        restore_read_and_finish(database().await, &read("backup.sql"), record).await;
    }
}

#[tokio::test(flavor = "multi_thread")]
async fn the_branches_of_a_fan_out_of_the_first_release_each_keep_their_job() {
    let backup = std::fs::read_to_string(fixtures().join("0.1.0/backup.sql")).unwrap();
    let site = restore(database().await, &backup).await;
    let branches = "
        INSERT INTO tidegate.jobs (run_id, step_id, root_id, tenant, workflow, version, queue, priority, node, kind, run_at)
        SELECT id, step, id, tenant, workflow, version, 'default', 0, 'fetch', 'branch', now()
        FROM tidegate.runs, generate_series(101, 103) step WHERE workflow = 'digest'";
    site.postgres("psql", &["--quiet", "--set=ON_ERROR_STOP=1", "--command", branches]).await;
    let engine = Engine::builder().connect(&site.url).await.unwrap();
    assert_eq!(count(&engine, "tidegate.jobs j, tidegate.job(j.run_id, j.step_id)").await, 4);
}

/// The first release has every pipeline at version 1, whose graphs are gone.
#[tokio::test(flavor = "multi_thread")]
async fn parked_queued_failed_and_forked_runs_of_the_first_release_go_on_in_todays_graphs() {
    let read = |name: &str| std::fs::read_to_string(fixtures().join("0.1.0").join(name)).unwrap();
    let (site, record) = (restore(database().await, &read("backup.sql")).await, read("record.json"));
    // The fixture has neither kind, so its `research` run is set back to a failure in its last step, and its `author` run is queued again.
    let more = "
        UPDATE tidegate.steps SET status = 'failed', error = 'a bug' WHERE node = 'export';
        DELETE FROM tidegate.artifacts USING tidegate.runs WHERE id = run_id AND workflow = 'research';
        UPDATE tidegate.runs SET status = 'failed', output = NULL WHERE workflow = 'research';
        SELECT tidegate.submit('author', input) FROM tidegate.runs WHERE workflow = 'author'";
    site.postgres("psql", &["--quiet", "--set=ON_ERROR_STOP=1", "--command", more]).await;
    let (api, _server) = site.serve(&serde_json::from_str::<Record>(&record).unwrap().key).await;
    let old = runs(&api).await;
    let mut standing = Vec::from_iter(old.iter().map(|run| json!([run["workflow"], run["status"], run["version"]])));
    standing.sort_by_key(Value::to_string);
    assert_eq!(
        Value::from(standing),
        json!([
            ["author", "queued", 1],
            ["author", "waiting", 1],
            ["digest", "succeeded", 1],
            ["research", "failed", 1],
            ["study", "queued", 1],
            ["study", "waiting", 1],
            ["validate", "waiting", 1]
        ])
    );

    let mut forks = Vec::new();
    for run in old.iter().filter(|run| run["status"] != "queued") {
        let mut steps = api.of_run(run, "/steps").await.expect(200)["items"].as_array().unwrap().clone();
        if run["workflow"] == "digest" {
            // Its feed and its pages were on a server that is gone.
            steps.drain(..=steps.iter().rposition(|step| step["kind"] == "branch").unwrap());
        }
        steps.dedup_by_key(|step| step["node"].clone());
        for step in steps {
            forks.push(api.post(&format!("{}/fork", run_path(run)), json!({ "step": step["id"] })).await.expect(201));
        }
    }
    // Version 2 of `research` only added fields that may be missing, so the failed run can stand for one of those.
    let second = "
        INSERT INTO tidegate.workflows SELECT (json_populate_record(w, json_build_object('version', 2, 'graph', jsonb_set(graph::jsonb, '{version}', '2')))).*
        FROM tidegate.workflows w WHERE (name, version) = ('research', 1);
        UPDATE tidegate.runs SET version = 2 WHERE (workflow, status) = ('research', 'failed')";
    site.postgres("psql", &["--quiet", "--set=ON_ERROR_STOP=1", "--command", second]).await;
    let failed = old.iter().find(|run| run["status"] == "failed").unwrap();
    api.post(&format!("{}/retry", run_path(failed)), json!({})).await.expect(200);
    let _worker = site.shell.spawn(&["worker"]);
    assert!(forks.len() > 22);
    for run in old.iter().filter(|run| run["status"] != "succeeded").chain(&forks) {
        let newest = if run["workflow"] == "author" || run["workflow"] == "research" { 3 } else { 2 };
        assert_eq!(finish(&api, run).await["version"], newest);
    }
}
